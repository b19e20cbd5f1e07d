//! Describes a nest's cases as the lines of numbers that `trial.c` reads, and writes the C that starts its loop on one.
//!
//! Each variable of the loop has a block of memory of its own, beside those of the case's arrays.

use super::hooks::address_of;
use crate::analysis::sums::{Nest, Source};
use crate::ir::Operand;
use crate::ir::source::{Class, Variable};
use facc_sums::cases::{Block, Case, Fill, Value, Word};
use facc_sums::expression::Type;

/// Something that the loop names.
enum Named<'n> {
    /// It stands in for `this` in a function that has none.
    Nothing,
    Local(&'n Variable, Option<i64>),
    /// With the number of its input.
    Outer(usize),
}

/// `this` comes first.
fn named(nest: &Nest) -> Vec<Named<'_>> {
    let mut all = vec![Named::Nothing];
    for (variable, bytes) in &nest.variables {
        match variable.class {
            Class::This => all[0] = Named::Local(variable, *bytes),
            _ => all.push(Named::Local(variable, *bytes)),
        }
    }
    for (number, source) in nest.sources.iter().enumerate() {
        if let Source::Global { .. } | Source::Function(_) = source {
            all.push(Named::Outer(number));
        }
    }
    all
}

/// The number of the input that is a variable's address, if it is in memory.
fn address_input(nest: &Nest, variable: &Variable) -> Option<usize> {
    nest.sources
        .iter()
        .position(|it| matches!(it, Source::Address(own, _) if own == variable))
}

pub(super) fn has_this(nest: &Nest) -> bool {
    matches!(named(nest)[0], Named::Local(..))
}

/// The number of the variable that is this parameter of the function, if the loop reads it as an integer.
pub(super) fn integer_parameter(nest: &Nest, position: usize) -> Option<(usize, Type)> {
    let part = nest.sources.iter().find_map(|source| match source {
        Source::Value(part)
            if part.variable.parameter == Some(position) && matches!(part.ty, Type::Int(_)) =>
        {
            Some(part)
        }
        _ => None,
    })?;
    let number = named(nest)
        .iter()
        .position(|it| matches!(it, Named::Local(own, _) if **own == part.variable))?;
    Some((number, part.ty))
}

/// The statements before the loop, which give its variables their values, and those after it, which hand its results back.
pub(super) fn around_loop(nest: &Nest, text: &str, is_cpp: bool) -> (String, String) {
    let (mut functions, mut before, mut after) = (String::new(), String::new(), String::new());
    for (number, one) in named(nest).into_iter().enumerate() {
        let (name, is_whole) = match one {
            Named::Nothing
            | Named::Local(
                Variable {
                    class: Class::This, ..
                },
                _,
            ) => continue,
            Named::Local(variable, bytes) => {
                before += &declaration(variable, bytes, number, is_cpp);
                (
                    variable.name.as_str(),
                    address_input(nest, variable).is_some(),
                )
            }
            Named::Outer(input) => match &nest.sources[input] {
                Source::Function(name) => {
                    functions += &format!("facc_test_function({number}, (void *)&{name}); ");
                    continue;
                }
                Source::Global {
                    is_constant: true, ..
                } => continue,
                source => (source.name(), true),
            },
        };

        let class = if let Named::Local(variable, _) = one {
            variable.class
        } else {
            Class::Record
        };
        let address = if class == Class::Array {
            format!("(void *){name}")
        } else {
            format!("(void *){}", address_of(name, is_cpp))
        };
        if matches!(class, Class::Array | Class::Record) {
            before += &format!("facc_test_place({number}, {address}); ");
        }
        if is_whole && class != Class::Reference {
            after += &format!("facc_test_fetch({number}, {address}, 0, -1); ");
        }
        for part in nest.results.iter().filter(|it| it.variable.name == name) {
            after += &format!(
                "facc_test_fetch({number}, {address}, {}, {}); ",
                part.offset,
                nest.plan.graph.bytes(part.ty)
            );
        }
    }

    // The way into the loop skips their initialisers, and a lambda could not capture them.
    let words = facc_core::preprocess::lex::tokens(text);
    for (name, value) in nest
        .constants
        .iter()
        .filter(|it| words.contains(&it.0.as_str()))
    {
        match *value {
            Operand::Int(value) if !is_cpp => {
                before += &format!("__typeof__({name}) {name} = {value}LL; ")
            }
            Operand::Float(bits) if f64::from_bits(bits).is_finite() => {
                before += &format!("__typeof__({name}) {name} = {:?}; ", f64::from_bits(bits));
            }
            _ => {}
        }
    }
    (functions + &before, after)
}

