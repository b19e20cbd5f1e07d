//! Asks a real JVM about transforms. That runs the user's static initialisers, constructors and transforms.

use super::Request;
use super::tools::run_at_most;
use crate::agent::{self, Files};
use crate::classpath::ClassPath;
use crate::fft::State;
use anyhow::Result;
use std::fs;
use std::path::{Path, PathBuf, absolute};
use std::time::Duration;

/// A backstop for code that never ends.
const TIME_LIMIT: Duration = Duration::from_secs(120);

/// The user's code may compute, but may not touch files or the network, or start programs.
const POLICY: &str = r#"
grant codeBase "file:${user.dir}/agent.jar" { permission java.security.AllPermission; };
grant {
    permission java.lang.RuntimePermission "*";
    permission java.lang.reflect.ReflectPermission "*";
    permission java.util.PropertyPermission "*", "read";
};
"#;

/// What a JVM has answered. An error is the reason to keep a transform.
pub struct Answers {
    folder: PathBuf,
}

/// How a transform's adapter compared with its original.
pub struct Verdict {
    pub passed: usize,
    pub disagreed: usize,
    pub error: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Question {
    States,
    Verify,
}

/// Asks about the first `routes` of the agent that has these files.
pub fn ask(
    request: &Request,
    path: &ClassPath,
    (files, routes): (&Files, usize),
    question: Question,
    sizes: &[usize],
) -> Result<Answers> {
    let folder = request.new_folder("rehearsal")?;
    fs::write(folder.join("agent.jar"), agent::jar(files)?)?;
    fs::write(folder.join("policy"), POLICY)?;

    let mut java = request.tools.jdk_tool("java");
    java.current_dir(&folder)
        .args(["-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]);
    if request.tools.has_security_manager() {
        java.args(["-Djava.security.manager", "-Djava.security.policy=policy"]);
    }
    let (agent, word) = match question {
        Question::States => ("-javaagent:agent.jar=rehearsal", "states"),
        Question::Verify => ("-javaagent:agent.jar", "verify"),
    };

    let jars = path
        .files
        .iter()
        .map(absolute)
        .collect::<Result<Vec<_>, _>>()?;
    let sizes: Vec<String> = sizes.iter().map(usize::to_string).collect();
    java.args([agent, "-cp"]).arg(std::env::join_paths(jars)?);
    java.args(["facc.Rehearsal", word, &sizes.join(",")]);
    java.args((0..routes).map(|number| number.to_string()));
    run_at_most(&mut java, TIME_LIMIT, &folder.join("errors.txt"))?;
    Ok(Answers { folder })
}

impl Answers {
    /// The words of each line of a complete answer.
    fn lines(&self, route: usize) -> Result<Vec<Vec<String>>, String> {
        let text = read(&self.folder.join(format!("{route}.txt")));
        let last = text.lines().last().unwrap_or_default();
        if let Some(failure) = last.strip_prefix("failed ") {
            return Err(format!("it could not be tried on the JVM: {failure}"));
        }
        if !last.starts_with("done ") {
            let errors = read(&self.folder.join("errors.txt"));
            let printed = errors.lines().find(|line| !line.starts_with("WARNING"));
            let cause = printed.unwrap_or("that ended early, or took too long");
            return Err(format!("it could not be tried on the JVM: {cause}"));
        }

        let words = |line: &str| line.split(' ').map(String::from).collect();
        Ok(text.lines().map(words).collect())
    }

    pub fn states(&self, route: usize) -> Result<Vec<State>, String> {
        let mut states = Vec::new();
        for words in self.lines(route)? {
            if let ("state", Ok(size)) = (&*words[0], words[1].parse()) {
                let bytes = fs::read(self.folder.join(format!("{route}-{size}.bin")));
                let bytes = bytes.map_err(|error| error.to_string())?;
                states.push(State { size, bytes });
            }
        }

        if states.is_empty() {
            return Err("its class has no constructor that takes only a size and flags".into());
        }
        Ok(states)
    }

    pub fn verdict(&self, route: usize) -> Result<Verdict, String> {
        let words = self.lines(route)?.pop().unwrap_or_default();
        let number = |index: usize| words.get(index).and_then(|word| word.parse::<f64>().ok());
        match (number(1), number(2), number(3)) {
            (Some(passed), Some(disagreed), Some(error)) => Ok(Verdict {
                passed: passed as usize,
                disagreed: disagreed as usize,
                error,
            }),
            _ => Err("the JVM's answer about it is damaged".into()),
        }
    }
}

fn read(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into()
}
