//! The functions that the build script accelerated, behind one signature.

/// One size and shape of one function, as `facc-build`'s `emit/harness.rs` writes it.
#[repr(C)]
pub struct Case {
    /// Makes its plan, and takes the arrays that the two calls then use.
    pub prepare: unsafe extern "C" fn(arrays: *const *mut u8),
    pub original: unsafe extern "C" fn(),
    pub adapter: unsafe extern "C" fn(),
    pub points: usize,
    pub rows: usize,
    /// Whether it has gaps, or more than one row.
    pub irregular: usize,
    pub real: usize,
    pub scalar_bytes: usize,
    /// For integers, how large they should be.
    pub level: usize,
    /// Whether the data is interleaved, in order and unscaled, as the back ends have it.
    pub matches: usize,
    pub in_place: usize,
    /// A bit for each array whose input a call overwrites.
    pub spoilt: usize,
    pub bytes: [usize; 6],
}

impl Case {
    /// The width of the floats that its samples fit in.
    pub fn float_bytes(&self) -> usize {
        if self.level == 0 {
            self.scalar_bytes
        } else {
            2 * self.scalar_bytes
        }
    }
}

#[repr(C)]
pub struct Harness {
    cases: *const Case,
    count: usize,
}

impl Harness {
    pub fn cases(&self) -> &'static [Case] {
        // SAFETY: the harness points to a constant array of this length.
        unsafe { std::slice::from_raw_parts(self.cases, self.count) }
    }

    /// The plain case that is nearest to 1024 complex or 4096 real points.
    pub fn usual(&self) -> Option<&'static Case> {
        let plain = self
            .cases()
            .iter()
            .filter(|case| case.irregular == 0 && case.real == self.cases()[0].real);
        plain.min_by_key(|case| case.points.abs_diff([1024, 4096][case.real]))
    }
}

pub struct Library {
    pub name: &'static str,
    /// Of the whole build: synthesis, verification and compilation.
    pub seconds: f64,
    pub megabytes: u64,
    pub functions: Vec<(&'static str, &'static Harness)>,
}

include!(concat!(env!("OUT_DIR"), "/libraries.rs"));
