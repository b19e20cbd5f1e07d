//! Combines calls of constructors until all of a client's needs are met.

use super::arguments::OtherTables;
use super::offers::{Offer, Supply};
use super::{Client, Constructors, MOST_PARAMETERS, Need, is_table};
use crate::analysis::Effects;
use crate::analysis::candidates::Callee;
use crate::analysis::candidates::ports::record_of;
use crate::ir::{FunctionId, GlobalId, Type};
use crate::spec::{Argument, ExampleCall};
use std::collections::BTreeSet;

/// How many setups get the full search.
const MOST_SETUPS: usize = 6;
/// How many more may be kept in reserve.
const MOST_IN_RESERVE: usize = 18;
/// How many setups are gathered before the best are chosen.
const MOST_GATHERED: usize = 8 * MOST_SETUPS;
/// How often the search goes through the constructors. A library may have hundreds for one type.
const MOST_PASSES: usize = 64;
const MOST_CALLS: usize = 3;

/// One way to prepare for a call.
#[derive(Clone, Default)]
pub(crate) struct Setup {
    /// The calls, in order.
    pub constructors: Vec<Callee>,
    /// What the client is then given in each of these ports.
    pub handed: Vec<(usize, Argument)>,
    /// The globals that the constructors write.
    pub writes: BTreeSet<GlobalId>,
    /// The functions whose addresses they store.
    pub code: BTreeSet<FunctionId>,
    /// Whether what they make depends on their arguments alone.
    pub pure: bool,
    /// Whether they compute sines or cosines.
    pub has_sines: bool,
    /// Whether there are many likelier setups, so that this one gets only a few trials.
    pub is_in_reserve: bool,
    /// Whether it takes no size, since it hands over what is there already: constants, or an example's arguments.
    pub is_ready: bool,
    /// Set if it is a call in the user's example.
    pub example: Option<ExampleCall>,
    /// The integers that were seen in a ready setup. One of them may be its size.
    pub numbers: Vec<i64>,
}

pub(in crate::analysis::candidates) struct Setups {
    /// The likeliest first.
    pub list: Vec<Setup>,
    /// Whether no limit of the search has left one out.
    pub is_complete: bool,
}

impl Setup {
    /// How many ports get memory of the caller's that a constructor has filled.
    pub(in crate::analysis::candidates) fn fills(&self) -> usize {
        let arguments = self.handed.iter().map(|(_, argument)| argument);
        arguments
            .filter(|it| matches!(it, Argument::Space(_)))
            .count()
    }

    /// The globals in which it finds plans and tables.
    pub fn constants(&self) -> impl Iterator<Item = GlobalId> {
        self.handed.iter().filter_map(|(_, it)| it.constant())
    }

    /// Whether it has a call of this function.
    pub(in crate::analysis::candidates) fn calls(&self, id: FunctionId) -> bool {
        self.constructors.iter().any(|callee| callee.id == id)
    }

    /// Whether this call is given a plan that an earlier one has made.
    pub(in crate::analysis::candidates) fn is_sizer(&self, callee: &Callee) -> bool {
        let is_first = self.constructors[0].id == callee.id;
        let mut arguments = callee.choices.iter().flatten();
        !is_first && arguments.any(|it| self.handed.iter().any(|(_, plan)| plan == it))
    }

