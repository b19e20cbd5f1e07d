//! Reads which modules of a crate name which others.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// A path from the root of a crate, such as `["infer", "dft", "order"]`.
pub type ModulePath = Vec<String>;

/// One file of a crate.
pub struct Source {
    /// Where it lies under `src`.
    pub file: PathBuf,
    /// The module that it is.
    pub module: ModulePath,
    /// Its text.
    pub text: String,
    /// Each path in it that starts with `crate` or `super`, from the root.
    pub imports: Vec<ModulePath>,
}

/// Every Rust file under a `src` folder.
pub fn sources(src: &Path) -> Vec<Source> {
    let mut sources = Vec::new();
    for entry in WalkDir::new(src).sort_by_file_name() {
        let path = entry.expect("a readable folder").into_path();
        if path.extension() != Some("rs".as_ref()) {
            continue;
        }

        let file = path.strip_prefix(src).expect("a path under src").to_owned();
        let text = std::fs::read_to_string(&path).expect("a readable file");
        let module = module_of(&file);
        let imports = imports(&text, &module);
        sources.push(Source {
            file,
            module,
            text,
            imports,
        });
    }
    sources
}

fn module_of(file: &Path) -> ModulePath {
    let mut module = ModulePath::new();
    for part in &file.with_extension("") {
        module.push(part.to_string_lossy().into_owned());
    }

    if module == ["lib"] || module == ["main"] || file.ends_with("mod.rs") {
        module.pop();
    }
    module
}

/// The paths that start with `crate` or `super` in the text of a module. Its `mod tests` may use anything.
pub fn imports(text: &str, module: &[String]) -> Vec<ModulePath> {
    let mut found = Vec::new();
    scan(text.parse().expect("Rust's tokens"), module, &mut found);
    found
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

/// What follows a `::` at the start.
fn after_separator(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    match tokens {
        [TokenTree::Punct(a), TokenTree::Punct(b), rest @ ..]
            if a.as_char() == ':' && b.as_char() == ':' =>
        {
            Some(rest)
        }
        _ => None,
    }
}

fn scan(stream: TokenStream, module: &[String], found: &mut Vec<ModulePath>) {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    let mut rest = &tokens[..];
    while let [first, tail @ ..] = rest {
        let starts_path = is_word(first, "crate") || is_word(first, "super");
        rest = match (first, tail) {
            _ if starts_path && after_separator(tail).is_some() => {
                follow(rest, module.to_vec(), found)
            }
            (_, [TokenTree::Ident(name), TokenTree::Group(body), tail @ ..])
                if is_word(first, "mod") =>
            {
                if name != "tests" {
                    let inner = [module, &[name.to_string()]].concat();
                    scan(body.stream(), &inner, found);
                }
                tail
            }
            (TokenTree::Group(group), _) => {
                scan(group.stream(), module, found);
                tail
            }
            _ => tail,
        };
    }
}

/// Reads one path, or a tree of them such as `a::{b, c::d}`, and gives the tokens after it.
fn follow<'t>(
    mut tokens: &'t [TokenTree],
    mut path: ModulePath,
    found: &mut Vec<ModulePath>,
) -> &'t [TokenTree] {
    while let [first, tail @ ..] = tokens {
        match first {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                let inner: Vec<TokenTree> = group.stream().into_iter().collect();
                for branch in inner.split(|token| token.to_string() == ",") {
                    follow(branch, path.clone(), found);
                }
                return tail;
            }
            _ if is_word(first, "crate") => path.clear(),
            _ if is_word(first, "super") => drop(path.pop()),
            _ if is_word(first, "self") => {}
            _ => path.push(first.to_string()),
        }

        match after_separator(tail) {
            Some(rest) => tokens = rest,
            None => {
                found.push(path);
                return tail;
            }
        }
    }
    tokens
}
