//! Chooses where the experiments run.
//!
//! A native build has one choice. A cross build runs them on the host if the sources mean the same there,
//! since that is quick, and otherwise on the target's own code under an emulator.

use crate::frontend::c::clang;
use crate::frontend::c::prefilter::Part;
use crate::frontend::c::probe::{Platform, Server};
use crate::ir::Unit;
use facc_core::error::Error;
use facc_core::product::Product;
use facc_core::request::Request;

pub(super) struct Platforms {
    /// The host, if it can stand in for the target at all.
    host: Option<Platform>,
    /// Where the target's own code runs, or why it cannot be run.
    exact: Result<Platform, String>,
}

impl Platforms {
    pub fn find(request: &Request) -> Platforms {
        Platforms {
            host: Platform::host(request),
            exact: Platform::exact(request),
        }
    }

    /// Fails, with the reason, if there is nowhere to run experiments.
    pub fn require_one(&self) -> Result<(), String> {
        match (&self.host, &self.exact) {
            (None, Err(why)) => Err(why.clone()),
            _ => Ok(()),
        }
    }

    /// Where there is no choice, builds the probe's server ahead of time. A failure shows when it is needed.
    pub fn prepare(&self, request: &Request) {
        if let (None, Ok(platform)) = (&self.host, &self.exact) {
            let _ = Server::shared(request, platform);
        }
    }

    /// Gives the product of `examine_on` for the best platform. `units` has the declarations of each part.
    pub fn examine(
        &self,
        request: &Request,
        parts: &[Part],
        units: &[Unit],
        examine_on: impl Fn(&Platform) -> Result<Product, Error>,
    ) -> Result<Product, Error> {
        if let Some(host) = &self.host
            && means_the_same(request, parts, units, host)
        {
            // What the host leaves open, such as how the target lays out its tables, only the target's
            // own code can show.
            let product = examine_on(host)?;
            let is_final = !product.is_provisional && product.gaps.is_empty();
            if is_final || self.exact.is_err() {
                return Ok(product);
            }
        }

        match &self.exact {
            Ok(platform) => examine_on(platform),
            Err(why) => Ok(Product::unexamined(format!(
                "it may mean something else on the host, and {why}"
            ))),
        }
    }
}

fn means_the_same(request: &Request, parts: &[Part], units: &[Unit], host: &Platform) -> bool {
    units.iter().zip(parts).all(|(unit, part)| {
        let for_target = &request.units()[part.unit];
        clang::means_the_same(unit, for_target, &host.unit(for_target))
    })
}
