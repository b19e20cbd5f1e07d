package facc;

import java.util.Arrays;

/**
 * Reads a partition's records ahead of their use, in such a way that nothing can tell.
 *
 * <p>An exception of the source is thrown when its turn has come. A source that changes a record after it has handed it
 * out, or that changes what the kernel shares, is found out, and each record is then used as it was at its own time.
 */
abstract class Records {
    static final int MOST_IN_BATCH = 256;
    static final int LANES = 32;
    /** A batch has as many full vectors of records as take about so many bytes. */
    private static final long BATCH_BYTES = 128 << 10;
    /** So many records of a source that runs the user's code go one by one, to see whether it reuses objects. */
    private static final int WATCHED_RECORDS = 4;

    /** The records that come from a partition, and what is known of the code around them. */
    interface Source {
        boolean hasNext();

        Object next();

        /** Whether it only hands out records that exist already, so that reading ahead has no effect at all. */
        boolean isStored();

        /** Whether the code that is now asking for a record will ask for all of them. */
        boolean willBeDrained();
    }

    final Source source;
    final Closure closure;
    final Kernel kernel;
    final boolean isStored;
    private final Thread thread = Thread.currentThread();

    /** Set until it is known that the rest of the partition runs the original. */
    boolean mayBatch = true;
    Workspace workspace;
    private int generation;
    private int recordsToWatch;
    private Object lastRecord;

    final Object[] batch = new Object[MOST_IN_BATCH];
    int count;
    private int batchSize = LANES;
    private long bytesPacked;
    /** What the source threw after the records of the batch, and whether that was in {@code hasNext}. */
    Throwable failure;
    boolean failedToTell;

    /** The records of the batch as they were read, and where the entries of each start. */
    final Snapshot earlier = new Snapshot();
    private final int[] starts = new int[MOST_IN_BATCH + 1];
    boolean wereRecordsChanged;
    /** The shared data that other code can reach, as it was packed. */
    Snapshot watched = new Snapshot();
    /** Whether the source changed that while it made the last record of the batch, or found that it has no more. */
    boolean wasSharedChanged;
    /** The records before this one were read before that change. */
    int firstAfterChange;

    private long accelerated;
    private long fallback;

    Records(Source source, Closure closure) {
        this.source = source;
        this.closure = closure;
        kernel = closure.kernel;
        isStored = source.isStored();
        // The first call also initialises the classes that the function uses.
        recordsToWatch = isStored ? 1 : WATCHED_RECORDS;
    }

    /** Packs a record before anything can have changed it. Returns the bytes of the batch so far. */
    abstract long pack(int index);

    /** Packs what does not depend on the records, if the workspace is new. */
    abstract void prepare(Reads reads);

    /** Whether the next record is to be read as part of a batch. */
    final boolean startsBatch() {
        if (!mayBatch || recordsToWatch > 0) {
            return false;
        }
        if (kernel.hasFailed || Thread.currentThread() != thread) {
            mayBatch = false;
        } else if (workspace == null) {
            mayBatch = open();
        } else {
            mayBatch = ownsWorkspace() && !watched.hasChanged();
        }
        return mayBatch;
    }

    final boolean ownsWorkspace() {
        return workspace.generation == generation;
    }

    private boolean open() {
        Workspace.Task task = Workspace.task();
        if (task.root == null || !isStored && !source.willBeDrained()) {
            Agent.log(kernel.name + " runs its original in a stage that computes its records and may not use them all");
            return false;
        }
        workspace = task.take();
        if (workspace == null) {
            return false;
        }

        generation = workspace.generation;
        try {
            Reads reads = new Reads();
            prepare(reads);
            watched = reads.watch(task.root, kernel.handsOutShared);
            return true;
        } catch (RuntimeException | LinkageError error) {
            return false;
        }
    }

    /** Reads a record that is not part of a batch. */
    final Object readOne() {
        if (recordsToWatch == 0 || isStored) {
            recordsToWatch = 0;
            return source.next();
        }

        earlier.clear();
        mayBatch &= earlier.addRecord(lastRecord);
        lastRecord = source.next();
        mayBatch &= !earlier.hasChanged();
        recordsToWatch = mayBatch ? recordsToWatch - 1 : 0;
        return lastRecord;
    }

    /** Reads at least one record, or throws as the source does. */
    final void readBatch() {
        Arrays.fill(batch, 0, count, null);
        earlier.clear();
        count = 0;
        firstAfterChange = MOST_IN_BATCH;
        batch[0] = source.next();

        boolean goesOn = accept();
        while (goesOn) {
            try {
                failedToTell = true;
                if (!source.hasNext()) {
                    break;
                }
                failedToTell = false;
                batch[count] = source.next();
            } catch (Throwable thrown) {
                failure = thrown;
                break;
            }
            goesOn = accept();
        }

        if (isStored) {
            // In a loop of their own, the records' misses in the cache overlap.
            for (int index = 0; index < count; index++) {
                bytesPacked = pack(index);
            }
        } else {
            noteSharedChange();
            wereRecordsChanged = earlier.keepChanged();
            mayBatch &= !wereRecordsChanged && !wasSharedChanged;
        }

        long fitting = BATCH_BYTES * count / (bytesPacked + 1);
        batchSize = (int) Math.max(LANES, Math.min(fitting, MOST_IN_BATCH) / LANES * LANES);
    }

    /** Takes in the record that has just been read. Returns whether the batch has room for another. */
    private boolean accept() {
        if (isStored) {
            return ++count < batchSize;
        }

        noteSharedChange();
        mayBatch &= earlier.addRecord(batch[count]) && !wasSharedChanged;
        starts[count + 1] = earlier.size;
        bytesPacked = pack(count++);
        return mayBatch && count < batchSize;
    }

    private void noteSharedChange() {
        if (!wasSharedChanged && watched.hasChanged()) {
            wasSharedChanged = watched.keepChanged();
            firstAfterChange = count;
        }
    }

    /** Makes a record of the batch, and the shared data, what they were when it was read. */
    final void goBackTo(int index) {
        if (wereRecordsChanged) {
            earlier.swapIn(starts[index], starts[index + 1]);
        }
        if (wasSharedChanged && index < firstAfterChange) {
            watched.swapIn(0, watched.size);
        }
    }

    final void comeBackFrom(int index) {
        if (wasSharedChanged && index < firstAfterChange) {
            watched.swapBack(0, watched.size);
        }
        if (wereRecordsChanged) {
            earlier.swapBack(starts[index], starts[index + 1]);
        }
    }

    /** The bytes that were copied or compared to be sure of the batch. */
    final long bytesWatched() {
        return 3 * earlier.bytes + watched.bytes * count * (isStored ? 1 : 2) / 2;
    }

    final RuntimeException takeFailure() {
        Throwable thrown = failure;
        failure = null;
        return Memory.rethrow(thrown);
    }

    /** Counts reach the route in bulk, so that threads do not meet for each record. */
    final void tally(boolean isAccelerated, int records) {
        if (isAccelerated) {
            accelerated += records;
        } else {
            fallback += records;
        }
        if (accelerated + fallback >= MOST_IN_BATCH || workspace == null && mayBatch) {
            publishCounts();
        }
    }

    final void publishCounts() {
        kernel.accelerated.add(accelerated);
        kernel.fallback.add(fallback);
        accelerated = fallback = 0;
    }
}
