//! Evaluates one instruction, by handing it to the module that knows its kind.

use super::{ENTRY, Site, Solver};
use crate::analysis::known::Known;
use crate::analysis::memory::{Object, Pointer, Value};
use crate::ir::{Kind, Operand, Step};
use facc_core::reason::SampleUse;

impl<'p> Solver<'p> {
    /// The value of the operand at this position. One that is missing may be any number.
    pub(super) fn operand(&self, site: Site, position: usize) -> Value {
        match site.instruction.operands.get(position) {
            Some(Operand::Register(register)) => {
                self.frames[site.frame].registers[*register].clone()
            }
            Some(Operand::Int(value)) => Value::of(Known::Exactly(*value)),
            Some(Operand::Global(id)) => Value::pointer(Pointer::to(Object::Global(*id))),
            Some(Operand::Function(id)) => Value::pointer(Pointer::to(Object::Function(*id))),
            Some(Operand::Float(0)) => Value::of(Known::Exactly(0)),
            Some(Operand::Float(_) | Operand::Literal(_) | Operand::Constant) | None => {
                Value::unknown()
            }
        }
    }

    /// A value that covers all operands from the position `start` on.
    pub(super) fn operands_from(&self, site: Site, start: usize) -> Value {
        let mut all = Value::default();
        let operands = &site.instruction.operands[..];
        let mut position = start;
        while position < operands.len() {
            match operands[position] {
                Operand::Register(index) => all.join(&self.frames[site.frame].registers[index]),
                _ => all.join(&self.operand(site, position)),
            };
            position += 1;
        }
        all
    }

    /// Records the effects of an instruction, and returns its result.
    pub(super) fn evaluate(&mut self, site: Site<'p>) -> Value {
        let first = self.operand(site, 0);
        match &site.instruction.kind {
            &Kind::Float {
                operation,
                bits,
                lanes,
            } => self.float(site, operation, bits, lanes, first, self.operand(site, 1)),
            &Kind::Integer {
                operation,
                bits,
                lanes,
            } => self.integer(site, operation, bits, lanes, first, self.operand(site, 1)),
            &Kind::Convert {
                conversion,
                from,
                to,
            } => self.convert(site, conversion, from, to, first),
            &Kind::Compare(predicate, compared) => {
                self.compare(site, predicate, compared, first, self.operand(site, 1))
            }
            Kind::Copy => first,
            Kind::Phi(blocks) => self.phi(site, blocks),
            Kind::Rearrange => Value {
                known: Known::Anything,
                ..self.operands_from(site, 0)
            },
            Kind::FromAddresses => self.constant_of_addresses(site),
            Kind::Select => self.select(site, first),
            Kind::Address { steps, .. } => self.offset(site, first, steps),
            Kind::Load(transfer) => self.load_instruction(site, &first, transfer),
            Kind::Store(transfer) => {
                self.store_instruction(site, &first, &self.operand(site, 1), transfer);
                Value::default()
            }
            Kind::Alloca { .. } => self.alloca(site, &first),
            Kind::Call => self.call(site, &first),
            Kind::Branch | Kind::Switch => {
                self.check_condition(site, &first);
                self.branch(site, first.known);
                Value::default()
            }
            Kind::Return => {
                self.return_value(site, &first);
                Value::default()
            }
            Kind::Unreachable => Value::default(),
            Kind::Opaque(what) => {
                self.cannot_follow(site, what);
                Value::unknown()
            }
        }
    }

    /// The address of a member or an element. It points into the same objects as its base.
    fn offset(&mut self, site: Site, base: Value, steps: &[Step]) -> Value {
        let indices = self.operands_from(site, 1);
        if base.sample || indices.sample {
            self.misuses_sample(site, SampleUse::Index);
        }
        self.forbid_address(site, &indices);

        let mut pointers = base.pointers;
        for pointer in &mut pointers {
            for step in steps {
                *pointer = pointer.step(*step);
            }
        }
        // An offset from null need not be null.
        let known = match base.known {
            Known::Exactly(_) => Known::Anything,
            other => other,
        };
        Value {
            pointers,
            ..Value::of(known)
        }
    }

    fn alloca(&mut self, site: Site, count: &Value) -> Value {
        if count.sample {
            self.misuses_sample(site, SampleUse::Index);
        }
        let register = site.instruction.result.unwrap_or(0);
        Value::pointer(Pointer::to(Object::Stack(site.frame, register)))
    }

    /// An adapter must return what the original would have, so the entry point's result may depend neither on the
    /// samples nor on where they lie.
    fn return_value(&mut self, site: Site, value: &Value) {
        if site.frame == ENTRY {
            if value.sample {
                self.misuses_sample(site, SampleUse::Result);
            }
            self.forbid_address(site, value);
        }
        if self.frames[site.frame].result.join(value) {
            self.result_has_grown(site.frame);
        }
    }
}
