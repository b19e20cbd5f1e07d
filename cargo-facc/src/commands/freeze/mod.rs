//! `cargo facc freeze`: has the build script make a frozen entry for each library, and copies those to the package.
//!
//! An entry is a folder, `facc-frozen/<library>/<variant>/`. A variant is named after the target and the flags that it was verified with. With
//! `--check`, the entries are only compared.

mod coverage;
mod entry;
mod replace;

use super::Answer;
use crate::project::package::{Package, Selection};
use crate::system::{files, progress};
use anyhow::{Context, Result, bail};
use clap::Args;
use coverage::Coverage;
use entry::Entry;
use facc_core::frozen::{basis, format, grounds};
use serde::{Deserialize, Serialize};
use std::io;
use std::path::{Path, PathBuf};

#[derive(Args)]
pub struct Options {
    /// Print the entries and what changes as JSON
    #[arg(long)]
    json: bool,
    /// Write nothing, and exit with 3 unless the folder has what would be written
    #[arg(long)]
    check: bool,
    /// The target to verify for, if the entry from this machine does not cover it [default: this machine]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    #[command(flatten, next_help_heading = "Package")]
    selection: Selection,
}

/// The `request.json` in which the build script says where a new entry belongs.
#[derive(Deserialize)]
struct Request {
    /// The package's folder of frozen entries, for all its libraries.
    folder: PathBuf,
    variant: String,
    /// Whether the builder says `.frozen(…)`.
    #[serde(default)]
    used: bool,
}

/// A new entry in `OUT_DIR`, and its place in the package.
struct Update {
    new: Entry,
    contents: format::Entry,
    destination: PathBuf,
    request: Request,
}

#[derive(Serialize)]
struct Summary {
    version: u32,
    entries: Vec<EntrySummary>,
    /// The files that are written or removed, or would be.
    changed: Vec<String>,
}

#[derive(Serialize)]
struct EntrySummary {
    folder: String,
    /// Those of transforms, which `coverage` is about.
    adapters: usize,
    /// Those of loops that sum, which serve only the entry's own target.
    loops: usize,
    #[serde(flatten)]
    coverage: Coverage,
}

pub fn run(options: &Options) -> Result<Answer> {
    let package = Package::find(&options.selection)?;
    let updates = build(&package, options)?;

    let mut summary = Summary {
        version: 1,
        entries: Vec::new(),
        changed: Vec::new(),
    };
    let mut text = String::new();
    for update in &updates {
        text += &process(update, options, &mut summary)?;
    }
    if let Some(unused) = updates.iter().find(|update| !update.request.used) {
        let name = unused.request.folder.file_name().unwrap_or_default();
        text +=
            &format!("To build from them, add `.frozen({name:?})` to the builder in build.rs.\n");
    }

    if let Some(update) = updates.first()
        && update.destination.exists()
        && package.leaves_out(&update.destination.join(entry::DESCRIPTION))
    {
        progress::say(format!(
            "warning: `cargo publish` would leave {} out, so the package's users would not gain\n\
             help: add the folder to `include` in {}, and take it out of `exclude` and .gitignore",
            update.request.folder.display(),
            package.manifest.display()
        ));
    }

    let is_current = !options.check || summary.changed.is_empty();
    if !is_current {
        progress::say(format!(
            "these frozen files are missing or out of date:\n  {}\n\
             help: run `cargo facc freeze`, and review and commit what changes",
            summary.changed.join("\n  ")
        ));
    }

    let answer = if options.json {
        Answer::json(&summary)?
    } else {
        Answer::text(text)
    };
    Ok(answer.yes_if(is_current))
}

/// Reads every library's entry before any is copied, so that a failure changes nothing.
fn build(package: &Package, options: &Options) -> Result<Vec<Update>> {
    let mut updates: Vec<Update> = Vec::new();
    for profile in options.selection.profiles() {
        for library in package.freeze(options.target.as_deref(), profile)? {
            let Some(mut update) = Update::read(&library) else {
                bail!(
                    "{} has no frozen entry\nhelp: use the same version of FACC in the package",
                    library.display()
                );
            };

            // Most libraries are the same code in every profile.
            if updates.iter().any(|earlier| earlier.serves_for(&update)) {
                continue;
            }
            if updates
                .iter()
                .any(|earlier| earlier.destination == update.destination)
            {
                update
                    .destination
                    .as_mut_os_string()
                    .push(format!(".{profile}"));
            }
            updates.push(update);
        }
    }
    Ok(updates)
}

