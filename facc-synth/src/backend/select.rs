//! The selector, which weighs the back ends' offers against each other and against the original.

use super::cpu::Cpu;
use super::device::Device;
use super::{Backend, EngineCall, Method, Offer, Task, original};
use crate::spec::Spec;
use facc_core::target::Target;
use std::collections::BTreeSet;

const NO_CALL: &str = "the engine has no call of its sizes, type and precision";
const NO_GAIN: &str =
    "the engine would not gain at its sizes, or would need more memory than it may take";
const COARSER: &str = "the engine's last bits are further from the true DFT than the original's";
const AS_FAST: &str = "it is as fast as the back end on this core";

/// What runs the calls of one spec.
#[derive(Clone, Debug)]
pub(crate) struct Share {
    /// One for each mode and size that the engine takes.
    pub engine_calls: Vec<EngineCall>,
    /// Why an engine that the target has takes none.
    pub no_engine: Option<&'static str>,
    /// Whether software takes what the engine does not.
    pub has_software: bool,
}

/// The back ends that a target has.
pub(super) struct Selector<'t> {
    pub target: &'t Target,
    pub device: Option<Device<'t>>,
    /// The most bytes that may be set aside for an engine.
    pub memory: usize,
}

impl Selector<'_> {
    /// The spec less the sizes that nothing would run faster, or why none is left.
    pub fn divide(&self, spec: &Spec) -> Result<(Spec, Share), &'static str> {
        let mut share = Share {
            engine_calls: Vec::new(),
            no_engine: None,
            has_software: self.is_software_worth_linking(spec),
        };
        if let Some(device) = &self.device {
            match self.engine_calls(device, spec, share.has_software) {
                Ok(calls) => share.engine_calls = calls,
                Err(why) => share.no_engine = Some(why),
            }
        }

        let mut left_to_original = BTreeSet::new();
        for &points in &spec.domain.sizes {
            let by_software = share.has_software && self.software_gains(spec, points);
            let by_engine = share.engine_calls.iter().any(|call| call.points == points);
            if !by_software && !by_engine {
                left_to_original.insert(spec.interface.length(points));
            }
        }

        match spec.without(&left_to_original) {
            Some(rest) => Ok((rest, share)),
            None => Err(share.no_engine.unwrap_or(AS_FAST)),
        }
    }

    fn cpu(&self) -> Cpu<'_> {
        Cpu {
            target: self.target,
        }
    }

    /// Software is judged by the largest power of two. If it is linked, it may get the other sizes too
    /// while the engine is busy.
    fn is_software_worth_linking(&self, spec: &Spec) -> bool {
        let sizes = &spec.domain.sizes;
        let largest_power = sizes.iter().rfind(|points| points.is_power_of_two());
        match largest_power.or(sizes.last()) {
            Some(points) => self.software_gains(spec, *points),
            None => false,
        }
    }

    fn software_gains(&self, spec: &Spec, points: usize) -> bool {
        if !self.target.has_software {
            return false;
        }
        // On a core with vectors, inference has kept only the sizes for which `cpu::gains` holds.
        if !self.target.is_small {
            return true;
        }

        let task = Task {
            spec,
            mode: 0,
            points,
        };
        let offers = self.cpu().offers(task).unwrap_or_default();
        self.best(task, offers).is_some()
    }

    /// The cheapest offer that is accurate enough, fits, and beats the original. The first wins a tie.
    fn best(&self, task: Task, offers: Vec<Offer>) -> Option<Offer> {
        let mut least = original::instructions(self.target, task);
        let mut best = None;
        for offer in offers {
            if is_accurate(&offer, task) && offer.bytes <= self.memory && offer.instructions < least
            {
                least = offer.instructions;
                best = Some(offer);
            }
        }
        best
    }

    /// The engine's call for each task that it does best, or else why there is none.
    fn engine_calls(
        &self,
        device: &Device,
        spec: &Spec,
        has_software: bool,
    ) -> Result<Vec<EngineCall>, &'static str> {
        let mut calls = Vec::new();
        let mut could_do_any = false;
        for &points in &spec.domain.sizes {
            for mode in 0..spec.modes.len() {
                let task = Task { spec, mode, points };
                let mut offers = Vec::new();
                if has_software {
                    offers = self.cpu().offers(task)?;
                }
                for offer in device.offers(task)? {
                    could_do_any |= is_accurate(&offer, task);
                    offers.push(offer);
                }

                if let Some(offer) = self.best(task, offers)
                    && let Method::Engine(call) = offer.method
                {
                    calls.push(call);
                }
            }
        }

        if !calls.is_empty() {
            Ok(calls)
        } else if !device.takes_integers {
            Err(COARSER)
        } else if could_do_any {
            Err(NO_GAIN)
        } else {
            Err(NO_CALL)
        }
    }
}

fn is_accurate(offer: &Offer, task: Task) -> bool {
    offer.error <= task.spec.domain.tolerance.at(task.points)
}
