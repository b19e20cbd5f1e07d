import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.spark.api.java.function.Function;

/** The comment on each function says what must become of it: the share of records that it takes, or why it is kept. */
public final class Cases {
    private static final short[] TABLE = {3, -1, 4, -1, 5};
    private static int calls;
    private static volatile int flag;

    private Cases() {}

    record Pair(Object first, Object second) {}

    static class Shape {
        double area(double side) { return side; }
    }

    static final class Square extends Shape {
        @Override double area(double side) { return side * side; }
    }

    static final class Tally {
        int count;
        float sum;
        char last;

        void add(int number) { count++; sum += number; last = (char) number; }
    }

    static final class Late {
        static { calls = 7; }
        static int twice(int number) { return 2 * number; }
    }

    static int distance(String a, String b) {
        if (a.length() < b.length()) {
            String longer = b;
            b = a;
            a = longer;
        }
        int[][] costs = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                costs[i][j] = i == 0 || j == 0 ? i + j : Math.min(
                    costs[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1), Math.min(costs[i - 1][j], costs[i][j - 1]) + 1);
            }
        }
        return costs[a.length()][b.length()];
    }

    static int[] sorted(int[] numbers) {
        int[] copy = numbers.clone();
        for (int next = 1; next < copy.length; next++) {
            int number = copy[next];
            int at = next;
            while (at > 0 && copy[at - 1] > number) {
                at--;
            }
            System.arraycopy(copy, at, copy, at + 1, next - at);
            copy[at] = number;
        }
        return copy;
    }

    static int gcd(int a, int b) {
        return b == 0 ? a : gcd(b, a % b);
    }

    static Pair[] pairs(In in) {
        Pair[] pairs = new Pair[in.rows.length + 1];
        for (int row = 0; row < in.rows.length; row++) {
            pairs[row] = new Pair(in.rows[row], Arrays.copyOf(in.rows[row], 2));
        }
        return pairs;
    }

    static double[] longest(double[][] rows) {
        double[] best = null;
        for (double[] row : rows) {
            best = best == null || row.length > best.length ? row : best;
        }
        return best;
    }

    public static List<Function<In, Object>> all() {
        Shape square = new Square();
        Shape plain = new Shape();
        int[] empty = null;
        In shared = (In) In.records().get(3);
        List<Function<In, Object>> all = new ArrayList<>();

        all.add(in -> distance(in.s, in.t)); // takes 95%
        all.add(in -> sorted(in.xs)); // takes 95%
        all.add(in -> new Pair(pairs(in), in)); // takes 95%
        all.add(in -> new Pair(longest(in.rows), longest(shared.rows))); // takes 95%
        all.add(in -> in.z ? in.ds : Arrays.copyOfRange(in.ds, 2, 30)); // takes 95%
        all.add(in -> { Tally tally = new Tally(); for (int x : in.xs) tally.add(x - in.boxed); return tally; }); // takes 95%
        all.add(in -> { long[][] grid = new long[in.xs.length][2]; for (long[] row : grid) row[1] = in.l; return grid; }); // takes 95%
        all.add(in -> switch (in.colour) { case RED -> "red"; case GREEN -> in.s; default -> null; }); // takes 95%
        all.add(in -> { IntUnaryOperator look = at -> TABLE[at]; return look.applyAsInt(in.xs.length % 6); }); // takes 80%
        all.add(in -> { try { return in.xs[in.b] / in.i; } catch (RuntimeException caught) { return -1; } }); // takes 20%
        all.add(in -> empty == null ? plain.area(in.d) : empty[0]); // takes 90%
        all.add(in -> in.i == 3 ? Late.twice(in.i) : in.i); // takes 90%

        // These are translated, but must leave every record to the JVM.
        all.add(in -> square.area(in.d)); // takes 0%
        all.add(in -> { int[] one = {in.i}; return new Pair(one, one); }); // takes 0%
        all.add(in -> Double.longBitsToDouble(0x7FF0_0000_0000_0001L | in.l)); // takes 0%

        all.add(in -> calls += in.i); // kept: it writes to `Cases.calls`
        all.add(in -> in.xs[0] = 1); // kept: it writes to an array that it did not make
        all.add(in -> (in.z ? in.xs : new int[1])[0] = 1); // kept: it writes to an array that it did not make
        all.add(in -> in.i++); // kept: of an object that it did not make
        all.add(in -> in.i + flag); // kept: volatile
        all.add(in -> { synchronized (in) { return in.i; } }); // kept: it takes a lock
        all.add(in -> Math.random()); // kept: java.lang.Math.random
        all.add(in -> in.s + in.i); // kept: it joins strings
        all.add(in -> in.xs == shared.xs); // kept: it compares two references
        all.add(in -> new Tally().hashCode()); // kept: hashCode
        all.add(in -> gcd(in.i, 6)); // kept: recursive
        all.add(in -> { Tally one = new Tally(); return new Pair(one, one); }); // kept: may be one
        all.add(in -> { Tally a = new Tally(); Tally b = in.z ? a : new Tally(); a.count = 1; return b.count; }); // kept: chosen among several
        all.add(in -> { Pair list = null; for (int x : in.xs) list = new Pair(x, list); return list; }); // kept: ever larger objects
        return all;
    }
}
