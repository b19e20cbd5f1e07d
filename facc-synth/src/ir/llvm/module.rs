//! Reads the units' IR and links their names into one program.

use super::lex::{Cursor, fingerprint, tokens, unquote};
use super::types::Types;
use super::{lower, types};
use crate::ir::{
    Block, Body, Function, Global, Instruction, Kind, Operand, Program, library, members, ssa,
};
use facc_core::reason::Location;
use std::collections::{BTreeSet, HashMap};

/// A function or global, as one unit defines it.
struct Definition<'s> {
    symbol: Operand,
    header: Vec<&'s str>,
    lines: Vec<&'s str>,
}

/// A function or global that a unit uses and does not define.
struct Declaration<'s> {
    spelling: &'s str,
    is_function: bool,
    is_weak: bool,
    returns_twice: bool,
}

struct Unit<'s> {
    types: Types,
    /// By their spelling in the IR, with the `@`.
    symbols: HashMap<&'s str, Operand>,
    definitions: Vec<Definition<'s>>,
    declarations: Vec<Declaration<'s>>,
    aliases: Vec<(&'s str, &'s str)>,
    /// What any other alias stands for, which can then be reached in unknown ways.
    aliased: Vec<&'s str>,
}

/// Of a unit that is read in part: the symbols to read, and those among them that the rest mentions.
pub(crate) type Slice<'s> = (&'s BTreeSet<String>, &'s BTreeSet<String>);

/// Builds the program from each unit's IR. Each function and global that `earlier` has keeps its number.
pub(crate) fn link(texts: &[String], slices: &[Option<Slice>], earlier: &Program) -> Program {
    let mut program = Program::vacant(earlier);
    let mut units: Vec<Unit> = texts
        .iter()
        .zip(slices)
        .map(|(text, slice)| read(text, *slice, &mut program))
        .collect();
    let mut public = public_symbols(&mut program);
    for unit in &mut units {
        // A constructor's second symbol stands for its first.
        for &(alias, target) in &unit.aliases {
            let symbol = unit.symbols.get(target).copied();
            public.extend(symbol.map(|symbol| (unquote(alias), symbol)));
        }
    }
    for (index, unit) in units.iter_mut().enumerate() {
        for &Declaration {
            spelling,
            is_function,
            is_weak,
            returns_twice,
        } in &unit.declarations
        {
            let symbol = public.entry(unquote(spelling)).or_insert_with_key(|name| {
                let name = name.clone();
                if is_function {
                    let function = Function {
                        name,
                        unit: index,
                        public: true,
                        replaceable: true,
                        ..Function::default()
                    };
                    return program.add_function(function);
                }
                program.add_global(Global {
                    name,
                    unit: index,
                    public: true,
                    ..Global::default()
                })
            });
            unit.symbols.insert(spelling, *symbol);
            // A weak mention does not make the linker take the definition out of an archive.
            match *symbol {
                Operand::Function(id) => {
                    program.functions[id].may_be_absent |= is_weak;
                    program.functions[id].returns_twice |= returns_twice;
                }
                Operand::Global(id) => program.globals[id].may_be_absent |= is_weak,
                _ => {}
            }
        }
        // An inline definition gives way to a real one.
        unit.definitions.retain(|definition| {
            let Operand::Function(id) = definition.symbol else { return true };
            let is_defined =
                |real: &&Operand| matches!(real, Operand::Function(real) if !program.functions[*real].replaceable);
            let real =
                public.get(&program.functions[id].name).filter(is_defined).filter(|_| program.functions[id].inline);
            real.map(|real| {
                unit.symbols
                    .values_mut()
                    .filter(|symbol| **symbol == definition.symbol)
                    .for_each(|symbol| *symbol = *real)
            })
            .is_none()
        });
        let exposed = slices[index].iter().flat_map(|(_, exposed)| *exposed);
        let exposed = exposed
            .map(|name| format!("@{name}"))
            .chain(unit.aliased.iter().map(|name| name.to_string()));
        let refers_to: Vec<Operand> = exposed
            .filter_map(|name| unit.symbols.get(name.as_str()).copied())
            .collect();
        program
            .globals
            .extend((!refers_to.is_empty()).then(|| Global::of_unread_code(index, refers_to)));
        for Definition {
            symbol,
            header,
            lines,
        } in &unit.definitions
        {
            match *symbol {
                Operand::Function(id) if !program.functions[id].is_read => {
                    program.functions[id].body = Some(unread())
                }
                Operand::Function(id) => {
                    let body = lower::body(header, lines, &unit.types, &unit.symbols);
                    program.functions[id].body = Some(ssa::promote(body));
                }
                Operand::Global(id) => describe(&mut program.globals[id], header, unit),
                _ => {}
            }
        }
    }
    program.bases = units.iter().flat_map(|unit| unit.types.bases()).collect();
    members::label(&mut program);
    let lists = program
        .globals
        .iter()
        .filter(|global| global.name == "llvm.global_ctors");
    let functions = lists.flat_map(|list| &list.refers_to);
    program.initialisers = functions
        .filter_map(|f| {
            if let Operand::Function(id) = f {
                Some(*id)
            } else {
                None
            }
        })
        .collect();
    program
}

