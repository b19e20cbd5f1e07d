//! Translates bytecode into the kernel form.
//!
//! The translator runs a method on symbols in place of numbers, and writes down the arithmetic. It follows each call into
//! its callee, so objects that the method makes, such as boxes, tuples, ranges and closures, leave no trace. Objects from
//! outside become paths in a [`Tree`], and what it assumes of their classes becomes a guard there. Wherever the JVM would
//! throw, the kernel gives up. So exception handlers are never needed.
//!
//! | Module | Job |
//! |---|---|
//! | `value` | What a local, a stack slot or a field holds. |
//! | `emit` | Writes statements. |
//! | `graph` | A method's basic blocks and loops. |
//! | `merge`, `control` | Where ways meet: jumps and loops. |
//! | `execute` | A method's instructions. |
//! | `outside`, `objects`, `arrays`, `calls` | What those do with references. |
//! | `jdk`, `scala` | The platform's methods that have no bytecode to follow. |
//! | `outline` | Keeps a transform's large methods apart. |
//! | `entry`, `result` | The start and the end of a kernel. |

mod arrays;
mod calls;
mod control;
mod emit;
mod entry;
mod execute;
mod graph;
mod jdk;
mod merge;
mod objects;
mod outline;
mod outside;
mod result;
mod scala;
mod value;

pub use entry::{Function, function, transform};

use crate::class::{Class, Damage, Member, Name};
use crate::classpath::{ClassPath, Hierarchy};
use crate::kernel::{Kernel, Label, Operand, Place, Statement, Variable};
use crate::shape::{Built, NodeId, RowId, Tree};
use control::Pending;
use graph::Graph;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;
use value::{Heap, ObjectId, Value};

pub struct Translation {
    pub kernel: Kernel,
    pub tree: Tree,
    pub result: Built,
    /// The classes that it is right for only as they are.
    pub classes: Vec<Rc<Class>>,
    /// The methods whose code is in it.
    pub methods: BTreeSet<Member>,
    /// Of a transform, why the first way through it that is not translated is not.
    pub first_gap: Option<Refusal>,
}

/// Why a method is kept.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub why: String,
    pub place: Option<Place>,
}

/// Why control does not go on.
#[derive(Debug)]
enum Stop {
    /// It has jumped, or given up.
    Ended,
    Refused(String),
    TooLarge,
}

type Step<T> = Result<T, Stop>;

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// A function of records. It is translated whole or not at all, and must be pure.
    Records,
    /// It may write to arrays of floats, and gives up on any way through it that cannot be translated.
    Transform,
}

/// An array of references that the kernel makes. Each element is a row of cells.
struct Table {
    descriptor: Name,
    /// The form of every element, which the first store decides.
    template: Option<Value>,
    was_read_while_empty: bool,
    width: Variable,
}

struct Translator<'p> {
    hierarchy: Hierarchy<'p>,
    purpose: Purpose,
    kernel: Kernel,
    tree: Tree,

    /// The statements so far. They are wrapped in a block or a loop when that ends.
    body: Vec<Statement>,
    pending: BTreeMap<Label, Pending>,
    heap: Heap,
    /// The innermost line that is not in Scala's library.
    place: Place,
    /// The methods that are running, outermost first.
    active: Vec<Member>,

    /// Counts labels, jumps and objects.
    serial: u32,
    instructions_run: usize,
    object_classes: HashMap<ObjectId, Name>,
    /// The objects of which a copy has been made, and which must not change any more.
    frozen: BTreeSet<ObjectId>,
    tables: Vec<Table>,
    /// The stand-ins for the widths of rows, which are known only at the end.
    row_widths: BTreeMap<RowId, Variable>,
    /// The variables that load a cell of an array's row.
    cell_loads: HashMap<Variable, (RowId, u32)>,
    /// The shared values that must be present for the kernel to run at all.
    always_required: BTreeSet<NodeId>,
    /// For each result of `lcmp` and its like: the two numbers, and the result if they are unordered.
    orders: HashMap<Operand, (Operand, Operand, i32)>,
    outlined: Vec<outline::Outlined>,
    graphs: BTreeMap<Member, Rc<Graph>>,
    first_gap: Option<Refusal>,
}

impl<'p> Translator<'p> {
    fn new(path: &'p ClassPath, purpose: Purpose) -> Translator<'p> {
        Translator {
            hierarchy: Hierarchy::new(path),
            purpose,
            kernel: Kernel::default(),
            tree: Tree::default(),
            body: Vec::new(),
            pending: BTreeMap::new(),
            heap: Heap::new(),
            place: Place::default(),
            active: Vec::new(),
            serial: 0,
            instructions_run: 0,
            object_classes: HashMap::new(),
            frozen: BTreeSet::new(),
            tables: Vec::new(),
            row_widths: BTreeMap::new(),
            cell_loads: HashMap::new(),
            always_required: BTreeSet::new(),
            orders: HashMap::new(),
            outlined: Vec::new(),
            graphs: BTreeMap::new(),
            first_gap: None,
        }
    }

    fn next_serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }

    fn refusal(&self, stop: Stop) -> Refusal {
        let why = match stop {
            Stop::Ended => "it never returns".into(),
            Stop::Refused(why) => why,
            Stop::TooLarge => "it reaches more code than FACC follows".into(),
        };
        let place = Some(self.place.clone()).filter(|place| !place.file.is_empty());
        Refusal { why, place }
    }
}

impl From<&str> for Refusal {
    fn from(why: &str) -> Refusal {
        Refusal {
            why: why.into(),
            place: None,
        }
    }
}

impl From<String> for Stop {
    fn from(why: String) -> Stop {
        Stop::Refused(why)
    }
}

impl From<Damage> for Stop {
    fn from(damage: Damage) -> Stop {
        Stop::Refused(format!("its class cannot be read, since {damage}"))
    }
}

fn refuse<T>(why: impl Into<String>) -> Step<T> {
    Err(Stop::Refused(why.into()))
}

/// For code that the JVM's verifier would reject.
fn invalid() -> Stop {
    Stop::Refused("its bytecode is not valid".into())
}

/// Scala's library belongs to the platform. Initialising one of its classes has no effect that a program can see.
fn is_scala(class: &str) -> bool {
    class.starts_with("scala/")
}
