//! Runs the runtime's FFT kernels directly, through `facc_native.h` and `facc_backend.h`.

use super::arrays::Arrays;
use super::{Size, native};
use facc_kernels::{Isa, Plan, Recipe, Tuning};
use facc_runtime::abi::{self, Allocator};
use std::ffi::{c_int, c_uint, c_void};
use std::mem::MaybeUninit;
use std::ptr;

/// The sign of the exponent in a forward transform.
const FORWARD: c_int = -1;

/// `facc2_native_run`, with the type that a kernel of any back end has.
unsafe extern "C" fn run_native(
    plan: *const c_void,
    sign: c_int,
    input: *const c_void,
    output: *mut c_void,
    scratch: *mut c_void,
) {
    // SAFETY: `Kernel::native` pairs this with a native plan, and the caller vouches for the arrays.
    unsafe { native::facc2_native_run(plan.cast(), sign, input, output, scratch) };
}

#[repr(align(64))]
struct CacheLine(#[expect(dead_code, reason = "only the runtime reads it")] [u8; 64]);

/// The memory that a plan was given. Each block is the spare capacity of an empty vector.
type Blocks = Vec<Vec<CacheLine>>;

/// The allocator for a plan: it frees `block`, or makes a new one if that is null.
unsafe extern "C" fn resize(context: *mut c_void, block: *mut c_void, bytes: usize) -> *mut c_void {
    // SAFETY: `Kernel::native` passes its own blocks, and does not touch them while the runtime plans.
    let blocks = unsafe { &mut *context.cast::<Blocks>() };
    if !block.is_null() {
        blocks.retain(|given| given.as_ptr().addr() != block.addr());
        return ptr::null_mut();
    }

    let mut fresh = Vec::<CacheLine>::new();
    if fresh.try_reserve_exact(bytes.div_ceil(64).max(1)).is_err() {
        return ptr::null_mut();
    }
    let start = fresh.as_mut_ptr();
    blocks.push(fresh);
    start.cast()
}

/// The instruction sets of this machine, narrowest first.
pub fn isas() -> Vec<Isa> {
    // The program has no adapter that would bring the codelets along.
    native::facc2_link_everything();

    let mut isas = Isa::ALL.to_vec();
    isas.retain(|isa| native::facc2_native_has(*isa as c_uint) != 0);
    isas
}

/// The back end that this program has beside FACC's own kernels. An unoptimised build has none.
pub fn back_end() -> Option<&'static str> {
    let linked = env!("FACC_KERNELS");
    Tuning::BACK_ENDS.into_iter().find(|name| *name == linked)
}

/// The plan that the runtime picks for a size without tuning.
pub fn default_plan(size: Size) -> Option<Plan> {
    let mut recipe = Recipe::default();
    if native::facc2_native_estimate(size.points, scalar(size), &mut recipe) > 0.0 {
        Some(Plan::from(&recipe))
    } else {
        None
    }
}

/// The runtime's `facc_scalar` for a float is its width in bytes.
fn scalar(size: Size) -> c_uint {
    size.precision.bytes() as c_uint
}

/// A forward transform that is ready to run.
pub struct Kernel {
    raw: abi::Kernel,
    size: Size,
    /// The memory of a native plan. Another back end keeps its own.
    blocks: Option<Blocks>,
}

// SAFETY: a kernel never changes once it is made, and the runtime lets it run on many threads at once.
unsafe impl Sync for Kernel {}

impl Kernel {
    /// Makes one of FACC's own kernels. Returns `None` if the runtime refuses the plan, or memory runs out.
    pub fn native(size: Size, plan: &Plan) -> Option<Kernel> {
        let mut blocks = Blocks::new();
        let memory = Allocator {
            resize,
            context: (&raw mut blocks).cast(),
        };
        let recipe = Recipe::from(plan);

        // SAFETY: the runtime takes any size and recipe, and uses the allocator only during the call.
        let state =
            unsafe { native::facc2_native_plan(size.points, scalar(size), &recipe, &memory) };
        if state.is_null() {
            return None;
        }

        let raw = abi::Kernel {
            run: run_native,
            state: state.cast(),
            // SAFETY: the plan is not null, and its blocks are alive.
            scratch_bytes: unsafe { native::facc2_native_scratch(state) },
            alignment: size.precision.bytes(),
            in_place: 1,
        };
        let blocks = Some(blocks);
        Some(Kernel { raw, size, blocks })
    }

