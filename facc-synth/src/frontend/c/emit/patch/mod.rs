//! What is added to a copy of the user's file: a guard in each function that is replaced, and a way in to
//! what is static.
//!
//! A guard goes right after the function's opening brace, on the same line, so line numbers do not change:
//!
//! ```c
//! void fft(float *x, int n) { if (facc_lib_fft((void *)x, n)) return;
//! ```

mod access;

pub(crate) use access::{accessor, thunk};

use super::{syntax, vector};
use crate::backend::plan::{AdapterPlan, Scope};
use crate::ir::{FunctionId, POISON, Region, Signature, Slot, Type, Unit};
use facc_core::patch::{Insertion, Patch};
use facc_core::reason::Reason;

/// `std::is_same`, without a header that the user's macros could change.
const SAME: &str = "template <class, class> struct facc_same { enum { value = 0 }; };\n\
    template <class T> struct facc_same<T, T> { enum { value = 1 }; };\n";

/// Moves a vector out of a variable, as whichever type the function returns.
const MOVED: &str = "struct facc_moved { void *facc_from; explicit facc_moved(void *facc_at) : facc_from(facc_at) {}\n\
    template <class T> operator T() const { T facc_to; facc_to.swap(*(T *)facc_from); return facc_to; } };\n";

/// For a vector that is passed by value. The calls that were verified had no spare capacity. And a function may
/// return that very vector, so a result of its length is put into its block, to which the caller may still point.
const COPIES: &str = "inline bool facc_is_full(const void *facc_vector) { char *facc_at[3];\n\
    __builtin_memcpy(facc_at, facc_vector, sizeof facc_at); return facc_at[1] == facc_at[2]; }\n\
    inline void facc_reuse_block(void *facc_result, void *facc_given) { char *facc_new[3], *facc_old[3];\n\
    __builtin_memcpy(facc_new, facc_result, sizeof facc_new); __builtin_memcpy(facc_old, facc_given, sizeof facc_old);\n\
    if (facc_new[1] - facc_new[0] != facc_old[1] - facc_old[0]) return;\n\
    __builtin_memcpy(facc_old[0], facc_new[0], (__SIZE_TYPE__)(facc_new[1] - facc_new[0]));\n\
    __builtin_memcpy(facc_result, facc_old, sizeof facc_old); __builtin_memcpy(facc_given, facc_new, sizeof facc_new); }\n";

/// What these plans need of unit number `index`. The error names the function that cannot have its guard.
pub(crate) fn patch(
    index: usize,
    unit: &Unit,
    plans: &[&AdapterPlan],
) -> Result<Patch, (FunctionId, Reason)> {
    let mut declarations = String::new();
    let mut insertions = Vec::new();
    let mut definitions = Vec::new();
    let mut guarded: Vec<&Region> = Vec::new();
    for plan in plans {
        for way_in in ways_in(plan, index, unit) {
            definitions.push(with_visibility(plan, way_in));
        }
        if plan.unit != index || plan.scope != Scope::Everywhere {
            continue;
        }

        let signature = plan.signature;
        declarations += &adapter_declaration(plan);
        definitions.extend(vector::allocator(plan));
        if let Some(region) = &signature.region {
            if guarded.iter().any(|other| region.straddles(other)) {
                let why = "another instance of its template has a guard around some of the same statements";
                return Err((plan.id, Reason::Unpatchable(why.into())));
            }
            guarded.push(region);
            declarations += &region.declarations;
            insertions.extend(region_guard(plan, region));
            definitions.push(outlined_copy(plan, region));
        } else {
            insertions.push(guard_insertion(plan, unit).map_err(|reason| (plan.id, reason))?);
            if signature.needs_thunk() {
                definitions.push(with_visibility(plan, thunk(&plan.original, signature)));
            }
        }
    }
    definitions.sort();
    definitions.dedup();

    let mut before = String::new();
    if !declarations.is_empty() {
        before = prelude(declarations, unit);
        if unit.is_cpp {
            before += MOVED;
        }
        if unit.is_cpp && plans.iter().any(|plan| plan.signature.copies_vector()) {
            before += COPIES;
        }
    }
    Ok(Patch {
        before,
        insertions,
        after: definitions.concat(),
    })
}

/// What goes before a unit that has insertions.
pub(crate) fn prelude(declarations: String, unit: &Unit) -> String {
    if unit.is_cpp {
        with_c_linkage(&declarations) + SAME
    } else {
        declarations
    }
}

