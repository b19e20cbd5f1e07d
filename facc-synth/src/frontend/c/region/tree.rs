//! One function as clang's syntax tree, reduced to what the search for regions needs.

use super::names::Names;
use std::ops::Range;

/// An index into `Function::variables`.
pub(super) type VariableId = usize;

const INTEGER_WORDS: [&str; 9] = [
    "const", "signed", "unsigned", "char", "short", "int", "long", "_Bool", "bool",
];

/// What is done with a variable where it is named.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Access {
    Read,
    Write,
    /// It is read and written, as by `+=`.
    Update,
    /// An array is used as a pointer to its first element.
    Decay,
    /// Its address, its size or a member is taken.
    Other,
}

impl Access {
    /// Whether the variable itself may get a new value. The elements of an array do not count.
    pub fn may_change(self) -> bool {
        !matches!(self, Access::Read | Access::Decay)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Mention {
    pub variable: VariableId,
    pub access: Access,
}

#[derive(Debug, Default)]
pub(super) struct Node {
    /// clang's name for it, such as `ForStmt`.
    pub kind: String,
    /// The operator, the kind of cast, the value, the name of a member or function, or what identifies a label.
    pub detail: String,
    /// Its type, without a typedef at the top.
    pub c_type: String,
    /// The variable that it names or declares. A declaration counts as a write.
    pub mention: Option<Mention>,
    /// Its text in the file, without a statement's semicolon. What a macro gives lies where the macro is used.
    pub bytes: Range<usize>,
    pub is_from_macro: bool,
    /// Whether it is an operator of C++ that a class has defined.
    pub is_overloaded: bool,
    pub children: Vec<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Storage {
    Parameter,
    Automatic,
    Static,
    Global,
    /// A reference of C++, or a member of the object that the host is a method of.
    Indirect,
}

#[derive(Debug)]
pub(super) struct Variable {
    pub name: String,
    /// Its type as it is written.
    pub spelling: String,
    /// Its type without a typedef at the top.
    pub c_type: String,
    pub storage: Storage,
    /// The byte at which it is declared. Zero for a global.
    pub declared_at: usize,
    pub has_initialiser: bool,
}

pub(super) struct Function {
    /// Its text in the file, from its name to its last brace.
    pub bytes: Range<usize>,
    pub body: Node,
    pub variables: Vec<Variable>,
    pub is_cpp: bool,
    pub names: Names,
}

/// A type without the arguments of its templates: `std::vector *` for `std::vector<float> *`.
fn without_arguments(c_type: &str) -> String {
    match (c_type.find('<'), c_type.rfind('>')) {
        (Some(start), Some(end)) => [&c_type[..start], &c_type[end + 1..]].concat(),
        _ => c_type.into(),
    }
}

/// Whether it is a `std::complex`.
pub(super) fn is_complex(c_type: &str) -> bool {
    let class = without_arguments(c_type);
    c_type.contains('<') && class.rsplit([' ', ':']).next() == Some("complex")
}

pub(super) fn is_float(c_type: &str) -> bool {
    let mut words = c_type.split(' ');
    words.any(|word| matches!(word, "float" | "double")) && !c_type.contains(['*', '[', '<'])
}

pub(super) fn is_integer(c_type: &str) -> bool {
    c_type.split(' ').all(|word| INTEGER_WORDS.contains(&word))
}

impl Variable {
    pub fn is_array(&self) -> bool {
        let c_type = without_arguments(&self.c_type);
        c_type.contains('[') && !c_type.contains("(*")
    }

    pub fn is_pointer(&self) -> bool {
        without_arguments(&self.c_type).contains('*') && !self.is_array()
    }

    pub fn is_number(&self) -> bool {
        let is_enum = self.c_type.contains("enum ") && !self.c_type.contains(['*', '[']);
        is_float(&self.c_type) || is_integer(&self.c_type) || is_enum
    }

    /// Whether its type starts with `const`. For a pointer, that is said of what it points to.
    pub fn is_constant(&self) -> bool {
        self.c_type.starts_with("const ")
    }

    /// Whether it is anything but an array of variable length.
    pub fn has_fixed_size(&self) -> bool {
        let mut lengths = self.c_type.split('[').skip(1);
        lengths.all(|length| length.trim_end_matches(']').parse::<usize>().is_ok())
    }

    /// Whether it outlives a call.
    pub fn is_shared(&self) -> bool {
        !matches!(self.storage, Storage::Parameter | Storage::Automatic)
    }
}

impl Node {
    pub fn is(&self, kind: &str, detail: &str) -> bool {
        self.kind == kind && self.detail == detail
    }

    pub fn is_block(&self) -> bool {
        self.kind == "CompoundStmt"
    }

    pub fn is_loop(&self) -> bool {
        matches!(
            &*self.kind,
            "ForStmt" | "WhileStmt" | "DoStmt" | "CXXForRangeStmt"
        )
    }

    pub fn is_assignment(&self) -> bool {
        self.is("BinaryOperator", "=")
    }

    /// Whether it is `a[i]` or `*p`.
    pub fn is_dereference(&self) -> bool {
        self.kind == "ArraySubscriptExpr" || self.is("UnaryOperator", "*")
    }

    /// The expression without parentheses and implicit casts.
    pub fn bare(&self) -> &Node {
        if matches!(&*self.kind, "ParenExpr" | "ImplicitCastExpr") {
            self.children[0].bare()
        } else {
            self
        }
    }

    /// The variable that the expression is, if it is no more than that.
    pub fn variable(&self) -> Option<VariableId> {
        Some(self.bare().mention?.variable)
    }

    /// For a call, the name of the function. That is empty for a call through a pointer.
    pub fn callee(&self) -> Option<&str> {
        if self.kind != "CallExpr" {
            return None;
        }
        let name = &self.children[0].bare().detail;
        Some(name.trim_start_matches("__builtin_"))
    }

    /// The node and all that lies in it, in the order of the source.
    pub fn walk(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children.iter().rev());
            Some(node)
        })
    }

    /// Every mention of a variable in it.
    pub fn mentions(&self) -> impl Iterator<Item = Mention> {
        self.walk().filter_map(|node| node.mention)
    }

    /// The names of all the functions that it calls.
    pub fn callees(&self) -> impl Iterator<Item = &str> {
        self.walk().filter_map(Node::callee)
    }

    /// How deeply its loops are nested. A macro's `do … while (0)` is no loop.
    pub fn loop_depth(&self) -> usize {
        let runs_once = self.kind == "DoStmt" && self.children[1].bare().is("IntegerLiteral", "0");
        let inner = self.children.iter().map(Node::loop_depth).max();
        usize::from(self.is_loop() && !runs_once) + inner.unwrap_or(0)
    }
}
