//! Follows the *settings* of a call: the numbers other than its size that a guard pins, such as flags and strides.
//!
//! The experiments try only a few values of each. So [`steering`](crate::analysis::steering) must know whether another
//! value could change which elements of a scratch array are stored or loaded.

use super::{Site, Solver};
use crate::analysis::known::Known;
use crate::analysis::log::{ARGUMENT, LARGEST_TRIED, Outcomes, SETTING};
use crate::analysis::memory::{Object, Value};
use crate::ir::library::Model;
use crate::ir::{Compared, Conversion, GlobalId, Instruction, IntegerOperation, Kind, Operand};

/// Whether it only asks for NaN, or compares a float with 0, 1 or -1. The experiments take both sides of those.
fn is_usual_float_test(instruction: &Instruction) -> bool {
    let Kind::Compare(predicate, Compared::Floats) = instruction.kind else {
        return false;
    };
    let usual = [0.0f64, 1.0, -1.0].map(|value| Operand::Float(value.to_bits()));
    predicate.is_nan_test() || instruction.operands.iter().any(|it| usual.contains(it))
}

impl Solver<'_> {
    /// Corrects whether the result of an instruction depends on a setting, and in the last pass logs what that steers.
    pub(super) fn follow_settings(&mut self, site: Site, result: &mut Value) {
        if self.has_rare_period(site) || self.loads_setting(site) {
            result.origins |= SETTING;
        }
        if result.sample || is_usual_float_test(site.instruction) || self.is_tried_test(site) {
            result.origins &= !SETTING;
        }

        if self.settled {
            self.log_outcome(site, result);
            self.log_large_constants(site);
            self.log_steering(site);
        }
    }

    /// Whether the experiments meet each outcome of this comparison or switch.
    pub(super) fn is_tried_test(&self, site: Site) -> bool {
        let settings = self.given.settings.as_ref();
        settings.is_some_and(|it| it.tried_tests.contains(&self.site_id(site)))
    }

    pub(super) fn is_setting(&self, global: GlobalId) -> bool {
        let settings = self.given.settings.as_ref();
        settings.is_some_and(|it| it.globals.contains(&global))
    }

    fn loads_setting(&self, site: Site) -> bool {
        let (Kind::Load(load), Some(settings)) = (&site.instruction.kind, &self.given.settings)
        else {
            return false;
        };
        if !load.member.is_some_and(|it| settings.members.contains(&it)) {
            return false;
        }

        // A member that is an input may be the size, so `Settings::inputs` alone decides on it.
        let pointers = self.operand(site, 0).pointers;
        pointers.iter().any(|from| match from.object {
            Object::Parameter(index) => self.members(index, &from.span(load.bytes)).is_empty(),
            object => object.area().is_some(),
        })
    }

    /// Whether it is a division such as `n % 211`. The experiments cannot try each remainder, so it counts as a setting.
    fn has_rare_period(&self, site: Site) -> bool {
        use IntegerOperation::{Divide, Remainder};
        let Some(Divide { .. } | Remainder { .. }) = site.instruction.kind.integer_operation()
        else {
            return false;
        };
        let Known::Exactly(divisor) = self.operand(site, 1).known else {
            return false;
        };
        divisor.unsigned_abs() > LARGEST_TRIED
            && !divisor.unsigned_abs().is_power_of_two()
            && self.operand(site, 0).origins & ARGUMENT != 0
    }

    /// Logs the outcome of a test, if it is decided.
    fn log_outcome(&mut self, site: Site, result: &Value) {
        let operands = &site.instruction.operands;
        let (outcome, possible) = match (&site.instruction.kind, result.known) {
            (Kind::Compare(..), Known::Exactly(truth)) => (truth as usize, 2),
            // This is how a `bool` is tested.
            (&Kind::Convert { conversion, to, .. }, Known::Exactly(truth))
                if conversion == Conversion::Truncate && to == 1 =>
            {
                (truth as usize, 2)
            }
            (Kind::Switch, _) => {
                let Known::Exactly(value) = self.operand(site, 0).known else {
                    return;
                };
                let case = operands.iter().position(|it| *it == Operand::Int(value));
                (case.unwrap_or(0), operands.len())
            }
            _ => return,
        };

        let id = self.site_id(site);
        let outcomes: &mut Outcomes = self.effects.log.steering.tests.entry(id).or_default();
        outcomes.met.insert(outcome);
        outcomes.possible = possible;
    }

    fn log_large_constants(&mut self, site: Site) {
        let is_on_integers = matches!(
            site.instruction.kind,
            Kind::Compare(..) | Kind::Switch | Kind::Integer { .. }
        );
        if !is_on_integers || self.operands_from(site, 0).origins & ARGUMENT == 0 {
            return;
        }
        for position in 0..site.instruction.operands.len() {
            if let Known::Exactly(value) = self.operand(site, position).known
                && value.unsigned_abs() > LARGEST_TRIED
            {
                let constants = &mut self.effects.log.steering.large_constants;
                constants.insert(value.unsigned_abs());
            }
        }
    }

    fn log_steering(&mut self, site: Site) {
        let place = (site.frame, site.block);
        let is_steered = match site.instruction.kind {
            Kind::Branch | Kind::Switch => {
                if self.branch_influences(site.frame, site.block) & SETTING != 0 {
                    self.effects.log.steering.branches.insert(place);
                }
                false
            }
            Kind::Load(_) => self.depends_on_setting(site, 0),
            Kind::Store(store) => {
                if store.float.is_none()
                    && !self.operand(site, 0).sample
                    && !self.is_standard_frame(site.frame)
                {
                    self.effects.log.steering.variable_stores.insert(place);
                }
                self.depends_on_setting(site, 1)
            }
            Kind::Call if self.depends_on_setting(site, 0) => {
                self.effects.log.steering.chosen_calls.insert(place);
                false
            }
            Kind::Call => return self.log_steered_copy(site),
            _ => false,
        };

        if is_steered {
            let id = self.site_id(site);
            self.effects.log.steering.loads.insert(id);
            self.effects.log.steering.stores.insert(id);
        }
    }

    /// `memcpy(to, from, length)` and `memset(to, byte, length)` are each steered by their pointer and their length.
    fn log_steered_copy(&mut self, site: Site) {
        let Some(callee) = site.instruction.callee() else {
            return;
        };
        let name = &self.program.functions[callee].name;
        if !matches!(self.symbol(callee).model, Some(Model::Copy | Model::Fill)) {
            return;
        }

        let id = self.site_id(site);
        let has_steered_length = self.depends_on_setting(site, if name == "bzero" { 2 } else { 3 });
        if has_steered_length || self.depends_on_setting(site, 1) {
            self.effects.log.steering.stores.insert(id);
        }
        if has_steered_length || self.depends_on_setting(site, 2) {
            self.effects.log.steering.loads.insert(id);
        }
    }

    fn depends_on_setting(&self, site: Site, position: usize) -> bool {
        self.operand(site, position).origins & SETTING != 0
    }
}
