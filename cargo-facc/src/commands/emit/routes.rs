//! The header that routes calls to the adapters.
//!
//! It renames functions with macros, as in `#define fft facc_fft_0123abcd_fft`. A macro cannot follow the names of C++.

use facc_build::{FunctionReport, Report, Status};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

const UNROUTED: &str = "a header can route only the calls of a function with C linkage; --everywhere reaches this one too";

#[derive(Default)]
pub struct Routes {
    /// The adapter's symbol, by the name that callers use.
    symbols: BTreeMap<String, String>,
    /// The source of each adapter that no call would reach.
    pub unreachable: BTreeSet<PathBuf>,
}

impl Routes {
    /// Also changes the report, so that a function which cannot be routed counts as kept.
    pub fn find(report: &mut Report) -> Routes {
        let mut routes = Routes::default();
        for index in 0..report.functions.len() {
            let function = &report.functions[index];
            if function.status != Status::Accelerated {
                continue;
            }

            if let Some(symbol) = adapter_symbol(report, function) {
                routes
                    .symbols
                    .insert(without_namespace(function).into(), symbol.into());
            } else {
                routes.unreachable.extend(function.adapter.clone());
                mark_as_kept(&mut report.functions[index]);
            }
        }
        routes
    }

    pub fn header(&self, library: &str) -> String {
        let mut defines = String::new();
        for (name, symbol) in &self.symbols {
            defines += &format!("#define {name} {symbol}\n");
        }

        format!(
            r#"/* Routes calls to FACC's adapters. Include it where the transforms are called, before they are declared,
   and not where they are defined. */
#ifndef FACC_ROUTES_{library}
#define FACC_ROUTES_{library}
{defines}
#ifdef __cplusplus
extern "C"
#endif
void facc2_set_enabled(int);
/* With 0, every call runs the original. */
#define facc_set_enabled facc2_set_enabled
#endif
"#
        )
    }
}

/// An `extern "C"` function may be declared in a namespace. A macro can then rename it only if no other has its name.
fn adapter_symbol<'r>(report: &'r Report, function: &FunctionReport) -> Option<&'r str> {
    let name = without_namespace(function);
    let others = report.functions.iter();
    let namesakes = others
        .filter(|other| without_namespace(other) == name)
        .count();
    if name != function.name && namesakes > 1 {
        return None;
    }
    report.link_name(name)
}

fn without_namespace(function: &FunctionReport) -> &str {
    function.name.rsplit("::").next().unwrap_or(&function.name)
}

fn mark_as_kept(function: &mut FunctionReport) {
    function.status = Status::Kept;
    function.reason = Some(UNROUTED.into());
    function.sizes.clear();
    function.range = None;
    function.backend = None;
    function.error = None;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_that_a_macro_can_replace_is_routed() {
        let mut report = Report::new("fft");
        for name in ["plain", "dsp::alone", "dsp::shared", "shared", "mangled"] {
            let mut function = FunctionReport::new(name, "fft.cpp", 1);
            function.status = Status::Accelerated;
            report.functions.push(function);
        }
        for name in ["plain", "alone", "shared"] {
            report.links.insert(name.into(), format!("fast_{name}"));
        }

        let header = Routes::find(&mut report).header("fft");
        assert!(header.contains(
            "#define alone fast_alone\n#define plain fast_plain\n#define shared fast_shared\n\n"
        ));

        report
            .functions
            .retain(|function| function.status == Status::Kept);
        let kept: Vec<&str> = report
            .functions
            .iter()
            .map(|function| &*function.name)
            .collect();
        assert_eq!(kept, ["dsp::shared", "mangled"]);
    }
}
