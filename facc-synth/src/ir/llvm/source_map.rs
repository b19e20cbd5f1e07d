//! Reads the loops and variables in the debug metadata of a unit that was compiled with `-g`.

use super::debug_info::{field, location_number, node};
use super::lex::{tokens, unquote};
use crate::ir::source::{Class, Extent, FunctionSource, Position, SourceMap, Variable};
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

const INDIRECT: &str = "!DIExpression(DW_OP_deref)";

struct Reader<'s> {
    nodes: Vec<&'s str>,
    /// The number of each file, by the reference to a scope.
    files: HashMap<&'s str, usize>,
    map: SourceMap,
}

pub(crate) fn read(text: &str, wanted: &BTreeSet<String>) -> SourceMap {
    let metadata = text.find("\n!0 = ").map_or("", |at| &text[at + 1..]);
    let mut reader = Reader {
        nodes: metadata.lines().collect(),
        files: HashMap::new(),
        map: SourceMap::default(),
    };

    for definition in text[..text.len() - metadata.len()]
        .split("\ndefine ")
        .skip(1)
    {
        let mut lines = definition.lines().take_while(|line| *line != "}");
        let header = tokens(lines.next().unwrap_or_default());
        let symbol = unquote(header.iter().find(|it| it.starts_with('@')).unwrap_or(&""));
        let is_wanted = wanted.contains(&symbol);
        if is_wanted || definition.contains("!llvm.loop") {
            let function = reader.function(&header, lines, is_wanted);
            reader.map.functions.insert(symbol, function);
        }
    }
    reader.map
}

/// The references in a list such as `!{!1, !2}`.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let inner = list
        .split_once("!{")
        .map_or("", |it| it.1.trim_end_matches('}'));
    inner.split(", ").filter(|it| it.starts_with('!'))
}

/// The names of the parameters in a function's first line.
fn parameter_names<'s>(header: &[&'s str]) -> Vec<&'s str> {
    let mut depth = 0;
    let mut names = Vec::new();
    for pair in header.windows(2).skip_while(|it| !it[0].starts_with('@')) {
        match pair[0] {
            "(" => depth += 1,
            ")" => depth -= 1,
            name if name.starts_with('%') && depth == 1 && matches!(pair[1], "," | ")") => {
                names.push(name)
            }
            _ => {}
        }
    }
    names
}

