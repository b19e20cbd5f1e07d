package facc;

import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.spark.api.java.function.Function;

/** Runs the functions of a class through the agent, on each kind of vectors, and compares them with the JVM. */
public final class Compare {
    private Compare() {}

    private static Object outcome(Callable<Object> call) {
        try {
            return call.call();
        } catch (Exception thrown) {
            return thrown.getClass().getName();
        }
    }

    private static Mapping mapping(Function<Object, Object> function, Closure closure, List<Object> records) {
        Iterator<Object> rest = records.iterator();
        Records.Source source = new Records.Source() {
            @Override public boolean hasNext() { return rest.hasNext(); }
            @Override public Object next() { return rest.next(); }
            @Override public boolean isStored() { return true; }
            @Override public boolean willBeDrained() { return true; }
        };
        return new Mapping(source, closure) {
            @Override
            Object original(Object given) {
                return outcome(() -> function.call(given));
            }
        };
    }

    /** Prints a line for each function: its index, and how many results were wrong, accelerated and from the JVM. */
    @SuppressWarnings("unchecked")
    public static void main(String[] arguments) throws Exception {
        List<Object> records = (List<Object>) Class.forName("In").getMethod("records").invoke(null);
        List<Function<Object, Object>> functions = (List<Function<Object, Object>>) Class.forName(arguments[0]).getMethod("all").invoke(null);
        int widest = Native.vectors;

        for (Function<Object, Object> function : functions) {
            Closure closure = Closure.of(function);
            int wrong = 0;
            for (int vectors = 0; closure != null && vectors <= widest; vectors++) {
                Native.vectors = vectors;
                Workspace.task().end();
                Workspace.task().root = function;
                closure.kernel.resultsToCheck = 0;
                Mapping mapping = mapping(function, closure, records);
                for (Object record : records) {
                    wrong += Snapshot.areAlike(mapping.next(), outcome(() -> function.call(record))) ? 0 : 1;
                }
                mapping.hasNext();
            }
            String counts = closure == null ? "0 0" : closure.kernel.accelerated + " " + closure.kernel.fallback;
            System.out.println(functions.indexOf(function) + " " + wrong + " " + counts);
        }
    }
}
