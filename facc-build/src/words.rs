//! Says what was found in plain words, for the report and for the head of each adapter.

use crate::packing::{Bins, Run};
use crate::reason::Failure;
use crate::scan::{Signature, Type};
use crate::sources::Sources;
use crate::spec::{Argument, Domain, Encoding, Frame, Layout, Mode, Order, Returns, Scale, Transform};
use std::collections::BTreeMap;

/// `points` is any size at which it works.
pub(crate) fn convention(
    sources: &Sources,
    signature: &Signature,
    frame: &Frame,
    modes: &[Mode],
    points: usize,
) -> String {
    let (input, output) = (layout(signature, frame, &frame.input), layout(signature, frame, &frame.output));
    let data =
        if frame.input == frame.output { format!("in place on {input}") } else { format!("from {input} to {output}") };
    let (recipe, kind) = (&modes[0].recipe, if frame.real { "real" } else { "complex" });
    let (teller, told) =
        recipe.constructor.as_ref().map_or((signature, &recipe.arguments), |(id, all)| (sources.signatures[id], all));
    let lengths = told.iter().zip(&teller.parameters).filter_map(|(argument, slot)| match argument {
        Argument::Length(encoding, _) => Some(
            match (encoding, frame.real) {
                (Encoding::Points, false) | (Encoding::Reals, true) => "N",
                (Encoding::Log2, false) | (Encoding::Log2Reals, true) => "2^N",
                (Encoding::Points, true) => "2 N",
                (Encoding::Log2, true) => "2 * 2^N",
                (Encoding::Reals, false) => "N/2",
                (Encoding::Log2Reals, false) => "2^N/2",
            }
            .replace('N', &format!("`{}`", slot.name)),
        ),
        _ => None,
    });
    let length = Some(lengths.collect::<Vec<_>>().join(" = "))
        .filter(|text| !text.is_empty())
        .unwrap_or(frame.length(points).to_string());
    let plan = recipe.constructor.as_ref().map_or(String::new(), |_| format!(", with a plan from `{}`", teller.name));
    let mut groups: Vec<(String, Vec<String>)> = Vec::new();
    for mode in modes {
        let (what, when) =
            (transform(&mode.transform) + &returns(signature, mode.returns), setting(sources, signature, mode));
        match groups.iter_mut().find(|(known, _)| *known == what) {
            Some((_, settings)) => settings.push(when),
            None => groups.push((what, vec![when])),
        }
    }
    let sentence = |(what, settings): (String, Vec<String>)| match settings[0].is_empty() {
        true => format!("It has {what}."),
        false => format!("With {}, it has {what}.", settings.join(" or ")),
    };
    format!(
        "A {kind} DFT of {length} points, {data}{plan}. {}",
        groups.into_iter().map(sentence).collect::<Vec<_>>().join(" ")
    )
}

fn layout(signature: &Signature, frame: &Frame, layout: &Layout) -> String {
    let name = |array: usize| {
        frame.arrays[array]
            .parameter
            .map_or("a new block".into(), |index| format!("`{}`", signature.parameters[index].name))
    };
    let (re, im, scalar) = (layout.re, layout.im, frame.scalar(layout).c_name());
    let skipped = if re.offset.fixed.min(im.offset.fixed) > 0 && layout.step <= 2 { ", counting from one" } else { "" };
    match layout.step {
        2 if frame.real => format!("{} ({scalar})", name(re.array)),
        _ if re.array != im.array => format!("{} and {} (split {scalar}{skipped})", name(re.array), name(im.array)),
        1 => format!("{} ({scalar}, one half for each part)", name(re.array)),
        2 if re.offset.fixed > im.offset.fixed => {
            format!("{} (interleaved {scalar}, parts swapped{skipped})", name(re.array))
        }
        2 => format!("{} (interleaved {scalar}{skipped})", name(re.array)),
        step => format!("{} ({scalar}s {} and {} of each {step})", name(re.array), re.offset.fixed, im.offset.fixed),
    }
}

/// Such as "Re of bin 1 at 2 and on by 2".
fn run(run: &Run, split: bool) -> String {
    let bins = match (run.bins, run.gain == 0.0) {
        (_, true) => "nothing".into(),
        (Bins::First, _) => "bin 0".into(),
        (Bins::Last, _) => "bin N/2".into(),
        (Bins::Inner, _) => format!("{} of bin 1", ["Re", "Im"][run.part]),
    };
    let gain = if run.gain == 0.0 || run.gain == 1.0 { String::new() } else { format!(" times {}", run.gain as f32) };
    let at = match (["", "N/2", "N", "3N/2", "2N"].get(run.per_point as usize).unwrap_or(&""), run.fixed) {
        (&"", fixed) => fixed.to_string(),
        (start, 0) => start.to_string(),
        (start, fixed) => format!("{start}{fixed:+}"),
    };
    let array = if split { [" of the first", " of the second"][run.array] } else { "" };
    let step = if run.bins == Bins::Inner { format!(" and on by {}", run.step) } else { String::new() };
    format!("{bins}{gain} at {at}{array}{step}")
}

