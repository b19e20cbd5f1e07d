/* Runs jobs in threads, signal handlers and forked processes. Timing decides when each runs, and never what is recorded. */
#define _GNU_SOURCE
#include "harness.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_JOBS = 16, FORK_SECONDS = 10 };

struct queue {
    struct job *jobs[MOST_JOBS];
    int count;
};

static struct queue work, interruptions;

static void *run_job(void *job)
{
    run(job);
    return NULL;
}

static pthread_t spawn(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, argument) != 0)
        abort();
    return thread;
}

static pthread_t other_thread;
static atomic_int has_other_finished;

static void *run_and_tell(void *job)
{
    run(job);
    has_other_finished = 1;
    return NULL;
}

void start_thread(struct job *job)
{
    has_other_finished = 0;
    other_thread = spawn(run_and_tell, job);
    for (int naps = 0; naps < 30 && !has_other_finished; naps++)
        usleep(1000);
}

void join_thread(void)
{
    pthread_join(other_thread, NULL);
}

static void enqueue(struct queue *queue, struct job *job)
{
    if (queue->count == MOST_JOBS)
        abort();
    prepare(job);
    queue->jobs[queue->count++] = job;
}

void queue_work(struct job *job)
{
    enqueue(&work, job);
}

void queue_interruption(struct job *job)
{
    enqueue(&interruptions, job);
}

static void observe_and_empty(struct queue *queue)
{
    for (int i = 0; i < queue->count; i++)
        observe(queue->jobs[i]);
    queue->count = 0;
}

void run_in_threads(void)
{
    pthread_t threads[MOST_JOBS];
    for (int i = 0; i < work.count; i++)
        threads[i] = spawn(run_job, work.jobs[i]);
    for (int i = 0; i < work.count; i++)
        pthread_join(threads[i], NULL);
    observe_and_empty(&work);
}

/* The timer rings once, and its handler sets it again, so the work always gets on. */
static timer_t timer;
static struct itimerspec delay;
static atomic_int interruptions_begun;

static void mask_timer(int how)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    pthread_sigmask(how, &signals, NULL);
}

static void create_timer(void (*handler)(int), int microseconds)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    if (sigaction(SIGUSR1, &action, NULL) != 0 || timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
        abort();
    delay.it_value.tv_nsec = 1000 * microseconds;
    interruptions_begun = 0;
    mask_timer(SIG_BLOCK);
}

/* Runs the work in the one thread that the timer can interrupt. */
static void run_work(void)
{
    mask_timer(SIG_UNBLOCK);
    timer_settime(timer, 0, &delay, NULL);
    for (int i = 0; i < work.count; i++)
        run(work.jobs[i]);
    mask_timer(SIG_BLOCK);
}

static void run_interruption(int signal)
{
    (void)signal;
    if (interruptions_begun == interruptions.count)
        return;

    int saved = errno;
    run(interruptions.jobs[interruptions_begun++]);
    timer_settime(timer, 0, &delay, NULL);
    errno = saved;
}

void run_with_signals(int microseconds)
{
    create_timer(run_interruption, microseconds);
    run_work();
    while (interruptions_begun < interruptions.count)
        run(interruptions.jobs[interruptions_begun++]);

    observe_and_empty(&work);
    observe_and_empty(&interruptions);
}

static sem_t may_fork;

/* Holds the worker wherever it happens to be, for long enough that the main thread can fork. */
static void pause_worker(int signal)
{
    (void)signal;
    if (interruptions_begun == interruptions.count)
        return;

    int saved = errno;
    interruptions_begun++;
    sem_post(&may_fork);
    nanosleep(&(struct timespec){.tv_nsec = 3000000}, NULL);
    timer_settime(timer, 0, &delay, NULL);
    errno = saved;
}

static void *work_beside_forks(void *unused)
{
    run_work();
    for (int i = interruptions_begun; i < interruptions.count; i++)
        sem_post(&may_fork);
    return unused;
}

void run_with_forks(int microseconds)
{
    sem_init(&may_fork, 0, 0);
    create_timer(pause_worker, microseconds);
    pthread_t worker = spawn(work_beside_forks, NULL);

    for (int i = 0; i < interruptions.count; i++) {
        sem_wait(&may_fork);
        pid_t child = fork();
        if (child < 0)
            abort();
        if (child == 0) {
            alarm(FORK_SECONDS);
            run(interruptions.jobs[i]);
            _exit(0);
        }
    }
    pthread_join(worker, NULL);

    /* This process ends as a child did, if one hung or crashed. */
    int status, fatal_signal = 0;
    while (wait(&status) > 0)
        if (WIFSIGNALED(status))
            fatal_signal = WTERMSIG(status);
    if (fatal_signal)
        raise(fatal_signal);

    observe_and_empty(&work);
    observe_and_empty(&interruptions);
}
