//! The ways to build a butterfly. Each size takes the one that simplifies to the fewest operations.

use super::simplify::simplify;
use super::{Complex, Graph};
use std::collections::BTreeMap;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};
use std::sync::{Mutex, PoisonError};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Algorithm {
    /// The matrix, folded on its symmetry. For two and odd primes.
    Direct,
    SplitRadix,
    /// With a first radix that is coprime to the rest, so that there are no twiddles.
    PrimeFactor(usize),
    MixedRadix(usize),
    Rader,
}

/// `exp(-2 pi i k / n)`. Roots that are equal but for signs and order come out so, to the last bit.
pub(crate) fn root(k: usize, n: usize) -> (f64, f64) {
    let (quarter, rest) = (4 * (k % n) / n, 4 * (k % n) % n);
    let near = rest.min(n - rest);
    let (sin, cos) = match near {
        _ if 2 * near == n => (FRAC_1_SQRT_2, FRAC_1_SQRT_2),
        _ if 3 * near == n => (0.5, 0.75f64.sqrt()),
        _ => (FRAC_PI_2 * (near as f64 / n as f64)).sin_cos(),
    };
    let (cos, sin) = if near == rest { (cos, sin) } else { (sin, cos) };
    [(cos, -sin), (-sin, -cos), (-cos, sin), (sin, cos)][quarter]
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

fn choices(n: usize) -> Vec<Algorithm> {
    let factors = (2..n).filter(|factor| n.is_multiple_of(*factor));
    let mut all: Vec<Algorithm> = n
        .is_multiple_of(4)
        .then_some(Algorithm::SplitRadix)
        .into_iter()
        .collect();
    all.extend(factors.map(|p| {
        if gcd(p, n / p) == 1 {
            Algorithm::PrimeFactor(p)
        } else {
            Algorithm::MixedRadix(p)
        }
    }));
    if all.is_empty() {
        all.push(Algorithm::Direct);
        all.extend((n > 2).then_some(Algorithm::Rader));
    }
    all
}

/// A butterfly of split numbers, from `x0`, `x1`, … to `y0`, `y1`, …
fn alone(algorithm: Algorithm, n: usize, rotation: usize) -> Graph {
    let mut graph = Graph::default();
    let load = |j: usize| {
        Complex::Split(
            graph.load(format!("x{}", 2 * j)),
            graph.load(format!("x{}", 2 * j + 1)),
        )
    };
    let input: Vec<Complex> = (0..n).map(load).collect();
    let output = build(&mut graph, algorithm, &input, rotation);
    for (index, value) in output.into_iter().flat_map(Complex::parts).enumerate() {
        graph.store(format!("y{index}"), value);
    }
    graph
}

fn operations(algorithm: Algorithm, n: usize) -> usize {
    let graph = simplify(&alone(algorithm, n, 1));
    graph
        .needed()
        .into_iter()
        .filter(|value| !graph.nodes[*value].operands().is_empty())
        .count()
}

/// Rader's constants are computed in double, which is too coarse for a butterfly in double.
fn best(n: usize, is_double: bool) -> Algorithm {
    static KNOWN: Mutex<BTreeMap<(usize, bool), Algorithm>> = Mutex::new(BTreeMap::new());
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let found = known().get(&(n, is_double)).copied();
    found.unwrap_or_else(|| {
        let usable = choices(n)
            .into_iter()
            .filter(|algorithm| !is_double || *algorithm != Algorithm::Rader);
        let best = usable
            .min_by_key(|algorithm| operations(*algorithm, n))
            .unwrap_or(Algorithm::Direct);
        *known().entry((n, is_double)).or_insert(best)
    })
}

/// The DFT whose root is `root(rotation, n)`. One is forward, and `n - 1` is backward.
pub(crate) fn dft(graph: &mut Graph, x: &[Complex], rotation: usize) -> Vec<Complex> {
    if x.len() == 1 {
        x.to_vec()
    } else {
        build(graph, best(x.len(), graph.is_double), x, rotation % x.len())
    }
}

fn build(graph: &mut Graph, algorithm: Algorithm, x: &[Complex], rotation: usize) -> Vec<Complex> {
    match algorithm {
        Algorithm::Direct if x.len() == 2 => vec![graph.add(x[0], x[1]), graph.sub(x[0], x[1])],
        Algorithm::Direct => direct(graph, x, rotation),
        Algorithm::SplitRadix => split_radix(graph, x, rotation),
        Algorithm::PrimeFactor(p) => prime_factor(graph, x, rotation, p),
        Algorithm::MixedRadix(p) => mixed_radix(graph, x, rotation, p),
        Algorithm::Rader => rader(graph, x, rotation),
    }
}

fn every(x: &[Complex], first: usize, step: usize) -> Vec<Complex> {
    (0..x.len() / step)
        .map(|j| x[(first + j * step) % x.len()])
        .collect()
}

fn direct(graph: &mut Graph, x: &[Complex], rotation: usize) -> Vec<Complex> {
    let (n, mut y) = (x.len(), x.to_vec());
    let folded: Vec<_> = (1..=n / 2)
        .map(|j| (graph.add(x[j], x[n - j]), graph.sub(x[j], x[n - j])))
        .collect();
    y[0] = folded
        .iter()
        .fold(x[0], |total, (sum, _)| graph.add(total, *sum));
    for k in 1..=n / 2 {
        let (mut even, mut odd) = (x[0], graph.scale(x[0], 0.0));
        for (j, (sum, difference)) in (1..).zip(&folded) {
            let (cos, sin) = root(rotation * j * k, n);
            let terms = (graph.scale(*sum, cos), graph.scale(*difference, sin));
            (even, odd) = (graph.add(even, terms.0), graph.add(odd, terms.1));
        }
        let odd = graph.times_i(odd);
        (y[k], y[n - k]) = (graph.add(even, odd), graph.sub(even, odd));
    }
    y
}

/// The conjugate-pair form, whose two twiddles share their constants.
fn split_radix(graph: &mut Graph, x: &[Complex], rotation: usize) -> Vec<Complex> {
    let (n, mut y) = (x.len(), x.to_vec());
    let [even, above, below] = [(0, 2), (1, 4), (n - 1, 4)]
        .map(|(first, step)| dft(graph, &every(x, first, step), rotation));
    for k in 0..n / 4 {
        let a = graph.times_constant(above[k], root(rotation * k, n));
        let b = graph.times_constant(below[k], root(rotation * (n - k), n));
        let (sum, difference) = (graph.add(a, b), graph.sub(a, b));
        for (k, odd) in [
            (k, sum),
            (
                k + n / 4,
                graph.times_constant(difference, root(rotation, 4)),
            ),
        ] {
            (y[k], y[k + n / 2]) = (graph.add(even[k], odd), graph.sub(even[k], odd));
        }
    }
    y
}

/// Input and output share one index map, which rotates the root of each factor by the other factor.
fn prime_factor(graph: &mut Graph, x: &[Complex], rotation: usize, p: usize) -> Vec<Complex> {
    let (n, mut y) = (x.len(), x.to_vec());
    for (length, step) in [(p, n / p), (n / p, p)] {
        for first in (0..n).step_by(length) {
            for (k, bin) in dft(graph, &every(&y, first, step), rotation * step)
                .into_iter()
                .enumerate()
            {
                y[(first + k * step) % n] = bin;
            }
        }
    }
    y
}

fn mixed_radix(graph: &mut Graph, x: &[Complex], rotation: usize, p: usize) -> Vec<Complex> {
    let (n, mut y) = (x.len(), x.to_vec());
    let parts: Vec<Vec<Complex>> = (0..n / p)
        .map(|first| dft(graph, &every(x, first, n / p), rotation))
        .collect();
    for k in 0..p {
        let twiddled = parts
            .iter()
            .enumerate()
            .map(|(j, part)| graph.times_constant(part[k], root(rotation * j * k, n)));
        let twiddled: Vec<Complex> = twiddled.collect();
        for (q, bin) in dft(graph, &twiddled, rotation).into_iter().enumerate() {
            y[k + p * q] = bin;
        }
    }
    y
}

/// In the order of a generator's powers, the bins other than zero are a cyclic convolution.
fn rader(graph: &mut Graph, x: &[Complex], rotation: usize) -> Vec<Complex> {
    let (n, m, mut y) = (x.len(), x.len() - 1, x.to_vec());
    let powers_of =
        |base: usize| std::iter::successors(Some(1), move |power| Some(power * base % n)).take(m);
    let generator = (2..n)
        .find(|base| powers_of(*base).skip(1).all(|power| power != 1))
        .unwrap_or(1);
    let powers: Vec<usize> = powers_of(generator).collect();
    let mut bins = dft(
        graph,
        &(0..m).map(|j| x[powers[(m - j) % m]]).collect::<Vec<_>>(),
        1,
    );
    y[0] = graph.add(x[0], bins[0]);
    for (k, bin) in bins.iter_mut().enumerate() {
        let terms = powers
            .iter()
            .enumerate()
            .map(|(j, power)| (root(rotation * power, n), root(j * k, m)));
        let (re, im) = terms.fold((0.0, 0.0), |(re, im), ((a, b), (c, d))| {
            (re + a * c - b * d, im + a * d + b * c)
        });
        *bin = graph.times_constant(
            *bin,
            if k == 0 {
                (-1.0 / m as f64, 0.0)
            } else {
                (re / m as f64, im / m as f64)
            },
        );
    }
    bins[0] = graph.add(bins[0], x[0]);
    for (power, bin) in powers.into_iter().zip(dft(graph, &bins, m - 1)) {
        y[power] = bin;
    }
    y
}

#[cfg(test)]
mod tests {
    use super::super::evaluate::evaluate;
    use super::*;

    #[test]
    fn every_algorithm_gives_the_rotated_dft_before_and_after_it_is_simplified() {
        let sample = |index: usize| ((index * index * 37 + 11) % 101) as f64 / 50.0 - 1.0;
        for n in (2..=20).chain([25, 30, 32, 37]) {
            let rotations = (1..n)
                .filter(|rotation| gcd(*rotation, n) == 1 && (*rotation < 6 || *rotation == n - 1));
            for (algorithm, rotation) in
                rotations.flat_map(|r| choices(n).into_iter().map(move |choice| (choice, r)))
            {
                let plain = alone(algorithm, n, rotation);
                for graph in [simplify(&plain), plain] {
                    let got = evaluate(&graph, 1, |name| vec![sample(name[1..].parse().unwrap())]);
                    for index in 0..2 * n {
                        let term = |j: usize| {
                            let angle = -std::f64::consts::TAU
                                * (rotation * j * (index / 2) % n) as f64
                                / n as f64;
                            let angle = angle - (index % 2) as f64 * FRAC_PI_2;
                            sample(2 * j) * angle.cos() - sample(2 * j + 1) * angle.sin()
                        };
                        let error = got[&format!("y{index}")][0] - (0..n).map(term).sum::<f64>();
                        assert!(
                            error.abs() < 1e-13,
                            "{algorithm:?} of {n}, rotated by {rotation}"
                        );
                    }
                }
            }
        }
    }

    /// Linzer and Feig's counts for powers of two, where a fused multiply-add is one operation.
    #[test]
    fn butterflies_take_the_fewest_known_operations() {
        assert_eq!(
            [2, 3, 4, 8, 16, 32].map(|n| operations(best(n, false), n)),
            [4, 12, 16, 52, 144, 372]
        );
        assert!(matches!(best(15, false), Algorithm::PrimeFactor(_)));
        assert_eq!(
            [false, true].map(|is_double| best(37, is_double)),
            [Algorithm::Rader, Algorithm::Direct]
        );
    }
}
