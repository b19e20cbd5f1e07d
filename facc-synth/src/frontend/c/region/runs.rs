//! Picks *runs*: consecutive statements around a nest of loops that looks like butterflies or a sum of sines.
//!
//! A transform may also take in the statements beside the nest, such as a bit reversal before it and a scaling
//! after it. Only experiments can tell, so each nest gives runs of several lengths.

use super::observer::{self, Observer};
use super::tree::{self, Access, Function, Mention, Node};
use super::{liveness, pragmas, source};
use crate::ir::library;
use std::cmp::Reverse;
use std::ops::Range;

/// How many statements that work on arrays are taken in before a nest, and after it.
const MOST_BEFORE: usize = 3;
const MOST_AFTER: usize = 2;
const MOST_RUNS: usize = 24;

pub(super) struct Run<'f> {
    pub statements: &'f [Node],
    /// The statements that enclose the run, from the function's body inwards.
    pub ancestors: Vec<&'f Node>,
    pub bytes: Range<usize>,
    /// The jumps that leave the run.
    pub exits: Vec<&'f Node>,
    pub observer: Option<Observer<'f>>,
}

impl<'f> Run<'f> {
    /// The nodes that are outlined: all but the observer and what an exit returns.
    pub fn nodes(&self) -> impl Iterator<Item = &'f Node> {
        let all = self.statements.iter().flat_map(Node::walk);
        all.filter(|node| !self.is_exit(node) && !self.is_observer(node))
    }

    fn is_exit(&self, node: &Node) -> bool {
        let at = node.bytes.start;
        self.exits.iter().any(|exit| exit.bytes.contains(&at))
    }

    pub fn is_observer(&self, node: &Node) -> bool {
        match &self.observer {
            Some(observer) => observer.contains(node.bytes.start),
            None => false,
        }
    }
}

/// The runs of a function whose file has this text, the longest first.
pub(super) fn find<'f>(function: &'f Function, text: &[u8]) -> Vec<Run<'f>> {
    let mut finder = Finder {
        text,
        ancestors: Vec::new(),
        found: Vec::new(),
    };
    finder.search(&function.body);

    let mut runs = finder.found;
    runs.sort_by_key(|run| {
        let length = Reverse(run.bytes.len());
        (length, run.bytes.start, run.observer.is_none())
    });
    runs.dedup_by_key(|run| (run.bytes.clone(), run.observer.is_some()));
    // Of too many, the short ones are kept, since they are likelier to be a transform and nothing else.
    runs.split_off(runs.len().saturating_sub(MOST_RUNS))
}

struct Finder<'f, 't> {
    text: &'t [u8],
    ancestors: Vec<&'f Node>,
    found: Vec<Run<'f>>,
}

