//! The DFT in long double, from `c/reference.c`.

use std::ffi::{c_int, c_void};

unsafe extern "C" {
    /// The bits in the significand of a long double.
    safe static reference_digits: c_int;
    safe fn reference_plan(n: usize) -> *mut c_void;
    fn reference_run(
        plan: *mut c_void,
        sign: c_int,
        input: *const f64,
        high: *mut f64,
        low: *mut f64,
    );
}

/// A long double, as the sum of two doubles.
#[derive(Clone, Copy)]
pub struct Extended {
    pub high: f64,
    pub low: f64,
}

pub struct Reference {
    plan: *mut c_void,
    points: usize,
}

impl Reference {
    pub fn new(points: usize) -> Reference {
        assert!(
            reference_digits >= 64,
            "long double is too short here to judge double"
        );
        let plan = reference_plan(points);
        assert!(
            !plan.is_null(),
            "no memory for a reference of {points} points"
        );
        Reference { plan, points }
    }

    /// Transforms interleaved points.
    pub fn run(&mut self, sign: c_int, input: &[f64]) -> Vec<Extended> {
        assert_eq!(input.len(), 2 * self.points);
        let mut high = vec![0.0; input.len()];
        let mut low = vec![0.0; input.len()];

        // SAFETY: the arrays hold the plan's points.
        unsafe {
            reference_run(
                self.plan,
                sign,
                input.as_ptr(),
                high.as_mut_ptr(),
                low.as_mut_ptr(),
            )
        };

        let pairs = high.into_iter().zip(low);
        pairs.map(|(high, low)| Extended { high, low }).collect()
    }
}

impl Drop for Reference {
    fn drop(&mut self) {
        // SAFETY: the plan is one block from `calloc`.
        unsafe { libc::free(self.plan) }
    }
}
