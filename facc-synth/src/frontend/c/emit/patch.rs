//! What is added to the user's files: a guard in each FFT, and a way in to what is static.

use crate::backend::plan::{AdapterPlan, Scope};
use crate::ir::{Cpp, Form, POISON, Region, Signature, Slot, Type, Unit};
use facc_core::patch::{Insertion, Patch};
use facc_core::reason::Reason;

const HELD: &str = "#ifdef _MSC_VER\nextern __declspec(thread) int facc2_held;\n#else\nextern __thread int facc2_held;\n#endif\n";
const SAME: &str = "template <class, class> struct facc_same { enum { value = 0 }; };\n\
    template <class T> struct facc_same<T, T> { enum { value = 1 }; };\n";
/// Placement `new`, without a header that the user's macros could change.
const PLACE: &str = "#ifndef FACC_PLACE\n#define FACC_PLACE\nstruct facc_place {};\n\
    inline void *operator new(__SIZE_TYPE__, facc_place, void *place) { return place; }\n#endif\n";

/// Every pointer is passed as `void *`, which in C converts to and from any other without a warning.
fn loose(of: &Slot, name: &str) -> String {
    match &of.kind {
        Type::Pointer(_) => format!("void *{name}"),
        Type::Struct(_) => format!("{} {name}", of.spelling),
        _ => of.kind.declare(name),
    }
}

fn cast(of: &Type) -> &'static str {
    if of.pointee().is_some() {
        "(void *)"
    } else {
        ""
    }
}

/// Declarations and definitions as C, in a unit of either language.
fn as_c(text: String, is_cpp: bool) -> String {
    if is_cpp {
        format!("extern \"C\" {{\n{}}}\n", text.replace("_Bool", "bool"))
    } else {
        text
    }
}

/// The argument `name` as the type `of`, which is written as `spelling`.
fn typed(of: &str, spelling: &str, name: &str) -> String {
    let is_reference = of.contains('&') && !of.ends_with(['*', '>']);
    format!(
        "({spelling}){}{name}",
        if is_reference { "*(char *)" } else { "" }
    )
}

/// Each argument has the very type of its parameter, which settles overloads.
fn cpp_call(function: &Signature, cpp: &Cpp, names: &[String]) -> String {
    let mut arguments: Vec<String> = cpp
        .types
        .iter()
        .zip(names)
        .map(|(of, name)| typed(of, of, name))
        .collect();
    let callee = match cpp.form {
        Form::Function => format!("::{}", function.name),
        Form::Method => format!("({})->{}", arguments.remove(0), function.name),
        Form::Constructor => {
            format!(
                "::new (facc_place(), {}) {}",
                arguments.remove(0),
                cpp.types[0].trim_end_matches('*')
            )
        }
    };
    format!("{callee}({})", arguments.join(", "))
}

/// Defines the function `head` as a friend of a template, and instantiates that. C++ does not check access to the names
/// in an explicit instantiation, so its `arguments` may be private, and `body` has them as the template's `parameters`.
fn with_access(
    symbol: &str,
    head: &str,
    body: &str,
    parameters: &[String],
    arguments: &[String],
) -> String {
    format!(
        "{head};\ntemplate <{}> struct {symbol}_access {{ friend {head} {{ {body} }} }};\n\
         template struct {symbol}_access<{} >;\n",
        parameters.join(", "),
        arguments.join(", ")
    )
}

/// The parameters and arguments for `with_access`, and the call that uses them.
fn private_call(
    function: &Signature,
    cpp: &Cpp,
    own_type: &str,
    names: &[String],
) -> (Vec<String>, Vec<String>, String) {
    let (mut parameters, mut arguments) = (
        vec!["class facc_type".to_owned()],
        vec![own_type.to_owned()],
    );
    if cpp.form == Form::Method {
        parameters.extend([
            "class facc_class".into(),
            "facc_type facc_class::*facc_function".into(),
        ]);
        arguments.push(
            cpp.types[0]
                .trim_start_matches("const ")
                .trim_end_matches('*')
                .into(),
        );
    } else {
        parameters.push("facc_type *facc_function".into());
    }
    arguments.push(format!("&::{}", function.name));

    let mut passed = Vec::new();
    for (of, name) in cpp.types.iter().zip(names) {
        parameters.push(format!("class {name}_type"));
        arguments.push(of.clone());
        passed.push(typed(of, &format!("{name}_type"), name));
    }
    let callee = match cpp.form {
        Form::Method => format!("(({})->*facc_function)", passed.remove(0)),
        _ => "facc_function".into(),
    };
    (
        parameters,
        arguments,
        format!("{callee}({})", passed.join(", ")),
    )
}

