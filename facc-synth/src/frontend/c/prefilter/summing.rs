//! Tells from the text of a unit's IR which functions may have a sum for each of several outputs.
//!
//! It looks for a store of a sum that takes a term from the very address that it goes to, and counts the loops around
//! that, also through calls. It may find too much: it only spares the other units a second reading.

use std::collections::HashMap;

/// How deep in loops a function has a running sum.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Depths {
    pub floats: Option<usize>,
    pub integers: Option<usize>,
    /// Of integers whose terms are products.
    pub products: Option<usize>,
}

/// What is known of a register.
#[derive(Clone, Default)]
struct Known {
    /// Equal for two registers that are computed alike.
    key: u64,
    /// The keys of the addresses that it has terms from.
    sources: Vec<u64>,
    is_float_sum: bool,
    is_integer_sum: bool,
    /// Whether it comes from an array, and for an address, whether it is in one.
    is_sample: bool,
    is_product: bool,
}

#[derive(Default)]
struct Function<'i> {
    depths: Depths,
    /// Each call, with the number of loops around it.
    calls: Vec<(&'i str, usize)>,
}

/// A longer function without loops is no operator.
const LONGEST_OPERATOR: usize = 12_000;

/// The depths of each function, by its name as the IR spells it.
pub(super) fn depths(ir: &str) -> HashMap<&str, Depths> {
    let mut functions = Vec::new();
    for definition in ir.split("\ndefine ").skip(1) {
        let text = definition.split("\n}\n").next().unwrap_or(definition);
        if text.len() < LONGEST_OPERATOR || text.contains("!llvm.loop") {
            functions.push((callee(text).unwrap_or_default(), read(text)));
        }
    }

    let mut all: HashMap<&str, Depths> = functions
        .iter()
        .map(|(name, it)| (*name, it.depths))
        .collect();
    for _ in 0..4 {
        for (name, function) in &functions {
            let mut own = all[name];
            for (callee, depth) in &function.calls {
                let inner = all.get(callee).copied().unwrap_or_default();
                let deeper =
                    |own: Option<usize>, inner: Option<usize>| own.max(inner.map(|it| it + depth));
                own.floats = deeper(own.floats, inner.floats);
                own.integers = deeper(own.integers, inner.integers);
                own.products = deeper(own.products, inner.products);
            }
            all.insert(name, own);
        }
    }
    all
}

fn callee(text: &str) -> Option<&str> {
    Some(text.split_once('@')?.1.split_once('(')?.0.trim_matches('"'))
}

/// For each line, how many loops it lies in.
fn loop_depths(lines: &[&str]) -> Vec<usize> {
    let mut ends: Vec<(usize, usize)> = Vec::new();
    for (at, line) in lines
        .iter()
        .enumerate()
        .filter(|it| it.1.starts_with("  br ") && it.1.contains("!llvm.loop"))
    {
        let target = line
            .split("label %")
            .nth(1)
            .and_then(|it| it.split(',').next())
            .unwrap_or_default();
        let is_head = |it: &&str| {
            it.strip_prefix(target)
                .is_some_and(|rest| rest.starts_with(':'))
        };
        if let Some(head) = lines[..at].iter().rposition(is_head) {
            ends.retain(|it| it.0 != head);
            ends.push((head, at));
        }
    }

    let mut depths = vec![0; lines.len()];
    for (head, last) in ends {
        depths[head..last].iter_mut().for_each(|it| *it += 1);
    }
    depths
}

fn mix(key: u64, text: &str) -> u64 {
    let (bytes, mut key, mut at) = (text.as_bytes(), key, 0);
    while at < bytes.len() {
        key = (key ^ bytes[at] as u64).wrapping_mul(0x0100_0000_01B3);
        at += 1;
    }
    key
}

