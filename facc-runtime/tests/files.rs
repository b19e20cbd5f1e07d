//! The build script's list of the runtime's C must name every file, since `cargo facc emit` hands out only those.

#[path = "../build/files.rs"]
mod files;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

fn add_files(folder: &Path, found: &mut BTreeSet<PathBuf>) {
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            add_files(&path, found);
        } else {
            found.insert(path);
        }
    }
}

#[test]
fn every_file_is_listed() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut found = BTreeSet::new();
    add_files(&root.join("c"), &mut found);
    add_files(&root.join("include"), &mut found);

    let groups = [
        files::EVERYWHERE,
        files::HOSTED,
        files::NATIVE_PLANNER,
        files::NATIVE_GLUE,
        files::HEADERS,
        &[files::BARE, files::NO_BACKEND, files::NO_CODELETS],
    ];
    let listed: BTreeSet<PathBuf> = groups.concat().iter().map(|file| root.join(file)).collect();
    found.retain(|file| !file.starts_with(root.join(files::LIBC)));
    assert_eq!(found, listed);
    assert!(
        files::VECTORISED
            .iter()
            .all(|file| found.contains(&root.join(file)))
    );
}
