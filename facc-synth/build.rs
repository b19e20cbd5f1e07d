//! Fingerprints this crate's sources, so that what another state of them has cached is not used.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::{fs, io};

fn add(hasher: &mut DefaultHasher, path: &Path) -> io::Result<()> {
    if path.is_file() {
        hasher.write(&fs::read(path)?);
        return Ok(());
    }
    let mut entries = path
        .read_dir()?
        .map(|entry| Ok(entry?.path()))
        .collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| add(hasher, entry))
}

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    // The other crates lie beside this one only in a checkout. Anywhere else their versions are pinned, and stand for their sources.
    for folder in ["src", "../facc-core/src", "../facc-sums/src"] {
        if Path::new(folder).exists() {
            add(&mut hasher, Path::new(folder))?;
            println!("cargo:rerun-if-changed={folder}");
        }
    }
    hasher.write(env!("CARGO_PKG_VERSION").as_bytes());
    println!("cargo:rustc-env=FACC_SOURCES={:016x}", hasher.finish());
    Ok(())
}
