//! Writes a candidate as a C function for FACC's synthesis, and the C that calls its adapter from the agent.

use super::state::Held;
use super::{Candidate, State};
use crate::c::Text;
use crate::c::expression::{element_type, from_cell, name};
use crate::c::plain::{self, RESULT, Use, c_type};
use crate::kernel::{self, Expression, Input, Kernel, Operand, Statement, Type, walk};
use crate::shape::{NodeId, PRESENT, Part, Step};
use crate::translate::Refusal;
use std::collections::{BTreeMap, BTreeSet};

/// The parameter for the length of the samples' arrays, and the one for the size that the receiver was made for.
const LENGTH: &str = "length";
const SIZE: &str = "size";

pub struct Source {
    /// The name of the C function.
    pub symbol: String,
    pub text: String,
    /// If the state depends on a size: the largest for which it is known.
    pub largest_plan: Option<usize>,
    parameters: Vec<Parameter>,
}

struct Parameter {
    c_type: String,
    name: String,
    /// How the agent's glue finds its value.
    value: String,
}

/// Where the C function gets an input from.
enum Origin {
    Parameter(String),
    Same(Held),
    /// For each state.
    BySize(Vec<Held>),
}

impl Source {
    /// There must be a state.
    pub fn new(symbol: &str, candidate: &Candidate, states: &[State]) -> Result<Source, Refusal> {
        let mut origins = BTreeMap::new();
        for input in candidate.translation.kernel.inputs() {
            origins.insert(input, origin(candidate, states, input));
        }
        let kernel = specialised(candidate, &origins);
        let inputs = kernel.inputs();

        let mut source = Source {
            symbol: symbol.into(),
            text: String::new(),
            largest_plan: None,
            parameters: Vec::new(),
        };
        source.add_parameters(candidate, &inputs, &origins);
        let mut used = inputs.iter();
        if used.any(|input| matches!(origins[input], Origin::BySize(_))) {
            source.add_size(states, &origins)?;
        }
        source.print(&kernel, states, &origins);
        Ok(source)
    }

    fn add(&mut self, c_type: String, name: &str, value: String) {
        if self.parameters.iter().all(|known| known.name != name) {
            self.parameters.push(Parameter {
                c_type,
                name: name.into(),
                value,
            });
        }
    }

    fn add_parameters(
        &mut self,
        candidate: &Candidate,
        inputs: &BTreeSet<Input>,
        origins: &BTreeMap<Input, Origin>,
    ) {
        for (index, port) in candidate.ports.iter().enumerate() {
            if let (true, Origin::Parameter(name)) =
                (inputs.contains(&port.address), &origins[&port.address])
            {
                self.add(
                    c_type(port.address.ty),
                    name,
                    format!("(void *)ports[{index}]"),
                );
            }
        }
        if let Some(element) = candidate.result {
            let value = format!("(void *)ports[{}]", candidate.ports.len());
            self.add(format!("{} *", element_type(element)), RESULT, value);
        }

        let tree = &candidate.translation.tree;
        for input in inputs {
            if let Origin::Parameter(name) = &origins[input] {
                let node = tree
                    .owner_of(input.cell)
                    .map(|(node, _)| &*tree.nodes[node].descriptor);
                let is_boolean = matches!(node, Some("Z" | "Ljava/lang/Boolean;"));
                let c_type = if is_boolean {
                    "_Bool".into()
                } else {
                    c_type(input.ty)
                };
                self.add(c_type, name, cell_value(*input));
            }
        }
    }

    /// At run time the size is told by a number that differs in all the states.
    fn add_size(
        &mut self,
        states: &[State],
        origins: &BTreeMap<Input, Origin>,
    ) -> Result<(), Refusal> {
        for (input, origin) in origins {
            let Origin::BySize(all) = origin else {
                continue;
            };
            let mut sizes = BTreeMap::new();
            for (held, state) in all.iter().zip(states) {
                if let Held::Number(number) = held {
                    sizes.extend(number.integer().map(|value| (value, state.size)));
                }
            }
            if sizes.len() < states.len() {
                continue;
            }

            let mut value = String::new();
            for (number, size) in sizes {
                value += &format!("{} == {number} ? {size} : ", cell_value(*input));
            }
            self.add("i32".into(), SIZE, value + "0");
            self.largest_plan = states.iter().map(|state| state.size).max();
            return Ok(());
        }
        Err("its object has no field that tells its size".into())
    }

    fn head(&self, symbol: &str) -> String {
        let declared = self
            .parameters
            .iter()
            .map(|one| format!("{} {}", one.c_type, one.name));
        format!("int {symbol}({})", declared.collect::<Vec<_>>().join(", "))
    }

