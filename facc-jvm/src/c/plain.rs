//! Prints a kernel as ordinary C functions, in which each array is a pointer of its own.
//!
//! Each function returns 0, or 1 if it has given up. After its own parameters it takes the inputs that it needs.

use super::Text;
use super::expression::{self, element_type, name, scalar_type};
use crate::kernel::{
    Expression, HOST_FUNCTIONS, Input, Kernel, Label, Loop, Operand, Routine, Statement, Type,
    Variable, walk,
};
use std::collections::{BTreeSet, HashMap};

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    /// For FACC's synthesis, which should see the C that a person would write.
    Synthesis,
    /// To run inside the JVM on any arguments: it limits its steps and its depth, and lets the JVM compute `log` and its like.
    Agent,
}

/// The name of the parameter to which the main function copies the array that the kernel returns.
pub const RESULT: &str = "result";

pub fn c_type(ty: Type) -> String {
    match ty.element() {
        Some(element) => format!("{} *", element_type(element)),
        None => scalar_type(ty).into(),
    }
}

/// Prints the kernel's functions. Returns a call of the main one, for a place where its inputs are variables.
pub fn print(out: &mut Text, symbol: &str, kernel: &Kernel, purpose: Use) -> String {
    let mut printer = Printer {
        out,
        symbol,
        purpose,
        inputs: inputs_of_routines(kernel),
        results: HashMap::new(),
    };

    let called = kernel.called_routines();
    let routines = kernel.routines.iter().enumerate();
    let routines: Vec<_> = routines
        .filter(|(index, _)| called.contains(index))
        .collect();
    for (index, routine) in &routines {
        let head = printer.head(*index, routine);
        printer.out.line(format!("{head};"));
    }
    for (index, routine) in &routines {
        let head = printer.head(*index, routine);
        let mut epilogue = Vec::new();
        for result in &routine.results {
            epilogue.push(format!("*{RESULT} = {};", name(*result)));
        }
        printer.function(&head, routine, &epilogue);
    }
    printer.main(kernel)
}

/// For each routine, the inputs that it or its callees read.
fn inputs_of_routines(kernel: &Kernel) -> Vec<BTreeSet<Input>> {
    let mut inputs: Vec<_> = kernel.routines.iter().map(Routine::inputs).collect();
    let mut calls = BTreeSet::new();
    for (caller, routine) in kernel.routines.iter().enumerate() {
        for statement in walk::statements(&routine.body) {
            if let Statement::Call { routine, .. } = statement {
                calls.insert((caller, *routine));
            }
        }
    }

    for _ in &kernel.routines {
        for &(caller, callee) in &calls {
            let needed = inputs[callee].clone();
            inputs[caller].extend(needed);
        }
    }
    inputs
}

fn declaration(operand: Operand) -> String {
    format!("{} {}", c_type(operand.ty()), name(operand))
}

struct Printer<'p> {
    out: &'p mut Text,
    symbol: &'p str,
    purpose: Use,
    inputs: Vec<BTreeSet<Input>>,
    results: HashMap<Label, Vec<Variable>>,
}

