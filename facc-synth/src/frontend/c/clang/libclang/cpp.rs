//! Describes functions of C++ as the C functions that they are to the linker: `this` comes first, and a reference is a pointer.

use super::access;
use super::cursor::{children, is_system, spelling, text, written_at};
use super::types::{fields, pointee, record};
use crate::frontend::c::clang::Symbols;
use crate::frontend::c::clang::demangle::{Symbol, split_arguments};
use crate::ir::*;
use clang_sys::*;
use std::collections::BTreeSet;

/// Source text that mentions each explicit instance of a template, since libclang shows an instance only where it is used.
pub(super) fn mentions(wanted: &Symbols) -> String {
    let mention = |symbol: &Symbol| match symbol.constructed() {
        Some(class) => {
            let arguments: Vec<String> = symbol
                .parameters
                .iter()
                .map(|of| format!("facc_make<{of}>()"))
                .collect();
            format!("(void)new {class}({});\n", arguments.join(", "))
        }
        None => format!("(void)&{};\n", symbol.name),
    };
    let instances: String = wanted
        .values()
        .filter(|symbol| symbol.public && symbol.name.contains('<'))
        .map(mention)
        .collect();
    format!("\n\ntemplate <class T> T facc_make();\nvoid facc_mentions() {{\n{instances}}}\n")
}

/// The instances of the user's templates that are mentioned inside a cursor.
fn instances(parent: CXCursor) -> Vec<CXCursor> {
    extern "C" fn push(
        child: CXCursor,
        _parent: CXCursor,
        list: CXClientData,
    ) -> CXChildVisitResult {
        if matches!(
            child.kind,
            CXCursor_CallExpr | CXCursor_DeclRefExpr | CXCursor_MemberRefExpr
        ) {
            let definition = ask!(clang_getCursorDefinition(child));
            let is_function = matches!(
                definition.kind,
                CXCursor_FunctionDecl | CXCursor_CXXMethod | CXCursor_Constructor
            );
            if is_function
                && !is_system(definition)
                && ask!(clang_Cursor_isNull(clang_getSpecializedCursorTemplate(
                    definition
                ))) == 0
            {
                // SAFETY: `list` is the vector below, which nothing else touches during the visit.
                unsafe { (*list.cast::<Vec<CXCursor>>()).push(definition) };
            }
        }
        CXChildVisit_Recurse
    }
    let mut list: Vec<CXCursor> = Vec::new();
    ask!(clang_visitChildren(parent, push, (&raw mut list).cast()));
    list
}

/// A member of a class template has no symbol of its own.
fn is_pattern(cursor: CXCursor) -> bool {
    let parent = ask!(clang_getCursorSemanticParent(cursor));
    match parent.kind {
        CXCursor_ClassTemplate | CXCursor_ClassTemplatePartialSpecialization => true,
        CXCursor_StructDecl | CXCursor_ClassDecl => is_pattern(parent),
        _ => false,
    }
}

pub(super) fn describe(mut definitions: Vec<CXCursor>, wanted: &Symbols, unit: &mut Unit) {
    let (mut seen, mut next) = (BTreeSet::new(), 0);
    let text_of = |cursor: &CXCursor| {
        (
            spelling(*cursor),
            children(*cursor).pop().and_then(written_at),
        )
    };
    let texts: Vec<_> = definitions.iter().map(text_of).collect();
    while let Some(&cursor) = definitions.get(next) {
        next += 1;
        if cursor.kind == CXCursor_VarDecl {
            definitions.extend(instances(cursor));
        } else if let Some(symbol) = (!is_pattern(cursor))
            .then(|| text(ask!(clang_Cursor_getMangling(cursor))))
            .filter(|it| seen.insert(it.clone()))
        {
            definitions.extend(instances(cursor));
            // A constructor has two symbols, of which clang may define only the second.
            let overloads = symbol
                .match_indices("C1")
                .filter(|_| cursor.kind == CXCursor_Constructor);
            let names: Vec<String> = overloads
                .map(|(at, _)| format!("{}C2{}", &symbol[..at], &symbol[at + 2..]))
                .chain([symbol.clone()])
                .collect();
            if let Some((name, symbol)) = names.iter().find_map(|name| wanted.get_key_value(name)) {
                let signature = signature(cursor, name, symbol, &mut unit.records);
                let has_overload = texts
                    .iter()
                    .filter(|text| **text == text_of(&cursor))
                    .count()
                    > 1;
                unit.functions.extend(signature.map(|signature| Signature {
                    has_overload,
                    ..signature
                }));
            }
        }
    }
}

/// The type as the end of the unit can spell it.
fn spelled(of: CXType) -> String {
    text(ask!(clang_getTypeSpelling(clang_getCanonicalType(of))))
        .replace("(anonymous namespace)::", "")
}

/// Adds the classes that a type leads to, since instances of templates are declared nowhere.
fn add_records(of: CXType, depth: usize, records: &mut Vec<Record>) {
    let of = ask!(clang_getCanonicalType(of));
    match of.kind {
        CXType_Pointer | CXType_LValueReference if depth > 0 => {
            add_records(ask!(clang_getPointeeType(of)), depth - 1, records)
        }
        CXType_Record => {
            let found = Some(record(of))
                .filter(|new| new.bytes > 0 && records.iter().all(|known| known.name != new.name));
            records.extend(found);
            fields(of)
                .into_iter()
                .for_each(|(_, _, field)| add_records(field, depth, records));
        }
        _ => {}
    }
}

