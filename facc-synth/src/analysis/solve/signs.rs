//! Vector code negates floats by `xor` with a mask of sign bits, as in `_mm_xor_ps(x, _mm_set1_ps(-0.0f))`.
//!
//! That is the one operation on the bits of a float sample that is no objection. The mask is followed back to the
//! constants that it is made of, and may have no bit set but the highest of each 32. In a `double`, the lower of those
//! changes the number by less than 2^-20 of itself whatever its value, which the experiments measure like rounding.

use super::{FrameId, Site, Solver};
use crate::analysis::effects::Integers;
use crate::analysis::memory::{Object, Value};
use crate::ir::library::Model;
use crate::ir::{Conversion, Instruction, IntegerOperation, Kind, Operand, sign_masks};
use facc_core::reason::{Location, Reason, SampleUse};
use std::collections::{BTreeMap, HashSet};

/// Something in a frame that goes into a mask.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    /// A value, with the width of its lanes.
    Value(FrameId, Operand, u64),
    /// What an address points to.
    Memory(FrameId, Operand),
    Unknown,
}

/// What the last pass collects, so that the masks can be checked after it.
#[derive(Default)]
pub(super) struct Masks {
    /// Each mask, with the place of its `xor`.
    used: Vec<(Part, Option<Location>)>,
    /// All that is written to each local variable that lies in memory.
    locals: BTreeMap<Object, Vec<Part>>,
}

impl Solver<'_> {
    /// The result of `xor` on a float sample and something else, or `None` if the operands are not such.
    pub(super) fn flip_signs(
        &mut self,
        site: Site,
        bits: u64,
        a: &Value,
        b: &Value,
    ) -> Option<Value> {
        let has_floats = self.given.integers == Integers::Nothing;
        if !has_floats || a.sample == b.sample || a.is_address || b.is_address {
            return None;
        }

        if self.settled {
            let mask = site.instruction.operands[usize::from(a.sample)];
            let used = (Part::Value(site.frame, mask, bits), self.location(site));
            self.masks.used.push(used);
        }
        Some(a.clone().joined(b).number())
    }

    /// Notes what an instruction writes to a local variable, which may be a mask.
    pub(super) fn note_local_write(&mut self, site: Site, local: Object) {
        if !self.settled {
            return;
        }
        let instruction = site.instruction;
        let model = self.program.model_of(instruction);
        let written = match (&instruction.kind, model, &instruction.operands[..]) {
            (Kind::Store(store), _, &[value, _]) => Part::Value(site.frame, value, store.lane_bits),
            (_, Some(Model::Copy), &[_, _, source, ..]) => Part::Memory(site.frame, source),
            (_, Some(Model::Fill), [_, _, Operand::Int(0), ..]) => return,
            _ => Part::Unknown,
        };
        self.masks.locals.entry(local).or_default().push(written);
    }

    /// Objects to the first mask that may have other bits than signs.
    pub(super) fn check_masks(&mut self) {
        let mut seen = HashSet::new();
        for (mask, at) in std::mem::take(&mut self.masks.used) {
            let mut pending = vec![mask];
            while let Some(part) = pending.pop() {
                if !seen.insert(part) {
                    continue;
                }
                let Some(sources) = self.sources_of(part) else {
                    let how = SampleUse::Bits;
                    return self.add_objection(Reason::DependsOnSamples { how, at });
                };
                pending.extend(sources);
            }
        }
    }

    /// The parts that must be sign masks for this one to be. `None` if it may have other bits in any case.
    fn sources_of(&self, part: Part) -> Option<Vec<Part>> {
        let (frame, value, bits) = match part {
            // Narrower lanes could be shuffled to other places.
            Part::Value(frame, value, bits @ (32 | 64)) => (frame, value, bits),
            Part::Memory(frame, address) => return self.contents(frame, address),
            _ => return None,
        };

        let body = self.body(frame);
        match value {
            // A vector is built up from an undefined one.
            Operand::Constant => Some(Vec::new()),
            Operand::Register(index) if index < body.parameters => {
                self.arguments_for(frame, index, bits)
            }
            Operand::Register(_) => self.inputs_of(frame, body.definition(value)?, bits),
            constant => sign_masks::is_lane(constant, bits).then(Vec::new),
        }
    }

    /// What each caller passes for the parameter at `index`.
    fn arguments_for(&self, frame: FrameId, index: usize, bits: u64) -> Option<Vec<Part>> {
        let callee = &self.frames[frame];
        let argument = *callee.call?.operands.get(index + 1)?;
        let callers = callee.callers.iter();
        Some(
            callers
                .map(|&(caller, _)| Part::Value(caller, argument, bits))
                .collect(),
        )
    }

    /// What the result of an instruction is made of.
    fn inputs_of(&self, frame: FrameId, source: &Instruction, mut bits: u64) -> Option<Vec<Part>> {
        use IntegerOperation::{Or, Xor};
        let values = match (&source.kind, &source.operands[..]) {
            (Kind::Copy | Kind::Phi(_), values) | (Kind::Select, [_, values @ ..]) => values,
            // The last operand says which lanes move.
            (Kind::Rearrange, [values @ .., _]) if !values.is_empty() => values,
            (kind, values) if matches!(kind.integer_operation(), Some(Or | Xor)) => values,
            (
                &Kind::Convert {
                    conversion: Conversion::Reinterpret,
                    from,
                    ..
                },
                values,
            ) => {
                bits = from;
                values
            }
            (Kind::Load(_), &[address]) => return Some(vec![Part::Memory(frame, address)]),
            (Kind::Call, _) => return self.results_of(frame, source, bits),
            _ => return None,
        };
        Some(
            values
                .iter()
                .map(|it| Part::Value(frame, *it, bits))
                .collect(),
        )
    }

    /// What was written where an address points to. A global must be constant, and hold nothing but sign masks.
    fn contents(&self, frame: FrameId, address: Operand) -> Option<Vec<Part>> {
        let objects = match address {
            Operand::Global(id) => vec![Object::Global(id)],
            Operand::Register(register) => {
                self.frames[frame].registers[register].objects().collect()
            }
            _ => return None,
        };

        let mut written = Vec::new();
        for object in &objects {
            match *object {
                Object::Global(id)
                    if self.uses.is_constant(id) && self.program.globals[id].is_sign_mask => {}
                Object::Stack(..) => written.extend(self.masks.locals.get(object)?),
                _ => return None,
            }
        }
        (!objects.is_empty()).then_some(written)
    }

    /// The values that a call may return.
    fn results_of(&self, caller: FrameId, call: &Instruction, bits: u64) -> Option<Vec<Part>> {
        let callee = call.callee()?;
        let frame = self.entered_frame(caller, call, callee)?;
        let results = self.uses.results(callee).into_iter();
        Some(
            results
                .map(|(_, value)| Part::Value(frame, value, bits))
                .collect(),
        )
    }
}
