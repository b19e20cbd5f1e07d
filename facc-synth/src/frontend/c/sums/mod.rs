//! Puts the adapters of sums into C and C++, and tests them there.
//!
//! `place` finds a loop in the text of its file, and `hooks` writes what goes around it. `trial` compiles the loop with those,
//! as the user's compiler does, so that it can be started on made-up variables. `script` describes those to `trial.c`.
//! `fusing` reads how the compiler rounds.

mod fusing;
mod hooks;
mod place;
mod script;
mod trial;

pub(crate) use fusing::{Fusing, Line};
pub(crate) use hooks::{Hooks, patch};
pub(crate) use place::{Place, Texts};
pub(crate) use trial::{Bench, Subject, Verdict, plain_parameters};
