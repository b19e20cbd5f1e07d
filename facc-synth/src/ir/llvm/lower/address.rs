//! Reads `getelementptr`, which computes the address of a member or an element.
//!
//! In `getelementptr %struct.plan, ptr %p, i64 %i, i32 2, i64 %k`, the first index steps over whole plans, and each
//! further one goes a level deeper into the type. That address is `&p[i].third_member[k]`.

use super::{Lowering, Operation};
use crate::ir::llvm::lex::Cursor;
use crate::ir::llvm::types::{self, Type};
use crate::ir::{Kind, Operand, Step};

impl<'s> Lowering<'_, 's> {
    pub(super) fn address(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<Operation> {
        cursor.skip_annotations();
        // As a constant expression, it has its operands in parentheses.
        cursor.eat("(");
        let indexed = types::parse(cursor)?;
        let operands = self.further_values(cursor, Vec::new())?;

        let [_base, first, inner @ ..] = &operands[..] else {
            return None;
        };
        Some((self.descend(&indexed, *first, inner)?, operands))
    }

    /// Follows the indices into the type.
    pub(super) fn descend(
        &self,
        indexed: &Type,
        first: Operand,
        inner: &[Operand],
    ) -> Option<Kind> {
        let mut steps = Vec::new();
        if first != Operand::Int(0) {
            steps.push(self.pointer_slot(indexed, first).unwrap_or(Step::Anywhere));
        }
        let mut offset = 0;
        let mut scales = vec![self.types.bytes(indexed)];

        let mut current = indexed;
        let mut ends_struct = false;
        for (depth, &index) in inner.iter().enumerate() {
            match (self.types.resolve(current), index) {
                (Type::Struct { members, packed }, Operand::Int(index)) => {
                    let index = usize::try_from(index).ok()?;
                    let distance = self.types.offset(members, *packed, index);
                    steps.push(Step::Member(distance));
                    offset += distance;
                    scales.push(0);
                    ends_struct = (depth == 0 || ends_struct) && index + 1 == members.len();
                    current = members.get(index)?;
                }
                (Type::Array(count, element) | Type::Vector(count, element), _) => {
                    // C code often allocates more for an array at the end of a struct than its type says.
                    let bytes = if *count <= 1 || ends_struct {
                        u64::MAX
                    } else {
                        self.types.bytes(current)
                    };
                    let slot = self.pointer_slot(element, index);
                    steps.push(slot.unwrap_or(Step::Element(bytes)));
                    scales.push(self.types.bytes(element));
                    current = element;
                }
                _ => return None,
            }
        }

        let record = match indexed {
            Type::Named(name) if !inner.is_empty() => types::record_name(name).map(str::to_owned),
            _ => None,
        };
        Some(Kind::Address {
            steps,
            record,
            offset,
            scales,
        })
    }

    /// The step to a constant index in an array of pointers. Its slots are told apart like members, since code swaps
    /// its buffers through them.
    fn pointer_slot(&self, element: &Type, index: Operand) -> Option<Step> {
        match (element, index) {
            (Type::Pointer, Operand::Int(index @ 0..64)) => {
                Some(Step::Member(index as u64 * self.types.bytes(element)))
            }
            _ => None,
        }
    }
}
