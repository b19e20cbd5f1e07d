/* The tables of a harness. cargo-facc/src/measure/harness.rs mirrors them, and a test there compares the two. */

/* One size and shape of a function. The flags are 0 or 1. */
typedef struct {
    void (*prepare)(char **arrays); /* makes the plan, and takes the arrays that the two calls then use */
    void (*original)(void);
    void (*adapter)(void);
    size_t size;             /* the length of the transform, as the function counts it */
    size_t rows;
    size_t is_irregular;     /* whether the data has gaps, or more than one row */
    size_t is_real;
    size_t scalar_bytes;
    size_t amplitude;        /* how large integer samples should be; 0 for floats */
    size_t matches_back_end; /* whether the data is interleaved, in order and unscaled */
    size_t is_in_place;
    size_t overwritten;      /* a bit for each array whose input a call overwrites */
    size_t bytes[6];         /* the length of each array */
} facc_case;

/* A complex transform that the adapter runs on. */
typedef struct {
    size_t points;
    size_t scalar_bytes;
} facc_kernel_size;

typedef struct {
    const facc_case *cases;
    size_t case_count;
    const facc_kernel_size *kernels;
    size_t kernel_count;
} facc_harness_table;