impl<'f> Finder<'f, '_> {
    fn search(&mut self, node: &'f Node) {
        self.ancestors.push(node);
        for (at, child) in node.children.iter().enumerate() {
            if !child.kind.ends_with("Stmt") {
                continue;
            }

            let is_nest = is_nest(child);
            if is_nest && node.is_block() {
                self.add_around(&node.children, at);
            } else if is_nest {
                self.add_around(std::slice::from_ref(child), 0);
            }
            // Each step of a transform may have a block of its own.
            if node.is_block() && child.is_block() && child.children.iter().any(self::is_nest) {
                self.add_around(&node.children, at);
            }
            if !is_nest || may_hold_transform(child) {
                self.search(child);
            }
        }
        self.ancestors.pop();
    }

    /// Adds the runs among `siblings` that include the one at `nest`.
    fn add_around(&mut self, siblings: &'f [Node], nest: usize) {
        if let Some(observer) = observer::find(&siblings[nest])
            && let Some(mut run) = self.run(&siblings[nest..=nest])
        {
            run.observer = Some(observer);
            self.found.push(run);
        }

        let firsts = ends(siblings, nest, (0..nest).rev(), MOST_BEFORE);
        let lasts = ends(siblings, nest, nest + 1..siblings.len(), MOST_AFTER);
        for first in firsts {
            for &last in &lasts {
                for start in [preamble_start(siblings, first, last), first] {
                    self.found.extend(self.run(&siblings[start..=last]));
                }
            }
        }
    }

    /// Gives `None` if the statements cannot be enclosed by a guard and copied as text.
    fn run(&self, statements: &'f [Node]) -> Option<Run<'f>> {
        let end = source::past_semicolon(self.text, statements.last()?.bytes.end);
        let mut bytes = statements[0].bytes.start..end;
        if statements[0].is_loop() {
            let outer = self.ancestors.last()?.bytes.start;
            bytes.start = pragmas::start_with(self.text, outer, bytes.start);
        }
        if bytes.is_empty()
            || !self.has_own_text(statements, &bytes)
            || !pragmas::can_be_copied(self.text, bytes.clone())
            || statements.iter().any(is_barrier)
        {
            return None;
        }

        let mut exits = Vec::new();
        for statement in statements {
            add_exits(statement, Enclosure::default(), &mut exits)?;
        }
        // The copy has other text in place of each exit, which cannot be done inside a macro.
        if exits.iter().any(|exit| exit.is_from_macro) {
            return None;
        }

        Some(Run {
            statements,
            ancestors: self.ancestors.clone(),
            bytes,
            exits,
            observer: None,
        })
    }

    /// Whether `bytes` hold these statements and nothing else. A macro may give several statements, or a part of one.
    fn has_own_text(&self, statements: &[Node], bytes: &Range<usize>) -> bool {
        for ancestor in &self.ancestors {
            let is_macro_block = ancestor.is_block() && ancestor.is_from_macro;
            if ancestor.bytes.start >= bytes.start || is_macro_block {
                return false;
            }

            for other in &ancestor.children {
                let mut own = statements.iter().chain(self.ancestors.iter().copied());
                let is_own = own.any(|node| std::ptr::eq(node, other));
                let overlaps = other.bytes.end > bytes.start && other.bytes.start < bytes.end;
                if overlaps && !is_own && other.kind != "NullStmt" {
                    return false;
                }
            }
        }
        true
    }
}

/// Whether it is two or more nested loops with sines, a butterfly's arithmetic, or helpers that may have that.
fn is_nest(node: &Node) -> bool {
    if !node.is_loop() || node.loop_depth() < 2 {
        return false;
    }
    if node.callees().any(library::is_trigonometric) {
        return true;
    }

    let has_butterflies = float_operations(node, ["*", "*="]) >= 4
        && float_operations(node, ["-", "-="]) >= 1
        && float_operations(node, ["+", "+="]) >= 2;
    let helpers = node.callees().filter(|name| !library::is_harmless(name));
    has_butterflies || helpers.count() >= 3
}

/// How often these operators are applied to floats. One on complex numbers counts as four.
fn float_operations(root: &Node, operators: [&str; 2]) -> usize {
    let mut count = 0;
    for node in root.walk() {
        let is_wanted = node.kind.ends_with("Operator") && operators.contains(&&*node.detail);
        if !is_wanted {
            continue;
        }
        if node.is_overloaded || node.c_type.contains("_Complex") {
            count += 4;
        } else if tree::is_float(&node.c_type) {
            count += 1;
        }
    }
    count
}

/// Whether a nest may be a loop around a transform. Within the three loops of an FFT lie only its butterflies.
fn may_hold_transform(nest: &Node) -> bool {
    let Some(body) = nest.children.last() else {
        return false;
    };
    let working = body.children.iter().filter(|it| is_heavy(it));
    nest.loop_depth() > 3 || working.count() > 1
}

/// Whether a statement does more than compute numbers from variables.
fn is_heavy(statement: &Node) -> bool {
    statement.walk().any(Node::is_dereference) || !statement.callees().all(library::is_mathematical)
}

