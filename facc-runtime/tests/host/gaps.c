/* The first-call check of a short column of a wide table. It must notice any touch of the gaps, and must not fill them. */
#include <sys/resource.h>

#include "support.h"

enum { N = 32, STRIDE = 1 << 19, FLOATS = 2 * N * STRIDE };

typedef enum {
    NO_FAULT, WRITES_NEAR, WRITES_DEEP, ZEROES_DEEP, READS_NEAR, READS_DEEP, CLEARS_ROW, WRITES_FAR_BEYOND, WRITES_FAR_BEFORE, FAULTS
} fault;

/* The runtime itself is the original. */
static void original(float *z, const facc_dft *job, fault f)
{
    REQUIRE(facc_run(job));
    float *const row = z + 2 * STRIDE * 7;
    switch (f) {
    case WRITES_NEAR: row[5] = 1; break;
    case WRITES_DEEP: row[STRIDE + 3] = 1; break;
    case ZEROES_DEEP: row[STRIDE + 3] = 0; break;
    case READS_NEAR: row[0] += 1e-9f * row[5]; break;
    case READS_DEEP: row[0] += *(volatile float *)&row[STRIDE + 3]; break;
    case CLEARS_ROW: memset(row + 4096, 0, 8192); break;
    case WRITES_FAR_BEYOND: z[FLOATS + 1000000] = 0; break;
    case WRITES_FAR_BEFORE: z[-1000000] = 0; break;
    default: break;
    }
}

static int try(fault f)
{
    facc_trial *trial = facc_trial_begin();
    float *z = facc_trial_buffer(trial, FLOATS * sizeof(float), 0);
    const facc_dft job = in_place(z, N, STRIDE);

    int passed = 1, powers[] = {0, FACC_IMPULSE};
    for (int round = 0; passed && round < 2; round++) {
        REQUIRE(facc_trial_arm(trial, &job, powers[round]));
        original(z, &job, f);
        passed = facc_trial_judge(trial, &job, 1e-4);
    }
    return facc_trial_end(trial, NULL, NULL, passed);
}

static long page_faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

int main(int count, char **arguments)
{
    REQUIRE(count == 2);
    choose_back_end(arguments);

    /* The table has 32768 pages. */
    const long before = page_faults();
    REQUIRE(try(NO_FAULT) == FACC_PASSED && page_faults() - before < 500);

    for (fault f = NO_FAULT + 1; f < FAULTS; f++) {
        dprintf(1, "fault %d\n", f);
        REQUIRE(try(f) == FACC_REFUSED);
    }
}
