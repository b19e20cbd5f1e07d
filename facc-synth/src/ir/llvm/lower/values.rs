//! Reads operands: registers, symbols, literals and constant expressions.

use super::Lowering;
use crate::ir::llvm::lex::{Cursor, fingerprint};
use crate::ir::llvm::types::{self, Type};
use crate::ir::llvm::{floats, opcodes};
use crate::ir::{Instruction, Kind, Operand, sign_masks};

/// Reads the rest of a float that starts with `token`.
fn float(token: &str, bits: u64, cursor: &mut Cursor) -> Option<Operand> {
    if let Some(value) = floats::value(token, bits) {
        return Some(Operand::Float(value.to_bits()));
    }

    // The same digits are another number in another type. A NaN's payload follows in parentheses.
    let width = bits.to_string();
    let mut spelling = vec![width.as_str(), token];
    if token.ends_with("nan") && cursor.peek() == "(" {
        spelling.extend(cursor.group()?);
    }
    Some(Operand::Literal(fingerprint(&spelling)))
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
    pub(super) fn two_values(
        &mut self,
        of: &Type,
        cursor: &mut Cursor<'_, 's>,
    ) -> Option<Vec<Operand>> {
        let first = self.value(of, cursor)?;
        cursor.expect(",")?;
        Some(vec![first, self.value(of, cursor)?])
    }

    /// `i32 %a`
    pub(super) fn typed_value(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<Operand> {
        let of = types::parse(cursor)?;
        self.value(&of, cursor)
    }

    /// Reads the next value, after any annotations.
    pub(super) fn value(&mut self, of: &Type, cursor: &mut Cursor<'_, 's>) -> Option<Operand> {
        cursor.skip_annotations();
        let group = cursor.group()?;
        let token = group[0];
        if let Type::Float { bits } = *of
            && floats::is_constant(token)
        {
            return float(token, bits, cursor);
        }

        match token.as_bytes()[0] {
            b'%' => Some(Operand::Register(self.register(token))),
            b'@' => self.symbols.get(token).copied(),
            b'0'..=b'9' | b'-' => match token.parse() {
                Ok(number) => Some(Operand::Int(number)),
                Err(_) => Some(Operand::Literal(fingerprint(group))),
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
                if let Some(member) = self.member_of_global(cursor) {
                    return Some(member);
                }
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
    pub(super) fn add_constant(&mut self, kind: Kind, operands: Vec<Operand>) -> Operand {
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
