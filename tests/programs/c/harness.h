/* What a generated caller uses to make calls, and to record all that it can see of them. */
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How the library takes its arrays. */
struct layout {
    int sample_bytes; /* 2 for Q15, 4 for float, 8 for double */
    int is_real, is_split, is_in_place, is_allocated;
    int padding; /* An allocated result has a multiple of so many bins. */
};

enum signal { NOISE, IMPULSE, TONE };

/* Where the output lies, if the transform is not in place. */
enum placement { APART, ALIASED, OVERLAPPING, TOUCHING };

/* One call of the transform. */
struct job {
    /* The caller may change these before the call. */
    void *plan;
    int n, length; /* The points that the arrays hold, and the number that the library is told. */
    int direction, stride, operation;
    enum signal signal;
    double gain;
    int stored_status; /* What the library may read and write through a pointer. */
    double level, offset;
    double spike; /* Unless it is zero, one sample has this value. */
    enum placement placement;
    int shift; /* By how many numbers the arrays miss an alignment of 64 bytes. */
    int has_nan_gap, has_null_input;

    /* The arguments and results of `invoke`. */
    void *in, *in_im, *out, *out_im, *block;
    long status;

    /* The harness's own. All arrays lie in the arena, with guard bands between them. */
    int line, error, removes_offset, is_block_whole;
    char *arena;
    size_t arena_bytes;
};

/* The caller defines these three. */
extern const struct layout layout;
void invoke(struct job *job);
void make_calls(void);

/* Noise in aligned arrays that lie apart. The line of the caller seeds the noise, and names the call in the record. */
#define NEW_JOB(plan, n) new_job(__LINE__, (void *)(plan), n)
struct job *new_job(int line, void *plan, int n);

/* The three parts of a call, and all of them in turn. */
void prepare(struct job *job);
void run(struct job *job);
void observe(struct job *job);
void perform(struct job *job);

/* Gives a prepared job other samples. */
void refill(struct job *job);

/* Transforms a weak signal with and without a large offset, which should change bin 0 alone. */
void perform_with_offset(struct job *job);

#define SEE_INTEGER(value) see_integer(__LINE__, #value, (long)(value))
#define SEE_NUMBERS(array, count) see_numbers(__LINE__, #array, array, sizeof *(array), count)
void see_integer(int line, const char *what, long value);
void see_numbers(int line, const char *what, const void *array, int bytes_each, int count);

/* Returns 1 in a new process, which ends at `end_child`. The parent waits, records how it ended, and returns 0. */
#define BEGIN_CHILD() begin_child(__LINE__)
int begin_child(int line);
void end_child(void);

/* Runs a job in another thread. `start_thread` waits a moment for it to finish, which it cannot while it needs a lock. */
void start_thread(struct job *job);
void join_thread(void);

/* Jobs are queued, and then run and observed by one of the three functions below. */
void queue_work(struct job *job);
void queue_interruption(struct job *job);

/* Each piece of work has a thread of its own. */
void run_in_threads(void);

/* While the work runs, every so many microseconds the next interruption runs in a signal handler or a forked process. */
void run_with_signals(int microseconds);
void run_with_forks(int microseconds);

#ifdef __cplusplus
}
#endif
