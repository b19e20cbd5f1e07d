//! The program as the analyses see it: a few kinds of operation, in blocks, with names resolved.

use facc_core::reason::Location;
use std::collections::{BTreeSet, HashMap};

pub(crate) type FunctionId = usize;
pub(crate) type GlobalId = usize;
/// Parameters come first. Every other register is set by one instruction.
pub(crate) type Register = usize;
pub(crate) type BlockId = usize;

/// An index into `Program::members`.
pub(crate) type MemberId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
    Register(Register),
    /// An integer, extended by its sign, though true is 1. Also a null pointer, and an aggregate of zeros.
    Int(i64),
    /// A `float` or `double`, as the bits of a `double`.
    Float(u64),
    /// An aggregate or a wider number, as a fingerprint of its text.
    Literal(u64),
    /// An undefined value.
    Constant,
    Global(GlobalId),
    Function(FunctionId),
}

/// One move of an address computation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step {
    /// To a member, this many bytes further.
    Member(u64),
    /// To some element of an array of this many bytes.
    Element(u64),
    /// Pointer arithmetic.
    Anywhere,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FloatOperation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Negate,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum IntegerOperation {
    Add,
    Subtract,
    Multiply,
    Divide { signed: bool },
    Remainder { signed: bool },
    ShiftLeft,
    ShiftRight { signed: bool },
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Conversion {
    Extend {
        signed: bool,
    },
    Truncate,
    ToFloat {
        signed: bool,
    },
    FromFloat {
        signed: bool,
    },
    /// From one width of float to another.
    Round,
    PointerToInteger,
    IntegerToPointer,
    /// The same bits, as another kind of number.
    Reinterpret,
}

/// The outcomes of comparing two values for which a comparison is true.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Predicate {
    pub less: bool,
    pub equal: bool,
    pub greater: bool,
    /// One of two floats is NaN.
    pub unordered: bool,
}

impl Predicate {
    /// Whether it is `==` or `!=`, or asks only for NaN.
    pub fn is_symmetric(self) -> bool {
        self.less == self.greater
    }

    pub fn is_nan_test(self) -> bool {
        self.is_symmetric() && self.less == self.equal
    }

    pub fn holds(self, order: std::cmp::Ordering) -> bool {
        match order {
            std::cmp::Ordering::Less => self.less,
            std::cmp::Ordering::Equal => self.equal,
            std::cmp::Ordering::Greater => self.greater,
        }
    }
}

/// What a comparison compares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Compared {
    Integers { signed: bool },
    Pointers,
    Floats,
}

