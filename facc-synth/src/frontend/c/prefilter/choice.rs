//! Chooses the functions that could be a transform, and all that the analysis of those depends on.
//!
//! A *core* is a function with the arithmetic of a transform. The *suspects* are the cores and their wrappers, if they
//! take a pointer. The *hosts* are cores that may have a transform among their statements. Besides those, FACC reads
//! what they call, what shares their variables and structs, and the nearest callers.

use super::graph::{ANY_DISTANCE, Graph, Node, Set, Towards};
use super::outline::Trait;
use crate::ir::library;
use std::collections::{BTreeMap, BTreeSet};

/// Code without a loop is a transform of 8 points or more only with this many sums.
const MANY_SUMS: u32 = 16;
/// A complex product and a butterfly take at least this many sums and products.
const BUTTERFLY_OPERATIONS: u32 = 8;
/// The loops of the FFTs that were measured have 2% or more, and those of interpreters and databases mostly under 0.3%.
const LEAST_DENSITY: f64 = 0.005;
/// How many calls may lie between a loop and its arithmetic.
const HELPER_DEPTH: usize = 4;
/// How many calls may lie between a transform and its loops.
const WRAPPER_DEPTH: usize = 3;
/// How many calls may lie between a constant size and the transform that it is passed to.
const CALLER_DEPTH: usize = 2;
/// A function that leads to more functions than this may use a framework, which takes long to read.
const FEW_FUNCTIONS: usize = 32;

/// How widely to look.
#[derive(Clone, Copy)]
pub(crate) struct Search {
    /// Whether fixed-point arithmetic counts too.
    pub integers: bool,
    /// Whether to pass over code that has little arithmetic, and C++ that calls unknown functions.
    pub prunes: bool,
}

/// What is wanted of one unit, by symbol.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Part {
    pub unit: usize,
    /// The functions that could be a transform.
    pub suspects: BTreeSet<String>,
    /// The functions that could have a transform among their statements.
    pub hosts: BTreeSet<String>,
    /// The suspects, the hosts, and everything else whose code must be analysed.
    pub read: BTreeSet<String>,
    /// Those of `read` that unread code mentions, and that can therefore be reached in unknown ways.
    pub exposed: BTreeSet<String>,
    /// An initialiser of the unit that is not safe to run.
    pub load_hazard: Option<String>,
}

/// The arithmetic of a function together with its helpers: what it calls that has no loop, such as a complex product.
#[derive(Default)]
struct Arithmetic {
    sums: u32,
    products: u32,
    /// The standard library's instructions are not counted here, though its sums and products are.
    instructions: u32,
    has_sines: bool,
    scales_integers: bool,
}

impl Arithmetic {
    fn of(graph: &Graph, function: usize) -> Arithmetic {
        let helpers = graph.spread([function].into(), Towards::Uses, HELPER_DEPTH, |next| {
            !graph.nodes[next].has(Trait::Loops)
        });

        let mut total = Arithmetic::default();
        for index in helpers {
            let node = &graph.nodes[index];
            total.sums += node.item.sums;
            total.products += node.item.products;
            if node.is_own_function() {
                total.instructions += node.item.instructions;
            }
            total.has_sines |= node.calls_trigonometry();
            total.scales_integers |= node.has(Trait::Scales)
                || node.has(Trait::ShiftsProduct)
                    && index != function
                    && graph.nodes[function].has(Trait::Nests);
        }
        total
    }

    /// The share of the instructions that are sums or products of floats.
    fn density(&self) -> f64 {
        f64::from(self.sums + self.products) / f64::from(self.instructions + 1)
    }
}

/// The functions with the loops or the long code of a transform.
#[derive(Default)]
struct Cores {
    all: Set,
    /// Those that are not pruned.
    likely: Set,
    /// The likely ones that may have a transform among their statements.
    hosts: Set,
    /// The likely ones that have the work of a whole transform and lead to little other code. They are suspects even if
    /// they cannot be run or take no pointer, so that the report can say so.
    plain: Set,
    /// The likely ones that have a butterfly's work, and whose address is in a variable's initialiser.
    tabled: Set,
}

