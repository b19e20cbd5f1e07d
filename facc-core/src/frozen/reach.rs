//! Finds the declarations that an entry's adapters rest on. It goes by names alone, so in doubt it finds more.
//!
//! They are of three kinds:
//!
//! 1. the transforms and their constructors, and all that those name, directly or not;
//! 2. all code, in any unit, that names their state: a variable, a static function that leads to one, or the struct of a
//!    plan in a unit that can see its members;
//! 3. all that this code names in turn.

use super::format::Seeds;
use super::prototypes;
use super::snapshot::Snapshot;
use crate::preprocess::declarations::{Code, Declaration};
use crate::preprocess::lex;
use crate::toolchain::Language;
use std::collections::{BTreeSet, HashMap, HashSet};

/// A declaration, by the index of its unit and its own index there.
type Id = (usize, usize);

/// One declaration at file scope.
pub struct Item<'c> {
    pub tokens: &'c [&'c str],
    /// The tokens before a function's body, or all of them.
    pub head: &'c [&'c str],
    /// The namespaces and `extern` blocks that it lies in.
    pub scope: String,
    /// What it declares. It is empty for a pragma, an operator and the like, which may bear on any code of the unit.
    pub names: BTreeSet<&'c str>,
    pub is_function: bool,
    /// Whether it defines a function or a variable that other units can link to.
    is_exported: bool,
    /// Whether it ends as a function's prototype does, and surely is no variable with arguments for its constructor.
    is_prototype: bool,
}

/// The declarations of all the units of a library.
pub struct Library<'c> {
    snapshots: &'c [Snapshot],
    units: Vec<Vec<Item<'c>>>,
    by_name: HashMap<&'c str, Vec<Id>>,
}

impl<'c> Item<'c> {
    /// `earlier` has the names that the unit has declared so far.
    fn new(
        declaration: &Declaration<'c>,
        scope: String,
        language: Language,
        earlier: &HashSet<&str>,
    ) -> Item<'c> {
        let head = declaration.head();
        let is_function = declaration.is_function();
        let outer = outside_brackets(head);

        let is_prototype = outer.ends_with(&["(", ";"])
            && (language == Language::C || prototypes::has_parameters(head, earlier));
        let only_declares = outer.contains(&"extern") && !outer.contains(&"=") && !is_function;
        let is_type = outer.ends_with(&["{", ";"]) && !outer.contains(&"=")
            || matches!(outer[..], ["struct" | "union" | "class", _, ";"]);
        let is_local = outer
            .iter()
            .any(|it| matches!(*it, "static" | "typedef" | "using"));
        let defines_nothing = is_prototype && !head.contains(&"=");

        Item {
            tokens: declaration.tokens,
            head,
            scope,
            names: declaration.declared(language).unwrap_or_default(),
            is_function,
            is_exported: !(defines_nothing || only_declares || is_type || is_local),
            is_prototype,
        }
    }

    /// Its words, and the symbols that `alias` or `asm` may name in a string.
    fn words(&self) -> Vec<&'c str> {
        let mut words = self.tokens.to_vec();
        let mut plain = self.tokens.iter().map(|token| token.trim_matches('_'));
        if plain.any(|word| matches!(word, "alias" | "weakref" | "asm")) {
            for token in self.tokens {
                words.extend(lex::tokens(token.strip_prefix('"').unwrap_or_default()));
            }
        }
        words.retain(|word| lex::is_word(word));
        words
    }

    /// Whether C++ gives it the symbol that C would, though it may lie in a namespace.
    fn has_c_linkage(&self) -> bool {
        self.scope.contains("\"C\"") || self.head.contains(&"\"C\"")
    }

    /// Whether it is, or has in it, a variable that outlives a call and can be written.
    fn has_state(&self) -> bool {
        let inner = match self.tokens.iter().position(|token| *token == "{") {
            Some(brace) => &self.tokens[brace..],
            None => &[],
        };
        if inner
            .iter()
            .any(|token| matches!(*token, "static" | "thread_local"))
        {
            return true;
        }

        let outer = outside_brackets(self.head);
        let before_value = outer
            .split(|token| *token == "=")
            .next()
            .unwrap_or_default();
        let is_constant = before_value.contains(&"constexpr")
            || before_value.contains(&"const") && !before_value.contains(&"*");
        let is_prototype = self.is_prototype && outer.iter().filter(|it| **it == "(").count() == 1;
        let is_static_variable = outer.contains(&"static") && !is_prototype;
        let is_declared_variable = outer.contains(&"extern") && !is_prototype;
        !self.is_function
            && !is_constant
            && (self.is_exported || is_static_variable || is_declared_variable)
    }
}

