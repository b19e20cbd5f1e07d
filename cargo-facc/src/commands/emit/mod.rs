//! `cargo facc emit`: the adapters and the runtime as plain C, for a project that has no Rust.

mod check;
mod cmake;
mod copies;
mod folder;
mod paths;
mod routes;
mod runtime;
mod symbols;

use crate::commands::answer::Answer;
use crate::commands::cli::Emit;
use crate::commands::worker::{self, Worker};
use crate::project::cargo::items;
use crate::system::progress;
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// By name.
type Files = BTreeMap<String, Vec<u8>>;

fn read(folder: &Path) -> Result<Files> {
    let files = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.path().is_file());
    files
        .map(|entry| {
            Ok((
                entry.file_name().to_string_lossy().into(),
                fs::read(entry.path())?,
            ))
        })
        .collect()
}

fn adapters(outputs: &Path, library: &str) -> Result<Files> {
    let (made, mut files) = (read(outputs)?, Files::new());
    let kernels = made
        .get("kernels.c")
        .map(|bytes| String::from_utf8_lossy(bytes));
    let words = kernels
        .iter()
        .flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
    let own_kernels: String = words
        .filter(|word| word.ends_with("__kernels"))
        .take(1)
        .map(|it| format!("#define FACC_KERNELS {it}\n"))
        .collect();
    let setting = runtime::prologue() + &own_kernels;
    files.extend(kernels.map(|text| {
        (
            format!("{library}.kernels.c"),
            runtime::kernels(&text).into(),
        )
    }));
    for (name, bytes) in made.iter().filter(|(name, _)| name.contains(".adapter.")) {
        files.insert(
            name.clone(),
            [
                if name.ends_with(".c") {
                    setting.as_bytes()
                } else {
                    b""
                },
                bytes,
            ]
            .concat(),
        );
    }
    Ok(files)
}

fn header(library: &str, routes: &Value) -> String {
    let routes = routes.as_object().into_iter().flatten();
    let defines: String = routes
        .map(|(name, symbol)| format!("#define {name} {}\n", symbol.as_str().unwrap_or_default()))
        .collect();
    format!(
        "/* Routes calls to FACC's adapters. Include it where the transforms are called, before they are declared,\n   \
         and not where they are defined. */\n#ifndef FACC_ROUTES_{library}\n#define FACC_ROUTES_{library}\n{defines}\n\
         #ifdef __cplusplus\nextern \"C\"\n#endif\nvoid facc2_set_enabled(int);\n/* With 0, every call runs the original. */\n\
         #define facc_set_enabled facc2_set_enabled\n#endif\n"
    )
}

pub fn run(options: &Emit) -> Result<Answer> {
    let library = &options.name;
    if worker::is_this_process() {
        let mut build = worker::builder(&options.sources, options.everywhere);
        let answer = |report: &_| routes::answer(report, options.everywhere);
        return worker::work(build.only_to_emit(), library, answer).map(Answer::from);
    }
    let (earlier, worker, mut files) = (
        folder::earlier(&options.out)?,
        Worker::new()?.native(),
        runtime::files(),
    );
    progress::say("Compiling the kernels, to verify the adapters on them");
    runtime::compile(&files, &worker.archive())?;
    let (mut report, answer) = worker.run(library)?;
    let answer: Value = serde_json::from_str(&answer)?;
    routes::correct(&mut report, &answer);
    let mut text = answer["summary"].as_str().unwrap_or_default().to_owned();
    if !items(&report["functions"]).any(|function| function["status"] == "accelerated") {
        return Ok(Answer::new(
            options.json,
            report,
            text + "Nothing was written.\n",
            false,
        ));
    }

    let out = &options.out;
    fs::create_dir_all(out).with_context(|| {
        format!(
            "cannot make {}\nhelp: name another folder with --out",
            out.display()
        )
    })?;
    let sources = Vec::from_iter(
        items(&answer["inputs"])
            .filter_map(Value::as_str)
            .map(PathBuf::from),
    );
    let (patched, replaced) = copies::copies(&worker.outputs(library), out, &sources)?;
    files.extend(
        adapters(&worker.outputs(library), library)?
            .into_iter()
            .chain(patched),
    );
    for adapter in items(&answer["unused"]).filter_map(Value::as_str) {
        files.remove(&format!("{adapter}.c"));
        files.remove(&format!("{adapter}.h"));
    }
    files.insert(
        format!("{library}.facc.h"),
        header(library, &answer["routes"]).into(),
    );
    let routes = answer["routes"]
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(_, symbol)| symbol.as_str());
    symbols::make_own(
        &mut files,
        &runtime::files(),
        library,
        &Vec::from_iter(routes),
    );

    let inputs = check::inputs(&sources, out, &files.keys().chain(&earlier).collect())?;
    files.insert(
        format!("{library}.cmake"),
        cmake::file(library, out, &files, &replaced, &inputs)?.into(),
    );
    files.extend(check::files(library, &inputs));
    folder::write(out, &files, &earlier)?;

    text += &format!(
        "Wrote {} files to {}. Compile its *.c with -O2, and link -lm.\n",
        files.len(),
        options.out.display()
    );
    text.extend(replaced.iter().map(|(copy, source)| {
        format!("Leave out {source}: {copy} takes its place, and needs its flags and headers.\n")
    }));
    text.extend((!options.everywhere).then(|| {
        format!(
            "Include {library}.facc.h where the transforms are called, before their own header.\n"
        )
    }));
    text += &format!(
        "In a Makefile, run {library}.check.sh in every build. It fails once the sources have changed.\n"
    );
    (report["files"], report["replaces"]) = (json!(Vec::from_iter(files.keys())), json!(replaced));
    Ok(Answer::new(options.json, report, text, true))
}
