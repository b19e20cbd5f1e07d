//! Compiles FACC's own C in its own build scripts. `cc::Build` would put the user's `CFLAGS` after every other flag.

use crate::flags;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

/// The target's C compiler, as the `cc` crate finds it.
pub struct Compiler {
    /// For its family.
    pub tool: cc::Tool,
}

impl Compiler {
    /// Ends the build script if there is none.
    pub fn find() -> Compiler {
        Compiler {
            tool: cc::Build::new().get_compiler(),
        }
    }

    fn command(&self) -> Command {
        let usual = self.tool.to_command();
        let given = Vec::from_iter(usual.get_args().map(OsString::from));
        let mut command = Command::new(usual.get_program());
        command.args(flags::for_own_c(&given, self.tool.is_like_msvc()));
        for (name, value) in usual.get_envs() {
            command.envs(value.map(|value| (name, value)));
        }
        command
    }

    /// Ends the build script if the file does not compile.
    pub fn compile(&self, source: &Path, flags: &[impl AsRef<OsStr>], object: &Path) {
        let mut output = OsString::from(if self.tool.is_like_msvc() {
            "-Fo"
        } else {
            "-o"
        });
        output.push(object);
        let mut command = self.command();
        command.args(flags).arg(output).arg("-c").arg(source);

        // Cargo would take what MSVC prints for directives.
        let problem = match command.stdout(std::io::stderr()).status() {
            Ok(status) if status.success() => return,
            Ok(status) => status.to_string(),
            Err(error) => error.to_string(),
        };
        eprintln!(
            "\nerror: facc: cannot compile {} ({problem}) with {command:?}",
            source.display()
        );
        eprintln!("help: install a C compiler for the target, or name one in CC\n");
        std::process::exit(1)
    }
}
