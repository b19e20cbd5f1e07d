/* Runs loops with FACC off and with each width of vectors, and compares all the memory that they can reach.

   Each line of the input is a case, as `script.rs` writes it. For each, this prints `o` before it runs the original and `a`
   before the adapter, so that a crash can be blamed. The line ends in `=` and the number of calls that the adapter took, or
   in `!` at a difference. If the first number of the input is 1, the line has the case's size and two times instead.

   It all happens in a constructor that comes before those of the user's unit, which are therefore never run. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

enum { MOST_TESTS = 256, PAGE = 65536, MOST_SECONDS = 60 };
enum flavour { NOISE, SPECIAL, WHOLE_NUMBERS };

typedef struct { long long start, end, bytes, is_float; } fill;
typedef struct { long long block, offset, bytes, target, value; } word;
typedef struct {
    long long start, end, count;
    fill *fills;
    char *origin, *first, *wanted, *room, *pages;
    size_t mapped;
} block;

static struct {
    long long test, is_exact, work, blocks, words, variables;
    block *block;
    word *word;
    long long *variable;
} now;

static void (*tests[MOST_TESTS])(void);
static int level, taken;
int facc_test_wanted = -1;

/* Takes the place of the runtime's own. An adapter asks only once its guard has accepted the call. */
int facc2_vector_level(void)
{
    taken += level >= 0;
    return level;
}

static int widest_level(void)
{
#ifdef __x86_64__
    enum { HAS_AVX2 = 2, HAS_AVX512 = 4 };
    extern unsigned facc2_find_abilities(void);
    const unsigned abilities = facc2_find_abilities();
    return abilities & HAS_AVX512 ? 2 : abilities & HAS_AVX2 ? 1 : 0;
#else
    return 0;
#endif
}

/* What the code around a loop calls. */

void facc_test_enrol(int test, void (*start)(void))
{
    if (test >= 0 && test < MOST_TESTS)
        tests[test] = start;
}

static block *block_of(int variable) { return &now.block[now.variable[variable]]; }
void *facc_test_variable(int variable) { return block_of(variable)->origin; }
void *facc_test_room(int variable) { return block_of(variable)->room; }
void facc_test_place(int variable, void *to) { memcpy(to, block_of(variable)->origin, block_of(variable)->end); }

void facc_test_fetch(int variable, const void *from, long offset, long bytes)
{
    memcpy(block_of(variable)->origin + offset, (const char *)from + offset, bytes < 0 ? block_of(variable)->end : bytes);
}

void facc_test_function(int variable, void *function)
{
    for (word *w = now.word; w < now.word + now.words; w++)
        if (w->target == now.variable[variable])
            memcpy(now.block[w->block].origin + w->offset, &function, sizeof function);
}

/* A function of C was entered in its middle, so it must not go on to its end. WebAssembly can only return. */
#ifdef __wasm__
void facc_test_leave(void) {}
static void run_loop(void)
{
    facc_test_wanted = now.test;
    tests[now.test]();
}
#else
static void *way_back[8];
__attribute__((noinline)) void facc_test_leave(void) { __builtin_longjmp(way_back, 1); }
__attribute__((noinline)) static void run_loop(void)
{
    facc_test_wanted = now.test;
    if (!__builtin_setjmp(way_back))
        tests[now.test]();
}
#endif

/* The case and its memory. */

static long long *numbers(long long count)
{
    long long *all = calloc(count + 1, sizeof *all);
    for (long long at = 0; at < count; at++)
        if (scanf("%lld", &all[at]) != 1)
            _exit(0);
    return all;
}

static long long number(void) { return *numbers(1); }

static void read_case(void)
{
    now.test = number(), now.is_exact = number(), now.work = number(), now.blocks = number();
    now.block = calloc(now.blocks + 1, sizeof(block));
    for (block *b = now.block; b < now.block + now.blocks; b++) {
        b->start = number(), b->end = number(), b->count = number();
        b->fills = (fill *)numbers(4 * b->count);
    }
    now.words = number();
    now.word = (word *)numbers(5 * now.words);
    now.variables = number();
    now.variable = numbers(now.variables);
}

