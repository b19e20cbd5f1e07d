//! The program as every later stage sees it.
//!
//! There are two views of it. [`Program`] is the code, read from the LLVM IR that clang prints without optimising.
//! [`Signature`] and [`Type`] are the declarations as the source has them, which the IR no longer shows.
//!
//! | Module | Holds |
//! |---|---|
//! | `instruction`, `body`, `program` | the code: operations, functions' bodies, and the linked whole |
//! | `llvm` | the reader of LLVM's text, and the instrumentation for traces |
//! | `ssa`, `members` | passes that run on the code after it is read |
//! | `library` | what the functions that the sources do not define are known to do |
//! | `types`, `signature`, `region` | the declarations |
//! | `source` | where the loops and variables of a function are written |
//! | `unseen` | code that the user's compiler sees otherwise than clang |

mod body;
mod instruction;
mod libcxx;
pub(crate) mod library;
pub(crate) mod llvm;
mod members;
mod program;
mod region;
pub(crate) mod sign_masks;
mod signature;
pub(crate) mod source;
pub(crate) mod ssa;
pub(crate) mod streams;
mod types;
mod unseen;

pub(crate) use body::{Block, BlockId, Body, MOST_INSTRUCTIONS};
pub(crate) use instruction::{
    Compared, Conversion, FloatOperation, Instruction, IntegerOperation, Kind, Operand, Predicate,
    Register, Step, Transfer,
};
pub(crate) use llvm::{instrument, link, link_as_written};
pub(crate) use program::{Function, FunctionId, Global, GlobalId, MemberId, Program};
pub(crate) use region::{POISON, Region};
pub(crate) use signature::{Cpp, Form, Signature, StaticStruct, Unit};
pub(crate) use types::{
    BASE, Element, Field, Integer, Outline, Pointee, Record, Scalar, Slot, Type, definitions,
};
pub(crate) use unseen::Unseen;
