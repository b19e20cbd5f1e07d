//! The manual's snippets compile, and its links lead somewhere.

use crate::project::{MAIN, ONE_LINE, Project, checkout};
use std::fs;
use std::path::PathBuf;

fn pages() -> Vec<(PathBuf, String)> {
    let docs = checkout()
        .join("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let files = docs.chain(["README.md", "ARCHITECTURE.md"].map(|name| checkout().join(name)));
    let mut files =
        Vec::from_iter(files.filter(|file| file.extension().is_some_and(|ending| ending == "md")));
    files.sort();
    files
        .into_iter()
        .map(|file| (file.clone(), fs::read_to_string(file).unwrap()))
        .collect()
}

/// Of a diff, the new side.
fn snippets(language: &str) -> Vec<String> {
    let pages = pages();
    let blocks = pages
        .iter()
        .flat_map(|(_, text)| text.split("```").skip(1).step_by(2));
    let code = |line: &str| {
        if language == "diff" {
            format!("{}\n", &line[2..])
        } else {
            format!("{line}\n")
        }
    };
    let own = blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
    own.map(|block| {
        block
            .lines()
            .filter(|line| !line.starts_with("- "))
            .map(code)
            .collect()
    })
    .collect()
}

#[test]
fn every_snippet_compiles() {
    let project = Project::new("manual", "");
    let tools = "cc = '1'\ncmake = '0.1'\nautotools = '0.2'\nbindgen = { version = '0.73', default-features = false, features = ['runtime'] }";
    let (scripts, items): (Vec<String>, Vec<String>) = [snippets("rust"), snippets("diff")]
        .concat()
        .into_iter()
        .partition(|snippet| snippet.contains("facc_build"));
    assert!(scripts.len() >= 6 && items.len() >= 2);
    let scripts: String = scripts
        .iter()
        .map(|code| {
            format!("let _ = |build: cc::Build, mut cmake_config: cmake::Config| {{\n{code}}};\n")
        })
        .collect();
    let items: String = (0..)
        .zip(&items)
        .map(|(number, code)| format!("mod snippet{number} {{\n{code}}}\n"))
        .collect();
    project
        .depend_on("", tools)
        .script(&(scripts + ONE_LINE))
        .write("src/main.rs", items + MAIN)
        .works(&[]);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        heading
            .to_lowercase()
            .replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "")
            .trim()
            .replace(' ', "-")
    };
    for (page, text) in pages() {
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.starts_with("http"))
        {
            let (file, part) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            let has_part = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == part)
            };
            assert!(
                target.exists() && (part.is_empty() || has_part()),
                "{} links to {link}",
                page.display()
            );
        }
    }
}
