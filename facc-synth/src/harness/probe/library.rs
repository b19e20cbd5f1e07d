//! How to start a server that has loaded the code under test.

use std::path::{Path, PathBuf};
use std::process::Command;

const SANITIZER_OPTIONS: &str = "symbolize=0:detect_leaks=0:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:\
    quarantine_size_mb=4:malloc_context_size=0:detect_odr_violation=0:alloc_dealloc_mismatch=0:detect_stack_use_after_return=0";

/// The command line of a server.
pub(crate) struct Launch {
    /// With its arguments. Empty where this machine runs the program itself.
    pub emulator: Vec<String>,
    pub program: PathBuf,
}

/// A shared library with a `facc_probe_dispatch`, and the server that can load it.
pub(crate) struct Library {
    pub server: Launch,
    pub path: PathBuf,
}

impl Launch {
    pub fn command(&self) -> Command {
        let mut words = self
            .emulator
            .iter()
            .map(Path::new)
            .chain([self.program.as_path()]);
        let mut command = Command::new(words.next().unwrap_or(&self.program));
        command.args(words);
        command
            .current_dir(self.program.with_file_name("empty"))
            .env("ASAN_OPTIONS", SANITIZER_OPTIONS);
        // With one thread, a loop of OpenMP's takes the same steps on every machine.
        command.env("OMP_THREAD_LIMIT", "1");
        command.env_remove("LD_PRELOAD").env_remove("LD_BIND_NOW");
        command
    }
}

impl Library {
    pub(super) fn command(&self) -> Command {
        let mut command = self.server.command();
        command.arg(&self.path);
        command
    }
}
