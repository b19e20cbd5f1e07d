/* What an adapter may ask of the FACC runtime. Every symbol carries the ABI version. */
#ifndef FACC_H
#define FACC_H

#include <stddef.h>

#define facc_run_any facc2_run
#define facc_common_library facc2_common_library
#define facc_keep facc2_keep
#define facc_count facc2_count
#define facc_verdict facc2_verdict
#define facc_trial_begin facc2_trial_begin
#define facc_trial_buffer facc2_trial_buffer
#define facc_trial_work facc2_trial_work
#define facc_trial_planes facc2_trial_planes
#define facc_trial_rows facc2_trial_rows
#define facc_trial_copy facc2_trial_copy
#define facc_trial_arm_for facc2_trial_arm_for
#define facc_trial_spoil facc2_trial_spoil
#define facc_trial_watch facc2_trial_watch
#define facc_trial_excuse facc2_trial_excuse
#define facc_trial_adopt facc2_trial_adopt
#define facc_trial_judge facc2_trial_judge
#define facc_trial_end facc2_trial_end
#define facc_trial_abandon facc2_trial_abandon
#define facc_match facc2_match
#define facc_learn facc2_learn
#define facc_clear facc2_clear
#define facc_store_spans facc2_store_spans
#define facc_fingerprint facc2_fingerprint
#define facc_fill_wave facc2_fill_wave
#define facc_is_wave facc2_is_wave
#define facc_allocate facc2_allocate
#define facc_release facc2_release
#define facc_same_bytes facc2_same_bytes
#define facc_root facc2_root

/* clang-cl has the extensions of GNU C, though it does not say so. */
#if defined __GNUC__ || defined __clang__
#define FACC_GNU
#endif

#ifdef _MSC_VER
#define FACC_THREAD_LOCAL __declspec(thread)
#define FACC_ALWAYS_INLINED __forceinline
#define FACC_NEVER_INLINED __declspec(noinline)
#define FACC_WEAK
#else
#define FACC_THREAD_LOCAL __thread
#define FACC_ALWAYS_INLINED inline __attribute__((always_inline))
#define FACC_NEVER_INLINED __attribute__((noinline))
#define FACC_WEAK __attribute__((weak))
#endif
#define FACC_INLINE static FACC_ALWAYS_INLINED
#define FACC_OUTLINE static FACC_NEVER_INLINED

/* Goes before an adapter that the user's own C calls. An emitted folder gives it a visibility. */
#ifndef FACC_ROUTE
#define FACC_ROUTE
#endif

/* FACC's C must notice NaN and infinity, which -ffast-math lets a compiler forget. A build by Cargo never has that flag, but
   an emitted folder may. gcc can be told to take it back. With any other compiler, every call then runs its original. */
#if defined __FAST_MATH__ || (defined __FINITE_MATH_ONLY__ && __FINITE_MATH_ONLY__)
#if defined __GNUC__ && !defined __clang__
#pragma GCC optimize("no-fast-math", "no-finite-math-only", "no-unsafe-math-optimizations")
#else
#define FACC_STANDS_ASIDE 1
#endif
#endif
#ifndef FACC_STANDS_ASIDE
#define FACC_STANDS_ASIDE (sizeof 1.0 != sizeof(double)) /* under -fsingle-precision-constant */
#endif

/* The longest transform that the runtime takes on. */
#define FACC_MAX_POINTS 4194304

/* The low four bits are the width in bytes. */
typedef enum { FACC_F32 = 4, FACC_F64 = 8, FACC_I16 = 16 + 2, FACC_I32 = 16 + 4 } facc_scalar;
/* The last two are for the input of one line, of which only the real or only the imaginary parts are bit-reversed. */
typedef enum { FACC_NATURAL, FACC_BIT_REVERSED, FACC_LISTED, FACC_RE_REVERSED, FACC_IM_REVERSED } facc_order;

/* Complex numbers in memory: number k is re[k * step] + i im[k * step]. Real samples have no `im`.
   For a packed spectrum, `re` and `im` are its one or two arrays. */
typedef struct {
    const void *re, *im;
    size_t step;
    facc_scalar scalar;
    facc_order order;
} facc_array;

