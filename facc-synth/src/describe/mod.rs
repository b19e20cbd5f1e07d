//! Says what was found in plain words, for the report and for the head of each adapter.

pub(crate) mod bugs;

use crate::analysis::sources::Sources;
use crate::ir::{Signature, Slot, Type};
use crate::operator::Dimension;
use crate::operator::dft::{Bins, Kind, Order, Run, Scale, Transform};
use crate::spec::{
    Argument, Domain, Encoding, Interface, Mode, Operand, Pitch, Precise, Recipe, Returns, Role,
    Rows, Spec,
};
use facc_core::reason::Failure;
use std::collections::{BTreeMap, BTreeSet};

/// Each argument of a recipe's calls, with what receives it.
fn told<'a>(
    sources: &'a Sources,
    interface: &'a Interface,
    recipe: &'a Recipe,
) -> Vec<(&'a Argument, &'a Slot)> {
    let made = recipe.setup.iter().flat_map(|setup_call| {
        setup_call
            .arguments
            .iter()
            .zip(&sources.signatures[&setup_call.function].parameters)
    });
    made.chain(
        recipe
            .arguments
            .iter()
            .zip(interface.ports.iter().map(|port| &port.slot)),
    )
    .collect()
}

fn size(
    sources: &Sources,
    interface: &Interface,
    recipe: &Recipe,
    dimension: Dimension,
) -> Option<String> {
    let mut names = Vec::new();
    for (argument, slot) in told(sources, interface, recipe) {
        let Argument::Size(of, encoding, _) = argument else {
            continue;
        };
        let form = match (
            encoding,
            interface.signal.length().per_point == 2 && dimension == Dimension::Points,
        ) {
            (Encoding::Plus(_), _) => "N",
            (Encoding::Points, false) | (Encoding::Reals | Encoding::Odd, true) => "N",
            (Encoding::Log2, false) | (Encoding::Log2Reals, true) => "2^N",
            (Encoding::Points, true) => "2 N",
            (Encoding::Log2, true) => "2 * 2^N",
            (Encoding::Reals | Encoding::Odd, false) => "N/2",
            (Encoding::Log2Reals, false) => "2^N/2",
        };
        let more = match (encoding, interface.signal.length().fixed) {
            (Encoding::Plus(_), _) | (_, 0) => "",
            _ if !interface.is_related() => "",
            (_, fixed) => {
                if fixed > 0 {
                    " + 1"
                } else {
                    " - 1"
                }
            }
        };
        let name = form.replace('N', &format!("`{}`", slot.name)) + more;
        names.extend((*of == dimension && !names.contains(&name)).then_some(name));
    }
    (!names.is_empty()).then(|| names.join(" = "))
}

/// Such as ", with a plan from `new`".
fn preparation(sources: &Sources, interface: &Interface, modes: &[Mode]) -> String {
    let constructors: BTreeSet<_> = modes
        .iter()
        .map(|mode| {
            mode.recipe
                .setup
                .iter()
                .map(|setup_call| setup_call.function)
                .collect::<Vec<_>>()
        })
        .collect();
    let names = constructors.iter().map(|setup| {
        setup
            .iter()
            .map(|id| format!("`{}`", sources.name(*id)))
            .collect::<Vec<_>>()
            .join(" and ")
    });
    let (names, made) = (
        names.collect::<Vec<_>>().join(" or "),
        interface.ports.iter().find(|port| port.role == Role::Made),
    );
    match made.map(|port| &port.slot.kind) {
        _ if modes[0].recipe.fills_itself() => ", with work arrays that it fills itself".into(),
        _ if modes[0].recipe.setup.is_empty() => String::new(),
        None => format!(", after {names}"),
        Some(Type::Integer(_)) => format!(", with a handle from {names}"),
        Some(Type::Pointer(to))
            if to.integer || to.floats().is_some_and(|e| e.members.len() == e.length) =>
        {
            format!(", with a table from {names}")
        }
        Some(_) => format!(", with a plan from {names}"),
    }
}

