//! Adds a report of every load and store to a unit's IR, so that a run shows which bytes of a plan a call uses.
//!
//! Before `store float %x, ptr %p, align 4` it inserts these lines, whose callee is in the harness's `trace.c`:
//!
//! ```text
//! %facc.1 = ptrtoint ptr %p to i64
//! call void @facc_probe_trace(i64 %facc.1, i64 4, i32 5)
//! ```

use super::lex::{Cursor, tokens};
use super::types::{self, Type, Types};
use crate::ir::library::base_name;
use std::collections::HashSet;
use std::fmt::Write;

/// What a report says of its bytes. The order is that of the enum in the harness's `probe.h`.
#[derive(Clone, Copy)]
enum Access {
    LoadInteger,
    LoadFloat,
    LoadPointer,
    LoadAny,
    StoreInteger,
    StoreAny,
    StorePointer,
    /// The bytes are a global variable. Each is reported once, when the program starts.
    Variable,
}

struct Instrumenter<'s> {
    types: Types,
    /// Whether every pointer has the type `ptr`, as from clang 15 on, and not one such as `float*`.
    has_opaque_pointers: bool,
    /// The current function's local variables, whose accesses are of no interest.
    locals: HashSet<&'s str>,
    /// The instrumented IR so far.
    text: String,
    reports: usize,
}

/// Returns the IR with the reports added.
pub(crate) fn instrument(ir: &str) -> String {
    let mut instrumenter = Instrumenter {
        types: Types::of(ir),
        has_opaque_pointers: false,
        locals: HashSet::new(),
        text: String::new(),
        reports: 0,
    };

    let mut globals = Vec::new();
    for line in ir.lines() {
        if !line.starts_with('!') {
            let tokens = tokens(line);
            // A string is one token, and a label has a colon.
            instrumenter.has_opaque_pointers |= tokens.contains(&"ptr") && !tokens.contains(&":");
            match &tokens[..] {
                [] => {}
                [name, "=", "type", definition @ ..] => instrumenter.types.define(name, definition),
                [name, "=", ..] if name.starts_with('@') => globals.push((line, tokens)),
                ["define", ..] => instrumenter.locals.clear(),
                [name, "=", "alloca", ..] => {
                    instrumenter.locals.insert(name);
                }
                [_, "=", operation @ ..] | operation => {
                    instrumenter.instruction(line, operation);
                }
            }
        }
        instrumenter.text.push_str(line);
        instrumenter.text.push('\n');
    }
    instrumenter.finish(&globals)
}

/// The text of `line` from the first of these tokens, which must be slices of it, to the last.
pub(super) fn spelling<'s>(line: &'s str, tokens: &[&str]) -> Option<&'s str> {
    let first = tokens.first()?;
    let last = tokens.last()?;
    let start = first.as_ptr().addr() - line.as_ptr().addr();
    let end = last.as_ptr().addr() - line.as_ptr().addr() + last.len();
    line.get(start..end)
}

/// Splits the tokens at the commas that are in no brackets.
pub(super) fn split_at_commas<'t, 's>(tokens: &'t [&'s str]) -> Vec<&'t [&'s str]> {
    let mut cursor = Cursor::new(tokens);
    let mut start = 0;
    let mut parts = Vec::new();
    while let Some(group) = cursor.group() {
        if group == [","] {
            parts.push(&tokens[start..cursor.at - 1]);
            start = cursor.at;
        }
    }
    parts.push(&tokens[start..]);
    parts
}

/// The type and the value of an argument, without the attributes between them. The value is a name or a constant
/// expression.
pub(super) fn without_attributes(line: &str, argument: &[&str]) -> Option<String> {
    let mut cursor = Cursor::new(argument);
    types::parse(&mut cursor)?;
    let of = spelling(line, &argument[..cursor.at])?;

    let expression = argument
        .iter()
        .position(|token| matches!(*token, "getelementptr" | "bitcast" | "inttoptr"));
    let value = spelling(line, &argument[expression.unwrap_or(argument.len() - 1)..])?;
    Some(format!("{of} {value}"))
}

