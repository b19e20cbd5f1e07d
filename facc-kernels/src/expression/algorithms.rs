//! The algorithms that build a butterfly, which is a small DFT as straight-line code.
//!
//! Each size takes the algorithm that simplifies to the fewest operations. They all compute a *rotated* DFT, whose root
//! of unity is the forward one to the power `rotation`, because the prime-factor algorithm needs that of its parts.

use super::simplify::simplify;
use super::{Complex, Graph};
use std::collections::BTreeMap;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};
use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Algorithm {
    /// The product with the matrix, folded on its symmetry. It serves two and the odd primes.
    Direct,
    SplitRadix,
    /// Has a first radix that is coprime to the rest, so that there are no twiddles.
    PrimeFactor(usize),
    MixedRadix(usize),
    Rader,
}

/// The DFT whose root is `root(rotation, n)`. A rotation of one is forward, and one of `n - 1` is backward.
pub(crate) fn dft(graph: &mut Graph, x: &[Complex], rotation: usize) -> Vec<Complex> {
    let n = x.len();
    if n == 1 {
        return x.to_vec();
    }
    build(graph, best_algorithm(n, graph.is_double), x, rotation % n)
}

/// The real and imaginary parts of `exp(-2 pi i k / n)`.
///
/// The angle is reduced to the first octant, so roots that are equal but for signs and order come out so, to the last bit.
pub(crate) fn root(k: usize, n: usize) -> (f64, f64) {
    let quadrant = 4 * (k % n) / n;
    let angle = 4 * (k % n) % n;
    let reduced = angle.min(n - angle);

    let (sin, cos) = if 2 * reduced == n {
        (FRAC_1_SQRT_2, FRAC_1_SQRT_2)
    } else if 3 * reduced == n {
        (0.5, 0.75f64.sqrt())
    } else {
        (FRAC_PI_2 * (reduced as f64 / n as f64)).sin_cos()
    };
    let (cos, sin) = if reduced == angle {
        (cos, sin)
    } else {
        (sin, cos)
    };

    match quadrant {
        0 => (cos, -sin),
        1 => (-sin, -cos),
        2 => (-cos, sin),
        _ => (sin, cos),
    }
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The algorithms that apply to a size. Among equally good ones the first is taken.
fn algorithms_for(n: usize) -> Vec<Algorithm> {
    let mut algorithms = Vec::new();
    if n % 4 == 0 {
        algorithms.push(Algorithm::SplitRadix);
    }
    for factor in 2..n {
        if n % factor != 0 {
            continue;
        }
        if gcd(factor, n / factor) == 1 {
            algorithms.push(Algorithm::PrimeFactor(factor));
        } else {
            algorithms.push(Algorithm::MixedRadix(factor));
        }
    }

    if algorithms.is_empty() {
        algorithms.push(Algorithm::Direct);
        if n > 2 {
            algorithms.push(Algorithm::Rader);
        }
    }
    algorithms
}

/// The best algorithms that have been found so far, by size and by whether they are for double precision.
fn known_best() -> MutexGuard<'static, BTreeMap<(usize, bool), Algorithm>> {
    static KNOWN: Mutex<BTreeMap<(usize, bool), Algorithm>> = Mutex::new(BTreeMap::new());
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn best_algorithm(n: usize, is_double: bool) -> Algorithm {
    if let Some(&known) = known_best().get(&(n, is_double)) {
        return known;
    }

    let mut algorithms = algorithms_for(n);
    if is_double {
        // Rader's constants are computed in double, which is too coarse for a butterfly in double.
        algorithms.retain(|algorithm| *algorithm != Algorithm::Rader);
    }

    // The lock is not held meanwhile, since counting the operations asks for the best algorithms of smaller sizes.
    let best = algorithms
        .into_iter()
        .min_by_key(|algorithm| count_operations(*algorithm, n))
        .unwrap_or(Algorithm::Direct);
    known_best().insert((n, is_double), best);
    best
}

fn count_operations(algorithm: Algorithm, n: usize) -> usize {
    let graph = simplify(&bare_butterfly(algorithm, n, 1));
    graph
        .needed()
        .into_iter()
        .filter(|value| !graph.nodes[*value].operands().is_empty())
        .count()
}

/// A graph of just one butterfly of split numbers, from `x0`, `x1`, … to `y0`, `y1`, …
fn bare_butterfly(algorithm: Algorithm, n: usize, rotation: usize) -> Graph {
    let mut graph = Graph::default();
    let mut input = Vec::new();
    for j in 0..n {
        let re = graph.load(format!("x{}", 2 * j));
        let im = graph.load(format!("x{}", 2 * j + 1));
        input.push(Complex::Split(re, im));
    }

    let output = build(&mut graph, algorithm, &input, rotation);
    for (index, value) in output.into_iter().flat_map(Complex::parts).enumerate() {
        graph.store(format!("y{index}"), value);
    }
    graph
}

fn build(graph: &mut Graph, algorithm: Algorithm, x: &[Complex], rotation: usize) -> Vec<Complex> {
    match algorithm {
        Algorithm::Direct if x.len() == 2 => graph.sum_and_difference(x[0], x[1]).to_vec(),
        Algorithm::Direct => direct(graph, x, rotation),
        Algorithm::SplitRadix => split_radix(graph, x, rotation),
        Algorithm::PrimeFactor(radix) => prime_factor(graph, x, rotation, radix),
        Algorithm::MixedRadix(radix) => mixed_radix(graph, x, rotation, radix),
        Algorithm::Rader => rader(graph, x, rotation),
    }
}

/// Takes every `step`th number from `first` on, going round the end.
fn decimate(x: &[Complex], first: usize, step: usize) -> Vec<Complex> {
    (0..x.len() / step)
        .map(|j| x[(first + j * step) % x.len()])
        .collect()
}

/// Inputs `j` and `n - j` meet conjugate roots, so their sum takes the cosine and their difference the sine.
fn direct(graph: &mut Graph, x: &[Complex], rotation: usize) -> Vec<Complex> {
    let n = x.len();
    let mut folded = Vec::new();
    for j in 1..=n / 2 {
        folded.push(graph.sum_and_difference(x[j], x[n - j]));
    }

    let mut y = x.to_vec();
    for &[sum, _] in &folded {
        y[0] = graph.add(y[0], sum);
    }

    for k in 1..=n / 2 {
        let mut even = x[0];
        let mut odd = graph.scale(x[0], 0.0);
        for (j, &[sum, difference]) in (1..).zip(&folded) {
            let (cos, sin) = root(rotation * j * k, n);
            let even_term = graph.scale(sum, cos);
            let odd_term = graph.scale(difference, sin);
            even = graph.add(even, even_term);
            odd = graph.add(odd, odd_term);
        }

        let odd = graph.times_i(odd);
        [y[k], y[n - k]] = graph.sum_and_difference(even, odd);
    }
    y
}

/// The conjugate-pair form of split radix, whose two twiddles share their constants.
fn split_radix(graph: &mut Graph, x: &[Complex], rotation: usize) -> Vec<Complex> {
    let n = x.len();
    let quarter = n / 4;
    let even = dft(graph, &decimate(x, 0, 2), rotation);
    let above = dft(graph, &decimate(x, 1, 4), rotation);
    let below = dft(graph, &decimate(x, n - 1, 4), rotation);

    let mut y = x.to_vec();
    for k in 0..quarter {
        let a = graph.times_constant(above[k], root(rotation * k, n));
        let b = graph.times_constant(below[k], root(rotation * (n - k), n));
        let [sum, difference] = graph.sum_and_difference(a, b);
        let difference = graph.times_constant(difference, root(rotation, 4));

        [y[k], y[k + 2 * quarter]] = graph.sum_and_difference(even[k], sum);
        [y[k + quarter], y[k + 3 * quarter]] =
            graph.sum_and_difference(even[k + quarter], difference);
    }
    y
}

/// Input and output share one index map, which rotates the root of each factor by the other factor.
fn prime_factor(graph: &mut Graph, x: &[Complex], rotation: usize, radix: usize) -> Vec<Complex> {
    let n = x.len();
    let mut y = x.to_vec();
    for length in [radix, n / radix] {
        let step = n / length;
        for first in (0..n).step_by(length) {
            let bins = dft(graph, &decimate(&y, first, step), rotation * step);
            for (k, bin) in bins.into_iter().enumerate() {
                y[(first + k * step) % n] = bin;
            }
        }
    }
    y
}

/// Cooley and Tukey's algorithm: transforms of `radix` points, twiddles, and transforms across those.
fn mixed_radix(graph: &mut Graph, x: &[Complex], rotation: usize, radix: usize) -> Vec<Complex> {
    let n = x.len();
    let step = n / radix;
    let mut parts = Vec::new();
    for first in 0..step {
        parts.push(dft(graph, &decimate(x, first, step), rotation));
    }

    let mut y = x.to_vec();
    for k in 0..radix {
        let mut twiddled = Vec::new();
        for (j, part) in parts.iter().enumerate() {
            twiddled.push(graph.times_constant(part[k], root(rotation * j * k, n)));
        }
        for (q, bin) in dft(graph, &twiddled, rotation).into_iter().enumerate() {
            y[k + radix * q] = bin;
        }
    }
    y
}

/// In the order of a generator's powers, the bins other than zero are a cyclic convolution of `n - 1` points.
fn rader(graph: &mut Graph, x: &[Complex], rotation: usize) -> Vec<Complex> {
    let m = x.len() - 1;
    let powers = generator_powers(x.len());
    let permuted: Vec<Complex> = (0..m).map(|j| x[powers[(m - j) % m]]).collect();
    let mut bins = dft(graph, &permuted, 1);

    let mut y = x.to_vec();
    y[0] = graph.add(x[0], bins[0]);
    for (k, bin) in bins.iter_mut().enumerate() {
        *bin = graph.times_constant(*bin, rader_constant(&powers, rotation, k));
    }

    // Every output needs the first input, and what is added to bin zero reaches them all.
    bins[0] = graph.add(bins[0], x[0]);
    for (power, bin) in powers.into_iter().zip(dft(graph, &bins, m - 1)) {
        y[power] = bin;
    }
    y
}

/// The powers of the least number that generates all nonzero residues of a prime.
fn generator_powers(prime: usize) -> Vec<usize> {
    for base in 2..prime {
        let mut powers = vec![1];
        let mut power = base;
        while power != 1 {
            powers.push(power);
            power = power * base % prime;
        }

        if powers.len() == prime - 1 {
            return powers;
        }
    }
    unreachable!("every odd prime has a generator")
}

/// Bin `k` of the roots that Rader's algorithm convolves with, divided by the length of the convolution.
fn rader_constant(powers: &[usize], rotation: usize, k: usize) -> (f64, f64) {
    let m = powers.len();
    if k == 0 {
        // The roots other than one add up to exactly minus one.
        return (-1.0 / m as f64, 0.0);
    }

    let mut re = 0.0;
    let mut im = 0.0;
    for (j, power) in powers.iter().enumerate() {
        let (a, b) = root(rotation * power, m + 1);
        let (c, d) = root(j * k, m);
        re = re + a * c - b * d;
        im = im + a * d + b * c;
    }
    (re / m as f64, im / m as f64)
}

#[cfg(test)]
mod tests {
    use super::super::evaluate::evaluate;
    use super::*;
    use std::f64::consts::TAU;

    fn sample(index: usize) -> f64 {
        ((index * index * 37 + 11) % 101) as f64 / 50.0 - 1.0
    }

    /// Number `index` of the interleaved output, by the definition of the DFT.
    fn expected(n: usize, rotation: usize, index: usize) -> f64 {
        let mut sum = 0.0;
        for j in 0..n {
            let turns = (rotation * j * (index / 2) % n) as f64 / n as f64;
            let angle = -TAU * turns - (index % 2) as f64 * FRAC_PI_2;
            sum += sample(2 * j) * angle.cos() - sample(2 * j + 1) * angle.sin();
        }
        sum
    }

    fn check(algorithm: Algorithm, n: usize, rotation: usize) {
        let plain = bare_butterfly(algorithm, n, rotation);
        for graph in [simplify(&plain), plain] {
            let output = evaluate(&graph, 1, |name| vec![sample(name[1..].parse().unwrap())]);
            for index in 0..2 * n {
                let error = output[&format!("y{index}")][0] - expected(n, rotation, index);
                assert!(
                    error.abs() < 1e-13,
                    "{algorithm:?} of {n}, rotated by {rotation}"
                );
            }
        }
    }

    #[test]
    fn every_algorithm_gives_the_rotated_dft_before_and_after_it_is_simplified() {
        for n in (2..=20).chain([25, 30, 32, 37]) {
            for rotation in 1..n {
                if gcd(rotation, n) == 1 && (rotation < 6 || rotation == n - 1) {
                    for algorithm in algorithms_for(n) {
                        check(algorithm, n, rotation);
                    }
                }
            }
        }
    }

    /// Linzer and Feig's counts for powers of two, where a fused multiply-add is one operation.
    #[test]
    fn butterflies_take_the_fewest_known_operations() {
        for (n, operations) in [(2, 4), (3, 12), (4, 16), (8, 52), (16, 144), (32, 372)] {
            assert_eq!(count_operations(best_algorithm(n, false), n), operations);
        }
        assert!(matches!(
            best_algorithm(15, false),
            Algorithm::PrimeFactor(_)
        ));
        assert_eq!(best_algorithm(37, false), Algorithm::Rader);
        assert_eq!(best_algorithm(37, true), Algorithm::Direct);
    }
}
