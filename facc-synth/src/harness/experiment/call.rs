//! Puts together the arguments of the function's own call: its parameters, and the structs that they point to.

use super::script::Script;
use crate::harness::probe::{Address, Base, Buffer, Call, Observation, Peek, Poke, Value};
use crate::ir::Type;
use crate::operator::Shape;
use crate::spec::{Argument, Port, RESULT, Recipe, Role, is_in_plan};

/// What a struct that the caller fills holds where nothing is put.
const UNSET: u8 = 0x55;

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

impl Script {
    /// Adds the function's own call. `targets` has, for each array of the recipe, its buffer or `None` for null.
    pub fn call(
        &mut self,
        call: Call,
        ports: &[Port],
        recipe: &Recipe,
        shape: &Shape,
        targets: &[Option<usize>],
    ) -> CallLayout {
        let mut builder = Builder {
            script: self,
            ports,
            shape,
            call,
            values: Vec::new(),
            layout: CallLayout {
                call: self.calls.len(),
                constructors: Vec::new(),
                records: vec![None; ports.len()],
                blocks: vec![None; ports.len()],
            },
        };

        let mut targets = targets.iter().copied();
        for (port, argument) in recipe.arguments.iter().enumerate().take(ports.len()) {
            let target = match argument {
                Argument::Array => targets.next().flatten(),
                _ => None,
            };
            builder.add(port, argument, target);
        }

        let Builder { call, layout, .. } = builder;
        self.calls.push(call);
        layout
    }
}

/// A call whose ports are given their values in order, so that a struct comes before its members.
struct Builder<'a> {
    script: &'a Script,
    ports: &'a [Port],
    shape: &'a Shape,
    call: Call,
    layout: CallLayout,
    /// One for each port so far.
    values: Vec<Value>,
}

impl Builder<'_> {
    /// `target` is the buffer of a port that is an array.
    fn add(&mut self, index: usize, argument: &Argument, target: Option<usize>) {
        let port = &self.ports[index];
        let value = self.value(index, argument, target);
        if let Some(setup_call) = argument.result()
            && let Type::Pointer(_) = port.slot.kind
        {
            self.layout
                .constructors
                .push(self.script.index_of(setup_call));
        }

        let is_given = *argument != Argument::Left
            || matches!(port.role, Role::Record(_) | Role::Outlet { .. });
        match port.within {
            None => self.call.arguments.push(value.clone()),
            Some(within) if is_given => self.set_member(index, within, &value, target),
            Some(_) => {}
        }
        self.values.push(value);
    }

    /// Where a member lies, given its parent and its offset there.
    fn address(&self, (parent, offset): (usize, usize)) -> Address {
        let result = Address::of(Base::Result(self.layout.call));
        match self.values.get(parent) {
            _ if parent == RESULT => result,
            Some(Value::At(holder)) => holder.plus(offset as i64),
            _ => result.follow(),
        }
    }

    /// What a port holds. This adds the buffers and peeks that it needs.
    fn value(&mut self, index: usize, argument: &Argument, target: Option<usize>) -> Value {
        let port = &self.ports[index];
        let width = port.slot.kind.bytes();
        match (&port.role, target, port.within) {
            (Role::Record(bytes), ..) => {
                self.layout.records[index] = Some(self.call.buffers.len());
                self.add_buffer(vec![UNSET; *bytes])
            }
            (Role::Outlet { reads: true }, ..) => self.add_buffer(vec![0; width]),
            (Role::Outlet { reads: false }, ..) => self.add_buffer(vec![UNSET; width]),
            (Role::NewSamples(_) | Role::NewRecord(_), _, Some(within)) => {
                let mut block = self.address(within);
                if within != (RESULT, 0) {
                    block = block.follow();
                }
                self.layout.blocks[index] = Some(self.call.peeks.len());
                self.call.peeks.push(Peek::Block(block.clone()));
                Value::At(block)
            }
            (Role::Rows(_), Some(buffer), _) if port.has_planes() => {
                self.add_plane_table(buffer, width)
            }
            (Role::Rows(_), Some(buffer), _) => self.add_row_table(buffer, width),
            (_, Some(buffer), _) => Value::At(Address::of(Base::Buffer(buffer))),
            _ => self.script.value(argument, self.shape),
        }
    }

    fn add_buffer(&mut self, bytes: Vec<u8>) -> Value {
        let address = Address::of(Base::Buffer(self.call.buffers.len()));
        self.call.buffers.push(Buffer {
            bytes,
            shift: 0,
            poison: false,
        });
        Value::At(address)
    }

    /// The rows lie in their buffer backwards, so that code which takes them to follow each other is found out.
    fn add_row_table(&mut self, buffer: usize, pointer_width: usize) -> Value {
        let rows = self.shape.all_rows();
        let pitch = self.call.buffers[buffer].bytes.len() / rows;
        let samples = Address::of(Base::Buffer(buffer));
        let table = Address::of(Base::Buffer(self.call.buffers.len()));

        for row in 0..rows {
            self.call.pokes.push(Poke::Word {
                to: table.plus((pointer_width * row) as i64),
                value: Value::At(samples.plus(((rows - 1 - row) * pitch) as i64)),
                bytes: pointer_width,
            });
        }
        self.add_buffer(vec![0; pointer_width * rows])
    }

    /// The planes share one table of rows, which is all that a guard admits.
    fn add_plane_table(&mut self, buffer: usize, pointer_width: usize) -> Value {
        let rows = Address::of(Base::Buffer(self.call.buffers.len()));
        self.add_row_table(buffer, pointer_width);
        let table = Address::of(Base::Buffer(self.call.buffers.len()));

        for plane in 0..self.shape.planes {
            self.call.pokes.push(Poke::Word {
                to: table.plus((pointer_width * plane) as i64),
                value: Value::At(rows.plus((pointer_width * plane * self.shape.rows) as i64)),
                bytes: pointer_width,
            });
        }
        self.add_buffer(vec![0; pointer_width * self.shape.planes])
    }

    fn set_member(
        &mut self,
        index: usize,
        within: (usize, usize),
        value: &Value,
        target: Option<usize>,
    ) {
        let port = &self.ports[index];
        let kind = &port.slot.kind;
        let to = self.address(within);
        if let Role::Inline(_) = port.role {
            if let Some(index) = target {
                self.call.pokes.push(Poke::Buffer { to, index });
            }
            return;
        }

        // The length of a `std::vector` lies in memory as a pointer to its end.
        let value = match (kind.counts(), value, self.values.last()) {
            (Some(bytes), Value::Integer(length), Some(Value::At(start))) => {
                Value::At(start.plus(length * bytes as i64))
            }
            _ => value.clone(),
        };

        // A number goes straight into the caller's struct, where the function is free to change it.
        let (parent, offset) = within;
        let number = match value {
            Value::Integer(number) => Some(number),
            Value::Float(number) => Some(number.to_bits() as i64),
            Value::At(_) => None,
        };
        if let Some(number) = number
            && let Some(buffer) = self.layout.records[parent]
            && !is_in_plan(self.ports, index)
        {
            kind.encode(number, &mut self.call.buffers[buffer].bytes[offset..]);
            return;
        }

        let bytes = kind.bytes();
        self.call.pokes.push(Poke::Word { to, value, bytes });
    }
}
