//! Complex arithmetic on a graph. It is written plainly, and `simplify` takes out what is not needed.

use super::{Graph, Node, Value};

/// A vector of complex numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Complex {
    /// The real parts, and the imaginary parts.
    Split(Value, Value),
    /// The parts take turns in one vector.
    Packed(Value),
}

impl Complex {
    pub fn parts(self) -> Vec<Value> {
        match self {
            Complex::Split(re, im) => vec![re, im],
            Complex::Packed(both) => vec![both],
        }
    }
}

impl Graph {
    fn each(&mut self, a: Complex, b: Complex, node: fn(Value, Value) -> Node) -> Complex {
        match (a, b) {
            (Complex::Split(a, b), Complex::Split(c, d)) => {
                Complex::Split(self.put(node(a, c)), self.put(node(b, d)))
            }
            (Complex::Packed(a), Complex::Packed(b)) => Complex::Packed(self.put(node(a, b))),
            _ => unreachable!("a codelet computes in one form"),
        }
    }

    pub fn add(&mut self, a: Complex, b: Complex) -> Complex {
        self.each(a, b, Node::Add)
    }

    pub fn sub(&mut self, a: Complex, b: Complex) -> Complex {
        self.each(a, b, Node::Sub)
    }

    /// Each part times its own gain.
    pub fn weigh(&mut self, x: Complex, gains: Complex) -> Complex {
        self.each(gains, x, Node::Mul)
    }

    /// Times real numbers.
    pub fn stretch(&mut self, x: Complex, by: Value) -> Complex {
        self.weigh(
            x,
            if let Complex::Packed(_) = x {
                Complex::Packed(by)
            } else {
                Complex::Split(by, by)
            },
        )
    }

    pub fn scale(&mut self, x: Complex, by: f64) -> Complex {
        let by = self.constant(&[by]);
        self.stretch(x, by)
    }

    pub fn conjugate(&mut self, x: Complex) -> Complex {
        let signs = match x {
            Complex::Split(..) => Complex::Split(self.constant(&[1.0]), self.constant(&[-1.0])),
            Complex::Packed(_) => Complex::Packed(self.constant(&[1.0, -1.0])),
        };
        self.weigh(x, signs)
    }

    pub fn swap(&mut self, x: Complex) -> Complex {
        match x {
            Complex::Split(re, im) => Complex::Split(im, re),
            Complex::Packed(both) => Complex::Packed(self.put(Node::Swap(both))),
        }
    }

    pub fn times_i(&mut self, x: Complex) -> Complex {
        let conjugate = self.conjugate(x);
        self.swap(conjugate)
    }

    /// Times `re + i im`. For packed numbers each factor is in both lanes of its pair.
    pub fn times(&mut self, x: Complex, re: Value, im: Value) -> Complex {
        let turned = self.times_i(x);
        let (along, across) = (self.stretch(x, re), self.stretch(turned, im));
        self.add(along, across)
    }

    pub fn times_constant(&mut self, x: Complex, (re, im): (f64, f64)) -> Complex {
        let (re, im) = (self.constant(&[re]), self.constant(&[im]));
        self.times(x, re, im)
    }
}
