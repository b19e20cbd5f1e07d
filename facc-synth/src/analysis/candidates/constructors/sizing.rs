//! Plans that are made empty and get their size from a second call, as in `Fft fft; fft.resize(n);`.
//!
//! The first call is the *start*, and the function that gives the size is the *sizer*.

use super::arguments::OtherTables;
use super::offers::{Offer, Supply};
use super::{Client, Constructors, Setup, is_table};
use crate::analysis::candidates::ports::record_of;
use crate::ir::{Form, FunctionId, Type};

/// Each start is combined with each sizer, and one empty plan is much like another.
const MOST_STARTS: usize = 2;

struct Sizer {
    id: FunctionId,
    /// The parameter that is given the plan.
    parameter: usize,
}

/// Booleans and enums count nothing.
pub(super) fn may_be_size(kind: &Type) -> bool {
    matches!(kind, Type::Integer(integer) if !integer.is_bool() && integer.named.is_empty())
}

impl Constructors<'_, '_> {
    /// The setups that end in a sizer. `plain` are those that make the plan in one call.
    pub(super) fn sized_setups(&self, client: Client, port: usize, plain: &[Setup]) -> Vec<Setup> {
        let sizers = self.sizers(client, port);
        if sizers.is_empty() {
            return Vec::new();
        }

        let mut starts = self.starts(client, port, plain);
        starts.truncate(MOST_STARTS);
        let mut setups = Vec::new();
        for sizer in &sizers {
            for start in &starts {
                setups.extend(self.sized(start, sizer));
            }
            // A constructor that the compiler writes cannot be called, and zeros are most often what it would leave.
            if starts.is_empty() && !plain.iter().any(|setup| setup.calls(sizer.id)) {
                let offer = Offer::Fill(sizer.parameter);
                setups.extend(self.single_call(sizer.id, Supply { port, offer }));
            }
        }
        setups
    }

    pub(super) fn has_sizer(&self, client: Client, port: usize) -> bool {
        !self.sizers(client, port).is_empty()
    }

    /// The functions that take an integer and fill the plan's struct. They may free the tables of an earlier size.
    fn sizers(&self, client: Client, port: usize) -> Vec<Sizer> {
        let mut sizers = Vec::new();
        let slot = &client.ports[port].slot;
        let record = record_of(self.sources, client.id, client.ports, port);
        let Some(record) = record.filter(|_| slot.kind.pointee().is_some() && !is_table(slot))
        else {
            return sizers;
        };

        for id in self.usable(client) {
            let signature = self.sources.signatures[&id];
            let mut slots = signature.parameters.iter();
            if signature.is_constructor() || !slots.any(|slot| may_be_size(&slot.kind)) {
                continue;
            }

            for (parameter, slot) in signature.parameters.iter().enumerate() {
                let given = self.sources.record_of(id, parameter);
                let offer = Offer::Fill(parameter);
                if given.is_some_and(|given| given.name == record.name)
                    && slot.kind.pointee().is_some_and(|it| !it.constant)
                    && let Some(effects) = self.effects(id)
                    && effects.inputs[parameter].filled
                    && !effects.calls.contains(&client.id)
                    && self.single_call(id, Supply { port, offer }).is_some()
                {
                    sizers.push(Sizer { id, parameter });
                }
            }
        }
        sizers
    }

    /// The ways to make the plan that are told no size.
    fn starts(&self, client: Client, port: usize, plain: &[Setup]) -> Vec<Setup> {
        let wanted = client.ports[port].slot.kind.record();
        let mut starts = Vec::new();

        // A constructor of C++ starts its object even if it writes only zeros.
        for id in self.usable(client) {
            let signature = self.sources.signatures[&id];
            if signature.is_constructor() && signature.parameters[0].kind.record() == wanted {
                let offer = Offer::Fill(0);
                starts.extend(self.single_call(id, Supply { port, offer }));
            }
        }
        for setup in plain {
            let signature = self.sources.signatures[&setup.constructors[0].id];
            let needs_no_object = signature
                .cpp
                .as_ref()
                .is_none_or(|it| it.form == Form::Function);
            if needs_no_object {
                starts.push(setup.clone());
            }
        }

        starts.retain(|start| !start.constructors[0].kinds.iter().any(may_be_size));
        starts
    }

    fn single_call(&self, id: FunctionId, supply: Supply) -> Option<Setup> {
        let callee = self.callee(id, &[supply], OtherTables::AreBlank)?;
        let mut setup = Setup::default();
        setup.add_call(callee, &[supply], self.effects(id)?);
        Some(setup)
    }

    /// The start, followed by a call of the sizer on the plan that it has made.
    fn sized(&self, start: &Setup, sizer: &Sizer) -> Option<Setup> {
        let &(port, plan) = start.handed.first()?;
        let offer = Offer::Fill(sizer.parameter);
        let callee = self.callee(sizer.id, &[Supply { port, offer }], OtherTables::AreBlank)?;

        let mut setup = start.clone();
        setup.add_call(callee, &[], self.effects(sizer.id)?);
        setup.constructors.last_mut()?.choices[sizer.parameter] = vec![plan];
        // The sizer can be called again at any time, so such a plan is never sealed.
        setup.pure = false;
        Some(setup)
    }
}
