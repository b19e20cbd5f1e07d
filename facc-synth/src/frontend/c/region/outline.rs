//! Writes a run as a function, and the same again with the marks by which `confirm` finds it in the IR.

use super::capture::{Boundary, Capture};
use super::observer::Observer;
use super::runs::Run;
use super::source;
use super::tree::{Function, Node, Storage, Variable, VariableId};
use crate::analysis::marks;
use crate::analysis::marks::{ANY, BEGIN, BYPASS, BYPASSED, COPY, END};
use crate::ir::{Region, Signature};
use facc_core::config::MAX_POINTS;
use facc_core::text;
use std::ops::Range;

/// A fixed length from here on would make each experiment slow, so the copy takes it as an argument.
const LARGE: usize = 2048;

pub(super) struct Place<'a> {
    pub host: &'a Signature,
    pub file: &'a str,
    pub text: &'a [u8],
    pub function: &'a Function,
}

/// How the copy comes by the variables of the host.
#[derive(Default)]
struct Captures {
    /// For each that it is passed: the declaration, its name there, and what the host passes.
    parameters: Vec<String>,
    names: Vec<String>,
    arguments: Vec<String>,
    /// The declarations of its own, and the statements that fill those with NaN.
    locals: String,
    poison: String,
    /// The directives that make a struct's name stand for its address, and those that undo that.
    renamings: String,
    restorations: String,
}

impl Captures {
    fn pass(&mut self, parameter: String, name: String, argument: String) {
        self.parameters.push(parameter);
        self.names.push(name);
        self.arguments.push(argument);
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
    format!(
        "{name}(0{})",
        String::from_iter(values.iter().map(|value| format!(", {value}")))
    )
}

fn declare(of: &str, name: &str) -> String {
    let at = if of.contains("(*") {
        of.find(')')
    } else {
        of.find('[')
    };
    let (start, end) = of.split_at(at.unwrap_or(of.len()));
    format!(
        "{start}{}{name}{end}",
        if start.ends_with(['*', ' ']) { "" } else { " " }
    )
}

/// An array loses its first length, which may name a variable.
fn parameter(variable: &Variable) -> Option<String> {
    let Some((element, rest)) = variable.of.split_once('[').filter(|_| variable.is_array()) else {
        return Some(declare(&variable.spelling, &variable.name));
    };
    let inner = rest.split_once(']')?.1;
    (!inner.contains(char::is_alphabetic))
        .then(|| declare(&format!("{element}[]{inner}"), &variable.name))
}

impl Place<'_> {
    /// A piece of the file, at the line where it stands there.
    fn piece(&self, bytes: Range<usize>) -> Option<String> {
        Some(format!(
            "\n#line {}\n{}",
            source::line(self.text, bytes.start),
            source::copy(self.text, bytes)?
        ))
    }

    /// The statements, without the observer, and with each exit as `return 1`.
    fn statements(&self, run: &Run) -> Option<String> {
        let exits = run
            .exits
            .iter()
            .map(|exit| (exit.bytes.clone(), "return 1"));
        let observer = run
            .observer
            .iter()
            .map(|it| (it.statements[0].bytes.start..it.body.bytes.end - 1, ""));
        let (mut text, mut done) = (String::new(), run.bytes.start);
        for (bytes, replacement) in exits.chain(observer) {
            text += &(self.piece(Some(done..bytes.start).filter(|it| it.start <= it.end)?)?
                + replacement);
            done = bytes.end;
        }
        Some(text + &self.piece(done..run.bytes.end)?)
    }

    /// A macro that is one large `int`, with its value. Of several, the largest.
    fn size(&self, roots: &[&Node]) -> Option<(String, usize)> {
        let mut sizes = Vec::new();
        for parent in roots.iter().flat_map(|root| root.all()) {
            // The outermost node that a use of a macro gives.
            for node in parent
                .inner
                .iter()
                .filter(|it| it.is_from_macro && it.bytes != parent.bytes)
            {
                let (text, literal) = (&self.text[node.bytes.clone()], node.bare());
                if literal.kind == "IntegerLiteral"
                    && literal.of == "int"
                    && source::word(text) == text
                {
                    let size = literal
                        .detail
                        .parse()
                        .ok()
                        .filter(|size| (LARGE..=MAX_POINTS).contains(size));
                    sizes.extend(
                        size.map(|size| (String::from_utf8_lossy(text).into_owned(), size)),
                    );
                }
            }
        }
        sizes.into_iter().max_by_key(|(_, size)| *size)
    }

    fn captures(&self, boundary: &Boundary) -> Option<Captures> {
        let mut all = Captures::default();
        for (id, capture) in &boundary.captures {
            let variable = &self.function.variables[*id];
            let (name, declaration) = (&variable.name, declare(&variable.spelling, &variable.name));
            match capture {
                Capture::Passed => all.pass(parameter(variable)?, name.clone(), name.clone()),
                Capture::Lent => {
                    let pointer = format!("facc_{name}");
                    all.pass(
                        format!("{} *{pointer}", variable.spelling),
                        pointer.clone(),
                        format!("&{name}"),
                    );
                    all.renamings += &redefine(name, &format!("(*{pointer})"));
                    all.restorations += &restore(name);
                }
                Capture::Fresh => all.locals += &format!("\n{declaration};"),
                Capture::Private => {
                    all.locals += &format!("\n{declaration};");
                    all.poison += &format!("\nFACC_POISON({name});");
                }
                Capture::Derived(value) => {
                    let storage = if variable.storage == Storage::Static && variable.is_array() {
                        "static "
                    } else {
                        ""
                    };
                    all.locals += &format!(
                        "\n{storage}{declaration} ={};",
                        self.piece(value.bytes.clone())?
                    );
                }
            }
        }
        Some(all)
    }

