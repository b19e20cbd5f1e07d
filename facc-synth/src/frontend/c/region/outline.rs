//! Writes a run as a function of its own, and the same again with the marks by which `confirm` finds it in the IR.
//!
//! The function returns 0 if the statements ran to their end, and 1 if a jump left them. Its statements are the
//! host's text, with `#line` directives so that `__LINE__` and messages stay as they were.

use super::capture::{Boundary, Capture};
use super::runs::Run;
use super::source;
use super::tree::{Function, Node, Storage, Variable};
use crate::analysis::marks::{self, ANY, BEGIN, BYPASS, BYPASSED, COPY, END};
use crate::ir::{Cpp, Region};
use facc_core::config::MAX_POINTS;
use facc_core::text;
use std::collections::BTreeSet;
use std::ops::Range;

/// A fixed length from here on would make each experiment slow, so the copy takes it as an argument.
const LARGE: usize = 2048;

/// The host, and the file that it is written in.
pub(super) struct Outliner<'a> {
    /// The host's symbol.
    pub host: &'a str,
    pub file: &'a str,
    pub text: &'a [u8],
    pub function: &'a Function,
    pub cpp: Option<&'a Cpp>,
}

/// A macro that stands for one large `int`. In the copy it means `facc_size`.
struct SizeMacro {
    name: String,
    value: usize,
}

/// The pieces of C that the copy is made of.
#[derive(Default)]
struct Pieces<'f> {
    /// For each variable that the copy is passed: the declaration, the name there, and what the host passes.
    parameters: Vec<String>,
    names: Vec<String>,
    arguments: Vec<String>,
    /// The declarations of the copy's own variables, and the statements that fill the private ones with NaN.
    locals: String,
    poison: String,
    /// The directives that make a struct's name stand for its address.
    renamings: String,
    /// The directives that undo those, and the one for the size.
    restorations: String,
    statements: String,
    size: Option<SizeMacro>,
    results: Vec<&'f Variable>,
}

impl Pieces<'_> {
    fn pass(&mut self, parameter: String, name: String, argument: String) {
        self.parameters.push(parameter);
        self.names.push(name);
        self.arguments.push(argument);
    }

    fn size_directives(&self) -> String {
        match &self.size {
            Some(size) => redefine(&size.name, "facc_size"),
            None => String::new(),
        }
    }

    /// The marks that follow the statements, in the host and in the marked copy alike.
    fn ending(&self) -> String {
        let mut compared: Vec<String> = self.results.iter().map(|it| it.name.clone()).collect();
        if let Some(size) = &self.size {
            compared.push(size.name.clone());
        }
        format!("{END}(); {};", mark(marks::RESULTS, &compared))
    }

    /// The copy that `confirm` compares with the host. `file` is a C string.
    fn marked_copy(&self, file: &str) -> String {
        let Pieces {
            locals,
            renamings,
            restorations,
            statements,
            ..
        } = self;
        let parameters = self.parameters.join(", ");
        let start = mark(marks::START, &self.names);
        let ending = self.ending();

        // It has the one size that the host has, so that clang folds the same constants in both.
        let sized = self.size_directives();
        let fixed_size = match &self.size {
            Some(size) => format!(" enum {{ facc_size = {} }};", size.value),
            None => String::new(),
        };
        format!(
            "#line 1 {file}\nint {COPY}({parameters}) {{ {start}; {{{fixed_size}{sized}{locals}{renamings}\n\
             {BEGIN}(); {{{statements}\n}} {ending}{restorations}\n}} return 0; }}\n"
        )
    }

    /// The outlined function after its first brace.
    fn body(&self) -> String {
        let Pieces {
            locals,
            poison,
            renamings,
            restorations,
            statements,
            ..
        } = self;
        let sized = self.size_directives();
        let mut stores = String::new();
        for result in &self.results {
            stores += &format!("\nfacc_results->{0} = {0};", result.name);
        }
        format!(
            " {{{sized}{locals}{poison}{renamings}\n{{{statements}\n}}{stores}{restorations}\n}} return 0; }}\n"
        )
    }

    /// The struct in which the copy hands back its results, or nothing if it has none.
    fn results_struct(&self, symbol: &str, is_cpp: bool) -> String {
        if self.results.is_empty() {
            return String::new();
        }

        let mut members = String::new();
        for result in &self.results {
            // In C, the struct comes before the header that defines `bool`.
            let boolean = if is_cpp { "bool" } else { "_Bool" };
            let c_type = result.c_type.replace("bool", boolean);
            members += &format!(" {c_type} {};", result.name);
        }
        // With a pointer in it, no interpretation takes the struct for an array of samples.
        format!("struct {symbol}_results {{{members} void *facc_unused; }};\n")
    }

    /// The statements with which the host takes the results.
    fn result_loads(&self) -> String {
        let mut loads = String::new();
        for result in &self.results {
            loads += &format!(" {0} = facc_results.{0};", result.name);
        }
        loads
    }
}

