//! The library's source-level facts beside its IR: signatures and structs from libclang, matched with the linked program.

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
    /// The structs by name, each with its unit.
    records: HashMap<&'s str, Vec<(usize, &'s Record)>>,
    pub unread: &'s Unread,
}

/// What there is to the library beside the code that clang has read.
#[derive(Debug, Default, Hash)]
pub(crate) struct Unread {
    /// Whether a source does not compile, cannot be read by clang, or is in another language. It could use any of the
    /// library's structs and public globals.
    pub has_sources: bool,
    /// The words of the code that the user's compiler sees otherwise than clang.
    pub names: BTreeSet<String>,
}

impl<'s> Sources<'s> {
    pub fn new(
        units: &'s [Unit],
        program: &'s Program,
        profile: &'s Profile,
        unread: &'s Unread,
    ) -> Sources<'s> {
        let mut defined: HashMap<(usize, &str), FunctionId> = HashMap::new();
        for (id, function) in program.functions.iter().enumerate() {
            if function.body.is_some() && function.is_read {
                defined.insert((function.unit, &function.name), id);
            }
        }

        let mut signatures = BTreeMap::new();
        let mut records: HashMap<&str, Vec<(usize, &Record)>> = HashMap::new();
        for (index, unit) in units.iter().enumerate() {
            for record in &unit.records {
                records
                    .entry(&record.name)
                    .or_default()
                    .push((index, record));
            }
            for signature in &unit.functions {
                if let Some(&id) = defined.get(&(index, signature.symbol.as_str()))
                    && !program.functions[id].inline
                {
                    signatures.insert(id, signature);
                }
            }
        }

