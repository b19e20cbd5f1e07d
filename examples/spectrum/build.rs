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
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(format!("cannot download KISS FFT: {complaint}").into());
    }

    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    for package in metadata["packages"]
        .as_array()
        .ok_or("Cargo lists no packages")?
    {
        if package["name"] == "kissfft-sys" {
            let manifest = package["manifest_path"]
                .as_str()
                .ok_or("kissfft-sys has no manifest")?;
            return Ok(PathBuf::from(manifest).with_file_name("kissfft"));
        }
    }
    Err("kissfft-sys is not pinned".into())
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-changed=kiss/Cargo.lock");
    let report = facc_build::accelerate(kiss_folder()?.join("kiss_fft.c"));

    // The program shows what FACC found, without the long path into Cargo's cache.
    let found = match report.function("kiss_fft").cloned() {
        Some(mut entry) => {
            entry.file = "kiss_fft.c".into();
            entry.to_string()
        }
        None => report.to_string(),
    };
    std::fs::write(PathBuf::from(env::var("OUT_DIR")?).join("found.txt"), found)?;
    Ok(())
}
