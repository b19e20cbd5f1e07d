//! One running server. It starts at the first request, and ends with its owner.

use super::kernel::Kernels;
use super::protocol::{Call, Reply};
use super::{Library, protocol};
use crate::operator::Oracle;
use facc_core::reason::Reason;
use facc_core::{failure, toolchain};
use std::io::{self, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

pub(crate) struct Probe<'l> {
    library: &'l Library,
    /// One that forks for each sequence, and one whose tables for reference transforms would slow each fork.
    running: [Option<Running>; 2],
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
        let pipes = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .zip(child.stderr.take());
        let ((to, from), mut complaints) = pipes.ok_or_else(protocol::garbled)?;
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

impl<'l> Probe<'l> {
    pub fn new(library: &'l Library) -> Probe<'l> {
        Probe {
            library,
            running: [None, None],
            kernels: Kernels::default(),
        }
    }

    /// After an error the server is dropped, and the next request starts another.
    fn talk<T>(
        &mut self,
        which: usize,
        exchange: impl FnOnce(&mut Running, &mut Kernels) -> io::Result<T>,
    ) -> Result<T, Reason> {
        let attempt = || {
            let mut running = self.running[which]
                .take()
                .map_or_else(|| Running::start(self.library), Ok)?;
            let answer = exchange(&mut running, &mut self.kernels)?;
            self.running[which] = Some(running);
            Ok(answer)
        };
        attempt().map_err(|error: io::Error| {
            // The code under test can garble a reply or lack a symbol, but it cannot end the server.
            if error.kind() != io::ErrorKind::InvalidData
                && !failure::blames_input(&error.to_string())
            {
                failure::record(format!("the probe ended early: {error}"));
            }
            Reason::Probe(error.to_string())
        })
    }

    /// Makes the calls in order, in one process that starts with the library as it was loaded.
    pub fn run(&mut self, calls: &[Call]) -> Result<Reply, Reason> {
        self.talk(0, |server, kernels| {
            server.ask(protocol::ASK_RUN, &[], &protocol::encode(calls))?;
            let mut observations = Vec::new();
            loop {
                match (
                    protocol::words(&mut server.from)?,
                    calls.get(observations.len()),
                ) {
                    ([protocol::TELL_CALL], Some(call)) => {
                        observations.push(protocol::observation(&mut server.from, call)?);
                    }
                    ([protocol::TELL_KERNEL], _) => {
                        let [points, scalar @ (4 | 8), forward] =
                            protocol::words(&mut server.from)?
                        else {
                            break;
                        };
                        let mut data =
                            protocol::bytes(&mut server.from, points.saturating_mul(2 * scalar))?;
                        kernels.run(&mut data, scalar, forward != 0);
                        server.to.write_all(&data)?;
                    }
                    ([protocol::TELL_END], next) => {
                        let failure = protocol::ending(protocol::words::<1>(&mut server.from)?[0]);
                        if failure.is_none() && next.is_some() {
                            break;
                        }
                        return Ok(Reply {
                            observations,
                            failure,
                        });
                    }
                    _ => break,
                }
            }
            Err(protocol::garbled())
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
        self.talk(1, |server, _| {
            let head = [
                rows as u64,
                (samples.len() / 2 / rows) as u64,
                sign as u64,
                across.into(),
            ];
            server.ask(protocol::ASK_DFT, &head, bytemuck::cast_slice(samples))?;
            let mut bins = vec![0.0; samples.len()];
            server
                .from
                .read_exact(bytemuck::cast_slice_mut(&mut bins))?;
            Ok(bins)
        })
    }
}
