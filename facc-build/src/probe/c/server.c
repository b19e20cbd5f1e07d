/* Loads the library under test, and runs each sequence of calls in a process of its own. */
#include "probe.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "facc.h"

enum { GAP = 1 << 26, MARGIN = 256, MOST = 16, UNTOUCHED_ERRNO = 7777 };
enum { VALUE_PLAIN, VALUE_BUFFER, VALUE_RESULT };

static int from_host, to_host;
static const char *library;
static void (*dispatch)(int64_t entry, word *arguments, word *result);
static volatile int *ending;
static uint64_t steps_left = UINT64_MAX, steps_given = UINT64_MAX;
volatile int under_test;

void receive(void *data, size_t bytes)
{
    for (ssize_t done; bytes; bytes -= done, data = (char *)data + done)
        if ((done = read(from_host, data, bytes)) <= 0)
            _exit(0);
}

void tell(const void *data, size_t bytes)
{
    for (ssize_t done; bytes; bytes -= done, data = (const char *)data + done)
        if ((done = write(to_host, data, bytes)) <= 0)
            _exit(0);
}

void tell_word(uint64_t value) { tell(&value, sizeof value); }

void give_up(int why)
{
    *ending = why;
    _exit(1);
}

void __sanitizer_cov_trace_pc(void)
{
    if (steps_left-- == 0)
        give_up(END_HANGS);
}

void __asan_on_error(void) { give_up(END_CRASHES); }

static void on_timer(int number)
{
    (void)number;
    if (under_test)
        give_up(END_HANGS);
}

/* gcc counts no steps in an empty loop. Code that is counted, and that stays at one step with the
   same registers from tick to tick, is in one. */
static void on_tick(int number, siginfo_t *info, void *context)
{
    static mcontext_t registers;
    static uint64_t steps, repeats;
    const mcontext_t *now = &((ucontext_t *)context)->uc_mcontext;
    (void)number, (void)info;
    int same = under_test && steps_left != steps_given && steps_left == steps;
    /* By hand, since the sanitizer would look at a call of memcmp. */
    for (size_t i = 0; i < sizeof *now; i++) {
        unsigned char byte = ((const volatile unsigned char *)now)[i];
        same &= ((unsigned char *)&registers)[i] == byte;
        ((unsigned char *)&registers)[i] = byte;
    }
    steps = steps_left, repeats = same ? repeats + 1 : 0;
    if (repeats == 4)
        give_up(END_HANGS);
}

/* A buffer with filled margins, alone in a wide stretch of unmapped memory. */
typedef struct { unsigned char *region, *data; size_t mapped, bytes; int fill; } buffer;

