//! Talks to the server processes.

use super::call::{Call, Reply};
use super::kernel::Kernels;
use super::{Library, protocol};
use crate::operator::Oracle;
use facc_core::reason::Reason;
use facc_core::{failure, toolchain};
use std::io::{self, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

/// Runs calls in a library. Its servers start at the first request, and end with it.
pub(crate) struct Probe<'l> {
    library: &'l Library,
    /// Forks for each sequence of calls.
    for_calls: Option<Running>,
    /// A server of its own, since its tables would slow each fork.
    for_references: Option<Running>,
    kernels: Kernels,
}

struct Running {
    child: Child,
    to: ChildStdin,
    from: BufReader<ChildStdout>,
}

impl Drop for Running {
    fn drop(&mut self) {
        // The kernel then kills the sequence that the server may have forked.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Running {
    fn start(library: &Library) -> io::Result<Running> {
        let mut command = library.command();
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let to = child.stdin.take().ok_or_else(protocol::garbled)?;
        let from = child.stdout.take().ok_or_else(protocol::garbled)?;
        let mut complaints = child.stderr.take().ok_or_else(protocol::garbled)?;
        let mut running = Running {
            child,
            to,
            from: BufReader::new(from),
        };

        // The server closes this pipe once the library is loaded.
        let mut complaint = Vec::new();
        complaints.read_to_end(&mut complaint)?;
        match protocol::words(&mut running.from) {
            Ok([protocol::TELL_READY]) => Ok(running),
            _ => Err(io::Error::other(toolchain::gist(&String::from_utf8_lossy(
                &complaint,
            )))),
        }
    }

    fn ask(&mut self, what: u64, head: &[u64], body: &[u8]) -> io::Result<()> {
        let words = [&[what, (8 * head.len() + body.len()) as u64], head].concat();
        self.to.write_all(bytemuck::cast_slice(&words))?;
        self.to.write_all(body)
    }
}

/// Reads what the server tells of a sequence, and runs the kernels that it asks for meanwhile.
fn listen(server: &mut Running, kernels: &mut Kernels, calls: &[Call]) -> io::Result<Reply> {
    let mut reply = Reply::default();
    loop {
        let [tag] = protocol::words(&mut server.from)?;
        match (tag, calls.get(reply.observations.len())) {
            (protocol::TELL_CALL, Some(call)) => {
                reply
                    .observations
                    .push(protocol::observation(&mut server.from, call)?);
            }
            (protocol::TELL_KERNEL, _) => {
                let [points, width @ (4 | 8), forward] = protocol::words(&mut server.from)? else {
                    return Err(protocol::garbled());
                };
                let mut data = protocol::bytes(&mut server.from, points.saturating_mul(2 * width))?;
                kernels.run(&mut data, width, forward != 0);
                server.to.write_all(&data)?;
            }
            (protocol::TELL_END, unmade_call) => {
                let [code] = protocol::words(&mut server.from)?;
                reply.failure = protocol::ending(code);
                if reply.failure.is_none() && unmade_call.is_some() {
                    return Err(protocol::garbled());
                }
                return Ok(reply);
            }
            _ => return Err(protocol::garbled()),
        }
    }
}

/// Has one exchange with the server in `slot`, which is started if need be. After an error the server is
/// dropped, and the next exchange starts another.
fn talk<T>(
    slot: &mut Option<Running>,
    library: &Library,
    exchange: impl FnOnce(&mut Running) -> io::Result<T>,
) -> Result<T, Reason> {
    let mut server = match slot.take() {
        Some(server) => server,
        None => Running::start(library).map_err(explain)?,
    };

    let answer = exchange(&mut server).map_err(explain)?;
    *slot = Some(server);
    Ok(answer)
}

fn explain(error: io::Error) -> Reason {
    // The code under test can garble a reply or lack a symbol, but it cannot end the server.
    if error.kind() != io::ErrorKind::InvalidData && !failure::blames_input(&error.to_string()) {
        failure::record(format!("the probe ended early: {error}"));
    }
    Reason::Probe(error.to_string())
}

impl<'l> Probe<'l> {
    pub fn new(library: &'l Library) -> Probe<'l> {
        Probe {
            library,
            for_calls: None,
            for_references: None,
            kernels: Kernels::default(),
        }
    }

    /// Makes the calls in order, in one process that starts with the library as it was loaded.
    pub fn run(&mut self, calls: &[Call]) -> Result<Reply, Reason> {
        talk(&mut self.for_calls, self.library, |server| {
            server.ask(protocol::ASK_RUN, &[], &protocol::encode(calls))?;
            listen(server, &mut self.kernels, calls)
        })
    }
}

impl Oracle for Probe<'_> {
    fn dft(
        &mut self,
        samples: &[f64],
        sign: i32,
        rows: usize,
        across: bool,
    ) -> Result<Vec<f64>, Reason> {
        let points = samples.len() / 2 / rows;
        let head = [rows as u64, points as u64, sign as u64, across.into()];

        talk(&mut self.for_references, self.library, |server| {
            server.ask(protocol::ASK_DFT, &head, bytemuck::cast_slice(samples))?;
            let mut bins = vec![0.0; samples.len()];
            server
                .from
                .read_exact(bytemuck::cast_slice_mut(&mut bins))?;
            Ok(bins)
        })
    }
}
