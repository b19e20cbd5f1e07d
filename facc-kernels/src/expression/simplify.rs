//! Folds constants and signs, and forms multiply-adds.
//!
//! A constant factor is carried beside its value until a sum can absorb it: `a x + b y` becomes
//! `a (x + (b / a) y)`. A butterfly's first input has no factor, so none is left at its outputs.

use super::{Graph, Node, Value};

/// For even lanes and odd lanes. Either both are zero or neither is.
type Factor = [f64; 2];
const ONE: Factor = [1.0; 2];

#[derive(Clone, Copy)]
enum Term {
    Constant(Factor),
    Scaled(Factor, Value),
}

fn product(a: Factor, b: Factor) -> Factor {
    [a[0] * b[0], a[1] * b[1]]
}

fn is_sign(factor: Factor) -> bool {
    factor == ONE || factor == [-1.0; 2]
}

struct Simplifier(Graph);

impl Simplifier {
    fn value(&mut self, term: Term) -> Value {
        match term {
            Term::Constant(factor) => self.0.constant(&factor),
            Term::Scaled(ONE, value) => value,
            Term::Scaled(factor, value) => {
                let factor = self.0.constant(&factor);
                self.0.put(Node::Mul(factor, value))
            }
        }
    }

    fn scaled(&mut self, term: Term) -> (Factor, Value) {
        match term {
            Term::Scaled(factor, value) => (factor, value),
            constant => (ONE, self.value(constant)),
        }
    }

    /// `a + b` or `a - b`. Of two products the later is fused, so that a sum and a difference share the other.
    fn combine(&mut self, a: Value, b: Value, minus: bool) -> Value {
        let node = match (&self.0.nodes[a], &self.0.nodes[b]) {
            (Node::Mul(x, y), other) if a > b || !matches!(other, Node::Mul(..)) => {
                Node::MulAdd([*x, *y, b], [false, minus])
            }
            (_, Node::Mul(x, y)) => Node::MulAdd([*x, *y, a], [minus, false]),
            _ if minus => Node::Sub(a, b),
            _ => Node::Add(a.min(b), a.max(b)),
        };
        self.0.put(node)
    }

    fn sum(&mut self, a: Term, b: Term) -> Term {
        match (a, b) {
            (Term::Constant([0.0, 0.0]), other) | (other, Term::Constant([0.0, 0.0])) => {
                return other;
            }
            _ => {}
        }
        // The factor that stays outside is a sign if there is one, and otherwise the larger, which rounds best.
        let rank = |factor: Factor| {
            (
                factor == ONE,
                is_sign(factor),
                factor[0].abs(),
                factor[0] == factor[1],
            )
        };
        let (a, b) = (self.scaled(a), self.scaled(b));
        let ((outer, a), (other, b)) = if rank(b.0) > rank(a.0) {
            (b, a)
        } else {
            (a, b)
        };
        let ratio = [other[0] / outer[0], other[1] / outer[1]];
        if is_sign(ratio) {
            return Term::Scaled(outer, self.combine(a, b, ratio[0] < 0.0));
        }
        let negative = ratio[0] < 0.0;
        let factor = self.0.constant(&product(ratio, [ratio[0].signum(); 2]));
        Term::Scaled(
            outer,
            self.0.put(Node::MulAdd([factor, b, a], [negative, false])),
        )
    }

    fn product(&mut self, a: Term, b: Term) -> Term {
        match (a, b) {
            (zero @ Term::Constant([0.0, 0.0]), _) | (_, zero @ Term::Constant([0.0, 0.0])) => zero,
            (Term::Constant(a), Term::Constant(b)) => Term::Constant(product(a, b)),
            (Term::Constant(a), Term::Scaled(b, value))
            | (Term::Scaled(b, value), Term::Constant(a)) => Term::Scaled(product(a, b), value),
            (Term::Scaled(a, x), Term::Scaled(b, y)) => {
                let factor = product(a, b);
                match (self.0.nodes[x].clone(), self.0.nodes[y].clone()) {
                    (Node::Constant(bits), _) => {
                        let lane = |(i, bits): (usize, &u64)| factor[i % 2] * f64::from_bits(*bits);
                        let merged = self
                            .0
                            .constant(&bits.iter().enumerate().map(lane).collect::<Vec<_>>());
                        Term::Scaled(ONE, self.0.put(Node::Mul(merged, y)))
                    }
                    // A gain on a butterfly's sum and difference costs one product, not two.
                    (Node::Parameter(_), ref last @ (Node::Add(p, q) | Node::Sub(p, q))) => {
                        let [first, second] =
                            [p.min(q), p.max(q)].map(|part| self.0.put(Node::Mul(x, part)));
                        let (p, q) = if p < q {
                            (first, second)
                        } else {
                            (second, first)
                        };
                        Term::Scaled(factor, self.combine(p, q, matches!(last, Node::Sub(..))))
                    }
                    _ => Term::Scaled(factor, self.0.put(Node::Mul(x, y))),
                }
            }
        }
    }

    fn term(&mut self, node: &Node, terms: &[Term]) -> Term {
        let signed = |this: &mut Simplifier, term: Term, negated: bool| {
            this.product(Term::Constant([if negated { -1.0 } else { 1.0 }; 2]), term)
        };
        match *node {
            Node::Constant(ref bits)
                if bits.len() == 1 || bits.len() == 2 && bits.iter().all(|bits| bits << 1 != 0) =>
            {
                Term::Constant([bits[0], bits[bits.len() - 1]].map(f64::from_bits))
            }
            Node::Load(_) | Node::Parameter(_) | Node::Constant(_) => {
                Term::Scaled(ONE, self.0.put(node.clone()))
            }
            Node::Add(a, b) | Node::Sub(a, b) => {
                let b = signed(self, terms[b], matches!(node, Node::Sub(..)));
                self.sum(terms[a], b)
            }
            Node::Mul(a, b) => self.product(terms[a], terms[b]),
            Node::MulAdd([a, b, c], negated) => {
                let product = self.product(terms[a], terms[b]);
                let (product, addend) = (
                    signed(self, product, negated[0]),
                    signed(self, terms[c], negated[1]),
                );
                self.sum(product, addend)
            }
            Node::Swap(a) => match terms[a] {
                Term::Constant([even, odd]) => Term::Constant([odd, even]),
                Term::Scaled([even, odd], value) => match self.0.nodes[value] {
                    Node::Swap(inner) => Term::Scaled([odd, even], inner),
                    _ => Term::Scaled([odd, even], self.0.put(Node::Swap(value))),
                },
            },
            Node::Shuffle(a, b, ref picks) => {
                let (a, b) = (self.value(terms[a]), self.value(terms[b]));
                let is_same = picks.iter().enumerate().all(|(lane, pick)| lane == *pick);
                Term::Scaled(
                    ONE,
                    if is_same {
                        a
                    } else {
                        self.0.put(Node::Shuffle(a, b, picks.clone()))
                    },
                )
            }
        }
    }
}

pub(super) fn simplify(graph: &Graph) -> Graph {
    let (mut simplifier, mut terms) = (Simplifier(Graph::default()), Vec::new());
    for node in &graph.nodes {
        terms.push(simplifier.term(node, &terms));
    }
    let effects = graph
        .effects
        .iter()
        .map(|(value, effect)| (simplifier.value(terms[*value]), effect.clone()));
    simplifier.0.effects = effects.collect();
    simplifier.0.check = graph.check;
    simplifier.0
}
