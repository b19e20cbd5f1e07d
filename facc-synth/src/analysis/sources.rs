//! The scanned units and the linked program, side by side.

use super::Uses;
use crate::ir::{FunctionId, Program, Record, Region, Signature, Type, Unit};
use crate::profile::Profile;
use std::collections::{BTreeMap, BTreeSet, HashMap};

pub(crate) struct Sources<'s> {
    pub units: &'s [Unit],
    pub program: &'s Program,
    pub uses: Uses<'s>,
    profile: &'s Profile,
    /// Every function that has both a definition in the user's files and code.
    pub signatures: BTreeMap<FunctionId, &'s Signature>,
    pub unread: &'s Unread,
}

/// What there is to the library beside the code that clang has read.
#[derive(Debug, Default, Hash)]
pub(crate) struct Unread {
    /// Whether a source does not compile, cannot be read by clang, or is in another language. It could use any of the
    /// library's structs and public globals.
    pub has_sources: bool,
    /// The words of the code that the user's compiler sees otherwise.
    pub names: BTreeSet<String>,
}

impl<'s> Sources<'s> {
    pub fn new(
        units: &'s [Unit],
        program: &'s Program,
        profile: &'s Profile,
        unread: &'s Unread,
    ) -> Sources<'s> {
        let bodies = program
            .functions
            .iter()
            .enumerate()
            .filter(|(_, f)| f.body.is_some() && f.is_read);
        let defined: HashMap<(usize, &str), FunctionId> = bodies
            .map(|(id, f)| ((f.unit, f.name.as_str()), id))
            .collect();
        let all = units
            .iter()
            .enumerate()
            .flat_map(|(index, unit)| unit.functions.iter().map(move |f| (index, f)));
        let signatures =
            all.filter_map(|(unit, f)| Some((*defined.get(&(unit, f.symbol.as_str()))?, f)));
        let signatures = signatures
            .filter(|(id, _)| !program.functions[*id].inline)
            .collect();
        Sources {
            units,
            program,
            uses: Uses::new(program),
            profile,
            signatures,
            unread,
        }
    }

    pub fn name(&self, function: FunctionId) -> &'s str {
        self.signatures
            .get(&function)
            .map_or(&self.program.functions[function].name, |signature| {
                &signature.name
            })
    }

    pub fn region(&self, function: FunctionId) -> Option<&'s Region> {
        self.signatures.get(&function)?.region.as_ref()
    }

    /// The values that the profile has for a parameter, the costliest first.
    pub fn observed(&self, function: FunctionId, parameter: usize) -> Vec<i64> {
        let signature = self.signatures[&function];
        signature
            .parameters
            .get(parameter)
            .map_or(Vec::new(), |slot| {
                self.profile.values(&signature.name, &slot.name)
            })
    }

    /// The constants that the sources pass in an integer parameter.
    pub fn constants(&self, function: FunctionId, parameter: usize) -> BTreeSet<i64> {
        if let Some(region) = self.region(function) {
            let name = &self.signatures[&function].parameters[parameter].name;
            let host = self
                .program
                .definition(self.unit_of(function), &region.host);
            let passed = host.and_then(|host| {
                Some(
                    self.constants(
                        host,
                        self.signatures[&host]
                            .parameters
                            .iter()
                            .position(|it| it.name == *name)?,
                    ),
                )
            });
            let size = region
                .size
                .filter(|_| name == "facc_size")
                .map(|size| size as i64);
            return passed.into_iter().flatten().chain(size).collect();
        }
        let (parameters, body) = (
            &self.signatures[&function].parameters,
            self.program.functions[function].body.as_ref(),
        );
        // A struct that is returned comes first, and a small one that is passed may take two places.
        let hidden = body.map_or(0, |body| body.parameters.saturating_sub(parameters.len()));
        let is_plain = matches!(parameters[parameter].kind, Type::Integer(_))
            && !parameters
                .iter()
                .any(|slot| matches!(slot.kind, Type::Struct(_)));
        if is_plain {
            self.uses.passed_to(function, parameter + hidden)
        } else {
            BTreeSet::new()
        }
    }

    /// The struct of this name, as the function's own unit has it if it does.
    pub fn record(&self, function: FunctionId, name: &str) -> Option<&'s Record> {
        let units = [&self.units[self.unit_of(function)]]
            .into_iter()
            .chain(self.units);
        units
            .flat_map(|unit| &unit.records)
            .find(|record| record.name == name)
    }

    /// The struct that a parameter is, points to, or is cast to from `void *`.
    pub fn record_of(&self, function: FunctionId, parameter: usize) -> Option<&'s Record> {
        let kind = &self.signatures.get(&function)?.parameters[parameter].kind;
        let cast = || {
            kind.pointee()
                .filter(|pointee| pointee.void)
                .and(self.uses.cast_of(function, parameter))
        };
        self.record(function, kind.record().or_else(cast)?)
    }

    /// Whether code that only the user's compiler sees may use a struct: it names it, a member, or a type that leads to it.
    pub fn is_named_by_unread_code(&self, record: &Record) -> bool {
        let parameters = self
            .signatures
            .values()
            .flat_map(|signature| &signature.parameters);
        let takers = parameters
            .filter(|slot| slot.kind.record() == Some(&record.name))
            .map(|slot| &slot.spelling);
        let members = record.members.iter().map(|(_, slot)| &slot.name);

        let spellings = takers.chain(members).chain([&record.name]);
        let mut words = spellings
            .flat_map(|spelling| spelling.split(|it: char| !it.is_alphanumeric() && it != '_'));
        words.any(|word| {
            !matches!(word, "struct" | "class" | "const") && self.unread.names.contains(word)
        })
    }

    pub fn unit_of(&self, function: FunctionId) -> usize {
        self.program.functions[function].unit
    }
}
