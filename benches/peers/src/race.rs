//! Checks every contestant at each size of a row, and times them side by side.

use crate::adapters::{self, FACC};
use crate::case::Case;
use crate::peers::{PEERS, Peers, RIVALS};
use crate::real::{PRECISIONS, Real};
use crate::rows::Row;
use crate::timing::{Contestant, batches, median};
use std::{array::from_fn, hint::black_box};

/// A row's sizes take turns this many times, so that a slow spell of the machine does not fall on one of them.
const VISITS: usize = 5;

pub struct Timing {
    pub points: usize,
    /// Nanoseconds for a call.
    pub facc: f64,
    /// The same for the fastest way of each of `PEERS` that is here.
    pub peers: [Option<f64>; 4],
    /// FACC's speed over the fastest rival's.
    pub ratio: f64,
}

/// One size. The first contestant is FACC.
struct Race<T> {
    case: Case<T>,
    names: Vec<&'static str>,
    contestants: Vec<Contestant<'static>>,
    /// Each contestant's nanoseconds in each round so far.
    times: Vec<Vec<f64>>,
    /// The original's result.
    wanted: Vec<T>,
}

fn distance<T: Real>(found: &[T], wanted: &[T]) -> f64 {
    let error: f64 = found
        .iter()
        .zip(wanted)
        .map(|(a, b)| ((*a).into() - (*b).into()).powi(2))
        .sum();
    (error
        / wanted
            .iter()
            .map(|value| (*value).into().powi(2))
            .sum::<f64>())
    .sqrt()
}

impl<T: Real> Race<T> {
    fn new(peers: &Peers, row: &Row, points: usize) -> Race<T> {
        let mut case = Case::<T>::new(row.layout, points, row.offset);
        let ways = PEERS.into_iter().zip(peers.contestants(&mut case));
        let ways = ways.flat_map(|(name, ways)| ways.into_iter().map(move |way| (name, way)));
        let (names, contestants): (Vec<_>, _) = [(FACC, adapters::adapter(&case))]
            .into_iter()
            .chain(ways)
            .unzip();
        let wanted = case.result(&mut adapters::original(&case));
        Race {
            times: vec![Vec::new(); names.len()],
            case,
            names,
            contestants,
            wanted,
        }
    }

    /// Every result must be the original's, but for rounding. An adapter's must not be so to the last
    /// bit, as it would be if it fell back: that needs no counter in the calls that are timed.
    fn check(&mut self) {
        let Case { layout, points, .. } = self.case;
        for (name, contestant) in self.names.iter().zip(&mut self.contestants) {
            let what = format!(
                "{name}, {layout:?} in {} at {points} points,",
                PRECISIONS[T::INDEX]
            );
            let distance = distance(&self.case.result(contestant), &self.wanted);
            assert!(
                distance <= T::TOLERANCE,
                "{what} is {distance:.1e} from the original"
            );
            assert!(
                distance > 0.0 || *name != FACC,
                "{what} was not accelerated"
            );
        }
    }

    /// In place, every call refills the input first, and the time for that alone is taken off in each round.
    fn visit(&mut self) {
        let Case {
            layout,
            signal,
            input,
            points,
            ..
        } = self.case;
        let rounds = ((1 << 24) / points).clamp(15, 400) / VISITS;
        self.case.reset();
        let (times, refills) =
            if layout.is_in_place() {
                let mut idle: Contestant = black_box(Box::new(|| ()));
                let refilled = self.contestants.iter_mut().chain([&mut idle]).map(
                    |contestant| -> Contestant {
                        Box::new(move || {
                            // SAFETY: the arrays are apart, and hold that many samples.
                            unsafe { black_box(input).copy_from_nonoverlapping(signal, points) };
                            contestant();
                        })
                    },
                );
                let mut times = batches(rounds, &mut refilled.collect::<Vec<_>>());
                let refills = times.pop().expect("the idle contestant");
                (times, refills)
            } else {
                (batches(rounds, &mut self.contestants), vec![0.0; rounds])
            };
        for (all, times) in self.times.iter_mut().zip(times) {
            all.extend(
                times
                    .iter()
                    .zip(&refills)
                    .map(|(time, refill)| time - refill),
            );
        }
    }

    fn timing(&self) -> Timing {
        let of = |wanted: &'static [&str]| {
            self.names
                .iter()
                .zip(&self.times)
                .filter(|(name, _)| wanted.contains(name))
        };
        let ratio = |facc: &[f64]| {
            let over = |rival: &[f64]| {
                median(
                    rival
                        .iter()
                        .zip(facc)
                        .map(|(rival, facc)| rival / facc)
                        .collect(),
                )
            };
            of(&PEERS[..RIVALS])
                .map(|(_, times)| over(times))
                .fold(f64::INFINITY, f64::min)
        };
        let fastest = |peer: usize| {
            of(&PEERS[peer..=peer])
                .map(|(_, times)| median(times.clone()))
                .reduce(f64::min)
        };
        Timing {
            points: self.case.points,
            facc: median(self.times[0].clone()),
            peers: from_fn(fastest),
            ratio: ratio(&self.times[0]),
        }
    }
}

pub fn measure<T: Real>(peers: &Peers, row: &Row, sizes: &[usize]) -> Vec<Timing> {
    let mut races: Vec<Race<T>> = sizes
        .iter()
        .map(|points| Race::new(peers, row, *points))
        .collect();
    races.iter_mut().for_each(Race::check);
    for _ in 0..VISITS {
        races.iter_mut().for_each(Race::visit);
    }
    races.iter_mut().for_each(Race::check);
    races.iter().map(Race::timing).collect()
}