/// `points` is any size at which it works.
pub(crate) fn convention(
    sources: &Sources,
    signature: &Signature,
    interface: &Interface,
    modes: &[Mode],
    points: usize,
) -> String {
    let size = |dimension: Dimension| size(sources, interface, &modes[0].recipe, dimension);
    let (input, output) = (
        layout(interface, interface.input(), &size),
        layout(interface, &interface.output, &size),
    );
    let data = if input == output {
        format!("in place on {input}")
    } else {
        format!("from {input} to {output}")
    };
    let odd = if modes[0].recipe.is_odd() {
        ", if that is odd"
    } else {
        ""
    };
    let mut length = size(Dimension::Points).unwrap_or(interface.length(points).to_string());
    if let Some(only) = signature.region.as_ref().and_then(|region| region.size) {
        length = length.replace("`facc_size`", &only.to_string());
    }
    let (kind, rows) = (
        if interface.is_real() {
            "real"
        } else {
            "complex"
        },
        size(Dimension::Rows).unwrap_or(length.clone()),
    );
    let kins = Vec::from_iter(BTreeSet::from_iter(
        modes.iter().map(|mode| mode.dft().kind()),
    ));
    let what = match interface.rows {
        _ if interface.is_related() => {
            let names = Vec::from_iter(kins.iter().map(|kind| kind.name())).join(" or ");
            format!(
                "{} {names} of {length} points",
                if names.starts_with(['M', 'i']) {
                    "An"
                } else {
                    "A"
                }
            )
        }
        Rows::One => format!("A {kind} DFT of {length} points"),
        Rows::Batch => format!("A batch of {rows} {kind} DFTs of {length} points"),
        Rows::Grid { .. } => format!("A {kind} DFT of {rows} by {length} points"),
    };
    let mut groups: Vec<(String, Vec<String>)> = Vec::new();
    for mode in modes {
        let differ = modes.iter().any(|other| {
            !other.recipe.setup.iter().map(|m| m.function).eq(mode
                .recipe
                .setup
                .iter()
                .map(|m| m.function))
        });
        let form = if kins.len() > 1 {
            format!("the form of a {}, ", mode.dft().kind().name())
        } else {
            String::new()
        };
        let result = if signature.region.is_some() {
            String::new()
        } else {
            returns(signature, mode.returns)
        };
        let (what, when) = (
            form + &transform(mode.dft()) + &result,
            setting(sources, interface, mode, differ),
        );
        match groups.iter_mut().find(|(known, _)| *known == what) {
            Some((_, settings)) => settings.push(when),
            None => groups.push((what, vec![when])),
        }
    }
    let sentence = |(what, settings): (String, Vec<String>)| match settings[0].is_empty() {
        true => format!("It has {what}."),
        false => format!("With {}, it has {what}.", settings.join(" or ")),
    };
    let sentences: Vec<String> = groups.into_iter().map(sentence).collect();
    format!(
        "{what}{odd}, {data}{}. {}",
        preparation(sources, interface, modes),
        sentences.join(" ")
    )
}