fn cores(graph: &Graph, search: Search) -> Cores {
    let mut cores = Cores::default();
    for (index, node) in graph.nodes.iter().enumerate() {
        if !node.is_own_function() {
            continue;
        }
        let arithmetic = Arithmetic::of(graph, index);
        let sums = arithmetic.sums;
        let is_fixed_point = search.integers && arithmetic.scales_integers;

        // A butterfly has two sums, but one helper may be called for both parts, and a real transform has one part.
        let has_sums = sums >= 2
            || sums > node.item.sums
            || (sums == 1 && node.has(Trait::Nests) && arithmetic.has_sines);
        let repeats = node.has(Trait::Loops) || node.uses.contains(&index);
        let is_core = sums >= MANY_SUMS || (repeats && (has_sums || is_fixed_point));
        if !is_core {
            if may_have_arithmetic_elsewhere(graph, index, &arithmetic) {
                cores.plain.insert(index);
            }
            continue;
        }
        cores.all.insert(index);

        if search.prunes && arithmetic.density() < LEAST_DENSITY && !is_fixed_point {
            continue;
        }
        cores.likely.insert(index);

        let has_work = sums + arithmetic.products >= BUTTERFLY_OPERATIONS || arithmetic.has_sines;
        let is_quick_to_read = || !node.item.is_cpp() || leads_to_little(graph, index);
        if node.has(Trait::Nests) && has_work && is_quick_to_read() {
            cores.hosts.insert(index);
        }

        let is_in_table = node
            .users
            .iter()
            .any(|it| graph.nodes[*it].has(Trait::Global));
        if is_in_table && has_work {
            cores.tabled.insert(index);
        }

        let has_stages = node.has(Trait::Nests) || node.uses.contains(&index);
        if has_stages && has_work && leads_to_little(graph, index) {
            cores.plain.insert(index);
        }
    }
    cores
}

/// The functions that call one of `cores` in nested loops, and take no pointer. Their samples may be globals, and the
/// report is to show them.
fn stages_without_arguments(graph: &Graph, cores: &Set) -> Set {
    let mut callers = graph.spread(cores.clone(), Towards::Users, 1, |_| true);
    callers.retain(|index| {
        let node = &graph.nodes[*index];
        node.is_own_function()
            && node.has(Trait::Nests)
            && !node.has(Trait::TakesPointer)
            && leads_to_little(graph, *index)
    });
    callers
}

/// Whether it has the loops and sines of a transform, and calls enough unknown functions for a butterfly. The user may
/// have left out the file with the complex arithmetic, and is then to be told.
fn may_have_arithmetic_elsewhere(graph: &Graph, function: usize, arithmetic: &Arithmetic) -> bool {
    let node = &graph.nodes[function];
    let unknown = node.externals.iter().filter(|name| is_unknown(name));
    node.has(Trait::Nests)
        && arithmetic.has_sines
        && unknown.count() >= 3
        && leads_to_little(graph, function)
}

fn leads_to_little(graph: &Graph, function: usize) -> bool {
    let mut code = graph.reachable([function].into());
    code.retain(|index| graph.nodes[*index].is_own_function());
    code.len() <= FEW_FUNCTIONS
}

/// The functions that call through a pointer in a loop, and use a struct that may have got one of `tabled` from its
/// table. A transform whose plan lists its passes mentions none of them.
fn dispatchers(graph: &Graph, tabled: Set) -> Set {
    let mut tables = graph.spread(tabled, Towards::Users, 1, |_| true);
    tables.retain(|index| graph.nodes[*index].has(Trait::Global));

    // The function that reads a table may hand what it finds to its caller.
    let mut records: BTreeSet<&str> = BTreeSet::new();
    for planner in graph.spread(tables, Towards::Users, 2, |_| true) {
        records.extend(&graph.nodes[planner].item.records);
    }

    graph.select(|node| {
        let shares_record = node.item.records.iter().any(|it| records.contains(it));
        node.is_own_function()
            && node.has(Trait::CallsPointer)
            && node.has(Trait::Loops)
            && shares_record
    })
}

/// The cores and their wrappers, as far as they can be given samples.
fn with_wrappers(graph: &Graph, cores: Set) -> Set {
    let entries = graph.select(|node| node.is_own_function() && node.has(Trait::TakesPointer));
    let reached = graph.spread(cores, Towards::Users, WRAPPER_DEPTH, |next| {
        entries.contains(&next)
    });
    &reached & &entries
}

/// The functions of C++ that lead to an unknown symbol, so that they will hardly be run. Through one that uses a
/// framework, such as a test, all of that would have to be read.
fn unrunnable_cpp(graph: &Graph) -> Set {
    let users = graph.select(|node| node.externals.iter().copied().any(is_unknown));
    let mut all = graph.spread(users, Towards::Users, ANY_DISTANCE, |_| true);
    all.retain(|index| graph.nodes[*index].item.is_cpp());
    all
}

