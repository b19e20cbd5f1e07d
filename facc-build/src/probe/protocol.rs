//! What the build script and the server say to each other, in native 64-bit words. `c/server.c` is the other end.

use crate::flow::{FunctionId, GlobalId};
use crate::member::Snapshot;
use crate::reason::Failure;
use std::io::{self, Read};

pub(super) const ASK_RUN: u64 = 1;
pub(super) const ASK_DFT: u64 = 2;
pub(super) const TELL_READY: u64 = 1;
pub(super) const TELL_CALL: u64 = 2;
pub(super) const TELL_KERNEL: u64 = 3;
pub(super) const TELL_END: u64 = 4;

/// No reply is longer than the server's cap on memory.
const LONGEST: u64 = 256 << 20;

/// Something in a library that can be called.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Entry {
    Function(FunctionId),
    /// What callers of this function reach in the product.
    Adapter(FunctionId),
    /// Returns the address of this global.
    Global(GlobalId),
}

impl Entry {
    pub(super) fn code(self) -> u64 {
        (match self {
            Entry::Function(id) => 3 * id,
            Entry::Adapter(id) => 3 * id + 1,
            Entry::Global(id) => 3 * id + 2,
        }) as u64
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value {
    /// Also a null pointer.
    Integer(i64),
    Float(f64),
    /// The start of one of the call's buffers.
    Buffer(usize),
    /// What an earlier call of the sequence returned.
    ResultOf(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Buffer {
    pub bytes: Vec<u8>,
    /// How far it starts after a multiple of 64.
    pub shift: usize,
    /// Whether its margins are NaN, which gives away a read. Otherwise they are ordinary numbers,
    /// since NaN stays NaN whatever is done to it.
    pub poison: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub entry: Entry,
    pub arguments: Vec<Value>,
    pub buffers: Vec<Buffer>,
    /// How many basic blocks it may run.
    pub budget: u64,
    /// How many bytes to read at the result. Zero reads a block from `malloc` whole.
    pub peek: usize,
    pub digest: bool,
    /// Whether guards stand aside, so that a patched function is its original.
    pub held: bool,
}

impl Call {
    pub fn new(entry: Entry, arguments: Vec<Value>, budget: u64) -> Call {
        Call { entry, arguments, buffers: Vec::new(), budget, peek: 0, digest: false, held: true }
    }
}

/// A call that returned.
#[derive(Clone, Debug, Default)]
pub(crate) struct Observation {
    pub result: i64,
    /// The buffer that the result points to the start of.
    pub result_buffer: Option<usize>,
    /// The memory at the result: see `Call::peek`.
    pub block: Vec<u8>,
    /// For a call without buffers that returns a block: see `Snapshot::behind`.
    pub behind: Vec<u8>,
    pub sets_errno: bool,
    pub prints: bool,
    pub overruns: bool,
    pub steps: u64,
    /// How many transforms adapters ran on the back end.
    pub runs: u64,
    pub digest: u64,
    pub buffers: Vec<Vec<u8>>,
}

impl Observation {
    pub fn snapshot(self) -> Snapshot {
        Snapshot { block: self.block, behind: self.behind }
    }
}

/// The calls of a sequence that returned, and what stopped the next one.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    pub observations: Vec<Observation>,
    pub failure: Option<Failure>,
}

pub(super) fn encode(calls: &[Call]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let put = |bytes: &mut Vec<u8>, words: &[u64]| bytes.extend_from_slice(bytemuck::cast_slice(words));
    put(&mut bytes, &[calls.len() as u64]);
    for call in calls {
        let (peek, count) = (call.peek as u64, call.buffers.len() as u64);
        put(&mut bytes, &[call.entry.code(), call.budget, peek, call.digest.into(), call.held.into(), count]);
        for buffer in &call.buffers {
            put(&mut bytes, &[buffer.bytes.len() as u64, buffer.shift as u64, if buffer.poison { 0xFF } else { 0x41 }]);
            bytes.extend_from_slice(&buffer.bytes);
            bytes.resize(bytes.len().next_multiple_of(8), 0);
        }
        put(&mut bytes, &[call.arguments.len() as u64]);
        for argument in &call.arguments {
            let words = match *argument {
                Value::Integer(value) => [0, value as u64],
                Value::Float(value) => [0, value.to_bits()],
                Value::Buffer(index) => [1, index as u64],
                Value::ResultOf(index) => [2, index as u64],
            };
            put(&mut bytes, &words);
        }
    }
    bytes
}

pub(super) fn words<const N: usize>(from: &mut impl Read) -> io::Result<[u64; N]> {
    let mut words = [0; N];
    from.read_exact(bytemuck::cast_slice_mut(&mut words))?;
    Ok(words)
}

pub(super) fn bytes(from: &mut impl Read, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; if count <= LONGEST { count as usize } else { return Err(garbled()) }];
    from.read_exact(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn garbled() -> io::Error {
    io::Error::other("its reply was garbled")
}

/// What follows `TELL_CALL`.
pub(super) fn observation(from: &mut impl Read, call: &Call) -> io::Result<Observation> {
    let [result, buffer, errno, prints, overruns, steps, runs, digest, block] = words(from)?;
    Ok(Observation {
        result: result as i64,
        result_buffer: (buffer as usize).checked_sub(1),
        block: bytes(from, block)?,
        behind: bytes(from, (Snapshot::WORDS * Snapshot::BEHIND) as u64)?,
        sets_errno: errno != 0,
        prints: prints != 0,
        overruns: overruns != 0,
        steps,
        runs,
        digest,
        buffers: call.buffers.iter().map(|sent| bytes(from, sent.bytes.len() as u64)).collect::<Result<_, _>>()?,
    })
}

/// What follows `TELL_END`.
pub(super) fn ending(code: u64) -> Option<Failure> {
    match code {
        0 => None,
        1 => Some(Failure::Hangs),
        3 => Some(Failure::Exits),
        4 => Some(Failure::EatsMemory),
        _ => Some(Failure::Crashes),
    }
}
