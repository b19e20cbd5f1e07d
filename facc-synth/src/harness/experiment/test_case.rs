//! One call of a function whose interface is known, and the memory that it starts from.

use super::call::CallLayout;
use super::script::Script;
use super::{garbage, impulse, memory, noise};
use crate::harness::probe::{Buffer, Call, Entry, Peek};
use crate::ir::{Scalar, Type};
use crate::operator::samples::{Samples, scaled};
use crate::operator::{Extent, Shape};
use crate::spec::{Argument, Interface, Mode, Place, Recipe, Root, gain};

/// Where the arrays of a call lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Placement {
    /// Apart, each this many bytes after a multiple of 64.
    Apart(usize),
    /// The input is passed as the output too.
    Aliased,
    /// The first of these arrays is passed for the second too, whatever the two are for.
    Shared(usize, usize),
    /// The array at this index is a null pointer.
    Missing(usize),
}

/// A look at so many bytes of a plan or table.
#[derive(Clone, Debug)]
pub(crate) enum Look {
    Bytes(Place, usize),
    Fingerprint(Place, usize),
}

impl Look {
    pub(super) fn peek(&self, script: &mut Script, recipe: &Recipe) -> Peek {
        match self {
            Look::Bytes(place, bytes) => Peek::Bytes(script.address(recipe, place), *bytes),
            Look::Fingerprint(place, bytes) => {
                Peek::Fingerprint(script.address(recipe, place), *bytes)
            }
        }
    }
}

/// One call, with the calls that make its plan.
#[derive(Clone)]
pub(crate) struct TestCase<'a> {
    pub entry: Entry,
    pub interface: &'a Interface,
    pub mode: &'a Mode,
    pub shape: Shape,
    /// The numbers of each input operand, one operand after the other.
    pub input: Samples,
    /// What is passed if the mode takes any gain. The outcome's output is divided by it again.
    pub gain: f64,
    pub placement: Placement,
    /// Whether memory that is not input starts as NaN, which gives away a read, or as ordinary
    /// numbers, which give away a write.
    pub poison: bool,
    /// The most steps that the call may take.
    pub budget: u64,
    /// Whether to take a digest of the library's state after the call.
    pub digest: bool,
    /// Taken after the call.
    pub looks: Vec<Look>,
    /// Asks for a trace, in which these bytes count as read.
    pub traced: Option<Vec<(Place, usize)>>,
}

impl<'a> TestCase<'a> {
    /// A call on noise.
    pub fn new(
        entry: Entry,
        interface: &'a Interface,
        mode: &'a Mode,
        shape: Shape,
        seed: u64,
        budget: u64,
    ) -> TestCase<'a> {
        let mut count = 0;
        for operand in &interface.inputs {
            count += operand.numbers(&shape);
        }

