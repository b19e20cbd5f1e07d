/* The way from an adapter to an accelerator. It is all inline: what an adapter says of its engine and its job
   is constant, so only the conversions that it needs are left in the program. */
#ifndef FACC_ENGINE_H
#define FACC_ENGINE_H

#include "facc.h"

#define facc_engine_begin facc2_engine_begin
#define facc_engine_end facc2_engine_end
#define facc_engine_work facc2_engine_work

/* One call of a target description. Returns 0 if the engine is busy or reports an error. */
typedef int facc_engine_call(void *input, void *input_im, void *output, void *output_im, size_t n, const void *scale, int shift);

typedef enum { FACC_EITHER, FACC_APART, FACC_IN_PLACE } facc_aliasing;
/* A real engine's spectrum has room for all n bins, for n / 2 + 1, or has bin n / 2 as the imaginary part of bin 0. */
typedef enum { FACC_COMPLEX, FACC_FULL, FACC_HALF, FACC_PACKED } facc_spectrum;

/* What all the ways in one table have in common. */
typedef struct {
    facc_scalar element;
    facc_spectrum spectrum;
    facc_aliasing aliasing;
    unsigned alignment;
    int split, keeps_input, may_fail, takes_scale;
    int turns;    /* the engine has the other sign, so real and imaginary parts change places */
    int composes; /* some size is put together from shorter transforms */
    int shares;   /* the function's input and output lie in one array */
    int group;    /* how many pairs a loop takes at a time */
    float level;  /* for an integer engine under floats, what the largest sample is scaled to */
} facc_engine;

#ifdef FACC_BARE
/* Each adapter asks for what it needs, and the linker keeps the largest. */
#define FACC_ENGINE_MEMORY(bytes) enum { FACC_ENGINE_BYTES = bytes }; __attribute__((common, aligned(64))) char facc_engine_work[bytes]
#define FACC_ENGINE_WORK facc_engine_work
#else
#define FACC_ENGINE_MEMORY(bytes) enum { FACC_ENGINE_BYTES = bytes }
#define FACC_ENGINE_WORK NULL
#endif

/* Takes the engine, and gives `bytes` of memory: `fixed` if that is set, and otherwise the thread's scratch.
   NULL if another thread or an interrupted call has the engine, or if FACC is switched off. */
char *facc_engine_begin(char *fixed, size_t bytes);
int facc_engine_end(char *work, int done);

typedef float __attribute__((may_alias)) facc_f32;
typedef double __attribute__((may_alias)) facc_f64;
typedef short __attribute__((may_alias)) facc_i16;
typedef int __attribute__((may_alias)) facc_i32;

FACC_INLINE size_t facc_bytes(facc_scalar scalar) { return scalar & 15; }

/* A `facc_array` by its first number and the bytes from there to that number's imaginary part. The compiler
   then sees that interleaved parts are neighbours, wherever the array is. */
typedef struct {
    size_t re, gap, step;
    facc_scalar scalar;
    facc_order order;
} facc_pairs;

FACC_INLINE facc_pairs facc_pairs_of(facc_array array)
{
    return (facc_pairs){(size_t)array.re, (size_t)((const char *)array.im - (const char *)array.re), array.step, array.scalar, array.order};
}

/* Real samples, two by two. */
FACC_INLINE facc_pairs facc_paired(facc_array array)
{
    return (facc_pairs){(size_t)array.re, array.step * facc_bytes(array.scalar), 2 * array.step, array.scalar, FACC_NATURAL};
}

FACC_INLINE size_t facc_im(facc_pairs z) { return z.re + z.gap; }
FACC_INLINE facc_pairs facc_onward(facc_pairs z, size_t count) { return z.re += count * z.step * facc_bytes(z.scalar), z; }
FACC_INLINE facc_pairs facc_turned(facc_pairs z, int turns) { return turns ? (facc_pairs){facc_im(z), -z.gap, z.step, z.scalar, z.order} : z; }

FACC_INLINE int facc_is_dense(facc_pairs z) { return z.step == 2 && z.gap == facc_bytes(z.scalar); }

/* `count` pairs as the engine lays them out. */
FACC_INLINE facc_pairs facc_engine_pairs(const facc_engine *engine, char *at, size_t count)
{
    const size_t gap = engine->split ? (count * facc_bytes(engine->element) + 63) & ~(size_t)63 : facc_bytes(engine->element);
    return (facc_pairs){(size_t)at, gap, engine->split ? 1 : 2, engine->element, FACC_NATURAL};
}

/* The bytes that those take, for a job of so many pairs. */
FACC_INLINE size_t facc_engine_room(const facc_engine *engine, size_t count)
{
    count = engine->spectrum == FACC_FULL ? 2 * count : count + (engine->spectrum == FACC_HALF);
    return 2 * ((count * facc_bytes(engine->element) + 63) & ~(size_t)63);
}

/* Whether the engine can work on an array where it lies. */
FACC_INLINE int facc_engine_takes(const facc_engine *engine, facc_pairs z)
{
    const int is_laid_out = engine->split ? z.step == 1 && z.gap % engine->alignment == 0 : facc_is_dense(z);
    return !engine->level && z.scalar == engine->element && z.order == FACC_NATURAL && is_laid_out && z.re % engine->alignment == 0;
}

/* A table of ways is sorted by this. `points` counts pairs of real samples. */
#define FACC_KEY(points, mode) ((unsigned)(points) << 8 | (unsigned)(mode))

/* The number after `index` when counting to `count` with the bits reversed. */
FACC_INLINE size_t facc_next_reversed(size_t index, size_t count)
{
    size_t bit = count / 2;
    for (; index & bit; bit /= 2)
        index ^= bit;
    return index | bit;
}

FACC_INLINE size_t facc_run_start(const facc_dft *job, facc_array spectrum, const facc_slots *run)
{
    return (size_t)(run->array ? spectrum.im : spectrum.re) + facc_at(run->start, job->n) * facc_bytes(spectrum.scalar);
}

#if defined __thumb2__ && defined __ARM_FP && __ARM_ARCH_PROFILE == 'M'
#define FACC_THUMB
#include "facc_thumb.h"
#endif

#define FACC_NUMBER float
#define FACC_BITS unsigned
#define FACC_SCALAR FACC_F32
#define FACC_OF(name) facc_##name##_f32
#include "facc_engine.inc"

#define FACC_NUMBER double
#define FACC_BITS unsigned long long
#define FACC_SCALAR FACC_F64
#define FACC_OF(name) facc_##name##_f64
#include "facc_engine.inc"

/* Integers that go in as they are. */
#define FACC_NUMBER int
#define FACC_SCALAR FACC_I32
#define FACC_OF(name) facc_##name##_whole
#include "facc_engine.inc"

#endif
