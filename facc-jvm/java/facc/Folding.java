package facc;

import java.util.Arrays;

/** Reduces a partition from left to right. Each step needs the one before, so its kernel has a single lane. */
abstract class Folding extends Records {
    private Object[] arguments;

    Folding(Source source, Closure closure) {
        super(source, closure);
    }

    /** Calls the function itself. */
    abstract Object original(Object soFar, Object record);

    /** The source must have a record. */
    final Object reduce() {
        Object soFar = readOne();
        int steps = 0;
        try {
            while (source.hasNext()) {
                // The first step also initialises the classes that the function uses.
                if (steps++ > 0 && startsBatch()) {
                    soFar = reduceBatch(soFar);
                } else {
                    tally(false, 1);
                    soFar = original(soFar, readOne());
                }
                if (failure != null) {
                    throw takeFailure();
                }
            }
        } finally {
            publishCounts();
        }
        return soFar;
    }

    private Object reduceBatch(Object soFar) {
        // What has been reduced so far may hold parts of records, and is packed only after the batch has been read.
        Snapshot before = new Snapshot();
        mayBatch = isStored || before.addRecord(soFar);
        if (!mayBatch) {
            return soFar;
        }
        readBatch();

        boolean isUnchanged = !wereRecordsChanged && !wasSharedChanged && !before.hasChanged();
        boolean hasResult = isUnchanged && run(soFar) && workspace.hasResult(kernel, 0);
        mayBatch &= hasResult && workspace.pays(kernel, count, workspace.shared.end + bytesWatched());
        if (hasResult && kernel.resultsToCheck <= 0) {
            tally(true, count);
            return workspace.result(closure, 0);
        }

        Object expected = soFar;
        for (int index = 0; index < count; index++) {
            goBackTo(index);
            try {
                expected = original(expected, batch[index]);
            } finally {
                comeBackFrom(index);
            }
        }
        tally(hasResult && kernel.check(workspace.result(closure, 0), expected), count);
        return expected;
    }

    private boolean run(Object soFar) {
        arguments[arguments.length - 2] = soFar;
        arguments[arguments.length - 1] = Arrays.copyOf(batch, count);
        try {
            workspace.shared.clear();
            closure.packer.shared(arguments, workspace.shared, null);
        } catch (RuntimeException error) {
            return false;
        }
        return workspace.run(kernel, 1);
    }

    @Override
    final void prepare(Reads reads) {
        arguments = Arrays.copyOf(closure.captured, closure.captured.length + 2);
        closure.packer.shared(arguments, workspace.shared, reads);
        workspace.input.cells(kernel.recordCells);
    }

    @Override
    final long pack(int index) {
        return earlier.bytes;
    }
}
