//! Verified adapters as files that the user commits, and that a build uses without clang.
//!
//! `<folder>/<library>/<variant>/` holds `frozen.json` and the adapters. `format` reads and writes the first. A build
//! may use an entry on any target, after two checks:
//!
//! | Module | Checks |
//! |---|---|
//! | `snapshot`, `reach`, `grounds` | that its compiler sees the same tokens in all the code that the adapters rest on |
//! | `measure` | the sizes and offsets. The adapters take some as they come, and others must be as they were. |
//!
//! Loops that sum serve only the entry's own target, and `basis` checks them apart from the transforms.

pub mod basis;
pub mod format;
pub mod grounds;
pub mod key;
pub mod measure;
mod prototypes;
pub mod reach;
pub mod snapshot;
mod stored;

/// The revision of the rules by which FACC judges that an adapter is sound. Raise it when a rule turns out to admit a
/// wrong adapter: builds then withdraw every entry that an older revision has judged.
const RULES_REVISION: u64 = 5;
