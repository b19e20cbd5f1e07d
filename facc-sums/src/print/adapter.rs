//! Puts an adapter together.

use super::across::Tile;
use super::code::{Code, bare, c_type};
use super::{across, ahead};
use crate::expression::{Id, Type};
use crate::plan::{Form, Kernel, Piece, Plan, Store, Variant};

/// The names that an adapter has in the library and in the report. They must be safe in C.
pub struct Names<'n> {
    /// What the names of its functions start with.
    pub symbol: &'n str,
    /// The file of its kernels.
    pub header: &'n str,
    /// The comment at its top.
    pub comment: &'n str,
    /// Two string literals, for `facc::stats`.
    pub library: &'n str,
    pub function: &'n str,
}

pub struct Adapter {
    pub source: String,
    pub header: String,
}

/// Whether a product and the sum that takes it are rounded only once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fused {
    Never,
    WherePossible,
    /// The program itself needs a processor that can.
    Always,
}

pub fn adapter(plan: &Plan, names: &Names, fused: Fused) -> Adapter {
    let mut graph = plan.graph.clone();
    let members = member_names(plan);
    let inputs: Vec<String> = members.iter().map(|it| format!("job.{it}")).collect();
    let lane_bytes = plan
        .variants
        .iter()
        .map(|it| it.lane_bytes)
        .max()
        .unwrap_or(4);

    let mut kernels = Code::new(&mut graph, &inputs);
    kernels.mask_bits = 8 * lane_bytes as u8;
    kernels.line("/* The kernels. The adapter includes them once for each width of vectors. */");
    kernels.line("#include \"facc_lanes.h\"");
    for (number, variant) in plan.variants.iter().enumerate() {
        write_kernels(&mut kernels, variant, number);
    }
    kernels.line("");
    kernels.line("#undef FACC_LEVEL");
    let header = kernels.text;

    let mut code = Code::new(&mut graph, &inputs);
    write_top(&mut code, names, fused);
    write_job(&mut code, plan, &members);
    write_includes(&mut code, plan, names, lane_bytes);
    for (number, variant) in plan.variants.iter().enumerate() {
        write_guard(&mut code, variant, number);
        write_outputs(&mut code, variant, number, lane_bytes);
    }

    code.line("");
    code.line(format!(
        "FACC_COUNTER(counter, {}, {});",
        names.library, names.function
    ));
    match &plan.form {
        Form::Whole { results } => write_entry(&mut code, plan, results, names, &members),
        Form::Ahead(state) => ahead::write(&mut code, plan, state, names, &members),
    }
    if fused == Fused::Always {
        code.line("FACC_END_FUSED");
    }
    Adapter {
        source: code.text,
        header,
    }
}

/// For each input, a name that no other has, and that is no keyword or macro.
fn member_names(plan: &Plan) -> Vec<String> {
    let mut names = Vec::new();
    for (number, input) in plan.inputs.iter().enumerate() {
        let name = input
            .name
            .replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        let name = name.trim_matches('_');
        let is_only = plan
            .inputs
            .iter()
            .filter(|it| it.name == input.name)
            .count()
            == 1
            && name == input.name;
        names.push(match (number < plan.given, is_only) {
            (true, true) => format!("{name}_"),
            (true, false) => format!("given{number}_{name}"),
            (false, _) if matches!(name, "start" | "filled" | "active" | "which") => name.into(),
            (false, _) => format!("{name}{number}"),
        });
    }
    names
}

fn write_top(code: &mut Code, names: &Names, fused: Fused) {
    let contraction = if fused == Fused::Never { "off" } else { "fast" };
    code.line(format!("/* {} */", names.comment));
    code.line("#ifdef __clang__");
    code.line(format!("#pragma clang fp contract({contraction})"));
    code.line("#else");
    code.line(format!(
        "#pragma GCC optimize(\"fp-contract={contraction}\")"
    ));
    code.line("#endif");
    code.line("#pragma GCC diagnostic ignored \"-Wpsabi\"");
    code.line("");
    code.line("#include \"facc_sums.h\"");
    if fused == Fused::Always {
        code.line("FACC_BEGIN_FUSED");
    }
}

fn write_job(code: &mut Code, plan: &Plan, members: &[String]) {
    let mut numbers = plan.parameters();
    numbers.extend(plan.given..plan.inputs.len());

    code.line("");
    code.line("struct job {");
    for number in numbers {
        code.line(format!(
            "    {} {};",
            c_type(plan.inputs[number].ty),
            members[number]
        ));
    }
    code.line("};");
}

