//! The names in one adapter, and small pieces of C.

use crate::plan::Plan;
use crate::scan::{Scalar, Type};
use crate::spec::{Amount, Argument, Array, Encoding, Mode, Returns};
use crate::text;

pub(super) const WIDTH: usize = 100;

/// The adapter's own local names, and what `<stddef.h>` or a C23 compiler defines.
const RESERVED: &str = "points mode aliased result job trial passed round variant verdict done \
    size_t ptrdiff_t wchar_t NULL offsetof max_align_t bool true false nullptr unix linux";

pub(super) struct Code<'p> {
    pub plan: &'p Plan<'p>,
    /// The parameters, renamed where they would hide something.
    pub names: Vec<String>,
    /// The modes that the guard tells apart, each with the recipes' modes that it stands for.
    pub groups: Vec<Vec<&'p Mode>>,
}

fn is_reserved(name: &str) -> bool {
    RESERVED.split_ascii_whitespace().any(|word| word == name) || name.to_lowercase().starts_with("facc_")
}

impl<'p> Code<'p> {
    pub fn new(plan: &'p Plan) -> Code<'p> {
        let mut names: Vec<String> = Vec::new();
        for (index, slot) in plan.signature.parameters.iter().enumerate() {
            let is_free = |name: &String| !is_reserved(name) && *name != plan.original && !names.contains(name);
            let own = text::identifier(&slot.name);
            let spares = (index..).map(|number| format!("arg{number}"));
            let name = [own.clone(), format!("{own}_")].into_iter().chain(spares).find(is_free);
            names.extend(name);
        }
        // A trial vouches for one setting of the flags only, so with trials each has a number of its own.
        let mut groups: Vec<Vec<&Mode>> = Vec::new();
        for mode in &plan.spec.modes {
            let is_alike = |group: &&mut Vec<&Mode>| {
                let (known, flags) = (group[0], (&mode.recipe.arguments, &mode.key));
                let same = (known.transform, known.returns) == (mode.transform, mode.returns);
                same && (plan.spec.domain.family.is_none() || (&known.recipe.arguments, &known.key) == flags)
            };
            match groups.iter_mut().find(is_alike) {
                Some(group) => group.push(mode),
                None => groups.push(vec![mode]),
            }
        }
        Code { plan, names, groups }
    }

    pub fn arguments(&self) -> &'p [Argument] {
        &self.plan.spec.modes[0].recipe.arguments
    }

    pub fn result(&self) -> &'p Type {
        &self.plan.signature.result.kind
    }

    pub fn has_result(&self) -> bool {
        *self.result() != Type::Void
    }

    pub fn declare(&self, index: usize) -> String {
        self.plan.signature.parameters[index].kind.declare(&self.names[index])
    }

    pub fn parameters(&self) -> Vec<String> {
        (0..self.names.len()).map(|index| self.declare(index)).collect()
    }

    /// A call of the original, whose own name a local variable might hide.
    pub fn original(&self, arguments: &[String]) -> String {
        format!(
            "{}({})",
            if self.hides_original() { "facc_original" } else { &self.plan.original },
            arguments.join(", ")
        )
    }

    pub fn hides_original(&self) -> bool {
        self.plan.signature.public && is_reserved(&self.plan.original)
    }

    pub fn array(&self, array: &Array) -> String {
        array.parameter.map_or("result".into(), |index| self.names[index].clone())
    }

    /// Whether some call is not for this adapter by its flags alone.
    pub fn has_flags(&self) -> bool {
        !self.flags().is_empty()
    }

    /// The value that a call returns, as an expression that may use `mode`.
    pub fn returned(&self, block: &str) -> String {
        let value = |group: &Vec<&Mode>| match (group[0].returns, self.result()) {
            (Returns::Constant(value), Type::Integer(integer)) => integer_literal(value, integer.signed),
            (Returns::Constant(_), _) => "NULL".into(),
            (Returns::Parameter(index), Type::Pointer(_)) => format!("(void *){}", self.names[index]),
            (Returns::Parameter(index), _) => self.names[index].clone(),
            (Returns::Block, _) => block.into(),
        };
        let usual = value(&self.groups[0]);
        let others = self.groups.iter().map(value).enumerate().filter(|(_, value)| *value != usual);
        others.map(|(index, value)| format!("mode == {index} ? {value} : ")).collect::<String>() + &usual
    }
}

/// `start(items…)` and `end`, broken after a comma where the line is full.
pub(super) fn call(indent: usize, start: &str, items: &[String], end: &str) -> String {
    let joined = format!("{start}({}){end}", items.join(",\0"));
    format!("{}{}\n", " ".repeat(indent), text::wrap(joined.split('\0'), WIDTH, &" ".repeat(indent + 4)))
}

/// `start` and the terms joined by `operator`, on one line if they fit, and otherwise on one each.
pub(super) fn chain(start: &str, terms: &[String], operator: &str, end: &str) -> String {
    let line = format!("{start}{}{end}\n", terms.join(&format!(" {operator} ")));
    let indent = " ".repeat(start.len() - start.trim_start().len() + 4);
    if line.len() <= WIDTH { line } else { format!("{start}{}{end}\n", terms.join(&format!("\n{indent}{operator} "))) }
}

pub(super) fn amount(Amount { per_point, fixed }: Amount) -> String {
    match (per_point, fixed) {
        (0, _) => fixed.to_string(),
        (1, 0) => "points".into(),
        (_, 0) => format!("{per_point} * points"),
        _ => format!("{} + {fixed}", amount(Amount { per_point, fixed: 0 })),
    }
}

pub(super) fn bytes(array: &Array) -> String {
    let width = array.scalar.bytes();
    amount(Amount { per_point: array.extent.per_point * width, fixed: array.extent.fixed * width })
}

pub(super) fn points(encoding: Encoding, value: &str) -> String {
    match encoding {
        Encoding::Points => format!("(size_t){value}"),
        Encoding::Log2 => format!("facc_from_log2({value})"),
        Encoding::Reals => format!("facc_from_reals({value})"),
        Encoding::Log2Reals => format!("facc_from_log2({value}) / 2"),
    }
}

pub(super) fn integer_literal(value: i64, signed: bool) -> String {
    if signed || value >= 0 { value.to_string() } else { format!("{}u", value as u64) }
}

pub(super) fn scalar(scalar: Scalar) -> &'static str {
    scalar.pick("FACC_F32", "FACC_F64")
}
