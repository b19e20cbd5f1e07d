//! Writes the functions through which a loop has its sums computed ahead.
//!
//! The loop calls `_begin` before it starts, `_refill` at the start of each block, and `_take` in the place of each sum.
//! `_refill` answers the length of the block. Once that is 0 the loop calls neither again, and does all the work itself.

use super::adapter::{Names, parameters, write_choice};
use super::code::{Code, bare, c_type};
use crate::expression::{Id, Op, Type};
use crate::plan::{Ahead, BLOCK, Buffer, Line, Plan};

/// How many words of 8 bytes the loop must set aside for the adapter.
pub fn state_words(plan: &Plan, ahead: &Ahead) -> i64 {
    let buffers = ahead.buffers.iter().map(|it| words(plan, it));
    let slots = if ahead.active.is_some() { BLOCK / 8 } else { 0 };
    buffers.sum::<i64>() + plan.inputs.len() as i64 + slots + 2
}

fn words(plan: &Plan, buffer: &Buffer) -> i64 {
    (buffer.length * plan.graph.bytes(buffer.ty) + 7) / 8
}

/// If a site only takes sums from tables, the word of the state at which each table starts. It then needs no call.
pub fn tables_of_site(plan: &Plan, ahead: &Ahead, site: usize) -> Option<Vec<i64>> {
    let (graph, (values, stores)) = (&plan.graph, &ahead.takes[site]);
    if !stores.is_empty() || ahead.leaves_nan || ahead.active.is_some() {
        return None;
    }

    let start_of_table = |value: &Id| {
        let address = *graph
            .operands(*value)
            .first()
            .filter(|_| graph.is_load(*value))?;
        let table = graph.base(address)?;
        let (terms, constant) = graph.terms(address);
        let is_entry = terms.len() == 2
            && constant == 0
            && terms.contains(&(ahead.iteration, graph.bytes(graph.ty(*value))));
        let mut buffers = ahead.buffers.iter();
        let number = buffers.position(|it| is_entry && *graph.op(table) == Op::Input(it.input))?;
        Some(
            ahead.buffers[..number]
                .iter()
                .map(|it| words(plan, it))
                .sum(),
        )
    };
    values.iter().map(start_of_table).collect()
}

pub(super) fn write(
    code: &mut Code,
    plan: &Plan,
    ahead: &Ahead,
    names: &Names,
    members: &[String],
) {
    write_state(code, plan, ahead, members);
    write_choice(code, plan, &mut |code| feed(code, ahead));
    write_refill(code, ahead, names);

    let (declared, mut assigned) = parameters(plan, members);
    for buffer in &ahead.buffers {
        let name = &members[buffer.input];
        assigned.push(format!(".{name} = (pointer)state->{name}"));
    }
    let declared: String = declared.iter().map(|it| format!(", {it}")).collect();
    code.open_function(format!(
        "FACC_ROUTE int {}_begin(void *room{declared})",
        names.symbol
    ));
    code.line("struct state *state = room;");
    code.line(format!(
        "state->job = (struct job){{{}}};",
        assigned.join(", ")
    ));
    code.line("state->is_over = 0;");
    code.line("return 1;");
    code.close();

    for number in 0..ahead.takes.len() {
        if tables_of_site(plan, ahead, number).is_none() {
            write_take(code, ahead, number, names);
        }
    }
}

fn write_state(code: &mut Code, plan: &Plan, ahead: &Ahead, members: &[String]) {
    code.line("");
    code.line("struct __attribute__((may_alias)) state {");
    for buffer in &ahead.buffers {
        code.line(format!(
            "    _Alignas(8) {} {}[{}];",
            c_type(buffer.ty),
            members[buffer.input],
            buffer.length
        ));
    }
    code.line("    struct job job;");
    code.line("    int is_over;");
    if ahead.active.is_some() {
        code.line(format!("    uint8_t slots[{BLOCK}];"));
    }
    code.line("};");
    code.line(format!(
        "_Static_assert(sizeof(struct state) <= {} * 8, \"the loop has room for it\");",
        state_words(plan, ahead)
    ));
}

/// Makes the stores of the whole block that its sums read.
fn feed(code: &mut Code, ahead: &Ahead) {
    for line in &ahead.lines {
        copy_history(code, ahead, line);
    }
    let stores: Vec<_> = ahead
        .early
        .iter()
        .copied()
        .chain(ahead.lines.iter().map(|it| it.newest))
        .collect();
    if stores.is_empty() {
        return;
    }

    code.open_loop(ahead.iteration, "i", "0", "job.filled");
    for store in stores {
        code.store_all(&[store]);
    }
    code.close();
}

fn copy_history(code: &mut Code, ahead: &Ahead, line: &Line) {
    let ty = code.graph.ty(line.newest.value);
    let (element, bytes) = (c_type(ty), code.graph.bytes(ty));
    code.open("");
    code.bind_counter(ahead.iteration, "0");
    let [ring, newest] = [line.ring, line.newest.address].map(|it| code.scalar(it));
    let [size, position, depth] = [line.size, line.position, line.depth].map(|it| code.index(it));

    code.line(format!(
        "const pointer ring = {}, newest = {};",
        bare(&ring),
        bare(&newest)
    ));
    code.line(format!(
        "const facc_long size = {}, depth = {};",
        bare(&size),
        bare(&depth)
    ));
    code.open(format!(
        "for (facc_long age = 1, at = {}; age <= depth; age++)",
        bare(&position)
    ));
    code.line(if line.direction > 0 {
        "at = (at == 0 ? size : at) - 1;"
    } else {
        "at = at + 1 == size ? 0 : at + 1;"
    });
    code.line(format!(
        "FACC_AT({element}, newest - {bytes} * age) = FACC_AT({element}, ring + {bytes} * at);"
    ));
    code.close();
    code.close();
}

