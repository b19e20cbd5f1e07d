/* Counts and times the calls of a library's candidates, and writes them to a file in FACC_PROFILE_DIR at the end.
   NAME(x) makes a symbol of this library, and `functions` has a line's start for each: see driver/profile.
   Nothing is timed inside a transform, where the clock would add to its time. An inner transform is only counted. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { FUNCTIONS = sizeof functions / sizeof *functions, MOST_INTEGERS = 12, MOST_ROWS = 128 };

/* The calls with the same integers. The last row of a function takes those that find no other. */
struct row {
    long long integers[MOST_INTEGERS], calls, nanoseconds;
    unsigned long addresses;
};

struct facc_visit {
    void *row;
    long long start, earlier;
    int function;
};

static struct row rows[FUNCTIONS][MOST_ROWS + 1];
static int used[FUNCTIONS];
static char lock;
static long long begun;
static __thread int depths[FUNCTIONS], transforms;
/* The time of the timed calls that the running one has made so far. */
static __thread long long in_callees;

static long long now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static struct row *find(int function, const long long *integers)
{
    size_t bytes = functions[function].integers * sizeof *integers;
    struct row *row = rows[function];
    while (__atomic_test_and_set(&lock, __ATOMIC_ACQUIRE)) {}
    while (row < rows[function] + used[function] && memcmp(row->integers, integers, bytes))
        row++;
    if (row == rows[function] + used[function] && used[function] < MOST_ROWS)
        memcpy(row->integers, integers, bytes), used[function]++;
    __atomic_clear(&lock, __ATOMIC_RELEASE);
    return row;
}

/* `function` is negative where shared text is some other function. A recursion counts as one call. */
struct facc_visit NAME(enter)(int function, unsigned long addresses, const long long *integers)
{
    struct facc_visit visit = {NULL, 0, 0, function};
    struct row *row;
    if (function < 0 || depths[function]++ > 0 || (transforms && !functions[function].is_transform))
        return visit;

    row = find(function, integers);
    __atomic_or_fetch(&row->addresses, addresses, __ATOMIC_RELAXED);
    __atomic_add_fetch(&row->calls, 1, __ATOMIC_RELAXED);
    if (transforms)
        return visit;

    transforms = functions[function].is_transform;
    visit.row = row;
    visit.earlier = in_callees;
    in_callees = 0;
    visit.start = now(CLOCK_MONOTONIC);
    return visit;
}

void NAME(leave)(struct facc_visit *visit)
{
    struct row *row = visit->row;
    if (visit->function >= 0)
        depths[visit->function]--;
    if (row) {
        long long time = now(CLOCK_MONOTONIC) - visit->start;
        __atomic_add_fetch(&row->nanoseconds, time - in_callees, __ATOMIC_RELAXED);
        in_callees = visit->earlier + time;
        transforms = 0;
    }
}

__attribute__((constructor)) static void start(void) { begun = now(CLOCK_MONOTONIC); }

/* This process's file, to be added to. NULL if there is none. */
static FILE *open_record(void)
{
    const char *folder = getenv("FACC_PROFILE_DIR");
    char path[4096];
    if (!folder || snprintf(path, sizeof path, "%s/%ld", folder, (long)getpid()) >= (int)sizeof path)
        return NULL;
    return fopen(path, "a");
}

/* A line for the process, and one for each row: calls, time outside other rows, alignment, integers. */
__attribute__((destructor)) static void finish(void)
{
    long long wall = now(CLOCK_MONOTONIC) - begun, busy = now(CLOCK_PROCESS_CPUTIME_ID);
    FILE *file = open_record();
    if (!file)
        return;
    fprintf(file, "%lld\n", wall > busy ? wall : busy);
    for (int function = 0; function < FUNCTIONS; function++)
        for (struct row *row = rows[function]; row <= rows[function] + MOST_ROWS; row++) {
            if (!row->calls)
                continue;
            fprintf(file, "%s\t%lld %lld %d", functions[function].start, row->calls, row->nanoseconds,
                    1 << __builtin_ctzl(row->addresses | 64));
            for (int at = 0; at < functions[function].integers && row < rows[function] + MOST_ROWS; at++)
                fprintf(file, " %lld", row->integers[at]);
            fputc('\n', file);
        }
    fclose(file);
}
