//! Traps in what surrounds the arithmetic: other threads, the caller's code, and the rest of the file.

use crate::generate::draft::{Draft, Parameter};
use crate::generate::text::block;
use crate::trap::Trap;

/// The transform reads its input under a lock. The caller holds that while it writes the samples.
pub fn lock(draft: &mut Draft, trap: Trap) {
    let (lock, unlock);
    if trap == Trap::Mutex {
        // All zeros is an unlocked mutex on Linux.
        draft.public.push("#include <pthread.h>".into());
        draft.add_variable("pthread_mutex_t", "mutex");
        lock = "pthread_mutex_lock(&@mutex);".into();
        unlock = "pthread_mutex_unlock(&@mutex);";
    } else {
        draft.add_variable("int", "is_busy");
        lock = block(
            "while (__atomic_exchange_n(&@is_busy, 1, __ATOMIC_ACQUIRE))",
            "",
        );
        unlock = "__atomic_store_n(&@is_busy, 0, __ATOMIC_RELEASE);";
    }
    draft.add_function("void", "lock", "", &lock);
    draft.add_function("void", "unlock", "", unlock);

    draft.stages.before_reading.push(lock);
    let stage = if draft.dice.percent(50) {
        &mut draft.stages.on_samples
    } else {
        &mut draft.stages.before_return
    };
    stage.push(unlock.into());

    let (lock, unlock) = (draft.call("lock", ""), draft.call("unlock", ""));
    let race = format!("{lock};\nstart_thread(job);\nrefill(job);\n{unlock};\njoin_thread();");
    draft
        .actions
        .push(format!("$job\nprepare(job);\n{race}\nobserve(job);"));
}

/// The transform counts its calls atomically.
pub fn atomic_counter(draft: &mut Draft) {
    draft.add_variable("long", "calls");
    draft
        .stages
        .before_return
        .push("__atomic_fetch_add(&@calls, 1, __ATOMIC_RELAXED);".into());
    draft.add_function(
        "long",
        "count_calls",
        "",
        "return __atomic_load_n(&@calls, __ATOMIC_RELAXED);",
    );

    draft.actions.push(format!(
        "$transform\nSEE_INTEGER({});",
        draft.call("count_calls", "")
    ));
}

/// The transform ends by calling an optional function, which is one of its arguments or was registered before.
pub fn callback(draft: &mut Draft) {
    draft
        .public
        .push("typedef void (*lib_listener)(int n);".into());
    draft
        .caller_definitions
        .push("static void hear(int n)\n{\nSEE_INTEGER(n);\n}".into());

    let mut listener = "listener";
    let register;
    if draft.dice.percent(50) {
        draft
            .caller_definitions
            .push("static lib_listener listener;".into());
        draft
            .parameters
            .push(Parameter::new("lib_listener listener", &["listener"]));
        register = ["listener = hear".into(), "listener = NULL".into()];
    } else {
        listener = "@listener";
        draft.add_variable("lib_listener", "listener");
        draft.add_function(
            "void",
            "listen",
            "lib_listener listener",
            "@listener = listener;",
        );
        register = [draft.call("listen", "hear"), draft.call("listen", "NULL")];
    }
    draft.stages.before_return.push(block(
        &format!("if ({listener})"),
        &format!("{listener}(n);"),
    ));

    for call in register {
        draft.actions.push(format!("{call};\n$transform"));
    }
}

/// Code beside the transform asks a question whose answer depends on access control.
pub fn type_trait(draft: &mut Draft) {
    let (private_member, question) = draft.dice.pick(&[
        (
            "Token(const Token &);",
            "__is_constructible(Token, const Token &)",
        ),
        (
            "void operator=(const Token &);",
            "__is_assignable(Token &, const Token &)",
        ),
        ("Token(int);", "__is_constructible(Token, int)"),
    ]);
    draft.public.push("int lib_is_allowed(void);".into());
    draft
        .trailer
        .push(block("class Token", private_member) + ";");
    draft.trailer.push(format!(
        "int lib_is_allowed(void)\n{{\nreturn {question};\n}}"
    ));

    draft.actions.push("SEE_INTEGER(lib_is_allowed());".into());
}

/// Two folders have a `config.h`. A header elsewhere includes the one that does not lie beside the sources.
pub fn twin_headers(draft: &mut Draft) {
    draft.includes.extend(["include", "generated"]);
    draft
        .other_files
        .push(("generated/config.h".into(), "#define RATE 48000".into()));
    draft
        .other_files
        .push(("src/config.h".into(), "#define RATE 8000".into()));
    draft
        .other_files
        .push(("include/codec.h".into(), "#include \"config.h\"".into()));

    draft.public.push("int lib_rate(void);".into());
    draft
        .trailer
        .push("#include <codec.h>\n\nint lib_rate(void)\n{\nreturn RATE;\n}".into());

    draft.actions.push("SEE_INTEGER(lib_rate());".into());
}
