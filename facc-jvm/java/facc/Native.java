package facc;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The agent's library. Its side of these methods is in glue.c. */
final class Native {
    /** The most values in one call of {@link #host}. */
    private static final int HOST_LANES = 32;

    /** The kind of vectors that kernels use, as {@link #start} counts them. */
    static int vectors;

    private Native() {}

    // Newer JDKs call loading a library restricted.
    @SuppressWarnings("restricted")
    static void load(int widestAllowed) throws IOException {
        Path file = Files.createTempFile("facc", ".so");
        try {
            Files.write(file, Agent.resource("libfacc.so"));
            System.load(file.toAbsolutePath().toString());
        } finally {
            Files.delete(file);
        }
        vectors = Math.min(start(), widestAllowed);
    }

    private static native int start();

    static native boolean run(int kernel, int vectors, long shared, long input, int records, long output,
        long outputBytes, long own, long ownBytes);

    static native boolean follows(int transform, long shared);

    static native boolean transform(int transform, long shared, long ports, boolean isPriming);

    static native boolean same(long a, long b, long bytes);

    /** Called by a kernel, so that {@code Math.exp} and its like give this JVM's own bits. */
    private static void host(int function, long values, int lanes) {
        for (int left = lanes; left != 0; left &= left - 1) {
            long at = values + 8L * Integer.numberOfTrailingZeros(left);
            double a = Double.longBitsToDouble(Memory.getLong(null, at));
            double b = Double.longBitsToDouble(Memory.getLong(null, at + 8 * HOST_LANES));
            Memory.putLong(null, at, Double.doubleToRawLongBits(Generated.host(function, a, b)));
        }
    }
}
