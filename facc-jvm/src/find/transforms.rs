//! Finds the methods that could be transforms: the application's own, and those of libraries that it hands arrays to.

use crate::class::Member;
use crate::class::descriptor::{self, Signature};
use crate::class::instruction::Operation;
use crate::classpath::{ClassPath, Hierarchy, MethodRef, Resolved, is_jdk};
use crate::kernel::Binary;
use std::collections::{BTreeMap, BTreeSet};

/// The most methods of libraries that are read.
const MOST_FOLLOWED: usize = 3000;

pub struct Methods {
    /// Those with the types of a transform. A library's come after their callers.
    pub candidates: Vec<MethodRef>,
    /// The known callers of each method. Anything may call a public method of the application, or one that the user names, so those are not listed.
    pub callers: BTreeMap<Member, BTreeSet<Member>>,
}

impl Methods {
    /// `named` are further methods to start from.
    pub fn find(path: &ClassPath, named: &[MethodRef]) -> Methods {
        let hierarchy = Hierarchy::new(path);
        let mut methods = named.to_vec();
        for class in path.application.iter().filter_map(|name| path.class(name)) {
            methods.extend((0..class.methods.len()).map(|index| MethodRef {
                class: class.clone(),
                index,
            }));
        }
        let mut seen = BTreeSet::new();
        methods.retain(|method| seen.insert(method.member().clone()));
        let own_count = methods.len();
        let most = own_count + MOST_FOLLOWED;

        let mut callers: BTreeMap<Member, BTreeSet<Member>> = BTreeMap::new();
        let mut next = 0;
        while let Some(caller) = methods.get(next).cloned() {
            next += 1;
            for callee in callees(&caller, &hierarchy) {
                let member = callee.member().clone();
                if member != *caller.member() {
                    let known = callers.entry(member.clone()).or_default();
                    known.insert(caller.member().clone());
                }
                if methods.len() < most && seen.insert(member) {
                    methods.push(callee);
                }
            }
        }

        for (index, method) in methods[..own_count].iter().enumerate() {
            if index < named.len() || method.method().flags.is_public() {
                callers.remove(method.member());
            }
        }
        methods.retain(has_types_of_transform);
        Methods {
            candidates: methods,
            callers,
        }
    }
}

fn operations(method: &MethodRef) -> Vec<Operation> {
    let instructions = method.code().map(|code| method.class.instructions(code));
    let instructions = instructions.and_then(Result::ok).unwrap_or_default();
    instructions.into_iter().map(|one| one.operation).collect()
}

/// Those that take an array.
fn callees(method: &MethodRef, hierarchy: &Hierarchy) -> Vec<MethodRef> {
    let mut callees = Vec::new();
    for operation in operations(method) {
        if let Operation::Invoke(_, index) = operation
            && let Ok(member) = method.class.pool.member(index)
            && member
                .descriptor
                .split(')')
                .next()
                .is_some_and(|taken| taken.contains('['))
            && !is_jdk(&member.owner)
            && !member.owner.starts_with("scala/")
            && !member.owner.starts_with('[')
            && let Ok(Resolved::Method(callee)) = hierarchy.method(&member.owner, &member)
        {
            callees.push(callee);
        }
    }
    callees
}

fn holds_floats(ty: &str) -> bool {
    let element = descriptor::array_element(
        ty.strip_prefix('[')
            .filter(|row| row.starts_with('['))
            .unwrap_or(ty),
    );
    element.is_some_and(|element| element.loaded().is_floating())
}

fn has_types_of_transform(method: &MethodRef) -> bool {
    let member = method.member();
    let Ok(signature) = Signature::parse(&member.descriptor) else {
        return false;
    };
    let flags = method.method().flags;
    let mut fields = method.class.fields.iter();
    let takes_only_numbers = signature
        .parameters
        .iter()
        .all(|ty| descriptor::element(ty).is_some());
    let has_samples = signature.parameters.iter().any(|ty| holds_floats(ty))
        || !flags.is_static()
            && takes_only_numbers
            && fields.any(|field| holds_floats(&field.member.descriptor));

    has_samples
        && (&*signature.result == "V"
            || signature.result.len() == 2 && holds_floats(&signature.result))
        && method.code().is_some()
        && !flags.is_bridge()
        && !member.name.starts_with('<')
}

/// Whether a method's own code has the makings of an FFT, so that a reader may wonder why it was kept.
pub fn has_butterflies(method: &MethodRef) -> bool {
    let operations = operations(method);
    let count = |wanted: Operation| operations.iter().filter(|one| **one == wanted).count();
    count(Operation::StoreElement) >= 4
        && count(Operation::Binary(Binary::Multiply)) >= 4
        && count(Operation::Binary(Binary::Subtract)) >= 2
        && count(Operation::Binary(Binary::Add)) >= 2
}
