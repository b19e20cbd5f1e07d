//! Compiles the adapters of one unit's loops, tests them, and compiles the unit with the hooks of those that pass.

use super::UnitSums;
use crate::analysis::sums::Nest;
use crate::driver::culprits;
use crate::frontend::c::probe::Platform;
use crate::frontend::c::sums::{self, Bench, Hooks, Place, Subject, Texts, Verdict};
use crate::ir::FunctionId;
use crate::ir::source::FunctionSource;
use facc_core::arithmetic::Arithmetic;
use facc_core::config::Purpose;
use facc_core::patch::{Patch, PatchedUnit};
use facc_core::report::{FunctionReport, Status};
use facc_core::request::Request;
use facc_core::toolchain::{self, Language};
use facc_core::{digest, error, text};
use facc_sums::print::{self, Fused, Names};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// So many cases must have reached the adapter.
const FEWEST_CASES: usize = 2;

/// A loop with a plan.
pub(super) struct Candidate<'c> {
    pub id: FunctionId,
    pub function: &'c FunctionSource,
    /// See `Subject`.
    pub parameters: Option<usize>,
    pub conditions: Vec<String>,
    pub nest: Nest,
    pub place: Place,
    pub entry: FunctionReport,
}

/// A loop with its hooks.
struct Hooked<'c> {
    own: Candidate<'c>,
    symbol: String,
    hooks: Hooks,
    text: String,
    fused: Fused,
    /// Its adapter's object and sources, by their paths in the library's folder.
    files: BTreeMap<PathBuf, Vec<u8>>,
}

struct Builder<'b> {
    request: &'b Request,
    number: usize,
    arithmetic: &'b Arithmetic,
    bench: Bench<'b>,
}

pub(super) fn build(
    request: &Request,
    platform: &Platform,
    (number, arithmetic): (usize, &Arithmetic),
    texts: &Texts,
    candidates: Vec<Candidate>,
    sums: &mut UnitSums,
) {
    let inclusions = sums.inclusions.clone();
    let builder = Builder {
        request,
        number,
        arithmetic,
        bench: Bench {
            request,
            platform,
            unit: &request.units()[number],
            inclusions: &inclusions,
            condition: &arithmetic.condition,
            stem: request.work().join(format!("sums{number}/trial")),
        },
    };

    let mut loops = Vec::new();
    for (index, candidate) in candidates.into_iter().enumerate() {
        loops.push(builder.hook(candidate, index, texts));
    }
    if builder.must_follow_fusing() {
        builder.follow_fusing(&mut loops, texts);
    }
    for round in rounds(&loops) {
        builder.test(&mut loops, &round);
    }
    builder.compile_unit(&mut loops, sums);

    for one in loops {
        let mut entry = one.own.entry;
        if entry.reason.is_none() {
            entry.status = Status::Accelerated;
            sums.adapters.extend(
                one.files
                    .keys()
                    .filter(|it| it.extension() == Some("o".as_ref()))
                    .cloned(),
            );
            sums.files.extend(one.files);
        } else {
            (entry.adapter, entry.backend, entry.range) = (None, None, None);
        }
        sums.entries.push(entry);
    }
}

/// The loops that can be tested in one program: none lies in another, or in a function that another calls.
fn rounds(loops: &[Hooked]) -> Vec<Vec<usize>> {
    const MOST_TESTS: usize = 256;
    let clash = |a: &Candidate, b: &Candidate| {
        let overlap = a.place.file == b.place.file
            && a.place.bytes.start < b.place.bytes.end
            && b.place.bytes.start < a.place.bytes.end;
        overlap || a.nest.followed.contains(&b.id) || b.nest.followed.contains(&a.id)
    };

    let mut all: Vec<Vec<usize>> = Vec::new();
    for (index, one) in loops
        .iter()
        .enumerate()
        .filter(|it| it.1.own.entry.reason.is_none())
    {
        match all.iter_mut().find(|round| {
            round.len() < MOST_TESTS && !round.iter().any(|it| clash(&loops[*it].own, &one.own))
        }) {
            Some(round) => round.push(index),
            None => all.push(vec![index]),
        }
    }
    all
}

fn keep_for_fusing(entry: &mut FunctionReport) {
    let why = "the compiler fuses some of its products and sums, in a way that no kernel repeats";
    entry.reason.get_or_insert(why.into());
    entry.unlock = Some(".reorder_sums()".into());
}

impl Hooked<'_> {
    fn subject(&self) -> Subject<'_> {
        Subject {
            nest: &self.own.nest,
            hooks: &self.hooks,
            place: &self.own.place,
            text: &self.text,
            file: &self.own.entry.file,
            function: &self.own.function.name,
            parameters: self.own.parameters,
            conditions: &self.own.conditions,
        }
    }

    /// The stem of its adapter's files.
    fn stem(&self) -> String {
        let tag = &self.symbol[self.symbol.len() - 8..];
        format!(
            "{}-{}-{tag}.adapter",
            text::identifier(&self.own.function.name),
            self.own.entry.line
        )
    }
}

