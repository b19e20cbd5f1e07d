//! Addresses in a normal form, so that `&a[i].im` and `&(&a[i].re)[1]` can be seen to be the same.

use crate::ir::{Body, Kind, Operand};

/// The address `base + offset`, plus each index times its scale. Offsets and scales are in bytes.
pub(super) struct Address {
    pub base: Operand,
    pub offset: i64,
    /// The indices that are not constants, each with its scale.
    pub indices: Vec<(Operand, i64)>,
}

impl Address {
    /// Follows a pointer back through all the offsets and casts that it was computed by.
    pub fn of(body: &Body, pointer: Operand) -> Address {
        let mut address = Address {
            base: pointer,
            offset: 0,
            indices: Vec::new(),
        };
        while let Some(step) = body.definition(address.base) {
            match &step.kind {
                Kind::Copy => {}
                Kind::Address { offset, scales, .. } => {
                    address.offset = address.offset.wrapping_add(*offset as i64);
                    for (index, scale) in step.operands[1..].iter().zip(scales).rev() {
                        address.add_index(*index, *scale as i64);
                    }
                }
                _ => break,
            }
            address.base = step.operands[0];
        }
        address
    }

    fn add_index(&mut self, index: Operand, scale: i64) {
        match index {
            Operand::Int(count) => {
                self.offset = self.offset.wrapping_add(count.wrapping_mul(scale))
            }
            _ => self.indices.push((index, scale)),
        }
    }

    /// Its distance from its base, if that is a constant.
    pub fn constant_offset(&self) -> Option<u64> {
        if self.indices.is_empty() {
            Some(self.offset as u64)
        } else {
            None
        }
    }
}
