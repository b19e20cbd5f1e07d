//! Plans and tables that lie in a larger struct, their *owner*, such as a decoder.
//!
//! Given the call `fft(&d->plan, x)` in `decode(decoder *d)`, any constructor of a decoder makes a plan too.

use super::{Client, Constructors, Need, Setup, is_table};
use crate::analysis::candidates::ports::parameter_ports;
use crate::analysis::{Site, Source};
use crate::spec::{Argument, Path, Start, Trail};

/// The most setups that go through an owner.
const MOST_OWNERS: usize = 3;

/// A parameter of a caller, and the path from there to each of the client's plans and tables.
struct Owner {
    parameter: usize,
    paths: Vec<(usize, Path)>,
}

impl Constructors<'_, '_> {
    /// The setups that make a struct in which one of the client's callers finds all the `made` ports.
    pub(super) fn owner_setups(
        &self,
        client: Client,
        made: &[usize],
        sites: &[Site],
    ) -> Vec<Setup> {
        let mut setups: Vec<Setup> = Vec::new();
        let mut tried = Vec::new();
        for site in sites {
            let Some(owner) = self.owner_at(site, made) else {
                continue;
            };
            let record = self.sources.record_of(site.caller, owner.parameter);
            let key = (record.map(|it| &it.name), owner.paths.clone());
            if record.is_none() || tried.contains(&key) || setups.len() >= MOST_OWNERS {
                continue;
            }
            tried.push(key);

            let caller = Client {
                id: site.caller,
                ports: &parameter_ports(self.sources, site.caller),
                reads: client.reads,
            };
            let makers = self.constructed(caller, &[Need::Port(owner.parameter)]);
            for setup in makers.list.into_iter().filter(|it| !it.is_in_reserve) {
                if !setup.calls(client.id) {
                    setups.extend(through(setup, &owner));
                }
            }
        }
        setups.truncate(MOST_OWNERS);
        setups
    }

    fn owner_at(&self, site: &Site, made: &[usize]) -> Option<Owner> {
        let mut parameter = None;
        let mut paths = Vec::new();
        for &port in made {
            let origin = site.arguments[port].last()?;
            let Source::Parameter(index) = origin.source else {
                return None;
            };
            if *parameter.get_or_insert(index) != index {
                return None;
            }
            paths.push((port, origin.path));
        }

        // A caller that only passes its own plan on owns nothing.
        let parameter = parameter?;
        let takes_member = site.arguments[made[0]].len() > 1;
        if !takes_member || !self.sources.keeps_places(site.caller) {
            return None;
        }
        let slot = &self.sources.signatures[&site.caller].parameters[parameter];
        (!is_table(slot)).then_some(Owner { parameter, paths })
    }
}

/// Turns a setup that makes the owner into one for the client.
fn through(mut setup: Setup, owner: &Owner) -> Option<Setup> {
    let (start, to_owner) = match setup.handed.first()?.1 {
        Argument::Result(call) => (Start::Result(call), Path::default()),
        Argument::InResult(call, offset) => (
            Start::Result(call),
            Path::default().plus(offset as i64).load()?,
        ),
        Argument::Space(space) => (Start::Space(space), Path::default()),
        Argument::Loaded(space) => (Start::Loaded(space), Path::default()),
        _ => return None,
    };

    setup.handed.clear();
    for &(port, path) in &owner.paths {
        let path = to_owner.then(path)?;
        let trail = Trail { start, path };
        setup.handed.push((port, Argument::Found(trail)));
    }
    // Whoever has the owner can change what lies in it, so the guard must compare that.
    setup.pure = false;
    Some(setup)
}