impl Printer<'_> {
    /// A list of parameters or of arguments. In the agent it ends with the depth of the call.
    fn list(&self, mut items: Vec<String>, depth: &str) -> String {
        if self.purpose == Use::Agent {
            items.push(depth.into());
        }
        items.join(", ")
    }

    fn head(&self, index: usize, routine: &Routine) -> String {
        let parameters = routine.parameters.iter().map(|one| Operand::from(*one));
        let inputs = self.inputs[index].iter().map(|one| Operand::Input(*one));
        let mut declared: Vec<String> = parameters.chain(inputs).map(declaration).collect();
        for result in &routine.results {
            declared.push(format!("{} *{RESULT}", c_type(result.ty())));
        }
        let list = self.list(declared, "int depth");
        format!("static int {}_part{index}({list})", self.symbol)
    }

    fn main(&mut self, kernel: &Kernel) -> String {
        let inputs: Vec<Operand> = kernel.inputs().into_iter().map(Operand::Input).collect();
        let mut declared: Vec<String> = inputs.iter().copied().map(declaration).collect();
        let mut arguments: Vec<String> = inputs.into_iter().map(name).collect();

        let mut epilogue = Vec::new();
        if let [array, length] = kernel.main.results[..] {
            declared.push(format!("{}{RESULT}", c_type(array.ty())));
            arguments.push(RESULT.into());
            let (array, length) = (c_pointer(array), name(length));
            epilogue.push(format!(
                "for (i32 at = 0; at < {length}; at++) {RESULT}[at] = {array}[at];"
            ));
        }

        let symbol = self.symbol;
        let head = format!(
            "static int {symbol}_main({})",
            self.list(declared, "int depth")
        );
        self.function(&head, &kernel.main, &epilogue);
        format!("{symbol}_main({})", self.list(arguments, "0"))
    }

    fn function(&mut self, head: &str, routine: &Routine, epilogue: &[String]) {
        self.out.line("");
        self.out.line(format!("{head} {{"));
        let mut arrays = Vec::new();
        for statement in walk::statements(&routine.body) {
            let is_allocation = matches!(
                statement,
                Statement::Let {
                    value: Expression::Allocate(_),
                    ..
                }
            );
            for target in statement.targets() {
                let start = if is_allocation { " = 0" } else { "" };
                self.out
                    .line(format!("{}{start};", declaration(target.into())));
                arrays.extend(is_allocation.then(|| name(target.into())));
            }
        }

        if self.purpose == Use::Agent {
            self.out.line("if (depth > FACC_MOST_DEPTH) return 1;");
        }
        self.sequence(&routine.body);
        for line in epilogue {
            self.out.line(line);
        }

        for (label, status) in [("", 0), ("given_up:", 1)] {
            self.out.line(label);
            for array in &arrays {
                self.out.line(format!("free({array});"));
            }
            self.out.line(format!("return {status};"));
        }
        self.out.line("}");
    }

    fn sequence(&mut self, body: &[Statement]) {
        for statement in body {
            match statement {
                Statement::Let { target, value } => self.assign(*target, value),
                Statement::Store {
                    array,
                    index,
                    value,
                } => {
                    let (array, index) = (c_pointer(*array), name(*index));
                    self.out
                        .line(format!("{array}[{index}] = {};", name(*value)));
                }
                Statement::Check { condition, .. } => {
                    self.out
                        .line(format!("if (!{}) goto given_up;", name(*condition)));
                }
                Statement::Block(block) => {
                    self.results.insert(block.label, block.results.clone());
                    self.sequence(&block.body);
                    self.out.line(format!("end{}:;", block.label.0));
                }
                Statement::Loop(repeated) => self.repeat(repeated),
                Statement::Jump {
                    when,
                    label,
                    values,
                } => self.jump(*when, *label, values),
                Statement::Call {
                    routine,
                    arguments,
                    results,
                } => self.call(*routine, arguments, results),
                Statement::SavedAllocation => {}
            }
        }
    }

    fn assign(&mut self, target: Variable, value: &Expression) {
        let variable = name(target.into());
        let names: Vec<String> = value.operands().into_iter().map(c_pointer).collect();

        let text = match *value {
            Expression::Load(..) => format!("{}[{}]", names[0], names[1]),
            Expression::Host(function, ..) if self.purpose == Use::Agent => {
                format!("facc_host_one({function}, {})", names.join(", "))
            }
            Expression::Host(function, ..) => {
                let function = HOST_FUNCTIONS[function];
                format!(
                    "{}({})",
                    function.name,
                    names[..function.arguments].join(", ")
                )
            }
            // Each array is freed when its function returns, so there can be only one from each place.
            Expression::Allocate(_) => {
                let length = &names[0];
                self.out.line(format!("if ({variable}) goto given_up;"));
                self.out.line(format!(
                    "{variable} = calloc((size_t){length} + 1, sizeof *{variable});"
                ));
                return self.out.line(format!("if (!{variable}) goto given_up;"));
            }
            _ => expression::scalar(value, target.ty, &names),
        };
        self.out.line(format!("{variable} = {text};"));
    }

    fn jump(&mut self, when: Operand, label: Label, values: &[Operand]) {
        let mut text = String::new();
        for (result, value) in self.results[&label].iter().zip(values) {
            text += &format!("{} = {}; ", name((*result).into()), name(*value));
        }
        text += &format!("goto end{};", label.0);

        match when {
            Operand::TRUE => self.out.line(text),
            _ => self.out.line(format!("if ({}) {{ {text} }}", name(when))),
        }
    }

    fn repeat(&mut self, repeated: &Loop) {
        for one in &repeated.carried {
            self.out.line(format!(
                "{} = {};",
                name(one.variable.into()),
                name(one.first)
            ));
        }
        self.out.line("for (;;) {");
        self.sequence(&repeated.body);
        if self.purpose == Use::Agent {
            self.out.line("if (!facc_may_go_on()) goto given_up;");
        }

        // The next values are all read before any is assigned.
        for one in &repeated.carried {
            let declared = declaration(one.variable.into());
            self.out
                .line(format!("{declared}_next = {};", name(one.next)));
        }
        for one in &repeated.carried {
            self.out
                .line(format!("{0} = {0}_next;", name(one.variable.into())));
        }
        self.out.line("}");
    }

    fn call(&mut self, routine: usize, arguments: &[Operand], results: &[Variable]) {
        let inputs = self.inputs[routine].iter().map(|one| Operand::Input(*one));
        let mut names: Vec<String> = arguments.iter().copied().chain(inputs).map(name).collect();
        for result in results {
            names.push(format!("&{}", name((*result).into())));
        }

        let list = self.list(names, "depth + 1");
        let symbol = self.symbol;
        self.out.line(format!(
            "if ({symbol}_part{routine}({list})) goto given_up;"
        ));
    }
}

/// An operand's name. A constant address is one that is never used, and must still be a pointer.
fn c_pointer(operand: Operand) -> String {
    match operand {
        Operand::Constant(_) if operand.ty().element().is_some() => {
            format!("(({})0)", c_type(operand.ty()))
        }
        _ => name(operand),
    }
}
