//! The C that is being written, and the names that values have in its open blocks.

use crate::expression::{Graph, Id, Loop, Loops, Map, Type, bit};

/// A longer expression gets a variable.
const LONGEST_INLINE: usize = 56;

/// A node as a scalar or as a vector.
pub(super) type Key = (Id, bool);

#[derive(Default)]
struct Scope {
    names: Map<Key, String>,
    counters: Vec<(Loop, String)>,
    partials: Vec<(Loop, String)>,
    /// The loops whose counters and running values this block names, so that what uses them must be computed anew.
    new_counters: Loops,
    new_partials: Loops,
}

pub(super) struct Code<'c> {
    pub graph: &'c mut Graph,
    /// The C for each input.
    pub inputs: &'c [String],
    pub text: String,
    scopes: Vec<Scope>,
    indent: usize,
    variables: usize,
    /// Whether it is in a guard, which refuses a call with large numbers.
    pub is_guard: bool,
    /// Whether sums of floats take several terms at once.
    pub is_along: bool,
    /// The counter that differs between the lanes of a vector.
    pub lanes: Option<Id>,
    /// The size of the integers in a vector of truth values.
    pub mask_bits: u8,
}

pub(super) fn c_type(ty: Type) -> String {
    match ty {
        Type::Bool => "int".into(),
        Type::Int(bits) => format!("int{bits}_t"),
        Type::Float(32) => "float".into(),
        Type::Float(_) => "double".into(),
        Type::Pointer => "pointer".into(),
        Type::Index => "facc_long".into(),
    }
}

/// The expression without parentheses around all of it.
pub(super) fn bare(text: &str) -> &str {
    let mut depth = 0;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'(' => depth += 1,
            b')' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            let is_whole = at > 0 && at + 1 == text.len();
            return if is_whole { &text[1..at] } else { text };
        }
    }
    text
}

impl<'c> Code<'c> {
    pub fn new(graph: &'c mut Graph, inputs: &'c [String]) -> Code<'c> {
        Code {
            graph,
            inputs,
            text: String::new(),
            scopes: vec![Scope::default()],
            indent: 0,
            variables: 0,
            is_guard: false,
            is_along: false,
            lanes: None,
            mask_bits: 32,
        }
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        let line = line.as_ref();
        if !line.is_empty() {
            self.text += &"    ".repeat(self.indent);
        }
        self.text += line;
        self.text.push('\n');
    }

    /// Starts a block, such as that of a loop.
    pub fn open(&mut self, head: impl AsRef<str>) {
        self.line(format!("{} {{", head.as_ref()).trim_start());
        self.indent += 1;
        self.enter();
    }

    pub fn close(&mut self) {
        self.leave();
        self.indent -= 1;
        self.line("}");
    }

    pub fn open_function(&mut self, head: impl AsRef<str>) {
        self.variables = 0;
        self.line("");
        self.line(head);
        self.open("");
    }

    /// Starts a scope of names that has no braces of its own.
    pub fn enter(&mut self) {
        self.scopes.push(Scope::default());
    }

    pub fn leave(&mut self) {
        self.scopes.pop();
    }

    /// Gives the statements that `write` adds, as they would stand in an inner block, and its answer.
    pub fn aside(&mut self, write: impl FnOnce(&mut Code) -> String) -> (String, String) {
        let before = std::mem::take(&mut self.text);
        self.indent += 1;
        self.enter();
        let answer = write(self);
        self.leave();
        self.indent -= 1;
        (std::mem::replace(&mut self.text, before), answer)
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        self.variables += 1;
        format!("{stem}{}", self.variables)
    }

    fn innermost(&mut self) -> &mut Scope {
        self.scopes
            .last_mut()
            .expect("the outermost scope is never left")
    }

    pub fn bind_counter(&mut self, counter: Id, name: &str) {
        let number = self.graph.loop_of(counter);
        self.innermost().counters.push((number, name.into()));
        self.innermost().new_counters |= bit(number);
    }

    /// Names the running value of the sum with this counter.
    pub fn bind_partial(&mut self, counter: Id, name: &str) {
        let number = self.graph.loop_of(counter);
        self.innermost().partials.push((number, name.into()));
        self.innermost().new_partials |= bit(number);
    }

    pub fn counter_name(&self, number: Loop) -> String {
        let mut all = self.scopes.iter().rev().flat_map(|it| &it.counters);
        all.find(|it| it.0 == number)
            .expect("a counter is used only within its loop")
            .1
            .clone()
    }

    pub fn partial_name(&self, number: Loop) -> String {
        let mut all = self.scopes.iter().rev().flat_map(|it| &it.partials);
        all.find(|it| it.0 == number)
            .expect("a running value is used only within its sum")
            .1
            .clone()
    }

    pub fn name_of(&self, key: Key) -> Option<String> {
        let traits = self.graph.traits(key.0);
        for scope in self.scopes.iter().rev() {
            if let Some(name) = scope.names.get(&key) {
                return Some(name.clone());
            }
            if scope.new_counters & traits.loops != 0 || scope.new_partials & traits.partials != 0 {
                break;
            }
        }
        None
    }

    pub fn remember(&mut self, key: Key, name: &str) {
        self.innermost().names.insert(key, name.into());
    }

    /// Declares a variable for a value.
    pub fn define(&mut self, ty: &str, stem: &str, value: &str) -> String {
        let name = self.fresh(stem);
        self.line(format!("const {ty} {name} = {};", bare(value)));
        name
    }

    /// The expression itself if it is short, or else a variable for it.
    pub fn shorten(&mut self, ty: &str, value: String) -> String {
        if value.len() <= LONGEST_INLINE {
            value
        } else {
            self.define(ty, "t", &value)
        }
    }

    /// One of two values, of which only the chosen one is computed.
    pub fn choose(&mut self, ty: &str, condition: &str, arms: [(String, String); 2]) -> String {
        let [(yes_steps, yes), (no_steps, no)] = arms;
        if yes_steps.is_empty() && no_steps.is_empty() {
            return format!("({condition} ? {yes} : {no})");
        }

        let name = self.fresh("t");
        self.line(format!("{ty} {name};"));
        self.line(format!("if ({}) {{", bare(condition)));
        self.text += &yes_steps;
        self.line(format!("    {name} = {};", bare(&yes)));
        self.line("} else {");
        self.text += &no_steps;
        self.line(format!("    {name} = {};", bare(&no)));
        self.line("}");
        name
    }

    /// Opens the loop of a counter, and gives its variable.
    pub fn open_loop(&mut self, counter: Id, stem: &str, first: &str, end: &str) -> String {
        let name = self.fresh(stem);
        self.open(format!(
            "for (facc_long {name} = {first}; {name} < {end}; {name}++)"
        ));
        self.bind_counter(counter, &name);
        name
    }

    /// A count as a constant or a variable, so that a loop does not compute it again.
    pub fn count(&mut self, counter: Id) -> String {
        let count = self.graph.count_of(counter);
        let text = self.index(count);
        if text.bytes().all(|it| it.is_ascii_alphanumeric()) {
            return text;
        }
        let name = self.define("facc_long", "count", &text);
        self.remember((count, false), &name);
        name
    }
}
