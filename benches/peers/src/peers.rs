//! The libraries that FACC is compared with.

use crate::case::Case;
use crate::fftw::Fftw;
use crate::mkl::Mkl;
use crate::real::{Precision, Real};
use crate::rust;
use facc_bench_support::contest::Contestant;
use std::path::Path;

/// The system's FFTW, and one that is built for the widest vectors.
pub const FFTWS: [&str; 2] = ["FFTW", "FFTW wide"];
const MKL: &str = "MKL";
pub const PEERS: [&str; 4] = ["rustfft", FFTWS[0], FFTWS[1], MKL];
/// The targets are set against this many of `PEERS`, from the first.
pub const RIVALS: usize = 3;

pub struct Peers {
    /// The system's FFTW, and then the wide one if it is installed. Each has a build for each precision.
    pub fftws: Vec<[Fftw; 2]>,
    mkl: Option<Mkl>,
}

impl Peers {
    /// Also prints the version of each, or why it is left out. `folder` is where `tools/peers` put them.
    ///
    /// If `is_held`, each is held to AVX2. The system's FFTW and rustfft have nothing wider.
    pub fn load(folder: &Path, is_held: bool) -> Peers {
        let variant = if is_held { "avx2" } else { "" };
        let wisdom = folder.join("wisdom").join(variant);
        let system = load_fftw(FFTWS[0], Path::new(""), &wisdom);
        let wide = load_fftw(FFTWS[1], &folder.join("fftw").join(variant), &wisdom);

        let system = system.expect("the system's FFTW is needed: `tools/install` installs it");
        assert!(
            !is_held || system.iter().all(|it| !it.version.contains("avx512")),
            "the system's FFTW cannot be held to AVX2"
        );
        let mut fftws = vec![system];
        fftws.extend(wide);

        // MKL comes last, since it makes its own FFTW names visible to all that is loaded after it.
        let mkl = Mkl::load(&folder.join("mkl"), is_held);
        match &mkl {
            Ok(mkl) => println!("{MKL}: {}", mkl.version),
            Err(error) => println!("{MKL}: skipped, since {error}"),
        }
        Peers {
            fftws,
            mkl: mkl.ok(),
        }
    }

    /// For each of `PEERS`, every method that it has for the case. Planning overwrites the arrays.
    pub fn contestants<T: Real>(&self, case: &mut Case<T>) -> [Vec<Contestant<'static>>; 4] {
        let mut fftws = [Vec::new(), Vec::new()];
        for (contestants, builds) in fftws.iter_mut().zip(&self.fftws) {
            *contestants = builds[T::INDEX].contestants(case);
        }
        let [system, wide] = fftws;

        // Batches and grids are compared with FFTW's plans for them.
        if case.layout.rows(case.points) > 1 {
            return [Vec::new(), system, wide, Vec::new()];
        }

        let rust = rust::contestants(case);
        let mkl = match &self.mkl {
            Some(mkl) => vec![mkl.contestant(case)],
            None => Vec::new(),
        };
        [rust, system, wide, mkl]
    }
}

fn load_fftw(name: &str, folder: &Path, wisdom: &Path) -> Option<[Fftw; 2]> {
    let builds = both_precisions(folder, wisdom);
    match &builds {
        Ok([single, double]) => println!(
            "{name}: {} in f32, {} in f64",
            single.version, double.version
        ),
        Err(error) => println!("{name}: skipped, since {error}"),
    }
    builds.ok()
}

fn both_precisions(folder: &Path, wisdom: &Path) -> Result<[Fftw; 2], String> {
    Ok([
        Fftw::load(folder, Precision::F32, wisdom)?,
        Fftw::load(folder, Precision::F64, wisdom)?,
    ])
}
