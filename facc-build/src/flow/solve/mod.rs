//! Follows samples, pointers and constants from one entry point to a fixed point.
//!
//! Each function is analysed once for each place that calls it. Branches on known constants are
//! folded, so a `printf` behind a flag that nothing sets is not held against the function.

mod access;
mod calls;

use super::effects::{Access, Effects, Input};
use super::ir::{Body, FunctionId, Instruction, Kind, Operand, Program};
use super::memory::{Known, Memory, Object, Pointer, Value};
use super::uses::Uses;
use crate::reason::{Reason, SampleUse};
use std::collections::HashMap;

struct Frame {
    function: FunctionId,
    registers: Vec<Value>,
    reached: Vec<bool>,
    result: Value,
}

struct Solver<'p> {
    program: &'p Program,
    uses: &'p Uses<'p>,
    inputs: &'p [Input],
    frames: Vec<Frame>,
    /// The frame for each call instruction and callee.
    callees: HashMap<(*const Instruction, FunctionId), usize>,
    memory: Memory,
    effects: Effects,
    changed: bool,
    /// Set for the last pass, when the absence of a fact means something.
    settled: bool,
}

/// The instruction being evaluated.
#[derive(Clone, Copy)]
struct Site<'p> {
    frame: usize,
    block: usize,
    instruction: &'p Instruction,
}

pub(crate) fn analyse(uses: &Uses, function: FunctionId, inputs: &[Input]) -> Effects {
    let mut solver = Solver {
        program: uses.program,
        uses,
        inputs,
        frames: Vec::new(),
        callees: HashMap::new(),
        memory: Memory::default(),
        effects: Effects { parameters: vec![Access::default(); inputs.len()], ..Effects::default() },
        changed: true,
        settled: false,
    };
    solver.add_frame(function);
    if solver.body(0).parameters != inputs.len() {
        solver.effects.hazard = Some(Reason::Unfollowed { what: "its way of passing arguments".into(), at: None });
        return solver.effects;
    }
    for (index, input) in inputs.iter().enumerate() {
        solver.frames[0].registers[index] = match input {
            Input::Number => Value::of(Known::Anything),
            Input::Null => Value::of(Known::Exactly(0)),
            Input::Samples | Input::Object => Value::pointer(Pointer::to(Object::Parameter(index))),
        };
    }
    while std::mem::take(&mut solver.changed) {
        solver.pass();
    }
    solver.settled = true;
    solver.pass();
    let kept = solver.memory.reachable(|o| matches!(o, Object::Global(_) | Object::Held(_) | Object::Parameter(_)));
    solver.effects.returns_shared = solver.frames[0].result.pointers.iter().any(|pointer| match pointer.object {
        Object::Parameter(_) => false,
        Object::Heap { aligned, .. } => aligned || kept.contains(&pointer.object),
        _ => true,
    });
    solver.effects
}

impl<'p> Solver<'p> {
    fn add_frame(&mut self, function: FunctionId) -> usize {
        self.frames.push(Frame { function, registers: Vec::new(), reached: Vec::new(), result: Value::default() });
        let id = self.frames.len() - 1;
        let body = self.body(id);
        self.frames[id].registers = vec![Value::default(); body.registers];
        self.frames[id].reached = (0..body.blocks.len()).map(|block| block == 0).collect();
        self.changed = true;
        id
    }

