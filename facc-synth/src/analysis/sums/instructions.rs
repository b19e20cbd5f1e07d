//! Gives each instruction its meaning as an expression.

use super::memory::ODD_TYPE;
use super::shape::{Point, Touch, position};
use super::state::{PHIS, State, Value, alike, as_type};
use super::variables::count_named;
use super::walk::{Frame, TANGLED, Walker};
use super::{Part, Source};
use crate::ir::{
    Compared, Conversion, FloatOperation, Instruction, IntegerOperation, Kind, Operand, Predicate,
    Register,
};
use facc_sums::Refusal;
use facc_sums::expression::{self, Arithmetic, Graph, Id, Op, Relation, Type};

const FROM_BEFORE: Refusal = "it uses a value that has no name";

fn integer_type(bits: u64) -> Result<Type, Refusal> {
    match bits {
        1 => Ok(Type::Bool),
        8 | 16 | 32 | 64 => Ok(Type::Int(bits as u8)),
        _ => Err(ODD_TYPE),
    }
}

pub(super) fn float_type(bits: u64) -> Result<Type, Refusal> {
    match bits {
        32 | 64 => Ok(Type::Float(bits as u8)),
        _ => Err(ODD_TYPE),
    }
}

fn integer_arithmetic(operation: IntegerOperation) -> Arithmetic {
    match operation {
        IntegerOperation::Add => Arithmetic::Add,
        IntegerOperation::Subtract => Arithmetic::Subtract,
        IntegerOperation::Multiply => Arithmetic::Multiply,
        IntegerOperation::Divide { signed } => Arithmetic::Divide { signed },
        IntegerOperation::Remainder { signed } => Arithmetic::Remainder { signed },
        IntegerOperation::ShiftLeft => Arithmetic::ShiftLeft,
        IntegerOperation::ShiftRight { signed } => Arithmetic::ShiftRight { signed },
        IntegerOperation::And => Arithmetic::And,
        IntegerOperation::Or => Arithmetic::Or,
        IntegerOperation::Xor => Arithmetic::Xor,
    }
}

fn comparison(graph: &mut Graph, predicate: Predicate, compared: Compared, a: Id, b: Id) -> Id {
    let is_float = compared == Compared::Floats;
    let outcomes = (predicate.less, predicate.equal, predicate.greater);
    if predicate.unordered
        || !is_float
            && matches!(
                outcomes,
                (true, true, false) | (false, true, true) | (true, false, true)
            )
    {
        let opposite = Predicate {
            less: !predicate.less,
            equal: !predicate.equal,
            greater: !predicate.greater,
            unordered: false,
        };
        let holds = comparison(graph, opposite, compared, a, b);
        return graph.not(holds);
    }

    let less = Relation::Less {
        signed: compared != Compared::Integers { signed: false },
    };
    match outcomes {
        (false, false, false) => graph.truth(false),
        (true, false, false) => graph.compare(less, a, b),
        (false, false, true) => graph.compare(less, b, a),
        (false, true, false) => graph.compare(Relation::Equal, a, b),
        (true, true, false) => graph.compare(Relation::AtMost, a, b),
        (false, true, true) => graph.compare(Relation::AtMost, b, a),
        (true, false, true) => {
            let (is_less, is_greater) = (graph.compare(less, a, b), graph.compare(less, b, a));
            graph.or(is_less, is_greater)
        }
        (true, true, true) => {
            let are_numbers = [a, b].map(|it| graph.compare(Relation::Equal, it, it));
            graph.and(&are_numbers)
        }
    }
}

