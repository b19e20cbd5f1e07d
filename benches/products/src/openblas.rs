//! Loads the OpenBLAS that `tools/peers` has fetched.

use libloading::Library;
use std::ffi::{CStr, c_char, c_int};
use std::path::Path;

const ROW_MAJOR: c_int = 101;
const NOT_TRANSPOSED: c_int = 111;

type Sgemm = unsafe extern "C" fn(
    c_int,
    c_int,
    c_int,
    c_int,
    c_int,
    c_int,
    f32,
    *const f32,
    c_int,
    *const f32,
    c_int,
    f32,
    *mut f32,
    c_int,
);

/// It is held to one thread, and stays loaded for ever.
pub struct OpenBlas {
    /// Its version, and the processor whose kernels it has chosen.
    pub description: String,
    sgemm: Sgemm,
}

impl OpenBlas {
    pub fn load(peers: &Path) -> Result<OpenBlas, libloading::Error> {
        // SAFETY: its initialisers have no preconditions, and the types are those of its header `cblas.h`.
        unsafe {
            let library = Box::leak(Box::new(Library::new(
                peers.join("openblas/libscipy_openblas.so"),
            )?));
            library.get::<unsafe extern "C" fn(c_int)>(b"scipy_openblas_set_num_threads")?(1);
            let config = library
                .get::<unsafe extern "C" fn() -> *const c_char>(b"scipy_openblas_get_config")?(
            );
            Ok(OpenBlas {
                description: CStr::from_ptr(config).to_string_lossy().into(),
                sgemm: *library.get(b"scipy_cblas_sgemm")?,
            })
        }
    }

    /// # Safety
    /// Each matrix must have `n` rows of `n` numbers.
    pub unsafe fn multiply(&self, n: c_int, a: *const f32, b: *const f32, c: *mut f32) {
        // SAFETY: the caller's promise.
        unsafe {
            (self.sgemm)(
                ROW_MAJOR,
                NOT_TRANSPOSED,
                NOT_TRANSPOSED,
                n,
                n,
                n,
                1.0,
                a,
                n,
                b,
                n,
                0.0,
                c,
                n,
            )
        }
    }
}