/// Defines `symbol`, which calls a function that has no symbol for other files.
pub(crate) fn thunk(symbol: &str, function: &Signature) -> String {
    let names: Vec<String> = (0..function.parameters.len())
        .map(|index| format!("facc_{index}"))
        .collect();
    let parameters: Vec<String> = function
        .parameters
        .iter()
        .zip(&names)
        .map(|(slot, name)| loose(slot, name))
        .collect();
    let parameters = if names.is_empty() {
        "void".into()
    } else {
        parameters.join(", ")
    };
    let head = |symbol: &str| format!("{}({parameters})", loose(&function.result, symbol));
    let (keyword, cast) = match &function.result.kind {
        Type::Void => ("", String::new()),
        kind @ Type::Integer(_) => ("return ", format!("({})", kind.declare(""))),
        kind => ("return ", cast(kind).into()),
    };

    let (before, call) = match &function.cpp {
        Some(
            cpp @ Cpp {
                private_type: Some(own_type),
                ..
            },
        ) => {
            let (parameters, arguments, call) = private_call(function, cpp, own_type, &names);
            let (inner, body) = (
                head(&format!("{symbol}_private")),
                format!("{keyword}{cast}{call};"),
            );
            let definition = with_access(symbol, &inner, &body, &parameters, &arguments)
                .replace("_Bool", "bool");
            (
                definition,
                format!("{symbol}_private({})", names.join(", ")),
            )
        }
        Some(cpp) if cpp.form == Form::Constructor => {
            (PLACE.into(), cpp_call(function, cpp, &names))
        }
        Some(cpp) => (String::new(), cpp_call(function, cpp, &names)),
        None => (
            String::new(),
            format!("({})({})", function.name, names.join(", ")),
        ),
    };
    let head = head(symbol);
    before
        + &as_c(
            format!("{head};\n{head} {{ {keyword}{cast}{call}; }}\n"),
            function.cpp.is_some(),
        )
}

/// Defines `symbol`, which gives the address of a global or a function of the unit.
pub(crate) fn accessor(symbol: &str, global: &str, unit: &Unit) -> String {
    let (mut before, mut address) = (String::new(), format!("(const void *)&{global}"));
    if global
        .rsplit_once("::")
        .is_some_and(|(_, member)| unit.private_members.contains(member))
    {
        let parameters = ["class facc_type", "facc_type facc_address"].map(String::from);
        let arguments = [format!("decltype(&{global})"), format!("&{global}")];
        address = format!("{symbol}_private()");
        let (head, body) = (
            format!("const void *{address}"),
            "return (const void *)facc_address;",
        );
        before = with_access(symbol, &head, body, &parameters, &arguments);
    }

    let head = format!("const void *{symbol}(void)");
    before
        + &as_c(
            format!("{head};\n{head} {{ return {address}; }}\n"),
            unit.is_cpp,
        )
}

/// What goes before a unit that has insertions.
pub(crate) fn prelude(declarations: String, is_cpp: bool) -> String {
    as_c(declarations, is_cpp) + if is_cpp { SAME } else { "" }
}

/// The top of a function's body.
pub(crate) struct Opening<'s> {
    pub file: &'s str,
    pub at: usize,
    /// If other functions share its text, these are true only in this one. The compiler folds them away.
    pub conditions: Vec<String>,
}

pub(crate) fn opening<'s>(unit: &Unit, signature: &'s Signature) -> Result<Opening<'s>, Reason> {
    let is_brace = |(file, at): &&(String, usize)| {
        std::fs::read(file).is_ok_and(|text| text.get(*at) == Some(&b'{'))
    };
    let Some((file, at)) = signature.body.as_ref().filter(is_brace) else {
        return Err(Reason::Unpatchable(
            "its work does not start at a brace in the sources".into(),
        ));
    };
    let is_shared = signature.is_from_macro
        || unit
            .inclusions
            .iter()
            .filter(|it| it.included == *file)
            .count()
            > 1;
    if is_shared && signature.has_overload {
        return Err(Reason::Unpatchable(
            "the same text defines two functions of one name".into(),
        ));
    }
    let mut conditions = signature
        .cpp
        .as_ref()
        .map_or(Vec::new(), |cpp| cpp.conditions.clone());
    if is_shared && conditions.is_empty() {
        let name = signature.name.rsplit("::").next().unwrap_or_default();
        conditions.push(format!("sizeof __func__ == {}", name.len() + 1));
        conditions.extend(
            name.bytes()
                .enumerate()
                .map(|(at, byte)| format!("__func__[{at}] == {byte}")),
        );
    }
    Ok(Opening {
        file,
        at: at + 1,
        conditions,
    })
}

