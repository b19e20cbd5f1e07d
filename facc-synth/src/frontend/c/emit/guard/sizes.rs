//! The tests of a call's dimensions: its points, and any rows, strides and pitches.

use super::plan_member;
use crate::describe;
use crate::frontend::c::emit::emitter::Emitter;
use crate::frontend::c::emit::syntax;
use crate::operator::Dimension;
use crate::spec::{Argument, Family, GridCosts, Guard, Rows, Signal, Spec};

/// An expression for each place in which the call says how large a dimension is. They must all agree.
///
/// There are none only where a compared table is to tell. A function with one size has that constant.
pub(crate) fn stated_sizes(emitter: &Emitter, dimension: Dimension) -> Vec<String> {
    let spec = emitter.spec;
    let mut sizes = Vec::new();
    for port in emitter.given_ports() {
        if let Argument::Size(stated, encoding, _) = spec.modes[0].recipe.arguments[port]
            && stated == dimension
        {
            sizes.push(syntax::decode(encoding, &emitter.names[port]));
        }
    }
    if dimension == Dimension::Points
        && let Guard::Sealed(seal) = &spec.guard
        && let Some((member, encoding)) = &seal.length
    {
        sizes.push(syntax::decode(*encoding, &plan_member(emitter, member)));
    }

    if sizes.is_empty() && !emitter.compares_tables() {
        sizes.push(spec.domain.sizes[0].to_string());
    }
    sizes
}

/// The stated sizes of a dimension other than the points, and those that a compared table was made for.
fn extra_sizes(emitter: &Emitter, dimension: Dimension) -> Vec<String> {
    let spec = emitter.spec;
    let mut sizes = stated_sizes(emitter, dimension);
    if emitter.compares_tables() && dimension == Dimension::Rows {
        let mut prepared = spec.modes[0].recipe.setup_arguments();
        if prepared.any(|it| it.dimension() == Some(dimension)) || spec.interface.is_grid() {
            sizes.push("state->rows".into());
        }
    }
    if emitter.compares_tables() && dimension == Dimension::Planes {
        let suffix = &emitter.suffix;
        sizes.push(format!(
            "facc_state_planes{suffix}[state - facc_state_list{suffix}]"
        ));
    }
    sizes
}

/// Statements that declare the dimensions other than the points.
pub(super) fn declarations(emitter: &Emitter) -> String {
    let mut text = String::new();
    for dimension in emitter.spec.extras() {
        let name = syntax::variable(dimension);
        let sizes = extra_sizes(emitter, dimension);
        text += &format!("    size_t {name} = {};\n", sizes[0]);
    }
    text
}

/// The faults of a call that gives two values for one dimension, or has strides or rows that are not admitted.
pub(super) fn faults(emitter: &Emitter) -> Vec<String> {
    let mut faults = Vec::new();

    // `points` comes from the matching state if there is one, and otherwise is the first of these.
    let already_used = if emitter.compares_tables() { 0 } else { 1 };
    for size in &stated_sizes(emitter, Dimension::Points)[already_used..] {
        faults.push(format!("{size} != points"));
    }

    let spec = emitter.spec;
    let mut names = Vec::new();
    for dimension in spec.extras() {
        let name = syntax::variable(dimension);
        for size in &extra_sizes(emitter, dimension)[1..] {
            faults.push(format!("{size} != {name}"));
        }
        names.push(name);
    }

    if lists_shapes(spec) {
        let suffix = &emitter.suffix;
        faults.push(format!(
            "!facc_listed{suffix}(points, {})",
            names.join(", ")
        ));
        return faults;
    }
    for name in names {
        faults.push(format!("!facc_modest({name})"));
    }
    // A grid's columns are transformed too, so a trial must not run the original at a height that is
    // like the sizes at which it overran its arrays.
    for dimension in [Dimension::Rows, Dimension::Planes] {
        if spec.interface.is_grid() && spec.extras().contains(&dimension) {
            faults.push(format!(
                "!({})",
                column_tests(emitter, dimension).join(" || ")
            ));
        }
    }
    if spec.interface.rows == Rows::Volume {
        faults.push(format!("!facc_modest{}", emitter.rows()));
    }
    if let Some(GridCosts { per_row, saving }) = spec.domain.grid_costs
        && spec.extras().contains(&Dimension::Rows)
    {
        let planes = emitter.planes();
        faults.push(format!(
            "!facc_grid_gains(points, rows, {planes}, {per_row}, {saving})"
        ));
    }
    faults
}

/// Expressions of which one is true if the original may be tried on columns of this length: it is like a size that
/// was right, or is a power of two that was too small to gain.
fn column_tests(emitter: &Emitter, dimension: Dimension) -> Vec<String> {
    let (test, name) = (size_test(emitter), syntax::variable(dimension));
    let least = emitter.spec.domain.sizes[0].max(8);
    let mut tests = vec![
        format!("{test}({name})"),
        format!("({name} <= {least} && facc_power_of_two({name}))"),
    ];

    // The columns of a real square are twice as long as its points.
    match emitter.spec.interface.signal {
        Signal::Real => tests.push(format!("({name} % 2 == 0 && {test}({name} / 2))")),
        Signal::OddReal => tests.push(format!("{test}({name} / 2)")),
        Signal::Complex | Signal::Related(_) => {}
    }
    tests
}

