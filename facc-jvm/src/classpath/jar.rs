//! Reads the classes in a jar, within limits. The file is only ever opened for reading.

use crate::class::Class;
use anyhow::{Result, anyhow, ensure};
use std::fmt::Display;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use zip::ZipArchive;

const MOST_JAR_BYTES: u64 = 2 << 30;
const MOST_CLASS_BYTES: u64 = 16 << 20;
/// Of all the classes in an application's jar, once they are unpacked.
const MOST_APPLICATION_BYTES: u64 = 512 << 20;

const MOVE_LIBRARIES: &str =
    "give FACC a jar of the application's own classes, and name its libraries with --class-path";

pub struct Jar {
    path: PathBuf,
    archive: ZipArchive<BufReader<File>>,
}

impl Jar {
    pub fn open(path: &Path) -> Result<Jar> {
        let unreadable = |error| problem(path, error, "name a jar file that exists");
        let file = File::open(path).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        ensure!(
            metadata.is_file(),
            problem(path, "it is not a file", "pack the classes with `jar cf`")
        );
        ensure!(
            metadata.len() <= MOST_JAR_BYTES,
            problem(path, "it is larger than 2 GB", MOVE_LIBRARIES)
        );

        let archive = ZipArchive::new(BufReader::new(file)).map_err(|e| damaged(path, e))?;
        Ok(Jar {
            path: path.into(),
            archive,
        })
    }

    /// The names of all its classes, except those for other releases of Java.
    pub fn class_names(&mut self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        let mut bytes: u64 = 0;
        for index in 0..self.archive.len() {
            let entry = self.archive.by_index_raw(index);
            let entry = entry.map_err(|error| damaged(&self.path, error))?;
            if let Some(name) = entry.name().strip_suffix(".class")
                && !name.starts_with("META-INF/")
                && name != "module-info"
            {
                names.push(name.to_owned());
                bytes = bytes.saturating_add(entry.size());
            }
        }

        let too_large = "its classes take more than 512 MB";
        ensure!(
            bytes <= MOST_APPLICATION_BYTES,
            problem(&self.path, too_large, MOVE_LIBRARIES)
        );
        names.sort();
        Ok(names)
    }

    pub fn class(&mut self, name: &str) -> Result<Option<Class>> {
        let file = format!("{name}.class");
        let Some(index) = self.archive.index_for_name(&file) else {
            return Ok(None);
        };
        let inside = format!("{} in {}", file.escape_debug(), self.path.display());
        let inside = Path::new(&inside);

        // The size that an entry claims is not trusted for more than a limit.
        let entry = self.archive.by_index(index);
        let entry = entry.map_err(|error| damaged(inside, error))?;
        let size = entry.size();
        ensure!(
            size <= MOST_CLASS_BYTES,
            problem(inside, "it is larger than 16 MB", "leave it out of the jar")
        );
        let mut bytes = Vec::new();
        let read = entry.take(size + 1).read_to_end(&mut bytes);
        read.map_err(|error| damaged(inside, error))?;

        let class =
            Class::parse(bytes).map_err(|damage| problem(inside, damage, &damage.help()))?;
        // The JVM would not load a class from another's place.
        Ok((&*class.name == name).then_some(class))
    }
}

fn problem(path: &Path, cause: impl Display, help: &str) -> anyhow::Error {
    anyhow!("cannot use {}: {cause}\nhelp: {help}", path.display())
}

fn damaged(path: &Path, error: impl Display) -> anyhow::Error {
    let cause = format!("it is damaged, or no jar ({error})");
    problem(path, cause, "build or download the jar again")
}
