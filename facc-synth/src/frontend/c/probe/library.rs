//! Compiles the user's code for experiments.

use super::platform::{Kind, System};
use super::{SANITIZER, Server, flags, write};
use crate::frontend::c::clang;
use crate::ir;
use facc_core::request::Request;
use facc_core::toolchain::{self, Compilation, Source};
use std::path::{Path, PathBuf};
use std::process::Command;

/// With these the linker can drop the code that no experiment reaches, and so all that only that code needs.
const SEPARATE_SECTIONS: [&str; 2] = ["-ffunction-sections", "-fdata-sections"];

impl Server {
    /// Compiles a source so that its steps are counted and its accesses checked.
    pub fn instrument(
        &self,
        request: &Request,
        unit: &Compilation,
        source: &Source,
        object: &Path,
    ) -> Result<(), String> {
        let mut for_probe = self.platform.unit(unit);
        flags::ignore_precompiled(&mut for_probe.compiler);

        let mut command = for_probe.command(source);
        command.args(["-c", "-w", "-O1", "-g0", "-fPIC", "-fno-lto"]);
        command.args(SEPARATE_SECTIONS);
        command.arg("-fsanitize-coverage=trace-pc");
        if self.is_sanitized {
            command.arg(SANITIZER);
        }
        command.args(clang::option_macros(request, unit));

        toolchain::run(command.arg("-o").arg(object))?;
        Ok(())
    }

    /// Compiles a source with clang so that each of its loads and stores is reported.
    pub fn trace(
        &self,
        request: &Request,
        unit: &Compilation,
        source: &Source,
        object: &Path,
    ) -> Result<(), String> {
        if self.platform.kind == Kind::Host {
            return Err("its plans and tables can be traced only in the target's own code".into());
        }

        // The code must not notice `-fPIC` by `__PIC__` or `__PIE__`.
        let macros = clang::option_macros(request, unit);
        let mut flags = vec!["-fPIC"];
        for flag in &macros {
            if flag.to_uppercase().contains("__PI") {
                flags.push(flag);
            }
        }
        let plain = clang::lower(request, unit, source, &flags)?;
        let instrumented = object.with_extension("ll");
        write(&instrumented, &ir::instrument(&plain))?;

        let mut command = Command::new(&request.environment.clang);
        command.args(["-c", "-w", "-O0", "-fPIC"]);
        command.args(SEPARATE_SECTIONS).arg(instrumented);
        command.arg(clang::target_flag(request));
        if self.platform.system == System::Windows {
            // As gcc does, and as the server expects.
            command.arg("-femulated-tls");
        }
        for (flag, _) in unit.meaningful_flags() {
            if flag.starts_with("-m") {
                command.arg(flag);
            }
        }
        toolchain::run(command.arg("-o").arg(object))?;
        Ok(())
    }

    /// Compiles the IR of the user's example, and gives the files that a library needs to run it.
    pub fn example(request: &Request, ir: &str, object: &Path) -> Result<Vec<PathBuf>, String> {
        let code = object.with_extension("ll");
        let support = object.with_extension("c");
        write(&code, ir)?;
        write(&support, include_str!("c/example.c"))?;

        let mut command = Command::new(&request.environment.clang);
        command.args(["-c", "-w", "-O0", "-fPIC", "-fsanitize-coverage=trace-pc"]);
        command.arg(clang::target_flag(request));
        toolchain::run(command.arg(code).arg("-o").arg(object))?;
        Ok(vec![object.into(), support])
    }
}
