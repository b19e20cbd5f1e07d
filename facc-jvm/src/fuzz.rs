//! Damages real class files at random, and takes them through all the code that reads, translates and patches them.

use crate::class::patch::Patch;
use crate::class::{Class, Member};
use crate::classpath::{ClassPath, MethodRef};
use crate::fft::Candidate;
use crate::{c, find, translate};
use fastrand::Rng;
use std::process::Command;
use std::rc::Rc;
use std::{env, fs};

fn compiled_cases() -> Vec<Rc<Class>> {
    let sources = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/translator/java");
    let folder = tempfile::tempdir().unwrap();
    let mut javac = Command::new("javac");
    javac
        .current_dir(sources)
        .args(["-J-XX:TieredStopAtLevel=1", "-g", "-d"])
        .arg(folder.path());
    assert!(
        javac
            .args(["Cases.java", "In.java", "Function.java"])
            .status()
            .unwrap()
            .success()
    );

    let mut classes = Vec::new();
    for entry in fs::read_dir(&folder).unwrap() {
        if let Ok(bytes) = fs::read(entry.unwrap().path()) {
            classes.push(Rc::new(Class::parse(bytes).unwrap()));
        }
    }
    classes.sort_by_key(|class| class.name.clone());
    classes
}

/// Half of the changes are in one method's bytecode, which is where most of the translator can be reached from.
fn damaged(class: &Class, random: &mut Rng) -> Vec<u8> {
    let mut bytes = class.bytes.clone();
    let method = random
        .choice(&class.methods)
        .and_then(|method| method.code.as_ref());
    let range = match method {
        Some(code) if random.bool() => code.bytecode.clone(),
        _ => 0..bytes.len(),
    };

    for _ in 0..random.usize(1..4) {
        let at = random.usize(range.clone());
        bytes[at] = match random.u8(..3) {
            0 => random.u8(..),
            1 => bytes[at].wrapping_add(random.u8(..5)).wrapping_sub(2),
            _ => bytes[random.usize(range.clone())],
        };
    }
    if random.u8(..20) == 0 {
        bytes.truncate(random.usize(..bytes.len()));
    }
    bytes
}

/// Returns how many functions were translated.
fn use_fully(class: Rc<Class>, path: &ClassPath) -> usize {
    let hook = Member::new("facc/Generated", "hook", "()Ljava/lang/Object;");
    let mut patch = Patch::new(&class);
    for (index, method) in class.methods.iter().enumerate() {
        let _ = patch.guard(method, &hook);
        let method = MethodRef {
            class: class.clone(),
            index,
        };
        if method.member().descriptor.contains('[') {
            let _ =
                translate::transform(path, &method).and_then(|one| Candidate::judge(&method, one));
        }
    }
    if let Ok(patched) = patch.finish() {
        assert_eq!(
            Class::parse(patched).unwrap().methods.len(),
            class.methods.len()
        );
    }

    find::Methods::find(path, &[]);
    let mut translated = 0;
    for found in find::functions(path) {
        if let Ok(translation) = translate::function(path, &found.function) {
            c::lanes::file(&[(0, &translation.kernel)]);
            translated += 1;
        }
    }
    translated
}

/// `FUZZ` sets the number of seeds.
#[test]
#[allow(
    clippy::disallowed_methods,
    reason = "a test is given its length in the environment"
)]
fn no_damage_causes_a_panic() {
    let seeds = env::var("FUZZ").map_or(100, |text| text.parse().unwrap());
    let classes = compiled_cases();
    let (mut refused, mut translated) = (0, 0);

    for seed in 0..seeds {
        let mut random = Rng::with_seed(seed);
        // The first class has most of the code.
        let index = if random.u8(..4) > 0 {
            0
        } else {
            random.usize(..classes.len())
        };
        for _ in 0..20 {
            refused += usize::from(Class::parse(damaged(&classes[index], &mut random)).is_err());
        }

        if let Ok(class) = Class::parse(damaged(&classes[index], &mut random)) {
            let mut changed = classes.clone();
            changed[index] = Rc::new(class);
            println!("seed {seed}");
            translated += use_fully(changed[index].clone(), &ClassPath::of(changed));
        }
    }
    assert!(refused > 0 && translated > 0);
}