/// The tokens, with only the opening one of each pair of brackets and nothing of what lies between.
fn outside_brackets<'c>(tokens: &[&'c str]) -> Vec<&'c str> {
    let mut outer = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let is_annotation = matches!(tokens[at], "__attribute__" | "__declspec");
        if is_annotation && at + 1 < tokens.len() {
            at = lex::closing(tokens, at + 1);
        } else {
            outer.push(tokens[at]);
            if matches!(tokens[at], "(" | "[" | "{") {
                at = lex::closing(tokens, at);
            }
        }
        at += 1;
    }
    outer
}

fn items<'c>(code: &'c Code<'c>, language: Language) -> Vec<Item<'c>> {
    let mut items = Vec::new();
    let mut scopes = Vec::new();
    let mut earlier = HashSet::new();
    for declaration in code.declarations() {
        match declaration.tokens {
            ["}"] => drop(scopes.pop()),
            [.., "{"] if declaration.is_context => scopes.push(declaration.tokens.join(" ")),
            _ => {
                let item = Item::new(&declaration, scopes.concat(), language, &earlier);
                earlier.extend(&item.names);
                items.push(item);
            }
        }
    }
    items
}

impl<'c> Library<'c> {
    /// `codes` has the tokens of each snapshot, as [`Library::split`] gives them.
    pub fn new(snapshots: &'c [Snapshot], codes: &'c [Code<'c>]) -> Library<'c> {
        let mut library = Library {
            snapshots,
            units: Vec::new(),
            by_name: HashMap::new(),
        };
        for (unit, code) in codes.iter().enumerate() {
            let items = items(code, snapshots[unit].language);
            for (index, item) in items.iter().enumerate() {
                for name in &item.names {
                    library.by_name.entry(name).or_default().push((unit, index));
                }
            }
            library.units.push(items);
        }
        library
    }

    pub fn split(snapshots: &[Snapshot]) -> Vec<Code<'_>> {
        let texts = snapshots.iter().map(|snapshot| snapshot.code.as_str());
        texts.map(Code::of_text).collect()
    }

    pub fn snapshot(&self, unit: usize) -> &'c Snapshot {
        &self.snapshots[unit]
    }

