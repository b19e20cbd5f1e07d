//! A C file through which the benchmark and the tuner call a function whose signature they do not know.
//!
//! It has a *case* for each verified shape: a function that makes the plan, one that calls the original, one
//! that calls the adapter, and some facts about the call. `harness.h` declares the tables.

use super::{dispatch, guard, syntax};
use crate::analysis::sources::Sources;
use crate::backend::plan::{AdapterPlan, Scope};
use crate::harness::experiment::{Script, TestCase};
use crate::harness::probe::{Address, Base, Call, Entry, Peek, Poke, Value};
use crate::ir::{self, Signature, Type};
use crate::operator::Shape;
use crate::spec::{Interface, Root, Signal, Spec};
use facc_core::text;
use std::collections::{BTreeMap, BTreeSet};

/// `facc_r`, `facc_s` and `facc_b` hold a script's results, spaces and buffers.
const PRELUDE: &str = concat!(
    "#include \"facc.h\"\n",
    "void *calloc(size_t, size_t), *memcpy(void *, const void *, size_t);\n",
    "static char *facc_r[64], *facc_s[64][32], *facc_b[32];\n",
    include_str!("harness.h")
);

/// A buffer that holds a struct starts with this many of the test case's bytes. The rest is zero.
const MOST_INITIAL_BYTES: usize = 256;

pub(crate) fn harness(sources: &Sources, plan: &AdapterPlan) -> String {
    let mut text = PRELUDE.to_owned() + &declarations(sources, plan);

    let mut entries = Vec::new();
    let mut kernels = BTreeSet::new();
    for spec in &plan.specs {
        // Only the probe has the user's example, so its calls cannot be timed.
        if spec.modes[0].recipe.example.is_some() {
            continue;
        }
        let interface = &spec.interface;
        let input_bytes = interface.input_scalar().pick(4, 8);
        let float_bytes = input_bytes.max(interface.output_scalar().pick(4, 8));

        let plain = spec
            .domain
            .sizes
            .iter()
            .map(|points| interface.plain(*points));
        for shape in plain.chain(spec.domain.shapes.iter().copied()) {
            let case = case(sources, plan, spec, shape, entries.len());
            text += &case.functions;
            entries.push(case.entry);
            for points in dispatch::kernel_sizes(spec, &shape) {
                kernels.insert((points, float_bytes));
            }
        }
    }

    text += &format!(
        "static const facc_case facc_cases[] = {{\n{}}};\n",
        entries.concat()
    );
    text += "static const facc_kernel_size facc_kernel_list[] = {";
    for (points, float_bytes) in &kernels {
        text += &format!("{{{points}, {float_bytes}}}, ");
    }
    text += "};\n";

    text + &format!(
        "const facc_harness_table facc_harness_{}_{} = {{facc_cases, {}, facc_kernel_list, {}}};\n",
        text::identifier(plan.library),
        text::identifier(&plan.signature.name),
        entries.len(),
        kernels.len()
    )
}

/// The symbol through which a caller gets to the adapter.
fn adapter_symbol<'p>(plan: &'p AdapterPlan) -> &'p str {
    match plan.scope {
        Scope::Routed => &plan.symbol,
        Scope::Everywhere => &plan.original,
    }
}

/// Declares each function that the cases call.
fn declarations(sources: &Sources, plan: &AdapterPlan) -> String {
    let mut called: BTreeMap<&str, &Signature> = BTreeMap::new();
    for (id, constructor) in &plan.constructors {
        called.insert(&constructor.symbol, sources.signatures[id]);
    }
    called.insert(&plan.original, plan.signature);
    called.insert(adapter_symbol(plan), plan.signature);

    let mut types = Vec::new();
    let mut prototypes = String::new();
    for (symbol, signature) in called {
        let mut parameters = Vec::new();
        for slot in &signature.parameters {
            types.push(&slot.kind);
            parameters.push(slot.kind.declare(""));
        }
        types.push(&signature.result.kind);
        prototypes += &syntax::call(0, &signature.result.kind.declare(symbol), &parameters, ";");
    }
    for accessor in plan.addresses.values().flat_map(|it| &it.accessor) {
        prototypes += &format!("const void *{accessor}(void);\n");
    }
    ir::definitions(types) + &prototypes
}

