//! Complex arithmetic on a graph. It is written plainly, and `simplify` takes out what is not needed.

use super::{Graph, Node, Value};

/// A vector of complex numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Complex {
    /// One vector of real parts, and one of imaginary parts.
    Split(Value, Value),
    /// One vector in which real and imaginary parts alternate.
    Packed(Value),
}

impl Complex {
    /// The one or two vectors that hold the numbers.
    pub fn parts(self) -> Vec<Value> {
        match self {
            Complex::Split(re, im) => vec![re, im],
            Complex::Packed(both) => vec![both],
        }
    }
}

impl Graph {
    /// Applies a real operation to the real parts, and to the imaginary parts.
    fn part_by_part(
        &mut self,
        a: Complex,
        b: Complex,
        operation: fn(Value, Value) -> Node,
    ) -> Complex {
        match (a, b) {
            (Complex::Split(a_re, a_im), Complex::Split(b_re, b_im)) => {
                let re = self.put(operation(a_re, b_re));
                let im = self.put(operation(a_im, b_im));
                Complex::Split(re, im)
            }
            (Complex::Packed(a), Complex::Packed(b)) => Complex::Packed(self.put(operation(a, b))),
            _ => unreachable!("a codelet computes in one form"),
        }
    }

    pub fn add(&mut self, a: Complex, b: Complex) -> Complex {
        self.part_by_part(a, b, Node::Add)
    }

    pub fn sub(&mut self, a: Complex, b: Complex) -> Complex {
        self.part_by_part(a, b, Node::Sub)
    }

    pub fn sum_and_difference(&mut self, a: Complex, b: Complex) -> [Complex; 2] {
        [self.add(a, b), self.sub(a, b)]
    }

    /// Multiplies the real part and the imaginary part each by a gain of its own.
    pub fn weigh(&mut self, x: Complex, gains: Complex) -> Complex {
        self.part_by_part(gains, x, Node::Mul)
    }

    fn times_real(&mut self, x: Complex, factor: Value) -> Complex {
        let gains = match x {
            Complex::Split(..) => Complex::Split(factor, factor),
            Complex::Packed(_) => Complex::Packed(factor),
        };
        self.weigh(x, gains)
    }

    pub fn scale(&mut self, x: Complex, factor: f64) -> Complex {
        let factor = self.constant(&[factor]);
        self.times_real(x, factor)
    }

    pub fn conjugate(&mut self, x: Complex) -> Complex {
        let signs = match x {
            Complex::Split(..) => Complex::Split(self.constant(&[1.0]), self.constant(&[-1.0])),
            Complex::Packed(_) => Complex::Packed(self.constant(&[1.0, -1.0])),
        };
        self.weigh(x, signs)
    }

    /// Multiplying by `i` conjugates a number, and exchanges its parts.
    pub fn times_i(&mut self, x: Complex) -> Complex {
        match self.conjugate(x) {
            Complex::Split(re, im) => Complex::Split(im, re),
            Complex::Packed(both) => Complex::Packed(self.put(Node::Swap(both))),
        }
    }

    /// Multiplies by `re + i im`. For packed numbers, each factor must be in both lanes of its pair.
    pub fn times(&mut self, x: Complex, re: Value, im: Value) -> Complex {
        let x_times_i = self.times_i(x);
        let first = self.times_real(x, re);
        let second = self.times_real(x_times_i, im);
        self.add(first, second)
    }

    /// As `times` for packed numbers, with an imaginary part that is already negated in the first lane of each pair.
    pub fn times_signed(&mut self, x: Value, re: Value, signed_im: Value) -> Complex {
        let swapped = self.put(Node::Swap(x));
        let first = self.times_real(Complex::Packed(x), re);
        let second = self.times_real(Complex::Packed(swapped), signed_im);
        self.add(first, second)
    }

    pub fn times_constant(&mut self, x: Complex, (re, im): (f64, f64)) -> Complex {
        let re = self.constant(&[re]);
        let im = self.constant(&[im]);
        self.times(x, re, im)
    }
}