fn write_includes(code: &mut Code, plan: &Plan, names: &Names, lane_bytes: i64) {
    code.line("");
    code.line(format!("#define FACC_LANE_BYTES {lane_bytes}"));
    let levels: &[u8] = if plan.needs_wider_vectors() {
        &[1]
    } else {
        &[0, 1, 2]
    };
    for level in levels {
        if *level == 1 {
            code.line("#if FACC_HAS_WIDE_LEVELS");
        }
        code.line(format!("#define FACC_LEVEL {level}"));
        code.line(format!("#include \"{}\"", names.header));
    }
    code.line("#endif");
}

/// The counters that a kernel takes one value of.
fn outer_counters(variant: &Variant) -> Vec<Id> {
    let Kernel::Across { lanes, rows, .. } = variant.kernel else {
        return Vec::new();
    };
    let mut all = variant.job.counters.clone();
    all.retain(|it| *it != lanes && Some(*it) != rows);
    all
}

fn write_kernels(code: &mut Code, variant: &Variant, number: usize) {
    let Kernel::Across {
        lanes,
        rows,
        pieces,
    } = &variant.kernel
    else {
        return write_plain_kernel(code, variant, number);
    };

    let outer = outer_counters(variant);
    let parameters: String = (0..outer.len())
        .map(|it| format!(", facc_long outer{it}"))
        .collect();
    let arguments: String = (0..outer.len()).map(|it| format!(", outer{it}")).collect();
    let mut write = |name: String, piece: &Piece, tile: Tile| {
        code.open_function(format!(
            "FACC_TARGET __attribute__((noinline)) static void FACC_NAMED({name})(const struct job *given, int level{parameters}, facc_long first, facc_long end)"
        ));
        code.line("FACC_VECTOR_TYPES;");
        code.line("const struct job job = *given;");
        for (index, counter) in outer.iter().enumerate() {
            code.bind_counter(*counter, &format!("outer{index}"));
        }
        if let (Some(rows), Tile::Usual) = (rows, tile) {
            let height = code.count(*rows);
            for (test, other) in [
                ("end - first == FACC_WIDTH".into(), "narrow"),
                (format!("{height} < 3"), "flat"),
            ] {
                code.line(format!("if ({test}) {{ FACC_NAMED({other}{number})(given, level{arguments}, first, end); return; }}"));
            }
        }
        across::kernel(code, &piece.stores, *lanes, *rows, tile);
        code.close();
    };

    if rows.is_some() {
        write(format!("narrow{number}"), &pieces[0], Tile::Narrow);
        write(format!("flat{number}"), &pieces[0], Tile::Flat);
    }
    for (index, piece) in pieces.iter().enumerate() {
        write(format!("kernel{number}{index}"), piece, Tile::Usual);
    }
}

/// A kernel that computes one output at a time.
fn write_plain_kernel(code: &mut Code, variant: &Variant, number: usize) {
    code.is_along = matches!(variant.kernel, Kernel::Along);
    let optimised = if code.is_along {
        ""
    } else {
        "FACC_VECTORISED "
    };
    code.open_function(format!(
        "{optimised}FACC_TARGET static void FACC_NAMED(kernel{number})(const struct job *given)"
    ));
    code.line("FACC_VECTOR_TYPES;");
    code.line("const struct job job = *given;");

    for counter in &variant.job.counters {
        let count = code.count(*counter);
        code.open_loop(*counter, "i", "0", &count);
    }
    code.store_all(&variant.job.stores);
    for _ in 0..=variant.job.counters.len() {
        code.close();
    }
    code.is_along = false;
}

fn write_guard(code: &mut Code, variant: &Variant, number: usize) {
    code.is_guard = true;
    code.open_function(format!(
        "FACC_INLINE int accepts{number}(const struct job job)"
    ));
    for condition in &variant.guard {
        let refuses = code.graph.not(*condition);
        let text = code.scalar(refuses);
        code.line(format!("if ({}) return 0;", bare(&text)));
    }
    code.line("return 1;");
    code.close();
    code.is_guard = false;
}

