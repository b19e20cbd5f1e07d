//! Lets the benchmark call a function whose signature it does not know. `bench/src/harness.rs` reads the struct.

use super::code;
use crate::plan::Plan;
use crate::scan::Signature;
use crate::sources::Sources;
use crate::spec::{Argument, Order};
use crate::text;

pub(crate) fn harness(sources: &Sources, plan: &Plan) -> String {
    let (frame, signature) = (&plan.spec.frame, plan.signature);
    // The size that is timed, or the verified one nearest to it.
    let wanted = if frame.real { 4096 / 2 } else { 1024 };
    let is_plain = |mode: &&crate::spec::Mode| mode.transform.scale.at(wanted) == 1.0;
    let mode = plan.spec.modes.iter().find(is_plain).unwrap_or(&plan.spec.modes[0]);
    let points = plan.spec.domain.sizes.iter().copied().min_by_key(|size| size.abs_diff(wanted)).unwrap_or(wanted);
    let declare = |symbol: &str, of: &Signature| {
        code::call(
            0,
            &of.result.kind.declare(symbol),
            &of.parameters.iter().map(|slot| slot.kind.declare("")).collect::<Vec<_>>(),
            ";",
        )
    };
    let call = |symbol: &str, arguments: &[Argument]| {
        let mut arrays = 0..;
        let values = arguments.iter().map(|argument| match argument {
            Argument::Array => format!("facc_arrays[{}]", arrays.next().unwrap_or(0)),
            Argument::Length(encoding, _) => encoding.encode(points).unwrap_or(0).to_string(),
            Argument::Integer(value) => value.to_string(),
            Argument::Float(value) => format!("{value:?}"),
            Argument::Null => "NULL".into(),
            Argument::Plan => "facc_plan".into(),
        });
        format!("{symbol}({})", values.collect::<Vec<_>>().join(", "))
    };
    let mut text =
        format!("#include \"facc.h\"\n{}{}", declare(&plan.original, signature), declare(&plan.symbol, signature));
    let mut made = "NULL".to_owned();
    if let Some((constructor, arguments)) = &mode.recipe.constructor {
        text += &declare(sources.name(*constructor), sources.signatures[constructor]);
        made = call(sources.name(*constructor), arguments);
    }
    text += &format!("static void *facc_make(void) {{ return {made}; }}\n");
    for (name, symbol) in [("facc_slow", &plan.original), ("facc_fast", &plan.symbol)] {
        let release = if frame.allocates() { "facc_release" } else { "(void)" };
        text += &format!(
            "static void {name}(void *facc_plan, void **facc_arrays) {{ {release}({}); }}\n",
            call(symbol, &mode.recipe.arguments)
        );
    }
    let (input, output) = (&frame.input, &frame.output);
    let is_direct =
        |layout: &crate::spec::Layout| layout.step == 2 && layout.im.offset.fixed == layout.re.offset.fixed + 1;
    let in_order = [mode.transform.input, mode.transform.output] == [Order::Natural; 2];
    let matches = is_direct(input)
        && is_direct(output)
        && frame.scalar(input) == frame.scalar(output)
        && in_order
        && is_plain(&mode);
    let bytes: Vec<String> = frame.passed().map(|(_, array)| array.bytes(points).to_string()).collect();
    let spoilt = frame.passed().filter(|(index, array)| input.uses(*index) && (array.scratch || output.uses(*index)));
    let facts = [
        frame.length(points),
        frame.real.into(),
        frame.scalar(input).bytes(),
        matches.into(),
        (input == output).into(),
        spoilt.map(|(index, _)| 1 << index).sum(),
    ];
    text + &format!(
        "const struct {{ void *(*make)(void); void (*slow)(void *, void **), (*fast)(void *, void **); size_t facts[6], bytes[6]; }}\n    \
         facc_harness_{}_{} = {{facc_make, facc_slow, facc_fast, {{{}}}, {{{}}}}};\n",
        text::identifier(plan.library),
        text::identifier(&signature.name),
        facts.map(|fact| fact.to_string()).join(", "),
        bytes.join(", ")
    )
}
