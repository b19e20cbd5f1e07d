//! The outlines of all units as one graph, with an edge from each function or global to what it mentions.

use super::outline::{self, Item, Trait};
use crate::ir::{library, streams};
use std::collections::{BTreeSet, HashMap};

/// Indices into `Graph::nodes`.
pub(super) type Set = BTreeSet<usize>;

/// As a number of steps, it stands for no limit.
pub(super) const ANY_DISTANCE: usize = usize::MAX;

pub(super) struct Node<'o> {
    pub unit: usize,
    pub item: Item<'o>,
    /// The nodes that it mentions, and those that mention it.
    pub uses: Vec<usize>,
    pub users: Vec<usize>,
    /// The symbols that it mentions and no unit defines.
    pub externals: Vec<&'o str>,
}

impl Node<'_> {
    pub fn has(&self, wanted: Trait) -> bool {
        self.item.has(wanted)
    }

    /// Whether it is a function of the user's, not of the standard library.
    pub fn is_own_function(&self) -> bool {
        !self.has(Trait::Global) && !library::is_standard(self.item.name)
    }

    pub fn calls_trigonometry(&self) -> bool {
        let mut externals = self.externals.iter().copied();
        externals.any(library::is_trigonometric)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Towards {
    Uses,
    Users,
}

pub(super) struct Graph<'o> {
    pub nodes: Vec<Node<'o>>,
}

impl<'o> Graph<'o> {
    pub fn new(outlines: &'o [String]) -> Graph<'o> {
        // A local name is known with its unit, and a public one without.
        let mut definitions: HashMap<(Option<usize>, &str), Vec<usize>> = HashMap::new();
        let mut nodes = Vec::new();
        for (unit, text) in outlines.iter().enumerate() {
            for item in outline::items(text) {
                let scope = item.has(Trait::Local).then_some(unit);
                let namesakes = definitions.entry((scope, item.name)).or_default();
                namesakes.push(nodes.len());
                nodes.push(Node {
                    unit,
                    item,
                    uses: Vec::new(),
                    users: Vec::new(),
                    externals: Vec::new(),
                });
            }
        }

        for index in 0..nodes.len() {
            if streams::is_known(nodes[index].item.name) {
                continue;
            }
            for name in nodes[index].item.symbols.clone() {
                let local = definitions.get(&(Some(nodes[index].unit), name));
                let Some(targets) = local.or_else(|| definitions.get(&(None, name))) else {
                    nodes[index].externals.push(name);
                    continue;
                };
                for &target in targets {
                    nodes[index].uses.push(target);
                    nodes[target].users.push(index);
                }
            }
        }
        Graph { nodes }
    }

    /// The nodes that pass a test.
    pub fn select(&self, test: impl Fn(&Node) -> bool) -> Set {
        let mut found = Set::new();
        for (index, node) in self.nodes.iter().enumerate() {
            if test(node) {
                found.insert(index);
            }
        }
        found
    }

    /// Adds to `found` what lies within so many steps of it, going only through the nodes that `admits` accepts.
    pub fn spread(
        &self,
        mut found: Set,
        towards: Towards,
        steps: usize,
        admits: impl Fn(usize) -> bool,
    ) -> Set {
        let mut frontier: Vec<usize> = found.iter().copied().collect();
        for _ in 0..steps {
            if frontier.is_empty() {
                break;
            }
            for index in std::mem::take(&mut frontier) {
                let neighbours = match towards {
                    Towards::Uses => &self.nodes[index].uses,
                    Towards::Users => &self.nodes[index].users,
                };
                for &next in neighbours {
                    if admits(next) && found.insert(next) {
                        frontier.push(next);
                    }
                }
            }
        }
        found
    }

    /// These nodes and all that they lead to.
    pub fn reachable(&self, from: Set) -> Set {
        self.spread(from, Towards::Uses, ANY_DISTANCE, |_| true)
    }
}
