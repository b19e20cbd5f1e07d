//! The data with which an adapter compares tables that the build did not see.

use super::code::Code;
use crate::spec::{Law, Pattern, Place, Rule, RuleTest};

fn law(law: Law) -> String {
    format!("{{{}, {}, {}}}", law.per_pair, law.per_odd, law.fixed)
}

/// How many pointers a pattern follows.
pub(super) fn follows(pattern: &Pattern) -> usize {
    pattern
        .rules
        .iter()
        .filter(|rule| rule.test == RuleTest::Follow)
        .count()
}

/// `pointers` are those that the runtime has by then. One that the rule follows is added.
fn rule_line(rule: &Rule, pointers: &mut Vec<Place>) -> String {
    let number = |place: &Place| {
        pointers
            .iter()
            .position(|known| known == place)
            .unwrap_or(0)
    };
    let none = Law::constant(0);
    let (test, to, value, constant) = match &rule.test {
        RuleTest::Equals(constant, value) => ("BYTES", 0, *value, *constant),
        RuleTest::Copy => ("COPY", 0, none, 0),
        RuleTest::Follow => ("FOLLOW", pointers.len(), none, 0),
        RuleTest::Near(place, distance) => ("NEAR", number(place), *distance, 0),
        RuleTest::Scratch => ("SCRATCH", 0, none, 0),
    };
    let (from, offset, bytes, value) = (
        number(&rule.base),
        law(rule.offset),
        law(rule.bytes),
        law(value),
    );

    if rule.test == RuleTest::Follow {
        pointers.push(rule.base.plus(rule.offset.fixed).follow());
    }
    format!("    {{FACC_{test}, {from}, {to}, {offset}, {bytes}, {value}, {constant:#x}u}},\n")
}

impl Code<'_> {
    pub fn has_patterns(&self) -> bool {
        self.spec
            .states()
            .is_some_and(|states| !states.patterns.is_empty())
    }

    /// The definition of `facc_others`.
    pub fn patterns_data(&self) -> String {
        let Some(states) = self.spec.states().filter(|_| self.has_patterns()) else {
            return String::new();
        };
        let (mut rules, mut patterns, mut first) = (String::new(), String::new(), 0);
        for Pattern {
            mode,
            least,
            step,
            rules: own,
        } in &states.patterns
        {
            let mut pointers: Vec<Place> = self.spec.roots().into_iter().map(Place::of).collect();
            rules.extend(own.iter().map(|rule| rule_line(rule, &mut pointers)));
            patterns += &format!("    {{{mode}, {least}, {step}, {first}, {}}},\n", own.len());
            first += own.len();
        }

        let (suffix, count) = (&self.suffix, states.patterns.len());
        format!(
            "static const facc_rule facc_rules{suffix}[] = {{\n{rules}}};\n\n\
             static const facc_pattern facc_pattern_list{suffix}[] = {{\n{patterns}}};\n\n\
             static facc_patterns facc_others{suffix} = {{facc_pattern_list{suffix}, {count}, facc_rules{suffix}, {{0}}, 0, 0}};\n"
        )
    }
}
