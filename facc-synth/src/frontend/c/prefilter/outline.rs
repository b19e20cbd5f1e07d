//! Reduces a unit's IR to an outline: one line of text for each function and global.
//!
//! A line has the name, the traits, three counts of operations, and what the item mentions, all separated by tabs.
//! `fft  pl  6  4  120  cosf  %plan` takes a pointer, loops, has 6 sums and 4 products among 120 instructions, calls
//! `cosf` and uses `struct plan`. The text is small, so the cache keeps it for every unit of a large library.

use super::summing::{self, Depths};
use crate::ir::llvm::unquote;
use facc_core::text;
use std::collections::BTreeSet;
use std::fmt::Write;

/// With these linkages, other units cannot count on finding the item in this one.
const LOCAL_LINKAGES: [&str; 4] = [
    " internal ",
    " private ",
    " linkonce_odr ",
    " available_externally ",
];

/// A call of a function whose name starts so may add floats.
const ADDING_CALLS: [&str; 4] = ["@llvm.fmuladd", "@llvm.fma.", "@fma", "@llvm.x86."];

/// A trait's value is its letter in an outline.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum Trait {
    /// It is a variable, not a function.
    Global = b'g',
    /// Only this unit can name it.
    Local = b's',
    TakesPointer = b'p',
    Loops = b'l',
    /// It has more than one loop.
    Nests = b'n',
    /// It multiplies, subtracts and shifts or divides integers, as fixed point does.
    Scales = b'x',
    /// It multiplies and shifts integers, and may be the product of such code.
    ShiftsProduct = b'h',
    CallsPointer = b'i',
    Assembly = b'a',
    /// It may have a sum for each of several outputs, or one of products of integers.
    Sums = b'u',
    /// It may have a lone sum of floats.
    SumsOnce = b'o',
}

/// One line of an outline.
pub(super) struct Item<'o> {
    pub name: &'o str,
    traits: &'o str,
    /// How many additions and subtractions of floats it has, and how many multiplications.
    pub sums: u32,
    pub products: u32,
    pub instructions: u32,
    /// The functions and globals that it names.
    pub symbols: Vec<&'o str>,
    /// The structs whose members it takes.
    pub records: Vec<&'o str>,
}

impl Item<'_> {
    fn parse(line: &str) -> Option<Item<'_>> {
        let mut fields = line.split('\t');
        let mut item = Item {
            name: fields.next()?,
            traits: fields.next()?,
            sums: fields.next()?.parse().ok()?,
            products: fields.next()?.parse().ok()?,
            instructions: fields.next()?.parse().ok()?,
            symbols: Vec::new(),
            records: Vec::new(),
        };
        for field in fields {
            match field.strip_prefix('%') {
                Some(record) => item.records.push(record),
                None => item.symbols.push(field),
            }
        }
        Some(item)
    }

    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.as_bytes().contains(&(wanted as u8))
    }

    pub fn is_cpp(&self) -> bool {
        self.name.starts_with("_Z")
    }
}

pub(super) fn items(outline: &str) -> impl Iterator<Item = Item<'_>> {
    outline.lines().filter_map(Item::parse)
}

/// The outline of a unit's IR.
pub(super) fn of(ir: &str) -> String {
    let mut outline = String::new();
    let depths = summing::depths(ir);
    let mut lines = ir.lines();
    while let Some(line) = lines.next() {
        // Only metadata follows.
        if line.starts_with('!') {
            break;
        }

        let is_function = line.starts_with("define ");
        let is_global = line.starts_with('@') && !before(line, " c\"").contains(" external ");
        if !is_function && !is_global {
            continue;
        }

        let mut summary = Summary::new(line);
        if is_function {
            summary.depths = depths.get(summary.name).copied().unwrap_or_default();
            for line in lines.by_ref().take_while(|line| *line != "}") {
                summary.add_line(line);
            }
        }
        summary.write(&mut outline);
    }
    outline
}

