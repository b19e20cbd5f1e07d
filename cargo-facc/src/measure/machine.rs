//! Names the processor, so that times from two machines are not mixed in one file.

use crate::measure::kernel;
use std::process::Command;
use std::{env, fs};

/// With its widest instruction set, since virtual machines give one name to several generations.
pub fn cpu() -> String {
    let name = from_proc()
        .or_else(from_sysctl)
        .unwrap_or_else(|| env::consts::ARCH.into());
    format!(
        "{name} ({})",
        kernel::isas().last().map_or("plain", |isa| isa.name())
    )
}

fn from_proc() -> Option<String> {
    let text = fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = text.lines().find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().into())
}

fn from_sysctl() -> Option<String> {
    let output = Command::new("sysctl")
        .args(["-n", "machdep.cpu.brand_string"])
        .output()
        .ok()?;
    output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}
