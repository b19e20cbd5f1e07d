//! The methods of the JDK that FACC knows. Each does exactly what its documentation says, or gives up.

use super::value::{Kind, Origin, Value};
use super::{Step, Translator, invalid, refuse};
use crate::class::Member;
use crate::class::descriptor::{self, Signature};
use crate::kernel::{
    Binary, Comparison, Element, Expression, HOST_FUNCTIONS, Operand, Type, Unary,
};

/// `None` if the method is not known.
type Known<T> = Step<Option<T>>;

impl Translator<'_> {
    /// Calls the method of `class` that `member` names.
    pub(super) fn call_jdk(
        &mut self,
        class: &str,
        member: &Member,
        arguments: &[Value],
    ) -> Step<Option<Value>> {
        let name = &*member.name;
        if self.call_jdk_procedure(class, name, arguments)? {
            return Ok(None);
        }

        let numbers: Step<Vec<Operand>> = arguments.iter().map(Value::number).collect();
        let signature = Signature::parse(&member.descriptor)?;
        let result = match (class, descriptor::boxed_in(class), numbers) {
            ("java/lang/Math" | "java/lang/StrictMath", _, Ok(numbers)) => {
                let is_strict = class == "java/lang/StrictMath";
                self.math(name, is_strict, &numbers)?.map(Value::Number)
            }
            (_, Some(element), Ok(numbers)) if name == "valueOf" && numbers.len() == 1 => {
                Some(self.boxed(numbers[0], element)?)
            }
            (_, Some(element), Ok(numbers)) => {
                self.of_numbers(element, name, &numbers)?.map(Value::Number)
            }
            (_, Some(element), _) => self.of_box(element, name, &signature, arguments)?,
            ("java/lang/String", ..) => self.of_string(name, arguments)?,
            _ => self.of_references(class, name, arguments)?,
        };

        match result {
            Some(value) => Ok(Some(self.as_declared(value, &signature.result)?)),
            None => refuse(format!(
                "it calls `{member}`, which FACC does not translate"
            )),
        }
    }

    /// The methods that have no result. Returns whether this is one of them.
    fn call_jdk_procedure(&mut self, class: &str, name: &str, arguments: &[Value]) -> Step<bool> {
        match (class, name, arguments) {
            ("java/lang/Object" | "java/lang/Record", "<init>", [_]) => {}
            ("java/lang/System", "arraycopy", [source, from, target, to, count]) => {
                let (from, to) = (from.number()?, to.number()?);
                self.copy_elements((source, from), (target, to), count.number()?)?;
            }
            ("java/util/Arrays", "fill", [array, value]) => {
                let length = self.length(array)?;
                self.fill(array, [Operand::int(0), length], value)?;
            }
            ("java/util/Arrays", "fill", [array, start, end, value]) => {
                self.fill(array, [start.number()?, end.number()?], value)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn fill(&mut self, array: &Value, range: [Operand; 2], value: &Value) -> Step<()> {
        self.check_range(array, range[0], range[1])?;
        self.count(range, Vec::new(), &mut |this, index, none| {
            this.store_element(array, index, value.clone())?;
            Ok(none)
        })?;
        Ok(())
    }

    fn of_references(&mut self, class: &str, name: &str, arguments: &[Value]) -> Known<Value> {
        let zero = Operand::int(0);
        let described = match arguments.first().and_then(Value::kind) {
            Some(Kind::Class(ty)) => ty.clone(),
            _ => "".into(),
        };

        Ok(Some(match (class, name, arguments) {
            ("java/lang/Enum", "ordinal", [constant]) => Value::Number(self.ordinal(constant)?),
            ("java/util/Objects", "requireNonNull", [value, ..]) => {
                let is_null = self.is_null(value)?;
                let is_present = self.not(is_null);
                self.check(is_present)?;
                value.clone()
            }
            ("java/util/Arrays", "copyOf", [array, length]) => {
                self.copy_of(array, zero, length.number()?)?
            }
            ("java/util/Arrays", "copyOfRange", [array, start, end]) => {
                let (start, end) = (start.number()?, end.number()?);
                self.check_that(start, Comparison::LessOrEqual, end)?;
                let length = self.binary(Binary::Subtract, end, start)?;
                self.copy_of(array, start, length)?
            }
            (_, "clone", [array]) if class.starts_with('[') => {
                let length = self.length(array)?;
                self.copy_of(array, zero, length)?
            }
            (_, "getClass", [array]) if class.starts_with('[') => {
                Value::new(Kind::Class(self.exact_type(array)?), &[])
            }

            ("java/lang/reflect/Array", "getLength", [array])
                if *array == Value::Null || self.type_of(array)?.starts_with('[') =>
            {
                Value::Number(self.length(array)?)
            }
            ("java/lang/reflect/Array", "newInstance", [_, Value::Number(length)])
                if !described.is_empty() =>
            {
                self.new_array(&described, *length)?
            }
            ("java/lang/Class", "equals", [this, other]) => {
                let is_same = self.is_same(this, other)?;
                Value::Number(self.boolean(is_same))
            }
            ("java/lang/Class", "getComponentType", [_]) if described.starts_with('[') => {
                Value::new(Kind::Class(described[1..].into()), &[])
            }
            _ => return Ok(None),
        }))
    }

    fn of_string(&mut self, name: &str, arguments: &[Value]) -> Known<Value> {
        let ("length" | "isEmpty" | "charAt" | "toCharArray", Some((text, others))) =
            (name, arguments.split_first())
        else {
            return Ok(None);
        };

        let text = self.array(text)?;
        if text.kind() != Some(&Kind::Array(Origin::Text)) {
            return Err(invalid());
        }
        let length = text.part(1);
        Ok(Some(match (name, others) {
            ("length", []) => Value::Number(length),
            ("isEmpty", []) => {
                let is_empty = self.compare(Comparison::Equal, length, Operand::int(0))?;
                Value::Number(self.boolean(is_empty))
            }
            ("charAt", [index]) => self.load_element(&text, index.number()?)?,
            ("toCharArray", []) => {
                let characters = Value::new(Kind::Array(Origin::Foreign), &text.leaves());
                self.copy_of(&characters, Operand::int(0), length)?
            }
            _ => return Ok(None),
        }))
    }

    /// `intValue` and its like.
    fn of_box(
        &mut self,
        element: Element,
        name: &str,
        signature: &Signature,
        arguments: &[Value],
    ) -> Known<Value> {
        let (Some(wanted), [boxed]) = (descriptor::element(&signature.result), arguments) else {
            return Ok(None);
        };
        if name.strip_suffix("Value") != Some(descriptor::names_of(wanted).keyword) {
            return Ok(None);
        }

        let number = self.unbox(boxed.clone(), element)?;
        Ok(Some(Value::Number(self.convert(number, wanted.loaded()))))
    }

    /// The static methods of the class that boxes `element`.
    fn of_numbers(&mut self, element: Element, name: &str, numbers: &[Operand]) -> Known<Operand> {
        use Element::{Byte, Double, Float, Int, Long, Short};

        let integer = match element.loaded().is_wide() {
            true => Type::Long,
            false => Type::Int,
        };
        Ok(Some(match (element, name, numbers) {
            (Int | Long | Float | Double, "min" | "max", _) => {
                return self.math(name, false, numbers);
            }
            (Int | Long | Float | Double, "sum", &[a, b]) => self.binary(Binary::Add, a, b)?,
            (Int | Long, "compare", &[a, b]) => self.order(a, b, 0)?,
            (Int | Long, "signum", &[a]) => self.order(a, Operand::constant(a.ty(), 0), 0)?,
            (Int | Long, "bitCount", &[a]) => self.count_bits(Unary::BitCount, a)?,
            (Int | Long, "numberOfLeadingZeros", &[a]) => {
                self.count_bits(Unary::LeadingZeros, a)?
            }
            (Int | Long, "numberOfTrailingZeros", &[a]) => {
                self.count_bits(Unary::TrailingZeros, a)?
            }
            (Int | Long, "highestOneBit", &[a]) => {
                let zeros = self.count_bits(Unary::LeadingZeros, a)?;
                let bit = self.binary(Binary::ShiftRightUnsigned, sign_bit(a.ty()), zeros)?;
                self.binary(Binary::And, a, bit)?
            }
            (Int | Long, "lowestOneBit", &[a]) => {
                let negated = self.unary(Unary::Negate, a);
                self.binary(Binary::And, a, negated)?
            }
            (Int | Long, "rotateLeft", &[a, by]) => self.rotate(a, by)?,
            (Int | Long, "rotateRight", &[a, by]) => {
                let by = self.unary(Unary::Negate, by);
                self.rotate(a, by)?
            }
            (Int | Long, "reverse", &[a]) => self.reverse(a, 1)?,
            (Int | Long, "reverseBytes", &[a]) => self.reverse(a, 8)?,
            (Int, "toUnsignedLong", &[a]) => self.unsigned(a)?,
            (Int, "divideUnsigned", &[a, b]) => self.divide_unsigned(Binary::Divide, a, b)?,
            (Int, "remainderUnsigned", &[a, b]) => self.divide_unsigned(Binary::Remainder, a, b)?,
            (Byte, "toUnsignedInt", &[a]) => self.binary(Binary::And, a, Operand::int(0xFF))?,
            (Short, "toUnsignedInt", &[a]) => self.narrow(a, Element::Char)?,

            (Float | Double, "isNaN", &[a]) => {
                let holds = self.compare(Comparison::NotEqual, a, a)?;
                self.boolean(holds)
            }
            (Float | Double, "isInfinite" | "isFinite", &[a]) => {
                let is = match name {
                    "isFinite" => Comparison::Less,
                    _ => Comparison::Equal,
                };
                let size = self.unary(Unary::Abs, a);
                let holds = self.compare(is, size, Operand::floating(a.ty(), f64::INFINITY))?;
                self.boolean(holds)
            }
            (Float | Double, "compare", &[a, b]) => {
                let (a, b) = (self.rank(a, integer)?, self.rank(b, integer)?);
                self.order(a, b, 0)?
            }
            (Float, "floatToIntBits" | "floatToRawIntBits", &[a])
            | (Double, "doubleToLongBits" | "doubleToRawLongBits", &[a]) => {
                self.bits_of_number(a, integer)?
            }
            (Float, "intBitsToFloat", &[a]) | (Double, "longBitsToDouble", &[a])
                if a.ty() == integer =>
            {
                self.bits(a, element.loaded())
            }
            _ => return Ok(None),
        }))
    }

    /// It gives up on a NaN, whose bits Java leaves open.
    fn bits_of_number(&mut self, a: Operand, integer: Type) -> Step<Operand> {
        if !a.ty().is_floating() || a.ty().is_wide() != integer.is_wide() {
            return Err(invalid());
        }
        self.check_that(a, Comparison::Equal, a)?;
        Ok(self.bits(a, integer))
    }

    /// An integer that is ordered as the number is, with -0.0 before 0.0.
    fn rank(&mut self, a: Operand, integer: Type) -> Step<Operand> {
        let bits = self.bits_of_number(a, integer)?;
        let sign = self.binary(Binary::ShiftRight, bits, Operand::int(-1))?;
        let flipped = self.binary(Binary::ShiftRightUnsigned, sign, Operand::int(1))?;
        self.binary(Binary::Xor, bits, flipped)
    }

    fn count_bits(&mut self, operation: Unary, a: Operand) -> Step<Operand> {
        if !a.ty().is_integer() {
            return Err(invalid());
        }
        let count = self.unary(operation, a);
        Ok(self.convert(count, Type::Int))
    }

    fn rotate(&mut self, a: Operand, by: Operand) -> Step<Operand> {
        let back = self.unary(Unary::Negate, by);
        let high = self.binary(Binary::ShiftLeft, a, by)?;
        let low = self.binary(Binary::ShiftRightUnsigned, a, back)?;
        self.binary(Binary::Or, high, low)
    }

    /// Reverses the order of groups of `width` bits, by swapping ever larger neighbours.
    fn reverse(&mut self, mut a: Operand, mut width: i32) -> Step<Operand> {
        let ty = a.ty();
        while width < if ty.is_wide() { 64 } else { 32 } {
            let mask = Operand::from_cell(ty, (u64::MAX / ((1 << width) + 1)) as i64);
            let low = self.binary(Binary::And, a, mask)?;
            let raised = self.binary(Binary::ShiftLeft, low, Operand::int(width))?;
            let high = self.binary(Binary::ShiftRightUnsigned, a, Operand::int(width))?;
            let lowered = self.binary(Binary::And, high, mask)?;
            a = self.binary(Binary::Or, raised, lowered)?;
            width *= 2;
        }
        Ok(a)
    }

    fn unsigned(&mut self, a: Operand) -> Step<Operand> {
        let wide = self.convert(a, Type::Long);
        self.binary(Binary::And, wide, Operand::long(u32::MAX.into()))
    }

    fn divide_unsigned(&mut self, operation: Binary, a: Operand, b: Operand) -> Step<Operand> {
        if b == Operand::int(1) {
            return self.binary(operation, a, b);
        }
        let (a, b) = (self.unsigned(a)?, self.unsigned(b)?);
        let wide = self.binary(operation, a, b)?;
        Ok(self.convert(wide, Type::Int))
    }

    fn math(&mut self, name: &str, is_strict: bool, numbers: &[Operand]) -> Known<Operand> {
        let Some(ty) = numbers.first().map(|first| first.ty()) else {
            return Ok(None);
        };
        Ok(Some(match (name, numbers) {
            ("abs", &[a]) => self.unary(Unary::Abs, a),
            ("min", &[a, b]) => self.binary(Binary::Min, a, b)?,
            ("max", &[a, b]) => self.binary(Binary::Max, a, b)?,
            _ if ty.is_floating() => return self.floating_math(name, is_strict, numbers),
            _ => return self.integer_math(name, numbers),
        }))
    }

    fn floating_math(
        &mut self,
        name: &str,
        is_strict: bool,
        numbers: &[Operand],
    ) -> Known<Operand> {
        let ty = numbers[0].ty();
        let constant = |value| Operand::floating(ty, value);
        let integer = if ty.is_wide() { Type::Long } else { Type::Int };

        Ok(Some(match (name, numbers) {
            ("sqrt", &[a]) => self.unary(Unary::Sqrt, a),
            ("floor", &[a]) => self.unary(Unary::Floor, a),
            ("ceil", &[a]) => self.unary(Unary::Ceil, a),
            ("rint", &[a]) => self.unary(Unary::Rint, a),
            // Every JVM squares by one multiplication.
            ("pow", &[a, two]) if two == constant(2.0) => self.binary(Binary::Multiply, a, a)?,
            ("toRadians", &[a]) => {
                self.binary(Binary::Multiply, a, constant(0.017453292519943295))?
            }
            ("toDegrees", &[a]) => self.binary(Binary::Multiply, a, constant(57.29577951308232))?,
            ("round", &[a]) => {
                let below = self.unary(Unary::Floor, a);
                let above = self.binary(Binary::Add, below, constant(1.0))?;
                let fraction = self.binary(Binary::Subtract, a, below)?;
                let goes_up = self.compare(Comparison::GreaterOrEqual, fraction, constant(0.5))?;
                let nearest = self.select(goes_up, above, below);
                self.convert(nearest, integer)
            }
            ("signum", &[a]) => {
                let is_positive = self.compare(Comparison::Greater, a, constant(0.0))?;
                let is_negative = self.compare(Comparison::Less, a, constant(0.0))?;
                let otherwise = self.select(is_negative, constant(-1.0), a);
                self.select(is_positive, constant(1.0), otherwise)
            }
            ("copySign", &[a, sign]) => {
                let bits = self.bits_of_number(sign, integer)?;
                let is_negative =
                    self.compare(Comparison::Less, bits, Operand::constant(integer, 0))?;
                let size = self.unary(Unary::Abs, a);
                let negated = self.unary(Unary::Negate, size);
                self.select(is_negative, negated, size)
            }
            _ => {
                let found = HOST_FUNCTIONS.iter().position(|one| {
                    one.name == name && one.is_strict == is_strict && one.arguments == numbers.len()
                });
                let are_doubles = numbers.iter().all(|one| one.ty() == Type::Double);
                let (Some(function), true) = (found, are_doubles) else {
                    return Ok(None);
                };
                let call = Expression::Host(function, numbers[0], numbers[numbers.len() - 1]);
                self.emit(call, Type::Double)
            }
        }))
    }

    fn integer_math(&mut self, name: &str, numbers: &[Operand]) -> Known<Operand> {
        let ty = numbers[0].ty();
        let exact = match name {
            "addExact" => Some(Binary::Add),
            "subtractExact" => Some(Binary::Subtract),
            "multiplyExact" => Some(Binary::Multiply),
            _ => None,
        };

        Ok(Some(match (name, numbers, exact) {
            ("toIntExact", &[a], _) => self.exact_int(a)?,
            (_, &[a, b], Some(operation)) if ty == Type::Int => {
                let [a, b] = [a, b].map(|one| self.convert(one, Type::Long));
                let wide = self.binary(operation, a, b)?;
                self.exact_int(wide)?
            }
            ("floorDiv" | "floorMod", &[a, b], _) => {
                let divisor = self.convert(b, ty);
                let quotient = self.floor_divide(a, divisor)?;
                if name == "floorDiv" {
                    return Ok(Some(quotient));
                }
                let product = self.binary(Binary::Multiply, quotient, divisor)?;
                let rest = self.binary(Binary::Subtract, a, product)?;
                self.convert(rest, b.ty())
            }
            _ => return Ok(None),
        }))
    }

    fn exact_int(&mut self, wide: Operand) -> Step<Operand> {
        let narrow = self.convert(wide, Type::Int);
        let back = self.convert(narrow, Type::Long);
        self.check_that(back, Comparison::Equal, wide)?;
        Ok(narrow)
    }

    fn floor_divide(&mut self, a: Operand, b: Operand) -> Step<Operand> {
        let zero = Operand::constant(a.ty(), 0);
        let quotient = self.binary(Binary::Divide, a, b)?;
        let product = self.binary(Binary::Multiply, quotient, b)?;
        let is_inexact = self.compare(Comparison::NotEqual, product, a)?;
        let signs = self.binary(Binary::Xor, a, b)?;
        let is_negative = self.compare(Comparison::Less, signs, zero)?;

        let was_rounded_up = self.binary(Binary::And, is_inexact, is_negative)?;
        let lower = self.binary(Binary::Subtract, quotient, Operand::constant(a.ty(), 1))?;
        Ok(self.select(was_rounded_up, lower, quotient))
    }
}

fn sign_bit(ty: Type) -> Operand {
    match ty {
        Type::Long => Operand::long(i64::MIN),
        _ => Operand::int(i32::MIN),
    }
}
