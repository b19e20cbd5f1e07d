//! Writes expressions for all the lanes of a vector.
//!
//! An integer of less than 32 bits is held in the low bits of 32, whose other bits may be anything.

use super::code::{Code, bare, c_type};
use super::scalar::{is_signed, relation_symbol, symbol};
use crate::expression::{Conversion, Id, Op, Relation, Type};
use crate::plan::lanes::{self, Layout};

/// The vector of this very type.
pub(super) fn exact_type(ty: Type) -> String {
    match ty {
        Type::Int(bits) => format!("int{bits}s"),
        _ => c_type(ty) + "s",
    }
}

/// The type in which a lane holds a number.
pub(super) fn held(ty: Type) -> Type {
    match ty {
        Type::Int(..32) | Type::Bool => Type::Int(32),
        _ => ty,
    }
}

fn bits_of(ty: Type) -> u8 {
    match held(ty) {
        Type::Int(bits) | Type::Float(bits) => bits,
        _ => 64,
    }
}

/// Converts each lane to a type with so many bits.
fn converted(vector: &str, from_bits: u8, to: &str, to_bits: u8) -> String {
    let how = if to_bits > from_bits {
        "FACC_WIDEN"
    } else {
        "FACC_CONVERT"
    };
    format!("{how}({to}, {})", bare(vector))
}

fn resized_mask(mask: String, from_bits: u8, to_bits: u8) -> String {
    if from_bits == to_bits {
        mask
    } else {
        converted(&mask, from_bits, &format!("int{to_bits}s"), to_bits)
    }
}

