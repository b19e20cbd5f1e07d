//! Puts one adapter together. It includes nothing of the user's, so that no macro of theirs can change it.

use super::emitter::Emitter;
use super::{call, dispatch, entry, guard, layout, syntax, trial, vector};
use crate::backend::plan::AdapterPlan;
use crate::{describe, ir};
use facc_core::{device, text};
use std::collections::BTreeSet;
use std::path::Path;

/// The text of an adapter's files.
pub(crate) struct AdapterText {
    pub source: String,
    /// The long tables, if there are any. They are kept apart so that the source stays readable.
    pub header: Option<String>,
}

/// `convention` is what the original computes, in words. The source includes its header as `header_name`.
pub(crate) fn adapter(plan: &AdapterPlan, convention: &str, header_name: &str) -> AdapterText {
    let mut emitters = Vec::new();
    for index in 0..plan.specs.len() {
        emitters.push(Emitter::new(plan, index));
    }
    let header = header(plan, &emitters);

    let mut top = comment(plan, convention);
    top += match plan.engine_calls().next() {
        Some(_) => "#include \"facc_engine.h\"\n",
        None => "#include \"facc.h\"\n",
    };

    let mut parts = vec![declarations(&emitters[0])];
    for emitter in &emitters {
        parts.extend(guard::functions(emitter));
        parts.extend(dispatch::job_functions(emitter));
        if emitter.has_trials() {
            parts.push(trial::function(emitter));
        }
        parts.push(call::fast_function(emitter));
        parts.push(call::take_function(emitter));
    }
    parts.push(entry::function(&emitters));

    top.extend(plan.layout.as_ref().map(layout::definitions));
    if header.is_some() {
        top += &format!("#include {}\n", text::c_string(header_name));
    }
    let source = format!("{top}\n{}", parts.join("\n"));
    AdapterText { source, header }
}

fn header(plan: &AdapterPlan, emitters: &[Emitter]) -> Option<String> {
    let mut tables = Vec::new();
    for emitter in emitters {
        tables.extend(dispatch::job_data(emitter));
        tables.extend(guard::data(emitter));
    }
    tables.retain(|table| !table.is_empty());
    if tables.is_empty() {
        return None;
    }

    let name = text::c_comment(&plan.signature.name);
    let tables = tables.join("\n");
    Some(format!(
        "/* What was measured of `{name}` at each size. */\n\n{tables}"
    ))
}

/// The comment that tells a reviewer what the adapter stands for, and on what grounds.
fn comment(plan: &AdapterPlan, convention: &str) -> String {
    let paragraphs = [
        origin_paragraph(plan.signature),
        format!("Found: {convention}"),
        sizes_paragraph(plan),
        checks_paragraph(plan),
    ];

    let mut wrapped = Vec::new();
    for paragraph in paragraphs {
        let safe = text::c_comment(&paragraph);
        wrapped.push(text::wrap(safe.split(' '), syntax::WIDTH, " * "));
    }
    format!("/* {}\n */\n", wrapped.join("\n *\n * "))
}

fn origin_paragraph(signature: &ir::Signature) -> String {
    let name = &signature.name;
    let file = Path::new(&signature.file).file_name().unwrap_or_default();
    let file = file.to_string_lossy();
    match &signature.region {
        Some(region) => {
            let [first, last] = region.lines;
            format!("FACC's adapter for lines {first} to {last} of {file}, in `{name}`.")
        }
        None => {
            let line = signature.line;
            format!("FACC's adapter for `{name}`, at line {line} of {file}.")
        }
    }
}

fn sizes_paragraph(plan: &AdapterPlan) -> String {
    let mut text = format!("Sizes: {}", describe::range(&plan.specs));
    let kept = plan.kept_sizes();
    if !kept.is_empty() {
        text += &format!("; but not {kept:?}, at which the tuner found the original faster");
    }
    text + "."
}

fn checks_paragraph(plan: &AdapterPlan) -> String {
    let spec = &plan.specs[0];
    let mut text = format!("Checked: {}", dispatch::checked_claims(spec));
    text += "; and this file agrees with it at each listed size, in one sequence of calls";
    if spec.stateful {
        text += "; its private state changes no result";
    }

    text += ". Any other size, flag, overlap or null pointer, and samples that are ";
    if spec.interface.is_fixed_point() {
        text += "loud enough to overflow the original";
    } else {
        let range = spec.domain.range;
        text += &format!("not finite or are beyond 2^{range} either way");
    }
    text += ", go to the original.";

    if spec.modes[0].recipe.has_waves() {
        text += " So does a call whose tables are off by more than rounding, or fail the first-call check.";
    } else if spec.states().is_some() {
        text += " So does a call whose plan or tables differ in any byte that the original reads.";
    }
    text
}

/// What all the specs of the adapter share.
fn declarations(emitter: &Emitter) -> String {
    let plan = emitter.plan;
    let mut text = original_declaration(emitter);
    text += &engine_declarations(plan);
    if emitter.result().is_vector() {
        text += &vector::declarations(plan);
    }

    let weak = match plan.layout {
        Some(_) => "FACC_WEAK",
        None => "__attribute__((weak))",
    };
    for address in plan.addresses.values() {
        text += &match &address.accessor {
            // Another crate's copy of the same C may be linked in place of the one that defines this.
            Some(accessor) => format!("{weak} const void *{accessor}(void);\n"),
            None => format!("extern unsigned char {}[];\n", address.name),
        };
    }

    let library = text::c_string(plan.library);
    let name = text::c_string(&plan.signature.name);
    text += &format!("FACC_COUNTER(facc_calls, {library}, {name});\n");
    if plan.specs.iter().any(|spec| spec.interface.is_real()) {
        text += "/* For real samples, `points` counts pairs. */\n";
    }
    text
}

/// Declares the original, and a second name for it if a local variable would hide the first.
fn original_declaration(emitter: &Emitter) -> String {
    let plan = emitter.plan;
    let result = emitter.result();
    let parameters = emitter.original_parameters();

    let mut text = layout::stand_ins(plan);
    text += &syntax::call(0, &result.declare(&plan.original), &parameters, ";");
    if emitter.original_name() != plan.original {
        let start = format!("FACC_INLINE {}", result.declare(emitter.original_name()));
        let keyword = if emitter.has_result() { "return " } else { "" };
        let call = emitter.forwarded_call(&plan.original);
        text += &syntax::call(0, &start, &parameters, "");
        text += &format!("{{\n    {keyword}{call};\n}}\n");
    }
    text
}

/// Declares the engine's functions that the adapter calls, and the working memory that they need.
fn engine_declarations(plan: &AdapterPlan) -> String {
    let Some(bytes) = plan.engine_calls().map(|it| it.bytes).max() else {
        return String::new();
    };

    let mut text = String::new();
    let calls: BTreeSet<usize> = plan.engine_calls().map(|it| it.call).collect();
    for call in calls {
        text += &format!("facc_engine_call {};\n", device::symbol(&plan.prefix, call));
    }
    text + &format!("FACC_ENGINE_MEMORY({bytes});\n")
}
