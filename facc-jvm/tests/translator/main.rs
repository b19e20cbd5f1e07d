//! Builds agents for functions in Java, and compares them with the JVM. It needs a JDK and clang, and no Spark.

mod random;

use facc_jvm::report::Report;
use facc_jvm::{Program, Request, Synthesis, Synthesised, Tools};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};
use tempfile::TempDir;

const CASES: &str = include_str!("java/Cases.java");
const SUPPORT: [(&str, &str); 2] = [
    ("In", include_str!("java/In.java")),
    ("Function", include_str!("java/Function.java")),
];

struct NoTransforms;

impl Synthesis for NoTransforms {
    fn synthesise(
        &self,
        _: &str,
        _: &[(String, PathBuf)],
        _: &[String],
    ) -> anyhow::Result<Synthesised> {
        panic!("none of these methods mixes samples")
    }
}

/// What `Compare` says of one function.
#[derive(Debug)]
struct Counts {
    wrong: u64,
    accelerated: u64,
    fallback: u64,
}

struct Folder(TempDir);

impl Folder {
    fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, line: &str) -> Output {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap());
        let output = command.args(words).current_dir(&self.0).output().unwrap();
        assert!(
            output.status.success(),
            "{line}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        output
    }

    /// Compiles a class and what it needs into `app.jar`.
    fn compile(&self, class: &str, source: &str) {
        for (class, source) in SUPPORT.into_iter().chain([(class, source)]) {
            fs::write(self.path(&format!("{class}.java")), source).unwrap();
        }
        self.run(&format!(
            "javac -J-XX:TieredStopAtLevel=1 -nowarn -d app In.java Function.java {class}.java"
        ));
        self.run("jar cf app.jar -C app .");
    }

    fn request(&self, jar: &str) -> Request {
        Request {
            jars: vec![self.path(jar)],
            class_path: Vec::new(),
            only: Vec::new(),
            sizes: Vec::new(),
            always: true,
            tools: Tools {
                clang: Program(vec![env::var_os("CLANG_PATH").unwrap_or("clang".into())]),
                c_compiler: Program(vec!["cc".into()]),
                jdk: Tools::jdk_of(Path::new("javac")).unwrap(),
                jobs: 2,
            },
            scratch: self.path("scratch"),
        }
    }

    fn build_agent(&self) -> Report {
        let outcome = facc_jvm::build(&self.request("app.jar"), &NoTransforms, &|_| {}).unwrap();
        fs::write(self.path("agent.jar"), outcome.agent.unwrap()).unwrap();
        fs::write(self.path("Compare.java"), include_str!("java/Compare.java")).unwrap();
        self.run("javac -J-XX:TieredStopAtLevel=1 -Xlint:all -Werror -cp agent.jar:app.jar -d . Compare.java");
        outcome.report
    }

    fn compare(&self, class: &str) -> (Vec<Counts>, String) {
        let output = self.run(&format!(
            "java --enable-native-access=ALL-UNNAMED -javaagent:agent.jar=always -cp app.jar:. facc.Compare {class}"
        ));
        let mut all = Vec::new();
        for line in String::from_utf8_lossy(&output.stdout).lines() {
            let numbers: Vec<u64> = line.split(' ').map(|word| word.parse().unwrap()).collect();
            all.push(Counts {
                wrong: numbers[1],
                accelerated: numbers[2],
                fallback: numbers[3],
            });
        }
        (all, String::from_utf8_lossy(&output.stderr).into())
    }
}

/// `FIRST` and `COUNT` choose other seeds.
#[test]
fn random_methods_give_the_bits_of_the_jvm() {
    let setting = |name, usual| env::var(name).map_or(usual, |text| text.parse().unwrap());
    let (first, count) = (setting("FIRST", 0), setting("COUNT", 8));
    let folder = Folder::new();
    folder.compile("Seeded", &random::class(first..first + count));

    for entry in folder.build_agent().functions {
        assert!(
            entry.is_minor && !entry.name.contains("lambda") || entry.reason.is_none(),
            "{entry:?}"
        );
    }
    let (all, _) = folder.compare("Seeded");
    assert_eq!(all.len() as u64, count);
    for (seed, counts) in (first..).zip(&all) {
        assert_eq!(counts.wrong, 0, "seed {seed}");
    }

    // Some records divide by zero.
    let accelerated: u64 = all.iter().map(|counts| counts.accelerated).sum();
    let fallback: u64 = all.iter().map(|counts| counts.fallback).sum();
    assert!(accelerated > 4 * fallback, "{all:?}");
}

