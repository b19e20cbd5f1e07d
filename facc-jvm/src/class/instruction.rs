//! Decodes bytecode. Opcodes that differ only in a type or a small operand become one [`Operation`].

use super::bytes::Reader;
use super::{Damage, Parsed};
use crate::kernel::{Binary, Comparison, Element, Operand, Type};

#[derive(Clone, Debug)]
pub struct Instruction {
    pub offset: usize,
    pub operation: Operation,
}

/// A `u16` is an index into the constant pool, and a `usize` is a local's index or a jump's target.
#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    Nothing,
    Null,
    Number(Operand),
    Literal(u16),
    Load(usize),
    Store(usize),
    Increment(usize, i32),
    LoadElement,
    StoreElement,
    /// Drops so many words.
    Pop(usize),
    /// Copies the top `words`, and puts the copy under `below` more.
    Duplicate {
        words: usize,
        below: usize,
    },
    Swap,
    Binary(Binary),
    Negate,
    Convert(Type),
    Narrow(Element),
    /// Pushes -1, 0 or 1, and this number if the two are unordered.
    Order(i32),
    Branch(Test, usize),
    Goto(usize),
    Switch(Vec<(i32, usize)>, usize),
    Return {
        has_value: bool,
    },
    GetStatic(u16),
    PutStatic(u16),
    GetField(u16),
    PutField(u16),
    Invoke(Dispatch, u16),
    InvokeDynamic(u16),
    New(u16),
    NewArray(Element),
    NewObjectArray(u16),
    NewNestedArray(u16, u8),
    Length,
    Throw,
    Cast(u16),
    InstanceOf(u16),
    Lock,
    /// `jsr` or `ret`, which no compiler has written since Java 6.
    Subroutine,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Test {
    WithZero(Comparison),
    OfTwo(Comparison),
    /// Whether two references are the same, or with `false`, whether they differ.
    Same(bool),
    Null(bool),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dispatch {
    Static,
    Special,
    Virtual,
}

const INVALID: Damage = Damage::Invalid("it has an invalid instruction");

const COMPARISONS: [Comparison; 6] = {
    use Comparison::*;
    [Equal, NotEqual, Less, GreaterOrEqual, Greater, LessOrEqual]
};
const ARITHMETIC: [Binary; 5] = {
    use Binary::*;
    [Add, Subtract, Multiply, Divide, Remainder]
};
const BITWISE: [Binary; 6] = {
    use Binary::*;
    [ShiftLeft, ShiftRight, ShiftRightUnsigned, And, Or, Xor]
};
const CONVERSIONS: [Type; 12] = {
    use Type::*;
    [
        Long, Float, Double, Int, Float, Double, Int, Long, Double, Int, Long, Float,
    ]
};
const ARRAY_TYPES: [Element; 8] = {
    use Element::*;
    [Boolean, Char, Float, Double, Byte, Short, Int, Long]
};

pub fn decode(code: &[u8]) -> Parsed<Vec<Instruction>> {
    let mut reader = Reader::new(code);
    let mut instructions = Vec::new();
    while !reader.is_done() {
        let offset = reader.at;
        let operation = decode_one(&mut reader)?;
        instructions.push(Instruction { offset, operation });
    }
    Ok(instructions)
}

fn decode_one(reader: &mut Reader) -> Parsed<Operation> {
    use Operation::*;

    let offset = reader.at;
    let opcode = usize::from(reader.u8()?);
    let near = |reader: &mut Reader| target(offset, (reader.u16()? as i16).into());

    Ok(match opcode {
        0 => Nothing,
        1 => Null,
        2..=8 => Number(Operand::int(opcode as i32 - 3)),
        9..=10 => Number(Operand::long(opcode as i64 - 9)),
        11..=13 => Number(Operand::floating(Type::Float, (opcode - 11) as f64)),
        14..=15 => Number(Operand::floating(Type::Double, (opcode - 14) as f64)),
        16 => Number(Operand::int((reader.u8()? as i8).into())),
        17 => Number(Operand::int((reader.u16()? as i16).into())),
        18 => Literal(reader.u8()?.into()),
        19..=20 => Literal(reader.u16()?),

        21..=25 => Load(reader.u8()?.into()),
        26..=45 => Load((opcode - 26) % 4),
        46..=53 => LoadElement,
        54..=58 => Store(reader.u8()?.into()),
        59..=78 => Store((opcode - 59) % 4),
        79..=86 => StoreElement,
        87..=88 => Pop(opcode - 86),
        89..=94 => Duplicate {
            words: 1 + (opcode - 89) / 3,
            below: (opcode - 89) % 3,
        },
        95 => Swap,

        96..=115 => Binary(ARITHMETIC[(opcode - 96) / 4]),
        116..=119 => Negate,
        120..=131 => Binary(BITWISE[(opcode - 120) / 2]),
        132 => Increment(reader.u8()?.into(), (reader.u8()? as i8).into()),
        133..=144 => Convert(CONVERSIONS[opcode - 133]),
        145..=147 => Narrow([Element::Byte, Element::Char, Element::Short][opcode - 145]),
        148..=152 => Order(if opcode % 2 == 1 { -1 } else { 1 }),

        153..=158 => Branch(Test::WithZero(COMPARISONS[opcode - 153]), near(reader)?),
        159..=164 => Branch(Test::OfTwo(COMPARISONS[opcode - 159]), near(reader)?),
        165..=166 => Branch(Test::Same(opcode == 165), near(reader)?),
        198..=199 => Branch(Test::Null(opcode == 198), near(reader)?),
        167 => Goto(near(reader)?),
        200 => Goto(target(offset, reader.u32()? as i32)?),
        168 => reader.take(2).map(|_| Subroutine)?,
        169 => reader.take(1).map(|_| Subroutine)?,
        201 => reader.take(4).map(|_| Subroutine)?,
        170..=171 => decode_switch(reader, offset, opcode == 170)?,
        172..=177 => Return {
            has_value: opcode != 177,
        },

        178 => GetStatic(reader.u16()?),
        179 => PutStatic(reader.u16()?),
        180 => GetField(reader.u16()?),
        181 => PutField(reader.u16()?),
        182 => Invoke(Dispatch::Virtual, reader.u16()?),
        183 => Invoke(Dispatch::Special, reader.u16()?),
        184 => Invoke(Dispatch::Static, reader.u16()?),
        185 => Invoke(Dispatch::Virtual, (reader.u32()? >> 16) as u16),
        186 => InvokeDynamic((reader.u32()? >> 16) as u16),
        187 => New(reader.u16()?),
        188 => {
            let index = usize::from(reader.u8()?).wrapping_sub(4);
            NewArray(*ARRAY_TYPES.get(index).ok_or(INVALID)?)
        }
        189 => NewObjectArray(reader.u16()?),
        190 => Length,
        191 => Throw,
        192 => Cast(reader.u16()?),
        193 => InstanceOf(reader.u16()?),
        194..=195 => Lock,
        196 => match reader.u8()? {
            21..=25 => Load(reader.u16()?.into()),
            54..=58 => Store(reader.u16()?.into()),
            132 => Increment(reader.u16()?.into(), (reader.u16()? as i16).into()),
            169 => reader.take(2).map(|_| Subroutine)?,
            _ => return Err(INVALID),
        },
        197 => NewNestedArray(reader.u16()?, reader.u8()?),
        _ => return Err(INVALID),
    })
}

fn target(offset: usize, distance: i32) -> Parsed<usize> {
    offset.checked_add_signed(distance as isize).ok_or(INVALID)
}

fn decode_switch(reader: &mut Reader, offset: usize, is_table: bool) -> Parsed<Operation> {
    reader.at = reader.at.next_multiple_of(4);
    let default = target(offset, reader.u32()? as i32)?;

    let mut cases = Vec::new();
    if is_table {
        for key in reader.u32()? as i32..=reader.u32()? as i32 {
            cases.push((key, target(offset, reader.u32()? as i32)?));
        }
    } else {
        for _ in 0..reader.u32()? {
            let key = reader.u32()? as i32;
            cases.push((key, target(offset, reader.u32()? as i32)?));
        }
    }
    Ok(Operation::Switch(cases, default))
}
