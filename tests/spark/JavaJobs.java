import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.commons.math3.transform.DftNormalization;
import org.apache.commons.math3.transform.FastFourierTransformer;
import org.apache.commons.math3.transform.TransformType;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.broadcast.Broadcast;
import scala.Tuple2;

/** Jobs through Spark's interface for Java. Each is compared with a plain loop on the driver. */
public final class JavaJobs {
    private JavaJobs() {}

    record Nearest(int centre, double distance) implements Serializable {}

    static Nearest nearest(double[] point, double[][] centres) {
        int best = -1;
        double least = Double.POSITIVE_INFINITY;
        for (int centre = 0; centre < centres.length; centre++) {
            double distance = 0;
            for (int i = 0; i < point.length; i++) {
                distance += Math.pow(point[i] - centres[centre][i], 2);
            }
            if (distance < least) {
                least = distance;
                best = centre;
            }
        }
        return new Nearest(best, Math.sqrt(least));
    }

    static final class IsNear implements Function<double[], Boolean> {
        private static final long serialVersionUID = 1;
        private final double[][] centres;

        IsNear(double[][] centres) {
            this.centres = centres;
        }

        @Override
        public Boolean call(double[] point) {
            return nearest(point, centres).distance() < 1.5;
        }
    }

    /** The bin with the most power. */
    static int peak(double[] signal) {
        double[][] rows = {signal.clone(), new double[signal.length]};
        FastFourierTransformer.transformInPlace(rows, DftNormalization.STANDARD, TransformType.FORWARD);
        int best = 0;
        double most = 0;
        for (int bin = 0; bin < signal.length / 2; bin++) {
            double power = rows[0][bin] * rows[0][bin] + rows[1][bin] * rows[1][bin];
            if (power > most) {
                most = power;
                best = bin;
            }
        }
        return best;
    }

    private static List<double[]> points(int count, int length) {
        Random random = new Random(count);
        List<double[]> points = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            points.add(random.doubles(length).toArray());
        }
        return points;
    }

    private static void expect(String job, List<?> actual, List<?> expected) {
        if (!Arrays.deepEquals(actual.toArray(), expected.toArray())) {
            throw new AssertionError(job + " differs from the loop on the driver");
        }
    }

    static void run(JavaSparkContext context) {
        double[][] centres = points(32, 32).toArray(new double[0][]);
        Broadcast<double[][]> shared = context.broadcast(centres);
        List<double[]> points = points(3000, 32);
        JavaRDD<double[]> records = context.parallelize(points, 2);

        List<Nearest> expected = points.stream().map(point -> nearest(point, centres)).toList();
        expect("map", records.map(point -> nearest(point, shared.value())).collect(), expected);
        expect("mapToPair", records.mapToPair(point -> new Tuple2<>(nearest(point, centres).centre(), point)).keys().collect(),
            expected.stream().map(Nearest::centre).toList());
        expect("filter", records.filter(new IsNear(centres)).collect(), points.stream().filter(new IsNear(centres)::call).toList());

        List<double[]> tones = points(100, 1024);
        List<Integer> bins = new ArrayList<>();
        for (double[] tone : tones) {
            bins.add(bins.size() + 1);
            Arrays.setAll(tone, at -> 0.01 * tone[at] + Math.sin(2 * Math.PI * bins.size() * at / tone.length));
        }
        expect("peak", context.parallelize(tones, 2).map(JavaJobs::peak).collect(), bins);
    }

    public static void main(String[] arguments) {
        try (JavaSparkContext context = new JavaSparkContext()) {
            run(context);
        }
    }
}
