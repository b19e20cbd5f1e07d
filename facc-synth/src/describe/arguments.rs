//! A function's sizes, flags and plans, by the names that its parameters have.

use crate::analysis::sources::Sources;
use crate::ir::{FunctionId, Pointee, Slot, Type};
use crate::operator::Dimension;
use crate::spec::{Argument, Encoding, Entries, Interface, Mode, Recipe, Role, Wave};
use std::cmp::Ordering;
use std::collections::BTreeSet;

/// One argument, and the parameter or member that receives it.
pub(super) struct Passed<'a> {
    pub argument: &'a Argument,
    pub slot: &'a Slot,
    pub is_to_setup: bool,
}

/// All that a recipe passes, to its setup and then to the function itself.
pub(super) struct Arguments<'a> {
    pub interface: &'a Interface,
    pub passed: Vec<Passed<'a>>,
}

impl<'a> Arguments<'a> {
    pub fn new(
        sources: &'a Sources,
        interface: &'a Interface,
        recipe: &'a Recipe,
    ) -> Arguments<'a> {
        let mut passed = Vec::new();
        for setup_call in &recipe.setup {
            let parameters = &sources.signatures[&setup_call.function].parameters;
            let options = setup_call.options.iter().map(|member| &member.slot);
            let slots = parameters.iter().chain(options);
            for (argument, slot) in setup_call.arguments.iter().zip(slots) {
                passed.push(Passed {
                    argument,
                    slot,
                    is_to_setup: true,
                });
            }
        }

        for (argument, port) in recipe.arguments.iter().zip(&interface.ports) {
            passed.push(Passed {
                argument,
                slot: &port.slot,
                is_to_setup: false,
            });
        }
        Arguments { interface, passed }
    }

    /// A dimension in terms of the arguments that give it, such as "2^`bits` = `n`".
    pub fn size(&self, dimension: Dimension) -> Option<String> {
        let mut formulas = Vec::new();
        for passed in &self.passed {
            if let Argument::Size(of, encoding, _) = *passed.argument
                && of == dimension
            {
                let formula = self.formula(dimension, encoding, &passed.slot.name);
                if !formulas.contains(&formula) {
                    formulas.push(formula);
                }
            }
        }

        if formulas.is_empty() {
            return None;
        }
        Some(formulas.join(" = "))
    }

    fn formula(&self, dimension: Dimension, encoding: Encoding, name: &str) -> String {
        let length = self.interface.signal.length();
        let user_counts_reals = length.per_point == 2 && dimension == Dimension::Points;
        let formula = match (encoding, user_counts_reals) {
            (Encoding::Plus(_), _) => return format!("`{name}`"),
            (Encoding::Points, false) | (Encoding::Reals | Encoding::Odd, true) => {
                format!("`{name}`")
            }
            (Encoding::Log2, false) | (Encoding::Log2Reals, true) => format!("2^`{name}`"),
            (Encoding::Points, true) | (Encoding::Half, false) => format!("2 `{name}`"),
            (Encoding::Half, true) => format!("4 `{name}`"),
            (Encoding::Log2, true) => format!("2 * 2^`{name}`"),
            (Encoding::Reals | Encoding::Odd, false) => format!("`{name}`/2"),
            (Encoding::Log2Reals, false) => format!("2^`{name}`/2"),
        };

        // A transform of type I has one number more or less than its points.
        if !self.interface.is_related() || length.fixed == 0 {
            formula
        } else if length.fixed > 0 {
            formula + " + 1"
        } else {
            formula + " - 1"
        }
    }

    /// What a table that the caller computes holds, such as "cos(2 pi k/N)".
    fn wave(&self, wave: Wave) -> String {
        let samples_per_point = self.interface.signal.length().per_point;
        let angle = match wave.steps_per_point.cmp(&samples_per_point) {
            Ordering::Less => "4 pi k/N",
            Ordering::Equal => "2 pi k/N",
            Ordering::Greater => "pi k/N",
        };
        match wave.entries {
            Entries::Cosines => format!("cos({angle})"),
            Entries::Sines => format!("sin({angle})"),
            Entries::MinusSines => format!("-sin({angle})"),
            Entries::Roots => format!("exp(-i {angle})"),
            Entries::InverseRoots => format!("exp(i {angle})"),
        }
    }

    /// Each constant that is passed, such as "`inverse` = 1".
    pub fn flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        for (slot, value) in self.constants() {
            flags.push(format!("`{}` = {value}", slot.name));
        }
        flags
    }

    /// Each parameter or member that is given a constant, with that constant in words.
    pub fn constants(&self) -> Vec<(&'a Slot, String)> {
        let mut constants = Vec::new();
        for passed in &self.passed {
            let value = match (passed.argument, &passed.slot.kind) {
                // An entry in an array of sides that is no size is not read.
                (Argument::Integer(0), _) if passed.slot.name.ends_with(']') => continue,
                (Argument::Integer(value), Type::Integer(integer)) => {
                    match integer.named.iter().find(|(known, _)| known == value) {
                        Some((_, name)) => name.clone(),
                        None => value.to_string(),
                    }
                }
                (Argument::Float(value), _) => value.to_string(),
                (Argument::Gain, _) => "any other value".into(),
                (Argument::Null, _) if !passed.is_to_setup => "NULL".into(),
                (Argument::Wave(_, wave), _) => self.wave(*wave),
                _ => continue,
            };
            constants.push((passed.slot, value));
        }
        constants
    }
}

