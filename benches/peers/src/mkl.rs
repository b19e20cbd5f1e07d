//! Intel's MKL, through its DFTI interface and on one thread.

use crate::case::Case;
use crate::convert;
use crate::library::Library;
use crate::real::Real;
use facc_bench_support::contest::Contestant;
use std::ffi::{CStr, c_int, c_long, c_void};
use std::path::{Path, PathBuf};
use std::ptr;

// Constants of `mkl_service.h` and `mkl_dfti.h`.
const SEQUENTIAL: c_int = 1;
const AVX2: c_int = 2;
const CONJUGATE_EVEN_STORAGE: c_int = 10;
const PLACEMENT: c_int = 11;
const COMPLEX: c_int = 32;
const REAL: c_int = 33;
const COMPLEX_COMPLEX: c_int = 39;
const NOT_IN_PLACE: c_int = 44;

type Descriptor = *mut c_void;

// The types of MKL's functions.
type Choose = unsafe extern "C" fn(c_int) -> c_int;
type GetVersion = unsafe extern "C" fn(*mut u8, c_int);
type Create = unsafe extern "C" fn(*mut Descriptor, c_int, c_long) -> c_long;
type Set = unsafe extern "C" fn(Descriptor, c_int, ...) -> c_long;
type Commit = unsafe extern "C" fn(Descriptor) -> c_long;
type Compute = unsafe extern "C" fn(Descriptor, *mut c_void, ...) -> c_long;

pub struct Mkl {
    library: Library,
    pub version: String,
}

impl Mkl {
    pub fn load(folder: &Path, is_held: bool) -> Result<Mkl, String> {
        let file = find_library(folder).ok_or(format!("it is not in {}", folder.display()))?;
        let library = Library::open(&file)?;

        let mut text = [0; 256];
        // SAFETY: these are the functions' types, and the text has more room than MKL is told.
        unsafe {
            library.function::<Choose>("MKL_Set_Threading_Layer")(SEQUENTIAL);
            if is_held {
                library.function::<Choose>("MKL_Enable_Instructions")(AVX2);
            }
            library.function::<GetVersion>("MKL_Get_Version_String")(text.as_mut_ptr(), 255);
        }

        let version = CStr::from_bytes_until_nul(&text).expect("the last byte is NUL");
        let version = version.to_string_lossy().trim().to_owned();
        Ok(Mkl { library, version })
    }

    pub fn contestant<T: Real>(&self, case: &Case<T>) -> Contestant<'static> {
        let descriptor = self.plan(case);
        let plain = case.plain();

        // SAFETY: that is the function's type, and the descriptor was made for the case's arrays.
        let transform: Contestant = unsafe {
            let forward: Compute = self.library.function("DftiComputeForward");
            Box::new(move || {
                forward(descriptor, plain.from.cast(), plain.to);
            })
        };
        convert::from_plain(case, transform)
    }

    /// Descriptors are few, and are never freed.
    fn plan<T: Real>(&self, case: &Case<T>) -> Descriptor {
        let points = case.points;
        let domain = if case.layout.is_real() { REAL } else { COMPLEX };
        let create = T::PRECISION.pick("DftiCreateDescriptor_s_1d", "DftiCreateDescriptor_d_1d");
        let mut descriptor = ptr::null_mut();

        // SAFETY: these are the functions' types, and each call follows only if the last has succeeded.
        let is_planned = unsafe {
            let create: Create = self.library.function(create);
            let set: Set = self.library.function("DftiSetValue");
            let commit: Commit = self.library.function("DftiCommitDescriptor");

            create(&mut descriptor, domain, points as c_long) == 0
                && set(descriptor, PLACEMENT, NOT_IN_PLACE) == 0
                && (domain == COMPLEX
                    || set(descriptor, CONJUGATE_EVEN_STORAGE, COMPLEX_COMPLEX) == 0)
                && commit(descriptor) == 0
        };
        assert!(is_planned, "MKL could not plan {points} points");
        descriptor
    }
}

/// The file's name ends in a version.
fn find_library(folder: &Path) -> Option<PathBuf> {
    for file in folder.read_dir().ok()?.flatten() {
        if file
            .file_name()
            .to_string_lossy()
            .starts_with("libmkl_rt.so")
        {
            return Some(file.path());
        }
    }
    None
}