fn is_unknown(external: &str) -> bool {
    !library::is_harmless(external) && !library::is_jump(external) && !external.starts_with("llvm.")
}

/// The functions that use the same variables or structs as `code`.
fn sharers(graph: &Graph, code: &Set) -> Set {
    let mut variables = Set::new();
    let mut records: BTreeSet<&str> = BTreeSet::new();
    for &index in code {
        let node = &graph.nodes[index];
        // Tables of virtual functions and type information hold no state.
        if node.has(Trait::Global) && !node.item.name.starts_with("_ZT") {
            variables.insert(index);
        }
        if node.is_own_function() {
            records.extend(&node.item.records);
        }
    }

    // A variable is also reached through any other whose initialiser holds its address.
    let holders = graph.spread(variables, Towards::Users, ANY_DISTANCE, |next| {
        graph.nodes[next].has(Trait::Global)
    });
    let mut found = graph.spread(holders, Towards::Users, 1, |_| true);
    for (index, node) in graph.nodes.iter().enumerate() {
        if node.item.records.iter().any(|name| records.contains(name)) {
            found.insert(index);
        }
    }
    found
}

/// Everything that must be analysed to judge `subjects`. The search does not go on through `unrunnable`.
fn code_to_read(graph: &Graph, subjects: &Set, unrunnable: &Set) -> Set {
    let code = graph.reachable(subjects.clone());
    if code.is_empty() {
        return code;
    }
    let can_run = &graph.select(|node| node.is_own_function()) - unrunnable;
    let sharers = sharers(graph, &code);

    // What fills a caller's table may share nothing with the transform but its purpose.
    let fillers = graph.select(|node| node.calls_trigonometry());
    let preparers = &(&sharers | &fillers) - unrunnable;
    let constructors = graph.spread(preparers, Towards::Users, 1, |next| can_run.contains(&next));

    let called = subjects | &constructors;
    let callers = graph.spread(called, Towards::Users, CALLER_DEPTH, |next| {
        can_run.contains(&next)
    });

    // What an unrunnable sharer calls stays unread, and so counts as writing whatever it is given.
    let mut read = graph.reachable(&code | &constructors);
    read.extend(callers);
    read.extend(sharers);
    read
}

/// The first of the initialisers that C++ makes for the unit's variables that is not safe to run.
fn load_hazard(graph: &Graph, unit: usize) -> Option<String> {
    for list in graph.select(|node| node.unit == unit && node.item.name == "llvm.global_ctors") {
        for &initialiser in &graph.nodes[list].uses {
            let name = graph.nodes[initialiser].item.name;
            if !name.starts_with("_GLOBAL__") {
                continue;
            }
            let code = graph.reachable([initialiser].into());
            if code.iter().any(|index| is_harmful(&graph.nodes[*index])) {
                return Some(name.into());
            }
        }
    }
    None
}

fn is_harmful(node: &Node) -> bool {
    node.has(Trait::Assembly) || !node.externals.iter().copied().all(library::is_harmless)
}

