//! Runs of statements around each nest of loops that looks like butterflies or a sum of sines.

use super::observer::Observer;
use super::tree::{Access, Function, Node};
use super::{observer, source, tree};
use crate::ir::library;
use std::ops::Range;

/// How many statements that work on arrays are taken in before a nest, and after it.
const REACH: [usize; 2] = [3, 2];
const MOST_RUNS: usize = 24;

pub(super) struct Run<'f> {
    pub statements: &'f [Node],
    /// From the function's body to the statement that holds them.
    pub ancestors: Vec<&'f Node>,
    pub bytes: Range<usize>,
    /// The jumps that leave it.
    pub exits: Vec<&'f Node>,
    pub observer: Option<Observer<'f>>,
}

impl<'f> Run<'f> {
    /// What is outlined of it: not the observer, nor what an exit returns.
    pub fn nodes(&self) -> impl Iterator<Item = &'f Node> {
        let dropped = || {
            self.exits
                .iter()
                .copied()
                .chain(self.observer.iter().flat_map(|it| it.statements))
        };
        let is_kept = move |node: &&Node| !dropped().any(|it| it.bytes.contains(&node.bytes.start));
        self.statements.iter().flat_map(Node::all).filter(is_kept)
    }
}

fn is_nest(node: &Node) -> bool {
    let count = |operators: &[&str]| {
        let is_one = |it: &&Node| {
            it.kind.ends_with("Operator")
                && operators.contains(&&*it.detail)
                && tree::is_float(&it.of)
        };
        node.all()
            .filter(is_one)
            .map(|it| if it.of.contains("_Complex") { 4 } else { 1 })
            .sum::<usize>()
    };
    let calls = || node.all().filter_map(Node::callee);
    let has_butterflies =
        || count(&["*", "*="]) >= 4 && count(&["-", "-="]) > 0 && count(&["+", "+="]) > 1;
    let has_helpers = || calls().filter(|name| !library::is_harmless(name)).count() >= 3;
    node.is_loop()
        && node.depth() >= 2
        && (calls().any(library::is_trigonometric) || has_butterflies() || has_helpers())
}

/// Whether it does more than compute numbers.
fn is_heavy(statement: &Node) -> bool {
    statement.all().any(|it| {
        it.kind == "ArraySubscriptExpr"
            || it.is("UnaryOperator", "*")
            || it
                .callee()
                .is_some_and(|name| !library::is_mathematical(name))
    })
}

/// Whether no region can have it.
fn is_barrier(statement: &Node) -> bool {
    statement.all().any(|it| {
        matches!(&*it.kind, "LabelStmt" | "PredefinedExpr") && !it.is_from_macro
            || it.of.contains("volatile")
            || it.callee().is_some_and(library::is_printing) && statement.callee().is_some()
    })
}

/// Whether it finds its samples by a number that the nest has no use for, such as that of a frame. With it, a region
/// would be a transform only where that is zero.
fn has_offset(statement: &Node, nest: &Node) -> bool {
    let is_foreign = |node: &Node| {
        node.names.is_some_and(|(variable, _)| {
            tree::is_integer(&node.of)
                && !nest.mentions().any(|it| it.0 == variable)
                && !statement
                    .mentions()
                    .any(|it| it.0 == variable && it.1 != Access::Read)
        })
    };
    let sums = statement
        .all()
        .filter(|it| it.kind == "ArraySubscriptExpr" || it.of.contains('*'));
    sums.flat_map(Node::all)
        .filter(|it| it.is("BinaryOperator", "+"))
        .flat_map(Node::all)
        .any(is_foreign)
}

/// The jumps out of a statement. `None` if there is a jump into it.
fn exits(node: &Node, in_loop: bool, in_switch: bool) -> Option<Vec<&Node>> {
    match &*node.kind {
        "ReturnStmt" | "GotoStmt" => Some(vec![node]),
        "BreakStmt" if !in_loop && !in_switch => Some(vec![node]),
        "ContinueStmt" if !in_loop => Some(vec![node]),
        "LabelStmt" => None,
        "CaseStmt" | "DefaultStmt" if !in_switch => None,
        kind => {
            let inner = |it| {
                exits(
                    it,
                    in_loop || node.is_loop(),
                    in_switch || kind == "SwitchStmt",
                )
            };
            Some(
                node.inner
                    .iter()
                    .map(inner)
                    .collect::<Option<Vec<_>>>()?
                    .concat(),
            )
        }
    }
}

