//! The only module of this program that reads environment variables. They name the tools to run.

#![allow(clippy::disallowed_methods, reason = "this is the one place")]

use std::env;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::Command;
use std::thread;

/// A tool of the C toolchain. Its variable may hold arguments too, as in `CC="ccache gcc"`.
#[derive(Clone, Copy)]
pub enum Tool {
    CCompiler,
    CppCompiler,
    Archiver,
}

impl Tool {
    fn variable(self) -> &'static str {
        match self {
            Tool::CCompiler => "CC",
            Tool::CppCompiler => "CXX",
            Tool::Archiver => "AR",
        }
    }

    fn usual_name(self) -> &'static str {
        match self {
            Tool::CCompiler => "cc",
            Tool::CppCompiler => "c++",
            Tool::Archiver => "ar",
        }
    }

    /// The program and its arguments, as the user wrote them.
    pub fn command_line(self) -> String {
        env::var(self.variable()).unwrap_or(self.usual_name().into())
    }

    pub fn command(self) -> Command {
        let line = self.command_line();
        let mut words = line.split_whitespace();
        let mut command = Command::new(words.next().unwrap_or(self.usual_name()));
        command.args(words);
        command
    }
}

pub fn cargo() -> Command {
    program("CARGO", "cargo")
}

pub fn rustc() -> Command {
    program("RUSTC", "rustc")
}

pub fn clang() -> Command {
    program("CLANG_PATH", "clang")
}

pub fn javac() -> PathBuf {
    match env::var_os("JAVA_HOME") {
        Some(home) if !home.is_empty() => PathBuf::from(home).join("bin/javac"),
        _ => "javac".into(),
    }
}

fn program(variable: &str, usual_name: &str) -> Command {
    Command::new(env::var_os(variable).unwrap_or(usual_name.into()))
}

/// How many threads can run at once.
pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}
