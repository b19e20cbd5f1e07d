package facc;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;

/** The memory beside the heap of one running kernel. When its task ends, another may take it. */
final class Workspace {
    private static final long MB = 1 << 20;
    private static final long OUTPUT_BYTES = 8 * MB;
    private static final long OWN_BYTES = 32 * MB;
    private static final int MOST_IN_A_TASK = 8;
    private static final int HEADER_BYTES = 24;

    /** What a record costs beside its kernel, and what copying 8 bytes does, in the units of src/c/cost.rs. */
    private static final long WORK_PER_RECORD = 150;
    private static final long WORK_PER_CELL = 2;

    private static final Deque<Workspace> FREE = new ConcurrentLinkedDeque<>();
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

        /** Gives null if the task has had all that it may. */
        Workspace take() {
            if (workspaces.size() == MOST_IN_A_TASK) {
                return null;
            }
            Workspace free = FREE.pollFirst();
            Workspace workspace = free == null ? new Workspace() : free;
            workspaces.add(workspace);
            return workspace;
        }

        void end() {
            for (Workspace workspace : workspaces) {
                workspace.generation++;
                workspace.gain = 0;
                workspace.shared.clear();
                workspace.input.clear();
                FREE.addFirst(workspace);
            }
            workspaces.clear();
            root = null;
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
     * of the JVM's work. The run had so many {@code records}, and {@code bytes} were copied or compared for it.
     */
    boolean pays(Kernel kernel, int records, long bytes) {
        long saved = output.get(0) * output.get(16) / (kernel.isFold ? 1 : records);
        long spent = output.get(8) + records * WORK_PER_RECORD + bytes / 8 * WORK_PER_CELL;
        gain += saved - saved / 5 - spent;
        return Agent.always || gain > 0;
    }
}
