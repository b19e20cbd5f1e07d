//! The CMake file. Every path in it is as from its own folder, and is quoted.

use super::check::{ADVICE, Input};
use super::{Files, paths};
use anyhow::Result;
use std::collections::BTreeMap;
use std::path::Path;

/// A semicolon stays as it is. It is escaped only where the path goes into a list.
fn quoted(path: &str) -> String {
    format!(
        "\"{}\"",
        path.replace('\\', r"\\")
            .replace('"', "\\\"")
            .replace('$', r"\$")
            .replace('@', r"\@")
    )
}

/// `replaced` has the source that each copy stands for.
pub fn file(
    library: &str,
    out: &Path,
    files: &Files,
    replaced: &BTreeMap<String, String>,
    inputs: &[Input],
) -> Result<String> {
    let mut checks = String::new();
    for input in inputs {
        let digests = Vec::from_iter(input.digests.iter().cloned()).join(" ");
        let is_required = if input.is_required { "TRUE" } else { "FALSE" };
        checks += &format!(
            "    facc_check_{library}({} {is_required} {digests})\n",
            quoted(&input.path)
        );
    }

    let mut sources = String::new();
    for name in files
        .keys()
        .filter(|name| name.ends_with(".c") || replaced.contains_key(*name))
    {
        // A copy is the user's code. The rest is FACC's, which the project's standard, arithmetic and warnings are not for.
        let options = if replaced.contains_key(name) {
            ""
        } else {
            " -std=gnu11 -fno-fast-math -w"
        };
        sources += &format!(
            "    facc_source_{library}(\"${{target}}\" {}{options})\n",
            quoted(name)
        );
    }
    for source in replaced.values() {
        sources += &format!(
            "    facc_leave_out_{library}({})\n",
            quoted(&paths::from_folder(out, source.as_ref())?)
        );
    }

    Ok(format!(
        r#"# include() this, and call facc_add_{library}(<the target that has the sources>).
set_property(GLOBAL PROPERTY FACC_FOLDER_{library} "${{CMAKE_CURRENT_LIST_DIR}}")

# Sets `path` to the whole path of a file that is named as from this folder, and `listed` to the same for use in a list.
function(facc_locate_{library} name)
    get_property(folder GLOBAL PROPERTY FACC_FOLDER_{library})
    get_filename_component(path "${{folder}}/${{name}}" ABSOLUTE)
    string(REPLACE ";" "\\;" listed "${{path}}")
    set(path "${{path}}" PARENT_SCOPE)
    set(listed "${{listed}}" PARENT_SCOPE)
endfunction()

# Stops unless the file has one of the digests that follow. An edit of it makes CMake run again.
function(facc_check_{library} name is_required)
    facc_locate_{library}("${{name}}")
    set(digest missing)
    if(EXISTS "${{path}}")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${{listed}}")
        file(SHA1 "${{path}}" digest)
    elseif(NOT is_required)
        return()
    endif()
    list(FIND ARGN ${{digest}} index)
    if(index EQUAL -1)
        # CMake does not wrap a line that starts with a space.
        message(FATAL_ERROR " ${{path}} {ADVICE}")
    endif()
endfunction()

function(facc_source_{library} target name)
    facc_locate_{library}("${{name}}")
    # CMake would look for variables in a source's name once more.
    string(REPLACE "$" "$<1:$>" listed "${{listed}}")
    target_sources("${{target}}" PRIVATE "${{listed}}")
    set(options -O2 ${{ARGN}})
    set_source_files_properties("${{path}}" PROPERTIES COMPILE_OPTIONS "${{options}}")
endfunction()

# A copy takes the place of this source.
function(facc_leave_out_{library} name)
    facc_locate_{library}("${{name}}")
    set_source_files_properties("${{path}}" PROPERTIES HEADER_FILE_ONLY ON)
endfunction()

function(facc_add_{library} target)
{checks}
{sources}
    # The users of a shared library may include the folder's header too.
    get_target_property(type "${{target}}" TYPE)
    if(type STREQUAL "SHARED_LIBRARY")
        target_compile_definitions("${{target}}" PRIVATE FACC_EXPORT_ROUTES)
    endif()
    facc_locate_{library}(.)
    target_include_directories("${{target}}" PUBLIC "${{listed}}")
    set_property(TARGET "${{target}}" APPEND PROPERTY LINK_LIBRARIES m -pthread)
    set_property(TARGET "${{target}}" APPEND PROPERTY INTERFACE_LINK_LIBRARIES m -pthread)
endfunction()
"#
    ))
}
