//! The back end on rustfft, which serves every size.

use super::{Planned, Refusal};
use crate::abi::{F32, Kernel, Scalar};
use rustfft::{Fft, FftNum, FftPlanner, num_complex::Complex};
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::{ptr, slice, sync::Arc};

struct State<T> {
    forward: Arc<dyn Fft<T>>,
    inverse: Arc<dyn Fft<T>>,
    points: usize,
    /// How many complex numbers of scratch either direction needs.
    scratch: usize,
}

thread_local!(static IS_PLANNING: Cell<bool> = const { Cell::new(false) });

/// The right to plan. Threads do not keep each other out, but a signal handler that interrupted the planner, and so
/// perhaps `malloc`, does not get it.
pub(super) struct Permit;

impl Permit {
    pub fn take() -> Result<Permit, Refusal> {
        if IS_PLANNING.replace(true) {
            Err(Refusal::Busy)
        } else {
            Ok(Permit)
        }
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        IS_PLANNING.set(false);
    }
}

pub(super) fn plan(points: usize, scalar: Scalar) -> Result<Planned, Refusal> {
    if scalar == F32 {
        Ok(plan_in::<f32>(points))
    } else {
        Ok(plan_in::<f64>(points))
    }
}

fn plan_in<T: FftNum>(points: usize) -> Planned {
    let mut planner = FftPlanner::<T>::new();
    let forward = planner.plan_fft_forward(points);
    let inverse = planner.plan_fft_inverse(points);
    let scratch = scratch_length(&*forward).max(scratch_length(&*inverse));
    let state = Box::new(State {
        forward,
        inverse,
        points,
        scratch,
    });

    let kernel = Kernel {
        run: run::<T>,
        state: Box::into_raw(state).cast(),
        scratch_bytes: scratch * size_of::<Complex<T>>(),
        alignment: align_of::<T>(),
        in_place: 1,
    };
    Planned {
        kernel,
        release: release::<T>,
    }
}

fn scratch_length<T: FftNum>(fft: &dyn Fft<T>) -> usize {
    fft.get_inplace_scratch_len()
        .max(fft.get_immutable_scratch_len())
}

unsafe fn release<T>(state: *const c_void) {
    // SAFETY: `state` is the leaked box from `plan_in`, and the caller vouches that it is not in use.
    drop(unsafe { Box::from_raw(state.cast::<State<T>>().cast_mut()) });
}

/// rustfft panics only on a slice of the wrong length, and these are cut to the plan's own lengths.
unsafe extern "C" fn run<T: FftNum>(
    state: *const c_void,
    sign: c_int,
    input: *const c_void,
    output: *mut c_void,
    scratch: *mut c_void,
) {
    // SAFETY: `state` is the leaked box from `plan_in`. `facc_backend.h` promises aligned arrays of `points`
    // numbers that are equal or apart, and scratch of the size asked for that is this call's alone.
    unsafe {
        let state = &*state.cast::<State<T>>();
        let fft = if sign < 0 {
            &state.forward
        } else {
            &state.inverse
        };
        let in_place = ptr::eq(input, output);
        let scratch = slice::from_raw_parts_mut(scratch.cast(), state.scratch);
        let output = slice::from_raw_parts_mut(output.cast(), state.points);
        if in_place {
            fft.process_with_scratch(output, scratch);
        } else {
            let input = slice::from_raw_parts(input.cast(), state.points);
            fft.process_immutable_with_scratch(input, output, scratch);
        }
    }
}
