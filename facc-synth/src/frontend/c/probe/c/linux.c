/* The server on Linux. It loads a shared library, and forks for each sequence. */
#include "probe.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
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

static int from_host, to_host;
static volatile int *ending;
static const char *library;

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

void give_up(int why)
{
    *ending = why;
    _exit(1);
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

void start_timer(uint64_t seconds) { setitimer(ITIMER_PROF, &(struct itimerval){{1, 0}, {(time_t)seconds, 0}}, NULL); }

uint64_t printed_bytes(void)
{
    fflush(NULL);
    return (uint64_t)lseek(1, 0, SEEK_CUR);
}

void *allocate_aligned(size_t alignment, size_t bytes)
{
    void *start;
    return posix_memalign(&start, alignment, bytes) ? NULL : start;
}

void release_aligned(void *start) { free(start); }

size_t page_bytes(void) { return (size_t)getpagesize(); }

unsigned char *map_alone(size_t bytes)
{
    unsigned char *region = mmap(NULL, bytes + 2 * GAP, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (region == MAP_FAILED || mprotect(region + GAP, bytes, PROT_READ | PROT_WRITE))
        give_up(END_EATS_MEMORY);
    return region + GAP;
}

/* The addresses stay taken, so a pointer that was kept can only crash. */
void retire(unsigned char *start, size_t bytes) { mmap(start, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0); }

typedef struct { segment_visitor *visit; void *context; } visitor;

static int visit_headers(struct dl_phdr_info *info, size_t size, void *data)
{
    const visitor *v = data;
    (void)size;
    for (int i = 0; !strcmp(info->dlpi_name, library) && i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = info->dlpi_phdr + i;
        if (segment->p_type == PT_LOAD)
            v->visit(v->context, info->dlpi_addr + segment->p_vaddr, segment->p_memsz, segment->p_flags & PF_W);
        if (segment->p_type == PT_TLS && info->dlpi_tls_data)
            v->visit(v->context, (uintptr_t)info->dlpi_tls_data, segment->p_memsz, 1);
    }
    return 0;
}

void visit_segments(segment_visitor *visit, void *context) { dl_iterate_phdr(visit_headers, &(visitor){visit, context}); }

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
#ifndef __i386__ /* where a signal under QEMU 7 damages the registers for floats */
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 4000}, {0, 4000}}, NULL);
#endif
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
