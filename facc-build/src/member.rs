//! The parts of a plan that a guard reads.

use crate::scan::{Scalar, Slot, Type};

/// A plan as its constructor left it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Snapshot {
    pub block: Vec<u8>,
    /// For each of the block's first words, `BEHIND` bytes of what it points to, or all ones.
    pub behind: Vec<u8>,
}

impl Snapshot {
    /// As in `probe/c/probe.h`.
    pub const WORDS: usize = 32;
    pub const BEHIND: usize = 32;
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Member {
    /// In bytes, from the start of the plan, or from where the pointer at `via` points.
    pub offset: usize,
    pub via: Option<usize>,
    pub slot: Slot,
    /// Set for an entry of a table, whose value changes with the size.
    pub sign_only: bool,
}

impl Member {
    /// A pointer counts as 0 or 1, and a float as the bits of a double, or as its sign.
    pub fn read(&self, plan: &Snapshot) -> Option<i64> {
        let memory = match self.via {
            None => &plan.block[..],
            Some(pointer) => plan.behind.chunks(Snapshot::BEHIND).nth(pointer / 8)?,
        };
        let unsigned = |bytes: usize| {
            let mut word = [0; 8];
            let place = if cfg!(target_endian = "little") { 0..bytes } else { 8 - bytes..8 };
            word[place].copy_from_slice(memory.get(self.offset..self.offset + bytes)?);
            Some(i64::from_ne_bytes(word))
        };
        let float = |value: f64| match self.sign_only {
            true => (1e-9..=2.0).contains(&value.abs()).then(|| value.signum() as i64),
            false => Some(value.to_bits() as i64),
        };
        match &self.slot.kind {
            Type::Integer(integer) => {
                let spare = if integer.signed { 64 - 8 * integer.bytes } else { 0 };
                Some(unsigned(integer.bytes)? << spare >> spare)
            }
            Type::Float(Scalar::F32) => float(f32::from_bits(unsigned(4)? as u32).into()),
            Type::Float(Scalar::F64) => float(f64::from_bits(unsigned(8)? as u64)),
            Type::Pointer(_) => Some((unsigned(size_of::<usize>())? != 0).into()),
            _ => None,
        }
    }
}
