package facc;

import java.lang.StackWalker.StackFrame;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;

/** What is known of the code before and after a function in a stage of Spark's. Whatever is not listed here is unknown. */
final class Stage {
    /** Iterators that only pass on the one in their field {@code delegate} or {@code iter}. */
    private static final List<String> WRAPPERS = List.of(
        "org.apache.spark.InterruptibleIterator", "org.apache.spark.rdd.RDD$$anon$", "org.apache.spark.util.CompletionIterator$$anon$");
    /** Iterators over records that are in memory, or that are read from a cached block. */
    private static final List<String> STORES = List.of(
        "scala.collection.ArrayOps$ArrayIterator", "scala.collection.immutable.RangeIterator",
        "scala.collection.immutable.NumericRange$NumericRangeIterator", "scala.collection.immutable.NewVectorIterator");

    /** The methods of Scala's iterators whose results use up their source when they are used up themselves. */
    private static final List<String> PASSING = List.of("map", "filterImpl", "flatMap", "collect", "zipWithIndex");
    /** Spark's methods that use up an iterator, by how their full names start. */
    private static final List<String> DRAINING = List.of(
        "org.apache.spark.rdd.RDD.$anonfun$collect$", "org.apache.spark.rdd.RDD.$anonfun$foreach$",
        "org.apache.spark.rdd.RDD.$anonfun$reduce$", "org.apache.spark.rdd.RDD.$anonfun$fold$",
        "org.apache.spark.rdd.RDD.$anonfun$aggregate$", "org.apache.spark.rdd.RDD.$anonfun$treeAggregate$",
        "org.apache.spark.rdd.RDD.$anonfun$treeReduce$", "org.apache.spark.rdd.RDD.$anonfun$count$",
        "org.apache.spark.util.Utils$.getIteratorSize", "org.apache.spark.util.StatCounter.merge",
        "org.apache.spark.util.collection.Utils$.takeOrdered", "org.apache.spark.util.collection.ExternalSorter.insertAll",
        "org.apache.spark.util.collection.ExternalAppendOnlyMap.insertAll", "org.apache.spark.shuffle.sort.",
        "org.apache.spark.storage.memory.MemoryStore.putIterator", "org.apache.spark.internal.io.SparkHadoopWriter$.");

    private static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    private Stage() {}

    static boolean isStored(Object iterator) {
        String name = iterator.getClass().getName();
        if (startsWithAny(name, WRAPPERS)) {
            for (Slot slot : Slot.of(iterator.getClass())) {
                if (slot.field.getName().equals("delegate") || slot.field.getName().equals("iter")) {
                    return isStored(slot.reference(iterator));
                }
            }
        }
        return startsWithAny(name, STORES);
    }

    /** Looks at the callers, which are the code that uses the function's results. */
    static boolean willBeDrained() {
        try {
            Optional<StackFrame> user = WALKER.walk(frames -> frames.filter(frame -> !passesOn(frame)).findFirst());
            return user.isPresent() && startsWithAny(user.get().getClassName() + "." + user.get().getMethodName(), DRAINING);
        } catch (InternalError | LinkageError unknownClass) {
            return false;
        }
    }

    /** Whether a caller asks for as many records as its own caller has it do. */
    private static boolean passesOn(StackFrame frame) {
        String type = frame.getClassName();
        if (type.startsWith("facc.") || type.equals("org.apache.spark.InterruptibleIterator")) {
            return true;
        }
        if (type.startsWith("scala.collection.convert.JavaCollectionWrappers$")) {
            return true;
        }
        if (type.startsWith("scala.collection.Iterator$")) {
            Method maker = frame.getDeclaringClass().getEnclosingMethod();
            return maker != null && PASSING.contains(maker.getName());
        }

        // The loops of `toArray`, `foldLeft` and their like. One that stops early has a caller that is not listed.
        boolean isIterator = frame.getMethodName().equals("next") || frame.getMethodName().equals("hasNext");
        return type.startsWith("scala.collection.") && !isIterator;
    }

    private static boolean startsWithAny(String name, List<String> prefixes) {
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