/// Compares one entry, and puts it in place unless this is a check. Returns its lines of the output.
fn process(update: &Update, options: &Options, summary: &mut Summary) -> Result<String> {
    let withdrawn = update.withdrawn_variants().into_iter();
    let (superseded, remaining): (Vec<Entry>, Vec<Entry>) =
        withdrawn.partition(|old| old.has_settings_of(&update.new));

    let mut changed = Entry::read(&update.destination).differences(&update.new);
    changed.extend(superseded.iter().flat_map(Entry::paths));
    for file in changed {
        summary.changed.push(file.display().to_string());
    }

    let folder = update.destination.display().to_string();
    if !options.check {
        update.apply(&superseded).with_context(|| {
            format!(
                "cannot write {folder}\nhelp: check that it is writable, and that the disk has room"
            )
        })?;
    }

    let (adapters, loops) = update.new.adapter_counts();
    let plural = if adapters == 1 { "" } else { "s" };
    let mut text = match (adapters, loops) {
        (0, 1..) => format!("{folder}: no transform\n"),
        _ => format!("{folder}: {adapters} adapter{plural}\n"),
    };
    let coverage = Coverage::of(&update.contents);
    if adapters > 0 {
        text += &coverage.text();
    }
    if loops > 0 {
        let target = &update.contents.target;
        text += &format!("  loops that sum: {loops}, only for {target}\n");
    }
    for old in remaining {
        let advice = "run `cargo facc freeze` with its target and features, or delete it";
        text += &format!("{} is withdrawn: {advice}\n", old.folder.display());
    }

    summary.entries.push(EntrySummary {
        folder,
        adapters,
        loops,
        coverage,
    });
    Ok(text)
}

impl Update {
    /// `library` is the library's folder in `OUT_DIR`.
    fn read(library: &Path) -> Option<Update> {
        let frozen = library.join("frozen");
        let request: Request = files::read_json(&frozen.join("request.json"))?;

        let new = Entry::read(&frozen.join(&request.variant));
        if !new.is_complete() {
            return None;
        }
        let contents = format::Entry::parse(new.files.get(entry::DESCRIPTION)?.as_bytes()).ok()?;
        let destination = request
            .folder
            .join(library.file_name()?)
            .join(&request.variant);
        Some(Update {
            new,
            contents,
            destination,
            request,
        })
    }

    /// Whether the build that has made `other` could use this entry instead, and would gain on the same functions.
    fn serves_for(&self, other: &Update) -> bool {
        let (own, theirs) = (&self.contents, &other.contents);
        let mut units = own.units.iter().zip(&theirs.units);
        let mut loops = own.loops.iter().zip(&theirs.loops);
        self.destination.parent() == other.destination.parent()
            && own.settings == theirs.settings
            && own.seeds == theirs.seeds
            && own.units.len() == theirs.units.len()
            && units.all(|(a, b)| grounds::compare(&a.grounds, &b.grounds).is_ok())
            && own.loops.len() >= theirs.loops.len()
            && loops.all(|(a, b)| basis::compare(&a.basis, &b.basis).is_ok())
    }

    /// The library's other variants that no build uses any more, since older rules have judged them.
    fn withdrawn_variants(&self) -> Vec<Entry> {
        let mut withdrawn = Vec::new();
        for sibling in files::list(&self.destination.with_file_name("")) {
            if sibling == self.destination || files::name(&sibling).starts_with('.') {
                continue;
            }
            let entry = Entry::read(&sibling);
            if entry.is_withdrawn_by(&self.new) {
                withdrawn.push(entry);
            }
        }
        withdrawn
    }

    fn apply(&self, superseded: &[Entry]) -> io::Result<()> {
        replace::replace(&self.destination, &self.new)?;
        superseded.iter().try_for_each(replace::remove)
    }
}
