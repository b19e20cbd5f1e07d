//! Runs a method's instructions on symbols.

use super::graph::{Graph, Item};
use super::value::{Kind, Value, unusable};
use super::{Purpose, Step, Stop, Translator, invalid, is_scala, refuse};
use crate::class::descriptor::{self, Signature};
use crate::class::instruction::{Dispatch, Operation, Test};
use crate::class::{Class, Literal};
use crate::classpath::MethodRef;
use crate::kernel::{Binary, Comparison, Label, Operand, Unary};
use crate::shape;
use std::rc::Rc;

const MOST_INSTRUCTIONS: usize = 400_000;
const MOST_LOCALS: usize = 2000;
const MOST_NESTED_CALLS: usize = 60;
/// A method may be running several times, as `foreach` is in nested loops.
const MOST_ACTIVATIONS: usize = 8;

/// One call of a method.
struct Activation<'m> {
    method: &'m MethodRef,
    graph: Rc<Graph>,
    locals: usize,
    /// For each basic block, the label of jumps to it from before, and of jumps back to it.
    labels: Vec<[Label; 2]>,
    exit: Label,
}

struct Frame {
    locals: Vec<Value>,
    stack: Vec<Value>,
}

impl Frame {
    fn pop(&mut self) -> Step<Value> {
        self.stack.pop().ok_or_else(invalid)
    }

    fn pop_number(&mut self) -> Step<Operand> {
        self.pop()?.number()
    }

    fn pop_two_numbers(&mut self) -> Step<(Operand, Operand)> {
        let second = self.pop_number()?;
        Ok((self.pop_number()?, second))
    }

    fn pop_values(&mut self, count: usize) -> Step<Vec<Value>> {
        let rest = self.stack.len().checked_sub(count).ok_or_else(invalid)?;
        Ok(self.stack.split_off(rest))
    }

    fn pop_words(&mut self, words: usize) -> Step<Vec<Value>> {
        let mut values = Vec::new();
        while values.iter().map(Value::words).sum::<usize>() < words {
            values.insert(0, self.pop()?);
        }
        Ok(values)
    }

    fn local(&mut self, index: usize) -> Step<&mut Value> {
        self.locals.get_mut(index).ok_or_else(invalid)
    }
}

