//! Describes functions of C++ as the C functions that they are to the linker: `this` comes first, and a reference is a pointer.

use super::access::{self, Access};
use super::cursor::{self, children, parent, spelling, text, written_at};
use super::{declarations, types};
use crate::frontend::c::clang::Symbols;
use crate::frontend::c::clang::demangle::{Symbol, split_arguments};
use crate::ir::{Cpp, Form, Pointee, Record, Signature, Slot, Type, Unit};
use clang_sys::*;
use std::collections::BTreeSet;

/// How many pointers are followed in looking for the classes that a type leads to.
const DEPTH_FROM_PARAMETER: usize = 3;
const DEPTH_FROM_RESULT_OR_CLASS: usize = 2;

/// A name with one of these in it belongs to a lambda, a local class, a vector type or the like, which other code
/// cannot spell so.
const SIGNS_OF_NO_NAME: [&str; 6] = [
    "(unnamed",
    "(anonymous",
    "(lambda",
    "{",
    ")::",
    " __vector(",
];

/// `facc_overload<A, B>::of(&f)` mentions the overload of `f` that takes an `A` and a `B`.
const OVERLOAD: &str = "template <class... A> struct facc_overload {\n\
    template <class R> static void of(R (*)(A...));\n\
    template <class R, class C> static void of(R (C::*)(A...));\n\
    template <class R, class C> static void of_const(R (C::*)(A...) const);\n};\n";

/// Source text that mentions each explicit instance of a template, since libclang shows an instance only where it is used.
/// It mentions constructors too, which may be used only inside the standard library, as by `std::make_shared`.
pub(super) fn mentions(wanted: &Symbols) -> String {
    let mut statements = String::new();
    for (mangled, symbol) in wanted {
        let is_unseen = symbol.public || symbol.constructed().is_some();
        if !is_unseen || !symbol.name.contains('<') {
            continue;
        }

        // A constructor has no address, so it is called.
        if let Some(class) = symbol.constructed() {
            let mut arguments = Vec::new();
            for parameter in &symbol.parameters {
                arguments.push(format!("facc_make<{parameter}>()"));
            }
            statements += &format!("(void)new {class}({});\n", arguments.join(", "));
        } else {
            // The first line is an error if the name is overloaded, and the second if a type cannot be spelled.
            let name = &symbol.name;
            let types = symbol.parameters.join(", ");
            let picker = if mangled.starts_with("_ZNK") {
                "of_const"
            } else {
                "of"
            };
            statements += &format!("(void)&{name};\nfacc_overload<{types} >::{picker}(&{name});\n");
        }
    }
    format!(
        "\n\ntemplate <class T> T facc_make();\n{OVERLOAD}void facc_mentions() {{\n{statements}}}\n"
    )
}

/// The instances of the user's templates that are mentioned inside a cursor.
fn instances(parent: CXCursor) -> Vec<CXCursor> {
    extern "C" fn push(child: CXCursor, _: CXCursor, list: CXClientData) -> CXChildVisitResult {
        if let Some(instance) = mentioned_instance(child) {
            // SAFETY: `list` is the vector below, which nothing else touches during the visit.
            unsafe { (*list.cast::<Vec<CXCursor>>()).push(instance) };
        }
        CXChildVisit_Recurse
    }

    let mut list: Vec<CXCursor> = Vec::new();
    ask!(clang_visitChildren(parent, push, (&raw mut list).cast()));
    list
}

fn mentioned_instance(expression: CXCursor) -> Option<CXCursor> {
    let (CXCursor_CallExpr | CXCursor_DeclRefExpr | CXCursor_MemberRefExpr) = expression.kind
    else {
        return None;
    };
    let definition = ask!(clang_getCursorDefinition(expression));
    let is_function = matches!(
        definition.kind,
        CXCursor_FunctionDecl | CXCursor_CXXMethod | CXCursor_Constructor
    );
    if !is_function || cursor::is_system(definition) {
        return None;
    }

    let template = ask!(clang_getSpecializedCursorTemplate(definition));
    (ask!(clang_Cursor_isNull(template)) == 0).then_some(definition)
}

/// Whether it is a member of a class template. Only its instances have symbols.
fn is_in_class_template(cursor: CXCursor) -> bool {
    let scope = parent(cursor);
    match scope.kind {
        CXCursor_ClassTemplate | CXCursor_ClassTemplatePartialSpecialization => true,
        CXCursor_StructDecl | CXCursor_ClassDecl => is_in_class_template(scope),
        _ => false,
    }
}

/// The name of a definition and where its body is written. A macro can give several functions the same.
fn source_text(definition: CXCursor) -> (String, Option<(String, usize)>) {
    let body = children(definition).pop();
    (spelling(definition), body.and_then(written_at))
}

