package facc;

import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Objects;

/** The earlier contents of some arrays and fields. It tells whether they have changed, and can put them back for a while. */
final class Snapshot {
    /** The most objects in one record. */
    private static final int MOST_OBJECTS = 4096;
    private static final int MOST_DEPTH = 8;
    /** For the records of one batch. */
    private static final long MOST_BYTES = 8 << 20;

    private Object[] holders = new Object[16];
    /** Null for an array. */
    private Slot[] slots = new Slot[16];
    /** The copy of an array, or the value of a field. */
    private Object[] references = new Object[16];
    private long[] bits = new long[16];
    private int objectsLeft;

    int size;
    /** About how much has been copied. */
    long bytes;

    void clear() {
        Arrays.fill(holders, 0, size, null);
        Arrays.fill(references, 0, size, null);
        size = 0;
        bytes = 0;
    }

    void add(Object holder, Slot slot) {
        if (size == holders.length) {
            holders = Arrays.copyOf(holders, 2 * size);
            slots = Arrays.copyOf(slots, 2 * size);
            references = Arrays.copyOf(references, 2 * size);
            bits = Arrays.copyOf(bits, 2 * size);
        }
        holders[size] = holder;
        slots[size] = slot;
        save(size++);
        bytes += 64;
        if (slot == null) {
            bytes += (long) Array.getLength(holder) * Math.max(1, Slot.bytesOf(holder.getClass().getComponentType()));
        }
    }

    private void save(int index) {
        Slot slot = slots[index];
        references[index] = slot == null ? copyOf(holders[index]) : slot.reference(holders[index]);
        bits[index] = slot == null ? 0 : slot.bits(holders[index]);
    }

    /** Adds all that can change in a record. Returns false if that is too much, or is not plain data. */
    boolean addRecord(Object record) {
        objectsLeft = MOST_OBJECTS;
        try {
            return addReachable(record, 0);
        } catch (LinkageError missingClass) {
            return false;
        }
    }

    private boolean addReachable(Object object, int depth) {
        if (object == null || Slot.isValue(object.getClass()) || object instanceof Enum) {
            return true;
        }
        if (--objectsLeft < 0 || depth > MOST_DEPTH) {
            return false;
        }

        if (object.getClass().isArray()) {
            if (bytes + Array.getLength(object) > MOST_BYTES) {
                return false;
            }
            add(object, null);
            if (object instanceof Object[]) {
                for (Object element : (Object[]) object) {
                    if (!addReachable(element, depth + 1)) {
                        return false;
                    }
                }
            }
            return true;
        }

        for (Slot slot : Slot.of(object.getClass())) {
            if (!slot.isFinal) {
                // Other threads may rely on what the JDK's classes and volatile fields hold.
                if (Modifier.isVolatile(slot.field.getModifiers()) || slot.field.getDeclaringClass().getClassLoader() == null) {
                    return false;
                }
                add(object, slot);
            }
            if (!addReachable(slot.reference(object), depth + 1)) {
                return false;
            }
        }
        return true;
    }

    boolean hasChanged() {
        for (int index = 0; index < size; index++) {
            if (hasChanged(index)) {
                return true;
            }
        }
        return false;
    }

    private boolean hasChanged(int index) {
        Object holder = holders[index];
        Slot slot = slots[index];
        if (slot == null) {
            return !areEqualArrays(holder, references[index]);
        }
        return slot.bits(holder) != bits[index] || slot.reference(holder) != references[index];
    }

    /** Forgets the entries that have not changed, and returns whether any has. The others keep their indices. */
    boolean keepChanged() {
        boolean any = false;
        for (int index = 0; index < size; index++) {
            if (hasChanged(index)) {
                any = true;
            } else {
                holders[index] = null;
            }
        }
        return any;
    }

    /** Gives these entries their earlier contents, until {@link #swapBack}. */
    void swapIn(int from, int to) {
        for (int index = from; index < to; index++) {
            swap(index);
        }
    }

    void swapBack(int from, int to) {
        for (int index = to - 1; index >= from; index--) {
            swap(index);
        }
    }

    private void swap(int index) {
        Object holder = holders[index];
        if (holder == null) {
            return;
        }

        Object reference = references[index];
        long earlier = bits[index];
        save(index);
        if (slots[index] == null) {
            System.arraycopy(reference, 0, holder, 0, Array.getLength(holder));
        } else {
            slots[index].set(holder, earlier, reference);
        }
    }

    private static Object copyOf(Object array) {
        if (array instanceof double[]) {
            return ((double[]) array).clone();
        }
        int length = Array.getLength(array);
        Object copy = Array.newInstance(array.getClass().getComponentType(), length);
        System.arraycopy(array, 0, copy, 0, length);
        return copy;
    }

    /** Of two arrays of one type. References must be the same objects. */
    private static boolean areEqualArrays(Object a, Object b) {
        if (!(a instanceof Object[])) {
            return Objects.deepEquals(a, b);
        }
        Object[] these = (Object[]) a;
        for (int index = 0; index < these.length; index++) {
            if (these[index] != ((Object[]) b)[index]) {
                return false;
            }
        }
        return true;
    }

    /** Whether two results have the same classes and the same bits. */
    static boolean areAlike(Object a, Object b) {
        if (a == b) {
            return true;
        }
        if (a == null || b == null || a.getClass() != b.getClass()) {
            return false;
        }

        if (a instanceof Object[]) {
            return Arrays.equals((Object[]) a, (Object[]) b, (x, y) -> areAlike(x, y) ? 0 : 1);
        }
        if (a.getClass().isArray() || Slot.isValue(a.getClass())) {
            return Objects.deepEquals(a, b);
        }
        for (Slot slot : Slot.of(a.getClass())) {
            if (slot.bits(a) != slot.bits(b) || !areAlike(slot.reference(a), slot.reference(b))) {
                return false;
            }
        }
        return true;
    }
}
