package facc;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** A field, and where it lies. */
final class Slot {
    private static final ClassValue<Slot[]> OF_CLASS = new ClassValue<>() {
        @Override
        protected Slot[] computeValue(Class<?> type) {
            List<Slot> slots = new ArrayList<>();
            for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
                for (Field field : owner.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers())) {
                        slots.add(new Slot(field));
                    }
                }
            }
            return slots.toArray(new Slot[0]);
        }
    };

    final Field field;
    final long offset;
    /** What holds a static field. It is null for any other. */
    final Object base;
    /** The size of a primitive, and zero for a reference. */
    final int bytes;
    final boolean isFinal;

    Slot(Field field) {
        boolean isStatic = Modifier.isStatic(field.getModifiers());
        this.field = field;
        offset = Memory.offset(field, isStatic);
        base = isStatic ? Memory.staticBase(field) : null;
        bytes = bytesOf(field.getType());
        isFinal = Modifier.isFinal(field.getModifiers());
    }

    /** The fields of an object of this class. */
    static Slot[] of(Class<?> type) {
        return OF_CLASS.get(type);
    }

    static int bytesOf(Class<?> type) {
        if (!type.isPrimitive()) {
            return 0;
        }
        if (type == double.class || type == long.class) {
            return 8;
        }
        if (type == float.class || type == int.class) {
            return 4;
        }
        return type == char.class || type == short.class ? 2 : 1;
    }

    /** Whether objects of a class are values that never change, and lead to nothing else. */
    static boolean isValue(Class<?> type) {
        return type == Double.class || type == Integer.class || type == Long.class || type == String.class
            || type == Float.class || type == Boolean.class || type == Character.class || type == Short.class
            || type == Byte.class;
    }

    /** A new object with the same fields. */
    static Object shallowCopy(Object object) {
        Object copy = Memory.newObject(object.getClass());
        for (Slot slot : of(object.getClass())) {
            slot.set(copy, slot.bits(object), slot.reference(object));
        }
        return copy;
    }

    /** Null for a primitive. */
    Object reference(Object holder) {
        return bytes == 0 ? Memory.getReference(holder, offset) : null;
    }

    /** Zero for a reference. */
    long bits(Object holder) {
        switch (bytes) {
            case 8: return Memory.getLong(holder, offset);
            case 4: return Memory.getInt(holder, offset);
            case 2: return Memory.getShort(holder, offset);
            case 1: return Memory.getByte(holder, offset);
            default: return 0;
        }
    }

    /** Uses the one of the two values that the field's type calls for. */
    void set(Object holder, long bits, Object reference) {
        switch (bytes) {
            case 8: Memory.putLong(holder, offset, bits); break;
            case 4: Memory.putInt(holder, offset, (int) bits); break;
            case 2: Memory.putShort(holder, offset, (short) bits); break;
            case 1: Memory.putByte(holder, offset, (byte) bits); break;
            default: Memory.putReference(holder, offset, reference);
        }
    }
}
