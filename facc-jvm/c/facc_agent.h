/* What glue.c and the generated files of an agent's library know of each other. */
#ifndef FACC_AGENT_H
#define FACC_AGENT_H

#include "facc_java.h"

/* The buffers of one batch of records. Their rows are described in src/kernel/layout.rs.

   The input starts with a row for each record. The output starts with three cells: the work that the JVM would have done,
   the work that was done, and the number of results. Then each record has the row of its result, and a cell that tells whether it has one. */
typedef struct {
    const char *shared, *input;
    char *output, *own;
    i64 records, output_bytes, own_bytes;
} facc_batch;

enum { FACC_HEADER_CELLS = 3 };

/* Each is a file of kernels, compiled for one kind of processor. Those of `reduce` have a single lane. */
typedef void facc_runner(int kernel, facc_batch *batch);
facc_runner facc_run_avx512, facc_run_avx2, facc_run_baseline, facc_run_folds;

/* Whether a call with this row stays on the translated ways through a transform, and throws nothing. */
int facc_follows(int transform, const char *shared);
/* Runs a transform's adapter on these arrays. Returns 0 if it has taken the call. */
int facc_transform(int transform, const char *shared, char *const *ports);
/* Set while an adapter may call the translated original, as its own first-call check does. */
extern __thread int facc_is_priming;

/* The most values in one call of `facc_host`. */
enum { FACC_HOST_LANES = 32 };

/* Has the JVM compute values[i] = function(values[i], values[FACC_HOST_LANES + i]), for each bit i of `lanes`. */
void facc_host(int function, f64 *values, unsigned lanes);

static inline f64 facc_host_one(int function, f64 a, f64 b)
{
    f64 values[2 * FACC_HOST_LANES] = {[0] = a, [FACC_HOST_LANES] = b};
    facc_host(function, values, 1);
    return values[0];
}

/* The limits of `facc_follows`. */
enum { FACC_MOST_DEPTH = 64, FACC_MOST_STEPS = 1 << 29 };
extern __thread i64 facc_steps;
static inline int facc_may_go_on(void) { return ++facc_steps < FACC_MOST_STEPS; }

#endif
