//! Turns recipes into the calls of one sequence, and makes each plan only once.

use crate::harness::probe::{Address, Base, Call, Entry, Poke, Value};
use crate::ir::{Scalar, Type};
use crate::operator::Shape;
use crate::spec::{
    Argument, ExampleCall, Place, Recipe, Root, SetupCall, Start, Trail, Wave, gain,
};

/// The most steps that the user's example may take before it gets to a call.
const EXAMPLE_BUDGET: u64 = 200_000_000;

#[derive(Default)]
pub(crate) struct Script {
    pub calls: Vec<Call>,
    /// The last setup, which later calls use again if they can.
    made: Option<Made>,
}

#[derive(Clone, PartialEq)]
struct Made {
    setup: Vec<SetupCall>,
    example: Option<ExampleCall>,
    waves: Vec<(usize, Wave)>,
    shape: Shape,
    /// The call that holds its spaces. The calls of the setup follow.
    start: usize,
}

/// The part of a shape that a setup depends on.
fn prepared(recipe: &Recipe, shape: &Shape) -> Shape {
    let mut prepared = Shape::line(shape.prepared.unwrap_or(shape.points));
    prepared.decoys = shape.decoys;
    prepared.refill = shape.refill;
    if !recipe.setup.is_empty() || recipe.fills_itself() {
        prepared.rows = shape.rows;
        prepared.planes = shape.planes;
    }
    prepared
}

/// Ample for any table. Pages that are not touched cost nothing.
fn room(shape: &Shape) -> usize {
    (1 << 20) + 256 * shape.cells()
}

/// The size of each space, by number. One that the recipe does not use is empty.
fn spaces(recipe: &Recipe, shape: &Shape) -> Vec<usize> {
    let mut spaces = Vec::new();
    for argument in recipe.all_arguments() {
        if let Argument::Space(index) | Argument::Wave(index, _) = *argument {
            spaces.resize(spaces.len().max(index + 1), 0);
            spaces[index] = room(shape);
        }
    }
    spaces
}

/// The call that runs the user's example as far as this call of its own.
pub(super) fn example_call(ExampleCall { callee, earlier }: ExampleCall) -> Call {
    let arguments = [callee, earlier].map(|it| Value::Integer(it as i64));
    Call::new(Entry::Example, arguments.into(), EXAMPLE_BUDGET)
}

impl Script {
    /// Whether a call of this recipe would need no new setup.
    pub fn has_made(&self, recipe: &Recipe, shape: &Shape) -> bool {
        match &self.made {
            Some(made) => {
                made.setup == recipe.setup
                    && made.example == recipe.example
                    && made.waves == recipe.waves()
                    && made.shape == prepared(recipe, shape)
            }
            None => false,
        }
    }

    /// Adds the calls of the setup, unless they were the last ones to be made.
    pub fn prepare(&mut self, recipe: &Recipe, shape: &Shape, budget: u64) {
        for global in recipe.constants() {
            self.fetch(Entry::Global(global));
        }
        if self.has_made(recipe, shape) {
            return;
        }
        let shape = prepared(recipe, shape);
        let spaces = spaces(recipe, &shape);
        if spaces.is_empty() && recipe.setup.is_empty() && !recipe.global {
            return;
        }

        // The last round makes what is used, and those before it make decoys.
        for _ in 0..=shape.decoys {
            self.made = Some(Made {
                setup: recipe.setup.clone(),
                example: recipe.example,
                waves: recipe.waves(),
                shape,
                start: self.calls.len(),
            });
            let mut holder = Call::bare(Entry::Nothing);
            holder.spaces = spaces.clone();
            for (space, wave) in recipe.waves() {
                holder.waves.push((space, wave, shape.points));
            }
            self.calls.push(holder);

            for setup_call in &recipe.setup {
                self.calls.push(self.setup_call(setup_call, &shape, budget));
            }
            self.calls.extend(recipe.example.map(example_call));
        }
    }

