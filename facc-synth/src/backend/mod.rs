//! Divides a function's sizes among the target's engine, its software and the original.

mod cost;
mod engine;
pub(crate) mod plan;

pub(crate) use engine::{Arithmetic, Way, level};

use crate::spec::Spec;
use engine::Terms;
use facc_core::hint::Claim;
use facc_core::request::Request;

/// What runs the calls of one spec.
#[derive(Clone, Debug)]
pub(crate) struct Share {
    pub ways: Vec<Way>,
    /// Why there are none.
    pub no_engine: Option<&'static str>,
    /// Whether software takes what the engine does not.
    pub has_software: bool,
}

/// The spec less the sizes that nothing would run faster, or why none is left. `whole` tells whether integers may go
/// into an engine as they are.
pub(crate) fn divide(
    request: &Request,
    function: &str,
    spec: Spec,
    whole: bool,
) -> Result<(Spec, Share), &'static str> {
    let target = &request.target;
    let gains = |points: usize| {
        target.has_software
            && (!target.is_small
                || cost::software(target, &spec, points) < cost::original(target, &spec, points))
    };
    // Its other sizes may be given to software too, when the engine is busy.
    let has_software = spec
        .domain
        .sizes
        .iter()
        .rfind(|points| points.is_power_of_two())
        .or(spec.domain.sizes.last());
    let has_software = has_software.is_some_and(|points| gains(*points));
    let ways = target.engine.as_ref().map(|engine| {
        let description = &engine.description;
        let memory = if target.is_bare {
            request.config.engine_memory.unwrap_or(description.memory)
        } else {
            usize::MAX
        };
        let hints = request
            .hints
            .iter()
            .filter(|hint| hint.function == function);
        let headroom = hints
            .filter_map(|hint| {
                if let Claim::Headroom(bits) = hint.claim {
                    Some(bits)
                } else {
                    None
                }
            })
            .min();
        let otherwise = |points: usize| {
            let software = if has_software {
                cost::software(target, &spec, points)
            } else {
                f64::INFINITY
            };
            software.min(cost::original(target, &spec, points))
        };
        engine::ways(
            &Terms {
                description,
                otherwise: &otherwise,
                memory,
                headroom,
                whole,
            },
            &spec,
        )
    });
    let no_engine = ways.as_ref().and_then(|ways| ways.as_ref().err().copied());
    let ways = ways.and_then(Result::ok).unwrap_or_default();
    let is_run = |points: usize| {
        has_software && gains(points) || ways.iter().any(|way| way.points == points)
    };
    let left = spec
        .domain
        .sizes
        .iter()
        .filter(|points| !is_run(**points))
        .map(|points| spec.interface.length(*points));
    let rest = spec
        .without(&left.collect())
        .ok_or(no_engine.unwrap_or("it is as fast as the back end on this core"))?;
    Ok((
        rest,
        Share {
            ways,
            no_engine,
            has_software,
        },
    ))
}
