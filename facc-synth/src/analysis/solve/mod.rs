//! Follows samples, pointers and constants from one entry point to a fixed point.
//!
//! Each function is analysed once for each place that calls it. Branches on known constants are
//! folded, so a `printf` behind a flag that nothing sets is not held against the function.

mod access;
mod addresses;
mod calls;
mod logging;
mod numbers;

use super::effects::{Access, Assumptions, Effects, Holds, Integers};
use super::known::{Known, Points};
use super::log::Via;
use super::memory::{Memory, Object, Pointer, Value};
use super::uses::Uses;
use crate::ir::{BlockId, Body, FunctionId, Instruction, Kind, Operand, Program};
use facc_core::config::MAX_POINTS;
use facc_core::reason::{Location, Reason, SampleUse};
use std::collections::HashMap;

/// Loops within loops, or a function that calls itself.
const NESTED: usize = 2;
/// The work after which an analysis is given up: one that has found a fault already, and any other.
const PATIENCE: [u64; 2] = [400_000, 4_000_000];

/// How a block is reached.
#[derive(Clone, Default)]
struct Arrival {
    from: Vec<BlockId>,
    /// Whether a sample decides if it runs, and whether one decides where it is reached from.
    is_optional: bool,
    is_chosen: bool,
}

struct Frame<'p> {
    /// How many loops its callers are in, up to `NESTED`.
    loops: usize,
    /// The frame that first called it.
    caller: usize,
    call: Option<&'p Instruction>,
    /// For a function of the standard library, the place in the sources that led to it.
    place: Option<Location>,
    function: FunctionId,
    registers: Vec<Value>,
    arrivals: Vec<Arrival>,
    result: Value,
}

struct Solver<'p> {
    program: &'p Program,
    uses: &'p Uses<'p>,
    given: &'p Assumptions,
    points: Points,
    frames: Vec<Frame<'p>>,
    /// The frame for each call instruction and callee, and for a template, the calling frame.
    callees: HashMap<(*const Instruction, FunctionId, usize), usize>,
    memory: Memory,
    /// The length of each block that is allocated, by frame and register.
    lengths: HashMap<(usize, usize), Known>,
    /// Whether it may print at all, and the first place at which it leaves work for the end of the program.
    calls_print: bool,
    at_exit: Option<Option<Location>>,
    effects: Effects,
    changed: bool,
    /// Set for the last pass, when the absence of a fact means something.
    settled: bool,
    /// Counts the instructions that were evaluated, and the pointers that they handled.
    work: u64,
}

/// The instruction being evaluated.
#[derive(Clone, Copy)]
struct Site<'p> {
    frame: usize,
    block: usize,
    instruction: &'p Instruction,
}

pub(crate) fn analyse(uses: &Uses, function: FunctionId, given: &Assumptions) -> Effects {
    let mut solver = Solver {
        program: uses.program,
        uses,
        given,
        points: given.points.clone().unwrap_or(1..=MAX_POINTS as i64),
        frames: Vec::new(),
        lengths: HashMap::new(),
        calls_print: false,
        at_exit: None,
        callees: HashMap::new(),
        memory: Memory::default(),
        effects: Effects {
            inputs: vec![Access::default(); given.inputs.len()],
            ..Effects::default()
        },
        changed: true,
        settled: false,
        work: 0,
    };
    solver.add_frame(function);
    if !solver.pass_arguments() {
        solver.effects.hazard = Some(Reason::Unfollowed {
            what: "its way of passing arguments".into(),
            at: None,
        });
        return solver.effects;
    }
    while std::mem::take(&mut solver.changed) {
        solver.pass();
        if solver.is_spent() {
            let Effects {
                hazard, objection, ..
            } = solver.effects.clone();
            return Effects {
                hazard: hazard.or(objection).or(Some(Reason::TooLarge)),
                unfinished: true,
                prints: true,
                ..solver.effects
            };
        }
    }
    solver.settled = true;
    solver.start_log();
    solver.pass();
    solver.judge_results();
    solver.log_escapes();
    if let Some(at) = solver.at_exit.take().filter(|_| solver.calls_print) {
        solver.object(Reason::Effect {
            what: "leaves something to be printed at the end of the program",
            at,
        });
    }
    solver.effects.work = solver.work;
    let stored = solver.memory.pointers().filter_map(|to| {
        if let Object::Function(id) = to.object {
            Some(id)
        } else {
            None
        }
    });
    solver.effects.code = stored.collect();
    solver.effects.lends = solver
        .memory
        .pointers()
        .any(|to| matches!(to.object, Object::Global(id) if !uses.is_constant(id)));
    solver.effects
}

