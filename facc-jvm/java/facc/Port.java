package facc;

import java.lang.reflect.Array;
import java.util.Arrays;

/** Where a transform has an array of samples: in an argument, in an element of one, or in a field of one. */
final class Port {
    private final int argument;
    /** -1 unless it is an element. */
    private final int element;
    /** Null unless it is a field. */
    private final String owner;
    private final String field;
    private Slot slot;

    /** Its elements have 2^shift bytes. */
    final int shift;

    Port(int argument, int element, String owner, String field, int shift) {
        this.argument = argument;
        this.element = element;
        this.owner = owner;
        this.field = field;
        this.shift = shift;
    }

    void bind(Packer packer) throws ReflectiveOperationException {
        if (field != null) {
            slot = packer.slot(owner, field);
        }
    }

    /** Gives null if there is no such array. */
    Object array(Object[] arguments) {
        Object array = arguments[argument];
        if (slot != null) {
            array = slot.field.getDeclaringClass().isInstance(array) ? slot.reference(array) : null;
        } else if (element >= 0) {
            array = array instanceof Object[] && element < ((Object[]) array).length ? ((Object[]) array)[element] : null;
        }
        return (shift == 3 ? array instanceof double[] : array instanceof float[]) ? array : null;
    }

    /** Puts another array in its place. What holds it is copied, so the caller's objects stay as they are. */
    void replace(Object[] arguments, Object array) {
        if (slot != null) {
            arguments[argument] = Slot.shallowCopy(arguments[argument]);
            slot.set(arguments[argument], 0, array);
        } else if (element >= 0) {
            Object[] rows = (Object[]) arguments[argument];
            arguments[argument] = Arrays.copyOf(rows, Math.max(rows.length, element + 1));
            Array.set(arguments[argument], element, array);
        } else {
            arguments[argument] = array;
        }
    }

    /** The length of an array of samples, or with a row that is not -1, of that element of it. Zero if there is none. */
    static long length(Object array, int row) {
        if (row >= 0) {
            return array instanceof Object[] && row < ((Object[]) array).length ? length(((Object[]) array)[row], -1) : 0;
        }
        return array instanceof double[] ? ((double[]) array).length : array instanceof float[] ? ((float[]) array).length : 0;
    }

    boolean isField() {
        return field != null;
    }

    static Object newArray(int shift, int length) {
        return shift == 3 ? new double[length] : new float[length];
    }
}
