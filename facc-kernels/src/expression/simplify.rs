//! Folds constants and signs, and forms multiply-adds.
//!
//! A constant factor is carried beside its value until a sum can absorb it: `a x + b y` becomes
//! `a (x + (b / a) y)`. A butterfly's first input has no factor, so none is left at its outputs.

use super::{Graph, Node, Sign, Value};

/// A constant for the even lanes, and one for the odd lanes. Either both are zero or neither is.
type Factor = [f64; 2];
const ONE: Factor = [1.0; 2];

/// What a node of the old graph is in the new one.
#[derive(Clone, Copy)]
enum Term {
    Constant(Factor),
    /// A value times a factor that has not been applied yet.
    Scaled(Factor, Value),
}

impl Term {
    fn is_zero(self) -> bool {
        matches!(self, Term::Constant([0.0, 0.0]))
    }
}

pub(super) fn simplify(old: &Graph) -> Graph {
    let mut simplifier = Simplifier {
        graph: Graph::default(),
    };
    let mut terms = Vec::new();
    for node in &old.nodes {
        terms.push(simplifier.term(node, &terms));
    }

    for (value, effect) in &old.effects {
        let value = simplifier.value(terms[*value]);
        simplifier.graph.effects.push((value, effect.clone()));
    }
    simplifier.graph.check = old.check;
    simplifier.graph
}

fn multiply(a: Factor, b: Factor) -> Factor {
    [a[0] * b[0], a[1] * b[1]]
}

fn is_sign(factor: Factor) -> bool {
    factor == ONE || factor == [-1.0; 2]
}

/// How well a factor serves outside a sum. A sign is best, and otherwise the larger factor, which rounds best.
fn merit(factor: Factor) -> impl PartialOrd {
    (
        factor == ONE,
        is_sign(factor),
        factor[0].abs(),
        factor[0] == factor[1],
    )
}

/// A constant as a factor, unless it has more than two numbers, or two of which one is zero.
fn as_factor(bits: &[u64]) -> Option<Factor> {
    match *bits {
        [all] => Some([f64::from_bits(all); 2]),
        [even, odd] => {
            let factor = [f64::from_bits(even), f64::from_bits(odd)];
            if factor.contains(&0.0) {
                None
            } else {
                Some(factor)
            }
        }
        _ => None,
    }
}

struct Simplifier {
    /// The new graph.
    graph: Graph,
}

impl Simplifier {
    /// Translates a node, given the terms of the nodes before it.
    fn term(&mut self, node: &Node, terms: &[Term]) -> Term {
        match *node {
            Node::Load(_) | Node::Parameter(_) => self.unscaled(node.clone()),
            Node::Constant(ref bits) => match as_factor(bits) {
                Some(factor) => Term::Constant(factor),
                None => self.unscaled(node.clone()),
            },
            Node::Add(a, b) => self.sum(terms[a], terms[b]),
            Node::Sub(a, b) => {
                let negated = self.signed(Sign::Minus, terms[b]);
                self.sum(terms[a], negated)
            }
            Node::Mul(a, b) => self.product(terms[a], terms[b]),
            Node::MulAdd {
                factors: [a, b],
                product_sign,
                addend,
                addend_sign,
            } => {
                let product = self.product(terms[a], terms[b]);
                let product = self.signed(product_sign, product);
                let addend = self.signed(addend_sign, terms[addend]);
                self.sum(product, addend)
            }
            Node::Swap(a) => self.swap(terms[a]),
            Node::Shuffle(a, b, ref picks) => self.shuffle(terms[a], terms[b], picks),
        }
    }

    fn unscaled(&mut self, node: Node) -> Term {
        Term::Scaled(ONE, self.graph.put(node))
    }

    fn signed(&mut self, sign: Sign, term: Term) -> Term {
        self.product(Term::Constant([sign.factor(); 2]), term)
    }

    /// Applies a term's factor, for a use that cannot absorb it.
    fn value(&mut self, term: Term) -> Value {
        match term {
            Term::Constant(factor) => self.graph.constant(&factor),
            Term::Scaled(ONE, value) => value,
            Term::Scaled(factor, value) => {
                let factor = self.graph.constant(&factor);
                self.graph.put(Node::Mul(factor, value))
            }
        }
    }

    fn factor_and_value(&mut self, term: Term) -> (Factor, Value) {
        match term {
            Term::Scaled(factor, value) => (factor, value),
            Term::Constant(_) => (ONE, self.value(term)),
        }
    }

