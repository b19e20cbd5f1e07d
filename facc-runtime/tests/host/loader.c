/* Loads a plug-in 1,100 times. A thread calls it, it is unloaded, and then the thread ends. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>

#include "support.h"

static int (*transform)(void);
static pthread_barrier_t step;

static void *call_and_outlive(void *unused)
{
    REQUIRE(transform());
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    return unused;
}

static void *load(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW);
    REQUIRE(plugin && (*(void **)&transform = dlsym(plugin, "transform")));
    return plugin;
}

static void load_and_unload(const char *path)
{
    pthread_t thread;
    void *plugin = load(path);
    REQUIRE(!pthread_create(&thread, NULL, call_and_outlive, NULL));
    pthread_barrier_wait(&step);
    REQUIRE(!dlclose(plugin) && !dlopen(path, RTLD_NOW | RTLD_NOLOAD));
    pthread_barrier_wait(&step);
    pthread_join(thread, NULL);
}

/* `exit` flushes the streams after it has run every destructor. The plug-in must work even then, as it would for a thread. */
static ssize_t call_at_the_very_end(void *cookie, const char *text, size_t bytes)
{
    (void)cookie, (void)text, (void)bytes;
    _exit(!transform());
}

int main(int count, char **arguments)
{
    REQUIRE(count == 2);
    alarm(300);
    pthread_barrier_init(&step, NULL, 2);
    for (int round = 0; round < 10; round++)
        load_and_unload(arguments[1]);

    const long before = mapped_kilobytes();
    for (int round = 0; round < 1100; round++)
        load_and_unload(arguments[1]);
    REQUIRE(mapped_kilobytes() - before < 1024);

    load(arguments[1]);
    REQUIRE(transform());
    fputc('.', fopencookie(NULL, "w", (cookie_io_functions_t){.write = call_at_the_very_end}));
    return 1;
}
