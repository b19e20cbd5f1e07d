//! `make bench`: times the adapters of a folder of C against their originals. See docs/speed.md.

mod arrays;
mod bare;
mod fallbacks;
mod first_calls;
mod gains;
mod libraries;
mod sweep;

use libraries::{Function, Library};

/// The length of a race whose times are printed.
const ROUNDS: usize = 301;

fn main() {
    // This comes first, so that its children find nothing planned.
    first_calls::print();

    let libraries = libraries::all();
    let functions: Vec<&Function> = libraries
        .iter()
        .flat_map(|library| &library.functions)
        .collect();

    if functions.is_empty() {
        println!("No function was accelerated. `make bench DIR=folder` takes a folder of C files.");
    } else if !cfg!(debug_assertions) {
        // Unoptimised, the bare back ends are no measure of anything.
        gains::print(&functions);
    }
    sweep::print(&functions);
    fallbacks::print();
    print_build_costs(&libraries);
}

fn print_build_costs(libraries: &[Library]) {
    let mut sorted: Vec<&Library> = libraries.iter().collect();
    sorted.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    let Some(slowest) = sorted.last() else {
        return;
    };
    let median = (sorted[(sorted.len() - 1) / 2].seconds + sorted[sorted.len() / 2].seconds) / 2.0;

    let mut each = Vec::new();
    let mut megabytes = 0;
    for library in libraries {
        each.push(format!("{} {:.1}", library.name, library.seconds));
        megabytes = library.megabytes.max(megabytes);
    }

    println!("\nSeconds to build each library: {}", each.join(", "));
    println!(
        "Build of one library: median {median:.1} s, slowest {:.1} s ({}), peak memory {megabytes} MB",
        slowest.seconds, slowest.name
    );
}
