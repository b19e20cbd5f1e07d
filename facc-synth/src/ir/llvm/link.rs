//! Links the units into one program, resolving each name as the linker will.
//!
//! A build script does not see the whole program, so wherever the linker has a choice, the symbol counts as unknown.

use super::lex::unquote;
use super::lower;
use super::unit::{Declaration, Unit};
use crate::ir::{Body, Function, FunctionId, Global, Operand, Program, members, ssa};
use std::collections::{BTreeSet, HashMap};

/// The part of a unit that is read: the functions whose code is wanted, and the symbols that the other code mentions.
pub(crate) type Slice<'s> = (&'s BTreeSet<String>, &'s BTreeSet<String>);

/// What each name that is visible across units stands for.
type PublicSymbols = HashMap<String, Operand>;

/// Builds the program from each unit's IR. A unit with no slice is read in full. Each function and global that
/// `earlier` has keeps its number.
pub(crate) fn link(texts: &[String], slices: &[Option<Slice>], earlier: &Program) -> Program {
    let mut program = link_with(texts, slices, earlier, ssa::promote);
    members::label(&mut program);
    program.initialisers = initialisers(&program);
    program
}

/// Reads some functions of one unit, with their variables left in memory, as the source has them.
pub(crate) fn link_as_written(text: &String, wanted: &BTreeSet<String>) -> Program {
    let slice = Some((wanted, &BTreeSet::new()));
    link_with(
        std::slice::from_ref(text),
        &[slice],
        &Program::default(),
        ssa::with_definitions,
    )
}

/// `finish` is the last pass over each body.
fn link_with(
    texts: &[String],
    slices: &[Option<Slice>],
    earlier: &Program,
    finish: fn(Body) -> Body,
) -> Program {
    let mut program = Program::numbered_like(earlier);
    let mut units = Vec::new();
    for (text, slice) in texts.iter().zip(slices) {
        let wanted = slice.map(|(wanted, _)| wanted);
        units.push(Unit::read(text, wanted, &mut program));
    }

    let mut public = public_symbols(&units, &mut program);
    for (unit, slice) in units.iter_mut().zip(slices) {
        resolve_declarations(unit, &mut public, &mut program);
        prefer_external_definitions(unit, &public, &program);
        allow_for_unread_code(unit, *slice, &mut program);
        lower_definitions(unit, &mut program, finish);
        program.bases.extend(unit.types.bases());
    }
    program
}

/// Collects the public definitions and aliases. A name that two units define is trusted in neither.
fn public_symbols(units: &[Unit], program: &mut Program) -> PublicSymbols {
    let mut definitions = Vec::new();
    for (id, function) in program.functions.iter().enumerate() {
        if function.public {
            definitions.push((function.name.clone(), Operand::Function(id)));
        }
    }
    for (id, global) in program.globals.iter().enumerate() {
        if global.public {
            definitions.push((global.name.clone(), Operand::Global(id)));
        }
    }

    let mut public = HashMap::new();
    for (name, symbol) in definitions {
        if let Some(rival) = public.insert(name, symbol) {
            distrust(rival, program);
            distrust(symbol, program);
        }
    }

    for unit in units {
        for (alias, target) in &unit.aliases {
            if let Some(symbol) = unit.symbols.get(target) {
                public.insert(unquote(alias), *symbol);
            }
        }
    }
    public
}

fn distrust(symbol: Operand, program: &mut Program) {
    match symbol {
        Operand::Function(id) => program.functions[id].replaceable = true,
        Operand::Global(id) => program.globals[id].defined = false,
        _ => {}
    }
}

/// Binds each declaration to its definition, or to an external symbol that all units then share.
fn resolve_declarations(unit: &mut Unit, public: &mut PublicSymbols, program: &mut Program) {
    for declaration in &unit.declarations {
        let symbol = *public
            .entry(unquote(declaration.spelling))
            .or_insert_with_key(|name| add_external(name, declaration, unit.index, program));
        unit.symbols.insert(declaration.spelling, symbol);

        // A weak mention does not make the linker take the definition out of an archive.
        match symbol {
            Operand::Function(id) => {
                program.functions[id].may_be_absent |= declaration.is_weak;
                program.functions[id].returns_twice |= declaration.returns_twice;
            }
            Operand::Global(id) => program.globals[id].may_be_absent |= declaration.is_weak,
            _ => {}
        }
    }
}

fn add_external(
    name: &str,
    declaration: &Declaration,
    unit: usize,
    program: &mut Program,
) -> Operand {
    if declaration.is_function {
        program.add_function(Function {
            name: name.to_owned(),
            unit,
            public: true,
            replaceable: true,
            ..Function::default()
        })
    } else {
        program.add_global(Global {
            name: name.to_owned(),
            unit,
            public: true,
            ..Global::default()
        })
    }
}

/// Drops each C99 inline definition for which some unit has the external definition, and uses that one in its place.
fn prefer_external_definitions(unit: &mut Unit, public: &PublicSymbols, program: &Program) {
    for definition in std::mem::take(&mut unit.definitions) {
        if let Operand::Function(id) = definition.symbol
            && program.functions[id].inline
            && let Some(&Operand::Function(external)) = public.get(&program.functions[id].name)
            && !program.functions[external].replaceable
        {
            for symbol in unit.symbols.values_mut() {
                if *symbol == definition.symbol {
                    *symbol = Operand::Function(external);
                }
            }
        } else {
            unit.definitions.push(definition);
        }
    }
}

/// Marks what unread code mentions, and what has an alias, as reachable in unknown ways.
fn allow_for_unread_code(unit: &Unit, slice: Option<Slice>, program: &mut Program) {
    let mut refers_to = Vec::new();
    if let Some((_, mentioned)) = slice {
        let mut by_name = HashMap::new();
        for (spelling, symbol) in &unit.symbols {
            by_name.insert(unquote(spelling), *symbol);
        }
        for name in mentioned {
            refers_to.extend(by_name.get(name));
        }
    }
    for spelling in &unit.aliased {
        refers_to.extend(unit.symbols.get(spelling));
    }

    if !refers_to.is_empty() {
        let stand_in = Global::of_unread_code(unit.index, refers_to);
        program.globals.push(stand_in);
    }
}

fn lower_definitions(unit: &Unit, program: &mut Program, finish: fn(Body) -> Body) {
    for definition in &unit.definitions {
        match definition.symbol {
            Operand::Function(id) if program.functions[id].is_read => {
                program.functions[id].body = Some(finish(lower::body(definition, unit)));
            }
            Operand::Function(id) => program.functions[id].body = Some(Body::unread()),
            Operand::Global(id) => unit.describe(&mut program.globals[id], &definition.header),
            _ => {}
        }
    }
}

/// The functions that the units list to be run when the library is loaded.
fn initialisers(program: &Program) -> Vec<FunctionId> {
    let mut found = Vec::new();
    for global in &program.globals {
        if global.name == "llvm.global_ctors" {
            for listed in &global.refers_to {
                if let Operand::Function(id) = listed {
                    found.push(*id);
                }
            }
        }
    }
    found
}