/// Adds the wanted functions among `definitions` to the unit, and those among the instances that they lead to.
pub(super) fn describe(mut definitions: Vec<CXCursor>, wanted: &Symbols, unit: &mut Unit) {
    let source_texts: Vec<_> = definitions.iter().copied().map(source_text).collect();
    let mut seen = BTreeSet::new();

    let mut next = 0;
    while let Some(&definition) = definitions.get(next) {
        next += 1;
        if definition.kind == CXCursor_VarDecl {
            definitions.extend(instances(definition));
            continue;
        }
        if is_in_class_template(definition) {
            continue;
        }
        let mangled = text(ask!(clang_Cursor_getMangling(definition)));
        if !seen.insert(mangled.clone()) {
            continue;
        }
        definitions.extend(instances(definition));

        if let Some((mangled, symbol)) = look_up(wanted, definition, &mangled)
            && let Some(mut signature) = signature(definition, mangled, symbol, &mut unit.records)
        {
            let own_text = source_text(definition);
            let sharers = source_texts.iter().filter(|other| **other == own_text);
            signature.has_overload = sharers.count() > 1;
            unit.functions.push(signature);
        }
    }
}

fn look_up<'w>(
    wanted: &'w Symbols,
    definition: CXCursor,
    mangled: &str,
) -> Option<(&'w String, &'w Symbol)> {
    // A constructor has two symbols, with C1 and with C2, of which clang may define only the second.
    if definition.kind == CXCursor_Constructor {
        for (at, _) in mangled.match_indices("C1") {
            let second = format!("{}C2{}", &mangled[..at], &mangled[at + 2..]);
            if let Some(found) = wanted.get_key_value(&second) {
                return Some(found);
            }
        }
    }
    wanted.get_key_value(mangled)
}

/// The type as the end of the unit can spell it.
fn full_spelling(of: CXType) -> String {
    types::spelling(types::canonical(of)).replace("(anonymous namespace)::", "")
}

/// Adds the classes that a type leads to, since instances of templates are declared nowhere.
fn add_records(of: CXType, depth: usize, records: &mut Vec<Record>) {
    let of = types::canonical(of);
    match of.kind {
        CXType_Pointer | CXType_LValueReference if depth > 0 => {
            add_records(ask!(clang_getPointeeType(of)), depth - 1, records)
        }
        CXType_Record => {
            let record = types::record(of);
            if record.bytes > 0 && records.iter().all(|known| known.name != record.name) {
                records.push(record);
            }
            for field in types::fields(of) {
                add_records(field.of, depth, records);
            }
        }
        _ => {}
    }
}

fn same_type(first: &str, second: &str) -> String {
    format!("facc_same<{first}, {second} >::value")
}

/// Expressions that, in the body of a template, are true only in this instance. All instances share the body, and so
/// its guard. Gives `None` if the instance cannot be told from others.
fn conditions(function: CXCursor, symbol: &Symbol) -> Option<Vec<String>> {
    let mut all = Vec::new();
    if function.kind != CXCursor_FunctionDecl {
        let class = parent(function);
        let instance = full_spelling(types::of(class));
        if instance.contains('<') {
            all.push(same_type(&spelling(class), &instance));
        }
    }

    // An explicit specialisation lies elsewhere than its template, and has a body of its own.
    let template = ask!(clang_getSpecializedCursorTemplate(function));
    if template.kind != CXCursor_FunctionTemplate || !is_at_same_location(function, template) {
        return Some(all);
    }

    let parameter_kinds = CXCursor_TemplateTypeParameter..=CXCursor_TemplateTemplateParameter;
    let mut parameters = children(template);
    parameters.retain(|child| parameter_kinds.contains(&child.kind));
    for (parameter, argument) in parameters.into_iter().zip(split_arguments(&symbol.name)?) {
        let name = spelling(parameter);
        if name.is_empty() {
            continue;
        }
        all.push(match parameter.kind {
            CXCursor_TemplateTypeParameter => same_type(&name, &argument),
            CXCursor_NonTypeTemplateParameter => format!("{name} == {argument}"),
            _ => return None,
        });
    }
    Some(all)
}

fn is_at_same_location(first: CXCursor, second: CXCursor) -> bool {
    let first = ask!(clang_getCursorLocation(first));
    let second = ask!(clang_getCursorLocation(second));
    ask!(clang_equalLocations(first, second)) != 0
}

