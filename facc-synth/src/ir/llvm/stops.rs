//! Changes the IR of the user's example so that it can be stopped where it calls a function of the library.
//!
//! Before `call void @fft(ptr %p, i32 64)` this inserts calls of `example.c` in the probe, which record each
//! argument and then leave the example if this is the call that is wanted. The arguments may point to local
//! variables, which must outlive that. So each function on the way to such a call gets its variables from the heap.

use super::instrument::{spelling, split_at_commas, without_attributes};
use super::lex::{Cursor, tokens, unquote};
use super::types::{self, Type, Types};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

const DECLARATIONS: &str = "declare i64 @facc_example_keep(i64)\n\
    declare void @facc_example_argument(i32, i64)\n\
    declare void @facc_example_call(i32)\n";

/// The words that say who else may use or replace a function.
const LINKAGES: [&str; 8] = [
    "dso_local",
    "internal",
    "hidden",
    "protected",
    "linkonce_odr",
    "weak_odr",
    "weak",
    "available_externally",
];

/// For each function that the IR defines, the symbols that its code mentions.
pub(crate) fn mentions(ir: &str) -> BTreeMap<String, BTreeSet<String>> {
    let mut all = BTreeMap::new();
    let mut lines = ir.lines();
    while let Some(line) = lines.next() {
        if let Some(name) = defined_by(line) {
            let mut symbols = BTreeSet::new();
            for line in lines.by_ref().take_while(|line| *line != "}") {
                if line.contains('@') {
                    let named = tokens(line).into_iter().filter(|it| it.starts_with('@'));
                    symbols.extend(named.map(unquote));
                }
            }
            all.insert(name, symbols);
        }
    }
    all
}

/// The functions that the IR declares and does not define.
pub(crate) fn imports(ir: &str) -> Vec<String> {
    let declarations = ir.lines().filter_map(|line| line.strip_prefix("declare "));
    declarations.filter_map(first_symbol).collect()
}

fn defined_by(line: &str) -> Option<String> {
    first_symbol(line.strip_prefix("define ")?)
}

fn first_symbol(text: &str) -> Option<String> {
    let mut rest = tokens(text).into_iter();
    rest.find(|token| token.starts_with('@')).map(unquote)
}

/// The IR with a stop before each call of one of `callees`, which have these numbers. `main` becomes
/// `facc_example_main`.
pub(crate) fn with_stops(ir: &str, callees: &BTreeMap<String, usize>) -> String {
    let leading = leading_to(ir, callees);
    let mut writer = Writer {
        types: Types::of(ir),
        has_opaque_pointers: ir.contains("(ptr ") || ir.contains(", ptr %"),
        text: String::new(),
        values: 0,
    };

    let mut current = None;
    for line in ir.lines() {
        if let Some(name) = defined_by(line) {
            writer.head(line, &name, leading.contains(&name));
            current = Some(name).filter(|name| leading.contains(name));
            continue;
        }

        let is_replaced = match (&tokens(line)[..], &current) {
            ([name, "=", "type", definition @ ..], _) => {
                writer.types.define(name, definition);
                false
            }
            ([name, "=", "alloca", rest @ ..], Some(_)) => writer.keep(line, name, rest).is_some(),
            ([_, "=", operation @ ..] | operation, Some(caller)) => {
                writer.stop(line, operation, caller, callees);
                false
            }
            _ => false,
        };
        if !is_replaced {
            writer.line(line);
        }
    }
    writer.text + DECLARATIONS
}

/// The functions that call one of `callees`, directly or not.
fn leading_to(ir: &str, callees: &BTreeMap<String, usize>) -> BTreeSet<String> {
    let mentions = mentions(ir);
    let mut leading = BTreeSet::new();
    loop {
        let known = leading.len();
        for (name, symbols) in &mentions {
            let mut others = symbols.iter().filter(|it| *it != name);
            if others.any(|it| callees.contains_key(it) || leading.contains(it)) {
                leading.insert(name.clone());
            }
        }
        if leading.len() == known {
            return leading;
        }
    }
}

struct Writer {
    types: Types,
    has_opaque_pointers: bool,
    text: String,
    /// How many values have been added.
    values: usize,
}

impl Writer {
    fn line(&mut self, line: &str) {
        self.text.push_str(line);
        self.text.push('\n');
    }

