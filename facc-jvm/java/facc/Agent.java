package facc;

import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** The agent's start, its options and its log. Whatever goes wrong here leaves the program as it is without the agent. */
public final class Agent {
    private static final List<String> OPTIONS = List.of("", "counts", "always", "avx2", "baseline", "rehearsal");
    private static final Set<String> LOGGED = ConcurrentHashMap.newKeySet();

    static Instrumentation instrumentation;
    /** Whether kernels run even where they are expected to lose. */
    static boolean always;

    private Agent() {}

    /** Called by the JVM before {@code main}. The options are separated by commas. */
    public static void premain(String optionText, Instrumentation given) {
        instrumentation = given;
        List<String> options = Arrays.asList((optionText == null ? "" : optionText).split(","));
        if (!OPTIONS.containsAll(options)) {
            log("some of the options `" + optionText + "` are ignored; there are counts, always, avx2 and baseline");
        }
        always = options.contains("always");

        try {
            start(options);
        } catch (Exception | LinkageError error) {
            log("the originals run, since the agent cannot start: " + error);
        }
    }

    private static void start(List<String> options) throws Exception {
        Memory.check();
        // The build first asks only for the state of objects, and has no library yet.
        if (options.contains("rehearsal")) {
            Classes.trustAll();
            return;
        }

        String system = System.getProperty("os.name") + " " + System.getProperty("os.arch");
        if (!system.equals(Generated.SYSTEM)) {
            log("the originals run, since the agent was built for " + Generated.SYSTEM + ", and this is " + system);
            return;
        }
        Native.load(options.contains("baseline") ? 0 : options.contains("avx2") ? 1 : 2);
        instrumentation.addTransformer(new Classes());

        if (options.contains("counts")) {
            Runtime.getRuntime().addShutdownHook(new Thread(Agent::logCounts));
        }
    }

    /** For each method that this JVM has met: its accelerated calls, and those that ran the original. */
    public static Map<String, long[]> counts() {
        Map<String, long[]> counts = new TreeMap<>();
        for (Route route : Generated.ROUTES) {
            long accelerated = route.accelerated.sum();
            long fallback = route.fallback.sum();
            if (accelerated + fallback > 0) {
                counts.put(route.name, new long[] {accelerated, fallback});
            }
        }
        return counts;
    }

    private static void logCounts() {
        counts().forEach((name, calls) -> log(name + ": " + calls[0] + " accelerated, " + calls[1] + " fallback"));
    }

    /** Prints each line only once. */
    static void log(String line) {
        if (LOGGED.add(line)) {
            System.err.println("facc: ".concat(line));
        }
    }

    /** A file of the agent's jar, in the folder of this class. */
    static byte[] resource(String name) throws IOException {
        try (InputStream stream = Agent.class.getResourceAsStream(name)) {
            if (stream == null) {
                throw new IOException("its jar lacks " + name);
            }
            return stream.readAllBytes();
        }
    }

    static String text(String name) throws IOException {
        return new String(resource(name), StandardCharsets.UTF_8);
    }
}