/// What is true only in this instance of the template whose text it has.
fn conditions(cursor: CXCursor, class: Option<CXCursor>, symbol: &Symbol) -> Option<Vec<String>> {
    let same = |a: &str, b: &str| format!("facc_same<{a}, {b} >::value");
    let class = class
        .map(|class| (spelling(class), spelled(ask!(clang_getCursorType(class)))))
        .filter(|(_, whole)| whole.contains('<'));
    let mut all = Vec::from_iter(class.map(|(own, whole)| same(&own, &whole)));
    let template = ask!(clang_getSpecializedCursorTemplate(cursor));
    if template.kind == CXCursor_FunctionTemplate
        && ask!(clang_equalLocations(
            clang_getCursorLocation(cursor),
            clang_getCursorLocation(template)
        )) != 0
    {
        let is_parameter = |child: &CXCursor| {
            (CXCursor_TemplateTypeParameter..=CXCursor_TemplateTemplateParameter)
                .contains(&child.kind)
        };
        let parameters = children(template)
            .into_iter()
            .filter(is_parameter)
            .zip(split_arguments(&symbol.name)?);
        for (parameter, argument) in
            parameters.filter(|(parameter, _)| !spelling(*parameter).is_empty())
        {
            all.push(match parameter.kind {
                CXCursor_TemplateTypeParameter => same(&spelling(parameter), &argument),
                CXCursor_NonTypeTemplateParameter => {
                    format!("{} == {argument}", spelling(parameter))
                }
                _ => return None,
            });
        }
    }
    Some(all)
}

/// `None` if no expression at the end of the unit could call it.
fn signature(
    cursor: CXCursor,
    name: &str,
    symbol: &Symbol,
    records: &mut Vec<Record>,
) -> Option<Signature> {
    let mut signature = Signature {
        name: symbol.name.clone(),
        symbol: name.into(),
        public: symbol.public,
        ..super::signature(cursor)
    };
    let (mut types, mut passed) = (Vec::new(), Vec::new());
    for (index, slot) in signature.parameters.iter_mut().enumerate() {
        let declared = ask!(clang_getArgType(
            clang_getCanonicalType(clang_getCursorType(cursor)),
            index as u32
        ));
        add_records(declared, 3, records);
        let is_named = !spelling(ask!(clang_Cursor_getArgument(cursor, index as u32))).is_empty();
        passed.push(match &slot.kind {
            Type::Other(_) => return None,
            _ if !is_named => "0".into(),
            Type::Integer(_) | Type::Float(_) => slot.name.clone(),
            Type::Pointer(_) if declared.kind != CXType_LValueReference => {
                format!("(void *){}", slot.name)
            }
            _ => format!("(void *)&{}", slot.name),
        });
        types.push(spelled(declared));
        if matches!(slot.kind, Type::Struct(_)) {
            slot.spelling = spelled(declared);
        }
    }
    let result = ask!(clang_getCanonicalType(clang_getCursorResultType(cursor)));
    signature.result.spelling = spelled(result);
    add_records(result, 2, records);

    let class =
        (cursor.kind != CXCursor_FunctionDecl).then(|| ask!(clang_getCursorSemanticParent(cursor)));
    let mut form = Form::Function;
    if let Some(class) = class.filter(|_| ask!(clang_CXXMethod_isStatic(cursor)) == 0) {
        let (of, constant) = (
            ask!(clang_getCursorType(class)),
            ask!(clang_CXXMethod_isConst(cursor)) != 0,
        );
        add_records(of, 2, records);
        let this = format!("{}{} *", if constant { "const " } else { "" }, spelled(of));
        let kind = Type::Pointer(Pointee {
            constant,
            ..pointee(of)
        });
        signature.parameters.insert(
            0,
            Slot {
                name: "this".into(),
                spelling: this.clone(),
                kind,
            },
        );
        types.insert(0, this);
        passed.insert(0, "(void *)this".into());
        form = if cursor.kind == CXCursor_Constructor {
            Form::Constructor
        } else {
            Form::Method
        };
        let is_abstract = form == Form::Constructor && ask!(clang_CXXRecord_isAbstract(class)) != 0;
        (!is_abstract).then_some(())?;
    }
    let is_nameless = |text: &String| {
        ["(unnamed", "(anonymous", "(lambda", "{", ")::"]
            .iter()
            .any(|sign| text.contains(sign))
    };
    let is_operator = symbol.name.contains("operator")
        && !symbol.name.ends_with("operator()")
        && spelling(cursor).starts_with("operator");
    if types.iter().chain([&symbol.name]).any(is_nameless)
        || is_operator
        || matches!(result.kind, CXType_LValueReference | CXType_RValueReference)
    {
        return None;
    }
    let private_type = match access::of(cursor, symbol.public) {
        access::Access::Public => None,
        access::Access::ByPointer => Some(spelled(ask!(clang_getCursorType(cursor)))),
        access::Access::None => return None,
    };
    signature.cpp = Some(Cpp {
        form,
        types,
        passed,
        conditions: conditions(cursor, class, symbol)?,
        private_type,
    });
    Some(signature)
}
