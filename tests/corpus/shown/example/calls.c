#include "shown.h"

static void use(const char *request, int is_later)
{
    shown_plan plan;
    float room[1025], z[2048] = {0};
    shown_open(&plan, request, room);
    shown_fft(&plan, z);
    room[plan.n] = 0;
    shown_counted_fft(&plan, z);
    if (is_later)
        shown_later_fft(&plan, z);
}

int main(void)
{
    static float z[1024];
    use("forward 256", 0);
    use("inverse 256", 0);
    use("forward 256", 0);
    use("forward 1024", 0);
    shown_keyed_fft(z, 512, 1234);
    shown_level = 1;
    shown_levelled_fft(z);
}
