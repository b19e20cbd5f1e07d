//! Which calls an adapter takes, in words.

use crate::spec::{Domain, Family, Interface, Precise, Spec};
use std::collections::BTreeSet;

/// The ends of the longest run of three or more powers of two, and the other sizes.
pub(crate) fn split_sizes(sizes: &[usize]) -> (Option<(usize, usize)>, Vec<usize>) {
    let mut powers = sizes.to_vec();
    powers.retain(|points| points.is_power_of_two());

    let mut longest: &[usize] = &[];
    for run in powers.chunk_by(|a, b| 2 * a == *b) {
        if run.len() >= longest.len().max(3) {
            longest = run;
        }
    }

    let mut rest = sizes.to_vec();
    rest.retain(|points| !longest.contains(points));
    match longest {
        [least, .., most] => (Some((*least, *most)), rest),
        _ => (None, rest),
    }
}

pub(super) fn list(sizes: &[usize]) -> String {
    let words: Vec<String> = sizes.iter().map(usize::to_string).collect();
    words.join(", ")
}

/// The verified sizes of all of a function's specs, as the user counts them.
pub(crate) fn lengths(specs: &[Spec]) -> Vec<usize> {
    let mut lengths = BTreeSet::new();
    for spec in specs {
        for &points in &spec.domain.sizes {
            lengths.insert(spec.interface.length(points));
        }
    }
    lengths.into_iter().collect()
}

/// Such as "powers of two from 16 to 1024, and 480".
pub(crate) fn sizes(lengths: &[usize]) -> String {
    let (run, rest) = split_sizes(lengths);
    let Some((least, most)) = run else {
        return list(&rest);
    };

    let mut text = format!("powers of two from {least} to {most}");
    if !rest.is_empty() {
        text += &format!(", and {}", list(&rest));
    }
    text
}

fn family(interface: &Interface, family: &Family) -> String {
    let mut text = if family.powers_of_two {
        "larger powers of two".to_owned()
    } else {
        let least = interface.length(family.least);
        let most = interface.length(family.most);
        format!("other sizes from {least} to {most}")
    };
    text += " are checked at their first call";

    for gap in &family.gaps {
        text += &format!(", but not {}", interface.length(*gap.start()));
        if gap.start() != gap.end() {
            text += &format!(" to {}", interface.length(*gap.end()));
        }
    }
    text
}

/// The verified sizes, and what becomes of the others.
pub(crate) fn range(specs: &[Spec]) -> String {
    let spec = &specs[0];
    let domain = &spec.domain;
    let mut clauses = vec![sizes(&lengths(specs))];

    if domain.is_certain {
        clauses.push("no caller can pass another, so that is not tested".into());
    }
    if let Some(others) = &domain.family {
        clauses.push(family(&spec.interface, others));
    }
    if !spec.extras().is_empty() {
        if domain.trials {
            clauses.push("each stride and count of rows is checked at its first call".into());
        } else {
            let count = domain.shapes.len();
            clauses.push(format!(
                "only {count} shapes with strides or more rows, which the adapter lists"
            ));
        }
    }
    clauses.join("; ")
}

/// What the user may like to know about the original.
pub(crate) fn notes(interface: &Interface, domain: &Domain) -> Vec<String> {
    let mut notes = Vec::new();
    let error = domain.error;
    if !interface.is_fixed_point() && error > interface.coarser().pick(3e-6, 1e-12) {
        notes.push(format!(
            "the original is {error:.0e} from the true DFT even at small sizes; the adapter is closer"
        ));
    }
    if domain.precise != Precise::Never {
        notes.push(
            "the original is more accurate than `float`, so the adapter computes in `double`"
                .into(),
        );
    }
    notes
}
