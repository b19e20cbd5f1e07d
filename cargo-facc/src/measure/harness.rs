//! Calls a C function and its adapter without knowing their signature, through the harness that a build has generated.
//!
//! The structs mirror those of `harness.h` in facc-synth, and a test compares them field by field. The racer and the
//! benchmarks in `benches/` compile this file too, so it uses nothing but `std`.

use std::alloc::{self, Layout};
use std::hint::black_box;
use std::{array, ptr, slice};

const MAX_ARRAYS: usize = 6;
const PAGE: usize = 4096;
/// Each array starts this many bytes further into its page than the one before, so that no two alias in the cache.
const STAGGER: usize = 11 * 64;

/// All the sizes and shapes that were verified for one function: a `facc_harness_table`.
#[repr(C)]
pub struct Harness {
    pub(super) cases: *const Case,
    pub(super) case_count: usize,
    pub(super) kernels: *const KernelSize,
    pub(super) kernel_count: usize,
}

/// One size and shape of a function: a `facc_case`. Its flags are 0 or 1.
#[repr(C)]
pub struct Case {
    /// Makes the function's plan, and takes the arrays that the two calls then use.
    pub prepare: unsafe extern "C" fn(arrays: *const *mut u8),
    /// Calls the original once.
    pub original: unsafe extern "C" fn(),
    /// Calls the adapter once.
    pub adapter: unsafe extern "C" fn(),
    /// The length of the transform, as the function counts it.
    pub size: usize,
    /// How many rows one call transforms.
    pub rows: usize,
    /// Whether the data has gaps, or more than one row.
    pub is_irregular: usize,
    /// Whether the signal is real.
    pub is_real: usize,
    /// The width of one number.
    pub scalar_bytes: usize,
    /// How large integer samples should be. It is zero if the samples are floats.
    pub amplitude: usize,
    /// Whether the data is interleaved, in order and unscaled, as the back ends take it.
    pub matches_back_end: usize,
    /// Whether the output is where the input was.
    pub is_in_place: usize,
    /// A bit for each array whose input a call overwrites.
    pub overwritten: usize,
    /// The length of each array.
    pub bytes: [usize; MAX_ARRAYS],
}

/// A complex transform that the adapter runs on: a `facc_kernel_size`.
#[repr(C)]
pub struct KernelSize {
    /// The number of complex points.
    pub points: usize,
    /// The width of one real number.
    pub scalar_bytes: usize,
}

impl Harness {
    /// There is one for each size and shape.
    pub fn cases(&self) -> &[Case] {
        // SAFETY: only generated C makes a harness, and it points to a constant array of this length.
        unsafe { slice::from_raw_parts(self.cases, self.case_count) }
    }

    /// The transforms that the adapter runs on, over all the cases.
    pub fn kernels(&self) -> &[KernelSize] {
        // SAFETY: as in `cases`.
        unsafe { slice::from_raw_parts(self.kernels, self.kernel_count) }
    }
}

/// A case with its plan and its arrays, which are never freed.
pub struct Prepared<'c> {
    case: &'c Case,
    arrays: [*mut u8; MAX_ARRAYS],
    /// The indices of the arrays that must be refilled before each call.
    overwritten: Vec<usize>,
    /// The samples that they are refilled from.
    source: *mut u8,
}

impl<'c> Prepared<'c> {
    /// `signal` gives the sample at an index, between -1 and 1.
    ///
    /// # Safety
    /// The harness keeps the arrays in static variables. So one thread at a time may use it, and only through the case
    /// that was prepared last.
    pub unsafe fn new(case: &'c Case, mut signal: impl FnMut(usize) -> f64) -> Prepared<'c> {
        let format = SampleFormat {
            bytes: case.scalar_bytes,
            amplitude: case.amplitude,
        };
        let arrays = array::from_fn(|index| format.allocate(case.bytes[index], index, &mut signal));
        let longest = case.bytes.into_iter().max().unwrap_or(0);
        let source = format.allocate(longest, 3, &mut signal);

        // SAFETY: the arrays have the lengths that the case asks for, and live for ever.
        unsafe { (case.prepare)(arrays.as_ptr()) };

        let overwritten = (0..MAX_ARRAYS).filter(|index| case.overwritten >> index & 1 == 1);
        Prepared {
            case,
            arrays,
            overwritten: overwritten.collect(),
            source,
        }
    }

    /// Restores the input, or repeated calls in place would make it overflow.
    #[inline]
    pub fn refill(&self) {
        for &index in &self.overwritten {
            let array = black_box(self.arrays[index]);
            // SAFETY: the source is as long as every array, and apart from all of them.
            unsafe { ptr::copy_nonoverlapping(self.source, array, self.case.bytes[index]) };
        }
    }

    /// Refills the input, and calls the original.
    #[inline]
    pub fn call_original(&self) {
        self.refill();
        // SAFETY: the case is prepared, and by the contract of `new` no other has been since.
        unsafe { (self.case.original)() }
    }

    /// Refills the input, and calls the adapter.
    #[inline]
    pub fn call_adapter(&self) {
        self.refill();
        // SAFETY: as in `call_original`.
        unsafe { (self.case.adapter)() }
    }
}

/// The type of a sample: `f32`, `f64`, `i16` or `i32`.
#[derive(Clone, Copy)]
pub struct SampleFormat {
    /// Its width.
    pub bytes: usize,
    /// How large integers get. It is zero for floats.
    pub amplitude: usize,
}

impl SampleFormat {
    /// Makes `length` bytes of samples, which are never freed. Arrays that are used together each need their own `number`.
    pub fn allocate(
        self,
        length: usize,
        number: usize,
        mut signal: impl FnMut(usize) -> f64,
    ) -> *mut u8 {
        assert!(matches!(self.bytes, 2 | 4 | 8));
        let layout = Layout::from_size_align(length + 2 * PAGE, PAGE);
        let layout = layout.expect("a verified size fits in memory");

        // SAFETY: the layout is not empty.
        let block = unsafe { alloc::alloc_zeroed(layout) };
        if block.is_null() {
            alloc::handle_alloc_error(layout);
        }
        let array = block.wrapping_add(STAGGER * number % PAGE);

        for index in 0..length / self.bytes {
            let value = signal(index);
            let scaled = value * self.amplitude as f64;
            // SAFETY: the block has room for the offset and for `length` bytes, and the offset is a multiple of 64.
            unsafe {
                match (self.bytes, self.amplitude) {
                    (8, _) => array.cast::<f64>().add(index).write(value),
                    (4, 0) => array.cast::<f32>().add(index).write(value as f32),
                    (4, _) => array.cast::<i32>().add(index).write(scaled as i32),
                    _ => array.cast::<i16>().add(index).write(scaled as i16),
                }
            }
        }
        array
    }
}