    /// Adds a call that makes these supplies and has these effects.
    pub(super) fn add_call(&mut self, mut callee: Callee, supplies: &[Supply], effects: &Effects) {
        // Each parameter of each call has a number of its own for its space.
        let call = self.constructors.len();
        let first_space = call * MOST_PARAMETERS;
        for argument in callee.choices.iter_mut().flatten() {
            if let Argument::Space(index) = argument {
                *index += first_space;
            }
        }
        // A seal reads back a constructor's arguments, and an array may have more entries than were tried.
        self.pure &= callee.sides.is_empty();
        self.constructors.push(callee);

        for supply in supplies {
            let argument = match supply.offer {
                Offer::Result => Argument::Result(call),
                Offer::InResult(offset) => {
                    // What else the result holds may lead into the plan, which therefore cannot be sealed.
                    self.pure = false;
                    Argument::InResult(call, offset)
                }
                Offer::Out(index) => Argument::Loaded(first_space + index),
                Offer::Fill(index) => Argument::Space(first_space + index),
            };
            self.handed.push((supply.port, argument));
        }

        self.writes.extend(&effects.writes);
        self.code.extend(&effects.code);
        self.has_sines |= effects.trigonometry;
        // Through a global or a function's address, something other than the arguments could shape the plan.
        self.pure &= effects.reads.is_empty()
            && effects.writes.is_empty()
            && !effects.lends
            && effects.code.is_empty();
    }

    /// Lower is likelier: few calls, plans that the library allocates, and constructors that take a size.
    fn rank(&self, client: FunctionId) -> impl Ord + use<> {
        let mut takes_number = false;
        // A constructor tends to stand near the function that it is for.
        let mut distance = 0;
        for callee in &self.constructors {
            takes_number |= callee.kinds.iter().any(Type::is_number);
            distance += callee.id.abs_diff(client);
        }
        (
            self.constructors.len(),
            self.fills(),
            !takes_number,
            distance,
        )
    }
}

impl Constructors<'_, '_> {
    /// The ways to meet all the needs.
    pub(in crate::analysis::candidates) fn setups(&self, client: Client, needs: &[Need]) -> Setups {
        let mut setups = self.constructed(client, needs);
        let mut made = Vec::new();
        for need in needs {
            match need {
                Need::Port(port) => made.push(*port),
                Need::Global(_) => return setups,
            }
        }

        // Any function that fills an array passes for the constructor of a table, so what callers pass is likelier.
        let has_table = made.iter().any(|port| is_table(&client.ports[*port].slot));
        if has_table || setups.list.is_empty() {
            setups.list.splice(..0, self.found_setups(client, &made));
        }
        setups
    }

    /// The setups that find the `made` ports in constants, or in the struct of a caller.
    pub(super) fn found_setups(&self, client: Client, made: &[usize]) -> Vec<Setup> {
        let mut ports = made.iter().map(|port| &client.ports[*port]);
        let are_parameters = ports.all(|port| port.within.is_none() && !port.slot.kind.is_number());
        if made.is_empty() || !are_parameters {
            return Vec::new();
        }

        let mut sites = Vec::new();
        if self.sources.keeps_places(client.id) {
            sites = self.sources.uses.sites(client.id);
        }
        let mut setups = self.constant_setups(client, made, &sites);
        setups.extend(self.owner_setups(client, made, &sites));
        setups
    }

    /// The ways in which constructors meet all the needs themselves.
    pub(super) fn constructed(&self, client: Client, needs: &[Need]) -> Setups {
        let mut search = Search {
            constructors: self,
            client,
            found: Vec::new(),
            passes: 0,
        };
        // A later need that nothing meets would be looked for again after each way to meet the first.
        if needs.iter().skip(1).all(|it| self.is_offered(client, *it)) {
            let empty = Setup {
                pure: true,
                ..Setup::default()
            };
            search.complete(empty, needs);
        }

        let mut list = search.found;
        if let [Need::Port(port)] = *needs {
            let with_options = self.setups_with_options(client, port, &list);
            list.extend(self.sized_setups(client, port, &list));
            list.extend(with_options);
        }
        list.sort_by_key(|setup| setup.rank(client.id));
        let is_complete = list.len() <= MOST_SETUPS && search.passes <= MOST_PASSES;
        let rest = split_off_unlikely(&mut list);
        list.extend(self.reserve(client, needs, rest));
        Setups { list, is_complete }
    }