/// What has been seen of one definition.
#[derive(Default)]
struct Summary<'i> {
    first_line: &'i str,
    name: &'i str,
    symbols: BTreeSet<&'i str>,
    /// As LLVM names them, such as `struct.plan.3`.
    records: BTreeSet<&'i str>,
    /// The labels so far. A branch to one of them closes a loop.
    labels: BTreeSet<&'i str>,
    loops: usize,
    sums: u32,
    products: u32,
    instructions: u32,
    multiplies_integers: bool,
    subtracts_integers: bool,
    divides_integers: bool,
    has_assembly: bool,
    calls_pointer: bool,
    depths: Depths,
}

impl<'i> Summary<'i> {
    fn new(first_line: &'i str) -> Summary<'i> {
        let mut named = symbols(first_line);
        // A constant struct may be a plan, so it counts as a user of that struct.
        let constant = before(first_line, " c\"").split_once(" constant %");
        Summary {
            records: constant.map(|it| leading_name(it.1)).into_iter().collect(),
            first_line,
            name: named.next().unwrap_or_default(),
            symbols: named.collect(),
            ..Summary::default()
        }
    }

    /// Takes in a line of a function's body.
    fn add_line(&mut self, line: &'i str) {
        let Some(mut instruction) = line.strip_prefix("  ") else {
            if let Some((label, _)) = line.split_once(':') {
                self.labels.insert(label);
            }
            return;
        };
        if instruction.starts_with('%') {
            (_, instruction) = instruction.split_once("= ").unwrap_or_default();
        }
        let (opcode, operands) = instruction.split_once(' ').unwrap_or_default();

        self.instructions += 1;
        match opcode {
            "fmul" => self.products += 1,
            "fadd" | "fsub" => self.sums += 1,
            "mul" => self.multiplies_integers = true,
            "sub" => self.subtracts_integers = true,
            "ashr" | "sdiv" => self.divides_integers = true,
            "br" => {
                for target in operands.split("label %").skip(1) {
                    self.loops += usize::from(self.labels.contains(leading_name(target)));
                }
            }
            "getelementptr" => {
                if let Some((_, record)) = before(operands, ",").split_once('%') {
                    self.records.insert(leading_name(record));
                }
            }
            "call" if operands.contains(" asm ") => self.has_assembly = true,
            "call" | "invoke" => self.calls_pointer |= calls_register(operands),
            _ => {}
        }

        if operands.contains('@') {
            if ADDING_CALLS.iter().any(|call| operands.contains(call)) {
                self.sums += 1;
            }
            self.symbols.extend(symbols(operands));
        }
    }

    fn traits(&self) -> String {
        let line = self.first_line;
        let is_function = line.starts_with("define ");
        let separator = if is_function { "@" } else { " c\"" };
        let (head, tail) = line.split_once(separator).unwrap_or((line, ""));
        let parameters = before(tail, " personality ");

        let is_local = LOCAL_LINKAGES.iter().any(|word| head.contains(word));
        let takes_pointer = parameters.contains('*') || parameters.contains("ptr ");
        let scales = self.multiplies_integers && self.subtracts_integers && self.divides_integers;

        let Depths {
            floats,
            integers,
            products,
        } = self.depths;

        let mut letters = String::new();
        for (kind, is_present) in [
            (Trait::Global, !is_function && !head.contains(" alias ")),
            (Trait::Local, is_local),
            (Trait::TakesPointer, takes_pointer),
            (Trait::Loops, self.loops > 0),
            (Trait::Nests, self.loops > 1),
            (Trait::Scales, scales),
            (
                Trait::ShiftsProduct,
                !scales && self.multiplies_integers && self.divides_integers,
            ),
            (Trait::CallsPointer, self.calls_pointer),
            (Trait::Assembly, self.has_assembly),
            (
                Trait::Sums,
                self.loops > 0 && (floats.max(integers) > Some(1) || products > Some(0)),
            ),
            (Trait::SumsOnce, self.loops > 0 && floats == Some(1)),
        ] {
            if is_present {
                letters.push(char::from(kind as u8));
            }
        }
        letters
    }

    fn write(&self, outline: &mut String) {
        let _ = write!(
            outline,
            "{}\t{}\t{}\t{}\t{}",
            plain(self.name),
            self.traits(),
            self.sums,
            self.products,
            self.instructions
        );
        for symbol in &self.symbols {
            outline.extend(["\t", &plain(symbol)]);
        }

        // The tag lies between `struct.` and the number that clang gives to namesakes within a unit.
        for record in &self.records {
            if let Some(tag) = record.split('.').nth(1)
                && tag != "anon"
                && !tag.starts_with("std::")
                && !tag.starts_with("__gnu")
            {
                outline.extend(["\t%", tag]);
            }
        }
        outline.push('\n');
    }
}

/// Whether the operands of a call are like `void %5(ptr %x)`.
fn calls_register(operands: &str) -> bool {
    let mut heads = operands
        .split_inclusive('(')
        .filter_map(|it| it.strip_suffix('('));
    heads.any(|head| {
        head.rsplit(' ')
            .next()
            .is_some_and(|it| it.starts_with('%'))
    })
}

/// A name as the linker has it. The IR escapes each byte that is not ASCII.
fn plain(name: &str) -> String {
    if name.contains('\\') {
        text::one_line(&unquote(name))
    } else {
        name.into()
    }
}

/// The text before the first `end`, or all of it.
fn before<'t>(text: &'t str, end: &str) -> &'t str {
    text.split(end).next().unwrap_or(text)
}

