//! Learns how the tables that a call reads grow with its size.
//!
//! If the calls at 32, 48, 64 and 128 points read 256, 384, 512 and 1024 bytes of a table, the pattern says
//! that any size reads eight bytes for each point. At a size that was not traced, the runtime copies what the
//! pattern describes, and the first-call check then vouches for that copy.

mod traces;

use crate::analysis::{Area, Loaded, Log, Via};
use crate::infer::{Hypothesis, Inference};
use crate::ir::{Record, Type};
use crate::operator::Dimension;
use crate::spec::{Facts, Law, Pattern, Place, Root, Rule, RuleTest, States};
use std::collections::BTreeSet;
use traces::{Stretch, Traces};

/// Smaller sizes often take a short cut.
pub(super) const FEWEST_POINTS: usize = 32;
/// Two sizes fit any law.
const FEWEST_SIZES: usize = 4;
/// `FACC_MOST_RULES` of the runtime.
const MOST_RULES: usize = 48;

/// Gives a pattern for each mode whose tables follow a law. `logs` has the analysis of each mode.
pub(super) fn learn(
    inference: &Inference,
    hypothesis: &Hypothesis,
    states: &States,
    facts: &Facts,
    logs: &[Log],
) -> Vec<Pattern> {
    let mut arguments = hypothesis.modes[0].recipe.arguments.iter();
    let call_has_size = arguments.any(|argument| argument.dimension() == Some(Dimension::Points));
    let knows_size = call_has_size || states.selector.is_some() || hypothesis.is_fixed();
    if !has_only_pointer_roots(inference, hypothesis) || !knows_size {
        return Vec::new();
    }

    let fewest_sizes = if hypothesis.is_fixed() {
        1
    } else {
        FEWEST_SIZES
    };
    let mut patterns = Vec::new();
    for (mode, log) in logs.iter().enumerate() {
        let mut traces = Traces { states: Vec::new() };
        for state in &states.all {
            if state.mode == mode
                && state.shape.prepared.is_none()
                && state.shape.points >= FEWEST_POINTS
            {
                traces.states.push(state);
            }
        }

        // The first-call check must leave the tables as they were.
        if log.stores_only_scratch(|area| is_table(inference, area))
            && traces.states.len() >= fewest_sizes
        {
            patterns.extend(pattern(inference, &traces, facts, mode, log));
        }
    }
    patterns
}

fn has_only_pointer_roots(inference: &Inference, hypothesis: &Hypothesis) -> bool {
    inference.candidate.roots.iter().all(|root| match *root {
        Root::Port(port) => hypothesis.interface.ports[port]
            .slot
            .kind
            .pointee()
            .is_some(),
        _ => false,
    })
}

fn is_table(inference: &Inference, area: Area) -> bool {
    match area.input() {
        Some(port) => inference.candidate.roots.contains(&Root::Port(port)),
        None => false,
    }
}

fn pattern(
    inference: &Inference,
    traces: &Traces,
    facts: &Facts,
    mode: usize,
    log: &Log,
) -> Option<Pattern> {
    let mut rules = traces.pointer_rules()?;
    if may_follow_other_pointers(log, rules.len()) {
        return None;
    }
    rules.extend(member_rules(traces, facts, mode)?);
    for block in traces.blocks() {
        add_block_rules(inference, traces, log, &block, &mut rules)?;
    }
    if rules.len() > MOST_RULES {
        return None;
    }

    // A pointer is followed only once the members beside it have shown the plan to be of this kind.
    rules.sort_by_key(|rule| match rule.test {
        RuleTest::Equals(..) => (0, rule.base.path.len(), 0),
        RuleTest::Follow => (0, rule.base.path.len(), 1),
        RuleTest::Near(..) => (1, 0, 0),
        RuleTest::Copy | RuleTest::Scratch => (2, 0, 0),
    });
    Some(Pattern {
        mode,
        least: FEWEST_POINTS,
        step: traces.common_step(),
        rules,
    })
}

/// Whether some path may follow a pointer that the traces, which followed `traced` of them, did not. Its
/// table would go uncompared.
fn may_follow_other_pointers(log: &Log, traced: usize) -> bool {
    let mut followed = BTreeSet::new();
    let mut has_inner_pointers = false;
    for (_, cell, loaded) in log.loads() {
        match cell.area {
            Area::Behind(_, Via::Unknown | Via::Integer) => return true,
            Area::Behind(..) => {
                followed.insert(cell.area);
                has_inner_pointers |= loaded == Loaded::Pointer;
            }
            _ => {}
        }
    }
    has_inner_pointers && followed.len() > traced
}

