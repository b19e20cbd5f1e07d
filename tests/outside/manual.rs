//! Keeps the manual true: its snippets compile, its links resolve, and no page is orphaned.

use crate::project::{MAIN, ONE_LINE, Project, checkout};
use std::fs;
use std::path::{Path, PathBuf};

/// The build dependencies that the manual's build scripts use beside FACC.
const BUILD_TOOLS: &str = "cc = '1'
cmake = '0.1'
autotools = '0.2'
bindgen = { version = '0.73', default-features = false, features = ['runtime'] }";

/// The Markdown files directly in `folder`, sorted by name.
fn pages_in(folder: &Path) -> Vec<PathBuf> {
    let mut pages = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(path);
        }
    }
    pages.sort();
    pages
}

fn all_pages() -> Vec<PathBuf> {
    [pages_in(checkout()), pages_in(&checkout().join("docs"))].concat()
}

fn read(page: &Path) -> String {
    fs::read_to_string(page).unwrap()
}

/// The text of a page outside its fenced code blocks.
fn prose(page: &Path) -> String {
    read(page).split("```").step_by(2).collect()
}

/// The code of each `rust` block, and the new side of each `diff` block.
///
/// Blocks marked `rust,ignore` are left out, because they need a crate or bindings of the reader's.
fn rust_snippets(page: &Path) -> Vec<String> {
    let mut snippets = Vec::new();
    for block in read(page).split("```").skip(1).step_by(2) {
        if let Some(code) = block.strip_prefix("rust\n") {
            snippets.push(code.to_owned());
        } else if let Some(diff) = block.strip_prefix("diff\n") {
            snippets.push(new_side(diff));
        }
    }
    snippets
}

fn new_side(diff: &str) -> String {
    let mut code = String::new();
    for line in diff.lines() {
        if !line.starts_with('-') {
            code += &line[1..];
            code.push('\n');
        }
    }
    code
}

/// The targets of a page's links and images, except those on the web.
fn relative_links(page: &Path) -> Vec<String> {
    let mut links = Vec::new();
    for rest in prose(page).split("](").skip(1) {
        let (link, _) = rest.split_once(')').unwrap();
        if !link.starts_with("http") {
            links.push(link.to_owned());
        }
    }
    links
}

/// The anchor that GitHub gives to a heading: `` ## Uses `cc` `` becomes `uses-cc`.
fn anchor_of(heading: &str) -> String {
    heading
        .to_lowercase()
        .replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "")
        .trim()
        .replace(' ', "-")
}

fn has_anchor(page: &Path, anchor: &str) -> bool {
    prose(page)
        .lines()
        .any(|line| line.starts_with('#') && anchor_of(line) == anchor)
}

#[test]
fn every_snippet_compiles() {
    let mut script = String::new();
    let mut modules = String::new();
    let mut snippets = Vec::new();
    for page in all_pages() {
        snippets.extend(rust_snippets(&page));
    }

    for (number, code) in snippets.iter().enumerate() {
        if code.contains("facc_build") {
            // The closure is never called. Its parameters are the variables that snippets assume.
            script += &format!(
                "let _ = |build: cc::Build, mut cmake_config: cmake::Config| {{\n{code}}};\n"
            );
        } else {
            modules += &format!("mod snippet{number} {{\n{code}}}\n");
        }
    }
    assert!(script.matches("let _ = |build").count() >= 6);
    assert!(modules.matches("mod snippet").count() >= 2);

    Project::new("manual", "")
        .depend_on("", BUILD_TOOLS)
        .script(&(script + ONE_LINE))
        .write("src/main.rs", modules + MAIN)
        .works(&[]);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in all_pages() {
        for link in relative_links(&page) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };

            let resolves = target.exists() && (anchor.is_empty() || has_anchor(&target, anchor));
            if !resolves {
                broken.push(format!("{} links to {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn the_readme_links_to_every_page() {
    let links = relative_links(&checkout().join("README.md"));
    for page in pages_in(&checkout().join("docs")) {
        let link = format!("docs/{}", page.file_name().unwrap().to_string_lossy());
        assert!(links.contains(&link), "README.md does not link to {link}");
    }
}
