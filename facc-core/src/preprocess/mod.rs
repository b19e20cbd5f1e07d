//! What a compiler's preprocessor makes of a unit.
//!
//! The headers of the C library and of the compiler are the *standard* ones, and every other file is the *project's*.
//! `standard` tells them apart, `output` reads what the preprocessor prints, `macros` follows the definitions in it,
//! and `file` reads the project's files themselves. `lex` splits C into tokens, and `normal` gives equivalent tokens
//! one spelling. `declarations` splits the project's code at file scope, and `own` gives it without the text of
//! standard macros.

pub mod declarations;
mod file;
pub mod lex;
mod macros;
pub mod normal;
mod output;
pub mod own;
mod standard;

pub use file::SourceFile;
pub use macros::{Macros, Origin};
pub use output::{Marker, Output};
pub use standard::StandardFolders;

use crate::text;
use crate::toolchain::{self, Compilation, Source};

/// Flags that keep two runs of a preprocessor from differing by the clock.
pub const FIXED_TIME: [&str; 3] = [
    "-D__DATE__=\"Jan  1 1970\"",
    "-D__TIME__=\"00:00:00\"",
    "-D__TIMESTAMP__=\"Thu Jan  1 00:00:00 1970\"",
];

/// Gives the preprocessed text of a unit, or of a copy of it, with line markers and with each `#define` in its place.
pub fn run(unit: &Compilation, source: &Source) -> Result<String, String> {
    let mut command = without_outputs(unit).command(source);
    command.args(["-E", "-w"]).args(FIXED_TIME);
    let keep_defines = if unit.compiler.is_msvc {
        "-d1PP"
    } else {
        "-dD"
    };
    command.arg(keep_defines);

    toolchain::ask(&mut command).map_err(|message| {
        let gist = toolchain::gist(&message);
        format!("{} cannot be preprocessed: {gist}", unit.file.display())
    })
}

/// The unit without the flags that make a preprocessor write files, or print in another form.
pub fn without_outputs(unit: &Compilation) -> Compilation {
    let mut quiet = unit.clone();
    if unit.compiler.is_msvc {
        return quiet;
    }

    quiet.compiler.flags.clear();
    let mut flags = unit.compiler.flags.iter();
    while let Some(flag) = flags.next() {
        match &*flag.to_string_lossy() {
            "-MF" | "-MT" | "-MQ" => drop(flags.next()),
            "-P" | "-C" | "-CC" => {}
            other if text::starts_with_any(other, &["-M", "-Wp,-M", "-save-temps"]) => {}
            _ => quiet.compiler.flags.push(flag.clone()),
        }
    }
    quiet
}
