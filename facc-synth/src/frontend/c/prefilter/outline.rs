//! One line for each function and global of a unit: its name, traits, counts of operations, and what it mentions.

use std::collections::BTreeSet;
use std::fmt::Write;

#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum Trait {
    Global = b'g',
    /// Only this unit can name it.
    Local = b's',
    TakesPointer = b'p',
    Loops = b'l',
    /// It has more than one loop.
    Nests = b'n',
    /// It multiplies, subtracts and shifts or divides integers, as fixed point does.
    Scales = b'x',
    Assembly = b'a',
}

pub(super) struct Item<'o> {
    pub name: &'o str,
    traits: &'o str,
    /// Of floats.
    pub sums: u32,
    pub products: u32,
    pub instructions: u32,
    /// Symbols, and after a `%`, structs whose members it takes.
    pub mentions: Vec<&'o str>,
}

impl Item<'_> {
    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.as_bytes().contains(&(wanted as u8))
    }
}

pub(super) fn items(outline: &str) -> impl Iterator<Item = Item<'_>> {
    outline.lines().filter_map(|line| {
        let mut fields = line.split('\t');
        Some(Item {
            name: fields.next()?,
            traits: fields.next()?,
            sums: fields.next()?.parse().ok()?,
            products: fields.next()?.parse().ok()?,
            instructions: fields.next()?.parse().ok()?,
            mentions: fields.collect(),
        })
    })
}

/// The name at the start of `text`, without quotes.
fn name(text: &str) -> &str {
    match text.strip_prefix('"') {
        Some(rest) => rest
            .split('"')
            .next()
            .unwrap_or(rest)
            .trim_start_matches("\\01"),
        None => text
            .split([' ', ',', '(', ')', '*', ']', '}'])
            .next()
            .unwrap_or(text),
    }
}

fn symbols(line: &str) -> impl Iterator<Item = &str> {
    line.split(" c\"")
        .next()
        .unwrap_or(line)
        .split('@')
        .skip(1)
        .map(name)
}

pub(super) fn of(ir: &str) -> String {
    let (mut outline, mut lines) = (String::new(), ir.lines());
    while let Some(line) = lines.next().filter(|line| !line.starts_with('!')) {
        let is_function = line.starts_with("define ");
        if !is_function && (!line.starts_with('@') || line.contains(" external ")) {
            continue;
        }
        let mut named = symbols(line);
        let (own, mut mentions): (_, BTreeSet<&str>) =
            (named.next().unwrap_or_default(), named.collect());
        let (mut records, mut sums, mut opcodes) = (BTreeSet::new(), 0, BTreeSet::new());
        let (mut labels, mut loops, mut products, mut instructions) = (BTreeSet::new(), 0, 0, 0);
        for line in lines
            .by_ref()
            .take(if is_function { usize::MAX } else { 0 })
            .take_while(|line| *line != "}")
        {
            let Some(statement) = line.strip_prefix("  ") else {
                labels.extend(line.split_once(':').map(|(label, _)| label));
                continue;
            };
            let operation = if statement.starts_with('%') {
                statement.split_once("= ").unwrap_or_default().1
            } else {
                statement
            };
            let (opcode, rest) = operation.split_once(' ').unwrap_or_default();
            instructions += 1;
            match opcode {
                "fmul" => products += 1,
                "fadd" | "fsub" => sums += 1,
                "mul" | "sub" | "ashr" | "sdiv" => drop(opcodes.insert(opcode)),
                "br" => {
                    loops += rest
                        .split("label %")
                        .skip(1)
                        .filter(|target| labels.contains(&name(target)))
                        .count()
                }
                "getelementptr" => records.extend(
                    rest.split(',')
                        .next()
                        .and_then(|of| of.split_once('%'))
                        .map(|of| name(of.1)),
                ),
                "call" if rest.contains(" asm ") => drop(opcodes.insert("asm")),
                _ => {}
            }
            if rest.contains('@') {
                sums += u32::from(
                    ["@llvm.fmuladd", "@llvm.fma.", "@fma", "@llvm.x86."]
                        .iter()
                        .any(|sum| rest.contains(sum)),
                );
                mentions.extend(symbols(rest));
            }
        }
        let (head, parameters) = line
            .split_once(if is_function { "@" } else { " c\"" })
            .unwrap_or((line, ""));
        let traits = [
            (Trait::Global, !is_function && !head.contains(" alias ")),
            (
                Trait::Local,
                [
                    " internal ",
                    " private ",
                    " linkonce_odr ",
                    " available_externally ",
                ]
                .iter()
                .any(|word| head.contains(word)),
            ),
            (
                Trait::TakesPointer,
                parameters
                    .split(" personality ")
                    .next()
                    .is_some_and(|it| it.contains('*') || it.contains("ptr ")),
            ),
            (Trait::Loops, loops > 0),
            (Trait::Nests, loops > 1),
            (
                Trait::Scales,
                opcodes.contains("mul")
                    && opcodes.contains("sub")
                    && (opcodes.contains("ashr") || opcodes.contains("sdiv")),
            ),
            (Trait::Assembly, opcodes.contains("asm")),
        ];
        let traits: String = traits
            .iter()
            .filter(|(_, has)| *has)
            .map(|(kind, _)| char::from(*kind as u8))
            .collect();
        let _ = write!(
            outline,
            "{own}\t{traits}\t{sums}\t{products}\t{instructions}"
        );
        outline.extend(mentions.iter().flat_map(|symbol| ["\t", symbol]));
        // clang numbers structs of the same name within a unit.
        let records = records.iter().filter_map(|record| record.split('.').nth(1));
        outline.extend(
            records
                .filter(|name| {
                    *name != "anon" && !name.starts_with("std::") && !name.starts_with("__gnu")
                })
                .flat_map(|record| ["\t%", record]),
        );
        outline.push('\n');
    }
    outline
}
