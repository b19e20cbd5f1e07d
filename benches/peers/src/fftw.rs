//! One build of FFTW, in one precision.

use crate::case::Case;
use crate::convert;
use crate::errors::Kind;
use crate::library::Library;
use crate::real::{Precision, Real};
use crate::rows::Layout;
use facc_bench_support::contest::Contestant;
use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, ptr};

// Constants of `fftw3.h`.
const MEASURE: c_uint = 0;
const DESTROY_INPUT: c_uint = 1;
pub const ESTIMATE: c_uint = 1 << 6;
const R2HC: c_uint = 0;

type Data = *mut c_void;
type Plan = *mut c_void;
/// An `fftw_iodim`: the length, and the input's and the output's stride.
type Dimensions = *const [c_int; 3];

// The types of FFTW's functions.
type PlanComplex = unsafe extern "C" fn(c_int, Data, Data, c_int, c_uint) -> Plan;
type PlanReal = unsafe extern "C" fn(c_int, Data, Data, c_uint) -> Plan;
type PlanRealToReal = unsafe extern "C" fn(c_int, Data, Data, c_uint, c_uint) -> Plan;
type PlanSplit = unsafe extern "C" fn(
    c_int,
    Dimensions,
    c_int,
    Dimensions,
    Data,
    Data,
    Data,
    Data,
    c_uint,
) -> Plan;
type PlanSquare = unsafe extern "C" fn(c_int, c_int, Data, Data, c_int, c_uint) -> Plan;
/// After the rank, the lengths and the count, each side has its array, its embedding, its stride and its distance.
type PlanMany = unsafe extern "C" fn(
    c_int,
    *const c_int,
    c_int,
    Data,
    *const c_int,
    c_int,
    c_int,
    Data,
    *const c_int,
    c_int,
    c_int,
    c_int,
    c_uint,
) -> Plan;
type Execute = unsafe extern "C" fn(Plan);
type ForgetWisdom = unsafe extern "C" fn();
type WisdomFile = unsafe extern "C" fn(*const c_char) -> c_int;

pub struct Fftw {
    library: Library,
    /// What its symbols start with.
    prefix: &'static str,
    pub version: String,
    /// The folder in which its measured plans are kept between runs.
    wisdom: PathBuf,
}

impl Fftw {
    /// Loads the build in `folder`, or if that is empty, the system's. The system's must be loaded first, or its name
    /// would find the other.
    pub fn load(folder: &Path, precision: Precision, wisdom: &Path) -> Result<Fftw, String> {
        let file = precision.pick("libfftw3f.so.3", "libfftw3.so.3");
        let prefix = precision.pick("fftwf", "fftw");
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

    /// # Safety
    /// The arrays must have room for the transform in this precision, for as long as the result is called.
    pub unsafe fn plan(
        &self,
        kind: Kind,
        n: usize,
        from: Data,
        to: Data,
        flags: c_uint,
    ) -> Contestant<'static> {
        let n = n as c_int;
        // SAFETY: these are the functions' types, and the caller vouches for the arrays.
        let plan = unsafe {
            match kind {
                Kind::RealForward => {
                    self.function::<PlanReal>("plan_dft_r2c_1d")(n, from, to, flags)
                }
                Kind::RealBackward => {
                    self.function::<PlanReal>("plan_dft_c2r_1d")(n, from, to, flags)
                }
                _ => self.function::<PlanComplex>("plan_dft_1d")(n, from, to, kind.sign(), flags),
            }
        };
        self.executor(plan)
    }

    /// The measured plans for a case: the usual transform with a conversion, and FFTW's own for the layout if it has one.
    pub fn contestants<T: Real>(&self, case: &Case<T>) -> Vec<Contestant<'static>> {
        let file = self.wisdom_file(case);
        // SAFETY: these are the functions' types, and the name is a C string.
        unsafe {
            self.function::<ForgetWisdom>("forget_wisdom")();
            self.function::<WisdomFile>("import_wisdom_from_filename")(file.as_ptr());
        }

