typedef struct { SAMPLE re, im; } point;
typedef struct setup setup;

setup *setup_new(int points, int inverse);
void setup_free(setup *s);
void planned_fft(const setup *s, const point *in, point *out);
