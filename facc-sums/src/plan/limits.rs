//! From what sizes on a kernel is faster than the original.
//!
//! The limits were measured on an AMD Zen 5, whose scalar code overlaps short sums well, and is hard to beat.

use super::{Job, Kernel, lanes};
use crate::expression::{Graph, Id};

/// The least that a call must have.
#[derive(Clone, Debug)]
pub(super) struct Limits {
    /// Along the lanes.
    pub outputs: i64,
    /// In the longest innermost sum.
    pub terms: i64,
    /// The same in a loop that runs ahead, if that is more.
    terms_ahead: i64,
    /// The terms of all the outputs.
    work: i64,
    /// What the strides must be.
    pub strides: Vec<Id>,
}

/// A loop that runs ahead also has work for each output.
const FEWEST_TERMS_AHEAD: i64 = 16;
const LEAST_WORK_AHEAD: i64 = 512;
const FEWEST_TERMS: i64 = 2;

impl Limits {
    /// The lanes' numbers can be loaded as they lie.
    pub const SIDE_BY_SIDE: Limits = Limits::new(4, 0, 256);
    /// The numbers have a stride that only a call can tell.
    pub const COPIED: Limits = Limits::new(16, 24, 1024);
    /// The numbers are packed once for all the rows, of which there may be only one.
    pub const PACKED_FOR_ROWS: Limits = Limits::new(4, 4, 512);
    /// The sums differ in length, and are finished one by one.
    pub const RAGGED: Limits = Limits::new(4, 100, 0);
    /// The original is vectorised along its sums.
    pub const AGAINST_VECTORS: Limits = Limits::new(32, 0, 0);
    pub const ALONG: Limits = Limits::new(0, 24, 48);
    /// Along, with numbers that are fetched lane by lane.
    pub const FETCHED: Limits = Limits::new(0, 64, 64);
    pub const WIDER: Limits = Limits::new(0, 32, 256);

    const fn new(outputs: i64, terms: i64, work: i64) -> Limits {
        Limits {
            outputs,
            terms,
            terms_ahead: 0,
            work,
            strides: Vec::new(),
        }
    }

    /// For so many numbers that each term must transpose, with so many bytes in all. `None` if that never pays.
    pub fn packed(numbers: i64, bytes: i64) -> Option<Limits> {
        match (numbers, bytes) {
            (_, 0) => Some(Limits::SIDE_BY_SIDE),
            (_, ..8) => Some(Limits::new(4, 8, 768)),
            (..2, ..16) => Some(Limits {
                terms_ahead: 56,
                ..Limits::new(8, 32, 1024)
            }),
            (_, ..16) => Some(Limits::new(8, 48, 1536)),
            _ => None,
        }
    }

    pub fn raise(&mut self, other: Limits) {
        self.outputs = self.outputs.max(other.outputs);
        self.terms = self.terms.max(other.terms);
        self.terms_ahead = self.terms_ahead.max(other.terms_ahead);
        self.work = self.work.max(other.work);
    }

    /// The conditions for a gain, and a bound on the number of terms. `roots` are what the kernel computes.
    pub fn conditions(
        &self,
        graph: &mut Graph,
        job: &Job,
        roots: &[Id],
        kernel: &Kernel,
        is_ahead: bool,
    ) -> Option<(Vec<Id>, Id)> {
        let mut conditions = self.strides.clone();
        if let Kernel::Across { lanes, .. } = kernel {
            let outputs = most_count(graph, *lanes)?;
            conditions.push(graph.reaches(outputs, self.outputs));
        }

        let mut longest = None;
        for fold in lanes::innermost_folds(graph, roots) {
            let count = most_count(graph, graph.operand(fold, 0))?;
            longest = Some(longest.map_or(count, |other| graph.larger(count, other)));
        }
        let (least_terms, least_work) = match is_ahead {
            true => (
                self.terms.max(self.terms_ahead),
                self.work.max(LEAST_WORK_AHEAD),
            ),
            false => (self.terms, self.work),
        };
        if least_terms > 0 {
            conditions.push(graph.reaches(longest?, least_terms));
        }
        let terms = terms(graph, &lanes::folds(graph, roots))?;
        let fewest = if is_ahead {
            FEWEST_TERMS_AHEAD
        } else {
            FEWEST_TERMS
        };
        conditions.push(graph.reaches(terms, fewest));

        let mut work = terms;
        for counter in &job.counters {
            let count = most_count(graph, *counter)?;
            work = graph.times(work, count);
        }
        conditions.push(graph.reaches(work, least_work));
        conditions.retain(|it| !graph.is_true(*it));
        Some((conditions, work))
    }
}

fn most_count(graph: &mut Graph, counter: Id) -> Option<Id> {
    graph.most(graph.count_of(counter), !0)
}

/// A bound on the terms of these sums for one output.
fn terms(graph: &mut Graph, folds: &[Id]) -> Option<Id> {
    let mut total = graph.number(0);
    for fold in folds {
        let mut count = most_count(graph, graph.operand(*fold, 0))?;
        let inner = lanes::inner_folds(graph, *fold);
        if !inner.is_empty() {
            let each = terms(graph, &inner)?;
            count = graph.times(count, each);
        }
        total = graph.plus(total, count);
    }
    Some(total)
}
