//! A loop that prints each bin as soon as it has it. The printing may be a loop of its own, after the transform.

use super::tree::Node;
use crate::ir::library;

pub(super) struct Observer<'f> {
    /// The last statements of the loop's body.
    pub statements: &'f [Node],
    /// The loop, and its body.
    pub whole: &'f Node,
    pub body: &'f Node,
}

/// Splits the body of a `for` loop at the first statement that prints.
pub(super) fn find(whole: &Node) -> Option<Observer<'_>> {
    let body = whole.inner.last()?;
    if whole.kind != "ForStmt" || body.kind != "CompoundStmt" || body.is_from_macro {
        return None;
    }

    let prints = |it: &Node| it.all().filter_map(Node::callee).any(library::is_printing);
    let (work, statements) = body.inner.split_at(body.inner.iter().position(prints)?);
    (work.last()?.bytes.end <= statements[0].bytes.start).then_some(Observer {
        statements,
        whole,
        body,
    })
}