impl<'p> Solver<'p> {
    fn input(&self, index: usize) -> Value {
        let pointer = Value::pointer(Pointer::to(Object::Parameter(index)));
        match self.given.inputs[index].holds {
            Holds::Number => Value::of(Known::Anything),
            Holds::Exactly(value) => Value::of(Known::Exactly(value)),
            Holds::Size(size) => Value::of(size),
            Holds::End => Value::pointer(Pointer::anywhere(Object::Parameter(index - 1))),
            Holds::Inline => Value {
                sample: true,
                direct: true,
                ..Value::of(Known::Anything)
            },
            _ if self.given.inputs[index].optional => Value {
                known: Known::Anything,
                ..pointer
            },
            _ => pointer,
        }
    }

    /// A large struct arrives as a pointer, a small one as its words, and a struct result as a pointer before all others.
    fn pass_arguments(&mut self) -> bool {
        let parameters = self
            .given
            .inputs
            .iter()
            .take_while(|input| input.within.is_none())
            .count();
        let Some(mut spare) = self.body(0).parameters.checked_sub(parameters) else {
            return false;
        };
        let is_double =
            |index: &usize| matches!(self.given.inputs[*index].holds, Holds::Struct(9..=16));
        let mut values = Vec::new();
        if spare == (0..parameters).filter(is_double).count() + 1 {
            values.push(Value::pointer(Pointer::to(Object::Stack(0, 0))));
            spare -= 1;
        }
        let words = |index: usize| if spare > 0 && is_double(&index) { 2 } else { 1 };
        for (index, words) in (0..parameters)
            .map(|index| (index, words(index)))
            .collect::<Vec<_>>()
        {
            for word in 0..words {
                values.push(match self.given.inputs[index].holds {
                    Holds::Struct(..=16) => {
                        self.load_input(index, (8 * word, 8 * word + 8), Some(Via::Unknown))
                    }
                    _ => self.input(index),
                });
            }
        }
        let fits = values.len() == self.body(0).parameters;
        self.frames[0]
            .registers
            .iter_mut()
            .zip(values)
            .for_each(|(register, value)| *register = value);
        fits
    }

    /// What is returned, or left in an outlet, must be new blocks that nothing else keeps.
    fn judge_results(&mut self) {
        let is_outlet = |object: &Object| matches!(object, Object::Parameter(i) if self.given.inputs[*i].holds == Holds::Outlet);
        let lasts = |object: &Object| object.area().is_some();
        let kept = self
            .memory
            .reachable(|object| lasts(object) && !is_outlet(object));
        let returned: Vec<Object> = self.frames[0]
            .result
            .pointers
            .iter()
            .map(|pointer| pointer.object)
            .collect();
        let is_fresh = |object: &Object| {
            matches!(object, Object::Heap { aligned: false, .. }) && !kept.contains(object)
        };
        let handed = self
            .memory
            .reachable(|object| is_outlet(object) || returned.contains(object) && !lasts(object));
        self.effects.returns_shared = !handed
            .iter()
            .all(|object| is_fresh(object) || is_outlet(object))
            || !returned
                .iter()
                .all(|object| is_fresh(object) || matches!(object, Object::Parameter(_)));
        for object in handed.iter().chain(&returned) {
            if let Object::Heap {
                frame, register, ..
            } = *object
            {
                self.effects.handed_bytes.push(
                    self.lengths
                        .get(&(frame, register))
                        .copied()
                        .unwrap_or(Known::Anything),
                );
            }
        }
        for object in returned {
            if let Object::Parameter(index) | Object::Behind(index, _) = object {
                self.effects.inputs[index].returned = true;
            }
        }
    }

    fn add_frame(&mut self, function: FunctionId) -> usize {
        self.frames.push(Frame {
            loops: 0,
            caller: 0,
            call: None,
            place: None,
            function,
            registers: Vec::new(),
            arrivals: Vec::new(),
            result: Value::default(),
        });
        let id = self.frames.len() - 1;
        let body = self.body(id);
        self.frames[id].registers = vec![Value::default(); body.registers];
        self.frames[id].arrivals = vec![Arrival::default(); body.blocks.len()];
        self.changed = true;
        id
    }

