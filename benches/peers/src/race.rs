//! Checks every contestant at each size of a row, and times them side by side.

use crate::adapters::{self, FACC};
use crate::case::Case;
use crate::peers::{PEERS, Peers, RIVALS};
use crate::real::Real;
use crate::rows::Row;
use facc_bench_support::contest::{self, Contestant};
use facc_bench_support::timing::{median, median_ratio};
use std::hint::black_box;

/// A row's sizes take turns this many times, so that a slow spell of the machine does not fall on one of them.
const VISITS: usize = 5;

/// The result at one size. Times are nanoseconds for a call.
pub struct Timing {
    pub points: usize,
    facc: f64,
    /// For each of `PEERS` that is installed, the time of its fastest method.
    peers: [Option<f64>; PEERS.len()],
    /// FACC's speed over the fastest rival's.
    pub ratio: f64,
}

impl Timing {
    /// FACC's time, and then each peer's.
    pub fn columns(&self) -> Vec<Option<f64>> {
        let mut columns = vec![Some(self.facc)];
        columns.extend(self.peers);
        columns
    }
}

/// One size. The first contestant is FACC, and a peer has one for each of its methods.
struct Race<T> {
    case: Case<T>,
    names: Vec<&'static str>,
    contestants: Vec<Contestant<'static>>,
    /// Each contestant's nanoseconds in each round so far.
    times: Vec<Vec<f64>>,
    /// The original's result.
    wanted: Vec<T>,
}

pub fn measure<T: Real>(peers: &Peers, row: &Row, sizes: &[usize]) -> Vec<Timing> {
    let mut races: Vec<Race<T>> = Vec::new();
    for &points in sizes {
        races.push(Race::new(peers, row, points));
    }

    races.iter_mut().for_each(Race::check);
    for _ in 0..VISITS {
        races.iter_mut().for_each(Race::visit);
    }
    races.iter_mut().for_each(Race::check);
    races.iter().map(Race::timing).collect()
}

impl<T: Real> Race<T> {
    fn new(peers: &Peers, row: &Row, points: usize) -> Race<T> {
        let mut case = Case::<T>::new(row.layout, points, row.offset);

        let mut names = vec![FACC];
        let mut contestants = vec![adapters::adapter(&case)];
        for (name, methods) in PEERS.into_iter().zip(peers.contestants(&mut case)) {
            for method in methods {
                names.push(name);
                contestants.push(method);
            }
        }

        Race {
            wanted: case.result(&mut adapters::original(&case)),
            times: vec![Vec::new(); names.len()],
            case,
            names,
            contestants,
        }
    }

    /// Every result must be the original's, but for rounding. The adapter's must not be so to the last bit, as it would
    /// be if it fell back. That shows it without a counter in the calls that are timed.
    fn check(&mut self) {
        let Case { layout, points, .. } = self.case;
        for (name, contestant) in self.names.iter().zip(&mut self.contestants) {
            let subject = format!(
                "{name}, {layout:?} in {} at {points} points,",
                T::PRECISION.name()
            );
            let distance = distance(&self.case.result(contestant), &self.wanted);

            assert!(
                distance <= T::TOLERANCE,
                "{subject} is {distance:.1e} from the original"
            );
            assert!(
                distance > 0.0 || *name != FACC,
                "{subject} was not accelerated"
            );
        }
    }

    fn visit(&mut self) {
        let rounds = ((1 << 24) / self.case.points / self.case.layout.rows(self.case.points))
            .clamp(15, 400)
            / VISITS;
        self.case.reset();

        let times = if self.case.layout.is_in_place() {
            self.time_in_place(rounds)
        } else {
            contest::rounds(rounds, &mut self.contestants)
        };
        for (all, new) in self.times.iter_mut().zip(times) {
            all.extend(new);
        }
    }

    /// Every call refills the input first, and the time for that alone is taken off in each round.
    fn time_in_place(&mut self, rounds: usize) -> Vec<Vec<f64>> {
        let Case {
            signal,
            input,
            points,
            ..
        } = self.case;
        let mut idle: Contestant = black_box(Box::new(|| ()));

        let mut refilled: Vec<Contestant> = Vec::new();
        for contestant in self.contestants.iter_mut().chain([&mut idle]) {
            refilled.push(Box::new(move || {
                // SAFETY: the arrays are apart, and hold that many samples.
                unsafe { black_box(input).copy_from_nonoverlapping(signal, points) };
                contestant();
            }));
        }

        let mut times = contest::rounds(rounds, &mut refilled);
        let refills = times.pop().expect("the idle contestant");
        for own in &mut times {
            for (time, refill) in own.iter_mut().zip(&refills) {
                *time -= refill;
            }
        }
        times
    }

    fn timing(&self) -> Timing {
        let facc = &self.times[0];
        let mut ratio = f64::INFINITY;
        for (name, times) in self.names.iter().zip(&self.times) {
            if PEERS[..RIVALS].contains(name) {
                ratio = ratio.min(median_ratio(times, facc));
            }
        }

        Timing {
            points: self.case.points,
            facc: median(facc.clone()),
            peers: PEERS.map(|peer| self.fastest_of(peer)),
            ratio,
        }
    }

    fn fastest_of(&self, peer: &str) -> Option<f64> {
        let mut medians = Vec::new();
        for (name, times) in self.names.iter().zip(&self.times) {
            if *name == peer {
                medians.push(median(times.clone()));
            }
        }
        medians.into_iter().reduce(f64::min)
    }
}

/// The L2 norm of the difference, relative to that of `wanted`.
fn distance<T: Real>(found: &[T], wanted: &[T]) -> f64 {
    let mut error = 0.0;
    let mut energy = 0.0;
    for (&found, &wanted) in found.iter().zip(wanted) {
        error += (found.into() - wanted.into()).powi(2);
        energy += wanted.into().powi(2);
    }
    (error / energy).sqrt()
}