struct Case {
    functions: String,
    /// Its `facc_case`.
    entry: String,
}

fn case(sources: &Sources, plan: &AdapterPlan, spec: &Spec, shape: Shape, number: usize) -> Case {
    let mode = dispatch::benchmark_mode(spec, &shape);
    let test_case = TestCase::new(Entry::Function(plan.id), &spec.interface, mode, shape, 0, 0);
    let mut script = Script::default();
    let last = test_case.write(&mut script).call;
    let call = &script.calls[last];
    let array_count = spec.interface.passed().count();

    let mut prepare = setup_calls(sources, plan, &script.calls[..last]);
    prepare += &buffers(call, array_count);

    // An array that lies inside a struct is copied there before each call.
    let mut before_each = String::new();
    for poke in &call.pokes {
        match poke {
            Poke::Word { to, value, bytes } => prepare += &poke_statement(to, value, *bytes),
            Poke::Buffer { to, index } => {
                let bytes = call.buffers[*index].bytes.len();
                before_each += &format!("memcpy({}, facc_b[{index}], {bytes}); ", address(to));
            }
        }
    }

    let adapter = call_statement(adapter_symbol(plan), plan.signature, last, call);
    let mut original = call_statement(&plan.original, plan.signature, last, call);
    if plan.scope == Scope::Everywhere {
        original = format!("facc_held = 1; {original} facc_held = 0;");
    }
    let functions = format!(
        "static void facc_prepare{number}(char **arrays) {{ {prepare} }}\n\
         static void facc_slow{number}(void) {{ {before_each}{original} }}\n\
         static void facc_fast{number}(void) {{ {before_each}{adapter} }}\n"
    );

    let facts = list(facts(spec, &test_case));
    let bytes = list(call.buffers[..array_count].iter().map(|it| it.bytes.len()));
    let entry = format!(
        "    {{facc_prepare{number}, facc_slow{number}, facc_fast{number}, {facts}, {{{bytes}}}}},\n"
    );
    Case { functions, entry }
}

fn list(numbers: impl IntoIterator<Item = usize>) -> String {
    let numbers: Vec<String> = numbers.into_iter().map(|it| it.to_string()).collect();
    numbers.join(", ")
}

/// The members of a `facc_case` from `size` to `overwritten`.
fn facts(spec: &Spec, test_case: &TestCase) -> [usize; 9] {
    let interface = &spec.interface;
    let shape = test_case.shape;
    let scalar = interface.input_scalar();

    let is_irregular = shape != interface.plain(shape.points) || shape.all_rows() > 1;
    let is_real = interface.signal != Signal::Complex;
    let is_direct = dispatch::is_direct(spec, test_case.mode, &shape);
    let is_in_place = *interface.input() == interface.output;
    // An integer sample of this size does not overflow.
    let amplitude = if scalar.is_float() {
        0
    } else {
        test_case.input[0].abs() as usize
    };

    [
        interface.length(shape.points),
        shape.all_rows(),
        is_irregular.into(),
        is_real.into(),
        scalar.bytes(),
        amplitude,
        is_direct.into(),
        is_in_place.into(),
        overwritten_inputs(interface),
    ]
}

/// A bit for each input array that a call overwrites, and that must be refilled before the next.
fn overwritten_inputs(interface: &Interface) -> usize {
    let mut bits = 0;
    for (index, array) in interface.passed() {
        let is_input = interface.inputs.iter().any(|input| input.uses(index));
        if is_input && (array.scratch || interface.output.uses(index)) {
            bits |= 1 << index;
        }
    }
    bits
}

