//! The memory that kernels are timed on.

use super::Size;
use facc_kernels::Precision;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use std::hint::black_box;

const PAGE: usize = 4096;
/// Each array starts this many bytes further into its page than the one before, so that no two alias in the cache.
const STAGGER: usize = 11 * 64;

/// Bytes that are aligned to 64, and zero at first.
pub struct Array {
    memory: Vec<u8>,
    start: usize,
    length: usize,
}

impl Array {
    /// Arrays that are used together each need their own `number`.
    fn new(length: usize, number: usize) -> Array {
        // The system would map all the pages that were never written to one page of zeros.
        let mut memory = vec![1; length + PAGE];
        black_box(&mut memory).fill(0);

        let start = (STAGGER * number).wrapping_sub(memory.as_ptr().addr()) % PAGE;
        Array {
            memory,
            start,
            length,
        }
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        &mut self.memory[self.start..][..self.length]
    }

    pub fn numbers(&mut self, precision: Precision) -> Vec<f64> {
        let mut numbers = Vec::new();
        match precision {
            Precision::F32 => {
                for bytes in self.bytes().as_chunks().0 {
                    numbers.push(f32::from_ne_bytes(*bytes).into());
                }
            }
            Precision::F64 => {
                for bytes in self.bytes().as_chunks().0 {
                    numbers.push(f64::from_ne_bytes(*bytes));
                }
            }
        }
        numbers
    }
}

pub struct Arrays {
    pub input: Array,
    pub output: Array,
    /// Empty until `reserve_scratch` is called.
    pub scratch: Array,
}

impl Arrays {
    /// Zeros stay zeros however often a pass runs over them, so they cannot overflow.
    pub fn zeroed(bytes: usize) -> Arrays {
        Arrays {
            input: Array::new(bytes, 0),
            output: Array::new(bytes, 1),
            scratch: Array::new(0, 2),
        }
    }

    /// The input is noise, and the same noise each time.
    pub fn with_noise(size: Size) -> Arrays {
        let mut arrays = Arrays::zeroed(size.bytes());
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);

        let input = arrays.input.bytes();
        for number in input.chunks_exact_mut(size.precision.bytes()) {
            let value: f64 = random.random_range(-1.0..1.0);
            match size.precision {
                Precision::F32 => number.copy_from_slice(&(value as f32).to_ne_bytes()),
                Precision::F64 => number.copy_from_slice(&value.to_ne_bytes()),
            }
        }
        arrays
    }

    pub fn reserve_scratch(&mut self, bytes: usize) {
        if self.scratch.length < bytes {
            self.scratch = Array::new(bytes, 2);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_array_starts_on_another_cache_line_of_its_page() {
        let Arrays {
            input,
            output,
            scratch,
        } = Arrays::zeroed(100);
        for (mut array, offset) in [(input, 0), (output, 704), (scratch, 1408)] {
            assert_eq!(array.bytes().as_ptr().addr() % PAGE, offset);
        }
    }
}
