//! Constructors that read their size or their flags from a struct of *options*, as in `plan_create(&options)`.
//! It may also be passed by value.
//!
//! Each number in the struct is tried like a parameter. Its other members are zero.

use super::arguments::OtherTables;
use super::offers::{Offer, Supply};
use super::sizing::may_be_size;
use super::{Client, Constructors, Setup, is_table};
use crate::analysis::candidates::ports::record_of;
use crate::analysis::candidates::{Callee, choices};
use crate::ir::{FunctionId, Record, Slot};
use crate::spec::OptionMember;

/// A struct with more numbers than this is the state of something larger.
const MOST_NUMBERS: usize = 8;

impl Constructors<'_, '_> {
    /// The setups whose constructor is given options. `plain` are those that need none.
    pub(super) fn setups_with_options(
        &self,
        client: Client,
        port: usize,
        plain: &[Setup],
    ) -> Vec<Setup> {
        let mut setups = Vec::new();
        let plan = record_of(self.sources, client.id, client.ports, port);
        let Some(plan) = plan.filter(|_| !is_table(&client.ports[port].slot)) else {
            return setups;
        };

        // Beside a constructor that takes a size, one that takes a struct mostly wraps it, and would unseal the plan.
        let mut callees = plain.iter().flat_map(|setup| &setup.constructors);
        let has_sized = callees.any(|callee| callee.kinds.iter().any(may_be_size));
        for id in self.usable(client) {
            if has_sized && !plain.iter().any(|setup| setup.calls(id)) {
                continue;
            }
            let Some((parameter, options)) = self.options_of(id, plan) else {
                continue;
            };
            for offer in self.offers(id, client, port) {
                setups.extend(self.with_options(id, Supply { port, offer }, parameter, options));
            }
        }
        setups
    }

    /// The first parameter that is or points to a small struct other than the plan, and that struct.
    fn options_of(&self, id: FunctionId, plan: &Record) -> Option<(usize, &Record)> {
        for (index, slot) in self.sources.signatures[&id].parameters.iter().enumerate() {
            if !is_table(slot)
                && let Some(record) = self.sources.record_of(id, index)
                && record.name != plan.name
            {
                let numbers = record.members.iter().filter(|it| it.1.kind.is_number());
                if (1..=MOST_NUMBERS).contains(&numbers.count()) {
                    return Some((index, record));
                }
            }
        }
        None
    }

    fn with_options(
        &self,
        id: FunctionId,
        supply: Supply,
        parameter: usize,
        options: &Record,
    ) -> Option<Setup> {
        let effects = self.effects(id)?;
        let access = effects.inputs[parameter];
        let slot = &self.sources.signatures[&id].parameters[parameter];
        if slot.kind.pointee().is_some() && (!access.read || access.written) {
            return None;
        }

        // The options get a space, as what a constructor fills does.
        let space = Supply {
            offer: Offer::Fill(parameter),
            ..supply
        };
        let mut callee = self.callee(id, &[supply, space], OtherTables::AreBlank)?;
        add_members(&mut callee, parameter, slot, options);

        let mut setup = Setup::default();
        setup.add_call(callee, &[supply], effects);
        Some(setup)
    }
}

/// Adds each number among the options as a further argument.
fn add_members(callee: &mut Callee, parameter: usize, holder: &Slot, options: &Record) {
    let joint = if holder.kind.pointee().is_some() {
        "->"
    } else {
        "."
    };
    for (offset, member) in &options.members {
        if !member.kind.is_number() {
            continue;
        }
        callee.kinds.push(member.kind.clone());
        callee.choices.push(choices(&member.kind, [0]));

        let mut slot = member.clone();
        slot.name = format!("{}{joint}{}", holder.name, member.name);
        callee.options.push(OptionMember {
            parameter,
            offset: *offset,
            slot,
        });
    }
}