/// The declaration of the adapter, and the block that goes at the top of the body.
fn guard(plan: &AdapterPlan, conditions: &[String]) -> (String, String) {
    let (signature, symbol) = (plan.signature, &plan.symbol);
    let has_result = signature.result.kind != Type::Void;
    let types = has_result
        .then(|| loose(&signature.result, "*"))
        .into_iter();
    let is_struct = |slot: &Slot| matches!(slot.kind, Type::Struct(_));
    let declare = |slot: &Slot| {
        if is_struct(slot) {
            "void *".into()
        } else {
            loose(slot, "")
        }
    };
    let types: Vec<String> = types
        .chain(signature.parameters.iter().map(declare))
        .collect();
    let pass = |slot: &Slot| {
        format!(
            "{}{}",
            if is_struct(slot) {
                "(void *)&"
            } else {
                cast(&slot.kind)
            },
            slot.name
        )
    };
    let (arguments, back) = match &signature.cpp {
        Some(cpp) => (
            cpp.passed.join(", "),
            format!("({})", signature.result.spelling),
        ),
        None => (
            Vec::from_iter(signature.parameters.iter().map(pass)).join(", "),
            String::new(),
        ),
    };
    // Parentheses keep commas out of a macro's arguments.
    let test: String = conditions
        .iter()
        .map(|condition| format!("({condition}) && "))
        .chain(["!facc2_held".into()])
        .collect();
    let mut result = loose(&signature.result, "facc_result");
    if signature.cpp.is_some() {
        result = result.replace("_Bool", "bool");
    }
    let block = match has_result {
        true => {
            format!(
                " {{ {result}; if ({test} && {symbol}(&facc_result, {arguments})) return {back}facc_result; }}"
            )
        }
        false => format!(" if ({test} && {symbol}({arguments})) return;"),
    };
    (format!("int {symbol}({});\n", types.join(", ")), block)
}

/// What goes before and after a region's statements, which then run unless the adapter has taken their place.
fn site(plan: &AdapterPlan, region: &Region) -> [Insertion; 2] {
    let pass = |(slot, argument): (&Slot, &String)| format!(", {}{argument}", cast(&slot.kind));
    let arguments: String = plan
        .signature
        .parameters
        .iter()
        .zip(&region.arguments)
        .map(pass)
        .collect();
    let results = match region.declarations.is_empty() {
        true => String::new(),
        false => format!(" struct {}_results facc_results;", region.symbol),
    };
    let (symbol, sequel) = (&plan.symbol, &region.sequel);
    let start = format!(
        "{{ int facc_left;{results} if (!facc2_held && {symbol}(&facc_left{arguments})) {{{sequel} }} else {{ "
    );
    [
        (region.bytes.start, start),
        (region.bytes.end, " } }".into()),
    ]
    .map(|(at, text)| Insertion {
        file: region.file.clone(),
        at,
        text,
    })
}

/// What these plans need of unit number `index`. The error names the plan that cannot have it.
pub(crate) fn patch<'p>(
    index: usize,
    unit: &Unit,
    plans: &[&'p AdapterPlan<'p>],
) -> Result<Patch, (&'p AdapterPlan<'p>, Reason)> {
    let (mut declarations, mut insertions, mut after) = (String::new(), Vec::new(), Vec::new());
    for &plan in plans {
        let addresses = plan
            .addresses
            .values()
            .filter(|address| address.unit == index);
        after.extend(
            addresses.filter_map(|address| {
                Some(accessor(address.accessor.as_ref()?, &address.name, unit))
            }),
        );
        let constructors = plan
            .constructors
            .values()
            .filter(|constructor| constructor.unit == index && !constructor.signature.public);
        after.extend(
            constructors.map(|constructor| thunk(&constructor.symbol, constructor.signature)),
        );
        if plan.unit != index || plan.scope != Scope::Everywhere {
            continue;
        }
        let signature = plan.signature;
        if let Some(region) = &signature.region {
            let (declaration, guard) = guard(plan, &[]);
            declarations += &(declaration + &region.declarations);
            insertions.extend(site(plan, region));
            after.push(format!("{POISON}{}{guard}{}", region.head, region.body));
            continue;
        }
        if signature.is_constructor() {
            return Err((
                plan,
                Reason::Unpatchable("its work does not start at a brace in the sources".into()),
            ));
        }
        let Opening {
            file,
            at,
            conditions,
        } = opening(unit, signature).map_err(|reason| (plan, reason))?;
        let (declaration, text) = guard(plan, &conditions);
        insertions.push(Insertion {
            file: file.into(),
            at,
            text,
        });
        declarations += &declaration;
        after.extend((!signature.public).then(|| thunk(&plan.original, signature)));
    }
    after.sort();
    after.dedup();
    let held = if plans.iter().any(|plan| plan.target.is_bare) {
        "extern int facc2_held;\n"
    } else {
        HELD
    };
    let before = match declarations.is_empty() {
        true => String::new(),
        false => prelude(format!("{held}{declarations}"), unit.is_cpp),
    };
    Ok(Patch {
        before,
        insertions,
        after: after.concat(),
    })
}
