package facc;

/** The route of a function of {@code map}, {@code mapValues}, {@code filter} or {@code reduce}. */
final class Kernel extends Route {
    /** So many of its first results in a JVM are compared with the original's. */
    private static final int CHECKED_RESULTS = 16;

    final boolean isFold;
    /** Whether a result may hold a shared object, which the next function could then change. */
    final boolean handsOutShared;
    final int recordCells;
    final int resultCells;

    /** Threads may lose each other's counts, which only makes for more comparisons. */
    int resultsToCheck;
    volatile boolean hasFailed;

    Kernel(int number, String name, String owner, String method, String descriptor, boolean isFold,
            boolean handsOutShared, int recordCells, int resultCells) {
        super(number, name, owner, method, descriptor);
        this.isFold = isFold;
        this.handsOutShared = handsOutShared;
        this.recordCells = recordCells;
        this.resultCells = resultCells;
        resultsToCheck = isFold ? 1 : CHECKED_RESULTS;
    }

    /** Compares a result with the original's. After a difference the kernel is never used again. */
    boolean check(Object result, Object original) {
        resultsToCheck--;
        if (!Snapshot.areAlike(result, original)) {
            hasFailed = true;
            Agent.log(name + " runs its original, since its kernel gave another result; this is a bug in FACC");
        }
        return !hasFailed;
    }
}
