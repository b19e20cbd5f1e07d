//! The names in one adapter, and small pieces of C.

use crate::backend::plan::AdapterPlan;
use crate::ir::{Scalar, Type};
use crate::operator::{Dimension, SizeExpr};
use crate::spec::{Encoding, Guard, Mode, Number, Pitch, Port, Returns, Role, Spec};
use facc_core::text;

pub(super) const WIDTH: usize = 100;

/// The adapter's own local names, and what `<stddef.h>` or a C23 compiler defines.
const RESERVED: &str = "points mode modes aliased result job trial passed round powers verdict done made shape state \
    pointers spacing row rows stride stride2 pitch pitch2 size_t ptrdiff_t wchar_t NULL offsetof max_align_t bool true \
    false nullptr unix linux";

/// The part of an adapter that serves one spec.
pub(super) struct Code<'p> {
    pub plan: &'p AdapterPlan<'p>,
    pub spec: &'p Spec,
    pub index: usize,
    /// Ends the names of its functions.
    pub suffix: String,
    /// The ports, renamed where they would hide something.
    pub names: Vec<String>,
    /// The modes that the guard tells apart, each as the indices of the spec's modes that it stands for.
    pub groups: Vec<Vec<usize>>,
}

pub(super) fn is_reserved(name: &str) -> bool {
    RESERVED.split_ascii_whitespace().any(|word| word == name)
        || name.to_lowercase().starts_with("facc_")
}

impl<'p> Code<'p> {
    pub fn new(plan: &'p AdapterPlan, index: usize) -> Code<'p> {
        let (spec, mut names) = (&plan.specs[index], Vec::<String>::new());
        for (index, port) in spec.interface.ports.iter().enumerate() {
            let is_free = |name: &String| {
                !is_reserved(name) && *name != plan.original && !names.contains(name)
            };
            let own = text::identifier(
                &port
                    .slot
                    .name
                    .replace("->", "_")
                    .replace("(*", "new_")
                    .replace(')', ""),
            );
            let spares = (index..).map(|number| format!("arg{number}"));
            let name = [own.clone(), format!("{own}_")]
                .into_iter()
                .chain(spares)
                .find(is_free);
            names.extend(name);
        }
        // A trial vouches for one setting of the flags only, so with trials each has a number of its own.
        let has_trials =
            spec.domain.trials && (spec.domain.family.is_some() || !spec.extras().is_empty());
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for (index, mode) in spec.modes.iter().enumerate() {
            let is_alike = |group: &&mut Vec<usize>| {
                let known = &spec.modes[group[0]];
                let same_plans = if let Guard::Sealed(seal) = &spec.guard {
                    seal.keys[group[0]] == seal.keys[index]
                } else {
                    true
                };
                known.acts_like(mode)
                    && (!has_trials
                        || known.recipe.arguments == mode.recipe.arguments && same_plans)
            };
            match groups.iter_mut().find(is_alike) {
                Some(group) => group.push(index),
                None => groups.push(vec![index]),
            }
        }
        Code {
            plan,
            spec,
            index,
            suffix: if index == 0 {
                String::new()
            } else {
                (index + 1).to_string()
            },
            names,
            groups,
        }
    }

    /// The first mode of each group.
    pub fn modes(&self) -> impl Iterator<Item = &'p Mode> + Clone {
        self.groups.iter().map(|group| &self.spec.modes[group[0]])
    }

    pub fn ports(&self) -> impl Iterator<Item = (usize, &'p Port)> + Clone + use<'p> {
        self.spec.interface.ports.iter().enumerate()
    }

    /// The parameters, and the members that are read before the call is looked at.
    pub fn given(&self) -> Vec<usize> {
        let is_read = |port: &Port| {
            !matches!(port.role, Role::Stored | Role::Held | Role::Unused) && !port.is_new()
        };
        self.ports()
            .filter(|(_, port)| port.within.is_none() || is_read(port))
            .map(|(index, _)| index)
            .collect()
    }

    pub fn has_trials(&self) -> bool {
        self.spec.domain.trials
            && (self.spec.domain.family.is_some() || !self.spec.extras().is_empty())
    }

    pub fn result(&self) -> &'p Type {
        &self.plan.signature.result.kind
    }

    pub fn has_result(&self) -> bool {
        *self.result() != Type::Void
    }

