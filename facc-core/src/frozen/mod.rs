//! Verified adapters as files that the user commits, and that a build uses without clang.
//!
//! `<folder>/<library>/<variant>/` holds `frozen.json` and the adapters. `format` reads and writes the first.
//! `key` and `grounds` describe what an entry depends on, `freeze` makes one and `thaw` uses one.

mod format;
#[cfg(feature = "synthesis")]
mod freeze;
mod grounds;
mod key;
mod thaw;

#[cfg(feature = "synthesis")]
pub(crate) use freeze::{Frozen, Matter, freeze};
pub(crate) use thaw::thaw;

/// The revision of the rules by which FACC judges that an adapter is sound. Raise it when a rule turns out to admit a
/// wrong adapter: builds then withdraw every entry that an older revision has judged.
const RULES_REVISION: usize = 2;
