//! Compiles FACC's own C in its own build scripts. `cc::Build` would put the user's `CFLAGS` after every other flag.

use crate::flags;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

/// The target's C compiler, as the `cc` crate finds it.
pub struct Compiler {
    /// What `cc` found. It tells gcc, clang and MSVC apart.
    pub tool: cc::Tool,
}

impl Compiler {
    /// Fails, with the reason, if there is none.
    pub fn find() -> Result<Compiler, String> {
        let tool = cc::Build::new().try_get_compiler();
        tool.map(|tool| Compiler { tool })
            .map_err(|error| error.to_string())
    }

    fn command(&self) -> Command {
        let usual = self.tool.to_command();
        let given: Vec<OsString> = usual.get_args().map(OsString::from).collect();

        let mut command = Command::new(usual.get_program());
        command.args(flags::for_own_c(&given, self.tool.is_like_msvc()));
        for (name, value) in usual.get_envs() {
            if let Some(value) = value {
                command.env(name, value);
            }
        }
        command
    }

    /// Compiles one file. What the compiler prints goes to the build script's log.
    pub fn compile(
        &self,
        source: &Path,
        flags: &[impl AsRef<OsStr>],
        object: &Path,
    ) -> Result<(), String> {
        let output_flag = if self.tool.is_like_msvc() {
            "-Fo"
        } else {
            "-o"
        };
        let mut output = OsString::from(output_flag);
        output.push(object);
        let mut command = self.command();
        command.args(flags).arg(output).arg("-c");
        // clang-cl would take a path such as `/Users/…` for a flag.
        if self.tool.is_like_clang_cl() {
            command.arg("--");
        }
        command.arg(source);

        // Cargo would take what MSVC prints for directives.
        let problem = match command.stdout(std::io::stderr()).status() {
            Ok(status) if status.success() => return Ok(()),
            Ok(status) => status.to_string(),
            Err(error) => error.to_string(),
        };
        eprintln!("{command:?}");
        let program = command.get_program().to_string_lossy();
        Err(format!(
            "{program} cannot compile {} ({problem})",
            source.display()
        ))
    }
}
