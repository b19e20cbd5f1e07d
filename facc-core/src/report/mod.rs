//! What a build did with each function, as data, as text and as JSON.

mod display;
pub mod evidence;

use crate::env::Environment;
use crate::json::{by_fields, by_names};
use crate::reason::Reason;
use crate::report::evidence::Evidence;
use serde_json::json;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;

/// What was done with one library. It is also written to `OUT_DIR/facc/<library>/`, as
/// `report.json` and, in the form that `Display` gives, as `report.txt`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The name of the library.
    pub library: String,
    /// Every function that the sources define, in source order. Empty if they were not examined. Of a library
    /// from `cc` or a project, and of C++, only those that could be a transform or serve one; if frozen, only the transforms.
    /// Each loop that sums has an entry of its own, after those.
    pub functions: Vec<FunctionReport>,
    /// What concerns the whole library, such as a missing tool.
    pub notes: Vec<String>,
    /// How many functions of a folder were not tried because they are unlike any transform. See `Build::exhaustive`.
    pub skipped: usize,
    /// The symbol to link for each name that has another. See [`Report::link_name`].
    #[doc(hidden)]
    pub links: BTreeMap<String, String>,
}

/// Whether a function has a fast path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Calls in the verified range run on the back end.
    Accelerated,
    /// Every call runs the original.
    Kept,
}

/// What was found out about one C function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FunctionReport {
    /// Its name.
    pub name: String,
    /// The file that defines it.
    pub file: String,
    /// The line of its name in that file.
    pub line: u32,
    /// Set if the entry is about these lines of the function only. `line` is then the first of them.
    pub region: Option<RangeInclusive<u32>>,
    /// Whether the entry is about a loop that sums products, as a filter or a product of matrices does, and not about a transform.
    pub is_sum: bool,
    /// Whether it has a fast path.
    pub status: Status,
    /// Why it was kept.
    pub reason: Option<String>,
    /// The calls to add to the builder that would remove that reason.
    pub unlock: Option<String>,
    /// What it computes, in words, if that is known.
    pub convention: Option<String>,
    /// Whether it is one of the functions that look most like a transform, though no experiment has shown it to be one.
    pub looks_like_transform: bool,
    /// The numbers of points that were verified at build time.
    pub sizes: Vec<usize>,
    /// The same in words, with the sizes that are checked at their first call. For a loop, which calls gain, and whether
    /// they keep every bit.
    pub range: Option<String>,
    /// The calls that run the original even at those sizes, such as "with `inverse` = 2".
    pub fallbacks: Vec<String>,
    /// Those of the sizes that go to the target's accelerator, if it has one.
    pub engine_sizes: Vec<usize>,
    /// The back end that runs it. For a loop, how its kernel works.
    pub backend: Option<String>,
    /// The largest difference between adapter and original that was measured: the worst bin's,
    /// over the RMS of all bins.
    pub error: Option<f64>,
    /// The generated C.
    pub adapter: Option<PathBuf>,
    /// How Rust declares it, in bindgen's manner.
    pub declaration: Option<String>,
    /// Anything else worth knowing, such as sizes at which the original is wrong.
    pub notes: Vec<String>,
    #[doc(hidden)]
    pub evidence: Evidence,
}

by_names!(Status { Accelerated = "accelerated", Kept = "kept" });
by_fields!(FunctionReport {
    name,
    file,
    line,
    region with line_range if Option::is_none,
    is_sum if std::ops::Not::not,
    status,
    reason,
    unlock,
    convention,
    looks_like_transform if std::ops::Not::not,
    sizes,
    range,
    fallbacks if Vec::is_empty,
    engine_sizes if Vec::is_empty,
    backend,
    error,
    adapter with lossy_path,
    declaration,
    notes,
    evidence if Evidence::is_absent,
});

impl FunctionReport {
    /// A function that is kept, so far for no reason.
    #[doc(hidden)]
    pub fn new(name: &str, file: &str, line: u32) -> FunctionReport {
        FunctionReport {
            name: name.into(),
            file: file.into(),
            line,
            region: None,
            is_sum: false,
            status: Status::Kept,
            reason: None,
            unlock: None,
            convention: None,
            looks_like_transform: false,
            sizes: Vec::new(),
            range: None,
            fallbacks: Vec::new(),
            engine_sizes: Vec::new(),
            backend: None,
            error: None,
            adapter: None,
            declaration: None,
            notes: Vec::new(),
            evidence: Evidence::default(),
        }
    }

    /// Whether it is known to be a transform, or looks like one. An earlier release marked those only by a line to add.
    #[doc(hidden)]
    pub fn may_be_transform(&self) -> bool {
        !self.is_sum
            && (self.convention.is_some() || self.looks_like_transform || self.unlock.is_some())
    }

    #[doc(hidden)]
    pub fn is_replaced_transform(&self) -> bool {
        !self.is_sum && self.status == Status::Accelerated
    }

