//! Reads the files of `ar`, in the forms of GNU, BSD and Microsoft, and thin ones.
//!
//! After eight bytes of magic, each member has a header of 60 bytes and then its data. A thin archive holds no data of
//! its members: their names are the paths of their files.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

const MAGIC: &[u8] = b"!<arch>\n";
const THIN_MAGIC: &[u8] = b"!<thin>\n";
const HEADER_BYTES: usize = 60;

pub(super) struct Member {
    /// It may have folders before it, with either kind of slash.
    pub name: String,
    pub data: Vec<u8>,
    /// Where the data lies, if the archive is thin.
    pub file: Option<PathBuf>,
}

impl Member {
    pub fn file_name(&self) -> &str {
        self.name.rsplit(['/', '\\']).next().unwrap_or_default()
    }
}

pub(super) fn is_thin(path: &Path) -> bool {
    let mut magic = [0; THIN_MAGIC.len()];
    let read = fs::File::open(path).and_then(|mut file| file.read_exact(&mut magic));
    read.is_ok() && magic == THIN_MAGIC
}

/// The members, without the tables of symbols and names.
pub(super) fn read(path: &Path) -> io::Result<Vec<Member>> {
    let bytes = fs::read(path)?;
    let mut members = parse(&bytes).ok_or(io::Error::other("it is not in a form of `ar`"))?;
    if bytes.starts_with(THIN_MAGIC) {
        for member in &mut members {
            let file = path.parent().unwrap_or(path).join(&member.name);
            member.data = fs::read(&file)?;
            member.file = Some(file);
        }
    }
    Ok(members)
}

fn parse(bytes: &[u8]) -> Option<Vec<Member>> {
    let is_thin = bytes.starts_with(THIN_MAGIC);
    let mut rest = bytes.strip_prefix(if is_thin { THIN_MAGIC } else { MAGIC })?;
    let mut long_names: &[u8] = &[];
    let mut members = Vec::new();

    while !rest.is_empty() {
        let (header, after) = rest.split_at_checked(HEADER_BYTES)?;
        let field = String::from_utf8_lossy(&header[..16]);
        let field = field.trim_end();
        let size: usize = String::from_utf8_lossy(&header[48..58])
            .trim()
            .parse()
            .ok()?;

        // Tables have names such as `/`, `//`, `/SYM64/` and `/<ECSYMBOLS>/`.
        let is_table = field.starts_with('/') && field.ends_with('/');
        let stored = if is_thin && !is_table { 0 } else { size };
        let data = after.get(..stored)?;
        rest = after.get(stored.next_multiple_of(2)..).unwrap_or_default();

        if field == "//" {
            long_names = data;
        } else if !is_table {
            members.push(member(field, data, long_names)?);
        }
    }
    members.retain(|member| !member.name.starts_with("__.SYMDEF"));
    Some(members)
}

/// `field` is the name in the header: `a.o/`, `/12` for an offset in `long_names`, or `#1/20` for the first bytes of the data.
fn member(field: &str, mut data: &[u8], long_names: &[u8]) -> Option<Member> {
    let mut name = field.as_bytes();
    if let Some(length) = field.strip_prefix("#1/") {
        (name, data) = data.split_at_checked(length.parse().ok()?)?;
    } else if let Some(offset) = field.strip_prefix('/') {
        name = long_names.get(offset.parse().ok()?..)?;
    }

    // GNU ends a long name with a slash and a line feed, and Microsoft with NUL. BSD pads it with NULs.
    let name = name.split(|byte| matches!(byte, b'\n' | 0)).next()?;
    let name = name.strip_suffix(b"/").unwrap_or(name);
    Some(Member {
        name: String::from_utf8_lossy(name).into(),
        data: data.into(),
        file: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn archive(entries: &[(&str, &str)]) -> Vec<u8> {
        let mut text = String::from("!<arch>\n");
        for (name, data) in entries {
            let padding = "\n".repeat(data.len() % 2);
            text += &format!("{name:<48}{:<10}`\n{data}{padding}", data.len());
        }
        text.into()
    }

    #[test]
    fn each_form_gives_the_whole_names_and_no_tables() {
        let gnu = [
            ("/", "s"),
            ("//", "dsp.dir/long_name.o/\n"),
            ("/0", "one"),
            ("b.o/", "two"),
        ];
        let microsoft = [
            ("/", "s"),
            ("/", "t"),
            ("//", "C:\\x\\a.obj\0dsp.dir/b.obj\0"),
            ("/0", "one"),
            ("/11", "two"),
        ];
        let bsd = [
            ("#1/12", "__.SYMDEF\0\0\0s"),
            ("#1/8", "a b.o\0\0\0one"),
            ("b.o", "two"),
        ];
        let cases: [(&[_], _, _); 3] = [
            (&gnu, ["dsp.dir/long_name.o", "b.o"], "long_name.o"),
            (&microsoft, ["C:\\x\\a.obj", "dsp.dir/b.obj"], "a.obj"),
            (&bsd, ["a b.o", "b.o"], "a b.o"),
        ];
        for (entries, names, first_file) in cases {
            let members = parse(&archive(entries)).unwrap();
            let found: Vec<_> = members.iter().map(|it| (&*it.name, &it.data[..])).collect();
            assert_eq!(found, [(names[0], &b"one"[..]), (names[1], b"two")]);
            assert_eq!(members[0].file_name(), first_file);
        }
    }

    #[test]
    fn what_is_cut_short_or_points_nowhere_is_refused() {
        let whole = archive(&[("a.o/", "data")]);
        assert!(parse(&whole[..whole.len() - 1]).is_none());
        assert!(parse(&archive(&[("/40", "data")])).is_none());
        assert!(parse(b"INPUT(-lm)").is_none());
    }
}
