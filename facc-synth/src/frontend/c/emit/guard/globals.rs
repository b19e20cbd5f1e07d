//! `facc_tables_unchanged`, which compares each global that others can write with its verified contents.

use crate::frontend::c::emit::emitter::Emitter;
use crate::frontend::c::emit::syntax;
use crate::spec::Root;
use facc_core::text;

const BYTES_PER_LINE: usize = 22;

pub(super) fn function(emitter: &Emitter) -> String {
    let suffix = &emitter.suffix;
    let mut text = String::new();
    let mut conditions = Vec::new();
    for (index, (global, contents)) in emitter.spec.guarded.iter().enumerate() {
        let table = &emitter.plan.addresses[&Root::Global(*global)];
        let copy = format!("facc_table{suffix}_{index}");

        let name = text::c_comment(&table.name);
        text += &format!("/* What `{name}` held when the original was verified. */\n");
        text += &format!("static const char {copy}[] =");
        for line in contents.chunks(BYTES_PER_LINE) {
            text += &format!("\n    \"{}\"", syntax::escape(line));
        }
        text += ";\n\n";

        let mut address = table.name.clone();
        if let Some(accessor) = &table.accessor {
            // An accessor is a weak symbol, and so may be null.
            conditions.push(accessor.clone());
            address = format!("{accessor}()");
        }
        let bytes = contents.len();
        conditions.push(format!("facc_same_bytes({address}, {copy}, {bytes})"));
    }

    text += &format!("FACC_INLINE int facc_tables_unchanged{suffix}(void)\n{{\n");
    text += &syntax::chain("    return ", &conditions, "&&", ";");
    text + "}\n"
}
