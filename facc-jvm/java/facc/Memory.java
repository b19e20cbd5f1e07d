package facc;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.Set;

/**
 * Reads and writes fields and native memory with the JDK's internal {@code Unsafe}, at the cost of a plain access.
 *
 * <p>An offset is only ever used on an object that has been tested to be of the field's class.
 */
final class Memory {
    private static final MethodHandles.Lookup LOOKUP = privilegedLookup();

    private static final MethodHandle GET_REFERENCE = find("getReference", Object.class, Object.class, long.class);
    private static final MethodHandle PUT_REFERENCE = find("putReference", void.class, Object.class, long.class, Object.class);
    private static final MethodHandle GET_LONG = find("getLong", long.class, Object.class, long.class);
    private static final MethodHandle PUT_LONG = find("putLong", void.class, Object.class, long.class, long.class);
    private static final MethodHandle GET_INT = find("getInt", int.class, Object.class, long.class);
    private static final MethodHandle PUT_INT = find("putInt", void.class, Object.class, long.class, int.class);
    private static final MethodHandle GET_SHORT = find("getShort", short.class, Object.class, long.class);
    private static final MethodHandle PUT_SHORT = find("putShort", void.class, Object.class, long.class, short.class);
    private static final MethodHandle GET_BYTE = find("getByte", byte.class, Object.class, long.class);
    private static final MethodHandle PUT_BYTE = find("putByte", void.class, Object.class, long.class, byte.class);
    private static final MethodHandle COPY =
        find("copyMemory", void.class, Object.class, long.class, Object.class, long.class, long.class);
    private static final MethodHandle NEW = find("allocateInstance", Object.class, Class.class);
    private static final MethodHandle UNINITIALISED = find("shouldBeInitialized", boolean.class, Class.class);

    /** Where the elements of a primitive array start. */
    static final long ARRAY_START = ((Number) call("arrayBaseOffset", Class.class, long[].class)).longValue();

    private Memory() {}

    /** Loaded a second time by a loader of its own, so that the application gains no access to the JDK's internals. */
    public static final class Key {
        private Key() {}

        /** Has the rights of this copy of the class. */
        public static MethodHandles.Lookup lookup() {
            return MethodHandles.lookup();
        }
    }

    private static final class KeyLoader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length, Memory.class.getProtectionDomain());
        }
    }

    private static MethodHandles.Lookup privilegedLookup() {
        try {
            Class<?> key = new KeyLoader().define(Agent.resource("Memory$Key.class"));
            Map<String, Set<Module>> exports = Map.of("jdk.internal.misc", Set.of(key.getModule()));
            Agent.instrumentation.redefineModule(Object.class.getModule(), Set.of(), exports, Map.of(), Set.of(), Map.of());
            return (MethodHandles.Lookup) key.getMethod("lookup").invoke(null);
        } catch (Exception error) {
            throw new IllegalStateException(error);
        }
    }

    private static Class<?> unsafe() throws ClassNotFoundException {
        return Class.forName("jdk.internal.misc.Unsafe");
    }

    private static MethodHandle bound(MethodHandle method) throws Throwable {
        return method.bindTo(LOOKUP.findStatic(unsafe(), "getUnsafe", MethodType.methodType(unsafe())).invoke());
    }

    private static MethodHandle find(String name, Class<?> result, Class<?>... parameters) {
        try {
            return bound(LOOKUP.findVirtual(unsafe(), name, MethodType.methodType(result, parameters)));
        } catch (Throwable error) {
            throw rethrow(error);
        }
    }

    /** For the methods whose speed does not matter. */
    private static Object call(String name, Class<?> type, Object argument) {
        try {
            return bound(LOOKUP.unreflect(unsafe().getMethod(name, type))).invoke(argument);
        } catch (Throwable error) {
            throw rethrow(error);
        }
    }

    /** Fails on a JVM that lays objects out in another way than this class assumes. */
    static void check() {
        Object bytesStart = call("arrayBaseOffset", Class.class, byte[].class);
        Object intsStart = call("arrayBaseOffset", Class.class, int[].class);
        if (((Number) bytesStart).longValue() != ARRAY_START || !bytesStart.equals(intsStart)) {
            throw new IllegalStateException("the elements of arrays start at different offsets");
        }
    }

    /** Throws anything, whether or not the caller declares it. */
    @SuppressWarnings("unchecked")
    static <T extends Throwable> RuntimeException rethrow(Throwable error) throws T {
        throw (T) error;
    }

    static long allocate(long bytes) {
        return (Long) call("allocateMemory", long.class, bytes);
    }

    static void free(long address) {
        call("freeMemory", long.class, address);
    }

    static long offset(Field field, boolean isStatic) {
        return (Long) call(isStatic ? "staticFieldOffset" : "objectFieldOffset", Field.class, field);
    }

    static Object staticBase(Field field) {
        return call("staticFieldBase", Field.class, field);
    }

    static boolean isInitialised(Class<?> type) {
        try {
            return !(boolean) UNINITIALISED.invokeExact(type);
        } catch (Throwable error) {
            throw rethrow(error);
        }
    }

    /** An object whose fields are zero. No constructor runs. */
    static Object newObject(Class<?> type) {
        try {
            return (Object) NEW.invokeExact(type);
        } catch (Throwable error) {
            throw rethrow(error);
        }
    }

    /** With a base of null, an offset is an address. The same holds in all that follow. */
    static void copy(Object fromBase, long from, Object toBase, long to, long bytes) {
        try {
            COPY.invokeExact(fromBase, from, toBase, to, bytes);
        } catch (Throwable error) {
            throw rethrow(error);
        }
    }

    static Object getReference(Object base, long offset) {
        try {
            return (Object) GET_REFERENCE.invokeExact(base, offset);
        } catch (Throwable error) {
            throw rethrow(error);
        }
    }

    static void putReference(Object base, long offset, Object value) {
        try {
            PUT_REFERENCE.invokeExact(base, offset, value);
        } catch (Throwable error) {
            throw rethrow(error);
        }
    }

    static long getLong(Object base, long offset) {
        try {
            return (long) GET_LONG.invokeExact(base, offset);
        } catch (Throwable error) {
            throw rethrow(error);
        }
    }

    static void putLong(Object base, long offset, long value) {
        try {
            PUT_LONG.invokeExact(base, offset, value);
        } catch (Throwable error) {
            throw rethrow(error);
        }
    }

    static int getInt(Object base, long offset) {
        try {
            return (int) GET_INT.invokeExact(base, offset);
        } catch (Throwable error) {
            throw rethrow(error);
        }
    }

    static void putInt(Object base, long offset, int value) {
        try {
            PUT_INT.invokeExact(base, offset, value);
        } catch (Throwable error) {
            throw rethrow(error);
        }
    }

    static short getShort(Object base, long offset) {
        try {
            return (short) GET_SHORT.invokeExact(base, offset);
        } catch (Throwable error) {
            throw rethrow(error);
        }
    }

    static void putShort(Object base, long offset, short value) {
        try {
            PUT_SHORT.invokeExact(base, offset, value);
        } catch (Throwable error) {
            throw rethrow(error);
        }
    }

    static byte getByte(Object base, long offset) {
        try {
            return (byte) GET_BYTE.invokeExact(base, offset);
        } catch (Throwable error) {
            throw rethrow(error);
        }
    }

    static void putByte(Object base, long offset, byte value) {
        try {
            PUT_BYTE.invokeExact(base, offset, value);
        } catch (Throwable error) {
            throw rethrow(error);
        }
    }
}
