//! A transform and its conventions in words.

use crate::operator::dft::{Bins, Kind, Order, Packing, Relative, Run, Scale, Transform};
use crate::spec::{Interface, Mode, Rows};
use std::collections::BTreeSet;

const SIDES: [&str; 2] = ["input", "output"];

fn kinds(modes: &[Mode]) -> BTreeSet<Kind> {
    modes.iter().map(|mode| mode.dft().kind()).collect()
}

/// Such as "A real DFT of `n` points".
pub(super) fn title(
    interface: &Interface,
    modes: &[Mode],
    [planes, rows, length]: [&str; 3],
) -> String {
    if interface.is_related() {
        let names: Vec<String> = kinds(modes).into_iter().map(Kind::name).collect();
        let names = names.join(" or ");
        let article = if names.starts_with(['M', 'i']) {
            "An"
        } else {
            "A"
        };
        return format!("{article} {names} of {length} points");
    }

    let signal = if interface.is_real() {
        "real"
    } else {
        "complex"
    };
    match interface.rows {
        Rows::One => format!("A {signal} DFT of {length} points"),
        Rows::Batch => format!("A batch of {rows} {signal} DFTs of {length} points"),
        Rows::Grid { .. } => format!("A {signal} DFT of {rows} by {length} points"),
        Rows::Volume => format!("A {signal} DFT of {planes} by {rows} by {length} points"),
    }
}

/// What completes "It has ...", for one of a function's modes.
pub(super) fn properties(transform: &Transform, modes: &[Mode]) -> String {
    let kind = transform.kind();
    let mut text = String::new();
    if kinds(modes).len() > 1 {
        text += &format!("the form of a {}, ", kind.name());
    }

    text += &match (kind, &transform.packing) {
        (Kind::Dft | Kind::Hartley, Some(packing)) => real(transform, packing),
        (Kind::Dft | Kind::Hartley, None) => complex(transform),
        _ => format!("scale {}", scale(transform.scale)),
    };

    if kind.overlap() > 0 {
        text += &format!(", an overlap of {}", kind.overlap());
    }
    if let Kind::LowImdct(_) = kind {
        text += " with what the output starts with";
    }
    if let Some(relative) = &transform.relative {
        text += &weights_and_shifts(relative, 0);
        text += &weights_and_shifts(relative, 1);
    }
    text
}

fn complex(transform: &Transform) -> String {
    let sign = if transform.sign < 0 { '-' } else { '+' };
    let mut text = format!("sign {sign}, scale {}", scale(transform.scale));

    for (order, side) in [transform.input, transform.output].into_iter().zip(SIDES) {
        match order {
            Order::Natural => {}
            Order::BitReversed => text += &format!(", bit-reversed {side}"),
            Order::PartReversed(part) => {
                let parts = ["real", "imaginary"][part];
                text += &format!(", bit-reversed {parts} parts in the {side}");
            }
            Order::Listed => text += &format!(", permuted {side}"),
        }
    }
    if transform.conjugated {
        text += ", conjugated output";
    }
    text
}

fn real(transform: &Transform, packing: &Packing) -> String {
    let mut runs = Vec::new();
    for one in &packing.runs {
        runs.push(run(one, packing));
    }

    let side = if transform.sign < 0 {
        "output"
    } else {
        "input"
    };
    let scale = scale(transform.scale);
    format!(
        "scale {scale} and the spectrum as its {side} ({})",
        runs.join("; ")
    )
}

/// Such as "Re of bin 1 at 2 and on by 2".
fn run(run: &Run, packing: &Packing) -> String {
    let mut text = match run.bins {
        _ if run.gain == 0.0 => "nothing".into(),
        Bins::First => "bin 0".into(),
        Bins::Last => "bin N/2".into(),
        Bins::Inner => format!("{} of bin 1", ["Re", "Im"][run.part]),
    };
    if run.gain != 0.0 && run.gain != 1.0 {
        text += &format!(" times {}", run.gain as f32);
    }

    text += &format!(" at {}", first_index(run));
    if packing.arrays > 1 {
        text += [" of the first", " of the second"][run.array];
    }
    if run.bins == Bins::Inner {
        text += &format!(" and on by {}", run.step);
    }
    text
}

fn first_index(run: &Run) -> String {
    let start = match run.per_point {
        1 => "N/2",
        2 => "N",
        3 => "3N/2",
        4 => "2N",
        _ => return run.fixed.to_string(),
    };
    match run.fixed {
        0 => start.into(),
        fixed => format!("{start}{fixed:+}"),
    }
}

fn weights_and_shifts(relative: &Relative, side: usize) -> String {
    let name = SIDES[side];
    let mut text = String::new();

    let weight = relative.edges[side];
    if weight != 1.0 {
        let ends = match relative.kind.edges(side, 2)[..] {
            [] | [0] => "first",
            [_] => "last",
            _ => "first and last",
        };
        text += &format!(", the {ends} {name} times {}", weight as f32);
    }

    let halves = relative.shifts[side];
    if halves != 0 {
        text += &format!(", a shift of {halves:+}/2 {}", ["sample", "bin"][side]);
    }

    if let Some(window) = &relative.window
        && window.side == side
    {
        text += &format!(", a window on its {name}");
    }
    text
}

fn scale(scale: Scale) -> String {
    let factor = if scale.factor.fract() == 0.0 {
        scale.factor.to_string()
    } else {
        (scale.factor as f32).to_string()
    };

    let power = if scale.half_powers % 2 == 0 {
        "N"
    } else {
        "sqrt(N)"
    };
    match scale.half_powers {
        0 => factor,
        ..0 => format!("{factor}/{power}"),
        _ => format!("{factor} {power}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_convention_has_its_words() {
        type Change = fn(&mut Transform);
        let table: [(Change, &str); 6] = [
            (|_| {}, "sign -, scale 1"),
            (|it| it.scale.half_powers = -1, "sign -, scale 1/sqrt(N)"),
            (|it| it.scale.factor = 0.1, "sign -, scale 0.1"),
            (
                |it| it.output = Order::BitReversed,
                "sign -, scale 1, bit-reversed output",
            ),
            (
                |it| it.conjugated = true,
                "sign -, scale 1, conjugated output",
            ),
            (
                |it| it.relative.insert(Relative::of(Kind::Dst(2))).edges[1] = 0.5,
                "scale 1, the last output times 0.5",
            ),
        ];
        for (change, words) in table {
            let mut transform = Transform::plain(-1);
            change(&mut transform);
            assert_eq!(properties(&transform, &[]), words);
        }
    }

    #[test]
    fn a_run_says_where_it_starts_and_how_it_goes_on() {
        let mirrored = Run {
            bins: Bins::Inner,
            part: 1,
            array: 0,
            per_point: 2,
            fixed: -1,
            step: -1,
            gain: -1.0,
        };
        let packing = Packing {
            arrays: 1,
            runs: vec![mirrored],
            skipped: Vec::new(),
        };
        assert_eq!(
            run(&mirrored, &packing),
            "Im of bin 1 times -1 at N-1 and on by -1"
        );
    }
}