/// The accessors and thunks through which an adapter and its verification reach into this unit.
fn ways_in(plan: &AdapterPlan, index: usize, unit: &Unit) -> Vec<String> {
    let mut definitions = Vec::new();
    for address in plan.addresses.values() {
        if address.unit == index
            && let Some(symbol) = &address.accessor
        {
            definitions.push(accessor(symbol, &address.name, unit));
        }
    }
    for constructor in plan.constructors.values() {
        if constructor.unit == index && constructor.signature.needs_thunk() {
            definitions.push(thunk(&constructor.symbol, constructor.signature));
        }
    }
    definitions
}

/// Hides the symbols of a thunk or an accessor, if the plan asks for that.
fn with_visibility(plan: &AdapterPlan, definition: String) -> String {
    if !plan.is_hidden {
        return definition;
    }
    format!("#pragma GCC visibility push(hidden)\n{definition}#pragma GCC visibility pop\n")
}

/// A region as a function of its own, which the adapter and verification call as the original.
fn outlined_copy(plan: &AdapterPlan, region: &Region) -> String {
    let Region {
        opening,
        head,
        body,
        closing,
        ..
    } = region;
    let guard = function_guard(plan, &[]);

    // The pragma would also hide any function of the user's that the body declares.
    let mut attribute = String::new();
    if plan.is_hidden {
        attribute = format!("{}\n", syntax::HIDDEN);
    }
    format!("{POISON}{opening}{attribute}{head}{guard}{body}{closing}")
}

/// The place just after the opening brace of a function's body.
pub(crate) struct Opening<'s> {
    pub file: &'s str,
    pub at: usize,
    /// If other functions share its text, these are all true only in this one. The compiler folds them away.
    pub conditions: Vec<String>,
}

fn no_brace() -> Reason {
    Reason::Unpatchable("its work does not start at a brace in the sources".into())
}

pub(crate) fn opening<'s>(unit: &Unit, signature: &'s Signature) -> Result<Opening<'s>, Reason> {
    let Some((file, brace)) = &signature.body else {
        return Err(no_brace());
    };
    let contents = std::fs::read(file).unwrap_or_default();
    if contents.get(*brace) != Some(&b'{') {
        return Err(no_brace());
    }

    // A macro, or a file that is included twice, may define several functions with the same text.
    let inclusions = unit.inclusions.iter().filter(|it| it.included == *file);
    let is_shared = signature.is_from_macro || inclusions.count() > 1;
    if is_shared && signature.has_overload {
        let why = "the same text defines two functions of one name";
        return Err(Reason::Unpatchable(why.into()));
    }

    let mut conditions = match &signature.cpp {
        Some(cpp) => cpp.conditions.clone(),
        None => Vec::new(),
    };
    if is_shared && conditions.is_empty() {
        conditions = name_conditions(&signature.name);
    }
    Ok(Opening {
        file,
        at: brace + 1,
        conditions,
    })
}

/// Expressions that compare `__func__` with a function's name, one byte at a time.
pub(crate) fn name_conditions(qualified_name: &str) -> Vec<String> {
    let name = qualified_name.rsplit("::").next().unwrap_or_default();
    let mut conditions = vec![format!("sizeof __func__ == {}", name.len() + 1)];
    for (index, byte) in name.bytes().enumerate() {
        conditions.push(format!("__func__[{index}] == {byte}"));
    }
    conditions
}

fn guard_insertion(plan: &AdapterPlan, unit: &Unit) -> Result<Insertion, Reason> {
    // A C++ constructor has initialised its members by the time that it gets to its brace.
    if plan.signature.is_constructor() {
        return Err(no_brace());
    }
    let opening = opening(unit, plan.signature)?;
    Ok(Insertion {
        file: opening.file.into(),
        at: opening.at,
        text: function_guard(plan, &opening.conditions),
    })
}

/// The adapter takes the result and each struct by their addresses.
fn adapter_declaration(plan: &AdapterPlan) -> String {
    let signature = plan.signature;
    let mut types = Vec::new();
    // This comes before the unit's own text, and so before the header of a vector.
    if signature.result.kind.is_vector() {
        types.push("void *".into());
    } else if signature.result.kind != Type::Void {
        types.push(declare_loosely(&signature.result, "*"));
    }
    for slot in &signature.parameters {
        types.push(match slot.kind {
            Type::Struct(_) => "void *".into(),
            _ => declare_loosely(slot, ""),
        });
    }
    format!("int {}({});\n", plan.symbol, types.join(", "))
}

