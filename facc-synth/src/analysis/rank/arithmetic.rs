//! Counts arithmetic, to tell quickly which code of a large library is nothing like a transform.
//!
//! A fast transform multiplies complex numbers. That is a *rotation*: four products, a sum and a difference.

use crate::ir::{
    Block, Body, FloatOperation, FunctionId, Instruction, IntegerOperation, Kind, Operand, Program,
    library,
};
use std::collections::BTreeSet;

/// How many calls may lie between a loop and its arithmetic.
const HELPER_DEPTH: usize = 4;
/// Shorter code is analysed so quickly that its share of arithmetic need not be asked.
const LONG: usize = 1200;
/// In Opus, 8% of the instructions of each transform are arithmetic on floats, and under 4% of those of the coders.
const LEAST_PERCENT: usize = 4;

/// The operations on floats in some code, and in the functions without loops that it calls.
#[derive(Default)]
struct Arithmetic {
    products: usize,
    sums: usize,
    differences: usize,
    has_sines: bool,
}

impl Arithmetic {
    fn add_block(&mut self, program: &Program, block: &Block, depth: usize) {
        for instruction in &block.instructions {
            if let Kind::Float { operation, .. } = instruction.kind {
                match operation {
                    FloatOperation::Multiply => self.products += 1,
                    FloatOperation::Add => self.sums += 1,
                    FloatOperation::Subtract | FloatOperation::Negate => self.differences += 1,
                    FloatOperation::Divide | FloatOperation::Remainder => {}
                }
            } else if let Some(id) = instruction.callee() {
                self.add_call(program, id, depth);
            }
        }
    }

    fn add_call(&mut self, program: &Program, id: FunctionId, depth: usize) {
        let function = &program.functions[id];
        let Some(body) = &function.body else {
            self.has_sines |= library::is_trigonometric(&function.name);
            if function.name.starts_with("llvm.fmuladd") {
                self.products += 1;
                self.sums += 1;
            }
            return;
        };

        if depth == HELPER_DEPTH || body.loop_depths().iter().any(|loops| *loops > 0) {
            return;
        }
        for block in &body.blocks {
            // Helpers may call each other many times over.
            if !self.rotates() {
                self.add_block(program, block, depth + 1);
            }
        }
    }

    fn rotates(&self) -> bool {
        self.has_sines || (self.products >= 4 && self.sums >= 2 && self.differences >= 1)
    }
}

/// Whether one of the function's nests of loops computes sines, or rotates in an inner loop.
pub(crate) fn has_rotating_nest(program: &Program, function: FunctionId) -> bool {
    let Some(body) = &program.functions[function].body else {
        return false;
    };

    let mut outer = Arithmetic::default();
    let mut inner = Arithmetic::default();
    for (block, depth) in body.blocks.iter().zip(body.loop_depths()) {
        if depth == 0 {
            (outer, inner) = Default::default();
        } else if depth == 1 {
            outer.add_block(program, block, 0);
            inner = Arithmetic::default();
        } else {
            inner.add_block(program, block, 0);
            if outer.has_sines || inner.rotates() {
                return true;
            }
        }
    }
    false
}

/// Whether a function, or one that it calls, has what no fast transform does without: a rotation within one loop, or
/// sines.
pub(crate) fn may_rotate(program: &Program, function: FunctionId) -> bool {
    for body in with_callees(program, function) {
        let mut in_loop = Arithmetic::default();
        let mut outside = Arithmetic::default();
        for (block, depth) in body.blocks.iter().zip(body.loop_depths()) {
            if depth == 0 {
                in_loop = Arithmetic::default();
                outside.add_block(program, block, 0);
            } else {
                in_loop.add_block(program, block, 0);
            }
            if in_loop.rotates() || outside.rotates() {
                return true;
            }
        }
    }
    false
}

/// Whether a function, or one that it calls, has code in which a transform cannot be told by counting: it calls through a
/// pointer, or works on vectors.
pub(crate) fn is_uncountable(program: &Program, function: FunctionId) -> bool {
    for body in with_callees(program, function) {
        let is_uncountable = body.instructions().any(|it| match it.kind {
            Kind::Call => it.callee().is_none(),
            Kind::Float {
                operation, lanes, ..
            } => lanes > 1 && operation == FloatOperation::Subtract,
            // A direct transform finds its roots in a table, at a product modulo its length.
            Kind::Integer {
                operation: IntegerOperation::Remainder { .. },
                ..
            } => !matches!(it.operands[1], Operand::Int(_)),
            _ => false,
        });
        if is_uncountable {
            return true;
        }
    }
    false
}

