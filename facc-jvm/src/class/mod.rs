//! Reads and patches class files. No input, however damaged, makes this code panic.

mod bytes;
pub mod descriptor;
pub mod instruction;
pub mod patch;
mod pool;

pub use pool::{Literal, Member};

use crate::kernel::{Operand, Place};
use bytes::Reader;
use instruction::Instruction;
use pool::Pool;
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

/// The class version of Java 25.
const NEWEST_VERSION: u16 = 69;
/// A class version less this is the number of its Java release.
const VERSION_OF_JAVA_0: u16 = 44;

pub type Name = Rc<str>;
pub type Parsed<T> = Result<T, Damage>;

/// Why a class file cannot be used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Damage {
    Invalid(&'static str),
    TooNew(u16),
}

/// The modifiers of a class or a member.
#[derive(Clone, Copy, Debug)]
pub struct Flags(u16);

#[derive(Debug)]
pub struct Class {
    pub bytes: Vec<u8>,
    version: u16,
    pub pool: Pool,
    /// Where the constant pool ends in `bytes`.
    pool_end: usize,
    pub flags: Flags,
    pub name: Name,
    pub parent: Option<Name>,
    pub interfaces: Vec<Name>,
    pub fields: Vec<Field>,
    pub methods: Vec<Method>,
    source_file: Name,
    /// The method handle and the arguments of each, as indices into the pool.
    bootstrap_methods: Vec<(u16, Vec<u16>)>,
}

#[derive(Debug)]
pub struct Field {
    pub flags: Flags,
    pub member: Member,
    /// The value of a static constant.
    pub constant: Option<Operand>,
}

#[derive(Debug)]
pub struct Method {
    pub flags: Flags,
    pub member: Member,
    pub code: Option<Code>,
}

#[derive(Debug)]
pub struct Code {
    /// Where the attribute's contents lie in the class file, and where its bytecode does.
    attribute: Range<usize>,
    pub bytecode: Range<usize>,
    pub locals: usize,
    /// The offset at which each line starts.
    lines: Vec<(u16, u16)>,
}

/// A place that makes a lambda.
#[derive(Clone, Debug, PartialEq)]
pub struct Lambda {
    /// The interface that it implements, and the name of that one's method.
    pub interface: Name,
    pub method_name: Name,
    /// The types of the values that it captures.
    pub captured: Vec<Name>,
    /// The method that it calls with those values and its own arguments.
    pub target: Member,
    /// `None` if the target is a constructor.
    pub dispatch: Option<instruction::Dispatch>,
    /// The types of its arguments and result, once generics are filled in.
    pub signature: descriptor::Signature,
}

struct Attribute {
    name: Name,
    range: Range<usize>,
}

impl Flags {
    pub fn is_public(self) -> bool {
        self.0 & 0x1 != 0
    }

    pub fn is_private(self) -> bool {
        self.0 & 0x2 != 0
    }

    /// Whether only its own package can use or override it.
    pub fn is_package_private(self) -> bool {
        self.0 & 0x7 == 0
    }

    pub fn is_static(self) -> bool {
        self.0 & 0x8 != 0
    }

    pub fn is_final(self) -> bool {
        self.0 & 0x10 != 0
    }

    pub fn is_synchronized(self) -> bool {
        self.0 & 0x20 != 0
    }

    /// Of a field. A method with this flag is a bridge.
    pub fn is_volatile(self) -> bool {
        self.0 & 0x40 != 0
    }

    pub fn is_bridge(self) -> bool {
        self.is_volatile()
    }

    pub fn is_interface(self) -> bool {
        self.0 & 0x200 != 0
    }

    pub fn is_abstract(self) -> bool {
        self.0 & 0x400 != 0
    }
}

impl Class {
    pub fn parse(bytes: Vec<u8>) -> Parsed<Class> {
        let mut reader = Reader::new(&bytes);
        if reader.u32()? != 0xCAFE_BABE {
            return Err(Damage::Invalid("it does not start as a class file does"));
        }
        let version = reader.u32()? as u16;
        if version > NEWEST_VERSION {
            return Err(Damage::TooNew(version));
        }

        let pool = Pool::read(&mut reader)?;
        let pool_end = reader.at;
        let flags = Flags(reader.u16()?);
        let name = pool.class(reader.u16()?)?;
        let parent = match reader.u16()? {
            0 => None,
            index => Some(pool.class(index)?),
        };
        let interfaces = reader.list(|reader| pool.class(reader.u16()?))?;
        let fields = reader.list(|reader| Field::read(reader, &pool, &name))?;
        let methods = reader.list(|reader| Method::read(reader, &pool, &name))?;

        let mut source_file = name.replace('/', ".").into();
        let mut bootstrap_methods = Vec::new();
        for attribute in Attribute::read_all(&mut reader, &pool)? {
            let mut contents = attribute.reader(&reader);
            match &*attribute.name {
                "SourceFile" => source_file = pool.text(contents.u16()?)?,
                "BootstrapMethods" => {
                    bootstrap_methods =
                        contents.list(|entry| Ok((entry.u16()?, entry.list(Reader::u16)?)))?;
                }
                _ => {}
            }
        }

        Ok(Class {
            bytes,
            version,
            pool,
            pool_end,
            flags,
            name,
            parent,
            interfaces,
            fields,
            methods,
            source_file,
            bootstrap_methods,
        })
    }

    /// The index of a method that the class itself declares.
    pub fn method_index(&self, name: &str, descriptor: &str) -> Option<usize> {
        self.methods.iter().position(|method| {
            &*method.member.name == name && &*method.member.descriptor == descriptor
        })
    }