/// Writes the function that goes through the next block's indices, and then has its sums computed.
fn write_refill(code: &mut Code, ahead: &Ahead, names: &Names) {
    code.open_function(format!(
        "FACC_ROUTE int {}_refill(void *room)",
        names.symbol
    ));
    code.line("struct state *state = room;");
    code.line("struct job job = state->job;");
    code.line("if (state->is_over) return 0;");
    code.line("const int is_first = job.filled == 0;");
    if !ahead.saved.is_empty() {
        code.open("if (is_first)");
        code.store_all(&ahead.saved);
        code.close();
    }

    let mut variables = Vec::new();
    code.enter();
    code.bind_counter(ahead.iteration, "job.filled");
    for stepped in &ahead.stepped {
        let ty = c_type(code.graph.ty(stepped.current));
        let arms = [stepped.entry, stepped.current]
            .map(|id| code.aside(|code| format!("({ty}){}", code.scalar(id))));
        let (value, name) = (code.choose(&ty, "is_first", arms), code.fresh("variable"));
        code.line(format!("{ty} {name} = {};", bare(&value)));
        variables.push(name);
    }
    code.leave();
    code.line("job.start += job.filled;");
    code.line(if ahead.active.is_some() {
        "job.filled = job.active = 0;"
    } else {
        "job.filled = 0;"
    });

    code.line("state->is_over = 1;");
    write_run_ahead(code, ahead, &variables);
    code.line("state->job = job;");
    code.line("const int is_taken = job.filled > 0 && run(job);");
    code.line("if (is_first) FACC_COUNT(counter, is_taken);");
    code.line("return is_taken ? job.filled : 0;");
    code.close();
}

fn write_run_ahead(code: &mut Code, ahead: &Ahead, variables: &[String]) {
    code.open("for (facc_long i = 0;; i++)");
    code.bind_counter(ahead.iteration, "i");
    for (stepped, name) in ahead.stepped.iter().zip(variables) {
        let entry = code.scalar_as_written(stepped.current);
        code.line(format!("{entry} = {name};"));
        code.remember((stepped.current, false), name);
    }
    code.line(format!(
        "if (i == {BLOCK}) {{ state->is_over = 0; break; }}"
    ));
    let reaches = code.scalar(ahead.reaches);
    code.line(format!("if (!{reaches}) break;"));
    code.line("job.filled = i + 1;");

    if let Some((condition, _)) = ahead.active {
        let is_active = code.scalar(condition);
        code.line("state->slots[i] = job.active;");
        code.line(format!(
            "if ({}) state->which[job.active++] = i;",
            bare(&is_active)
        ));
    }
    if ahead.again != ahead.reaches {
        let again = code.scalar(ahead.again);
        code.line(format!("if (!{again}) break;"));
    }

    let mut nexts = Vec::new();
    for stepped in &ahead.stepped {
        let ty = c_type(code.graph.ty(stepped.current));
        let next = code.scalar(stepped.next);
        nexts.push(code.define(&ty, "next", &format!("({ty}){next}")));
    }
    for (name, next) in variables.iter().zip(nexts) {
        code.line(format!("{name} = {next};"));
    }
    code.close();
}

fn write_take(code: &mut Code, ahead: &Ahead, number: usize, names: &Names) {
    let (values, stores) = &ahead.takes[number];
    let parameters: String = (0..values.len())
        .map(|it| format!(", void *result{it}"))
        .collect();
    code.open_function(format!(
        "FACC_ROUTE int {}_take{number}(void *room, int at{parameters})",
        names.symbol
    ));
    code.line("const struct state *state = room;");
    code.line("const struct job job = state->job;");
    code.line("const facc_long i = at;");
    code.bind_counter(ahead.iteration, "i");
    if let Some((_, counter)) = ahead.active {
        code.bind_counter(counter, "(facc_long)state->slots[i]");
    }

    let mut statements = Vec::new();
    for (index, value) in values.iter().enumerate() {
        let ty = if code.graph.is_index(*value) {
            Type::Pointer
        } else {
            code.graph.ty(*value)
        };
        let text = format!("({}){}", c_type(ty), code.scalar(*value));
        statements.push(format!(
            "FACC_AT({}, result{index}) = {};",
            c_type(ty),
            code.define(&c_type(ty), "value", &text)
        ));
    }
    for value in values.iter().chain(stores.iter().map(|it| &it.value)) {
        if ahead.leaves_nan && matches!(code.graph.ty(*value), Type::Float(_)) {
            let text = code.scalar(*value);
            code.line(format!("if (__builtin_isnan({text})) return 0;"));
        }
    }

    code.store_all(stores);
    for statement in statements {
        code.line(statement);
    }
    code.line("return 1;");
    code.close();
}
