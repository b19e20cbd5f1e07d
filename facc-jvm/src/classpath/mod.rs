//! Finds classes in jars, as the JVM would.

mod hierarchy;
mod jar;

pub use hierarchy::{Hierarchy, MethodRef, Resolved, is_jdk};

use crate::class::{Class, Name};
use anyhow::{Result, anyhow, ensure};
use jar::Jar;
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// The class by which Spark is known to be there.
pub const RDD: &str = "org/apache/spark/rdd/RDD";

/// A class, and the index of its jar.
type Found = (Rc<Class>, usize);

pub struct ClassPath {
    /// In the order of the search.
    jars: RefCell<Vec<Jar>>,
    /// The same files.
    pub files: Vec<PathBuf>,
    /// The classes in the application's jars.
    pub application: Vec<Name>,
    found: RefCell<HashMap<Name, Option<Found>>>,
    /// The first class that could not be read. A search goes on as if it were missing.
    error: RefCell<Option<anyhow::Error>>,
}

impl ClassPath {
    /// Each of the `libraries` is a jar, or `FOLDER/*` for all the jars in a folder.
    pub fn open(application: &[PathBuf], libraries: &[PathBuf]) -> Result<ClassPath> {
        let mut own = Vec::new();
        let mut names = Vec::new();
        for file in application {
            let mut jar = Jar::open(file)?;
            names.extend(jar.class_names()?.into_iter().map(Name::from));
            own.push((file.clone(), jar));
        }

        let mut others = Vec::new();
        let mut has_spark = false;
        for entry in libraries {
            for file in expand(entry)? {
                let mut jar = Jar::open(&file)?;
                has_spark |= jar.class(RDD)?.is_some();
                others.push((file, jar));
            }
        }

        // Under Spark its own jars come first, and hide the application's copies of the same classes.
        let (first, second) = if has_spark {
            (others, own)
        } else {
            (own, others)
        };
        let (files, jars) = first.into_iter().chain(second).unzip();
        Ok(ClassPath {
            jars: RefCell::new(jars),
            files,
            application: names,
            found: RefCell::default(),
            error: RefCell::default(),
        })
    }

    /// A class path of just these classes.
    #[cfg(test)]
    pub fn of(classes: Vec<Rc<Class>>) -> ClassPath {
        let application = classes.iter().map(|class| class.name.clone()).collect();
        let mut found = HashMap::new();
        for class in classes {
            found.insert(class.name.clone(), Some((class, 0)));
        }
        ClassPath {
            jars: RefCell::default(),
            files: Vec::new(),
            application,
            found: RefCell::new(found),
            error: RefCell::default(),
        }
    }

    pub fn class(&self, name: &str) -> Option<Rc<Class>> {
        Some(self.find(name)?.0)
    }

    /// The jar that a class comes from.
    pub fn jar_of(&self, name: &str) -> Option<&Path> {
        Some(self.files.get(self.find(name)?.1)?)
    }

    /// Fails if a class that was asked for is damaged.
    pub fn check(&self) -> Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }

    fn find(&self, name: &str) -> Option<Found> {
        if let Some(known) = self.found.borrow().get(name) {
            return known.clone();
        }

        let found = if is_jdk(name) {
            None
        } else {
            self.search(name)
        };
        self.found.borrow_mut().insert(name.into(), found.clone());
        found
    }

    fn search(&self, name: &str) -> Option<Found> {
        for (index, jar) in self.jars.borrow_mut().iter_mut().enumerate() {
            match jar.class(name) {
                Ok(Some(class)) => return Some((Rc::new(class), index)),
                Ok(None) => {}
                Err(error) => {
                    self.error.borrow_mut().get_or_insert(error);
                    return None;
                }
            }
        }
        None
    }
}

fn expand(entry: &Path) -> Result<Vec<PathBuf>> {
    if entry.file_name() != Some("*".as_ref()) {
        return Ok(vec![entry.into()]);
    }

    let help = "help: --class-path takes jars, and FOLDER/* for all the jars in a folder";
    let folder = entry.with_file_name(".");
    let listing = folder
        .read_dir()
        .map_err(|error| anyhow!("cannot read {}: {error}\n{help}", entry.display()))?;

    let mut jars = Vec::new();
    for file in listing {
        let file = file?.file_name();
        if Path::new(&file).extension() == Some("jar".as_ref()) {
            jars.push(entry.with_file_name(file));
        }
    }
    ensure!(!jars.is_empty(), "{} names no jar\n{help}", entry.display());
    jars.sort();
    Ok(jars)
}
