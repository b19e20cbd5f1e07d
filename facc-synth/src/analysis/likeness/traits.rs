//! Counts the marks of a transform in one function's own instructions.
//!
//! A *butterfly* is the sum and the difference of the same two numbers. A *rotation* is the two halves of a complex
//! product: `ac - bd` and `ad + bc`. Two numbers count as the same if they are written alike, so stores are ignored.

use crate::ir::library::{self, Model};
use crate::ir::{
    Body, Compared, FloatOperation, FunctionId, Instruction, IntegerOperation, Kind, Operand,
    Program, Register,
};
use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

/// The mathematical functions that prepare tables and sizes, and so say nothing against a transform.
const OF_TABLES: [&str; 3] = ["sin", "cos", "cexp"];

#[derive(Clone, Debug, Default)]
pub(super) struct Traits {
    pub butterflies: usize,
    pub rotations: usize,
    /// Its additions and subtractions of samples.
    pub additions: usize,
    pub subtractions: usize,
    pub products: usize,
    /// Those of the products whose factors both come from memory, as a sample and an entry of a table do.
    pub table_products: usize,
    /// Whether it takes a remainder in a loop, as a DFT does that looks up its roots.
    pub wraps_around: bool,
    pub loops: usize,
    /// Whether a loop doubles or halves a counter, or shifts by one, as the stages of an FFT do.
    pub doubles: bool,
    pub has_sines: bool,
    /// How often it multiplies a sample by a sine or cosine that it has just computed.
    pub sine_products: usize,
    /// Whether it compares samples, or takes their roots, logarithms or the like.
    pub bends_samples: bool,
    /// Each call of a function of the sources.
    pub calls: Vec<Call>,
    /// For each call through a pointer in a loop, its number of arguments.
    pub pointer_calls: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Call {
    pub callee: FunctionId,
    pub is_in_loop: bool,
}

/// What a register holds, as far as it can be told from how it is written.
#[derive(Clone, Copy, Default)]
struct Value {
    /// Equal for values that are written alike, whatever their signs.
    form: u64,
    is_negated: bool,
    /// Whether it comes from a number in memory.
    is_loaded: bool,
    is_sine: bool,
    /// The forms of its two factors, if it is a product.
    factors: Option<[u64; 2]>,
}

impl Value {
    fn of_form(form: impl Hash) -> Value {
        let mut hasher = DefaultHasher::new();
        form.hash(&mut hasher);
        Value {
            form: hasher.finish(),
            ..Value::default()
        }
    }

    fn negated(self) -> Value {
        Value {
            is_negated: !self.is_negated,
            ..self
        }
    }
}

struct Reader<'p> {
    program: &'p Program,
    /// Whether integers may be samples.
    integers: bool,
    values: HashMap<Register, Value>,
    /// The terms of each sum so far, or the four factors of its terms, and whether it is a difference.
    sums: HashSet<(Vec<u64>, bool)>,
    traits: Traits,
}

pub(super) fn of(program: &Program, body: &Body, integers: bool) -> Traits {
    let mut reader = Reader {
        program,
        integers,
        values: HashMap::new(),
        sums: HashSet::new(),
        traits: Traits::default(),
    };

    // The blocks are in the order of the source, so a loop is the span of a jump backwards.
    let mut loop_ends = vec![None; body.blocks.len()];
    for (id, block) in body.blocks.iter().enumerate() {
        for &successor in &block.successors {
            if successor <= id {
                loop_ends[successor] = Some(id);
            }
        }
    }
    reader.traits.loops = loop_ends.iter().flatten().count();

    let mut last_in_loop = None;
    for (id, block) in body.blocks.iter().enumerate() {
        last_in_loop = last_in_loop.max(loop_ends[id]);
        let is_in_loop = last_in_loop >= Some(id);
        for instruction in &block.instructions {
            // A function that is handed to another is as good as called.
            if instruction.kind == Kind::Call {
                for operand in &instruction.operands {
                    reader.note_call(*operand, is_in_loop);
                }
                if is_in_loop && instruction.callee().is_none() {
                    reader
                        .traits
                        .pointer_calls
                        .push(instruction.operands.len() - 1);
                }
            }
            if let Some(IntegerOperation::Remainder { .. }) = instruction.kind.integer_operation() {
                reader.traits.wraps_around |= is_in_loop;
            }

            let value = reader.read(instruction, is_in_loop);
            if let Some(register) = instruction.result {
                reader.values.insert(register, value);
            }
            reader.traits.doubles |= is_in_loop && doubles(body, instruction);
        }
    }
    reader.traits
}

