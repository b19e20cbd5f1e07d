package facc;

import java.lang.invoke.SerializedLambda;
import java.nio.ByteBuffer;
import java.util.NoSuchElementException;
import org.apache.spark.TaskContext;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.util.TaskCompletionListener;
import scala.Function1;
import scala.Function2;
import scala.Tuple2;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;
import scala.reflect.ClassTag;

/** What Spark's patched classes call. Each method stands for the call of its name that they made before. */
public final class Spark {
    private Spark() {}

    /** A task starts by reading its RDD and its functions. */
    public static Object deserialize(SerializerInstance serializer, ByteBuffer bytes, ClassLoader loader, ClassTag<Object> tag) {
        Object root = serializer.deserialize(bytes, loader, tag);
        TaskContext context = TaskContext.get();
        if (context != null) {
            Workspace.Task task = Workspace.task();
            task.root = root;
            context.addTaskCompletionListener((TaskCompletionListener) done -> task.end());
        }
        return root;
    }

    /** For {@code RDD.map}. */
    public static Iterator<Object> map(Iterator<Object> records, Function1<Object, Object> function) {
        Closure closure = closureOf(function, false);
        return closure == null ? records.map(function) : new Mapped(new Applying(records, closure, function));
    }

    /** For {@code mapValues}, which maps a lambda of Spark's own that holds the user's function. */
    public static Iterator<Object> mapValues(Iterator<Object> pairs, Function1<Object, Object> onPair) {
        SerializedLambda lambda = Closure.describe(onPair);
        boolean holdsOne = lambda != null && lambda.getCapturedArgCount() == 1;
        Closure closure = holdsOne ? closureOf(lambda.getCapturedArg(0), false) : null;
        if (closure == null) {
            return pairs.map(onPair);
        }

        return new Mapped(new Applying(pairs, closure, onPair) {
            @Override
            Object argumentOf(Object pair) {
                if (!Packer.isPair(pair, Tuple2.class)) {
                    throw new ClassCastException();
                }
                return ((Tuple2<?, ?>) pair)._2();
            }

            @Override
            Object complete(Object pair, Object value) {
                return new Tuple2<Object, Object>(((Tuple2<?, ?>) pair)._1(), value);
            }
        });
    }

    /** For {@code RDD.filter}. */
    public static Iterator<Object> filter(Iterator<Object> records, Function1<Object, Object> predicate) {
        Closure closure = closureOf(predicate, false);
        if (closure == null) {
            return records.filter(predicate);
        }

        return new Filtered(new Applying(records, closure, predicate) {
            /** Null is false for Scala, and an exception for Java. */
            @Override
            Object complete(Object record, Object verdict) {
                return verdict == null ? original(record) : verdict;
            }
        });
    }

    /** For {@code RDD.reduce}, on a partition that has a record. */
    public static Object reduceLeft(Iterator<Object> records, Function2<Object, Object, Object> function) {
        Closure closure = closureOf(function, true);
        if (closure == null) {
            return records.reduceLeft(function);
        }

        return new Folding(new Partition(records), closure) {
            @Override
            Object original(Object soFar, Object record) {
                return function.apply(soFar, record);
            }
        }.reduce();
    }

    private static Closure closureOf(Object function, boolean isFold) {
        Closure closure = function == null ? null : Closure.of(function);
        return closure != null && closure.kernel.isFold == isFold ? closure : null;
    }

    private static final class Partition implements Records.Source {
        private final Iterator<Object> records;

        Partition(Iterator<Object> records) {
            this.records = records;
        }

        @Override
        public boolean hasNext() {
            return records.hasNext();
        }

        @Override
        public Object next() {
            return records.next();
        }

        @Override
        public boolean isStored() {
            return Stage.isStored(records);
        }

        @Override
        public boolean willBeDrained() {
            return Stage.willBeDrained();
        }
    }

    private static class Applying extends Mapping {
        private final Function1<Object, Object> function;

        Applying(Iterator<Object> records, Closure closure, Function1<Object, Object> function) {
            super(new Partition(records), closure);
            this.function = function;
        }

        @Override
        final Object original(Object given) {
            return function.apply(given);
        }
    }

    private static final class Mapped extends AbstractIterator<Object> {
        private final Mapping mapping;

        Mapped(Mapping mapping) {
            this.mapping = mapping;
        }

        @Override
        public boolean hasNext() {
            return mapping.hasNext();
        }

        @Override
        public Object next() {
            return mapping.next();
        }
    }

    private static final class Filtered extends AbstractIterator<Object> {
        private final Mapping mapping;
        private boolean hasRecord;

        Filtered(Mapping mapping) {
            this.mapping = mapping;
        }

        @Override
        public boolean hasNext() {
            while (!hasRecord && mapping.hasNext()) {
                Object verdict = mapping.next();
                hasRecord = verdict != null && (Boolean) verdict;
            }
            return hasRecord;
        }

        @Override
        public Object next() {
            if (!hasNext()) {
                throw new NoSuchElementException("next on empty iterator");
            }
            hasRecord = false;
            return mapping.record;
        }
    }
}