impl Code<'_> {
    pub fn vector_type(&self, ty: Type) -> String {
        match ty {
            Type::Bool => exact_type(Type::Int(self.mask_bits)),
            _ => exact_type(held(ty)),
        }
    }

    fn lane_counter(&self) -> Id {
        self.lanes.expect("vectors are written only in a kernel")
    }

    pub fn vector(&mut self, id: Id) -> String {
        if let Some(name) = self.name_of((id, true)) {
            return name;
        }
        let text = self.compute_vector(id);
        let name = self.shorten(&self.vector_type(self.graph.ty(id)), text);
        self.remember((id, true), &name);
        name
    }

    fn compute_vector(&mut self, id: Id) -> String {
        let (ty, lanes) = (self.graph.ty(id), self.lane_counter());
        let operands = self.graph.operands(id).to_vec();
        let own = self.vector_type(ty);
        if !lanes::is_vector(self.graph, id, lanes) {
            let sign = if ty == Type::Bool { "-" } else { "" };
            return format!("FACC_SPLAT({own}, {sign}{})", self.scalar(id));
        }
        if let (Op::Wrap, Type::Int(bits @ 32..)) = (self.graph.op(id), ty)
            && let Some(stride) = self.graph.stride(operands[0], lanes)
        {
            let [first, stride] = [operands[0], stride].map(|it| self.index(it));
            return format!(
                "(({own})FACC_STEPS(uint{bits}s, (uint{bits}_t){first}, (uint{bits}_t){stride}))"
            );
        }
        if lanes::is_lane_by_lane(self.graph, id) {
            return self.lane_by_lane(id);
        }

        match self.graph.op(id).clone() {
            Op::Partial(number) => self.partial_name(number),
            Op::Load(_) => self.load(id, true),
            Op::Not => format!("(~{})", self.vector(operands[0])),
            Op::And => {
                let masks: Vec<String> = operands.iter().map(|it| self.vector(*it)).collect();
                format!("({})", masks.join(" & "))
            }
            Op::Select if !lanes::is_vector(self.graph, operands[0], lanes) => {
                let condition = self.scalar(operands[0]);
                let arms = [1, 2].map(|arm| self.aside(|code| code.vector(operands[arm])));
                self.choose(&own, &condition, arms)
            }
            Op::Select => {
                let [mask, yes, no] = [0, 1, 2].map(|at| self.vector(operands[at]));
                let bits = if ty == Type::Bool {
                    self.mask_bits
                } else {
                    bits_of(ty)
                };
                let mask = self.define(
                    &format!("int{bits}s"),
                    "mask",
                    &resized_mask(mask, self.mask_bits, bits),
                );
                format!("FACC_SELECT({own}, {mask}, {}, {})", bare(&yes), bare(&no))
            }
            Op::Binary(operation) => {
                let signed = is_signed(operation) || matches!(ty, Type::Float(_));
                let [a, b] = [0, 1].map(|at| self.vector_with_sign(operands[at], signed));
                let result = format!("({a} {} {b})", symbol(operation));
                if signed {
                    result
                } else {
                    format!("(({own}){result})")
                }
            }
            Op::Compare(relation) => {
                let signed = relation != Relation::Less { signed: false };
                let [a, b] = [0, 1].map(|at| self.vector_with_sign(operands[at], signed));
                let bits = bits_of(self.graph.ty(operands[0]));
                resized_mask(
                    format!("((int{bits}s)({a} {} {b}))", relation_symbol(relation)),
                    bits,
                    self.mask_bits,
                )
            }
            Op::Negate => format!("(-{})", self.vector(operands[0])),
            Op::Magnitude => self.vector_magnitude(operands[0]),
            Op::Convert(conversion) => self.convert_vector(conversion, operands[0], ty),
            other => unreachable!(
                "{other:?} has no vector form, or is a sum that was not computed first"
            ),
        }
    }

    fn vector_with_sign(&mut self, id: Id, signed: bool) -> String {
        let (text, ty) = (self.vector(id), self.graph.ty(id));
        match ty {
            Type::Int(_) if !signed => format!("(u{}){text}", self.vector_type(ty)),
            _ => text,
        }
    }

    fn vector_magnitude(&mut self, id: Id) -> String {
        let (ty, value) = (self.graph.ty(id), self.vector(id));
        let (own, bits) = (self.vector_type(ty), bits_of(ty));
        if matches!(ty, Type::Float(_)) {
            return format!("(({own})((int{bits}s){value} & INT{bits}_MAX))");
        }
        let sign = self.define(&own, "sign", &format!("{value} >> {}", bits - 1));
        format!("(({value} ^ {sign}) - {sign})")
    }

    /// An integer with the right high bits in its lanes.
    fn extended(&mut self, id: Id, signed: bool) -> String {
        let Type::Int(bits @ ..32) = self.graph.ty(id) else {
            return self.vector(id);
        };
        let lanes = self.lane_counter();
        let is_loaded = self.graph.is_load(id) && lanes::is_vector(self.graph, id, lanes);
        if is_loaded
            && lanes::layout(
                self.graph,
                self.graph.operand(id, 0),
                self.graph.ty(id),
                lanes,
            ) != Layout::Scattered
        {
            return self.load(id, signed);
        }

        let (value, spare) = (self.vector(id), 32 - bits);
        if signed {
            format!("((int32s)((uint32s){value} << {spare}) >> {spare})")
        } else {
            format!("({value} & {})", (1 << bits) - 1)
        }
    }

    fn convert_vector(&mut self, conversion: Conversion, id: Id, to: Type) -> String {
        let from = self.graph.ty(id);
        let (target, from_bits, to_bits) = (self.vector_type(to), bits_of(from), bits_of(to));
        let value = match conversion {
            Conversion::Extend { signed } | Conversion::ToFloat { signed } => {
                match self.extended(id, signed) {
                    value if signed || held(from) != from => value,
                    value => format!("((uint{from_bits}s){value})"),
                }
            }
            _ => self.vector(id),
        };

        match conversion {
            Conversion::Reinterpret => format!("(({target}){value})"),
            Conversion::Extend { .. } | Conversion::Truncate if from_bits == to_bits => value,
            Conversion::FromFloat { signed: false } if held(to) == to => {
                format!(
                    "(({target}){})",
                    converted(&value, from_bits, &format!("u{target}"), to_bits)
                )
            }
            _ => converted(&value, from_bits, &target, to_bits),
        }
    }

    /// `signed` is how a short integer is extended.
    fn load(&mut self, id: Id, signed: bool) -> String {
        let (address, ty) = (self.graph.operand(id, 0), self.graph.ty(id));
        let how = match lanes::layout(self.graph, address, ty, self.lane_counter()) {
            Layout::Forwards => "FACC_LOAD",
            Layout::Backwards => "FACC_LOAD_BACKWARDS",
            Layout::Scattered => return self.lane_by_lane(id),
        };

        let sign = if signed { "" } else { "u" };
        let loaded = format!(
            "{how}({sign}{}, {})",
            exact_type(ty),
            bare(&self.scalar(address))
        );
        if held(ty) == ty {
            loaded
        } else {
            format!("FACC_WIDEN(int32s, {loaded})")
        }
    }

    /// Opens a loop over the lanes, in which the counter has each lane's own value. Gives the lane's number.
    pub fn open_lanes(&mut self) -> String {
        let (counter, lane) = (self.lane_counter(), self.fresh("lane"));
        let first = self.counter_name(self.graph.loop_of(counter));
        self.open(match self.is_along {
            true => format!("FACC_EACH({lane}, FACC_WIDTH)"),
            false => format!("for (int {lane} = 0; {lane} < FACC_WIDTH; {lane}++)"),
        });
        self.bind_counter(counter, &format!("({first} + {lane})"));
        lane
    }

    fn lane_by_lane(&mut self, id: Id) -> String {
        let (ty, numbers) = (self.graph.ty(id), self.fresh("numbers"));
        let (element, sign) = match ty {
            Type::Bool => (Type::Int(self.mask_bits), "-"),
            _ => (held(ty), ""),
        };

        self.line(format!("{} {numbers}[FACC_WIDTH];", c_type(element)));
        let lane = self.open_lanes();
        let value = self.scalar(id);
        self.line(format!("{numbers}[{lane}] = {sign}{value};"));
        self.close();
        match self.is_along {
            true => format!("(({}){{FACC_ALL_LANES({numbers})}})", self.vector_type(ty)),
            false => format!("FACC_LOAD({}, {numbers})", self.vector_type(ty)),
        }
    }

    pub fn store_vector(&mut self, address: Id, ty: Type, value: &str) {
        if lanes::layout(self.graph, address, ty, self.lane_counter()) == Layout::Forwards {
            let exact = exact_type(ty);
            let value = if held(ty) == ty {
                value.into()
            } else {
                converted(value, 32, &exact, 0)
            };
            let address = self.scalar(address);
            return self.line(format!(
                "FACC_STORE({exact}, {}, {});",
                bare(&address),
                bare(&value)
            ));
        }

        let value = self.define(&self.vector_type(ty), "stored", value);
        let lane = self.open_lanes();
        let address = self.scalar(address);
        self.line(format!(
            "FACC_AT({}, {}) = {value}[{lane}];",
            c_type(ty),
            bare(&address)
        ));
        self.close();
    }
}
