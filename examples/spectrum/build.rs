//! Builds KISS FFT with FACC. A real crate would have the C in its own `vendor/`; this one has Cargo download it.

use std::{env, error::Error, path::PathBuf, process::Command};

fn kiss_folder() -> Result<PathBuf, Box<dyn Error>> {
    let arguments = [
        "metadata",
        "--locked",
        "--format-version=1",
        "--manifest-path=kiss/Cargo.toml",
    ];
    let output = Command::new(env::var("CARGO")?).args(arguments).output()?;
    if !output.status.success() {
        return Err(format!(
            "cannot download KISS FFT: {}",
            String::from_utf8_lossy(&output.stderr)
        )
        .into());
    }
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let package = metadata["packages"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|package| package["name"] == "kissfft-sys");
    let manifest = package
        .and_then(|package| package["manifest_path"].as_str())
        .ok_or("kissfft-sys is not pinned")?;
    Ok(PathBuf::from(manifest).with_file_name("kissfft"))
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-changed=kiss/Cargo.lock");
    let report = facc_build::accelerate(kiss_folder()?.join("kiss_fft.c"));
    let mut entry = report.function("kiss_fft").cloned();
    entry
        .iter_mut()
        .for_each(|entry| entry.file = "kiss_fft.c".into());
    let found = entry.map_or_else(|| report.to_string(), |entry| entry.to_string());
    Ok(std::fs::write(
        PathBuf::from(env::var("OUT_DIR")?).join("found.txt"),
        found,
    )?)
}