fn layout(
    interface: &Interface,
    layout: &Operand,
    size: &dyn Fn(Dimension) -> Option<String>,
) -> String {
    let name = |array: usize| match interface.port(array) {
        port if port.is_new() && port.slot.name == "result" => "a new block".into(),
        port => format!(
            "{}`{}`",
            if port.is_new() { "a new " } else { "" },
            port.slot.name
        ),
    };
    let (re, im, scalar) = (
        layout.re,
        layout.im.unwrap_or(layout.re),
        interface.scalar(layout).c_name(),
    );
    let mut more = String::from(
        if re.offset.fixed.min(im.offset.fixed) > 0 && layout.step <= 2 {
            ", counting from one"
        } else {
            ""
        },
    );
    more.extend(
        layout
            .stride
            .and_then(size)
            .map(|stride| format!(", at a stride of {stride}")),
    );
    more.extend(match layout.pitch {
        Pitch::Pointed => Some(", by row pointers".into()),
        Pitch::Spaced(_, by) => by
            .filter(|by| matches!(by, Dimension::Pitch(_)))
            .and_then(size)
            .map(|pitch| format!(", rows {pitch} apart")),
    });
    match layout.step {
        1 if layout.im.is_none() => format!("{} ({scalar}{more})", name(re.array)),
        _ if layout.im.is_none() => format!("{} (the real parts, {scalar}{more})", name(re.array)),
        _ if re.array != im.array => format!(
            "{} and {} (split {scalar}{more})",
            name(re.array),
            name(im.array)
        ),
        1 => format!(
            "{} ({scalar}, one half for each part{more})",
            name(re.array)
        ),
        2 if re.offset.fixed > im.offset.fixed => {
            format!(
                "{} (interleaved {scalar}, parts swapped{more})",
                name(re.array)
            )
        }
        2 => format!("{} (interleaved {scalar}{more})", name(re.array)),
        step => {
            format!(
                "{} ({scalar}s {} and {} of each {step}{more})",
                name(re.array),
                re.offset.fixed,
                im.offset.fixed
            )
        }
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
    let gain = if run.gain == 0.0 || run.gain == 1.0 {
        String::new()
    } else {
        format!(" times {}", run.gain as f32)
    };
    let at = match (
        ["", "N/2", "N", "3N/2", "2N"]
            .get(run.per_point as usize)
            .unwrap_or(&""),
        run.fixed,
    ) {
        (&"", fixed) => fixed.to_string(),
        (start, 0) => start.to_string(),
        (start, fixed) => format!("{start}{fixed:+}"),
    };
    let array = if split {
        [" of the first", " of the second"][run.array]
    } else {
        ""
    };
    let step = if run.bins == Bins::Inner {
        format!(" and on by {}", run.step)
    } else {
        String::new()
    };
    format!("{bins}{gain} at {at}{array}{step}")
}

fn transform(transform: &Transform) -> String {
    let Some(relative) = &transform.relative else {
        return dft(transform);
    };
    let mut text = match relative.kind {
        Kind::Dft | Kind::Hartley => dft(transform),
        _ => format!("scale {}", scale(transform.scale)),
    };
    for (side, name) in ["input", "output"].into_iter().enumerate() {
        let (edge, ends) = (relative.edges[side], relative.kind.edges(side, 2));
        let ends = if ends.len() > 1 {
            "first and last"
        } else {
            ["first", "last"][ends.iter().sum::<usize>()]
        };
        text.extend((edge != 1.0).then(|| format!(", the {ends} {name} times {}", edge as f32)));
        let (halves, unit) = (relative.shifts[side], ["sample", "bin"][side]);
        text.extend((halves != 0).then(|| format!(", a shift of {halves:+}/2 {unit}")));
        text.extend(
            relative
                .window
                .as_ref()
                .filter(|it| it.side == side)
                .map(|_| format!(", a window on its {name}")),
        );
    }
    text
}

fn dft(transform: &Transform) -> String {
    if let Some(packing) = &transform.packing {
        let runs: Vec<String> = packing
            .runs
            .iter()
            .map(|one| run(one, packing.arrays > 1))
            .collect();
        let side = if transform.sign < 0 {
            "output"
        } else {
            "input"
        };
        return format!(
            "scale {} and the spectrum as its {side} ({})",
            scale(transform.scale),
            runs.join("; ")
        );
    }
    let order = |order: Order, side: &str| match order {
        Order::Natural => String::new(),
        Order::BitReversed => format!(", bit-reversed {side}"),
        Order::Listed => format!(", permuted {side}"),
    };
    let conjugated = if transform.conjugated {
        ", conjugated output"
    } else {
        ""
    };
    let sign = if transform.sign < 0 { '-' } else { '+' };
    format!(
        "sign {sign}, scale {}{}{}{conjugated}",
        scale(transform.scale),
        order(transform.input, "input"),
        order(transform.output, "output")
    )
}

fn scale(
    Scale {
        factor,
        half_powers,
    }: Scale,
) -> String {
    let number = if factor.fract() == 0.0 {
        factor.to_string()
    } else {
        (factor as f32).to_string()
    };
    let power = if half_powers % 2 == 0 { "N" } else { "sqrt(N)" };
    match half_powers {
        0 => number,
        ..0 => format!("{number}/{power}"),
        _ => format!("{number} {power}"),
    }
}

fn returns(signature: &Signature, returns: Returns) -> String {
    match (returns, &signature.result.kind) {
        (Returns::Number(value), Type::Integer(_)) if value.per_point == 0 => {
            format!(", and returns {}", value.fixed)
        }
        (Returns::Number(_), Type::Integer(_)) => ", and returns a size".into(),
        (Returns::Parameter(index), _) => {
            format!(", and returns `{}`", signature.parameters[index].name)
        }
        _ => String::new(),
    }
}

/// The flags of a mode, such as "`inverse` = 1", after its makers if `named`.
fn setting(sources: &Sources, interface: &Interface, mode: &Mode, named: bool) -> String {
    let constructors = mode
        .recipe
        .setup
        .iter()
        .filter(|_| named)
        .map(|setup_call| format!("`{}`", sources.name(setup_call.function)));
    let flags = told(sources, interface, &mode.recipe)
        .into_iter()
        .filter_map(|(argument, slot)| {
            let value = match (argument, &slot.kind) {
                (Argument::Integer(value), Type::Integer(integer)) => integer
                    .named
                    .iter()
                    .find(|(known, _)| known == value)
                    .map_or(value.to_string(), |(_, name)| name.clone()),
                (Argument::Float(value), _) => value.to_string(),
                (Argument::Null, _)
                    if interface
                        .ports
                        .iter()
                        .any(|port| std::ptr::eq(&port.slot, slot)) =>
                {
                    "NULL".into()
                }
                _ => return None,
            };
            Some(format!("`{}` = {value}", slot.name))
        });
    constructors.chain(flags).collect::<Vec<_>>().join(" and ")
}

/// The longest run of three or more powers of two, and the other sizes.
pub(crate) fn split_sizes(sizes: &[usize]) -> (Option<(usize, usize)>, Vec<usize>) {
    let powers: Vec<usize> = sizes
        .iter()
        .copied()
        .filter(|points| points.is_power_of_two())
        .collect();
    let longest = powers
        .chunk_by(|a, b| 2 * a == *b)
        .max_by_key(|run| run.len())
        .filter(|run| run.len() >= 3)
        .unwrap_or(&[]);
    let rest = sizes
        .iter()
        .copied()
        .filter(|points| !longest.contains(points))
        .collect();
    (longest.first().copied().zip(longest.last().copied()), rest)
}

fn list(sizes: &[usize]) -> String {
    sizes
        .iter()
        .map(usize::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}

pub(crate) fn lengths(specs: &[Spec]) -> Vec<usize> {
    let all: BTreeSet<usize> = specs
        .iter()
        .flat_map(|spec| {
            spec.domain
                .sizes
                .iter()
                .map(|points| spec.interface.length(*points))
        })
        .collect();
    all.into_iter().collect()
}

pub(crate) fn sizes(lengths: &[usize]) -> String {
    match split_sizes(lengths) {
        (Some((least, most)), rest) if rest.is_empty() => {
            format!("powers of two from {least} to {most}")
        }
        (Some((least, most)), rest) => {
            format!("powers of two from {least} to {most}, and {}", list(&rest))
        }
        (None, rest) => list(&rest),
    }
}

pub(crate) fn range(specs: &[Spec]) -> String {
    let verified = sizes(&lengths(specs));
    let Spec {
        interface, domain, ..
    } = &specs[0];
    let family = domain
        .family
        .as_ref()
        .map(|family| match family.powers_of_two {
            true => "; larger powers of two are checked at their first call".to_owned(),
            false => format!(
                "; other sizes from {} to {} are checked at their first call",
                interface.length(family.least),
                interface.length(family.most)
            ),
        });
    let gaps = domain
        .family
        .iter()
        .flat_map(|family| &family.gaps)
        .map(|gap| match (gap.start(), gap.end()) {
            (start, end) if start == end => format!(", but not {}", interface.length(*start)),
            (start, end) => format!(
                ", but not {} to {}",
                interface.length(*start),
                interface.length(*end)
            ),
        });
    let family = family.map(|family| family + &String::from_iter(gaps));
    let shapes = (!specs[0].extras().is_empty()).then(|| match domain.trials {
        true => "; each stride and count of rows is checked at its first call".to_owned(),
        false => format!(
            "; only {} shapes with strides or more rows, which the adapter lists",
            domain.shapes.len()
        ),
    });
    let certain = domain
        .is_certain
        .then(|| "; no caller can pass another, so that is not tested".to_owned());
    [verified]
        .into_iter()
        .chain(certain)
        .chain(family)
        .chain(shapes)
        .collect()
}

/// What the user may like to know about the original.
pub(crate) fn notes(interface: &Interface, domain: &Domain) -> Vec<String> {
    let mut by_failure: BTreeMap<Failure, Vec<usize>> = BTreeMap::new();
    for (points, (_, failure)) in &domain.failures {
        by_failure
            .entry(*failure)
            .or_default()
            .push(interface.length(*points));
    }
    let failures = by_failure.iter().map(|(failure, sizes)| {
        format!(
            "at {} points the original {failure}, and is not replaced",
            list(sizes)
        )
    });
    let coarse =
        !interface.is_fixed_point() && domain.error > interface.coarser().pick(3e-6, 1e-12);
    let rounding = coarse.then(|| {
        format!(
            "the original is {:.0e} from the true DFT even at small sizes; the adapter is closer",
            domain.error
        )
    });
    let precise = (domain.precise != Precise::Never).then(|| {
        "the original is more accurate than `float`, so the adapter computes in `double`".to_owned()
    });
    failures.chain(rounding).chain(precise).collect()
}