    /// Makes the kernel of [`back_end`], if that serves the size.
    pub fn of_back_end(size: Size) -> Option<Kernel> {
        let mut raw = MaybeUninit::uninit();
        // SAFETY: the pointer is to room for a kernel, and rustfft and FFTW need no allocator.
        let outcome = unsafe {
            abi::facc2_backend_kernel(size.points, scalar(size), raw.as_mut_ptr(), ptr::null())
        };
        if outcome != abi::PLANNED {
            return None;
        }

        // SAFETY: that outcome says that the kernel is filled.
        let raw = unsafe { raw.assume_init() };
        Some(Kernel {
            raw,
            size,
            blocks: None,
        })
    }

    /// Transforms the input into the output, `calls` times over.
    pub fn run(&self, arrays: &mut Arrays, calls: usize) {
        let [input, output, scratch] = self.pointers(arrays);
        for _ in 0..calls {
            // SAFETY: the state lives as long as `self`. The arrays are apart, aligned to 64 and long enough.
            unsafe { (self.raw.run)(self.raw.state, FORWARD, input, output, scratch) };
        }
    }

    /// Runs only one pass of a `Plan::Passes`, `calls` times over.
    pub fn run_pass(&self, index: usize, arrays: &mut Arrays, calls: usize) {
        assert!(self.blocks.is_some(), "only a native plan has passes");
        let [input, output, scratch] = self.pointers(arrays);
        let plan = self.raw.state.cast();
        for _ in 0..calls {
            // SAFETY: as in `run`. The state is a native plan, which ignores the index of a pass that it lacks.
            unsafe { native::facc2_native_pass(plan, index as c_uint, input, output, scratch) };
        }
    }

    /// Panics unless the input and the output are long enough.
    fn pointers(&self, arrays: &mut Arrays) -> [*mut c_void; 3] {
        arrays.reserve_scratch(self.raw.scratch_bytes);
        let bytes = self.size.bytes();
        [
            arrays.input.bytes()[..bytes].as_mut_ptr().cast(),
            arrays.output.bytes()[..bytes].as_mut_ptr().cast(),
            arrays.scratch.bytes().as_mut_ptr().cast(),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use facc_kernels::{Passes, Precision, Role, Unit, costs, feasible};
    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus as Random};

    /// Asserts that the tuning file's check and the runtime agree on a plan, and returns whether they take it.
    fn assert_agreement(size: Size, plan: &Plan) -> bool {
        let verdict = feasible(plan, size.points, size.precision);
        let is_planned = Kernel::native(size, plan).is_some();
        assert_eq!(verdict.is_ok(), is_planned, "{size}: {plan:?}: {verdict:?}");
        is_planned
    }

    #[test]
    fn the_file_and_the_runtime_take_the_same_plans_without_passes() {
        for precision in Precision::ALL {
            for points in 1..=260 {
                let size = Size::new(precision, points);
                for isa in isas() {
                    assert_agreement(size, &Plan::Whole(isa));
                    assert_agreement(size, &Plan::Dense(isa));
                }

                let shortest = 2 * points as u32 - 1;
                assert_agreement(size, &Plan::Rader);
                assert_agreement(size, &Plan::Bluestein(shortest - 1));
                assert_agreement(size, &Plan::Bluestein(shortest.next_power_of_two()));
                assert!(assert_agreement(size, &default_plan(size).unwrap()));
            }
        }
    }

    /// Mostly a radix that the unit has a codelet for.
    fn random_radix(unit: Unit, role: Role, random: &mut Random) -> u8 {
        let mut codelets = costs(unit);
        codelets.retain(|cost| cost.role == role);
        if random.random_bool(0.9) {
            codelets[random.random_range(0..codelets.len())].radix
        } else {
            random.random_range(1..20)
        }
    }

    #[test]
    fn the_file_and_the_runtime_take_the_same_passes() {
        let mut random = Random::seed_from_u64(1);
        let isas = isas();
        let mut taken = 0;

        for _ in 0..2000 {
            let isa = isas[random.random_range(0..isas.len())];
            let precision = Precision::ALL[random.random_range(0..2)];
            let roles: &[Role] = match random.random_range(1..=3_usize) {
                1 => &[Role::First],
                2 => &[Role::First, Role::Last],
                _ => &[Role::First, Role::Middle, Role::Last],
            };

            let mut radices = Vec::new();
            let mut product = 1;
            for role in roles {
                let radix = random_radix(Unit { isa, precision }, *role, &mut random);
                radices.push(radix);
                product *= usize::from(radix);
            }

            let size = Size::new(precision, product + usize::from(random.random_bool(0.05)));
            let passes = Passes {
                isa,
                radices,
                block: random.random_range(0..34),
                padded: random.random(),
                tile: random.random_range(0..13),
            };
            if assert_agreement(size, &Plan::Passes(passes)) {
                taken += 1;
            }
        }
        assert!((300..1700).contains(&taken), "{taken}");
    }
}
