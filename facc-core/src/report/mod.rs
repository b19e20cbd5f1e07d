//! What a build did with each function, as data, as text and as JSON.

pub mod evidence;

use crate::env::Environment;
use crate::reason::Reason;
use crate::report::evidence::Evidence;
use crate::{json, text};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fmt;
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
    pub functions: Vec<FunctionReport>,
    /// What concerns the whole library, such as a missing tool.
    pub notes: Vec<String>,
    /// How many functions of a folder were not tried because they are unlike any transform. See `Build::exhaustive`.
    pub skipped: usize,
    /// For `cargo facc emit`: the sources, and all that they include. Not a public interface.
    #[doc(hidden)]
    pub inputs: Vec<PathBuf>,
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
    /// Whether it has a fast path.
    pub status: Status,
    /// Why it was kept.
    pub reason: Option<String>,
    /// The calls to add to the builder that would remove that reason.
    pub unlock: Option<String>,
    /// What it computes, in words, if it is a DFT.
    pub convention: Option<String>,
    /// The numbers of points that were verified at build time.
    pub sizes: Vec<usize>,
    /// The same in words, with the sizes that are checked at their first call.
    pub range: Option<String>,
    /// Those of the sizes that go to the target's accelerator, if it has one.
    pub engine_sizes: Vec<usize>,
    /// The back end that runs it.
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

impl FunctionReport {
    /// A function that is kept, so far for no reason.
    #[doc(hidden)]
    pub fn new(name: &str, file: &str, line: u32) -> FunctionReport {
        FunctionReport {
            name: name.into(),
            file: file.into(),
            line,
            region: None,
            status: Status::Kept,
            reason: None,
            unlock: None,
            convention: None,
            sizes: Vec::new(),
            range: None,
            engine_sizes: Vec::new(),
            backend: None,
            error: None,
            adapter: None,
            declaration: None,
            notes: Vec::new(),
            evidence: Evidence::default(),
        }
    }

    #[doc(hidden)]
    pub fn keep(&mut self, reason: &Reason) {
        self.reason = Some(reason.to_string());
        self.unlock = reason.unlock();
        self.evidence.cause = reason.place().cloned();
        self.notes.extend(reason.advice().map(str::to_owned));
    }

    fn status_word(&self) -> &'static str {
        if self.status == Status::Accelerated {
            "accelerated"
        } else {
            "kept"
        }
    }

    #[doc(hidden)]
    pub fn from_json(value: &Value) -> Option<FunctionReport> {
        let text = |key: &str| json::text(&value[key]);
        Some(FunctionReport {
            name: text("name")?,
            file: text("file")?,
            line: json::number(&value["line"])?.try_into().ok()?,
            region: value["region"][0]
                .as_u64()
                .zip(value["region"][1].as_u64())
                .map(|(a, b)| a as u32..=b as u32),
            status: if text("status")? == "accelerated" {
                Status::Accelerated
            } else {
                Status::Kept
            },
            reason: text("reason"),
            unlock: text("unlock"),
            convention: text("convention"),
            sizes: json::list(&value["sizes"], json::number)?,
            range: text("range"),
            engine_sizes: json::list(&value["engine_sizes"], json::number).unwrap_or_default(),
            backend: text("backend"),
            error: value["error"].as_f64(),
            adapter: text("adapter").map(PathBuf::from),
            declaration: text("declaration"),
            notes: json::list(&value["notes"], json::text)?,
            evidence: Evidence::from_json(&value["evidence"]),
        })
    }

    #[doc(hidden)]
    pub fn json(&self) -> Value {
        let mut entry = json!({
            "name": self.name, "file": self.file, "line": self.line, "status": self.status_word(),
            "reason": self.reason, "unlock": self.unlock, "convention": self.convention, "sizes": self.sizes,
            "range": self.range, "backend": self.backend, "error": self.error, "declaration": self.declaration,
            "adapter": self.adapter.as_ref().map(|path| path.to_string_lossy()), "notes": self.notes,
        });
        if let Some(lines) = &self.region {
            entry["region"] = json!([lines.start(), lines.end()]);
        }
        if let Some(evidence) = self.evidence.json() {
            entry["evidence"] = evidence;
        }
        if !self.engine_sizes.is_empty() {
            entry["engine_sizes"] = json!(self.engine_sizes);
        }
        entry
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
            inputs: Vec::new(),
            links: BTreeMap::new(),
        }
    }

    /// The function of this name. If several files define one, an accelerated one comes first.
    pub fn function(&self, name: &str) -> Option<&FunctionReport> {
        self.functions
            .iter()
            .filter(|function| function.name == name)
            .min_by_key(|f| f.status != Status::Accelerated)
    }

    /// The symbol that a declaration of the function or variable `name` is to be linked to, if that is not
    /// `name`: its adapter, or the name with its prefix from `Build::prefix`.
    pub fn link_name(&self, name: &str) -> Option<&str> {
        self.links.get(name).map(String::as_str)
    }

    /// Files are named as from the package's `folder`.
    #[doc(hidden)]
    pub fn json(&self, environment: &Environment) -> String {
        let functions: Vec<Value> = self.functions.iter().map(FunctionReport::json).collect();
        let Report {
            library,
            notes,
            skipped,
            ..
        } = self;
        format!(
            "{:#}\n",
            json!({"version": 1, "package": environment.package.0, "folder": environment.manifest_dir.to_string_lossy(), "library": library, "functions": functions, "notes": notes, "skipped": skipped})
        )
    }
}

impl fmt::Display for FunctionReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "{} ({}:{}): {}",
            self.name,
            text::one_line(&self.file),
            self.line,
            self.status_word()
        )?;
        let error = self
            .error
            .map(|error| format!("at most {error:.1e} of the RMS, against the original"));
        let region = self
            .region
            .as_ref()
            .map(|lines| format!("lines {} to {}", lines.start(), lines.end()));
        let rows = [
            ("region", &region),
            ("computes", &self.convention),
            ("because", &self.reason),
            ("sizes", &self.range),
            ("back end", &self.backend),
            ("error", &error),
        ];
        let rows = rows
            .into_iter()
            .filter_map(|(label, value)| Some((label, value.as_ref()?)));
        for (label, value) in rows.chain(self.notes.iter().map(|note| ("note", note))) {
            writeln!(
                f,
                "  {label:<10}{}",
                text::wrap(text::one_line(value).split(' '), 100, &" ".repeat(12))
            )?;
        }
        self.unlock
            .iter()
            .try_for_each(|line| writeln!(f, "  {:<10}{line}", "add"))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let accelerated = self
            .functions
            .iter()
            .filter(|function| function.status == Status::Accelerated)
            .count();
        writeln!(
            f,
            "library {}: {accelerated} of {} functions accelerated",
            self.library,
            self.functions.len()
        )?;
        self.notes
            .iter()
            .try_for_each(|note| writeln!(f, "note: {}", text::one_line(note)))?;
        if self.skipped > 0 {
            writeln!(
                f,
                "note: {} unlikely functions were skipped; `.exhaustive()` tries them too",
                self.skipped
            )?;
        }
        let mut functions: Vec<_> = self.functions.iter().collect();
        functions.sort_by_key(|function| {
            (
                function.status != Status::Accelerated,
                function.convention.is_none(),
            )
        });
        functions
            .iter()
            .try_for_each(|function| write!(f, "\n{function}"))
    }
}