    fn print(&mut self, kernel: &Kernel, states: &[State], origins: &BTreeMap<Input, Origin>) {
        let mut out = Text::default();
        out.line("#include \"facc_java.h\"");
        let call = plain::print(&mut out, &self.symbol, kernel, Use::Synthesis);

        let mut tables = Tables::default();
        let mut body = Vec::new();
        let mut cases = vec![String::new(); states.len()];
        for input in kernel.inputs() {
            let variable = name(Operand::Input(input));
            let value = match &origins[&input] {
                Origin::Parameter(name) => name.clone(),
                Origin::Same(held) => tables.value(&mut out, held, input.ty),
                Origin::BySize(all) => {
                    for (case, held) in cases.iter_mut().zip(all) {
                        *case +=
                            &format!("{variable} = {}; ", tables.value(&mut out, held, input.ty));
                    }
                    "0".into()
                }
            };
            body.push(format!("{} {variable} = {value};", c_type(input.ty)));
        }

        out.line("");
        out.line(format!("{} {{", self.head(&self.symbol)));
        for line in body {
            out.line(line);
        }
        if self.largest_plan.is_some() {
            out.line(format!("switch ({SIZE}) {{"));
            for (case, state) in cases.iter().zip(states) {
                out.line(format!("case {}: {case}break;", state.size));
            }
            out.line("default: return 1;");
            out.line("}");
        }
        out.line(format!("return {call};"));
        out.line("}");
        self.text = out.text;
    }
}

fn cell_value(input: Input) -> String {
    from_cell(&format!("((const i64 *)shared)[{}]", input.cell), input.ty)
}

/// Prints each table once.
#[derive(Default)]
struct Tables {
    printed: Vec<(Type, Vec<Operand>)>,
}

impl Tables {
    fn value(&mut self, out: &mut Text, held: &Held, ty: Type) -> String {
        let (entries, element) = match (held, ty.element()) {
            (Held::Table(entries), Some(element)) if !entries.is_empty() => (entries, element),
            (Held::Number(number), _) => return name(*number),
            _ => return "0".into(),
        };

        let table = (ty, entries.clone());
        let known = self.printed.iter().position(|one| *one == table);
        let index = known.unwrap_or(self.printed.len());
        if known.is_none() {
            out.line(format!(
                "static const {} table{index}[] = {{",
                element_type(element)
            ));
            for line in entries.chunks(4) {
                out.line(
                    line.iter()
                        .map(|entry| name(*entry) + ", ")
                        .collect::<String>(),
                );
            }
            out.line("};");
            self.printed.push(table);
        }
        format!("({})table{index}", c_type(ty))
    }
}

fn origin(candidate: &Candidate, states: &[State], input: Input) -> Origin {
    let tree = &candidate.translation.tree;
    let (node, part) = tree.owner_of(input.cell).expect("each input has a node");
    let is_port = candidate.ports.iter().any(|port| port.node == node);
    let constant = |value| Origin::Same(Held::Number(Operand::int(value)));

    if candidate.is_state(node) && !is_port {
        let mut all: Vec<Held> = states
            .iter()
            .map(|one| one.held(tree, node, input))
            .collect();
        if all.iter().all(|held| *held == all[0]) {
            return Origin::Same(all.swap_remove(0));
        }
        return Origin::BySize(all);
    }

    match part {
        Part::Status | Part::Handle => constant(PRESENT),
        // An array of arrays has as many rows as the method uses.
        Part::Length if tree.nodes[node].element().is_none() => {
            constant(tree.nodes[node].children.len() as i32)
        }
        Part::Length => Origin::Parameter(LENGTH.into()),
        Part::Number | Part::Address => Origin::Parameter(parameter_name(candidate, node)),
    }
}

/// Such as `argument1`, `argument1_row0` or `this_field7`. No text of the user's goes into C.
fn parameter_name(candidate: &Candidate, node: NodeId) -> String {
    let own = &candidate.translation.tree.nodes[node];
    let parent = own.parent.map(|parent| parameter_name(candidate, parent));
    let is_static = candidate.method.method().flags.is_static();

    match (&own.step, parent) {
        (Step::Argument(0), _) if !is_static => "this".into(),
        (Step::Argument(index), _) => format!("argument{}", index + usize::from(is_static)),
        (Step::At(row), Some(parent)) => format!("{parent}_row{row}"),
        (Step::Field { field, .. }, Some(parent)) if &*field.owner == "java/lang/Enum" => {
            format!("{parent}_ordinal")
        }
        (_, parent) => format!("{}_field{node}", parent.unwrap_or_default()),
    }
}