        let contestants = match case.layout {
            Layout::Split => vec![self.converted(case), self.split(case)],
            Layout::Ooura | Layout::Fftpack => vec![self.converted(case), self.half_complex(case)],
            Layout::Batch | Layout::Square => vec![self.of_rows(case)],
            _ => vec![self.converted(case)],
        };

        // SAFETY: as above.
        unsafe { self.function::<WisdomFile>("export_wisdom_to_filename")(file.as_ptr()) };
        contestants
    }

    /// Each case has its own, since FFTW would take the plan that it found for arrays aligned to 64 bytes for those
    /// aligned to 16.
    fn wisdom_file<T>(&self, case: &Case<T>) -> CString {
        fs::create_dir_all(&self.wisdom).expect("a folder for FFTW's wisdom");
        let name = format!("{:?}-{}-{}", case.layout, case.points, case.offset);
        let file = self.wisdom.join(name);
        CString::new(file.as_os_str().as_bytes()).expect("a path has no NUL")
    }

    fn converted<T: Real>(&self, case: &Case<T>) -> Contestant<'static> {
        let plain = case.plain();
        let kind = if case.layout.is_real() {
            Kind::RealForward
        } else {
            Kind::ComplexForward
        };
        let flags = if plain.from == plain.destructible {
            MEASURE | DESTROY_INPUT
        } else {
            MEASURE
        };

        // SAFETY: the arrays are the case's.
        let transform =
            unsafe { self.plan(kind, case.points, plain.from.cast(), plain.to.cast(), flags) };
        convert::from_plain(case, transform)
    }

    fn split<T: Real>(&self, case: &Case<T>) -> Contestant<'static> {
        let dimension = [case.points as c_int, 1, 1];
        let [xr, xi, yr, yi] = case.split_arrays();

        // SAFETY: that is the function's type, and the arrays are the case's.
        let plan = unsafe {
            let plan: PlanSplit = self.function("plan_guru_split_dft");
            plan(1, &dimension, 0, ptr::null(), xr, xi, yr, yi, MEASURE)
        };
        self.executor(plan)
    }

    fn of_rows<T: Real>(&self, case: &Case<T>) -> Contestant<'static> {
        let n = case.points as c_int;
        let rows = case.layout.rows(case.points) as c_int;
        let (from, to) = (case.input.cast(), case.output.cast());
        let sign = Kind::ComplexForward.sign();

        // SAFETY: these are the functions' types, and the arrays are the case's.
        let plan = unsafe {
            if case.layout == Layout::Square {
                self.function::<PlanSquare>("plan_dft_2d")(rows, n, from, to, sign, MEASURE)
            } else {
                let (plan, dense): (PlanMany, _) = (self.function("plan_many_dft"), ptr::null());
                plan(
                    1, &n, rows, from, dense, 1, n, to, dense, 1, n, sign, MEASURE,
                )
            }
        };
        self.executor(plan)
    }

    fn half_complex<T: Real>(&self, case: &Case<T>) -> Contestant<'static> {
        let from = case.input.cast();
        let to = case.plain().to.cast();

        // SAFETY: that is the function's type, and the arrays are the case's.
        let plan = unsafe {
            let plan: PlanRealToReal = self.function("plan_r2r_1d");
            plan(
                case.points as c_int,
                from,
                to,
                R2HC,
                MEASURE | DESTROY_INPUT,
            )
        };
        convert::from_half_complex(case, self.executor(plan))
    }

    /// Plans are few, and are never destroyed.
    fn executor(&self, plan: Plan) -> Contestant<'static> {
        assert!(!plan.is_null(), "{} made no plan", self.version);
        // SAFETY: that is the function's type, and whoever made the plan keeps its arrays.
        unsafe {
            let execute: Execute = self.function("execute");
            Box::new(move || execute(plan))
        }
    }

    /// # Safety
    /// `F` must be the type of the function that has this name after the prefix.
    unsafe fn function<F: Copy>(&self, name: &str) -> F {
        // SAFETY: the caller's promise.
        unsafe { self.library.function(&format!("{}_{name}", self.prefix)) }
    }
}
