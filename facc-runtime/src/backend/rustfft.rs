//! rustfft, which serves every size.

use crate::abi::{F32, Kernel, Scalar};
use rustfft::{Fft, FftNum, FftPlanner, num_complex::Complex};
use std::ffi::{c_int, c_void};
use std::{ptr, slice, sync::Arc};

struct State<T> {
    forward: Arc<dyn Fft<T>>,
    inverse: Arc<dyn Fft<T>>,
    points: usize,
    scratch: usize,
}

pub(crate) fn kernel(points: usize, scalar: Scalar) -> Option<Kernel> {
    Some(if scalar == F32 { plan::<f32>(points) } else { plan::<f64>(points) })
}

fn plan<T: FftNum>(points: usize) -> Kernel {
    let mut planner = FftPlanner::<T>::new();
    let (forward, inverse) = (planner.plan_fft_forward(points), planner.plan_fft_inverse(points));
    let needs = |fft: &dyn Fft<T>| fft.get_inplace_scratch_len().max(fft.get_immutable_scratch_len());
    let scratch = needs(&*forward).max(needs(&*inverse));
    Kernel {
        run: run::<T>,
        state: Box::into_raw(Box::new(State { forward, inverse, points, scratch })).cast(),
        scratch_bytes: scratch * size_of::<Complex<T>>(),
        alignment: align_of::<T>(),
        in_place: 1,
    }
}

/// rustfft panics only on a slice of the wrong length, and these are cut to the plan's own lengths.
unsafe extern "C" fn run<T: FftNum>(
    state: *const c_void,
    sign: c_int,
    input: *const c_void,
    output: *mut c_void,
    scratch: *mut c_void,
) {
    // SAFETY: `state` is the leaked box from `plan`. The seam promises aligned arrays of `points`
    // numbers that are equal or apart, and scratch of the size asked for that is this call's alone.
    unsafe {
        let state = &*state.cast::<State<T>>();
        let fft = if sign < 0 { &state.forward } else { &state.inverse };
        let in_place = ptr::eq(input, output);
        let scratch = slice::from_raw_parts_mut(scratch.cast(), state.scratch);
        let output = slice::from_raw_parts_mut(output.cast(), state.points);
        if in_place {
            fft.process_with_scratch(output, scratch);
        } else {
            fft.process_immutable_with_scratch(slice::from_raw_parts(input.cast(), state.points), output, scratch);
        }
    }
}
