/* Loads a plug-in, prepares it, and calls it from threads that it has never seen, many of them at once. */
#include <dlfcn.h>
#include <pthread.h>

#include "allocator.h"
#include "support.h"

enum { POINTS = 4096, THREADS = 16, CALLS = 200 };

static int (*prepare)(float *), (*transform)(float *);
static pthread_barrier_t step;

static void *play(void *z)
{
    pthread_barrier_wait(&step);
    const size_t before = allocator_calls;
    for (int call = 0; call < CALLS; call++)
        REQUIRE(transform(z));
    REQUIRE(allocator_calls == before);
    pthread_barrier_wait(&step);
    return NULL;
}

int main(int count, char **arguments)
{
    static float z[THREADS][2 * POINTS];
    REQUIRE(count == 2);
    alarm(300);
    void *plugin = dlopen(arguments[1], RTLD_NOW);
    REQUIRE(plugin && (*(void **)&prepare = dlsym(plugin, "prepare")) && (*(void **)&transform = dlsym(plugin, "transform")));
    REQUIRE(prepare(z[0]));

    pthread_t threads[THREADS];
    pthread_barrier_init(&step, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        REQUIRE(!pthread_create(&threads[i], NULL, play, z[i]));

    const long before = mapped_kilobytes();
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    REQUIRE(mapped_kilobytes() == before);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