/// Gives `None` if no expression at the end of the unit could call the function.
fn signature(
    function: CXCursor,
    mangled: &str,
    symbol: &Symbol,
    records: &mut Vec<Record>,
) -> Option<Signature> {
    let mut signature = Signature {
        name: symbol.name.clone(),
        symbol: mangled.into(),
        public: symbol.public,
        ..declarations::signature(function)
    };
    // The demangler gives back a label as it is, and so it does a symbol that is not ASCII.
    if symbol.name == mangled && mangled != spelling(function) {
        signature.name = scope_of(function) + &spelling(function);
    }
    let mut cpp = Cpp {
        form: form(function),
        types: Vec::new(),
        passed: Vec::new(),
        conditions: Vec::new(),
        private_type: None,
        namespaces: namespaces_of(function),
    };

    let own_type = types::canonical(types::of(function));
    for (index, slot) in (0..).zip(&mut signature.parameters) {
        let declared = ask!(clang_getArgType(own_type, index));
        add_records(declared, DEPTH_FROM_PARAMETER, records);

        let parameter = ask!(clang_Cursor_getArgument(function, index));
        if !spelling(parameter).is_empty()
            && let Some(copy) = types::copied_vector(types::of(parameter))
        {
            // A thunk takes it by reference, and its call makes the copy.
            slot.kind = copy;
            cpp.passed.push(format!("(void *)&{}", slot.name));
            cpp.types
                .push(format!("const {} &", full_spelling(declared)));
            continue;
        }
        cpp.passed.push(as_c_argument(parameter, slot, declared));
        cpp.types.push(full_spelling(declared));
        if matches!(slot.kind, Type::Struct(_)) {
            slot.spelling = full_spelling(declared);
        }
    }

    let result = types::canonical(ask!(clang_getCursorResultType(function)));
    signature.result.spelling = full_spelling(result);
    if let Some(stand_in) = types::returned_class(result) {
        signature.result.kind = stand_in;
    }
    add_records(result, DEPTH_FROM_RESULT_OR_CLASS, records);

    if cpp.form != Form::Function {
        let class = types::of(parent(function));
        add_records(class, DEPTH_FROM_RESULT_OR_CLASS, records);

        let this = this_parameter(function, class);
        cpp.types.insert(0, this.spelling.clone());
        cpp.passed.insert(0, "(void *)this".into());
        signature.parameters.insert(0, this);
    }

    if !can_be_called(function, symbol, &cpp, result) {
        return None;
    }
    // A frozen adapter has a thunk even for a function with a symbol, since each compiler has its own names.
    match access::of(function, false) {
        Access::Public => {}
        Access::ByPointer => cpp.private_type = Some(full_spelling(own_type)),
        Access::None if matches!(access::of(function, symbol.public), Access::None) => return None,
        Access::None => {}
    }
    cpp.conditions = conditions(function, symbol)?;
    signature.cpp = Some(cpp);
    Some(signature)
}

/// What comes before the name of a declaration, such as `dsp::Plan<float>::`.
fn scope_of(declaration: CXCursor) -> String {
    let scope = parent(declaration);
    match scope.kind {
        CXCursor_StructDecl | CXCursor_ClassDecl => full_spelling(types::of(scope)) + "::",
        CXCursor_Namespace if !spelling(scope).is_empty() => {
            format!("{}{}::", scope_of(scope), spelling(scope))
        }
        CXCursor_Namespace | CXCursor_LinkageSpec | CXCursor_UnexposedDecl => scope_of(scope),
        _ => String::new(),
    }
}

fn namespaces_of(declaration: CXCursor) -> Vec<String> {
    let mut names = Vec::new();
    let mut scope = parent(declaration);
    while scope.kind != CXCursor_TranslationUnit && ask!(clang_isInvalid(scope.kind)) == 0 {
        if scope.kind == CXCursor_Namespace && !spelling(scope).is_empty() {
            names.insert(0, spelling(scope));
        }
        scope = parent(scope);
    }
    names
}

/// A static method counts as a function.
fn form(function: CXCursor) -> Form {
    if function.kind == CXCursor_FunctionDecl || ask!(clang_CXXMethod_isStatic(function)) != 0 {
        Form::Function
    } else if function.kind == CXCursor_Constructor {
        Form::Constructor
    } else {
        Form::Method
    }
}

/// The expression with which a guard in the function's body hands a parameter to C.
fn as_c_argument(parameter: CXCursor, slot: &Slot, declared: CXType) -> String {
    let name = &slot.name;
    match &slot.kind {
        // The function cannot use a parameter without a name.
        _ if spelling(parameter).is_empty() => "0".into(),
        // An `enum class` does not become an integer by itself.
        Type::Integer(integer) if declared.kind == CXType_Enum => {
            format!("({}){name}", integer.c_name.replace("_Bool", "bool"))
        }
        Type::Integer(_) | Type::Float(_) => name.clone(),
        Type::Pointer(_) if declared.kind != CXType_LValueReference => format!("(void *){name}"),
        _ => format!("(void *)&{name}"),
    }
}

fn this_parameter(method: CXCursor, class: CXType) -> Slot {
    let constant = ask!(clang_CXXMethod_isConst(method)) != 0;
    let qualifier = if constant { "const " } else { "" };
    Slot {
        name: "this".into(),
        spelling: format!("{qualifier}{} *", full_spelling(class)),
        kind: Type::Pointer(Pointee {
            constant,
            ..types::pointee(class)
        }),
    }
}

/// Whether a thunk can spell a call of the function, and return its result to C.
fn can_be_called(function: CXCursor, symbol: &Symbol, cpp: &Cpp, result: CXType) -> bool {
    if cpp.form == Form::Constructor && ask!(clang_CXXRecord_isAbstract(parent(function))) != 0 {
        return false;
    }
    for name in cpp.types.iter().chain([&symbol.name]) {
        if SIGNS_OF_NO_NAME.iter().any(|sign| name.contains(sign)) {
            return false;
        }
    }

    let is_other_operator = symbol.name.contains("operator")
        && !symbol.name.ends_with("operator()")
        && spelling(function).starts_with("operator");
    let returns_reference = matches!(result.kind, CXType_LValueReference | CXType_RValueReference);
    !is_other_operator && !returns_reference
}
