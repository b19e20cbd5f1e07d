//! Reads the result of a test case out of its memory, and looks for anything else that the call did.

use super::call::CallLayout;
use super::{TestCase, memory};
use crate::harness::probe::{Call, Observation, Peeked};
use crate::operator::samples::Samples;
use crate::spec::{Operand, Returns, Role};
use facc_core::reason::Failure;

/// What a test case gave, if its call returned.
pub(crate) struct Outcome {
    pub output: Samples,
    /// What it did that an adapter would not.
    pub fault: Option<Failure>,
    pub observation: Observation,
    /// One for each of the test case's looks.
    pub looks: Vec<Peeked>,
}

/// A call with its memory before and after.
pub(super) struct Finished<'a> {
    pub test_case: &'a TestCase<'a>,
    pub call: &'a Call,
    pub layout: &'a CallLayout,
    pub observation: Observation,
}

impl Finished<'_> {
    pub fn outcome(self) -> Outcome {
        let TestCase {
            interface, shape, ..
        } = self.test_case;
        let written = self.written();
        let after = self.arrays_after();
        let mut output = memory::read(&after, &written, interface.scalar(&written), shape);
        let left_unwritten = self.clear_unwritten(&written, &mut output);
        if let Some(gain) = self.test_case.passed_gain() {
            for number in &mut output {
                *number /= gain;
            }
        }

        let observation = &self.observation;
        let gave_back =
            self.returned_as_said() && self.blocks_are_whole() && self.records_are_as_said();
        let fault = if observation.overruns {
            Some(Failure::Crashes)
        } else if observation.prints {
            Some(Failure::Prints)
        } else if !self.vector_is_full() {
            Some(Failure::LeavesRoom)
        } else if !gave_back {
            Some(Failure::Returns)
        } else if observation.sets_errno {
            Some(Failure::SetsErrno)
        } else if observation.repoints || !left_unwritten || self.strayed(&written, &after) {
            Some(Failure::Strays)
        } else {
            None
        };

        Outcome {
            output,
            fault,
            looks: observation.peeks[..self.test_case.looks.len()].to_vec(),
            observation: self.observation,
        }
    }

    /// The output, in the buffers that were passed for it.
    fn written(&self) -> Operand {
        let mut written = self.test_case.interface.output;
        written.re.array = self.test_case.buffer(written.re.array);
        if let Some(lane) = &mut written.im {
            lane.array = self.test_case.buffer(lane.array);
        }
        written
    }

    /// The bytes of each array after the call, be it passed or allocated.
    fn arrays_after(&self) -> Vec<&[u8]> {
        let mut arrays: Vec<&[u8]> = Vec::new();
        for (index, array) in self.test_case.interface.arrays.iter().enumerate() {
            match self.layout.blocks[array.port] {
                Some(peek) => arrays.push(&self.observation.peeks[peek].bytes),
                None => arrays.push(&self.observation.buffers[index]),
            }
        }
        arrays
    }

    /// Zeroes the numbers of the output that the operator does not write, and tells whether the call
    /// really left them as they were.
    fn clear_unwritten(&self, written: &Operand, output: &mut [f64]) -> bool {
        let TestCase {
            interface,
            mode,
            shape,
            ..
        } = self.test_case;
        let unwritten = mode.operator.unwritten(interface.length(shape.points));
        if unwritten.is_empty() {
            return true;
        }

        let mut sent: Vec<&[u8]> = Vec::new();
        for buffer in &self.call.buffers {
            sent.push(&buffer.bytes);
        }
        let before = memory::read(&sent, written, interface.scalar(written), shape);

        let row_length = output.len() / shape.all_rows();
        let mut are_unchanged = true;
        for in_first_row in unwritten {
            for at in (in_first_row..before.len()).step_by(row_length) {
                are_unchanged &= output[at].to_bits() == before[at].to_bits();
                output[at] = 0.0;
            }
        }
        are_unchanged
    }

    /// Whether an array that is not scratch has changed outside the output.
    fn strayed(&self, written: &Operand, after: &[&[u8]]) -> bool {
        let TestCase {
            interface, shape, ..
        } = self.test_case;
        let scalar = interface.scalar(written);
        for (index, array) in interface.passed() {
            if array.scratch {
                continue;
            }
            let before = &self.call.buffers[index].bytes;
            if memory::differs_beside(before, after[index], written, index, scalar, shape) {
                return true;
            }
        }
        false
    }

    fn returned_as_said(&self) -> bool {
        let result = self.observation.result;
        match self.test_case.mode.returns {
            Returns::Number(number) => result == number.at(self.test_case.shape.points),
            Returns::Parameter(index) => result == self.observation.arguments[index],
            Returns::Block => true,
        }
    }

    /// Whether a returned `std::vector`, if there is one, has the size and the capacity of its whole block.
    fn vector_is_full(&self) -> bool {
        let ports = &self.test_case.interface.ports;
        let Some(vector) = ports.iter().position(|port| port.slot.kind.is_vector()) else {
            return true;
        };
        let (Some(own), Some(block)) = (self.layout.blocks[vector], self.layout.blocks[vector + 1])
        else {
            return false;
        };

        let block = &self.observation.peeks[block];
        let end = block.address + block.bytes.len() as u64;
        let wanted = [block.address, end, end].map(u64::to_ne_bytes);
        self.observation.peeks[own].bytes == wanted.as_flattened()
    }

    /// The size in bytes of the block that the call allocated for a port.
    fn block_size(&self, port: usize) -> usize {
        match self.layout.blocks[port] {
            Some(peek) => self.observation.peeks[peek].bytes.len(),
            None => 0,
        }
    }

    /// Whether each array that the call allocated has just the size that an adapter would give it.
    fn blocks_are_whole(&self) -> bool {
        let TestCase {
            interface, shape, ..
        } = self.test_case;
        for (index, array) in interface.arrays.iter().enumerate() {
            if !interface.ports[array.port].is_new() {
                continue;
            }
            if self.block_size(array.port) != interface.reach(index, shape) * array.scalar.bytes() {
                return false;
            }
        }
        true
    }

    /// Whether each struct holds what the mode stores to it, and is otherwise as it was sent.
    fn records_are_as_said(&self) -> bool {
        let TestCase {
            interface,
            mode,
            shape,
            ..
        } = self.test_case;
        for (port, buffer) in self.layout.records.iter().enumerate() {
            let is_right = match (*buffer, &interface.ports[port].role) {
                (Some(buffer), _) => {
                    self.wanted_record(port, buffer) == self.observation.buffers[buffer]
                }
                (None, Role::NewRecord(bytes)) => self.block_size(port) == *bytes,
                (None, _) => true,
            };
            if !is_right {
                return false;
            }
        }

        for (port, number) in &mode.stores {
            let stored = self
                .layout
                .member(&interface.ports, *port, &self.observation);
            if stored != Some(number.at(shape.points)) {
                return false;
            }
        }
        true
    }

    /// The bytes that a struct that was passed should have after the call.
    fn wanted_record(&self, record: usize, buffer: usize) -> Vec<u8> {
        let TestCase {
            interface,
            mode,
            shape,
            ..
        } = self.test_case;
        let ports = &interface.ports;
        let mut wanted = self.call.buffers[buffer].bytes.clone();

        for (member, number) in &mode.stores {
            if let Some((parent, at)) = ports[*member].within
                && parent == record
            {
                let kind = &ports[*member].slot.kind;
                kind.encode(number.at(shape.points), &mut wanted[at..]);
            }
        }

        // The address of a new block can be anything.
        let pointee = ports[record].slot.kind.pointee();
        let pointer_width = pointee.map_or(8, |pointee| pointee.width);
        for port in ports {
            if let Some((parent, at)) = port.within
                && parent == record
                && port.is_new()
            {
                let address = at..at + pointer_width;
                wanted[address.clone()].copy_from_slice(&self.observation.buffers[buffer][address]);
            }
        }
        wanted
    }
}
