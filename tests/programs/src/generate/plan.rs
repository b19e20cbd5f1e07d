//! The library's state as C: a struct, a class or static variables, with the functions that make it and work on it.

use super::draft::{Draft, Function, Variable};
use super::text::{self, block};
use super::transform;
use crate::habit::Habit;
use crate::recipe::{Holder, Recipe};

const ALLOCATE: &str = "struct lib_plan *plan = (struct lib_plan *)calloc(1, sizeof *plan);";

/// The type of what the caller holds.
pub fn handle_type(recipe: &Recipe) -> &'static str {
    match recipe.holder {
        Holder::Nothing | Holder::VoidPointer => "void *",
        Holder::CallerTable => "number *",
        Holder::Integer => "__UINTPTR_TYPE__ ",
        Holder::Class => "lib_plan *",
        _ => "struct lib_plan *",
    }
}

/// Adds harmless members and functions of the sort that plans have.
pub fn add_accessors(draft: &mut Draft) {
    if !draft.recipe.has_plan() {
        return;
    }
    if draft.dice.percent(15) {
        draft
            .public
            .push("typedef float lib_lanes __attribute__((vector_size(16)));".into());
        draft.add_variable("lib_lanes", "reserved");
        draft.state.rotate_right(1);
    }
    if draft.dice.percent(30) {
        draft.add_function("int", "size", "", "return @n;");
        draft
            .actions
            .push(format!("SEE_INTEGER({});", draft.call("size", "")));
    }
    if draft.dice.percent(20) {
        draft.add_variable("int", "tag");
        draft.add_function(
            "int",
            "swap_tag",
            "int tag",
            "int old = @tag;\n@tag = tag;\nreturn old;",
        );
        draft.actions.push(format!(
            "SEE_INTEGER({});",
            draft.call("swap_tag", "$amount")
        ));
    }
}

/// Turns the state and the functions into declarations and definitions.
pub fn define(draft: &mut Draft) {
    let mut prototypes = match draft.recipe.holder {
        Holder::Nothing | Holder::CallerTable => define_statics(draft),
        Holder::Class => define_class_lifetime(draft),
        _ => define_struct(draft),
    };

    for function in std::mem::take(&mut draft.functions) {
        let (prototype, definition) = function_text(draft.recipe, &function);
        prototypes.push(prototype);
        let place = if function.is_in_second_file {
            &mut draft.second_file
        } else {
            &mut draft.helpers
        };
        place.push(definition);
    }

    prototypes.append(&mut draft.last_prototypes);
    let prototypes = prototypes.join("\n");
    if draft.recipe.holder == Holder::Class {
        draft.public.push(
            block(
                "class lib_plan",
                &format!("{}\npublic:\n{prototypes}", members(draft)),
            ) + ";",
        );
    } else {
        draft.public.push(prototypes);
    }
}

/// What `@` stands for.
pub fn state_prefix(recipe: &Recipe) -> &'static str {
    match recipe.holder {
        Holder::Nothing | Holder::CallerTable => "lib_state_",
        Holder::VoidPointer | Holder::Integer => "((struct lib_plan *)plan)->",
        Holder::Class => "this->",
        _ => "plan->",
    }
}

/// The prototype and the definition.
fn function_text(recipe: &Recipe, function: &Function) -> (String, String) {
    let Function {
        result,
        name,
        parameters,
        body,
        ..
    } = function;
    let body = body.replace('@', state_prefix(recipe));
    if recipe.holder == Holder::Class {
        let head = format!("{name}({parameters})");
        return (
            format!("{result} {head};"),
            format!("{result} lib_plan::{head}\n{{\n{body}\n}}"),
        );
    }

    let mut parameters = parameters.clone();
    if recipe.has_plan() {
        parameters = text::list(&[format!("{}plan", handle_type(recipe)), parameters]);
    } else if parameters.is_empty() {
        parameters = "void".into();
    }
    let head = format!("{result} lib_{name}({parameters})");
    (format!("{head};"), format!("{head}\n{{\n{body}\n}}"))
}

/// Returns the prototypes of the functions that it defines, as do the next two.
fn define_statics(draft: &mut Draft) -> Vec<String> {
    for Variable {
        kind,
        name,
        is_array,
        is_shared,
    } in &draft.state
    {
        let declaration = format!(
            "{kind} lib_state_{name}{};",
            if *is_array { "[2 * LIB_LIMIT]" } else { "" }
        );
        if *is_shared {
            draft.private.push(format!("extern {declaration}"));
            draft.helpers.push(declaration);
        } else {
            draft.helpers.push(format!("static {declaration}"));
        }
    }

    if draft.recipe.holder == Holder::Nothing || draft.recipe.has_habit(Habit::CallerComputesTable)
    {
        return Vec::new();
    }
    let head = "void lib_fill(number *table, int n)";
    draft.helpers.push(format!(
        "{head}\n{{\n{}\n}}",
        transform::fill_roots(draft.recipe, "table", "")
    ));
    vec![format!("{head};")]
}

