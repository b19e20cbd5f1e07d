//! Finds an *observer*: the end of a loop's body that prints each bin as soon as the loop has computed it.
//!
//! The printing can be a loop of its own, after the transform. Then the rest of the loop can be a region.

use super::tree::Node;
use crate::ir::library;
use std::ops::Range;

pub(super) struct Observer<'f> {
    /// The last statements of the loop's body.
    pub statements: &'f [Node],
    pub for_loop: &'f Node,
    pub body: &'f Node,
}

impl Observer<'_> {
    /// The text from the first of its statements to just before the body's closing brace.
    pub fn bytes(&self) -> Range<usize> {
        self.statements[0].bytes.start..self.body.bytes.end - 1
    }

    /// Whether a byte lies in one of its statements.
    pub fn contains(&self, at: usize) -> bool {
        self.statements.iter().any(|it| it.bytes.contains(&at))
    }
}

/// Splits the body of a `for` loop at the first statement that prints.
pub(super) fn find(for_loop: &Node) -> Option<Observer<'_>> {
    let body = for_loop.children.last()?;
    if for_loop.kind != "ForStmt" || !body.is_block() || body.is_from_macro {
        return None;
    }

    let first = body.children.iter().position(prints)?;
    let (work, statements) = body.children.split_at(first);
    // One use of a macro may give statements on both sides.
    if work.last()?.bytes.end > statements[0].bytes.start {
        return None;
    }
    Some(Observer {
        statements,
        for_loop,
        body,
    })
}

fn prints(statement: &Node) -> bool {
    statement.callees().any(library::is_printing)
}
