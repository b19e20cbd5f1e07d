import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.apache.commons.math3.transform.DftNormalization;
import org.apache.commons.math3.transform.FastFourierTransformer;
import org.apache.commons.math3.transform.TransformType;
import org.jtransforms.fft.DoubleFFT_1D;

/** Compares and times three FFTs. A second class loader has the same classes, which the agent leaves as they are. */
public final class Ffts {
    private static final String[] NAMES = {"commons-math3", "textbook", "JTransforms"};

    private Ffts() {}

    /** Each takes two rows of n numbers, or for JTransforms one of 2n. */
    public static Consumer<double[][]> make(String name, int n) {
        if (name.equals("commons-math3")) {
            return rows -> FastFourierTransformer.transformInPlace(rows, DftNormalization.STANDARD, TransformType.FORWARD);
        }
        if (name.equals("JTransforms")) {
            DoubleFFT_1D plan = new DoubleFFT_1D(n);
            return rows -> plan.complexForward(rows[0]);
        }

        Textbook plan = new Textbook(n);
        if (name.equals("edited")) {
            plan.cos[5] += 1e-6;
        }
        plan.verbose = name.equals("verbose");
        return rows -> plan.forward(rows[0], rows[1]);
    }

    @SuppressWarnings("unchecked")
    private static Consumer<double[][]> original(ClassLoader loader, String name, int n) throws Exception {
        return (Consumer<double[][]>) loader.loadClass("Ffts").getMethod("make", String.class, int.class).invoke(null, name, n);
    }

    private static double[][] noise(String name, int n) {
        Random random = new Random(n);
        boolean isInterleaved = name.equals("JTransforms");
        double[][] rows = new double[isInterleaved ? 1 : 2][];
        for (int row = 0; row < rows.length; row++) {
            rows[row] = random.doubles(isInterleaved ? 2 * n : n, -1, 1).toArray();
        }
        return rows;
    }

    @SuppressWarnings("unchecked")
    private static long accelerated() throws Exception {
        Map<String, long[]> counts = (Map<String, long[]>) Class.forName("facc.Agent").getMethod("counts").invoke(null);
        return counts.values().stream().mapToLong(calls -> calls[0]).sum();
    }

    private static String outcome(Consumer<double[][]> transform, double[][] rows) {
        try {
            transform.accept(rows);
            return "returns";
        } catch (RuntimeException thrown) {
            return thrown + " at " + thrown.getStackTrace()[0].getLineNumber();
        }
    }

    /** A call that is not accelerated must give the original's very bits. */
    private static void compare(ClassLoader loader, String name, int n, Consumer<double[][]> spoil, boolean isTaken) throws Exception {
        double[][] expected = noise(name, n);
        double[][] actual = noise(name, n);
        spoil.accept(expected);
        spoil.accept(actual);
        String wanted = outcome(original(loader, name, n), expected);
        long before = accelerated();
        String got = outcome(make(name, n), actual);

        boolean agrees = got.equals(wanted) && accelerated() > before == isTaken;
        for (int row = 0; row < actual.length; row++) {
            for (int at = 0; actual[row] != null && at < actual[row].length; at++) {
                double a = actual[row][at];
                agrees &= isTaken ? Math.abs(a - expected[row][at]) < 1e-10 * Math.sqrt(n) : Double.compare(a, expected[row][at]) == 0;
            }
        }
        if (!agrees) {
            throw new AssertionError(name + " at " + n + ": " + got + ", and the original " + wanted + "; taken " + (accelerated() - before));
        }
    }

    private static void check(ClassLoader loader) throws Exception {
        for (String name : NAMES) {
            // A call that initialises a class runs the original.
            make(name, 256).accept(noise(name, 256));
            for (int n : new int[] {8, 128, 1024, 2048}) {
                compare(loader, name, n, rows -> {}, n > 8);
            }
            compare(loader, name, 1024, rows -> rows[0][7] = Double.NaN, false);
            compare(loader, name, 1024, rows -> rows[0] = new double[700], false);
            compare(loader, name, 1024, rows -> rows[0] = null, false);
        }
        compare(loader, "commons-math3", 1 << 15, rows -> {}, true);
        compare(loader, "commons-math3", 1000, rows -> {}, false);
        compare(loader, "JTransforms", 1000, rows -> {}, false);
        compare(loader, "textbook", 1024, rows -> rows[1] = rows[0], false);
        compare(loader, "edited", 1024, rows -> {}, false);
        compare(loader, "verbose", 1024, rows -> {}, false);
    }

    /** CPU nanoseconds for a call, with the copy of its input. */
    private static double time(Consumer<double[][]> transform, double[][] input, double[][] rows, int calls) {
        long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        for (int call = 0; call < calls; call++) {
            for (int row = 0; row < rows.length; row++) {
                System.arraycopy(input[row], 0, rows[row], 0, rows[row].length);
            }
            transform.accept(rows);
        }
        return (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start) / (double) calls;
    }

    private static void measure(ClassLoader loader, String name, int n) throws Exception {
        List<Consumer<double[][]>> versions = List.of(original(loader, name, n), make(name, n), rows -> {});
        double[] least = {1e18, 1e18, 1e18};
        for (int round = 0; round < 40; round++) {
            for (int version = 0; version < least.length; version++) {
                least[version] = Math.min(least[version], time(versions.get(version), noise(name, n), noise(name, n), (1 << 20) / n));
            }
        }
        System.out.println("time " + name + "-" + n + " " + (least[0] - least[2]) + " " + (least[1] - least[2]));
    }

    /** With an argument it also times them. */
    public static void main(String[] arguments) throws Exception {
        List<URL> jars = new ArrayList<>();
        for (String jar : System.getProperty("java.class.path").split(":")) {
            jars.add(Path.of(jar).toUri().toURL());
        }
        ClassLoader loader = new URLClassLoader(jars.toArray(new URL[0]), ClassLoader.getPlatformClassLoader());

        check(loader);
        for (int index = 0; arguments.length > 0 && index < NAMES.length; index++) {
            for (int n : new int[] {16, 128, 1024}) {
                measure(loader, NAMES[index], n);
            }
        }
        System.exit(0);
    }
}
