//! Finds the fastest plan for a size on this machine.
//!
//! A *codelet* is a small generated FFT of one radix, and most plans are a sequence of passes that each run one.
//!
//! 1. `codelets` times every codelet once. Those times give a guess at any plan's.
//! 2. `space` describes a size's plans as points, and `search` looks among them, guided by the guess.
//! 3. `transforms` races the best that were found against the default plan, with the `stopwatch`.
//! 4. `store` saves each result in the tuning file.
//!
//! `ablation` measures what each piece of the search is worth.

pub mod ablation;
pub mod codelets;
pub mod search;
mod space;
mod stopwatch;
pub mod store;
pub mod transforms;
