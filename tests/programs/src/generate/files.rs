//! Shares the library's declarations and definitions out among its files.

use super::draft::Draft;
use super::text;
use crate::recipe::{Holder, Language, Sample};
use crate::trap::Trap;

const SYSTEM_HEADERS: &str = "#include <errno.h>
    #include <math.h>
    #include <stddef.h>
    #include <stdint.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>";

/// What a caller knows of the library: its header, or what the caller declares for want of one.
pub fn interface(draft: &Draft) -> String {
    let recipe = draft.recipe;
    let sample = match recipe.sample {
        Sample::Float => "float",
        Sample::Double => "double",
        Sample::Q15 => "short",
    };
    let mut number = sample;
    if recipe.has(Trap::DoubleInside) {
        number = "double";
    } else if recipe.has(Trap::LongDoubleInside) {
        number = "long double";
    }

    let types = format!("typedef {sample} sample;\ntypedef {number} number;");
    format!(
        "#define LIB_LIMIT {}\n{types}\n\n{}\n",
        recipe.limit,
        draft.public.join("\n\n")
    )
}

/// The paths and contents of the library's files.
pub fn write(draft: &Draft) -> Vec<(String, String)> {
    let mut files = draft.other_files.clone();
    let private = draft.private.join("\n\n");
    let has_second_file = !draft.second_file.is_empty();

    let mut head = format!("{SYSTEM_HEADERS}\n\n");
    if draft.recipe.holder == Holder::SourceStruct {
        head += &format!("{}\n{private}", interface(draft));
    } else {
        files.push(("src/lib.h".into(), interface(draft)));
        head += "#include \"lib.h\"\n";
        if has_second_file && !private.is_empty() {
            files.push(("src/private.h".into(), private));
            head += "#include \"private.h\"";
        } else {
            head += &format!("\n{private}");
        }
    }

    let extension = if draft.recipe.language == Language::Cpp {
        "cpp"
    } else {
        "c"
    };
    let main = [
        head.clone(),
        draft.helpers.join("\n\n"),
        draft.trailer.join("\n\n"),
    ];
    files.push((format!("src/lib.{extension}"), main.join("\n\n")));
    if has_second_file {
        files.push((
            format!("src/second.{extension}"),
            format!("{head}\n\n{}", draft.second_file.join("\n\n")),
        ));
    }

    for (_, contents) in &mut files {
        *contents = text::indent(contents);
    }
    files
}