/// Whether it is the variable of a loop that doubles or halves, or a power of two that such a variable gives.
fn doubles(body: &Body, instruction: &Instruction) -> bool {
    use IntegerOperation::{Add, Divide, Multiply, ShiftLeft, ShiftRight};

    if let Some(ShiftLeft | ShiftRight { .. }) = instruction.kind.integer_operation() {
        let is_power = matches!(instruction.operands[0], Operand::Int(it) if it.count_ones() == 1);
        return is_power && body.definition(instruction.operands[1]).is_some();
    }
    if !matches!(instruction.kind, Kind::Phi(_)) {
        return false;
    }

    for &next in &instruction.operands {
        let Some(step) = body.definition(unconverted(body, next)) else {
            continue;
        };
        let is_scaled = match step.kind.integer_operation() {
            Some(ShiftLeft | ShiftRight { .. } | Multiply | Divide { .. }) => true,
            Some(Add) => step.operands[0] == step.operands[1],
            _ => false,
        };
        let mut operands = step.operands.iter().map(|it| Some(unconverted(body, *it)));
        if is_scaled && operands.any(|it| it == instruction.value()) {
            return true;
        }
    }
    false
}

fn unconverted(body: &Body, mut value: Operand) -> Operand {
    while let Some(instruction) = body.definition(value)
        && instruction.kind.conversion().is_some()
    {
        value = instruction.operands[0];
    }
    value
}

impl<'p> Reader<'p> {
    fn value(&self, operand: Operand) -> Value {
        if let Operand::Register(register) = operand
            && let Some(value) = self.values.get(&register)
        {
            return *value;
        }
        Value::of_form(operand)
    }

    fn note_call(&mut self, operand: Operand, is_in_loop: bool) {
        if let Operand::Function(callee) = operand
            && self.program.functions[callee].body.is_some()
        {
            self.traits.calls.push(Call { callee, is_in_loop });
        }
    }

    fn read(&mut self, instruction: &Instruction, is_in_loop: bool) -> Value {
        let operands: Vec<Value> = instruction
            .operands
            .iter()
            .map(|it| self.value(*it))
            .collect();
        let forms: Vec<u64> = operands.iter().map(|it| it.form).collect();
        let mut value = Value::of_form((std::mem::discriminant(&instruction.kind), &forms));
        value.is_loaded = operands.iter().any(|it| it.is_loaded);

        match (&instruction.kind, &operands[..]) {
            (Kind::Copy | Kind::Convert { .. }, [only]) => *only,
            // C's product of complex numbers is the plain one, unless both its parts are NaN.
            (Kind::Phi(_), [plain, again, _]) if plain.form == again.form => *plain,
            (Kind::Alloca { .. } | Kind::Phi(_), _) => Value {
                is_loaded: value.is_loaded,
                ..Value::of_form(instruction.value())
            },
            (Kind::Address { offset, scales, .. }, _) => Value::of_form((offset, scales, forms)),
            (Kind::Load(transfer), _) => Value {
                is_loaded: transfer.float.is_some() || self.integers && !transfer.pointer,
                ..value
            },
            (Kind::Float { operation, .. }, _) => {
                self.float(*operation, &operands).unwrap_or(value)
            }
            (Kind::Integer { operation, .. }, [a, b]) => Value {
                is_loaded: value.is_loaded,
                ..self.integer(*operation, *a, *b)
            },
            (Kind::Compare(predicate, Compared::Floats), _) => {
                self.traits.bends_samples |=
                    value.is_loaded && !predicate.is_symmetric() && is_in_loop;
                value
            }
            (Kind::Call, [_, arguments @ ..]) => match instruction.callee() {
                Some(callee) => self.call(callee, arguments, is_in_loop).unwrap_or(value),
                None => value,
            },
            _ => value,
        }
    }

    fn float(&mut self, operation: FloatOperation, operands: &[Value]) -> Option<Value> {
        Some(match (operation, operands) {
            (FloatOperation::Negate, [only]) => only.negated(),
            (FloatOperation::Add, [a, b]) => self.sum(*a, *b),
            (FloatOperation::Subtract, [a, b]) => self.sum(*a, b.negated()),
            (FloatOperation::Multiply, [a, b]) => self.product(*a, *b),
            _ => return None,
        })
    }

