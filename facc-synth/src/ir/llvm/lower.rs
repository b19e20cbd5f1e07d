//! Lowers the text of one function to blocks of instructions. What it cannot read becomes `Opaque`.

use super::lex::{Cursor, fingerprint, tokens};
use super::types::{Type, Types};
use super::{opcodes, types};
use crate::ir::{
    Block, BlockId, Body, Compared, Conversion, Instruction, Kind, Operand, Register, Step,
    Transfer,
};
use std::collections::HashMap;

struct Lowering<'a, 's> {
    types: &'a Types,
    symbols: &'a HashMap<&'s str, Operand>,
    registers: HashMap<&'s str, Register>,
    count: usize,
    labels: HashMap<&'s str, BlockId>,
    /// Constant expressions, as instructions for the start of the function.
    constants: Vec<Instruction>,
    successors: Vec<BlockId>,
}

pub(crate) fn body<'s>(
    header: &[&'s str],
    lines: &[&'s str],
    types: &Types,
    symbols: &HashMap<&'s str, Operand>,
) -> Body {
    let lines = statements(lines);
    let is_label = |line: &[&str]| line.get(1) == Some(&":");
    let first = usize::from(!lines.first().is_some_and(|line| is_label(line)));
    let labels = lines
        .iter()
        .filter(|line| is_label(line))
        .zip(first..)
        .map(|(line, id)| (line[0], id))
        .collect();
    let mut lowering = Lowering {
        types,
        symbols,
        registers: HashMap::new(),
        count: 0,
        labels,
        constants: vec![],
        successors: vec![],
    };
    let mut pointer_parameters = Vec::new();
    for (name, is_pointer) in parameters(header) {
        let register = lowering.register(name);
        pointer_parameters.extend(is_pointer.then_some(register));
    }
    let parameters = lowering.count;
    let mut blocks = vec![Block::default(); first];
    for line in &lines {
        if is_label(line) {
            blocks.push(Block::default());
        } else if let Some(block) = blocks.last_mut() {
            block.instructions.push(lowering.instruction(line));
            block.successors.append(&mut lowering.successors);
        }
    }
    if let Some(entry) = blocks.first_mut() {
        entry.instructions.splice(..0, lowering.constants);
    }
    Body {
        parameters,
        pointer_parameters,
        registers: lowering.count,
        blocks,
        definitions: Vec::new(),
    }
}

/// The tokens of each instruction or label. Cases, clauses and the targets of an `invoke` are on lines of their own.
fn statements<'s>(lines: &[&'s str]) -> Vec<Vec<&'s str>> {
    let mut all: Vec<Vec<&str>> = Vec::new();
    for line in lines {
        let found = tokens(line);
        match all.last_mut() {
            _ if found.is_empty() || found[0].starts_with("#dbg") => {}
            Some(last) if last[0] == "switch" && !last.contains(&"]") => last.extend(found),
            Some(last)
                if ["to", "catch", "cleanup", "filter"].contains(&found[0])
                    && found.get(1) != Some(&":") =>
            {
                last.extend(found)
            }
            _ => all.push(found),
        }
    }
    all
}

/// The name of each, and whether it is a pointer.
fn parameters<'s>(header: &[&'s str]) -> Vec<(&'s str, bool)> {
    let mut cursor = Cursor::new(header);
    while cursor.next().is_some_and(|token| !token.starts_with('@')) {}
    cursor.eat("(");
    let (mut names, mut is_pointer) = (Vec::new(), false);
    while let Some(group) = cursor.group().filter(|group| group[0] != ")") {
        if group[0].starts_with('%') && matches!(cursor.peek(), "," | ")") {
            names.push((group[0], std::mem::take(&mut is_pointer)));
        }
        is_pointer |= matches!(group[0], "*" | "ptr");
    }
    names
}

/// A `float` or `double` that decimals cannot spell exactly is written as the bits of a `double`.
fn number(token: &str) -> Operand {
    let narrow = if let Some(digits) = token.strip_prefix("0x") {
        u64::from_str_radix(digits, 16).ok().map(Operand::Float)
    } else if token.contains('.') {
        token
            .parse()
            .ok()
            .map(|value: f64| Operand::Float(value.to_bits()))
    } else {
        token.parse().ok().map(Operand::Int)
    };
    narrow.unwrap_or_else(|| Operand::Literal(fingerprint(&[token])))
}

