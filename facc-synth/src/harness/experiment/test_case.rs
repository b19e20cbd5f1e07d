//! One call of a function whose layout is known: its memory before, and what is made of it after.

use super::script::{Layout, Script};
use super::{Extent, Samples, garbage, impulse, memory, noise, read, scaled};
use crate::harness::probe::{Buffer, Call, Entry, Observation, Peek, Peeked};
use crate::spec::{Headroom, Interface, Mode, Place, Recipe, Returns, Role, Shape};
use facc_core::reason::Failure;

/// Where the arrays of a call lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Placement {
    /// Apart, each this many bytes after a multiple of 64.
    Apart(usize),
    /// The input is passed as the output too.
    Aliased,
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

/// One call, with the making of its plan.
#[derive(Clone)]
pub(crate) struct TestCase<'a> {
    pub entry: Entry,
    pub interface: &'a Interface,
    pub mode: &'a Mode,
    pub shape: Shape,
    pub input: Samples,
    pub placement: Placement,
    /// Whether memory that is not input starts as NaN, which gives away a read, or as ordinary
    /// numbers, which give away a write.
    pub poison: bool,
    pub budget: u64,
    pub digest: bool,
    /// Taken after the call.
    pub looks: Vec<Look>,
    /// Asks for a trace, in which these bytes count as read.
    pub traced: Option<Vec<(Place, usize)>>,
}

