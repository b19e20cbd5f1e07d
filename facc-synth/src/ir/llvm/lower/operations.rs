//! Reads each kind of instruction, from its opcode on.

use super::{Lowering, Operation};
use crate::ir::llvm::lex::Cursor;
use crate::ir::llvm::opcodes;
use crate::ir::llvm::types::{self, Type};
use crate::ir::{BlockId, Compared, Conversion, Kind, Operand, Transfer};

impl<'s> Lowering<'_, 's> {
    pub(super) fn operation(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<Operation> {
        let opcode = cursor.next()?;
        match opcode {
            "load" | "store" => self.transfer(opcode, cursor),
            "getelementptr" => self.address(cursor),
            "alloca" => self.alloca(cursor),
            "icmp" | "fcmp" => self.compare(opcode, cursor),
            "freeze" => Some((Kind::Copy, vec![self.typed_value(cursor)?])),
            "select" => Some((Kind::Select, self.values_and_indices(cursor)?)),
            "extractvalue" | "insertvalue" | "extractelement" | "insertelement"
            | "shufflevector" => Some((Kind::Rearrange, self.values_and_indices(cursor)?)),
            "phi" => self.phi(cursor),
            "tail" | "notail" | "musttail" => self.operation(cursor),
            "call" | "invoke" if cursor.tokens.contains(&"asm") => None,
            "call" => self.call(cursor),
            "invoke" => self.invoke(cursor),
            "landingpad" => Some((Kind::Rearrange, vec![Operand::Constant])),
            "br" => Some((Kind::Branch, self.jump(cursor)?)),
            "switch" => Some((Kind::Switch, self.jump(cursor)?)),
            "ret" => self.ret(cursor),
            "unreachable" | "resume" => Some((Kind::Unreachable, Vec::new())),
            _ => match opcodes::conversion(opcode) {
                Some(conversion) => self.convert(conversion, cursor),
                None => self.arithmetic(opcode, cursor),
            },
        }
    }

    /// `load float, ptr %p, align 4` or `store float %x, ptr %p, align 4`
    fn transfer(&mut self, opcode: &str, cursor: &mut Cursor<'_, 's>) -> Option<Operation> {
        let is_store = opcode == "store";
        let atomic = cursor.eat("atomic");
        let volatile = cursor.eat("volatile");
        let moved = types::parse(cursor)?;

        let mut operands = Vec::with_capacity(2);
        if is_store {
            operands.push(self.value(&moved, cursor)?);
        }
        cursor.expect(",")?;
        operands.push(self.accessed_address(&moved, cursor)?);
        while cursor.next()? != "align" {}

        let transfer = Transfer {
            bytes: self.types.bytes(&moved),
            lane_bits: moved.bits(),
            align: cursor.next()?.parse().ok()?,
            pointer: self.types.has_pointers(&moved),
            wide: self.types.can_hold_pointer(&moved),
            float: self.types.float_bytes(&moved),
            volatile,
            atomic,
            member: None,
        };
        if is_store {
            Some((Kind::Store(transfer), operands))
        } else {
            Some((Kind::Load(transfer), operands))
        }
    }

    /// `alloca float, align 4` or `alloca float, i64 %count, align 4`
    fn alloca(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<Operation> {
        let element = types::parse(cursor)?;
        let count = self.further_values(cursor, Vec::new())?;
        let bytes = if count.is_empty() {
            Some(self.types.bytes(&element))
        } else {
            None
        };
        Some((Kind::Alloca { bytes }, count))
    }

    /// The operands of `insertvalue { float, float } %z, float %x, 1`. The numbers of members have no type.
    fn values_and_indices(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<Vec<Operand>> {
        let first = self.typed_value(cursor)?;
        let mut operands = self.further_values(cursor, vec![first])?;
        while let Ok(member) = cursor.peek().parse() {
            operands.push(Operand::Int(member));
            cursor.next();
            cursor.eat(",");
        }
        Some(operands)
    }

    /// `add nsw i32 %a, %b`
    fn arithmetic(&mut self, opcode: &str, cursor: &mut Cursor<'_, 's>) -> Option<Operation> {
        let of = types::parse(cursor)?;
        let kind = match opcodes::float_operation(opcode) {
            Some(operation) => Kind::Float {
                operation,
                bits: of.bits(),
                lanes: of.lanes(),
            },
            None => Kind::Integer {
                operation: opcodes::integer_operation(opcode)?,
                bits: of.bits(),
                lanes: of.lanes(),
            },
        };

        if opcode == "fneg" {
            Some((kind, vec![self.value(&of, cursor)?]))
        } else {
            Some((kind, self.two_values(&of, cursor)?))
        }
    }

    /// `icmp slt i32 %a, %b`
    fn compare(&mut self, opcode: &str, cursor: &mut Cursor<'_, 's>) -> Option<Operation> {
        cursor.skip_annotations();
        let name = cursor.next()?;
        let of = types::parse(cursor)?;
        let compared = match of {
            _ if opcode == "fcmp" => Compared::Floats,
            Type::Pointer => Compared::Pointers,
            _ => Compared::Integers {
                signed: !name.starts_with('u'),
            },
        };

        let predicate = opcodes::predicate(name, compared)?;
        Some((
            Kind::Compare(predicate, compared),
            self.two_values(&of, cursor)?,
        ))
    }

    /// `sext i32 %a to i64`
    fn convert(
        &mut self,
        conversion: Conversion,
        cursor: &mut Cursor<'_, 's>,
    ) -> Option<Operation> {
        let from = types::parse(cursor)?;
        let operand = self.value(&from, cursor)?;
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

    /// The block that a token such as `%for.body` names.
    fn block(&self, token: &str) -> Option<BlockId> {
        self.labels.get(&token[1..]).copied()
    }

    /// `phi i32 [ 0, %entry ], [ %next, %loop ]`
    fn phi(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<Operation> {
        let of = types::parse(cursor)?;
        let mut blocks = Vec::new();
        let mut operands = Vec::new();
        while cursor.eat("[") {
            operands.push(self.value(&of, cursor)?);
            cursor.expect(",")?;
            // Only the first block may have no label.
            blocks.push(self.block(cursor.next()?).unwrap_or(0));
            cursor.expect("]")?;
            cursor.eat(",");
        }
        Some((Kind::Phi(blocks), operands))
    }

    /// Notes the targets of `br i1 %c, label %a, label %b` or of a `switch`, and returns its operands.
    fn jump(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<Vec<Operand>> {
        let mut operands = Vec::new();
        loop {
            match cursor.peek() {
                "label" => {
                    cursor.next();
                    self.successors.push(self.block(cursor.next()?)?);
                }
                "," | "[" | "]" => cursor.at += 1,
                token if token.is_empty() || token.starts_with('!') => return Some(operands),
                _ => operands.push(self.typed_value(cursor)?),
            }
        }
    }

    fn ret(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<Operation> {
        match cursor.rest() {
            // The type of a pointer to a function may start with `void`.
            ["void", "(", ..] => {}
            ["void", ..] => return Some((Kind::Return, Vec::new())),
            _ => {}
        }
        Some((Kind::Return, vec![self.typed_value(cursor)?]))
    }

    /// `call float @f(ptr %p, i32 1)`
    fn call(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<Operation> {
        types::parse(cursor)?;
        // A note for debuggers does nothing.
        if cursor.peek().starts_with("@llvm.dbg.") {
            return Some((Kind::Rearrange, Vec::new()));
        }

        // The address of a member with `__attribute__((annotate))` goes through this, and comes back unchanged.
        if cursor.peek().starts_with("@llvm.ptr.annotation") {
            cursor.next();
            cursor.expect("(")?;
            let address = self.typed_value(cursor)?;
            while !cursor.eat(")") {
                cursor.expect(",")?;
                self.typed_value(cursor)?;
            }
            return Some((Kind::Copy, vec![address]));
        }

        let tests_class = cursor.peek().starts_with("@llvm.is.fpclass.");
        let mut operands = vec![self.value(&Type::Pointer, cursor)?];
        cursor.expect("(")?;
        while !cursor.eat(")") {
            operands.push(self.typed_value(cursor)?);
            cursor.eat(",");
        }

        // Older clangs write `isnan(x)` as a comparison of `x` with itself, which is the form that the analyses know.
        if tests_class
            && let [_, number, Operand::Int(classes)] = operands[..]
            && let Some(predicate) = opcodes::nan_test(classes)
        {
            return Some((Kind::Compare(predicate, Compared::Floats), vec![number; 2]));
        }
        Some((Kind::Call, operands))
    }

    /// `invoke void @f() to label %next unwind label %cleanup`
    fn invoke(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<Operation> {
        let call = self.call(cursor)?;
        for pair in cursor.rest().windows(2) {
            if let ["label", target] = pair {
                self.successors.push(self.block(target)?);
            }
        }
        Some(call)
    }
}
