//! The libraries that FACC is compared with.

use crate::case::Case;
use crate::fftw::Fftw;
use crate::mkl::Mkl;
use crate::real::Real;
use crate::rust;
use crate::timing::Contestant;
use std::path::Path;

pub const PEERS: [&str; 4] = ["rustfft", "FFTW", "FFTW wide", "MKL"];
/// The targets are set against this many of them.
pub const RIVALS: usize = 3;

pub struct Peers {
    /// The system's FFTW and the wide one, each in both precisions.
    pub fftws: [Option<[Fftw; 2]>; 2],
    mkl: Option<Mkl>,
}

/// Says what a peer is, or why it is left out.
fn announced<P>(
    name: &str,
    loaded: Result<P, String>,
    version: impl Fn(&P) -> String,
) -> Option<P> {
    println!(
        "{name}: {}",
        loaded
            .as_ref()
            .map_or_else(|error| format!("skipped, since {error}"), version)
    );
    loaded.ok()
}

impl Peers {
    /// `folder` is where `tools/peers` put them.
    pub fn load(folder: &Path) -> Peers {
        let wisdom = folder.join("wisdom");
        let fftws =
            [(PEERS[1], Path::new("")), (PEERS[2], &folder.join("fftw"))].map(|(name, folder)| {
                let both = Fftw::load(folder, 0, &wisdom)
                    .and_then(|single| Ok([single, Fftw::load(folder, 1, &wisdom)?]));
                announced(name, both, |[single, double]| {
                    format!("{} in f32, {} in f64", single.version, double.version)
                })
            });
        assert!(
            fftws[0].is_some(),
            "the system's FFTW is needed: `tools/install` installs it"
        );
        // Last, since it makes its own FFTW names visible to all that is loaded after it.
        let mkl = announced(PEERS[3], Mkl::load(&folder.join("mkl")), |mkl| {
            mkl.version.clone()
        });
        Peers { fftws, mkl }
    }

    /// For each of `PEERS`, every way that it has to do the case. Planning overwrites the arrays.
    pub fn contestants<T: Real>(&self, case: &mut Case<T>) -> [Vec<Contestant<'static>>; 4] {
        let [system, wide] = self.fftws.each_ref().map(|both| {
            both.iter()
                .flat_map(|both| both[T::INDEX].contestants(case))
                .collect()
        });
        [
            rust::contestants(case),
            system,
            wide,
            self.mkl.iter().map(|mkl| mkl.contestant(case)).collect(),
        ]
    }
}
