//! Runs synthesis in a child process, so that a panic, a crash of libclang or a kill cannot end the build script.
//!
//! The child is this same executable, started afresh: a fork would inherit the locks that the script's other threads
//! hold. A constructor takes the child over before `main`, which therefore never runs twice. One child serves all the
//! libraries of a script, so libclang is loaded and the probe is built only once.
//!
//! The parent writes a [`Request`] as one line of JSON, and the child writes an [`Answer`] in the same way.

use super::panics;
use facc_core::env::{self, Environment};
use facc_core::error::{Error, Fault};
use facc_core::failure::Mark;
use facc_core::parallel;
use facc_core::product::Product;
use facc_core::request::{Progress, Request};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{self, Command, Stdio};
use std::sync::{Mutex, mpsc};
use std::thread;

/// The variable that makes the executable a child.
const ROLE: &str = "FACC_SYNTHESIS_CHILD";
/// Starts the line with the answer. The child's other lines report progress, or are meant for Cargo.
const ANSWER: &str = "facc:answer\t";

/// The child that waits for the next request.
static IDLE: Mutex<Option<Child>> = Mutex::new(None);

#[derive(Serialize, Deserialize)]
enum Answer {
    Product(Box<Product>),
    /// The message of an error that ends the build.
    Fatal(String),
    Failure(String),
}

struct Child {
    process: process::Child,
    output: BufReader<process::ChildStdout>,
    surroundings: Surroundings,
}

/// What a child inherits or remembers, and a caller may change between two libraries.
#[derive(PartialEq)]
struct Surroundings {
    variables: Vec<(OsString, OsString)>,
    folder: PathBuf,
    environment: Environment,
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Child {
    fn start(surroundings: Surroundings) -> io::Result<Child> {
        // This mention makes the linker keep the constructor.
        std::hint::black_box(&CONSTRUCTOR);

        let mut process = Command::new(std::env::current_exe()?)
            .env(ROLE, "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let output = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Child {
            process,
            output,
            surroundings,
        })
    }

    /// Gives `None` if the child ends before it has answered.
    fn ask(&mut self, request: &str, on_progress: &mut dyn FnMut(Progress)) -> Option<String> {
        writeln!(self.process.stdin.as_mut()?, "{request}").ok()?;
        loop {
            let mut bytes = Vec::new();
            self.output.read_until(b'\n', &mut bytes).ok()?;
            let line = String::from_utf8_lossy(bytes.strip_suffix(b"\n")?);

            if let Some(answer) = line.strip_prefix(ANSWER) {
                return Some(answer.to_owned());
            } else if let Some(progress) = Progress::parse(&line) {
                on_progress(progress);
            } else if self.surroundings.environment.is_build_script() {
                println!("{line}");
            }
        }
    }

    /// The failure of a child that has not answered.
    fn early_end(mut self) -> Error {
        drop(self.process.stdin.take());
        let ending = match self.process.wait() {
            Ok(status) => status.to_string(),
            Err(error) => error.to_string(),
        };
        Error::Failure(format!("its analysis ended early ({ending})"))
    }
}

fn cannot_start(error: io::Error) -> Error {
    Error::Failure(format!("its analysis could not be started: {error}"))
}

fn garbled(_: serde_json::Error) -> Error {
    Error::Failure("a message to or from its analysis was garbled".into())
}

/// The parent's side.
pub(super) fn synthesise(
    request: &Request,
    on_progress: &mut dyn FnMut(Progress),
) -> Result<Product, Error> {
    let surroundings = Surroundings {
        variables: env::all_variables(),
        folder: std::env::current_dir().map_err(cannot_start)?,
        environment: request.environment.clone(),
    };
    let request = serde_json::to_string(request).map_err(garbled)?;

    // The libraries of several threads take turns, since they share the probe's folder.
    let mut idle = parallel::lock(&IDLE);
    let mut child = match idle.take() {
        Some(child) if child.surroundings == surroundings => child,
        _ => Child::start(surroundings).map_err(cannot_start)?,
    };

    let Some(answer) = child.ask(&request, on_progress) else {
        return Err(child.early_end());
    };
    let product = match serde_json::from_str(&answer).map_err(garbled)? {
        Answer::Product(product) => *product,
        Answer::Fatal(message) => return Err(Fault::FromChild(message).into()),
        Answer::Failure(why) => return Err(Error::Failure(why)),
    };

    // A child that has met a failure may remember it, for instance as a probe that could not be built.
    if product.failure.is_none() && product.gaps.is_empty() {
        *idle = Some(child);
    }
    Ok(product)
}