    fn body(&self, frame: usize) -> &'p Body {
        self.program.functions[self.frames[frame].function].body.as_ref().expect("only definitions get a frame")
    }

    fn pass(&mut self) {
        let mut frame = 0;
        while frame < self.frames.len() {
            for (block, contents) in self.body(frame).blocks.iter().enumerate() {
                if !self.frames[frame].reached[block] {
                    continue;
                }
                for instruction in &contents.instructions {
                    let value = self.evaluate(Site { frame, block, instruction });
                    if let Some(result) = instruction.result {
                        self.changed |= self.frames[frame].registers[result].join(&value);
                    }
                }
            }
            frame += 1;
        }
    }

    fn operand(&self, site: Site, position: usize) -> Value {
        match site.instruction.operands.get(position) {
            Some(Operand::Register(register)) => self.frames[site.frame].registers[*register].clone(),
            Some(Operand::Int(value)) => Value::of(Known::Exactly(*value)),
            Some(Operand::Global(id)) => Value::pointer(Pointer::to(Object::Global(*id))),
            Some(Operand::Function(id)) => Value::pointer(Pointer::to(Object::Function(*id))),
            Some(Operand::Constant) | None => Value::of(Known::Anything),
        }
    }

    /// The join of the operands from this position on.
    fn joined(&self, site: Site, from: usize) -> Value {
        let mut all = Value::default();
        for position in from..site.instruction.operands.len() {
            all.join(&self.operand(site, position));
        }
        all
    }

    fn evaluate(&mut self, site: Site<'p>) -> Value {
        let number = |sample: bool| Value { sample, ..Value::of(Known::Anything) };
        let (first, second) = (self.operand(site, 0), self.operand(site, 1));
        match &site.instruction.kind {
            Kind::Sum => number(self.sum(&first, &second)),
            Kind::Product => number(self.product(first.sample, second.sample)),
            Kind::Quotient => {
                self.forbid(site, second.sample, SampleUse::Divisor);
                number(first.sample)
            }
            Kind::Merge if site.instruction.operands.len() == 1 => first,
            Kind::Merge => self.joined(site, 0),
            Kind::Address { steps, .. } => {
                self.forbid(site, self.joined(site, 0).sample, SampleUse::Index);
                let moved = first.pointers.iter().map(|pointer| steps.iter().fold(*pointer, |at, step| at.step(*step)));
                let known = if matches!(first.known, Known::Exactly(_)) { Known::Anything } else { first.known };
                Value { sample: false, known, pointers: moved.collect() }
            }
            Kind::Load { bytes, wide, volatile, .. } => {
                self.check_address(site, &first, *volatile);
                self.load(site, &first, *bytes, *wide)
            }
            Kind::Store { bytes, volatile } => {
                self.check_address(site, &second, *volatile);
                self.store(site, &second, *bytes, &first);
                Value::default()
            }
            Kind::Alloca { .. } => {
                self.forbid(site, first.sample, SampleUse::Index);
                Value::pointer(Pointer::to(Object::Stack(site.frame, site.instruction.result.unwrap_or(0))))
            }
            Kind::Resize if matches!(first.known, Known::Unset | Known::Exactly(0 | 1)) => first,
            Kind::Resize | Kind::Integer => {
                let all = self.joined(site, 0);
                self.forbid(site, all.sample, SampleUse::Bits);
                let pointers = all.pointers.iter().map(|pointer| Pointer::anywhere(pointer.object)).collect();
                Value { sample: false, known: Known::Anything, pointers }
            }
            Kind::Select => {
                self.forbid(site, first.sample, SampleUse::Branch);
                self.joined(site, 1)
            }
            Kind::Compare { equal } => {
                self.forbid(site, first.sample || second.sample, SampleUse::Branch);
                Value::of(compare(*equal, first.known, second.known))
            }
            // The guard turns away samples that are not finite or could overflow.
            Kind::NanTest => number(false),
            Kind::Call => self.call(site, &first),
            Kind::Branch | Kind::Switch => {
                self.forbid(site, first.sample, SampleUse::Branch);
                self.branch(site, first.known);
                Value::default()
            }
            Kind::Return => {
                self.changed |= self.frames[site.frame].result.join(&first);
                Value::default()
            }
            Kind::Unreachable => Value::default(),
            Kind::Opaque(what) => {
                self.unfollowed(site, what);
                number(false)
            }
        }
    }

    fn sum(&mut self, a: &Value, b: &Value) -> bool {
        let is_offset = |value: &Value| !value.sample && value.known != Known::Exactly(0);
        self.effects.mixes |= a.sample && b.sample;
        self.effects.maybe_nonlinear |= self.settled && (a.sample || b.sample) && (is_offset(a) || is_offset(b));
        a.sample || b.sample
    }

    fn product(&mut self, a: bool, b: bool) -> bool {
        self.effects.maybe_nonlinear |= a && b;
        a || b
    }

    fn branch(&mut self, site: Site, condition: Known) {
        let successors = &self.body(site.frame).blocks[site.block].successors;
        let taken = match (&site.instruction.kind, condition) {
            (_, Known::Unset) => &[],
            (Kind::Branch, Known::Exactly(0)) => &successors[1..],
            (Kind::Branch, Known::Exactly(_)) => &successors[..1],
            _ => &successors[..],
        };
        for block in taken {
            self.changed |= !std::mem::replace(&mut self.frames[site.frame].reached[*block], true);
        }
    }

    fn location(&self, site: Site) -> Option<crate::reason::Location> {
        self.program.location(self.frames[site.frame].function, site.instruction)
    }

    fn forbid(&mut self, site: Site, sample: bool, how: SampleUse) {
        if sample {
            self.object(Reason::DependsOnSamples { how, at: self.location(site) });
        }
    }

    fn object(&mut self, reason: Reason) {
        self.effects.objection.get_or_insert(reason);
    }

    fn unfollowed(&mut self, site: Site, what: &str) {
        let reason = Reason::Unfollowed { what: what.into(), at: self.location(site) };
        self.effects.hazard.get_or_insert(reason);
    }
}

fn compare(equal: Option<bool>, a: Known, b: Known) -> Known {
    let same = match (a, b) {
        (Known::Unset, _) | (_, Known::Unset) => return Known::Unset,
        (Known::Exactly(a), Known::Exactly(b)) => Some(a == b),
        (Known::NotNull, Known::Exactly(0)) | (Known::Exactly(0), Known::NotNull) => Some(false),
        _ => None,
    };
    same.zip(equal).map_or(Known::Anything, |(same, equal)| Known::Exactly(i64::from(same == equal)))
}
