//! Returns a new `std::vector`, which the adapter puts together from its three pointers.

use super::emitter::Emitter;
use super::{dispatch, job, syntax};
use crate::backend::plan::{AdapterPlan, Scope};

/// Whether the adapter allocates through two functions in its unit. Each standard library has its own way to do it.
fn has_allocator(plan: &AdapterPlan) -> bool {
    plan.layout.is_some()
        && plan.scope == Scope::Everywhere
        && plan.signature.result.kind.is_vector()
}

/// Otherwise it calls `operator new` and `operator delete`, as `std::allocator` does. Vectors are known only on 64-bit targets.
pub(super) fn declarations(plan: &AdapterPlan) -> String {
    let symbol = &plan.symbol;
    match has_allocator(plan) {
        true => format!("void *{symbol}_new(size_t);\nvoid {symbol}_delete(void *, size_t);\n"),
        false => "void *_Znwm(size_t);\nvoid _ZdlPv(void *);\n".into(),
    }
}

/// The definitions of those two functions, if the adapter needs them.
pub(super) fn allocator(plan: &AdapterPlan) -> Option<String> {
    let symbol = &plan.symbol;
    has_allocator(plan).then(|| {
        format!(
            "extern \"C\" void *{symbol}_new(std::size_t facc_bytes) {{ return std::allocator<char>().allocate(facc_bytes); }}\n\
             extern \"C\" void {symbol}_delete(void *facc_block, std::size_t facc_bytes) \
             {{ std::allocator<char>().deallocate((char *)facc_block, facc_bytes); }}\n"
        )
    })
}

/// Statements that run the job into a new block, and hand that over only if it has run.
pub(super) fn run_and_return(emitter: &Emitter) -> String {
    let array = emitter.spec.interface.output.re.array;
    let block = emitter.array(array);
    let bytes = emitter.bytes(array);

    let symbol = &emitter.plan.symbol;
    let (allocation, release) = match has_allocator(emitter.plan) {
        true => (
            format!("{symbol}_new({bytes})"),
            format!("{symbol}_delete({block}, {bytes})"),
        ),
        false => (format!("_Znwm({bytes})"), format!("_ZdlPv({block})")),
    };
    let [end, capacity] = match emitter.layout() {
        Some(_) => ["sizeof(void *)", "2 * sizeof(void *)"],
        None => ["8", "16"],
    };

    let mut text = format!("    void *{block} = {allocation};\n");
    text += &job::statement(emitter);
    text += &syntax::chain("    if (!(", &dispatch::runs(emitter), "||", ")) {");
    text += &format!("        {release};\n        return 0;\n    }}\n");

    text += &dispatch::after_run(emitter);
    for (port, value) in emitter.stores() {
        text += &format!("    {} = {value};\n", emitter.field(port));
    }
    text += &format!("    FACC_FIELD(void *, result, 0) = {block};\n");
    text += &format!(
        "    FACC_FIELD(void *, result, {end}) = FACC_FIELD(void *, result, {capacity}) = (char *){block} + {bytes};\n"
    );
    text + "    return 1;\n"
}
