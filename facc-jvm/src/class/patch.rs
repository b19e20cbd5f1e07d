//! Makes a copy of a class that calls the agent. No stack frame has to be computed, and no member is added or renamed.

use super::bytes::Reader;
use super::descriptor::{self, Signature};
use super::instruction::{Dispatch, Operation};
use super::{Class, Code, Damage, Member, Method, Parsed};
use crate::kernel::{Element, Type};
use std::ops::Range;

const TOO_LARGE: Damage = Damage::Invalid("it has no room for a call of the agent");
/// From this class version on, branches need stack frames.
const FIRST_VERSION_WITH_FRAMES: u16 = 50;

const NOP: u8 = 0;
const ILOAD: u8 = 21;
const POP: u8 = 87;
const DUP: u8 = 89;
const ARETURN: u8 = 176;
const RETURN: u8 = 177;
const INVOKESTATIC: u8 = 184;
const INVOKEINTERFACE: u8 = 185;
const CHECKCAST: u8 = 192;
const IFNULL: u8 = 198;

pub struct Patch<'c> {
    class: &'c Class,
    /// The entries that are added to the constant pool, and how many they are.
    constants: Vec<u8>,
    constant_count: usize,
    /// Parts of the file, with what takes their place.
    edits: Vec<(Range<usize>, Vec<u8>)>,
}