/// The kernel with all that is the same in every state folded in, and without the checks that the path check makes for it:
/// those of indices into arrays of floats, and those that compare the lengths of its arrays with each other.
fn specialised(candidate: &Candidate, origins: &BTreeMap<Input, Origin>) -> Kernel {
    let mut kernel = candidate.translation.kernel.clone();
    let same = |operand| match operand {
        Operand::Input(input) => match &origins[&input] {
            Origin::Same(held) => Some(held),
            _ => None,
        },
        _ => None,
    };

    let tree = &candidate.translation.tree;
    let later_ports = candidate.ports.iter().skip(1);
    let later_lengths: Vec<u32> = later_ports
        .filter_map(|port| tree.used_cell(port.node, Part::Length))
        .collect();
    let is_later_length = |operand: &Operand| matches!(operand, Operand::Input(input) if later_lengths.contains(&input.cell));
    let mut about_lengths = BTreeSet::new();

    for routine in kernel.all_routines_mut() {
        for statement in walk::statements(&routine.body) {
            if let Statement::Let { target, value } = statement
                && target.ty == Type::Bool
                && value
                    .operands()
                    .iter()
                    .any(|one| is_later_length(one) || about_lengths.contains(one))
            {
                about_lengths.insert(Operand::from(*target));
            }
        }
        walk::retain(&mut routine.body, &|statement| match statement {
            Statement::Check {
                array: Some(element),
                ..
            } => !element.loaded().is_floating(),
            Statement::Check { condition, .. } => !about_lengths.contains(condition),
            _ => true,
        });
    }

    walk::substitute(&mut kernel, &|operand| match same(operand) {
        Some(Held::Number(number)) => *number,
        _ => operand,
    });
    kernel::tidy(&mut kernel);

    // A `switch` on an enum looks its case up in a table.
    for routine in kernel.all_routines_mut() {
        walk::change_each(&mut routine.body, &mut |statement| {
            if let Statement::Let { value, .. } = statement
                && let Expression::Load(array, index) = *value
                && let (Some(Held::Table(entries)), Some(index)) = (same(array), index.integer())
                && let Some(entry) = entries.get(index as usize)
            {
                *value = Expression::Copy(*entry);
            }
        });
    }
    kernel::tidy(&mut kernel);
    kernel
}

/// The C that defines `facc_follows` and `facc_transform`, for these transforms by their numbers and their adapters' symbols.
///
/// An adapter calls the original when it refuses a call. Here that only says so, and the JVM then runs its own. A source
/// that has no `largest_plan` must be linked too, with `_original` after its function's name.
pub fn glue(transforms: &[(usize, &Candidate, &Source, &str)]) -> String {
    let mut out = Text::default();
    out.line("#include \"facc_agent.h\"");
    let (mut follows, mut runs) = (Vec::new(), Vec::new());

    for (number, candidate, source, adapter) in transforms {
        let call = plain::print(
            &mut out,
            &format!("path{number}"),
            &candidate.path_check,
            Use::Agent,
        );
        follows.push(format!("if (transform == {number}) {{"));
        for input in candidate.path_check.inputs() {
            let value = match input.ty.element() {
                Some(_) => format!("({})shared + {}", c_type(input.ty), cell_value(input)),
                None => cell_value(input),
            };
            follows.push(format!(
                "{} {} = {value};",
                c_type(input.ty),
                name(Operand::Input(input))
            ));
        }
        follows.extend([format!("return {call} == 0;"), "}".into()]);

        let original = format!("{}_original", source.symbol);
        let names: Vec<&str> = source.parameters.iter().map(|one| &*one.name).collect();
        let values: Vec<&str> = source.parameters.iter().map(|one| &*one.value).collect();
        out.line(format!("{};", source.head(adapter)));
        out.line(format!("{};", source.head(&original)));
        out.line(format!("{} {{", source.head(&source.symbol)));
        if source.largest_plan.is_none() {
            out.line(format!(
                "if (facc_is_priming) return {original}({});",
                names.join(", ")
            ));
        }
        out.line("return 1;");
        out.line("}");
        runs.push(format!(
            "if (transform == {number}) return {adapter}({});",
            values.join(", ")
        ));
    }

    for (head, lines, otherwise) in [
        (
            "facc_follows(int transform, const char *shared)",
            follows,
            0,
        ),
        (
            "facc_transform(int transform, const char *shared, char *const *ports)",
            runs,
            1,
        ),
    ] {
        out.line(format!("int {head} {{"));
        for line in lines {
            out.line(line);
        }
        out.line(format!("return {otherwise};"));
        out.line("}");
    }
    out.text
}