fn redefine(name: &str, meaning: &str) -> String {
    format!("\n#pragma push_macro(\"{name}\")\n#undef {name}\n#define {name} {meaning}")
}

fn restore(name: &str) -> String {
    format!("\n#pragma pop_macro(\"{name}\")")
}

/// A call of a mark that takes values.
fn mark(name: &str, values: &[String]) -> String {
    let mut call = format!("{name}(0");
    for value in values {
        call.extend([", ", value]);
    }
    call + ")"
}

/// Puts a name into a type: `float (*)[2]` and `x` give `float (*x)[2]`.
fn declare(c_type: &str, name: &str) -> String {
    let followers: &[char] = if c_type.contains("(*") {
        &[')', '[']
    } else {
        &['[']
    };
    let (start, end) = c_type.split_at(c_type.find(followers).unwrap_or(c_type.len()));
    let space = if start.ends_with(['*', ' ']) { "" } else { " " };
    format!("{start}{space}{name}{end}")
}

/// Declares a variable as a parameter. An array loses its first length, which may name a variable. Gives `None` if
/// another length does.
fn parameter(variable: &Variable) -> Option<String> {
    if !variable.is_array() {
        return Some(declare(&variable.spelling, &variable.name));
    }

    let (element, rest) = variable.c_type.split_once('[')?;
    let (_, inner) = rest.split_once(']')?;
    if inner.contains(char::is_alphabetic) {
        return None;
    }
    Some(declare(&format!("{element}[]{inner}"), &variable.name))
}

/// The integers that the copy spells out.
fn constants(run: &Run, boundary: &Boundary) -> BTreeSet<i64> {
    let derivations = boundary.derivations().into_iter().flat_map(Node::walk);
    let mut found = BTreeSet::new();
    for node in run.nodes().chain(derivations) {
        if node.kind == "IntegerLiteral"
            && let Ok(value) = node.detail.parse()
        {
            found.insert(value);
        }
    }
    found
}

impl<'a> Outliner<'a> {
    /// Gives `None` if the run cannot be written as a function, or that would take no arguments.
    pub fn outline(&self, run: &Run, boundary: &Boundary, symbol: String) -> Option<Region> {
        let pieces = self.pieces(run, boundary)?;
        let file = text::c_string(self.file);

        let mut parameters = pieces.parameters.clone();
        let mut arguments = pieces.arguments.clone();
        if let Some(size) = &pieces.size {
            parameters.push("int facc_size".into());
            arguments.push(size.name.clone());
        }
        if !pieces.results.is_empty() {
            parameters.push(format!("struct {symbol}_results *facc_results"));
            arguments.push("&facc_results".into());
        }
        if parameters.is_empty() {
            return None;
        }
        let head = format!("int {symbol}({})", parameters.join(", "));

        let mut captured = Vec::new();
        for id in boundary.captures.keys() {
            let variable = &self.function.variables[*id];
            if variable.is_shared() {
                captured.push(variable.name.clone());
            }
        }

        let (opening, closing) = self.scopes();
        let host_line = self.line(self.function.bytes.start);
        let host_text = source::copy(self.text, self.function.bytes.clone())?;
        Some(Region {
            host: self.host.into(),
            file: self.file.into(),
            bytes: run.bytes.clone(),
            lines: [run.statements[0].bytes.start, run.bytes.end].map(|at| self.line(at)),
            declarations: pieces.results_struct(&symbol, self.function.is_cpp),
            head: format!("#line 1 {file}\n{head};\n{head} {{"),
            body: pieces.body(),
            arguments,
            sequel: self.printing(run)? + &pieces.result_loads(),
            constants: constants(run, boundary),
            captured,
            marks: self.marks(run, &pieces)?,
            marked_copy: format!("{opening}{}{closing}", pieces.marked_copy(&file)),
            conditions: self.cpp.map_or(Vec::new(), |it| it.conditions.clone()),
            opening,
            closing,
            host_text: format!("#line {host_line} {file}\n{host_text}"),
            size: pieces.size.map(|size| size.value),
            symbol,
        })
    }