    /// Adds an instruction, and gives the name of its result.
    fn value(&mut self, operation: &str) -> String {
        self.values += 1;
        let name = format!("%facc.stop.{}", self.values);
        let _ = writeln!(self.text, "  {name} = {operation}");
        name
    }

    /// The first line of a function. One with stops becomes local, or the linker could take the library's copy.
    fn head(&mut self, line: &str, name: &str, has_stops: bool) {
        if name == "main" {
            return self.line(&line.replacen("@main(", "@facc_example_main(", 1));
        }
        if !has_stops {
            return self.line(line);
        }

        let mut words: Vec<&str> = line.split(' ').skip(1).collect();
        words.retain(|word| !LINKAGES.contains(word) && word.split('(').next() != Some("comdat"));
        self.line(&format!("define internal {}", words.join(" ")));
    }

    /// Writes a block from the heap in place of `name = alloca type, count`.
    fn keep(&mut self, line: &str, name: &str, rest: &[&str]) -> Option<()> {
        let parts = split_at_commas(rest);
        let of = types::parse(&mut Cursor::new(parts[0]))?;
        let pointer = if self.has_opaque_pointers {
            "ptr".into()
        } else {
            format!("{}*", spelling(line, parts[0])?)
        };

        let count = match parts.get(1) {
            Some(count) if count.first() != Some(&"align") => self.word(line, count)?,
            _ => "1".into(),
        };
        let bytes = self.value(&format!("mul i64 {count}, {}", self.types.bytes(&of)));
        let block = self.value(&format!("call i64 @facc_example_keep(i64 {bytes})"));
        self.line(&format!("  {name} = inttoptr i64 {block} to {pointer}"));
        Some(())
    }

    /// Writes a stop if this instruction calls one of `callees`. A recursive call is no example of its use.
    fn stop(
        &mut self,
        line: &str,
        operation: &[&str],
        caller: &str,
        callees: &BTreeMap<String, usize>,
    ) -> Option<()> {
        if !matches!(*operation.first()?, "call" | "invoke" | "tail") {
            return None;
        }
        let at = operation.iter().position(|it| it.starts_with('@'))?;
        let name = unquote(operation[at]);
        let number = callees.get(&name).filter(|_| name != caller)?;
        let ["(", list @ .., ")"] = Cursor::new(&operation[at + 1..]).group()? else {
            return None;
        };

        // The place for a returned struct is no parameter in the source.
        let mut arguments = split_at_commas(list);
        arguments.retain(|argument| !argument.contains(&"sret"));
        for (index, argument) in arguments.into_iter().enumerate() {
            let word = self.word(line, argument).unwrap_or("0".into());
            self.line(&format!(
                "  call void @facc_example_argument(i32 {index}, i64 {word})"
            ));
        }
        self.line(&format!("  call void @facc_example_call(i32 {number})"));
        Some(())
    }

    /// The bits of a number or a pointer, as an `i64`.
    fn word(&mut self, line: &str, argument: &[&str]) -> Option<String> {
        let of = types::parse(&mut Cursor::new(argument))?;
        let mut value = without_attributes(line, argument)?;
        if of == Type::Pointer {
            return Some(self.value(&format!("ptrtoint {value} to i64")));
        }

        let bits = match of {
            Type::Integer { .. } | Type::Float { .. } if of.bits() <= 64 => of.bits(),
            _ => return None,
        };
        value = self.value(&format!("bitcast {value} to i{bits}"));
        if bits < 64 {
            value = self.value(&format!("zext i{bits} {value} to i64"));
        }
        Some(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const IR: &str = "define dso_local i32 @main() {\n  %a = alloca [4 x float], align 16\n  call void @use(ptr %a)\n}\n\
        define linkonce_odr dso_local void @use(ptr %p) comdat {\n  call void @fft(ptr noundef %p, i32 64)\n}\n\
        define void @other() {\n  %b = alloca i32\n}\n";

    #[test]
    fn only_the_functions_that_lead_to_a_stop_are_changed() {
        let text = with_stops(IR, &BTreeMap::from([("fft".into(), 7)]));
        for wanted in [
            "define dso_local i32 @facc_example_main() {",
            "mul i64 1, 16",
            "define internal void @use(ptr %p) {",
            "ptrtoint ptr %p to i64",
            "@facc_example_call(i32 7)\n  call void @fft(",
            "define void @other() {\n  %b = alloca i32\n",
        ] {
            assert!(text.contains(wanted), "{wanted} is not in {text}");
        }
    }
}
