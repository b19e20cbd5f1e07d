//! Runs synthesis in a child process, so that a panic, a crash of libclang or a kill cannot end the build script.
//!
//! The child is this same executable, started afresh: a fork would inherit the locks that the script's other threads
//! hold. A constructor takes the child over before `main`, which therefore never runs twice. One child serves all the
//! libraries of a script, so libclang is loaded and the probe is built only once.

use super::message;
use facc_core::env::Environment;
use facc_core::error::Error;
use facc_core::failure::Mark;
use facc_core::product::Product;
use facc_core::request::Request;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{self, Command, Stdio};
use std::sync::{Mutex, PoisonError, mpsc};
use std::{env, thread};

/// The variable that makes the executable a child.
const ROLE: &str = "FACC_SYNTHESIS_CHILD";
/// Starts the line with the answer. The child's other lines are meant for Cargo.
const ANSWER: &str = "facc:answer\t";

/// The child that waits for the next request.
static IDLE: Mutex<Option<Child>> = Mutex::new(None);

struct Child {
    process: process::Child,
    output: BufReader<process::ChildStdout>,
    inherited: Surroundings,
}

/// What a child inherits, and a build script may change between two libraries.
#[derive(PartialEq)]
struct Surroundings {
    variables: Vec<(OsString, OsString)>,
    folder: PathBuf,
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Child {
    fn start(inherited: Surroundings) -> io::Result<Child> {
        // This mention makes the linker keep the constructor.
        std::hint::black_box(&CONSTRUCTOR);
        let mut command = Command::new(env::current_exe()?);
        let mut process = command
            .env(ROLE, "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let output = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Child {
            process,
            output,
            inherited,
        })
    }

    /// Gives `None` if the child ends before it has answered.
    fn ask(&mut self, request: &str) -> Option<String> {
        writeln!(self.process.stdin.as_mut()?, "{request}").ok()?;
        loop {
            let mut bytes = Vec::new();
            self.output.read_until(b'\n', &mut bytes).ok()?;
            let line = String::from_utf8_lossy(bytes.strip_suffix(b"\n")?);
            match line.strip_prefix(ANSWER) {
                Some(answer) => return Some(answer.to_owned()),
                None => println!("{line}"),
            }
        }
    }
}

pub(super) fn synthesise(request: &Request) -> Result<Product, Error> {
    let cannot_start =
        |error: io::Error| Error::Failure(format!("its analysis could not be started: {error}"));
    let now = Surroundings {
        variables: env::vars_os().collect(),
        folder: env::current_dir().map_err(cannot_start)?,
    };

    // The libraries of several threads take turns, since they share the probe's folder.
    let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
    let mut child = match idle.take() {
        Some(child) if child.inherited == now => child,
        _ => Child::start(now).map_err(cannot_start)?,
    };

    let Some(answer) = child.ask(&message::write_request(request)) else {
        drop(child.process.stdin.take());
        let ending = child
            .process
            .wait()
            .map_or_else(|error| error.to_string(), |status| status.to_string());
        return Err(Error::Failure(format!(
            "its analysis ended early ({ending})"
        )));
    };
    let product = message::read_answer(&answer)?;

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

extern "C" fn serve_if_child() {
    if env::var_os(ROLE).is_none() {
        return;
    }
    // SAFETY: before `main` there is no other thread. Rust's own start-up, which does not run here, ignores SIGPIPE too.
    unsafe {
        env::remove_var(ROLE);
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
    }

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
        let answer = super::catching_panics(|| serve(&request));
        println!("{ANSWER}{}", message::write_answer(&answer));
    }
    process::exit(1)
}

fn serve(request: &str) -> Result<Product, Error> {
    let start = Mark::now();
    let request = message::read_request(request).ok_or_else(message::garbled)?;
    let request = Request::new(
        request.config,
        &request.library,
        request.originals,
        Environment::read()?,
    )?;
    match (facc_synth::synthesise(&request), start.failure()) {
        // What looks like a mistake, such as a hint that names no known function, may follow from the failure.
        (Err(_), Some(failure)) => Err(Error::Failure(failure)),
        (Err(error), None) => Err(error),
        (Ok(product), failure) => Ok(Product { failure, ..product }),
    }
}
