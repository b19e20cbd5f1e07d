//! Each vendored function in one form, with signals for it, and the engine's model.

use crate::runtime::{Model, facc_model};
use core::ffi::{c_int, c_long};

pub const LONGEST: usize = 8192;

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    F32,
    F64,
    Q15,
    /// Signals for it leave five bits of headroom.
    Q31,
}

/// Aligned for any engine.
#[repr(C, align(64))]
pub struct Samples([u64; LONGEST + 8]);

pub struct Subject {
    pub name: &'static str,
    pub number: Number,
    /// For each point.
    pub parts: usize,
    /// The original, and the adapter.
    calls: [unsafe fn(*mut u8, c_int); 2],
}

#[repr(C)]
struct Signal {
    tag: c_long,
    data: *mut f32,
    length: c_long,
}

#[repr(C)]
struct Plan {
    length: c_long,
    roots: *const f32,
    storage: [f32; 1024],
}

macro_rules! declare {
    ($(#[$attribute:meta])* $module:ident) => {
        mod $module {
            use super::*;

            $(#[$attribute])*
            unsafe extern "C" {
                pub fn double_fft(z: *mut f64, n: c_int);
                pub fn real_fft(x: *mut f32, n: c_int);
                pub fn q15_fft(z: *mut i16, n: c_int);
                pub fn q31_fft(z: *mut i32, n: c_int);
                pub fn quiet_q31_fft(z: *mut i32, n: c_int);
            }
        }
    };
}
declare!(
    #[facc::accelerate]
    fast
);
declare!(original);

unsafe extern "C" {
    fn arm_fft(z: *mut f32, n: c_int);
    fn long_fft(given: *mut Signal);
    fn plan_fill(plan: *mut Plan, length: c_long);
    fn planned_fft(plan: *const Plan, z: *mut f32);
}

/// Looks at the model, or changes it.
pub fn model<T>(act: impl FnOnce(&mut Model) -> T) -> T {
    let model = &raw mut facc_model;
    // SAFETY: the programs have one thread, and `act` makes no call of the engine.
    act(unsafe { &mut *model })
}

macro_rules! subject {
    ($name:literal, $number:ident, $parts:literal, |$z:ident, $n:ident| $original:expr, $fast:expr) => {
        // SAFETY: `Subject::run` gives an array of at least that length.
        Subject {
            name: $name,
            number: Number::$number,
            parts: $parts,
            calls: unsafe { [|$z, $n| $original, |$z, $n| $fast] },
        }
    };
    ($name:literal, $number:ident, $parts:literal, $function:ident) => {
        subject!(
            $name,
            $number,
            $parts,
            |z, n| original::$function(z.cast(), n),
            fast::$function(z.cast(), n)
        )
    };
}

/// The last three have their guards inside, and are compared with the forward transform of the first.
pub const SUBJECTS: [Subject; 10] = [
    subject!(
        "float",
        F32,
        2,
        |z, n| crate::original::fft(z.cast(), n, 0),
        crate::fast::fft(z.cast(), n, 0)
    ),
    subject!(
        "inverse",
        F32,
        2,
        |z, n| crate::original::fft(z.cast(), n, 1),
        crate::fast::fft(z.cast(), n, 1)
    ),
    subject!("real", F32, 1, real_fft),
    subject!("double", F64, 2, double_fft),
    subject!("Q15", Q15, 2, q15_fft),
    subject!("Q31", Q31, 2, q31_fft),
    subject!("Q31-hinted", Q31, 2, quiet_q31_fft),
    subject!(
        "ifdef-arm",
        F32,
        2,
        |z, n| crate::original::fft(z.cast(), n, 0),
        arm_fft(z.cast(), n)
    ),
    subject!(
        "long",
        F32,
        2,
        |z, n| crate::original::fft(z.cast(), n, 0),
        {
            long_fft(&mut Signal {
                tag: 0,
                data: z.cast(),
                length: n as c_long,
            })
        }
    ),
    subject!(
        "planned",
        F32,
        2,
        |z, n| crate::original::fft(z.cast(), n, 0),
        {
            let mut plan = core::mem::MaybeUninit::uninit();
            plan_fill(plan.as_mut_ptr(), n as c_long);
            if n <= 1024 && n.count_ones() == 1 {
                planned_fft(plan.as_ptr(), z.cast())
            } else {
                crate::original::fft(z.cast(), n, 0)
            }
        }
    ),
];

impl Number {
    fn bytes(self) -> usize {
        [4, 8, 2, 4][self as usize]
    }
}

impl Samples {
    pub const EMPTY: Samples = Samples([0; LONGEST + 8]);

    fn at(&mut self, number: Number, index: usize) -> *mut u8 {
        assert!((index + 1) * number.bytes() <= size_of::<Samples>());
        self.0
            .as_mut_ptr()
            .cast::<u8>()
            .wrapping_add(index * number.bytes())
    }

    /// Integers are counted in their last bits.
    pub fn get(&mut self, number: Number, index: usize) -> f64 {
        let at = self.at(number, index);
        // SAFETY: the place is inside the array, and aligned for the type.
        unsafe {
            match number {
                Number::F32 => (*at.cast::<f32>()).into(),
                Number::F64 => *at.cast(),
                Number::Q15 => (*at.cast::<i16>()).into(),
                Number::Q31 => (*at.cast::<i32>()).into(),
            }
        }
    }

    pub fn set(&mut self, number: Number, index: usize, value: f64) {
        let at = self.at(number, index);
        // SAFETY: as in `get`.
        unsafe {
            match number {
                Number::F32 => *at.cast() = value as f32,
                Number::F64 => *at.cast() = value,
                Number::Q15 => *at.cast() = value as i16,
                Number::Q31 => *at.cast() = value as i32,
            }
        }
    }

    pub fn is_same(&self, other: &Samples) -> bool {
        self.0 == other.0
    }
}

impl Subject {
    /// The same noise each time, from number `start` on, and zeros around it.
    pub fn fill(&self, samples: &mut Samples, start: usize, n: usize) {
        let level = [1.0, 1.0, 16000.0, 66e6][self.number as usize] / 2147483648.0;
        let mut state = 1_u32;
        samples.0.fill(0);
        for index in start..start + self.parts * n {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            samples.set(
                self.number,
                index,
                level * f64::from((state ^ state >> 15) as i32),
            );
        }
    }

    pub fn fits(&self, n: usize) -> bool {
        self.parts * n * self.number.bytes() <= 8 * LONGEST
    }

    /// `around` is called just before and just after.
    pub fn run(
        &self,
        is_fast: bool,
        samples: &mut Samples,
        start: usize,
        n: usize,
        around: impl Fn(),
    ) {
        assert!(self.fits(n) && start <= 8);
        let (z, call) = (
            samples.at(self.number, start),
            self.calls[usize::from(is_fast)],
        );
        around();
        // SAFETY: the assertion shows that the array is long enough.
        unsafe { call(z, n as c_int) };
        around();
    }
}
