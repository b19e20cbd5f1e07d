//! Names the processor, so that times from two machines are not mixed in one file.

use super::kernel;
use std::process::Command;
use std::{env, fs};

/// The name ends in the widest instruction set, since virtual machines give one name to several generations.
pub fn cpu() -> String {
    let name = name_on_linux().or_else(name_on_macos);
    let name = name.unwrap_or(env::consts::ARCH.into());
    let widest = match kernel::isas().last() {
        Some(isa) => isa.name(),
        None => "plain",
    };
    format!("{name} ({widest})")
}

fn name_on_linux() -> Option<String> {
    let text = fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = text.lines().find(|line| line.starts_with("model name"))?;
    let (_, name) = line.split_once(':')?;
    Some(name.trim().into())
}

fn name_on_macos() -> Option<String> {
    let mut sysctl = Command::new("sysctl");
    let output = sysctl
        .args(["-n", "machdep.cpu.brand_string"])
        .output()
        .ok()?;
    if !output.status.success() {
        return None;
    }
    Some(String::from_utf8_lossy(&output.stdout).trim().into())
}