    /// A struct that is passed by value, and an array inside a struct, are handed on by their address.
    pub fn declare(&self, port: usize) -> String {
        match &self.spec.interface.ports[port].slot.kind {
            Type::Struct(_) | Type::Array(..) => format!("void *{}", self.names[port]),
            kind => kind.declare(&self.names[port]),
        }
    }

    /// A member as it lies in its struct.
    pub fn field(&self, port: usize) -> String {
        let Port { slot, within, .. } = &self.spec.interface.ports[port];
        let (parent, offset) = within.unwrap_or_default();
        if let Some(bytes) = slot.kind.counts() {
            return format!("FACC_LENGTH({}, {offset}, {bytes})", self.names[parent]);
        }
        let kind = if slot.kind.is_number() {
            slot.kind.declare("")
        } else {
            "void *".into()
        };
        format!("FACC_FIELD({kind}, {}, {offset})", self.names[parent])
    }

    /// A call of the original, whose own name a local variable might hide.
    pub fn original(&self) -> String {
        let argument = |(slot, name): (&crate::ir::Slot, &String)| match slot.kind {
            Type::Struct(_) => format!("*({} *){name}", slot.kind.declare("")),
            _ => name.clone(),
        };
        let arguments: Vec<String> = self
            .plan
            .signature
            .parameters
            .iter()
            .zip(&self.names)
            .map(argument)
            .collect();
        format!("{}({})", self.original_name(), arguments.join(", "))
    }

    pub fn original_name(&self) -> &str {
        if self.plan.signature.public && is_reserved(&self.plan.original) {
            "facc_original"
        } else {
            &self.plan.original
        }
    }

    pub fn array(&self, array: usize) -> &str {
        &self.names[self.spec.interface.arrays[array].port]
    }

    /// An expression that may use `mode`, from its value in each mode.
    pub fn by_mode(&self, value: impl Fn(&'p Mode) -> String) -> String {
        let values: Vec<String> = self.modes().map(value).collect();
        let others = values
            .iter()
            .enumerate()
            .filter(|(_, value)| **value != values[0]);
        others
            .map(|(index, value)| format!("mode == {index} ? {value} : "))
            .collect::<String>()
            + &values[0]
    }

    /// The value that a call returns.
    pub fn returned(&self) -> String {
        self.by_mode(|mode| match (mode.returns, self.result()) {
            (Returns::Number(value), kind) => number(value, kind),
            (Returns::Parameter(index), Type::Pointer(_)) => {
                format!("(void *){}", self.names[index])
            }
            (Returns::Parameter(index), _) => self.names[index].clone(),
            (Returns::Block, _) => {
                let block = self
                    .ports()
                    .find(|(_, port)| port.within == Some((crate::spec::RESULT, 0)));
                format!(
                    "(void *){}",
                    block.map_or("NULL", |(index, _)| &self.names[index])
                )
            }
        })
    }

    /// Each member that some mode sets, with its value after the call.
    pub fn stores(&self) -> Vec<(usize, String)> {
        let stored = |mode: &Mode, port: usize| {
            mode.stores
                .iter()
                .find(|(set, _)| *set == port)
                .map(|(_, value)| *value)
        };
        let set = self
            .ports()
            .filter(|(index, _)| self.modes().any(|mode| stored(mode, *index).is_some()));
        let value = |index: usize, port: &Port| {
            let kept = if port.role == Role::Number {
                self.names[index].clone()
            } else {
                self.field(index)
            };
            self.by_mode(|mode| {
                stored(mode, index).map_or(kept.clone(), |value| number(value, &port.slot.kind))
            })
        };
        set.map(|(index, port)| (index, value(index, port)))
            .collect()
    }

    /// `rows`, as an expression.
    pub fn rows(&self) -> &'static str {
        match self.spec.interface.plain(2).rows {
            _ if self.spec.extras().contains(&Dimension::Rows) => "rows",
            2 => "points",
            _ => "1",
        }
    }

    /// How many bytes of an array a call can touch: `Interface::reach`.
    pub fn bytes(&self, index: usize) -> String {
        let (interface, width) = (
            &self.spec.interface,
            self.spec.interface.arrays[index].scalar.bytes(),
        );
        let mut terms = vec![amount(interface.arrays[index].extent.times(width))];
        if let Some(layout) = interface.operand_in(index) {
            let gaps = layout.stride.map(|by| {
                format!(
                    "({} - 1) * ({} - 1) * {}",
                    amount(layout.count),
                    name(by),
                    layout.step * width
                )
            });
            let rows = match layout.pitch {
                Pitch::Spaced(unit, by) if self.rows() != "1" => Some(format!(
                    "({} - 1) * {}",
                    self.rows(),
                    times(unit.times(width), by)
                )),
                _ => None,
            };
            terms.extend(gaps.into_iter().chain(rows));
        }
        terms.join(" + ")
    }
}

