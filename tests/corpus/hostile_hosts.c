/* Functions in which the syntax tree suggests a region that cannot be replaced. */
// everywhere
#include "sums.h"
#include <stdlib.h>

/* The copy would mean something else. */

#define SIGN_BY_NAME (__func__[0] == 'b' ? 1 : -1)

// kept: by_name could not be shown to compute the same
float by_name(float *z)
{
    STAGES(float, EVEN, ODD, 32, SIGN_BY_NAME)
    return z[0];
}

// kept: by_type could not be shown to compute the same
/* In the copy, `z` is a pointer. */
float by_type(const float *x)
{
    float z[64];
    for (int i = 0; i < 64; i++)
        z[i] = x[i] * x[i];
    APART;
    STAGES(float, EVEN, ODD, 32, sizeof(__typeof__(z)) > 8 ? 1 : -1)
    APART;
    return z[3];
}

int direction = 1;

/* It has the name of one of LLVM's pure functions. */
static int smin(void)
{
    return direction;
}

// kept: outdated could not be shown to compute the same
float outdated(float *z)
{
    direction = -1;
    int sign = smin();
    direction = 1;
    APART;
    STAGES(float, EVEN, ODD, 32, sign)
    return z[0];
}

/* A variable is read afterwards. */

// kept: typed it sets a variable
/* Only a type names it. */
float typed(float *z)
{
    int span = 1;
    APART;
    for (span = 1; span < 32; span *= 2)
        for (int a = 0; a < 32; a++)
            if (!(a & span))
                BUTTERFLY(float, EVEN, ODD, a, a + span, cosf(M_PI * (a % span) / span), sinf(M_PI * (a % span) / span))
    APART;
    return ((float (*)[span]){(void *)z})[1][0];
}

struct tally {
    int done;
};

int rounds = 1;

// kept: tallied `tally`
/* The caller may pass the address of `rounds`. */
float tallied(float *z, struct tally *tally)
{
    for (int span = 1; span < 32; span *= 2) {
        for (int a = 0; a < 32; a++)
            if (!(a & span))
                BUTTERFLY(float, EVEN, ODD, a, a + span, cosf(M_PI * (a % span) / span), rounds * sinf(M_PI * (a % span) / span))
        tally->done = -1;
    }
    return z[0];
}

/* The scratch is read afterwards. */

// kept: next_turn may be read
float next_turn(float *z)
{
    float sum = 0;
    int pass = 0;
    for (float work[64]; pass < 2; pass++) {
        if (pass)
            sum += fabsf(work[5]);
        THROUGH(work, 32)
    }
    return sum;
}

// kept: older_block may be read
float older_block(float *z)
{
    float sum = 0, *older = NULL;
    for (int pass = 0; pass < 2; pass++) {
        float *work = calloc(64, sizeof *work);
        sum += older ? fabsf(older[3]) : 0;
        APART;
        THROUGH(work, 32)
        APART;
        free(older);
        older = work;
    }
    free(older);
    return sum;
}

// kept: backward may be read
float backward(float *z)
{
    float work[64];
    int passes = 0;
again:
    if (passes++)
        return work[3];
    THROUGH(work, 32)
    goto again;
}

// kept: half_cleared may be read
float half_cleared(float *z)
{
    float work[64];
    THROUGH(work, 32)
    APART;
    __builtin_memset(work, 0, sizeof work / 2);
    return work[40];
}

static void show(float (*work)[64])
{
    printf("%f\n", (*work)[3]);
}

// kept: cleaned may be read
float cleaned(float *z)
{
    float work[64] __attribute__((cleanup(show)));
    THROUGH(work, 32)
    return z[0];
}

// kept: disguised where FACC does not follow
float disguised(float *z)
{
    float work[64];
    volatile size_t address = (size_t)work;
    APART;
    THROUGH(work, 32)
    APART;
    return ((float *)address)[3];
}

int mark_place(void) __attribute__((returns_twice, weak));
void return_to_place(void) __attribute__((noreturn, weak));

// kept: resumed cannot follow a jump
float resumed(float *z)
{
    float work[64];
    if (mark_place())
        return work[3];
    APART;
    THROUGH(work, 32)
    APART;
    return_to_place();
}

// hint: vouched_for scratch(work)
// kept: vouched_for may be read
/* The hint is true of the callers, but not of the function itself. */
float vouched_for(float *z, float *work)
{
    THROUGH(work, 32)
    APART;
    return work[3];
}

/* The next pass reads the scratch. */

struct setting {
    float is_fresh;
    void *next;
};

// kept: stale may go another way
float stale(float *z)
{
    float work[64];
    struct setting setting = {1, NULL};
    for (int pass = 0; pass < 2; pass++) {
        THROUGH_IF(setting.is_fresh > 0, work, 32)
        z[0] = fabsf(z[0]);
        setting.is_fresh = 0;
    }
    return z[0];
}

// kept: worn the next pass may take that for its input
float worn(const float *x, float *z)
{
    float work[64], sum = 0;
    for (int i = 0; i < 64; i++)
        work[i] = x[i] * x[i];
    for (int pass = 0; pass < 2; pass++) {
        for (int k = 0; k < 32; k++) {
            BIN(EVEN(k), ODD(k), work, 32)
            for (int i = 0; k == 31 && i < 64; i++)
                work[i] /= 2;
        }
        sum += fabsf(z[3]);
    }
    return sum;
}

/* The printing cannot wait. */

// kept: peeking its printing
float peeking(const float *x, float *re, float *im)
{
    const float *next = re + 1;
    for (int k = 0; k < 32; k++) {
        BIN(re[k], im[k], x, 32)
        printf("%f\n", next[k]);
    }
    return 0;
}

// kept: skipping its printing
float skipping(const float *x, float *re, float *im)
{
    for (int k = 0; k < 32; k++) {
        BIN(re[k], im[k], x, 32)
        if (k % 2)
            continue;
        printf("%f\n", re[k]);
    }
    return 0;
}

// kept: shadowing its printing
float shadowing(const float *x, float *re, float *im, int label)
{
    for (int k = 0; k < 32; k++) {
        int label = 7;
        BIN(re[k], im[k], x, 32)
        printf("%d %f\n", label, re[k]);
    }
    return label;
}

// kept: meddling its printing
float meddling(float *x, float *re, float *im)
{
    for (int k = 0; k < 32; k++) {
        BIN(re[k], im[k], x, 32)
        x[0] = printf("%f\n", re[k]);
    }
    return 0;
}
