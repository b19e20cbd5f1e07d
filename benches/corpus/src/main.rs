//! `make bench`: see docs/speed.md.

mod arrays;
mod child;
mod harness;
mod sweep;
mod timing;
mod transforms;

use std::hint::black_box;
use timing::{Contestant, geometric_mean};

type Refusing = unsafe extern "C" fn(*mut f32, i32, i32) -> i32;

unsafe extern "C" {
    fn unguarded(z: *mut f32, n: i32, sign: i32) -> i32;
    fn patched(z: *mut f32, n: i32, sign: i32) -> i32;
    fn recursive(z: *mut f32, n: i32, sign: i32) -> i32;
    #[facc::accelerate]
    fn routed(z: *mut f32, n: i32, sign: i32) -> i32;
}

fn transforms(libraries: &[harness::Library]) {
    let backend = env!("FACC_BACKEND");
    let bare = if cfg!(feature = "fftw") {
        "estimated FFTW"
    } else {
        "rustfft"
    };
    println!(
        "Nanoseconds for a call. FACC's back end is {backend}; \"over bare\" is its time over {bare}'s.\n"
    );
    println!(
        "{:<34} points type layout     original     FACC  rustfft FFTW est FFTW meas     gain over bare",
        "function"
    );
    let (mut gains, mut ratios) = (Vec::new(), [const { Vec::new() }; 3]);
    let functions = libraries.iter().flat_map(|library| {
        library
            .functions
            .iter()
            .map(|function| (library.name, function))
    });
    for (library, name, case) in
        functions.filter_map(|(library, (name, harness))| Some((library, name, harness.usual()?)))
    {
        let transforms::Times {
            original,
            facc,
            rustfft,
            fftw_estimated,
            fftw_measured,
        } = transforms::measure(case);
        let (gain, ratio) = (
            original / facc,
            facc / if cfg!(feature = "fftw") {
                fftw_estimated
            } else {
                rustfft
            },
        );
        let kind = if case.real != 0 {
            2
        } else {
            case.matches * usize::from(case.level == 0)
        };
        let (name, layout) = (
            format!("{library}: {name}"),
            ["converted", "matches", "real"][kind],
        );
        print!(
            "{name:<34} {:>6}  {}{} {layout:<9} {original:>9.0} {facc:>8.0} {rustfft:>8.0}",
            case.points,
            if case.level == 0 { 'f' } else { 'i' },
            8 * case.scalar_bytes
        );
        println!(" {fftw_estimated:>8.0} {fftw_measured:>9.0} {gain:>7.1}x {ratio:>9.2}");
        gains.push(gain);
        ratios[kind]
            .extend((case.level == 0 && case.points == [1024, 4096][case.real]).then_some(ratio));
    }
    println!(
        "\nGain, geometric mean of {}: {:.1}x",
        gains.len(),
        geometric_mean(&gains)
    );
    for (ratios, layout) in ratios
        .iter()
        .zip([
            "1024 points, converted",
            "1024 points, matching",
            "4096 real points",
        ])
        .filter(|(ratios, _)| !ratios.is_empty())
    {
        let (mean, worst) = (
            geometric_mean(ratios),
            ratios.iter().copied().fold(0.0, f64::max),
        );
        println!("Over bare at {layout}: mean {mean:.2}, worst {worst:.2}");
    }
}

fn fallbacks() {
    println!("\nNanoseconds that a guard adds to a call that falls back:");
    for (cause, n, sign) in [("size", 100, 1), ("flag", 64, 7)] {
        let contestant = |function: Refusing| -> Contestant {
            let mut z = vec![0.0; 200];
            // SAFETY: the array holds 100 pairs.
            Box::new(move || assert_eq!(unsafe { black_box(function)(z.as_mut_ptr(), n, sign) }, 1))
        };
        let times = timing::race(
            timing::ROUNDS,
            [unguarded, routed, patched, recursive].map(contestant),
        );
        let [_, routed, patched, recursive] = times.map(|time| time - times[0]);
        println!(
            "  on a {cause}: {routed:.1} with the attribute; {patched:.1} everywhere, or {recursive:.1} if it is recursive"
        );
    }
}

fn builds(libraries: &[harness::Library]) {
    let mut sorted: Vec<_> = libraries.iter().collect();
    sorted.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    let Some(slowest) = sorted.last() else { return };
    let median = (sorted[(sorted.len() - 1) / 2].seconds + sorted[sorted.len() / 2].seconds) / 2.0;
    let megabytes = libraries
        .iter()
        .map(|library| library.megabytes)
        .max()
        .unwrap_or(0);
    let each: Vec<String> = libraries
        .iter()
        .map(|library| format!("{} {:.1}", library.name, library.seconds))
        .collect();
    println!("\nSeconds to build each library: {}", each.join(", "));
    println!(
        "Build of one library: median {median:.1} s, slowest {:.1} s ({}), peak memory {megabytes} MB",
        slowest.seconds, slowest.name
    );
}

fn main() {
    let libraries = harness::libraries();
    match libraries.iter().all(|library| library.functions.is_empty()) {
        true => println!(
            "No function was accelerated. `make bench DIR=folder` takes a folder of C files."
        ),
        // Unoptimised, the bare back ends are no measure of anything.
        false if cfg!(debug_assertions) => {}
        false => transforms(&libraries),
    }
    sweep::never_slower(&libraries);
    fallbacks();
    builds(&libraries);
}
