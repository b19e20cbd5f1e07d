//! Compares the plans and tables of a call with the states that were verified.
//!
//! The runtime's `facc_match` does the work, from a list of spans for each state. A span starts from one
//! of the array `pointers`. The adapter puts the roots there, and each `FACC_FOLLOW` span adds one more.

use super::{flags, has_patterns, mode_call, size_test, stated_sizes};
use crate::frontend::c::emit::emitter::Emitter;
use crate::frontend::c::emit::{layout, syntax};
use crate::operator::Dimension;
use crate::spec::{Law, Place, Role, Root, RuleTest, Span, State, States, Test};
use std::collections::BTreeMap;

/// A state's key is its points, plus the other sizes of a grid shifted by so many bits.
const SHIFTS: [(Dimension, usize); 2] = [(Dimension::Rows, 20), (Dimension::Planes, 10)];

/// The definition of `facc_known`, and of the tables that it points to.
pub(super) fn data(emitter: &Emitter, states: &States) -> String {
    let mut all_spans = String::new();
    let mut span_count = 0;
    // States with the same spans share them.
    let mut first_span = BTreeMap::new();
    let mut copies = String::new();
    let mut keyed_rows = Vec::new();
    let mut sketches = String::new();
    for (number, state) in states.all.iter().enumerate() {
        let spans = (span_rows(emitter, &state.spans), stores(state));
        let count = state.spans.len();
        if !first_span.contains_key(&spans) {
            first_span.insert(spans.clone(), span_count);
            all_spans += &spans.0;
            for (index, contents) in &spans.1 {
                let contents = syntax::escape(contents);
                copies += &format!("    [{}] = (void *)\"{contents}\",\n", span_count + index);
            }
            for index in 0..count {
                let known = emitter
                    .layout()
                    .and_then(|it| it.sketches.get(&[emitter.index, number, index]));
                sketches.extend(known.map(|sketch| layout::sketch_row(span_count + index, sketch)));
            }
            span_count += count;
        }

        let key = state_key(emitter, states, state);
        let first = first_span[&spans];
        let State { mode, shape, .. } = state;
        let row = format!(
            "    {{{key}, {}, {}, {mode}, {first}, {count}, 0}},\n",
            shape.points, shape.rows
        );
        keyed_rows.push((key, row, shape.planes.to_string()));
    }
    keyed_rows.sort_by_key(|(key, ..)| *key);
    let (state_rows, planes): (String, Vec<String>) = keyed_rows
        .into_iter()
        .map(|(_, row, planes)| (row, planes + ","))
        .unzip();

    // C has no empty arrays, so there is one span to spare.
    all_spans += "    {FACC_SCRATCH, 0, 0, 0, 0, 0}\n";
    span_count += 1;

    if !copies.is_empty() {
        copies = format!(" = {{\n{copies}}}");
    }

    let suffix = &emitter.suffix;
    let state_count = states.all.len();
    let mut text = String::new();
    if emitter.spec.extras().contains(&Dimension::Planes) {
        let planes = syntax::wrap(&planes, "    ");
        text += &format!(
            "static const unsigned facc_state_planes{suffix}[] = {{\n    {planes}\n}};\n\n"
        );
    }
    let mut sketch_list = "NULL".to_owned();
    if !sketches.is_empty() {
        sketch_list = format!("facc_sketches{suffix}");
        text += &format!(
            "static const facc_sketch {sketch_list}[{span_count}] = {{\n{sketches}}};\n\n"
        );
    }
    text + &format!(
        "static const facc_span facc_spans{suffix}[] = {{\n{all_spans}}};\n\n\
         static const facc_state facc_state_list{suffix}[] = {{\n{state_rows}}};\n\n\
         static void *facc_copies{suffix}[{span_count}]{copies};\n\
         static facc_states facc_known{suffix} = \
         {{facc_state_list{suffix}, {state_count}, facc_spans{suffix}, facc_copies{suffix}, 0, {sketch_list}}};\n"
    )
}

/// What the adapter writes to the tables in this state, by the index of the span.
fn stores(state: &State) -> Vec<(usize, &[u8])> {
    let mut stores = Vec::new();
    for (index, span) in state.spans.iter().enumerate() {
        if let Test::Store(contents) = &span.test {
            stores.push((index, &contents[..]));
        }
    }
    stores
}

/// A statement that does so, if any state has such spans.
pub(crate) fn store_statement(emitter: &Emitter) -> String {
    let mut states = emitter.spec.states().into_iter().flat_map(|it| &it.all);
    if states.all(|state| stores(state).is_empty()) {
        return String::new();
    }
    let suffix = &emitter.suffix;
    format!("    facc_store_spans(&facc_known{suffix}, state, pointers);\n")
}