/// Statements that make the plans and tables.
fn setup_calls(sources: &Sources, plan: &AdapterPlan, calls: &[Call]) -> String {
    let mut text = String::new();
    for (index, call) in calls.iter().enumerate() {
        for (space, bytes) in call.spaces.iter().enumerate() {
            text += &format!("facc_s[{index}][{space}] = calloc(1, {bytes}); ");
        }
        for &(space, wave, points) in &call.waves {
            let contents = guard::waves::description(wave, &points.to_string());
            let bytes = wave.bytes(points);
            text += &format!("facc_fill_wave(facc_s[{index}][{space}], {contents}, {bytes}); ");
        }
        for poke in &call.pokes {
            if let Poke::Word { to, value, bytes } = poke {
                text += &poke_statement(to, value, *bytes);
            }
        }
        if let Entry::Global(id) = call.entry
            && let Some(accessor) = &plan.addresses[&Root::Global(id)].accessor
        {
            text += &format!("facc_r[{index}] = (char *){accessor}(); ");
        }
        if let Entry::Function(id) = call.entry {
            let symbol = &plan.constructors[&id].symbol;
            text += &call_statement(symbol, sources.signatures[&id], index, call);
        }
    }
    text
}

fn poke_statement(to: &Address, value: &Value, bytes: usize) -> String {
    let word = format!("&(size_t){{(size_t){}}}", expression(value));
    format!(" memcpy({}, {word}, {bytes});", address(to))
}

/// Statements that fill `facc_b`. The program supplies the arrays, which come first.
fn buffers(call: &Call, array_count: usize) -> String {
    let mut text = String::new();
    for (index, buffer) in call.buffers.iter().enumerate() {
        if index < array_count {
            text += &format!(" facc_b[{index}] = arrays[{index}];");
        } else {
            let bytes = buffer.bytes.len();
            let copied = bytes.min(MOST_INITIAL_BYTES);
            let contents = syntax::escape(&buffer.bytes[..copied]);
            text += &format!(
                " facc_b[{index}] = memcpy(calloc(1, {bytes}), \"{contents}\", {copied});"
            );
        }
    }
    text
}

/// Statements that make call number `index` of a script, and free the output if the call allocates it.
fn call_statement(symbol: &str, signature: &Signature, index: usize, call: &Call) -> String {
    let mut arguments = Vec::new();
    for (value, slot) in call.arguments.iter().zip(&signature.parameters) {
        let c_type = slot.kind.declare("");
        arguments.push(match slot.kind {
            Type::Struct(_) => format!("*({c_type} *){}", expression(value)),
            _ => format!("({c_type}){}", expression(value)),
        });
    }
    let result = format!("{symbol}({})", arguments.join(", "));

    let mut text = match &signature.result.kind {
        kind @ Type::Struct(record) => {
            let room = format!("(facc_r[{index}] = calloc(1, {}))", record.bytes);
            format!("*({} *){room} = {result};", kind.declare(""))
        }
        Type::Integer(_) | Type::Pointer(_) => {
            format!("facc_r[{index}] = (char *)(size_t){result};")
        }
        _ => format!("{result};"),
    };

    // A block is freed before the one that points to it.
    for peek in call.peeks.iter().rev() {
        let Peek::Block(block) = peek else {
            continue;
        };
        text += &format!(" facc_release({});", address(block));
        if let (Base::Buffer(buffer), [offset]) = (block.base, &block.path[..]) {
            text += &format!(" *(char **)(facc_b[{buffer}] + {offset}) = 0;");
        }
    }
    text
}

fn expression(value: &Value) -> String {
    match value {
        Value::Integer(value) => value.to_string(),
        Value::Float(value) => format!("{value:?}"),
        Value::At(at) => address(at),
    }
}

fn address(address: &Address) -> String {
    let mut pointer = match address.base {
        Base::Buffer(index) => format!("facc_b[{index}]"),
        Base::Space(call, index) => format!("facc_s[{call}][{index}]"),
        Base::Result(call) => format!("facc_r[{call}]"),
    };
    for offset in &address.path {
        pointer = format!("*(char **)({pointer} + {offset})");
    }
    format!("({pointer} + {})", address.offset)
}
