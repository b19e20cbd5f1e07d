
/* Times the loops that sum. This follows recorder.c in one file, and `loops` has a line's start for each loop.
   A loop's time has all that it calls, since each loop is replaced or kept by itself. */
enum { LOOPS = sizeof loops / sizeof *loops };

/* `alone` is the time in which no transform and no other loop was under way. */
static struct { long long runs, nanoseconds, alone; } laps[LOOPS];
static __thread int loops_under_way;

struct facc_lap { long long start; int loop; };

struct facc_lap NAME(start_lap)(int loop)
{
    loops_under_way++;
    return (struct facc_lap){now(CLOCK_MONOTONIC), loop};
}

void NAME(end_lap)(struct facc_lap *lap)
{
    long long time = now(CLOCK_MONOTONIC) - lap->start;
    __atomic_add_fetch(&laps[lap->loop].runs, 1, __ATOMIC_RELAXED);
    __atomic_add_fetch(&laps[lap->loop].nanoseconds, time, __ATOMIC_RELAXED);
    if (--loops_under_way == 0 && !transforms)
        __atomic_add_fetch(&laps[lap->loop].alone, time, __ATOMIC_RELAXED);
}

/* A line for each loop, also for one that never ran. */
__attribute__((destructor)) static void finish_loops(void)
{
    FILE *file = open_record();
    if (!file)
        return;
    for (int loop = 0; loop < LOOPS; loop++)
        fprintf(file, "%s\t%lld %lld %lld\n", loops[loop], laps[loop].runs, laps[loop].nanoseconds, laps[loop].alone);
    fclose(file);
}
