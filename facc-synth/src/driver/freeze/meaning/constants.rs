//! Finds arithmetic on constants that would wrap if its integers had 32 bits and not 64.
//!
//! The analysis follows constants, and passes over a branch that they rule out. With a shorter `long` the code might take
//! that branch, and a first-call check sees only the results.

use crate::ir::library::is_standard;
use crate::ir::{Function, Instruction, IntegerOperation, Kind, Operand, Program, Register};
use std::collections::{BTreeSet, HashMap};

/// A constant gets this many rounds to pass from function to function.
const ROUNDS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Number {
    value: i64,
    /// If not, it is what comes out when each unknown number, which may be a flag, is one.
    is_exact: bool,
}

const UNKNOWN: Number = Number {
    value: 1,
    is_exact: false,
};

/// The least and the greatest number that a register may hold.
type Extremes = BTreeSet<Number>;

struct Search<'p> {
    program: &'p Program,
    /// By the name of a function and the index of a parameter. Its result has no index.
    passed: HashMap<(&'p str, Option<usize>), Extremes>,
}

pub(super) fn may_wrap<'p>(program: &'p Program, functions: &[&'p Function]) -> bool {
    let passed = HashMap::new();
    let mut search = Search { program, passed };
    let own = functions.iter().filter(|it| !is_standard(&it.name));
    for _ in 0..ROUNDS {
        let before = search.passed.clone();
        if own.clone().any(|it| search.follow(it).is_none()) {
            return true;
        }
        if search.passed == before {
            break;
        }
    }
    false
}

fn extremes(numbers: impl IntoIterator<Item = Number>) -> Extremes {
    let all: Extremes = numbers.into_iter().collect();
    all.first().into_iter().chain(all.last()).copied().collect()
}

impl<'p> Search<'p> {
    /// Goes through the function once, so that a loop's variable has its first value. `None` if something wraps.
    fn follow(&mut self, function: &'p Function) -> Option<()> {
        let mut known: HashMap<Register, Extremes> = HashMap::new();
        for index in 0..function.body.as_ref().map_or(0, |body| body.parameters) {
            let passed = self.passed.get(&(&function.name, Some(index)));
            known.insert(index as Register, passed.cloned().unwrap_or_default());
        }

        for instruction in function.instructions() {
            let numbers_of = |operand: &Operand| match operand {
                &Operand::Int(value) => [Number {
                    value,
                    is_exact: true,
                }]
                .into(),
                Operand::Register(it) if known.get(it).is_some_and(|it| !it.is_empty()) => {
                    known[it].clone()
                }
                _ => [UNKNOWN].into(),
            };
            let operands: Vec<Extremes> = instruction.operands.iter().map(numbers_of).collect();
            let numbers = self.evaluate(function, instruction, operands)?;
            known.extend(instruction.result.map(|it| (it, numbers)));
        }
        Some(())
    }

    fn evaluate(
        &mut self,
        function: &'p Function,
        instruction: &Instruction,
        operands: Vec<Extremes>,
    ) -> Option<Extremes> {
        let mut numbers = Vec::new();
        match (&instruction.kind, &operands[..]) {
            (
                &Kind::Integer {
                    operation, bits, ..
                },
                [left, right],
            ) => {
                for (a, b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
                    match compute(operation, *a, *b) {
                        None if bits == 64 => return None,
                        number => numbers.extend(number),
                    }
                }
            }
            (Kind::Phi(_) | Kind::Copy | Kind::Convert { .. }, all)
            | (Kind::Select, [_, all @ ..]) => {
                numbers.extend(all.iter().flatten());
            }
            (Kind::Return, [result]) => self.pass(&function.name, None, result),
            (Kind::Call, [_, arguments @ ..]) => {
                if let Some(id) = instruction.callee() {
                    let callee = self.program.functions[id].name.as_str();
                    for (index, argument) in arguments.iter().enumerate() {
                        self.pass(callee, Some(index), argument);
                    }
                    numbers.extend(self.passed.get(&(callee, None)).into_iter().flatten());
                }
            }
            _ => {}
        }
        Some(extremes(numbers))
    }

    /// Only true constants go on, or a stride would double in every round of a recursion.
    fn pass(&mut self, function: &'p str, index: Option<usize>, numbers: &Extremes) {
        let known = self.passed.entry((function, index)).or_default();
        let exact = numbers.iter().filter(|it| it.is_exact);
        *known = extremes(known.iter().chain(exact).copied());
    }
}

/// `None` if 32 bits would give another result.
fn compute(operation: IntegerOperation, a: Number, b: Number) -> Option<Number> {
    use IntegerOperation::*;
    let is_exact = a.is_exact && b.is_exact;
    let value = match operation {
        // Without a sign, a negative number is as large as its type allows.
        Divide { signed: false } | Remainder { signed: false } | ShiftRight { signed: false }
            if a.is_exact && a.value < 0 =>
        {
            return None;
        }
        Add => a.value.checked_add(b.value)?,
        Subtract => a.value.checked_sub(b.value)?,
        Multiply => a.value.checked_mul(b.value)?,
        ShiftLeft if b.is_exact => a.value.checked_mul(1 << b.value.clamp(0, 32))?,
        ShiftRight { .. } => a.value >> b.value.clamp(0, 63),
        Divide { .. } => a.value.checked_div(b.value).unwrap_or_default(),
        Remainder { .. } => a.value.checked_rem(b.value).unwrap_or_default(),
        ShiftLeft => a.value,
        And => a.value & b.value,
        Or => a.value | b.value,
        Xor => a.value ^ b.value,
    };
    let grows = matches!(operation, Add | Subtract | Multiply | ShiftLeft);
    (!grows || i32::try_from(value).is_ok()).then_some(Number { value, is_exact })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::tests::compile_with;

    #[test]
    fn constants_that_need_64_bits_are_told_from_sizes_and_strides() {
        let cases = [
            ("unsigned long x = 65536; return x * x == 0;", true),
            ("return square(65536) == 0;", true),
            ("return square(square(256)) == 0;", true),
            ("return n * 65536 * 65536 == 0;", true),
            ("unsigned long x = 0; x -= 1; return x >> 16 >> 16;", true),
            ("return square(1024) + square(n);", false),
            ("return (n - 2) / 2 * 16777216 / n;", false),
            (
                "size_t s = 1; while (s < n) s *= 4; return s + f(2 * s);",
                false,
            ),
        ];
        for (body, wanted) in cases {
            let square = "static size_t square(size_t x) { return x * x; }";
            let program = compile_with(&format!("{square} int f(size_t n) {{ {body} }}"), &[]);
            let functions: Vec<&Function> = program.functions.iter().collect();
            assert_eq!(may_wrap(&program, &functions), wanted, "{body}");
        }
    }
}
