//! Applies a case's comments to a builder.

use crate::case::Case;

/// `// everywhere` is left to the caller.
pub fn configure(case: &Case) -> facc_build::Build {
    let mut build = facc_build::Build::new();
    build.files(&case.files).sizes(
        case.settings("size")
            .map(|(points, _)| points.parse().expect("a size is a number")),
    );
    if case.comments.iter().any(|comment| comment == "fixed point") {
        build.fixed_point();
    }
    match case
        .comments
        .iter()
        .find(|it| it.starts_with("sums"))
        .map(String::as_str)
    {
        Some("sums") => &mut build,
        Some("sums in any order") => build.reorder_sums(),
        _ => build.only_transforms(),
    };
    for (name, value) in case.settings("define") {
        build.define(name, Some(value).filter(|value| !value.is_empty()));
    }
    for (function, hint) in case.settings("hint") {
        build.hint(function, hint);
    }
    for (file, _) in case.settings("example") {
        build.example(case.files[0].with_file_name(file));
    }
    build
}
