//! Makes the nodes that only C++ has look like those of C, so that the search for regions need not know them.

use super::tree::{self, Node};

/// The nodes that only tell how long a temporary object lives.
const WRAPPERS: [&str; 3] = [
    "ExprWithCleanups",
    "MaterializeTemporaryExpr",
    "CXXBindTemporaryExpr",
];

/// `node` has children that were treated so already.
pub(super) fn as_in_c(mut node: Node) -> Node {
    match &*node.kind {
        kind if WRAPPERS.contains(&kind) && node.children.len() == 1 => node.children.remove(0),
        // It holds the parameter of a template, and then its value.
        "SubstNonTypeTemplateParmExpr" => node.children.pop().unwrap_or_default(),
        "CXXOperatorCallExpr" => as_operator(node),
        "CXXMemberCallExpr" => Node {
            kind: "CallExpr".into(),
            ..node
        },
        "CallExpr" if tree::is_complex(&node.c_type) => as_complex_function(node),
        _ => node,
    }
}

/// The call of an overloaded operator as the built-in one.
fn as_operator(mut call: Node) -> Node {
    let name = call.children[0].bare().detail.clone();
    let symbol = name.trim_start_matches("operator");
    let operands = call.children.len() - 1;

    let kind = match symbol {
        "()" => {
            call.kind = "CallExpr".into();
            return call;
        }
        "[]" => "ArraySubscriptExpr",
        "+=" | "-=" | "*=" | "/=" => "CompoundAssignOperator",
        _ if operands == 1 => "UnaryOperator",
        _ => "BinaryOperator",
    };
    call.children.remove(0);
    Node {
        kind: kind.into(),
        detail: symbol.into(),
        is_overloaded: true,
        ..call
    }
}

/// `std::polar` and the complex `std::exp` do what C's `cexp` does.
fn as_complex_function(mut call: Node) -> Node {
    if matches!(call.callee(), Some("polar" | "exp")) {
        call.children[0] = Node {
            detail: "cexp".into(),
            ..Node::default()
        };
    }
    call
}
