//! Which variables may be read before they are next written. It is a good guess, and no more is needed of it.

use super::tree::{Access, Function, Node, VariableId};
use std::collections::{BTreeSet, HashMap};

pub(super) type Live = BTreeSet<VariableId>;

/// What is live after each statement, by its address.
#[derive(Default)]
pub(super) struct Liveness {
    after: HashMap<*const Node, Live>,
    labels: HashMap<String, Live>,
    breaks: Vec<Live>,
    continues: Vec<Live>,
    /// What is live at the cases of the innermost `switch`.
    cases: Live,
    /// Whether what is returned counts as read.
    reads_results: bool,
}

pub(super) fn after_each(function: &Function) -> Liveness {
    let mut liveness = Liveness {
        reads_results: true,
        ..Liveness::default()
    };
    // The second time, a `goto` finds what is live at a label that the first time came to later.
    for _ in 0..2 {
        liveness.before(&function.body, &Live::new());
    }
    liveness
}

/// What these statements need to reach their end with `after`. Nothing is needed where they are left in another way.
pub(super) fn needed(statements: &[Node], after: &Live) -> Live {
    Liveness::default().sequence(statements, after)
}

impl Liveness {
    pub fn after(&self, statement: &Node) -> &Live {
        &self.after[&std::ptr::from_ref(statement)]
    }

    fn sequence(&mut self, nodes: &[Node], after: &Live) -> Live {
        nodes
            .iter()
            .rfold(after.clone(), |live, node| self.before(node, &live))
    }

    /// What is live before the test, and before the body. `step` comes between the body and the test.
    fn repeat(&mut self, test: &Node, body: &Node, step: &[Node], after: &Live) -> [Live; 2] {
        let mut top = Live::new();
        loop {
            let tested = self.before(test, &(after | &top));
            let next = self.sequence(step, &tested);
            self.breaks.push(after.clone());
            self.continues.push(next.clone());
            let again = self.before(body, &next);
            self.breaks.pop();
            self.continues.pop();
            if again == top {
                return [tested, top];
            }
            top = again;
        }
    }

    fn before(&mut self, node: &Node, after: &Live) -> Live {
        self.after.entry(node).or_default().extend(after);
        let without = |variable: VariableId| after - &Live::from([variable]);
        match (&*node.kind, &*node.detail, &node.inner[..], node.names) {
            ("VarDecl", _, parts, Some((variable, _))) => self.sequence(parts, &without(variable)),
            (.., Some((variable, access))) if access != Access::Write => {
                after | &Live::from([variable])
            }
            ("BinaryOperator", "=", [place, value], _) if place.bare().names.is_some() => {
                self.before(value, &place.variable().map_or_else(Live::new, without))
            }
            ("CompoundStmt" | "DeclStmt" | "ParenExpr" | "ImplicitCastExpr", _, parts, _)
            | ("BinaryOperator", ",", parts, _) => self.sequence(parts, after),
            ("IfStmt", _, [test, branches @ ..], _) => {
                let mut live = if branches.len() < 2 {
                    after.clone()
                } else {
                    Live::new()
                };
                branches
                    .iter()
                    .for_each(|branch| live.extend(self.before(branch, after)));
                self.before(test, &live)
            }
            ("ForStmt", _, [start, _, test, step, body], _) => {
                let [tested, _] = self.repeat(test, body, std::slice::from_ref(step), after);
                self.before(start, &tested)
            }
            ("WhileStmt", _, [test, body], _) => self.repeat(test, body, &[], after)[0].clone(),
            ("DoStmt", _, [body, test], _) => self.repeat(test, body, &[], after)[1].clone(),
            ("SwitchStmt", _, [value, body], _) => {
                let outer = std::mem::replace(&mut self.cases, after.clone());
                self.breaks.push(after.clone());
                self.before(body, after);
                self.breaks.pop();
                let cases = std::mem::replace(&mut self.cases, outer);
                self.before(value, &cases)
            }
            ("CaseStmt" | "DefaultStmt" | "LabelStmt", label, parts, _) => {
                let live = self.sequence(parts, after);
                let known = if label.is_empty() {
                    &mut self.cases
                } else {
                    self.labels.entry(label.into()).or_default()
                };
                known.extend(&live);
                live
            }
            ("GotoStmt", label, ..) => self.labels.get(label).cloned().unwrap_or_default(),
            ("BreakStmt", ..) => self.breaks.last().cloned().unwrap_or_default(),
            ("ContinueStmt", ..) => self.continues.last().cloned().unwrap_or_default(),
            ("ReturnStmt", _, parts, _) if self.reads_results => self.sequence(parts, &Live::new()),
            ("ReturnStmt", ..) => Live::new(),
            // Any part may be skipped, and any may come first.
            (_, _, parts, _) => parts.iter().fold(after.clone(), |live, part| {
                &live | &self.before(part, after)
            }),
        }
    }
}
