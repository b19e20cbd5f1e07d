//! The memory that kernels are timed on.

use crate::measure::size::Size;
use facc_kernels::Precision;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

const PAGE: usize = 4096;

/// Zeros at first, and aligned to 64 bytes.
pub struct Array {
    memory: Vec<u8>,
    start: usize,
    bytes: usize,
}

impl Array {
    /// Each `place` starts elsewhere in its page, so that no two arrays alias in the cache.
    fn new(bytes: usize, place: usize) -> Array {
        let mut memory = vec![1; bytes + PAGE];
        // Pages that were never written would all be the same one.
        std::hint::black_box(&mut memory).fill(0);
        Array {
            start: (11 * 64 * place).wrapping_sub(memory.as_ptr().addr()) % PAGE,
            memory,
            bytes,
        }
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        &mut self.memory[self.start..][..self.bytes]
    }

    pub fn numbers(&mut self, precision: Precision) -> Vec<f64> {
        match precision {
            Precision::F32 => self
                .bytes()
                .as_chunks()
                .0
                .iter()
                .map(|it| f32::from_ne_bytes(*it).into())
                .collect(),
            Precision::F64 => self
                .bytes()
                .as_chunks()
                .0
                .iter()
                .map(|it| f64::from_ne_bytes(*it))
                .collect(),
        }
    }
}

pub struct Arrays {
    pub input: Array,
    pub output: Array,
    pub scratch: Array,
}

impl Arrays {
    /// All zeros, which stay zeros however often a pass runs over them. There is no scratch yet.
    pub fn silent(bytes: usize) -> Arrays {
        Arrays {
            input: Array::new(bytes, 0),
            output: Array::new(bytes, 1),
            scratch: Array::new(0, 2),
        }
    }

    /// The input is the same noise each time.
    pub fn noisy(size: Size) -> Arrays {
        let (mut arrays, mut random) = (
            Arrays::silent(size.bytes()),
            Xoshiro256PlusPlus::seed_from_u64(1),
        );
        for number in arrays
            .input
            .bytes()
            .chunks_exact_mut(size.precision.bytes())
        {
            let value: f64 = random.random_range(-1.0..1.0);
            match size.precision {
                Precision::F32 => number.copy_from_slice(&(value as f32).to_ne_bytes()),
                Precision::F64 => number.copy_from_slice(&value.to_ne_bytes()),
            }
        }
        arrays
    }

    pub fn reserve_scratch(&mut self, bytes: usize) {
        if self.scratch.bytes < bytes {
            self.scratch = Array::new(bytes, 2);
        }
    }
}
