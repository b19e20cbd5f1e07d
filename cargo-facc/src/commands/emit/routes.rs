//! Which calls the emitted header can route. It renames C functions with macros, which cannot follow C++'s names.

use crate::commands::scan;
use facc_build::{FunctionReport, Report, Status};
use serde_json::{Map, Value, json};

const UNROUTED: &str = "a header can route only the calls of a function with C linkage; --everywhere reaches this one too";

fn without_namespace(function: &FunctionReport) -> &str {
    function.name.rsplit("::").next().unwrap_or(&function.name)
}

/// The name that callers use, and the adapter. An `extern "C"` function may be declared in a namespace.
fn route<'r>(report: &'r Report, function: &'r FunctionReport) -> Option<(&'r str, &'r str)> {
    let name = without_namespace(function);
    let namesakes = report
        .functions
        .iter()
        .filter(|other| without_namespace(other) == name)
        .count();
    if name != function.name && namesakes > 1 {
        return None;
    }
    Some((name, report.link_name(name)?))
}

/// What the worker hands back. A function that no call would reach counts as kept.
pub fn answer(report: &Report, everywhere: bool) -> String {
    let mut truthful = report.clone();
    let (mut routes, mut unrouted, mut unused) = (Map::new(), Vec::new(), Vec::new());
    for (index, function) in report.functions.iter().enumerate() {
        if everywhere || function.status != Status::Accelerated {
            continue;
        }
        if let Some((name, symbol)) = route(report, function) {
            routes.insert(name.into(), symbol.into());
            continue;
        }
        let entry = &mut truthful.functions[index];
        (entry.status, entry.reason) = (Status::Kept, Some(UNROUTED.into()));
        (entry.range, entry.backend, entry.error) = (None, None, None);
        unrouted.push(index);
        unused.extend(
            function
                .adapter
                .as_ref()
                .and_then(|file| file.file_stem()?.to_str()),
        );
    }
    let inputs = Vec::from_iter(report.inputs.iter().map(|file| file.to_string_lossy()));
    let summary = scan::summary(&truthful);
    json!({"summary": summary, "routes": routes, "unrouted": unrouted, "unused": unused, "inputs": inputs}).to_string()
}

/// Says the same in the report's JSON.
pub fn correct(report: &mut Value, answer: &Value) {
    for index in crate::project::cargo::items(&answer["unrouted"]).filter_map(Value::as_u64) {
        let entry = &mut report["functions"][index as usize];
        (entry["status"], entry["reason"], entry["sizes"]) =
            (json!("kept"), json!(UNROUTED), json!([]));
        for key in ["range", "backend", "error"] {
            entry[key] = Value::Null;
        }
    }
}