    fn integer(&mut self, operation: IntegerOperation, a: Value, b: Value) -> Value {
        let are_samples = self.integers && a.is_loaded && b.is_loaded;
        match operation {
            IntegerOperation::Add if are_samples => self.sum(a, b),
            IntegerOperation::Subtract if are_samples => self.sum(a, b.negated()),
            IntegerOperation::Multiply if are_samples => self.product(a, b),
            IntegerOperation::Multiply if self.integers => {
                self.traits.products += 1;
                Value::of_form(("product", a.form, b.form))
            }
            // Fixed point rounds and shifts its products, which stay products all the same.
            IntegerOperation::Add | IntegerOperation::ShiftRight { .. }
                if a.factors.is_some() && !b.is_loaded =>
            {
                a
            }
            _ => Value::of_form((std::mem::discriminant(&operation), a.form, b.form)),
        }
    }

    fn product(&mut self, a: Value, b: Value) -> Value {
        self.traits.products += 1;
        self.traits.table_products += usize::from(a.is_loaded && b.is_loaded);
        if a.is_sine && b.is_loaded || b.is_sine && a.is_loaded {
            self.traits.sine_products += 1;
        }

        let factors = [a.form.min(b.form), a.form.max(b.form)];
        Value {
            is_negated: a.is_negated != b.is_negated,
            is_loaded: a.is_loaded || b.is_loaded,
            factors: Some(factors),
            ..Value::of_form(("product", factors))
        }
    }

    fn sum(&mut self, a: Value, b: Value) -> Value {
        let is_difference = a.is_negated != b.is_negated;
        if is_difference {
            self.traits.subtractions += 1;
        } else {
            self.traits.additions += 1;
        }

        if a.is_loaded && b.is_loaded && self.completes_pair(vec![a.form, b.form], is_difference) {
            self.traits.butterflies += 1;
        }
        if let (Some(first), Some(second)) = (a.factors, b.factors)
            && self.completes_pair([first, second].concat(), is_difference)
        {
            self.traits.rotations += 1;
        }

        Value {
            is_loaded: a.is_loaded || b.is_loaded,
            ..Value::of_form((a.form, a.is_negated, b.form, b.is_negated))
        }
    }

    /// Notes a sum or a difference of these parts, and tells whether the other of the two has come before.
    fn completes_pair(&mut self, mut parts: Vec<u64>, is_difference: bool) -> bool {
        parts.sort_unstable();
        let has_other = self.sums.contains(&(parts.clone(), !is_difference));
        self.sums.insert((parts, is_difference)) && has_other
    }

    /// Gives the result if it is more than a function of the arguments.
    fn call(&mut self, callee: FunctionId, arguments: &[Value], is_in_loop: bool) -> Option<Value> {
        let function = &self.program.functions[callee];
        let name = match &function.body {
            Some(_) => self.wrapped_name(callee)?,
            None => &function.name,
        };

        let is_loaded = arguments.iter().any(|it| it.is_loaded);
        if OF_TABLES
            .iter()
            .any(|it| library::base_name(name).starts_with(it))
        {
            self.traits.has_sines = true;
            let forms: Vec<u64> = arguments.iter().map(|it| it.form).collect();
            return Some(Value {
                is_sine: true,
                ..Value::of_form((callee, forms))
            });
        }

        match (library::model(name), arguments) {
            (Some(Model::Product(1)), [a, b, c]) if function.body.is_none() => {
                let product = self.product(*a, *b);
                return Some(self.sum(product, *c));
            }
            (Some(Model::Product(2) | Model::Sum), _) => self.traits.rotations += 1,
            (Some(Model::Pure), _) if is_in_loop && !self.integers => {
                self.traits.bends_samples |= is_loaded;
            }
            _ => {}
        }
        None
    }

    /// The function of the C library that a short one of C++'s stands for, as `std::sqrt` does for `sqrtf`.
    fn wrapped_name(&self, mut id: FunctionId) -> Option<&'p str> {
        for _ in 0..3 {
            let function = &self.program.functions[id];
            let Some(body) = &function.body else {
                return Some(&function.name);
            };
            if !library::is_standard(&function.name) || body.blocks.len() > 1 {
                return None;
            }
            id = body.instructions().filter_map(Instruction::callee).last()?;
        }
        None
    }
}