    /// What comes before and after the copy, so that it sees the names that the host sees and has a plain symbol.
    fn scopes(&self) -> (String, String) {
        let Some(Cpp { namespaces, .. }) = self.cpp else {
            return Default::default();
        };
        let mut opening = String::new();
        for name in namespaces {
            opening += &format!("namespace {name} {{ ");
        }
        let closing = "}".repeat(namespaces.len() + 1);
        (opening + "extern \"C\" {\n", closing + "\n")
    }

    fn line(&self, at: usize) -> u32 {
        source::line(self.text, at)
    }

    /// A range of the file, under the line number that it has there.
    fn excerpt(&self, bytes: Range<usize>) -> Option<String> {
        let line = self.line(bytes.start);
        let text = source::copy(self.text, bytes)?;
        Some(format!("\n#line {line}\n{text}"))
    }

    fn pieces(&self, run: &Run, boundary: &Boundary) -> Option<Pieces<'a>> {
        let mut pieces = Pieces::default();
        let own_text = String::from_utf8_lossy(&self.text[self.function.bytes.clone()]);
        let is_separator = |it: char| !it.is_alphanumeric() && it != '_';
        let words: BTreeSet<&str> = own_text.split(is_separator).collect();
        for (name, declaration) in &self.function.names {
            if !name.is_empty() && words.contains(name.as_str()) {
                pieces.locals += &format!("\n{declaration}");
            }
        }
        for alias in &boundary.aliases {
            pieces.locals += &self.excerpt(alias.bytes.clone())?;
            pieces.locals += ";";
        }
        for (id, capture) in &boundary.captures {
            self.add_capture(&mut pieces, &self.function.variables[*id], *capture)?;
        }
        for id in &boundary.results {
            pieces.results.push(&self.function.variables[*id]);
        }
        pieces.statements = self.statements(run)?;

