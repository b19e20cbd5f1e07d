//! What the build script and its child tell each other, as lines of JSON. Both are the same executable.

use facc_core::config::{Config, Origin};
use facc_core::error::{Error, Fault};
use facc_core::json;
use facc_core::originals::Originals;
use facc_core::product::Product;
use facc_core::report::FunctionReport;
use facc_core::request::Request;
use facc_core::routes::Route;
use facc_core::toolchain::{Compilation, Compiler, Language};
use serde_json::{Value, json};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use facc_core::config::Purpose;

/// In the order of their declaration.
const PURPOSES: [Purpose; 7] = [
    Purpose::Build,
    Purpose::Benchmark,
    Purpose::Tune,
    Purpose::Freeze,
    Purpose::Profile,
    Purpose::Scan,
    Purpose::Emit,
];

/// The part of a request that the child cannot read from its environment.
pub(super) struct Received {
    pub config: Config,
    pub library: String,
    pub originals: Originals,
}

pub(super) fn garbled() -> Error {
    Error::Failure("a message to or from its analysis was garbled".into())
}

/// A path or an argument: a string if it is UTF-8, and otherwise a list of bytes.
fn write_word(word: impl AsRef<OsStr>) -> Value {
    match word.as_ref().to_str() {
        Some(text) => json!(text),
        None => json!(word.as_ref().as_bytes()),
    }
}

fn read_word(value: &Value) -> Option<OsString> {
    match value.as_str() {
        Some(text) => Some(text.into()),
        None => json::list(value, |byte| u8::try_from(byte.as_u64()?).ok()).map(OsString::from_vec),
    }
}

fn write_words(words: &[impl AsRef<OsStr>]) -> Value {
    words.iter().map(write_word).collect()
}

fn read_path(value: &Value) -> Option<PathBuf> {
    read_word(value).map(PathBuf::from)
}

fn write_config(config: &Config) -> Value {
    let origin = match &config.origin {
        Origin::Files => json!("files"),
        Origin::Cc(_) => json!("cc"),
        Origin::Project(folder) => json!({"project": write_word(folder)}),
    };
    json!({
        "origin": origin,
        "files": write_words(&config.files),
        "includes": write_words(&config.includes),
        "defines": config.defines,
        "flags": config.flags,
        "everywhere": config.everywhere,
        "fixed_point": config.fixed_point,
        "exhaustive": config.exhaustive,
        "sizes": config.sizes,
        "hints": config.hints,
        "required": config.required,
        "frozen": config.frozen.as_ref().map(write_word),
        "prefix": config.prefix,
        "target_file": config.target_file.as_ref().map(write_word),
        "engine_memory": config.engine_memory,
        "fftw_api": config.fftw_api,
        "purpose": config.purpose as usize,
    })
}

fn read_config(value: &Value) -> Option<Config> {
    let origin = match value["origin"].as_str() {
        Some("files") => Origin::Files,
        // Its settings have become the commands of the units.
        Some(_) => Origin::Cc(Box::default()),
        None => Origin::Project(read_path(&value["origin"]["project"])?),
    };
    Some(Config {
        origin,
        files: json::list(&value["files"], read_path)?,
        includes: json::list(&value["includes"], read_path)?,
        defines: json::list(&value["defines"], |pair| {
            Some((json::text(&pair[0])?, json::text(&pair[1])))
        })?,
        flags: json::list(&value["flags"], json::text)?,
        everywhere: value["everywhere"].as_bool()?,
        fixed_point: value["fixed_point"].as_bool()?,
        exhaustive: value["exhaustive"].as_bool()?,
        sizes: json::list(&value["sizes"], json::number)?,
        hints: json::list(&value["hints"], |pair| {
            json::text(&pair[0]).zip(json::text(&pair[1]))
        })?,
        required: json::list(&value["required"], json::text)?,
        frozen: read_path(&value["frozen"]),
        prefix: json::text(&value["prefix"]),
        target_file: read_path(&value["target_file"]),
        engine_memory: json::number(&value["engine_memory"]),
        fftw_api: value["fftw_api"].as_bool()?,
        // These only matter to compiling and installing, which the parent does.
        layer_prefix: None,
        is_layer: false,
        purpose: *PURPOSES.get(json::number(&value["purpose"])?)?,
    })
}

fn write_unit(unit: &Compilation) -> Value {
    let variables = unit
        .compiler
        .variables
        .iter()
        .map(|(name, value)| write_words(&[name, value]));
    json!({
        "file": write_word(&unit.file),
        "is_cpp": unit.language == Language::Cpp,
        "program": write_word(&unit.compiler.program),
        "flags": write_words(&unit.compiler.flags),
        "variables": Value::from_iter(variables),
        "is_msvc": unit.compiler.is_msvc,
        "object": write_word(&unit.object),
        "reads": write_words(&unit.reads),
    })
}