/// A variable that hides the function's own. A struct or an array of C needs none.
fn declaration(variable: &Variable, bytes: Option<i64>, number: usize, is_cpp: bool) -> String {
    let name = &variable.name;
    let bare = format!("typename facc_test_bare<decltype({name})>::type");
    match (variable.class, is_cpp) {
        (Class::Reference, _) => format!(
            "decltype({name}) {name} = static_cast<decltype({name})>(**({bare} **)facc_test_variable({number})); "
        ),
        (Class::Array, _) if bytes.is_none() => format!(
            "__typeof__(&{name}[0]) {name} = (__typeof__({name}))facc_test_room({number}); "
        ),
        (Class::Array | Class::Record, true) => format!(
            "{bare} &{name} = *(__typeof__(__builtin_addressof({name})))facc_test_room({number}); "
        ),
        (Class::Array | Class::Record, false) => String::new(),
        _ => format!(
            "__typeof__({name}) {name} = *(__typeof__({name}) *)facc_test_variable({number}); "
        ),
    }
}

/// One case of the test with this number, on one line.
pub(super) fn line(nest: &Nest, case: &Case, test: usize, is_exact: bool) -> String {
    let (mut blocks, mut words) = (case.blocks.clone(), case.words.clone());
    let mut variables = Vec::new();
    for one in named(nest) {
        let input = match one {
            Named::Nothing => None,
            Named::Local(variable, _) => address_input(nest, variable),
            Named::Outer(input) => Some(input),
        };
        let block = match input.map(|it| case.inputs[it]) {
            Some(Value::Address { block, .. }) => block,
            _ => {
                blocks.push(Block::default());
                blocks.len() - 1
            }
        };
        variables.push(block as i64);
        if let Named::Local(variable, bytes) = one {
            describe_variable(
                nest,
                case,
                (variable, bytes),
                (block, &mut blocks[block]),
                &mut words,
            );
        }
    }

    let mut numbers = vec![
        test as i64,
        i64::from(is_exact),
        case.work,
        blocks.len() as i64,
    ];
    for block in &blocks {
        numbers.extend([block.start, block.end, block.fills.len() as i64]);
        for fill in &block.fills {
            numbers.extend([
                fill.start,
                fill.end,
                nest.plan.graph.bytes(fill.ty),
                i64::from(matches!(fill.ty, Type::Float(_))),
            ]);
        }
    }
    numbers.push(words.len() as i64);
    for word in words {
        numbers.extend([word.block as i64, word.offset, word.bytes]);
        numbers.extend(match word.value {
            Value::Number(bits) => [-1, bits],
            Value::Address { block, offset } => [block as i64, offset],
        });
    }
    numbers.push(variables.len() as i64);
    numbers.extend(variables);
    numbers
        .iter()
        .map(|it| format!("{it} "))
        .collect::<String>()
        + "\n"
}

/// Gives a variable's block its size, its first values, and the types of its results.
fn describe_variable(
    nest: &Nest,
    case: &Case,
    (variable, bytes): (&Variable, Option<i64>),
    (number, block): (usize, &mut Block),
    words: &mut Vec<Word>,
) {
    let size = |ty: Type| nest.plan.graph.bytes(ty);
    block.end = block.end.max(bytes.unwrap_or(0));
    for part in nest
        .results
        .iter()
        .filter(|it| it.variable == *variable && matches!(it.ty, Type::Float(_)))
    {
        block.fills.push(Fill {
            start: part.offset,
            end: part.offset + size(part.ty),
            ty: part.ty,
        });
    }

    for (source, value) in nest.sources.iter().zip(&case.inputs) {
        if let Source::Value(part) = source
            && part.variable == *variable
        {
            words.push(Word {
                block: number,
                offset: part.offset,
                bytes: size(part.ty),
                value: *value,
            });
        }
    }
}
