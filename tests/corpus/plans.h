struct open_plan { int n, sign; };
void open_fft(const struct open_plan *plan, float *z);
void vouched_open_fft(const struct open_plan *plan, float *z);