    fn setup_call(&self, setup_call: &SetupCall, shape: &Shape, budget: u64) -> Call {
        let mut arguments = Vec::new();
        for argument in &setup_call.arguments {
            arguments.push(self.value(argument, shape));
        }
        let options = arguments.split_off(arguments.len() - setup_call.options.len());

        let mut call = Call::new(Entry::Function(setup_call.function), arguments, budget);
        for (member, value) in setup_call.options.iter().zip(options) {
            let Value::At(holder) = &call.arguments[member.parameter] else {
                unreachable!("options lie in a space");
            };
            let value = match (value, &member.slot.kind) {
                (Value::Float(number), Type::Float(Scalar::F32)) => {
                    Value::Integer((number as f32).to_bits().into())
                }
                (Value::Float(number), _) => Value::Integer(number.to_bits() as i64),
                (value, _) => value,
            };
            call.pokes.push(Poke::Word {
                to: holder.plus(member.offset as i64),
                value,
                bytes: member.slot.kind.bytes(),
            });
        }
        call
    }

    /// Adds a call that sets so many bytes of what the last setup made to zero.
    pub(super) fn clear(&mut self, recipe: &Recipe, place: &Place, bytes: usize) {
        let mut clearing = Call::bare(Entry::Nothing);
        clearing.pokes.push(Poke::Word {
            to: self.address(recipe, place),
            value: Value::Integer(0),
            bytes,
        });
        self.calls.push(clearing);
    }

    fn setup_start(&self) -> usize {
        self.made.as_ref().map_or(0, |made| made.start)
    }

    /// The place in the sequence of a call of the last setup.
    pub(super) fn index_of(&self, setup_call: usize) -> usize {
        self.setup_start() + 1 + setup_call
    }

    pub(super) fn value(&self, argument: &Argument, shape: &Shape) -> Value {
        let start = self.setup_start();
        match *argument {
            Argument::Size(dimension, encoding, _) => {
                Value::Integer(encoding.encode(shape.get(dimension)).unwrap_or(0))
            }
            Argument::Integer(value) => Value::Integer(value),
            Argument::Float(value) => Value::Float(value),
            Argument::Gain => Value::Float(gain::USUAL[0]),
            Argument::Room => Value::Integer(room(shape) as i64),
            Argument::Space(index) | Argument::Wave(index, _) => {
                Value::At(Address::of(Base::Space(start, index)))
            }
            Argument::Loaded(index) => Value::At(Address::of(Base::Space(start, index)).follow()),
            Argument::Result(setup_call) => {
                Value::At(Address::of(Base::Result(self.index_of(setup_call))))
            }
            Argument::InResult(setup_call, offset) => {
                let holder = Address::of(Base::Result(self.index_of(setup_call)));
                Value::At(holder.plus(offset as i64).follow())
            }
            Argument::Found(trail) => Value::At(self.end_of(trail)),
            Argument::Array | Argument::Null | Argument::Left => Value::Integer(0),
        }
    }

    fn end_of(&self, Trail { start, path }: Trail) -> Address {
        let space = |index| Address::of(Base::Space(self.setup_start(), index));
        let mut address = match start {
            Start::Global(global) => {
                let mut calls = self.calls.iter();
                let fetched = calls.position(|call| call.entry == Entry::Global(global));
                Address::of(Base::Result(fetched.expect("`prepare` has fetched it")))
            }
            // A recipe with an example has no other setup.
            Start::Example => Address::of(Base::Result(self.index_of(0))),
            Start::Result(setup_call) => Address::of(Base::Result(self.index_of(setup_call))),
            Start::Space(index) => space(index),
            Start::Loaded(index) => space(index).follow(),
        };

        for &offset in path.loads() {
            address = address.plus(offset).follow();
        }
        address.plus(path.offset)
    }

    /// A place in what the last setup made. This may add a call, which fetches an address.
    pub fn address(&mut self, recipe: &Recipe, place: &Place) -> Address {
        let mut address = match place.root {
            Root::Port(port) => match self.value(&recipe.arguments[port], &Shape::line(1)) {
                Value::At(address) => address,
                _ => unreachable!("a root is a port that a setup makes"),
            },
            Root::Global(global) | Root::Entry { global, .. } => self.fetch(Entry::Global(global)),
            Root::Code(function) => self.fetch(Entry::Code(function)),
        };

        for offset in &place.path {
            address = address.plus(*offset).follow();
        }
        address.plus(place.offset)
    }

    /// The address that an entry returns. It is called only once in a sequence.
    fn fetch(&mut self, entry: Entry) -> Address {
        let known = self.calls.iter().position(|call| call.entry == entry);
        if known.is_none() {
            self.calls.push(Call::bare(entry));
        }
        Address::of(Base::Result(known.unwrap_or(self.calls.len() - 1)))
    }
}
