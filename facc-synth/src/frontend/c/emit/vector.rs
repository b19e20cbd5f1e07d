//! Returns a new `std::vector`, which the adapter puts together from its three pointers.

use super::emitter::Emitter;
use super::{dispatch, job, syntax};

/// `operator new` and `operator delete`, which `std::allocator` uses too. Vectors are known only on 64-bit targets.
pub(super) const DECLARATIONS: &str = "void *_Znwm(size_t);\nvoid _ZdlPv(void *);\n";

/// Statements that run the job into a new block, and hand that over only if it has run.
pub(super) fn run_and_return(emitter: &Emitter) -> String {
    let array = emitter.spec.interface.output.re.array;
    let block = emitter.array(array);
    let bytes = emitter.bytes(array);

    let mut text = format!("    void *{block} = _Znwm({bytes});\n");
    text += &job::statement(emitter);
    text += &syntax::chain("    if (!(", &dispatch::runs(emitter), "||", ")) {");
    text += &format!("        _ZdlPv({block});\n        return 0;\n    }}\n");

    text += &dispatch::after_run(emitter);
    for (port, value) in emitter.stores() {
        text += &format!("    {} = {value};\n", emitter.field(port));
    }
    text += &format!("    FACC_FIELD(void *, result, 0) = {block};\n");
    text += &format!(
        "    FACC_FIELD(void *, result, 8) = FACC_FIELD(void *, result, 16) = (char *){block} + {bytes};\n"
    );
    text + "    return 1;\n"
}