pub(super) fn names(sources: &Sources, functions: &[FunctionId]) -> Vec<String> {
    let quoted = functions
        .iter()
        .map(|id| format!("`{}`", sources.name(*id)));
    quoted.collect()
}

/// The names of the globals in which these modes find their plans and tables. Each mode has one entry at most.
pub(super) fn constants(sources: &Sources, modes: &[Mode]) -> Vec<String> {
    let mut all = Vec::new();
    for mode in modes {
        let mut names = Vec::new();
        for global in mode.recipe.constants() {
            names.push(format!("`{}`", sources.program.globals[global].c_name()));
        }
        names.dedup();

        let entry = names.join(" and ");
        if !names.is_empty() && !all.contains(&entry) {
            all.push(entry);
        }
    }
    all
}

/// Whether it points to nothing but numbers.
pub(super) fn is_table(pointee: &Pointee) -> bool {
    match pointee.floats() {
        Some(element) if element.members.len() == element.length => true,
        _ => pointee.integer,
    }
}

/// Such as ", with a plan from `new`".
pub(super) fn preparation(sources: &Sources, interface: &Interface, modes: &[Mode]) -> String {
    let recipe = &modes[0].recipe;
    let mut passed = interface.ports.iter().zip(&recipe.arguments);
    if passed.any(|(port, argument)| port.role == Role::Held && argument.dimension().is_some()) {
        return String::new();
    }
    if recipe.fills_itself() {
        return ", with work arrays that it fills itself".into();
    }
    if recipe.has_waves() {
        return ", with tables that the caller computes".into();
    }
    if recipe.example.is_some() {
        return ", as the example calls it".into();
    }
    if recipe.constants().next().is_some() {
        return format!(
            ", with what lies in {}",
            constants(sources, modes).join(" or ")
        );
    }
    if recipe.setup.is_empty() && recipe.global {
        return ", with global tables that it fills itself or that have their initial values"
            .into();
    }
    if recipe.setup.is_empty() {
        return String::new();
    }

    let mut setups = BTreeSet::new();
    for mode in modes {
        setups.insert(mode.recipe.setup_functions());
    }
    let mut alternatives = Vec::new();
    for setup in &setups {
        alternatives.push(names(sources, setup).join(" and "));
    }
    let constructors = alternatives.join(" or ");

    let Some(made) = interface.ports.iter().find(|port| port.role == Role::Made) else {
        return format!(", after {constructors}");
    };
    let what = match &made.slot.kind {
        Type::Integer(_) => "handle",
        Type::Pointer(pointee) if is_table(pointee) => "table",
        _ => "plan",
    };
    let mut arguments = recipe.arguments.iter();
    if arguments.any(|it| matches!(it, Argument::Found(_))) {
        return format!(", with a {what} in a struct from {constructors}");
    }
    format!(", with a {what} from {constructors}")
}
