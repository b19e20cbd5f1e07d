//! Has clang read the standard library of C++ that the user's compiler uses, and says how to link it.

use facc_core::preprocess::{Output, StandardFolders};
use facc_core::toolchain::{self, Compilation, Language};
use std::path::Path;

/// These switch libstdc++'s assertions on and off.
pub(super) const ASSERTION_MACROS: [&str; 2] = ["_GLIBCXX_ASSERTIONS", "_GLIBCXX_NO_ASSERTIONS"];

#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::frontend::c::clang) enum CppLibrary {
    /// gcc's libstdc++. It also stands for a unit that includes no header of either.
    #[default]
    Gnu,
    /// LLVM's libc++.
    Llvm,
}

fn defines(output: &Output, name: &str) -> bool {
    let last = output.macros.definitions(name).last();
    last.is_some_and(|definition| definition.text.is_some())
}

impl CppLibrary {
    /// The headers tell, since a compiler may have either as its default.
    pub fn of(unit: &Compilation, user: &Output) -> CppLibrary {
        let mut flags = unit.compiler.flags.iter();
        let is_asked_for = unit.language == Language::Cpp && flags.any(|it| it == "-stdlib=libc++");
        if is_asked_for || defines(user, "_LIBCPP_VERSION") {
            CppLibrary::Llvm
        } else {
            CppLibrary::Gnu
        }
    }

    /// The linker's arguments for the copy that the unit's compiler would link. It may be newer than the system's.
    pub fn link_arguments(self, unit: &Compilation) -> Vec<String> {
        let name = match self {
            CppLibrary::Gnu => "stdc++",
            CppLibrary::Llvm => "c++",
        };

        let mut arguments = Vec::new();
        let mut query = unit.compiler.command();
        let answer = toolchain::attempt(query.arg(format!("-print-file-name=lib{name}.so")));
        let answer = String::from_utf8(answer.unwrap_or_default()).unwrap_or_default();
        let file = Path::new(answer.trim());
        if file.is_absolute()
            && let Ok(real_file) = file.canonicalize()
            && let Some(folder) = real_file.parent().and_then(Path::to_str)
        {
            arguments.push(format!("-L{folder}"));
            // `-Wl` would split a path at its commas.
            arguments.extend(["-Xlinker", "-rpath", "-Xlinker", folder].map(String::from));
        }
        arguments.push(format!("-l{name}"));
        arguments
    }
}

pub(super) fn is_folder_of_libcxx(path: &Path) -> bool {
    path.is_absolute() && path.ends_with("c++/v1")
}

/// The flags that go after the user's. `folders` are those of the user's compiler.
pub(super) fn flags(user: &Output, folders: &StandardFolders) -> Vec<String> {
    let mut flags = Vec::new();
    if defines(user, "_LIBCPP_VERSION") {
        // The names of libc++'s functions have its version in them, so clang must read the very same copy.
        flags.push("-nostdinc++".into());
        for folder in folders.0.iter().filter(|it| is_folder_of_libcxx(it)) {
            flags.extend(["-isystem".into(), folder.display().to_string()]);
        }
    } else if defines(user, "__GLIBCXX__") {
        flags.push("-stdlib=libstdc++".into());
        // From version 15 on, libstdc++ checks each index unless `__OPTIMIZE__` is defined, which it never is for clang.
        let [on, off] = ASSERTION_MACROS;
        flags.push(format!("-D{}", if defines(user, on) { on } else { off }));
    }
    flags
}
