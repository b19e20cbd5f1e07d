//! The patched copies of the user's files, made fit to lie in the emitted folder.

use super::{Files, paths, read};
use anyhow::{Context, Result, bail};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

fn position(text: &[u8], part: &[u8]) -> Option<usize> {
    text.windows(part.len()).position(|window| window == part)
}

/// The file that a copy was made from. Its first `#line` names it, with octal escapes.
fn original_of(copy: &[u8]) -> Option<String> {
    let line = copy
        .split(|byte| *byte == b'\n')
        .find_map(|line| line.strip_prefix(b"#line 1 \""))?;
    let (mut rest, mut name) = (line.strip_suffix(b"\"")?, Vec::new());
    while let Some(&byte) = rest.split_off_first() {
        if byte == b'\\' {
            name.push(u8::from_str_radix(str::from_utf8(rest.split_off(..3)?).ok()?, 8).ok()?);
        } else {
            name.push(byte);
        }
    }
    String::from_utf8(name).ok()
}

/// A compiler looks for a quoted `header` beside the copy first. Fails if `out` has one, and the sources read another.
fn check_not_hidden(header: &Path, out: &Path, inputs: &[PathBuf]) -> Result<()> {
    let Ok(beside) = out.join(header).canonicalize() else {
        return Ok(());
    };
    for input in inputs
        .iter()
        .filter(|input| input.file_name() == header.file_name())
    {
        if input.canonicalize().is_ok_and(|real| real != beside) {
            bail!(
                "a copy in {} would include {} in place of {}\nhelp: name another folder with --out",
                out.display(),
                beside.display(),
                input.display()
            );
        }
    }
    Ok(())
}

/// A copy names the headers beside its original by their whole paths. This names them as from `out`.
fn with_relative_headers(copy: &[u8], out: &Path, inputs: &[PathBuf]) -> Result<Vec<u8>> {
    let mut moved = Vec::new();
    for line in copy.split_inclusive(|byte| *byte == b'\n') {
        if position(line, b"include").is_none() {
            moved.extend(line);
            continue;
        }
        let mut pieces: Vec<Vec<u8>> = line.split(|byte| *byte == b'"').map(Vec::from).collect();
        let is_directive =
            position(&pieces[0], b"include").is_some() && position(&pieces[0], b"#").is_some();
        for piece in pieces.iter_mut().skip(1).step_by(2) {
            let header = Path::new(str::from_utf8(piece).unwrap_or_default());
            if is_directive && header.is_absolute() && header.is_file() {
                *piece = paths::from_folder(out, header)?.into();
            } else if is_directive {
                check_not_hidden(header, out, inputs)?;
            }
        }
        moved.extend(pieces.join(&b'"'));
    }
    Ok(moved)
}

/// The copies, and for each that is compiled, the source that it stands for. Those of headers end in `.inc`.
/// `inputs` are the files that the sources read.
pub fn copies(
    outputs: &Path,
    out: &Path,
    inputs: &[PathBuf],
) -> Result<(Files, BTreeMap<String, String>)> {
    let (made, mut files, mut replaced) = (
        read(&outputs.join("patched"))?,
        Files::new(),
        BTreeMap::new(),
    );
    let headers = Vec::from_iter(made.keys().filter(|name| !name.ends_with("-0.c")));
    for (name, bytes) in &made {
        let mut bytes = with_relative_headers(bytes, out, inputs)?;
        for header in headers.iter().map(|name| format!("\"{name}\"")) {
            while let Some(at) = position(&bytes, header.as_bytes()) {
                bytes.splice(
                    at..at + header.len(),
                    header.replace(".c\"", ".inc\"").bytes(),
                );
            }
        }
        let Some(start) = name
            .strip_suffix("0.c")
            .filter(|_| !headers.contains(&name))
        else {
            files.insert(name.replace(".c", ".inc"), bytes);
            continue;
        };

        // A header that is compiled itself must now look like a source.
        let source = original_of(&bytes)
            .with_context(|| format!("the copy {name} does not name its source"))?;
        let mut file = PathBuf::from(&source);
        match file.extension().and_then(|ending| ending.to_str()) {
            Some("h") => file.set_extension("c"),
            Some("hh" | "hpp" | "hxx") => file.set_extension("cpp"),
            _ => false,
        };
        let own =
            format!("{start}{}", file.file_name().unwrap_or_default().display()).replace('\\', "_");
        replaced.insert(own.clone(), source);
        files.insert(own, bytes);
    }
    Ok((files, replaced))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_in_the_folder_must_not_hide_the_one_that_the_source_finds() {
        let (out, generated) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let [beside, wanted] = [&out, &generated].map(|folder| folder.path().join("config.h"));
        let emit = |input: &Path| {
            with_relative_headers(b"#include \"config.h\"\n", out.path(), &[input.into()])
        };

        std::fs::write(&wanted, "").unwrap();
        assert!(emit(&wanted).is_ok());

        std::fs::write(&beside, "").unwrap();
        assert!(emit(&beside).is_ok());
        assert!(
            emit(&wanted)
                .unwrap_err()
                .to_string()
                .contains("in place of")
        );
    }
}
