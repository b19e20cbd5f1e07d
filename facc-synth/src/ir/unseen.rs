//! Code that the user's compiler sees otherwise than clang, as under `#ifdef __clang__`.
//!
//! FACC analyses clang's view but links the other, so it may conclude nothing from the code in which they differ.

use facc_core::reason::Location;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The code of one unit in which the two views differ.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Unseen {
    /// Every word of that code, in either view. These are names as the source has them: not mangled, and without their scopes.
    pub names: BTreeSet<String>,
    /// Those of the names that it declares, each with the place of the difference.
    pub declared: BTreeMap<String, Location>,
    /// Set if the difference may bear on all of the unit. `names` then has every word of the unit, or none if the user's
    /// compiler could not preprocess it.
    pub everything: Option<Location>,
}