/// The name at the start of `text`, without quotes.
fn leading_name(text: &str) -> &str {
    match text.strip_prefix('"') {
        Some(rest) => before(rest, "\"").trim_start_matches("\\01"),
        None => text
            .split([' ', ',', '(', ')', '*', ']', '}'])
            .next()
            .unwrap_or(text),
    }
}

/// The functions and globals that a line names before any string constant.
fn symbols(line: &str) -> impl Iterator<Item = &str> {
    before(line, " c\"").split('@').skip(1).map(leading_name)
}

#[cfg(test)]
mod tests {
    /// A bar in an expected outline stands for a tab.
    const CASES: [(&str, &str); 10] = [
        ("define void @v() {\n  call void %f(i32 1)\n}", "v|i|0|0|1"),
        ("@x = external global i32", ""),
        ("@t = internal global [1 x ptr] [ptr @f]", "t|gs|0|0|0|f"),
        ("@s = private constant [3 x i8] c\"a@b\"", "s|gs|0|0|0"),
        ("@a = dso_local alias void (), ptr @f", "a||0|0|0|f"),
        ("!0 = !{}\n@late = global i32 0", ""),
        (
            "define void @f(ptr %x) {\n1:\n  %a = fmul float %b, %c\n  %d = fsub float %a, %c\n  \
             %e = call float @llvm.fmuladd.f32(float %a)\n  br i1 %t, label %1, label %2\n2:\n  ret void\n}",
            "f|pl|2|1|5|llvm.fmuladd.f32",
        ),
        (
            "define internal void @\"\\01g\"(i32 %n) {\n1:\n  br label %1\n2:\n  br label %2\n}",
            "g|sln|0|0|2",
        ),
        (
            "define void @q() {\n  %a = mul i32 1, 2\n  %b = sub i32 1, 2\n  %c = ashr i32 1, 2\n  \
             call void asm \"nop\", \"\"()\n}",
            "q|xa|0|0|4",
        ),
        (
            "define void @m() {\n  %a = getelementptr inbounds %struct.plan.3, ptr @p, i32 0\n  \
             %b = getelementptr %\"class.std::vector\", ptr %v\n}",
            "m||0|0|2|p|%plan",
        ),
    ];

    #[test]
    fn an_outline_has_the_traits_counts_and_mentions_of_each_definition() {
        for (ir, wanted) in CASES {
            assert_eq!(super::of(ir).trim_end().replace('\t', "|"), wanted, "{ir}");
        }
    }
}
