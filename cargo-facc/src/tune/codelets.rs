//! Fills the codelet database: each codelet is timed at several strides, as one pass of a plan made for it.

use crate::measure::arrays::Arrays;
use crate::measure::kernel::Kernel;
use crate::measure::size::Size;
use crate::measure::timing;
use facc_kernels::{Cost, Passes, Plan, Role, Strides, Tuning, Unit, costs, estimate, feasible};
use std::collections::BTreeMap;

/// In bytes: two that are near, and two that are far.
const STRIDES: [usize; 4] = [
    Tuning::FAR / 8,
    Tuning::FAR / 2,
    2 * Tuning::FAR,
    8 * Tuning::FAR,
];
/// A middle pass runs over about this many bytes or more, so that its start counts for little.
const LEAST_BYTES: usize = 8192;
const ROUNDS: usize = 15;

/// A plan, and the pass of it that is the codelet. A whole kernel has no passes.
struct Specimen {
    size: Size,
    plan: Plan,
    pass: Option<usize>,
    stride: usize,
}

/// Whether the database has every codelet of a unit.
pub fn are_known(unit: Unit, tuning: &Tuning) -> bool {
    costs(unit)
        .iter()
        .all(|cost| tuning.codelets.contains_key(&(unit, cost.role, cost.radix)))
}

/// Every codelet of a unit, which this machine must have.
pub fn measure(unit: Unit) -> BTreeMap<(Unit, Role, u8), Strides> {
    let (all, key) = (costs(unit), |cost: &Cost| (unit, cost.role, cost.radix));
    let specimens = all.iter().flat_map(|cost| {
        specimens(unit, &all, cost)
            .into_iter()
            .map(move |it| (cost, it))
    });
    let planned: Vec<_> = specimens
        .filter_map(|(cost, it)| Some((cost, Kernel::native(it.size, &it.plan)?, it)))
        .collect();
    let mut arrays = Arrays::silent(
        planned
            .iter()
            .map(|(.., specimen)| specimen.size.bytes())
            .max()
            .unwrap_or(0),
    );
    let times = timing::race(planned.len(), ROUNDS, |index, calls| {
        match &planned[index] {
            (
                _,
                kernel,
                Specimen {
                    pass: Some(pass), ..
                },
            ) => kernel.run_pass(*pass, &mut arrays, calls),
            (_, kernel, _) => kernel.run(&mut arrays, calls),
        }
    });
    let mut database: BTreeMap<_, Strides> =
        all.iter().map(|cost| (key(cost), Strides::new())).collect();
    for ((cost, _, Specimen { size, stride, .. }), time) in planned.iter().zip(times) {
        database
            .entry(key(cost))
            .or_default()
            .insert(*stride, timing::rounded(time / size.points as f64));
    }
    database
}

fn specimens(unit: Unit, all: &[Cost], codelet: &Cost) -> Vec<Specimen> {
    let (pair, radix) = (2 * unit.precision.bytes(), usize::from(codelet.radix));
    let size = |points: usize| Size {
        precision: unit.precision,
        points,
    };
    if codelet.role == Role::Whole {
        return vec![Specimen {
            size: size(radix),
            plan: Plan::Whole(unit.isa),
            pass: None,
            stride: pair,
        }];
    }
    let at = |stride: usize| {
        let apart = stride / pair;
        let (before, after) = match codelet.role {
            Role::First => (Vec::new(), factors(all, Role::Last, apart)?),
            Role::Last => (factors(all, Role::First, apart)?, Vec::new()),
            _ => {
                let groups = (LEAST_BYTES / (stride * radix)).next_power_of_two();
                let after = (0..4).find_map(|more| factors(all, Role::Last, groups << more))?;
                (factors(all, Role::First, apart)?, after)
            }
        };
        let pass = Some(before.len());
        let radices: Vec<u8> = before
            .into_iter()
            .chain([codelet.radix])
            .chain(after.into_iter().rev())
            .collect();
        let points = radices.iter().map(|radix| usize::from(*radix)).product();
        // Blocked as the estimator would have it, since padding decides what a far stride costs.
        let parts: Vec<Cost> = all
            .iter()
            .copied()
            .filter(|cost| cost.role != Role::Whole)
            .collect();
        let (Plan::Passes(usual), _) = estimate(points, unit, &parts)? else {
            return None;
        };
        let plan = Plan::Passes(Passes { radices, ..usual });
        feasible(&plan, points, unit.precision)
            .is_ok()
            .then(|| Specimen {
                size: size(points),
                plan,
                pass,
                stride,
            })
    };
    STRIDES.into_iter().filter_map(at).collect()
}

/// Radices that multiply to `product`: a codelet of this role, and then middle ones.
fn factors(all: &[Cost], role: Role, product: usize) -> Option<Vec<u8>> {
    let dividing = all
        .iter()
        .rev()
        .filter(|cost| cost.role == role && product.is_multiple_of(cost.radix.into()));
    dividing
        .into_iter()
        .find_map(|cost| match product / usize::from(cost.radix) {
            1 => Some(vec![cost.radix]),
            rest => Some([vec![cost.radix], factors(all, Role::Middle, rest)?].concat()),
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use facc_kernels::{Isa, Precision};

    #[test]
    fn each_codelet_has_a_plan_that_runs_it_near_and_one_that_runs_it_far() {
        for unit in Isa::ALL
            .into_iter()
            .flat_map(|isa| Precision::ALL.map(|precision| Unit { isa, precision }))
        {
            let all = costs(unit);
            for codelet in all.iter().filter(|cost| cost.role != Role::Whole) {
                let specimens = specimens(unit, &all, codelet);
                for specimen in &specimens {
                    let Specimen {
                        plan: Plan::Passes(passes),
                        pass: Some(pass),
                        ..
                    } = specimen
                    else {
                        panic!()
                    };
                    assert_eq!(
                        (passes.role(*pass), passes.radices[*pass]),
                        (codelet.role, codelet.radix)
                    );
                    assert_eq!(
                        crate::tune::space::stride(passes, *pass, unit.precision),
                        specimen.stride
                    );
                }
                let far = specimens
                    .iter()
                    .filter(|specimen| specimen.stride >= Tuning::FAR)
                    .count();
                assert!(far > 0 && far < specimens.len(), "{unit:?} {codelet:?}");
            }
        }
    }
}
