//! Routes calls of a vendored C FFT to a verified, fast replacement.
//!
//! `facc_build::accelerate("vendor/fft.c")` in `build.rs` finds the FFT and builds the replacement.
//! The [`accelerate`] attribute points Rust's declaration at it, and this crate holds what it runs on.
//!
//! | Feature | |
//! |---|---|
//! | `native` (default) | Transforms run on FACC's own generated kernels. |
//! | `rustfft` (default) | Transforms run on rustfft. Beside `native`, only at the sizes that tuning gives it, except on Windows and WebAssembly. |
//! | `fftw` | Transforms run on the system's FFTW, which is under the GPL. It takes priority. |
//! | `powerquad` | Transforms run on the PowerQuad of NXP's LPC55S69, with no `std` and no heap. |
//! | `ffta` | Transforms run on the FFTA of Analog Devices' ADSP-SC58x. |
//! | `model` | The engine's model is linked in place of the device, for an emulator. |
//! | `stats` | `stats()` counts accelerated and fallback calls. |

#![warn(clippy::disallowed_methods)]
#![no_std]

#[doc(hidden)]
#[path = "shape.rs"]
pub mod __private;

pub use facc_macros::accelerate;
#[cfg(feature = "stats")]
pub use facc_runtime::{FunctionStats, stats};
#[cfg(not(target_os = "none"))]
pub use facc_runtime::{rehearse, set_real_time};
pub use facc_runtime::{set_enabled, set_widest_vectors, warm_up};
