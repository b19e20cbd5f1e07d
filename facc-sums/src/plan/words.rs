//! Says in words what a plan computes, and for which calls.

use super::{Form, Kernel, Plan, Variant, lanes, values};
use crate::expression::{Arithmetic, Graph, Id, Op, Type};

impl Plan {
    /// Such as "a product of matrices, summed in `float`".
    pub fn convention(&mut self) -> String {
        let variant = &self.variants[0];
        let folds = lanes::innermost_folds(&self.graph, &values(&variant.job.stores));
        let ty = match self.graph.ty(folds[0]) {
            Type::Float(32) => "`float`".into(),
            Type::Float(_) => "`double`".into(),
            ty => format!("integers of {} bits", 8 * self.graph.bytes(ty)),
        };

        let mut words = format!(
            "{}, summed in {ty}",
            kind(&mut self.graph, variant, folds[0])
        );
        if self.variants.len() > 1 {
            words += &format!(
                ", in {} variants that its flags choose",
                self.variants.len()
            );
        }
        if matches!(self.form, Form::Ahead(_)) {
            words += "; the rest of the loop runs as it is written";
        }
        words
    }

    /// Whether any sum of floats is taken in another order.
    pub fn reorders(&self) -> bool {
        self.variants
            .iter()
            .any(|it| matches!(it.kernel, Kernel::Along))
    }

    /// Whether it gains only with wider vectors than the compiler already uses.
    pub fn needs_wider_vectors(&self) -> bool {
        self.variants
            .iter()
            .all(|it| matches!(it.kernel, Kernel::Wider))
    }

    /// How the kernel works.
    pub fn method(&self) -> &'static str {
        match self.variants[0].kernel {
            Kernel::Across { rows: Some(_), .. } => "a generated kernel, on tiles of outputs",
            Kernel::Across { .. } => "a generated kernel, with one output in each lane",
            Kernel::Along => "a generated kernel, with one term in each lane",
            Kernel::Wider => "the same sums, compiled for wider vectors",
        }
    }
}

fn kind(graph: &mut Graph, variant: &Variant, fold: Id) -> &'static str {
    let (counter, step) = (graph.operand(fold, 0), graph.operand(fold, 2));
    let nodes = lanes::vectors(graph, &[step], counter);
    let has_products = nodes.iter().any(|it| {
        *graph.op(*it) == Op::Binary(Arithmetic::Multiply)
            && graph.operand(*it, 0) != graph.operand(*it, 1)
    });
    if variant.job.counters.is_empty() {
        return if has_products {
            "a dot product"
        } else {
            "one sum"
        };
    }
    if !has_products {
        return "a sum for each output";
    }

    // In a filter, the next output reads much the same samples as this one.
    for load in nodes
        .into_iter()
        .filter(|it| graph.is_load(*it))
        .collect::<Vec<Id>>()
    {
        let address = graph.operand(load, 0);
        let along = graph.constant_stride(address, counter).map(i64::abs);
        for output in &variant.job.counters {
            let is_stepped = graph.stride(address, *output).is_none()
                && graph.base(address).is_some_and(|it| graph.is_invariant(it));
            if is_stepped
                || along.is_some() && graph.constant_stride(address, *output).map(i64::abs) == along
            {
                return "a filter or a correlation";
            }
        }
    }
    match variant.kernel {
        Kernel::Across { rows: Some(_), .. } => "a product of matrices",
        _ => "a sum of products for each output",
    }
}