impl<'s> Lowering<'_, 's> {
    fn register(&mut self, name: &'s str) -> Register {
        *self.registers.entry(name).or_insert_with(|| {
            self.count += 1;
            self.count - 1
        })
    }

    fn instruction(&mut self, line: &[&'s str]) -> Instruction {
        let mut cursor = Cursor::new(line);
        let result = (line.get(1) == Some(&"=")).then(|| {
            cursor.at = 2;
            self.register(line[0])
        });
        let place = line
            .iter()
            .rposition(|token| *token == "!dbg")
            .and_then(|at| line.get(at + 1)?[1..].parse().ok());
        let opcode = cursor.peek();
        let (kind, operands) = self.operation(&mut cursor).unwrap_or_else(|| {
            let names = line
                .iter()
                .filter_map(|token| self.symbols.get(token).copied());
            let registers = line
                .iter()
                .skip(2)
                .filter_map(|token| self.registers.get(token));
            let operands = names
                .chain(registers.map(|register| Operand::Register(*register)))
                .collect();
            let what = match opcode {
                _ if line.contains(&"asm") => "inline assembly".into(),
                "atomicrmw" | "cmpxchg" | "fence" => "an atomic operation".into(),
                _ if line.contains(&"metadata") => "strict floating point".into(),
                _ => format!("the operation `{opcode}`"),
            };
            (Kind::Opaque(what), operands)
        });
        Instruction {
            result,
            kind,
            operands,
            place,
        }
    }

    fn operation(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<(Kind, Vec<Operand>)> {
        let opcode = cursor.next()?;
        Some(match opcode {
            "load" | "store" => self.transfer(opcode, cursor)?,
            "getelementptr" => self.address(cursor)?,
            "alloca" => {
                let bytes = self.types.bytes(&types::parse(cursor)?);
                let count = self.more(cursor, Vec::new())?;
                (
                    Kind::Alloca {
                        bytes: count.is_empty().then_some(bytes),
                    },
                    count,
                )
            }
            "icmp" | "fcmp" => self.compare(opcode, cursor)?,
            "freeze" => (Kind::Copy, vec![self.typed(cursor)?]),
            "extractvalue" | "insertvalue" | "extractelement" | "insertelement"
            | "shufflevector" | "select" => {
                let first = vec![self.typed(cursor)?];
                let mut operands = self.more(cursor, first)?;
                // The numbers of a struct's members have no type.
                while let Ok(member) = cursor.peek().parse() {
                    operands.push(Operand::Int(member));
                    cursor.next();
                    cursor.eat(",");
                }
                (
                    if opcode == "select" {
                        Kind::Select
                    } else {
                        Kind::Rearrange
                    },
                    operands,
                )
            }
            "phi" => self.phi(cursor)?,
            "tail" | "notail" | "musttail" => self.operation(cursor)?,
            "call" if !cursor.tokens.contains(&"asm") => self.call(cursor)?,
            "invoke" if !cursor.tokens.contains(&"asm") => {
                let call = self.call(cursor)?;
                for target in cursor.tokens[cursor.at..]
                    .windows(2)
                    .filter(|pair| pair[0] == "label")
                {
                    self.successors.push(*self.labels.get(&target[1][1..])?);
                }
                call
            }
            "landingpad" => (Kind::Rearrange, vec![Operand::Constant]),
            "br" | "switch" => self.jump(opcode, cursor)?,
            "ret" if cursor.peek() == "void" && cursor.tokens.get(cursor.at + 1) != Some(&"(") => {
                (Kind::Return, vec![])
            }
            "ret" => (Kind::Return, vec![self.typed(cursor)?]),
            "unreachable" | "resume" => (Kind::Unreachable, vec![]),
            _ => match opcodes::conversion(opcode) {
                Some(conversion) => self.convert(conversion, cursor)?,
                None => self.arithmetic(opcode, cursor)?,
            },
        })
    }

    fn transfer(
        &mut self,
        opcode: &str,
        cursor: &mut Cursor<'_, 's>,
    ) -> Option<(Kind, Vec<Operand>)> {
        let atomic = cursor.eat("atomic");
        let volatile = cursor.eat("volatile");
        let moved = types::parse(cursor)?;
        let mut operands = if opcode == "store" {
            vec![self.value(cursor)?]
        } else {
            Vec::new()
        };
        cursor.expect(",")?;
        operands.push(self.typed(cursor)?);

        let align = cursor.tokens[cursor.at..]
            .iter()
            .skip_while(|token| **token != "align")
            .nth(1);
        let transfer = Transfer {
            bytes: self.types.bytes(&moved),
            align: align?.parse().ok()?,
            pointer: self.types.has_pointers(&moved, false),
            wide: self.types.has_pointers(&moved, true),
            float: self.types.float_bytes(&moved),
            volatile,
            atomic,
            member: None,
        };
        Some((
            if opcode == "store" {
                Kind::Store(transfer)
            } else {
                Kind::Load(transfer)
            },
            operands,
        ))
    }

    fn arithmetic(
        &mut self,
        opcode: &str,
        cursor: &mut Cursor<'_, 's>,
    ) -> Option<(Kind, Vec<Operand>)> {
        let of = types::parse(cursor)?;
        let (bits, lanes) = (of.bits(), of.lanes());
        let kind = match opcodes::float_operation(opcode) {
            Some(operation) => Kind::Float {
                operation,
                bits,
                lanes,
            },
            None => Kind::Integer {
                operation: opcodes::integer_operation(opcode)?,
                bits,
                lanes,
            },
        };
        let operands = if opcode == "fneg" {
            vec![self.value(cursor)?]
        } else {
            self.pair(cursor)?
        };
        Some((kind, operands))
    }

    fn compare(
        &mut self,
        opcode: &str,
        cursor: &mut Cursor<'_, 's>,
    ) -> Option<(Kind, Vec<Operand>)> {
        cursor.skip_annotations();
        let name = cursor.next()?;
        let compared = match types::parse(cursor)? {
            _ if opcode == "fcmp" => Compared::Floats,
            Type::Pointer => Compared::Pointers,
            _ => Compared::Integers {
                signed: !name.starts_with('u'),
            },
        };
        Some((
            Kind::Compare(opcodes::predicate(name, compared)?, compared),
            self.pair(cursor)?,
        ))
    }

    fn convert(
        &mut self,
        conversion: Conversion,
        cursor: &mut Cursor<'_, 's>,
    ) -> Option<(Kind, Vec<Operand>)> {
        let from = types::parse(cursor)?;
        let operand = self.value(cursor)?;
        cursor.expect("to")?;
        let to = types::parse(cursor)?;
        let kind = match (&from, &to) {
            (Type::Pointer, Type::Pointer) => Kind::Copy,
            _ => Kind::Convert {
                conversion,
                from: from.bits(),
                to: to.bits(),
            },
        };
        Some((kind, vec![operand]))
    }

    fn phi(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<(Kind, Vec<Operand>)> {
        types::parse(cursor)?;
        let (mut blocks, mut operands) = (Vec::new(), Vec::new());
        while cursor.eat("[") {
            operands.push(self.value(cursor)?);
            cursor.expect(",")?;
            // Only the first block may have no label.
            blocks.push(self.labels.get(&cursor.next()?[1..]).copied().unwrap_or(0));
            cursor.expect("]")?;
            cursor.eat(",");
        }
        Some((Kind::Phi(blocks), operands))
    }

    fn jump(&mut self, opcode: &str, cursor: &mut Cursor<'_, 's>) -> Option<(Kind, Vec<Operand>)> {
        let mut operands = Vec::new();
        while !cursor.peek().is_empty() && !cursor.peek().starts_with('!') {
            if cursor.eat("label") {
                self.successors
                    .push(*self.labels.get(&cursor.next()?[1..])?);
            } else if !(cursor.eat(",") || cursor.eat("[") || cursor.eat("]")) {
                operands.push(self.typed(cursor)?);
            }
        }
        Some((
            if opcode == "br" {
                Kind::Branch
            } else {
                Kind::Switch
            },
            operands,
        ))
    }

    fn call(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<(Kind, Vec<Operand>)> {
        types::parse(cursor)?;
        if cursor.peek().starts_with("@llvm.dbg.") {
            return Some((Kind::Rearrange, Vec::new()));
        }
        let mut operands = vec![self.value(cursor)?];
        cursor.expect("(")?;
        while !cursor.eat(")") {
            operands.push(self.typed(cursor)?);
            cursor.eat(",");
        }
        Some((Kind::Call, operands))
    }

    fn address(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<(Kind, Vec<Operand>)> {
        cursor.skip_annotations();
        cursor.eat("(");
        let indexed = types::parse(cursor)?;
        let operands = self.more(cursor, Vec::new())?;
        // The slots of an array of pointers are told apart, since code swaps its buffers through them.
        let slot = |of: &Type, index: Operand| match (of, index) {
            (Type::Pointer, Operand::Int(index @ 0..64)) => {
                Some(Step::Member(index as u64 * self.types.bytes(of)))
            }
            _ => None,
        };
        let mut steps = match *operands.get(1)? {
            Operand::Int(0) => vec![],
            index => vec![slot(&indexed, index).unwrap_or(Step::Anywhere)],
        };
        let (mut current, mut offset, mut scales) = (&indexed, 0, vec![self.types.bytes(&indexed)]);
        // The last member of a struct may be longer than its type says.
        let mut is_last = false;
        for (depth, index) in operands[2..].iter().enumerate() {
            match (self.types.resolve(current), index) {
                (Type::Struct { members, packed }, &Operand::Int(index)) => {
                    let index = usize::try_from(index).ok()?;
                    let distance = self.types.offset(members, *packed, index);
                    steps.push(Step::Member(distance));
                    offset += distance;
                    scales.push(0);
                    is_last = (depth == 0 || is_last) && index + 1 == members.len();
                    current = members.get(index)?;
                }
                (Type::Array(count, element) | Type::Vector(count, element), _) => {
                    let bytes = if *count <= 1 || is_last {
                        u64::MAX
                    } else {
                        self.types.bytes(current)
                    };
                    steps.push(slot(element, *index).unwrap_or(Step::Element(bytes)));
                    scales.push(self.types.bytes(element));
                    current = element;
                }
                _ => return None,
            }
        }
        let record = match &indexed {
            Type::Named(name) if operands.len() > 2 => types::record_name(name).map(str::to_owned),
            _ => None,
        };
        Some((
            Kind::Address {
                steps,
                record,
                offset,
                scales,
            },
            operands,
        ))
    }

    /// Adds the `, type value` pairs that follow.
    fn more(
        &mut self,
        cursor: &mut Cursor<'_, 's>,
        mut operands: Vec<Operand>,
    ) -> Option<Vec<Operand>> {
        while cursor.eat(",")
            && !cursor
                .peek()
                .starts_with(|c: char| c == '!' || c == 'a' || c.is_ascii_digit())
        {
            operands.push(self.typed(cursor)?);
        }
        Some(operands)
    }

    fn pair(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<Vec<Operand>> {
        let first = self.value(cursor)?;
        cursor.expect(",")?;
        Some(vec![first, self.value(cursor)?])
    }

    fn typed(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<Operand> {
        types::parse(cursor)?;
        self.value(cursor)
    }

    /// Reads the next value, after any annotations. `None` at anything that is neither.
    fn value(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<Operand> {
        cursor.skip_annotations();
        let group = cursor.group()?;
        let token = group[0];
        Some(match token.as_bytes()[0] {
            b'%' => Operand::Register(self.register(token)),
            b'@' => *self.symbols.get(token)?,
            b'0'..=b'9' | b'-' => number(token),
            b'[' | b'{' | b'<' => self.mentioned(group),
            _ => match token {
                "null" | "false" | "zeroinitializer" => Operand::Int(0),
                "true" => Operand::Int(1),
                "undef" | "poison" => Operand::Constant,
                _ if token.starts_with("c\"") => Operand::Literal(fingerprint(group)),
                "getelementptr" => {
                    let (kind, operands) = self.address(cursor)?;
                    cursor.expect(")")?;
                    self.constant(kind, operands)
                }
                "bitcast" => {
                    let inner = cursor.group()?;
                    self.typed(&mut Cursor::new(&inner[1..]))?
                }
                "icmp" => {
                    cursor.next()?;
                    self.mentioned(cursor.group()?)
                }
                _ if opcodes::is_constant_expression(token) => {
                    cursor.skip_annotations();
                    self.mentioned(cursor.group()?)
                }
                _ => return None,
            },
        })
    }

    /// Any other constant. Of one that is made from addresses, all that matters is which those are.
    fn mentioned(&mut self, group: &[&str]) -> Operand {
        let operands: Vec<Operand> = group
            .iter()
            .filter_map(|token| self.symbols.get(token).copied())
            .collect();
        if operands.is_empty() {
            return Operand::Literal(fingerprint(group));
        }
        self.constant(Kind::FromAddresses, operands)
    }

    fn constant(&mut self, kind: Kind, operands: Vec<Operand>) -> Operand {
        self.count += 1;
        self.constants.push(Instruction {
            result: Some(self.count - 1),
            kind,
            operands,
            place: None,
        });
        Operand::Register(self.count - 1)
    }
}
