//! Functions that let other files reach what is static or private in the user's.
//!
//! A *thunk* calls a function, and an *accessor* gives an address. Both go at the end of a copy of the unit,
//! and have C's linkage.

use super::{declare_loosely, in_cpp, pointer_cast, with_c_linkage};
use crate::ir::{Cpp, Form, Signature, Type, Unit};

/// Placement `new`, without a header that the user's macros could change.
const PLACE: &str = "#ifndef FACC_PLACE\n#define FACC_PLACE\nstruct facc_place {};\n\
    inline void *operator new(__SIZE_TYPE__, facc_place, void *place) { return place; }\n#endif\n";

/// Defines `symbol`, which calls a function that has no symbol for other files.
pub(crate) fn thunk(symbol: &str, function: &Signature) -> String {
    let mut names = Vec::new();
    for index in 0..function.parameters.len() {
        names.push(format!("facc_{index}"));
    }
    let head = thunk_head(symbol, function, &names);

    let Some(cpp) = &function.cpp else {
        // The parentheses keep a macro of the same name from being expanded.
        let call = format!("({})({})", function.name, names.join(", "));
        return definition(&head, &thunk_body(function, &call));
    };

    let mut support = String::new();
    let call = if let Some(own_type) = &cpp.private_type {
        let inner = format!("{symbol}_private");
        let (template, call) = private_call(function, cpp, own_type, &names);
        let inner_head = thunk_head(&inner, function, &names);
        support = in_cpp(&template.define(symbol, &inner_head, &thunk_body(function, &call)));
        format!("{inner}({})", names.join(", "))
    } else {
        if cpp.form == Form::Constructor {
            support = PLACE.into();
        }
        public_call(function, cpp, &names)
    };
    support + &with_c_linkage(&definition(&head, &thunk_body(function, &call)))
}

/// Defines `symbol`, which gives the address of a global or a function of the unit.
pub(crate) fn accessor(symbol: &str, name: &str, unit: &Unit) -> String {
    let mut support = String::new();
    let mut address = format!("(const void *)&{name}");
    if let Some((_, member)) = name.rsplit_once("::")
        && unit.private_members.contains(member)
    {
        let mut template = AccessTemplate::default();
        template.bind("class facc_type", &format!("decltype(&{name})"));
        template.bind("facc_type facc_address", &format!("&{name}"));

        address = format!("{symbol}_private()");
        let head = format!("const void *{address}");
        support = template.define(symbol, &head, "return (const void *)facc_address;");
    }

    let head = format!("const void *{symbol}(void)");
    let accessor = definition(&head, &format!("return {address};"));
    if unit.is_cpp {
        support + &with_c_linkage(&accessor)
    } else {
        support + &accessor
    }
}

/// A function with its prototype, which some of the user's warning flags ask for.
fn definition(head: &str, body: &str) -> String {
    format!("{head};\n{head} {{ {body} }}\n")
}

fn thunk_head(symbol: &str, function: &Signature, names: &[String]) -> String {
    let mut parameters = Vec::new();
    for (slot, name) in function.parameters.iter().zip(names) {
        parameters.push(declare_loosely(slot, name));
    }
    if parameters.is_empty() {
        parameters.push("void".into());
    }
    let start = declare_loosely(&function.result, symbol);
    format!("{start}({})", parameters.join(", "))
}

fn thunk_body(function: &Signature, call: &str) -> String {
    match &function.result.kind {
        Type::Void => format!("{call};"),
        kind @ Type::Integer(_) => format!("return ({}){call};", kind.declare("")),
        kind => format!("return {}{call};", pointer_cast(kind)),
    }
}

/// Casts the thunk's parameter `name` to the type `cpp_type`, which is written as `spelling` here.
fn cast(name: &str, cpp_type: &str, spelling: &str) -> String {
    // A reference has come as a pointer.
    if cpp_type.contains('&') && !cpp_type.ends_with(['*', '>']) {
        format!("({spelling})*(char *){name}")
    } else {
        format!("({spelling}){name}")
    }
}

/// A call in which each argument has the very type of its parameter, which settles overloads.
fn public_call(function: &Signature, cpp: &Cpp, names: &[String]) -> String {
    let mut arguments = Vec::new();
    for (cpp_type, name) in cpp.types.iter().zip(names) {
        arguments.push(cast(name, cpp_type, cpp_type));
    }

    let callee = match cpp.form {
        Form::Function => format!("::{}", function.name),
        Form::Method => format!("({})->{}", arguments.remove(0), function.name),
        Form::Constructor => {
            let class = cpp.types[0].trim_end_matches('*');
            format!("::new (facc_place(), {}) {class}", arguments.remove(0))
        }
    };
    format!("{callee}({})", arguments.join(", "))
}

/// A call that names the function and its types only through the parameters of the template.
fn private_call(
    function: &Signature,
    cpp: &Cpp,
    own_type: &str,
    names: &[String],
) -> (AccessTemplate, String) {
    let mut template = AccessTemplate::default();
    template.bind("class facc_type", own_type);
    let address = format!("&::{}", function.name);
    if cpp.form == Form::Method {
        let class = cpp.types[0]
            .trim_start_matches("const ")
            .trim_end_matches('*');
        template.bind("class facc_class", class);
        template.bind("facc_type facc_class::*facc_function", &address);
    } else {
        template.bind("facc_type *facc_function", &address);
    }

    let mut arguments = Vec::new();
    for (cpp_type, name) in cpp.types.iter().zip(names) {
        template.bind(&format!("class {name}_type"), cpp_type);
        arguments.push(cast(name, cpp_type, &format!("{name}_type")));
    }

    let callee = match cpp.form {
        Form::Method => format!("(({})->*facc_function)", arguments.remove(0)),
        _ => "facc_function".into(),
    };
    (template, format!("{callee}({})", arguments.join(", ")))
}

/// A way to use private names. C++ does not check access to the arguments of an explicit instantiation, and
/// a friend of the template has them as its parameters.
#[derive(Default)]
struct AccessTemplate {
    parameters: Vec<String>,
    arguments: Vec<String>,
}

impl AccessTemplate {
    fn bind(&mut self, parameter: &str, argument: &str) {
        self.parameters.push(parameter.into());
        self.arguments.push(argument.into());
    }

    /// Defines the function `head` as that friend, and instantiates the template.
    fn define(&self, symbol: &str, head: &str, body: &str) -> String {
        let parameters = self.parameters.join(", ");
        let arguments = self.arguments.join(", ");
        format!(
            "{head};\n\
             template <{parameters}> struct {symbol}_access {{ friend {head} {{ {body} }} }};\n\
             template struct {symbol}_access<{arguments} >;\n"
        )
    }
}