/// Whether no region can include a statement.
fn is_barrier(statement: &Node) -> bool {
    // An adapter would drop the output.
    if statement.callee().is_some() && statement.callees().any(library::is_printing) {
        return true;
    }
    // A label can be entered from outside, `__func__` would name the copy, and the copy's lambda would be another
    // function. A volatile access is an effect.
    statement.walk().any(|node| {
        let is_tied_to_host = matches!(&*node.kind, "LabelStmt" | "PredefinedExpr" | "LambdaExpr");
        (is_tied_to_host && !node.is_from_macro) || node.c_type.contains("volatile")
    })
}

/// The statements at which a run may end on one side: the nest, and up to `most` heavy ones from `outwards`.
fn ends(
    siblings: &[Node],
    nest: usize,
    outwards: impl Iterator<Item = usize>,
    most: usize,
) -> Vec<usize> {
    let mut found = vec![nest];
    for at in outwards {
        let statement = &siblings[at];
        if found.len() > most || is_barrier(statement) || has_offset(statement, &siblings[nest]) {
            break;
        }
        if is_heavy(statement) && statement.kind != "DeclStmt" {
            found.push(at);
        }
    }
    found
}

/// Whether a statement finds its samples by a number that the nest has no use for, such as that of a frame. With it, a
/// region would be a transform only where that number is zero.
fn has_offset(statement: &Node, nest: &Node) -> bool {
    let addresses = statement
        .walk()
        .filter(|node| node.kind == "ArraySubscriptExpr" || node.c_type.contains('*'));
    let sums = addresses
        .flat_map(Node::walk)
        .filter(|node| node.is("BinaryOperator", "+"));

    for term in sums.flat_map(Node::walk) {
        if let Some(Mention { variable, .. }) = term.mention
            && tree::is_integer(&term.c_type)
            && nest.mentions().all(|it| it.variable != variable)
            && statement
                .mentions()
                .all(|it| it.variable != variable || it.access == Access::Read)
        {
            return true;
        }
    }
    false
}

/// Goes back from `first` over statements that only compute, to the earliest that starts a variable which the run
/// goes on with, such as `w = 1` before a recurrence.
fn preamble_start(siblings: &[Node], first: usize, last: usize) -> usize {
    let run = &siblings[first..=last];
    let needed = liveness::needed(run, &liveness::Live::new());
    let mut changed = liveness::Live::new();
    for mention in run.iter().flat_map(Node::mentions) {
        if mention.access.may_change() {
            changed.insert(mention.variable);
        }
    }

    let mut start = first;
    for (at, statement) in siblings[..first].iter().enumerate().rev() {
        if is_heavy(statement) || is_barrier(statement) {
            break;
        }
        for node in statement.walk() {
            // An integer that the run only reads may be its size, and stays an argument.
            if let Some(Mention { variable, access }) = node.mention
                && access == Access::Write
                && needed.contains(&variable)
                && (tree::is_float(&node.c_type)
                    || tree::is_complex(&node.c_type)
                    || changed.contains(&variable))
                && !node.c_type.contains('*')
            {
                start = at;
            }
        }
    }
    start
}

/// What lies around a node within a run.
#[derive(Clone, Copy, Default)]
struct Enclosure {
    in_loop: bool,
    in_switch: bool,
}

/// Lists the jumps out of a statement. Gives `None` if there can be a jump into it.
fn add_exits<'f>(node: &'f Node, around: Enclosure, exits: &mut Vec<&'f Node>) -> Option<()> {
    match &*node.kind {
        "ReturnStmt" | "GotoStmt" => exits.push(node),
        "BreakStmt" if !around.in_loop && !around.in_switch => exits.push(node),
        "ContinueStmt" if !around.in_loop => exits.push(node),
        "LabelStmt" => return None,
        "CaseStmt" | "DefaultStmt" if !around.in_switch => return None,
        kind => {
            let inside = Enclosure {
                in_loop: around.in_loop || node.is_loop(),
                in_switch: around.in_switch || kind == "SwitchStmt",
            };
            for child in &node.children {
                add_exits(child, inside, exits)?;
            }
        }
    }
    Some(())
}