/// A call that returned.
pub(crate) struct Outcome {
    pub output: Samples,
    /// What it did that an adapter would not.
    pub fault: Option<Failure>,
    pub observation: Observation,
    pub looks: Vec<Peeked>,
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
        let (input, looks, placement) = (Vec::new(), Vec::new(), Placement::Apart(0));
        let test_case = TestCase {
            entry,
            interface,
            mode,
            shape,
            input,
            placement,
            poison: false,
            budget,
            digest: false,
            looks,
            traced: None,
        };
        let signal = noise(
            interface.input.numbers(&shape),
            seed,
            interface.scalar(&interface.input),
        );
        let level = test_case.level();
        test_case.with(signal).louder(level)
    }

    /// How loud noise is made: for fixed point, as loud as the guard is sure to admit.
    fn level(&self) -> f64 {
        let (scalar, total) = (
            self.interface.scalar(&self.interface.input),
            self.interface.total(&self.shape),
        );
        if !self.interface.is_fixed_point() {
            return if scalar.is_float() {
                1.0
            } else {
                scalar.full_scale() / 4.0
            };
        }
        let Headroom { input, output } = self.mode.transform.headroom.unwrap_or(Headroom {
            input: 0.12,
            output: 0.12,
        });
        let (scale, total) = (self.mode.transform.scale.at(total).abs(), total as f64);
        let level = (input / 1.5 / (scale * total).max(1.0))
            .max(output / 8.0 / total.sqrt() / scale.max(1.0));
        level
            * scalar
                .full_scale()
                .min(self.interface.scalar(&self.interface.output).full_scale())
    }

    pub fn with(self, input: Samples) -> TestCase<'a> {
        TestCase { input, ..self }
    }

    pub fn louder(self, gain: f64) -> TestCase<'a> {
        let mut input = scaled(&self.input, gain);
        if !self.interface.scalar(&self.interface.input).is_float() {
            input.iter_mut().for_each(|number| *number = number.trunc());
        }
        self.with(input)
    }

    /// An impulse, with all other memory poisoned.
    pub fn impulse(self) -> TestCase<'a> {
        let (signal, level) = (impulse(self.input.len()), self.level());
        TestCase {
            poison: true,
            ..self.with(signal).louder(level)
        }
    }

    pub fn extent(&self) -> Extent {
        Extent::of(self.interface, &self.shape)
    }

    /// The buffer that stands for an array.
    fn buffer(&self, array: usize) -> usize {
        let aliases = if self.placement == Placement::Aliased {
            self.interface.aliases()
        } else {
            Vec::new()
        };
        aliases
            .iter()
            .find(|(output, _)| *output == array)
            .map_or(array, |(_, input)| *input)
    }

    /// Adds the call to a script, after whatever must come before it.
    pub fn write(&self, script: &mut Script) -> Layout {
        let (interface, recipe, shape) = (self.interface, &self.mode.recipe, &self.shape);
        let is_new = !script.has_made(recipe, shape);
        script.prepare(recipe, shape, self.budget);
        if let Some(points) = shape.prepared.filter(|_| is_new && recipe.fills_itself()) {
            TestCase::new(
                self.entry,
                interface,
                self.mode,
                interface.plain(points),
                0,
                self.budget,
            )
            .write(script);
        }
        let fill = |(index, array): (usize, &crate::spec::Array)| {
            let sharers = (0..interface.arrays.len())
                .filter(|other| *other == index || self.buffer(*other) == index);
            let reach = sharers
                .map(|other| interface.reach(other, shape))
                .max()
                .unwrap_or(0);
            let count = if interface.is_pointed(index) {
                (reach.next_multiple_of(16) + 16) * shape.rows
            } else {
                reach
            };
            if self.poison {
                vec![0xFF; count * array.scalar.bytes()]
            } else {
                garbage(array.scalar, count, index, 0.25)
            }
        };
        let mut contents: Vec<Vec<u8>> = interface.passed().map(fill).collect();
        memory::write(
            &mut contents,
            &interface.input,
            interface.scalar(&interface.input),
            shape,
            &self.input,
        );
        let shift = if let Placement::Apart(shift) = self.placement {
            shift
        } else {
            0
        };
        let target =
            |(index, _)| (self.placement != Placement::Missing(index)).then(|| self.buffer(index));
        let mut reads = |(place, bytes): &(Place, usize)| (script.address(recipe, place), *bytes);
        let traced = self
            .traced
            .as_ref()
            .map(|all| all.iter().map(&mut reads).collect());
        let call = Call {
            buffers: contents
                .into_iter()
                .map(|bytes| Buffer {
                    bytes,
                    shift,
                    poison: self.poison,
                })
                .collect(),
            peeks: self
                .looks
                .iter()
                .map(|look| look.peek(script, recipe))
                .collect(),
            held: !matches!(self.entry, Entry::Adapter(_)),
            digest: self.digest,
            traced,
            ..Call::new(self.entry, Vec::new(), self.budget)
        };
        script.call(
            call,
            &interface.ports,
            recipe,
            shape,
            &interface.passed().map(target).collect::<Vec<_>>(),
        )
    }

    /// Whether the result, the new blocks and the members of structs are what the mode says.
    fn gave_back(&self, call: &Call, layout: &Layout, observation: &Observation) -> bool {
        let (interface, ports, points) = (self.interface, &self.interface.ports, self.shape.points);
        let returned = match self.mode.returns {
            Returns::Number(number) => observation.result == number.at(points),
            Returns::Parameter(index) => observation.result == observation.arguments[index],
            Returns::Block => true,
        };
        let block =
            |port: usize| layout.blocks[port].map_or(0, |peek| observation.peeks[peek].bytes.len());
        let is_whole = |(index, array): (usize, &crate::spec::Array)| {
            !ports[array.port].is_new()
                || block(array.port) == interface.reach(index, &self.shape) * array.scalar.bytes()
        };
        let is_as_sent = |(port, buffer): (usize, &Option<usize>)| {
            let Some(buffer) = *buffer else {
                return !matches!(ports[port].role, Role::NewRecord(bytes) if block(port) != bytes);
            };
            let mut wanted = call.buffers[buffer].bytes.clone();
            for (member, number) in &self.mode.stores {
                let place = ports[*member].within.filter(|(parent, _)| *parent == port);
                place.into_iter().for_each(|(_, at)| {
                    ports[*member]
                        .slot
                        .kind
                        .encode(number.at(points), &mut wanted[at..])
                });
            }
            for (_, at) in ports
                .iter()
                .filter(|new| new.is_new())
                .filter_map(|new| new.within)
                .filter(|(parent, _)| *parent == port)
            {
                let end = at
                    + ports[port]
                        .slot
                        .kind
                        .pointee()
                        .map_or(8, |pointee| pointee.width);
                wanted[at..end].copy_from_slice(&observation.buffers[buffer][at..end]);
            }
            wanted == observation.buffers[buffer]
        };
        returned
            && interface.arrays.iter().enumerate().all(is_whole)
            && layout.records.iter().enumerate().all(is_as_sent)
            && self.mode.stores.iter().all(|(port, number)| {
                layout.member(ports, *port, observation) == Some(number.at(points))
            })
    }

    pub(super) fn outcome(
        &self,
        call: &Call,
        layout: &Layout,
        observation: Observation,
    ) -> Outcome {
        let (interface, shape) = (self.interface, &self.shape);
        let mut written = interface.output;
        written.re.array = self.buffer(written.re.array);
        written
            .im
            .iter_mut()
            .for_each(|lane| lane.array = self.buffer(lane.array));
        let scalar = interface.scalar(&written);
        let contents =
            |(index, array): (usize, &crate::spec::Array)| match layout.blocks[array.port] {
                Some(peek) => &observation.peeks[peek].bytes[..],
                None => &observation.buffers[index][..],
            };
        let after: Vec<&[u8]> = interface.arrays.iter().enumerate().map(contents).collect();
        let changed = |(index, array): (usize, &crate::spec::Array)| {
            !array.scratch
                && memory::differs_beside(
                    &call.buffers[index].bytes,
                    after[index],
                    &written,
                    index,
                    scalar,
                    shape,
                )
        };
        let (mut output, mut is_kept) = (read(&after, &written, scalar, shape), true);
        for packing in self
            .mode
            .transform
            .packing
            .iter()
            .filter(|packing| !packing.skipped.is_empty())
        {
            let sent: Vec<&[u8]> = call
                .buffers
                .iter()
                .map(|buffer| &buffer.bytes[..])
                .collect();
            let (before, row) = (
                read(&sent, &written, scalar, shape),
                output.len() / shape.rows,
            );
            for at in packing.skipped.iter().flat_map(|run| {
                (packing.start(run, interface.length(shape.points))..before.len()).step_by(row)
            }) {
                is_kept &= std::mem::take(&mut output[at]).to_bits() == before[at].to_bits();
            }
        }
        let faults = [
            (observation.overruns, Failure::Crashes),
            (observation.prints, Failure::Prints),
            (
                !self.gave_back(call, layout, &observation),
                Failure::Returns,
            ),
            (observation.sets_errno, Failure::SetsErrno),
            (
                observation.repoints || !is_kept || interface.passed().any(changed),
                Failure::Strays,
            ),
        ];
        Outcome {
            output,
            fault: faults
                .into_iter()
                .find_map(|(seen, failure)| seen.then_some(failure)),
            looks: observation.peeks[..self.looks.len()].to_vec(),
            observation,
        }
    }
}
