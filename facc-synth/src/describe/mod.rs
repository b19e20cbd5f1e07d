//! Says what was found in plain words, for the report and for the head of each adapter.

mod arguments;
mod dft;
mod fallbacks;
mod limits;
mod operand;
mod range;
#[cfg(test)]
mod tests;

pub(crate) use fallbacks::fallbacks;
pub(crate) use limits::{bugs, limits};
pub(crate) use range::{lengths, notes, range, sizes, split_sizes};

use crate::analysis::sources::Sources;
use crate::ir::{Signature, Type};
use crate::operator::{Dimension, Operator};
use crate::spec::{Interface, Mode, Returns};
use arguments::Arguments;

/// What a function computes, from where to where, and what each of its flags does. `points` is any size at
/// which it works.
///
/// For example: "A complex DFT of `n` points, in place on `x` (interleaved float). It has sign -, scale 1."
pub(crate) fn convention(
    sources: &Sources,
    signature: &Signature,
    interface: &Interface,
    modes: &[Mode],
    points: usize,
) -> String {
    let arguments = Arguments::new(sources, interface, &modes[0].recipe);
    let mut length = match arguments.size(Dimension::Points) {
        Some(size) => size,
        None => interface.length(points).to_string(),
    };
    if let Some(region) = &signature.region
        && let Some(only_size) = region.size
    {
        length = length.replace("`facc_size`", &only_size.to_string());
    }
    let rows = match arguments.size(Dimension::Rows) {
        Some(rows) => rows,
        None if interface.has_twins() => "two".into(),
        None => length.clone(),
    };

    let planes = arguments.size(Dimension::Planes).unwrap_or(length.clone());

    let mut text = match modes[0].operator {
        Operator::Dft(_) => dft::title(interface, modes, [&planes, &rows, &length]),
    };
    if modes[0].recipe.is_odd() {
        text += ", if that is odd";
    }

    let input = operand::describe(interface, interface.input(), &arguments);
    let output = operand::describe(interface, &interface.output, &arguments);
    if input == output {
        text += &format!(", in place on {input}");
    } else {
        text += &format!(", from {input} to {output}");
    }

    text += &arguments::preparation(sources, interface, modes);
    format!(
        "{text}. {}",
        each_mode(sources, signature, interface, modes)
    )
}

/// One sentence for each group of modes that do the same.
fn each_mode(
    sources: &Sources,
    signature: &Signature,
    interface: &Interface,
    modes: &[Mode],
) -> String {
    let first_setup = modes[0].recipe.setup_functions();
    let setups_differ = modes
        .iter()
        .any(|mode| mode.recipe.setup_functions() != first_setup);
    let calls_differ = modes
        .iter()
        .any(|it| it.recipe.example != modes[0].recipe.example);
    let constants_differ = arguments::constants(sources, modes).len() > 1;

    let mut groups: Vec<(String, Vec<String>)> = Vec::new();
    for mode in modes {
        let mut what = match &mode.operator {
            Operator::Dft(transform) => dft::properties(transform, modes),
        };
        if let Some(port) = mode.recipe.gain() {
            what += &format!(", all times `{}`", interface.ports[port].slot.name);
        }
        if signature.region.is_none() {
            what += &returns(signature, mode.returns);
        }

        let mut conditions = Vec::new();
        if setups_differ {
            conditions = arguments::names(sources, &mode.recipe.setup_functions());
        }
        if let Some(call) = mode.recipe.example.filter(|_| calls_differ) {
            conditions.push(format!("its call {}", call.earlier + 1));
        }
        if constants_differ {
            conditions.extend(arguments::constants(sources, std::slice::from_ref(mode)));
        }
        conditions.extend(Arguments::new(sources, interface, &mode.recipe).flags());
        let setting = conditions.join(" and ");

        match groups.iter_mut().find(|(known, _)| *known == what) {
            Some((_, settings)) => settings.push(setting),
            None => groups.push((what, vec![setting])),
        }
    }

    let mut sentences = Vec::new();
    for (what, settings) in groups {
        if settings[0].is_empty() {
            sentences.push(format!("It has {what}."));
        } else {
            sentences.push(format!("With {}, it has {what}.", settings.join(" or ")));
        }
    }
    sentences.join(" ")
}

fn returns(signature: &Signature, returns: Returns) -> String {
    match (returns, &signature.result.kind) {
        (Returns::Number(value), Type::Integer(_)) if value.is_log2 => {
            ", and returns the logarithm of a size".into()
        }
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