/// The function that computes all the outputs, each with the kernel that suits it.
fn write_outputs(code: &mut Code, variant: &Variant, number: usize, lane_bytes: i64) {
    code.open_function(format!(
        "FACC_INLINE void compute{number}(const struct job *given, int level)"
    ));
    code.line("const struct job job = *given;");
    match &variant.kernel {
        Kernel::Wider => {
            code.line("#if FACC_HAS_WIDE_LEVELS");
            code.line(format!("kernel{number}_1(given);"));
            code.line("#endif");
        }
        Kernel::Along => {
            let fold = crate::plan::lanes::innermost_folds(
                code.graph,
                &crate::plan::values(&variant.job.stores),
            )[0];
            let count = code.graph.count_of(code.graph.operand(fold, 0));
            let most = code
                .graph
                .most(count, !0)
                .expect("the plan has bounded the count");
            let most = code.index(most);
            code.line(format!(
                "FACC_WIDEST(kernel{number}, level, {most} / 4, {lane_bytes})(given);"
            ));
        }
        Kernel::Across { lanes, pieces, .. } => {
            let outer = outer_counters(variant);
            let mut arguments = String::from("given, level");
            for counter in &outer {
                let count = code.count(*counter);
                arguments += &format!(", {}", code.open_loop(*counter, "i", "0", &count));
            }
            let call = |index: usize, first: &str, end: &str| {
                format!(
                    "FACC_WIDEST(kernel{number}{index}, level, {end} - {first}, {lane_bytes})({arguments}, {first}, {end});"
                )
            };
            write_row(code, &variant.job.stores, *lanes, pieces, &call);
            for _ in &outer {
                code.close();
            }
        }
    }
    code.close();
}

/// Calls a kernel for each piece of a row that is long enough, and computes the other outputs one by one.
fn write_row(
    code: &mut Code,
    stores: &[Store],
    lanes: Id,
    pieces: &[Piece],
    call: &dyn Fn(usize, &str, &str) -> String,
) {
    let count = code.count(lanes);
    if pieces[0].stores == stores && code.graph.is_invariant(code.graph.count_of(lanes)) {
        return code.line(call(0, "0", &count));
    }

    let mut ranges = Vec::new();
    for piece in pieces {
        let [first, end] = [piece.first, piece.end].map(|it| code.index(it));
        ranges.push((
            code.define("facc_long", "first", &first),
            code.define("facc_long", "end", &end),
        ));
    }
    let output = code.open_loop(lanes, "i", "0", &count);
    for (index, (first, end)) in ranges.iter().enumerate() {
        code.open(format!("if ({output} == {first} && {end} - {first} >= 4)"));
        code.line(call(index, first, end));
        code.line(format!("{output} = {end} - 1;"));
        code.line("continue;");
        code.close();
    }
    code.store_all(stores);
    code.close();
}

pub(super) fn parameter_type(ty: Type) -> String {
    if ty == Type::Pointer {
        "const volatile void *".into()
    } else {
        c_type(ty) + " "
    }
}

/// The parameters for the given inputs, and the initialiser of a job from those.
pub(super) fn parameters(plan: &Plan, members: &[String]) -> (Vec<String>, Vec<String>) {
    let (mut declared, mut assigned) = (Vec::new(), Vec::new());
    for number in plan.parameters() {
        let (ty, name) = (plan.inputs[number].ty, &members[number]);
        declared.push(format!("{}{name}", parameter_type(ty)));
        assigned.push(format!(
            ".{name} = {}{name}",
            if ty == Type::Pointer { "(pointer)" } else { "" }
        ));
    }
    (declared, assigned)
}

/// Writes the function `run`, which takes the call with the first variant that accepts it. `prepare` goes before the kernel.
pub(super) fn write_choice(code: &mut Code, plan: &Plan, prepare: &mut dyn FnMut(&mut Code)) {
    code.open_function("FACC_INLINE int run(const struct job job)");
    for (number, variant) in plan.variants.iter().enumerate() {
        code.open(format!("if (accepts{number}(job))"));
        code.line("const int level = facc_vector_level();");
        code.line(format!(
            "if (level < {}) return 0;",
            u8::from(matches!(variant.kernel, Kernel::Wider))
        ));
        prepare(code);
        code.line(format!("compute{number}(&job, level);"));
        code.line("return 1;");
        code.close();
    }
    code.line("return 0;");
    code.close();
}

fn write_entry(code: &mut Code, plan: &Plan, results: &[Store], names: &Names, members: &[String]) {
    write_choice(code, plan, &mut |code| code.store_all(results));

    let (mut declared, mut assigned) = parameters(plan, members);
    for name in &members[plan.given..] {
        declared.push(format!("void *{name}"));
        assigned.push(format!(".{name} = {name}"));
    }
    code.open_function(format!(
        "FACC_ROUTE int {}({})",
        names.symbol,
        declared.join(", ")
    ));
    code.line(format!(
        "const int is_taken = run((struct job){{{}}});",
        assigned.join(", ")
    ));
    code.line("FACC_COUNT(counter, is_taken);");
    code.line("return is_taken;");
    code.close();
}