/// The members that hold the mode and the size must have those values, so the tables are of this very size.
fn member_rules(traces: &Traces, facts: &Facts, mode: usize) -> Option<Vec<Rule>> {
    let mut rules = Vec::new();
    for (member, value) in &facts.constants[mode] {
        let kind = &member.slot.kind;
        if kind.pointee().is_some() && *value != 0 {
            continue;
        }
        let mut word = [0; 8];
        kind.encode(*value, &mut word);
        let test = RuleTest::Equals(u64::from_le_bytes(word), Law::constant(0));
        rules.push(Rule::fixed(&traces.place_of(member)?, kind.bytes(), test));
    }

    // A logarithm follows no law. It is copied with the rest, and another member may tell the size.
    for (member, encoding) in &facts.lengths {
        if let Some(law) = traces.law(|state| encoding.encode(state.shape.points))
            && let Some(place) = traces.place_of(member)
        {
            rules.push(Rule::fixed(
                &place,
                member.slot.kind.bytes(),
                RuleTest::Equals(0, law),
            ));
        }
    }
    Some(rules)
}

/// Adds the rules for a block's scratch, and copies all that no other rule is about.
fn add_block_rules(
    inference: &Inference,
    traces: &Traces,
    log: &Log,
    block: &Place,
    rules: &mut Vec<Rule>,
) -> Option<()> {
    let Root::Port(port) = block.root else {
        return None;
    };
    let mut extent = traces.extent(block)?;
    let mut holes = Vec::new();

    if block.path.is_empty()
        && let Some(record) = inference.candidate.record(inference.sources, port)
    {
        // Another size may read members that no trace has, so the whole struct is copied.
        let end_of_struct = Law::constant(record.bytes as i64);
        extent.start = Law::constant(0);
        if traces.is_ordered(extent.end, end_of_struct) {
            extent.end = end_of_struct;
        }
        holes = unread_stretches(record, port, log);
        require_null_pointers(record, port, log, rules);
    }

    for rule in rules.iter() {
        if rule.base == *block {
            holes.push(Stretch {
                start: rule.offset,
                end: rule.offset.plus(rule.bytes),
            });
        }
    }
    for scratch in traces.scratch(block)? {
        rules.push(scratch.rule(block, RuleTest::Scratch));
        holes.push(scratch);
    }

    for rest in traces.without(extent, holes)? {
        rules.push(rest.rule(block, RuleTest::Copy));
    }
    Some(())
}

/// Whether any path reads the member at this offset of the struct that a port points to.
fn is_read(log: &Log, port: usize, offset: usize, kind: &Type) -> bool {
    let start = offset as u64;
    let end = (offset + kind.bytes().max(1)) as u64;
    log.loads()
        .any(|(_, cell, _)| cell.area == Area::Input(port) && cell.start < end && start < cell.end)
}

/// The padding of a plan and the members that no path reads, which may hold anything.
fn unread_stretches(record: &Record, port: usize, log: &Log) -> Vec<Stretch> {
    let mut unread = Vec::new();
    let mut read_so_far = 0;
    for (offset, slot) in &record.members {
        if !is_read(log, port, *offset, &slot.kind) {
            continue;
        }
        if read_so_far < *offset {
            unread.push(Stretch::fixed(read_so_far, *offset));
        }
        read_so_far = read_so_far.max(offset + slot.kind.bytes());
    }

    // A last member that is an array may run on through the struct's padding.
    let ends_in_array = record
        .members
        .last()
        .is_some_and(|(_, slot)| matches!(slot.kind, Type::Array(..)));
    if read_so_far < record.bytes && !ends_in_array {
        unread.push(Stretch::fixed(read_so_far, record.bytes));
    }
    unread
}

/// A pointer that some path reads, and that no trace has followed, must be null.
fn require_null_pointers(record: &Record, port: usize, log: &Log, rules: &mut Vec<Rule>) {
    for (offset, slot) in &record.members {
        let leads_somewhere = matches!(&slot.kind, Type::Pointer(to) if !to.is_end);
        if !leads_somewhere || !is_read(log, port, *offset, &slot.kind) {
            continue;
        }

        let place = Place::of(Root::Port(port)).plus(*offset as i64);
        let null = Rule::fixed(
            &place,
            slot.kind.bytes(),
            RuleTest::Equals(0, Law::constant(0)),
        );
        if !rules
            .iter()
            .any(|rule| rule.base == null.base && rule.offset == null.offset)
        {
            rules.push(null);
        }
    }
}
