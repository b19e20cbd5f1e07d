//! Proposes a run's *boundary*: what it takes from the function around it, and what it leaves there.

use super::liveness::{self, Live, Liveness};
use super::runs::Run;
use super::tree::{self, Access, Function, Mention, Node, Storage, Variable, VariableId};
use crate::ir::library;
use std::collections::BTreeMap;

const ALIASES: [&str; 4] = [
    "TypedefDecl",
    "TypeAliasDecl",
    "UsingDecl",
    "UsingDirectiveDecl",
];

/// How the outlined copy comes by a variable of the host.
#[derive(Clone, Copy, Debug)]
pub(super) enum Capture<'f> {
    /// A number, a pointer or an array is passed as an argument.
    Passed,
    /// A struct is passed by its address.
    Lent,
    /// The variable is written before it is read, so the copy has one of its own.
    Fresh,
    /// As `Fresh`, for memory that nothing else names. The copy's is filled with NaN, so that a read shows.
    Private,
    /// The variable only ever has the value of this expression, which the copy computes again.
    Derived(&'f Node),
}

#[derive(Default)]
pub(super) struct Boundary<'f> {
    /// The variables of the host that the copy needs, in the order of their declarations.
    pub captures: BTreeMap<VariableId, Capture<'f>>,
    /// The numbers that the run sets and that are read afterwards.
    pub results: Vec<VariableId>,
    /// The host's own `typedef` and `using` declarations that the run can see.
    pub aliases: Vec<&'f Node>,
}

impl<'f> Boundary<'f> {
    /// The expressions of the derived variables.
    pub fn derivations(&self) -> Vec<&'f Node> {
        let mut values = Vec::new();
        for capture in self.captures.values() {
            if let Capture::Derived(value) = capture {
                values.push(*value);
            }
        }
        values
    }
}

/// How to take a global array that the run only reads and that is not `const`.
#[derive(Clone, Copy, PartialEq)]
enum GlobalArrays {
    /// The copy names it, as the host does.
    AreTables,
    /// The copy is passed it.
    AreInputs,
}

/// The boundaries that a run may have. A global array may be a table or the input, so there may be two.
pub(super) fn boundaries<'f>(
    function: &'f Function,
    liveness: &Liveness,
    run: &Run<'f>,
) -> Vec<Boundary<'f>> {
    let Some(last) = run.statements.last() else {
        return Vec::new();
    };
    let site = Site {
        function,
        run,
        inside: run.nodes().filter_map(|node| node.mention).collect(),
    };

    let mut all = Vec::new();
    for arrays in [GlobalArrays::AreTables, GlobalArrays::AreInputs] {
        all.extend(site.boundary(liveness.after(last), arrays));
    }
    all.dedup_by_key(|boundary| boundary.captures.len());
    all
}

/// A run in its function.
struct Site<'a, 'f> {
    function: &'f Function,
    run: &'a Run<'f>,
    /// The mentions in the outlined code.
    inside: Vec<Mention>,
}