impl Translator<'_> {
    /// Translates a call of a method in place, and gives its result.
    pub(super) fn run_method(
        &mut self,
        method: &MethodRef,
        arguments: Vec<Value>,
    ) -> Step<Option<Value>> {
        let member = method.member();
        let Some(code) = method.code() else {
            return refuse(format!("it calls `{member}`, which has no bytecode"));
        };
        if method.method().flags.is_synchronized() {
            return refuse(format!("it calls `{member}`, which takes a lock"));
        }
        if self.active.iter().filter(|one| *one == member).count() >= MOST_ACTIVATIONS {
            return refuse(format!("it calls `{member}`, which is recursive"));
        }
        if self.active.len() > MOST_NESTED_CALLS || code.locals > MOST_LOCALS {
            return Err(Stop::TooLarge);
        }

        if !self.graphs.contains_key(member) {
            let graph = Graph::new(method.class.instructions(code)?)?;
            self.graphs.insert(member.clone(), Rc::new(graph));
        }
        let graph = self.graphs[member].clone();
        if graph.blocks[0].is_doomed {
            return self.give_up();
        }

        let mut locals = Vec::new();
        for argument in arguments {
            let words = argument.words();
            locals.push(argument);
            locals.resize(locals.len() + words - 1, Value::Unusable);
        }
        locals.resize(code.locals, Value::Unusable);

        let blocks = graph.blocks.iter();
        let activation = Activation {
            method,
            locals: code.locals,
            labels: (blocks.map(|_| [self.new_label(), self.new_label()])).collect(),
            exit: self.new_label(),
            graph,
        };
        self.active.push(member.clone());
        let result = self.run_activation(&activation, locals);
        self.active.pop();
        result
    }

    fn run_activation(&mut self, call: &Activation, locals: Vec<Value>) -> Step<Option<Value>> {
        let stack = Vec::new();
        unless_ended(self.branch(call, &Frame { locals, stack }, Operand::TRUE, 0, false))?;
        for item in &call.graph.order {
            self.run_item(call, item)?;
        }
        Ok(self.land(call.exit)?.pop())
    }

    fn run_item(&mut self, call: &Activation, item: &Item) -> Step<()> {
        let (Item::Block(head) | Item::Loop { head, .. }) = *item;
        let values = match self.land(call.labels[head][0]) {
            Err(Stop::Ended) => return Ok(()),
            values => values?,
        };

        let Item::Loop { written, items, .. } = item else {
            return self.run_block(call, head, values);
        };
        let is_written = |slot| written.contains(&slot);
        self.repeat(values, &is_written, &mut |this, values| {
            this.run_block(call, head, values)?;
            for item in &items[1..] {
                this.run_item(call, item)?;
            }
            this.land(call.labels[head][1])
        })
    }

    fn run_block(&mut self, call: &Activation, block: usize, mut locals: Vec<Value>) -> Step<()> {
        let stack = locals.split_off(call.locals);
        let start = self.checkpoint();

        match self.run_instructions(call, block, &mut Frame { locals, stack }) {
            Err(refused @ Stop::Refused(_)) if self.purpose == Purpose::Transform => {
                let gap = self.refusal(refused);
                self.first_gap.get_or_insert(gap);
                self.roll_back(start);
                unless_ended(self.give_up())
            }
            other => unless_ended(other),
        }
    }

    fn run_instructions(&mut self, call: &Activation, block: usize, frame: &mut Frame) -> Step<()> {
        let class = &call.method.class;
        let code = call.method.code().ok_or_else(invalid)?;
        let graph = &call.graph;

        for instruction in &graph.instructions[graph.blocks[block].range.clone()] {
            self.instructions_run += 1;
            if self.instructions_run > MOST_INSTRUCTIONS {
                return Err(Stop::TooLarge);
            }
            if !is_scala(&class.name) {
                self.place = class.place(code, instruction.offset);
            }

            let (mut ways, last) = match &instruction.operation {
                Operation::Branch(test, target) => {
                    let holds = self.test(*test, frame)?;
                    (vec![(holds, graph.block_at(*target)?)], block + 1)
                }
                Operation::Goto(target) => (Vec::new(), graph.block_at(*target)?),
                Operation::Switch(cases, default) => {
                    let key = frame.pop_number()?;
                    let mut ways = Vec::new();
                    for (case, target) in cases {
                        let holds = self.compare(Comparison::Equal, key, Operand::int(*case))?;
                        ways.push((holds, graph.block_at(*target)?));
                    }
                    (ways, graph.block_at(*default)?)
                }
                Operation::Return { has_value } => return self.leave(call, frame, *has_value),
                other => {
                    self.step(class, other, frame)?;
                    continue;
                }
            };

            // The way that is placed first goes last, where it needs no jump.
            if let [(holds, target)] = ways[..]
                && call.comes_first(block, target, last)
            {
                ways = vec![(self.not(holds), last), (Operand::TRUE, target)];
            } else {
                ways.push((Operand::TRUE, last));
            }
            for (holds, target) in ways {
                self.branch(call, frame, holds, target, call.is_back(block, target))?;
            }
        }
        let is_back = call.is_back(block, block + 1);
        self.branch(call, frame, Operand::TRUE, block + 1, is_back)
    }

    fn branch(
        &mut self,
        call: &Activation,
        frame: &Frame,
        when: Operand,
        target: usize,
        is_back: bool,
    ) -> Step<()> {
        let block = &call.graph.blocks[target];
        if block.is_doomed {
            let stays = self.not(when);
            return self.check(stays);
        }

        let mut values = vec![Value::Unusable; frame.locals.len()];
        for &local in block.live.range(..frame.locals.len()) {
            values[local] = frame.locals[local].clone();
        }
        values.extend(frame.stack.iter().cloned());
        self.jump(when, call.labels[target][usize::from(is_back)], values)
    }

    fn leave(&mut self, call: &Activation, frame: &mut Frame, has_value: bool) -> Step<()> {
        let signature = Signature::parse(&call.method.member().descriptor)?;
        if has_value == (&*signature.result == "V") {
            return Err(invalid());
        }

        let mut result = Vec::new();
        if has_value {
            result.push(self.as_declared(frame.pop()?, &signature.result)?);
        }
        self.jump(Operand::TRUE, call.exit, result)
    }

    /// What a field or a result of this type holds once it is given the value.
    pub(super) fn as_declared(&mut self, value: Value, ty: &str) -> Step<Value> {
        match (descriptor::element(ty), &value) {
            (Some(element), _) => Ok(Value::Number(self.narrow(value.number()?, element)?)),
            (None, Value::Number(_)) => Err(invalid()),
            (None, _) => Ok(value),
        }
    }

    fn test(&mut self, test: Test, frame: &mut Frame) -> Step<Operand> {
        let (holds, wanted) = match test {
            Test::WithZero(is) => return self.compare_with_zero(is, frame.pop_number()?),
            Test::OfTwo(is) => {
                let (a, b) = frame.pop_two_numbers()?;
                return self.compare(is, a, b);
            }
            Test::Same(wanted) => (self.is_same(&frame.pop()?, &frame.pop()?)?, wanted),
            Test::Null(wanted) => (self.is_null(&frame.pop()?)?, wanted),
        };
        Ok(if wanted { holds } else { self.not(holds) })
    }

    /// An instruction that does not end a basic block.
    fn step(&mut self, class: &Class, operation: &Operation, frame: &mut Frame) -> Step<()> {
        let number = match *operation {
            Operation::Number(number) => number,
            Operation::Binary(binary) => {
                let (a, b) = frame.pop_two_numbers()?;
                self.binary(binary, a, b)?
            }
            Operation::Negate => self.unary(Unary::Negate, frame.pop_number()?),
            Operation::Convert(ty) => self.convert(frame.pop_number()?, ty),
            Operation::Narrow(element) => self.narrow(frame.pop_number()?, element)?,
            Operation::Order(unordered) => {
                let (a, b) = frame.pop_two_numbers()?;
                self.order(a, b, unordered)?
            }
            Operation::Length => self.length(&frame.pop()?)?,
            Operation::InstanceOf(index) => {
                let ty = descriptor::of_class(&class.pool.class(index)?);
                let holds = self.is_instance(&frame.pop()?, &ty)?;
                self.boolean(holds)
            }
            _ => {
                let result = self.move_values(class, operation, frame)?;
                frame.stack.extend(result);
                return Ok(());
            }
        };
        frame.stack.push(Value::Number(number));
        Ok(())
    }

    /// The instructions for locals and the stack. Like the next function, it gives the value to push.
    fn move_values(
        &mut self,
        class: &Class,
        operation: &Operation,
        frame: &mut Frame,
    ) -> Step<Option<Value>> {
        match *operation {
            Operation::Nothing => {}
            Operation::Null => return Ok(Some(Value::Null)),
            Operation::Load(index) => return Ok(Some(frame.local(index)?.clone())),
            Operation::Store(index) => *frame.local(index)? = frame.pop()?,
            Operation::Increment(index, by) => {
                let local = frame.local(index)?;
                let sum = self.binary(Binary::Add, local.number()?, Operand::int(by))?;
                *local = Value::Number(sum);
            }
            Operation::Pop(words) => drop(frame.pop_words(words)?),
            Operation::Duplicate { words, below } => {
                let top = frame.pop_words(words)?;
                let under = frame.pop_words(below)?;
                frame.stack.extend([&top[..], &under, &top].concat());
            }
            Operation::Swap => {
                let both = [frame.pop()?, frame.pop()?];
                frame.stack.extend(both);
            }
            _ => return self.use_references(class, operation, frame),
        }
        Ok(None)
    }

    fn use_references(
        &mut self,
        class: &Class,
        operation: &Operation,
        frame: &mut Frame,
    ) -> Step<Option<Value>> {
        let pool = &class.pool;
        let type_at = |index| pool.class(index).map(|name| descriptor::of_class(&name));

        let value = match *operation {
            Operation::Literal(index) => self.literal(pool.literal(index)?)?,
            Operation::LoadElement => {
                let index = frame.pop_number()?;
                self.load_element(&frame.pop()?, index)?
            }
            Operation::StoreElement => {
                let (value, index) = (frame.pop()?, frame.pop_number()?);
                self.store_element(&frame.pop()?, index, value)?;
                return Ok(None);
            }
            Operation::NewArray(element) => {
                let component = descriptor::names_of(element).descriptor;
                self.new_array(component, frame.pop_number()?)?
            }
            Operation::NewObjectArray(index) => {
                self.new_array(&type_at(index)?, frame.pop_number()?)?
            }
            Operation::NewNestedArray(index, 2) => {
                let (rows, columns) = frame.pop_two_numbers()?;
                self.new_grid(&type_at(index)?, rows, columns)?
            }
            Operation::NewNestedArray(index, 1) => {
                let ty = type_at(index)?;
                let component = ty.strip_prefix('[').ok_or_else(invalid)?;
                self.new_array(component, frame.pop_number()?)?
            }
            Operation::NewNestedArray(..) => {
                return refuse("it makes an array of more than two dimensions");
            }

            Operation::New(index) => self.new_object(&pool.class(index)?)?,
            Operation::Cast(index) => self.cast(frame.pop()?, &type_at(index)?)?,
            Operation::GetStatic(index) => self.get_static(&pool.member(index)?)?,
            Operation::GetField(index) => self.get_field(&frame.pop()?, &pool.member(index)?)?,
            Operation::PutField(index) => {
                let value = frame.pop()?;
                self.put_field(&frame.pop()?, &pool.member(index)?, value)?;
                return Ok(None);
            }
            Operation::PutStatic(index) => {
                return refuse(format!("it writes to `{}`", pool.member(index)?));
            }

            Operation::Invoke(dispatch, index) => {
                let member = pool.member(index)?;
                let parameters = Signature::parse(&member.descriptor)?.parameters;
                let count = parameters.len() + usize::from(dispatch != Dispatch::Static);
                return self.invoke(dispatch, &member, frame.pop_values(count)?);
            }
            Operation::InvokeDynamic(index) => {
                let Some(lambda) = class.lambda(index)? else {
                    return refuse("it joins strings, or uses another dynamic call than a lambda");
                };
                let captured = frame.pop_values(lambda.captured.len())?;
                Value::Reference(Kind::Lambda(Rc::new(lambda)), captured.into())
            }
            Operation::Lock => return refuse("it takes a lock"),
            _ => return refuse("it has an instruction that FACC does not translate"),
        };

        // A field may hold an unusable value, but then its width on the stack is not known.
        if value == Value::Unusable {
            return Err(unusable());
        }
        Ok(Some(value))
    }

    fn literal(&mut self, literal: Literal) -> Step<Value> {
        match literal {
            Literal::Number(number) => Ok(Value::Number(number)),
            Literal::Class(name) => Ok(Value::new(Kind::Class(descriptor::of_class(&name)), &[])),
            Literal::String(text) => self.root(shape::Step::Text(text), descriptor::STRING),
            Literal::Other => refuse("it has a constant that FACC does not translate"),
        }
    }
}

impl Activation<'_> {
    fn is_back(&self, from: usize, to: usize) -> bool {
        self.graph.blocks[to].rank <= self.graph.blocks[from].rank
    }

    /// Whether the block `a` is translated sooner after `from` than `b` is. A jump back leads to the end of its loop.
    fn comes_first(&self, from: usize, a: usize, b: usize) -> bool {
        let blocks = &self.graph.blocks;
        if blocks[a].is_doomed || blocks[b].is_doomed {
            return blocks[b].is_doomed;
        }
        blocks[a].rank == blocks[from].rank + 1 && !self.is_back(from, b) || self.is_back(from, a)
    }
}

fn unless_ended(step: Step<()>) -> Step<()> {
    match step {
        Err(Stop::Ended) => Ok(()),
        other => other,
    }
}