fn read(text: &str) -> Function<'_> {
    let lines: Vec<&str> = text.lines().collect();
    let depths = loop_depths(&lines);
    let has_loops = depths.iter().any(|it| *it > 0);
    let can_sum = [" fadd ", " fsub ", "fmuladd", " mul ", "abs"]
        .iter()
        .any(|it| text.contains(it));

    let mut function = Function::default();
    let mut registers: HashMap<&str, Known> = HashMap::new();
    for (line, depth) in lines.iter().zip(depths).skip(1) {
        if has_loops && depth == 0 && !line.contains("call ") {
            continue;
        }
        let line = line.trim_start();
        let (result, instruction) = line.split_once(" = ").unwrap_or(("", line));
        let (opcode, rest) = instruction.split_once(' ').unwrap_or_default();
        if matches!(opcode, "call" | "invoke") {
            function.calls.extend(callee(rest).map(|it| (it, depth)));
        }
        if can_sum {
            let rest = rest.split(", !").next().unwrap_or(rest);
            step(
                &mut registers,
                &mut function.depths,
                (result, opcode, rest),
                depth,
            );
        }
    }
    function
}

fn step<'i>(
    registers: &mut HashMap<&'i str, Known>,
    depths: &mut Depths,
    (result, opcode, rest): (&'i str, &str, &'i str),
    depth: usize,
) {
    // A register's name is a number, and that of a type is not.
    let mut operands = Vec::new();
    let mut known = Known {
        key: mix(1, opcode),
        ..Known::default()
    };
    for word in rest.split([' ', ',', '(', ')']) {
        if matches!(word.as_bytes(), [b'%', b'0'..=b'9', ..]) {
            let own = registers.entry(word).or_insert_with(|| Known {
                key: mix(0, word),
                ..Known::default()
            });
            known.key = (known.key ^ own.key)
                .wrapping_mul(0x9E37_79B9_7F4A_7C15)
                .rotate_left(17);
            operands.push((word, own.clone()));
        } else if matches!(word.as_bytes(), [b'@' | b'-' | b'0'..=b'9', ..]) {
            known.key = mix(known.key, word);
        }
    }

    match (opcode, &operands[..]) {
        ("alloca", _) => return,
        ("store", [(_, value), (name, address)]) => {
            if value.sources.contains(&address.key) {
                let deepest = |own: Option<usize>, applies: bool| own.max(applies.then_some(depth));
                depths.floats = deepest(depths.floats, value.is_float_sum);
                depths.integers = deepest(depths.integers, value.is_integer_sum && value.is_sample);
                depths.products =
                    deepest(depths.products, value.is_integer_sum && value.is_product);
            }
            // A variable holds what was last put into it.
            if let Some(variable) = registers.get_mut(name).filter(|it| it.key == mix(0, name)) {
                (variable.is_sample, variable.is_product) = (value.is_sample, value.is_product);
            }
            return;
        }
        ("load", [(_, address)]) => {
            known.sources = vec![address.key];
            known.is_sample = address.is_sample
                || rest.starts_with("ptr")
                || rest.split(',').next().is_some_and(|it| it.ends_with('*'));
            known.is_product = address.is_product;
        }
        ("getelementptr", _) => known.is_sample = operands.len() > 1,
        _ => {
            let samples = operands.iter().filter(|it| it.1.is_sample).count();
            known.is_sample = samples > 0 || matches!(opcode, "call" | "invoke");
            known.is_product =
                opcode == "mul" && samples == 2 || samples > 0 && rest.contains("abs");
            known.is_float_sum = matches!(opcode, "fadd" | "fsub") || rest.contains("fmuladd");
            known.is_integer_sum = matches!(opcode, "add" | "sub");
            for (_, operand) in operands {
                known.is_product |= operand.is_product;
                known.is_float_sum |= operand.is_float_sum;
                known.is_integer_sum |= operand.is_integer_sum;
                if !matches!(opcode, "fmul" | "fdiv" | "mul") && known.sources.len() < 16 {
                    known.sources.extend(operand.sources);
                }
            }
        }
    }
    registers.insert(result, known);
}