pub(crate) fn unread() -> Body {
    let instruction = Instruction {
        result: None,
        kind: Kind::Opaque("code that is far from any transform".into()),
        operands: Vec::new(),
        place: None,
    };
    Body {
        blocks: vec![Block {
            instructions: vec![instruction],
            successors: Vec::new(),
        }],
        ..Body::default()
    }
}

/// A name that two units define is trusted in neither.
fn public_symbols(program: &mut Program) -> HashMap<String, Operand> {
    let functions = program
        .functions
        .iter()
        .enumerate()
        .filter(|(_, f)| f.public);
    let globals = program.globals.iter().enumerate().filter(|(_, g)| g.public);
    let symbols: Vec<(String, Operand)> = functions
        .map(|(id, f)| (f.name.clone(), Operand::Function(id)))
        .chain(globals.map(|(id, g)| (g.name.clone(), Operand::Global(id))))
        .collect();
    let mut public = HashMap::new();
    for (name, symbol) in symbols {
        for definition in public
            .insert(name, symbol)
            .into_iter()
            .flat_map(|earlier| [earlier, symbol])
        {
            match definition {
                Operand::Function(id) => program.functions[id].replaceable = true,
                Operand::Global(id) => program.globals[id].defined = false,
                _ => {}
            }
        }
    }
    public
}

fn read<'s>(text: &'s str, slice: Option<Slice>, program: &mut Program) -> Unit<'s> {
    let index = program.places.len();
    let types = Types::of(text);
    program.pointer_bytes = types.pointer_bytes;
    let mut unit = Unit {
        types,
        symbols: HashMap::new(),
        definitions: Vec::new(),
        declarations: Vec::new(),
        aliases: Vec::new(),
        aliased: Vec::new(),
    };
    let twice = attribute_groups(text, "returns_twice");
    let mut metadata = Vec::new();
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        if line.starts_with('!') {
            metadata.push(line);
            continue;
        }
        let header = tokens(line);
        let Some(&first) = header.first() else {
            continue;
        };
        if first.starts_with('%') {
            let parsed = header
                .get(3..)
                .and_then(|rest| types::parse(&mut Cursor::new(rest)));
            unit.types
                .named
                .extend(parsed.map(|parsed| (first.to_owned(), parsed)));
        }
        let is_function = matches!(first, "define" | "declare");
        let Some(position) = header.iter().position(|token| token.starts_with('@')) else {
            continue;
        };
        if !is_function && position != 0 {
            continue;
        }
        let keywords = &header[..header.len().min(if is_function { position } else { 12 })];
        let has = |words: &[&str]| keywords.iter().any(|token| words.contains(token));
        let (spelling, name) = (header[position], unquote(header[position]));
        let is_shared = is_function
            && (has(&["linkonce_odr"]) || has(&["available_externally"]) && name.starts_with("_Z"));
        let public = !has(&["internal", "private"]) && !is_shared;
        match header[1..]
            .iter()
            .rfind(|token| token.starts_with('@'))
            .filter(|_| has(&["alias"]))
        {
            Some(target) if name.starts_with("_Z") => unit.aliases.push((spelling, *target)),
            target => unit.aliased.extend(target),
        }
        // clang calls a weak constant `weak_odr` too, though only for instances of templates do all definitions agree.
        let is_weak_constant = !is_function && has(&["weak_odr"]) && !header.contains(&"comdat");
        let replaceable = has(&["weak", "linkonce", "common"]) || is_weak_constant;
        let returns_twice =
            library::returns_twice(&name) || twice.iter().any(|group| header.contains(group));
        if has(&["declare", "external", "extern_weak", "alias", "ifunc"]) {
            let is_function = is_function || has(&["alias", "ifunc"]);
            let is_weak = has(&["extern_weak"]);
            unit.declarations.push(Declaration {
                spelling,
                is_function,
                is_weak,
                returns_twice,
            });
            continue;
        }
        let mut body = Vec::new();
        let symbol = if is_function {
            body.extend(lines.by_ref().take_while(|line| *line != "}"));
            let (inline, is_read) = (
                has(&["available_externally"]) && !is_shared,
                slice.is_none_or(|(read, _)| read.contains(&name)),
            );
            program.add_function(Function {
                name,
                unit: index,
                public: public && !inline,
                replaceable,
                differs: None,
                may_be_absent: false,
                returns_twice,
                inline,
                is_shared,
                is_read,
                body: None,
            })
        } else {
            let (defined, constant, per_thread) =
                (!replaceable, has(&["constant"]), has(&["thread_local"]));
            program.add_global(Global {
                name,
                unit: index,
                public,
                defined,
                constant,
                per_thread,
                ..Global::default()
            })
        };
        unit.symbols.insert(spelling, symbol);
        unit.definitions.push(Definition {
            symbol,
            header,
            lines: body,
        });
    }
    let lines = unit
        .definitions
        .iter()
        .filter(|it| matches!(it.symbol, Operand::Function(id) if program.functions[id].is_read))
        .flat_map(|it| &it.lines);
    program.places.push(places(
        &metadata,
        lines.filter_map(|line| {
            line.rsplit_once("!dbg !")?
                .1
                .split(',')
                .next()?
                .parse()
                .ok()
        }),
    ));
    unit
}

