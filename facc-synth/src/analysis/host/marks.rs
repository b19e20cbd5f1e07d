//! The functions whose calls mark places in a host and in the copy of its region. They are never defined.

/// Stands for the adapter, and is passed its arguments. The copy passes it its parameters.
pub(crate) const START: &str = "facc_mark_start";
/// Comes before what the host does if the adapter has taken the call.
pub(crate) const BYPASS: &str = "facc_mark_bypass";
/// Comes after that.
pub(crate) const BYPASSED: &str = "facc_mark_bypassed";
/// Comes before the region.
pub(crate) const BEGIN: &str = "facc_mark_begin";
/// Comes after the region.
pub(crate) const END: &str = "facc_mark_end";
/// Is passed the results, after `END`.
pub(crate) const RESULTS: &str = "facc_mark_results";
/// Gives each result a new value where the arms have met.
pub(crate) const ANY: &str = "facc_mark_any";
/// In a loop that prints, these come before the work of an iteration, before its printing, and after that.
pub(crate) const ITERATION: [&str; 3] =
    ["facc_mark_work", "facc_mark_printing", "facc_mark_turn_end"];
pub(super) const ALL: [&str; 10] = [
    START,
    BYPASS,
    BYPASSED,
    BEGIN,
    END,
    RESULTS,
    ANY,
    ITERATION[0],
    ITERATION[1],
    ITERATION[2],
];
/// The name of the copy. Unlike the marks, it is defined.
pub(crate) const COPY: &str = "facc_marked_copy";

/// The declarations of the marks, for C and C++. `START` and `RESULTS` take any values, after a zero.
pub(crate) fn declarations() -> String {
    let mut text = String::from("#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
    for name in ALL {
        let parameters = match name {
            START | RESULTS => "int, ...",
            _ => "void",
        };
        text += &format!("__attribute__((__nothrow__)) int {name}({parameters});\n");
    }
    text + "#ifdef __cplusplus\n}\n#endif\n"
}
