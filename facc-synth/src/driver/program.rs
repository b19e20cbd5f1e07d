//! Reads the selected units: their IR from clang, and their declarations from libclang.

use crate::analysis;
use crate::frontend::c::prefilter::Part;
use crate::frontend::c::{clang, prefilter};
use crate::ir::{self, Program, Unit};
use facc_core::parallel;
use facc_core::request::Request;
use facc_core::toolchain::Language;
use std::collections::BTreeMap;

/// The request's units in which libclang has found an error, each with its message.
pub(super) type Unparsable = BTreeMap<usize, String>;

pub(super) struct Code {
    /// The declarations of each part.
    pub units: Vec<Unit>,
    /// The IR of each part, as text.
    pub ir: Vec<String>,
    /// All that IR, linked.
    pub program: Program,
}

/// `ir_at_hand` has the IR of each part, unless clang must be run again for it. Fails, with the first
/// reason, if a part cannot be read.
pub(super) fn read(
    request: &Request,
    parts: &[Part],
    ir_at_hand: Vec<Option<String>>,
    unparsable: &mut Unparsable,
) -> Result<Code, String> {
    let tasks = parts.iter().zip(ir_at_hand).collect();
    let ir = parallel::map(request.environment.jobs, tasks, |(part, ir)| match ir {
        Some(ir) => Ok(ir),
        None => prefilter::read_ir(request, &request.units()[part.unit]),
    });
    let ir = ir.into_iter().collect::<Result<Vec<String>, String>>()?;

    let (units, program) = parallel::both(
        || parse(request, parts, &ir, unparsable),
        || link(request, parts, &ir, &Program::default()),
    );
    Ok(Code {
        units: units?,
        ir,
        program,
    })
}

/// Goes on after an error, so that one more attempt can leave out all the units that have one.
fn parse(
    request: &Request,
    parts: &[Part],
    ir: &[String],
    unparsable: &mut Unparsable,
) -> Result<Vec<Unit>, String> {
    let mut units = Vec::new();
    for (part, ir) in parts.iter().zip(ir) {
        let unit = clang::parse(request, &request.units()[part.unit], ir, &part.read, "");
        if let Err(why) = &unit {
            unparsable.insert(part.unit, why.clone());
        }
        units.push(unit);
    }
    units.into_iter().collect()
}

/// Links the IR of each part. Each function and global that `earlier` has keeps its number.
pub(super) fn link(request: &Request, parts: &[Part], ir: &[String], earlier: &Program) -> Program {
    // Most of a unit of C++ is the standard library's, so only the selected functions are read there.
    let mut slices = Vec::new();
    for part in parts {
        slices.push(match request.units()[part.unit].language {
            Language::Cpp => Some((&part.read, &part.exposed)),
            _ => None,
        });
    }

    let mut program = ir::link(ir, &slices, earlier);
    for (index, part) in parts.iter().enumerate() {
        let unseen = clang::unseen(request, &request.units()[part.unit]);
        analysis::allow_for(&mut program, index, &unseen);
    }
    program
}
