/* What an adapter may ask of the FACC runtime. Every symbol carries the ABI version. */
#ifndef FACC_H
#define FACC_H

#include <stddef.h>

#define facc_run facc1_run
#define facc_run_real facc1_run_real
#define facc_count facc1_count
#define facc_verdict facc1_verdict
#define facc_trial_begin facc1_trial_begin
#define facc_trial_buffer facc1_trial_buffer
#define facc_trial_arm facc1_trial_arm
#define facc_trial_judge facc1_trial_judge
#define facc_trial_end facc1_trial_end
#define facc_trial_owns facc1_trial_owns
#define facc_allocate facc1_allocate
#define facc_release facc1_release
#define facc_same_bytes facc1_same_bytes
#define facc_root facc1_root
#define facc_held facc1_held

#ifdef _MSC_VER
#define FACC_THREAD_LOCAL __declspec(thread)
#define FACC_INLINE static __forceinline
#define FACC_OUTLINE static __declspec(noinline)
#else
#define FACC_THREAD_LOCAL __thread
#define FACC_INLINE static inline __attribute__((always_inline))
#define FACC_OUTLINE static __attribute__((noinline))
#endif

/* The longest transform that the runtime takes on. */
#define FACC_MAX_POINTS 4194304

typedef enum { FACC_F32 = 4, FACC_F64 = 8 } facc_scalar;
typedef enum { FACC_NATURAL, FACC_BIT_REVERSED } facc_order;

/* Complex numbers in memory: number k is re[k * step] + i im[k * step]. */
typedef struct {
    const void *re, *im;
    size_t step;
    facc_scalar scalar;
    facc_order order;
} facc_array;

/* output[k] = scale * sum over t of input[t] * exp(sign * 2 pi i k t / n).
   The two arrays are the same or do not overlap. */
typedef struct {
    size_t n;
    int sign;
    double scale;
    facc_array input, output;
    int range; /* the largest sample must be zero, or between 2^-range and 2^range */
} facc_dft;

/* Computes the transform. Returns 0, with nothing written, if a sample is out of range or
   not finite, or if no plan or scratch can be had. Never changes errno. */
int facc_run(const facc_dft *job);

typedef enum { FACC_FIRST, FACC_INNER, FACC_LAST } facc_bins; /* bin 0, bins 1 to n - 1, or bin n */
typedef enum { FACC_RE, FACC_IM } facc_part;

/* Evenly spaced numbers that hold one part of some bins. Going forward each is `gain` times its bin,
   and going back the bin is `gain` times it. */
typedef struct {
    const void *at;
    ptrdiff_t step;
    facc_bins bins;
    facc_part part;
    double gain; /* zero for one number that is written as zero, or is not used */
} facc_slots;

/* The DFT of 2n real samples if `sign` is negative, and otherwise the way back. Samples and slots may overlap. */
typedef struct {
    size_t n;
    int sign;
    double scale;
    facc_scalar scalar;
    const void *samples;
    int count;
    facc_slots slots[8];
    int range;
} facc_real_dft;

/* As facc_run. */
int facc_run_real(const facc_real_dft *job);

FACC_INLINE int facc_power_of_two(size_t n) { return (n & (n - 1)) == 0; }

/* The number of points for a logarithm, or for a count of real numbers. Zero if there is none. */
FACC_INLINE size_t facc_from_log2(long long bits) { return bits >= 0 && bits < 31 ? (size_t)1 << bits : 0; }
FACC_INLINE size_t facc_from_reals(long long count) { return count > 0 && count % 2 == 0 ? (size_t)count / 2 : 0; }

double facc_root(size_t n);

/* Set while an original runs in place of its adapter, so that the guards inside it stand aside. */
extern FACC_THREAD_LOCAL int facc_held;

FACC_INLINE int facc_aligned(const void *p, size_t bytes) { return p && (size_t)p % bytes == 0; }

FACC_INLINE int facc_apart(const void *a, size_t a_bytes, const void *b, size_t b_bytes)
{
    return (size_t)a + a_bytes <= (size_t)b || (size_t)b + b_bytes <= (size_t)a;
}

/* Reads a member of a plan whose type the adapter cannot see. */
#define FACC_FIELD(type, plan, offset) (*(type const *)((const char *)(plan) + (offset)))

/* malloc, free and memcmp, for code that cannot include the C library's headers: they may
   declare the name of the function that is replaced. */
void *facc_allocate(size_t bytes);
void facc_release(void *block);
int facc_same_bytes(const void *a, const void *b, size_t bytes);

/* The first-call check: sizes that the build did not try are compared with the original once. */

typedef struct { unsigned slots[512]; } facc_verdicts;
typedef struct facc_trial facc_trial;
enum { FACC_REFUSED, FACC_PASSED, FACC_UNTRIED };

/* What is known of this size and variant (below 256). A full table answers FACC_REFUSED. */
int facc_verdict(facc_verdicts *verdicts, size_t n, unsigned variant);
/* Starts a trial, or returns NULL if there is no memory for one. */
facc_trial *facc_trial_begin(void);
/* A private buffer with wide margins. If `scratch`, the original may leave anything in it. */
void *facc_trial_buffer(facc_trial *trial, size_t bytes, int scratch);
/* Writes a new test signal to the job's input. Returns 0 if the original must not be called. */
int facc_trial_arm(facc_trial *trial, const facc_dft *job);
/* Whether a block that the original returned is large enough to be read. */
int facc_trial_owns(void *block, size_t bytes);
/* Whether the original computed the job to within `tolerance`, and changed nothing else. */
int facc_trial_judge(facc_trial *trial, const facc_dft *job, double tolerance);
/* A tolerance that grows with the size, from `least` to 5e-4. */
FACC_INLINE double facc_tolerance(double least, double per_point, size_t n)
{
    double grown = per_point * (double)n;
    return grown < least ? least : grown > 5e-4 ? 5e-4 : grown;
}
/* Records the verdict, frees the trial and returns `passed`. */
int facc_trial_end(facc_trial *trial, facc_verdicts *verdicts, size_t n, unsigned variant, int passed);

/* Call counts, under the `stats` feature. */

typedef struct facc_counter {
    const char *library, *function;
    size_t accelerated, fallback, listed;
    struct facc_counter *next;
} facc_counter;

void facc_count(facc_counter *counter, int accelerated);

#ifdef FACC_STATS
#define FACC_COUNTER(name, library, function) static facc_counter name = {library, function, 0, 0, 0, 0}
#define FACC_COUNT(name, accelerated) facc_count(&name, accelerated)
#else
#define FACC_COUNTER(name, library, function) struct name
#define FACC_COUNT(name, accelerated) ((void)0)
#endif

#endif
