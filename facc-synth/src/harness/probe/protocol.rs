//! What the build script and the server say to each other, in native 64-bit words. `c/calls.c` is the other end.

use super::trace::Run;
use crate::ir::{FunctionId, GlobalId};
use crate::spec::Root;
use facc_core::reason::Failure;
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Entry {
    Function(FunctionId),
    /// What callers of this function reach in the product.
    Adapter(FunctionId),
    /// Returns the address of this global.
    Global(GlobalId),
    /// Returns the address of this function.
    Code(FunctionId),
    /// This call of the target's description, in a library that has no functions.
    Engine(usize),
    /// For a call that only peeks, or only makes spaces.
    Nothing,
}

impl Entry {
    /// What gives the address of a global or a function.
    pub fn address(root: Root) -> Option<Entry> {
        match root {
            Root::Global(global) | Root::Entry { global, .. } => Some(Entry::Global(global)),
            Root::Code(function) => Some(Entry::Code(function)),
            Root::Port(_) => None,
        }
    }

    pub fn code(self) -> u64 {
        (match self {
            Entry::Nothing => 0,
            Entry::Function(id) | Entry::Engine(id) => 4 * id + 1,
            Entry::Adapter(id) => 4 * id + 2,
            Entry::Global(id) => 4 * id + 3,
            Entry::Code(id) => 4 * id + 4,
        }) as u64
    }
}

/// Calls are numbered from the start of their sequence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Base {
    /// Of the call that is being made.
    Buffer(usize),
    /// By call and number.
    Space(usize, usize),
    Result(usize),
}

/// From the base, the pointer at each offset of `path` is followed in turn. It is null if one cannot be read.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Address {
    pub base: Base,
    pub path: Vec<i64>,
    pub offset: i64,
}

impl Address {
    pub fn of(base: Base) -> Address {
        Address {
            base,
            path: Vec::new(),
            offset: 0,
        }
    }

    pub fn plus(&self, offset: i64) -> Address {
        Address {
            offset: self.offset + offset,
            ..self.clone()
        }
    }

