//! `cargo facc freeze`: copies the entries that the build script has made to the package, or compares them.

mod entry;
mod replace;

use crate::commands::answer::Answer;
use crate::commands::cli::Freeze;
use crate::project::package::Package;
use crate::system::progress;
use anyhow::{Context, Result};
use entry::Entry;
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};

/// What the build script has made for one library, and where it belongs.
struct Request {
    new: Entry,
    /// The folder of all libraries, and that of this variant.
    home: PathBuf,
    folder: PathBuf,
    /// Whether the builder says `.frozen(…)`.
    is_used: bool,
}

impl Request {
    /// `library` is its folder in OUT_DIR.
    fn read(library: &Path) -> Option<Request> {
        let request: Value =
            serde_json::from_slice(&fs::read(library.join("frozen/request.json")).ok()?).ok()?;
        let (home, variant) = (
            Path::new(request["folder"].as_str()?),
            request["variant"].as_str()?,
        );

        let new = Entry::read(&library.join("frozen").join(variant));
        let folder = home.join(library.file_name()?).join(variant);
        new.is_whole().then(|| Request {
            new,
            home: home.into(),
            folder,
            is_used: request["used"] == true,
        })
    }

    /// The library's other variants that no build uses, since older rules have judged them.
    fn withdrawn(&self) -> Vec<Entry> {
        let siblings = self
            .folder
            .with_file_name("")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        let others = siblings.filter(|it| {
            it.path() != self.folder && !it.file_name().to_string_lossy().starts_with('.')
        });

        let mut found: Vec<Entry> = others.map(|sibling| Entry::read(&sibling.path())).collect();
        found.retain(|other| other.is_withdrawn_by(&self.new));
        found.sort_by(|a, b| a.folder.cmp(&b.folder));
        found
    }
}

pub fn run(options: &Freeze) -> Result<Answer> {
    let mut requests = Vec::new();
    for library in Package::find(&options.selection)?.freeze(options.target.as_deref())? {
        let lost = format!(
            "{} has no frozen entry\nhelp: use the same version of FACC in the package",
            library.display()
        );
        requests.push(Request::read(&library).context(lost)?);
    }

    let (mut entries, mut stale, mut summary) = (Vec::new(), Vec::new(), String::new());
    for request in &requests {
        let Request { new, folder, .. } = request;
        let (superseded, left): (Vec<Entry>, _) = request
            .withdrawn()
            .into_iter()
            .partition(|it| it.has_settings_of(new));

        stale.extend(Entry::read(folder).differences(new));
        stale.extend(superseded.iter().flat_map(Entry::paths));
        if !options.check {
            replace::replace(folder, new).and_then(|()| superseded.iter().try_for_each(replace::remove)).with_context(
                || {
                    format!(
                        "cannot write {}\nhelp: check that it is writable, and that the disk has room",
                        folder.display()
                    )
                },
            )?;
        }

        let count = new
            .files
            .keys()
            .filter(|name| name.ends_with(".adapter.c"))
            .count();
        summary += &format!(
            "{}: {count} adapter{}\n",
            folder.display(),
            if count == 1 { "" } else { "s" }
        );
        entries.push(json!({"folder": folder.to_string_lossy(), "adapters": count}));
        for other in left {
            let advice = "run `cargo facc freeze` with its target and features, or delete it";
            summary += &format!("{} is withdrawn: {advice}\n", other.folder.display());
        }
    }
    if let Some(unused) = requests.iter().find(|request| !request.is_used) {
        let name = unused.home.file_name().unwrap_or_default();
        summary +=
            &format!("To build from them, add `.frozen({name:?})` to the builder in build.rs.\n");
    }

    let stale: Vec<String> = stale
        .iter()
        .map(|file| file.display().to_string())
        .collect();
    let is_current = !options.check || stale.is_empty();
    if !is_current {
        progress::say(format!(
            "these frozen files are missing or out of date:\n  {}\nhelp: run `cargo facc freeze`, and review and commit what changes",
            stale.join("\n  ")
        ));
    }
    Ok(Answer::new(
        options.json,
        json!({"version": 1, "entries": entries, "changed": stale}),
        summary,
        is_current,
    ))
}
