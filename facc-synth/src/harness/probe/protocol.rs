//! What the build script and the server say to each other, in native 64-bit words. The other end is
//! `frontend/c/probe/c/calls.c`.

use super::call::{Address, Base, Buffer, Call, Observation, Peek, Peeked, Poke, Value};
use super::trace::Run;
use crate::spec::Wave;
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

#[derive(Default)]
struct Message(Vec<u8>);

impl Message {
    fn put(&mut self, words: &[u64]) {
        self.0.extend_from_slice(bytemuck::cast_slice(words));
    }

    /// A count, and then each item.
    fn list<T>(&mut self, items: &[T], put: fn(&mut Message, &T)) {
        self.size(&items.len());
        for item in items {
            put(self, item);
        }
    }

    fn size(&mut self, size: &usize) {
        self.put(&[*size as u64]);
    }

    fn offset(&mut self, offset: &i64) {
        self.put(&[*offset as u64]);
    }

    fn address(&mut self, address: &Address) {
        let (kind, call, index) = match address.base {
            Base::Buffer(index) => (1, 0, index),
            Base::Space(call, index) => (2, call, index),
            Base::Result(call) => (3, call, 0),
        };
        self.put(&[kind, call as u64, index as u64, address.offset as u64]);
        self.list(&address.path, Message::offset);
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Integer(value) => self.put(&[0, *value as u64]),
            Value::Float(value) => self.put(&[0, value.to_bits()]),
            Value::At(address) => self.address(address),
        }
    }

    fn buffer(&mut self, buffer: &Buffer) {
        let margin_byte = if buffer.poison { 0xFF } else { 0x41 };
        self.put(&[buffer.bytes.len() as u64, buffer.shift as u64, margin_byte]);
        self.0.extend_from_slice(&buffer.bytes);
        self.0.resize(self.0.len().next_multiple_of(8), 0);
    }

    fn wave(&mut self, &(space, wave, points): &(usize, Wave, usize)) {
        self.put(&[
            space as u64,
            wave.scalar.bytes() as u64,
            wave.entries as u64,
        ]);
        self.put(&[wave.period(points) as u64, wave.bytes(points) as u64]);
    }

    fn poke(&mut self, poke: &Poke) {
        match poke {
            Poke::Word { to, value, bytes } => {
                self.address(to);
                self.size(bytes);
                self.value(value);
            }
            Poke::Buffer { to, index } => {
                self.address(to);
                self.put(&[0, *index as u64]);
            }
        }
    }

    fn peek(&mut self, peek: &Peek) {
        let (kind, address, bytes) = match peek {
            Peek::Bytes(address, bytes) => (0, address, *bytes),
            Peek::Block(address) => (1, address, 0),
            Peek::Fingerprint(address, bytes) => (2, address, *bytes),
        };
        self.address(address);
        self.put(&[kind, bytes as u64]);
    }

    fn stretch(&mut self, (address, bytes): &(Address, usize)) {
        self.address(address);
        self.size(bytes);
    }

    fn call(&mut self, call: &Call) {
        self.put(&[call.entry.code(), call.budget]);
        self.put(&[
            call.digest.into(),
            call.held.into(),
            call.traced.is_some().into(),
        ]);

        self.list(&call.spaces, Message::size);
        self.list(&call.waves, Message::wave);
        self.list(&call.buffers, Message::buffer);
        self.list(&call.pokes, Message::poke);
        self.list(&call.arguments, Message::value);
        self.list(call.traced.as_deref().unwrap_or_default(), Message::stretch);
        self.list(&call.peeks, Message::peek);
    }
}

/// What follows `ASK_RUN`.
pub(super) fn encode(calls: &[Call]) -> Vec<u8> {
    let mut message = Message::default();
    message.list(calls, Message::call);
    message.0
}

pub(super) fn words<const N: usize>(from: &mut impl Read) -> io::Result<[u64; N]> {
    let mut words = [0; N];
    from.read_exact(bytemuck::cast_slice_mut(&mut words))?;
    Ok(words)
}

pub(super) fn bytes(from: &mut impl Read, count: u64) -> io::Result<Vec<u8>> {
    if count > LONGEST {
        return Err(garbled());
    }

    let mut bytes = vec![0; count as usize];
    from.read_exact(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn garbled() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "its reply was garbled")
}

/// What follows `TELL_CALL`.
pub(super) fn observation(from: &mut impl Read, call: &Call) -> io::Result<Observation> {
    let [result, errno, prints, overruns] = words(from)?;
    let [repoints, steps, runs, digest] = words(from)?;
    let mut observation = Observation {
        result: result as i64,
        sets_errno: errno != 0,
        prints: prints != 0,
        overruns: overruns != 0,
        repoints: repoints != 0,
        steps,
        runs: runs & 0xFFFF_FFFF,
        engine_runs: runs >> 32,
        digest,
        ..Observation::default()
    };

    for _ in &call.arguments {
        let [argument] = words(from)?;
        observation.arguments.push(argument as i64);
    }
    if call.traced.is_some() {
        while let Some(run) = Run::decode(words(from)?) {
            observation.trace.push(run);
        }
    }
    for _ in &call.peeks {
        let [address, block, count] = words(from)?;
        observation.peeks.push(Peeked {
            address,
            block,
            bytes: bytes(from, count)?,
        });
    }
    for sent in &call.buffers {
        observation
            .buffers
            .push(bytes(from, sent.bytes.len() as u64)?);
    }
    Ok(observation)
}

/// What follows `TELL_END`.
pub(super) fn ending(code: u64) -> Option<Failure> {
    match code {
        0 => None,
        1 => Some(Failure::Hangs),
        3 => Some(Failure::Exits),
        4 => Some(Failure::EatsMemory),
        5 => Some(Failure::Jumps),
        _ => Some(Failure::Crashes),
    }
}
