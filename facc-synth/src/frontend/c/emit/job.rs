//! How `facc_job` is called. It gives a job: the struct that describes one call to the runtime.
//!
//! Each operator writes the body of that function, but its parameters follow from the interface alone.

use super::dispatch;
use super::emitter::Emitter;
use super::syntax::{self, Parameter};
use crate::spec::{Interface, Rows};
use std::collections::BTreeSet;

/// The arrays that hold an input or the output.
fn operand_arrays(interface: &Interface) -> impl Iterator<Item = usize> {
    (0..interface.arrays.len()).filter(|array| interface.operand_in(*array).is_some())
}

/// Whether the job points to a `facc_rows`, called `spacing`, that says where the rows lie.
pub(super) fn has_spacing(interface: &Interface) -> bool {
    interface.rows != Rows::One || operand_arrays(interface).any(|it| interface.is_pointed(it))
}

/// What says which call this is: `points`, `mode` where there is a choice, and the other dimensions.
pub(super) fn selectors(emitter: &Emitter) -> Vec<Parameter> {
    let mut parameters = vec![Parameter::new("size_t", "points")];
    if emitter.has_modes() {
        parameters.push(Parameter::new("int", "mode"));
    }
    for dimension in emitter.spec.extras() {
        parameters.push(Parameter::new("size_t", syntax::variable(dimension)));
    }
    parameters
}

pub(super) fn parameters(emitter: &Emitter) -> Vec<Parameter> {
    let interface = &emitter.spec.interface;
    let mut parameters = selectors(emitter);
    if let Some(gain) = emitter.gain() {
        parameters.push(Parameter::new("double", gain));
    }
    for array in operand_arrays(interface) {
        let name = emitter.array(array);
        let element = if interface.is_pointed(array) {
            "void"
        } else {
            interface.arrays[array].scalar.c_name()
        };
        parameters.push(Parameter {
            declaration: format!("const {element} *{name}"),
            argument: name.into(),
        });
    }
    if has_spacing(interface) {
        parameters.push(Parameter::address_of("facc_rows", "spacing"));
    }
    if interface.has_twins() {
        parameters.push(Parameter {
            declaration: "const void *(*twins)[2]".into(),
            argument: "twins".into(),
        });
    }
    parameters
}

/// Statements that fill `twins`. For an array that has a twin, it gets the table of the two rows.
pub(super) fn twin_tables(emitter: &Emitter) -> String {
    let mut statements = BTreeSet::new();
    for operand in emitter.spec.interface.operands() {
        for lane in operand.lanes() {
            for row in 0..2 {
                let name = emitter.array(operand.array_of(lane, row));
                statements.insert(format!("    twins[{}][{row}] = {name};\n", lane.array));
            }
        }
    }
    statements.into_iter().collect()
}

/// Statements that declare `job`.
pub(super) fn statement(emitter: &Emitter) -> String {
    let mut text = String::new();
    if has_spacing(&emitter.spec.interface) {
        text += "    facc_rows spacing;\n";
    }
    if emitter.spec.interface.has_twins() {
        let arrays = emitter.spec.interface.arrays.len();
        text += &format!("    const void *twins[{arrays}][2];\n");
    }
    let job_type = dispatch::job_type(emitter.spec);
    let start = format!("{job_type} job = facc_job{}", emitter.suffix);
    text + &syntax::call(4, &start, &syntax::arguments(parameters(emitter)), ";")
}
