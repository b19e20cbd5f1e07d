//! The linked program: the functions and globals of all units, with their names resolved to numbers.

use super::library::{self, Model};
use super::{Body, Instruction, Operand};
use facc_core::reason::Location;
use std::collections::{BTreeSet, HashMap};

/// An index into `Program::functions`.
pub(crate) type FunctionId = usize;
/// An index into `Program::globals`.
pub(crate) type GlobalId = usize;
/// An index into `Program::members`.
pub(crate) type MemberId = usize;

#[derive(Debug, Default)]
pub(crate) struct Function {
    pub name: String,
    pub unit: usize,
    /// Whether code outside the sources can name it.
    pub public: bool,
    /// Whether the code that is linked may be other than `body`: it is weak, or defined twice, or it `differs`.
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
    /// Whether its code was read. If not, its body is `Body::unread`.
    pub is_read: bool,
    /// `None` if the sources only declare it.
    pub body: Option<Body>,
}

impl Function {
    /// All its instructions. A declaration has none.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.body.iter().flat_map(Body::instructions)
    }

    /// The instruction that gives this value. `None` for a parameter or a constant.
    pub fn definition(&self, value: Operand) -> Option<&Instruction> {
        self.body.as_ref()?.definition(value)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Global {
    /// A static variable of a function is named `function.variable`.
    pub name: String,
    pub unit: usize,
    /// Whether code outside the sources can name it.
    pub public: bool,
    /// Whether the sources have the definition that will be linked.
    pub defined: bool,
    /// Whether it is only declared, and weak, so that its address depends on what else is linked.
    pub may_be_absent: bool,
    pub constant: bool,
    pub per_thread: bool,
    pub bytes: u64,
    pub has_pointers: bool,
    /// The names of the structs in it, unless it starts as zeros. A name that clang has dropped is empty.
    pub records: Vec<String>,
    /// Its initial value, if that is one integer.
    pub value: Option<i64>,
    /// Whether its initialiser has sign bits and no others, as `sign_masks` says.
    pub is_sign_mask: bool,
    /// A fingerprint of the text of its initialiser.
    pub contents: u64,
    /// The globals and functions whose addresses are in its initialiser.
    pub refers_to: Vec<Operand>,
}

impl Global {
    /// A public global that stands for code which is not read. The analyses then take all that it refers to as
    /// reachable in unknown ways.
    pub fn of_unread_code(unit: usize, refers_to: Vec<Operand>) -> Global {
        Global {
            name: "llvm.unread".into(),
            unit,
            public: true,
            refers_to,
            ..Global::default()
        }
    }

    /// Its scopes and then its own name: `["dsp", "table"]` for `_ZN3dsp5tableE`. `None` for a C++ variable in a
    /// function or a template.
    fn path(&self) -> Option<Vec<&str>> {
        let Some(mangled) = self.name.strip_prefix("_Z") else {
            return Some(vec![&self.name]);
        };

        let mut rest = mangled.trim_start_matches('N');
        let mut path = Vec::new();
        while !matches!(rest, "" | "E") {
            rest = rest.trim_start_matches('L');
            let (length, tail) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
            let (name, tail) = tail.split_at_checked(length.parse().ok()?)?;
            let is_anonymous_namespace = name.starts_with("_GLOBAL__N");
            if !is_anonymous_namespace {
                path.push(name);
            }
            rest = tail;
        }
        Some(path)
    }

    /// Its own name in the source, without its function or its scopes.
    pub fn c_name(&self) -> &str {
        if let Some(local) = self.name.split('.').nth(1) {
            return local;
        }
        self.path().unwrap_or_default().pop().unwrap_or(&self.name)
    }

    /// How code at the end of its unit names it, if it is at file scope.
    pub fn source_name(&self) -> String {
        match self.path() {
            Some(path) => path.join("::"),
            None => self.name.clone(),
        }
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
    /// The functions that run when the library is loaded.
    pub initialisers: Vec<FunctionId>,
    pub pointer_bytes: u64,
    /// The members that are loaded or stored, each as the name of its struct and its offset there.
    pub members: Vec<(String, u64)>,
    /// Pairs of a struct and the struct that is its first member.
    pub bases: BTreeSet<(String, String)>,
    /// The numbers that are kept for functions and globals, by unit and name.
    reserved: HashMap<(usize, String), Operand>,
}

impl Program {
    /// An empty program that keeps a number for each function and global of `earlier`, so that what is known of those
    /// stays valid when more of the sources is read.
    pub(super) fn numbered_like(earlier: &Program) -> Program {
        let mut program = Program::default();
        for (id, function) in earlier.functions.iter().enumerate() {
            let key = (function.unit, function.name.clone());
            program.reserved.insert(key, Operand::Function(id));
            program.functions.push(Function::default());
        }
        for (id, global) in earlier.globals.iter().enumerate() {
            let key = (global.unit, global.name.clone());
            program.reserved.insert(key, Operand::Global(id));
            program.globals.push(Global::default());
        }
        program
    }

    /// Adds a function, under the number that is kept for it if there is one.
    pub(super) fn add_function(&mut self, function: Function) -> Operand {
        let key = (function.unit, function.name.clone());
        if let Some(Operand::Function(id)) = self.reserved.remove(&key) {
            self.functions[id] = function;
            return Operand::Function(id);
        }
        self.functions.push(function);
        Operand::Function(self.functions.len() - 1)
    }

    /// Adds a global, under the number that is kept for it if there is one.
    pub(super) fn add_global(&mut self, global: Global) -> Operand {
        let key = (global.unit, global.name.clone());
        if let Some(Operand::Global(id)) = self.reserved.remove(&key) {
            self.globals[id] = global;
            return Operand::Global(id);
        }
        self.globals.push(global);
        Operand::Global(self.globals.len() - 1)
    }

    /// A struct, and those that it starts with. A pointer to the struct is also one to each of them.
    pub fn with_bases<'p>(&'p self, record: &'p str) -> Vec<&'p str> {
        let mut found = vec![record];
        while let Some(base) = self.next_base(&found) {
            found.push(base);
        }
        found
    }

    /// A struct that one of `records` starts with, and that is not among them.
    fn next_base(&self, records: &[&str]) -> Option<&str> {
        for (outer, base) in &self.bases {
            if records.contains(&outer.as_str()) && !records.contains(&base.as_str()) {
                return Some(base);
            }
        }
        None
    }

    /// The function of this name that the unit defines.
    pub fn definition(&self, unit: usize, name: &str) -> Option<FunctionId> {
        self.functions
            .iter()
            .position(|it| it.unit == unit && it.name == name && it.body.is_some())
    }

    /// The function that an instruction calls, if it names one.
    pub fn callee(&self, instruction: &Instruction) -> Option<&Function> {
        Some(&self.functions[instruction.callee()?])
    }

    /// What an instruction does, if it calls a known function that the sources do not define.
    pub fn model_of(&self, instruction: &Instruction) -> Option<Model> {
        let callee = self.callee(instruction)?;
        match callee.body {
            Some(_) => None,
            None => library::model(&callee.name),
        }
    }

    /// Whether an instruction calls an allocator of the C or C++ library that returns a new block.
    pub fn allocates(&self, instruction: &Instruction) -> bool {
        matches!(
            self.model_of(instruction),
            Some(Model::Allocate | Model::AllocateAligned)
        )
    }

    /// Where an instruction of `function` is in the source.
    pub fn location(&self, function: FunctionId, instruction: &Instruction) -> Option<Location> {
        let places = &self.places[self.functions[function].unit];
        places.get(&instruction.place?).cloned()
    }
}

#[cfg(test)]
mod tests {
    use super::Global;

    #[test]
    fn a_global_is_named_as_its_source_names_it() {
        let cases = [
            ("table", "table", Some("table")),
            ("fft.table", "table", None),
            ("_ZL5scale", "scale", Some("scale")),
            ("_ZN3dspL5tableE", "table", Some("dsp::table")),
            ("_ZN12_GLOBAL__N_14gainE", "gain", Some("gain")),
            ("_ZZ3fftPfE5table", "_ZZ3fftPfE5table", None),
        ];
        for (symbol, own, at_file_scope) in cases {
            let global = Global {
                name: symbol.into(),
                ..Global::default()
            };
            assert_eq!(global.c_name(), own);
            assert_eq!(global.at_file_scope(), at_file_scope.is_some(), "{symbol}");
            assert_eq!(global.source_name(), at_file_scope.unwrap_or(symbol));
        }
    }
}