typedef enum { FACC_FIRST, FACC_INNER, FACC_LAST } facc_bins; /* bin 0, those between, or bin n / 2 of an even n */
typedef enum { FACC_RE, FACC_IM } facc_part;

/* `per_half * (n / 2) + fixed` */
typedef struct { int per_half, fixed; } facc_index;

/* Evenly spaced numbers that hold one part of some bins. Going forward each is `gain` times its bin,
   and going back the bin is `gain` times it. */
typedef struct {
    int array;
    facc_index start;
    int step;
    facc_bins bins;
    facc_part part;
    double gain; /* zero for one number that is written as zero, or is not used */
} facc_slots;

/* Where a real transform keeps its spectrum. Each of its arrays has `length` numbers. */
typedef struct {
    facc_index length;
    int count;
    facc_slots slots[8];
} facc_packing;

/* How far each row lies from the one before, in numbers. With a pitch of zero the array's `re` and `im`
   are tables of row pointers, and the parts start this many numbers into each row. */
typedef struct { size_t pitch, re, im; } facc_pitch;

/* A batch has no planes. Otherwise the `count` rows make up so many planes of equal height, and the columns are
   transformed too, as are the lines through the planes.

   Each row of a real transform's spectrum is then taken as complex numbers, whose columns get the sign that the rows'
   imaginary parts have. If both real bins share the first pair of a row, there must be one plane. The first column then
   holds bin 0 in its upper half, and i times bin n / 2 in its lower half. */
typedef struct {
    size_t count, planes;
    facc_pitch input, output;
} facc_rows;

/* An integer original is known not to overflow if one of these bounds a magnitude: the input's, times
   the transform's gain on a tone if that is above one, or the unscaled output's. */
typedef struct { double input, output; } facc_headroom;

/* The real transforms are sums of cosines, sines or both, with no factor of two. Each takes n numbers and gives n, but the
   DCT-I has n + 1, the DST-I has n - 1, and the MDCT has 2 n on the side of its samples. */
typedef enum {
    FACC_DFT, FACC_HARTLEY, FACC_MDCT, FACC_IMDCT,
    FACC_DCT1, FACC_DCT2, FACC_DCT3, FACC_DCT4, FACC_DST1, FACC_DST2, FACC_DST3, FACC_DST4,
    FACC_ROTATED_DST2, FACC_ROTATED_DST3 /* the highest bin lies first, and not last */
} facc_kin;

/* How a transform differs from the DFT. Each pair is for the input and the output. */
typedef struct {
    facc_kin kin;
    double edges[2]; /* the weight of a number that lies on an axis of symmetry */
    int shifts[2];   /* in a complex DFT, added to t and to k, in halves */
    int window_side; /* which of the two a job's window multiplies */
} facc_relative;

typedef struct facc_library facc_library;

/* output[k] = scale * sum over t of input[t] * exp(sign * 2 pi i k t / n).
   Complex arrays are the same or do not overlap. Real samples and their spectrum may overlap. */
typedef struct {
    size_t n;
    int sign;
    int range; /* the largest sample must be zero, or between 2^-range and 2^range */
    double scale;
    facc_array input, output;
    /* Set for n real samples, which go to their spectrum if the sign is negative, and otherwise back. */
    const facc_packing *packing;
    /* For a listed input, the place of each sample; for a listed output, the bin in each place. */
    const unsigned short *list;
    const facc_headroom *headroom; /* set if the output is integers */
    const facc_rows *rows;         /* set for a batch, or for two or three dimensions */
    const facc_relative *relative; /* set for any other transform, which is of one row of floats or doubles */
    const void *window;            /* its weight for each sample, if it has a window */
    facc_library *library;         /* whose kernels and tuned plans to use: `facc_run` sets it */
    int precise;                   /* set if floats or integers are to be computed in double */
    /* Set for an MDCT with a window that is zero but for its middle n + overlap samples, which are all that it takes.
       The inverse gives n + overlap / 2, and adds the first overlap / 2 that it finds there, mirrored, under the window's
       falling slope. Unlike other relatives they take a step, but for the output of the inverse. */
    int overlap;
    int only_powers_of_two; /* set if the adapter has no other length, so that the code for those need not be linked */
} facc_dft;