        pieces.size = self.size_macro(run, boundary);
        if let Some(size) = &pieces.size {
            pieces.restorations += &restore(&size.name);
        }
        Some(pieces)
    }

    fn add_capture(
        &self,
        pieces: &mut Pieces,
        variable: &Variable,
        capture: Capture,
    ) -> Option<()> {
        let name = &variable.name;
        let declaration = declare(&variable.spelling, name);
        match capture {
            Capture::Passed => pieces.pass(parameter(variable)?, name.clone(), name.clone()),
            Capture::Lent => {
                let pointer = format!("facc_{name}");
                let parameter = format!("{} *{pointer}", variable.spelling);
                if self.function.is_cpp {
                    pieces.locals += &format!("\n{} &{name} = *{pointer};", variable.spelling);
                } else {
                    pieces.renamings += &redefine(name, &format!("(*{pointer})"));
                    pieces.restorations += &restore(name);
                }
                pieces.pass(parameter, pointer, format!("&{name}"));
            }
            Capture::Fresh => pieces.locals += &format!("\n{declaration};"),
            Capture::Private => {
                pieces.locals += &format!("\n{declaration};");
                pieces.poison += &format!("\nFACC_POISON({name});");
            }
            Capture::Derived(value) => {
                let is_static = variable.storage == Storage::Static && variable.is_array();
                let storage = if is_static { "static " } else { "" };
                let value = self.excerpt(value.bytes.clone())?;
                pieces.locals += &format!("\n{storage}{declaration} ={value};");
            }
        }
        Some(())
    }

    /// The statements, without the observer and any `this->`, and with each exit as `return 1`.
    fn statements(&self, run: &Run) -> Option<String> {
        let mut replacements = Vec::new();
        for exit in &run.exits {
            replacements.push((exit.bytes.clone(), "return 1"));
        }
        if let Some(observer) = &run.observer {
            replacements.push((observer.bytes(), ""));
        }
        for node in run.nodes().filter(|node| node.mention.is_some()) {
            if node.kind == "MemberExpr" && source::word(&self.text[node.bytes.clone()]) == b"this"
            {
                replacements.push((node.bytes.clone(), &node.detail));
            }
        }
        replacements.sort_by_key(|(bytes, _)| bytes.start);

        let mut text = String::new();
        let mut done = run.bytes.start;
        for (bytes, replacement) in replacements {
            // This happens if an exit lies within the observer.
            if bytes.start < done {
                return None;
            }
            text += &self.excerpt(done..bytes.start)?;
            text += replacement;
            done = bytes.end;
        }
        Some(text + &self.excerpt(done..run.bytes.end)?)
    }

    /// The macro for a large size that the copy uses. Of several, the one with the largest value.
    fn size_macro(&self, run: &Run, boundary: &Boundary) -> Option<SizeMacro> {
        let roots = run.statements.iter().chain(boundary.derivations());
        let mut found = Vec::new();
        for parent in roots.flat_map(Node::walk) {
            for node in &parent.children {
                // Only the outermost node that a use of a macro gives stands for the whole macro.
                if node.is_from_macro && node.bytes != parent.bytes {
                    found.extend(self.as_size_macro(node));
                }
            }
        }
        found.into_iter().max_by_key(|size| size.value)
    }

    fn as_size_macro(&self, node: &Node) -> Option<SizeMacro> {
        let name = &self.text[node.bytes.clone()];
        let literal = node.bare();
        let has_arguments = source::word(name) != name;
        if literal.kind != "IntegerLiteral" || literal.c_type != "int" || has_arguments {
            return None;
        }

        let value = literal.detail.parse().ok()?;
        let name = String::from_utf8_lossy(name).into_owned();
        let is_large = (LARGE..=MAX_POINTS).contains(&value);
        is_large.then_some(SizeMacro { name, value })
    }

    /// The run's loop with nothing in it but the observer. It is empty if there is no observer.
    fn printing(&self, run: &Run) -> Option<String> {
        let Some(observer) = &run.observer else {
            return Some(String::new());
        };
        let body = &observer.body.bytes;
        let head = self.excerpt(observer.for_loop.bytes.start..body.start + 1)?;
        let rest = self.excerpt(observer.bytes().start..body.end)?;
        // The code that follows gets its line numbers back.
        let reset = self.excerpt(run.bytes.start..run.bytes.start)?;
        Some([head, rest, reset].concat())
    }

    /// What to insert into the host, by offset: the branch that the guard will add, with marks in place of the adapter.
    fn marks(&self, run: &Run, pieces: &Pieces) -> Option<Vec<(usize, String)>> {
        let start = mark(marks::START, &pieces.arguments);
        let printing = self.printing(run)?;
        let opening = format!(
            "{{ if ({start}) {{ {BYPASS}();{printing} {BYPASSED}(); }} else {{ {BEGIN}(); {{ "
        );
        let mut all = vec![(run.bytes.start, opening)];

        if let Some(observer) = &run.observer {
            let Range { start, end } = observer.bytes();
            let places = [observer.body.bytes.start + 1, start, end];
            for (at, name) in places.into_iter().zip(marks::ITERATION) {
                all.push((at, format!(" {name}(); ")));
            }
        }

        // The adapter sets the results too, so later reads of those are not reads of what the run has left.
        let mut new_values = String::new();
        for result in &pieces.results {
            new_values += &format!(" {} = {ANY}();", result.name);
        }
        let ending = pieces.ending();
        all.push((run.bytes.end, format!(" }} {ending} }}{new_values} }}")));
        Some(all)
    }
}
