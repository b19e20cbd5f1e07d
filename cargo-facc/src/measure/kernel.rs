//! The runtime's kernels, through `facc_native.h` and `facc_backend.h`.

use crate::measure::arrays::Arrays;
use crate::measure::size::Size;
use facc_kernels::{Isa, Plan, Recipe, Tuning};
use facc_runtime as _;
use std::ffi::{c_int, c_uint, c_void};
use std::{mem::MaybeUninit, ptr};

/// A `facc_kernel`.
#[repr(C)]
struct Raw {
    run: unsafe extern "C" fn(*const c_void, c_int, *const u8, *mut u8, *mut u8),
    state: *const c_void,
    scratch_bytes: usize,
    alignment: usize,
    in_place: c_int,
}

/// A `facc_allocator`.
#[repr(C)]
struct Allocator {
    resize: unsafe extern "C" fn(*mut c_void, *mut c_void, usize) -> *mut c_void,
    context: *mut c_void,
}

unsafe extern "C" {
    safe fn facc2_native_has(isa: c_uint) -> c_int;
    safe fn facc2_native_estimate(points: usize, scalar: c_uint, recipe: &mut Recipe) -> f32;
    fn facc2_native_plan(
        points: usize,
        scalar: c_uint,
        recipe: &Recipe,
        memory: &Allocator,
    ) -> *const c_void;
    fn facc2_native_scratch(plan: *const c_void) -> usize;
    fn facc2_native_run(
        plan: *const c_void,
        sign: c_int,
        input: *const u8,
        output: *mut u8,
        scratch: *mut u8,
    );
    fn facc2_native_pass(
        plan: *const c_void,
        index: c_uint,
        input: *const u8,
        output: *mut u8,
        scratch: *mut u8,
    );
    fn facc2_backend_kernel(
        points: usize,
        scalar: c_uint,
        kernel: *mut Raw,
        memory: *const Allocator,
    ) -> c_int;
}

#[repr(align(64))]
struct Line(#[expect(dead_code, reason = "only the runtime reads it")] [u8; 64]);

/// The blocks that a plan was given, oldest first. Each is the spare capacity of an empty vector.
type Blocks = Vec<Vec<Line>>;

unsafe extern "C" fn resize(context: *mut c_void, block: *mut c_void, bytes: usize) -> *mut c_void {
    // SAFETY: `Kernel::native` passes its own blocks, and does not touch them while the runtime plans.
    let blocks = unsafe { &mut *context.cast::<Blocks>() };
    if !block.is_null() {
        blocks.retain(|given| given.as_ptr().addr() != block.addr());
        return ptr::null_mut();
    }
    let mut fresh = Vec::<Line>::new();
    if fresh.try_reserve_exact(bytes.div_ceil(64).max(1)).is_err() {
        return ptr::null_mut();
    }
    let start = fresh.as_mut_ptr();
    blocks.push(fresh);
    start.cast()
}

/// The instruction sets of this machine, narrowest first.
pub fn isas() -> Vec<Isa> {
    Isa::ALL
        .into_iter()
        .filter(|isa| facc2_native_has(*isa as c_uint) != 0)
        .collect()
}

/// The back end that this program has beside FACC's own kernels. An unoptimised build has none.
pub fn back_end() -> Option<&'static str> {
    Tuning::BACK_ENDS
        .into_iter()
        .find(|name| *name == env!("FACC_KERNELS"))
}

/// What a size runs on without tuning.
pub fn default_plan(size: Size) -> Option<Plan> {
    let mut recipe = Recipe::default();
    (facc2_native_estimate(size.points, scalar(size), &mut recipe) > 0.0)
        .then(|| Plan::from(&recipe))
}

fn scalar(size: Size) -> c_uint {
    size.precision.bytes() as c_uint
}

/// A forward transform that is ready to run.
pub struct Kernel {
    raw: Raw,
    size: Size,
    /// What holds a native plan. A back end keeps its own.
    blocks: Option<Blocks>,
}

// SAFETY: a kernel never changes once it is made, and may run on many threads at once.
unsafe impl Sync for Kernel {}

impl Kernel {
    /// `None` if the runtime refuses the plan, or memory runs out.
    pub fn native(size: Size, plan: &Plan) -> Option<Kernel> {
        let mut blocks = Blocks::new();
        let memory = Allocator {
            resize,
            context: (&raw mut blocks).cast(),
        };
        // SAFETY: the runtime takes any size and recipe, and uses the allocator only during the call.
        let state =
            unsafe { facc2_native_plan(size.points, scalar(size), &Recipe::from(plan), &memory) };
        // SAFETY: the plan is not null, and its blocks are alive.
        let scratch_bytes = (!state.is_null()).then(|| unsafe { facc2_native_scratch(state) })?;
        let raw = Raw {
            run: facc2_native_run,
            state,
            scratch_bytes,
            alignment: size.precision.bytes(),
            in_place: 1,
        };
        Some(Kernel {
            raw,
            size,
            blocks: Some(blocks),
        })
    }

