//! Chooses which loop goes into the lanes of a vector.
//!
//! Costs are rough cycles for one vector of terms. They only rank the choices for one nest and for the nests around it.

use super::lanes::{self, Layout, Pack};
use super::limits::Limits;
use super::{Job, Kernel, Piece, Store, Variant, interior, values};
use crate::Refusal;
use crate::expression::{Arithmetic, Graph, Id, Op, Type};

/// The length that is assumed for a loop whose count only a call can tell.
const USUAL_COUNT: f64 = 32.0;
const USUAL_WIDTH: f64 = 8.0;
const OPERATIONS_FOR_A_FETCH: usize = 12;
const GUARD_COST: f64 = 40.0;

const TOO_FAR_APART: Refusal = "its terms lie too far apart in memory to gain";
const TOO_SHORT: Refusal = "it is too short to gain";

struct Choice {
    kernel: Kernel,
    cost: f64,
    limits: Limits,
}

/// What some stores take in one kernel.
struct Rating {
    cost: f64,
    limits: Limits,
}

/// The variant for a job, as yet without its guard.
pub(super) fn choose(
    graph: &mut Graph,
    job: &Job,
    reorders: bool,
    is_ahead: bool,
) -> Result<Variant, Refusal> {
    if job.counters.len() > 4 {
        return Err("its outputs have too many dimensions");
    }

    let mut refusal = crate::LONE_SUM;
    let mut best: Option<Choice> = along(graph, job, reorders);
    let is_vectorised = best
        .as_ref()
        .is_some_and(|it| matches!(it.kernel, Kernel::Wider));
    for lanes in job.counters.iter().rev() {
        match across(graph, job, *lanes) {
            Ok(choice) if best.as_ref().is_none_or(|it| choice.cost < it.cost) => {
                best = Some(choice)
            }
            Ok(_) => {}
            Err(why) => refusal = why,
        }
    }
    let mut best = best.ok_or(refusal)?;
    if is_vectorised && matches!(best.kernel, Kernel::Across { .. }) {
        best.limits.raise(Limits::AGAINST_VECTORS);
    }

    let stores = match &best.kernel {
        Kernel::Across { pieces, .. } if pieces.len() == 1 => &pieces[0].stores,
        _ => &job.stores,
    };
    let (pays, work) = best
        .limits
        .conditions(graph, job, &values(stores), &best.kernel, is_ahead)
        .ok_or("the length of its sums has no bound")?;
    if pays.iter().any(|it| graph.is_false(*it)) {
        return Err(TOO_SHORT);
    }

    let outputs: f64 = job
        .counters
        .iter()
        .map(|it| usual_count(graph, *it))
        .product();
    let terms = usual_terms(graph, &values(stores));
    let by_hooks = if is_ahead {
        USUAL_WIDTH * 8.0 / terms
    } else {
        0.0
    };
    Ok(Variant {
        guard: Vec::new(),
        pays,
        job: job.clone(),
        lane_bytes: lane_bytes(graph, job),
        cost: best.cost + by_hooks + GUARD_COST * USUAL_WIDTH / (outputs * terms),
        kernel: best.kernel,
        work,
    })
}

fn usual_count(graph: &Graph, counter: Id) -> f64 {
    match graph.range(graph.count_of(counter)) {
        (_, most @ 1..=64) => most as f64,
        _ => USUAL_COUNT,
    }
}

fn usual_terms(graph: &Graph, roots: &[Id]) -> f64 {
    let mut total = 0.0;
    for fold in lanes::folds(graph, roots) {
        let inner = lanes::inner_folds(graph, fold);
        let each = if inner.is_empty() {
            1.0
        } else {
            usual_terms(graph, &inner)
        };
        total += usual_count(graph, graph.operand(fold, 0)) * each;
    }
    total
}

fn lane_bytes(graph: &Graph, job: &Job) -> i64 {
    let mut widest = 4;
    for id in graph.below(&values(&job.stores)) {
        if *graph.op(id) == Op::Fold {
            let mut types = graph.below(&[graph.operand(id, 2)]);
            types.retain(|it| {
                matches!(graph.op(*it), Op::Binary(_)) && graph.traits(*it).partials != 0
            });
            widest = types
                .iter()
                .map(|it| graph.bytes(graph.ty(*it)))
                .fold(widest, i64::max);
        }
    }
    widest
}