impl<'s> Reader<'s> {
    fn node(&self, reference: &str) -> Option<&'s str> {
        node(&self.nodes, reference)
    }

    fn linked(&self, from: &str, label: &str) -> Option<&'s str> {
        self.node(field(from, label)?)
    }

    fn function(
        &mut self,
        header: &[&str],
        lines: impl Iterator<Item = &'s str>,
        is_wanted: bool,
    ) -> FunctionSource {
        let mut function = FunctionSource::default();
        if let Some(pair) = header.windows(2).find(|it| it[0] == "!dbg") {
            self.describe(pair[1], &mut function);
        }

        let (mut allocas, mut returned) = (Vec::new(), Vec::new());
        let mut block = 0;
        for (number, line) in lines.enumerate() {
            if !line.starts_with(' ') {
                block += usize::from(number > 0 && !line.is_empty());
                continue;
            }
            if let Some((_, reference)) = line.rsplit_once("!llvm.loop ") {
                function
                    .loops
                    .extend(self.extent(reference).map(|it| (block, it)));
            }
            if !is_wanted {
                continue;
            }

            if let Some(number) = location_number(line)
                && let Some(position) = self
                    .nodes
                    .get(number as usize)
                    .copied()
                    .and_then(|it| self.position(it))
            {
                self.map.places.insert(number, position);
            }
            if let Some((name, _)) = line.split_once(" = alloca ") {
                allocas.push(name.trim_start());
            } else if let Some((name, variable)) = self.declaration(line) {
                if line.contains(INDIRECT) {
                    returned.push((allocas.first() == Some(&name)).then_some(variable));
                } else if let Some(number) = allocas.iter().position(|it| *it == name) {
                    function.of_allocas.insert(number, variable);
                } else if let Some(register) =
                    parameter_names(header).iter().position(|it| *it == name)
                {
                    function.of_parameters.insert(register, variable);
                }
            }
        }

        // A variable that is returned lies where the first parameter points. clang saves that in its first `alloca`.
        let first_parameter = header.iter().skip_while(|it| !it.starts_with('@'));
        let returns_in_memory = first_parameter
            .take_while(|it| **it != ",")
            .any(|it| *it == "sret");
        if let ([Some(variable)], true) = (&returned[..], returns_in_memory) {
            function.of_parameters.insert(0, variable.clone());
        }
        function
    }

    fn describe(&mut self, reference: &str, function: &mut FunctionSource) -> Option<()> {
        let subprogram = self.node(reference)?;
        let name = unquote(field(subprogram, "name: ")?);
        function.name = name.split('<').next()?.into();
        function.declared = Position {
            file: self.file(subprogram)?,
            line: field(subprogram, "line: ")?.parse().ok()?,
            column: 0,
        };

        let mut conditions = Vec::new();
        let mut scope = Some(subprogram);
        while let Some(outer) = scope.filter(|it| !it.contains("!DIFile(")) {
            for parameter in self
                .linked(outer, "templateParams: ")
                .into_iter()
                .flat_map(items)
            {
                conditions.push(self.instance_condition(self.node(parameter)?)?);
            }
            scope = self.linked(outer, "scope: ");
        }
        function.instance = Some(conditions);
        Some(())
    }

    /// A test of one parameter of a template, if that is a number or the type of one.
    fn instance_condition(&self, parameter: &str) -> Option<String> {
        let name = field(parameter, "name: ")?;
        if let Some(value) = field(parameter, "value: ") {
            let value = match value.rsplit(' ').next()? {
                "true" => 1,
                "false" => 0,
                digits => digits.parse::<u32>().ok()?,
            };
            return Some(format!("(long long){name} == {value}"));
        }
        let of = self
            .linked(parameter, "type: ")
            .filter(|it| it.contains("!DIBasicType("))?;
        Some(format!(
            "(facc_is_same<{name}, {}>::value)",
            field(of, "name: ")?
        ))
    }

    fn file(&mut self, scope: &'s str) -> Option<usize> {
        let reference = field(scope, "file: ")?;
        if let Some(known) = self.files.get(reference) {
            return Some(*known);
        }
        let file = self.node(reference)?;
        let path = Path::new(&unquote(field(file, "directory: ")?))
            .join(unquote(field(file, "filename: ")?));
        let path = path.canonicalize().unwrap_or(path);

        let number = self
            .map
            .files
            .iter()
            .position(|it| *it == path)
            .unwrap_or(self.map.files.len());
        if number == self.map.files.len() {
            self.map.files.push(path);
        }
        self.files.insert(reference, number);
        Some(number)
    }

    fn position(&mut self, location: &str) -> Option<Position> {
        Some(Position {
            file: self.file(self.linked(location, "scope: ")?)?,
            line: field(location, "line: ")?
                .parse()
                .ok()
                .filter(|it| *it > 0)?,
            column: field(location, "column: ")?.parse().ok()?,
        })
    }

    /// A loop's node lists itself, and then the locations of its first and last tokens.
    fn extent(&mut self, reference: &str) -> Option<Extent> {
        let list = self.node(reference.split(',').next()?)?;
        let mut ends = items(list).skip(1);
        let first = self.position(self.node(ends.next()?)?)?;
        let last = self.position(self.node(ends.next()?)?)?;
        (first.file == last.file).then_some(Extent { first, last })
    }

    /// Reads `call void @llvm.dbg.declare(metadata ptr %x, metadata !5, …), !dbg !6`, or `#dbg_declare(ptr %x, !5, …, !6)`.
    fn declaration(&mut self, line: &'s str) -> Option<(&'s str, Variable)> {
        let (_, arguments) = line
            .split_once("dbg.declare(")
            .or_else(|| line.split_once("dbg_declare("))?;
        let (before, after) = arguments
            .split_once("!DIExpression()")
            .or_else(|| arguments.split_once(INDIRECT))?;
        let before = before.trim_end_matches("metadata ").strip_suffix(", ")?;
        let (address, reference) = before.rsplit_once(", ")?;
        let variable = self.node(reference.trim_start_matches("metadata "))?;
        let location = self.node(after.trim_end_matches(')').rsplit(' ').next()?)?;

        let name = unquote(field(variable, "name: ")?);
        let mut class = self.class(self.linked(variable, "type: ")?)?;
        if variable.contains("DIFlagArtificial") {
            // In a lambda it would be the closure, which has no name.
            let owner = self.linked(self.linked(variable, "scope: ")?, "scope: ")?;
            (name == "this" && field(owner, " name: ").is_some()).then_some(())?;
            class = Class::This;
        }
        let variable = Variable {
            name,
            class,
            declared: self.position(location).unwrap_or_default(),
            parameter: field(variable, "arg: ")
                .and_then(|it| it.parse::<usize>().ok()?.checked_sub(1)),
        };
        Some((address.rsplit(' ').next()?, variable))
    }

    fn class(&self, of: &str) -> Option<Class> {
        match field(of, "tag: ") {
            None if of.contains("DW_ATE_complex_float") => Some(Class::Record),
            None | Some("DW_TAG_pointer_type" | "DW_TAG_enumeration_type") => Some(Class::Scalar),
            Some("DW_TAG_reference_type" | "DW_TAG_rvalue_reference_type") => {
                Some(Class::Reference)
            }
            Some("DW_TAG_typedef" | "DW_TAG_const_type" | "DW_TAG_restrict_type") => {
                self.class(self.linked(of, "baseType: ")?)
            }
            Some("DW_TAG_array_type") if !of.contains("DIFlagVector") => Some(Class::Array),
            Some("DW_TAG_structure_type" | "DW_TAG_class_type" | "DW_TAG_union_type") => {
                Some(Class::Record)
            }
            Some(_) => None,
        }
    }
}
