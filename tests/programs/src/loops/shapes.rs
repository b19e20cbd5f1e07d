//! Reads the folder `shapes`. Its file `common.in` describes the format.

use anyhow::{Context, Result};
use std::collections::HashMap;
use std::fs;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/shapes");

/// What a `$name` stands for.
#[derive(Clone)]
pub enum Definition {
    /// A `let`, which is spelt once for each function. The text has a part for each name, with `;` between.
    Variables { names: Vec<String>, text: String },
    /// A `def`, which is spelt anew at each use.
    Macro {
        parameters: Vec<String>,
        text: String,
    },
}

pub type Definitions = HashMap<String, Definition>;

pub struct Shape {
    pub name: String,
    /// Whether it is written to fool FACC, which may well leave it alone.
    pub is_trap: bool,
    pub needs_cpp: bool,
    pub definitions: Definitions,
    pub function: String,
    pub call: String,
}

/// All the shapes.
pub struct Shapes(pub(super) Vec<Shape>);

impl Shapes {
    /// Reads those whose name contains `wanted`.
    pub fn read(wanted: &str) -> Result<Shapes> {
        let mut common = Definitions::new();
        take_definitions(&read_file("common")?, &mut common)?;

        let mut shapes = Vec::new();
        for file in ["products", "filters", "classes", "traps"] {
            for section in read_file(file)?.split("\n== ").skip(1) {
                let (name, rest) = section.split_once('\n').context("a shape is empty")?;
                let (function, call) = rest
                    .split_once("\n-- call\n")
                    .with_context(|| format!("`{name}` has no call"))?;

                let mut definitions = common.clone();
                let function = take_definitions(function, &mut definitions)?;
                shapes.push(Shape {
                    name: name.into(),
                    is_trap: file == "traps",
                    needs_cpp: file == "classes",
                    definitions,
                    function,
                    call: call.into(),
                });
            }
        }
        shapes.retain(|shape| shape.name.contains(wanted));
        anyhow::ensure!(!shapes.is_empty(), "no shape is called `{wanted}`");
        Ok(Shapes(shapes))
    }
}

/// The text without its comments.
fn read_file(name: &str) -> Result<String> {
    let path = format!("{FOLDER}/{name}.in");
    let text = fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?;
    let lines = text.lines().filter(|line| !line.starts_with("//"));
    Ok(lines.flat_map(|line| ["\n", line]).collect())
}

/// Returns the lines that belong to no definition.
fn take_definitions(text: &str, definitions: &mut Definitions) -> Result<String> {
    let mut rest = String::new();
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let Some((keyword @ ("let" | "def"), definition)) = line.split_once(' ') else {
            rest += line;
            rest += "\n";
            continue;
        };

        let (head, start) = definition
            .split_once(" = ")
            .with_context(|| format!("`{line}` defines nothing"))?;
        let mut text = start.to_owned();
        while let Some(next) = lines.next_if(|next| next.starts_with(' ')) {
            text += "\n";
            text += next;
        }

        let words = head.split([',', ' ', '(', ')']).filter(|it| !it.is_empty());
        let mut names: Vec<String> = words.map(String::from).collect();
        if keyword == "def" {
            let parameters = names.split_off(1);
            definitions.insert(names.remove(0), Definition::Macro { parameters, text });
            continue;
        }
        for name in &names {
            let (names, text) = (names.clone(), text.clone());
            definitions.insert(name.clone(), Definition::Variables { names, text });
        }
    }
    Ok(rest)
}
