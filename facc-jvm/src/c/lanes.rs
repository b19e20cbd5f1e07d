//! Prints a kernel that runs one record in each lane of a vector. No sum is reordered, so every bit is Java's.
//!
//! `running` is the mask of the lanes that are at the current statement. It is never empty: when the last lane leaves, the
//! code goes on at the end of the nearest divergent block. Arithmetic is done in all lanes, and only what a waiting lane
//! will need again is protected by a mask: the results of divergent blocks, and memory.

use super::Text;
use super::cost::Cost;
use super::divergence::Divergence;
use super::expression::{self, element_type, name, scalar_type};
use crate::kernel::{
    Block, Content, Expression, Kernel, Label, Layout, Loop, Memory, Operand, Side, Statement,
    Type, Variable, walk,
};

/// One C file with these kernels, each under its number. It defines the function that the macro `FACC_RUN` names.
pub fn file(kernels: &[(usize, &Kernel)]) -> String {
    let mut out = Text::default();
    out.line("#include \"facc_rows.h\"");
    for (number, kernel) in kernels {
        out.line("");
        print_kernel(&mut out, &format!("kernel{number}"), kernel);
    }

    out.line("");
    out.line("void FACC_RUN(int kernel, facc_batch *batch) {");
    for (number, _) in kernels {
        out.line(format!(
            "if (kernel == {number}) facc_run_batch(&kernel{number}, batch);"
        ));
    }
    out.line("}");
    out.text
}

fn print_kernel(out: &mut Text, symbol: &str, kernel: &Kernel) {
    print_layout(out, &format!("{symbol}_record"), &kernel.record);
    print_layout(out, &format!("{symbol}_result"), &kernel.result);

    // Most records are as long as their neighbours, and their loops then need no masks.
    let even = format!("{symbol}_even");
    let mut uneven = even.clone();
    Printer::print(out, &even, kernel, true);
    if !kernel.record.arrays.is_empty() {
        uneven = format!("{symbol}_uneven");
        Printer::print(out, &uneven, kernel, false);
    }
    out.line(format!(
        "static const facc_lanes_kernel {symbol} = {{&{symbol}_record, &{symbol}_result, {even}, {uneven}}};"
    ));
}

fn print_layout(out: &mut Text, symbol: &str, layout: &Layout) {
    let cell = |cell: Option<u32>| cell.map_or(-1, i64::from);
    let mut slots = Vec::new();
    for (index, array) in layout.arrays.iter().enumerate() {
        let content = match &array.content {
            Content::Numbers(element) => {
                let is_floating = u8::from(element.loaded().is_floating());
                format!("{}, {is_floating}, 0", element.bytes())
            }
            Content::Rows(rows) => {
                print_layout(out, &format!("{symbol}_{index}"), rows);
                format!("8, 0, &{symbol}_{index}")
            }
        };
        let (address, handle) = (cell(array.address), cell(array.handle));
        slots.push(format!(
            "{{{}, {address}, {handle}, {content}}}, ",
            array.length
        ));
    }
    for (cell, element) in &layout.floating {
        slots.push(format!("{{{cell}, -1, -1, {}, 1, 0}}, ", element.bytes()));
    }

    let (width, arrays, all) = (layout.width, layout.arrays.len(), slots.len());
    let slots = slots.concat();
    out.line(format!(
        "static const facc_slot {symbol}_slots[] = {{{slots}{{0}}}};"
    ));
    out.line(format!(
        "static const facc_layout {symbol} = {{{width}, {arrays}, {all}, {symbol}_slots}};"
    ));
}

struct Printer<'p> {
    out: &'p mut Text,
    lanes: Divergence,
    /// The blocks around the current statement, outermost first.
    open: Vec<(Label, Vec<Variable>)>,
    /// Of the statements since the last count.
    uncounted: Cost,
}

