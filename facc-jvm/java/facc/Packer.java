package facc;

/** Moves the inputs of one route into buffers, and makes its results. Each subclass is generated. */
abstract class Packer {
    private final ClassLoader loader;

    Packer(ClassLoader loader) {
        this.loader = loader;
    }

    /** Appends the shared row, with all that it refers to. If there is a {@code reads}, it notes what can change. */
    abstract void shared(Object[] arguments, Buffer out, Reads reads);

    /** Fills a row that exists. Returns false if the record is not of the kind that the kernel is for. */
    abstract boolean record(Object record, Buffer out, long row);

    abstract Object result(Buffer in, long row, Buffer records, Buffer shared);

    /** The name is as {@code Class.getName} gives it. */
    final Class<?> type(String name) throws ClassNotFoundException {
        return Class.forName(name, name.startsWith("scala."), loader);
    }

    final Slot slot(String owner, String name) throws ReflectiveOperationException {
        return new Slot(type(owner).getDeclaredField(name));
    }

    /** Throws as the function would. */
    static Object broadcastValue(Object broadcast, Class<?> type) {
        try {
            return type.getMethod("value").invoke(broadcast);
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException(error);
        }
    }

    /** Whether it is one of Scala's own classes of pairs. */
    static boolean isPair(Object object, Class<?> pair) {
        Class<?> type = object.getClass();
        return type == pair || type.getSuperclass() == pair && type.getName().startsWith("scala.Tuple2$mc");
    }
}
