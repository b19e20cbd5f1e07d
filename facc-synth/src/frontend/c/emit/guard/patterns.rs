//! The data with which an adapter compares tables at sizes that the build did not try.

use crate::frontend::c::emit::emitter::Emitter;
use crate::frontend::c::emit::layout::numbers;
use crate::spec::{Law, Pattern, Place, Rule, RuleTest};

pub(crate) fn has_patterns(emitter: &Emitter) -> bool {
    match emitter.spec.states() {
        Some(states) => !states.patterns.is_empty(),
        None => false,
    }
}

/// The definition of `facc_others`, and of the tables that it points to.
pub(super) fn data(emitter: &Emitter, patterns: &[Pattern]) -> String {
    let mut rule_rows = String::new();
    let mut pattern_rows = String::new();
    let mut first = 0;
    for pattern in patterns {
        let mut pointers: Vec<Place> = emitter.spec.roots().into_iter().map(Place::of).collect();
        for rule in &pattern.rules {
            rule_rows += &rule_row(emitter, rule, &pointers);
            if rule.test == RuleTest::Follow {
                pointers.push(rule.base.plus(rule.offset.fixed).follow());
            }
        }

        let Pattern {
            mode, least, step, ..
        } = pattern;
        let count = pattern.rules.len();
        pattern_rows += &format!("    {{{mode}, {least}, {step}, {first}, {count}}},\n");
        first += count;
    }

    let suffix = &emitter.suffix;
    let count = patterns.len();
    format!(
        "static const facc_rule facc_rules{suffix}[] = {{\n{rule_rows}}};\n\n\
         static const facc_pattern facc_pattern_list{suffix}[] = {{\n{pattern_rows}}};\n\n\
         static facc_patterns facc_others{suffix} = \
         {{facc_pattern_list{suffix}, {count}, facc_rules{suffix}, {{0}}, 0, 0}};\n"
    )
}

/// A `facc_rule`. `pointers` are those that the runtime has collected when it comes to this rule.
fn rule_row(emitter: &Emitter, rule: &Rule, pointers: &[Place]) -> String {
    let zero = numbers(Law::constant(0));
    let (test, to, value, constant) = match &rule.test {
        RuleTest::Equals(constant, value) => ("FACC_BYTES", 0, numbers(*value), *constant),
        RuleTest::Copy => ("FACC_COPY", 0, zero, 0),
        RuleTest::Follow => ("FACC_FOLLOW", pointers.len(), zero, 0),
        RuleTest::Near(place, distance) => {
            let distance = emitter.distance(&rule.base.plus(rule.offset.fixed), place, *distance);
            ("FACC_NEAR", index_of(place, pointers), distance, 0)
        }
        RuleTest::Scratch => ("FACC_SCRATCH", 0, zero, 0),
    };

    let from = index_of(&rule.base, pointers);
    let [offset, bytes] = emitter.stretch(&rule.base, rule.offset, rule.bytes);
    let [offset, bytes, value] =
        [offset, bytes, value].map(|law| format!("{{{}}}", law.join(", ")));
    format!("    {{{test}, {from}, {to}, {offset}, {bytes}, {value}, {constant:#x}u}},\n")
}

fn index_of(place: &Place, pointers: &[Place]) -> usize {
    pointers.iter().position(|it| it == place).unwrap_or(0)
}
