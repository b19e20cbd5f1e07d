package facc;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;

/** The memory beside the heap of one running kernel. A thread keeps its workspaces from one task to the next. */
final class Workspace {
    private static final long MB = 1 << 20;
    private static final long OUTPUT_BYTES = 8 * MB;
    private static final long OWN_BYTES = 32 * MB;
    private static final int MOST_IN_A_TASK = 8;
    private static final int HEADER_BYTES = 16;

    /** What a record costs beside its kernel, and what copying 8 bytes does, in the units of src/c/cost.rs. */
    private static final long WORK_PER_RECORD = 150;
    private static final long WORK_PER_CELL = 2;

    private static final ThreadLocal<Task> TASK = ThreadLocal.withInitial(Task::new);

    final Buffer shared = new Buffer(16 * MB);
    final Buffer input = new Buffer(8 * MB);
    final Buffer output = new Buffer(OUTPUT_BYTES);
    /** The system provides only the pages of this and of the output that are used. */
    private final Buffer own = new Buffer(OWN_BYTES);

    /** Counts the tasks that have ended, so that an iterator can tell that its own has. */
    int generation;
    private long gain;

    /** What a thread is running. */
    static final class Task {
        /** All of its functions can be reached from this. */
        Object root;
        private final List<Workspace> workspaces = new ArrayList<>();
        private int taken;

        /** Gives null if the task has had all that it may. */
        Workspace take() {
            if (taken == MOST_IN_A_TASK) {
                return null;
            }
            if (taken == workspaces.size()) {
                workspaces.add(new Workspace());
            }
            Workspace workspace = workspaces.get(taken++);
            workspace.gain = 0;
            return workspace;
        }

        void begin(Object newRoot) {
            for (Workspace workspace : workspaces.subList(0, taken)) {
                workspace.generation++;
                workspace.shared.clear();
                workspace.input.clear();
            }
            taken = 0;
            root = newRoot;
        }
    }

    static Task task() {
        return TASK.get();
    }

    /** Runs a kernel on the first rows of the input. Returns false if no record has a result. */
    boolean run(Kernel kernel, int records) {
        try {
            output.clear();
            output.reserve(OUTPUT_BYTES);
            own.clear();
            own.reserve(OWN_BYTES);
            return Native.run(kernel.number, kernel.isFold ? -1 : Native.vectors, shared.address, input.address, records,
                output.address, OUTPUT_BYTES, own.address, OWN_BYTES);
        } catch (Buffer.Full full) {
            return false;
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private static long row(Kernel kernel, int record) {
        return HEADER_BYTES + 8L * record * (kernel.resultCells + 1);
    }

    boolean hasResult(Kernel kernel, int record) {
        return output.get(row(kernel, record) + 8L * kernel.resultCells) != 0;
    }

    Object result(Closure closure, int record) {
        return closure.packer.result(output, row(closure.kernel, record), input, shared);
    }

    /**
     * Adds up what the last run has gained, and returns whether the kernel is still worth running. It must save a fifth
     * of the JVM's work. {@code finished} of the records have a result, and {@code bytes} were copied or compared.
     */
    boolean pays(int records, int finished, long bytes) {
        long saved = finished == 0 ? 0 : output.get(0) / records * finished;
        long spent = output.get(8) + records * WORK_PER_RECORD + bytes / 8 * WORK_PER_CELL;
        gain += saved - saved / 5 - spent;
        return Agent.always || gain > 0;
    }
}