// SAFETY: the section holds pointers to C functions, which the loader calls before `main`. The number puts
// this one after the standard library's own, and before those of the build script.
#[unsafe(link_section = ".init_array.00200")]
#[used]
static CONSTRUCTOR: extern "C" fn() = serve_if_child;

/// The child's side. It returns only in a process that is no child.
extern "C" fn serve_if_child() {
    // SAFETY: before `main` there is no other thread.
    if !unsafe { env::take_flag(ROLE) } {
        return;
    }
    // SAFETY: this installs no handler. Rust's own start-up, which does not run here, ignores SIGPIPE too.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };

    // The input ends when the build script does, and the child then ends too, even in the middle of a request.
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            let _ = sender.send(line);
        }
        // SAFETY: this ends the process without running libclang's destructors under the thread that may be using it.
        unsafe { libc::_exit(0) }
    });

    for request in requests {
        let answer = match panics::catch(|| serve(&request)) {
            Ok(product) => Answer::Product(product.into()),
            Err(Error::Fatal(error)) => Answer::Fatal(error.to_string()),
            Err(Error::Failure(why)) => Answer::Failure(why),
        };
        // The parent takes an empty answer for a garbled one.
        println!(
            "{ANSWER}{}",
            serde_json::to_string(&answer).unwrap_or_default()
        );
    }
    process::exit(1)
}

fn serve(request: &str) -> Result<Product, Error> {
    let start = Mark::now();
    let request: Request = serde_json::from_str(request).map_err(garbled)?;
    match (facc_synth::synthesise(&request), start.failure()) {
        // What looks like a mistake, such as a hint that names no known function, may follow from the failure.
        (Err(_), Some(failure)) => Err(Error::Failure(failure)),
        (Err(error), None) => Err(error),
        (Ok(product), failure) => Ok(Product { failure, ..product }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use facc_core::config::{Config, Origin, Purpose};
    use facc_core::env::Runtime;
    use facc_core::originals::Originals;
    use facc_core::scratch::Scratch;
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    #[test]
    fn the_whole_request_reaches_the_child_even_if_a_path_is_not_utf8() {
        let scratch = Scratch::new("request");
        let odd_path = PathBuf::from(OsStr::from_bytes(b"caf\xE9\n"));
        let config = Config {
            origin: Origin::Project(odd_path.clone()),
            defines: vec![("A".into(), None), ("B".into(), Some("\"1\"".into()))],
            hints: vec![("fft".into(), "scratch(work)".into())],
            frozen: Some(odd_path.clone()),
            purpose: Purpose::Emit,
            ..Config::default()
        };
        let mut unit = scratch.unit("a.c", "cc", "-O2");
        unit.reads.push(odd_path);
        let originals = Originals {
            units: vec![unit],
            ..Originals::default()
        };
        let environment = Environment::of_program(
            "demo",
            "x86_64-unknown-linux-gnu",
            &scratch.0,
            Runtime::default(),
        );
        let sent = Request::new(config, "fft", originals, environment).unwrap();

        let line = serde_json::to_string(&sent).unwrap();
        let received: Request = serde_json::from_str(&line).unwrap();

        assert!(!line.contains('\n'));
        assert_eq!(
            format!("{:?}", received.config),
            format!("{:?}", sent.config)
        );
        assert_eq!(
            format!("{:?}", received.units()),
            format!("{:?}", sent.units())
        );
        assert_eq!(received.environment, sent.environment);
        assert_eq!(received.hints, sent.hints);
        assert_eq!(received.folder, sent.folder);
    }
}