/// What a guard passes to the adapter for the function's parameters.
fn guard_arguments(signature: &Signature) -> String {
    if let Some(cpp) = &signature.cpp {
        return cpp.passed.join(", ");
    }

    let mut arguments = Vec::new();
    for slot in &signature.parameters {
        arguments.push(match &slot.kind {
            Type::Struct(_) => format!("(void *)&{}", slot.name),
            kind => format!("{}{}", pointer_cast(kind), slot.name),
        });
    }
    arguments.join(", ")
}

/// What a guard tests before it calls its adapter. Each condition ends in `&&`.
fn first_test(conditions: &[String]) -> String {
    // The parentheses keep a condition's commas out of a macro's arguments.
    let mut test = String::new();
    for condition in conditions {
        test += &format!("({condition}) && ");
    }
    test
}

/// The statement at the top of a function's body that returns if the adapter has taken the call.
fn function_guard(plan: &AdapterPlan, conditions: &[String]) -> String {
    let signature = plan.signature;
    let symbol = &plan.symbol;
    let arguments = guard_arguments(signature);

    let mut test = first_test(conditions);
    let mut copies = signature.parameters.iter().filter(|it| it.kind.is_copy());
    for slot in copies.clone() {
        test += &format!("facc_is_full(&{}) && ", slot.name);
    }

    if signature.result.kind == Type::Void {
        return format!(" if ({test}{symbol}({arguments})) return;");
    }

    let mut declaration = declare_loosely(&signature.result, "facc_result");
    let mut result = "facc_result".to_owned();
    if signature.cpp.is_some() {
        declaration = in_cpp(&declaration);
        result = format!("({}){result}", signature.result.spelling);
    }
    // A cast would copy a vector, and the other instances of a template may return other types.
    if signature.result.kind.is_vector() {
        declaration = declaration.trim_start_matches("const ").to_owned();
        result = match conditions {
            [] => "facc_result".into(),
            _ => "facc_moved(&facc_result)".into(),
        };
    }

    let mut sequel = format!("return {result};");
    if signature.result.kind.is_vector()
        && let Some(slot) = copies.find(|it| it.kind.pointee().is_some_and(|it| !it.constant))
    {
        let name = &slot.name;
        sequel = format!("{{ facc_reuse_block(&facc_result, (void *)&{name}); {sequel} }}");
    }
    format!(" {{ {declaration}; if ({test}{symbol}(&facc_result, {arguments})) {sequel} }}")
}

/// What goes before and after a region's statements, which then run unless the adapter has taken their place.
fn region_guard(plan: &AdapterPlan, region: &Region) -> [Insertion; 2] {
    let mut call = format!("{}(&facc_left", plan.symbol);
    for (slot, argument) in plan.signature.parameters.iter().zip(&region.arguments) {
        call += &format!(", {}{argument}", pointer_cast(&slot.kind));
    }
    call += ")";

    let mut start = "{ int facc_left;".to_owned();
    if !region.declarations.is_empty() {
        start += &format!(" struct {}_results facc_results;", region.symbol);
    }
    let test = first_test(&region.conditions);
    start += &format!(" if ({test}{call}) {{{} }} else {{ ", region.sequel);

    // Equal insertions count as one, but each instance of a template needs its own braces.
    let mut end = " } }".to_owned();
    if !region.conditions.is_empty() {
        end += &format!(" /* {} */", region.symbol);
    }

    let before = Insertion {
        file: region.file.clone(),
        at: region.bytes.start,
        text: start,
    };
    let after = Insertion {
        file: region.file.clone(),
        at: region.bytes.end,
        text: end,
    };
    [before, after]
}

/// Declares `name` with the type of a slot, but any pointer as `void *`, which C converts to and from other
/// pointers without a warning.
fn declare_loosely(slot: &Slot, name: &str) -> String {
    match &slot.kind {
        Type::Pointer(_) => format!("void *{name}"),
        Type::Struct(_) => format!("{} {name}", slot.spelling),
        kind => kind.declare(name),
    }
}

/// The cast that goes with `declare_loosely`.
fn pointer_cast(kind: &Type) -> &'static str {
    match kind {
        Type::Pointer(_) => "(void *)",
        _ => "",
    }
}

/// C++ has another name for C's `_Bool`.
fn in_cpp(c: &str) -> String {
    c.replace("_Bool", "bool")
}

/// Declarations and definitions in C, for a unit of C++.
fn with_c_linkage(c: &str) -> String {
    format!("extern \"C\" {{\n{}}}\n", in_cpp(c))
}