/// A `facc_span` for each span.
fn span_rows(emitter: &Emitter, spans: &[Span]) -> String {
    let mut pointers: Vec<Place> = emitter.spec.roots().into_iter().map(Place::of).collect();
    let mut rows = String::new();
    for span in spans {
        let (test, to, value) = match &span.test {
            Test::Bytes(fingerprint) => match span.step {
                Some(step) => ("FACC_SPACED", step.ilog2() as usize, *fingerprint),
                None => ("FACC_BYTES", 0, *fingerprint),
            },
            Test::Follow => ("FACC_FOLLOW", pointers.len(), 0),
            Test::Near(place) => ("FACC_NEAR", base_of(place, &pointers), place.offset as u64),
            Test::AtLeast(port, distance) => {
                let handle = Place::of(Root::Port(*port));
                ("FACC_AT_LEAST", base_of(&handle, &pointers), *distance)
            }
            Test::Scratch => ("FACC_SCRATCH", 0, 0),
            Test::Store(_) => ("FACC_STORE", 0, 0),
        };

        let from = base_of(&span.place, &pointers);
        let mut value = format!("{value:#x}u");
        if let (Test::Near(target), Some(_)) = (&span.test, emitter.layout()) {
            [.., value] = emitter.distance(&span.place, target, Law::constant(target.offset));
        }
        let [offset, bytes] = [span.place.offset, span.bytes as i64].map(Law::constant);
        let [[.., offset], [.., bytes]] = emitter.stretch(&span.place, offset, bytes);
        rows += &format!("    {{{test}, {from}, {to}, {offset}, {bytes}, {value}}},\n");
        if span.test == Test::Follow {
            pointers.push(span.place.follow());
        }
    }
    rows
}

/// The index of the pointer from which a place's offset is counted.
fn base_of(place: &Place, pointers: &[Place]) -> usize {
    let mut pointers = pointers.iter();
    let index = pointers.position(|it| it.root == place.root && it.path == place.path);
    index.unwrap_or(0)
}

/// The key under which a state is looked up. It has only those sizes that `call_key` can find.
fn state_key(emitter: &Emitter, states: &States, state: &State) -> usize {
    let mut key = 0;
    if !stated_sizes(emitter, Dimension::Points).is_empty() || states.selector.is_some() {
        key += state.shape.points;
    }
    for (dimension, shift) in SHIFTS {
        if stated_side(emitter, dimension).is_some() {
            key += state.shape.get(dimension) << shift;
        }
    }
    key
}

/// An expression for the key of a call.
fn call_key(emitter: &Emitter, states: &States) -> String {
    let mut key = if let Some(points) = stated_sizes(emitter, Dimension::Points).first() {
        points.clone()
    } else if let Some((place, encoding)) = &states.selector {
        let roots = emitter.spec.roots();
        let root = roots.iter().position(|it| *it == place.root).unwrap_or(0);
        let selector = format!(
            "FACC_FIELD(int, pointers[{root}], {})",
            emitter.offset(place)
        );
        syntax::decode(*encoding, &selector)
    } else {
        "0".into()
    };

    for (dimension, shift) in SHIFTS {
        if let Some(side) = stated_side(emitter, dimension) {
            key += &format!(" + ({side} << {shift})");
        }
    }
    key
}

/// The rows or planes of a grid, if the call itself says how many there are.
fn stated_side(emitter: &Emitter, dimension: Dimension) -> Option<String> {
    if !emitter.spec.interface.is_grid() {
        return None;
    }
    stated_sizes(emitter, dimension).into_iter().next()
}

/// Statements that find `state`, and from it `points` and `mode`, or return 0.
pub(super) fn matching(emitter: &Emitter, states: &States) -> String {
    let mut text = syntax::refuse(&root_faults(emitter, states));

    let roots = emitter.spec.roots();
    let room = (roots.len() + most_follows(states)).max(1);
    text += &format!("    const void *pointers[{room}];\n");
    for (index, root) in roots.into_iter().enumerate() {
        text += &format!("    pointers[{index}] = {};\n", root_value(emitter, root));
    }

    text += &lookup(emitter, states);
    text += "    if (!state)\n        return 0;\n";
    text += "    size_t points = state->points;\n";

    // A state has the index of one of the spec's modes, but `mode` numbers their groups.
    if emitter.has_modes() {
        let mut groups = Vec::new();
        for mode in 0..emitter.spec.modes.len() {
            let group = emitter.groups.iter().position(|it| it.contains(&mode));
            groups.push(group.unwrap_or(0).to_string());
        }
        let groups = groups.join(", ");
        text += &format!("    int mode = (const signed char[]){{{groups}}}[state->mode];\n");
    }
    text
}

