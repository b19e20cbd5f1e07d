//! Writes a sum that takes several of its terms at once, in another order than the program's.

use super::code::{Code, bare, c_type};
use crate::expression::Id;

/// So many vectors are summed side by side, since an addition takes several cycles.
const PARTS: usize = 4;

impl Code<'_> {
    /// Adds all the whole vectors of terms to the variable `sum`. Gives the variable that counts those terms.
    pub fn sum_along(&mut self, fold: Id, sum: &str, count: &str) -> String {
        let (counter, ty) = (self.graph.operand(fold, 0), self.graph.ty(fold));
        let (vectors, scalar) = (self.vector_type(ty), c_type(ty));
        let (parts, done) = (self.fresh("parts"), self.fresh("done"));
        self.lanes = Some(counter);

        self.line(format!("{vectors} {parts}[{PARTS}];"));
        self.line(format!(
            "FACC_EACH(v, {PARTS}) {parts}[v] = FACC_SPLAT({vectors}, ({scalar})-0.0);"
        ));
        self.line(format!("facc_long {done} = 0;"));
        for at_once in [PARTS, 1] {
            self.open(format!("for (; {done} + {at_once} * FACC_WIDTH <= {count}; {done} += {at_once} * FACC_WIDTH)"));
            self.open(format!("FACC_EACH(v, {at_once})"));
            self.bind_counter(counter, &format!("({done} + v * FACC_WIDTH)"));
            self.bind_partial(counter, &format!("{parts}[v]"));
            let step = self.vector(self.graph.operand(fold, 2));
            self.line(format!("{parts}[v] = {};", bare(&step)));
            self.close();
            self.close();
        }

        self.line(format!(
            "{sum} += FACC_TOTAL({scalar}, ({parts}[0] + {parts}[1]) + ({parts}[2] + {parts}[3]));"
        ));
        done
    }
}
