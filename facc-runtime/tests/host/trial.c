/* The first-call check is handed originals that are right but for one fault each. */
#include <errno.h>

#include "support.h"

enum { N = 60, STRIDE = 2, FLOATS = 2 * N * STRIDE };

typedef enum {
    NO_FAULT, WRONG_BIN, NAN_BIN, INFINITE_BIN, UNWRITTEN_BIN, WRONG_COLUMN, READS_GAP, READS_OUTPUT, READS_SCRATCH, READS_BEYOND,
    WRITES_GAP, COPIES_GAP, WRITES_BEYOND, WRITES_BEFORE, WRITES_INPUT, NEGATES_ZERO, SETS_ERRNO, WRITES_MEMBER, WRITES_SAME_VALUE,
    WRITES_PAST_STRUCT, FAULTS
} fault;

typedef struct { float *input, *output, *work; int length, status, other; } request;

static void original(request *r, fault f)
{
    float *x = r->input, *y = r->output;
    const float leak = f == READS_GAP ? x[2] : f == READS_OUTPUT ? y[0] : f == READS_SCRATCH ? r->work[0] : f == READS_BEYOND ? x[FLOATS + 1] : 0;
    for (int k = 0; k < N - (f == UNWRITTEN_BIN); k++) {
        double re = 0 * leak, im = 0;
        for (int t = 0; t < N; t++) {
            const double angle = -2 * M_PI * (k * t % N) / N, gain = f == WRONG_COLUMN && t == 7 ? 1.0005 : 1;
            re += gain * (x[4 * t] * cos(angle) - x[4 * t + 1] * sin(angle));
            im += gain * (x[4 * t] * sin(angle) + x[4 * t + 1] * cos(angle));
        }
        y[4 * k] = (float)re, y[4 * k + 1] = (float)im;
    }
    r->work[0] = 1, r->length = N;

    switch (f) {
    case WRONG_BIN: y[8] += 0.01f; break;
    case NAN_BIN: y[8] = NAN; break;
    case INFINITE_BIN: y[9] = INFINITY; break;
    case WRITES_GAP: y[2] = 0; break;
    case COPIES_GAP: y[2] = y[6]; break;
    case WRITES_BEYOND: y[FLOATS + 40] = 0; break;
    case WRITES_BEFORE: r->work[-1] = 0; break;
    case WRITES_INPUT: x[4] = x[2]; break;
    case NEGATES_ZERO: x[0] = x[0] == 0 ? -x[0] : x[0]; break;
    case SETS_ERRNO: errno = 0; break;
    case WRITES_MEMBER: r->other++; break;
    case WRITES_SAME_VALUE: r->status = 0; break;
    case WRITES_PAST_STRUCT: r[1].length = 0; break;
    default: break;
    }
}

/* As an adapter does it. */
static int try(facc_verdicts *verdicts, fault f)
{
    facc_trial *trial = facc_trial_begin();
    request given = {.other = 5};
    given.input = facc_trial_buffer(trial, FLOATS * sizeof(float), 0);
    given.output = facc_trial_buffer(trial, FLOATS * sizeof(float), 0);
    given.work = facc_trial_buffer(trial, 10 * sizeof(float), 1);
    request *copy = facc_trial_copy(trial, &given, sizeof given);
    facc_dft job = in_place(given.input, N, STRIDE);
    job.output = pairs_at(given.output, STRIDE);

    int passed = 1, powers[] = {0, FACC_IMPULSE};
    for (int round = 0; passed && round < 2; round++) {
        REQUIRE(facc_trial_arm(trial, &job, powers[round]));
        facc_trial_spoil(&copy->status, sizeof copy->status);
        facc_trial_watch(trial);
        original(copy, f);
        facc_trial_excuse(trial, &copy->length, sizeof copy->length);
        passed = facc_trial_judge(trial, &job, 1e-4);
    }
    return facc_trial_end(trial, verdicts, &(facc_shape){{f}}, passed);
}

int main(int count, char **arguments)
{
    static facc_verdicts verdicts;
    REQUIRE(count == 2);
    choose_back_end(arguments);
    for (fault f = NO_FAULT; f < FAULTS; f++) {
        const int wanted = f == NO_FAULT ? FACC_PASSED : FACC_REFUSED;
        dprintf(1, "fault %d\n", f);
        errno = ERANGE;
        REQUIRE(try(&verdicts, f) == wanted && errno == ERANGE);
        REQUIRE(facc_verdict(&verdicts, &(facc_shape){{f}}) == wanted);
    }
}