    /// The word that is stored here.
    pub fn follow(&self) -> Address {
        Address {
            base: self.base,
            path: [&self.path[..], &[self.offset]].concat(),
            offset: 0,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    /// Also a null pointer.
    Integer(i64),
    Float(f64),
    At(Address),
}

/// Memory that is set for the length of one call.
#[derive(Clone, Debug)]
pub(crate) enum Poke {
    /// The low bytes of the value. The call must leave them so.
    Word {
        to: Address,
        value: Value,
        bytes: usize,
    },
    /// One of the call's buffers lies here, and is read back from here.
    Buffer { to: Address, index: usize },
}

/// A look at memory, after the call.
#[derive(Clone, Debug)]
pub(crate) enum Peek {
    /// As many of these as can be read.
    Bytes(Address, usize),
    /// The block from `malloc` that starts here.
    Block(Address),
    /// `facc_fingerprint`, as eight bytes.
    Fingerprint(Address, usize),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Peeked {
    pub address: u64,
    /// The start of the block that holds the address, or zero.
    pub block: u64,
    pub bytes: Vec<u8>,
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
    /// The sizes of blocks of zeros that last to the end of the sequence.
    pub spaces: Vec<usize>,
    pub pokes: Vec<Poke>,
    pub peeks: Vec<Peek>,
    /// How many basic blocks it may run.
    pub budget: u64,
    pub digest: bool,
    /// Whether guards stand aside, so that a patched function is its original.
    pub held: bool,
    /// Asks a traced library what the call touched. These bytes count as read.
    pub traced: Option<Vec<(Address, usize)>>,
}

impl Call {
    pub fn new(entry: Entry, arguments: Vec<Value>, budget: u64) -> Call {
        let (buffers, spaces, pokes, peeks) = Default::default();
        Call {
            entry,
            arguments,
            buffers,
            spaces,
            pokes,
            peeks,
            budget,
            digest: false,
            held: true,
            traced: None,
        }
    }

    pub fn bare(entry: Entry) -> Call {
        Call::new(entry, Vec::new(), 1000)
    }
}

/// A call that returned.
#[derive(Clone, Debug, Default)]
pub(crate) struct Observation {
    pub result: i64,
    /// As they were passed.
    pub arguments: Vec<i64>,
    pub sets_errno: bool,
    pub prints: bool,
    pub overruns: bool,
    /// Whether it changed a word that was poked.
    pub repoints: bool,
    pub steps: u64,
    /// How many transforms adapters ran on the back end, and how many of those on an engine.
    pub runs: u64,
    pub engine_runs: u64,
    pub digest: u64,
    pub trace: Vec<Run>,
    pub peeks: Vec<Peeked>,
    pub buffers: Vec<Vec<u8>>,
}

/// The calls of a sequence that returned, and what stopped the next one.
#[derive(Debug, Default)]
pub(crate) struct Reply {
    pub observations: Vec<Observation>,
    pub failure: Option<Failure>,
}

#[derive(Default)]
struct Request(Vec<u8>);

impl Request {
    fn put(&mut self, words: &[u64]) {
        self.0.extend_from_slice(bytemuck::cast_slice(words));
    }

    fn list<T>(&mut self, items: &[T], mut put: impl FnMut(&mut Request, &T)) {
        self.put(&[items.len() as u64]);
        items.iter().for_each(|item| put(self, item));
    }

    fn address(&mut self, address: &Address) {
        let (kind, call, index) = match address.base {
            Base::Buffer(index) => (1, 0, index),
            Base::Space(call, index) => (2, call, index),
            Base::Result(call) => (3, call, 0),
        };
        self.put(&[kind, call as u64, index as u64, address.offset as u64]);
        self.list(&address.path, |request, offset| {
            request.put(&[*offset as u64])
        });
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Integer(value) => self.put(&[0, *value as u64]),
            Value::Float(value) => self.put(&[0, value.to_bits()]),
            Value::At(address) => self.address(address),
        }
    }

    fn call(&mut self, call: &Call) {
        self.put(&[
            call.entry.code(),
            call.budget,
            call.digest.into(),
            call.held.into(),
            call.traced.is_some().into(),
        ]);
        self.list(&call.spaces, |request, bytes| request.put(&[*bytes as u64]));
        self.list(&call.buffers, |request, buffer| {
            request.put(&[
                buffer.bytes.len() as u64,
                buffer.shift as u64,
                if buffer.poison { 0xFF } else { 0x41 },
            ]);
            request.0.extend_from_slice(&buffer.bytes);
            request.0.resize(request.0.len().next_multiple_of(8), 0);
        });
        self.list(&call.pokes, |request, poke| match poke {
            Poke::Word { to, value, bytes } => {
                request.address(to);
                request.put(&[*bytes as u64]);
                request.value(value);
            }
            Poke::Buffer { to, index } => {
                request.address(to);
                request.put(&[0, *index as u64]);
            }
        });
        self.list(&call.arguments, Request::value);
        self.list(
            call.traced.as_deref().unwrap_or_default(),
            |request, (address, bytes)| {
                request.address(address);
                request.put(&[*bytes as u64]);
            },
        );
        self.list(&call.peeks, |request, peek| {
            let (kind, address, bytes) = match peek {
                Peek::Bytes(address, bytes) => (0, address, *bytes),
                Peek::Block(address) => (1, address, 0),
                Peek::Fingerprint(address, bytes) => (2, address, *bytes),
            };
            request.address(address);
            request.put(&[kind, bytes as u64]);
        });
    }
}

pub(super) fn encode(calls: &[Call]) -> Vec<u8> {
    let mut request = Request::default();
    request.list(calls, Request::call);
    request.0
}

pub(super) fn words<const N: usize>(from: &mut impl Read) -> io::Result<[u64; N]> {
    let mut words = [0; N];
    from.read_exact(bytemuck::cast_slice_mut(&mut words))?;
    Ok(words)
}

pub(super) fn bytes(from: &mut impl Read, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![
        0;
        if count <= LONGEST {
            count as usize
        } else {
            return Err(garbled());
        }
    ];
    from.read_exact(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn garbled() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "its reply was garbled")
}

/// What follows `TELL_CALL`.
pub(super) fn observation(from: &mut impl Read, call: &Call) -> io::Result<Observation> {
    let [
        result,
        errno,
        prints,
        overruns,
        repoints,
        steps,
        runs,
        digest,
    ] = words(from)?;
    let arguments = call
        .arguments
        .iter()
        .map(|_| Ok(words::<1>(from)?[0] as i64))
        .collect::<io::Result<_>>()?;
    let mut trace = Vec::new();
    while let Some(run) = if call.traced.is_some() {
        Run::decode(words(from)?)
    } else {
        None
    } {
        trace.push(run);
    }
    let peeked = |_| {
        let [address, block, count] = words(from)?;
        Ok(Peeked {
            address,
            block,
            bytes: bytes(from, count)?,
        })
    };
    let peeks = call.peeks.iter().map(peeked).collect::<io::Result<_>>()?;
    Ok(Observation {
        result: result as i64,
        arguments,
        sets_errno: errno != 0,
        prints: prints != 0,
        overruns: overruns != 0,
        repoints: repoints != 0,
        steps,
        runs: runs & 0xFFFF_FFFF,
        engine_runs: runs >> 32,
        digest,
        trace,
        peeks,
        buffers: call
            .buffers
            .iter()
            .map(|sent| bytes(from, sent.bytes.len() as u64))
            .collect::<Result<_, _>>()?,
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
