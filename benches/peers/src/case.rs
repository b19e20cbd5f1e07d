//! The arrays of one race. All contestants use the same ones, so that none lies better in the cache.

use crate::real::Real;
use crate::rows::Layout;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use std::slice;

const PAGE: usize = 4096;
/// Each array starts this many bytes further into its page, so that no two alias in the cache.
const STAGGER: usize = 704;

/// Its pointers, and so the contestants that are made from it, are valid until it is dropped.
pub struct Case<T> {
    pub layout: Layout,
    pub points: usize,
    pub offset: usize,
    pub input: *mut T,
    /// The input, if the layout is in place.
    pub output: *mut T,
    /// What the input is filled from.
    pub signal: *mut T,
    /// The input of calls that would destroy theirs. It is zeros while they are timed, so it needs no refilling.
    pub silence: *mut T,
    /// For the peers' conversions. They are always aligned to 64 bytes.
    pub spares: [*mut T; 2],
    /// In the split layout, how many numbers the imaginary parts lie after the real ones.
    pub gap: usize,
    /// How many numbers each of the arrays holds.
    length: usize,
    blocks: Vec<Vec<T>>,
}

/// A peer's own forward transform: of interleaved points, or of real samples to n/2+1 bins.
#[derive(Clone, Copy)]
pub struct Plain<T> {
    pub from: *mut T,
    /// In place of `from`, for a call that destroys its input.
    pub spoilable: *mut T,
    pub to: *mut T,
}

impl<T: Real> Case<T> {
    pub fn new(layout: Layout, points: usize, offset: usize) -> Case<T> {
        let gap = points + 3 * STAGGER / size_of::<T>();
        let (length, mut blocks) = (points + gap, Vec::new());
        let [input, apart, silence, first, second, signal] =
            [offset, offset, offset, 0, 0, 0].map(|offset| place(&mut blocks, length, offset));
        let output = if layout.is_in_place() { input } else { apart };
        let case = Case {
            layout,
            points,
            offset,
            input,
            output,
            signal,
            silence,
            spares: [first, second],
            gap,
            length,
            blocks,
        };
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        // SAFETY: the array is as long, and nothing else refers to it yet.
        unsafe { slice::from_raw_parts_mut(signal, length) }
            .fill_with(|| T::nearest(random.random_range(-1.0..1.0)));
        case
    }

    /// Another array of zeros, aligned to 64 bytes.
    pub fn array(&mut self, length: usize) -> *mut T {
        place(&mut self.blocks, length, 0)
    }

    pub fn plain(&self) -> Plain<T> {
        let (from, spoilable, to) = match self.layout {
            Layout::Complex | Layout::Bins => (self.input, self.silence, self.output),
            Layout::Reversed => (self.input, self.silence, self.spares[1]),
            Layout::Ooura | Layout::Fftpack => (self.input, self.input, self.spares[1]),
            Layout::Split => (self.spares[0], self.spares[0], self.spares[1]),
        };
        Plain {
            from,
            spoilable,
            to,
        }
    }

    /// Makes the arrays ready for timing.
    pub fn reset(&self) {
        // SAFETY: the arrays are as long, and the signal is apart from the others.
        unsafe {
            [self.output, self.silence]
                .into_iter()
                .chain(self.spares)
                .for_each(|array| array.write_bytes(0, self.length));
            self.input
                .copy_from_nonoverlapping(self.signal, self.length);
        }
    }

    /// What one call makes of the signal.
    pub fn result(&self, call: &mut dyn FnMut()) -> Vec<T> {
        self.reset();
        // SAFETY: the arrays are as long, and apart.
        unsafe {
            self.silence
                .copy_from_nonoverlapping(self.signal, self.length)
        };
        call();
        let length = if self.layout.is_in_place() {
            self.points
        } else {
            self.length
        };
        // SAFETY: the array is at least as long, and the call has returned.
        unsafe { slice::from_raw_parts(self.output, length) }.to_vec()
    }
}

fn place<T: Real>(blocks: &mut Vec<Vec<T>>, length: usize, offset: usize) -> *mut T {
    let start = (blocks.len() * STAGGER % PAGE + offset) / size_of::<T>();
    let mut block = vec![T::default(); PAGE / size_of::<T>() + start + length];
    let array = block
        .as_mut_ptr()
        .wrapping_add(block.as_ptr().align_offset(PAGE) + start);
    blocks.push(block);
    array
}
