//! Follows a transform's samples through its variables and its arrays.

use crate::kernel::flow::Flow;
use crate::kernel::{Expression, Kernel, Memory, Operand, Statement, Type, Variable};
use std::collections::HashSet;

#[derive(Default)]
pub struct Samples {
    /// The addresses that may point to samples.
    pub arrays: HashSet<Operand>,
    /// The numbers that may depend on one.
    pub values: HashSet<Operand>,
}

impl Samples {
    /// `ports` are the addresses of the arrays in which samples come and go.
    pub fn find(kernel: &Kernel, mut ports: Vec<Operand>) -> Samples {
        let flow = Flow::without_loads(kernel);
        let mut samples = Samples::default();
        loop {
            let arrays = flow.made_from(ports.clone());
            if arrays == samples.arrays {
                return samples;
            }
            samples.arrays = arrays;
            let loads = samples.loads(kernel).into_iter().map(Operand::from);
            samples.values = flow.made_from(loads.collect());

            // An array of the method's own holds samples once it may be given one, or be written where one may.
            let mut targets = Vec::new();
            for statement in kernel.statements() {
                if let Statement::Store { array, value, .. } = statement
                    && (samples.values.contains(value) || samples.arrays.contains(array))
                {
                    targets.push(*array);
                }
            }
            let sources = flow.sources_of(targets).into_iter();
            ports.extend(sources.filter(is_own_array_of_floats));
        }
    }

    /// The variables that load a sample, in this kernel or in what is left of it.
    pub fn loads(&self, kernel: &Kernel) -> Vec<Variable> {
        let mut loads = Vec::new();
        for statement in kernel.statements() {
            if let Statement::Let {
                target,
                value: Expression::Load(array, _),
            } = statement
                && self.arrays.contains(array)
            {
                loads.push(*target);
            }
        }
        loads
    }
}

fn is_own_array_of_floats(operand: &Operand) -> bool {
    matches!(operand.ty(), Type::Address(Memory::Own, element) if element.loaded().is_floating())
}
