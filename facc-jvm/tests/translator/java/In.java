import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A record with a field of each kind. */
public final class In {
    private static final long[] EDGES = {0, 1, -1, 2, 31, 32, 64, 255, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE};
    private static final double[] REAL_EDGES = {
        0.0, -0.0, 0.5, -0.5, 2.5, 0.49999999999999994, 3e9, -3e9, 1e19, 1e300, 4.9e-324, 1 / 0.0, -1 / 0.0, 0 / 0.0,
    };

    enum Colour { RED, GREEN, BLUE }

    int i;
    long l;
    float f;
    double d;
    byte b;
    char c;
    boolean z;
    int[] xs;
    double[] ds;
    double[][] rows;
    String s;
    String t;
    Integer boxed;
    Colour colour;

    private static long integer(Random random) {
        int kind = random.nextInt(4);
        return kind == 0 ? EDGES[random.nextInt(EDGES.length)] : kind == 1 ? random.nextLong() : random.nextInt(41) - 20;
    }

    private static double real(Random random) {
        return random.nextInt(6) == 0 ? REAL_EDGES[random.nextInt(REAL_EDGES.length)] : 10 * random.nextGaussian();
    }

    /** The first half have arrays of one length. */
    public static List<Object> records() {
        Random random = new Random(1);
        List<Object> records = new ArrayList<>();
        for (int index = 0; index < 600; index++) {
            boolean isEven = index < 300;
            In in = new In();
            in.i = (int) integer(random);
            in.l = integer(random);
            in.f = (float) real(random);
            in.d = real(random);
            in.b = (byte) integer(random);
            in.c = (char) integer(random);
            in.z = random.nextBoolean();
            in.xs = random.ints(isEven ? 9 : random.nextInt(20), -9, 30).toArray();
            in.ds = random.doubles(isEven ? 11 : 8 + random.nextInt(12), -5, 5).toArray();
            in.rows = new double[isEven ? 3 : random.nextInt(5)][];
            for (int row = 0; row < in.rows.length; row++) {
                in.rows[row] = random.doubles(isEven ? 4 : random.nextInt(6)).toArray();
            }
            in.s = Long.toString(random.nextLong() >>> 4 | 1L << 59, 4).substring(isEven ? 20 : 15 + random.nextInt(16));
            in.t = Integer.toString(isEven ? 64 + random.nextInt(64) : random.nextInt(1 << random.nextInt(30)), 4);
            in.boxed = index % 97 == 50 ? null : random.nextInt(500);
            in.colour = Colour.values()[random.nextInt(3)];
            records.add(index % 199 == 70 ? null : in);
        }
        return records;
    }
}
