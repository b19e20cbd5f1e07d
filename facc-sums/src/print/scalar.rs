//! Writes expressions for one output at a time.
//!
//! Integers are held in signed types, and computed in unsigned ones wherever the program's own could wrap around.

use super::code::{Code, bare, c_type};
use crate::expression::{Arithmetic, Conversion, Graph, Id, Op, Relation, Type};
use crate::plan::{Form, Plan, Store, lanes};

/// A test of the sizes that a call must pass, as far as it needs only variables. `inputs` has the C for each.
///
/// It goes in front of the call, where the compiler can fold it away for a loop that is always short.
pub fn quick_test(plan: &Plan, inputs: &[String]) -> Option<String> {
    let graph = &mut plan.graph.clone();
    let mut conditions = plan.variants[0].pays.clone();
    conditions.retain(|condition| plan.variants.iter().all(|it| it.pays.contains(condition)));
    if let Form::Ahead(ahead) = &plan.form {
        let gets_far = ahead.gets_to(graph, 3);
        conditions.extend(graph.conjuncts(gets_far));
    }

    let mut tests = Vec::new();
    for condition in &conditions {
        if *graph.op(*condition) == Op::NotNegative {
            tests.extend(
                in_doubles(graph, graph.operand(*condition, 0), inputs)
                    .map(|it| format!("{it} >= 0")),
            );
        }
    }
    (!tests.is_empty()).then(|| tests.join(" && "))
}

/// A polynomial over variables. A product of several is computed in `double`, which cannot overflow.
fn in_doubles(graph: &Graph, index: Id, inputs: &[String]) -> Option<String> {
    let (terms, constant) = graph.terms(index);
    let mut text = constant.to_string();
    for (term, factor) in terms {
        let atoms = graph.atoms(term);
        let is_small = atoms.len() == 1 && graph.range(term).1 < 1 << 32;
        text += &format!(
            " + ({}){factor}",
            if is_small { "__INT64_TYPE__" } else { "double" }
        );
        for atom in atoms {
            let Op::Value { signed } = graph.op(atom) else {
                return None;
            };
            let (Op::Input(number), true) = (graph.op(graph.operand(atom, 0)), signed) else {
                return None;
            };
            text += &format!(" * {}", inputs.get(*number)?);
        }
    }
    Some(text)
}

pub(super) fn symbol(operation: Arithmetic) -> &'static str {
    match operation {
        Arithmetic::Add => "+",
        Arithmetic::Subtract => "-",
        Arithmetic::Multiply => "*",
        Arithmetic::Divide { .. } => "/",
        Arithmetic::Remainder { .. } => "%",
        Arithmetic::ShiftLeft => "<<",
        Arithmetic::ShiftRight { .. } => ">>",
        Arithmetic::And => "&",
        Arithmetic::Or => "|",
        Arithmetic::Xor => "^",
    }
}

pub(super) fn relation_symbol(relation: Relation) -> &'static str {
    match relation {
        Relation::Less { .. } => "<",
        Relation::AtMost => "<=",
        Relation::Equal => "==",
    }
}

/// Whether the operation gives the program's result in a signed type, with no overflow.
pub(super) fn is_signed(operation: Arithmetic) -> bool {
    match operation {
        Arithmetic::Divide { signed }
        | Arithmetic::Remainder { signed }
        | Arithmetic::ShiftRight { signed } => signed,
        Arithmetic::And | Arithmetic::Or | Arithmetic::Xor => true,
        _ => false,
    }
}

fn constant(value: i64, ty: Type) -> String {
    let text = match ty {
        Type::Float(bits) => match f64::from_bits(value as u64) {
            number if number.is_finite() && bits == 32 => format!("{:?}f", number as f32),
            number if number.is_finite() => format!("{number:?}"),
            _ => format!("({})FACC_BITS(double, uint64_t, {value:#x})", c_type(ty)),
        },
        _ if value == i64::MIN => "INT64_MIN".into(),
        _ if value == i64::from(i32::MIN) && ty == Type::Int(32) => "INT32_MIN".into(),
        Type::Int(64) => format!("(int64_t){value}"),
        _ => value.to_string(),
    };
    if text.starts_with(['-', '(']) {
        format!("({text})")
    } else {
        text
    }
}

