//! The data of one case, and its calls as contestants.

use crate::harness::Case;
use crate::timing::Contestant;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use std::{alloc, hint::black_box, ptr};

/// Noise that is never freed: floats, or with a `level`, integers below it. Each `place` starts elsewhere in
/// its page, so that no two arrays alias in the cache.
pub fn noise(bytes: usize, scalar_bytes: usize, level: usize, place: usize) -> *mut u8 {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    // SAFETY: the block has room for the offset and the numbers, which are aligned.
    unsafe {
        let data = alloc::alloc_zeroed(alloc::Layout::from_size_align(bytes + 8192, 4096).unwrap())
            .add(place * 704 % 4096);
        for index in 0..bytes / scalar_bytes {
            let value: f64 = random.random_range(-1.0..1.0);
            match (scalar_bytes, level) {
                (8, _) => data.cast::<f64>().add(index).write(value),
                (4, 0) => data.cast::<f32>().add(index).write(value as f32),
                (4, _) => data
                    .cast::<i32>()
                    .add(index)
                    .write((value * level as f64) as i32),
                _ => data
                    .cast::<i16>()
                    .add(index)
                    .write((value * level as f64) as i16),
            }
        }
        data
    }
}

pub struct Arrays {
    case: &'static Case,
    arrays: [*mut u8; 6],
    /// What an input that a call overwrites is filled from again.
    source: *mut u8,
}

impl Arrays {
    pub fn new(case: &'static Case) -> Arrays {
        let fill = |bytes: usize, place: usize| noise(bytes, case.scalar_bytes, case.level, place);
        let arrays = std::array::from_fn(|index| fill(case.bytes[index], index));
        // SAFETY: the case gave the sizes of the arrays, which live for ever.
        unsafe { (case.prepare)(arrays.as_ptr()) };
        Arrays {
            case,
            arrays,
            source: fill(case.bytes.into_iter().max().unwrap_or(0), 3),
        }
    }

    /// The refilling alone, the original and the adapter. Only the arrays that were made last may be used.
    pub fn contestants(&self) -> [Contestant<'_>; 3] {
        [None, Some(self.case.original), Some(self.case.adapter)].map(|call| -> Contestant {
            let spoilt: Vec<usize> = (0..6)
                .filter(|index| self.case.spoilt >> index & 1 == 1)
                .collect();
            // SAFETY: the source is as long as every array and apart from all, and the case is prepared.
            Box::new(move || unsafe {
                for &index in &spoilt {
                    ptr::copy_nonoverlapping(
                        self.source,
                        black_box(self.arrays[index]),
                        self.case.bytes[index],
                    );
                }
                call.into_iter().for_each(|call| call());
            })
        })
    }
}
