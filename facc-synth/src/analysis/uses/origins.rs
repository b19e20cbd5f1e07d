//! Where the library's own calls of a function get their arguments from.
//!
//! This only suggests values for experiments, so it may be wrong or incomplete without harm.

use super::Uses;
use crate::ir::{Function, FunctionId, GlobalId, Kind, Operand};
use crate::spec::Path;

/// How many functions may pass an argument on, between its origin and the call.
const MOST_CALLERS: usize = 2;
/// The most calls that are looked at for one function.
const MOST_SITES: usize = 32;

/// What an argument is computed from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Source<'p> {
    Integer(i64),
    Global(GlobalId),
    /// A pointer, of any origin, to a struct of this name.
    Struct(&'p str),
    /// A parameter of the function that makes the call.
    Parameter(usize),
}

/// One way to say how an argument is computed. `d->mode->table` comes both from a mode and from the parameter `d`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin<'p> {
    pub source: Source<'p>,
    pub path: Path,
}

/// A call of the function, or of one that passes its own arguments on to it.
pub(crate) struct Site<'p> {
    pub caller: FunctionId,
    /// For each argument of the function, its origins in this caller.
    pub arguments: Vec<Vec<Origin<'p>>>,
}

impl<'p> Uses<'p> {
    /// The calls that lead to a function, the nearest first.
    pub fn sites(&self, function: FunctionId) -> Vec<Site<'p>> {
        let body = self.program.functions[function].body.as_ref();
        let mut own = Site {
            caller: function,
            arguments: Vec::new(),
        };
        for index in 0..body.map_or(0, |body| body.parameters) {
            own.arguments.push(vec![Origin {
                source: Source::Parameter(index),
                path: Path::default(),
            }]);
        }

        let mut sites = self.sites_above(&own);
        let mut first_new = 0;
        for _ in 0..MOST_CALLERS {
            let new = first_new..sites.len();
            first_new = sites.len();
            for index in new {
                let above = self.sites_above(&sites[index]);
                sites.extend(above);
                sites.truncate(MOST_SITES.max(first_new));
            }
        }
        sites
    }

    /// The same arguments, in terms of each function that calls this site's caller.
    fn sites_above(&self, site: &Site<'p>) -> Vec<Site<'p>> {
        let mut sites = Vec::new();
        let calls = self.calls_of(site.caller);
        for (caller, call) in calls.filter(|it| it.0 != site.caller).take(MOST_SITES) {
            let mut arguments = Vec::new();
            for known in &site.arguments {
                let mut all = Vec::new();
                for origin in known {
                    let Source::Parameter(index) = origin.source else {
                        all.push(*origin);
                        continue;
                    };
                    if let Some(&passed) = call.operands.get(1 + index) {
                        let function = &self.program.functions[caller];
                        add_origins(function, passed, origin.path, &mut all);
                    }
                }
                arguments.push(all);
            }
            sites.push(Site { caller, arguments });
        }
        sites
    }
}

/// Walks back from a value to what it is computed from. `path` leads from that value to the argument.
fn add_origins<'p>(
    function: &'p Function,
    mut value: Operand,
    mut path: Path,
    origins: &mut Vec<Origin<'p>>,
) -> Option<()> {
    while let Some(instruction) = function.definition(value) {
        match &instruction.kind {
            Kind::Copy => {}
            Kind::Load(_) => path = Path::default().load()?.then(path)?,
            Kind::Address {
                record,
                offset,
                scales,
                ..
            } => {
                // An index that is not known counts as zero, which gives the first of several plans.
                let mut step = Path::default().plus(*offset as i64);
                for (index, scale) in instruction.operands[1..].iter().zip(scales) {
                    if let Operand::Int(index) = index {
                        step = step.plus(index.wrapping_mul(*scale as i64));
                    }
                }
                path = step.then(path)?;

                if let Some(record) = record {
                    let source = Source::Struct(record);
                    origins.push(Origin { source, path });
                }
            }
            _ => return None,
        }
        value = *instruction.operands.first()?;
    }

    let source = match value {
        Operand::Int(number) if path == Path::default() => Source::Integer(number),
        Operand::Global(id) => Source::Global(id),
        Operand::Register(index) => Source::Parameter(index),
        _ => return None,
    };
    origins.push(Origin { source, path });
    Some(())
}
