//! The arrays of one race. All contestants use the same ones, so that none lies better in the cache.

use crate::real::Real;
use crate::rows::Layout;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use std::ffi::c_void;
use std::slice;

const PAGE: usize = 4096;
/// Each array starts this many bytes further into its page, so that no two alias in the cache.
const STAGGER: usize = 704;

/// Its pointers, and so the contestants that are made from it, are valid until it is dropped.
pub struct Case<T> {
    pub layout: Layout,
    pub points: usize,
    /// How many bytes the input and the output lie beyond a multiple of 64.
    pub offset: usize,
    pub input: *mut T,
    /// It is the input, if the layout is in place.
    pub output: *mut T,
    /// The noise that the input is filled from.
    pub signal: *mut T,
    /// The input of calls that would destroy theirs. It is zeros while they are timed, so it needs no refilling.
    zeros: *mut T,
    /// For the peers' conversions, before and after the transform. They are always aligned to 64 bytes.
    spare_input: *mut T,
    spare_output: *mut T,
    /// In the split layout, how many numbers the imaginary parts lie after the real ones.
    gap: usize,
    /// How many numbers each of the arrays holds.
    length: usize,
    blocks: Vec<Vec<T>>,
}

/// The arrays for a peer's usual forward transform: of interleaved points, or of real samples to n/2+1 bins.
#[derive(Clone, Copy)]
pub struct Plain<T> {
    pub from: *mut T,
    /// Takes the place of `from`, for a call that destroys its input.
    pub destructible: *mut T,
    pub to: *mut T,
}

impl<T: Real> Case<T> {
    pub fn new(layout: Layout, points: usize, offset: usize) -> Case<T> {
        let all_points = points * layout.rows(points);
        let gap = all_points + 3 * STAGGER / size_of::<T>();
        let length = all_points + gap;

        let mut blocks = Vec::new();
        let input = allocate(&mut blocks, length, offset);
        let separate_output = allocate(&mut blocks, length, offset);
        let zeros = allocate(&mut blocks, length, offset);
        let spare_input = allocate(&mut blocks, length, 0);
        let spare_output = allocate(&mut blocks, length, 0);
        let signal = allocate(&mut blocks, length, 0);

        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        // SAFETY: the array is that long, and nothing else refers to it yet.
        for number in unsafe { slice::from_raw_parts_mut(signal, length) } {
            *number = T::nearest(random.random_range(-1.0..1.0));
        }

        Case {
            layout,
            points,
            offset,
            input,
            output: if layout.is_in_place() {
                input
            } else {
                separate_output
            },
            signal,
            zeros,
            spare_input,
            spare_output,
            gap,
            length,
            blocks,
        }
    }

    /// Makes another array of zeros, aligned to 64 bytes.
    pub fn array(&mut self, length: usize) -> *mut T {
        allocate(&mut self.blocks, length, 0)
    }

    /// For the split layout: the input's real and imaginary parts, and then the output's.
    pub fn split_arrays(&self) -> [*mut c_void; 4] {
        [
            self.input.cast(),
            self.input.wrapping_add(self.gap).cast(),
            self.output.cast(),
            self.output.wrapping_add(self.gap).cast(),
        ]
    }

    pub fn plain(&self) -> Plain<T> {
        let (from, destructible, to) = match self.layout {
            Layout::Complex | Layout::Bins | Layout::Batch | Layout::Square => {
                (self.input, self.zeros, self.output)
            }
            Layout::Reversed => (self.input, self.zeros, self.spare_output),
            Layout::Ooura | Layout::Fftpack => (self.input, self.input, self.spare_output),
            Layout::Split => (self.spare_input, self.spare_input, self.spare_output),
        };
        Plain {
            from,
            destructible,
            to,
        }
    }

    /// Makes the arrays ready for timing.
    pub fn reset(&self) {
        // SAFETY: the arrays are that long, and the signal is apart from the others.
        unsafe {
            for array in [self.output, self.zeros, self.spare_input, self.spare_output] {
                array.write_bytes(0, self.length);
            }
            self.input
                .copy_from_nonoverlapping(self.signal, self.length);
        }
    }

    /// What one call makes of the signal.
    pub fn result(&self, call: &mut dyn FnMut()) -> Vec<T> {
        self.reset();
        // SAFETY: the arrays are that long, and apart.
        unsafe {
            self.zeros
                .copy_from_nonoverlapping(self.signal, self.length)
        };
        call();

        let length = if self.layout.is_in_place() {
            self.points
        } else {
            self.length
        };
        // SAFETY: the array is at least that long, and the call has returned.
        unsafe { slice::from_raw_parts(self.output, length) }.to_vec()
    }
}

/// Adds a block, and returns an array of `length` zeros in it that lies `offset` bytes beyond a multiple of 64.
fn allocate<T: Real>(blocks: &mut Vec<Vec<T>>, length: usize, offset: usize) -> *mut T {
    let start_in_page = (blocks.len() * STAGGER % PAGE + offset) / size_of::<T>();
    let mut block = vec![T::default(); PAGE / size_of::<T>() + start_in_page + length];

    let start = block.as_ptr().align_offset(PAGE) + start_in_page;
    let array = block.as_mut_ptr().wrapping_add(start);
    blocks.push(block);
    array
}
