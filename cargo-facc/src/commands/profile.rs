//! `cargo facc profile`: runs the user's command on a build that records its calls, and writes facc-profile.json.

use crate::commands::cli::Profile;
use crate::project::package::Package;
use crate::system::files;
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::process::Command;
use std::{fs, io};

const FILE: &str = "facc-profile.json";
const MOST_ROWS: usize = 20;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    library: String,
    function: String,
    is_transform: bool,
    arguments: BTreeMap<String, i64>,
}

struct Calls {
    count: i64,
    seconds: f64,
    alignment: i64,
}

#[derive(Default)]
struct Record {
    calls: BTreeMap<Key, Calls>,
    /// Of all the processes, and of that, in transforms.
    seconds: f64,
    in_transforms: f64,
}

impl Record {
    /// One process's file, as the recorder in facc-build writes it. Each of its libraries gives its whole time.
    fn add(&mut self, text: &str) {
        self.seconds += text
            .lines()
            .filter_map(|line| line.parse().ok())
            .fold(0.0, f64::max)
            * 1e-9;
        for line in text.lines() {
            let [library, function, kind, names, numbers] =
                line.split('\t').collect::<Vec<_>>()[..]
            else {
                continue;
            };
            let numbers = Vec::from_iter(
                numbers
                    .split(' ')
                    .filter_map(|number| number.parse::<i64>().ok()),
            );
            let [count, time, outermost, alignment, ref values @ ..] = numbers[..] else {
                continue;
            };
            let arguments = names
                .split(' ')
                .map(String::from)
                .zip(values.iter().copied())
                .collect();
            let key = Key {
                library: library.into(),
                function: function.into(),
                is_transform: kind == "1",
                arguments,
            };
            let calls = self.calls.entry(key).or_insert(Calls {
                count: 0,
                seconds: 0.0,
                alignment,
            });
            (calls.count, calls.alignment) = (calls.count + count, calls.alignment.min(alignment));
            calls.seconds += time as f64 * 1e-9;
            self.in_transforms += outermost as f64 * 1e-9;
        }
    }

    fn share(&self) -> f64 {
        (self.in_transforms / self.seconds).min(0.999)
    }

    fn json(&self) -> Value {
        let rounded = |number: f64| (number * 1e6).round() / 1e6;
        let mut libraries: BTreeMap<&str, BTreeMap<&str, Vec<Value>>> = BTreeMap::new();
        for (
            Key {
                library,
                function,
                arguments,
                ..
            },
            calls,
        ) in &self.calls
        {
            libraries.entry(library).or_default().entry(function).or_default().push(json!({
                "arguments": arguments, "calls": calls.count, "seconds": rounded(calls.seconds), "alignment": calls.alignment,
            }));
        }
        json!({"version": 1, "seconds": rounded(self.seconds), "share": rounded(self.share()), "libraries": libraries})
    }

    fn table(&self) -> String {
        let mut rows = Vec::from_iter(&self.calls);
        rows.sort_by(|a, b| b.1.seconds.total_cmp(&a.1.seconds));
        let row = |(key, calls): (&Key, &Calls)| {
            let arguments = Vec::from_iter(
                key.arguments
                    .iter()
                    .map(|(name, value)| format!("{name} = {value}")),
            )
            .join(", ");
            let (share, kind) = (
                100.0 * calls.seconds / self.seconds,
                if key.is_transform { "yes" } else { "no" },
            );
            format!(
                "{share:>5.1}% {:>10} {:>9}  {kind:<9}  {}({arguments})\n",
                calls.count, calls.alignment, key.function
            )
        };
        let (rows, share) = (
            String::from_iter(rows.into_iter().take(MOST_ROWS).map(row)),
            self.share(),
        );
        let more = match self.calls.keys().all(|key| key.is_transform) {
            true => "",
            false => {
                "The next build tries the other functions with these values, and may find more.\n"
            }
        };
        format!(
            "  time      calls alignment  transform  function\n{rows}\n\
             Transforms take {:.1}% of {:.2} s, so the run can gain {:.2}x at most.\n{more}",
            100.0 * share,
            self.seconds,
            1.0 / (1.0 - share)
        )
    }
}

pub fn run(options: &Profile) -> Result<String> {
    let package = Package::find(&options.selection)?;
    let is_cargo = options.command[0] == "cargo";
    if !is_cargo {
        package.build_for_profiler()?;
    }
    let folder = files::temporary()?;
    let (mut command, name) = (
        Command::new(&options.command[0]),
        options.command[0].display(),
    );
    command
        .args(&options.command[1..])
        .env("FACC_PROFILE", &package.name)
        .env("FACC_PROFILE_DIR", folder.path());
    if options.json {
        command.stdout(io::stderr());
    }
    let status = command
        .status()
        .with_context(|| format!("cannot run `{name}`\nhelp: check the command after `--`"))?;
    ensure!(
        status.success(),
        "`{name}` failed ({status}), so {FILE} was left as it is\nhelp: profile a run that succeeds"
    );
    let mut record = Record::default();
    for entry in folder.path().read_dir()? {
        record.add(&String::from_utf8_lossy(&fs::read(entry?.path())?));
    }
    ensure!(
        !record.calls.is_empty(),
        "`{name}` called no function of `{}` that could be a transform\n\
         help: it must run a build of this package, such as `cargo run --release`, with FACC on, and end by itself",
        package.name
    );
    let (file, text) = (
        package.manifest.with_file_name(FILE),
        format!("{:#}\n", record.json()),
    );
    files::write(&file, &text)?;
    Ok(if options.json {
        text
    } else {
        format!(
            "{}Wrote {}. The next build reads it.\n",
            record.table(),
            file.display()
        )
    })
}
