//! Lets the benchmark and the tuner call a function whose signature they do not know. `harness.h` has the tables
//! that they read.

use super::code;
use crate::analysis::sources::Sources;
use crate::backend::plan::{AdapterPlan, Scope};
use crate::harness::experiment::{Script, TestCase};
use crate::harness::probe::{Address, Base, Call, Entry, Peek, Poke, Value};
use crate::ir;
use crate::ir::{Signature, Type};
use crate::operator::Shape;
use crate::operator::dft::Order;
use crate::spec::{Operand, Signal, Spec};
use facc_core::text;
use std::collections::{BTreeMap, BTreeSet};

const PRELUDE: &str = concat!(
    "#include \"facc.h\"\nvoid *calloc(size_t, size_t), *memcpy(void *, const void *, size_t);\n",
    "static char *facc_r[64], *facc_s[64][32], *facc_b[32];\n",
    include_str!("harness.h")
);

fn address(address: &Address) -> String {
    let base = match address.base {
        Base::Buffer(index) => format!("facc_b[{index}]"),
        Base::Space(call, index) => format!("facc_s[{call}][{index}]"),
        Base::Result(call) => format!("facc_r[{call}]"),
    };
    format!(
        "({} + {})",
        address
            .path
            .iter()
            .fold(base, |at, offset| format!("*(char **)({at} + {offset})")),
        address.offset
    )
}

fn value(value: &Value) -> String {
    match value {
        Value::Integer(value) => value.to_string(),
        Value::Float(value) => format!("{value:?}"),
        Value::At(at) => address(at),
    }
}

/// Makes call number `index` of a script, and frees what it allocates.
fn statement(symbol: &str, signature: &Signature, index: usize, call: &Call) -> String {
    let argument = |(given, slot): (&Value, &ir::Slot)| match &slot.kind {
        Type::Struct(_) => format!("*({} *){}", slot.kind.declare(""), value(given)),
        kind => format!("({}){}", kind.declare(""), value(given)),
    };
    let made = format!(
        "{symbol}({})",
        call.arguments
            .iter()
            .zip(&signature.parameters)
            .map(argument)
            .collect::<Vec<_>>()
            .join(", ")
    );
    let mut text = match &signature.result.kind {
        kind @ Type::Struct(record) => {
            format!(
                "*({} *)(facc_r[{index}] = calloc(1, {})) = {made};",
                kind.declare(""),
                record.bytes
            )
        }
        Type::Integer(_) | Type::Pointer(_) => format!("facc_r[{index}] = (char *)(size_t){made};"),
        _ => format!("{made};"),
    };
    for block in call.peeks.iter().rev().filter_map(|peek| {
        if let Peek::Block(block) = peek {
            Some(block)
        } else {
            None
        }
    }) {
        text += &format!(" facc_release({});", address(block));
        if let (Base::Buffer(buffer), [offset]) = (block.base, &block.path[..]) {
            text += &format!(" *(char **)(facc_b[{buffer}] + {offset}) = 0;");
        }
    }
    text
}

/// What a caller calls to get to the adapter.
fn entry<'p>(plan: &'p AdapterPlan) -> &'p String {
    if plan.scope == Scope::Routed {
        &plan.symbol
    } else {
        &plan.original
    }
}

/// The complex transforms that a shape runs on, as points and the bytes of a real number.
fn kernels(spec: &Spec, shape: Shape) -> impl Iterator<Item = (usize, usize)> {
    let interface = &spec.interface;
    let bytes = interface
        .input_scalar()
        .pick(4, 8)
        .max(interface.output_scalar().pick(4, 8));
    let along = if interface.signal == Signal::OddReal {
        interface.length(shape.points)
    } else {
        spec.modes[0].dft().kind().kernel(shape.points)
    };
    let down = (interface.is_grid() && shape.rows > 1).then_some(shape.rows);
    [along]
        .into_iter()
        .chain(down)
        .map(move |points| (points, bytes))
}