/* Computes the transform. Returns 0, with nothing written, if a sample is out of range or not
   finite, if rows overlap, or if no plan or scratch can be had. Never changes errno. */
int facc_run_any(const facc_dft *job);

#include "facc_parts.h"
#include "facc_quick.h"
#include "facc_thread.h"

/* Negates the imaginary parts of one row of float or double that a job has written. */
FACC_INLINE void facc_conjugate(const facc_dft *job)
{
    for (size_t at = 0; at < job->n * job->output.step; at += job->output.step)
        if (job->output.scalar == FACC_F32)
            ((float *)job->output.im)[at] *= -1;
        else
            ((double *)job->output.im)[at] *= -1;
}

FACC_INLINE int facc_power_of_two(size_t n) { return (n & (n - 1)) == 0; }

FACC_INLINE size_t facc_max(size_t a, size_t b) { return a > b ? a : b; }

/* Rounded down. */
FACC_INLINE int facc_log2(size_t n)
{
    int bits = 0;
    while (n >>= 1)
        bits++;
    return bits;
}

/* Whether a grid's rows and columns are long enough to pay for a call of the kernel each. `saving` is what the kernel
   saves on a point in one stage, and `per_row` what a row costs, both in tenths of a nanosecond. */
FACC_INLINE int facc_grid_gains(size_t points, size_t rows, size_t planes, unsigned per_row, unsigned saving)
{
    const unsigned long long all_rows = (unsigned long long)rows * planes, cells = all_rows * points;
    const unsigned long long columns = (unsigned long long)points * ((rows > 1 ? planes : 0) + (planes > 1 ? rows : 0));
    const unsigned long long cost = 800 + per_row * all_rows + 110 * columns + 13 * cells;
    return all_rows == 1 || cells * (unsigned)facc_log2((size_t)cells) * saving >= cost;
}

/* The number of points for a logarithm, or for a count of real numbers. Zero if there is none. */
FACC_INLINE size_t facc_from_log2(long long bits) { return bits >= 0 && bits < 31 ? (size_t)1 << bits : 0; }
FACC_INLINE size_t facc_from_reals(long long count) { return count > 0 && count % 2 == 0 ? (size_t)count / 2 : 0; }
FACC_INLINE size_t facc_from_half(long long half) { return half > 0 && half < 1 << 30 ? 2 * (size_t)half : 0; }
FACC_INLINE size_t facc_from_odd(long long count) { return count > 0 && count % 2 == 1 ? (size_t)count / 2 : 0; }

/* Whether a count or a stride is positive, and small enough for products of two of them to be exact. */
FACC_INLINE int facc_modest(size_t value) { return value - 1 < (size_t)1 << 24; }

double facc_root(size_t n);

/* Whether a gain is between 2^-32 and 2^32 either way, so that it takes no sample out of range. One has its own mode. */
FACC_INLINE int facc_is_gain(double gain)
{
    const double magnitude = gain < 0 ? -gain : gain;
    return gain != 1 && magnitude >= 1 / 4294967296.0 && magnitude <= 4294967296.0;
}

FACC_INLINE int facc_aligned(const void *p, size_t bytes) { return p && (size_t)p % bytes == 0; }

FACC_INLINE int facc_apart(const void *a, size_t a_bytes, const void *b, size_t b_bytes)
{
    return (size_t)a + a_bytes <= (size_t)b || (size_t)b + b_bytes <= (size_t)a;
}

/* Whether two lanes of numbers that are `stride` apart lie in each other's gaps. */
FACC_INLINE int facc_interlaced(const void *a, const void *b, size_t width, size_t stride)
{
    size_t distance = (size_t)a < (size_t)b ? (size_t)b - (size_t)a : (size_t)a - (size_t)b;
    return distance >= width && distance + width <= stride * width;
}

/* A member of a struct whose type the adapter cannot see. */
#define FACC_FIELD(type, record, offset) (*(type *)((char *)(record) + (offset)))

/* The length of a std::vector, from the offset of its end and the bytes of an element. */
#define FACC_LENGTH(record, offset, bytes) ((FACC_FIELD(size_t, record, offset) - FACC_FIELD(size_t, record, (offset) - sizeof(size_t))) / (bytes))

