//! The agent's patched classes, and its lists of the classes that each route rests on.

use super::{Files, Route, Target, generated};
use crate::class::patch::Patch;
use crate::class::{Class, Member, Name};
use crate::classpath::{ClassPath, RDD};
use crate::shape::Step;
use anyhow::{Result, anyhow, ensure};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

const ITERATOR: &str = "scala/collection/Iterator";
const TRANSFORMS: &str = "(Lscala/Function1;)Lscala/collection/Iterator;";
const DESERIALIZE: [&str; 3] = [
    "org/apache/spark/serializer/SerializerInstance",
    "deserialize",
    "(Ljava/nio/ByteBuffer;Ljava/lang/ClassLoader;Lscala/reflect/ClassTag;)Ljava/lang/Object;",
];

/// A call in Spark that goes to the method `hook` of the agent's class `Spark`.
struct Redirection {
    class: &'static str,
    /// What the names of the methods that make it start with.
    caller: &'static str,
    callee: [&'static str; 3],
    hook: &'static str,
}

const REDIRECTIONS: [Redirection; 6] = [
    Redirection {
        class: RDD,
        caller: "$anonfun$map$",
        callee: [ITERATOR, "map", TRANSFORMS],
        hook: "map",
    },
    Redirection {
        class: RDD,
        caller: "$anonfun$filter$",
        callee: [ITERATOR, "filter", TRANSFORMS],
        hook: "filter",
    },
    Redirection {
        class: RDD,
        caller: "$anonfun$reduce$",
        callee: [
            ITERATOR,
            "reduceLeft",
            "(Lscala/Function2;)Ljava/lang/Object;",
        ],
        hook: "reduceLeft",
    },
    Redirection {
        class: "org/apache/spark/rdd/PairRDDFunctions",
        caller: "$anonfun$mapValues$",
        callee: [ITERATOR, "map", TRANSFORMS],
        hook: "mapValues",
    },
    Redirection {
        class: "org/apache/spark/scheduler/ResultTask",
        caller: "runTask",
        callee: DESERIALIZE,
        hook: "deserialize",
    },
    Redirection {
        class: "org/apache/spark/scheduler/ShuffleMapTask",
        caller: "runTask",
        callee: DESERIALIZE,
        hook: "deserialize",
    },
];

/// The files for the routes that have these numbers. With `has_spark`, Spark's classes are patched too.
pub fn files(path: &ClassPath, routes: &[(usize, Route)], has_spark: bool) -> Result<Files> {
    let mut files = Files::new();
    let mut classes: BTreeMap<Name, Rc<Class>> = BTreeMap::new();
    let mut spark = BTreeSet::new();
    for redirection in REDIRECTIONS.iter().filter(|_| has_spark) {
        let class = path.class(redirection.class).ok_or_else(unknown_spark)?;
        spark.insert(class.name.clone());
        classes.insert(class.name.clone(), class);
    }

    for (number, route) in routes {
        let translation = route.translation();
        let mut needed = String::new();
        for class in &translation.classes {
            classes.insert(class.name.clone(), class.clone());
            needed += &format!("{}\n", class.name);
        }
        files.insert(format!("needs{number}.txt"), needed.into());

        let mut statics = String::new();
        for node in &translation.tree.nodes {
            if let Step::Class(name) = &node.step {
                statics += &format!("{name}\n");
            }
        }
        files.insert(format!("statics{number}.txt"), statics.into());
    }

    let mut list = String::new();
    for (index, class) in classes.values().enumerate() {
        let name = &class.name;
        ensure!(
            !name.contains('\n'),
            "cannot use the class {name:?}: its name has a line break\nhelp: rename it"
        );
        let mut file = "-".to_owned();
        if let Some(bytes) = patched(class, routes, spark.contains(name))? {
            file = format!("patch{index}.bin");
            files.insert(file.clone(), bytes);
        }
        list += &format!("{} {file} {name}\n", class.digest());
    }
    files.insert("classes.txt".into(), list.into());
    Ok(files)
}

fn unknown_spark() -> anyhow::Error {
    anyhow!(
        "the Spark on the class path runs its tasks in a way that FACC does not know\nhelp: use Spark 4 with Scala 2.13"
    )
}

fn patched(class: &Class, routes: &[(usize, Route)], is_spark: bool) -> Result<Option<Vec<u8>>> {
    let failed = |damage| {
        anyhow!(
            "cannot patch {}: {damage}\nhelp: name the other functions with --only",
            class.name
        )
    };
    let mut patch = Patch::new(class);
    let mut is_patched = is_spark;

    for (number, route) in routes {
        if let Target::Transform(candidate, _) = route.target
            && candidate.method.class.name == class.name
        {
            let hook = generated::hook(*number, candidate);
            patch
                .guard(candidate.method.method(), &hook)
                .map_err(failed)?;
            is_patched = true;
        }
    }

    for redirection in REDIRECTIONS
        .iter()
        .filter(|one| is_spark && one.class == &*class.name)
    {
        let [owner, name, descriptor] = redirection.callee;
        let callee = Member::new(owner, name, descriptor);
        let hook = Member::new(
            "facc/Spark",
            redirection.hook,
            &format!("(L{owner};{}", &descriptor[1..]),
        );

        let mut calls = 0;
        for method in &class.methods {
            if method.member.name.starts_with(redirection.caller) {
                calls += patch.redirect(method, &callee, &hook).map_err(failed)?;
            }
        }
        ensure!(calls == 1, unknown_spark());
    }

    let bytes = is_patched.then(|| patch.finish());
    bytes.transpose().map_err(failed)
}