fn read_unit(value: &Value) -> Option<Compilation> {
    let compiler = Compiler {
        program: read_word(&value["program"])?,
        flags: json::list(&value["flags"], read_word)?,
        variables: json::list(&value["variables"], |pair| {
            read_word(&pair[0]).zip(read_word(&pair[1]))
        })?,
        is_msvc: value["is_msvc"].as_bool()?,
    };
    Some(Compilation {
        file: read_path(&value["file"])?,
        language: if value["is_cpp"].as_bool()? {
            Language::Cpp
        } else {
            Language::C
        },
        compiler,
        object: read_path(&value["object"])?,
        reads: json::list(&value["reads"], read_path)?,
    })
}

pub(super) fn write_request(request: &Request) -> String {
    let originals = &request.originals;
    let request = json!({
        "config": write_config(&request.config),
        "library": request.library,
        "units": Value::from_iter(originals.units.iter().map(write_unit)),
        "other_objects": write_words(&originals.other_objects),
        "archives": write_words(&originals.archives),
        "skipped": originals.skipped,
        "foreign": originals.foreign,
    });
    request.to_string()
}

pub(super) fn read_request(line: &str) -> Option<Received> {
    let value: Value = serde_json::from_str(line).ok()?;
    let originals = Originals {
        units: json::list(&value["units"], read_unit)?,
        other_objects: json::list(&value["other_objects"], read_path)?,
        archives: json::list(&value["archives"], read_path)?,
        skipped: json::list(&value["skipped"], json::text)?,
        foreign: json::list(&value["foreign"], json::text)?,
    };
    Some(Received {
        config: read_config(&value["config"])?,
        library: json::text(&value["library"])?,
        originals,
    })
}

fn write_product(product: &Product) -> Value {
    let replaced = product
        .replaced
        .iter()
        .map(|(unit, object)| json!([unit, write_word(object)]));
    json!({
        "replaced": Value::from_iter(replaced),
        "added": write_words(&product.added),
        "functions": Value::from_iter(product.functions.iter().map(FunctionReport::json)),
        "routes": Value::from_iter(product.routes.iter().map(Route::json)),
        "others": product.others,
        "complete": product.complete,
        "is_provisional": product.is_provisional,
        "failure": product.failure,
        "gaps": product.gaps,
        "unread": product.unread,
        "skipped": product.skipped,
    })
}

fn read_product(value: &Value) -> Option<Product> {
    let replaced = json::list(&value["replaced"], |pair| {
        json::number(&pair[0]).zip(read_path(&pair[1]))
    })?;
    Some(Product {
        replaced: replaced.into_iter().collect(),
        added: json::list(&value["added"], read_path)?,
        functions: json::list(&value["functions"], FunctionReport::from_json)?,
        routes: json::list(&value["routes"], Route::from_json)?,
        others: json::list(&value["others"], json::text)?,
        complete: value["complete"].as_bool()?,
        is_provisional: value["is_provisional"].as_bool()?,
        failure: json::text(&value["failure"]),
        gaps: json::list(&value["gaps"], json::text)?,
        unread: json::list(&value["unread"], json::text)?,
        skipped: json::number(&value["skipped"])?,
    })
}

pub(super) fn write_answer(answer: &Result<Product, Error>) -> String {
    let value = match answer {
        Ok(product) => json!({"product": write_product(product)}),
        Err(Error::Fatal(error)) => json!({"fatal": error.to_string()}),
        Err(Error::Failure(why)) => json!({"failure": why}),
    };
    value.to_string()
}

pub(super) fn read_answer(line: &str) -> Result<Product, Error> {
    let value: Value = serde_json::from_str(line).map_err(|_| garbled())?;
    if let Some(message) = json::text(&value["fatal"]) {
        return Err(Fault::FromChild(message).into());
    }
    if let Some(why) = json::text(&value["failure"]) {
        return Err(Error::Failure(why));
    }
    read_product(&value["product"]).ok_or_else(garbled)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_setting_reaches_the_child() {
        let config = Config {
            origin: Origin::Project(OsStr::from_bytes(b"caf\xE9\n").into()),
            files: vec!["a.c".into()],
            includes: vec!["include".into()],
            defines: vec![("A".into(), None), ("B".into(), Some("\"1\"".into()))],
            flags: vec!["-O2".into()],
            everywhere: true,
            fixed_point: true,
            exhaustive: true,
            sizes: vec![400],
            hints: vec![("fft".into(), "scratch(work)".into())],
            required: vec!["fft".into()],
            frozen: Some("frozen".into()),
            prefix: Some("own_".into()),
            target_file: Some("board.toml".into()),
            engine_memory: Some(4096),
            fftw_api: true,
            layer_prefix: None,
            is_layer: false,
            purpose: Purpose::Emit,
        };
        let line = write_config(&config).to_string();
        let received = read_config(&serde_json::from_str(&line).unwrap()).unwrap();
        assert_eq!(format!("{received:?}"), format!("{config:?}"));
    }
}
