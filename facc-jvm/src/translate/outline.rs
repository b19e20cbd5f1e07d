//! Translates each large method of a transform once, as a routine. Inlining them all would make far too much C.

use super::value::{Kind, Origin, Value};
use super::{Purpose, Step, Stop, Translator, refuse};
use crate::class::Member;
use crate::class::descriptor::{self, Signature};
use crate::classpath::MethodRef;
use crate::kernel::{Operand, Routine, Statement};
use std::mem;

/// A method with less bytecode is inlined, unless it is recursive.
const LEAST_BYTES: usize = 100;
/// A method with more is not followed if it cannot be a routine.
const MOST_INLINED_BYTES: usize = 500;

/// A routine, by the method and the form of the arguments that it is for.
#[derive(PartialEq)]
pub struct Outlined {
    method: Member,
    form: Vec<Value>,
}

impl Translator<'_> {
    pub(super) fn call(
        &mut self,
        method: &MethodRef,
        arguments: Vec<Value>,
    ) -> Step<Option<Value>> {
        let signature = Signature::parse(&method.member().descriptor)?;
        let result = descriptor::element(&signature.result).map(|element| element.loaded());
        let is_large = method.code().is_some_and(|code| code.bytes() > LEAST_BYTES);
        let is_wanted = self.purpose == Purpose::Transform
            && !self.active.is_empty()
            && (is_large || self.active.contains(method.member()))
            && (result.is_some() || &*signature.result == "V");
        if !is_wanted {
            return self.run_method(method, arguments);
        }
        if !arguments.iter().all(can_be_passed) {
            return match method.code() {
                Some(code) if code.bytes() <= MOST_INLINED_BYTES => {
                    self.run_method(method, arguments)
                }
                _ => refuse(format!(
                    "it hands an object of its own to `{}`",
                    method.member()
                )),
            };
        }

        let mut opened = Vec::new();
        let mut operands = Vec::new();
        for argument in arguments {
            let argument = match argument.kind() {
                Some(Kind::Outside(node)) if self.tree.nodes[*node].element().is_some() => {
                    self.open(&argument)?
                }
                _ => argument,
            };
            if !is_fixed(&argument) {
                operands.extend(argument.leaves());
            }
            opened.push(argument);
        }

        let routine = self.routine_for(method, &opened, result)?;
        let results: Vec<_> = result.iter().map(|ty| self.new_variable(*ty)).collect();
        let value = results.first().map(|one| Value::Number((*one).into()));
        self.body.push(Statement::Call {
            routine,
            arguments: operands,
            results,
        });
        Ok(value)
    }

    fn routine_for(
        &mut self,
        method: &MethodRef,
        arguments: &[Value],
        result: Option<crate::kernel::Type>,
    ) -> Step<usize> {
        let outlined = Outlined {
            method: method.member().clone(),
            form: arguments.iter().map(Value::zeroed).collect(),
        };
        if let Some(index) = self.outlined.iter().position(|one| *one == outlined) {
            return Ok(index);
        }
        let index = self.outlined.len();
        self.outlined.push(outlined);
        self.kernel.routines.push(Routine::default());

        let mut parameters = Vec::new();
        let mut inside = Vec::new();
        for argument in arguments {
            inside.push(argument.map_leaves(&mut |leaf| {
                if is_fixed(argument) {
                    return leaf;
                }
                parameters.push(self.new_variable(leaf.ty()));
                parameters[parameters.len() - 1].into()
            }));
        }

        let body = mem::take(&mut self.body);
        let pending = mem::take(&mut self.pending);
        let heap = mem::take(&mut self.heap);
        let returned = self.run_method(method, inside);
        let mut routine = Routine {
            parameters,
            body: mem::replace(&mut self.body, body),
            results: result.iter().map(|ty| Operand::constant(*ty, 0)).collect(),
        };
        (self.pending, self.heap) = (pending, heap);

        match returned {
            Ok(value) => routine.results = value.iter().flat_map(Value::leaves).collect(),
            Err(Stop::Ended) => {}
            Err(Stop::TooLarge) => return Err(Stop::TooLarge),
            Err(refused) => {
                let gap = self.refusal(refused);
                self.first_gap.get_or_insert(gap);
                routine.body = vec![Statement::Check {
                    condition: Operand::FALSE,
                    array: None,
                }];
            }
        }
        self.kernel.routines[index] = routine;
        Ok(index)
    }
}

fn can_be_passed(value: &Value) -> bool {
    matches!(value, Value::Number(_) | Value::Null)
        || matches!(
            value.kind(),
            Some(Kind::Array(Origin::Own | Origin::Foreign) | Kind::Grid | Kind::Outside(_))
        )
}

/// An object from outside is the same in every call of a routine, and needs no parameter.
fn is_fixed(value: &Value) -> bool {
    matches!(value.kind(), Some(Kind::Outside(_)))
}
