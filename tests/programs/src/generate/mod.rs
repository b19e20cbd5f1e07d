//! Writes the sources of a library and its caller. Each feature adds its parts to a `Draft`, knowing little of the others.
//!
//! The C is written in what C and C++ have in common. In it, `@name` is a variable of the library's state: a member of
//! the plan, or a static variable if there is none. `$name` is filled in by the code that uses the text.

mod caller;
mod draft;
mod files;
mod habits;
mod plan;
mod refusals;
pub(crate) mod text;
mod transform;
mod traps;

use crate::recipe::Recipe;
use draft::Draft;

/// The name of the library's public transform, unless that is a member function.
pub const TRANSFORM: &str = "lib_run";

/// All paths are relative to the program's folder.
pub struct Program {
    /// The library's sources and headers, with their contents.
    pub files: Vec<(String, String)>,
    /// The caller's source, which FACC never sees. It is in the library's language.
    pub caller: String,
    /// The folders to search for headers, in order.
    pub includes: Vec<&'static str>,
    /// Other flags for the library's compiler.
    pub flags: Vec<&'static str>,
}

/// The same recipe always gives the same program.
pub fn program(recipe: &Recipe) -> Program {
    let mut draft = Draft::new(recipe);
    transform::add_parts(&mut draft);
    plan::add_accessors(&mut draft);
    for trap in &recipe.traps {
        traps::add(&mut draft, *trap);
    }
    // A habit's calls pass the options that traps have added.
    if let Some(habit) = recipe.habit {
        habits::add(&mut draft, habit);
    }

    transform::define(&mut draft);
    plan::define(&mut draft);
    Program {
        files: files::write(&draft),
        caller: caller::write(&mut draft),
        includes: draft.includes,
        flags: draft.flags,
    }
}
