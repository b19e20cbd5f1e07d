//! `cargo facc emit`: the adapters and the runtime as plain C, for a project that has no Rust.

mod folder;
mod runtime;
mod symbols;

use crate::answer::Answer;
use crate::cargo::items;
use crate::cli::Emit;
use crate::worker::{self, Worker};
use crate::{progress, scan};
use anyhow::Result;
use facc_build::Report;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;
use std::path::{self, Path};

/// By name.
type Files = BTreeMap<String, Vec<u8>>;

fn answer(report: &Report) -> String {
    let routes = report.functions.iter().filter_map(|it| Some((it.name.clone(), report.link_name(&it.name)?.into())));
    json!({"summary": scan::summary(report), "routes": serde_json::Map::from_iter(routes)}).to_string()
}

fn read(folder: &Path) -> Result<Files> {
    let files = folder.read_dir().into_iter().flatten().flatten().filter(|entry| entry.path().is_file());
    files.map(|entry| Ok((entry.file_name().to_string_lossy().into(), fs::read(entry.path())?))).collect()
}

fn adapters(outputs: &Path, library: &str) -> Result<Files> {
    let (made, mut files) = (read(outputs)?, Files::new());
    let kernels = made.get("kernels.c").map(|bytes| String::from_utf8_lossy(bytes));
    let words = kernels.iter().flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
    let own_kernels: String = words
        .filter(|word| word.ends_with("__kernels"))
        .take(1)
        .map(|it| format!("#define FACC_KERNELS {it}\n"))
        .collect();
    let setting = runtime::prologue() + &own_kernels;
    files.extend(kernels.map(|text| (format!("{library}.kernels.c"), runtime::kernels(&text).into())));
    for (name, bytes) in made.iter().filter(|(name, _)| name.contains(".adapter.")) {
        files.insert(name.clone(), [if name.ends_with(".c") { setting.as_bytes() } else { b"" }, bytes].concat());
    }
    Ok(files)
}

/// The patched copies, and for each that is compiled, the source that it stands for. Those of headers end in `.inc`.
fn copies(outputs: &Path) -> Result<(Files, BTreeMap<String, String>)> {
    let (made, mut files, mut replaced) = (read(&outputs.join("patched"))?, Files::new(), BTreeMap::new());
    let headers = Vec::from_iter(made.keys().filter(|name| !name.ends_with("-0.c")));
    for (name, bytes) in &made {
        let mut bytes = bytes.clone();
        for header in headers.iter().map(|name| format!("\"{name}\"")) {
            while let Some(at) = bytes.windows(header.len()).position(|window| window == header.as_bytes()) {
                bytes.splice(at..at + header.len(), header.replace(".c\"", ".inc\"").bytes());
            }
        }
        let source = String::from_utf8_lossy(&bytes)
            .lines()
            .find_map(|line| Some(line.strip_prefix("#line 1 ")?.trim_matches('"').to_owned()));
        let own = match source.filter(|_| !headers.contains(&name)) {
            Some(source) => {
                let own = name
                    .replace("0.c", &Path::new(&source).file_name().unwrap_or_default().to_string_lossy())
                    .replace(".h", ".c");
                replaced.insert(own.clone(), source);
                own
            }
            None => name.replace(".c", ".inc"),
        };
        files.insert(own, bytes);
    }
    Ok((files, replaced))
}

fn header(library: &str, routes: &Value) -> String {
    let routes = routes.as_object().into_iter().flatten();
    let defines: String =
        routes.map(|(name, symbol)| format!("#define {name} {}\n", symbol.as_str().unwrap_or_default())).collect();
    format!(
        "/* Routes calls to FACC's adapters. Include it where the transforms are called, before they are declared,\n   \
         and not where they are defined. */\n#ifndef FACC_ROUTES_{library}\n#define FACC_ROUTES_{library}\n{defines}\n\
         #ifdef __cplusplus\nextern \"C\"\n#endif\nvoid facc2_set_enabled(int);\n/* With 0, every call runs the original. */\n\
         #define facc_set_enabled facc2_set_enabled\n#endif\n"
    )
}