impl Code<'_> {
    pub fn scalar(&mut self, id: Id) -> String {
        if let Some(name) = self.name_of((id, false)) {
            return name;
        }
        let text = self.compute(id);
        let name = self.shorten(&c_type(self.graph.ty(id)), text);
        self.remember((id, false), &name);
        name
    }

    /// The node's own expression, and not a variable with its value. A load can then be assigned to.
    pub fn scalar_as_written(&mut self, id: Id) -> String {
        self.compute(id)
    }

    /// An index as a number, also if it is an address.
    pub fn index(&mut self, id: Id) -> String {
        let text = self.scalar(id);
        if self.graph.ty(id) == Type::Pointer {
            format!("facc_address({})", bare(&text))
        } else {
            text
        }
    }

    /// A value in the type of another, which it may take the place of.
    fn like(&mut self, id: Id, ty: Type) -> String {
        match (self.graph.ty(id), ty) {
            (Type::Index, Type::Pointer) => format!("(pointer)(size_t){}", self.scalar(id)),
            (Type::Pointer, Type::Index) => self.index(id),
            _ => self.scalar(id),
        }
    }

    /// Computes all the values, and only then stores them.
    pub fn store_all(&mut self, stores: &[Store]) {
        self.sum_up(&crate::plan::values(stores));
        let mut statements = Vec::new();
        for store in stores {
            let ty = if self.graph.is_index(store.value) {
                Type::Pointer
            } else {
                self.graph.ty(store.value)
            };
            let (mut value, mut address) = (self.like(store.value, ty), self.scalar(store.address));
            if stores.len() > 1 {
                (value, address) = (
                    self.define(&c_type(ty), "value", &value),
                    self.define("pointer", "place", &address),
                );
            }
            statements.push(format!(
                "FACC_AT({}, {}) = {};",
                c_type(ty),
                bare(&address),
                bare(&value)
            ));
        }
        for statement in statements {
            self.line(statement);
        }
    }

    /// Computes the sums that these expressions are sure to need, so that none is written twice in the arms of a choice.
    fn sum_up(&mut self, roots: &[Id]) {
        let folds = lanes::folds(self.graph, roots);
        for fold in &folds {
            let graph = &*self.graph;
            let mut group = folds.clone();
            group.retain(|it| {
                let has_no_other_sum = !graph
                    .operands(*it)
                    .iter()
                    .any(|it| graph.traits(*it).has_fold);
                has_no_other_sum && graph.operand(*it, 0) == graph.operand(*fold, 0)
            });
            if self.is_along && group.contains(fold) && self.name_of((*fold, false)).is_none() {
                self.fold_together(&group);
            }
            self.scalar(*fold);
        }
    }

    fn compute(&mut self, id: Id) -> String {
        let ty = self.graph.ty(id);
        let operands = self.graph.operands(id).to_vec();
        match self.graph.op(id).clone() {
            Op::Constant(value) => constant(value, ty),
            Op::Input(number) => self.inputs[number].clone(),
            Op::Counter(number) => self.counter_name(number),
            Op::Partial(number) => self.partial_name(number),
            Op::Load(_) => format!(
                "FACC_AT({}, {})",
                c_type(ty),
                bare(&self.like(operands[0], Type::Pointer))
            ),
            Op::Fold => self.fold(id),
            Op::All => self.all(operands[0], operands[1]),
            Op::Often => self.often(operands[0], operands[1]),
            Op::Sum(..) => self.sum(id),
            Op::Product => self.product(&operands),
            Op::Value { signed } => self.value(operands[0], signed),
            Op::Whole => self.index(operands[0]),
            Op::Wrap => format!("(({}){})", c_type(ty), self.index(operands[0])),
            Op::Quotient => self.call("facc_quotient", &operands),
            Op::Remainder => self.call("facc_remainder", &operands),
            Op::Modulo => self.call("facc_modulo", &operands),
            Op::IsModest => self.call("facc_is_modest", &operands),
            Op::Shift(times) => format!("({} >> {times})", self.index(operands[0])),
            Op::NotNegative => self.against_zero(operands[0], ">="),
            Op::IsZero => self.against_zero(operands[0], "=="),
            Op::Not => format!("!{}", self.scalar(operands[0])),
            Op::And => self.and(&operands),
            Op::Select => {
                let condition = self.scalar(operands[0]);
                let arms = [1, 2].map(|arm| self.aside(|code| code.like(operands[arm], ty)));
                self.choose(&c_type(ty), &condition, arms)
            }
            Op::Binary(operation) => self.binary(operation, operands[0], operands[1]),
            Op::Negate => format!("(-{})", self.scalar(operands[0])),
            Op::Magnitude => self.magnitude(operands[0]),
            Op::Convert(conversion) => self.convert(conversion, operands[0], ty),
            Op::Compare(relation) => {
                let is_unsigned = relation == Relation::Less { signed: false };
                let [a, b] = [0, 1].map(|at| self.with_sign(operands[at], !is_unsigned));
                format!("({a} {} {b})", relation_symbol(relation))
            }
            Op::Local(_) | Op::Unknown(_) | Op::Carried(..) | Op::Iteration(_) => {
                unreachable!("a plan has only known values")
            }
        }
    }

    fn call(&mut self, function: &str, operands: &[Id]) -> String {
        let arguments: Vec<String> = operands
            .iter()
            .map(|it| bare(&self.index(*it)).to_owned())
            .collect();
        format!("{function}({})", arguments.join(", "))
    }

    fn with_sign(&mut self, id: Id, signed: bool) -> String {
        let text = self.scalar(id);
        match self.graph.ty(id) {
            Type::Int(bits) if !signed => format!("(uint{bits}_t){text}"),
            _ => text,
        }
    }

    fn value(&mut self, integer: Id, signed: bool) -> String {
        let text = format!("((facc_long){})", self.with_sign(integer, signed));
        if !self.is_guard || self.graph.ty(integer) != Type::Int(64) {
            return text;
        }
        let name = self.define("facc_long", "t", &text);
        self.line(format!("if (!facc_is_modest({name})) return 0;"));
        name
    }

    fn polynomial(&mut self, terms: &[(Id, i64)], constant: i64) -> String {
        let mut parts = Vec::new();
        for (term, factor) in terms {
            let text = self.index(*term);
            parts.push((
                *factor < 0,
                if factor.abs() == 1 {
                    text
                } else {
                    format!("{} * {text}", factor.abs())
                },
            ));
        }
        if constant != 0 || parts.is_empty() {
            parts.push((constant < 0, constant.abs().to_string()));
        }
        parts.sort_by_key(|it| it.0);

        let mut text = String::new();
        for (is_negative, part) in parts {
            text += match (text.is_empty(), is_negative) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            text += &part;
        }
        text
    }

    fn sum(&mut self, id: Id) -> String {
        let (mut terms, constant) = self.graph.terms(id);
        if let Some(base) = self.graph.base(id) {
            terms.retain(|it| it.0 != base);
            let (base, offset) = (self.scalar(base), self.polynomial(&terms, constant));
            let is_single = terms.len() + usize::from(constant != 0) == 1;
            return if is_single {
                format!("({base} + {offset})")
            } else {
                format!("({base} + ({offset}))")
            };
        }

        let text = format!("({})", self.polynomial(&terms, constant));
        if self.graph.ty(id) == Type::Pointer {
            format!("((pointer)(size_t){text})")
        } else {
            text
        }
    }

    /// Puts what is subtracted on the other side.
    fn against_zero(&mut self, index: Id, relation: &str) -> String {
        let (terms, constant) = self.graph.terms(index);
        let (added, mut subtracted): (Vec<_>, Vec<_>) = terms.into_iter().partition(|it| it.1 > 0);
        for (_, factor) in &mut subtracted {
            *factor = -*factor;
        }
        let left = self.polynomial(&added, constant.max(0));
        format!(
            "({left} {relation} {})",
            self.polynomial(&subtracted, (-constant).max(0))
        )
    }

    fn product(&mut self, atoms: &[Id]) -> String {
        let mut text = self.index(atoms[0]);
        for atom in &atoms[1..] {
            let factor = self.index(*atom);
            if self.is_guard {
                let name = self.fresh("t");
                self.line(format!(
                    "FACC_PRODUCT({name}, {}, {});",
                    bare(&text),
                    bare(&factor)
                ));
                text = name;
            } else {
                text = format!("({text} * {factor})");
            }
        }
        text
    }

    fn and(&mut self, conditions: &[Id]) -> String {
        let first = self.scalar(conditions[0]);
        if conditions.len() == 1 {
            return first;
        }
        match self.aside(|code| code.and(&conditions[1..])) {
            (steps, rest) if steps.is_empty() => format!("({first} && {rest})"),
            rest => self.choose("int", &first, [rest, (String::new(), "0".into())]),
        }
    }

    fn binary(&mut self, operation: Arithmetic, a: Id, b: Id) -> String {
        let Type::Int(bits) = self.graph.ty(a) else {
            return format!(
                "({} {} {})",
                self.scalar(a),
                symbol(operation),
                self.scalar(b)
            );
        };

        // The compiler knows the instructions for products of short integers only by their plain form.
        let is_short = |id: Id| {
            *self.graph.op(id) == Op::Convert(Conversion::Extend { signed: true })
                && self.graph.ty(self.graph.operand(id, 0)) <= Type::Int(bits / 2)
                || *self.graph.op(id) == Op::Convert(Conversion::Extend { signed: false })
                    && self.graph.ty(self.graph.operand(id, 0)) <= Type::Int(bits / 4)
        };
        let cannot_wrap =
            bits >= 32 && operation != Arithmetic::ShiftLeft && is_short(a) && is_short(b);
        let signed = is_signed(operation)
            || cannot_wrap
                && matches!(
                    operation,
                    Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply
                );
        let (x, y) = (self.with_sign(a, signed), self.with_sign(b, signed));
        match (signed, bits) {
            (true, 32..) => format!("({x} {} {y})", symbol(operation)),
            (false, ..32) => format!("((int{bits}_t)((uint32_t){x} {} {y}))", symbol(operation)),
            _ => format!("((int{bits}_t)({x} {} {y}))", symbol(operation)),
        }
    }

    fn magnitude(&mut self, id: Id) -> String {
        let function = match self.graph.ty(id) {
            Type::Float(32) => "fabsf",
            Type::Float(_) => "fabs",
            Type::Int(64) => "llabs",
            _ => "abs",
        };
        format!("__builtin_{function}({})", bare(&self.scalar(id)))
    }

    fn convert(&mut self, conversion: Conversion, id: Id, to: Type) -> String {
        let target = c_type(to);
        match conversion {
            Conversion::Extend { signed } | Conversion::ToFloat { signed } => {
                format!("(({target}){})", self.with_sign(id, signed))
            }
            Conversion::FromFloat { signed: false } => {
                format!("(({target})(u{target}){})", self.scalar(id))
            }
            Conversion::Reinterpret => format!(
                "FACC_BITS({target}, {}, {})",
                c_type(self.graph.ty(id)),
                self.scalar(id)
            ),
            _ => format!("(({target}){})", self.scalar(id)),
        }
    }

    fn fold(&mut self, id: Id) -> String {
        let [counter, start, step] = [0, 1, 2].map(|at| self.graph.operand(id, at));
        if let Some(extreme) = self.extreme_of_table(counter, start, step) {
            return extreme;
        }
        let inner = lanes::inner_folds(self.graph, id);
        for fixed in lanes::folds(self.graph, &[step]) {
            if !inner.contains(&fixed) {
                self.scalar(fixed);
            }
        }
        self.fold_together(&[id]).remove(0)
    }

    /// Computes sums that have the same counter, and gives their variables.
    fn fold_together(&mut self, folds: &[Id]) -> Vec<String> {
        let mut sums = Vec::new();
        for fold in folds {
            let ty = self.graph.ty(*fold);
            let (start, sum) = (
                self.like(self.graph.operand(*fold, 1), ty),
                self.fresh("sum"),
            );
            self.line(format!("{} {sum} = {};", c_type(ty), bare(&start)));
            sums.push((*fold, sum));
        }

        let count = self.count(self.graph.operand(folds[0], 0));
        let first = if self.is_along && lanes::inner_folds(self.graph, folds[0]).is_empty() {
            self.sum_along(&sums, &count)
        } else {
            "0".into()
        };
        for (fold, sum) in &sums {
            self.finish_fold(*fold, sum, &first, &count);
            self.remember((*fold, false), sum);
        }
        sums.into_iter().map(|it| it.1).collect()
    }

    /// The least or the greatest of some `int`s that lie side by side, which the runtime finds with vectors.
    fn extreme_of_table(&mut self, counter: Id, start: Id, step: Id) -> Option<String> {
        let graph = &mut *self.graph;
        let wants_most = graph
            .as_extreme(graph.operands(step))
            .filter(|_| *graph.op(step) == Op::Select)?;
        let partial = graph.leaf(Op::Partial(graph.loop_of(counter)), Type::Index);
        let entry = match graph.operands(step)[1..] {
            [entry, other] | [other, entry] if other == partial => entry,
            _ => return None,
        };
        let load = *graph
            .operands(entry)
            .first()
            .filter(|_| *graph.op(entry) == Op::Value { signed: true })?;
        let is_table = graph.is_load(load)
            && graph.ty(load) == Type::Int(32)
            && graph.constant_stride(graph.operand(load, 0), counter) == Some(4);
        if !is_table {
            return None;
        }

        let zero = graph.number(0);
        let table = graph.replace(graph.operand(load, 0), counter, zero);
        let (table, count, start) = (self.scalar(table), self.count(counter), self.scalar(start));
        let call = format!(
            "facc_extreme({}, {count}, {}, {})",
            bare(&table),
            u8::from(wants_most),
            bare(&start)
        );
        Some(self.define("facc_long", "extreme", &call))
    }

    /// Adds the terms from `first` up to `end` to the variable `sum`.
    pub fn finish_fold(&mut self, fold: Id, sum: &str, first: &str, end: &str) {
        let (counter, step) = (self.graph.operand(fold, 0), self.graph.operand(fold, 2));
        self.open_loop(counter, "k", first, end);
        self.bind_partial(counter, sum);
        self.sum_up(&[step]);
        let value = self.like(step, self.graph.ty(fold));
        self.line(format!("{sum} = {};", bare(&value)));
        self.close();
    }

    fn all(&mut self, counter: Id, condition: Id) -> String {
        let (count, all) = (self.count(counter), self.fresh("all"));
        self.line(format!("int {all} = 1;"));
        self.open_loop(counter, "i", "0", &count);
        let holds = self.scalar(condition);
        self.line(format!("if (!{holds}) {{ {all} = 0; break; }}"));
        self.close();
        all
    }

    fn often(&mut self, counter: Id, condition: Id) -> String {
        let (count, wanted) = (self.count(counter), self.fresh("wanted"));
        self.line(format!(
            "facc_long {wanted} = {count} > 0 ? {count} / 8 + 1 : 1;"
        ));
        self.open_loop(counter, "i", "0", &format!("{count} && {wanted} > 0"));
        let holds = self.scalar(condition);
        self.line(format!("{wanted} -= {holds};"));
        self.close();
        format!("({wanted} == 0)")
    }
}