/// `start(items…)` and `end`, broken after a comma where the line is full.
pub(super) fn call(indent: usize, start: &str, items: &[String], end: &str) -> String {
    let joined = format!("{start}({}){end}", items.join(",\0"));
    format!(
        "{}{}\n",
        " ".repeat(indent),
        text::wrap(joined.split('\0'), WIDTH, &" ".repeat(indent + 4))
    )
}

/// `start` and the terms joined by `operator`, on one line if they fit, and otherwise on one each.
pub(super) fn chain(start: &str, terms: &[String], operator: &str, end: &str) -> String {
    let line = format!("{start}{}{end}\n", terms.join(&format!(" {operator} ")));
    let indent = " ".repeat(start.len() - start.trim_start().len() + 4);
    if line.len() <= WIDTH {
        line
    } else {
        format!(
            "{start}{}{end}\n",
            terms.join(&format!("\n{indent}{operator} "))
        )
    }
}

/// A statement that returns 0 if one of the faults is true.
pub(super) fn refuse(faults: &[String]) -> String {
    if faults.is_empty() {
        String::new()
    } else {
        chain("    if (", faults, "||", ")\n        return 0;")
    }
}

pub(super) fn name(dimension: Dimension) -> &'static str {
    match dimension {
        Dimension::Points => "points",
        Dimension::Rows => "rows",
        Dimension::Depth => "depth",
        Dimension::Stride(side) => ["stride", "stride2", "stride3"][side],
        Dimension::Pitch(side) => ["pitch", "pitch2", "pitch3"][side],
    }
}

pub(super) fn amount(SizeExpr { per_point, fixed }: SizeExpr) -> String {
    match (per_point, fixed) {
        (0, _) => fixed.to_string(),
        (1, 0) => "points".into(),
        (_, 0) => format!("{per_point} * points"),
        (_, ..0) => format!(
            "{} - {}",
            amount(SizeExpr {
                per_point,
                fixed: 0
            }),
            -fixed
        ),
        _ => format!(
            "{} + {fixed}",
            amount(SizeExpr {
                per_point,
                fixed: 0
            })
        ),
    }
}

/// An amount, times a dimension if there is one.
pub(super) fn times(unit: SizeExpr, by: Option<Dimension>) -> String {
    let unit = if unit.per_point != 0 && unit.fixed != 0 {
        format!("({})", amount(unit))
    } else {
        amount(unit)
    };
    by.map_or(unit.clone(), |by| {
        if unit == "1" {
            name(by).into()
        } else {
            format!("{unit} * {}", name(by))
        }
    })
}

pub(super) fn decode(encoding: Encoding, value: &str) -> String {
    match encoding {
        Encoding::Points => format!("(size_t){value}"),
        Encoding::Log2 => format!("facc_from_log2({value})"),
        Encoding::Reals => format!("facc_from_reals({value})"),
        Encoding::Log2Reals => format!("facc_from_log2({value}) / 2"),
        Encoding::Odd => format!("facc_from_odd({value})"),
        Encoding::Plus(more) => format!("((size_t){value} {} 1)", if more > 0 { '-' } else { '+' }),
    }
}

pub(super) fn number(Number { per_point, fixed }: Number, kind: &Type) -> String {
    match kind {
        Type::Integer(integer) if per_point != 0 => {
            let (sign, whole) = (
                if fixed < 0 { '-' } else { '+' },
                amount(SizeExpr {
                    per_point: per_point as usize,
                    fixed: 0,
                }),
            );
            format!(
                "({})({whole}{})",
                integer.c_name,
                if fixed == 0 {
                    String::new()
                } else {
                    format!(" {sign} {}", fixed.abs())
                }
            )
        }
        Type::Integer(integer) if !integer.signed && fixed < 0 => format!("{}u", fixed as u64),
        Type::Integer(_) => fixed.to_string(),
        Type::Float(_) => format!("{:?}", f64::from_bits(fixed as u64)),
        _ => "NULL".into(),
    }
}

pub(super) fn scalar(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::F32 => "FACC_F32",
        Scalar::F64 => "FACC_F64",
        Scalar::I16 => "FACC_I16",
        Scalar::I32 => "FACC_I32",
    }
}
