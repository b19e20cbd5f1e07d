//! Proposes what a run takes from the function around it, and what it leaves there.

use super::liveness::{Live, Liveness};
use super::runs::Run;
use super::tree::{Access, Function, Node, Storage, Variable, VariableId};
use super::{liveness, tree};
use crate::ir::library;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug)]
pub(super) enum Capture<'f> {
    /// A number, a pointer or an array, as an argument.
    Passed,
    /// A struct, by its address.
    Lent,
    /// It is written before it is read, so the copy has one of its own.
    Fresh,
    /// The same for memory that nothing else names. The copy's is filled with NaN, so that a read shows.
    Private,
    /// It only ever has the value of this expression, which the copy computes again.
    Derived(&'f Node),
}

#[derive(Default)]
pub(super) struct Boundary<'f> {
    /// In the order of their declarations.
    pub captures: BTreeMap<VariableId, Capture<'f>>,
    /// The numbers that it sets and that are read afterwards.
    pub results: Vec<VariableId>,
}

struct Site<'a, 'f> {
    function: &'f Function,
    run: &'a Run<'f>,
    inside: Vec<(VariableId, Access)>,
}

fn changes(access: Access) -> bool {
    !matches!(access, Access::Read | Access::Decay)
}

impl<'f> Site<'_, 'f> {
    fn variable(&self, id: VariableId) -> &'f Variable {
        &self.function.variables[id]
    }

    /// Its mentions in the whole function, but for its declaration.
    fn uses(&self, id: VariableId) -> impl Iterator<Item = (&'f Node, Access)> {
        let named = self
            .function
            .body
            .all()
            .filter(|node| node.kind != "VarDecl");
        named.filter_map(move |node| node.names.filter(|it| it.0 == id).map(|it| (node, it.1)))
    }

    fn uses_outside(&self, id: VariableId) -> impl Iterator<Item = &'f Node> {
        let observed = self.run.observer.iter().flat_map(|it| it.statements);
        let is_outside = move |at: usize| {
            !self.run.bytes.contains(&at) || observed.clone().any(|it| it.bytes.contains(&at))
        };
        self.uses(id)
            .map(|(node, _)| node)
            .filter(move |node| is_outside(node.bytes.start))
    }

    /// Whether only its name reaches it, so that liveness tells all.
    fn is_register(&self, id: VariableId) -> bool {
        let variable = self.variable(id);
        matches!(variable.storage, Storage::Parameter | Storage::Automatic)
            && (variable.is_number() || variable.is_pointer())
            && self.uses(id).all(|(_, access)| access != Access::Other)
    }

    /// The one value that a variable is ever given, if that comes before the run on every path.
    fn only_value(&self, id: VariableId) -> Option<&'f Node> {
        let earlier = self
            .run
            .ancestors
            .iter()
            .filter(|it| it.kind == "CompoundStmt")
            .flat_map(|it| &it.inner);
        let earlier = earlier.filter(|it| it.bytes.end <= self.run.bytes.start);
        let parts = earlier.flat_map(|it| {
            if it.kind == "DeclStmt" {
                &it.inner[..]
            } else {
                std::slice::from_ref(it)
            }
        });
        let value = |node: &'f Node| match &node.inner[..] {
            [value] if node.kind == "VarDecl" && node.variable() == Some(id) => {
                Some((node, value, 0))
            }
            [place, value] if node.is("BinaryOperator", "=") && place.variable() == Some(id) => {
                Some((node, value, 1))
            }
            _ => None,
        };
        let (node, value, writes) = parts.filter_map(value).next()?;
        let variable = self.variable(id);
        let is_only = self.uses(id).filter(|(_, access)| changes(*access)).count() == writes
            && (writes == 0
                || variable.storage == Storage::Automatic
                    && !variable.has_value
                    && !self.can_skip(node))
            && node.bytes.start < value.bytes.start;
        is_only.then_some(value)
    }

    /// Whether a jump may land between an earlier statement and the run.
    fn can_skip(&self, statement: &Node) -> bool {
        let mut labels = self
            .function
            .body
            .all()
            .filter(|it| matches!(&*it.kind, "LabelStmt" | "CaseStmt" | "DefaultStmt"));
        labels.any(|it| (statement.bytes.end..=self.run.bytes.start).contains(&it.bytes.start))
    }

    /// Its value, if the copy can compute that from constants and, but for a float, from what the run names anyway.
    fn derivation(&self, id: VariableId) -> Option<&'f Node> {
        let (variable, value) = (self.variable(id), self.only_value(id)?);
        let is_known = |other: VariableId| {
            let is_fixed = self.variable(other).storage == Storage::Parameter
                && self.variable(other).is_number()
                && !self.uses(other).any(|(_, access)| changes(access));
            let is_at_hand =
                tree::is_float(&variable.of) || self.inside.iter().any(|it| it.0 == other);
            other < id
                && self.variable(other).is_number()
                && (self.derivation(other).is_some()
                    || is_at_hand && (is_fixed || self.is_set_once(other, value)))
        };
        let is_pure = |node: &Node| match node.names {
            Some((other, access)) => access == Access::Read && is_known(other),
            None => {
                node.callee().is_none_or(library::is_mathematical)
                    && !node.is("UnaryOperator", "*")
                    && !matches!(
                        &*node.kind,
                        "ArraySubscriptExpr" | "MemberExpr" | "StmtExpr"
                    )
            }
        };
        let is_table = variable.is_array() && variable.of.starts_with("const ");
        ((variable.is_number() || is_table) && value.all().all(is_pure)).then_some(value)
    }

    /// Whether it has its one value by the time of `user`.
    fn is_set_once(&self, id: VariableId, user: &Node) -> bool {
        self.only_value(id)
            .is_some_and(|value| value.bytes.end <= user.bytes.start)
    }

    /// Whether the run assigns to an element of this array, as far as its text shows.
    fn is_filled(&self, id: VariableId) -> bool {
        let assignments = self
            .run
            .nodes()
            .filter(|it| it.is("BinaryOperator", "=") || it.kind == "CompoundAssignOperator");
        assignments
            .filter_map(|it| it.inner[0].mentions().next())
            .any(|it| it.0 == id)
    }

    /// `None` if it cannot be outlined, and no capture for a global that the copy names itself.
    fn capture(
        &self,
        id: VariableId,
        inputs: &Live,
        takes_tables: bool,
    ) -> Option<Option<Capture<'f>>> {
        let (variable, mut accesses) = (
            self.variable(id),
            self.inside.iter().filter(|it| it.0 == id).map(|it| it.1),
        );
        let is_alone = variable.storage == Storage::Automatic
            && !variable.has_value
            && self.uses_outside(id).next().is_none();
        let is_fixed = variable
            .of
            .split('[')
            .skip(1)
            .all(|length| length.trim_end_matches(']').parse::<usize>().is_ok());
        let is_table = variable.of.starts_with("const ") && !variable.is_pointer()
            || !takes_tables && !variable.is_number() && !self.is_filled(id);
        Some(Some(match self.derivation(id) {
            Some(value) => Capture::Derived(value),
            None if variable.storage == Storage::Global && is_table => return Some(None),
            None if self.is_register(id) && inputs.contains(&id) => Capture::Passed,
            None if self.is_register(id) => Capture::Fresh,
            None if is_alone && is_fixed => Capture::Private,
            None if variable.is_array() || variable.is_number() || variable.is_pointer() => {
                (!accesses.any(changes)).then_some(Capture::Passed)?
            }
            None => {
                let is_namesake = |it: &Node| {
                    matches!(&*it.kind, "MemberExpr" | "VarDecl") && it.detail == variable.name
                };
                (!self.run.nodes().any(is_namesake)).then_some(Capture::Lent)?
            }
        }))
    }

    fn boundary(&self, after: &Live, takes_tables: bool) -> Option<Boundary<'f>> {
        let is_inner = |id: &VariableId| self.run.bytes.contains(&self.variable(*id).at);
        let (inner, outer): (Live, Live) = self.inside.iter().map(|it| it.0).partition(is_inner);
        let is_loose = |id: &VariableId| {
            self.uses(*id)
                .any(|(it, _)| !self.run.bytes.contains(&it.bytes.start))
        };
        let is_set = |id: &&VariableId| self.inside.iter().any(|it| it.0 == **id && changes(it.1));
        let results: Live = outer
            .intersection(after)
            .filter(is_set)
            .filter(|id| self.is_register(**id))
            .copied()
            .collect();
        let is_plain = |id: &VariableId| {
            let of = &self.variable(*id).of;
            tree::is_integer(of) || matches!(&**of, "float" | "double")
        };
        if inner.iter().any(is_loose) || !results.iter().all(is_plain) {
            return None;
        }
        let inputs = &liveness::needed(self.run.statements, &results) & &outer;
        let (mut boundary, mut pending) =
            (Boundary::default(), Vec::from_iter(outer.iter().copied()));
        while let Some(id) = pending.pop() {
            let is_extra =
                !outer.contains(&id) || self.only_value(id).is_some() && self.is_register(id);
            let capture = match self.capture(id, &inputs, takes_tables)? {
                Some(Capture::Fresh) if is_extra => Capture::Passed,
                Some(capture) => capture,
                None => continue,
            };
            if let Capture::Derived(value) = capture {
                for (other, _) in value
                    .mentions()
                    .filter(|it| !boundary.captures.contains_key(&it.0))
                {
                    pending.push(other);
                }
            }
            boundary.captures.insert(id, capture);
        }
        // What a derived value needs may be a variable that the run only writes.
        let needs = |capture: &Capture<'f>| {
            if let Capture::Derived(value) = capture {
                Vec::from_iter(value.mentions())
            } else {
                Vec::new()
            }
        };
        for (id, _) in boundary
            .captures
            .values()
            .flat_map(needs)
            .collect::<Vec<_>>()
        {
            let capture = boundary.captures.get_mut(&id)?;
            *capture = if let Capture::Fresh = capture {
                Capture::Passed
            } else {
                *capture
            };
        }
        boundary.results = results.into_iter().collect();
        Some(boundary)
    }
}

/// A global array that the run only reads may be a table or its input, so there may be two.
pub(super) fn interfaces<'f>(
    function: &'f Function,
    live: &Liveness,
    run: &Run<'f>,
) -> Vec<Boundary<'f>> {
    let site = Site {
        function,
        run,
        inside: run.nodes().filter_map(|node| node.names).collect(),
    };
    let after = run.statements.last().map(|last| live.after(last));
    let mut all = Vec::from_iter(
        [false, true]
            .into_iter()
            .filter_map(|tables| site.boundary(after?, tables)),
    );
    all.dedup_by_key(|boundary| boundary.captures.len());
    all
}
