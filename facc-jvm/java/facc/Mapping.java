package facc;

/** Applies a function to each record of a partition, in batches where that is safe and gains. */
abstract class Mapping extends Records {
    /** For each record of the batch, its row in the workspace, or -1 if it runs the original. */
    private final int[] rows = new int[MOST_IN_BATCH];
    private int rowCount;
    private boolean hasResults;
    /** The index in the batch of the next record. */
    private int position;
    /** The record of the batch that has been put back as it was, for the code that uses its result. */
    private int rewound = -1;

    /** The record whose result {@link #next} gave last. */
    Object record;

    Mapping(Source source, Closure closure) {
        super(source, closure);
    }

    /** Calls the function itself. */
    abstract Object original(Object given);

    /** What the kernel is applied to. It may throw if the record is not of the right kind. */
    Object argumentOf(Object given) {
        return given;
    }

    /** What {@link #original} would give, from the kernel's result. */
    Object complete(Object given, Object result) {
        return result;
    }

    final boolean hasNext() {
        if (position < count) {
            return true;
        }
        leaveLastRecord();
        if (failure != null) {
            if (failedToTell) {
                throw takeFailure();
            }
            return true;
        }
        if (source.hasNext()) {
            return true;
        }
        publishCounts();
        return false;
    }

    final Object next() {
        leaveLastRecord();
        if (position == count) {
            if (failure != null) {
                throw takeFailure();
            }
            if (!startsBatch()) {
                record = readOne();
                tally(false, 1);
                return original(record);
            }
            runBatch();
        } else if (!wasSharedChanged && watched.size > 0 && watched.hasChanged() || !ownsWorkspace()) {
            hasResults = mayBatch = false;
        }

        int index = position++;
        record = batch[index];
        if (wereRecordsChanged || wasSharedChanged) {
            goBackTo(index);
            rewound = index;
            // The code that uses the results may change the same data again.
            hasResults &= !wasSharedChanged;
        }
        return resultOf(rows[index]);
    }

    private void leaveLastRecord() {
        if (rewound >= 0) {
            comeBackFrom(rewound);
            rewound = -1;
        }
    }

    private Object resultOf(int row) {
        if (!hasResults || row < 0 || !workspace.hasResult(kernel, row)) {
            tally(false, 1);
            return original(record);
        }

        Object result = complete(record, workspace.result(closure, row));
        if (kernel.resultsToCheck > 0) {
            Object expected = original(record);
            hasResults = kernel.check(result, expected);
            result = expected;
        }
        tally(hasResults, 1);
        return result;
    }

    private void runBatch() {
        position = count = rowCount = 0;
        workspace.input.clear();
        workspace.input.reserve(8L * MOST_IN_BATCH * kernel.recordCells);
        readBatch();

        hasResults = rowCount > 0 && workspace.run(kernel, rowCount);
        mayBatch &= hasResults && workspace.pays(kernel, rowCount, packedBytes() + bytesWatched());
    }

    @Override
    final void prepare(Reads reads) {
        closure.packer.shared(closure.captured, workspace.shared, reads);
        workspace.input.reserve(8L * MOST_IN_BATCH * kernel.recordCells);
    }

    @Override
    final long pack(int index) {
        boolean fits;
        try {
            fits = closure.packer.record(argumentOf(batch[index]), workspace.input, 8L * rowCount * kernel.recordCells);
        } catch (RuntimeException error) {
            fits = false;
        }
        rows[index] = fits ? rowCount++ : -1;
        return packedBytes();
    }

    private long packedBytes() {
        return workspace.input.end - 8L * MOST_IN_BATCH * kernel.recordCells;
    }
}
