//! Gives a constant address in a global its members and elements back.
//!
//! clang 14 writes `plan.size` as `getelementptr (%struct.plan, ptr @plan, i32 0, i32 1)`. Later ones write
//! `getelementptr (i8, ptr @plan, i64 4)`, and for the first member only `@plan`. The analyses find a struct's users by its
//! name, and take a single element of an array otherwise than a variable, so both forms must be read alike.

use super::Lowering;
use crate::ir::Operand;
use crate::ir::llvm::lex::Cursor;
use crate::ir::llvm::types::Type;

/// Reads `inbounds (i8, ptr @g, i64 4)`, and gives the global's spelling and the offset.
fn global_and_offset<'s>(cursor: &mut Cursor<'_, 's>) -> Option<(&'s str, u64)> {
    cursor.skip_annotations();
    match cursor.group()? {
        ["(", "i8", ",", "ptr", global, ",", _, offset, ")"] => {
            Some((global, offset.parse().ok()?))
        }
        _ => None,
    }
}

impl<'s> Lowering<'_, 's> {
    /// Reads the address at which a load or a store moves a value of this type.
    pub(super) fn accessed_address(
        &mut self,
        moved: &Type,
        cursor: &mut Cursor<'_, 's>,
    ) -> Option<Operand> {
        let start = cursor.at;
        let address = self.part_of_global(moved, cursor);
        if address.is_some() {
            return address;
        }
        cursor.at = start;
        self.typed_value(cursor)
    }

    /// `None` unless the address is that of a member or an element of a global, and the value fits in that.
    fn part_of_global(&mut self, moved: &Type, cursor: &mut Cursor<'_, 's>) -> Option<Operand> {
        cursor.expect("ptr")?;
        let (spelling, offset) = match cursor.next()? {
            "getelementptr" => global_and_offset(cursor)?,
            spelling => (spelling, 0),
        };
        let whole = self.global_types.get(spelling)?;
        let indices = self.indices_to(whole, offset, self.types.bytes(moved))?;
        self.address_in(spelling, indices)
    }

    /// Reads what follows `getelementptr` in a constant, if that is a member of a global. Takes nothing otherwise.
    pub(super) fn member_of_global(&mut self, cursor: &mut Cursor<'_, 's>) -> Option<Operand> {
        let mut ahead = Cursor::new(cursor.rest());
        let (spelling, mut offset) = global_and_offset(&mut ahead)?;

        let mut indices = Vec::new();
        let mut current = self.global_types.get(spelling)?;
        while offset > 0 {
            let Type::Struct { members, .. } = self.types.resolve(current) else {
                return None;
            };
            let (index, start, part) = self.part_at(current, offset)?;
            indices.push(Operand::Int(index as i64));
            offset -= start;
            current = part;

            // An address in an array stays in it, unless it may just as well be the end of the array before, or lie
            // a little before the next.
            let rival = if offset == 0 {
                index.wrapping_sub(1)
            } else {
                index + 1
            };
            let is_array = |member: &Type| matches!(member, Type::Array(..));
            if is_array(part) && !members.get(rival as usize).is_some_and(is_array) {
                let (element, start, _) = self.part_at(part, offset)?;
                if start != offset {
                    return None;
                }
                indices.push(Operand::Int(element as i64));
                break;
            }
        }

        let address = self.address_in(spelling, indices)?;
        cursor.at += ahead.at;
        Some(address)
    }

    /// `None` if there are no indices.
    fn address_in(&mut self, spelling: &str, indices: Vec<Operand>) -> Option<Operand> {
        indices.first()?;
        let kind = self.descend(self.global_types.get(spelling)?, Operand::Int(0), &indices)?;
        let mut operands = vec![*self.symbols.get(spelling)?, Operand::Int(0)];
        operands.extend(indices);
        Some(self.add_constant(kind, operands))
    }

    /// The way to the smallest part of `whole` that starts at `offset` and has so many bytes or more.
    fn indices_to(&self, whole: &Type, mut offset: u64, bytes: u64) -> Option<Vec<Operand>> {
        let mut indices = Vec::new();
        let mut current = whole;
        while let Some((index, start, part)) = self.part_at(current, offset)
            && offset - start + bytes <= self.types.bytes(part)
        {
            indices.push(Operand::Int(index as i64));
            offset -= start;
            current = part;
        }
        (offset == 0).then_some(indices)
    }

    /// The index, the start and the type of the last member or element that starts at or before `offset`.
    fn part_at<'t>(&'t self, whole: &'t Type, offset: u64) -> Option<(u64, u64, &'t Type)> {
        match self.types.resolve(whole) {
            Type::Array(count, element) => {
                let each = self.types.bytes(element);
                let index = offset.checked_div(each).filter(|index| index < count)?;
                Some((index, index * each, element))
            }
            // A struct without a name is only how clang has laid out an initialiser, such as an array that ends in zeros.
            Type::Struct { members, packed } if matches!(whole, Type::Named(_)) => {
                let start_of = |index| self.types.offset(members, *packed, index);
                let index = (0..members.len()).rfind(|index| start_of(*index) <= offset)?;
                Some((index as u64, start_of(index), &members[index]))
            }
            _ => None,
        }
    }
}
