/* Loads the library under test, and runs each sequence of calls in a process of its own. */
#include "probe.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "facc.h"

static int from_host, to_host;
static void (*dispatch)(int64_t entry, word *arguments, word *result);
static volatile int *ending;
static uint64_t steps_left = UINT64_MAX, steps_given = UINT64_MAX;
volatile int under_test;
const char *library;

/* These two make bare system calls, since the sanitizer would object to its red zones between variables. */
void receive(void *data, size_t bytes)
{
    for (ssize_t done; bytes; bytes -= done, data = (char *)data + done)
        if ((done = syscall(SYS_read, from_host, data, bytes)) <= 0)
            _exit(0);
}

void tell(const void *data, size_t bytes)
{
    for (ssize_t done; bytes; bytes -= done, data = (const char *)data + done)
        if ((done = syscall(SYS_write, to_host, data, bytes)) <= 0)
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

/* A sequence has one thread, so a lock that is taken would be waited for without end, and no timer would run. */
int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex)
{
    if (pthread_mutex_trylock(mutex))
        give_up(END_HANGS);
    return 0;
}

/* No caller has called setjmp here, so a jump ends the call as an exit does. */
void __wrap_longjmp(void) { give_up(END_JUMPS); }
void __wrap__longjmp(void) __attribute__((alias("__wrap_longjmp"))), __wrap_siglongjmp(void) __attribute__((alias("__wrap_longjmp")));
void __wrap___longjmp_chk(void) __attribute__((alias("__wrap_longjmp")));

#ifdef FACC_BARE
/* What code that was compiled for newlib expects of its C library. */
static struct { int error; FILE *streams[3]; } newlib;
void *_impure_ptr = &newlib;
int *__errno(void) { return &errno; }
void __assert_func(void) { abort(); }
__attribute__((constructor)) static void open_streams(void) { newlib.streams[1] = stdout, newlib.streams[2] = stderr; }
#endif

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

uint64_t run_counted(int64_t entry, word *arguments, word *result, uint64_t budget, int *sets_errno)
{
    enum { UNTOUCHED_ERRNO = 7777 };
    /* Steps decide. CPU time only stops code that is not counted. */
    setitimer(ITIMER_PROF, &(struct itimerval){{1, 0}, {20 + budget / 10000000, 0}}, NULL);
    steps_left = steps_given = budget, under_test = 1;
    errno = UNTOUCHED_ERRNO;
    dispatch(entry, arguments, result);
    *sets_errno = errno != UNTOUCHED_ERRNO;
    under_test = 0;
    return budget - steps_left;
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
        make_calls(request);
        give_up(END_CLEAN);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0 || ftruncate(1, 0) || lseek(1, 0, SEEK_SET))
        _exit(1);
    /* A sequence that was killed from outside, for instance for want of memory, says nothing about the code. */
    if (WIFSIGNALED(status) && (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGTERM))
        _exit(1);
    tell_word(TELL_END);
    tell_word(WIFSIGNALED(status) && WTERMSIG(status) != SIGABRT ? END_CRASHES : *ending);
}

/* The request is the rows, their length, the sign, whether the columns are transformed too, and the samples. */
static void reference_dft(word *request)
{
    size_t count = request[0].integer, n = request[1].integer;
    facc_array array = {request + 4, request + 5, 2, FACC_F64, FACC_NATURAL};
    facc_rows rows = {count, (size_t)request[3].integer, {2 * n, 0, 0}, {2 * n, 0, 0}};
    if (!facc_run(&(facc_dft){n, (int)request[2].integer, 1000, 1, array, array, .rows = count > 1 ? &rows : NULL}))
        memset(request + 4, 0xFF /* NaN */, 16 * n * count);
    tell(request + 4, 16 * n * count);
}

static void limit(int resource, rlim_t most)
{
    struct rlimit now;
    if (!getrlimit(resource, &now))
        setrlimit(resource, &(struct rlimit){most < now.rlim_max ? most : now.rlim_max, now.rlim_max});
}

int main(int count, char **arguments)
{
    stack_top = (uintptr_t)__builtin_frame_address(0);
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
    for (;;) {
        uint64_t head[2];
        receive(head, sizeof head);
        /* Memory that stayed mapped would slow every fork. */
        word *request = mmap(NULL, head[1], PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        if (request == MAP_FAILED)
            return 1;
        receive(request, head[1]);
        head[0] == ASK_RUN ? run_sequence(request) : reference_dft(request);
        munmap(request, head[1]);
    }
}
