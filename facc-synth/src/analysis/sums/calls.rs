//! Calls within a nest. A function of the same unit is followed as if it were written in place.

use super::Source;
use super::instructions::float_type;
use super::shape::Point;
use super::state::{State, Value, as_type};
use super::walk::{Frame, Passage, TANGLED, Walker};
use crate::ir::library::{self, Model};
use crate::ir::{FunctionId, Instruction};
use facc_core::text;
use facc_sums::Refusal;
use facc_sums::expression::{Arithmetic, Id, Op, Type};
use facc_sums::loops::Claim;

const MOST_DEPTH: usize = 10;
/// The most functions that a pointer is compared with.
const MOST_TARGETS: usize = 12;

const UNKNOWN: Refusal = "it calls a function that could change what its sums read";

impl Walker<'_> {
    pub fn call(
        &mut self,
        frame: &mut Frame,
        point: Point,
        instruction: &Instruction,
        state: &mut State,
    ) -> Result<Option<Value>, Refusal> {
        let mut arguments = Vec::new();
        for operand in &instruction.operands[1..] {
            arguments.push(self.value(frame, *operand)?);
        }
        let Some(id) = instruction.callee() else {
            let pointer = self.scalar(frame, instruction.operands[0], Some(Type::Pointer))?;
            return self.call_through(pointer, &arguments, state);
        };

        let function = &self.code.program.functions[id];
        if function.body.is_none() {
            return self.call_library(&function.name, &arguments, state);
        }
        let result = self.follow(id, arguments, state)?;

        let start = self
            .is_at_top()
            .then(|| self.marks.get(&self.start_of_call(frame, point)?))
            .flatten();
        if let (Some(Some((before, first))), Some(Value::One(value))) = (start, &result) {
            self.passages.push(Passage {
                what: Err(point),
                before: before.clone(),
                after: state.clone(),
                facts: *first..self.facts.len(),
                result: Some(*value),
            });
        }
        Ok(result)
    }

    fn follow(
        &mut self,
        id: FunctionId,
        arguments: Vec<Value>,
        state: &mut State,
    ) -> Result<Option<Value>, Refusal> {
        let is_new =
            id != self.root.0 && !self.calls.contains(&id) && self.calls.len() < MOST_DEPTH;
        let mut frame = self
            .frame(id)
            .filter(|it| is_new && it.body.parameters == arguments.len())
            .ok_or(UNKNOWN)?;
        if !frame
            .shape
            .storage
            .range(..frame.body.parameters)
            .filter(|it| {
                it.1.variable
                    .as_ref()
                    .is_some_and(|it| it.parameter.is_some())
            })
            .all(|it| {
                it.1.touches
                    .iter()
                    .all(|it| matches!(it.1, super::shape::Touch::Read(..)))
            })
        {
            return Err("it passes a large struct by value");
        }
        for (register, argument) in frame.registers.iter_mut().zip(arguments) {
            *register = Some(argument);
        }
        self.variables.followed.insert(id);

        self.calls.push(id);
        let last = frame.body.blocks.len() - 1;
        let ends = self.walk(&mut frame, (0, 0), last, false, state.clone());
        self.calls.pop();
        let mut ends = ends?;
        let (Some((after, result)), true) = (
            ends.returns.pop(),
            ends.returns.is_empty() && ends.exits.is_empty(),
        ) else {
            return Err(TANGLED);
        };

        let when = std::mem::take(&mut state.when);
        *state = State { when, ..after };
        let met = &self.variables.met;
        state
            .slots
            .retain(|slot, _| met.get(slot.0).is_none_or(|it| it.0.0 != id));
        Ok(result)
    }

    /// A call through a pointer, as of an activation. The guard checks that it leads to a function that only computes.
    fn call_through(
        &mut self,
        pointer: Id,
        arguments: &[Value],
        state: &mut State,
    ) -> Result<Option<Value>, Refusal> {
        if !self.setting.graph.is_invariant(pointer) || self.variables.is_trying_targets {
            return Err(UNKNOWN);
        }

        let mut is_harmless = self.setting.graph.truth(false);
        let mut result = None;
        let mut targets = 0;
        for id in 0..self.code.program.functions.len() {
            if targets < MOST_TARGETS
                && let Some(ty) = self.try_target(id, arguments, state)
            {
                let target = self.input(
                    Source::Function(self.code.program.functions[id].name.clone()),
                    Type::Pointer,
                );
                let graph = &mut self.setting.graph;
                let is_target =
                    graph.compare(facc_sums::expression::Relation::Equal, pointer, target);
                is_harmless = graph.or(is_harmless, is_target);
                (result, targets) = (Some(ty), targets + 1);
            }
        }

        self.setting.graph.need(is_harmless);
        self.note(state, Claim::Calls);
        Ok(Some(Value::One(
            self.setting.graph.unknown(result.ok_or(UNKNOWN)?),
        )))
    }

    /// The type of the float that a function returns, if it changes nothing, and the nest's code can name it.
    fn try_target(&mut self, id: FunctionId, arguments: &[Value], state: &State) -> Option<Type> {
        let (program, map) = (self.code.program, self.code.map);
        let (function, own) = (
            &program.functions[id],
            map.functions
                .get(&program.functions[self.root.0].name)?
                .declared,
        );
        let source = map.functions.get(&function.name)?;
        let is_earlier = source.declared.file == own.file && source.declared < own;
        let body = function.body.as_ref().filter(|_| {
            is_earlier && source.name == function.name && text::is_identifier(&source.name)
        })?;
        let takes_them = arguments.iter().enumerate().all(|(index, it)| {
            matches!(it, Value::One(it) if self.setting.graph.is_index(*it) == body.pointer_parameters.contains(&index))
        });
        if !takes_them
            || self.has_variable(&function.name)
            || !self.code.shape(id)?.loops.is_empty()
        {
            return None;
        }

        let (before, mut after) = (self.facts.len(), state.clone());
        self.variables.is_trying_targets = true;
        let result = self.follow(id, arguments.to_vec(), &mut after);
        self.variables.is_trying_targets = false;
        self.setting.graph.needs.clear();
        let facts = self.facts.split_off(before);
        let has_effect = facts.iter().any(|it| {
            matches!(
                it.claim,
                Claim::Writes(_) | Claim::Stops { is_abort: false }
            )
        });
        match result {
            Ok(Some(Value::One(value))) if !has_effect && after.slots == state.slots => {
                Some(self.setting.graph.ty(value)).filter(|it| matches!(it, Type::Float(_)))
            }
            _ => None,
        }
    }

    fn call_library(
        &mut self,
        name: &str,
        arguments: &[Value],
        state: &mut State,
    ) -> Result<Option<Value>, Refusal> {
        if let Some(result) = self.complex_part(name, arguments) {
            return Ok(Some(result));
        }
        let mut numbers = Vec::new();
        for argument in arguments {
            let Value::One(number) = argument else {
                return Err(UNKNOWN);
            };
            numbers.push(*number);
        }

        let graph = &mut self.setting.graph;
        let result = match (
            library::model(name).ok_or(UNKNOWN)?,
            library::base_name(name),
            &numbers[..],
        ) {
            (Model::Nothing, "stacksave", _) => graph.unknown(Type::Pointer),
            (Model::Nothing, ..) => return Ok(None),
            (Model::Linear, "expect" | "threadlocal", &[value, ..]) => value,
            (Model::Product(1), "fmuladd", &[a, b, c]) => {
                let ty = float_type(library::product_bits(name))?;
                let [a, b, c] = [a, b, c].map(|it| as_type(graph, it, ty));
                let product = graph.binary(Arithmetic::Multiply, a, b);
                graph.binary(Arithmetic::Add, product, c)
            }
            (Model::Product(2), "__mulsc3" | "__muldc3", &[a, b, c, d]) => {
                return Ok(Some(self.complex_product([a, b, c, d], name, state)));
            }
            (Model::Pure, "fabs" | "fabsf" | "abs" | "labs" | "llabs", &[value, ..])
                if !super::state::is_literal(graph, value) =>
            {
                graph.node(Op::Magnitude, &[value], graph.ty(value))
            }
            (model @ (Model::Copy | Model::Fill), _, &[to, source, bytes, ..]) => {
                let bytes = graph.value(bytes, false);
                match model {
                    Model::Copy => self.copy(state, to, source, bytes)?,
                    _ => self.fill(state, to, source, bytes)?,
                }
                to
            }
            (Model::Pure | Model::Scale | Model::Product(1), ..)
                if !numbers.iter().any(|it| graph.is_index(*it)) =>
            {
                self.note(state, Claim::Calls);
                self.setting.graph.unknown(Type::Float(64))
            }
            _ => return Err(UNKNOWN),
        };
        Ok(Some(Value::One(result)))
    }

    /// `conj`, `creal` and `cimag`, for `float` and `double`.
    fn complex_part(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        let parts = match arguments {
            [Value::One(real), Value::One(imaginary)] => [*real, *imaginary],
            [Value::Parts(parts)] if parts.len() == 2 => [parts[0].1, parts[1].1],
            _ => return None,
        };
        let graph = &mut self.setting.graph;
        let ty = Type::Float(if name.ends_with('f') { 32 } else { 64 });
        let [real, imaginary] = parts.map(|it| as_type(graph, it, ty));
        match name.trim_end_matches('f') {
            "creal" => Some(Value::One(real)),
            "cimag" => Some(Value::One(imaginary)),
            "conj" => {
                let negated = graph.node(Op::Negate, &[imaginary], ty);
                Some(Value::Parts(vec![(0, real), (graph.bytes(ty), negated)]))
            }
            _ => None,
        }
    }

    /// C calls a function for a product of complex numbers only if both its parts have come out as NaN.
    fn complex_product(&mut self, parts: [Id; 4], name: &str, state: &State) -> Value {
        self.note(state, Claim::MultipliesComplex);
        let graph = &mut self.setting.graph;
        let ty = Type::Float(if name == "__mulsc3" { 32 } else { 64 });
        let [a, b, c, d] = parts.map(|it| as_type(graph, it, ty));
        let [ac, bd, ad, bc] =
            [(a, c), (b, d), (a, d), (b, c)].map(|(x, y)| graph.binary(Arithmetic::Multiply, x, y));
        let (real, imaginary) = (
            graph.binary(Arithmetic::Subtract, ac, bd),
            graph.binary(Arithmetic::Add, ad, bc),
        );
        Value::Parts(vec![(0, real), (graph.bytes(ty), imaginary)])
    }
}