/* On Linux one end of the block touches a page that cannot be read. */
static void allocate(block *b, int is_tight_at_start)
{
    const size_t before = (-b->start + 15) / 16 * 16, after = (b->end + 7) / 8 * 8, bytes = b->end - b->start + 1;
    const size_t inner = (before + after + PAGE) / PAGE * PAGE;
    b->mapped = inner + 2 * PAGE;
#ifdef __linux__
    b->pages = mmap(0, b->mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(b->pages + PAGE, inner, PROT_READ | PROT_WRITE);
#else
    b->pages = calloc(b->mapped, 1);
#endif
    b->origin = b->pages + PAGE + (is_tight_at_start ? before : inner - after);
    b->first = malloc(bytes), b->wanted = malloc(bytes), b->room = calloc(bytes, 1);
}

static void release(block *b)
{
#ifdef __linux__
    munmap(b->pages, b->mapped);
#else
    free(b->pages);
#endif
    free(b->first), free(b->wanted), free(b->room);
}

static uint32_t dice(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state >> 32;
}

static double sample(enum flavour flavour)
{
    if (flavour == WHOLE_NUMBERS)
        return (int)(dice() % 15) - 7;
    if (flavour == SPECIAL && dice() % 4 == 0)
        return dice() % 256 == 0 ? __builtin_inf() : dice() % 2 ? -0.0 : 0.0;
    return (int32_t)dice() * 0x1p-31 + dice() * 0x1p-63;
}

/* Integers stay small enough for their sums not to overflow. */
static void put_samples(char *origin, const fill *f, enum flavour flavour)
{
    for (char *at = origin + f->start; at + f->bytes <= origin + f->end; at += f->bytes) {
        const double wide = sample(flavour);
        const float narrow = (float)wide;
        const int64_t integer = (int32_t)dice() >> (f->bytes == 1 ? 24 : 21);
        memcpy(at, !f->is_float ? (const void *)&integer : f->bytes == 4 ? (const void *)&narrow : &wide, f->bytes);
    }
}

static void prepare(enum flavour flavour)
{
    for (block *b = now.block; b < now.block + now.blocks; b++) {
        allocate(b, flavour == SPECIAL);
        for (fill *f = b->fills; f < b->fills + b->count; f++)
            put_samples(b->origin, f, flavour);
    }
    for (word *w = now.word; w < now.word + now.words; w++) {
        const int64_t bits = w->target < 0 ? w->value : (int64_t)(size_t)(now.block[w->target].origin + w->value);
        memcpy(now.block[w->block].origin + w->offset, &bits, w->bytes);
    }
    for (block *b = now.block; b < now.block + now.blocks; b++)
        memcpy(b->first, b->origin + b->start, b->end - b->start);
}

static void restore(void)
{
    for (block *b = now.block; b < now.block + now.blocks; b++)
        memcpy(b->origin + b->start, b->first, b->end - b->start);
}

/* The comparison. */

static double float_at(const char *at, long long bytes)
{
    float narrow;
    double wide;
    memcpy(bytes == 4 ? (void *)&narrow : &wide, at, bytes);
    return bytes == 4 ? narrow : wide;
}

/* Whether a byte that differs lies in two floats that are both NaN, or that may differ by rounding. */
static int is_excused(const block *b, long long offset)
{
    for (const fill *f = b->fills; f < b->fills + b->count; f++) {
        if (!f->is_float || offset < f->start || offset >= f->end)
            continue;
        const long long at = offset - (offset - f->start) % f->bytes;
        const double found = float_at(b->origin + at, f->bytes), wanted = float_at(b->wanted + (at - b->start), f->bytes);
        if (found != found && wanted != wanted)
            return 1;
        if (!now.is_exact && __builtin_fabs(found - wanted) <= 1e-4 * (10 + __builtin_fabs(wanted)))
            return 1;
    }
    return 0;
}

static int is_as_wanted(const block *b)
{
    if (!memcmp(b->origin + b->start, b->wanted, b->end - b->start))
        return 1;
    for (long long offset = b->start; offset < b->end; offset++)
        if (b->origin[offset] != b->wanted[offset - b->start] && !is_excused(b, offset))
            return 0;
    return 1;
}

static void say(const char *text)
{
    fputs(text, stdout);
    fflush(stdout);
}

static int agrees(enum flavour flavour)
{
    int is_same = 1;
    prepare(flavour);
    for (level = -1; level <= widest_level(); level++) {
        say(level < 0 ? "o" : "a");
        restore();
        run_loop();
        for (block *b = now.block; b < now.block + now.blocks; b++)
            if (level < 0)
                memcpy(b->wanted, b->origin + b->start, b->end - b->start);
            else
                is_same &= is_as_wanted(b);
    }
    for (block *b = now.block; b < now.block + now.blocks; b++)
        release(b);
    return is_same;
}

static void check(void)
{
    taken = 0;
    if (now.is_exact ? agrees(NOISE) && agrees(SPECIAL) : agrees(WHOLE_NUMBERS))
        printf("=%d\n", taken);
    else
        puts("!");
}

/* The least of several rounds, in turn for the original and the adapter. Only the sizes are put back between calls. */
static void race(void)
{
    const int calls = 1 + 200000 / (now.work + 200), widest = widest_level();
    double least[2] = {1e30, 1e30};
    prepare(NOISE);
    taken = 0;
    for (int round = 0; round < 30; round++) {
        struct timespec start, end;
        level = round % 2 ? widest : -1;
        restore();
        clock_gettime(CLOCK_MONOTONIC, &start);
        for (int call = 0; call < calls; call++) {
            for (word *w = now.word; w < now.word + now.words; w++)
                memcpy(now.block[w->block].origin + w->offset, now.block[w->block].first + (w->offset - now.block[w->block].start), w->bytes);
            run_loop();
        }
        clock_gettime(CLOCK_MONOTONIC, &end);
        const double nanoseconds = (1e9 * (end.tv_sec - start.tv_sec) + (end.tv_nsec - start.tv_nsec)) / calls;
        least[round % 2] = nanoseconds < least[round % 2] ? nanoseconds : least[round % 2];
    }
    if (taken)
        printf("%lld %.1f %.1f\n", now.work, least[0], least[1]);
}

__attribute__((constructor(102))) static void run_cases(void)
{
    for (const int is_race = number() == 1;; say("")) {
        read_case();
#ifdef __linux__
        alarm(MOST_SECONDS);
#endif
        if (is_race)
            race();
        else
            check();
    }
}

/* The unit may have a `main` of its own. */
__attribute__((weak)) int main(void) { return 0; }
