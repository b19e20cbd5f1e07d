//! Judges whether a translated method may be a transform, and finds its arrays of samples.
//!
//! The method becomes two pieces of C. The one for FACC's synthesis has the samples as parameters, and constants for all
//! that the method reads from fields. The *path check* has no samples. The agent runs it on a real call's fields, to see
//! that the call stays on translated code and within its arrays.

mod samples;
mod source;
mod state;

pub use source::{Source, glue};
pub use state::State;

use crate::classpath::MethodRef;
use crate::kernel::flow::Flow;
use crate::kernel::{
    self, Binary, Element, Expression, Input, Kernel, Operand, Statement, Unary, Variable, walk,
};
use crate::shape::{NodeId, Part, SHARED_ROW, Step};
use crate::translate::{Refusal, Translation};
use samples::Samples;
use std::collections::HashSet;

/// A method that only adds, subtracts and scales its samples, and that they do not steer.
pub struct Candidate {
    pub method: MethodRef,
    pub translation: Translation,
    pub ports: Vec<Port>,
    /// What the new array that it returns holds.
    pub result: Option<Element>,
    pub path_check: Kernel,
}

/// An array of samples.
pub struct Port {
    pub node: NodeId,
    pub address: Input,
    pub argument: usize,
    /// The way from the argument to the array, unless it is the argument.
    pub step: Option<Step>,
    pub element: Element,
}

impl Candidate {
    pub fn judge(method: &MethodRef, translation: Translation) -> Result<Candidate, Refusal> {
        let mut candidate = Candidate {
            method: method.clone(),
            result: (translation.kernel.main.results.first()).and_then(|one| one.ty().element()),
            path_check: Kernel::default(),
            ports: Vec::new(),
            translation,
        };

        let gap = candidate.translation.first_gap.clone();
        let is_written = candidate.find_ports()?;
        let ports = candidate
            .ports
            .iter()
            .map(|port| Operand::Input(port.address));
        let samples = Samples::find(&candidate.translation.kernel, ports.collect());
        candidate.path_check = without_samples(&candidate.translation.kernel, &samples);
        let is_mixing = candidate.check_arithmetic(&samples)?;
        let returns_floats = candidate
            .result
            .is_some_and(|one| one.loaded().is_floating());
        if !is_mixing || candidate.ports.is_empty() || !is_written && !returns_floats {
            return Err(gap.unwrap_or("it does not add and scale samples into an array".into()));
        }

        // The agent passes samples to the adapter itself.
        for port in &candidate.ports {
            let used = &mut candidate.translation.tree.used;
            used.remove(&(SHARED_ROW, port.address.cell));
        }
        Ok(candidate)
    }

    /// Whether a value is read through the receiver or a static field, and not through a parameter.
    pub fn is_state(&self, node: NodeId) -> bool {
        match self.translation.tree.root(node).step {
            Step::Argument(index) => index == 0 && !self.method.method().flags.is_static(),
            _ => true,
        }
    }

    fn refusal(&self, why: &str, at: Variable) -> Refusal {
        Refusal {
            why: why.into(),
            place: Some(self.translation.kernel.places[at.number as usize].clone()),
        }
    }

    /// Refuses what noise would not show. Returns whether samples are added together.
    fn check_arithmetic(&self, samples: &Samples) -> Result<bool, Refusal> {
        if let Some(load) = samples.loads(&self.path_check).first() {
            let why = "a branch or an index depends on its samples";
            return Err(self.refusal(why, *load));
        }

        let mut is_mixing = false;
        for statement in self.translation.kernel.statements() {
            let Statement::Let { target, value } = statement else {
                continue;
            };
            let operands = value.operands();
            let count = operands
                .iter()
                .filter(|one| samples.values.contains(one))
                .count();

            match value {
                _ if count == 0 => {}
                Expression::Binary(Binary::Add | Binary::Subtract, ..) => is_mixing |= count == 2,
                Expression::Binary(Binary::Multiply, ..) if count == 1 => {}
                Expression::Binary(Binary::Divide, _, by) if !samples.values.contains(by) => {}
                Expression::Unary(Unary::Negate, _) | Expression::Copy(_) => {}
                Expression::Convert(_) if target.ty.is_floating() => {}
                _ => return Err(self.refusal("it is not linear in its samples", *target)),
            }
        }
        Ok(is_mixing)
    }

    /// The samples are in the parameters, and in whatever else is written. Returns whether any is.
    fn find_ports(&mut self) -> Result<bool, Refusal> {
        let Translation { kernel, tree, .. } = &self.translation;
        let mut targets = Vec::new();
        for statement in kernel.statements() {
            if let Statement::Store { array, .. } = statement {
                targets.push(*array);
            }
        }
        let written: HashSet<Operand> = Flow::without_loads(kernel).sources_of(targets);

        let mut any_is_written = false;
        for address in kernel.inputs() {
            let (Some(element), Some((node, Part::Address))) =
                (address.ty.element(), tree.owner_of(address.cell))
            else {
                continue;
            };
            let is_written =
                written.contains(&Operand::Input(address)) && element.loaded().is_floating();
            any_is_written |= is_written;
            if self.is_state(node) && !is_written {
                continue;
            }
            if !element.loaded().is_floating() {
                return Err("it takes an array of integers".into());
            }

            let own = &tree.nodes[node];
            let (argument, step) = match (&own.step, own.parent.map(|one| &tree.nodes[one].step)) {
                (Step::Argument(index), _) => (*index, None),
                (Step::At(0..) | Step::Field { .. }, Some(Step::Argument(index))) => {
                    (*index, Some(own.step.clone()))
                }
                _ => {
                    return Err("it has samples in a static array, or deep inside an object".into());
                }
            };
            self.ports.push(Port {
                node,
                address,
                argument,
                step,
                element,
            });
        }
        self.ports.sort_by_key(|port| match port.step {
            Some(Step::At(row)) => (port.argument, row),
            _ => (port.argument, 0),
        });
        Ok(any_is_written)
    }
}

/// Only the kernel's branches and checks, and what they need.
fn without_samples(kernel: &Kernel, samples: &Samples) -> Kernel {
    let mut kernel = kernel.clone();
    kernel.main.results.clear();
    for routine in kernel.all_routines_mut() {
        walk::retain(&mut routine.body, &|statement| match statement {
            Statement::Store { array, .. } => !samples.arrays.contains(array),
            _ => true,
        });
    }
    kernel::tidy(&mut kernel);
    kernel
}
