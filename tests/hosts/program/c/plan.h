#include <stddef.h>

#ifdef _WIN32
#define API __declspec(dllexport)
#else
#define API __attribute__((visibility("default")))
#endif

/* An opaque plan. It is free of charge, and no longer than it must be. */
typedef struct plan plan;
API plan *plan_new(size_t n, int inverse);
API void plan_run(const plan *p, float *z);
API void plan_free(plan *p);

/* Tables that the caller can see, and change. */
typedef struct {
    const char *name;
    long n;
    size_t *reversed;
    int inverse;
    double *roots;
} tables;
API int tables_init(tables *t, long n, int inverse);
API void tables_run(const tables *t, double *z);
API void tables_free(tables *t);

API int is_windows(void);
