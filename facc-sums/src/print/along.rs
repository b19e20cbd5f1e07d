//! Writes sums that take several of their terms at once, in another order than the program's.

use super::code::{Code, bare, c_type};
use crate::expression::{Id, Type};
use crate::plan::lanes;

/// So many vectors are summed side by side, since an addition takes several cycles.
const PARTS: usize = 4;

impl Code<'_> {
    /// Adds all the whole vectors of terms to each sum's variable. Gives the variable that counts those terms.
    pub fn sum_along(&mut self, sums: &[(Id, String)], count: &str) -> String {
        let counter = self.graph.operand(sums[0].0, 0);
        let steps: Vec<Id> = sums.iter().map(|it| self.graph.operand(it.0, 2)).collect();
        let pairs = lanes::pairs(self.graph, &steps, counter);
        let (length, done) = (if pairs.is_empty() { PARTS } else { 1 }, self.fresh("done"));
        self.lanes = Some(counter);

        let mut all_parts = Vec::new();
        for (fold, _) in sums {
            let (ty, parts) = (self.graph.ty(*fold), self.fresh("parts"));
            let (vectors, scalar) = (self.vector_type(ty), c_type(ty));
            self.line(format!("{vectors} {parts}[{length}];"));
            self.line(format!(
                "FACC_EACH(v, {length}) {parts}[v] = FACC_SPLAT({vectors}, ({scalar})-0.0);"
            ));
            all_parts.push(parts);
        }

        self.line(format!("facc_long {done} = 0;"));
        for at_once in [PARTS, 1].into_iter().filter(|it| *it <= length) {
            self.open(format!("for (; {done} + {at_once} * FACC_WIDTH <= {count}; {done} += {at_once} * FACC_WIDTH)"));
            self.open(format!("FACC_EACH(v, {at_once})"));
            self.bind_counter(counter, &format!("({done} + v * FACC_WIDTH)"));
            for pair in &pairs {
                self.load_pair(*pair);
            }
            for (step, parts) in steps.iter().zip(&all_parts) {
                self.enter();
                self.bind_partial(counter, &format!("{parts}[v]"));
                let value = self.vector(*step);
                self.line(format!("{parts}[v] = {};", bare(&value)));
                self.leave();
            }
            self.close();
            self.close();
        }

        for ((fold, sum), parts) in sums.iter().zip(all_parts) {
            let total = match length {
                PARTS => format!("({parts}[0] + {parts}[1]) + ({parts}[2] + {parts}[3])"),
                _ => format!("{parts}[0]"),
            };
            self.line(format!(
                "{sum} += FACC_TOTAL({}, {total});",
                c_type(self.graph.ty(*fold))
            ));
        }
        done
    }

    /// Fetches two neighbours of 32 bits as one number of 64, and parts them again.
    fn load_pair(&mut self, pair: [Id; 2]) {
        let both = self
            .graph
            .load(0, self.graph.operand(pair[0], 0), Type::Int(64));
        let both = self.vector(both);
        let both = self.define("int64s", "pair", &both);
        for (load, shift) in pair.into_iter().zip([0, 32]) {
            let ty = self.vector_type(self.graph.ty(load));
            let half = self.define(
                &ty,
                "half",
                &format!("({ty})FACC_CONVERT(int32s, (uint64s){both} >> {shift})"),
            );
            self.remember((load, true), &half);
        }
    }
}
