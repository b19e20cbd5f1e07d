//! Which plans the runtime accepts.

use super::ROLES;
use crate::catalogue::{Role, costs};
use crate::plan::{Passes, Plan, Recipe};
use crate::unit::{Precision, Unit};

/// The longest transform that the runtime plans, which may be the convolution of a shorter one.
const MOST_POINTS: usize = 1 << 24;
/// `FACC_MOST_DENSE`.
const MOST_DENSE: usize = 128;

/// Whether a plan makes this many points on a machine that has its instruction set, or else why not.
///
/// The runtime accepts the same plans, and also a convolution that is wastefully long.
pub fn feasible(plan: &Plan, points: usize, precision: Precision) -> Result<(), String> {
    let unless = |holds: bool, why: String| if holds { Ok(()) } else { Err(why) };
    unless(
        (1..=MOST_POINTS).contains(&points),
        format!("its size is not from 1 to {MOST_POINTS}"),
    )?;
    match plan {
        Plan::Whole(isa) => has(
            Unit {
                isa: *isa,
                precision,
            },
            Role::Whole,
            points,
        ),
        Plan::Passes(
            passes @ Passes {
                isa,
                radices,
                block,
                tile,
                ..
            },
        ) => {
            let unit = Unit {
                isa: *isa,
                precision,
            };
            let product = radices.iter().try_fold(1_usize, |product, radix| {
                product.checked_mul((*radix).into())
            });
            unless(
                product == Some(points),
                format!("its radices do not multiply to {points}"),
            )?;
            unless(radices.len() >= 2, "it has fewer than two passes".into())?;
            unless(
                Plan::from(&Recipe::from(plan)) == *plan,
                "it has too many passes".into(),
            )?;
            for (index, radix) in radices.iter().enumerate() {
                has(unit, passes.role(index), (*radix).into())?;
            }
            let fills = 2 * (points / usize::from(radices[0])) >= unit.lanes();
            unless(
                fills,
                format!("its first pass does not fill a vector of {}", unit.name()),
            )?;
            unless(*block <= 30, "its block is over 30".into())?;
            unless(*tile <= 10, "its tile is over 10".into())
        }
        Plan::Dense(isa) => {
            let lanes = Unit {
                isa: *isa,
                precision,
            }
            .lanes();
            unless(lanes > 1, "a dense plan needs vectors".into())?;
            let why = format!(
                "a dense plan on {} is for {lanes} to {MOST_DENSE} points",
                isa.name()
            );
            unless((lanes..=MOST_DENSE).contains(&points), why)
        }
        Plan::Rader => {
            let is_prime =
                points > 2 && (2..=points.isqrt()).all(|factor| !points.is_multiple_of(factor));
            unless(is_prime, format!("{points} is no odd prime"))
        }
        Plan::Bluestein(length) => {
            let (least, most) = (2 * points - 1, (8 * points).min(MOST_POINTS));
            unless(
                (least..=most).contains(&(*length as usize)),
                format!("its length is not from {least} to {most}"),
            )
        }
    }
}

fn has(unit: Unit, role: Role, radix: usize) -> Result<(), String> {
    match costs(unit)
        .iter()
        .any(|cost| cost.role == role && usize::from(cost.radix) == radix)
    {
        true => Ok(()),
        false => Err(format!(
            "{} has no {} codelet of radix {radix}",
            unit.name(),
            ROLES[role as usize].1
        )),
    }
}
