//! Reads operands: registers, symbols, literals and constant expressions.

use super::Lowering;
use crate::ir::llvm::lex::{Cursor, fingerprint};
use crate::ir::llvm::{opcodes, types};
use crate::ir::{Instruction, Kind, Operand, sign_masks};

/// A number that fits in 64 bits.
fn narrow_number(token: &str) -> Option<Operand> {
    // A `float` or `double` that decimals cannot spell exactly is written as the bits of a `double`.
    if let Some(digits) = token.strip_prefix("0x") {
        Some(Operand::Float(u64::from_str_radix(digits, 16).ok()?))
    } else if token.contains('.') {
        Some(Operand::Float(token.parse::<f64>().ok()?.to_bits()))
    } else {
        Some(Operand::Int(token.parse().ok()?))
    }
}

/// Whether the token starts metadata, an `align` or `addrspace` clause, or the number of a member.
fn ends_values(token: &str) -> bool {
    matches!(token.as_bytes(), [b'!' | b'a' | b'0'..=b'9', ..])
}

impl<'s> Lowering<'_, 's> {
    /// Adds the `, type value` pairs that follow to `operands`.
    pub(super) fn further_values(
        &mut self,
        cursor: &mut Cursor<'_, 's>,
        mut operands: Vec<Operand>,
    ) -> Option<Vec<Operand>> {
        while cursor.eat(",") && !ends_values(cursor.peek()) {
            operands.push(self.typed_value(cursor)?);
        }
        Some(operands)
    }

    /// `%a, %b`
    pub(super) fn two_values(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<Vec<Operand>> {
        let first = self.value(cursor)?;
        cursor.expect(",")?;
        Some(vec![first, self.value(cursor)?])
    }

    /// `i32 %a`
    pub(super) fn typed_value(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<Operand> {
        types::parse(cursor)?;
        self.value(cursor)
    }

    /// Reads the next value, after any annotations.
    pub(super) fn value(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<Operand> {
        cursor.skip_annotations();
        let group = cursor.group()?;
        let token = group[0];
        match token.as_bytes()[0] {
            b'%' => Some(Operand::Register(self.register(token))),
            b'@' => self.symbols.get(token).copied(),
            b'0'..=b'9' | b'-' => match narrow_number(token) {
                None => Some(Operand::Literal(fingerprint(group))),
                number => number,
            },
            b'<' => Some(self.vector(group)),
            b'[' | b'{' => Some(self.other_constant(group)),
            _ => self.constant_after(token, cursor),
        }
    }

    /// Reads the rest of a constant that starts with `word`.
    fn constant_after(&mut self, word: &str, cursor: &mut Cursor<'_, 's>) -> Option<Operand> {
        Some(match word {
            "null" | "false" | "zeroinitializer" => Operand::Int(0),
            "true" => Operand::Int(1),
            "undef" | "poison" => Operand::Constant,
            _ if word.starts_with("c\"") => Operand::Literal(fingerprint(&[word])),
            "getelementptr" => {
                let (kind, operands) = self.address(cursor)?;
                cursor.expect(")")?;
                self.add_constant(kind, operands)
            }
            "bitcast" => {
                let parenthesised = cursor.group()?;
                self.typed_value(&mut Cursor::new(&parenthesised[1..]))?
            }
            "splat" => self.vector(cursor.group()?),
            "icmp" => {
                let _predicate = cursor.next()?;
                self.other_constant(cursor.group()?)
            }
            _ if opcodes::is_constant_expression(word) => {
                cursor.skip_annotations();
                self.other_constant(cursor.group()?)
            }
            _ => return None,
        })
    }

    /// A constant vector. A sign mask keeps its lanes, followed by an index as in any other rearrangement.
    fn vector(&mut self, tokens: &[&str]) -> Operand {
        let Some(mut operands) = sign_masks::lanes(tokens) else {
            return self.other_constant(tokens);
        };
        operands.push(Operand::Int(0));
        self.add_constant(Kind::Rearrange, operands)
    }

    /// An aggregate or an expression. If it is made from addresses, all that matters is which those are.
    fn other_constant(&mut self, tokens: &[&str]) -> Operand {
        let addresses = self.symbols_among(tokens);
        if addresses.is_empty() {
            Operand::Literal(fingerprint(tokens))
        } else {
            self.add_constant(Kind::FromAddresses, addresses)
        }
    }

    /// The functions and globals that these tokens name.
    pub(super) fn symbols_among(&self, tokens: &[&str]) -> Vec<Operand> {
        let mut found = Vec::new();
        for token in tokens {
            if let Some(symbol) = self.symbols.get(token) {
                found.push(*symbol);
            }
        }
        found
    }

    /// Makes a constant expression an instruction, so that the analyses need no second form of each operation.
    fn add_constant(&mut self, kind: Kind, operands: Vec<Operand>) -> Operand {
        let register = self.new_register();
        self.constants.push(Instruction {
            result: Some(register),
            kind,
            operands,
            place: None,
        });
        Operand::Register(register)
    }
}