        let test_case = TestCase {
            entry,
            interface,
            mode,
            shape,
            input: noise(count, seed, interface.input_scalar()),
            gain: gain::USUAL[seed as usize % gain::USUAL.len()],
            placement: Placement::Apart(0),
            poison: false,
            budget,
            digest: false,
            looks: Vec::new(),
            traced: None,
        };
        let level = test_case.level();
        test_case.louder(level)
    }

    /// How loud noise is made: for fixed point, as loud as the guard is sure to admit.
    fn level(&self) -> f64 {
        let input = self.interface.input_scalar();
        let output = self.interface.output_scalar();
        if self.interface.is_fixed_point() {
            let full_scale = input.full_scale().min(output.full_scale());
            self.mode.operator.safe_level(self.extent()) * full_scale
        } else if input.is_float() {
            1.0
        } else {
            input.full_scale() / 4.0
        }
    }

    /// The same call on other input.
    pub fn with(self, input: Samples) -> TestCase<'a> {
        TestCase { input, ..self }
    }

    pub fn louder(self, gain: f64) -> TestCase<'a> {
        let mut input = scaled(&self.input, gain);
        if !self.interface.input_scalar().is_float() {
            for number in &mut input {
                *number = number.trunc();
            }
        }
        self.with(input)
    }

    /// The same call with another gain, if its mode takes one.
    pub fn with_gain(self, gain: f64) -> TestCase<'a> {
        TestCase { gain, ..self }
    }

    /// The gain as the function receives it, if the mode takes one.
    pub(super) fn passed_gain(&self) -> Option<f64> {
        let port = &self.interface.ports[self.mode.recipe.gain()?];
        match port.slot.kind {
            Type::Float(Scalar::F32) => Some(f64::from(self.gain as f32)),
            _ => Some(self.gain),
        }
    }

    /// The same call on an impulse, with all other memory poisoned.
    pub fn impulse(mut self) -> TestCase<'a> {
        self.poison = true;
        self.input = impulse(self.input.len());
        let level = self.level();
        self.louder(level)
    }

    pub fn extent(&self) -> Extent {
        self.interface.extent(&self.shape)
    }

    /// The buffer that stands for an array: its own, unless it is an output that is passed as the input.
    pub(super) fn buffer(&self, array: usize) -> usize {
        if self.placement == Placement::Aliased {
            for (output, input) in self.interface.aliases() {
                if output == array {
                    return input;
                }
            }
        }
        match self.placement {
            Placement::Shared(first, second) if array == second => first,
            _ => array,
        }
    }

    /// Adds the call to a script, after whatever must come before it.
    pub fn write(&self, script: &mut Script) -> CallLayout {
        let recipe = &self.mode.recipe;
        self.write_setup(script);

        let mut call = Call::new(self.entry, Vec::new(), self.budget);
        call.buffers = self.buffers();
        call.held = !matches!(self.entry, Entry::Adapter(_));
        call.digest = self.digest;
        if let Some(places) = &self.traced {
            let mut reads = Vec::new();
            for (place, bytes) in places {
                reads.push((script.address(recipe, place), *bytes));
            }
            call.traced = Some(reads);
        }
        for look in &self.looks {
            call.peeks.push(look.peek(script, recipe));
        }

        let mut targets = Vec::new();
        for (array, _) in self.interface.passed() {
            if self.placement == Placement::Missing(array) {
                targets.push(None);
            } else {
                targets.push(Some(self.buffer(array)));
            }
        }

        let mut filled = recipe.clone();
        if let (Some(port), Some(gain)) = (recipe.gain(), self.passed_gain()) {
            filled.arguments[port] = Argument::Float(gain);
        }
        script.call(call, &self.interface.ports, &filled, &self.shape, &targets)
    }

    fn write_setup(&self, script: &mut Script) {
        let recipe = &self.mode.recipe;
        let is_new = !script.has_made(recipe, &self.shape);
        script.prepare(recipe, &self.shape, self.budget);

        // A function that fills its own tables prepares them for another size by being called at that size.
        if let Some(points) = self.shape.prepared
            && is_new
            && recipe.fills_itself()
        {
            self.write_call_at(script, points);
            if let Some(refill) = self.shape.refill {
                let place = Place::of(Root::Port(refill.port)).plus(refill.offset as i64);
                script.clear(recipe, &place, refill.bytes);
                self.write_call_at(script, refill.points);
            }
        }
    }

    /// Adds a plain call at another size, on the same tables.
    fn write_call_at(&self, script: &mut Script, points: usize) {
        let shape = Shape {
            prepared: self.shape.prepared,
            refill: self.shape.refill,
            ..self.interface.plain(points)
        };
        TestCase::new(self.entry, self.interface, self.mode, shape, 0, self.budget).write(script);
    }

    /// One for each array that the caller passes, with the input in its places.
    pub fn buffers(&self) -> Vec<Buffer> {
        let mut contents = Vec::new();
        for (array, _) in self.interface.passed() {
            contents.push(self.filling(array));
        }

        let mut rest = &self.input[..];
        for operand in &self.interface.inputs {
            let (own, others) = rest.split_at(operand.numbers(&self.shape));
            let scalar = self.interface.scalar(operand);
            memory::write(&mut contents, operand, scalar, &self.shape, own);
            rest = others;
        }

        let shift = match self.placement {
            Placement::Apart(shift) => shift,
            Placement::Aliased | Placement::Shared(..) | Placement::Missing(_) => 0,
        };
        let mut buffers = Vec::new();
        for bytes in contents {
            buffers.push(Buffer {
                bytes,
                shift,
                poison: self.poison,
            });
        }
        buffers
    }

    /// What an array's buffer holds before the input is written to it.
    fn filling(&self, array: usize) -> Vec<u8> {
        let scalar = self.interface.arrays[array].scalar;
        let mut count = 0;
        for other in 0..self.interface.arrays.len() {
            if other == array || self.buffer(other) == array {
                let width = self.interface.arrays[other].scalar.bytes();
                let bytes = self.interface.reach(other, &self.shape) * width;
                count = count.max(bytes.div_ceil(scalar.bytes()));
            }
        }

        // Rows with pointers of their own share the buffer, with a gap after each.
        if self.interface.is_pointed(array) {
            let rows = match self.interface.operand_in(array) {
                Some(operand) => operand.rows_at(&self.shape),
                None => self.shape.all_rows(),
            };
            count = (count.next_multiple_of(16) + 16) * rows;
        }

        if self.poison {
            vec![0xFF; count * scalar.bytes()]
        } else {
            garbage(scalar, count, array, 0.25)
        }
    }
}