impl Printer<'_> {
    fn print(out: &mut Text, symbol: &str, kernel: &Kernel, has_even_lengths: bool) {
        let mut printer = Printer {
            out,
            lanes: Divergence::of(kernel, has_even_lengths),
            open: Vec::new(),
            uncounted: Cost::default(),
        };
        printer.out.line(format!("static FACC_BODY({symbol}) {{"));
        printer.out.line("FACC_BEGIN;");
        printer.declare(kernel);
        printer.sequence(&kernel.main.body);
        printer.count();

        for (index, result) in kernel.main.results.iter().enumerate() {
            let bits = Expression::Bits(*result);
            let cell = expression::vector(&bits, Type::Long, &[printer.vector(*result)]);
            let place = kernel.record.width as usize + index;
            printer
                .out
                .line(format!("((vi64 *)own)[{place}] = {cell};"));
        }
        printer.out.line("finished:");
        printer.out.line("FACC_END;");
        printer.out.line("}");
    }

    fn declare(&mut self, kernel: &Kernel) {
        for input in kernel.inputs() {
            let operand = Operand::Input(input);
            let cell = input.cell;
            let value = if self.lanes.is_varying(operand) {
                let bits = Expression::Bits(Operand::long(0));
                expression::vector(&bits, input.ty, &[format!("((vi64 *)own)[{cell}]")])
            } else if input.side == Side::Record {
                expression::from_cell(&format!("((vi64 *)own)[{cell}][0]"), input.ty)
            } else {
                expression::from_cell(&format!("((const i64 *)shared)[{cell}]"), input.ty)
            };
            let declared = self.declaration(operand);
            self.out.line(format!("const {declared} = {value};"));
        }

        for statement in walk::statements(&kernel.main.body) {
            for target in statement.targets() {
                let declared = self.declaration(target.into());
                self.out.line(format!("{declared} = {{0}};"));
            }
        }
    }

    fn declaration(&self, operand: Operand) -> String {
        let prefix = if self.lanes.is_varying(operand) {
            "v"
        } else {
            ""
        };
        format!("{prefix}{} {}", scalar_type(operand.ty()), name(operand))
    }

    /// An operand as a vector, whether or not it varies.
    fn vector(&self, operand: Operand) -> String {
        let (ty, name) = (operand.ty(), name(operand));
        match ty {
            _ if self.lanes.is_varying(operand) => name,
            Type::Bool => format!("facc_all_vi32(-{name})"),
            _ => format!("facc_all_v{}({name})", scalar_type(ty)),
        }
    }

    /// An operand in the form that `target` has.
    fn like(&self, target: Variable, operand: Operand) -> String {
        if self.lanes.is_varying(target.into()) {
            self.vector(operand)
        } else {
            name(operand)
        }
    }

    /// The nearest block at whose end lanes may wait.
    fn nearest_divergent(&self) -> Option<Label> {
        let mut labels = self.open.iter().rev().map(|(label, _)| *label);
        labels.find(|label| self.lanes.is_divergent(*label))
    }

    /// The statement for when no lane is left running.
    fn skip(&self) -> String {
        match self.nearest_divergent() {
            Some(Label(number)) => format!("goto end{number};"),
            None => "goto finished;".into(),
        }
    }

    fn give_up_all_unless(&mut self, condition: &str) {
        let skip = self.skip();
        self.out.line(format!(
            "if (__builtin_expect(!({condition}), 0)) {{ running = (vi32){{0}}; {skip} }}"
        ));
    }

    fn count(&mut self) {
        let cost = std::mem::take(&mut self.uncounted);
        let lanes = match self.nearest_divergent() {
            Some(_) => "facc_lane_count(running)",
            None => "records",
        };
        self.out.line(format!(
            "FACC_COUNT_WORK({} * {lanes}, {}, {}, {});",
            cost.jvm,
            cost.fixed + 1,
            cost.per_register,
            cost.per_lane
        ));
    }

    fn sequence(&mut self, body: &[Statement]) {
        for statement in body {
            self.uncounted.add(statement, &self.lanes);
            let is_fork = matches!(
                statement,
                Statement::Jump { .. } | Statement::Block(_) | Statement::Loop(_)
            );
            if is_fork && !self.uncounted.is_slight() {
                self.count();
            }

            match statement {
                Statement::Let { target, value } => self.assign(*target, value),
                Statement::Store {
                    array,
                    index,
                    value,
                } => self.store(*array, *index, *value),
                Statement::Check { condition, .. } => self.check(*condition),
                Statement::Block(block) => self.block(block),
                Statement::Loop(repeated) => self.repeat(repeated),
                Statement::Jump {
                    when,
                    label,
                    values,
                } => self.jump(*when, *label, values),
                Statement::SavedAllocation => {}
                Statement::Call { .. } => unreachable!("only a transform has routines"),
            }
        }
    }

    fn assign(&mut self, target: Variable, value: &Expression) {
        let is_varying = self.lanes.is_varying(target.into());
        let text = match *value {
            Expression::Load(array, index) => self.load(array, index, target),
            Expression::AtLeast(length) => self.widest(length),
            Expression::Allocate(length) => {
                let bytes = target.ty.element().map_or(8, |element| element.bytes());
                format!("FACC_ALLOCATE({}, {bytes})", self.widest(length))
            }
            Expression::Host(function, a, b) if is_varying => {
                let (a, b) = (self.vector(a), self.vector(b));
                format!("facc_host_lanes({function}, {a}, {b}, running)")
            }
            Expression::Host(function, a, b) => {
                format!("facc_host_one({function}, {}, {})", name(a), name(b))
            }
            _ => {
                let operands = value.operands().into_iter();
                let names: Vec<String> = operands.map(|one| self.like(target, one)).collect();
                if is_varying {
                    expression::vector(value, target.ty, &names)
                } else {
                    expression::scalar(value, target.ty, &names)
                }
            }
        };

        let target = name(target.into());
        self.out.line(format!("{target} = {text};"));
        if let Expression::Allocate(_) = value {
            self.give_up_all_unless(&target);
        }
    }

    fn widest(&self, length: Operand) -> String {
        if self.lanes.is_varying(length) {
            format!("facc_widest({}, running)", name(length))
        } else {
            name(length)
        }
    }

    /// The index of an element in its memory, and whether that varies.
    fn position(&self, array: Operand, index: Operand) -> (String, bool) {
        if self.lanes.is_varying(array) || self.lanes.is_varying(index) {
            (
                format!("{} + {}", self.vector(array), self.vector(index)),
                true,
            )
        } else {
            (format!("(i64){} + {}", name(array), name(index)), false)
        }
    }

    fn load(&self, array: Operand, index: Operand, target: Variable) -> String {
        let Type::Address(memory, element) = array.ty() else {
            unreachable!("a kernel is well typed");
        };
        let element = element_type(element);

        let loaded = match (memory, self.position(array, index)) {
            (Memory::Shared, (at, false)) => return format!("((const {element} *)shared)[{at}]"),
            (Memory::Shared, (at, true)) => {
                format!("facc_look_up_{element}(shared, {at}, running)")
            }
            (Memory::Own, (at, false)) => format!("((v{element} *)own)[{at}]"),
            (Memory::Own, (at, true)) => format!("facc_gather_{element}(own, {at}, running)"),
        };
        format!(
            "__builtin_convertvector({loaded}, v{})",
            scalar_type(target.ty)
        )
    }

    fn store(&mut self, array: Operand, index: Operand, value: Operand) {
        let element = element_type(array.ty().element().expect("a kernel is well typed"));
        let value = format!(
            "__builtin_convertvector({}, v{element})",
            self.vector(value)
        );

        let line = match self.position(array, index) {
            (at, true) => format!("facc_scatter_{element}(own, {at}, {value}, running);"),
            (at, false) if self.nearest_divergent().is_some() => {
                format!("facc_store_{element}(own, {at}, {value}, running);")
            }
            (at, false) => format!("((v{element} *)own)[{at}] = {value};"),
        };
        self.out.line(line);
    }

    fn check(&mut self, condition: Operand) {
        if !self.lanes.is_varying(condition) {
            return self.give_up_all_unless(&name(condition));
        }

        let (holds, skip) = (name(condition), self.skip());
        self.out.line(format!(
            "if (__builtin_expect(facc_any(running & ~{holds}), 0)) {{"
        ));
        self.out.line(format!("running &= {holds};"));
        self.out.line(format!("if (!facc_any(running)) {skip}"));
        self.out.line("}");
    }

    fn block(&mut self, block: &Block) {
        let Label(number) = block.label;
        let is_divergent = self.lanes.is_divergent(block.label);
        self.out.line("{");
        if is_divergent {
            self.out.line(format!("vi32 waiting{number} = {{0}};"));
        }

        self.open.push((block.label, block.results.clone()));
        self.sequence(&block.body);
        self.open.pop();

        self.out.line(format!("end{number}:;"));
        if is_divergent {
            let skip = self.skip();
            self.out.line(format!("running = waiting{number};"));
            self.out.line(format!("if (!facc_any(running)) {skip}"));
        }
        self.out.line("}");
    }

    fn jump(&mut self, when: Operand, label: Label, values: &[Operand]) {
        let Label(number) = label;
        let block = self.open.iter().find(|(open, _)| *open == label);
        let results = block.expect("a jump lies in its block").1.clone();

        if !self.lanes.is_divergent(label) {
            self.out.line(format!("if ({}) {{", name(when)));
            for (result, value) in results.into_iter().zip(values) {
                let value = self.like(result, *value);
                self.out.line(format!("{} = {value};", name(result.into())));
            }
            self.out.line(format!("goto end{number};"));
            return self.out.line("}");
        }

        let is_varying = self.lanes.is_varying(when);
        if is_varying {
            self.out
                .line(format!("if (facc_any(running & {})) {{", name(when)));
            self.out
                .line(format!("const vi32 leaving = running & {};", name(when)));
        } else {
            self.out.line(format!("if ({}) {{", name(when)));
            self.out.line("const vi32 leaving = running;");
        }
        for (result, value) in results.into_iter().zip(values) {
            let (ty, value) = (scalar_type(result.ty), self.vector(*value));
            let result = name(result.into());
            self.out.line(format!(
                "{result} = facc_select_v{ty}(leaving, {value}, {result});"
            ));
        }

        let skip = self.skip();
        self.out.line(format!("waiting{number} |= leaving;"));
        self.out.line("running &= ~leaving;");
        self.out.line(format!("if (!facc_any(running)) {skip}"));
        self.out.line("}");
    }

    fn repeat(&mut self, repeated: &Loop) {
        for one in &repeated.carried {
            let first = self.like(one.variable, one.first);
            self.out
                .line(format!("{} = {first};", name(one.variable.into())));
        }
        if repeated.frees_arrays {
            self.out
                .line("for (const i64 top_before = top;; top = top_before) {");
        } else {
            self.out.line("for (;;) {");
        }

        self.sequence(&repeated.body);
        self.count();
        // A record that was read ahead must not hang a task that would never have reached it.
        self.give_up_all_unless("native_work < FACC_MOST_WORK");

        // The next values are all read before any is assigned.
        for one in &repeated.carried {
            let declared = self.declaration(one.variable.into());
            let next = self.like(one.variable, one.next);
            self.out.line(format!("const {declared}_next = {next};"));
        }
        for one in &repeated.carried {
            self.out
                .line(format!("{0} = {0}_next;", name(one.variable.into())));
        }
        self.out.line("}");
    }
}