    /// The loop with nothing but its printing. The lines are as before afterwards.
    fn printing(&self, run: &Run) -> Option<String> {
        let Some(Observer {
            statements,
            whole,
            body,
        }) = run.observer
        else {
            return Some(String::new());
        };
        let pieces = [
            whole.bytes.start..body.bytes.start + 1,
            statements[0].bytes.start..body.bytes.end,
            run.bytes.start..run.bytes.start,
        ];
        pieces.into_iter().map(|bytes| self.piece(bytes)).collect()
    }

    /// The branch that the guard will add, with marks in place of the adapter. `ending` follows the statements.
    fn marks(
        &self,
        run: &Run,
        arguments: &[String],
        results: &[&Variable],
        ending: &str,
    ) -> Option<Vec<(usize, String)>> {
        let (start, printing) = (mark(marks::START, arguments), self.printing(run)?);
        let opening = format!(
            "{{ if ({start}) {{ {BYPASS}();{printing} {BYPASSED}(); }} else {{ {BEGIN}(); {{ "
        );
        let new_values: String = results
            .iter()
            .map(|result| format!(" {} = {ANY}();", result.name))
            .collect();

        let mut all = vec![(run.bytes.start, opening)];
        if let Some(Observer {
            statements, body, ..
        }) = run.observer
        {
            let places = [
                body.bytes.start + 1,
                statements[0].bytes.start,
                body.bytes.end - 1,
            ];
            all.extend(
                places
                    .into_iter()
                    .zip(marks::TURN)
                    .map(|(at, name)| (at, format!(" {name}(); "))),
            );
        }
        all.push((run.bytes.end, format!(" }} {ending} }}{new_values} }}")));
        Some(all)
    }

    pub fn outline(&self, run: &Run, boundary: &Boundary, symbol: String) -> Option<Region> {
        let variable = |id: &VariableId| &self.function.variables[*id];
        let Captures {
            mut parameters,
            names,
            mut arguments,
            locals,
            poison,
            renamings,
            mut restorations,
        } = self.captures(boundary)?;
        let (file, statements) = (text::c_string(self.file), self.statements(run)?);
        let results = Vec::from_iter(boundary.results.iter().map(variable));

        let derived = boundary.captures.values().filter_map(|it| {
            if let Capture::Derived(value) = it {
                Some(*value)
            } else {
                None
            }
        });
        let derived = Vec::from_iter(derived);
        let size = self.size(&Vec::from_iter(
            run.statements.iter().chain(derived.iter().copied()),
        ));
        let (mut sized, mut fixed_size) = (String::new(), String::new());
        let mut compared = Vec::from_iter(results.iter().map(|result| result.name.clone()));
        if let Some((name, size)) = &size {
            (sized, fixed_size) = (
                redefine(name, "facc_size"),
                format!(" enum {{ facc_size = {size} }};"),
            );
            restorations += &restore(name);
            compared.push(name.clone());
        }

        // The marked copy has the one size that the host has, so that clang folds the same constants in both.
        let ending = format!("{END}(); {};", mark(marks::RESULTS, &compared));
        let marks = self.marks(run, &arguments, &results, &ending)?;
        let marked_copy = format!(
            "#line 1 {file}\nint {COPY}({}) {{ {}; {{{fixed_size}{sized}{locals}{renamings}\n\
             {BEGIN}(); {{{statements}\n}} {ending}{restorations}\n}} return 0; }}\n",
            parameters.join(", "),
            mark(marks::START, &names)
        );

        if let Some((name, _)) = &size {
            parameters.push("int facc_size".into());
            arguments.push(name.clone());
        }
        let mut declarations = String::new();
        if !results.is_empty() {
            // With a pointer in it, no reading takes it for an array of samples.
            // It comes before the header that defines `bool`.
            let member =
                |it: &&Variable| format!(" {} {};", it.of.replace("bool", "_Bool"), it.name);
            let members: String = results.iter().map(member).collect();
            declarations = format!("struct {symbol}_results {{{members} void *facc_unused; }};\n");
            parameters.push(format!("struct {symbol}_results *facc_results"));
            arguments.push("&facc_results".into());
        }
        if parameters.is_empty() {
            return None;
        }

        let stores: String = results
            .iter()
            .map(|it| format!("\nfacc_results->{0} = {0};", it.name))
            .collect();
        let loads: String = results
            .iter()
            .map(|it| format!(" {0} = facc_results.{0};", it.name))
            .collect();
        let head = format!("int {symbol}({})", parameters.join(", "));
        let nodes = run
            .nodes()
            .chain(derived.iter().flat_map(|value| value.all()));
        let shared = boundary
            .captures
            .keys()
            .map(variable)
            .filter(|it| it.is_shared());
        let host = &self.function.bytes;
        Some(Region {
            host: self.host.symbol.clone(),
            file: self.file.into(),
            lines: [run.bytes.start, run.bytes.end].map(|at| source::line(self.text, at)),
            bytes: run.bytes.clone(),
            head: format!("#line 1 {file}\n{head};\n{head} {{"),
            body: format!(
                " {{{sized}{locals}{poison}{renamings}\n{{{statements}\n}}{stores}{restorations}\n}} return 0; }}\n"
            ),
            sequel: self.printing(run)? + &loads,
            size: size.map(|(_, size)| size),
            constants: nodes
                .filter(|it| it.kind == "IntegerLiteral")
                .filter_map(|it| it.detail.parse().ok())
                .collect(),
            captured: shared.map(|it| it.name.clone()).collect(),
            host_text: format!(
                "#line {} {file}\n{}",
                source::line(self.text, host.start),
                source::copy(self.text, host.clone())?
            ),
            symbol,
            declarations,
            arguments,
            marks,
            marked_copy,
        })
    }
}