    pub fn item(&self, (unit, index): Id) -> &Item<'c> {
        &self.units[unit][index]
    }

    /// Whether any unit declares this name.
    pub fn declares(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// The declarations of these names, each in the units of that file, and all that they name.
    pub fn needed_by(&self, names: &[(String, String)]) -> BTreeSet<Id> {
        self.with_all_named(self.declarations_of(names))
    }

    /// All that an entry with these seeds rests on.
    pub fn reach(&self, seeds: &Seeds) -> BTreeSet<Id> {
        let mut found = self.needed_by(&seeds.names);

        let mut state = self.declarations_of(&seeds.names);
        state.retain(|id| !self.is_open_to_all(*id) && self.item(*id).is_function);
        state.extend(found.iter().filter(|id| self.item(**id).has_state()));
        for record in &seeds.records {
            let declarations = self.by_name.get(record.as_str()).into_iter().flatten();
            state.extend(declarations.filter(|id| self.item(**id).head.contains(&"{")));
        }

        found.extend(self.with_all_users(state));
        self.with_all_named(found.into_iter().collect())
    }

    fn declarations_of(&self, names: &[(String, String)]) -> Vec<Id> {
        let mut found = Vec::new();
        for (file, name) in names {
            for unit in (0..self.units.len()).filter(|unit| self.snapshots[*unit].name() == file) {
                let all = (0..self.units[unit].len()).map(|index| (unit, index));
                found.extend(
                    all.filter(|id| {
                        name.is_empty() || self.item(*id).names.contains(name.as_str())
                    }),
                );
            }
        }
        found
    }

    /// Whether it is a function that the analysis has taken to be called from anywhere. In C++ the tokens do not tell.
    fn is_open_to_all(&self, id: Id) -> bool {
        let item = self.item(id);
        item.is_function && item.is_exported && self.snapshots[id.0].language == Language::C
    }

    fn with_all_named(&self, mut waiting: Vec<Id>) -> BTreeSet<Id> {
        let mut found = BTreeSet::new();
        let mut entered = HashSet::new();
        let mut looked_up = HashSet::new();
        while let Some(id @ (unit, _)) = waiting.pop() {
            if !found.insert(id) {
                continue;
            }
            if entered.insert(unit) {
                let all = (0..self.units[unit].len()).map(|index| (unit, index));
                waiting.extend(all.filter(|id| self.item(*id).names.is_empty()));
            }
            for word in self.item(id).words() {
                if looked_up.insert((unit, word)) {
                    waiting.extend(self.meanings(unit, word));
                }
            }
        }
        found
    }

    /// What a word may stand for in a unit: its declarations there, and unless it is static, its definitions elsewhere.
    fn meanings(&self, unit: usize, word: &str) -> Vec<Id> {
        let mut all = self.by_name.get(word).cloned().unwrap_or_default();
        let is_c = self.snapshots[unit].language == Language::C;
        if is_c && !all.iter().any(|id| self.item(*id).has_c_linkage()) {
            all.retain(|id| !self.item(*id).scope.contains("namespace"));
        }
        let is_static = is_c
            && all
                .iter()
                .any(|id| id.0 == unit && self.item(*id).head[0] == "static");
        all.retain(|id| id.0 == unit || self.item(*id).is_exported && !is_static);
        all
    }

    /// These declarations, those that name one of them, and so on.
    fn with_all_users(&self, mut waiting: Vec<Id>) -> BTreeSet<Id> {
        let mut users: HashMap<usize, HashMap<&str, Vec<Id>>> = HashMap::new();
        let mut found = BTreeSet::new();
        let mut followed = HashSet::new();
        while let Some(id) = waiting.pop() {
            found.insert(id);
            if !followed.insert(id) {
                continue;
            }

            let item = self.item(id);
            if item.names.is_empty() {
                waiting.extend((0..self.units[id.0].len()).map(|index| (id.0, index)));
            }
            for name in &item.names {
                for unit in self.units_that_see(id, name) {
                    let index = users.entry(unit).or_insert_with(|| self.users(unit));
                    for &user in index.get(name).into_iter().flatten() {
                        found.insert(user);
                        // The callers of a public function get nothing from it but what its head names.
                        if !self.is_open_to_all(user) || self.item(user).head.contains(name) {
                            waiting.push(user);
                        }
                    }
                }
            }
        }
        found
    }

    /// The units in which a name may lead to the state behind this declaration: all that declare it if it is a public
    /// variable, and otherwise its own.
    fn units_that_see(&self, id: Id, name: &str) -> BTreeSet<usize> {
        let item = self.item(id);
        let mut units = BTreeSet::from([id.0]);
        if !item.is_function && item.head[0] != "static" && item.has_state() {
            units.extend(self.by_name[name].iter().map(|(unit, _)| *unit));
            // A function may declare it among its own variables.
            let all = 0..self.units.len();
            units.extend(all.filter(|unit| self.snapshots[*unit].code.contains(name)));
        }
        units
    }

    /// For each word of a unit, the declarations that have it.
    fn users(&self, unit: usize) -> HashMap<&'c str, Vec<Id>> {
        let mut users: HashMap<&str, Vec<Id>> = HashMap::new();
        for (index, item) in self.units[unit].iter().enumerate() {
            for word in item.words() {
                let list = users.entry(word).or_default();
                if list.last() != Some(&(unit, index)) {
                    list.push((unit, index));
                }
            }
        }
        users
    }
}