impl Walker<'_> {
    pub fn value(&mut self, frame: &mut Frame, operand: Operand) -> Result<Value, Refusal> {
        let graph = &mut self.setting.graph;
        Ok(Value::One(match operand {
            Operand::Register(register) => match frame.registers[register].clone() {
                Some(value) => return Ok(value),
                None => self.earlier_value(frame, register)?,
            },
            Operand::Int(value) => graph.integer(value, Type::Int(64)),
            Operand::Float(bits) => graph.float(f64::from_bits(bits), 64),
            Operand::Global(id) => self.address_of_global(id),
            Operand::Literal(_) | Operand::Constant | Operand::Function(_) => {
                graph.unknown(Type::Int(64))
            }
        }))
    }

    /// An operand that is one number, of this type if that is known.
    pub fn scalar(
        &mut self,
        frame: &mut Frame,
        operand: Operand,
        ty: Option<Type>,
    ) -> Result<Id, Refusal> {
        match (self.value(frame, operand)?, ty) {
            (Value::One(id), Some(ty)) => Ok(as_type(&mut self.setting.graph, id, ty)),
            (Value::One(id), None) => Ok(id),
            (Value::Parts(_), _) => Err(ODD_TYPE),
        }
    }

    /// A register that was set before the nest: the address of a variable, `this`, or the length of an array's rows.
    fn earlier_value(&mut self, frame: &mut Frame, register: Register) -> Result<Id, Refusal> {
        if frame.shape.storage.contains_key(&register) {
            return self.address_of(frame, register);
        }
        let instruction = frame
            .body
            .definition(Operand::Register(register))
            .ok_or(FROM_BEFORE)?;
        let (Kind::Load(transfer), &[Operand::Register(address)]) =
            (&instruction.kind, &instruction.operands[..])
        else {
            return self.computed(frame, instruction);
        };

        // The variable still has that value only if nothing but its initialiser writes it.
        let storage = frame
            .shape
            .storage
            .get(&address)
            .filter(|_| self.calls.is_empty())
            .ok_or(FROM_BEFORE)?;
        let is_fixed = storage
            .touches
            .iter()
            .skip(1)
            .all(|it| matches!(it.1, Touch::Read(0, _)));
        let variable = storage
            .variable
            .clone()
            .filter(|it| is_fixed && count_named(&frame.shape, &it.name) == 1);
        let (variable, ty) = variable
            .zip(super::memory::type_of(*transfer))
            .ok_or(FROM_BEFORE)?;
        Ok(self.input(
            Source::Value(Part {
                variable,
                offset: 0,
                ty,
            }),
            ty,
        ))
    }

    pub fn instruction(
        &mut self,
        frame: &mut Frame,
        point: Point,
        instruction: &Instruction,
        state: &mut State,
    ) -> Result<(), Refusal> {
        let operands = &instruction.operands;
        let callee = self.code.program.callee(instruction);
        if matches!(instruction.kind, Kind::Float { .. })
            || callee.is_some_and(|it| it.name.contains("fmuladd"))
        {
            let place = position(self.code.map, instruction);
            self.arithmetic
                .extend(place.map(|it| (it, self.scope == 1)));
        }

        let value = match (&instruction.kind, instruction.result) {
            (Kind::Alloca { .. }, _) | (Kind::Rearrange, None) => return Ok(()),
            (Kind::Load(transfer), _) => {
                let address = self.scalar(frame, operands[0], Some(Type::Pointer))?;
                Some(self.load(state, address, *transfer)?)
            }
            (Kind::Store(transfer), _) => {
                let (value, address) = (
                    self.value(frame, operands[0])?,
                    self.scalar(frame, operands[1], Some(Type::Pointer))?,
                );
                return self.store(state, address, value, *transfer);
            }
            (Kind::Phi(_), Some(result)) => Some(Value::One(
                state.slots.remove(&(PHIS, result as i64)).ok_or(TANGLED)?,
            )),
            (Kind::Call, _) => self.call(frame, point, instruction, state)?,
            (Kind::Rearrange, _) => match (self.value(frame, operands[0])?, &operands[1..]) {
                (Value::Parts(parts), &[Operand::Int(index @ 0..2)]) if parts.len() == 2 => {
                    Some(Value::One(parts[index as usize].1))
                }
                _ => return Err(ODD_TYPE),
            },
            _ => Some(Value::One(self.computed(frame, instruction)?)),
        };
        if let Some(result) = instruction.result {
            frame.registers[result] = value;
        }
        Ok(())
    }

    /// The result of an instruction that touches no memory.
    fn computed(&mut self, frame: &mut Frame, instruction: &Instruction) -> Result<Id, Refusal> {
        let operands = &instruction.operands;
        match &instruction.kind {
            Kind::Copy => self.scalar(frame, operands[0], None),
            Kind::Address { offset, scales, .. } => {
                let mut parts = vec![(self.scalar(frame, operands[0], Some(Type::Pointer))?, 1)];
                for (index, scale) in operands[1..].iter().zip(scales) {
                    let index = self.scalar(frame, *index, None)?;
                    parts.push((self.setting.graph.value(index, true), *scale as i64));
                }
                Ok(self.setting.graph.combine(&parts, *offset as i64))
            }
            Kind::Select => {
                let condition = self.scalar(frame, operands[0], Some(Type::Bool))?;
                let (yes, no) = self.pair(frame, &operands[1..])?;
                Ok(self.setting.graph.select(condition, yes, no))
            }
            Kind::Compare(predicate, compared) => {
                let (a, b) = self.pair(frame, operands)?;
                Ok(comparison(
                    &mut self.setting.graph,
                    *predicate,
                    *compared,
                    a,
                    b,
                ))
            }
            Kind::Float {
                operation,
                bits,
                lanes: 1,
            } => self.float_arithmetic(frame, *operation, float_type(*bits)?, operands),
            Kind::Integer {
                operation,
                bits,
                lanes: 1,
            } => {
                let ty = Some(integer_type(*bits)?);
                let (a, b) = (
                    self.scalar(frame, operands[0], ty)?,
                    self.scalar(frame, operands[1], ty)?,
                );
                Ok(self
                    .setting
                    .graph
                    .binary(integer_arithmetic(*operation), a, b))
            }
            Kind::Convert {
                conversion,
                from,
                to,
            } => self.convert(frame, *conversion, (*from, *to), operands[0]),
            Kind::FromAddresses => Ok(self.setting.graph.unknown(Type::Pointer)),
            Kind::Opaque(_) => Err("it has an instruction that FACC does not know"),
            _ => Err(ODD_TYPE),
        }
    }

    fn pair(&mut self, frame: &mut Frame, operands: &[Operand]) -> Result<(Id, Id), Refusal> {
        let (a, b) = (
            self.scalar(frame, operands[0], None)?,
            self.scalar(frame, operands[1], None)?,
        );
        Ok(alike(&mut self.setting.graph, a, b))
    }

    fn float_arithmetic(
        &mut self,
        frame: &mut Frame,
        operation: FloatOperation,
        ty: Type,
        operands: &[Operand],
    ) -> Result<Id, Refusal> {
        let a = self.scalar(frame, operands[0], Some(ty))?;
        let arithmetic = match operation {
            FloatOperation::Add => Arithmetic::Add,
            FloatOperation::Subtract => Arithmetic::Subtract,
            FloatOperation::Multiply => Arithmetic::Multiply,
            FloatOperation::Divide => Arithmetic::Divide { signed: true },
            FloatOperation::Remainder => return Ok(self.setting.graph.unknown(ty)),
            FloatOperation::Negate => return Ok(self.setting.graph.node(Op::Negate, &[a], ty)),
        };
        let b = self.scalar(frame, operands[1], Some(ty))?;
        Ok(self.setting.graph.binary(arithmetic, a, b))
    }

    fn convert(
        &mut self,
        frame: &mut Frame,
        conversion: Conversion,
        (from, to): (u64, u64),
        operand: Operand,
    ) -> Result<Id, Refusal> {
        let (own, from, to) = match conversion {
            Conversion::Extend { signed } => (
                expression::Conversion::Extend { signed },
                integer_type(from)?,
                integer_type(to)?,
            ),
            Conversion::Truncate => (
                expression::Conversion::Truncate,
                integer_type(from)?,
                integer_type(to)?,
            ),
            Conversion::ToFloat { signed } => (
                expression::Conversion::ToFloat { signed },
                integer_type(from)?,
                float_type(to)?,
            ),
            Conversion::FromFloat { signed } => (
                expression::Conversion::FromFloat { signed },
                float_type(from)?,
                integer_type(to)?,
            ),
            Conversion::Round => (
                expression::Conversion::Round,
                float_type(from)?,
                float_type(to)?,
            ),
            Conversion::PointerToInteger => {
                let (pointer, ty) = (
                    self.scalar(frame, operand, Some(Type::Pointer))?,
                    integer_type(to)?,
                );
                let is_whole = self.setting.graph.bytes(ty) == self.setting.graph.pointer_bytes;
                self.keep_in_memory(&[pointer], 4)?;
                return Ok(if is_whole {
                    self.setting.graph.wrap(pointer, ty)
                } else {
                    self.setting.graph.unknown(ty)
                });
            }
            Conversion::IntegerToPointer => {
                let integer = self.scalar(frame, operand, Some(integer_type(from)?))?;
                return Ok(self.setting.graph.retype(integer, Type::Pointer));
            }
            Conversion::Reinterpret => return Err(ODD_TYPE),
        };
        let value = self.scalar(frame, operand, Some(from))?;
        Ok(self.setting.graph.convert(own, value, to))
    }
}