/// The kernel that takes neighbouring terms at once, if their order may change.
fn along(graph: &mut Graph, job: &Job, reorders: bool) -> Option<Choice> {
    let folds = lanes::innermost_folds(graph, &values(&job.stores));
    let are_integers = folds.iter().all(|it| matches!(graph.ty(*it), Type::Int(_)));
    if folds.is_empty() || !(are_integers || reorders) {
        return None;
    }

    let (mut most_loads, mut most_fetched) = (0, 0);
    for fold in &folds {
        let counter = graph.operand(*fold, 0);
        let sharing = folds.iter().filter(|it| graph.operand(**it, 0) == counter);
        let steps: Vec<Id> = sharing.map(|it| graph.operand(*it, 2)).collect();
        let nodes = lanes::vectors(graph, &steps, counter);
        let is_product = |it: &Id| {
            matches!(
                graph.op(*it),
                Op::Binary(Arithmetic::Multiply) | Op::Magnitude
            )
        };
        let is_sum = steps.iter().all(|it| lanes::is_additive(graph, *it))
            && lanes::check(graph, &steps, counter).is_ok()
            && !nodes.iter().any(|it| *graph.op(*it) == Op::Fold);
        let has_own_type = are_integers || matches!(graph.ty(*fold), Type::Float(_));
        if !(is_sum && has_own_type) || are_integers && !nodes.iter().any(is_product) {
            return None;
        }

        // Numbers that are fetched lane by lane pay only among much arithmetic.
        let fetched = fetched_by_lane(graph, &steps, counter, are_integers);
        if fetched > 0 && (are_integers || nodes.len() < OPERATIONS_FOR_A_FETCH * fetched) {
            return None;
        }
        let loads = nodes.iter().filter(|it| graph.is_load(**it)).count();
        most_loads = most_loads.max(loads.div_ceil(steps.len()));
        most_fetched = most_fetched.max(fetched);
    }

    let count = usual_count(graph, graph.operand(folds[0], 0));
    let limits = match (are_integers, most_fetched) {
        (true, _) => Limits::WIDER,
        (false, 0) => Limits::ALONG,
        (false, _) => Limits::FETCHED,
    };
    let is_long =
        graph.range(graph.count_of(graph.operand(folds[0], 0))).1 >= i128::from(limits.terms);
    (most_loads > 0 && is_long).then_some(Choice {
        kernel: if are_integers {
            Kernel::Wider
        } else {
            Kernel::Along
        },
        cost: 0.5 + 0.5 * most_loads as f64 + 6.0 * most_fetched as f64 + 4.0 * USUAL_WIDTH / count,
        limits,
    })
}

/// How many vectors of some terms must be put together from single numbers, or from pairs if `only_plain` is false.
fn fetched_by_lane(graph: &mut Graph, steps: &[Id], counter: Id, only_plain: bool) -> usize {
    let pairs = if only_plain {
        Vec::new()
    } else {
        lanes::pairs(graph, steps, counter)
    };
    let mut count = 0;
    for id in lanes::vectors(graph, steps, counter) {
        let first = graph.operands(id).first().copied().unwrap_or(id);
        let is_fetched = match pairs.iter().find(|it| it.contains(&id)) {
            Some(pair) => {
                id == pair[0]
                    && lanes::layout(graph, first, Type::Int(64), counter) == Layout::Scattered
            }
            None if graph.is_load(id) => {
                lanes::layout(graph, first, graph.ty(id), counter) == Layout::Scattered
            }
            None if *graph.op(id) == Op::Wrap && !only_plain => {
                graph.stride(first, counter).is_none()
            }
            None => lanes::is_lane_by_lane(graph, id),
        };
        count += usize::from(is_fetched);
    }
    count
}

