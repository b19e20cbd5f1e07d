//! Intel's MKL, through its DFTI interface and on one thread.

use crate::case::Case;
use crate::convert;
use crate::library::Library;
use crate::real::Real;
use crate::timing::Contestant;
use std::ffi::{CStr, c_int, c_long, c_void};
use std::path::Path;
use std::{fs, ptr};

const SEQUENTIAL: c_int = 1;
const CONJUGATE_EVEN_STORAGE: c_int = 10;
const PLACEMENT: c_int = 11;
const COMPLEX: c_int = 32;
const REAL: c_int = 33;
const COMPLEX_COMPLEX: c_int = 39;
const NOT_IN_PLACE: c_int = 44;

type Descriptor = *mut c_void;
type Create = unsafe extern "C" fn(*mut Descriptor, c_int, c_long) -> c_long;
type Set = unsafe extern "C" fn(Descriptor, c_int, ...) -> c_long;
type Commit = unsafe extern "C" fn(Descriptor) -> c_long;
type Compute = unsafe extern "C" fn(Descriptor, *mut c_void, ...) -> c_long;

pub struct Mkl {
    library: Library,
    pub version: String,
}

impl Mkl {
    pub fn load(folder: &Path) -> Result<Mkl, String> {
        let files = fs::read_dir(folder).into_iter().flatten().flatten();
        let file = files.into_iter().find(|file| {
            file.file_name()
                .to_string_lossy()
                .starts_with("libmkl_rt.so")
        });
        let library = Library::open(
            &file
                .ok_or(format!("it is not in {}", folder.display()))?
                .path(),
        )?;
        let mut text = [0u8; 256];
        // SAFETY: these are the functions' types, and the text has more room than MKL is told.
        unsafe {
            library.function::<unsafe extern "C" fn(c_int) -> c_int>("MKL_Set_Threading_Layer")(
                SEQUENTIAL,
            );
            library.function::<unsafe extern "C" fn(*mut u8, c_int)>("MKL_Get_Version_String")(
                text.as_mut_ptr(),
                255,
            );
        }
        let version = CStr::from_bytes_until_nul(&text)
            .expect("the last byte is NUL")
            .to_string_lossy();
        Ok(Mkl {
            library,
            version: version.trim().to_owned(),
        })
    }

    /// Descriptors are few, and are never freed.
    pub fn contestant<T: Real>(&self, case: &Case<T>) -> Contestant<'static> {
        let check =
            |status: c_long| assert_eq!(status, 0, "MKL could not plan {} points", case.points);
        let (plain, mut descriptor) = (case.plain(), ptr::null_mut());
        // SAFETY: these are the functions' types, and the arrays are the case's.
        let transform: Contestant = unsafe {
            let create: Create = self
                .library
                .function(["DftiCreateDescriptor_s_1d", "DftiCreateDescriptor_d_1d"][T::INDEX]);
            let set: Set = self.library.function("DftiSetValue");
            check(create(
                &mut descriptor,
                if case.layout.is_real() { REAL } else { COMPLEX },
                case.points as c_long,
            ));
            check(set(descriptor, PLACEMENT, NOT_IN_PLACE));
            if case.layout.is_real() {
                check(set(descriptor, CONJUGATE_EVEN_STORAGE, COMPLEX_COMPLEX));
            }
            check(self.library.function::<Commit>("DftiCommitDescriptor")(
                descriptor,
            ));
            let forward: Compute = self.library.function("DftiComputeForward");
            Box::new(move || _ = forward(descriptor, plain.from.cast(), plain.to))
        };
        convert::of_plain(case, transform)
    }
}
