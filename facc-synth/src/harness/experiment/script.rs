//! Turns recipes into the calls of one sequence.

use crate::harness::probe::{Address, Base, Buffer, Call, Entry, Observation, Peek, Poke, Value};
use crate::ir::Type;
use crate::operator::Shape;
use crate::spec::{Argument, Place, Port, RESULT, Recipe, Role, Root, SetupCall, is_in_plan};

/// What a struct that the caller fills holds where nothing is put.
const UNSET: u8 = 0x55;

#[derive(Default)]
pub(crate) struct Script {
    pub calls: Vec<Call>,
    /// The last setup, which later calls use again if they can.
    made: Option<Made>,
}

#[derive(Clone, PartialEq)]
struct Made {
    setup: Vec<SetupCall>,
    shape: Shape,
    /// The call that holds its spaces. Its makings follow.
    start: usize,
}

/// Where one call keeps its ports.
pub(crate) struct CallLayout {
    pub call: usize,
    /// The calls of its setup that must not give null.
    pub constructors: Vec<usize>,
    /// For each port that is a struct of the caller's, its buffer.
    pub records: Vec<Option<usize>>,
    /// For each port that is a new block, its peek.
    pub blocks: Vec<Option<usize>>,
}

impl CallLayout {
    /// The value that a member has after the call.
    pub fn member(&self, ports: &[Port], port: usize, observation: &Observation) -> Option<i64> {
        let (parent, offset) = ports[port].within?;
        let memory = match self.records[parent] {
            Some(buffer) => &observation.buffers[buffer],
            None => &observation.peeks[self.blocks[parent]?].bytes,
        };
        ports[port].slot.kind.decode(memory.get(offset..)?)
    }
}

/// The part of a shape that a setup depends on.
fn prepared(recipe: &Recipe, shape: &Shape) -> Shape {
    let rows = if recipe.setup.is_empty() && !recipe.fills_itself() {
        1
    } else {
        shape.rows
    };
    Shape {
        rows,
        decoys: shape.decoys,
        ..Shape::line(shape.prepared.unwrap_or(shape.points))
    }
}

/// Ample for any table. Pages that are not touched cost nothing.
fn room(shape: &Shape) -> usize {
    (1 << 20) + 256 * shape.points * shape.rows
}

impl Script {
    /// Whether a call of this recipe would need no new setup.
    pub fn has_made(&self, recipe: &Recipe, shape: &Shape) -> bool {
        self.made
            .as_ref()
            .is_some_and(|made| made.setup == recipe.setup && made.shape == prepared(recipe, shape))
    }

    /// Adds the calls of the setup, unless they were the last ones to be made.
    pub fn prepare(&mut self, recipe: &Recipe, shape: &Shape, budget: u64) {
        let count = recipe
            .all_arguments()
            .filter_map(|argument| match argument {
                Argument::Space(index) => Some(index + 1),
                _ => None,
            });
        let count = count.max().unwrap_or(0);
        if self.has_made(recipe, shape) || (count == 0 && recipe.setup.is_empty()) {
            return;
        }
        let shape = prepared(recipe, shape);
        for _ in 0..=shape.decoys {
            self.made = Some(Made {
                setup: recipe.setup.clone(),
                shape,
                start: self.calls.len(),
            });
            let is_used = |index: usize| {
                recipe
                    .all_arguments()
                    .any(|argument| *argument == Argument::Space(index))
            };
            let spaces = (0..count)
                .map(|index| if is_used(index) { room(&shape) } else { 0 })
                .collect();
            self.calls.push(Call {
                spaces,
                ..Call::bare(Entry::Nothing)
            });
            for setup_call in &recipe.setup {
                let arguments = setup_call
                    .arguments
                    .iter()
                    .map(|argument| self.value(argument, &shape))
                    .collect();
                self.calls.push(Call::new(
                    Entry::Function(setup_call.function),
                    arguments,
                    budget,
                ));
            }
        }
    }

    fn value(&self, argument: &Argument, shape: &Shape) -> Value {
        let start = self.made.as_ref().map_or(0, |made| made.start);
        match *argument {
            Argument::Size(dimension, encoding, _) => {
                Value::Integer(encoding.encode(shape.get(dimension)).unwrap_or(0))
            }
            Argument::Integer(value) => Value::Integer(value),
            Argument::Float(value) => Value::Float(value),
            Argument::Room => Value::Integer(room(shape) as i64),
            Argument::Space(index) => Value::At(Address::of(Base::Space(start, index))),
            Argument::Loaded(index) => Value::At(Address::of(Base::Space(start, index)).follow()),
            Argument::Result(setup_call) => {
                Value::At(Address::of(Base::Result(start + 1 + setup_call)))
            }
            Argument::Array | Argument::Null | Argument::Left => Value::Integer(0),
        }
    }

    /// A place in what the last setup made. This may add a call, which fetches an address.
    pub fn address(&mut self, recipe: &Recipe, place: &Place) -> Address {
        let root = match (Entry::address(place.root), place.root) {
            (None, Root::Port(port)) => {
                match self.value(&recipe.arguments[port], &Shape::line(1)) {
                    Value::At(address) => address,
                    _ => unreachable!("a root is a port that a setup makes"),
                }
            }
            (entry, _) => {
                let known = self.calls.iter().position(|call| Some(call.entry) == entry);
                self.calls
                    .extend(entry.filter(|_| known.is_none()).map(Call::bare));
                Address::of(Base::Result(known.unwrap_or(self.calls.len() - 1)))
            }
        };
        place
            .path
            .iter()
            .fold(root, |address, offset| address.plus(*offset).follow())
            .plus(place.offset)
    }

