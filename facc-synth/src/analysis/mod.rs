//! What a function can do, read from its IR without running it.
//!
//! Experiments find what a function computes, but cannot show that nothing else matters: a flag, a global or an
//! address that they never varied. These analyses account for that rest, and whatever they cannot account for keeps
//! the original.
//!
//! | Module | Answers |
//! |---|---|
//! | `solve` | What can one entry point do? It is asked and answers in the types of `effects`. |
//! | `known`, `memory` | (The solver's abstract values.) |
//! | `answers`, `layout` | (What the solver keeps from one question to the next.) |
//! | `log`, `exposure` | What does it do to lasting state, and can it see what an earlier call left there? |
//! | `steering` | Can a flag or a stride change which elements of that state it touches? |
//! | `uses` | Who else in the program can write a global or a struct, or reach a function? |
//! | `ranges` | Which values can a parameter have? |
//! | `arguments`, `provenance` | What does a constructor do with its arguments, and who else hands out plans? |
//! | `host` | Can an adapter replace a region in the function around it? |
//! | `sums` | Which loops sum products, and what exactly does each of their outputs get? |
//! | `unseen` | What is unknown because the user's compiler sees other code than clang? |
//! | `candidates`, `rank` | Which functions may be transforms, and which should be tried first? |
//! | `likeness` | Which of the kept functions should the report show as likely transforms? |

mod answers;
mod arguments;
pub(crate) mod candidates;
mod effects;
mod exposure;
mod host;
mod known;
mod layout;
pub(crate) mod likeness;
mod log;
mod memory;
mod provenance;
mod ranges;
pub(crate) mod rank;
mod solve;
pub(crate) mod sources;
mod steering;
pub(crate) mod sums;
mod unseen;
mod uses;

pub(crate) use arguments::fate;
pub(crate) use effects::{Assumptions, Effects, Holds, Input, Integers, Settings, Watch};
pub(crate) use exposure::{Exposure, MOST_CELLS, exposure};
pub(crate) use host::{
    Confirmed, Leftover, Objection, Owner, PlanScratch, confirm, intruder, marks,
};
pub(crate) use known::Known;
pub(crate) use log::{
    Area, Cell, LARGEST_TRIED, Loaded, Log, Outcomes, SiteId, Stored, Use, Via, origin,
};
pub(crate) use provenance::hands_other_memory;
pub(crate) use ranges::only_values;
pub(crate) use solve::analyse;
pub(crate) use steering::{Steered, steered};
pub(crate) use unseen::allow_for;
pub(crate) use uses::{Origin, Site, Source, Uses};

#[cfg(test)]
pub(crate) mod tests;