    fn sum(&mut self, a: Term, b: Term) -> Term {
        if a.is_zero() {
            return b;
        }
        if b.is_zero() {
            return a;
        }

        let mut first = self.factor_and_value(a);
        let mut second = self.factor_and_value(b);
        if merit(second.0) > merit(first.0) {
            std::mem::swap(&mut first, &mut second);
        }
        let (outer, x) = first;
        let (inner, y) = second;

        let ratio = [inner[0] / outer[0], inner[1] / outer[1]];
        let sign = Sign::of(ratio[0]);
        if is_sign(ratio) {
            return Term::Scaled(outer, self.add_or_fuse(x, sign, y));
        }

        let magnitude = self
            .graph
            .constant(&multiply(ratio, [ratio[0].signum(); 2]));
        let fused = Node::MulAdd {
            factors: [magnitude, y],
            product_sign: sign,
            addend: x,
            addend_sign: Sign::Plus,
        };
        Term::Scaled(outer, self.graph.put(fused))
    }

    /// Computes `a + b` or `a - b`. Of two products the later is fused, so that a sum and a difference share the other.
    fn add_or_fuse(&mut self, a: Value, sign: Sign, b: Value) -> Value {
        let node = match (&self.graph.nodes[a], &self.graph.nodes[b]) {
            (&Node::Mul(x, y), other) if a > b || !matches!(other, Node::Mul(..)) => Node::MulAdd {
                factors: [x, y],
                product_sign: Sign::Plus,
                addend: b,
                addend_sign: sign,
            },
            (_, &Node::Mul(x, y)) => Node::MulAdd {
                factors: [x, y],
                product_sign: sign,
                addend: a,
                addend_sign: Sign::Plus,
            },
            _ if sign == Sign::Minus => Node::Sub(a, b),
            _ => Node::Add(a.min(b), a.max(b)),
        };
        self.graph.put(node)
    }

    fn product(&mut self, a: Term, b: Term) -> Term {
        match (a, b) {
            _ if a.is_zero() => a,
            _ if b.is_zero() => b,
            (Term::Constant(a), Term::Constant(b)) => Term::Constant(multiply(a, b)),
            (Term::Constant(a), Term::Scaled(b, value))
            | (Term::Scaled(b, value), Term::Constant(a)) => Term::Scaled(multiply(a, b), value),
            (Term::Scaled(a, x), Term::Scaled(b, y)) => {
                self.product_of_values(multiply(a, b), x, y)
            }
        }
    }

    fn product_of_values(&mut self, factor: Factor, x: Value, y: Value) -> Term {
        match (&self.graph.nodes[x], &self.graph.nodes[y]) {
            // A constant with a number for each lane absorbs the factor.
            (Node::Constant(bits), _) => {
                let mut numbers = Vec::new();
                for (lane, &bits) in bits.iter().enumerate() {
                    numbers.push(factor[lane % 2] * f64::from_bits(bits));
                }
                let merged = self.graph.constant(&numbers);
                self.unscaled(Node::Mul(merged, y))
            }
            (Node::Parameter(_), &Node::Add(p, q)) => {
                Term::Scaled(factor, self.distribute(x, p, Sign::Plus, q))
            }
            (Node::Parameter(_), &Node::Sub(p, q)) => {
                Term::Scaled(factor, self.distribute(x, p, Sign::Minus, q))
            }
            _ => Term::Scaled(factor, self.graph.put(Node::Mul(x, y))),
        }
    }

    /// Computes `gain p ± gain q`. A gain on a butterfly's sum and difference then costs one product, not two, provided
    /// that both make the two products in the same order.
    fn distribute(&mut self, gain: Value, p: Value, sign: Sign, q: Value) -> Value {
        let earlier = self.graph.put(Node::Mul(gain, p.min(q)));
        let later = self.graph.put(Node::Mul(gain, p.max(q)));
        if p < q {
            self.add_or_fuse(earlier, sign, later)
        } else {
            self.add_or_fuse(later, sign, earlier)
        }
    }

    fn swap(&mut self, term: Term) -> Term {
        match term {
            Term::Constant([even, odd]) => Term::Constant([odd, even]),
            Term::Scaled([even, odd], value) => match self.graph.nodes[value] {
                Node::Swap(inner) => Term::Scaled([odd, even], inner),
                _ => Term::Scaled([odd, even], self.graph.put(Node::Swap(value))),
            },
        }
    }

    fn shuffle(&mut self, a: Term, b: Term, picks: &[usize]) -> Term {
        let a = self.value(a);
        let b = self.value(b);

        let is_identity = picks.iter().copied().eq(0..picks.len());
        if is_identity {
            Term::Scaled(ONE, a)
        } else {
            self.unscaled(Node::Shuffle(a, b, picks.to_vec()))
        }
    }
}
