//! One build of FFTW, in one precision.

use crate::case::Case;
use crate::convert;
use crate::library::Library;
use crate::real::Real;
use crate::rows::Layout;
use crate::timing::Contestant;
use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, ptr};

const MEASURE: c_uint = 0;
const DESTROY_INPUT: c_uint = 1;
pub const ESTIMATE: c_uint = 1 << 6;
const R2HC: c_uint = 0;

type Data = *mut c_void;
/// The length, and the input's and the output's stride.
type Dimension = [c_int; 3];

pub struct Fftw {
    library: Library,
    prefix: &'static str,
    pub version: String,
    wisdom: PathBuf,
}

/// Calls a function of the library, whose arguments are given with their C types.
macro_rules! call {
    ($fftw:expr, $name:literal($($value:expr => $kind:ty),*) -> $result:ty) => {
        $fftw.library.function::<unsafe extern "C" fn($($kind),*) -> $result>(&$fftw.symbol($name))($($value),*)
    };
}

impl Fftw {
    /// From `folder`, or if that is empty, the system's. The system's must be loaded first, or its
    /// name would find the other.
    pub fn load(folder: &Path, precision: usize, wisdom: &Path) -> Result<Fftw, String> {
        let (file, prefix) = [("libfftw3f.so.3", "fftwf"), ("libfftw3.so.3", "fftw")][precision];
        let library = Library::open(&folder.join(file))?;
        // SAFETY: the symbol is an array that holds a C string.
        let version =
            unsafe { CStr::from_ptr(library.address(&format!("{prefix}_version")).cast()) };
        let version = version.to_string_lossy().into_owned();
        assert!(
            version.starts_with("fftw-3."),
            "{file} says that it is {version}"
        );
        Ok(Fftw {
            wisdom: wisdom.join(format!("{version}-{prefix}")),
            library,
            prefix,
            version,
        })
    }

    fn symbol(&self, name: &str) -> String {
        format!("{}_{name}", self.prefix)
    }

    /// Plans are few, and are never destroyed.
    fn executor(&self, plan: Data) -> Contestant<'static> {
        assert!(!plan.is_null(), "{} made no plan", self.version);
        // SAFETY: that is the function's type, and whoever made the plan keeps its arrays.
        unsafe {
            let execute: unsafe extern "C" fn(Data) =
                self.library.function(&self.symbol("execute"));
            Box::new(move || execute(plan))
        }
    }

    /// A transform of interleaved points, or between real samples and n/2+1 bins.
    ///
    /// # Safety
    /// The arrays must have room for it in this precision, for as long as the result is called.
    pub unsafe fn plan(
        &self,
        is_real: bool,
        n: usize,
        sign: c_int,
        arrays: [Data; 2],
        flags: c_uint,
    ) -> Contestant<'static> {
        let (n, [from, to]) = (n as c_int, arrays);
        // SAFETY: these are the functions' types, and the caller vouches for the arrays.
        self.executor(unsafe {
            match (is_real, sign) {
                (false, _) => {
                    call!(self, "plan_dft_1d"(n => c_int, from => Data, to => Data, sign => c_int, flags => c_uint) -> Data)
                }
                (true, -1) => call!(self, "plan_dft_r2c_1d"(n => c_int, from => Data, to => Data, flags => c_uint) -> Data),
                (true, _) => call!(self, "plan_dft_c2r_1d"(n => c_int, from => Data, to => Data, flags => c_uint) -> Data),
            }
        })
    }

    /// FFTW's own interface for a layout, if it has one.
    fn special<T: Real>(&self, case: &Case<T>) -> Option<Contestant<'static>> {
        let n = case.points as c_int;
        match case.layout {
            Layout::Split => {
                let [xr, yr]: [Data; 2] = [case.input.cast(), case.output.cast()];
                let [xi, yi]: [Data; 2] =
                    [case.input, case.output].map(|array| array.wrapping_add(case.gap).cast());
                // SAFETY: that is the function's type, and the arrays are the case's.
                Some(self.executor(unsafe {
                    call!(self, "plan_guru_split_dft"(
                        1 => c_int, &[n, 1, 1] => *const Dimension, 0 => c_int, ptr::null() => *const Dimension,
                        xr => Data, xi => Data, yr => Data, yi => Data, MEASURE => c_uint
                    ) -> Data)
                }))
            }
            Layout::Ooura | Layout::Fftpack => {
                let (from, to, flags) = (
                    case.input.cast(),
                    case.plain().to.cast(),
                    MEASURE | DESTROY_INPUT,
                );
                // SAFETY: that is the function's type, and the arrays are the case's.
                let plan = unsafe {
                    call!(self, "plan_r2r_1d"(n => c_int, from => Data, to => Data, R2HC => c_uint, flags => c_uint) -> Data)
                };
                Some(convert::of_halves(case, self.executor(plan)))
            }
            _ => None,
        }
    }

    /// Measured plans. Each case has a file of wisdom of its own, since FFTW would take the plan that it
    /// found for arrays aligned to 64 bytes for those aligned to 16.
    pub fn contestants<T: Real>(&self, case: &Case<T>) -> Vec<Contestant<'static>> {
        fs::create_dir_all(&self.wisdom).expect("a folder for FFTW's wisdom");
        let file = self
            .wisdom
            .join(format!("{:?}-{}-{}", case.layout, case.points, case.offset));
        let file = CString::new(file.as_os_str().as_bytes()).expect("a path has no NUL");
        let plain = case.plain();
        let flags = MEASURE
            | if plain.from == plain.spoilable {
                DESTROY_INPUT
            } else {
                0
            };
        // SAFETY: these are the functions' types, and the arrays are the case's.
        unsafe {
            call!(self, "forget_wisdom"() -> ());
            call!(self, "import_wisdom_from_filename"(file.as_ptr() => *const c_char) -> c_int);
            let usual = self.plan(
                case.layout.is_real(),
                case.points,
                -1,
                [plain.from.cast(), plain.to.cast()],
                flags,
            );
            let all = [convert::of_plain(case, usual)]
                .into_iter()
                .chain(self.special(case))
                .collect();
            call!(self, "export_wisdom_to_filename"(file.as_ptr() => *const c_char) -> c_int);
            all
        }
    }
}