/// The kernel with neighbouring values of this counter in its lanes.
fn across(graph: &mut Graph, job: &Job, lanes: Id) -> Result<Choice, Refusal> {
    let number = graph.loop_of(lanes);
    if job
        .counters
        .iter()
        .any(|it| graph.varies_with(graph.count_of(*it), number))
    {
        return Err("its outputs form no rectangle");
    }
    if graph.range(graph.count_of(lanes)).1 < i128::from(Limits::SIDE_BY_SIDE.outputs) {
        return Err(TOO_SHORT);
    }

    let mut refusal = "its terms do not lie evenly spaced in memory";
    let mut rated = Vec::new();
    for piece in interior::pieces(graph, &job.stores, &job.counters, lanes) {
        match rate(graph, &piece.stores, lanes, None) {
            Ok(rating) => rated.push((rating, piece)),
            Err(why) => refusal = why,
        }
    }
    rated.sort_by(|a, b| a.0.cost.total_cmp(&b.0.cost));
    let least_cost = rated.first().map_or(0.0, |it| it.0.cost);

    // A convolution has two interiors, of which a call has one: it depends on which of its two arrays is longer.
    let equal = rated
        .into_iter()
        .take(2)
        .filter(|it| it.0.cost <= least_cost * 1.01);
    let (ratings, mut pieces): (Vec<Rating>, Vec<Piece>) = equal.unzip();
    let mut best = ratings.into_iter().next();
    if pieces.is_empty() {
        pieces.push(interior::all_outputs(graph, &job.stores, lanes));
    }

    let mut rows = None;
    for counter in job.counters.iter().filter(|it| **it != lanes) {
        if pieces[0].stores == job.stores
            && can_be_rows(graph, job, lanes, *counter)
            && let Ok(tiled) = rate(graph, &job.stores, lanes, Some(*counter))
            && best.as_ref().is_none_or(|it| tiled.cost < it.cost)
        {
            (best, rows) = (Some(tiled), Some(*counter));
        }
    }

    // A vector that its outputs do not fill is wasted.
    let waste = (USUAL_WIDTH * 2.0 / usual_count(graph, lanes)).max(1.0);
    let best = best.ok_or(refusal)?;
    Ok(Choice {
        kernel: Kernel::Across {
            lanes,
            rows,
            pieces,
        },
        cost: best.cost * waste,
        limits: best.limits,
    })
}

/// Whether all the outputs of a tile have the same terms. A term that may be skipped is better tested once for a long row.
fn can_be_rows(graph: &Graph, job: &Job, lanes: Id, rows: Id) -> bool {
    let of_tile = graph.traits(rows).loops | graph.traits(lanes).loops;
    graph
        .below(&job.expressions())
        .into_iter()
        .all(|id| match graph.op(id) {
            Op::Counter(_) => graph.traits(graph.count_of(id)).loops & of_tile == 0,
            Op::Select => {
                graph.traits(id).partials == 0
                    || lanes::is_vector(graph, graph.operand(id, 0), lanes)
            }
            _ => true,
        })
}