    /// Adds the function's own call. `targets` has, for each array of the recipe, its buffer or `None` for null.
    pub fn call(
        &mut self,
        mut call: Call,
        ports: &[Port],
        recipe: &Recipe,
        shape: &Shape,
        targets: &[Option<usize>],
    ) -> CallLayout {
        let (index, start) = (
            self.calls.len(),
            self.made.as_ref().map_or(0, |made| made.start),
        );
        let (constructors, records, blocks) =
            (Vec::new(), vec![None; ports.len()], vec![None; ports.len()]);
        let mut layout = CallLayout {
            call: index,
            constructors,
            records,
            blocks,
        };
        let (mut values, mut targets) = (Vec::<Value>::new(), targets.iter().copied());
        for (number, (port, argument)) in ports.iter().zip(&recipe.arguments).enumerate() {
            let slot = port
                .within
                .map(|(parent, offset)| match values.get(parent) {
                    _ if parent == RESULT => Address::of(Base::Result(index)),
                    Some(Value::At(holder)) => holder.plus(offset as i64),
                    _ => Address::of(Base::Result(index)).follow(),
                });
            let target = (*argument == Argument::Array)
                .then(|| targets.next().flatten())
                .flatten();
            let value = match (&port.role, target, slot.clone()) {
                (Role::Record(bytes), ..) => {
                    layout.records[number] = Some(call.buffers.len());
                    add_buffer(&mut call, vec![UNSET; *bytes])
                }
                (Role::Outlet { reads }, ..) => add_buffer(
                    &mut call,
                    vec![if *reads { 0 } else { UNSET }; port.slot.kind.bytes()],
                ),
                (Role::NewSamples(_) | Role::NewRecord(_), _, Some(slot)) => {
                    let block = if port.within == Some((RESULT, 0)) {
                        slot
                    } else {
                        slot.follow()
                    };
                    layout.blocks[number] = Some(call.peeks.len());
                    call.peeks.push(Peek::Block(block.clone()));
                    Value::At(block)
                }
                (Role::Rows(_), Some(buffer), _) => {
                    row_table(&mut call, buffer, shape.rows, port.slot.kind.bytes())
                }
                (_, Some(buffer), _) => Value::At(Address::of(Base::Buffer(buffer))),
                _ => self.value(argument, shape),
            };
            if let (Argument::Result(setup_call), Type::Pointer(_)) = (argument, &port.slot.kind) {
                layout.constructors.push(start + 1 + setup_call);
            }
            let is_given = *argument != Argument::Left
                || matches!(port.role, Role::Record(_) | Role::Outlet { .. });
            match (port.within, slot) {
                (Some((parent, offset)), Some(to)) if is_given => {
                    let value = match (port.slot.kind.counts(), &value, values.last()) {
                        (Some(bytes), Value::Integer(length), Some(Value::At(start))) => {
                            Value::At(start.plus(length * bytes as i64))
                        }
                        _ => value.clone(),
                    };
                    let record = layout.records[parent].filter(|_| !is_in_plan(ports, number));
                    put(
                        &mut call,
                        port,
                        &value,
                        target,
                        to,
                        record.map(|buffer| (buffer, offset)),
                    );
                }
                (None, _) => call.arguments.push(value.clone()),
                _ => {}
            }
            values.push(value);
        }
        self.calls.push(call);
        layout
    }
}

fn add_buffer(call: &mut Call, bytes: Vec<u8>) -> Value {
    call.buffers.push(Buffer {
        bytes,
        shift: 0,
        poison: false,
    });
    Value::At(Address::of(Base::Buffer(call.buffers.len() - 1)))
}

/// The rows lie in their buffer backwards, so that code which takes them to follow each other is found out.
fn row_table(call: &mut Call, buffer: usize, rows: usize, width: usize) -> Value {
    let (table, pitch) = (
        Address::of(Base::Buffer(call.buffers.len())),
        call.buffers[buffer].bytes.len() / rows,
    );
    call.pokes.extend((0..rows).map(|row| {
        let start = Address::of(Base::Buffer(buffer)).plus(((rows - 1 - row) * pitch) as i64);
        Poke::Word {
            to: table.plus((width * row) as i64),
            value: Value::At(start),
            bytes: width,
        }
    }));
    add_buffer(call, vec![0; width * rows])
}

/// Sets a member. A number goes straight into its struct's buffer, where the function is free to change it.
fn put(
    call: &mut Call,
    port: &Port,
    value: &Value,
    target: Option<usize>,
    to: Address,
    record: Option<(usize, usize)>,
) {
    let kind = &port.slot.kind;
    match (&port.role, value, record, target) {
        (Role::Inline(_), _, _, Some(index)) => call.pokes.push(Poke::Buffer { to, index }),
        (Role::Inline(_), ..) => {}
        (_, Value::Integer(value), Some((buffer, at)), _) => {
            kind.encode(*value, &mut call.buffers[buffer].bytes[at..])
        }
        (_, Value::Float(value), Some((buffer, at)), _) => {
            kind.encode(
                value.to_bits() as i64,
                &mut call.buffers[buffer].bytes[at..],
            );
        }
        _ => call.pokes.push(Poke::Word {
            to,
            value: value.clone(),
            bytes: kind.bytes(),
        }),
    }
}
