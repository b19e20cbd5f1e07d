/* The caches hold exactly what the manual says, and threads that come and go leave no more and more scratch. */
#include <pthread.h>
#include <sys/wait.h>

#include "support.h"

enum { POINTS = 16384, RACERS = 8 };

static const facc_plan *plan_of(size_t n, unsigned kind) { return facc_plan_for(&facc_common_library, n, kind); }

static void a_size_is_planned_once_for_each_precision(void)
{
    REQUIRE(plan_of(96, FACC_F32) && plan_of(96, FACC_F32) == plan_of(96, FACC_F32));
    REQUIRE(plan_of(96, FACC_F64) && plan_of(96, FACC_F64) != plan_of(96, FACC_F32));
    REQUIRE(!plan_of(0, FACC_F32) && !plan_of((size_t)-1, FACC_F32) && !plan_of(FACC_MAX_POINTS + 1, FACC_F32));
}

static void the_cache_holds_1024_plans(void)
{
    for (size_t n = 1; n <= 1100; n++)
        REQUIRE(!!plan_of(n, FACC_F32) == (n <= 1024));
    REQUIRE(plan_of(64, FACC_F32));
}

/* Each of these has 16 bytes a point, so the first has 64 MB and the next four have almost as much together. */
static void the_cache_holds_64_megabytes_and_its_largest_plan(void)
{
    REQUIRE(plan_of(FACC_MAX_POINTS, FACC_F32 + FACC_TURNS));
    for (size_t index = 0; index < 5; index++)
        REQUIRE(!!plan_of((1 << 20) - 100 - index, FACC_F32 + FACC_TURNS) == (index < 4));
    REQUIRE(plan_of(6, FACC_F32 + FACC_TURNS));

    const long before = mapped_kilobytes();
    for (int round = 0; round < 100; round++)
        REQUIRE(!plan_of(4096, FACC_F32) && !plan_of(700, FACC_F32 + FACC_TURNS));
    REQUIRE(mapped_kilobytes() - before < 64);
}

static void an_adapter_holds_512_verdicts(void)
{
    static facc_verdicts verdicts;
    for (unsigned index = 0; index < 512; index++) {
        const facc_shape shape = {{0, 4096 * index}};
        REQUIRE(facc_verdict(&verdicts, &shape) == FACC_UNTRIED);
        facc_trial_end(facc_trial_begin(), &verdicts, &shape, 1);
    }
    for (unsigned index = 0; index < 600; index++)
        REQUIRE(facc_verdict(&verdicts, &(facc_shape){{0, 4096 * index}}) == (index < 512 ? FACC_PASSED : FACC_REFUSED));
}

static pthread_barrier_t start;

static void *race_for_a_plan(void *unused)
{
    (void)unused;
    pthread_barrier_wait(&start);
    return (void *)plan_of(1 << 18, FACC_F64);
}

static void racing_threads_get_one_plan(void)
{
    pthread_t threads[RACERS];
    pthread_barrier_init(&start, NULL, RACERS);
    for (int i = 0; i < RACERS; i++)
        REQUIRE(!pthread_create(&threads[i], NULL, race_for_a_plan, NULL));
    for (int i = 0; i < RACERS; i++) {
        void *plan;
        pthread_join(threads[i], &plan);
        REQUIRE(plan && plan == plan_of(1 << 18, FACC_F64));
    }
}

static pthread_key_t key;

static void transform_while_ending(void *z) { REQUIRE(transforms(z, POINTS)); }
static void *set_key(void *z) { return pthread_setspecific(key, z), NULL; }

/* Each thread's stack lies elsewhere, so that none takes the place of an earlier one. */
static void ending_threads_leave_a_bounded_pool(void)
{
    enum { THREADS = 400, STACK = 256 << 10 };
    static float z[2 * POINTS];
    static _Alignas(4096) char stacks[STACK + THREADS * 4096];
    REQUIRE(!pthread_key_create(&key, transform_while_ending) && transforms(z, POINTS));

    const long before = mapped_kilobytes();
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;
        pthread_attr_t settings;
        pthread_attr_init(&settings);
        pthread_attr_setstack(&settings, stacks + i * 4096, STACK);
        REQUIRE(!pthread_create(&thread, &settings, set_key, z));
        pthread_join(thread, NULL);
    }
    REQUIRE(mapped_kilobytes() - before < 1 << 10);
}

/* Each check starts with empty caches. */
static void alone(void (*check)(void))
{
    int status;
    if (fork() == 0)
        alarm(300), check(), _exit(0);
    REQUIRE(wait(&status) > 0 && status == 0);
}

int main(int count, char **arguments)
{
    REQUIRE(count == 2);
    choose_back_end(arguments);
    alone(a_size_is_planned_once_for_each_precision);
    alone(the_cache_holds_1024_plans);
    alone(the_cache_holds_64_megabytes_and_its_largest_plan);
    alone(an_adapter_holds_512_verdicts);
    alone(racing_threads_get_one_plan);
    alone(ending_threads_leave_a_bounded_pool);
}
