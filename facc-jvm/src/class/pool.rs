//! The constant pool of a class.

use super::bytes::Reader;
use super::{Damage, Name, Parsed};
use crate::kernel::{Operand, Type};
use std::fmt;

const WRONG_KIND: Damage = Damage::Invalid("it refers to a constant of the wrong kind");

#[derive(Debug)]
enum Entry {
    Unused,
    /// The flag is clear if the text has half of a surrogate pair, which Rust cannot hold.
    Text(Name, bool),
    Number(Operand),
    Class(u16),
    String(u16),
    Member(u16, u16),
    NameAndType(u16, u16),
    Handle(u8, u16),
    MethodType(u16),
    CallSite(u16, u16),
}

#[derive(Debug)]
pub struct Pool {
    entries: Vec<Entry>,
}

/// A field or a method, as code names it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Member {
    pub owner: Name,
    pub name: Name,
    pub descriptor: Name,
}

/// What `ldc` can push.
pub enum Literal {
    Number(Operand),
    String(Name),
    Class(Name),
    Other,
}

impl Member {
    pub fn new(owner: &str, name: &str, descriptor: &str) -> Member {
        Member {
            owner: owner.into(),
            name: name.into(),
            descriptor: descriptor.into(),
        }
    }
}

impl fmt::Display for Member {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.owner.replace('/', "."), self.name)
    }
}

impl Pool {
    pub fn read(reader: &mut Reader) -> Parsed<Pool> {
        let count = usize::from(reader.u16()?);
        let mut entries = vec![Entry::Unused];
        while entries.len() < count {
            let entry = Entry::read(reader)?;
            let is_wide = matches!(entry, Entry::Number(number) if number.ty().is_wide());
            entries.push(entry);
            if is_wide {
                entries.push(Entry::Unused);
            }
        }
        Ok(Pool { entries })
    }

    /// The index that one more entry would get.
    pub fn next_index(&self) -> usize {
        self.entries.len()
    }

    fn entry(&self, index: u16) -> &Entry {
        let entry = self.entries.get(usize::from(index));
        entry.unwrap_or(&Entry::Unused)
    }

    pub fn text(&self, index: u16) -> Parsed<Name> {
        match self.entry(index) {
            Entry::Text(text, _) => Ok(text.clone()),
            _ => Err(WRONG_KIND),
        }
    }

    pub fn class(&self, index: u16) -> Parsed<Name> {
        match self.entry(index) {
            Entry::Class(name) => self.text(*name),
            _ => Err(WRONG_KIND),
        }
    }

    fn name_and_type(&self, index: u16) -> Parsed<(Name, Name)> {
        match self.entry(index) {
            Entry::NameAndType(name, ty) => Ok((self.text(*name)?, self.text(*ty)?)),
            _ => Err(WRONG_KIND),
        }
    }

    pub fn member(&self, index: u16) -> Parsed<Member> {
        let Entry::Member(owner, rest) = self.entry(index) else {
            return Err(WRONG_KIND);
        };
        let (name, descriptor) = self.name_and_type(*rest)?;
        Ok(Member {
            owner: self.class(*owner)?,
            name,
            descriptor,
        })
    }

    /// The kind of reference of a method handle, and its member.
    pub fn handle(&self, index: u16) -> Parsed<(u8, Member)> {
        match self.entry(index) {
            Entry::Handle(kind, member) => Ok((*kind, self.member(*member)?)),
            _ => Err(WRONG_KIND),
        }
    }

    pub fn method_type(&self, index: u16) -> Parsed<Name> {
        match self.entry(index) {
            Entry::MethodType(descriptor) => self.text(*descriptor),
            _ => Err(WRONG_KIND),
        }
    }

    /// The index of a call site's bootstrap method, with the site's name and descriptor.
    pub fn call_site(&self, index: u16) -> Parsed<(usize, Name, Name)> {
        let Entry::CallSite(bootstrap, rest) = self.entry(index) else {
            return Err(WRONG_KIND);
        };
        let (name, descriptor) = self.name_and_type(*rest)?;
        Ok((usize::from(*bootstrap), name, descriptor))
    }

    pub fn literal(&self, index: u16) -> Parsed<Literal> {
        Ok(match self.entry(index) {
            Entry::Number(number) => Literal::Number(*number),
            Entry::Class(name) => Literal::Class(self.text(*name)?),
            Entry::String(text) => match self.entry(*text) {
                Entry::Text(text, true) => Literal::String(text.clone()),
                _ => Literal::Other,
            },
            _ => Literal::Other,
        })
    }
}

impl Entry {
    fn read(reader: &mut Reader) -> Parsed<Entry> {
        Ok(match reader.u8()? {
            1 => {
                let length = reader.u16()?;
                decode_text(reader.take(length.into())?)
            }
            3 => Entry::Number(Operand::int(reader.u32()? as i32)),
            4 => Entry::Number(Operand::constant(Type::Float, reader.u32()?.into())),
            5 => Entry::Number(Operand::long(reader.u64()? as i64)),
            6 => Entry::Number(Operand::constant(Type::Double, reader.u64()? as i64)),
            7 => Entry::Class(reader.u16()?),
            8 => Entry::String(reader.u16()?),
            9..=11 => Entry::Member(reader.u16()?, reader.u16()?),
            12 => Entry::NameAndType(reader.u16()?, reader.u16()?),
            15 => Entry::Handle(reader.u8()?, reader.u16()?),
            16 => Entry::MethodType(reader.u16()?),
            18 => Entry::CallSite(reader.u16()?, reader.u16()?),
            17 => reader.take(4).map(|_| Entry::Unused)?,
            19 | 20 => reader.take(2).map(|_| Entry::Unused)?,
            _ => return Err(Damage::Invalid("it has a constant of an unknown kind")),
        })
    }
}

/// Class files have their own variant of UTF-8, in which each unit of UTF-16 takes one to three bytes.
fn decode_text(bytes: &[u8]) -> Entry {
    if let Ok(text) = str::from_utf8(bytes) {
        return Entry::Text(text.into(), true);
    }

    let mut units: Vec<u16> = Vec::new();
    for &byte in bytes {
        let bits = u16::from(byte);
        match (byte, units.last_mut()) {
            (0x80..=0xBF, Some(unit)) => *unit = *unit << 6 | bits & 0x3F,
            (0xC0..=0xDF, _) => units.push(bits & 0x1F),
            (0xE0.., _) => units.push(bits & 0x0F),
            _ => units.push(bits),
        }
    }
    let is_exact = String::from_utf16(&units).is_ok();
    Entry::Text(String::from_utf16_lossy(&units).into(), is_exact)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_read_as_the_jvm_writes_it() {
        let cases: [(&[u8], &str, bool); 3] = [
            (b"a\xC0\x80\xC3\xA9", "a\0é", true),
            (b"\xED\xA0\xBD\xED\xB8\x80", "😀", true),
            (b"\xED\xA0\xBD", "\u{FFFD}", false),
        ];
        for (bytes, wanted, is_exact) in cases {
            let entry = decode_text(bytes);
            assert!(
                matches!(&entry, Entry::Text(text, exact) if &**text == wanted && *exact == is_exact)
            );
        }
    }
}
