//! Writes the statements for Java's arithmetic. Operands of the wrong type are refused here, so every kernel is well typed.

use super::{Step, Stop, Translator, invalid};
use crate::kernel::{
    Binary, Comparison, Element, Expression, Operand, Statement, Type, Unary, Variable, fold,
};

impl Translator<'_> {
    pub(super) fn new_variable(&mut self, ty: Type) -> Variable {
        self.kernel.new_variable(ty, self.place.clone())
    }

    pub(super) fn emit(&mut self, value: Expression, ty: Type) -> Operand {
        if let Some(known) = fold(&value, ty) {
            return known;
        }
        let target = self.new_variable(ty);
        self.body.push(Statement::Let { target, value });
        target.into()
    }

    pub(super) fn check(&mut self, condition: Operand) -> Step<()> {
        self.check_index(condition, None)
    }

    pub(super) fn check_index(&mut self, condition: Operand, array: Option<Element>) -> Step<()> {
        if condition == Operand::FALSE {
            return self.give_up();
        }
        if condition != Operand::TRUE {
            self.body.push(Statement::Check { condition, array });
        }
        Ok(())
    }

    pub(super) fn check_that(&mut self, a: Operand, is: Comparison, b: Operand) -> Step<()> {
        let condition = self.compare(is, a, b)?;
        self.check(condition)
    }

    pub(super) fn give_up<T>(&mut self) -> Step<T> {
        self.body.push(Statement::Check {
            condition: Operand::FALSE,
            array: None,
        });
        Err(Stop::Ended)
    }

    pub(super) fn binary(&mut self, operation: Binary, a: Operand, b: Operand) -> Step<Operand> {
        use Binary::*;

        let ty = a.ty();
        let is_shift = matches!(operation, ShiftLeft | ShiftRight | ShiftRightUnsigned);
        let b = if is_shift { self.convert(b, ty) } else { b };
        let is_bitwise = is_shift || matches!(operation, And | Or | Xor);
        if b.ty() != ty || is_bitwise && ty.is_floating() {
            return Err(invalid());
        }

        if matches!(operation, Divide | Remainder) && ty.is_integer() {
            self.check_that(b, Comparison::NotEqual, Operand::constant(ty, 0))?;
        }
        Ok(self.emit(Expression::Binary(operation, a, b), ty))
    }

    pub(super) fn unary(&mut self, operation: Unary, a: Operand) -> Operand {
        self.emit(Expression::Unary(operation, a), a.ty())
    }

    pub(super) fn not(&mut self, condition: Operand) -> Operand {
        self.unary(Unary::Not, condition)
    }

    pub(super) fn compare(&mut self, is: Comparison, a: Operand, b: Operand) -> Step<Operand> {
        if a.ty() != b.ty() {
            return Err(invalid());
        }
        Ok(self.emit(Expression::Compare(is, a, b), Type::Bool))
    }

    pub(super) fn select(&mut self, condition: Operand, a: Operand, b: Operand) -> Operand {
        self.emit(Expression::Select(condition, a, b), a.ty())
    }

    /// A condition as Java's `boolean`.
    pub(super) fn boolean(&mut self, condition: Operand) -> Operand {
        self.select(condition, Operand::int(1), Operand::int(0))
    }

    pub(super) fn convert(&mut self, a: Operand, ty: Type) -> Operand {
        self.emit(Expression::Convert(a), ty)
    }

    pub(super) fn bits(&mut self, a: Operand, ty: Type) -> Operand {
        self.emit(Expression::Bits(a), ty)
    }

    /// What is left of a number when it is stored as this element.
    pub(super) fn narrow(&mut self, a: Operand, element: Element) -> Step<Operand> {
        if a.ty() != element.loaded() {
            return Err(invalid());
        }

        let unused_bits = Operand::int(32 - 8 * element.bytes() as i32);
        match element {
            Element::Boolean => self.binary(Binary::And, a, Operand::int(1)),
            Element::Char => self.binary(Binary::And, a, Operand::int(0xFFFF)),
            Element::Byte | Element::Short => {
                let raised = self.binary(Binary::ShiftLeft, a, unused_bits)?;
                self.binary(Binary::ShiftRight, raised, unused_bits)
            }
            _ => Ok(a),
        }
    }

    /// -1, 0 or 1, or `unordered` if either is NaN.
    pub(super) fn order(&mut self, a: Operand, b: Operand, unordered: i32) -> Step<Operand> {
        let mut result = Operand::int(unordered);
        for (is, value) in [
            (Comparison::Less, -1),
            (Comparison::Equal, 0),
            (Comparison::Greater, 1),
        ] {
            let holds = self.compare(is, a, b)?;
            result = self.select(holds, Operand::int(value), result);
        }

        if matches!(result, Operand::Variable(_)) {
            self.orders.insert(result, (a, b, unordered));
        }
        Ok(result)
    }

    /// Compares an `int` with zero. If it is the result of `order`, this compares the numbers themselves.
    pub(super) fn compare_with_zero(&mut self, is: Comparison, value: Operand) -> Step<Operand> {
        use Comparison::*;

        let Some(&(a, b, unordered)) = self.orders.get(&value) else {
            return self.compare(is, value, Operand::int(0));
        };

        // These hold for NaN, which their opposites do not.
        let opposite = match (is, unordered) {
            (Less, -1) => GreaterOrEqual,
            (LessOrEqual, -1) => Greater,
            (Greater, 1) => LessOrEqual,
            (GreaterOrEqual, 1) => Less,
            _ => return self.compare(is, a, b),
        };
        let fails = self.compare(opposite, a, b)?;
        Ok(self.not(fails))
    }
}
