//! Chooses the functions that could be a transform, and all that the analysis of those depends on.

use super::outline;
use super::outline::{Item, Trait};
use crate::ir::library;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Code without a loop is a transform of 8 points or more only with this many sums.
const MANY_SUMS: u32 = 16;
/// The loops of the FFTs that were measured have 2% or more, and those of interpreters and databases mostly under 0.3%.
const LEAST_DENSITY: f64 = 0.005;
/// How many calls may lie between a transform and its loops, and between its size as a constant and the transform.
const WRAPPERS: usize = 3;
const CALLERS: usize = 2;

/// What is wanted of one unit, by symbol.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Part {
    pub unit: usize,
    /// The functions that could be a transform.
    pub suspects: BTreeSet<String>,
    /// Those that could have one among their statements.
    pub hosts: BTreeSet<String>,
    /// All these, and the others whose code must be analysed.
    pub read: BTreeSet<String>,
    /// What other functions mention of those, which can then be reached in unknown ways.
    pub exposed: BTreeSet<String>,
    /// An initialiser that is not safe to run.
    pub load_hazard: Option<String>,
}

#[derive(Clone, Copy)]
pub(crate) struct Search {
    pub integers: bool,
    pub prunes: bool,
}

struct Graph<'o> {
    /// With the unit.
    items: Vec<(usize, Item<'o>)>,
    mentions: Vec<Vec<usize>>,
    mentioners: Vec<Vec<usize>>,
    /// What each mentions and no unit defines.
    externals: Vec<Vec<&'o str>>,
}

type Set = BTreeSet<usize>;

fn spread(
    mut found: Set,
    edges: &[Vec<usize>],
    steps: usize,
    admits: impl Fn(usize) -> bool,
) -> Set {
    let mut front: Vec<usize> = found.iter().copied().collect();
    for _ in 0..steps {
        if front.is_empty() {
            break;
        }
        front = front
            .iter()
            .flat_map(|item| &edges[*item])
            .copied()
            .filter(|next| admits(*next) && found.insert(*next))
            .collect();
    }
    found
}