/// The code of a function, and of all that it calls by name.
fn with_callees(program: &Program, function: FunctionId) -> Vec<&Body> {
    let mut seen = BTreeSet::from([function]);
    let mut waiting = vec![function];
    let mut bodies = Vec::new();
    while let Some(id) = waiting.pop() {
        let Some(body) = &program.functions[id].body else {
            continue;
        };
        bodies.push(body);
        let callees = body.instructions().filter_map(Instruction::callee);
        waiting.extend(callees.filter(|next| seen.insert(*next)));
    }
    bodies
}

/// Whether a function is long together with all that it calls, and has little arithmetic for that length, as a whole
/// decoder has.
pub(crate) fn is_long_and_sparse(program: &Program, function: FunctionId) -> bool {
    let (mut all, mut on_floats) = (0, 0);
    for body in with_callees(program, function) {
        for instruction in body.instructions() {
            all += 1;
            on_floats += float_lanes(instruction);

            // An intrinsic such as `_mm_mul_ps` is a function of one block, which counts wherever it is called.
            if let Some(callee) = instruction.callee()
                && let Some(helper) = &program.functions[callee].body
                && helper.blocks.len() == 1
            {
                on_floats += helper.instructions().map(float_lanes).sum::<usize>();
            }
        }
    }
    all > LONG && 100 * on_floats < LEAST_PERCENT * all
}

fn float_lanes(instruction: &Instruction) -> usize {
    match instruction.kind {
        Kind::Float { lanes, .. } => lanes as usize,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::link;

    const ROTATION: &str = "  %a = fmul float %x, %x\n  %b = fmul float %x, %x\n  %d = fmul float %x, %x\n  \
        %e = fmul float %x, %x\n  %f = fadd float %a, %b\n  %g = fsub float %d, %e\n  %h = fadd float %f, %g\n";

    /// `f` has these instructions in its outer loop and in its inner one.
    fn nest(outer: &str, inner: &str) -> (Program, FunctionId) {
        let ir = format!(
            "define void @f(float %x, i1 %c) {{\nentry:\n  br label %outer\n\
             outer:\n{outer}  br label %inner\n\
             inner:\n{inner}  br i1 %c, label %inner, label %next\n\
             next:\n  br i1 %c, label %outer, label %end\nend:\n  ret void\n}}\n\
             define void @turn(float %x) {{\nentry:\n{ROTATION}  ret void\n}}\n\
             declare float @cosf(float)\n"
        );
        let program = link(&[ir], &[None], &Program::default());
        let id = program.definition(0, "f").unwrap();
        (program, id)
    }

    #[test]
    fn a_nest_rotates_in_its_inner_loop_or_has_sines_anywhere() {
        let cases = [
            ("", ROTATION, true),
            ("", "  call void @turn(float %x)\n", true),
            ("  %s = call float @cosf(float %x)\n", "", true),
            (ROTATION, "", false),
            ("", "  %s = fmul float %x, %x\n", false),
        ];
        for (outer, inner, wanted) in cases {
            let (program, id) = nest(outer, inner);
            assert_eq!(has_rotating_nest(&program, id), wanted, "{outer}|{inner}");
        }
    }

    #[test]
    fn a_filter_does_not_rotate() {
        let tap = "  %p = fmul float %x, %x\n  %s = fadd float %p, %x\n";
        for (inner, wanted) in [(tap, false), (ROTATION, true)] {
            let (program, id) = nest("", inner);
            assert_eq!(may_rotate(&program, id), wanted, "{inner}");
        }
    }

    #[test]
    fn only_long_code_counts_as_sparse() {
        let filler = |count: usize, operation: &str| -> String {
            let lines = (0..count).map(|index| format!("  %v{index} = {operation}\n"));
            lines.collect()
        };
        let cases = [
            (filler(LONG, "xor i1 %c, %c"), true),
            (filler(LONG / 2, "xor i1 %c, %c"), false),
            (filler(LONG, "fadd float %x, %x"), false),
            ("  call void @turn(float %x)\n".repeat(LONG), false),
        ];
        for (index, (outer, wanted)) in cases.iter().enumerate() {
            let (program, id) = nest(outer, ROTATION);
            assert_eq!(is_long_and_sparse(&program, id), *wanted, "case {index}");
        }
    }
}
