//! Writes random methods in Java, from a seed.

use fastrand::Rng;

/// In these patterns `$i`, `$l`, `$f`, `$d` and `$z` stand for an expression of that type.
const INTS: &str = "$i + $i; $i - $i; $i * $i; $i / ($i | 1); $i % ($i | 1); $i / 7; $i % -3; $i / ($i + 9); $i & $i; \
    $i ^ $i; $i << $i; $i >> $i; $i >>> $i; -$i; ~$i; (byte) $i; (short) $i; (char) $i; (int) $l; (int) $f; (int) $d; \
    $z ? $i : $i; Math.min($i, $i); Math.max($i, $i); Math.abs($i); Math.floorMod($i, $i | 1); Math.floorDiv($i, 5); \
    Math.round($f); Integer.bitCount($i); Long.numberOfLeadingZeros($l); Integer.numberOfTrailingZeros($i); \
    Integer.reverse($i); Integer.reverseBytes($i); Integer.rotateLeft($i, $i); Integer.highestOneBit($i); \
    Integer.signum($i); Long.compare($l, $l); Double.compare($d, 0.0); Integer.divideUnsigned($i, $i | 1); \
    table[$i & 7]; own[$i & 3]; own[own.length - 1]; bytes[$i & 7]; grid[$i & 1][$i & 1]; in.xs.length; \
    in.xs.length > 5 ? in.xs[Math.floorMod($i, in.xs.length)] : 0; in.s.isEmpty() ? 0 : in.s.charAt(0); clamp($i, $i)";
const LONGS: &str = "$l + $l; $l * $l; $l - $i; $l / ($l | 1); $l % ($l | 1); $l / 1000; $l << $i; $l >> $i; $l >>> $i; \
    $l | $l; -$l; (long) $i; (long) $f; (long) $d; Math.round($d); Math.max($l, $l); Math.abs($l); $z ? $l : $l; \
    Long.rotateRight($l, $i); Long.reverse($l); Long.lowestOneBit($l); Integer.toUnsignedLong($i); Math.floorMod($l, 77L)";
const FLOATS: &str = "$f + $f; $f * $f + $f; $f / $f; $f % $f; -$f; (float) $i; (float) $l; (float) $d; $z ? $f : $f; \
    Math.min($f, $f); Math.max($f, 0f); Math.abs($f); Math.signum($f); Float.intBitsToFloat($i & 0x807FFFFF)";
const DOUBLES: &str = "$d + $d; $d - $d; $d * $d + $d; $d / $d; $d % $d; -$d; (double) $i; (double) $l; (double) $f; \
    $z ? $d : $d; Math.min($d, $d); Math.max($d, -0.0); Math.abs($d); Math.sqrt(Math.abs($d)); Math.floor($d); \
    Math.ceil($d); Math.rint($d); Math.exp($d); StrictMath.log(Math.abs($d)); Math.pow($d, 2); Math.atan2($d, $d); \
    Math.sin(factor); Math.toRadians($d); Math.copySign($d, $i); in.ds[$i & 7]; reals[$i & 1]";
const CONDITIONS: &str = "$i < $i; $i == $i; $i >= $i; $l > $l; $l != $l; $f <= $f; $f > $f; $d < $d; $d >= $d; $d == $d; \
    !($d <= $d); $z && $z; $z || $z; $z ^ $z; Double.isNaN($d); Float.isFinite($f); ($i & 1) == 0; table[1] > 0";

const INT_LEAVES: &str =
    "i0; i1; i0; i1; in.i; in.b; in.c; 0; 1; 3; -1; 33; Integer.MIN_VALUE; table.length";
const LONG_LEAVES: &str = "l0; in.l; 0L; -1L; 0x123456789L; Long.MIN_VALUE";
const FLOAT_LEAVES: &str = "f0; in.f; 0.1f; -0f; 3e9f";
const DOUBLE_LEAVES: &str = "d0; d0; in.d; factor; 0.1; -0.0; 1e300";

const ASSIGNMENTS: &str = "i0 = $i; i1 += $i; i0 ^= $i; i1++; l0 = $l; l0 += $l; f0 = $f; d0 = $d; d0 += $d; \
    own[$i & 3] = $i; own[1] += $i; bytes[$i & 7] = (byte) $i; grid[$i & 1][1] = $i; reals[$i & 1] = $f; \
    own = Arrays.copyOf(own, 4 + ($i & 3)); Arrays.fill(bytes, 2, 5, (byte) $i); System.arraycopy(own, $i & 1, own, $i & 1, 3); \
    other = swapped(own, own = other)";
const BOUNDS: &str = "3; in.xs.length; in.ds.length / 4; ($i & 3); table.length / 2; own.length";

const RESULT: &str =
    "return new Out(i0, i1, l0, f0 == f0 ? f0 : 7, d0 == d0 ? d0 : 7, own, bytes, grid[1][1]);";

