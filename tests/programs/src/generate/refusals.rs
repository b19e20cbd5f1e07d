//! What the transform does about bad arguments.

use super::draft::Draft;
use super::text::block;
use super::transform;
use crate::recipe::{Holder, Refusal};
use crate::trap::Trap;

/// The statements that refuse bad arguments. A constructor that returns a plan has checked the size already.
pub fn argument_check(draft: &mut Draft) -> String {
    let recipe = draft.recipe;
    let mut faults = Vec::new();
    if !recipe.has_plan() || recipe.holder == Holder::Class {
        faults.push(transform::is_bad_size(recipe).to_owned());
    }
    if !recipe.has(Trap::NullInput) && draft.dice.percent(50) {
        faults.push(format!("!{}", transform::input(recipe)));
        let call = "$job\nprepare(job);\njob->in = NULL;\nrun(job);\nSEE_INTEGER(job->status);\nSEE_INTEGER(job->error);";
        draft.actions.push(block(
            "if (BEGIN_CHILD())",
            &format!("{call}\nend_child();"),
        ));
    }

    let complaint = complaint(draft);
    if faults.is_empty() {
        return String::new();
    }
    let marks = draft.stages.on_refusal.join("\n");
    block(
        &format!("if ({})", faults.join(" || ")),
        &format!("{marks}\n{complaint}\n{}", draft.give_up(-1)),
    )
}

/// The statement that tells of the fault. What it needs is added to the draft.
fn complaint(draft: &mut Draft) -> &'static str {
    match draft.recipe.refusal {
        Refusal::Silent => "",
        Refusal::Errno => "errno = EINVAL;",
        Refusal::Message => r#"fprintf(stderr, "cannot transform %d points\n", n);"#,
        Refusal::Exit => "exit(3);",
        Refusal::Throw => "throw n;",
        Refusal::Stream => {
            add_global(draft, "#include <stdio.h>", "FILE *lib_log");
            draft.actions.push("lib_log = stdout;".into());
            r#"fprintf(lib_log ? lib_log : stderr, "cannot transform %d points\n", n);"#
        }
        Refusal::Handler => {
            add_global(draft, "", "void (*lib_handler)(const char *, int)");
            draft.caller_definitions.push(
                "static void handle(const char *text, int n)\n{\nSEE_INTEGER(text[0] + n);\n}"
                    .into(),
            );
            draft.actions.push("lib_handler = handle;".into());
            r#"if (lib_handler) lib_handler("bad call", n);"#
        }
        Refusal::Jump => {
            add_global(draft, "#include <setjmp.h>", "jmp_buf lib_escape");
            "longjmp(lib_escape, 1);"
        }
    }
}

/// Adds a variable that the library defines and its caller sees.
fn add_global(draft: &mut Draft, include: &str, declaration: &str) {
    draft
        .public
        .push(format!("{include}\nextern {declaration};"));
    draft.helpers.push(format!("{declaration};"));
}
