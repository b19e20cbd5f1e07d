//! Tells a failure of the machine from a verdict on the sources, and keeps a log of the former.
//!
//! Many stages take a failed tool for a plain "no": a function is kept, or a region is not tried. That is safe for
//! one build. The log shows afterwards that the result is not to be cached or frozen, whichever stage it was.

use crate::parallel::lock;
use crate::text::contains_any;
use std::process::ExitStatus;
use std::sync::Mutex;

/// Why a tool failed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// It names a fault in what it was given, and would do so again.
    Input,
    /// It is not installed.
    Missing,
    /// It was killed, or ran out of disk or memory.
    Machine,
    /// It crashed, or its message says neither.
    Unknown,
}

/// SIGHUP, SIGINT, SIGKILL, SIGTERM, SIGXCPU and SIGXFSZ. A program does not bring these on itself by a bug.
const OUTSIDE_SIGNALS: [i32; 6] = [1, 2, 9, 15, 24, 25];
/// What tools print when the machine is at fault.
const MACHINE_WORDS: [&str; 12] = [
    "No space left on device",
    "Disk quota exceeded",
    "File too large",
    "File size limit exceeded",
    "Read-only file system",
    "Input/output error",
    "Too many open files",
    "Resource temporarily unavailable",
    "Cannot allocate memory",
    ": out of memory",
    ": Killed",
    ": Terminated",
];
/// What gcc and clang print when they crash.
const CRASH_WORDS: [&str; 2] = ["internal compiler error", "PLEASE submit a bug report"];
/// What linkers and loaders print when their input is at fault.
const LINKER_WORDS: [&str; 4] = [
    "undefined reference",
    "undefined symbol",
    "multiple definition",
    "recompile with -fPIC",
];

/// The signal that ended a tool. A shell that stands between reports it as an exit code above 128.
fn signal(status: ExitStatus) -> Option<i32> {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return Some(signal);
    }
    match status.code() {
        Some(code @ 129..) => Some(code - 128),
        _ => None,
    }
}

/// Whether the line is like `file.c:12:3: error: …`, or Microsoft's `file.c(12): error …`.
fn is_located_error(line: &str) -> bool {
    for marker in [": error", ": fatal error", ": Error"] {
        if let Some((place, _)) = line.split_once(marker) {
            let place = place.trim_end_matches(')');
            let file = place.trim_end_matches(|c: char| c.is_ascii_digit());
            return file.len() < place.len() && file.ends_with([':', '(', ',']);
        }
    }
    false
}

/// The line of a tool's message that blames the machine, if one does.
pub fn machine_line(message: &str) -> Option<&str> {
    // Compilers quote the source, whose own strings may speak of memory.
    message
        .lines()
        .find(|line| !line.contains('"') && contains_any(line, &MACHINE_WORDS))
}

/// Why a tool failed that ended with `status` and printed `message`.
pub fn cause(status: ExitStatus, message: &str) -> Cause {
    let signal = signal(status);
    let was_killed = signal.is_some_and(|signal| OUTSIDE_SIGNALS.contains(&signal));
    let has_crashed = signal.is_some() || contains_any(message, &CRASH_WORDS);

    if was_killed || machine_line(message).is_some() {
        Cause::Machine
    } else if !has_crashed && blames_input(message) {
        Cause::Input
    } else {
        Cause::Unknown
    }
}

/// Whether a compiler, a linker or a loader names a fault in what it was given.
pub fn blames_input(message: &str) -> bool {
    message.lines().any(is_located_error) || contains_any(message, &LINKER_WORDS)
}

static LOG: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Adds a failure to this process's log.
pub fn record(message: impl Into<String>) {
    lock(&LOG).push(message.into());
}

/// A place in the log.
pub struct Mark(usize);

impl Mark {
    pub fn now() -> Mark {
        Mark(lock(&LOG).len())
    }

    /// The first failure that this process has recorded since the mark was made.
    pub fn failure(&self) -> Option<String> {
        lock(&LOG).get(self.0).cloned()
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::os::unix::process::ExitStatusExt;

    #[test]
    fn only_a_located_error_or_a_missing_symbol_is_a_verdict() {
        let cases = [
            ("a.c:3:9: error: expected ';'", Cause::Input),
            (
                "a.c:1:10: fatal error: b.h: No such file or directory",
                Cause::Input,
            ),
            ("a.c(3): error C2143: syntax error", Cause::Input),
            (
                "a.c:3:9: error: expected ';'\n    3 | puts(\"fft: out of memory\")",
                Cause::Input,
            ),
            ("ld: a.o: undefined reference to `b'", Cause::Input),
            (
                "a.c:9:1: fatal error: error writing to /tmp/a.s: No space left on device",
                Cause::Machine,
            ),
            (
                "gcc: fatal error: Killed signal terminated program cc1",
                Cause::Machine,
            ),
            ("cc1: out of memory allocating 65536 bytes", Cause::Machine),
            (
                "a.c:9:1: internal compiler error: Segmentation fault",
                Cause::Unknown,
            ),
            ("cc1: error: something", Cause::Unknown),
            ("", Cause::Unknown),
        ];
        for (message, expected) in cases {
            assert_eq!(
                cause(ExitStatus::from_raw(1 << 8), message),
                expected,
                "{message}"
            );
        }
        assert_eq!(
            cause(ExitStatus::from_raw(9), "a.c:3:9: error: cut short"),
            Cause::Machine
        );
        assert_eq!(cause(ExitStatus::from_raw(137 << 8), ""), Cause::Machine);
        assert_eq!(
            cause(ExitStatus::from_raw(11), "a.c:3:9: error: then a crash"),
            Cause::Unknown
        );
    }
}
