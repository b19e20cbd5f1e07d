//! Files and compilers for the tests of FACC's build crates.

use crate::toolchain::{Compilation, Compiler, Language};
use std::fs;
use std::path::PathBuf;

/// A temporary folder, which is removed when this is dropped.
pub struct Scratch(pub PathBuf);

impl Scratch {
    /// `name` must differ between the tests of one program.
    pub fn new(name: &str) -> Scratch {
        Scratch(std::env::temp_dir().join(format!("facc-test-{}-{name}", std::process::id())))
    }

    pub fn write(&self, file: &str, text: &str) -> PathBuf {
        let path = self.0.join(file);
        crate::error::write(&path, text).unwrap();
        path
    }

    /// A `$` in a flag stands for the folder.
    pub fn compiler(&self, program: &str, flags: &str) -> Compiler {
        let flags = flags
            .split_whitespace()
            .map(|flag| flag.replace('$', self.0.to_str().unwrap()).into());
        Compiler {
            program: program.into(),
            flags: flags.collect(),
            variables: Vec::new(),
            is_msvc: false,
        }
    }

    /// The unit for `file` in this folder.
    pub fn unit(&self, file: &str, program: &str, flags: &str) -> Compilation {
        Compilation {
            file: self.0.join(file),
            language: Language::of(file.as_ref()).unwrap(),
            compiler: self.compiler(program, flags),
            object: self.0.join("unit.o"),
            reads: Vec::new(),
        }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
