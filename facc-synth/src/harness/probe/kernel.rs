//! rustfft, for adapters that are being verified inside the server.
//!
//! Only its scalar algorithms are used: the vector ones would more than double the code of this crate, which every user compiles.

use bytemuck::Pod;
use num_complex::Complex;
use rustfft::{FftDirection, FftNum, FftPlannerScalar};

#[derive(Default)]
pub(super) struct Kernels {
    single: Option<FftPlannerScalar<f32>>,
    double: Option<FftPlannerScalar<f64>>,
}

impl Kernels {
    /// Transforms interleaved numbers of `scalar` bytes each.
    pub fn run(&mut self, data: &mut [u8], scalar: u64, forward: bool) {
        let direction = if forward {
            FftDirection::Forward
        } else {
            FftDirection::Inverse
        };
        match scalar {
            4 => transform(
                self.single.get_or_insert_with(FftPlannerScalar::new),
                data,
                direction,
            ),
            _ => transform(
                self.double.get_or_insert_with(FftPlannerScalar::new),
                data,
                direction,
            ),
        }
    }
}

fn transform<T: FftNum + Pod>(
    planner: &mut FftPlannerScalar<T>,
    data: &mut [u8],
    direction: FftDirection,
) {
    let mut numbers =
        vec![Complex::new(T::zeroed(), T::zeroed()); data.len() / size_of::<Complex<T>>()];
    bytemuck::cast_slice_mut(&mut numbers).copy_from_slice(data);
    planner
        .plan_fft(numbers.len(), direction)
        .process(&mut numbers);
    data.copy_from_slice(bytemuck::cast_slice(&numbers));
}
