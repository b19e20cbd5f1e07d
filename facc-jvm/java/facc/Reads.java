package facc;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** The shared arrays and fields that a kernel reads, and that other code of the task could change between two records. */
final class Reads {
    /** A larger task is taken to reach everything. */
    private static final int MOST_OBJECTS = 20_000;

    private final List<Object> holders = new ArrayList<>();
    /** For each holder its field, or null if it is an array. */
    private final List<Slot> slots = new ArrayList<>();
    private final List<Boolean> areStatic = new ArrayList<>();
    /** The holders that the function has captured, and the broadcasts on the way to them. */
    private final Set<Object> captured = Collections.newSetFromMap(new IdentityHashMap<>());

    /** {@code isStatic} tells whether the way to it starts at a static field. */
    void add(Object holder, Slot slot, boolean isStatic) {
        holders.add(holder);
        slots.add(slot);
        areStatic.add(isStatic);
        if (!isStatic) {
            captured.add(holder);
        }
    }

    void addBroadcast(Object broadcast, boolean isStatic) {
        if (!isStatic) {
            captured.add(broadcast);
        }
    }

    /** Remembers those of them that other code can reach. Any code can reach what is static. */
    Snapshot watch(Object task, boolean areHandedOut) {
        boolean watchesAll = areHandedOut || !captured.isEmpty() && isReachedFrom(task);
        Snapshot snapshot = new Snapshot();
        for (int index = 0; index < holders.size(); index++) {
            if (watchesAll || areStatic.get(index)) {
                snapshot.add(holders.get(index), slots.get(index));
            }
        }
        return snapshot;
    }

    /** Whether the task's objects lead to a captured one, other than through functions that are known to be pure. */
    private boolean isReachedFrom(Object task) {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Object> unread = new ArrayDeque<>(List.of(task));
        while (!unread.isEmpty()) {
            Object next = unread.pop();
            if (captured.contains(next) || seen.size() > MOST_OBJECTS) {
                return true;
            }
            if (!seen.add(next) || isDeadEnd(next)) {
                continue;
            }

            if (next instanceof Object[]) {
                for (Object element : (Object[]) next) {
                    push(unread, element);
                }
            }
            for (Slot slot : Slot.of(next.getClass())) {
                push(unread, slot.reference(next));
            }
        }
        return false;
    }

    private static void push(Deque<Object> unread, Object object) {
        if (object != null && !Slot.isValue(object.getClass())) {
            unread.push(object);
        }
    }

    private static boolean isDeadEnd(Object object) {
        if (object instanceof Class || object instanceof ClassLoader || object instanceof Thread) {
            return true;
        }
        // An object of a named class may have other methods than the one that was translated.
        Closure closure = object.getClass().isSynthetic() ? Closure.of(object) : null;
        return closure != null && !closure.kernel.handsOutShared;
    }
}
