//! Lowers the text of one function to blocks of instructions.
//!
//! Each parsing function returns `None` at anything that it does not know, and the instruction then becomes
//! `Kind::Opaque`. This module finds the blocks, `operations` reads the instructions, `address` reads
//! `getelementptr`, `globals` reads constant addresses, and `values` reads operands.

mod address;
mod globals;
mod operations;
mod values;

use super::lex::{Cursor, tokens};
use super::types::{Type, Types};
use super::unit::{Definition, Unit};
use crate::ir::{Block, BlockId, Body, Instruction, Kind, Operand, Register};
use std::collections::HashMap;

/// An instruction's kind and its operands.
type Operation = (Kind, Vec<Operand>);

struct Lowering<'a, 's> {
    types: &'a Types,
    symbols: &'a HashMap<&'s str, Operand>,
    global_types: &'a HashMap<&'s str, Type>,
    labels: HashMap<&'s str, BlockId>,
    registers: HashMap<&'s str, Register>,
    /// How many registers there are, counting those of `constants`, which have no names.
    register_count: usize,
    /// The constant expressions, as instructions for the start of the function.
    constants: Vec<Instruction>,
    /// The targets of the instruction that is being read.
    successors: Vec<BlockId>,
}

struct Parameter<'s> {
    name: &'s str,
    is_pointer: bool,
}

/// The body of a function, with its local variables still in memory.
pub(super) fn body<'s>(definition: &Definition<'s>, unit: &Unit<'s>) -> Body {
    let statements = statements(&definition.lines);
    let mut body = Body::default();
    // Only the first block may have no label.
    if !statements.first().is_some_and(|first| is_label(first)) {
        body.blocks.push(Block::default());
    }

    let mut lowering = Lowering {
        types: &unit.types,
        symbols: &unit.symbols,
        global_types: &unit.global_types,
        labels: labels(&statements, body.blocks.len()),
        registers: HashMap::new(),
        register_count: 0,
        constants: Vec::new(),
        successors: Vec::new(),
    };
    for parameter in parameters(&definition.header) {
        let register = lowering.register(parameter.name);
        if parameter.is_pointer {
            body.pointer_parameters.push(register);
        }
    }
    body.parameters = lowering.register_count;

    for statement in &statements {
        if is_label(statement) {
            body.blocks.push(Block::default());
        } else if let Some(block) = body.blocks.last_mut() {
            block.instructions.push(lowering.instruction(statement));
            block.successors.append(&mut lowering.successors);
        }
    }

    body.blocks[0].instructions.splice(..0, lowering.constants);
    body.registers = lowering.register_count;
    body
}

fn is_label(statement: &[&str]) -> bool {
    matches!(statement, [_, ":", ..])
}

/// Numbers the labels in order, from `first` on.
fn labels<'s>(statements: &[Vec<&'s str>], first: BlockId) -> HashMap<&'s str, BlockId> {
    let mut labels = HashMap::new();
    let mut next = first;
    for statement in statements {
        if is_label(statement) {
            labels.insert(statement[0], next);
            next += 1;
        }
    }
    labels
}

/// The tokens of each instruction or label.
fn statements<'s>(lines: &[&'s str]) -> Vec<Vec<&'s str>> {
    let mut all: Vec<Vec<&str>> = Vec::new();
    for line in lines {
        let line = tokens(line);
        if line.is_empty() || line[0].starts_with("#dbg") {
            continue;
        }
        match all.last_mut() {
            Some(last) if continues(last, &line) => last.extend(line),
            _ => all.push(line),
        }
    }
    all
}

/// Whether `line` is part of the statement before it. The cases of a `switch`, the targets of an `invoke` and the
/// clauses of a `landingpad` are on lines of their own.
fn continues(statement: &[&str], line: &[&str]) -> bool {
    let is_open_switch = statement[0] == "switch" && !statement.contains(&"]");
    is_open_switch || matches!(line[0], "to" | "catch" | "cleanup" | "filter") && !is_label(line)
}

/// The parameters in a line such as `define void @f(ptr noundef %z, i32 %n) {`.
fn parameters<'s>(header: &[&'s str]) -> Vec<Parameter<'s>> {
    let mut cursor = Cursor::new(header);
    while let Some(token) = cursor.next() {
        if token.starts_with('@') {
            break;
        }
    }
    cursor.eat("(");

    let mut found = Vec::new();
    let mut is_pointer = false;
    while let Some(&[token, ..]) = cursor.group() {
        match token {
            ")" => break,
            "*" | "ptr" => is_pointer = true,
            // The names of types start with `%` too, but a parameter's name comes last.
            name if name.starts_with('%') && matches!(cursor.peek(), "," | ")") => {
                found.push(Parameter { name, is_pointer });
                is_pointer = false;
            }
            _ => {}
        }
    }
    found
}

/// The number in `!dbg !12`.
fn debug_location(statement: &[&str]) -> Option<u32> {
    let marker = statement.iter().rposition(|token| *token == "!dbg")?;
    statement.get(marker + 1)?[1..].parse().ok()
}

impl<'s> Lowering<'_, 's> {
    fn new_register(&mut self) -> Register {
        self.register_count += 1;
        self.register_count - 1
    }

    /// The register of this name. Registers are numbered in the order of their first mention.
    fn register(&mut self, name: &'s str) -> Register {
        let register = *self.registers.entry(name).or_insert(self.register_count);
        if register == self.register_count {
            self.register_count += 1;
        }
        register
    }

    fn instruction(&mut self, statement: &[&'s str]) -> Instruction {
        let mut cursor = Cursor::new(statement);
        let mut result = None;
        if let [name, "=", ..] = *statement {
            result = Some(self.register(name));
            cursor.at = 2;
        }

        let opcode = cursor.peek();
        let (kind, operands) = match self.operation(&mut cursor) {
            Some(operation) => operation,
            None => self.opaque(opcode, statement),
        };
        Instruction {
            result,
            kind,
            operands,
            place: debug_location(statement),
        }
    }

    /// An instruction that could not be read. It keeps all that it mentions as operands, so that the analyses see
    /// those values escape.
    fn opaque(&self, opcode: &str, statement: &[&'s str]) -> Operation {
        let mut operands = self.symbols_among(statement);
        for token in statement.iter().skip(2) {
            if let Some(register) = self.registers.get(token) {
                operands.push(Operand::Register(*register));
            }
        }

        let what = if statement.contains(&"asm") {
            "inline assembly".into()
        } else if matches!(opcode, "atomicrmw" | "cmpxchg" | "fence") {
            "an atomic operation".into()
        } else if statement.contains(&"metadata") {
            "strict floating point".into()
        } else {
            format!("the operation `{opcode}`")
        };
        (Kind::Opaque(what), operands)
    }
}