fn cmake(library: &str, files: &Files, replaced: &BTreeMap<String, String>) -> String {
    let is_source = |name: &&String| name.ends_with(".c") || replaced.contains_key(*name);
    let sources: String = files.keys().filter(is_source).map(|name| format!("\n        ${{folder}}/{name}")).collect();
    let replace = |(copy, source): (&String, &String)| {
        let source = path::absolute(source).unwrap_or_default();
        let folder = source.parent().unwrap_or(&source);
        format!(
            "    # {copy} takes the place of this file.\n    set_source_files_properties({source:?} PROPERTIES HEADER_FILE_ONLY ON)\n    \
             set_source_files_properties(${{folder}}/{copy} PROPERTIES INCLUDE_DIRECTORIES {folder:?})\n"
        )
    };
    format!(
        "# include() this, and call facc_add_{library}(<the target that has the sources>).\n\
         set(FACC_FOLDER_{library} ${{CMAKE_CURRENT_LIST_DIR}})\nfind_package(Threads REQUIRED)\n\n\
         function(facc_add_{library} target)\n    set(folder ${{FACC_FOLDER_{library}}})\n    set(sources{sources})\n    \
         target_sources(${{target}} PRIVATE ${{sources}})\n    set_source_files_properties(${{sources}} PROPERTIES COMPILE_OPTIONS -O2)\n    \
         target_include_directories(${{target}} PUBLIC ${{folder}})\n    \
         set_property(TARGET ${{target}} APPEND PROPERTY LINK_LIBRARIES m Threads::Threads)\n{}endfunction()\n",
        String::from_iter(replaced.iter().map(replace))
    )
}

pub fn run(options: &Emit) -> Result<Answer> {
    let library = &options.name;
    if worker::is_this_process() {
        return worker::work(&options.sources, library, options.everywhere, answer).map(Answer::from);
    }
    let (earlier, worker, mut files) = (folder::earlier(&options.out)?, Worker::new()?.native(), runtime::files());
    progress::say("Compiling the kernels, to verify the adapters on them");
    runtime::compile(&files, &worker.archive())?;
    let (mut report, answer) = worker.run(library)?;
    let answer: Value = serde_json::from_str(&answer)?;
    let mut text = answer["summary"].as_str().unwrap_or_default().to_owned();
    if !items(&report["functions"]).any(|function| function["status"] == "accelerated") {
        return Ok(Answer::new(options.json, report, text + "Nothing was written.\n", false));
    }
    let (patched, replaced) = copies(&worker.outputs(library))?;
    files.extend(adapters(&worker.outputs(library), library)?.into_iter().chain(patched));
    files.insert(format!("{library}.facc.h"), header(library, &answer["routes"]).into());
    let routes = answer["routes"].as_object().into_iter().flatten().filter_map(|(_, symbol)| symbol.as_str());
    symbols::make_own(&mut files, &runtime::files(), library, &Vec::from_iter(routes));
    files.insert(format!("{library}.cmake"), cmake(library, &files, &replaced).into());
    folder::write(&options.out, &files, &earlier)?;

    text +=
        &format!("Wrote {} files to {}. Compile its *.c with -O2, and link -lm.\n", files.len(), options.out.display());
    text.extend(replaced.iter().map(|(copy, source)| {
        format!("Leave out {source}: {copy} takes its place, and needs its flags and headers.\n")
    }));
    text.extend(
        (!options.everywhere)
            .then(|| format!("Include {library}.facc.h where the transforms are called, before their own header.\n")),
    );
    (report["files"], report["replaces"]) = (json!(Vec::from_iter(files.keys())), json!(replaced));
    Ok(Answer::new(options.json, report, text, true))
}
