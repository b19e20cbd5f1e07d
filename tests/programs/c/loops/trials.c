/* Calls the versions of one function with the same arguments, and compares all the memory that they could reach. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

#include "arena.h"
#include "arguments.h"

/* `Trials` in src/loops/run.rs. */
struct trials {
    void (*call)(void *function);
    void *plain, *with_facc;
    void *checked; /* traps where the plain version has undefined behaviour */
    int *widest_level;
    uint64_t seed;
    int count, reorders;

    int compared;
    char difference[600];
};

/* In microseconds of the processor. Arguments that make the original run longer are not used. */
enum { PLAIN_LIMIT = 150000, GENEROUS_LIMIT = 10000000, MOST_TIMEOUTS = 4 };

/* Sums of whole numbers are exact in any order, but one that follows an activation is not. */
static const double REORDERED_TOLERANCE = 1e-4;

static sigjmp_buf escape;
static const int SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGVTALRM};

static void on_signal(int number) { siglongjmp(escape, number); }

static void handle_signals(void (*handler)(int))
{
    for (size_t index = 0; index < sizeof SIGNALS / sizeof *SIGNALS; index++)
        sigaction(SIGNALS[index], &(struct sigaction){.sa_handler = handler}, NULL);
}

static void set_timer(long limit)
{
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {limit / 1000000, limit % 1000000}}, NULL);
}

/* Returns the signal that ended the call, or 0. */
static int attempt(const struct trials *trials, void *function, int trial, long limit)
{
    arguments_start(trials->seed << 20 | (uint64_t)trial, trials->reorders);
    const int number = sigsetjmp(escape, 1);
    if (number == 0) {
        set_timer(limit);
        trials->call(function);
    }
    set_timer(0);
    return number;
}

/* Stops at the first difference. */
void run_trials(struct trials *trials)
{
    handle_signals(on_signal);
    for (int trial = 0, timeouts = 0; trial < trials->count && timeouts < MOST_TIMEOUTS; trial++) {
        const int plain_signal = attempt(trials, trials->plain, trial, PLAIN_LIMIT);
        timeouts += plain_signal == SIGVTALRM;
        if (plain_signal != 0)
            continue;
        arena_save();

        char what[150];
        *trials->widest_level = trial % 3;
        const int number = attempt(trials, trials->with_facc, trial, GENEROUS_LIMIT);
        if (number == 0 && !arena_differs(trials->reorders ? REORDERED_TOLERANCE : 0, what, sizeof what)) {
            trials->compared++;
            continue;
        }
        if (number != 0)
            snprintf(what, sizeof what, "the call ended with signal %d", number);

        if (attempt(trials, trials->checked, trial, GENEROUS_LIMIT) == 0) {
            snprintf(trials->difference, sizeof trials->difference, "%s, in trial %d at level %d (%s)", what, trial,
                     *trials->widest_level, arguments_drawn());
            break;
        }
    }
    handle_signals(SIG_DFL);
}