impl Builder<'_> {
    fn is_cpp(&self) -> bool {
        self.bench.unit.language == Language::Cpp
    }

    fn must_follow_fusing(&self) -> bool {
        self.arithmetic.can_fuse && !self.request.config.reorder_sums
    }

    /// Has each kernel fuse if its loop does, with hooks and without. A loop that fuses only in places is kept.
    fn follow_fusing(&self, loops: &mut [Hooked], texts: &Texts) {
        let hooks: Vec<&Hooks> = loops.iter().map(|it| &it.hooks).collect();
        let both = self.bench.fusing(&hooks).unwrap_or_default();
        for one in loops.iter_mut().filter(|it| it.own.nest.plan.has_floats()) {
            let lines = one
                .own
                .nest
                .arithmetic
                .iter()
                .map(|it| texts.line(*it))
                .collect();
            match both.each_ref().map(|it| it.of(&lines)) {
                [Some(false), Some(false)] => {}
                [Some(true), Some(true)] => one.fused = Fused::Always,
                _ => keep_for_fusing(&mut one.own.entry),
            }
        }
    }

    fn hook<'c>(&self, mut own: Candidate<'c>, index: usize, texts: &Texts) -> Hooked<'c> {
        // The same loop of a header has the same adapter in each unit, which is then linked once.
        // But each unit may fuse in its own way.
        let adapter = self.adapter(&own, "", "", Fused::Never);
        let tag = digest::of(
            adapter.source
                + &adapter.header
                + &self.arithmetic.condition
                + self
                    .arithmetic
                    .can_fuse
                    .then(|| self.number.to_string())
                    .as_deref()
                    .unwrap_or(""),
        );
        let symbol = format!("{}_sum_{}", self.request.symbol_prefix(), &tag[..12]);

        let hooks = Hooks::new(
            &own.nest,
            (texts, own.function, &own.place),
            (&own.entry.file, self.is_cpp()),
            (&symbol, index),
            &own.conditions,
        );
        if hooks.is_none() {
            own.entry.reason = Some("a macro hides where its sums start or end".into());
        }
        Hooked {
            text: texts.text(own.place.file, own.place.bytes.clone()),
            hooks: hooks.unwrap_or_default(),
            fused: if self.request.config.reorder_sums && !own.nest.plan.is_steered_by_rounding() {
                Fused::WherePossible
            } else {
                Fused::Never
            },
            files: BTreeMap::new(),
            symbol,
            own,
        }
    }

    fn adapter(&self, own: &Candidate, symbol: &str, header: &str, fused: Fused) -> print::Adapter {
        let entry = &own.entry;
        let file = Path::new(&entry.file)
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        let convention = entry.convention.as_deref().unwrap_or_default();
        let comment = format!(
            "Generated by FACC for the loop at line {} of {file}, in `{}`. It is {convention}.",
            entry.line, entry.name
        );
        let names = Names {
            symbol,
            header,
            comment: &text::wrap(text::c_comment(&comment).split(' '), 120, "   "),
            library: &text::c_string(&self.request.library),
            function: &text::c_string(&crate::profile::loop_name(&entry.name, entry.line)),
        };
        print::adapter(&own.nest.plan, &names, fused)
    }

    /// Gives the path of the adapter's object.
    fn compile_adapter(&self, one: &mut Hooked) -> Result<PathBuf, String> {
        let stem = one.stem();
        let [source, header, object] =
            ["c", "h", "o"].map(|it| PathBuf::from(format!("{stem}.{it}")));
        let adapter = self.adapter(&one.own, &one.symbol, &header.to_string_lossy(), one.fused);

        // Another unit may be compiling the same adapter.
        let folder = self.bench.stem.with_file_name("");
        one.files = BTreeMap::from([
            (source.clone(), adapter.source.into_bytes()),
            (header, adapter.header.into_bytes()),
        ]);
        for (name, contents) in &one.files {
            error::write(&folder.join(name), contents).map_err(|error| error.to_string())?;
        }
        let compiled = folder.join(&object);
        self.request.tools.compile_adapter(
            &self.request.environment,
            &folder.join(&source),
            None,
            &compiled,
        )?;
        one.files.insert(
            Path::new("work").join(object),
            std::fs::read(&compiled).map_err(|error| error.to_string())?,
        );

        let entry = &mut one.own.entry;
        entry.adapter = Some(source);
        entry.backend = Some(one.own.nest.plan.method().into());
        Ok(compiled)
    }

    /// Gives each loop of a round a reason to be kept, unless it passes.
    fn test(&self, loops: &mut [Hooked], round: &[usize]) {
        let compile = |some: &[usize]| {
            self.bench.compile(
                &some
                    .iter()
                    .map(|it| loops[*it].subject())
                    .collect::<Vec<_>>(),
            )
        };
        let mut round = round.to_vec();
        let mut object = compile(&round);
        let mut faults = Vec::new();
        if object.is_err() && round.len() > 1 {
            faults = culprits::among(&round, &|some| compile(some).map(drop));
            round.retain(|it| !faults.iter().any(|fault| fault.0 == *it));
            object = compile(&round);
        }

        if let Err(message) = object.and_then(|object| self.compare(loops, &round, &object)) {
            faults.extend(round.iter().map(|it| (*it, message.clone())));
        }
        for (index, message) in faults {
            loops[index].own.entry.reason = Some(format!(
                "it cannot be tested by itself: {}",
                toolchain::gist(&message)
            ));
        }
    }

    fn compare(&self, loops: &mut [Hooked], round: &[usize], object: &Path) -> Result<(), String> {
        let mut adapters = Vec::new();
        for index in round {
            adapters.push(self.compile_adapter(&mut loops[*index])?);
        }
        let verdicts = self.link_and_run(loops, round, object, &adapters)?;

        for (index, verdict) in round.iter().zip(verdicts) {
            let entry = &mut loops[*index].own.entry;
            match verdict {
                Verdict::Agrees(FEWEST_CASES..) => entry.range = Some(self.range()),
                Verdict::Agrees(_) => {
                    entry.reason = Some("no valid call was found to test it with".into())
                }
                Verdict::Differs if self.must_follow_fusing() => keep_for_fusing(entry),
                Verdict::Differs => {
                    entry.reason =
                        Some("its kernel and the compiled loop gave different results".into())
                }
            }
        }
        Ok(())
    }

    fn range(&self) -> String {
        let results = if self.request.config.reorder_sums {
            "sums in any order"
        } else {
            "the same bits"
        };
        format!("all that are long enough to gain, with {results}")
    }

    fn link_and_run(
        &self,
        loops: &mut [Hooked],
        round: &[usize],
        object: &Path,
        adapters: &[PathBuf],
    ) -> Result<Vec<Verdict>, String> {
        let subjects: Vec<Subject> = round.iter().map(|it| loops[*it].subject()).collect();
        let program = self.bench.link(&subjects, object, adapters)?;
        let verdicts = self
            .bench
            .run(&subjects, &program, !self.request.config.reorder_sums)?;

        // `cargo facc bench` runs the same program.
        if self.request.config.purpose.needs_harness() {
            let races: Vec<String> = subjects
                .iter()
                .enumerate()
                .map(|(test, it)| Bench::race(it, test))
                .collect();
            let contents = std::fs::read(&program).map_err(|error| error.to_string())?;
            for (index, race) in round.iter().zip(races) {
                let stem = loops[*index].stem();
                loops[*index].files.extend([
                    (format!("{stem}.timer").into(), contents.clone()),
                    (format!("{stem}.cases").into(), race.into()),
                ]);
            }
        }
        Ok(verdicts)
    }

    /// Compiles the unit with the hooks of the loops that have passed.
    fn compile_unit(&self, loops: &mut [Hooked], sums: &mut UnitSums) {
        let passed: Vec<&Hooks> = loops
            .iter()
            .filter(|it| it.own.entry.reason.is_none())
            .map(|it| &it.hooks)
            .collect();
        if passed.is_empty() {
            return;
        }

        let patch = sums::patch(&passed, &self.arithmetic.condition, self.is_cpp());
        match self.compile_patched(&patch) {
            Ok((object, files)) => {
                (sums.patch, sums.hooked, sums.files) = (patch, Some(object), files)
            }
            Err(message) => {
                for one in loops.iter_mut().filter(|it| it.own.entry.reason.is_none()) {
                    one.own.entry.reason = Some(format!(
                        "its file does not compile with a guard: {}",
                        toolchain::gist(&message)
                    ));
                }
            }
        }
    }

    /// Gives the object, and the contents of that and of the copies.
    fn compile_patched(
        &self,
        patch: &Patch,
    ) -> Result<(PathBuf, BTreeMap<PathBuf, Vec<u8>>), String> {
        let (request, unit) = (self.request, self.bench.unit);
        let stem = request
            .folder
            .join(format!("patched/facc-sums{}", self.number));
        let object = request.work().join(format!("hooked{}.o", self.number));
        let written = patch.write(unit, self.bench.inclusions, &stem).and_then(|copy| {
            if request.config.purpose == Purpose::Emit && !copy.forced_copies.is_empty() {
                return Err("it is reached through `-include`, and an emitted folder cannot change that flag".into());
            }
            unit.compile(&copy, &object)
        });

        // Until the transforms are known, it is open whether these copies are the ones that count.
        let mut files = BTreeMap::new();
        for path in PatchedUnit::files(&stem)
            .into_iter()
            .chain([object.with_extension("dwo"), object.clone()])
        {
            if let (Ok(contents), Ok(name)) =
                (std::fs::read(&path), path.strip_prefix(&request.folder))
            {
                files.insert(name.to_owned(), contents);
                let _ = std::fs::remove_file(&path);
            }
        }
        written.map(|()| {
            (
                object
                    .strip_prefix(&request.folder)
                    .unwrap_or(&object)
                    .into(),
                files,
            )
        })
    }
}