    #[doc(hidden)]
    pub fn is_replaced_loop(&self) -> bool {
        self.is_sum && self.status == Status::Accelerated
    }

    /// Whether `cargo facc` lists it without being asked for all entries.
    #[doc(hidden)]
    pub fn is_notable(&self) -> bool {
        self.may_be_transform() || self.is_replaced_loop()
    }

    /// What reports sort by: transforms, then what looks like one, then loops, and then the rest.
    #[doc(hidden)]
    pub fn rank(&self) -> impl Ord + use<> {
        (
            self.is_sum || self.convention.is_none(),
            !self.may_be_transform(),
            !self.is_sum,
        )
    }

    /// What its `range` is a range of.
    #[doc(hidden)]
    pub fn range_label(&self) -> &'static str {
        if self.is_sum { "calls" } else { "sizes" }
    }

    /// Records why the function is kept, and what the user can do about it.
    #[doc(hidden)]
    pub fn keep(&mut self, reason: &Reason) {
        self.reason = Some(reason.to_string());
        self.unlock = reason.unlock();
        self.evidence.cause = reason.place().cloned();
        self.notes.extend(reason.advice().map(str::to_owned));
    }
}

impl Report {
    /// A report with nothing in it yet.
    #[doc(hidden)]
    pub fn new(library: &str) -> Report {
        Report {
            library: library.into(),
            functions: Vec::new(),
            notes: Vec::new(),
            skipped: 0,
            links: BTreeMap::new(),
        }
    }

    /// The function of this name. If it has several entries, a transform comes first, and then what is accelerated.
    pub fn function(&self, name: &str) -> Option<&FunctionReport> {
        self.functions
            .iter()
            .filter(|function| function.name == name)
            .min_by_key(|it| {
                (
                    it.is_sum || it.convention.is_none(),
                    it.status != Status::Accelerated,
                    it.is_sum,
                )
            })
    }

    /// The symbol that a declaration of the function or variable `name` is to be linked to, if that is not
    /// `name`: its adapter, or the name with its prefix from `Build::prefix`.
    pub fn link_name(&self, name: &str) -> Option<&str> {
        self.links.get(name).map(String::as_str)
    }

    /// The text of `report.json`. Its files are named as from the package's `folder`.
    #[doc(hidden)]
    pub fn json(&self, environment: &Environment) -> String {
        let report = json!({
            "version": 1,
            "package": environment.package.name,
            "package_version": environment.package.version,
            "folder": environment.manifest_dir.to_string_lossy(),
            "library": self.library,
            "functions": self.functions,
            "notes": self.notes,
            "skipped": self.skipped,
        });
        format!("{report:#}\n")
    }
}

/// A path that is not UTF-8 must not keep the report from being written.
mod lossy_path {
    use std::path::PathBuf;

    pub fn store(path: &Option<PathBuf>) -> Option<String> {
        path.as_ref().map(|path| path.to_string_lossy().into())
    }

    pub fn load(path: Option<PathBuf>) -> Option<PathBuf> {
        path
    }
}

/// Stores a range of lines as `[first, last]`.
mod line_range {
    type Lines = Option<std::ops::RangeInclusive<u32>>;

    pub fn store(lines: &Lines) -> Option<[u32; 2]> {
        lines.as_ref().map(|lines| [*lines.start(), *lines.end()])
    }

    pub fn load(ends: Option<[u32; 2]>) -> Lines {
        ends.map(|[first, last]| first..=last)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_core::Deserialize;

    #[test]
    fn an_entry_stores_optional_parts_only_if_it_has_them() {
        let mut entry = FunctionReport::new("fft", "a.c", 3);
        let plain = json!({
            "name": "fft", "file": "a.c", "line": 3, "status": "kept", "reason": null, "unlock": null,
            "convention": null, "sizes": [], "range": null, "backend": null, "error": null,
            "declaration": null, "adapter": null, "notes": [],
        });
        assert_eq!(json!(entry), plain);

        entry.region = Some(3..=9);
        entry.engine_sizes = vec![64];
        entry.evidence.lines = Some([1, 12]);
        let full = json!(entry);
        assert_eq!(full["region"], json!([3, 9]));
        assert_eq!(full["engine_sizes"], json!([64]));
        assert_eq!(
            full["evidence"],
            json!({"lines": [1, 12], "cause": null, "errors": [], "bugs": [], "counterexample": null})
        );

        for stored in [plain, full] {
            assert_eq!(json!(FunctionReport::deserialize(&stored).unwrap()), stored);
        }
    }

    #[test]
    fn an_error_that_is_not_finite_does_not_spoil_the_entry() {
        let mut entry = FunctionReport::new("fft", "a.c", 3);
        entry.error = Some(f64::NAN);
        entry.evidence.lines = Some([1, 12]);
        entry.evidence.errors = vec![(8, 1e-7), (16, f64::INFINITY)];

        let read = FunctionReport::deserialize(json!(entry)).unwrap();
        assert_eq!(read.error, None);
        assert_eq!(read.evidence.errors, []);
    }
}
