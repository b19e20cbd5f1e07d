//! From what one iteration of a loop does to what all of them do.
//!
//! A front end runs a loop's body once, with a symbol in each variable that the body changes, and gives the result as an
//! [`Iteration`]. [`close`] finds the counters and the count, and turns each running sum into a `Fold`. [`absorb`] then makes
//! the loop one step of the code around it.
//!
//! All of this takes two addresses to be different unless they are the same expression. Each access is therefore kept as a
//! [`Fact`], and the guard checks that those with different expressions do not overlap.

mod close;
mod count;
mod memory;
mod recurrence;

pub use close::{Closed, close};
pub use memory::{absorb, read, store};
pub(crate) use recurrence::{Recurrences, without_scopes};

use crate::expression::{Graph, Id, Loop, Type};

/// A store to memory, once for each value of its counters.
#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    pub address: Id,
    /// The outermost comes first.
    pub counters: Vec<Id>,
    /// What memory holds afterwards, also where the condition is false.
    pub value: Id,
    /// Whether anything is stored.
    pub condition: Id,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Access {
    pub address: Id,
    pub bytes: Id,
    /// `None` for a block, as `memset` writes.
    pub ty: Option<Type>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Claim {
    Reads(Access),
    Writes(Access),
    /// An index is right only if this holds.
    Needs(Id),
    /// The loops are left for good: by an abort, or by something that the program outlives, such as an exception.
    Stops {
        is_abort: bool,
    },
    /// Something happens that generated code would not repeat, such as a call that may set `errno`.
    Calls,
    /// A product of complex numbers is computed otherwise if it comes out as NaN.
    MultipliesComplex,
}

/// Something that happens for each value of its counters, if all its conditions hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Fact {
    /// In the order in which the program tests them.
    pub when: Vec<Id>,
    pub claim: Claim,
}

/// A variable that a loop changes.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// Its `Carried` node.
    pub symbol: Id,
    /// Its value before the loop.
    pub entry: Id,
    /// Its value when the loop goes round again.
    pub next: Id,
    /// Its value when the loop is left, if anything reads that.
    pub exit: Option<Id>,
}

#[derive(Clone, Debug)]
pub struct Iteration {
    pub number: Loop,
    pub variables: Vec<Variable>,
    /// The conditions for going round again.
    pub again: Vec<Id>,
    /// What has been written by then.
    pub writes: Vec<Write>,
    /// What has been written if the loop is left.
    pub exit_writes: Vec<Write>,
    pub facts: Vec<Fact>,
    /// Further expressions that are to be kept in step with the rest.
    pub watched: Vec<Id>,
}

/// A change to expressions, such as a substitution.
pub(crate) type Change<'c> = dyn FnMut(&mut Graph, Id) -> Id + 'c;

impl Write {
    pub(crate) fn change(&mut self, graph: &mut Graph, change: &mut Change) {
        for id in [&mut self.address, &mut self.value, &mut self.condition]
            .into_iter()
            .chain(&mut self.counters)
        {
            *id = change(graph, *id);
        }
    }
}

impl Fact {
    /// Moves the graph's needs to a list of facts.
    pub fn take_needs(graph: &mut Graph, when: &[Id], facts: &mut Vec<Fact>) {
        for need in std::mem::take(&mut graph.needs) {
            facts.push(Fact {
                when: when.to_vec(),
                claim: Claim::Needs(need),
            });
        }
    }

    pub fn access(&self) -> Option<Access> {
        match self.claim {
            Claim::Reads(access) | Claim::Writes(access) => Some(access),
            _ => None,
        }
    }

    /// All its expressions.
    pub fn expressions(&self) -> Vec<Id> {
        let mut all = self.when.clone();
        match self.claim {
            Claim::Reads(access) | Claim::Writes(access) => {
                all.extend([access.address, access.bytes])
            }
            Claim::Needs(condition) => all.push(condition),
            _ => {}
        }
        all
    }

    pub(crate) fn change(&mut self, graph: &mut Graph, change: &mut Change) {
        for condition in &mut self.when {
            *condition = change(graph, *condition);
        }
        let all = graph.and(&self.when);
        self.when = graph.conjuncts(all);

        match &mut self.claim {
            Claim::Reads(access) | Claim::Writes(access) => {
                access.address = change(graph, access.address);
                access.bytes = change(graph, access.bytes);
            }
            Claim::Needs(condition) => *condition = change(graph, *condition),
            _ => {}
        }
    }

    /// Whether it never happens, or asks for nothing.
    pub(crate) fn is_idle(&self, graph: &Graph) -> bool {
        matches!(self.claim, Claim::Needs(condition) if graph.is_true(condition))
            || self.when.iter().any(|it| graph.is_false(*it))
    }
}

impl Iteration {
    /// Changes all but the variables' symbols and their values before the loop.
    pub(crate) fn change(&mut self, graph: &mut Graph, change: &mut Change) {
        for variable in &mut self.variables {
            variable.next = change(graph, variable.next);
            variable.exit = variable.exit.map(|exit| change(graph, exit));
        }
        for id in self.again.iter_mut().chain(&mut self.watched) {
            *id = change(graph, *id);
        }
        for write in self.writes.iter_mut().chain(&mut self.exit_writes) {
            write.change(graph, change);
        }
        for fact in &mut self.facts {
            fact.change(graph, change);
        }
    }

    pub(crate) fn expressions(&self) -> Vec<Id> {
        let mut all = [&self.again[..], &self.watched].concat();
        for variable in &self.variables {
            all.push(variable.next);
            all.extend(variable.exit);
        }
        for write in &self.writes {
            all.extend([write.address, write.value]);
        }
        all.extend(self.facts.iter().flat_map(Fact::expressions));
        all
    }
}
