//! Verified adapters as files that the user commits, and that a build uses without clang.
//!
//! `<folder>/<library>/<variant>/` holds `frozen.json` and the adapters. `format` reads and writes the first.
//! `key` and `snapshot` describe what an entry depends on.

pub mod format;
pub mod key;
pub mod snapshot;
mod stored;

/// The revision of the rules by which FACC judges that an adapter is sound. Raise it when a rule turns out to admit a
/// wrong adapter: builds then withdraw every entry that an older revision has judged.
const RULES_REVISION: u64 = 4;
