//! Fills the tuning file's database of codelets.
//!
//! A codelet's time depends on its stride, the distance between its inputs. So each is timed at several strides, as one
//! pass of a plan that is made to give it that stride. A `Unit` is the codelets of one instruction set and precision.

use crate::measure::arrays::Arrays;
use crate::measure::kernel::Kernel;
use crate::measure::{Size, timing};
use facc_kernels::{Cost, Passes, Plan, Role, Strides, Tuning, Unit, costs, estimate, feasible};
use std::collections::BTreeMap;

/// In bytes. Two count as near, and two as far.
const STRIDES: [usize; 4] = [
    Tuning::FAR / 8,
    Tuning::FAR / 2,
    2 * Tuning::FAR,
    8 * Tuning::FAR,
];
/// A middle pass runs over about this many bytes or more, so that its start counts for little.
const MIN_BYTES: usize = 8192;
const ROUNDS: usize = 15;

/// A codelet's key in the database.
type Key = (Unit, Role, u8);

/// A plan that runs one codelet at one stride.
struct Benchmark {
    key: Key,
    stride: usize,
    size: Size,
    plan: Plan,
    /// The index of the pass that is the codelet. There is none if the codelet is the whole transform.
    pass: Option<usize>,
}

fn key(unit: Unit, codelet: &Cost) -> Key {
    (unit, codelet.role, codelet.radix)
}

/// Whether the database has every codelet of a unit.
pub fn are_known(unit: Unit, tuning: &Tuning) -> bool {
    let mut codelets = costs(unit).into_iter();
    codelets.all(|codelet| tuning.codelets.contains_key(&key(unit, &codelet)))
}

/// Times every codelet of a unit, in nanoseconds for each point. This machine must have the unit's instruction set.
pub fn measure(unit: Unit) -> BTreeMap<Key, Strides> {
    let codelets = costs(unit);
    let mut database = BTreeMap::new();
    let mut planned = Vec::new();
    let mut bytes = 0;
    for codelet in &codelets {
        database.insert(key(unit, codelet), Strides::new());
        for benchmark in benchmarks(unit, &codelets, codelet) {
            if let Some(kernel) = Kernel::native(benchmark.size, &benchmark.plan) {
                bytes = bytes.max(benchmark.size.bytes());
                planned.push((benchmark, kernel));
            }
        }
    }

    let mut arrays = Arrays::zeroed(bytes);
    let times = timing::race(planned.len(), ROUNDS, |index, calls| {
        let (benchmark, kernel) = &planned[index];
        match benchmark.pass {
            Some(pass) => kernel.run_pass(pass, &mut arrays, calls),
            None => kernel.run(&mut arrays, calls),
        }
    });

    for ((benchmark, _), time) in planned.iter().zip(times) {
        let per_point = timing::rounded(time / benchmark.size.points as f64);
        let strides = database.entry(benchmark.key).or_default();
        strides.insert(benchmark.stride, per_point);
    }
    database
}

/// `all` are the codelets of the unit, of which the plans are made.
fn benchmarks(unit: Unit, all: &[Cost], codelet: &Cost) -> Vec<Benchmark> {
    if codelet.role == Role::Whole {
        return vec![Benchmark {
            key: key(unit, codelet),
            stride: point_bytes(unit),
            size: Size::new(unit.precision, codelet.radix.into()),
            plan: Plan::Whole(unit.isa),
            pass: None,
        }];
    }

    let mut benchmarks = Vec::new();
    for stride in STRIDES {
        benchmarks.extend(at_stride(unit, all, codelet, stride));
    }
    benchmarks
}

/// Puts other passes around a codelet, so that it has this stride. Returns `None` if no feasible plan does that.
fn at_stride(unit: Unit, all: &[Cost], codelet: &Cost, stride: usize) -> Option<Benchmark> {
    // The first pass strides over the product of all later radices, and any other over that of the earlier ones.
    let distance = stride / point_bytes(unit);
    let (before, after) = match codelet.role {
        Role::First => (Vec::new(), factorise(all, Role::Last, distance)?),
        Role::Last => (factorise(all, Role::First, distance)?, Vec::new()),
        _ => {
            let groups = (MIN_BYTES / (stride * usize::from(codelet.radix))).next_power_of_two();
            let after = (0..4).find_map(|more| factorise(all, Role::Last, groups << more))?;
            (factorise(all, Role::First, distance)?, after)
        }
    };

    let pass = before.len();
    let mut radices = before;
    radices.push(codelet.radix);
    radices.extend(after.into_iter().rev());
    let points = radices.iter().copied().map(usize::from).product();

    // The plan is blocked as the estimator would have it, since padding decides what a far stride costs.
    let mut pass_codelets = all.to_vec();
    pass_codelets.retain(|cost| cost.role != Role::Whole);
    let (Plan::Passes(estimated), _) = estimate(points, unit, &pass_codelets)? else {
        return None;
    };
    let plan = Plan::Passes(Passes {
        radices,
        ..estimated
    });
    feasible(&plan, points, unit.precision).ok()?;

    Some(Benchmark {
        key: key(unit, codelet),
        stride,
        size: Size::new(unit.precision, points),
        plan,
        pass: Some(pass),
    })
}

fn point_bytes(unit: Unit) -> usize {
    2 * unit.precision.bytes()
}

/// Finds radices that multiply to `product`: that of a codelet of this role, and then those of middle ones.
fn factorise(all: &[Cost], role: Role, product: usize) -> Option<Vec<u8>> {
    for codelet in all.iter().rev() {
        let radix = usize::from(codelet.radix);
        if codelet.role != role || !product.is_multiple_of(radix) {
            continue;
        }
        if product == radix {
            return Some(vec![codelet.radix]);
        }
        if let Some(mut radices) = factorise(all, Role::Middle, product / radix) {
            radices.insert(0, codelet.radix);
            return Some(radices);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tune::space;
    use facc_kernels::{Isa, Precision};

    fn check(unit: Unit, all: &[Cost], codelet: &Cost) {
        let benchmarks = benchmarks(unit, all, codelet);
        let mut far = 0;
        for benchmark in &benchmarks {
            let (Plan::Passes(passes), Some(pass)) = (&benchmark.plan, benchmark.pass) else {
                panic!("{:?} has no passes", benchmark.plan);
            };
            assert_eq!(passes.role(pass), codelet.role);
            assert_eq!(passes.radices[pass], codelet.radix);
            assert_eq!(
                space::stride(passes, pass, unit.precision),
                benchmark.stride
            );
            far += usize::from(benchmark.stride >= Tuning::FAR);
        }
        assert!(far > 0 && far < benchmarks.len(), "{unit:?} {codelet:?}");
    }

    #[test]
    fn each_codelet_has_a_plan_that_runs_it_near_and_one_that_runs_it_far() {
        for isa in Isa::ALL {
            for precision in Precision::ALL {
                let unit = Unit { isa, precision };
                let all = costs(unit);
                for codelet in all.iter().filter(|cost| cost.role != Role::Whole) {
                    check(unit, &all, codelet);
                }
            }
        }
    }
}
