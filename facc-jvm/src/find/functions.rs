//! Finds the functions that an application may hand to `map`, `mapValues`, `filter` or `reduce` of an RDD.

use crate::class::instruction::{Instruction, Operation};
use crate::class::{Class, Lambda, Member, Parsed};
use crate::classpath::{ClassPath, Hierarchy, Resolved};
use crate::kernel::Place;
use crate::translate::Function;

const JAVA_FUNCTIONS: &str = "org/apache/spark/api/java/function/";
const ONE: &str = "(Ljava/lang/Object;)Ljava/lang/Object;";
const TWO: &str = "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";

/// The interfaces of those functions, each with its method.
const INTERFACES: [(&str, &str, &str); 6] = [
    ("scala/Function1", "apply", ONE),
    ("scala/Function2", "apply", TWO),
    ("Function", "call", ONE),
    ("Function2", "call", TWO),
    ("PairFunction", "call", "(Ljava/lang/Object;)Lscala/Tuple2;"),
    ("DoubleFunction", "call", "(Ljava/lang/Object;)D"),
];

/// The methods of RDDs, in Scala and in Java, that end in a call which the agent sees.
const OPERATIONS: [&str; 6] = [
    "map",
    "mapValues",
    "filter",
    "reduce",
    "mapToPair",
    "mapToDouble",
];

pub struct Found {
    pub function: Function,
    pub place: Place,
    /// The method of Spark's that it goes to straight away, if there is one.
    pub user: Option<Member>,
}

impl Found {
    /// Whether it is known to go to a method that the agent does not see.
    pub fn is_out_of_reach(&self) -> bool {
        self.user.as_ref().is_some_and(|user| {
            !OPERATIONS.contains(&&*user.name) || user.owner.starts_with("org/apache/spark/sql/")
        })
    }
}

/// A method whose code is damaged is passed over, since the JVM will not run it either.
pub fn functions(path: &ClassPath) -> Vec<Found> {
    let hierarchy = Hierarchy::new(path);
    let mut found: Vec<Found> = Vec::new();
    for class in path.application.iter().filter_map(|name| path.class(name)) {
        let mut own = lambdas(&class).unwrap_or_default();
        own.extend(function_class(&class, &hierarchy));

        for one in own {
            match found
                .iter_mut()
                .find(|known| known.function == one.function)
            {
                Some(known) if known.is_out_of_reach() => *known = one,
                Some(_) => {}
                None => found.push(one),
            }
        }
    }
    found
}

fn is_interface(name: &str, wanted: &str) -> bool {
    name == wanted && name.starts_with("scala/")
        || name.strip_prefix(JAVA_FUNCTIONS) == Some(wanted)
}

fn is_function(lambda: &Lambda) -> bool {
    let is_specialised = |arity| {
        let prefix = format!("scala/runtime/java8/JFunction{arity}$");
        lambda.interface.starts_with(&prefix)
    };
    let mut interfaces = INTERFACES.iter();
    interfaces.any(|(name, ..)| is_interface(&lambda.interface, name))
        || is_specialised(1)
        || is_specialised(2)
}

fn lambdas(class: &Class) -> Parsed<Vec<Found>> {
    let mut found = Vec::new();
    for method in &class.methods {
        // That one makes each of the class's lambdas again.
        let (Some(code), false) = (&method.code, &*method.member.name == "$deserializeLambda$")
        else {
            continue;
        };

        let instructions = class.instructions(code)?;
        for (index, instruction) in instructions.iter().enumerate() {
            let Operation::InvokeDynamic(site) = instruction.operation else {
                continue;
            };
            let Some(lambda) = class.lambda(site)?.filter(is_function) else {
                continue;
            };

            let user = user_of(class, &instructions[index + 1..])?;
            if user
                .as_ref()
                .is_some_and(|user| user.owner.starts_with("scala/"))
            {
                continue;
            }
            let own = class.method_index(&lambda.target.name, &lambda.target.descriptor);
            let own_code = own.and_then(|own| class.methods[own].code.as_ref());
            let place = own_code.map(|own| class.place(own, 0));
            found.push(Found {
                place: (place.filter(|place| place.line > 0))
                    .unwrap_or(class.place(code, instruction.offset)),
                function: Function::Lambda(lambda),
                user: user.filter(|user| user.owner.starts_with("org/apache/spark/")),
            });
        }
    }
    Ok(found)
}

/// The next call that takes a function, unless the function is stored or returned first.
fn user_of(class: &Class, following: &[Instruction]) -> Parsed<Option<Member>> {
    for instruction in following {
        match instruction.operation {
            Operation::Invoke(_, index) => {
                let callee = class.pool.member(index)?;
                let parameters = callee.descriptor.split(')').next().unwrap_or_default();
                if parameters.contains("Lscala/Function") || parameters.contains(JAVA_FUNCTIONS) {
                    return Ok(Some(callee));
                }
                if parameters.contains("Ljava/lang/Object;") {
                    break;
                }
            }
            Operation::Store(_)
            | Operation::StoreElement
            | Operation::PutField(_)
            | Operation::PutStatic(_)
            | Operation::Goto(_)
            | Operation::Return { .. } => break,
            _ => {}
        }
    }
    Ok(None)
}

fn function_class(class: &Class, hierarchy: &Hierarchy) -> Option<Found> {
    if class.flags.is_abstract() {
        return None;
    }

    let supertypes = hierarchy.supertypes(&class.name).ok()?;
    let (_, name, descriptor) = INTERFACES
        .iter()
        .find(|(wanted, ..)| supertypes.iter().any(|one| is_interface(one, wanted)))?;
    let member = Member::new(&class.name, name, descriptor);
    let Ok(Resolved::Method(method)) = hierarchy.method(&class.name, &member) else {
        return None;
    };

    Some(Found {
        function: Function::Object(member),
        place: super::place_of(&method),
        user: None,
    })
}