/// Statements that declare `state`, which is null if none matches.
fn lookup(emitter: &Emitter, states: &States) -> String {
    let suffix = &emitter.suffix;
    let known = format!("&facc_known{suffix}");
    let key = call_key(emitter, states);
    let modes = if flags(emitter).is_empty() {
        "~0u".into()
    } else {
        mode_call(emitter)
    };

    if !has_patterns(emitter) {
        let arguments = [known, key, modes, "pointers".into()];
        return syntax::call(4, "const facc_state *state = facc_match", &arguments, ";");
    }

    // If the trial of a learnt state fails, the adapter comes back to `again` without that state's mode.
    let may_run = size_test(emitter);
    let mut text = format!("    size_t key = {key};\n");
    text += &format!("    unsigned modes = {modes};\n");
    text += "again:;\n";
    text += &format!("    const facc_state *state = facc_match({known}, key, modes, pointers);\n");

    // Tables that the caller computes may be rounded otherwise, also at a size that was verified.
    let recipe = &emitter.spec.modes[0].recipe;
    let mut points = "key".to_owned();
    let mut may_learn = format!("{may_run}(key) && !facc_verified{suffix}(key)");
    if recipe.has_waves() {
        if recipe.is_fixed() {
            points = emitter.spec.domain.sizes[0].to_string();
        }
        may_learn = format!("{may_run}({points})");
    }
    text += &format!("    if (!state && {may_learn})\n");
    text + &format!(
        "        state = facc_learn(&facc_others{suffix}, {points}, modes, pointers);\n"
    )
}

/// The most pointers that any state or pattern adds to the roots.
fn most_follows(states: &States) -> usize {
    let mut most = 0;
    for state in &states.all {
        let follows = state.spans.iter().filter(|it| it.test == Test::Follow);
        most = most.max(follows.count());
    }
    for pattern in &states.patterns {
        let follows = pattern
            .rules
            .iter()
            .filter(|it| it.test == RuleTest::Follow);
        most = most.max(follows.count());
    }
    most
}

/// The function that gives the address of a global or of a function. It is weak, and so may be null.
fn accessor<'p>(emitter: &Emitter<'p>, root: Root) -> &'p str {
    let address = &emitter.plan.addresses[&root];
    address.accessor.as_deref().unwrap_or_default()
}

fn root_value(emitter: &Emitter, root: Root) -> String {
    match root {
        Root::Port(port) if emitter.spec.interface.ports[port].slot.kind.is_number() => {
            format!("(void *)(size_t){}", emitter.names[port])
        }
        Root::Port(port) => emitter.names[port].clone(),
        Root::Global(_) | Root::Code(_) => format!("{}()", accessor(emitter, root)),
        Root::Entry {
            global,
            port,
            stride,
        } => {
            let table = accessor(emitter, Root::Global(global));
            let handle = &emitter.names[port];
            format!("(const char *){table}() + (size_t){handle} * {stride}")
        }
    }
}

/// The faults of a call whose roots are not safe to read.
fn root_faults(emitter: &Emitter, states: &States) -> Vec<String> {
    let mut faults = Vec::new();
    for (index, port) in emitter.ports() {
        if port.role == Role::Made && port.slot.kind.pointee().is_some() {
            faults.push(format!("!{}", emitter.names[index]));
        }
    }

    for root in emitter.spec.roots() {
        match root {
            Root::Port(_) => {}
            Root::Global(_) | Root::Code(_) => faults.push(format!("!{}", accessor(emitter, root))),
            // The entry that the handle selects must lie within the table.
            Root::Entry {
                global,
                port,
                stride,
            } => {
                let table_bytes = emitter.plan.addresses[&Root::Global(global)].bytes as i64;
                let least = states.handles[0].min(states.handles[1]);
                let most = (table_bytes - bytes_read(states, root)) / stride as i64;

                let table = accessor(emitter, Root::Global(global));
                let handle = &emitter.names[port];
                faults.push(format!(
                    "!{table} || {handle} < {least} || {handle} > {most}"
                ));
            }
        }
    }
    faults
}

/// How far from a root any state reads, without following a pointer.
fn bytes_read(states: &States, root: Root) -> i64 {
    let mut ends = Vec::new();
    for state in &states.all {
        for span in &state.spans {
            if span.place.root == root && span.place.path.is_empty() {
                ends.push(span.place.offset + span.bytes as i64);
            }
        }
    }
    ends.into_iter().max().unwrap_or(0)
}

/// Statements that return 0 if an array lies in the tables, which the original would then change as it runs.
pub(super) fn refuse_overlaps(emitter: &Emitter) -> String {
    let interface = &emitter.spec.interface;
    let start = format!("!facc_clear(&facc_known{}, state, pointers", emitter.suffix);

    let mut faults = Vec::new();
    let mut loops = String::new();
    for (array, _) in interface.passed() {
        let name = emitter.array(array);
        let bytes = emitter.bytes(array);
        if interface.is_pointed(array) {
            loops += &format!(
                "    for (size_t row = 0; row < {}; row++)\n",
                emitter.rows()
            );
            let table = emitter.row_table(array);
            loops += &format!("        if ({start}, ((void **){table})[row], {bytes}))\n");
            loops += "            return 0;\n";
        } else {
            faults.push(format!("{start}, {name}, {bytes})"));
        }
    }
    syntax::refuse(&faults) + &loops
}