fn run<'f>(text: &[u8], ancestors: &[&'f Node], statements: &'f [Node]) -> Option<Run<'f>> {
    let bytes =
        statements[0].bytes.start..source::past_semicolon(text, statements.last()?.bytes.end);
    let exits = statements
        .iter()
        .map(|it| exits(it, false, false))
        .collect::<Option<Vec<_>>>()?
        .concat();
    // A macro may give several statements, or a part of one.
    let is_own = |node: &Node| {
        statements
            .iter()
            .chain(ancestors.iter().copied())
            .any(|it| std::ptr::eq(it, node))
    };
    let mut others = ancestors
        .iter()
        .flat_map(|it| &it.inner)
        .filter(|it| !is_own(it) && it.kind != "NullStmt");
    let is_apart = others.all(|it| it.bytes.end <= bytes.start || it.bytes.start >= bytes.end)
        && ancestors.iter().all(|it| {
            it.bytes.start < bytes.start && !(it.kind == "CompoundStmt" && it.is_from_macro)
        });
    let is_plain = !bytes.is_empty()
        && source::directives(text, bytes.clone()).next().is_none()
        && !exits.iter().any(|exit| exit.is_from_macro)
        && !statements.iter().any(is_barrier);
    (is_apart && is_plain).then(|| Run {
        statements,
        ancestors: ancestors.to_vec(),
        bytes,
        exits,
        observer: None,
    })
}

/// Goes back over statements that only compute, to the first that starts a variable which the run goes on with.
fn with_preamble(siblings: &[Node], start: usize, end: usize) -> usize {
    let changed = Vec::from_iter(
        siblings[start..end]
            .iter()
            .flat_map(Node::mentions)
            .filter(|it| it.1 != Access::Read),
    );
    let needed = super::liveness::needed(&siblings[start..end], &Default::default());
    let starts = |node: &Node| {
        node.names.is_some_and(|(variable, access)| {
            let is_carried = tree::is_float(&node.of)
                || changed
                    .iter()
                    .any(|it| it.0 == variable && it.1 != Access::Decay);
            access == Access::Write
                && needed.contains(&variable)
                && is_carried
                && !node.of.contains('*')
        })
    };
    let light = (0..start)
        .rev()
        .take_while(|at| !is_heavy(&siblings[*at]) && !is_barrier(&siblings[*at]));
    light
        .filter(|at| siblings[*at].all().any(starts))
        .last()
        .unwrap_or(start)
}

fn around<'f>(
    text: &[u8],
    ancestors: &[&'f Node],
    siblings: &'f [Node],
    nest: usize,
) -> Vec<Run<'f>> {
    let observed = observer::find(&siblings[nest]).and_then(|observer| {
        Some(Run {
            observer: Some(observer),
            ..run(text, ancestors, &siblings[nest..=nest])?
        })
    });
    let heavy = |order: &mut dyn Iterator<Item = usize>, most: usize| {
        let open = order.take_while(|at| {
            !is_barrier(&siblings[*at]) && !has_offset(&siblings[*at], &siblings[nest])
        });
        let works = |at: &usize| is_heavy(&siblings[*at]) && siblings[*at].kind != "DeclStmt";
        Vec::from_iter([nest].into_iter().chain(open.filter(works).take(most)))
    };
    let (firsts, lasts) = (
        heavy(&mut (0..nest).rev(), REACH[0]),
        heavy(&mut (nest + 1..siblings.len()), REACH[1]),
    );
    let ranges = firsts
        .iter()
        .flat_map(|first| lasts.iter().map(move |last| (*first, last + 1)));
    let ranges =
        ranges.flat_map(|(first, end)| [with_preamble(siblings, first, end)..end, first..end]);
    observed
        .into_iter()
        .chain(ranges.filter_map(|range| run(text, ancestors, &siblings[range])))
        .collect()
}

fn search<'f>(
    text: &[u8],
    ancestors: &mut Vec<&'f Node>,
    node: &'f Node,
    found: &mut Vec<Run<'f>>,
) {
    ancestors.push(node);
    for (at, child) in node
        .inner
        .iter()
        .enumerate()
        .filter(|(_, child)| child.kind.ends_with("Stmt"))
    {
        if is_nest(child) {
            let (siblings, at) = if node.kind == "CompoundStmt" {
                (&node.inner[..], at)
            } else {
                (&node.inner[at..=at], 0)
            };
            found.extend(around(text, ancestors, siblings, at));
        }
        // Within the stages of an FFT lie only its butterflies.
        if !is_nest(child)
            || child.depth() > 3
            || child
                .inner
                .last()
                .is_some_and(|body| body.inner.iter().filter(|it| is_heavy(it)).count() > 1)
        {
            search(text, ancestors, child, found);
        }
    }
    ancestors.pop();
}

/// The longest first.
pub(super) fn runs<'f>(function: &'f Function, text: &[u8]) -> Vec<Run<'f>> {
    let mut found = Vec::new();
    search(text, &mut Vec::new(), &function.body, &mut found);
    found.sort_by_key(|run| {
        (
            usize::MAX - run.bytes.len(),
            run.bytes.start,
            run.observer.is_none(),
        )
    });
    found.dedup_by_key(|run| (run.bytes.clone(), run.observer.is_some()));
    // The short ones are the surer.
    found.split_off(found.len().saturating_sub(MOST_RUNS))
}