/// The functions of one case, and its entry in the list.
fn case(
    sources: &Sources,
    plan: &AdapterPlan,
    spec: &Spec,
    shape: Shape,
    number: usize,
) -> (String, String) {
    let (interface, mut script) = (&spec.interface, Script::default());
    let is_plain = |mode: &&crate::spec::Mode| mode.dft().scale.at(interface.total(&shape)) == 1.0;
    let mode = spec.modes.iter().find(is_plain).unwrap_or(&spec.modes[0]);
    let test_case = TestCase::new(Entry::Function(plan.id), interface, mode, shape, 0, 0);
    let (last, arrays) = (
        test_case.write(&mut script).call,
        interface.passed().count(),
    );
    let (call, mut prepare, mut before) = (&script.calls[last], String::new(), String::new());
    for (index, earlier) in script.calls[..last].iter().enumerate() {
        prepare.extend(
            earlier
                .spaces
                .iter()
                .enumerate()
                .map(|(space, bytes)| format!("facc_s[{index}][{space}] = calloc(1, {bytes}); ")),
        );
        if let Entry::Function(id) = earlier.entry {
            prepare += &statement(
                &plan.constructors[&id].symbol,
                sources.signatures[&id],
                index,
                earlier,
            );
        }
    }
    for (index, buffer) in call.buffers.iter().enumerate() {
        let head: String = buffer
            .bytes
            .iter()
            .take(256)
            .map(|byte| format!("\\x{byte:02x}"))
            .collect();
        prepare += &match index < arrays {
            true => format!(" facc_b[{index}] = arrays[{index}];"),
            false => {
                format!(
                    " facc_b[{index}] = memcpy(calloc(1, {}), \"{head}\", {});",
                    buffer.bytes.len(),
                    head.len() / 4
                )
            }
        };
    }
    for poke in &call.pokes {
        match poke {
            Poke::Word {
                to,
                value: word,
                bytes,
            } => {
                prepare += &format!(
                    " memcpy({}, &(size_t){{(size_t){}}}, {bytes});",
                    address(to),
                    value(word)
                )
            }
            Poke::Buffer { to, index } => {
                before += &format!(
                    "memcpy({}, facc_b[{index}], {}); ",
                    address(to),
                    call.buffers[*index].bytes.len()
                )
            }
        }
    }
    let [slow, fast] =
        [&plan.original, entry(plan)].map(|symbol| statement(symbol, plan.signature, last, call));
    let slow = if plan.scope == Scope::Routed {
        slow
    } else {
        format!("facc_held = 1; {slow} facc_held = 0;")
    };
    let functions = format!(
        "static void facc_prepare{number}(char **arrays) {{ {prepare} }}\nstatic void facc_slow{number}(void) {{ {before}{slow} }}\n\
         static void facc_fast{number}(void) {{ {before}{fast} }}\n"
    );

    let (input, output, scalar) = (
        interface.input(),
        &interface.output,
        interface.input_scalar(),
    );
    let is_direct = |layout: &Operand| {
        layout.step == 2
            && layout
                .im
                .is_some_and(|im| im.offset.fixed == layout.re.offset.fixed + 1)
    };
    let in_order = [mode.dft().input, mode.dft().output] == [Order::Natural; 2];
    let matches = is_direct(input)
        && is_direct(output)
        && scalar == interface.scalar(output)
        && in_order
        && is_plain(&mode)
        && mode.dft().relative.is_none();
    let spoilt = interface
        .passed()
        .filter(|(index, array)| input.uses(*index) && (array.scratch || output.uses(*index)));
    let facts = [
        interface.length(shape.points),
        shape.rows,
        (shape != interface.plain(shape.points) || shape.rows > 1).into(),
        (interface.signal != Signal::Complex).into(),
        scalar.bytes(),
        if scalar.is_float() {
            0
        } else {
            test_case.input[0].abs() as usize
        },
        matches.into(),
        (input == output).into(),
        spoilt.map(|(index, _)| 1 << index).sum(),
    ];
    let bytes: Vec<String> = call.buffers[..arrays]
        .iter()
        .map(|buffer| buffer.bytes.len().to_string())
        .collect();
    let facts = facts.map(|fact| fact.to_string()).join(", ");
    (
        functions,
        format!(
            "    {{facc_prepare{number}, facc_slow{number}, facc_fast{number}, {facts}, {{{}}}}},\n",
            bytes.join(", ")
        ),
    )
}

/// A case for each size and shape that was verified.
pub(crate) fn harness(sources: &Sources, plan: &AdapterPlan) -> String {
    let constructors = plan
        .constructors
        .iter()
        .map(|(id, constructor)| (&constructor.symbol, sources.signatures[id]));
    let called: BTreeMap<&String, &Signature> = constructors
        .chain([
            (&plan.original, plan.signature),
            (entry(plan), plan.signature),
        ])
        .collect();
    let types = called
        .values()
        .flat_map(|signature| signature.parameters.iter().chain([&signature.result]))
        .map(|slot| &slot.kind);
    let mut text = PRELUDE.to_owned() + &ir::definitions(types);
    for (symbol, signature) in &called {
        let parameters: Vec<String> = signature
            .parameters
            .iter()
            .map(|slot| slot.kind.declare(""))
            .collect();
        text += &code::call(0, &signature.result.kind.declare(symbol), &parameters, ";");
    }
    let shapes = plan.specs.iter().flat_map(|spec| {
        let plain = spec
            .domain
            .sizes
            .iter()
            .map(|points| spec.interface.plain(*points));
        plain
            .chain(spec.domain.shapes.iter().copied())
            .map(move |shape| (spec, shape))
    });
    let kernels: BTreeSet<_> = shapes
        .clone()
        .flat_map(|(spec, shape)| kernels(spec, shape))
        .collect();
    let listed: String = kernels
        .iter()
        .map(|(points, bytes)| format!("{{{points}, {bytes}}}, "))
        .collect();
    let (functions, cases): (String, Vec<String>) = shapes
        .enumerate()
        .map(|(number, (spec, shape))| case(sources, plan, spec, shape, number))
        .unzip();
    format!(
        "{text}{functions}static const facc_case facc_cases[] = {{\n{}}};\n\
         static const facc_kernel_size facc_kernel_list[] = {{{listed}}};\n\
         const facc_harness_table facc_harness_{}_{} = {{facc_cases, {}, facc_kernel_list, {}}};\n",
        cases.concat(),
        text::identifier(plan.library),
        text::identifier(&plan.signature.name),
        cases.len(),
        kernels.len()
    )
}