    /// That of [`back_end`], if it serves the size.
    pub fn of_back_end(size: Size) -> Option<Kernel> {
        let mut raw = MaybeUninit::uninit();
        // SAFETY: the kernel is filled if the result is positive. rustfft and FFTW need no allocator.
        let raw = unsafe {
            (facc2_backend_kernel(size.points, scalar(size), raw.as_mut_ptr(), ptr::null()) > 0)
                .then(|| raw.assume_init())
        };
        Some(Kernel {
            raw: raw?,
            size,
            blocks: None,
        })
    }

    /// Transforms the input into the output, `calls` times over.
    pub fn run(&self, arrays: &mut Arrays, calls: usize) {
        let [input, output, scratch] = self.pointers(arrays);
        // SAFETY: the state lives as long as `self`. The arrays are apart, aligned to 64 and long enough.
        (0..calls)
            .for_each(|_| unsafe { (self.raw.run)(self.raw.state, -1, input, output, scratch) });
    }

    /// Runs only one pass of a plan of passes, `calls` times over.
    pub fn run_pass(&self, index: usize, arrays: &mut Arrays, calls: usize) {
        assert!(self.blocks.is_some(), "only a native plan has passes");
        let [input, output, scratch] = self.pointers(arrays);
        // SAFETY: as in `run`. The state is a native plan, which ignores the index of a pass that it lacks.
        (0..calls).for_each(|_| unsafe {
            facc2_native_pass(self.raw.state, index as c_uint, input, output, scratch)
        });
    }

    fn pointers(&self, arrays: &mut Arrays) -> [*mut u8; 3] {
        arrays.reserve_scratch(self.raw.scratch_bytes);
        let [input, output] =
            [&mut arrays.input, &mut arrays.output].map(|it| &mut it.bytes()[..self.size.bytes()]);
        [input, output, arrays.scratch.bytes()].map(<[u8]>::as_mut_ptr)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use facc_kernels::{Passes, Precision, Role, Unit, costs, feasible};
    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    fn assert_agreement(size: Size, plan: &Plan) -> bool {
        let verdict = feasible(plan, size.points, size.precision);
        assert_eq!(
            verdict.is_ok(),
            Kernel::native(size, plan).is_some(),
            "{size}: {plan:?}: {verdict:?}"
        );
        verdict.is_ok()
    }

    #[test]
    fn the_file_and_the_runtime_take_the_same_plans_without_passes() {
        for (precision, points) in Precision::ALL
            .into_iter()
            .flat_map(|it| (1..=260).map(move |points| (it, points)))
        {
            let (size, shortest) = (Size { precision, points }, 2 * points as u32 - 1);
            let direct = isas()
                .into_iter()
                .flat_map(|isa| [Plan::Whole(isa), Plan::Dense(isa)]);
            let cyclic = [
                Plan::Rader,
                Plan::Bluestein(shortest - 1),
                Plan::Bluestein(shortest.next_power_of_two()),
            ];
            for plan in direct.chain(cyclic) {
                assert_agreement(size, &plan);
            }
            assert!(assert_agreement(size, &default_plan(size).unwrap()));
        }
    }

    #[test]
    fn the_file_and_the_runtime_take_the_same_passes() {
        let (mut random, isas, mut taken) = (Xoshiro256PlusPlus::seed_from_u64(1), isas(), 0);
        for _ in 0..2000 {
            let (isa, precision) = (
                isas[random.random_range(0..isas.len())],
                Precision::ALL[random.random_range(0..2)],
            );
            let (all, count) = (costs(Unit { isa, precision }), random.random_range(1..=3));
            let radix = |role: &Role| {
                let own: Vec<u8> = all
                    .iter()
                    .filter(|cost| cost.role == *role)
                    .map(|cost| cost.radix)
                    .collect();
                if random.random_bool(0.9) {
                    own[random.random_range(0..own.len())]
                } else {
                    random.random_range(1..20)
                }
            };
            let roles = [
                &[Role::First][..],
                &[Role::First, Role::Last],
                &[Role::First, Role::Middle, Role::Last],
            ];
            let radices: Vec<u8> = roles[count - 1].iter().map(radix).collect();
            let product: usize = radices.iter().map(|radix| usize::from(*radix)).product();
            let size = Size {
                precision,
                points: product + usize::from(random.random_bool(0.05)),
            };
            let (block, padded, tile) = (
                random.random_range(0..34),
                random.random(),
                random.random_range(0..13),
            );
            taken += usize::from(assert_agreement(
                size,
                &Plan::Passes(Passes {
                    isa,
                    radices,
                    block,
                    padded,
                    tile,
                }),
            ));
        }
        assert!((300..1700).contains(&taken), "{taken}");
    }
}