/// The names, such as `#3`, of the groups that have this attribute.
fn attribute_groups<'s>(text: &'s str, attribute: &str) -> Vec<&'s str> {
    let groups = text
        .lines()
        .filter_map(|line| line.strip_prefix("attributes "))
        .map(tokens);
    groups
        .filter(|group| group.contains(&attribute))
        .map(|group| group[0])
        .collect()
}

fn describe(global: &mut Global, header: &[&str], unit: &Unit) {
    let keyword = header
        .iter()
        .position(|token| matches!(*token, "global" | "constant"))
        .unwrap_or(0);
    let mut cursor = Cursor::new(&header[keyword + 1..]);
    let Some(parsed) = types::parse(&mut cursor) else {
        global.defined = false;
        return;
    };
    global.bytes = unit.types.bytes(&parsed);
    global.has_pointers = unit.types.has_pointers(&parsed, false);
    if cursor.peek() != "zeroinitializer" {
        global.records = unit.types.records(&parsed);
    }
    if matches!(parsed, types::Type::Integer { .. }) {
        global.value = cursor.peek().parse().ok();
    }
    let value = &cursor.tokens[cursor.at..];
    let end = value
        .iter()
        .position(|token| *token == "align" || token.starts_with('!'))
        .unwrap_or(value.len());
    global.contents = fingerprint(&value[..end]);
    let names = header[2..].iter().filter(|token| token.starts_with('@'));
    global.refers_to = names
        .filter_map(|name| unit.symbols.get(name).copied())
        .collect();
}

/// The file and line of each of these debug locations.
fn places(metadata: &[&str], numbers: impl Iterator<Item = u32>) -> HashMap<u32, Location> {
    fn field<'s>(line: &'s str, name: &str) -> Option<&'s str> {
        let rest = line.split_once(name)?.1;
        if let Some(text) = rest.strip_prefix('"') {
            text.split('"').next()
        } else {
            rest.split([',', ')']).next()
        }
    }
    // The numbered nodes come last, and in order.
    let nodes = &metadata[metadata
        .iter()
        .position(|line| line.starts_with("!0 "))
        .unwrap_or(0)..];
    let node = |name: &str| {
        nodes
            .get(name.strip_prefix('!')?.parse::<usize>().ok()?)
            .copied()
    };
    let mut files: HashMap<&str, Option<String>> = HashMap::new();
    let place = |number: u32| {
        let location = nodes.get(number as usize)?;
        let file = files
            .entry(field(location, "scope: ")?)
            .or_insert_with_key(|scope| {
                Some(unquote(field(
                    node(field(node(scope)?, "file: ")?)?,
                    "filename: ",
                )?))
            });
        Some((
            number,
            Location {
                file: file.clone()?,
                line: field(location, "line: ")?.parse().ok()?,
            },
        ))
    };
    numbers.filter_map(place).collect()
}