/// Gives `memcpy` for each of `@memcpy`, `@llvm.memcpy.p0.p0.i64` and `@__memcpy_chk`.
fn plain_name(callee: &str) -> &str {
    let callee = callee.trim_start_matches('@');
    let name = if callee.starts_with("llvm.") {
        base_name(callee)
    } else {
        callee.trim_matches('_')
    };
    name.trim_end_matches("_chk")
}

impl Instrumenter<'_> {
    /// The integer type that is as wide as a pointer.
    fn word(&self) -> String {
        format!("i{}", 8 * self.types.pointer_bytes)
    }

    /// Emits one report. `address` is a type and a value, and `bytes` is a value.
    fn report(&mut self, address: &str, bytes: &str, access: Access) {
        self.reports += 1;
        let name = format!("%facc.{}", self.reports);
        let word = self.word();
        let access = access as u32;
        let _ = writeln!(self.text, "{name} = ptrtoint {address} to {word}");
        let _ = writeln!(
            self.text,
            "call void @facc_probe_trace({word} {name}, {word} {bytes}, i32 {access})"
        );
    }

    /// Emits a report of a value of this type.
    fn report_value(&mut self, address: &str, of: &Type, access: Access) {
        self.report(address, &self.types.bytes(of).to_string(), access);
    }

    /// Appends a function that runs when the program starts and reports where each global lies.
    fn finish(mut self, globals: &[(&str, Vec<&str>)]) -> String {
        let (byte_pointer, function_pointer) = if self.has_opaque_pointers {
            ("ptr", "ptr")
        } else {
            ("i8*", "void ()*")
        };
        let word = self.word();
        self.text += &format!("declare void @facc_probe_trace({word}, {word}, i32)\n");
        self.text += "@facc.first = internal global i8 0\n";

        self.text += "define internal void @facc.variables() {\n";
        let first = format!("{byte_pointer} @facc.first");
        self.report(&first, "1", Access::Variable);
        for (line, tokens) in globals {
            self.global(line, tokens);
        }
        self.text += "ret void\n}\n";

        self.text += &format!(
            "@facc.load = internal global {function_pointer} @facc.variables, section \".init_array\"\n"
        );
        self.text
    }

    /// Reports a global, if it has one address that belongs to this unit.
    fn global(&mut self, line: &str, tokens: &[&str]) -> Option<()> {
        let keyword = tokens
            .iter()
            .position(|token| matches!(*token, "global" | "constant"))?;
        for token in &tokens[..keyword] {
            if let "external" | "extern_weak" | "appending" | "thread_local" = *token {
                return None;
            }
        }

        // The texts of `__attribute__((annotate))` lie in this section, which no object file gets.
        if tokens.contains(&"\"llvm.metadata\"") {
            return None;
        }

        let mut cursor = Cursor::new(&tokens[keyword + 1..]);
        let of = types::parse(&mut cursor)?;
        let name = tokens[0];
        let address = if self.has_opaque_pointers {
            format!("ptr {name}")
        } else {
            format!("{}* {name}", spelling(line, &cursor.tokens[..cursor.at])?)
        };
        self.report_value(&address, &of, Access::Variable);
        Some(())
    }

    /// Reports the accesses of one instruction, whose tokens start at its opcode.
    fn instruction(&mut self, line: &str, tokens: &[&str]) -> Option<()> {
        match tokens[0] {
            "tail" | "notail" | "musttail" => self.call(line, &tokens[1..]),
            "call" | "invoke" => self.call(line, tokens),
            "load" | "store" => self.transfer(line, tokens),
            _ => None,
        }
    }

    fn transfer(&mut self, line: &str, tokens: &[&str]) -> Option<()> {
        let mut cursor = Cursor::new(&tokens[1..]);
        let is_atomic = cursor.eat("atomic");
        cursor.eat("volatile");
        let moved = types::parse(&mut cursor)?;

        let mut address = *split_at_commas(tokens).get(1)?;
        if is_atomic {
            // An ordering such as `acquire` follows the address.
            address = address.split_last()?.1;
        }
        if self.locals.contains(address.last()?) {
            return None;
        }

        let has_float = self.types.float_bytes(&moved).is_some();
        let access = match (tokens[0], &moved) {
            ("load", Type::Pointer) => Access::LoadPointer,
            ("load", _) if has_float => Access::LoadFloat,
            ("load", _) => Access::LoadInteger,
            (_, Type::Pointer) => Access::StorePointer,
            _ if has_float => Access::StoreAny,
            _ => Access::StoreInteger,
        };
        self.report_value(spelling(line, address)?, &moved, access);
        Some(())
    }

    /// Reports what a call copies or fills, and the structs that it passes by value.
    fn call(&mut self, line: &str, tokens: &[&str]) -> Option<()> {
        let mut cursor = Cursor::new(&tokens[1..]);
        types::parse(&mut cursor)?;
        let callee = plain_name(cursor.next()?);
        let arguments = match cursor.group()? {
            [_, list @ .., _] if !list.is_empty() => split_at_commas(list),
            _ => return None,
        };

        if matches!(callee, "memcpy" | "memmove" | "memset") {
            let bytes = *arguments.get(2)?.last()?;
            let store = if callee == "memset" {
                Access::StoreInteger
            } else {
                let source = without_attributes(line, arguments[1])?;
                self.report(&source, bytes, Access::LoadAny);
                Access::StoreAny
            };
            self.report(&without_attributes(line, arguments[0])?, bytes, store);
        }

        for argument in arguments {
            // The attribute is written `byval(type)`.
            if let Some(at) = argument.iter().position(|token| *token == "byval") {
                let copied = types::parse(&mut Cursor::new(&argument[at + 2..]))?;
                let address = without_attributes(line, argument)?;
                self.report_value(&address, &copied, Access::LoadAny);
            }
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::instrument;

    /// The address, and then the bytes and the number of the `Access`, of each report that `code` gets.
    fn reports(code: &str) -> Vec<String> {
        let ir = format!("define void @f(ptr %p) {{\n%local = alloca i32\n{code}\n}}\n");
        let text = instrument(&ir);
        let function = text.split("\n}\n").next().unwrap();

        let mut found = Vec::new();
        for report in function.split("ptrtoint ptr ").skip(1) {
            let address = report.split(' ').next().unwrap();
            let arguments = report.split_once(", ").unwrap().1.split(')').next();
            found.push(format!("{address} {}", arguments.unwrap()));
        }
        found
    }

    #[test]
    fn strings_and_annotations_are_not_taken_for_code() {
        let text = instrument(
            "@s = constant [6 x i8] c\" ptr  \"\n@note = constant [1 x i8] c\"a\", section \"llvm.metadata\"\n",
        );
        assert!(text.contains("ptrtoint [6 x i8]* @s"), "{text}");
        assert_eq!(text.matches("@note").count(), 1, "{text}");
    }

    #[test]
    fn each_access_is_reported_unless_it_is_to_a_local_variable() {
        let cases: [(&str, &[&str]); 6] = [
            ("%x = load double, ptr %p, align 8", &["%p i64 8, i32 1"]),
            ("store ptr null, ptr %p, align 8", &["%p i64 8, i32 6"]),
            (
                "%x = load atomic i8, ptr %p acquire, align 1",
                &["%p i64 1, i32 0"],
            ),
            (
                "call void @llvm.memcpy.p0.p0.i64(ptr align 4 %p, ptr %q, i64 %n, i1 false)",
                &["%q i64 %n, i32 3", "%p i64 %n, i32 5"],
            ),
            (
                "call void @g(ptr byval([3 x i64]) align 8 %p)",
                &["%p i64 24, i32 3"],
            ),
            ("store i32 1, ptr %local, align 4", &[]),
        ];
        for (code, wanted) in cases {
            assert_eq!(reports(code), wanted, "{code}");
        }
    }
}
