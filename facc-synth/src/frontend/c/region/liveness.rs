//! Which variables are *live*: they may be read before they are next written.
//!
//! The analysis goes backwards over the syntax tree. It is a good guess, and no more is needed of it, since
//! `confirm` checks each region on the IR.

use super::tree::{Access, Function, Node, VariableId};
use std::collections::{BTreeSet, HashMap};

pub(super) type Live = BTreeSet<VariableId>;

#[derive(Default)]
pub(super) struct Liveness {
    /// What is live after each statement, by its address.
    after: HashMap<*const Node, Live>,
    /// What is live at each label.
    labels: HashMap<String, Live>,
    /// What is live where `break` and `continue` lead, the innermost last.
    breaks: Vec<Live>,
    continues: Vec<Live>,
    /// What is live at the cases of the innermost `switch`.
    cases: Live,
    /// Whether what is returned counts as read.
    reads_results: bool,
}

/// What is live on entering the parts of a loop.
struct Loop {
    before_test: Live,
    before_body: Live,
}

/// What is live after each statement of a function.
pub(super) fn after_each(function: &Function) -> Liveness {
    let mut liveness = Liveness {
        reads_results: true,
        ..Liveness::default()
    };
    // In the second pass, a `goto` finds what is live at a label that the first pass came to later.
    for _ in 0..2 {
        liveness.before(&function.body, &Live::new());
    }
    liveness
}

/// What these statements need to reach their end with `after` live. Nothing is needed where a jump leaves them.
pub(super) fn needed(statements: &[Node], after: &Live) -> Live {
    Liveness::default().before_all(statements, after)
}

fn without(live: &Live, variable: VariableId) -> Live {
    let mut rest = live.clone();
    rest.remove(&variable);
    rest
}

impl Liveness {
    pub fn after(&self, statement: &Node) -> &Live {
        &self.after[&std::ptr::from_ref(statement)]
    }

    /// What is live before nodes that run in order.
    fn before_all(&mut self, nodes: &[Node], after: &Live) -> Live {
        let mut live = after.clone();
        for node in nodes.iter().rev() {
            live = self.before(node, &live);
        }
        live
    }

    fn note_after(&mut self, statement: &Node, after: &Live) {
        self.after.entry(statement).or_default().extend(after);
    }

    fn before_block(&mut self, statements: &[Node], after: &Live) -> Live {
        let mut live = after.clone();
        for statement in statements.iter().rev() {
            if self.reads_results {
                self.note_after(statement, &live);
            }
            live = self.before(statement, &live);
        }
        live
    }

    /// What is live before a node, given what is live after it.
    fn before(&mut self, node: &Node, after: &Live) -> Live {
        if self.reads_results && node.kind.ends_with("Stmt") {
            self.note_after(node, after);
        }

        if let Some(mention) = node.mention {
            if node.kind == "VarDecl" {
                return self.before_all(&node.children, &without(after, mention.variable));
            }
            if mention.access != Access::Write {
                let mut live = after.clone();
                live.insert(mention.variable);
                return live;
            }
        }
        if node.is_assignment()
            && let [place, value] = &node.children[..]
            && let Some(variable) = place.variable()
        {
            return self.before(value, &without(after, variable));
        }

        match (&*node.kind, &node.children[..]) {
            ("CompoundStmt", statements) => self.before_block(statements, after),
            ("DeclStmt" | "ParenExpr" | "ImplicitCastExpr", parts) => self.before_all(parts, after),
            ("BinaryOperator", parts) if node.detail == "," => self.before_all(parts, after),
            ("IfStmt", [test, branches @ ..]) => self.before_if(test, branches, after),
            ("ForStmt", [start, _, test, step, body]) => {
                let live = self.in_loop(test, body, Some(step), after).before_test;
                self.before(start, &live)
            }
            ("WhileStmt", [test, body]) => self.in_loop(test, body, None, after).before_test,
            ("DoStmt", [body, test]) => self.in_loop(test, body, None, after).before_body,
            ("SwitchStmt", [value, body]) => self.before_switch(value, body, after),
            ("CaseStmt" | "DefaultStmt" | "LabelStmt", _) => self.before_label(node, after),
            ("GotoStmt", _) => self.labels.get(&node.detail).cloned().unwrap_or_default(),
            ("BreakStmt", _) => self.breaks.last().cloned().unwrap_or_default(),
            ("ContinueStmt", _) => self.continues.last().cloned().unwrap_or_default(),
            ("ReturnStmt", parts) if self.reads_results => self.before_all(parts, &Live::new()),
            ("ReturnStmt", _) => Live::new(),
            (_, parts) => {
                // Any part may be skipped, and any may come first.
                let mut live = after.clone();
                let nothing = Live::new();
                for part in parts {
                    // A statement among the parts must be told what is live after it.
                    let has_statement = part.kind.contains("Stmt");
                    live.extend(self.before(part, if has_statement { after } else { &nothing }));
                }
                live
            }
        }
    }

    fn before_if(&mut self, test: &Node, branches: &[Node], after: &Live) -> Live {
        let mut live = Live::new();
        let has_else = branches.len() >= 2;
        if !has_else {
            live.extend(after);
        }
        for branch in branches {
            live.extend(self.before(branch, after));
        }
        self.before(test, &live)
    }

    /// Goes round a loop until nothing changes. `step` comes between the body and the test.
    fn in_loop(&mut self, test: &Node, body: &Node, step: Option<&Node>, after: &Live) -> Loop {
        let mut before_body = Live::new();
        loop {
            let before_test = self.before(test, &(after | &before_body));
            let after_body = match step {
                Some(step) => self.before(step, &before_test),
                None => before_test.clone(),
            };

            self.breaks.push(after.clone());
            self.continues.push(after_body.clone());
            let again = self.before(body, &after_body);
            self.breaks.pop();
            self.continues.pop();

            if again == before_body {
                return Loop {
                    before_test,
                    before_body,
                };
            }
            before_body = again;
        }
    }

    fn before_switch(&mut self, value: &Node, body: &Node, after: &Live) -> Live {
        // If no case matches, the body is skipped.
        let outer_cases = std::mem::replace(&mut self.cases, after.clone());
        self.breaks.push(after.clone());
        self.before(body, after);
        self.breaks.pop();

        let cases = std::mem::replace(&mut self.cases, outer_cases);
        self.before(value, &cases)
    }

    /// Also notes what is live there for the jumps to it. A case has no name.
    fn before_label(&mut self, label: &Node, after: &Live) -> Live {
        let live = self.before_all(&label.children, after);
        if label.detail.is_empty() {
            self.cases.extend(&live);
        } else {
            let known = self.labels.entry(label.detail.clone()).or_default();
            known.extend(&live);
        }
        live
    }
}