/// Expressions of which one is true of any call that has gaps, or more rows than the plain shape.
/// `None` if there is a pitch, since then no call counts as plain.
pub(crate) fn irregularities(spec: &Spec) -> Option<Vec<String>> {
    let mut terms = Vec::new();
    for dimension in spec.extras() {
        let plain = match dimension {
            Dimension::Pitch(_) => return None,
            Dimension::Rows | Dimension::Planes if spec.interface.is_square() => {
                syntax::size(spec.interface.signal.length())
            }
            _ => "1".into(),
        };
        terms.push(format!("{} != {plain}", syntax::variable(dimension)));
    }
    Some(terms)
}

/// The name of the function that tells whether a size may be run.
pub(crate) fn size_test(emitter: &Emitter) -> String {
    match emitter.spec.domain.family {
        Some(_) => format!("facc_possible{}", emitter.suffix),
        None => format!("facc_verified{}", emitter.suffix),
    }
}

/// `facc_verified`, which is true of the sizes that the build verified.
pub(super) fn verified_function(emitter: &Emitter) -> String {
    let (powers, others) = describe::split_sizes(&emitter.spec.domain.sizes);
    let is_power = powers.map(|(least, most)| {
        format!("points >= {least} && points <= {most} && facc_power_of_two(points)")
    });

    let suffix = &emitter.suffix;
    let mut text = format!("FACC_INLINE int facc_verified{suffix}(size_t points)\n{{\n");
    match (is_power, &others[..]) {
        (Some(is_power), []) => text += &format!("    return {is_power};\n"),
        (None, [only]) => text += &format!("    return points == {only};\n"),
        (is_power, _) => {
            if let Some(is_power) = is_power {
                text += &format!("    if (FACC_LIKELY({is_power}))\n        return 1;\n");
            }
            let cases: Vec<String> = others.iter().map(|it| format!("case {it}:")).collect();
            text += "    switch (points) {\n";
            text += &format!("    {}\n", syntax::wrap(&cases, "    "));
            text += "        return 1;\n    }\n    return 0;\n";
        }
    }
    text + "}\n"
}

/// `facc_possible`, which is also true of the sizes that are compared with the original at their first call.
pub(super) fn possible_function(emitter: &Emitter, family: &Family) -> String {
    let mut in_family = format!("points >= {} && points <= {}", family.least, family.most);
    if family.powers_of_two {
        in_family += " && facc_power_of_two(points)";
    }
    // A size at which the tuner found the original faster must not come back through the family.
    for length in emitter.plan.kept_sizes() {
        if let Some(points) = emitter.spec.interface.points(length)
            && points >= family.least
        {
            in_family += &format!("\n            && points != {points}");
        }
    }
    for gap in &family.gaps {
        let outside = format!("points < {} || points > {}", gap.start(), gap.end());
        in_family += &format!("\n            && ({outside})");
    }

    let suffix = &emitter.suffix;
    let terms = [
        format!("({in_family})"),
        format!("facc_verified{suffix}(points)"),
    ];
    let mut text =
        String::from("/* Verified, or of a kind that is checked at its first call. */\n");
    text += &format!("FACC_INLINE int facc_possible{suffix}(size_t points)\n{{\n");
    text += &syntax::chain("    return ", &terms, "||", ";");
    text + "}\n"
}

/// Whether only the very shapes that were verified are admitted, because no other can be tried at run time.
pub(super) fn lists_shapes(spec: &Spec) -> bool {
    !spec.domain.trials && !spec.extras().is_empty()
}

/// `facc_listed`, which is true of the shapes that the build verified.
pub(super) fn listed_function(emitter: &Emitter) -> String {
    let spec = emitter.spec;
    let mut dimensions = vec![Dimension::Points];
    dimensions.extend(spec.extras());

    let mut shapes = spec.domain.shapes.clone();
    for &points in &spec.domain.sizes {
        shapes.push(spec.interface.plain(points));
    }
    shapes.sort();

    let mut entries = Vec::new();
    for shape in shapes {
        let values: Vec<String> = dimensions
            .iter()
            .map(|it| shape.get(*it).to_string())
            .collect();
        entries.push(format!("{{{}}},", values.join(", ")));
    }

    let mut parameters = Vec::new();
    let mut comparisons = Vec::new();
    for (column, dimension) in dimensions.iter().enumerate() {
        let name = syntax::variable(*dimension);
        parameters.push(format!("size_t {name}"));
        comparisons.push(format!("shapes[i][{column}] == {name}"));
    }

    let suffix = &emitter.suffix;
    let parameters = parameters.join(", ");
    let mut text = format!("FACC_INLINE int facc_listed{suffix}({parameters})\n{{\n");
    text += &format!(
        "    static const unsigned shapes[][{}] = {{\n",
        dimensions.len()
    );
    text += &format!("        {}\n    }};\n", syntax::wrap(&entries, "        "));
    text += "    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)\n";
    text += &syntax::chain(
        "        if (",
        &comparisons,
        "&&",
        ")\n            return 1;",
    );
    text + "    return 0;\n}\n"
}