        Sources {
            units,
            program,
            uses: Uses::new(program),
            profile,
            signatures,
            records,
            unread,
        }
    }

    /// A function's name as the source has it, or its symbol if it has no signature.
    pub fn name(&self, function: FunctionId) -> &'s str {
        match self.signatures.get(&function) {
            Some(signature) => &signature.name,
            None => &self.program.functions[function].name,
        }
    }

    pub fn unit_of(&self, function: FunctionId) -> usize {
        self.program.functions[function].unit
    }

    /// The region that a function is the outlined copy of.
    pub fn region(&self, function: FunctionId) -> Option<&'s Region> {
        self.signatures.get(&function)?.region.as_ref()
    }

    /// The values that the profile has for a parameter, the costliest first.
    pub fn observed(&self, function: FunctionId, parameter: usize) -> Vec<i64> {
        let signature = self.signatures[&function];
        match signature.parameters.get(parameter) {
            Some(slot) => self.profile.values(&signature.name, &slot.name),
            None => Vec::new(),
        }
    }

    /// The constants that the sources pass in an integer parameter.
    pub fn constants(&self, function: FunctionId, parameter: usize) -> BTreeSet<i64> {
        let parameters = &self.signatures[&function].parameters;
        let slot = &parameters[parameter];
        if let Some(region) = self.region(function) {
            return self.constants_in_host(self.unit_of(function), region, &slot.name);
        }

        // A small struct that is passed may take two places in the IR, so that the parameter cannot be found there.
        let takes_struct = parameters
            .iter()
            .any(|it| matches!(it.kind, Type::Struct(_)));
        if takes_struct || !matches!(slot.kind, Type::Integer(_)) {
            return BTreeSet::new();
        }

        // The address for a struct that is returned comes first.
        let hidden = match &self.program.functions[function].body {
            Some(body) => body.parameters.saturating_sub(parameters.len()),
            None => 0,
        };
        self.uses.passed_to(function, parameter + hidden)
    }

    /// Nothing calls an outlined copy, so its parameter has the constants of the host's parameter of that name.
    fn constants_in_host(&self, unit: usize, region: &Region, name: &str) -> BTreeSet<i64> {
        let mut constants = BTreeSet::new();
        if let Some(host) = self.program.definition(unit, &region.host) {
            let mut parameters = self.signatures[&host].parameters.iter();
            if let Some(index) = parameters.position(|slot| slot.name == name) {
                constants = self.constants(host, index);
            }
        }

        if let Some(size) = region.size
            && name == "facc_size"
        {
            constants.insert(size as i64);
        }
        constants
    }

    /// The struct of this name, as the function's own unit has it if it does.
    pub fn record(&self, function: FunctionId, name: &str) -> Option<&'s Record> {
        let namesakes = self.records.get(name)?;
        let own = self.unit_of(function);
        let (_, record) = namesakes
            .iter()
            .find(|(unit, _)| *unit == own)
            .unwrap_or(&namesakes[0]);
        Some(record)
    }

    /// The struct that a parameter is, points to, or is cast to from `void *`.
    pub fn record_of(&self, function: FunctionId, parameter: usize) -> Option<&'s Record> {
        let kind = &self.signatures.get(&function)?.parameters[parameter].kind;
        let name = match kind {
            Type::Pointer(pointee) if pointee.void => self.uses.struct_cast_to(function, parameter),
            _ => kind.record(),
        };
        let name = name?;
        self.record(function, name)
            .or_else(|| self.only_instance(function, name))
    }

    /// The instance of a class template that the IR knows by this name, if the function's unit has only one.
    fn only_instance(&self, function: FunctionId, template: &str) -> Option<&'s Record> {
        let records = self.units[self.unit_of(function)].records.iter();
        let mut instances = records.filter(|it| without_arguments(&it.name) == template);
        instances.next().filter(|_| instances.next().is_none())
    }

    /// Whether a parameter is an integer that the function uses only as a pointer.
    pub fn is_address(&self, function: FunctionId, parameter: usize) -> bool {
        let parameters = &self.signatures[&function].parameters;
        let kind = &parameters[parameter].kind;
        let is_word =
            matches!(kind, Type::Integer(_)) && kind.bytes() as u64 == self.program.pointer_bytes;
        is_word && self.keeps_places(function) && self.uses.is_only_address(function, parameter)
    }

    /// Whether the IR numbers a function's parameters as the source does. A struct that is passed or returned may
    /// shift their places.
    pub fn keeps_places(&self, function: FunctionId) -> bool {
        let Some(Signature { parameters, .. }) = self.signatures.get(&function) else {
            return false;
        };
        let body = self.program.functions[function].body.as_ref();
        body.is_some_and(|body| body.parameters == parameters.len())
            && parameters
                .iter()
                .all(|slot| slot.kind.is_number() || slot.kind.pointee().is_some())
    }

    /// Whether code that only the user's compiler sees may use a struct: it names it, a member, or a type that leads to it.
    pub fn is_named_by_unread_code(&self, record: &Record) -> bool {
        let mut spellings = vec![&record.name];
        for (_, member) in &record.members {
            spellings.push(&member.name);
        }
        // The parameters that take the struct show its typedefs.
        for slot in self.signatures.values().flat_map(|it| &it.parameters) {
            if slot.kind.record() == Some(&record.name) {
                spellings.push(&slot.spelling);
            }
        }

        for spelling in spellings {
            for word in spelling.split(|c: char| !c.is_alphanumeric() && c != '_') {
                let is_keyword = matches!(word, "struct" | "class" | "const");
                if !is_keyword && self.unread.names.contains(word) {
                    return true;
                }
            }
        }
        false
    }
}

/// The name that the IR has for all instances of a class template: `dsp::Fft` for `dsp::Fft<float>`.
///
/// The arguments of an enclosing template stay, as they do in the IR.
pub(crate) fn without_arguments(class: &str) -> String {
    if !class.ends_with('>') {
        return class.into();
    }

    let mut depth = 0;
    for (at, letter) in class.char_indices().rev() {
        match letter {
            '>' => depth += 1,
            '<' if depth == 1 => return class[..at].into(),
            '<' => depth -= 1,
            _ => {}
        }
    }
    class.into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_last_arguments_are_dropped() {
        for (class, wanted) in [
            ("Fft", "Fft"),
            ("dsp::Fft<std::complex<float>, 2>", "dsp::Fft"),
            ("Outer<int>::Fft<float>", "Outer<int>::Fft"),
            ("Outer<int>::Fft", "Outer<int>::Fft"),
        ] {
            assert_eq!(super::without_arguments(class), wanted);
        }
    }
}
