//! Decides how a nest of loops is computed, and when.
//!
//! A nest that only sums and stores is replaced [`whole`]. In any other, the sums are computed [`ahead`] for a block of
//! iterations, and the program's own code does the rest. Either way the sums are a [`Job`]: one expression for each output.
//!
//! | Module | Step |
//! |---|---|
//! | `whole`, `scatter`, `ahead`, `delay`, `shift` | Make the job. |
//! | `variants` | Splits it by the flags that choose among its sums. |
//! | `reshape`, `interior` | Make its loops long and regular. |
//! | `lanes`, `kernel`, `limits` | Find which loop can go into the lanes of a vector, and choose the cheapest. |
//! | `guard`, `overlap` | List what a call must satisfy. |

mod ahead;
mod delay;
mod guard;
mod interior;
mod kernel;
pub(crate) mod lanes;
mod limits;
mod overlap;
mod reshape;
mod scatter;
mod shift;
mod variants;
mod whole;
mod words;

pub use ahead::{Ahead, BLOCK, Buffer, Site, Stepped, ahead};
pub use delay::Line;
pub use scatter::gathered;
pub use whole::whole;

use crate::expression::{Arithmetic, Graph, Id, Op, Type};
use crate::loops::{Change, Fact};

/// A value that the code around the loops hands over, or that the adapter adds.
#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub ty: Type,
}

/// What all plans for one nest start from.
#[derive(Clone)]
pub struct Setting {
    pub graph: Graph,
    pub inputs: Vec<Input>,
    /// Whether the user allows sums in another order.
    pub reorders: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Store {
    pub address: Id,
    pub value: Id,
}

/// Stores that are made for each value of the counters. All loads find what memory held before the first store.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub counters: Vec<Id>,
    pub stores: Vec<Store>,
}

/// The outputs from `first` up to `end`, for which the stores have this simpler form.
#[derive(Clone, Debug)]
pub struct Piece {
    pub stores: Vec<Store>,
    pub first: Id,
    pub end: Id,
}

#[derive(Clone, Debug)]
pub enum Kernel {
    /// Neighbouring values of the counter `lanes` share a vector. A tile also has several values of `rows`.
    Across {
        lanes: Id,
        rows: Option<Id>,
        pieces: Vec<Piece>,
    },
    /// Neighbouring terms of one sum share a vector, which changes their order.
    Along,
    /// The sums are of integers, which the C compiler may reorder by itself. It is only given wider vectors.
    Wider,
}

/// The job for one setting of the flags.
#[derive(Clone, Debug)]
pub struct Variant {
    /// The conditions for taking a call, in the order in which they are to be tested.
    pub guard: Vec<Id>,
    /// Those of them that say whether it is long enough to gain.
    pub pays: Vec<Id>,
    pub job: Job,
    pub kernel: Kernel,
    /// The size of the widest type in the sums.
    pub lane_bytes: i64,
    /// About how many cycles a vector of terms takes.
    pub cost: f64,
    /// How many terms there are at most.
    pub work: Id,
}

#[derive(Clone, Debug)]
pub enum Form {
    /// Each result is a variable's value after the loops, and goes to the input that points to its place. The job stores
    /// those that are sums.
    Whole {
        results: Vec<Store>,
    },
    Ahead(Box<Ahead>),
}

#[derive(Clone)]
pub struct Plan {
    pub graph: Graph,
    pub inputs: Vec<Input>,
    /// How many of the inputs come from the code around the loops.
    pub given: usize,
    pub variants: Vec<Variant>,
    pub form: Form,
    /// All that the original does, for the choice of test cases.
    pub facts: Vec<Fact>,
}

impl Setting {
    pub fn add_input(&mut self, name: &str, ty: Type) -> Id {
        self.inputs.push(Input {
            name: name.into(),
            ty,
        });
        self.graph.leaf(Op::Input(self.inputs.len() - 1), ty)
    }
}

impl Job {
    pub(crate) fn change(&mut self, graph: &mut Graph, change: &mut Change) {
        for counter in &mut self.counters {
            *counter = change(graph, *counter);
        }
        for store in &mut self.stores {
            store.address = change(graph, store.address);
            store.value = change(graph, store.value);
        }
    }

    pub fn expressions(&self) -> Vec<Id> {
        let stores = self.stores.iter().flat_map(|it| [it.address, it.value]);
        stores.chain(self.counters.iter().copied()).collect()
    }
}

pub(crate) fn values(stores: &[Store]) -> Vec<Id> {
    stores.iter().map(|it| it.value).collect()
}

impl Plan {
    /// The mean cost of its variants.
    pub fn cost(&self) -> f64 {
        self.variants.iter().map(|it| it.cost).sum::<f64>() / self.variants.len() as f64
    }

    /// All that the adapter computes.
    pub fn expressions(&self) -> Vec<Id> {
        let mut all = Vec::new();
        for variant in &self.variants {
            all.extend(&variant.guard);
            all.extend(variant.job.expressions());
        }
        match &self.form {
            Form::Whole { results } => {
                all.extend(results.iter().flat_map(|it| [it.address, it.value]))
            }
            Form::Ahead(ahead) => all.extend(ahead.expressions()),
        }
        all
    }

    /// The numbers of the given inputs that the adapter takes, in the order of its parameters.
    pub fn parameters(&self) -> Vec<usize> {
        let mut numbers = Vec::new();
        for id in self.graph.below(&self.expressions()) {
            if let Op::Input(number) = self.graph.op(id)
                && *number < self.given
            {
                numbers.push(*number);
            }
        }
        numbers.sort_unstable();
        numbers
    }

    /// Whether an index or a test rests on a product and a sum of floats. Fused otherwise than in the loop, it could be another.
    pub fn is_steered_by_rounding(&self) -> bool {
        let graph = &self.graph;
        let mut steering = graph.below(&self.expressions());
        steering.retain(|it| {
            let is_test = graph.ty(*it) == Type::Bool && !graph.traits(*it).has_fold;
            is_test || graph.is_index(*it)
        });
        if let Form::Ahead(ahead) = &self.form {
            steering.extend(ahead.stepped.iter().map(|it| it.next));
        }

        let is_product =
            |id: &Id| matches!(graph.op(*id), Op::Binary(Arithmetic::Multiply) | Op::Negate);
        graph.below(&steering).into_iter().any(|id| {
            matches!(
                graph.op(id),
                Op::Binary(Arithmetic::Add | Arithmetic::Subtract)
            ) && matches!(graph.ty(id), Type::Float(_))
                && graph.operands(id).iter().any(is_product)
        })
    }

    /// Whether the adapter rounds any product of floats, so that it matters whether the compiler fuses.
    pub fn has_floats(&self) -> bool {
        let nodes = self.graph.below(&self.expressions());
        nodes.iter().any(|it| {
            matches!(
                (self.graph.op(*it), self.graph.ty(*it)),
                (Op::Binary(_), Type::Float(_))
            )
        })
    }
}