/* malloc, free and memcmp, for code that cannot include the C library's headers: they may
   declare the name of the function that is replaced. */
void *facc_allocate(size_t bytes);
void facc_release(void *block);
int facc_same_bytes(const void *a, const void *b, size_t bytes);

/* Zeroed memory, aligned to 64, that lasts as long as the runtime is loaded, or NULL. It takes no lock, calls no
   allocator and leaves errno alone, so it is safe in a signal handler and after a fork. */
void *facc_keep(size_t bytes);

/* Tables and plans that callers can write: all that the original reads of them is compared on each call. */

/* One step of the comparison. It looks at the memory `offset` bytes from pointer number `from`. */
typedef enum {
    FACC_BYTES,    /* these bytes are the verified ones, whose fingerprint is `value` */
    FACC_FOLLOW,   /* a pointer that is not null; it becomes pointer number `to` */
    FACC_NEAR,     /* a pointer that is `value` bytes from pointer number `to` */
    FACC_AT_LEAST, /* a count that is at least `value` above the integer in pointer number `to` */
    FACC_SCRATCH,  /* the original overwrites these bytes */
    FACC_COPY,     /* in a rule: whatever is there at first becomes the verified bytes */
    FACC_STORE,    /* the original overwrites these bytes with those of the span's copy, and so must the adapter */
    FACC_SPACED    /* as FACC_BYTES, but the original reads only the first FACC_ENTRY_BYTES of every 2^`to` */
} facc_test;
enum { FACC_ENTRY_BYTES = 16 };

typedef struct {
    unsigned char test, from, to;
    int offset;
    unsigned bytes;
    unsigned long long value;
} facc_span;

/* One verified state of the tables. `key` is a size that the adapter can read cheaply, or zero.
   One that was met at run time has a serial number, and is yet to pass a first-call check. */
typedef struct { unsigned key, points, rows, mode, first, count, serial; } facc_state;

/* Two weighted sums of the numbers in a span. A frozen adapter knows a table by them if it is rounded otherwise, or if
   its integers have another width. The tolerance is zero for integers, and the width is zero if there is no sketch. */
typedef struct {
    double sums[2];
    float tolerance;
    unsigned width;
} facc_sketch;

typedef struct {
    const facc_state *states;
    unsigned count;
    const facc_span *spans;
    void **copies; /* for each span, the verified bytes once they have been met */
    unsigned last;
    const facc_sketch *sketches; /* one for each span, or NULL */
} facc_states;

/* The state that the tables are in, among those with this key and one of these modes, or NULL.
   `pointers` starts with the roots, and has room for all that are followed. */
const facc_state *facc_match(facc_states *known, size_t key, unsigned modes, const void **pointers);

/* `per_pair * (points / 2) + per_odd * (points % 2) + fixed` */
typedef struct { int per_pair, per_odd, fixed; } facc_law;

/* A span at any size. Its value is `constant` plus the law. */
typedef struct {
    unsigned char test, from, to;
    facc_law offset, bytes, value;
    unsigned long long constant;
} facc_rule;

/* The rules of one mode, for the multiples of `step` from `least` on. */
typedef struct { unsigned mode, least, step, first, count; } facc_pattern;
enum { FACC_MOST_RULES = 48 };

typedef struct {
    const facc_pattern *patterns;
    unsigned count;
    const facc_rule *rules;
    void *buckets[32]; /* the states that have been met, by size */
    unsigned learnt;
    size_t bytes;
} facc_patterns;

/* As `facc_match`, for tables that the build did not see: the state that they were in before, or else a new one. */
const facc_state *facc_learn(facc_patterns *all, size_t points, unsigned modes, const void **pointers);
/* Whether an array lies apart from the tables that were just matched. */
int facc_clear(const facc_states *known, const facc_state *state, const void **pointers, const void *array, size_t bytes);
/* After a call has run: writes what the original would have written to the tables that were matched. */
void facc_store_spans(const facc_states *known, const facc_state *state, const void **pointers);
/* Up to eight bytes as they are, and a hash of more. */
unsigned long long facc_fingerprint(const void *data, size_t bytes);

/* What a table that the caller computes holds for each angle 2 pi k / period. A root is a cosine and a sine, and the
   sine of a forward transform's root is negated. */
