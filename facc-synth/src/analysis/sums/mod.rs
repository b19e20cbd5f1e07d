//! Finds the loops that sum products, by running them on symbols. No code of the user's is run.
//!
//! | Module | Job |
//! |---|---|
//! | `shape` | The loops of a function, and where each variable is used. |
//! | `walk`, `state` | Follow every path through a loop, and merge the paths into choices. |
//! | `instructions`, `calls`, `memory`, `variables` | Give each instruction its meaning as an expression. |
//! | `nest` | Hands one loop, with all that is in it, to `facc_sums` for a plan. |
//!
//! Each loop is tried as the outermost of a nest. An outer one is preferred only if its kernel is clearly cheaper, since the
//! more that a guard covers, the more often it must refuse.

mod calls;
mod instructions;
mod memory;
mod nest;
mod shape;
mod state;
mod variables;
mod walk;

pub(crate) use nest::{Nest, Part, Source, Spot};

use crate::ir::source::{Extent, SourceMap};
use crate::ir::{BlockId, FunctionId, Program};
use facc_sums::Refusal;
use shape::{Shape, Shapes};
use std::rc::Rc;

/// How much of an inner loop's cost an outer one may have.
const CLEARLY_CHEAPER: f64 = 0.9;

/// The functions of one unit.
pub(crate) struct Code<'c> {
    program: &'c Program,
    map: &'c SourceMap,
    shapes: Shapes,
    reorders: bool,
    /// Whether code can be put around the statement at this place.
    can_patch: &'c dyn Fn(Extent) -> bool,
}

/// A loop that sums, and what is to become of it.
pub(crate) struct Found {
    pub function: FunctionId,
    pub extent: Extent,
    pub outcome: Result<Nest, Refusal>,
}

/// What has been found in a loop and in all that it holds.
#[derive(Default)]
struct Findings {
    found: Vec<Found>,
    has_sum: bool,
    /// Why no loop around it can be followed.
    obstacle: Option<Refusal>,
}

impl<'c> Code<'c> {
    pub fn new(
        program: &'c Program,
        map: &'c SourceMap,
        reorders: bool,
        can_patch: &'c dyn Fn(Extent) -> bool,
    ) -> Code<'c> {
        Code {
            program,
            map,
            shapes: Shapes::default(),
            reorders,
            can_patch,
        }
    }

    fn shape(&self, function: FunctionId) -> Option<Rc<Shape>> {
        self.shapes.of(self.program, self.map, function)
    }

    pub fn find(&self, function: FunctionId) -> Vec<Found> {
        let Some(shape) = self.shape(function) else {
            return Vec::new();
        };
        let outermost = shape.loops_within(None).into_iter();
        outermost
            .flat_map(|head| self.search(function, &shape, head).found)
            .collect()
    }

    fn search(&self, function: FunctionId, shape: &Shape, head: BlockId) -> Findings {
        let mut inner = Findings::default();
        for child in shape.loops_within(Some(head)) {
            let own = self.search(function, shape, child);
            inner.found.extend(own.found);
            inner.has_sum |= own.has_sum;
            inner.obstacle = inner.obstacle.or(own.obstacle);
        }
        let Some(extent) = shape.loops[&head].extent.filter(|it| (self.can_patch)(*it)) else {
            return inner;
        };

        let attempt = match inner.obstacle {
            Some(why) => nest::Attempt::stopped(why),
            None => nest::attempt(self, function, head),
        };
        let costs = inner
            .found
            .iter()
            .flat_map(|it| &it.outcome)
            .map(|it| it.plan.cost());
        let inner_cost = costs.fold(f64::INFINITY, f64::min);
        let found_here = |outcome| Found {
            function,
            extent,
            outcome,
        };

        if attempt
            .nests
            .iter()
            .any(|it| it.plan.cost() < CLEARLY_CHEAPER * inner_cost)
        {
            inner.found = attempt
                .nests
                .into_iter()
                .map(|it| found_here(Ok(it)))
                .collect();
        } else if inner.found.is_empty() && (inner.has_sum || attempt.calls_sum) {
            inner.found.push(found_here(Err(attempt.refusal)));
        }
        inner.has_sum |= attempt.has_sum;
        inner.obstacle = inner
            .obstacle
            .or(attempt.is_stopped.then_some(attempt.refusal));
        inner
    }
}

/// Drops the nests that gain no more than the functions that they call do by themselves.
pub(crate) fn leave_to_callees(found: &mut Vec<Found>) {
    let costs: Vec<(FunctionId, f64)> = found
        .iter()
        .filter_map(|it| Some((it.function, it.outcome.as_ref().ok()?.plan.cost())))
        .collect();
    found.retain(|one| {
        let Ok(nest) = &one.outcome else {
            return true;
        };
        !costs.iter().any(|(function, cost)| {
            nest.followed.contains(function) && nest.plan.cost() >= CLEARLY_CHEAPER * cost
        })
    });
}
