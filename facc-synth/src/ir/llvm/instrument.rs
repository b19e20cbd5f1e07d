//! Adds a report of every load and store to a unit's IR. `probe/c/trace.c` receives them.

use super::lex::{Cursor, tokens};
use super::types;
use super::types::{Type, Types};
use std::collections::HashSet;
use std::fmt::Write;

/// As in `probe/c/probe.h`.
#[derive(Clone, Copy)]
enum Access {
    LoadInteger,
    LoadFloat,
    LoadPointer,
    LoadAny,
    StoreInteger,
    StoreAny,
    StorePointer,
    Variable,
}

struct Instrumenter<'s> {
    types: Types,
    /// What a pointer to bytes is called.
    byte_pointer: &'static str,
    /// The function's local variables, which are of no interest.
    locals: HashSet<&'s str>,
    text: String,
    reports: usize,
}

pub(crate) fn instrument(ir: &str) -> String {
    let byte_pointer = if ir.contains(" ptr ") || ir.contains("(ptr ") {
        "ptr"
    } else {
        "i8*"
    };
    let types = Types::of(ir);
    let mut all = Instrumenter {
        types,
        byte_pointer,
        locals: HashSet::new(),
        text: String::new(),
        reports: 0,
    };
    let mut variables = Vec::new();
    for line in ir.lines() {
        let found = if line.starts_with('!') {
            Vec::new()
        } else {
            tokens(line)
        };
        match found[..] {
            [name, "=", "type", ..] => {
                all.types.named.extend(
                    types::parse(&mut Cursor::new(&found[3..])).map(|parsed| (name.into(), parsed)),
                );
            }
            [name, "=", ..] if name.starts_with('@') => variables.push((line, found)),
            ["define", ..] => all.locals.clear(),
            [name, "=", "alloca", ..] => drop(all.locals.insert(name)),
            [_, "=", ..] => drop(all.instruction(line, &found[2..])),
            [_, ..] => drop(all.instruction(line, &found)),
            [] => {}
        }
        all.text.extend([line, "\n"]);
    }
    all.text += &format!(
        "declare void @facc_probe_trace(i{0}, i{0}, i32)\n",
        8 * all.types.pointer_bytes
    );
    all.text += "@facc.first = internal global i8 0\n";
    all.text += "define internal void @facc.variables() {\n";
    all.report(
        &format!("{byte_pointer} @facc.first"),
        "1",
        Access::Variable,
    );
    for (line, found) in &variables {
        all.variable(line, found);
    }
    let function = if byte_pointer == "ptr" {
        "ptr"
    } else {
        "void ()*"
    };
    all.text
        + &format!(
            "ret void\n}}\n@facc.load = internal global {function} @facc.variables, section \".init_array\"\n"
        )
}

/// The text from the first of these tokens of `line` to the last.
fn spelling<'s>(line: &'s str, tokens: &[&str]) -> Option<&'s str> {
    let place = |token: &str| token.as_ptr().addr() - line.as_ptr().addr();
    line.get(place(tokens.first()?)..place(tokens.last()?) + tokens.last()?.len())
}

/// The tokens between the commas that are in no brackets.
fn operands<'t, 's>(tokens: &'t [&'s str]) -> Vec<&'t [&'s str]> {
    let (mut cursor, mut start, mut all) = (Cursor::new(tokens), 0, Vec::new());
    while let Some(group) = cursor.group() {
        if group == [","] {
            all.push(&tokens[start..cursor.at - 1]);
            start = cursor.at;
        }
    }
    all.push(&tokens[start..]);
    all
}

