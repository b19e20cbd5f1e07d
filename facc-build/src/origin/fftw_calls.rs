//! Sends an archive's calls of FFTW to its own layer, where FACC's `fftw3.h` has not done so: the C may have
//! another header, or have been built already. A real FFTW in the same program then keeps its symbols.

use super::{Library, prefix};
use facc_core::error::Error;
use facc_core::toolchain::Toolchain;
use facc_core::{error, toolchain};
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Every function of single precision is renamed. One that the layer lacks must not be taken from a real FFTW, whose plans
/// are not the layer's.
pub(super) fn redirect(
    library: &Library,
    layer_prefix: &str,
    archives: &[PathBuf],
) -> Result<(), Error> {
    let tools = Toolchain::find(library.environment)?;
    let lead = if library.environment.target.contains("-apple-") {
        "_"
    } else {
        ""
    };
    let (mut called, mut defined) = (BTreeSet::new(), BTreeSet::new());
    for archive in archives {
        // Without `nm` only the header renames, and the linker names any call that it missed.
        let Ok(listing) = toolchain::attempt(tools.beside("nm").arg("-gP").arg(archive)) else {
            return Ok(());
        };
        for line in String::from_utf8_lossy(&listing).lines() {
            let [symbol, kind, ..] = line.split(' ').collect::<Vec<_>>()[..] else {
                continue;
            };
            if let Some(name) = symbol
                .strip_prefix(lead)
                .filter(|name| name.starts_with("fftwf_"))
            {
                if kind == "U" {
                    &mut called
                } else {
                    &mut defined
                }
                .insert(name.to_owned());
            }
        }
    }

    let mut renamings = String::new();
    for name in called.difference(&defined) {
        renamings += &format!("{lead}{name} {lead}{layer_prefix}{name}\n");
    }
    if renamings.is_empty() {
        return Ok(());
    }

    let list = library.work().join("fftw-symbols");
    error::write(&list, renamings)?;
    prefix::redefine(&tools, &list, archives)
}