typedef enum { FACC_COSINES, FACC_SINES, FACC_MINUS_SINES, FACC_ROOTS, FACC_INVERSE_ROOTS } facc_wave;

/* Makes such a table of floats or doubles, for experiments and benchmarks. */
void facc_fill_wave(void *table, facc_scalar scalar, facc_wave wave, size_t period, size_t bytes);
/* Whether so many bytes of a table, from `offset` on, hold the wave to within rounding. */
int facc_is_wave(const void *table, facc_scalar scalar, facc_wave wave, size_t period, size_t offset, size_t bytes);

/* The first-call check: shapes that the build did not try are compared with the original once. */

/* A mode, a size, and whatever counts and strides the call has. */
typedef struct { unsigned words[7]; } facc_shape;
typedef struct { void *buckets[128]; unsigned count; } facc_verdicts;
typedef struct facc_trial facc_trial;
enum { FACC_UNTRIED, FACC_REFUSED, FACC_PASSED };

/* What is known of this shape. Once 512 shapes are known, any other is FACC_REFUSED. */
int facc_verdict(facc_verdicts *verdicts, const facc_shape *shape);
/* Starts a trial, or returns NULL if there is no memory for one, or FACC is switched off or in real-time mode. */
facc_trial *facc_trial_begin(void);
/* A private buffer with wide margins. If `scratch`, the original may leave anything in it. */
void *facc_trial_buffer(facc_trial *trial, size_t bytes, int scratch);
/* A private work array, whose margins are as wide as those of `beside` bytes of samples. */
void *facc_trial_work(facc_trial *trial, size_t bytes, size_t beside);
/* A private table of pointers to rows of `bytes` each. */
void *facc_trial_rows(facc_trial *trial, size_t rows, size_t bytes, int scratch);
/* A private table of pointers to planes, each of which is `height` entries of one such table. */
void *facc_trial_planes(facc_trial *trial, size_t planes, size_t height, size_t bytes, int scratch);
/* A private copy of a struct. */
void *facc_trial_copy(facc_trial *trial, const void *record, size_t bytes);
/* Writes noise of about 2^power to the job's input, and ordinary numbers to the rest of the buffers. With FACC_IMPULSE
   it writes an impulse, and NaN to the rest. Returns 0 if the original must not be called. */
enum { FACC_IMPULSE = 2048 };
int facc_trial_arm_for(facc_library *library, facc_trial *trial, const facc_dft *job, int power);
FACC_INLINE int facc_trial_arm(facc_trial *trial, const facc_dft *job, int power)
{
    return facc_trial_arm_for(&FACC_KERNELS, trial, job, power);
}
/* Changes every bit of a copy's member that the original does not read, so that a store to it shows. */
void facc_trial_spoil(void *member, size_t bytes);
/* Notes what the copies hold, just before the original is called. */
void facc_trial_watch(facc_trial *trial);
/* After the call: the original was free to change this member of a copy. */
void facc_trial_excuse(facc_trial *trial, const void *member, size_t bytes);
/* Moves a block that the original allocated into a private buffer, and frees it. Fails if it is too short. */
int facc_trial_adopt(void *buffer, void *block, size_t bytes);
/* Whether the original computed the job to within `tolerance`, and changed nothing else. */
int facc_trial_judge(facc_trial *trial, const facc_dft *job, double tolerance);
/* A tolerance that grows with the size, from `least` to 5e-4. */
FACC_INLINE double facc_tolerance(double least, double per_point, size_t n)
{
    double grown = per_point * (double)n;
    return grown < least ? least : grown > 5e-4 ? 5e-4 : grown;
}
/* Frees the trial and returns the verdict, which is recorded unless the trial only lacked memory or a planner. */
int facc_trial_end(facc_trial *trial, facc_verdicts *verdicts, const facc_shape *shape, int passed);

/* An original in C++ may throw through its adapter, which then tidies up by these. */
#ifdef FACC_GNU
#define FACC_FINALLY(function) __attribute__((cleanup(function)))
#else
#define FACC_FINALLY(function)
#endif
void facc_trial_abandon(facc_trial **trial);
static inline void facc_let_go(facc_thread **thread) { (*thread)->held = 0, (*thread)->inside = NULL; }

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
