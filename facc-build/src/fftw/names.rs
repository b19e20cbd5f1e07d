//! The names of FFTW's functions, and which of them the layer has.

use super::HEADER;

/// What the names of the two precisions start with.
const PREFIXES: [&str; 2] = ["fftwf_", "fftw_"];

/// How the names of FFTW's other functions go on after the prefix.
const OTHER_STARTS: &str = "plan_guru execute_split copy_plan export_wisdom import_wisdom print_plan fprint_plan sprint_plan \
    flops cost estimate_cost planner_nthreads threads_set_callback set_planner_hooks";

/// The layer's functions, without a prefix. The header declares each as `F(name)(…)`.
fn functions() -> impl Iterator<Item = &'static str> {
    let mentions = HEADER
        .split(" F(")
        .skip(1)
        .chain(HEADER.split("*F(").skip(1));
    mentions.filter_map(|rest| {
        let (name, after) = rest.split_once(')')?;
        after.starts_with('(').then_some(name)
    })
}

pub(super) fn provided() -> Vec<String> {
    let mut names = Vec::new();
    for prefix in PREFIXES {
        names.extend(functions().map(|function| format!("{prefix}{function}")));
    }
    names
}

fn without_prefix(name: &str) -> Option<&str> {
    PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix))
}

pub(super) fn is_provided(name: &str) -> bool {
    without_prefix(name).is_some_and(|rest| functions().any(|function| function == rest))
}

/// Whether it is one of FFTW's functions. A program may have others whose names start in the same way.
pub(crate) fn is_of_fftw(name: &str) -> bool {
    let is_other = |rest: &str| {
        OTHER_STARTS
            .split_ascii_whitespace()
            .any(|start| rest.starts_with(start))
    };
    is_provided(name) || without_prefix(name).is_some_and(is_other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_the_layers_or_only_fftws_or_the_programs() {
        let cases = [
            ("fftwf_plan_dft_1d", true, true),
            ("fftw_alloc_complex", true, true),
            ("fftw_cleanup_threads", true, true),
            ("fftw_plan_guru64_dft", false, true),
            ("fftw_plan", false, false),
            ("fftw_setup", false, false),
        ];
        for (name, provided, of_fftw) in cases {
            assert_eq!(
                (is_provided(name), is_of_fftw(name)),
                (provided, of_fftw),
                "{name}"
            );
        }
    }
}