impl<'f> Site<'_, 'f> {
    fn variable(&self, id: VariableId) -> &'f Variable {
        &self.function.variables[id]
    }

    /// Where a variable is named in the whole function, but for its declaration.
    fn uses(&self, id: VariableId) -> impl Iterator<Item = (&'f Node, Access)> {
        self.function.body.walk().filter_map(move |node| {
            let mention = node.mention?;
            (mention.variable == id && node.kind != "VarDecl").then_some((node, mention.access))
        })
    }

    /// How many uses in the whole function may change a variable.
    fn changes(&self, id: VariableId) -> usize {
        let uses = self.uses(id);
        uses.filter(|(_, access)| access.may_change()).count()
    }

    fn is_in_run(&self, node: &Node) -> bool {
        self.run.bytes.contains(&node.bytes.start)
    }

    fn is_named_inside(&self, id: VariableId) -> bool {
        self.inside.iter().any(|mention| mention.variable == id)
    }

    fn is_changed_inside(&self, id: VariableId) -> bool {
        let mut mentions = self.inside.iter();
        mentions.any(|mention| mention.variable == id && mention.access.may_change())
    }

    /// Whether only its name reaches a variable, so that liveness tells all about it.
    fn is_register(&self, id: VariableId) -> bool {
        let variable = self.variable(id);
        !variable.is_shared()
            && (variable.is_number() || variable.is_pointer())
            && self.uses(id).all(|(_, access)| access != Access::Other)
    }

    /// Whether a variable has no value before the run, and no code but the outlined names it.
    fn is_private(&self, id: VariableId) -> bool {
        let variable = self.variable(id);
        let mut uses = self.uses(id);
        variable.storage == Storage::Automatic
            && !variable.has_initialiser
            && uses.all(|(node, _)| self.is_in_run(node) && !self.run.is_observer(node))
    }

    /// The statements and declarations that come before the run in the blocks around it.
    fn earlier(&self) -> Vec<&'f Node> {
        let mut found = Vec::new();
        for block in self.run.ancestors.iter().filter(|node| node.is_block()) {
            for statement in &block.children {
                if statement.bytes.end > self.run.bytes.start {
                    continue;
                }
                if statement.kind == "DeclStmt" {
                    found.extend(&statement.children);
                } else {
                    found.push(statement);
                }
            }
        }
        found
    }

    /// The one value that a variable is ever given, if that comes before the run on every path.
    fn only_value(&self, id: VariableId) -> Option<&'f Node> {
        let variable = self.variable(id);
        for node in self.earlier() {
            let (value, is_only) = match &node.children[..] {
                [value] if node.kind == "VarDecl" && node.variable() == Some(id) => {
                    (value, self.changes(id) == 0)
                }
                // Any other kind of variable has had a value before the assignment.
                [place, value] if node.is_assignment() && place.variable() == Some(id) => {
                    let is_first =
                        variable.storage == Storage::Automatic && !variable.has_initialiser;
                    let is_only = is_first && self.changes(id) == 1 && !self.can_skip(node);
                    (value, is_only)
                }
                _ => continue,
            };
            // If one macro gives the variable and the value, the value has no text to copy.
            let has_own_text = node.bytes.start < value.bytes.start;
            return (is_only && has_own_text).then_some(value);
        }
        None
    }

    /// Whether a jump may land between an earlier statement and the run.
    fn can_skip(&self, statement: &Node) -> bool {
        let between = statement.bytes.end..=self.run.bytes.start;
        self.function.body.walk().any(|node| {
            matches!(&*node.kind, "LabelStmt" | "CaseStmt" | "DefaultStmt")
                && between.contains(&node.bytes.start)
        })
    }

    /// The value of a number or a constant table, if the copy can compute it again.
    ///
    /// Passed as an argument, `half = n / 2` would look independent of `n` to the experiments.
    fn derivation(&self, id: VariableId) -> Option<&'f Node> {
        let variable = self.variable(id);
        let is_table = variable.is_array() && variable.is_constant();
        if !variable.is_number() && !is_table || variable.storage == Storage::Indirect {
            return None;
        }

        let value = self.only_value(id)?;
        for node in value.walk() {
            let is_repeatable = match node.mention {
                Some(Mention { variable, access }) => {
                    access == Access::Read && self.can_derive_from(variable, id, value)
                }
                None => is_pure(node),
            };
            if !is_repeatable {
                return None;
            }
        }
        Some(value)
    }

    /// Whether the copy can have `source` as it was when `derived` was given `value`.
    fn can_derive_from(&self, source: VariableId, derived: VariableId, value: &Node) -> bool {
        // The copy declares its variables in order.
        if source >= derived || !self.variable(source).is_number() {
            return false;
        }
        if self.derivation(source).is_some() {
            return true;
        }

        // An integer may itself be the size, so it is derived only from what the run names anyway.
        if !tree::is_float(&self.variable(derived).c_type) && !self.is_named_inside(source) {
            return false;
        }
        if self.variable(source).storage == Storage::Parameter && self.changes(source) == 0 {
            return true;
        }
        let own_value = self.only_value(source);
        own_value.is_some_and(|own| own.bytes.end <= value.bytes.start)
    }

    /// Whether the run assigns to an element of this array, as far as its text shows.
    fn is_filled(&self, id: VariableId) -> bool {
        for node in self.run.nodes() {
            if (node.is_assignment() || node.kind == "CompoundAssignOperator")
                && let Some(first) = node.children[0].mentions().next()
                && first.variable == id
            {
                return true;
            }
        }
        false
    }

    /// Whether the copy names this global itself, as a table.
    fn is_global_table(&self, id: VariableId, arrays: GlobalArrays) -> bool {
        let variable = self.variable(id);
        if variable.storage != Storage::Global {
            return false;
        }
        (variable.is_constant() && !variable.is_pointer())
            || (arrays == GlobalArrays::AreTables && !variable.is_number() && !self.is_filled(id))
    }

    /// Captures a variable that is neither derived nor a global table. Gives `None` if the run cannot be outlined.
    ///
    /// `needs_value` tells whether the copy may read the variable before it writes it.
    fn capture(&self, id: VariableId, needs_value: bool) -> Option<Capture<'f>> {
        let variable = self.variable(id);
        if self.is_register(id) {
            let is_set_earlier = self.only_value(id).is_some();
            if needs_value || is_set_earlier {
                return Some(Capture::Passed);
            }
            return Some(Capture::Fresh);
        }
        if self.is_private(id) && variable.has_fixed_size() {
            return Some(Capture::Private);
        }

        // Other code can reach this variable, and would miss a change to the copy's argument.
        if variable.is_array() || variable.is_number() || variable.is_pointer() {
            return (!self.is_changed_inside(id)).then_some(Capture::Passed);
        }

        // In C, a macro makes a struct's name stand for its address, and would also rewrite a namesake.
        let has_namesake = self.run.nodes().any(|node| {
            matches!(&*node.kind, "MemberExpr" | "VarDecl") && node.detail == variable.name
        });
        (self.function.is_cpp || !has_namesake).then_some(Capture::Lent)
    }

    /// The variables that the run names and does not declare. Gives `None` if it declares one for later code.
    fn outer_variables(&self) -> Option<Live> {
        let named: Live = self.inside.iter().map(|it| it.variable).collect();
        let mut outer = Live::new();
        for id in named {
            if !self.run.bytes.contains(&self.variable(id).declared_at) {
                outer.insert(id);
            } else if !self.uses(id).all(|(node, _)| self.is_in_run(node)) {
                // The guard's braces would end its scope.
                return None;
            }
        }
        Some(outer)
    }

    /// Those of `live` that the run sets. Gives `None` if one is not a plain number, which the copy could hand back.
    fn results(&self, mut live: Live) -> Option<Live> {
        live.retain(|id| self.is_changed_inside(*id) && self.is_register(*id));
        for id in &live {
            let c_type = &*self.variable(*id).c_type;
            if !tree::is_integer(c_type) && !matches!(c_type, "float" | "double") {
                return None;
            }
        }
        Some(live)
    }

    /// `after` is what is live after the run.
    fn boundary(&self, after: &Live, arrays: GlobalArrays) -> Option<Boundary<'f>> {
        let outer = self.outer_variables()?;
        let results = self.results(&outer & after)?;
        let inputs = liveness::needed(self.run.statements, &results);

        // A derived value brings in the variables that it is computed from.
        let mut boundary = Boundary::default();
        let mut pending: Vec<VariableId> = outer.iter().copied().collect();
        while let Some(id) = pending.pop() {
            if let Some(value) = self.derivation(id) {
                for mention in value.mentions() {
                    if !boundary.captures.contains_key(&mention.variable) {
                        pending.push(mention.variable);
                    }
                }
                boundary.captures.insert(id, Capture::Derived(value));
            } else if !self.is_global_table(id, arrays) {
                let needs_value = inputs.contains(&id) || !outer.contains(&id);
                boundary.captures.insert(id, self.capture(id, needs_value)?);
            }
        }

        // Such a variable needs its value even if the run itself only writes it.
        for mention in boundary.derivations().into_iter().flat_map(Node::mentions) {
            let capture = boundary.captures.get_mut(&mention.variable)?;
            if let Capture::Fresh = capture {
                *capture = Capture::Passed;
            }
        }
        boundary.aliases = self.earlier();
        boundary.aliases.retain(|it| ALIASES.contains(&&*it.kind));
        boundary.results = results.into_iter().collect();
        Some(boundary)
    }
}

/// Whether a node that names no variable neither reads memory nor has an effect.
fn is_pure(node: &Node) -> bool {
    node.callee().is_none_or(library::is_mathematical)
        && !node.is_dereference()
        && !matches!(&*node.kind, "MemberExpr" | "StmtExpr")
}
