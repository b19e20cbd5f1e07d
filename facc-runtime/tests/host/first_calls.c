/* A first call may come in a signal handler that interrupted malloc or the planner, or after a fork. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "allocator.h"
#include "support.h"

/* A first-call check in which the runtime itself is the original. */
static int passes_check(facc_verdicts *verdicts, size_t n)
{
    facc_trial *trial = facc_trial_begin();
    REQUIRE(trial);
    const facc_dft job = in_place(facc_trial_buffer(trial, 8 * n, 0), n, 1);
    const int passed = facc_trial_arm(trial, &job, 0) && facc_run(&job) && facc_trial_judge(trial, &job, 1e-4);
    return facc_trial_end(trial, verdicts, &(facc_shape){{(unsigned)n}}, passed) == FACC_PASSED;
}

static void nothing_is_allocated(void)
{
    static float z[2 * 4099];
    static facc_verdicts verdicts;
    static void *copy;
    const size_t sizes[] = {16, 97, 480, 4096, 4099}, before = allocator_calls;
    errno = EDOM;
    for (int i = 0; i < 5; i++)
        REQUIRE(transforms(z, sizes[i]) && passes_check(&verdicts, sizes[i]));

    const facc_span span = {.test = FACC_BYTES, .bytes = sizeof z, .value = facc_fingerprint(z, sizeof z)};
    facc_states tables = {&(facc_state){.count = 1}, 1, &span, &copy, 0, NULL};
    const void *roots[] = {z};
    REQUIRE(facc_match(&tables, 0, 1, roots) && copy && facc_match(&tables, 0, 1, roots));
    z[77]++;
    REQUIRE(!facc_match(&tables, 0, 1, roots));

    REQUIRE(!facc_keep((size_t)-1) && !facc_keep((size_t)-1 / 4));
    REQUIRE(allocator_calls == before && errno == EDOM);
}

enum { KEEPERS = 4, BLOCKS = 500 };

static size_t block_bytes(int index) { return index % 100 == 0 ? 50000 : 1 + (size_t)index * 7; }

static void *keep_blocks(void *mark)
{
    unsigned char *blocks[BLOCKS];
    for (int index = 0; index < BLOCKS; index++) {
        const size_t bytes = block_bytes(index);
        unsigned char *block = blocks[index] = facc_keep(bytes);
        REQUIRE(block && (size_t)block % 64 == 0 && block[0] == 0 && !memcmp(block, block + 1, bytes - 1));
        memset(block, (int)(size_t)mark, bytes);
    }
    for (int index = 0; index < BLOCKS; index++)
        REQUIRE(blocks[index][0] == (size_t)mark && !memcmp(blocks[index], blocks[index] + 1, block_bytes(index) - 1));
    return NULL;
}

static void kept_blocks_are_zeroed_and_apart(void)
{
    pthread_t threads[KEEPERS];
    for (size_t i = 0; i < KEEPERS; i++)
        REQUIRE(!pthread_create(&threads[i], NULL, keep_blocks, (void *)(i + 1)));
    for (size_t i = 0; i < KEEPERS; i++)
        pthread_join(threads[i], NULL);
}

static void a_busy_planner_is_not_remembered(void)
{
    static float z[2 * 334];
    static facc_verdicts verdicts;
    planner_is_busy = 1;
    REQUIRE(!transforms(z, 334) && !passes_check(&verdicts, 334));
    REQUIRE(facc_verdict(&verdicts, &(facc_shape){{334}}) == FACC_UNTRIED);
    planner_is_busy = 0;
    REQUIRE(transforms(z, 334) && passes_check(&verdicts, 334));
}

enum { SIGNALS = 100, LARGEST = 1 << 17 };
static atomic_int handled;
static float large[2 * LARGEST];

/* Each time a size that is new, and that needs scratch. */
static void on_signal(int number)
{
    static float z[2 * (700 + SIGNALS)];
    (void)number;
    if (handled < SIGNALS)
        REQUIRE(transforms(z, 700 + (size_t)handled++));
}

static void signals_interrupt_planning(void)
{
    signal(SIGPROF, on_signal);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    for (size_t round = 0; handled < SIGNALS; round++)
        REQUIRE(transforms(large, 6000 + round % 100));
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
}

static atomic_int is_planning = 1;

static void *plan_sizes(void *unused)
{
    for (size_t n = LARGEST - 4; n <= LARGEST; n++)
        REQUIRE(transforms(large, n));
    is_planning = 0;
    return unused;
}

static void forks_interrupt_planning(void)
{
    static float z[2 * 2000];
    pthread_t planner;
    REQUIRE(!pthread_create(&planner, NULL, plan_sizes, NULL));
    for (int status, forks = 0; is_planning || forks < 10; forks++) {
        const pid_t child = fork();
        if (child == 0) {
            alarm(60);
            _exit(!transforms(z, 2000));
        }
        REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    }
    pthread_join(planner, NULL);
}

int main(int count, char **arguments)
{
    REQUIRE(count == 2);
    const int is_native = choose_back_end(arguments);
    nothing_is_allocated();
    kept_blocks_are_zeroed_and_apart();
    if (!is_native)
        a_busy_planner_is_not_remembered();
    signals_interrupt_planning();
    forks_interrupt_planning();
}