#[test]
fn each_case_is_taken_or_kept_as_its_comment_says() {
    let folder = Folder::new();
    folder.compile("Cases", CASES);
    let report = folder.build_agent();
    let (all, log) = folder.compare("Cases");
    assert_eq!(log, "");

    let lines = (1..).zip(CASES.lines());
    let cases: Vec<_> = lines
        .filter(|(_, line)| line.contains("all.add("))
        .collect();
    assert_eq!(cases.len(), all.len());
    for ((number, line), counts) in cases.into_iter().zip(all) {
        let place = format!("Cases.java:{number}");
        let entry = report
            .functions
            .iter()
            .find(|entry| entry.place == place)
            .unwrap();
        let reason = entry.reason.as_deref().unwrap_or_default();
        let context = format!("{line}\n{reason}\n{counts:?}");
        assert_eq!(counts.wrong, 0, "{context}");

        if let Some((_, wanted)) = line.split_once("// kept: ") {
            assert!(
                reason.contains(wanted) && entry.cause.is_some(),
                "{context}"
            );
            continue;
        }
        let least: u64 = line
            .rsplit(' ')
            .next()
            .unwrap()
            .trim_end_matches('%')
            .parse()
            .unwrap();
        let share = 100 * counts.accelerated / (counts.accelerated + counts.fallback).max(1);
        assert!(
            reason.is_empty() && share >= least && (least > 0 || share == 0),
            "{context}"
        );
    }

    falls_back_with_one_line(&folder);
}

fn falls_back_with_one_line(folder: &Folder) {
    folder.compile(
        "Cases",
        &CASES.replace("copy[at - 1] > number", "copy[at - 1] < number"),
    );
    let (all, log) = folder.compare("Cases");
    assert!(all.iter().all(|counts| counts.accelerated == 0));
    assert_eq!(
        log,
        "facc: Cases differs from the class that was verified, so the originals that use it run\n"
    );

    fs::write(folder.path("facc/libfacc.so"), "no library").unwrap();
    folder.run("jar uf agent.jar facc/libfacc.so");
    let output = folder.run("java -XX:-PrintWarnings -javaagent:agent.jar -version");
    let log = String::from_utf8_lossy(&output.stderr);
    assert_eq!(
        log.matches("facc: the originals run, since the agent cannot start")
            .count(),
        1,
        "{log}"
    );
}

#[test]
fn a_bad_jar_is_named_with_its_fault_and_a_way_out() {
    let folder = Folder::new();
    let jar_of = |name: &str, class: &[u8]| {
        fs::write(folder.path("A.class"), class).unwrap();
        folder.run(&format!("jar cf {name} A.class"));
    };
    jar_of("new.jar", b"\xCA\xFE\xBA\xBE\0\0\0\x63");
    jar_of("short.jar", b"\xCA\xFE\xBA\xBE\0\0\0\x3D\0");
    jar_of("huge.jar", &vec![0; 17 << 20]);
    fs::write(
        folder.path("cut.jar"),
        &fs::read(folder.path("new.jar")).unwrap()[..200],
    )
    .unwrap();
    fs::File::create(folder.path("sparse.jar"))
        .unwrap()
        .set_len(3 << 30)
        .unwrap();

    let mut request = folder.request("");
    for (jar, fault) in [
        ("new.jar", "it is for Java 55 (class version 99)"),
        ("short.jar", "it ends too early"),
        ("huge.jar", "larger than 16 MB"),
        ("cut.jar", "it is damaged, or no jar"),
        ("sparse.jar", "larger than 2 GB"),
        ("missing.jar", "No such file"),
    ] {
        request.jars = vec![folder.path(jar)];
        let error = facc_jvm::build(&request, &NoTransforms, &|_| {})
            .unwrap_err()
            .to_string();
        assert!(
            [jar, fault, "\nhelp: "]
                .iter()
                .all(|part| error.contains(part)),
            "{error}"
        );
    }
}