/// Gives a part for each unit that must be read, and the number of functions that pruning spared.
///
/// `is_named` tells the symbols that the user may have asked for. Those are suspects in any case.
/// `is_chosen` tells, by unit and symbol, the functions that may be examined at all.
pub(crate) fn choose(
    outlines: &[String],
    search: Search,
    is_named: impl Fn(&str) -> bool,
    is_chosen: impl Fn(usize, &str) -> bool,
) -> (Vec<Part>, usize) {
    let graph = Graph::new(outlines);
    let named = graph.select(|node| node.is_own_function() && is_named(node.item.name));
    let mut unrunnable = Set::new();
    if search.prunes {
        unrunnable = &unrunnable_cpp(&graph) - &named;
    }

    let mut cores = cores(&graph, search);
    cores
        .plain
        .extend(stages_without_arguments(&graph, &cores.likely));
    cores.likely.extend(dispatchers(&graph, cores.tabled));
    let mut suspects = &(&with_wrappers(&graph, cores.likely) | &named) - &unrunnable;
    suspects.extend(cores.plain);
    let unpruned = &with_wrappers(&graph, cores.all) | &suspects;

    let chosen = graph.select(|node| is_chosen(node.unit, node.item.name));
    let suspects = &suspects & &chosen;
    let unpruned = &unpruned & &chosen;
    let hosts = &cores.hosts & &chosen;
    let read = code_to_read(&graph, &(&suspects | &hosts), &unrunnable);

    let mut parts: BTreeMap<usize, Part> = BTreeMap::new();
    for &index in &read {
        let node = &graph.nodes[index];
        let part = parts.entry(node.unit).or_insert_with(|| Part {
            unit: node.unit,
            load_hazard: load_hazard(&graph, node.unit),
            ..Part::default()
        });

        let name = node.item.name;
        part.read.insert(name.into());
        if suspects.contains(&index) {
            part.suspects.insert(name.into());
        }
        if hosts.contains(&index) {
            part.hosts.insert(name.into());
        }
        if !node.users.iter().all(|user| read.contains(user)) {
            part.exposed.insert(name.into());
        }
    }
    let skipped = unpruned.len() - suspects.len();
    (parts.into_values().collect(), skipped)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: Search = Search {
        integers: false,
        prunes: false,
    };

    /// In `units`, a bar stands for a tab and a space for the end of a line. The user has asked for `named`.
    fn parts(units: &[&str], search: Search) -> (Vec<Part>, usize) {
        let outlines: Vec<String> = units
            .iter()
            .map(|unit| unit.replace('|', "\t").replace(' ', "\n"))
            .collect();
        choose(
            &outlines,
            search,
            |symbol| symbol == "named",
            |_, symbol| symbol != "unchosen",
        )
    }

    fn list(parts: &[Part], field: fn(&Part) -> &BTreeSet<String>) -> String {
        let names: Vec<&str> = parts.iter().flat_map(field).map(String::as_str).collect();
        names.join(" ")
    }

    #[test]
    fn suspects_have_the_arithmetic_of_a_transform_and_take_a_pointer() {
        let cases = [
            ("f|pl|2|0|50", "f"),
            ("f|pl|1|0|50", ""),
            ("f|l|2|0|50", ""),
            ("f|p|15|0|50", ""),
            ("f|p|16|0|50", "f"),
            ("f|p|2|0|50|f", "f"),
            ("f|pln|1|0|50|cosf", "f"),
            ("f|pl|0|0|50|add add||1|0|5", "f"),
            ("f|plx|0|0|50", ""),
            ("named||0|0|1", "named"),
            ("f|ln|4|4|50", "f"),
            ("unchosen|pl|2|0|50", ""),
            (
                "a|pl|2|0|9 b|p|0|0|9|a c|p|0|0|9|b d|p|0|0|9|c e|p|0|0|9|d",
                "a b c d",
            ),
        ];
        for (unit, wanted) in cases {
            let (parts, _) = parts(&[unit], PLAIN);
            assert_eq!(list(&parts, |part| &part.suspects), wanted, "{unit}");
        }
    }

    #[test]
    fn pruning_spares_sparse_code_and_cpp_that_cannot_run() {
        let search = Search {
            integers: true,
            prunes: true,
        };
        let unit = "dense|pl|2|0|50 sparse|pl|2|0|5000 fixed|plx|0|0|50 _Z4testPf|pl|2|0|50|fopen";

        let (parts, skipped) = parts(&[unit], search);
        assert_eq!(list(&parts, |part| &part.suspects), "dense fixed");
        assert_eq!(skipped, 2);
    }

    #[test]
    fn whatever_shares_state_with_a_suspect_is_read() {
        let units = [
            "fft|pln|4|4|50|table|%plan table|g|0|0|0",
            "apart||0|0|1|table table|gs|0|0|0",
            "set||0|0|1|table make||0|0|1|log|%plan log||0|0|1 other||0|0|1|log",
        ];

        let (parts, _) = parts(&units, PLAIN);
        assert_eq!(parts.iter().map(|it| it.unit).collect::<Vec<_>>(), [0, 2]);
        assert_eq!(list(&parts, |part| &part.hosts), "fft");
        assert_eq!(list(&parts, |part| &part.read), "fft table log make set");
        assert_eq!(list(&parts, |part| &part.exposed), "log");
    }

    #[test]
    fn an_initialiser_that_reaches_an_unknown_function_is_a_hazard() {
        for (callee, wanted) in [("malloc", None), ("fopen", Some("_GLOBAL__a"))] {
            let unit = format!(
                "f|pl|2|0|50 llvm.global_ctors|g|0|0|0|_GLOBAL__a _GLOBAL__a|s|0|0|1|{callee}"
            );
            assert_eq!(parts(&[&unit], PLAIN).0[0].load_hazard.as_deref(), wanted);
        }
    }
}
