//! Runs a tool, and tells a fault in its input from a failure of the machine.

use crate::failure::{self, Cause};
use crate::text;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// What a tool that failed has printed, and why it failed.
pub struct Complaint {
    pub message: String,
    pub cause: Cause,
}

impl Complaint {
    fn of_output(output: &Output) -> Complaint {
        let printed = if output.stderr.is_empty() {
            &output.stdout
        } else {
            &output.stderr
        };
        let mut message = String::from_utf8_lossy(printed).into_owned();
        let cause = failure::cause(output.status, &message);

        if message.is_empty() || output.status.code().is_none() {
            message = format!("error: it ended with {}\n{message}", output.status);
        }
        Complaint { message, cause }
    }

    fn of_start(command: &Command, error: &io::Error) -> Complaint {
        let program = command.get_program().to_string_lossy();
        let cause = match error.kind() {
            io::ErrorKind::NotFound => Cause::Missing,
            _ => Cause::Machine,
        };
        Complaint {
            message: format!("cannot run {program}: {error}"),
            cause,
        }
    }

    fn record(&self, command: &Command) {
        let program = command.get_program().to_string_lossy();
        failure::record(format!("{program}: {}", gist(&self.message)));
    }
}

/// Runs a tool that may well refuse, for instance a flag. Only a clear failure of the machine goes into the log.
pub fn attempt(command: &mut Command) -> Result<Vec<u8>, Complaint> {
    // The cause is read from the message, which must therefore be in English.
    let complaint = match command.env("LANGUAGE", "C").stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => return Ok(output.stdout),
        Ok(output) => Complaint::of_output(&output),
        Err(error) => Complaint::of_start(command, &error),
    };
    if complaint.cause == Cause::Machine {
        complaint.record(command);
    }
    Err(complaint)
}

/// Runs a tool. Gives its standard output, or on failure what it complained of. Unless that names a fault in its
/// input, the failure goes into the log, and the result of this build is then neither cached nor frozen.
pub fn run(command: &mut Command) -> Result<Vec<u8>, String> {
    let complaint = match attempt(command) {
        Ok(output) => return Ok(output),
        Err(complaint) => complaint,
    };
    if complaint.cause == Cause::Unknown {
        complaint.record(command);
    }
    Err(complaint.message)
}

/// As [`run`], but gives the output as text.
pub fn ask(command: &mut Command) -> Result<String, String> {
    match String::from_utf8(run(command)?) {
        Ok(text) => Ok(text),
        Err(error) => Ok(String::from_utf8_lossy(error.as_bytes()).into()),
    }
}

/// The line of a tool's complaint that says most.
pub fn gist(message: &str) -> String {
    let line = failure::machine_line(message)
        .or(message.lines().find(|line| names_an_error(line)))
        .or(message.lines().next());
    line.unwrap_or("no message").trim().to_owned()
}

fn names_an_error(line: &str) -> bool {
    text::contains_any(line, &["error", "undefined", "cannot find", "multiple def"])
}

/// The path, spelled so that no tool takes it for an option or a response file.
pub fn argument(path: &Path) -> PathBuf {
    if path.to_string_lossy().starts_with(['-', '@']) {
        Path::new(".").join(path)
    } else {
        path.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gist_is_the_machines_fault_or_the_first_error_or_the_first_line() {
        let cases = [
            (
                "a.c: In function 'f':\n a.c:3:1: error: first\na.c:4:1: error: second",
                "a.c:3:1: error: first",
            ),
            (
                "a.c:3:1: error: first\nas: No space left on device",
                "as: No space left on device",
            ),
            ("odd\nwords", "odd"),
            ("", "no message"),
        ];
        for (message, wanted) in cases {
            assert_eq!(gist(message), wanted);
        }
    }
}