    /// Those of the unlikely setups that still deserve a trial. A library may make one type of plan for many
    /// algorithms, and nothing but an experiment tells which constructor is for this one.
    fn reserve(&self, client: Client, needs: &[Need], mut setups: Vec<Setup>) -> Vec<Setup> {
        let [Need::Port(port)] = *needs else {
            return Vec::new();
        };
        // Any function that fills an array would pass for the constructor of a table.
        let pointee = client.ports[port].slot.kind.pointee();
        let record = record_of(self.sources, client.id, client.ports, port);
        let Some(record) = record.filter(|_| !is_table(&client.ports[port].slot)) else {
            return Vec::new();
        };

        // Likewise any that returns a `void *`, so it must be seen to use the struct.
        if pointee.is_some_and(|pointee| pointee.void) {
            let users = self.sources.uses.record_users(&record.name);
            let makers = self.sources.uses.reaching(users, &[]);
            setups.retain(|setup| setup.constructors.iter().all(|it| makers.contains(&it.id)));
        }

        setups.truncate(MOST_IN_RESERVE);
        for setup in &mut setups {
            setup.is_in_reserve = true;
        }
        setups
    }

    fn is_offered(&self, client: Client, need: Need) -> bool {
        let Need::Port(port) = need else {
            return true;
        };
        let mut suppliers = self.suppliers(client, need).into_iter();
        suppliers.any(|id| !self.offers(id, client, port).is_empty())
    }
}

/// Leaves the setups that get the full search. Dozens of functions may fill some part of a large struct, such as a
/// decoder, but only those that compute sines can fill its tables.
fn split_off_unlikely(setups: &mut Vec<Setup>) -> Vec<Setup> {
    let mut likely = setups.len().min(MOST_SETUPS);
    if setups.len() > MOST_SETUPS && setups.iter().any(|setup| setup.has_sines) {
        setups.sort_by_key(|setup| !setup.has_sines);
        let calls = setups[0].constructors.len();
        let best = setups.partition_point(|it| it.has_sines && it.constructors.len() == calls);
        likely = likely.min(best);
    }
    setups.split_off(likely)
}

struct Search<'a, 's> {
    constructors: &'a Constructors<'a, 's>,
    client: Client<'a>,
    found: Vec<Setup>,
    passes: usize,
}

impl Search<'_, '_> {
    /// Finds the setups that start with `so_far` and meet the remaining `needs`.
    fn complete(&mut self, so_far: Setup, needs: &[Need]) {
        let Some((first, others)) = needs.split_first() else {
            self.found.push(so_far);
            return;
        };
        self.passes += 1;
        if self.passes > MOST_PASSES {
            return;
        }

        for id in self.constructors.suppliers(self.client, *first) {
            if self.found.len() >= MOST_GATHERED {
                return;
            }
            for supplies in self.constructors.ways_to_meet(id, self.client, *first) {
                if self.found.len() < MOST_GATHERED {
                    self.go_on_with(&so_far, id, supplies, others);
                }
            }
        }
    }

    /// Adds a call of `id` that makes `supplies` and meets as many of the `others` as it can, and completes that.
    fn go_on_with(
        &mut self,
        so_far: &Setup,
        id: FunctionId,
        mut supplies: Vec<Supply>,
        others: &[Need],
    ) {
        let constructors = self.constructors;
        let Some(effects) = constructors.effects(id) else {
            return;
        };

        let mut unmet = Vec::new();
        for &need in others {
            match need {
                Need::Global(global) if effects.writes.contains(&global) => {}
                Need::Global(_) => unmet.push(need),
                Need::Port(port) => {
                    let mut offers = constructors.offers(id, self.client, port).into_iter();
                    match offers.find(|offer| supplies.iter().all(|it| it.offer != *offer)) {
                        Some(offer) => supplies.push(Supply { port, offer }),
                        None => unmet.push(need),
                    }
                }
            }
        }

        if so_far.constructors.len() < MOST_CALLS
            && let Some(callee) = constructors.callee(id, &supplies, OtherTables::AreBlank)
        {
            let mut setup = so_far.clone();
            setup.add_call(callee, &supplies, effects);
            self.complete(setup, &unmet);
        }
    }
}