    fn body(&self, frame: usize) -> &'p Body {
        self.program.functions[self.frames[frame].function]
            .body
            .as_ref()
            .expect("only definitions get a frame")
    }

    fn is_spent(&self) -> bool {
        let is_clean = self.effects.hazard.is_none() && self.effects.objection.is_none();
        let is_decided = self.given.is_safe_or_nothing && self.effects.hazard.is_some();
        !self.settled && (is_decided || self.work > PATIENCE[usize::from(is_clean)])
    }

    fn pass(&mut self) {
        let mut frame = 0;
        while frame < self.frames.len() && !self.is_spent() {
            for (block, contents) in self.body(frame).blocks.iter().enumerate() {
                if block != 0 && self.frames[frame].arrivals[block].from.is_empty() {
                    continue;
                }
                for instruction in &contents.instructions {
                    let site = Site {
                        frame,
                        block,
                        instruction,
                    };
                    let value = self.evaluate(site);
                    self.log_use(site);
                    self.work += 1 + value.pointers.len() as u64;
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
            Some(Operand::Register(register)) => {
                self.frames[site.frame].registers[*register].clone()
            }
            Some(Operand::Int(value)) => Value::of(Known::Exactly(*value)),
            Some(Operand::Global(id)) => Value::pointer(Pointer::to(Object::Global(*id))),
            Some(Operand::Function(id)) => Value::pointer(Pointer::to(Object::Function(*id))),
            Some(Operand::Float(0)) => Value::of(Known::Exactly(0)),
            Some(Operand::Float(_) | Operand::Literal(_) | Operand::Constant) | None => {
                Value::of(Known::Anything)
            }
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
        let (first, second) = (self.operand(site, 0), self.operand(site, 1));
        match &site.instruction.kind {
            Kind::Float {
                operation,
                bits,
                lanes,
            } => self.float(site, *operation, *bits, *lanes, first, second),
            Kind::Integer {
                operation,
                bits,
                lanes,
            } => self.integer(site, *operation, *bits, *lanes, first, second),
            Kind::Convert {
                conversion,
                from,
                to,
            } => self.convert(site, *conversion, *from, *to, first),
            Kind::Compare(predicate, compared) => {
                self.compare(site, *predicate, *compared, first, second)
            }
            Kind::Copy => first,
            Kind::Phi(blocks) => {
                let value = self.phi(site, blocks);
                site.instruction
                    .operands
                    .iter()
                    .for_each(|operand| self.note_kept(site, *operand, value.sample));
                value
            }
            Kind::Rearrange => Value {
                known: Known::Anything,
                ..self.joined(site, 0)
            },
            Kind::FromAddresses => self.constant_of_addresses(site),
            Kind::Select => self.select(site, first),
            Kind::Address { steps, .. } => {
                let indices = self.joined(site, 1);
                self.forbid(site, first.sample || indices.sample, SampleUse::Index);
                self.forbid_address(site, &indices);
                let moved = first
                    .pointers
                    .iter()
                    .map(|pointer| steps.iter().fold(*pointer, |at, step| at.step(*step)));
                let known = if matches!(first.known, Known::Exactly(_)) {
                    Known::Anything
                } else {
                    first.known
                };
                Value {
                    pointers: moved.collect(),
                    ..Value::of(known)
                }
            }
            Kind::Load(transfer) => {
                self.check_address(site, &first, transfer);
                transfer
                    .float
                    .iter()
                    .for_each(|width| self.note_floats(&first, *width));
                let is_whole_sample = self.given.integers == Integers::FixedPoint
                    && transfer.bytes == self.given.sample_bytes;
                let via = match transfer.member {
                    _ if !transfer.pointer => transfer.wide.then_some(Via::Integer),
                    member => Some(member.map_or(Via::Unknown, Via::Member)),
                };
                self.load(
                    site,
                    &first,
                    transfer.bytes,
                    via,
                    transfer.float.is_some() || is_whole_sample,
                )
            }
            Kind::Store(transfer) => {
                self.check_address(site, &second, transfer);
                if let (true, Some(bytes)) = (first.sample, transfer.float) {
                    self.effects.widest_kept = self.effects.widest_kept.max(8 * bytes);
                }
                self.store(site, &second, transfer.bytes, &first);
                Value::default()
            }
            Kind::Alloca { .. } => {
                self.forbid(site, first.sample, SampleUse::Index);
                Value::pointer(Pointer::to(Object::Stack(
                    site.frame,
                    site.instruction.result.unwrap_or(0),
                )))
            }
            Kind::Call => {
                // One that may throw ends its block.
                let last = self.body(site.frame).blocks[site.block].instructions.last();
                if last.is_some_and(|last| std::ptr::eq(last, site.instruction)) {
                    self.branch(site, Known::Anything);
                }
                self.call(site, &first)
            }
            Kind::Branch | Kind::Switch => {
                self.check_condition(site, &first);
                self.branch(site, first.known);
                Value::default()
            }
            Kind::Return => {
                if site.frame == 0 {
                    self.forbid(site, first.sample, SampleUse::Result);
                    self.forbid_address(site, &first);
                }
                self.changed |= self.frames[site.frame].result.join(&first);
                Value::default()
            }
            Kind::Unreachable => Value::default(),
            Kind::Opaque(what) => {
                self.unfollowed(site, what);
                Value::of(Known::Anything)
            }
        }
    }

    /// Only the ways in that can be taken count.
    fn phi(&self, site: Site, blocks: &[BlockId]) -> Value {
        let (arrival, mut value) = (
            &self.frames[site.frame].arrivals[site.block],
            Value::default(),
        );
        for (position, block) in blocks.iter().enumerate() {
            if arrival.from.contains(block) {
                value.join(&self.operand(site, position));
            }
        }
        // A loop's counter would take one more pass to come to the same.
        if blocks.iter().any(|block| *block >= site.block)
            && !matches!(value.known, Known::Unset | Known::NotNull)
        {
            value.known = Known::Anything;
        }
        if arrival.is_chosen {
            Value {
                sample: true,
                direct: true,
                known: Known::Anything,
                ..value
            }
        } else {
            value
        }
    }

    fn select(&mut self, site: Site, condition: Value) -> Value {
        self.forbid(
            site,
            condition.sample && self.given.integers != Integers::FixedPoint,
            SampleUse::Branch,
        );
        let mut value = match condition.known {
            Known::Unset => return Value::default(),
            Known::Exactly(0) => self.operand(site, 2),
            Known::Exactly(_) => self.operand(site, 1),
            _ => self.joined(site, 1),
        };
        value.join(&Value {
            known: Known::Unset,
            ..condition.number()
        });
        value
    }

    /// How many loops an instruction is in. clang lays a loop out between its head and the jump back there.
    fn loops(&self, site: Site) -> usize {
        let later = self.body(site.frame).blocks.iter().skip(site.block);
        self.frames[site.frame].loops
            + later
                .filter(|block| block.successors.iter().any(|head| *head <= site.block))
                .count()
    }

    fn branch(&mut self, site: Site, condition: Known) {
        let successors = &self.body(site.frame).blocks[site.block].successors;
        let taken = match (&site.instruction.kind, condition) {
            (_, Known::Unset) => &[],
            (Kind::Branch, Known::Exactly(0)) => &successors[1..],
            (Kind::Branch, Known::Exactly(_)) => &successors[..1],
            (Kind::Switch, Known::Exactly(value)) => {
                let case = site.instruction.operands[1..]
                    .iter()
                    .position(|case| *case == Operand::Int(value));
                std::slice::from_ref(&successors[case.map_or(0, |case| case + 1)])
            }
            _ => &successors[..],
        };
        for block in taken {
            let from = &mut self.frames[site.frame].arrivals[*block].from;
            if !from.contains(&site.block) {
                from.push(site.block);
                self.changed = true;
            }
        }
    }

    fn location(&self, site: Site) -> Option<Location> {
        let frame = &self.frames[site.frame];
        frame
            .place
            .clone()
            .or_else(|| self.program.location(frame.function, site.instruction))
    }

    fn forbid(&mut self, site: Site, sample: bool, how: SampleUse) {
        if sample {
            self.object(Reason::DependsOnSamples {
                how,
                at: self.location(site),
            });
        }
    }

    fn object(&mut self, reason: Reason) {
        self.effects.objection.get_or_insert(reason);
    }

    fn unfollowed(&mut self, site: Site, what: &str) {
        let reason = Reason::Unfollowed {
            what: what.into(),
            at: self.location(site),
        };
        self.effects.hazard.get_or_insert(reason);
    }
}
