//! Translates the functions that a program hands to Spark, and keeps those that cannot gain.

use super::Request;
use super::transforms::Replaced;
use crate::classpath::ClassPath;
use crate::find::{self, Found};
use crate::kernel::{Expression, HOST_FUNCTIONS, Kernel, Operand, Statement};
use crate::report::{Entry, Kind};
use crate::translate::{self, Function, Refusal, Translation};
use std::collections::BTreeSet;

/// A kernel with no loop needs so many statements to pay for packing a record.
const LEAST_STATEMENTS: usize = 200;
/// One with more would take too long to compile.
const MOST_STATEMENTS: usize = 6000;

/// A function that has a kernel.
pub struct Translated {
    pub entry: Entry,
    pub function: Function,
    pub translation: Translation,
}

/// Returns those that get a kernel, and the entries of the others.
pub fn search(
    request: &Request,
    path: &ClassPath,
    transforms: &[Replaced],
) -> (Vec<Translated>, Vec<Entry>) {
    let (mut translated, mut kept) = (Vec::new(), Vec::new());
    for found in find::functions(path) {
        if !request.wants(found.function.member()) {
            continue;
        }
        let kind = if found.function.is_fold() {
            Kind::Reduce
        } else {
            Kind::Map
        };
        let mut entry = Entry::new(found.function.member().to_string(), &found.place, kind);

        match judge(&found, path, transforms) {
            Ok(translation) => {
                match why_it_loses(&translation.kernel, kind).filter(|_| !request.always) {
                    Some(why) => {
                        entry.is_minor = kind == Kind::Map || found.user.is_none();
                        kept.push(entry.kept(why, None));
                    }
                    None => {
                        entry.details = details(&translation, kind);
                        translated.push(Translated {
                            entry,
                            function: found.function,
                            translation,
                        });
                    }
                }
            }
            Err(refusal) => {
                entry.is_minor = found.user.is_none() || found.is_out_of_reach();
                kept.push(entry.kept(refusal.why, refusal.place.as_ref()));
            }
        }
    }
    (translated, kept)
}

fn judge(found: &Found, path: &ClassPath, transforms: &[Replaced]) -> Result<Translation, Refusal> {
    if let (Some(user), true) = (&found.user, found.is_out_of_reach()) {
        let why =
            format!("it goes to `{user}`, and not to map, mapValues, filter or reduce of an RDD");
        return Err(Refusal::from(&*why));
    }

    let translation = translate::function(path, &found.function)?;
    for transform in transforms {
        let member = transform.candidate.method.member();
        if translation.methods.contains(member) {
            return Err(Refusal::from(&*format!(
                "it calls `{member}`, which is accelerated itself"
            )));
        }
    }

    let kernel = &translation.kernel;
    if kernel.statements().len() > MOST_STATEMENTS {
        return Err("it reaches more code than FACC compiles".into());
    }
    if let Some(Statement::Check {
        condition: Operand::FALSE,
        ..
    }) = kernel.main.body.last()
    {
        return Err("it never returns".into());
    }
    Ok(translation)
}

fn why_it_loses(kernel: &Kernel, kind: Kind) -> Option<&'static str> {
    let statements = kernel.statements();
    if kind == Kind::Reduce {
        let saves = statements
            .iter()
            .any(|one| **one == Statement::SavedAllocation);
        return (!saves)
            .then_some("its steps must run in order, and the JVM does those as fast as C");
    }

    let has_loop = statements
        .iter()
        .any(|one| matches!(one, Statement::Loop(_)));
    (!has_loop && statements.len() < LEAST_STATEMENTS)
        .then_some("it does too little for a record to pay for packing it")
}

fn details(translation: &Translation, kind: Kind) -> Vec<String> {
    let mut details = vec![match kind {
        Kind::Reduce => {
            "Each batch is reduced in order, without the objects that the JVM would make.".into()
        }
        _ => {
            "Each record of a batch runs in one lane of a vector, and its result has the same bits."
                .into()
        }
    }];
    details.push(
        "A partition whose first batch does too little work to gain goes back to the JVM.".into(),
    );

    let mut on_host = BTreeSet::new();
    for statement in translation.kernel.statements() {
        if let Statement::Let {
            value: Expression::Host(function, ..),
            ..
        } = statement
        {
            on_host.insert(HOST_FUNCTIONS[*function].name);
        }
    }
    if !on_host.is_empty() {
        details.push(format!(
            "The JVM still computes {}.",
            Vec::from_iter(on_host).join(", ")
        ));
    }

    for node in translation.tree.nodes.iter().filter(|node| node.is_exact) {
        let class = crate::class::descriptor::source_name(&node.descriptor);
        let line =
            format!("Where it reads a `{class}`, an object of another class runs the original.");
        if !details.contains(&line) {
            details.push(line);
        }
    }
    details
}