fn define_struct(draft: &mut Draft) -> Vec<String> {
    let recipe = draft.recipe;
    let layout = block("struct lib_plan", &members(draft)) + ";";
    match recipe.holder {
        Holder::SourceStruct | Holder::OpenStruct => draft.public.push(layout),
        Holder::IncompleteStruct => {
            draft.public.push("struct lib_plan;".into());
            draft.private.push(layout);
        }
        _ => draft.private.push(layout),
    }

    let mut prototypes = if recipe.has_habit(Habit::SizedLater) {
        define_two_steps(draft)
    } else {
        define_constructor(draft)
    };

    let destroy = format!("void lib_destroy({}plan)", handle_type(recipe));
    let destruction = destruction(draft).replace('@', state_prefix(recipe));
    add_lifetime(
        draft,
        format!("{destroy}\n{{\n{destruction}\nfree((void *)plan);\n}}"),
    );
    prototypes.push(format!("{destroy};"));
    prototypes
}

fn define_constructor(draft: &mut Draft) -> Vec<String> {
    let handle = handle_type(draft.recipe);
    let create = format!("{handle}lib_create({})", constructor_parameters(draft));
    let check = size_check(draft.recipe);
    let construction = construction(draft).replace('@', "plan->");

    add_lifetime(
        draft,
        format!("{create}\n{{\n{check}\n{ALLOCATE}\n{construction}\nreturn ({handle})plan;\n}}"),
    );
    vec![format!("{create};")]
}

/// The library has `lib_new` and `lib_resize`, which its caller joins into a `lib_create` of its own.
fn define_two_steps(draft: &mut Draft) -> Vec<String> {
    let handle = handle_type(draft.recipe);
    let parameters = constructor_parameters(draft);
    let new = format!("{handle}lib_new(void)");
    let resize = format!("int lib_resize({handle}plan, {parameters})");
    let check = size_check(draft.recipe);
    let sizing =
        (destruction(draft) + &construction(draft)).replace('@', state_prefix(draft.recipe));

    add_lifetime(
        draft,
        format!("{new}\n{{\n{ALLOCATE}\nreturn ({handle})plan;\n}}"),
    );
    add_lifetime(
        draft,
        format!("{resize}\n{{\n{check}\n{sizing}\nreturn 1;\n}}"),
    );

    let mut names = vec!["n"];
    for option in &draft.options {
        names.extend(option.declaration.rsplit([' ', '*']).next());
    }
    let result = format!("lib_resize(plan, {}) ? plan : 0", text::list(&names));
    draft.caller_definitions.push(format!(
        "static {handle}lib_create({parameters})\n{{\n{handle}plan = lib_new();\nreturn {result};\n}}"
    ));
    vec![format!("{new};"), format!("{resize};")]
}

fn size_check(recipe: &Recipe) -> String {
    block(
        &format!("if ({})", transform::is_bad_size(recipe)),
        "return 0;",
    )
}

fn define_class_lifetime(draft: &mut Draft) -> Vec<String> {
    let constructor = format!("lib_plan({})", constructor_parameters(draft));
    let construction = construction(draft).replace('@', "this->");
    let destruction = destruction(draft).replace('@', "this->");

    add_lifetime(
        draft,
        format!("lib_plan::{constructor}\n{{\n{construction}\n}}"),
    );
    add_lifetime(
        draft,
        format!("lib_plan::~lib_plan()\n{{\n{destruction}\n}}"),
    );
    vec![format!("explicit {constructor};"), "~lib_plan();".into()]
}

/// Constructors and destructors go to the second file, if the library has one.
fn add_lifetime(draft: &mut Draft, definition: String) {
    let place = if draft.recipe.has_second_file {
        &mut draft.second_file
    } else {
        &mut draft.helpers
    };
    place.push(definition);
}

fn members(draft: &Draft) -> String {
    let zero = if draft.recipe.holder == Holder::Class {
        " = {}"
    } else {
        ""
    };
    let mut lines = vec!["int n;".to_owned()];
    for Variable {
        kind,
        name,
        is_array,
        ..
    } in &draft.state
    {
        lines.push(format!(
            "{kind} {}{name}{zero};",
            if *is_array { "*" } else { "" }
        ));
    }
    lines.join("\n")
}

fn constructor_parameters(draft: &Draft) -> String {
    let mut parameters = vec!["int n"];
    parameters.extend(
        draft
            .options
            .iter()
            .map(|option| option.declaration.as_str()),
    );
    text::list(&parameters)
}

fn construction(draft: &Draft) -> String {
    let mut lines = vec!["@n = n;".to_owned()];
    for Variable {
        kind,
        name,
        is_array,
        ..
    } in &draft.state
    {
        if *is_array {
            lines.push(format!(
                "@{name} = ({kind} *)calloc(2 * n, sizeof *@{name});"
            ));
        }
    }
    lines.extend(draft.setup.iter().cloned());
    lines.join("\n")
}

fn destruction(draft: &Draft) -> String {
    let arrays = draft.state.iter().filter(|variable| variable.is_array);
    arrays
        .map(|array| format!("free(@{});\n", array.name))
        .collect()
}