impl<'o> Graph<'o> {
    fn new(outlines: &'o [String]) -> Graph<'o> {
        let units = outlines.iter().enumerate();
        let items: Vec<(usize, Item)> = units
            .flat_map(|(unit, text)| outline::items(text).map(move |item| (unit, item)))
            .collect();
        let mut names: HashMap<(Option<usize>, &str), Vec<usize>> = HashMap::new();
        for (index, (unit, item)) in items.iter().enumerate() {
            names
                .entry((item.has(Trait::Local).then_some(*unit), item.name))
                .or_default()
                .push(index);
        }
        let [mut mentions, mut mentioners] = [(); 2].map(|()| vec![Vec::new(); items.len()]);
        let mut externals = vec![Vec::new(); items.len()];
        for (index, (unit, item)) in items.iter().enumerate() {
            for &name in item.mentions.iter().filter(|name| !name.starts_with('%')) {
                let found = names
                    .get(&(Some(*unit), name))
                    .or_else(|| names.get(&(None, name)));
                externals[index].extend(found.is_none().then_some(name));
                for &other in found.into_iter().flatten() {
                    mentions[index].push(other);
                    mentioners[other].push(index);
                }
            }
        }
        Graph {
            items,
            mentions,
            mentioners,
            externals,
        }
    }

    fn all(&self, test: impl Fn(usize, &Item) -> bool) -> Set {
        self.items
            .iter()
            .enumerate()
            .filter(|(index, (_, item))| test(*index, item))
            .map(|(index, _)| index)
            .collect()
    }

    fn is_own_function(&self, index: usize) -> bool {
        let item = &self.items[index].1;
        !item.has(Trait::Global) && !library::is_standard(item.name)
    }

    fn below(&self, items: Set) -> Set {
        spread(items, &self.mentions, usize::MAX, |_| true)
    }

    /// A function, and what it calls that has no loop.
    fn helpers(&self, index: usize) -> Set {
        spread([index].into(), &self.mentions, 4, |next| {
            !self.items[next].1.has(Trait::Loops)
        })
    }

    fn is_scaling(&self, index: usize) -> bool {
        self.helpers(index)
            .iter()
            .any(|helper| self.items[*helper].1.has(Trait::Scales))
    }

    fn has_sines(&self, index: usize) -> bool {
        self.helpers(index)
            .iter()
            .flat_map(|helper| &self.externals[*helper])
            .any(|name| library::is_trigonometric(name))
    }

    /// The functions with the loops or the long code of a transform. Their sums may be in helpers, such as a complex product.
    fn cores(&self, integers: bool) -> Set {
        self.all(|index, item| {
            if !self.is_own_function(index) {
                return false;
            }
            let sums: u32 = self
                .helpers(index)
                .iter()
                .map(|helper| self.items[*helper].1.sums)
                .sum();
            let repeats = item.has(Trait::Loops) || self.mentions[index].contains(&index);
            // One helper may be called for both parts, and a relative of real numbers has only one part.
            let is_enough = sums >= 2
                || sums > item.sums
                || sums == 1 && item.has(Trait::Nests) && self.has_sines(index);
            sums >= MANY_SUMS || repeats && (is_enough || integers && self.is_scaling(index))
        })
    }

    /// Whether it has nested loops, and sines or enough arithmetic for a complex product and a butterfly.
    fn may_host(&self, index: usize) -> bool {
        let (item, helpers) = (&self.items[index].1, self.helpers(index));
        let arithmetic: u32 = helpers
            .iter()
            .map(|it| self.items[*it].1.sums + self.items[*it].1.products)
            .sum();
        item.has(Trait::Nests)
            && !item.name.starts_with("_Z")
            && (arithmetic >= 8 || self.has_sines(index))
    }

    /// The share of float arithmetic in a function and its helpers, but for the standard library's other code.
    fn density(&self, index: usize) -> f64 {
        let (mut arithmetic, mut all) = (0, 1);
        for helper in self.helpers(index) {
            let item = &self.items[helper].1;
            arithmetic += item.sums + item.products;
            all += if self.is_own_function(helper) {
                item.instructions
            } else {
                0
            };
        }
        f64::from(arithmetic) / f64::from(all)
    }

    /// The functions that use the variables or the structs that these do.
    fn sharers(&self, code: &Set) -> Set {
        let variables = code.iter().copied().filter(|index| {
            self.items[*index].1.has(Trait::Global) && !self.items[*index].1.name.starts_with("_ZT")
        });
        let holders = spread(variables.collect(), &self.mentioners, usize::MAX, |next| {
            self.items[next].1.has(Trait::Global)
        });
        let mentioned = code
            .iter()
            .filter(|index| self.is_own_function(**index))
            .flat_map(|index| &self.items[*index].1.mentions);
        let records: BTreeSet<&str> = mentioned
            .copied()
            .filter(|name| name.starts_with('%'))
            .collect();
        let users = self.all(|_, item| item.mentions.iter().any(|name| records.contains(name)));
        &spread(holders, &self.mentioners, 1, |_| true) | &users
    }

    /// The functions of C++ that lead to an unknown symbol, so that they will hardly be run. Through one that uses a
    /// framework, such as a test, all of that would have to be read.
    fn worldly(&self) -> Set {
        let is_unknown = |name: &&str| !library::is_harmless(name) && !name.starts_with("llvm.");
        let users = self.all(|index, _| self.externals[index].iter().any(is_unknown));
        let mut all = spread(users, &self.mentioners, usize::MAX, |_| true);
        all.retain(|index| self.items[*index].1.name.starts_with("_Z"));
        all
    }

    fn load_hazard(&self, unit: usize) -> Option<String> {
        let list =
            self.all(|index, item| self.items[index].0 == unit && item.name == "llvm.global_ctors");
        let is_harmful = |index: &usize| {
            self.items[*index].1.has(Trait::Assembly)
                || !self.externals[*index]
                    .iter()
                    .all(|name| library::is_harmless(name))
        };
        let mut initialisers = list
            .iter()
            .flat_map(|list| &self.mentions[*list])
            .filter(|it| self.items[**it].1.name.starts_with("_GLOBAL__"));
        initialisers
            .find(|it| self.below([**it].into()).iter().any(is_harmful))
            .map(|it| self.items[*it].1.name.to_owned())
    }
}

/// With `integers`, fixed point counts too. `is_named` tells the symbols that the builder may mean, which are chosen in any case.
/// If it `prunes`, it passes over code with little arithmetic, and also tells how many functions that spared.
pub(crate) fn choose(
    outlines: &[String],
    Search { integers, prunes }: Search,
    is_named: impl Fn(&str) -> bool,
) -> (Vec<Part>, usize) {
    let graph = Graph::new(outlines);
    let takes_pointer = |index: usize| {
        graph.is_own_function(index) && graph.items[index].1.has(Trait::TakesPointer)
    };
    let named = graph.all(|index, item| graph.is_own_function(index) && is_named(item.name));
    let around = |cores: Set| {
        let wrappers = spread(cores, &graph.mentioners, WRAPPERS, takes_pointer);
        Set::from_iter(
            wrappers
                .into_iter()
                .filter(|index| takes_pointer(*index))
                .chain(named.iter().copied()),
        )
    };
    let cores = graph.cores(integers);
    let is_likely = |index: &usize| {
        !prunes || graph.density(*index) >= LEAST_DENSITY || integers && graph.is_scaling(*index)
    };
    let worldly = &if prunes { graph.worldly() } else { Set::new() } - &named;
    let suspects = &around(cores.iter().copied().filter(is_likely).collect()) - &worldly;
    let hosts: Set = cores
        .iter()
        .copied()
        .filter(|index| is_likely(index) && graph.may_host(*index))
        .collect();
    let skipped = around(cores).len() - suspects.len();

    // What fills a caller's table may share nothing with the transform but its purpose.
    let code = graph.below(&suspects | &hosts);
    let fillers = graph.all(|index, _| {
        !code.is_empty()
            && graph.externals[index]
                .iter()
                .any(|name| library::is_trigonometric(name))
    });
    let (sharers, can_run) = (graph.sharers(&code), |index| {
        graph.is_own_function(index) && !worldly.contains(&index)
    });
    let constructors = spread(
        &(&sharers | &fillers) - &worldly,
        &graph.mentioners,
        1,
        can_run,
    );
    let callers = spread(
        &(&suspects | &hosts) | &constructors,
        &graph.mentioners,
        CALLERS,
        can_run,
    );
    // What a worldly sharer calls stays unread, and so counts as writing whatever it is given.
    let read = &(&graph.below(&code | &constructors) | &callers) | &sharers;

    let mut parts: BTreeMap<usize, Part> = BTreeMap::new();
    for &index in &read {
        let (unit, item) = &graph.items[index];
        let part = parts.entry(*unit).or_insert_with(|| Part {
            unit: *unit,
            load_hazard: graph.load_hazard(*unit),
            ..Part::default()
        });
        part.read.insert(item.name.into());
        part.suspects
            .extend(suspects.contains(&index).then(|| item.name.into()));
        part.hosts
            .extend(hosts.contains(&index).then(|| item.name.into()));
        part.exposed.extend(
            graph.mentioners[index]
                .iter()
                .any(|other| !read.contains(other))
                .then(|| item.name.into()),
        );
    }
    (parts.into_values().collect(), skipped)
}