fn transform(transform: &Transform) -> String {
    if let Some(packing) = &transform.packing {
        let Scale { factor, half_powers } = transform.scale;
        let factor = Scale { factor, half_powers: -half_powers }.at(2);
        let runs: Vec<String> = packing.runs().map(|one| run(one, packing.split)).collect();
        let side = if transform.sign < 0 { "output" } else { "input" };
        return format!(
            "scale {} and the spectrum as its {side} ({})",
            scale(Scale { factor, half_powers }),
            runs.join("; ")
        );
    }
    let order = |order: Order, side: &str| {
        if order == Order::Natural { String::new() } else { format!(", bit-reversed {side}") }
    };
    let sign = if transform.sign < 0 { '-' } else { '+' };
    format!(
        "sign {sign}, scale {}{}{}",
        scale(transform.scale),
        order(transform.input, "input"),
        order(transform.output, "output")
    )
}

fn scale(Scale { factor, half_powers }: Scale) -> String {
    let number = if factor.fract() == 0.0 { factor.to_string() } else { (factor as f32).to_string() };
    let power = if half_powers % 2 == 0 { "N" } else { "sqrt(N)" };
    match half_powers {
        0 => number,
        ..0 => format!("{number}/{power}"),
        _ => format!("{number} {power}"),
    }
}

fn returns(signature: &Signature, returns: Returns) -> String {
    match (returns, &signature.result.kind) {
        (Returns::Constant(value), Type::Integer(_)) => format!(", and returns {value}"),
        (Returns::Parameter(index), _) => format!(", and returns `{}`", signature.parameters[index].name),
        _ => String::new(),
    }
}

/// The flags of a mode, such as "`inverse` = 1".
fn setting(sources: &Sources, signature: &Signature, mode: &Mode) -> String {
    let made = mode
        .recipe
        .constructor
        .iter()
        .flat_map(|(id, arguments)| arguments.iter().zip(&sources.signatures[id].parameters));
    let flags = made.chain(mode.recipe.arguments.iter().zip(&signature.parameters)).filter_map(|(argument, slot)| {
        let value = match (argument, &slot.kind) {
            (Argument::Integer(value), Type::Integer(integer)) => integer
                .named
                .iter()
                .find(|(known, _)| known == value)
                .map_or(value.to_string(), |(_, name)| name.clone()),
            (Argument::Float(value), _) => value.to_string(),
            _ => return None,
        };
        Some(format!("`{}` = {value}", slot.name))
    });
    flags.collect::<Vec<_>>().join(" and ")
}

/// The longest run of three or more powers of two, and the other sizes.
pub(crate) fn split_sizes(sizes: &[usize]) -> (Option<(usize, usize)>, Vec<usize>) {
    let powers: Vec<usize> = sizes.iter().copied().filter(|points| points.is_power_of_two()).collect();
    let longest =
        powers.chunk_by(|a, b| 2 * a == *b).max_by_key(|run| run.len()).filter(|run| run.len() >= 3).unwrap_or(&[]);
    let rest = sizes.iter().copied().filter(|points| !longest.contains(points)).collect();
    (longest.first().copied().zip(longest.last().copied()), rest)
}

fn list(sizes: &[usize]) -> String {
    sizes.iter().map(usize::to_string).collect::<Vec<_>>().join(", ")
}

pub(crate) fn lengths(frame: &Frame, domain: &Domain) -> Vec<usize> {
    domain.sizes.iter().map(|points| frame.length(*points)).collect()
}

pub(crate) fn range(frame: &Frame, domain: &Domain) -> String {
    let verified = match split_sizes(&lengths(frame, domain)) {
        (Some((least, most)), rest) if rest.is_empty() => format!("powers of two from {least} to {most}"),
        (Some((least, most)), rest) => format!("powers of two from {least} to {most}, and {}", list(&rest)),
        (None, rest) => list(&rest),
    };
    match domain.family {
        Some(family) if family.powers_of_two => {
            format!("{verified}; larger powers of two are checked at their first call")
        }
        Some(family) => {
            format!("{verified}; other sizes from {} to {} are checked at their first call", family.least, family.most)
        }
        None => verified,
    }
}

/// What the user may like to know about the original.
pub(crate) fn notes(frame: &Frame, domain: &Domain) -> Vec<String> {
    let mut by_failure: BTreeMap<Failure, Vec<usize>> = BTreeMap::new();
    for (points, (_, failure)) in &domain.failures {
        by_failure.entry(*failure).or_default().push(frame.length(*points));
    }
    let failures = by_failure
        .iter()
        .map(|(failure, sizes)| format!("at {} points the original {failure}, and is not replaced", list(sizes)));
    let coarse = domain.error > frame.coarser().pick(3e-6, 1e-12);
    let rounding = coarse.then(|| {
        format!("the original is {:.0e} from the true DFT even at small sizes; the adapter is closer", domain.error)
    });
    failures.chain(rounding).collect()
}