static buffer make_buffer(size_t bytes, size_t shift, int fill, const void *contents)
{
    size_t page = getpagesize(), mapped = (bytes + shift + 2 * MARGIN + page - 1) / page * page;
    unsigned char *region = mmap(NULL, mapped + 2 * GAP, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (region == MAP_FAILED || mprotect(region + GAP, mapped, PROT_READ | PROT_WRITE))
        give_up(END_EATS_MEMORY);
    unsigned char *end = region + GAP + mapped;
    unsigned char *data = (unsigned char *)((uintptr_t)(end - MARGIN - bytes - shift) & ~(uintptr_t)63) + shift;
    memset(region + GAP, fill, mapped);
    memcpy(data, contents, bytes);
    return (buffer){region, data, mapped, bytes, fill};
}

static int overran(const buffer *b)
{
    int changed = 0;
    for (const unsigned char *p = b->region + GAP; p < b->data; p++)
        changed |= *p ^ b->fill;
    for (const unsigned char *p = b->data + b->bytes; p < b->region + GAP + b->mapped; p++)
        changed |= *p ^ b->fill;
    return changed != 0;
}

/* Makes one call, reports it, and returns where the next one starts. */
static const word *call(const word *next, word *results, size_t index)
{
    int64_t entry = next++->integer, budget = next++->integer, peek = next++->integer;
    int64_t digest = next++->integer, held = next++->integer, count = next++->integer;
    buffer buffers[MOST];
    word arguments[MOST], *result = results + index;
    for (int i = 0; i < count; i++) {
        buffers[i] = make_buffer(next[0].integer, next[1].integer, next[2].integer, next + 3);
        next += 3 + (buffers[i].bytes + 7) / 8;
    }
    for (int64_t i = 0, total = next++->integer; i < total; i++, next += 2) {
        arguments[i] = next[0].integer == VALUE_RESULT ? results[next[1].integer] : next[1];
        if (next[0].integer == VALUE_BUFFER)
            arguments[i].pointer = buffers[next[1].integer].data;
    }

    /* Steps decide. CPU time only stops code that is not counted. */
    setitimer(ITIMER_PROF, &(struct itimerval){{1, 0}, {20 + budget / 10000000, 0}}, NULL);
    off_t printed = lseek(1, 0, SEEK_CUR);
    steps_left = steps_given = budget, adapter_runs = 0, facc_held = held, under_test = 1;
    errno = UNTOUCHED_ERRNO;
    dispatch(entry, arguments, result);
    int error = errno;
    under_test = 0;
    fflush(NULL);

    uint64_t in_buffer = 0, overrun = 0, bytes = peek ? (size_t)peek : block_bytes(result->pointer);
    for (int i = 0; i < count; i++) {
        overrun |= overran(&buffers[i]);
        in_buffer = result->pointer == buffers[i].data ? (uint64_t)i + 1 : in_buffer;
    }
    uint64_t report[] = {TELL_CALL, result->integer, in_buffer, error != UNTOUCHED_ERRNO, lseek(1, 0, SEEK_CUR) != printed,
                         overrun, budget - steps_left, adapter_runs, digest ? state_digest(library) : 0, bytes};
    tell(report, sizeof report);
    tell(result->pointer, bytes);
    unsigned char behind[WORDS][BEHIND];
    follow_pointers(result->pointer, peek || count ? 0 : bytes, behind);
    tell(behind, sizeof behind);
    for (int i = 0; i < count; i++) {
        tell(buffers[i].data, buffers[i].bytes);
        /* The addresses stay taken, so a pointer that was kept can only crash. */
        mmap(buffers[i].region + GAP, buffers[i].mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    }
    return next;
}

static void run_sequence(const word *request)
{
    pid_t server = getpid();
    *ending = END_EXITS;
    pid_t child = fork();
    if (child == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != server)
            _exit(1);
        sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_timer, .sa_flags = SA_RESTART}, NULL);
        sigaction(SIGVTALRM, &(struct sigaction){.sa_sigaction = on_tick, .sa_flags = SA_RESTART | SA_SIGINFO}, NULL);
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 4000}, {0, 4000}}, NULL);
        use_real_backend();
        size_t count = request++->integer;
        word *results = calloc(count + 1, sizeof *results);
        for (size_t i = 0; i < count; i++)
            request = call(request, results, i);
        give_up(END_CLEAN);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0 || ftruncate(1, 0) || lseek(1, 0, SEEK_SET))
        _exit(1);
    tell_word(TELL_END);
    tell_word(WIFSIGNALED(status) && WTERMSIG(status) != SIGABRT ? END_CRASHES : *ending);
}

static void reference_dft(word *request)
{
    size_t n = request[0].integer;
    facc_array array = {request + 2, request + 3, 2, FACC_F64, FACC_NATURAL};
    if (!facc_run(&(facc_dft){n, (int)request[1].integer, 1, array, array, 1000}))
        memset(request + 2, 0xFF /* NaN */, 16 * n);
    tell(request + 2, 16 * n);
}

static void limit(int resource, rlim_t most)
{
    struct rlimit now;
    if (!getrlimit(resource, &now))
        setrlimit(resource, &(struct rlimit){most < now.rlim_max ? most : now.rlim_max, now.rlim_max});
}

int main(int count, char **arguments)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_DUMPABLE, 0);
    ending = mmap(NULL, sizeof *ending, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    limit(RLIMIT_CORE, 0), limit(RLIMIT_STACK, 8 << 20), limit(RLIMIT_FSIZE, 16 << 20);
    if (count < 2)
        return 0;
    int console = memfd_create("console", 0);
    from_host = dup(0), to_host = dup(1);
    if (console < 0 || dup2(console, 0) < 0 || dup2(console, 1) < 0)
        return perror("error"), 1;
    alarm(20);
    void *handle = dlopen(library = arguments[1], RTLD_LAZY);
    if (!handle || !(*(void **)&dispatch = dlsym(handle, "facc_probe_dispatch")))
        return fprintf(stderr, "error: %s\n", dlerror()), 1;
    alarm(0);
    fflush(NULL);
    dup2(console, 2);
    tell_word(TELL_READY);
    for (word *request = NULL;;) {
        uint64_t head[2];
        receive(head, sizeof head);
        if (!(request = realloc(request, head[1])))
            return 1;
        receive(request, head[1]);
        head[0] == ASK_RUN ? run_sequence(request) : reference_dft(request);
    }
}
