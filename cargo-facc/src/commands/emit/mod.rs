//! `cargo facc emit`: writes the adapters and the runtime as plain C, for a project that has no Rust.
//!
//! | Module | Its part of the folder |
//! |---|---|
//! | `runtime` | The runtime and the kernels, as files that need no flags. |
//! | `routes` | The header that sends calls to the adapters. |
//! | `copies` | With `--everywhere`, copies of the sources that have guards. |
//! | `symbols` | Names that no other emitted folder has. |
//! | `check`, `cmake` | Files that stop the user's build once a source has changed. |
//! | `folder` | The list of what FACC wrote. |

mod check;
mod cmake;
mod copies;
mod folder;
mod paths;
mod routes;
mod runtime;
mod symbols;

use super::Answer;
use super::sources::{BuildFolder, ReportJson, Sources};
use crate::render;
use crate::system::{files, progress};
use anyhow::{Context, Result};
use clap::Args;
use copies::{Copies, Replaced};
use facc_build::Status;
use facc_build::standalone::{Outcome, Purpose};
use routes::Routes;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

#[derive(Args)]
pub struct Options {
    /// The folder to write to
    #[arg(long, short, value_name = "FOLDER", default_value = "facc-out")]
    out: PathBuf,
    /// Names the header, the CMake file and the symbols
    #[arg(long, default_value = "fft", value_parser = parse_name)]
    name: String,
    /// Write copies of the sources with a guard in each transform and around each loop that sums, so that every caller gains and none changes
    #[arg(long)]
    everywhere: bool,
    /// Print the report and the list of files as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sources: Sources,
}

/// The contents of files, by their names in the emitted folder.
type Files = BTreeMap<String, Vec<u8>>;

/// What was written.
#[derive(Serialize)]
struct Written {
    files: Vec<String>,
    replaces: Replaced,
}

#[derive(Serialize)]
struct Json<'r> {
    #[serde(flatten)]
    report: ReportJson<'r>,
    #[serde(flatten)]
    written: Option<&'r Written>,
}

pub fn run(options: &Options) -> Result<Answer> {
    let earlier = folder::earlier_files(&options.out)?;
    let runtime = runtime::files();
    let build_folder = native_build_folder(&runtime)?;

    let mut config = options.sources.config(Purpose::Emit);
    config.everywhere = options.everywhere;
    let mut outcome = build_folder.build(&config, &options.name)?;

    // With guards in the sources, no call needs a route.
    let routes = if options.everywhere {
        Routes::default()
    } else {
        Routes::find(&mut outcome.report)
    };

    let report = &outcome.report;
    let mut written = None;
    if report
        .functions
        .iter()
        .any(|function| function.status == Status::Accelerated)
    {
        written = Some(write(options, &outcome, &routes, &runtime, &earlier)?);
    }

    let answer = if options.json {
        Answer::json(&Json {
            report: ReportJson::new(report),
            written: written.as_ref(),
        })?
    } else {
        Answer::text(
            render::report::findings(report, &config, render::report::Listing::Notable)
                + &instructions(options, written.as_ref()),
        )
    };
    Ok(answer.yes_if(written.is_some()))
}

/// The emitted runtime has only FACC's own kernels, and the adapters must be verified on that very code.
fn native_build_folder(runtime: &Files) -> Result<BuildFolder> {
    let mut folder = BuildFolder::new()?;
    folder.runtime.backend = "native".into();
    folder.runtime.kernels = "none".into();

    progress::say("Compiling the kernels, to verify the adapters on them");
    runtime::compile(runtime, &folder.runtime.archive)?;
    Ok(folder)
}

fn write(
    options: &Options,
    outcome: &Outcome,
    routes: &Routes,
    runtime: &Files,
    earlier: &[String],
) -> Result<Written> {
    let library = &options.name;
    let out = &options.out;
    fs::create_dir_all(out).with_context(|| {
        format!(
            "cannot make {}\nhelp: name another folder with --out",
            out.display()
        )
    })?;

    // The C, which then gets its symbols.
    let copies = Copies::of(outcome, out)?;
    let mut files = runtime.clone();
    files.extend(adapters(outcome, routes, library)?);
    files.extend(copies.files);
    files.insert(format!("{library}.facc.h"), routes.header(library).into());
    symbols::make_unique(&mut files, runtime, &outcome.symbol_prefix);

    // The checks, which must not watch FACC's own files.
    let own = files.keys().chain(earlier).collect();
    let inputs = check::inputs(&outcome.inputs, out, &own)?;
    let cmake = cmake::file(library, out, &files, &copies.replaced, &inputs)?;
    files.insert(format!("{library}.cmake"), cmake.into());
    files.extend(check::files(library, &inputs));

    folder::write(out, &files, earlier)?;
    Ok(Written {
        files: files.into_keys().collect(),
        replaces: copies.replaced,
    })
}

/// The adapters that a call can reach, and the kernels that were specialised for them.
fn adapters(outcome: &Outcome, routes: &Routes, library: &str) -> Result<Files> {
    let mut emitted = Files::new();
    let mut prologue = runtime::prologue();
    if let Some(kernels) = &outcome.kernels {
        let text = runtime::kernels_file(&fs::read_to_string(&kernels.source)?);
        emitted.insert(format!("{library}.kernels.c"), text.into());
        prologue += &format!("#define FACC_KERNELS {}\n", kernels.symbol);
    }

    for adapter in &outcome.adapters {
        if routes.unreachable.contains(&adapter.source) {
            continue;
        }
        let text = [prologue.as_bytes(), &fs::read(&adapter.source)?].concat();
        emitted.insert(files::name(&adapter.source), text);
        if let Some(header) = &adapter.header {
            emitted.insert(files::name(header), fs::read(header)?);
        }
    }
    Ok(emitted)
}

/// Tells the user how to build with the folder.
fn instructions(options: &Options, written: Option<&Written>) -> String {
    let Some(written) = written else {
        return "Nothing was written.\n".into();
    };
    let library = &options.name;

    let mut text = format!(
        "Wrote {} files to {}. Compile its *.c with -O2, and link -lm.\n",
        written.files.len(),
        options.out.display()
    );
    for (copy, source) in &written.replaces {
        text += &format!(
            "Leave out {source}: {copy} takes its place, and needs its flags and headers.\n"
        );
    }
    if !options.everywhere {
        text += &format!(
            "Include {library}.facc.h where the transforms are called, before their own header.\n"
        );
    }
    text + &format!(
        "In a Makefile, run {library}.check.sh in every build. It fails once the sources have changed.\n"
    )
}

fn parse_name(text: &str) -> Result<String, String> {
    if text.is_empty() || !text.bytes().all(symbols::is_identifier_byte) {
        return Err("a name has only letters, digits and underscores".into());
    }
    Ok(text.into())
}
