//! Holds the layout that ARCHITECTURE.md describes.

use facc_structure::{ModulePath, Source, imports, sources};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Each of the product's crates, with those that it may depend on.
const CRATES: [(&str, &[&str]); 10] = [
    ("facc-kernels", &[]),
    ("facc-core", &["facc-kernels"]),
    ("facc-sums", &[]),
    ("facc-synth", &["facc-core", "facc-kernels", "facc-sums"]),
    ("facc-build", &["facc-synth", "facc-core", "facc-kernels"]),
    ("facc-jvm", &["facc-kernels"]),
    (
        "cargo-facc",
        &[
            "facc-build",
            "facc-jvm",
            "facc-synth",
            "facc-core",
            "facc-kernels",
            "facc-runtime",
        ],
    ),
    ("facc-macros", &["facc-core"]),
    ("facc-runtime", &["facc-kernels"]),
    (".", &["facc-macros", "facc-runtime"]),
];

/// The folders of facc-synth. Each may use only those before it.
const STAGES: [&str; 13] = [
    "ir", "profile", "cache", "operator", "spec", "analysis", "harness", "backend", "infer",
    "verify", "describe", "frontend", "driver",
];

/// The files that may name the DFT's types though they are not about it alone.
const SEAMS: [&str; 3] = ["operator/mod.rs", "spec/mode.rs", "spec/example.rs"];

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(name)
}

#[test]
fn paths_are_read_from_imports_and_from_code_but_not_from_text() {
    let text = r#"
        use crate::{a, b::{self, C}};
        pub(super) fn f() { super::super::d::g("crate::e"); } // crate::e
        mod inner { use super::H; }
        mod tests { use crate::e; }
    "#;
    let found = imports(text, &["x".into(), "y".into()]);
    let found: Vec<String> = found.iter().map(|path| path.join("::")).collect();
    assert_eq!(found, ["a", "b", "b::C", "d::g", "x::y::H"]);
}

#[test]
fn crates_depend_one_way() {
    for (name, allowed) in CRATES {
        let text = std::fs::read_to_string(folder(name).join("Cargo.toml")).unwrap();
        let manifest = toml::de::DeTable::parse(&text).unwrap().into_inner();
        for section in ["dependencies", "build-dependencies"] {
            let Some(table) = manifest.get(section) else {
                continue;
            };
            for dependency in table.get_ref().as_table().unwrap().keys() {
                let dependency: &str = dependency.get_ref();
                let is_ours = dependency.starts_with("facc");
                assert!(
                    !is_ours || allowed.contains(&dependency),
                    "{name} uses {dependency}"
                );
            }
        }
    }
}

#[test]
fn each_stage_uses_only_those_before_it() {
    let place = |name: &str| STAGES.iter().position(|stage| *stage == name);
    for source in sources(&folder("facc-synth/src")) {
        let Some(stage) = source.module.first() else {
            continue;
        };
        assert!(place(stage).is_some(), "add `{stage}` to STAGES");
        for import in &source.imports {
            let file = source.file.display();
            assert!(
                place(&import[0]) <= place(stage),
                "{file} uses {}",
                import.join("::")
            );
        }
    }
}

/// Which neighbours use which: all the top modules of a crate, and the folders within any one folder.
fn uses(sources: &[Source]) -> BTreeMap<ModulePath, BTreeSet<ModulePath>> {
    let mut neighbours = BTreeSet::new();
    for source in sources {
        if source.module.len() == 1 || source.file.ends_with("mod.rs") {
            neighbours.insert(&source.module[..]);
        }
    }

    let mut uses: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for source in sources {
        for import in &source.imports {
            let mut pairs = source.module.iter().zip(import);
            let Some(fork) = pairs.position(|(a, b)| a != b) else {
                continue;
            };
            let (from, to) = (&source.module[..=fork], &import[..=fork]);
            if neighbours.contains(from) && neighbours.contains(to) {
                uses.entry(from.to_vec()).or_default().insert(to.to_vec());
            }
        }
    }
    uses
}

#[test]
fn no_crate_has_a_cycle_of_folders() {
    for (name, _) in CRATES {
        // Whatever uses nothing that is left cannot be in a cycle.
        let mut left = uses(&sources(&folder(name).join("src")));
        loop {
            let before = left.clone();
            left.retain(|_, used| used.iter().any(|other| before.contains_key(other)));
            if left == before {
                break;
            }
        }
        assert!(left.is_empty(), "{name} has a cycle among {left:?}");
    }
}

#[test]
fn the_dft_is_known_only_to_modules_of_its_name() {
    let mut strays = Vec::new();
    for source in sources(&folder("facc-synth/src")) {
        let is_about_it = source.module.iter().any(|part| part == "dft");
        let is_seam = SEAMS.iter().any(|seam| source.file == Path::new(seam));
        if is_about_it || is_seam || source.file.ends_with("tests.rs") {
            continue;
        }

        let dft = ["operator".to_owned(), "dft".to_owned()];
        let names_its_types = source.imports.iter().any(|path| path.starts_with(&dft));
        if names_its_types || source.text.contains(".dft()") || source.text.contains(".dft_mut()") {
            strays.push(source.file);
        }
    }
    assert_eq!(strays, Vec::<PathBuf>::new());
}
