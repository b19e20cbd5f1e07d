package facc;

import java.lang.ref.Cleaner;
import java.util.Arrays;

/** Memory beside the heap, which grows up to a limit. It holds rows and arrays as src/kernel/layout.rs describes them. */
final class Buffer {
    private static final Cleaner CLEANER = Cleaner.create();
    private static final long ALIGNMENT = 256;
    private static final Full FULL = new Full();

    private final long limit;
    private Cleaner.Cleanable block;
    private long capacity;
    long address;
    /** The first byte that is free. */
    long end;

    /** The objects that handles stand for. */
    private Object[] objects = new Object[16];
    private int objectCount;

    /** Thrown when the limit is reached, or the system has no memory. */
    static final class Full extends RuntimeException {
        private static final long serialVersionUID = 1;

        Full() {
            super(null, null, false, false);
        }
    }

    Buffer(long limit) {
        this.limit = limit;
    }

    void clear() {
        Arrays.fill(objects, 0, objectCount, null);
        objectCount = 0;
        end = 0;
    }

    /** Gives the memory back at once if it is more than so many bytes. */
    void shrinkTo(long bytes) {
        if (capacity > bytes) {
            block.clean();
            capacity = address = end = 0;
        }
    }

    /** Takes room, and returns where it starts. */
    long reserve(long bytes) {
        long start = end;
        long next = start + (bytes + 7 & -8L);
        if (next > capacity) {
            grow(next);
        }
        end = next;
        return start;
    }

    private void grow(long bytes) {
        if (bytes > limit) {
            throw FULL;
        }
        long larger = Math.min(limit, Math.max(bytes, 2 * capacity + 4096));
        long start;
        try {
            start = Memory.allocate(larger + ALIGNMENT);
        } catch (OutOfMemoryError error) {
            throw FULL;
        }

        long aligned = start + ALIGNMENT - 1 & -ALIGNMENT;
        if (capacity > 0) {
            Memory.copy(null, address, null, aligned, end);
            block.clean();
        }
        block = CLEANER.register(this, () -> Memory.free(start));
        address = aligned;
        capacity = larger;
    }

    /** Takes room for cells, which are zero. */
    long cells(long count) {
        long start = reserve(8 * count);
        for (long at = start; at < end; at += 8) {
            set(at, 0);
        }
        return start;
    }

    void set(long at, long cell) {
        Memory.putLong(null, address + at, cell);
    }

    long get(long at) {
        return Memory.getLong(null, address + at);
    }

    /** Copies a primitive array whose elements have 2^shift bytes, and returns its address. */
    long array(Object array, int length, int shift) {
        long bytes = (long) length << shift;
        long start = reserve(bytes);
        if (bytes % 8 != 0) {
            set(end - 8, 0);
        }
        Memory.copy(array, Memory.ARRAY_START, null, address + start, bytes);
        return start >> shift;
    }

    long text(String text) {
        return array(text.toCharArray(), text.length(), 1);
    }

    /** Fills a primitive array from an address. */
    <T> T read(T array, long from, long length, int shift) {
        Memory.copy(null, address + (from << shift), array, Memory.ARRAY_START, length << shift);
        return array;
    }

    /** Numbers an object from 1. Null is 0. */
    int handle(Object object) {
        if (object == null) {
            return 0;
        }
        if (objectCount == objects.length) {
            objects = Arrays.copyOf(objects, 2 * objectCount);
        }
        objects[objectCount] = object;
        return ++objectCount;
    }

    /** The handles of shared objects are negative. */
    static Object object(long handle, Buffer records, Buffer shared) {
        if (handle == 0) {
            return null;
        }
        return handle > 0 ? records.objects[(int) handle - 1] : shared.objects[(int) -handle - 1];
    }
}
