//! FACC as a contestant: the functions in `c/`, called through their adapters.

use crate::case::Case;
use crate::real::Real;
use crate::rows::Layout;
use facc_bench_support::contest::Contestant;
use std::ffi::{c_int, c_void};

pub const FACC: &str = "FACC";

type Data = *mut c_void;

#[derive(Clone, Copy)]
enum Function {
    InPlace(unsafe extern "C" fn(Data, c_int)),
    Apart(unsafe extern "C" fn(Data, Data, c_int)),
    Batch(unsafe extern "C" fn(Data, Data, c_int, c_int)),
    Split(unsafe extern "C" fn(Data, Data, Data, Data, c_int)),
}

/// Declares the functions twice: in `routed` with the attribute, and in `original` without.
macro_rules! functions {
    ($($layout:ident: $shape:ident $parameters:tt $($name:ident)*;)*) => {
        functions!(@module routed #[facc::accelerate] { $($layout: $shape $parameters $($name)*;)* });
        functions!(@module original { $($layout: $shape $parameters $($name)*;)* });
    };
    (@module $module:ident $(#[$routing:meta])? { $($layout:ident: $shape:ident $parameters:tt $($name:ident)*;)* }) => {
        mod $module {
            use super::*;

            $(#[$routing])?
            unsafe extern "C" {
                $($(fn $name $parameters;)*)*
            }

            /// The function for a layout, in each precision.
            pub(super) fn functions(layout: Layout) -> [Function; 2] {
                match layout {
                    $(Layout::$layout => [$(Function::$shape($name)),*],)*
                }
            }
        }
    };
}

functions! {
    Complex: Apart(x: Data, y: Data, n: c_int) complex_f32 complex_f64;
    Split: Split(xr: Data, xi: Data, yr: Data, yi: Data, n: c_int) split_f32 split_f64;
    Reversed: Apart(x: Data, y: Data, n: c_int) reversed_f32 reversed_f64;
    Bins: Apart(x: Data, y: Data, n: c_int) bins_f32 bins_f64;
    Ooura: InPlace(x: Data, n: c_int) ooura_f32 ooura_f64;
    Fftpack: InPlace(x: Data, n: c_int) fftpack_f32 fftpack_f64;
    Batch: Batch(x: Data, y: Data, n: c_int, count: c_int) batch_f32 batch_f64;
    Square: Apart(x: Data, y: Data, n: c_int) square_f32 square_f64;
}

fn contestant<T: Real>(case: &Case<T>, function: Function) -> Contestant<'static> {
    // In the other layouts, the imaginary parts have no arrays of their own.
    let [x, xi, y, yi] = case.split_arrays();
    let n = case.points as c_int;
    let rows = case.layout.rows(case.points) as c_int;

    // SAFETY: the function is the one for the case's layout and precision, for which its arrays have room.
    unsafe {
        match function {
            Function::InPlace(function) => Box::new(move || function(x, n)),
            Function::Apart(function) => Box::new(move || function(x, y, n)),
            Function::Batch(function) => Box::new(move || function(x, y, n, rows)),
            Function::Split(function) => Box::new(move || function(x, xi, y, yi, n)),
        }
    }
}

pub fn adapter<T: Real>(case: &Case<T>) -> Contestant<'static> {
    contestant(case, routed::functions(case.layout)[T::INDEX])
}

/// What the adapter falls back on.
pub fn original<T: Real>(case: &Case<T>) -> Contestant<'static> {
    contestant(case, original::functions(case.layout)[T::INDEX])
}
