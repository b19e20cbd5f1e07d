/* One call of FFTW's interface, as data. */
enum { MOST_RANK = 4 };
typedef enum { FORWARD, BACKWARD, R2C, C2R, R2R, FAMILIES } family;
typedef enum { BASIC, ADVANCED, GURU } interface;

/* One of the two arrays. `steps` follow from the rest, and like it count elements. */
typedef struct { int has_embedding, embedding[MOST_RANK], stride, distance, steps[MOST_RANK]; } layout;

typedef struct {
    family family;
    interface interface;
    int is_double, is_in_place, keeps_input, uses_new_arrays;
    int rank, n[MOST_RANK], kinds[MOST_RANK], howmany;
    layout in, out;
} problem;

/* Each plans on the first two arrays, and runs on the last two. They return 0 if there is no plan. */
typedef int solver(const problem *p, void *planned_in, void *planned_out, void *in, void *out);
solver by_layer, by_fftw;
