//! The functions that each translation unit defines, as the front end finds them in the source.

use super::{Record, Region, Slot};
use facc_core::patch::Inclusion;
use std::collections::BTreeSet;
use std::ops::Range;

/// The kinds of function in C++.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    Function,
    Method,
    Constructor,
}

/// What it takes to call a function from C++, and to put a guard into it.
#[derive(Clone, Debug)]
pub(crate) struct Cpp {
    pub form: Form,
    /// The type of each parameter.
    pub types: Vec<String>,
    /// For each parameter, the expression in the body that gives it as C takes it.
    pub passed: Vec<String>,
    /// Expressions that, in the body of a template, are true only of this instance.
    pub conditions: Vec<String>,
    /// The function's own type, if it or a type of its parameters is private or protected.
    pub private_type: Option<String>,
    /// The named namespaces that it lies in, the outermost first.
    pub namespaces: Vec<String>,
}

/// The definition of a function, without its code.
#[derive(Clone, Debug)]
pub(crate) struct Signature {
    /// Its name in the source. In C++, that includes its scopes and the arguments of its templates.
    pub name: String,
    /// Its name in the IR and for the linker.
    pub symbol: String,
    pub cpp: Option<Cpp>,
    pub file: String,
    pub line: u32,
    pub public: bool,
    pub variadic: bool,
    pub parameters: Vec<Slot>,
    pub result: Slot,
    /// The file and the byte at which the body's brace is written.
    pub body: Option<(String, usize)>,
    pub is_from_macro: bool,
    /// Whether that text also defines an overload, or a function of this name in another scope.
    pub has_overload: bool,
    pub lines: Range<u32>,
    /// Set for an outlined function, which has the name and the lines of its host.
    pub region: Option<Region>,
}

impl Signature {
    pub fn copies_vector(&self) -> bool {
        self.parameters.iter().any(|slot| slot.kind.is_copy())
    }

    /// Whether C can call it only through a function that FACC adds to its unit.
    pub fn needs_thunk(&self) -> bool {
        !self.public || self.copies_vector()
    }

    pub fn is_constructor(&self) -> bool {
        self.cpp
            .as_ref()
            .is_some_and(|cpp| cpp.form == Form::Constructor)
    }
}

/// A struct that is a variable at file scope, or lies in one.
#[derive(Clone, Debug)]
pub(crate) struct StaticStruct {
    pub variable: String,
    pub record: String,
    pub offset: usize,
}

/// One translation unit, without its system headers. A file has one spelling within a unit.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unit {
    pub file: String,
    pub is_cpp: bool,
    pub functions: Vec<Signature>,
    /// The name and file of each declaration that is not a definition.
    pub prototypes: Vec<(String, String)>,
    pub records: Vec<Record>,
    pub static_structs: Vec<StaticStruct>,
    pub inclusions: Vec<Inclusion>,
    /// The names, without scopes, of the functions and static variables that are private or protected members.
    pub private_members: BTreeSet<String>,
}