/// How a load or a store touches memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transfer {
    pub bytes: u64,
    /// What the address is promised to be a multiple of.
    pub align: u64,
    /// Whether the type contains a pointer, and whether it could hold one.
    pub pointer: bool,
    pub wide: bool,
    /// The width of the floats in it.
    pub float: Option<u64>,
    pub volatile: bool,
    pub atomic: bool,
    /// Set if the address is plainly that of a member of a struct.
    pub member: Option<MemberId>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Alloca {
        bytes: Option<u64>,
    },
    /// `[address]`
    Load(Transfer),
    /// `[value, address]`
    Store(Transfer),
    /// `[base, indices…]`. `record` names the struct that is being indexed. The address lies `offset` bytes from the
    /// base, plus each index times its scale.
    Address {
        steps: Vec<Step>,
        record: Option<String>,
        offset: u64,
        scales: Vec<u64>,
    },
    /// Each operand is the value on coming from the block at the same index.
    Phi(Vec<BlockId>),
    /// The operand itself, such as a pointer under another type.
    Copy,
    /// Parts of the operands, unchanged: moves into and out of structs and vectors.
    Rearrange,
    /// Some constant that is computed from the addresses among the operands.
    FromAddresses,
    /// `[condition, a, b]`
    Select,
    /// `bits` are those of one lane.
    Float {
        operation: FloatOperation,
        bits: u64,
        lanes: u64,
    },
    Integer {
        operation: IntegerOperation,
        bits: u64,
        lanes: u64,
    },
    /// With the bits of a lane before and after.
    Convert {
        conversion: Conversion,
        from: u64,
        to: u64,
    },
    Compare(Predicate, Compared),
    /// `[callee, arguments…]`
    Call,
    /// `[]`, or `[condition]` with the true target first.
    Branch,
    /// `[value, cases…]`, with the default target first.
    Switch,
    Return,
    Unreachable,
    /// Something that the analyses cannot follow, in words.
    Opaque(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub result: Option<Register>,
    pub kind: Kind,
    pub operands: Vec<Operand>,
    /// The number of its debug location in the unit.
    pub place: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    pub instructions: Vec<Instruction>,
    pub successors: Vec<BlockId>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Body {
    pub parameters: usize,
    /// Those of them that are pointers.
    pub pointer_parameters: Vec<Register>,
    pub registers: usize,
    pub blocks: Vec<Block>,
    /// For each register that an instruction sets: its block, and its index there.
    pub definitions: Vec<Option<(BlockId, usize)>>,
}

impl Body {
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    /// The instruction that gives this value. `None` for a parameter or a constant.
    pub fn definition(&self, value: Operand) -> Option<&Instruction> {
        let Operand::Register(register) = value else {
            return None;
        };
        let (block, index) = (*self.definitions.get(register)?)?;
        Some(&self.blocks[block].instructions[index])
    }

    /// The blocks that run or not by the branch that ends `start`, and the block where all ways meet again.
    /// `None` if one of the ways loops or leaves. clang lays blocks out in the order of the source.
    pub fn arms(&self, start: BlockId) -> Option<(Vec<BlockId>, BlockId)> {
        let (mut arms, mut open) = (Vec::new(), BTreeSet::from([start]));
        while let Some(block) = open.pop_first() {
            if open.is_empty() && block != start {
                return Some((arms, block));
            }
            let successors = &self.blocks[block].successors;
            if successors.is_empty() || successors.iter().any(|next| *next <= block) {
                return None;
            }
            arms.extend((block != start).then_some(block));
            open.extend(successors);
        }
        None
    }
}

#[derive(Debug, Default)]
pub(crate) struct Function {
    pub name: String,
    pub unit: usize,
    /// Whether code outside the sources can name it.
    pub public: bool,
    /// Whether the linker may choose another definition: it is weak, or defined twice, or it `differs`.
    pub replaceable: bool,
    /// Where the user's compiler sees other code in it than clang.
    pub differs: Option<Location>,
    /// Whether it is only declared, and weak, so that its address depends on what else is linked.
    pub may_be_absent: bool,
    /// Whether one call of it may return more than once, as `setjmp` does.
    pub returns_twice: bool,
    /// Whether it is a C99 inline definition, which gives no symbol.
    pub inline: bool,
    /// Whether it is inline in C++, or an instance of a template: each unit that uses it has a copy.
    pub is_shared: bool,
    /// If not, its body is one operation that cannot be followed.
    pub is_read: bool,
    pub body: Option<Body>,
}

#[derive(Debug, Default)]
pub(crate) struct Global {
    /// A static variable of a function is named `function.variable`.
    pub name: String,
    pub unit: usize,
    pub public: bool,
    pub defined: bool,
    pub may_be_absent: bool,
    pub constant: bool,
    pub per_thread: bool,
    pub bytes: u64,
    pub has_pointers: bool,
    /// The structs in it, unless it starts as zeros. One whose name clang has dropped has an empty one.
    pub records: Vec<String>,
    /// The first value, if it is one integer.
    pub value: Option<i64>,
    /// A fingerprint of the text of the first value.
    pub contents: u64,
    /// The globals and functions whose addresses are in its first value.
    pub refers_to: Vec<Operand>,
}

impl Global {
    /// Stands for code that is not read: what it refers to can be reached in unknown ways.
    pub(crate) fn of_unread_code(unit: usize, refers_to: Vec<Operand>) -> Global {
        Global {
            name: "llvm.unread".into(),
            unit,
            public: true,
            refers_to,
            ..Global::default()
        }
    }

    /// The scopes and the name in a symbol of C++, unless it lies in a function or a template.
    fn path(&self) -> Option<Vec<&str>> {
        let Some(mangled) = self.name.strip_prefix("_Z") else {
            return Some(vec![&self.name]);
        };
        let (mut rest, mut path) = (mangled.trim_start_matches('N'), Vec::new());
        while !matches!(rest, "" | "E") {
            rest = rest.trim_start_matches('L');
            let (length, tail) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
            let name;
            (name, rest) = tail.split_at_checked(length.parse().ok()?)?;
            path.extend((!name.starts_with("_GLOBAL__N")).then_some(name));
        }
        Some(path)
    }

    /// Its own name in the source.
    pub fn c_name(&self) -> &str {
        self.name
            .split('.')
            .nth(1)
            .or_else(|| self.path()?.pop())
            .unwrap_or(&self.name)
    }

    /// How the end of its unit names it, if it is at file scope.
    pub fn source_name(&self) -> String {
        self.path()
            .map_or(self.name.clone(), |path| path.join("::"))
    }

    pub fn at_file_scope(&self) -> bool {
        !self.name.contains('.') && self.path().is_some()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Program {
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    /// For each unit, its debug locations by number.
    pub places: Vec<HashMap<u32, Location>>,
    /// Functions that run when the library is loaded.
    pub initialisers: Vec<FunctionId>,
    pub pointer_bytes: u64,
    /// The members that are loaded or stored, each as the name of its struct and its offset there.
    pub members: Vec<(String, u64)>,
    /// Each struct that starts with another, with that one.
    pub bases: BTreeSet<(String, String)>,
    /// The numbers that are kept for functions and globals, by unit and name.
    reserved: HashMap<(usize, String), Operand>,
}

impl Program {
    /// With an empty place for each function and global of `earlier`.
    pub(crate) fn vacant(earlier: &Program) -> Program {
        let functions = earlier
            .functions
            .iter()
            .enumerate()
            .map(|(id, it)| ((it.unit, it.name.clone()), Operand::Function(id)));
        let globals = earlier
            .globals
            .iter()
            .enumerate()
            .map(|(id, it)| ((it.unit, it.name.clone()), Operand::Global(id)));
        Program {
            functions: earlier
                .functions
                .iter()
                .map(|_| Function::default())
                .collect(),
            globals: earlier.globals.iter().map(|_| Global::default()).collect(),
            reserved: functions.chain(globals).collect(),
            ..Program::default()
        }
    }

    pub(crate) fn add_function(&mut self, function: Function) -> Operand {
        if let Some(Operand::Function(id)) = self
            .reserved
            .remove(&(function.unit, function.name.clone()))
        {
            self.functions[id] = function;
            return Operand::Function(id);
        }
        self.functions.push(function);
        Operand::Function(self.functions.len() - 1)
    }

    pub(crate) fn add_global(&mut self, global: Global) -> Operand {
        if let Some(Operand::Global(id)) = self.reserved.remove(&(global.unit, global.name.clone()))
        {
            self.globals[id] = global;
            return Operand::Global(id);
        }
        self.globals.push(global);
        Operand::Global(self.globals.len() - 1)
    }

    /// A struct, and those that it starts with: a pointer to it is one to each of them.
    pub fn with_bases<'p>(&'p self, record: &'p str) -> Vec<&'p str> {
        let mut found = vec![record];
        while let Some((_, base)) = self
            .bases
            .iter()
            .find(|(outer, base)| found.contains(&&**outer) && !found.contains(&&**base))
        {
            found.push(base);
        }
        found
    }

    /// The definition of `name` in this unit.
    pub fn definition(&self, unit: usize, name: &str) -> Option<FunctionId> {
        self.functions
            .iter()
            .position(|f| f.unit == unit && f.name == name && f.body.is_some())
    }

    pub fn location(&self, function: FunctionId, instruction: &Instruction) -> Option<Location> {
        self.places[self.functions[function].unit]
            .get(&instruction.place?)
            .cloned()
    }
}
