//! Which plans the runtime accepts, and why it would refuse the others.

use crate::abi::{MOST_DENSE, MOST_PASSES, Role};
use crate::catalogue::costs;
use crate::plan::{Passes, Plan};
use crate::unit::{Precision, Unit};

/// The longest transform that the runtime plans, which may be the convolution of a shorter one.
pub(super) const MOST_POINTS: usize = 1 << 24;
const MOST_BLOCK: u8 = 30;
const MOST_TILE: u8 = 10;

/// Checks that a plan makes this many points on a machine that has its instruction set, or else says why not.
///
/// The runtime accepts the same plans, and also a convolution that is wastefully long.
pub fn feasible(plan: &Plan, points: usize, precision: Precision) -> Result<(), String> {
    if !(1..=MOST_POINTS).contains(&points) {
        return Err(format!("its size is not from 1 to {MOST_POINTS}"));
    }

    match *plan {
        Plan::Whole(isa) => check_codelet(Unit { isa, precision }, Role::Whole, points),
        Plan::Passes(ref passes) => check_passes(passes, points, precision),
        Plan::Dense(isa) => check_dense(Unit { isa, precision }, points),
        Plan::Rader if is_odd_prime(points) => Ok(()),
        Plan::Rader => Err(format!("{points} is no odd prime")),
        Plan::Bluestein(length) => check_bluestein(length as usize, points),
    }
}

fn check_codelet(unit: Unit, role: Role, radix: usize) -> Result<(), String> {
    if costs(unit)
        .iter()
        .any(|cost| cost.role == role && usize::from(cost.radix) == radix)
    {
        return Ok(());
    }
    Err(format!(
        "{} has no {} codelet of radix {radix}",
        unit.name(),
        role.name()
    ))
}

fn check_passes(passes: &Passes, points: usize, precision: Precision) -> Result<(), String> {
    let radices = &passes.radices;
    let product = radices
        .iter()
        .try_fold(1_usize, |product, &radix| product.checked_mul(radix.into()));
    if product != Some(points) {
        return Err(format!("its radices do not multiply to {points}"));
    }
    if radices.len() < 2 {
        return Err("it has fewer than two passes".into());
    }
    if radices.len() > MOST_PASSES {
        return Err("it has too many passes".into());
    }

    let unit = Unit {
        isa: passes.isa,
        precision,
    };
    for (index, &radix) in radices.iter().enumerate() {
        check_codelet(unit, passes.role(index), radix.into())?;
    }

    let columns = points / usize::from(radices[0]);
    if 2 * columns < unit.lanes() {
        return Err(format!(
            "its first pass does not fill a vector of {}",
            unit.name()
        ));
    }
    if passes.block > MOST_BLOCK {
        return Err(format!("its block is over {MOST_BLOCK}"));
    }
    if passes.tile > MOST_TILE {
        return Err(format!("its tile is over {MOST_TILE}"));
    }
    Ok(())
}

fn check_dense(unit: Unit, points: usize) -> Result<(), String> {
    let lanes = unit.lanes();
    if lanes == 1 {
        return Err("a dense plan needs vectors".into());
    }
    if !(lanes..=MOST_DENSE).contains(&points) {
        return Err(format!(
            "a dense plan on {} is for {lanes} to {MOST_DENSE} points",
            unit.isa.name()
        ));
    }
    Ok(())
}

fn check_bluestein(length: usize, points: usize) -> Result<(), String> {
    let least = 2 * points - 1;
    let most = (8 * points).min(MOST_POINTS);
    if !(least..=most).contains(&length) {
        return Err(format!("its length is not from {least} to {most}"));
    }
    Ok(())
}

fn is_odd_prime(number: usize) -> bool {
    number > 2 && (2..=number.isqrt()).all(|factor| number % factor != 0)
}