    pub fn instructions(&self, code: &Code) -> Parsed<Vec<Instruction>> {
        instruction::decode(&self.bytes[code.bytecode.clone()])
    }

    /// The source line of the instruction at `offset`.
    pub fn place(&self, code: &Code, offset: usize) -> Place {
        let later = code
            .lines
            .partition_point(|(start, _)| usize::from(*start) <= offset);
        let line = code.lines.get(later.saturating_sub(1));
        Place {
            file: self.source_file.clone(),
            line: line.map_or(0, |(_, line)| (*line).into()),
        }
    }

    /// What an `invokedynamic` makes, if that is a lambda.
    pub fn lambda(&self, index: u16) -> Parsed<Option<Lambda>> {
        use instruction::Dispatch;

        let (bootstrap, method_name, site) = self.pool.call_site(index)?;
        let Some((factory, arguments)) = self.bootstrap_methods.get(bootstrap) else {
            return Err(Damage::Invalid("it lacks a bootstrap method"));
        };
        let (_, factory) = self.pool.handle(*factory)?;
        let ("java/lang/invoke/LambdaMetafactory", [_, target, signature, ..]) =
            (&*factory.owner, &arguments[..])
        else {
            return Ok(None);
        };

        let site = descriptor::Signature::parse(&site)?;
        let (kind, target) = self.pool.handle(*target)?;
        Ok(Some(Lambda {
            interface: descriptor::class(&site.result).unwrap_or_default().into(),
            method_name,
            captured: site.parameters,
            target,
            dispatch: match kind {
                6 => Some(Dispatch::Static),
                7 => Some(Dispatch::Special),
                8 => None,
                _ => Some(Dispatch::Virtual),
            },
            signature: descriptor::Signature::parse(&self.pool.method_type(*signature)?)?,
        }))
    }

    /// The SHA-1 of the file, by which the agent knows it.
    pub fn digest(&self) -> String {
        sha1_smol::Sha1::from(&self.bytes).digest().to_string()
    }
}

impl Attribute {
    fn read_all(reader: &mut Reader, pool: &Pool) -> Parsed<Vec<Attribute>> {
        reader.list(|reader| {
            let name = pool.text(reader.u16()?)?;
            let length = reader.u32()? as usize;
            let start = reader.at;
            reader.take(length)?;
            let range = start..reader.at;
            Ok(Attribute { name, range })
        })
    }

    /// A reader of the same file, at the start of the contents.
    fn reader<'b>(&self, file: &Reader<'b>) -> Reader<'b> {
        let mut reader = file.clone();
        reader.at = self.range.start;
        reader
    }
}

fn read_member(reader: &mut Reader, pool: &Pool, owner: &Name) -> Parsed<(Flags, Member)> {
    let flags = Flags(reader.u16()?);
    let member = Member {
        owner: owner.clone(),
        name: pool.text(reader.u16()?)?,
        descriptor: pool.text(reader.u16()?)?,
    };
    Ok((flags, member))
}

impl Field {
    fn read(reader: &mut Reader, pool: &Pool, owner: &Name) -> Parsed<Field> {
        let (flags, member) = read_member(reader, pool, owner)?;

        let mut constant = None;
        for attribute in Attribute::read_all(reader, pool)? {
            if &*attribute.name == "ConstantValue"
                && flags.is_static()
                && flags.is_final()
                && let Literal::Number(number) = pool.literal(attribute.reader(reader).u16()?)?
            {
                constant = Some(number);
            }
        }
        Ok(Field {
            flags,
            member,
            constant,
        })
    }
}

impl Method {
    fn read(reader: &mut Reader, pool: &Pool, owner: &Name) -> Parsed<Method> {
        let (flags, member) = read_member(reader, pool, owner)?;

        let mut code = None;
        for attribute in Attribute::read_all(reader, pool)? {
            if &*attribute.name == "Code" {
                code = Some(Code::read(attribute.reader(reader), pool, attribute.range)?);
            }
        }
        Ok(Method {
            flags,
            member,
            code,
        })
    }
}

impl Code {
    fn read(mut reader: Reader, pool: &Pool, attribute: Range<usize>) -> Parsed<Code> {
        let _stack_words = reader.u16()?;
        let locals = reader.u16()?.into();
        let length = reader.u32()? as usize;
        let start = reader.at;
        reader.take(length)?;
        let bytecode = start..reader.at;
        let _handlers = reader.list(Reader::u64)?;

        let mut lines = Vec::new();
        for inner in Attribute::read_all(&mut reader, pool)? {
            if &*inner.name == "LineNumberTable" {
                let mut table = inner.reader(&reader);
                lines.extend(table.list(|line| Ok((line.u16()?, line.u16()?)))?);
            }
        }
        lines.sort_unstable();

        if reader.at != attribute.end || length > usize::from(u16::MAX) {
            return Err(Damage::Invalid("a method's code has the wrong length"));
        }
        Ok(Code {
            attribute,
            bytecode,
            locals,
            lines,
        })
    }

    /// The size of the bytecode.
    pub fn bytes(&self) -> usize {
        self.bytecode.len()
    }
}

impl Damage {
    /// What the user can do about it.
    pub fn help(self) -> String {
        match self {
            Damage::Invalid(_) => "build or download the jar again".into(),
            Damage::TooNew(_) => {
                let newest = NEWEST_VERSION - VERSION_OF_JAVA_0;
                format!("compile it with `--release {newest}` or lower")
            }
        }
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Damage::Invalid(why) => write!(f, "it is damaged: {why}"),
            Damage::TooNew(version) => write!(
                f,
                "it is for Java {} (class version {version}), which is newer than FACC knows",
                version - VERSION_OF_JAVA_0
            ),
        }
    }
}
