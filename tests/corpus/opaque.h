/* Plans that callers know only by name. */
#define OPAQUE(name) \
    struct name; \
    void name##_fft(const struct name *p, float *z);

OPAQUE(sealed)
OPAQUE(optioned)
OPAQUE(graded)
OPAQUE(fluent)
OPAQUE(retuned)
OPAQUE(lending)
OPAQUE(stored)
OPAQUE(preset)
OPAQUE(partial)

struct layered;
void layered_rfft(struct layered *p, const float *samples, float *bins);
