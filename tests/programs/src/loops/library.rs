//! The functions of one seed, their callers, and how they are compiled.

use super::shapes::{Shape, Shapes};
use super::spell::Speller;
use super::{compile, mutate};
use crate::dice::Dice;
use crate::generate::text::indent;
use anyhow::{Context, Result, ensure};

const INCLUDES: &str =
    "#include <math.h>\n#include <stddef.h>\n#include <stdint.h>\n#include <string.h>\n";

/// Sharing a build makes a function far cheaper to test.
const FUNCTIONS: usize = 12;

pub struct Function {
    pub name: String,
    pub shape: String,
    /// Whether FACC should accelerate it: it is neither a trap nor a mutant.
    pub is_ordinary: bool,
    pub source: String,
    call: String,
}

/// One source file of generated functions.
pub struct Library {
    pub(super) seed: u64,
    /// Whether it is built with `.reorder_sums()`.
    pub(super) reorders: bool,
    pub(super) is_cpp: bool,
    pub(super) compiler: &'static str,
    pub(super) opt_level: u32,
    pub(super) flags: Vec<&'static str>,
    pub(super) functions: Vec<Function>,
}

impl Library {
    /// Neighbouring seeds take the shapes in turn, so a few of them cover all.
    pub fn new(shapes: &Shapes, seed: u64, reorders: bool) -> Result<Library> {
        let mut dice = Dice::new(seed);
        let is_cpp = dice.percent(20) || shapes.0.iter().all(|shape| shape.needs_cpp);
        let mut library = Library {
            seed,
            reorders,
            is_cpp,
            compiler: if is_cpp {
                "c++"
            } else {
                dice.pick(&["cc", "cc", "clang"])
            },
            opt_level: dice.pick(&[0, 1, 2, 2, 3, 3]),
            flags: dice.pick(&[
                vec![],
                vec![],
                vec![],
                vec![],
                vec!["-fwrapv"],
                vec!["-fno-strict-aliasing"],
                vec!["-march=native"],
            ]),
            functions: Vec::new(),
        };

        // In a trap, a change in rounding may decide a branch, or grow by feedback.
        let fitting = shapes.0.iter().filter(|shape| !(reorders && shape.is_trap));
        let (classes, plain): (Vec<&Shape>, Vec<&Shape>) =
            fitting.partition(|shape| shape.needs_cpp);
        ensure!(
            classes.len() + plain.len() > 0,
            "traps are not tested in another order"
        );
        for index in 0..FUNCTIONS {
            let shape = if plain.is_empty() || (is_cpp && index < 3 && !classes.is_empty()) {
                dice.pick(&classes)
            } else {
                // A prime stride mixes the files of shapes.
                plain[(seed as usize * FUNCTIONS + index) * 1009 % plain.len()]
            };
            let function = Function::new(shape, format!("loop{index}"), &mut dice);
            library
                .functions
                .push(function.with_context(|| format!("in `{}`", shape.name))?);
        }
        Ok(library)
    }

    /// Makes one change to each function.
    pub fn mutate(&mut self) -> Result<()> {
        let mut dice = Dice::new(!self.seed);
        for index in 0..self.functions.len() {
            let mut compiling = None;
            for _ in 0..20 {
                let mutant = mutate::mutant(&self.functions[index].source, &mut dice);
                if compile::is_valid(self, &format!("{INCLUDES}{mutant}"))? {
                    compiling = Some(mutant);
                    break;
                }
            }

            let function = &mut self.functions[index];
            ensure!(
                compiling.is_some(),
                "no mutant of `{}` compiles",
                function.shape
            );
            function.source = compiling.unwrap_or_default();
            function.is_ordinary = false;
        }
        Ok(())
    }

    pub(super) fn source(&self) -> String {
        let mut text = format!("{INCLUDES}\nstatic volatile int is_called;\n");
        for function in &self.functions {
            text += &format!("\n/* {} */\n", function.shape);
            // The search for transforms would take most of the time. A volatile store ends it at once.
            let linkage = if self.is_cpp { "extern \"C\" " } else { "" };
            let start = format!("{}\n{{\n", function.head());
            text += &function
                .source
                .replace(&start, &format!("{linkage}{start}    is_called = 1;\n"));
        }
        text
    }

    /// For each function `f`, a C function `call_f`, which calls the version of `f` that it is given.
    pub(super) fn callers(&self) -> String {
        let mut text = String::from("#include \"calls.h\"\n");
        for function in &self.functions {
            let Function { name, call, .. } = function;
            text += "\n";
            for line in function
                .source
                .lines()
                .filter(|line| line.starts_with("typedef "))
            {
                text += &format!("{line}\n");
            }
            text += &format!("{};\n", function.head());
            text += &indent(&format!(
                "void call_{name}(__typeof__({name}) *{name})\n{{\n{call}\n}}"
            ));
        }
        text
    }
}

impl Function {
    fn new(shape: &Shape, name: String, dice: &mut Dice) -> Result<Function> {
        let mut speller = Speller::new(&shape.definitions, dice, &name);
        Ok(Function {
            source: indent(&speller.spell(&shape.function)?),
            call: speller.spell(&shape.call)?,
            shape: shape.name.clone(),
            is_ordinary: !shape.is_trap,
            name,
        })
    }

    /// The line with its name and parameters.
    fn head(&self) -> &str {
        let start = format!(" {}(", self.name);
        let head = self.source.lines().find(|line| line.contains(&start));
        head.expect("each shape defines `$entry`")
    }

    /// Whether this name in a report is the function's, or that of one of its helpers.
    pub fn owns(&self, name: &str) -> bool {
        name == self.name || name.contains(&format!("{}_", self.name))
    }
}