impl Instrumenter<'_> {
    fn report(&mut self, address: &str, bytes: &str, access: Access) {
        self.reports += 1;
        let (name, word) = (
            format!("%facc.{}", self.reports),
            format!("i{}", 8 * self.types.pointer_bytes),
        );
        let _ = writeln!(self.text, "{name} = ptrtoint {address} to {word}");
        let _ = writeln!(
            self.text,
            "call void @facc_probe_trace({word} {name}, {word} {bytes}, i32 {})",
            access as u32
        );
    }

    fn variable(&mut self, line: &str, found: &[&str]) -> Option<()> {
        let keyword = found
            .iter()
            .position(|token| matches!(*token, "global" | "constant"))?;
        let is_foreign = |token: &&str| {
            matches!(
                *token,
                "external" | "extern_weak" | "appending" | "thread_local"
            )
        };
        let mut cursor = Cursor::new(&found[keyword + 1..]);
        let parsed =
            types::parse(&mut cursor).filter(|_| !found[..keyword].iter().any(is_foreign))?;
        let pointer = match self.byte_pointer {
            "ptr" => "ptr".to_owned(),
            _ => format!("{}*", spelling(line, &cursor.tokens[..cursor.at])?),
        };
        self.report(
            &format!("{pointer} {}", found[0]),
            &self.types.bytes(&parsed).to_string(),
            Access::Variable,
        );
        Some(())
    }

    fn instruction(&mut self, line: &str, found: &[&str]) -> Option<()> {
        if matches!(found[0], "tail" | "notail" | "musttail") {
            return self.call(line, &found[1..]);
        }
        if matches!(found[0], "call" | "invoke") {
            return self.call(line, found);
        }
        let is_load = Some(found[0] == "load").filter(|is_load| *is_load || found[0] == "store")?;
        let mut cursor = Cursor::new(&found[1..]);
        let is_atomic = cursor.eat("atomic");
        cursor.eat("volatile");
        let parsed = types::parse(&mut cursor)?;
        let mut address = *operands(found).get(1)?;
        if is_atomic {
            address = address.split_last()?.1;
        }
        let access = match (&parsed, self.types.float_bytes(&parsed).is_some(), is_load) {
            (Type::Pointer, _, true) => Access::LoadPointer,
            (Type::Pointer, _, false) => Access::StorePointer,
            (_, true, true) => Access::LoadFloat,
            (_, true, false) => Access::StoreAny,
            (_, false, true) => Access::LoadInteger,
            (_, false, false) => Access::StoreInteger,
        };
        if !self.locals.contains(address.last()?) {
            self.report(
                spelling(line, address)?,
                &self.types.bytes(&parsed).to_string(),
                access,
            );
        }
        Some(())
    }

    /// Copies, fills, and structs that are passed by value.
    fn call(&mut self, line: &str, found: &[&str]) -> Option<()> {
        let mut cursor = Cursor::new(&found[1..]);
        types::parse(&mut cursor)?;
        let callee = cursor.next()?.trim_start_matches('@');
        let list = cursor.group().filter(|list| list.len() > 2)?;
        let arguments = operands(&list[1..list.len() - 1]);
        // An argument is its type, some attributes, and a name or a constant expression.
        let typed = |argument: &[&str]| {
            let mut cursor = Cursor::new(argument);
            types::parse(&mut cursor)?;
            let start = argument
                .iter()
                .position(|token| matches!(*token, "getelementptr" | "bitcast" | "inttoptr"));
            let value = spelling(line, &argument[start.unwrap_or(argument.len() - 1)..])?;
            Some(format!(
                "{} {value}",
                spelling(line, &argument[..cursor.at])?
            ))
        };
        let name = callee
            .strip_prefix("llvm.")
            .map_or(callee.trim_matches('_'), |rest| {
                rest.split('.').next().unwrap_or(rest)
            });
        let name = name.trim_end_matches("_chk");
        if matches!(name, "memcpy" | "memmove" | "memset") {
            let bytes = *arguments.get(2)?.last()?;
            if name != "memset" {
                self.report(&typed(arguments[1])?, bytes, Access::LoadAny);
            }
            self.report(
                &typed(arguments[0])?,
                bytes,
                if name == "memset" {
                    Access::StoreInteger
                } else {
                    Access::StoreAny
                },
            );
        }
        for argument in arguments {
            if let Some(at) = argument.iter().position(|token| *token == "byval") {
                let copied = types::parse(&mut Cursor::new(&argument[at + 2..]))?;
                self.report(
                    &typed(argument)?,
                    &self.types.bytes(&copied).to_string(),
                    Access::LoadAny,
                );
            }
        }
        Some(())
    }
}