struct Writer {
    random: Rng,
    /// The counters of the loops around the current statement.
    counters: Vec<String>,
}

/// The class `Seeded`, with one function for each seed.
pub fn class(seeds: std::ops::Range<u64>) -> String {
    let mut methods = String::new();
    let mut lambdas = String::new();
    for seed in seeds {
        let mut writer = Writer {
            random: Rng::with_seed(seed),
            counters: Vec::new(),
        };
        let body: String = (0..5).map(|_| writer.statement(3)).collect();
        lambdas += &format!("all.add(in -> seed{seed}(in, table, factor));\n");
        methods += &format!(
            "static Object seed{seed}(In in, int[] table, double factor) {{
                int i0 = in.i, i1 = 1; long l0 = in.l; float f0 = in.f; double d0 = in.d;
                int[] own = new int[4 + in.xs.length % 3], other = {{1, 2, 3, 4}};
                byte[] bytes = new byte[8]; float[] reals = new float[2]; int[][] grid = new int[2][2 + in.xs.length];
                {body}{RESULT}
            }}\n"
        );
    }

    format!(
        "import java.util.*;
        import org.apache.spark.api.java.function.Function;
        public final class Seeded {{
            record Out(int i0, int i1, long l0, float f0, double d0, int[] own, byte[] bytes, int cell) {{}}
            static int clamp(int a, int b) {{ if (a < -9) return b; for (int k = 0; k < 4; k++) if (a + k == b) return k; return a; }}
            static int[] swapped(int[] a, int[] b) {{ return a; }}
            {methods}
            public static List<Function<In, Object>> all() {{
                int[] table = {{5, -2, 77, 0, 1 << 30, 9, -1, 3}}; double factor = Math.E;
                List<Function<In, Object>> all = new ArrayList<>();
                {lambdas}return all;
            }}
        }}"
    )
}

impl Writer {
    fn pick(&mut self, choices: &'static str) -> &'static str {
        let choices: Vec<&str> = choices.split("; ").collect();
        choices[self.random.usize(..choices.len())]
    }

    fn fill(&mut self, pattern: &str, depth: u32) -> String {
        let mut pieces = pattern.split('$');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            text += &format!("({}){}", self.expression(&piece[..1], depth), &piece[1..]);
        }
        text
    }

    fn expression(&mut self, ty: &str, depth: u32) -> String {
        let (patterns, leaves) = match ty {
            "i" => (INTS, INT_LEAVES),
            "l" => (LONGS, LONG_LEAVES),
            "f" => (FLOATS, FLOAT_LEAVES),
            "d" => (DOUBLES, DOUBLE_LEAVES),
            _ => (CONDITIONS, "in.z; i0 < i1; (in.i & 2) == 0"),
        };
        if depth > 0 && self.random.u32(..5) > 0 {
            let pattern = self.pick(patterns);
            return self.fill(pattern, depth - 1);
        }
        match self.counters.last() {
            Some(counter) if ty == "i" && self.random.bool() => counter.clone(),
            _ => self.pick(leaves).into(),
        }
    }

    fn block(&mut self, depth: u32) -> String {
        let count = self.random.usize(1..3);
        let statements: String = (0..count).map(|_| self.statement(depth - 1)).collect();
        format!("{{\n{statements}}}\n")
    }

    fn statement(&mut self, depth: u32) -> String {
        let condition = self.expression("z", 2);
        match if depth == 0 { 9 } else { self.random.u32(..12) } {
            0 => format!("if ({condition}) {}", self.block(depth)),
            1 => format!(
                "if ({condition}) {} else {}",
                self.block(depth),
                self.block(depth)
            ),
            2..=4 => {
                let counter = format!("k{}", self.counters.len());
                let bound = self.pick(BOUNDS);
                let bound = self.fill(bound, 1);
                self.counters.push(counter.clone());
                let body = self.block(depth);
                self.counters.pop();
                format!(
                    "{counter}: for (int {counter} = 0; {counter} < {bound}; {counter}++) {body}"
                )
            }
            5 => format!(
                "switch (({}) % 4) {{ case 0: {} case 1: {} break; case -1: break; default: {} }}\n",
                self.expression("i", 1),
                self.block(1),
                self.block(1),
                self.block(1)
            ),
            6 | 7 if !self.counters.is_empty() => {
                let label = &self.counters[self.random.usize(..self.counters.len())];
                let word = if self.random.bool() {
                    "break"
                } else {
                    "continue"
                };
                format!("if ({condition}) {word} {label};\n")
            }
            8 => format!("if (({condition}) && (i0 & 7) == 1) {RESULT}\n"),
            _ => {
                let pattern = self.pick(ASSIGNMENTS);
                self.fill(pattern, 2) + ";\n"
            }
        }
    }
}
