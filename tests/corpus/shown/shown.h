typedef struct { int n; float *w; } shown_plan;

/* `request` is such as "forward 256". The caller provides the room for the table. */
int shown_open(shown_plan *plan, const char *request, float *room);
void shown_fft(const shown_plan *plan, float *z);
void shown_keyed_fft(float *z, int n, int key);
void shown_later_fft(const shown_plan *plan, float *z);
void shown_counted_fft(shown_plan *plan, float *z);

extern float shown_level;
void shown_levelled_fft(float *z);