impl<'c> Patch<'c> {
    pub fn new(class: &'c Class) -> Patch<'c> {
        Patch {
            class,
            constants: Vec::new(),
            constant_count: 0,
            edits: Vec::new(),
        }
    }

    /// Makes a method call the static `hook` wherever it calls the virtual `callee`. The hook gets the receiver as its
    /// first argument. Returns the number of calls.
    pub fn redirect(&mut self, method: &Method, callee: &Member, hook: &Member) -> Parsed<usize> {
        let Some(code) = &method.code else {
            return Ok(0);
        };

        let mut count = 0;
        for instruction in self.class.instructions(code)? {
            if let Operation::Invoke(Dispatch::Virtual, index) = instruction.operation
                && self.class.pool.member(index)? == *callee
            {
                let start = code.bytecode.start + instruction.offset;
                let mut call = vec![INVOKESTATIC];
                call.extend(self.method_constant(hook)?);
                if self.class.bytes[start] == INVOKEINTERFACE {
                    call.extend([NOP, NOP]);
                }
                self.edits.push((start..start + call.len(), call));
                count += 1;
            }
        }
        Ok(count)
    }

    /// Makes a method first hand its receiver and arguments to the static `hook`. If that gives anything but null, the
    /// method returns it at once. The method's result must be a reference, or nothing.
    pub fn guard(&mut self, method: &Method, hook: &Member) -> Parsed<()> {
        let code = method.code.as_ref().ok_or(TOO_LARGE)?;
        let (prologue, argument_words) = self.prologue(method, hook)?;
        let contents = self.with_prologue(code, &prologue, argument_words)?;

        let mut attribute = (contents.len() as u32).to_be_bytes().to_vec();
        attribute.extend(contents);
        let range = code.attribute.start - 4..code.attribute.end;
        self.edits.push((range, attribute));
        Ok(())
    }

    pub fn finish(mut self) -> Parsed<Vec<u8>> {
        let original = &self.class.bytes;
        let mut bytes = original[..8].to_vec();
        bytes.extend(short(self.class.pool.next_index() + self.constant_count)?);
        bytes.extend(&original[10..self.class.pool_end]);
        bytes.extend(self.constants);

        let mut copied = self.class.pool_end;
        self.edits.sort_by_key(|(range, _)| range.start);
        for (range, replacement) in self.edits {
            bytes.extend(original.get(copied..range.start).ok_or(TOO_LARGE)?);
            bytes.extend(replacement);
            copied = range.end;
        }
        bytes.extend(&original[copied..]);
        Ok(bytes)
    }

    /// Its length is a multiple of four, which keeps switches aligned. Its last instruction is the target of its branch.
    fn prologue(&mut self, method: &Method, hook: &Member) -> Parsed<(Vec<u8>, usize)> {
        let mut signature = Signature::parse(&method.member.descriptor)?;
        if !method.flags.is_static() {
            signature.parameters.insert(0, descriptor::OBJECT.into());
        }

        let mut code = Vec::new();
        let mut words = 0;
        for parameter in &signature.parameters {
            let ty = descriptor::element(parameter).map(Element::loaded);
            let numeric = [Type::Int, Type::Long, Type::Float, Type::Double];
            let variant = numeric.iter().position(|one| Some(*one) == ty).unwrap_or(4);
            let local = u8::try_from(words).map_err(|_| TOO_LARGE)?;
            code.extend([ILOAD + variant as u8, local]);
            words += if ty.is_some_and(Type::is_wide) { 2 } else { 1 };
        }
        code.push(INVOKESTATIC);
        code.extend(self.method_constant(hook)?);

        let mut leave = vec![RETURN];
        if &*signature.result != "V" {
            let name = descriptor::class(&signature.result).unwrap_or(&signature.result);
            let [high, low] = self.class_constant(name)?;
            leave = vec![CHECKCAST, high, low, ARETURN];
        }
        code.extend([DUP, IFNULL, 0, 3 + leave.len() as u8]);
        code.extend(leave);
        code.push(POP);

        let mut padded = vec![NOP; code.len().next_multiple_of(4) - code.len()];
        padded.extend(code);
        Ok((padded, words))
    }

    /// The contents of a `Code` attribute, with all offsets moved behind the prologue.
    fn with_prologue(&mut self, code: &Code, prologue: &[u8], words: usize) -> Parsed<Vec<u8>> {
        let class = self.class;
        let shift = prologue.len();
        let mut reader = Reader::new(&class.bytes[code.attribute.clone()]);
        let mut out = short(usize::from(reader.u16()?).max(words).max(2))?.to_vec();
        out.extend(reader.take(2)?);

        let length = reader.u32()? as usize;
        out.extend([0, 0]);
        out.extend(short(length + shift)?);
        out.extend(prologue);
        out.extend(reader.take(length)?);
        out.extend(shifted_table(&mut reader, shift, 3, 2)?);

        // The other attributes are for tools, and those that are not known here may hold offsets too.
        let mut attributes = Vec::new();
        let mut frames = Reader::new(&[0, 0]);
        for _ in 0..reader.u16()? {
            let name = class.pool.text(reader.u16()?)?;
            let length = reader.u32()? as usize;
            let mut contents = Reader::new(reader.take(length)?);
            let other_bytes = match &*name {
                "LineNumberTable" => 2,
                "LocalVariableTable" | "LocalVariableTypeTable" => 8,
                "StackMapTable" => {
                    frames = contents;
                    continue;
                }
                _ => continue,
            };
            attributes.push((name, shifted_table(&mut contents, shift, 1, other_bytes)?));
        }
        if class.version >= FIRST_VERSION_WITH_FRAMES {
            attributes.push(("StackMapTable".into(), self.frames(frames, shift)?));
        }

        out.extend(short(attributes.len())?);
        for (name, contents) in attributes {
            out.extend(self.text_constant(&name)?);
            out.extend((contents.len() as u32).to_be_bytes());
            out.extend(contents);
        }
        Ok(out)
    }

    /// Puts a frame for the prologue's last instruction before the others. Each gives its distance from the one before,
    /// so the first of them stays right.
    fn frames(&mut self, mut old: Reader, shift: usize) -> Parsed<Vec<u8>> {
        const ONE_STACK_ITEM: u8 = 247;
        const OBJECT: u8 = 7;
        const UNINITIALISED: u8 = 8;

        let count = usize::from(old.u16()?);
        let mut out = short(count + 1)?.to_vec();
        out.push(ONE_STACK_ITEM);
        out.extend(short(shift - 1)?);
        out.push(OBJECT);
        out.extend(self.class_constant("java/lang/Object")?);

        let copy_types = |old: &mut Reader, out: &mut Vec<u8>, count: u16| -> Parsed<()> {
            for _ in 0..count {
                let tag = old.u8()?;
                out.push(tag);
                match tag {
                    OBJECT => out.extend(old.take(2)?),
                    UNINITIALISED => out.extend(short(usize::from(old.u16()?) + shift)?),
                    _ => {}
                }
            }
            Ok(())
        };

        for _ in 0..count {
            let kind = old.u8()?;
            out.push(kind);
            if kind >= ONE_STACK_ITEM {
                out.extend(old.take(2)?);
            }
            match kind {
                64..=127 | ONE_STACK_ITEM => copy_types(&mut old, &mut out, 1)?,
                252..=254 => copy_types(&mut old, &mut out, u16::from(kind) - 251)?,
                // A full frame lists its locals, and then its stack.
                255 => {
                    for _ in 0..2 {
                        let count = old.u16()?;
                        out.extend(count.to_be_bytes());
                        copy_types(&mut old, &mut out, count)?;
                    }
                }
                _ => {}
            }
        }
        Ok(out)
    }

    /// Adds an entry to the pool, and returns its index.
    fn constant(&mut self, tag: u8, parts: &[&[u8]]) -> Parsed<[u8; 2]> {
        self.constants.push(tag);
        self.constants.extend(parts.concat());
        self.constant_count += 1;
        short(self.class.pool.next_index() + self.constant_count - 1)
    }

    fn text_constant(&mut self, text: &str) -> Parsed<[u8; 2]> {
        self.constant(1, &[&short(text.len())?, text.as_bytes()])
    }

    fn class_constant(&mut self, name: &str) -> Parsed<[u8; 2]> {
        let name = self.text_constant(name)?;
        self.constant(7, &[&name])
    }

    fn method_constant(&mut self, method: &Member) -> Parsed<[u8; 2]> {
        let owner = self.class_constant(&method.owner)?;
        let name = self.text_constant(&method.name)?;
        let descriptor = self.text_constant(&method.descriptor)?;
        let name_and_type = self.constant(12, &[&name, &descriptor])?;
        self.constant(10, &[&owner, &name_and_type])
    }
}

fn short(number: usize) -> Parsed<[u8; 2]> {
    Ok(u16::try_from(number).map_err(|_| TOO_LARGE)?.to_be_bytes())
}

/// Copies a table whose entries start with so many `offsets` into the code, which move by `shift`.
fn shifted_table(
    reader: &mut Reader,
    shift: usize,
    offsets: usize,
    other_bytes: usize,
) -> Parsed<Vec<u8>> {
    let count = reader.u16()?;
    let mut out = count.to_be_bytes().to_vec();
    for _ in 0..count {
        for _ in 0..offsets {
            out.extend(short(usize::from(reader.u16()?) + shift)?);
        }
        out.extend(reader.take(other_bytes)?);
    }
    Ok(out)
}