fn rate(
    graph: &mut Graph,
    stores: &[Store],
    lanes: Id,
    rows: Option<Id>,
) -> Result<Rating, Refusal> {
    let roots = values(stores);
    check_sums(graph, &roots, lanes)?;

    let folds = lanes::innermost_folds(graph, &roots);
    let (mut cost, mut limits, mut has_loads) = (0.0, Limits::SIDE_BY_SIDE, false);
    let mut counters: Vec<Id> = folds.iter().map(|it| graph.operand(*it, 0)).collect();
    counters.dedup();
    for counter in counters {
        let sharing: Vec<Id> = folds
            .iter()
            .copied()
            .filter(|it| graph.operand(*it, 0) == counter)
            .collect();
        let steps: Vec<Id> = sharing.iter().map(|it| graph.operand(*it, 2)).collect();
        let packs = lanes::packs(graph, &sharing, lanes)?;
        cost += 0.5 * sharing.len() as f64;
        if lanes::is_vector(graph, graph.count_of(counter), lanes) {
            cost += 1.0;
            limits.raise(Limits::RAGGED);
        }

        let mut packed = Vec::new();
        for id in lanes::vectors(graph, &steps, lanes) {
            if lanes::is_lane_by_lane(graph, id) {
                return Err("its terms are computed from their position");
            }
            if !graph.is_load(id) {
                continue;
            }

            let is_shared = rows.is_some_and(|rows| !graph.varies_with(id, graph.loop_of(rows)));
            let own = match packs.iter().find(|it| it.loads.contains(&id)) {
                None => 0.5,
                Some(_) if rows.is_some() && !is_shared => {
                    return Err("its rows have nothing in common");
                }
                Some(pack) if pack.is_transposed(graph) => 2.0,
                Some(_) if is_shared => 6.0,
                Some(pack) => {
                    limits
                        .strides
                        .push(can_be_copied(graph, id, pack, lanes).ok_or(TOO_FAR_APART)?);
                    limits.raise(Limits::COPIED);
                    3.0
                }
            };
            if own > 1.0 && is_shared {
                limits.raise(Limits::PACKED_FOR_ROWS);
            } else if own > 1.0 {
                packed.push(graph.bytes(graph.ty(id)).max(4));
            }
            // A tile's rows share a load, and all the rows share its packing.
            cost += match rows.filter(|_| is_shared) {
                Some(rows) => 0.5 / 6.0 + (own - 0.5) / usual_count(graph, rows),
                None => own,
            };
            has_loads = true;
        }
        // The compiler keeps a few outputs in registers, and their sums then overlap.
        if !packed.is_empty() && graph.range(graph.count_of(lanes)).1 < 16 {
            return Err(TOO_SHORT);
        }
        let [numbers, bytes] =
            [packed.len() as i64, packed.iter().sum()].map(|it| it / sharing.len() as i64);
        limits.raise(Limits::packed(numbers, bytes).ok_or(TOO_FAR_APART)?);
    }
    cost /= folds.len() as f64;
    if !has_loads {
        return Err("all its outputs have the same terms");
    }
    if cost > 6.0 {
        return Err(TOO_FAR_APART);
    }

    let mut for_each_output = 2.0;
    for store in stores {
        if lanes::layout(graph, store.address, graph.ty(store.value), lanes) != Layout::Forwards {
            for_each_output += USUAL_WIDTH;
        }
    }
    Ok(Rating {
        cost: cost + for_each_output / usual_terms(graph, &roots),
        limits,
    })
}

/// The condition on which the runtime packs a load in whole pieces. Number by number it would be as slow as the original.
fn can_be_copied(graph: &mut Graph, load: Id, pack: &Pack, lanes: Id) -> Option<Id> {
    let bytes = graph.bytes(graph.ty(load));
    let mut differences = vec![graph.offset(pack.step, -bytes)];
    if let Some(stride) = graph.stride(graph.operand(load, 0), lanes) {
        differences.extend([
            graph.minus(stride, pack.step),
            graph.plus(stride, pack.step),
        ]);
        differences.extend((bytes >= 4).then(|| graph.offset(stride, -bytes)));
    }

    let mut any = graph.truth(false);
    for difference in differences {
        if graph.is_invariant(difference) {
            let is_equal = graph.is_zero(difference);
            any = graph.or(any, is_equal);
        }
    }
    (!graph.is_false(any)).then_some(any)
}

/// Fails unless vectors can compute these expressions, with their sums.
fn check_sums(graph: &mut Graph, roots: &[Id], lanes: Id) -> Result<(), Refusal> {
    lanes::check(graph, roots, lanes)?;
    let folds = lanes::folds(graph, roots);
    if folds.is_empty() {
        return Ok(());
    }

    for fold in folds {
        let [counter, start, step] = [0, 1, 2].map(|at| graph.operand(fold, at));
        let count = graph.traits(graph.count_of(counter));
        let is_ragged = count.loops & graph.traits(lanes).loops != 0;
        let uses_outer_sum = graph.traits(step).partials & !graph.traits(counter).loops != 0;
        let has_inner_sums = !lanes::inner_folds(graph, fold).is_empty();
        let is_number = matches!(graph.ty(fold), Type::Int(_) | Type::Float(_));
        let needs_other_sum = uses_outer_sum || graph.traits(step).has_fold && !has_inner_sums;
        if count.has_fold || count.partials != 0 || is_ragged && needs_other_sum || !is_number {
            return Err("what it reads or computes depends on the samples");
        }
        lanes::check(graph, &[start], lanes)?;
        check_sums(graph, &[step], lanes)?;
    }
    Ok(())
}
