#include "shown.h"

static void use(const char *request, int is_later)
{
    shown_plan plan;
    float room[1024], z[2048] = {0};
    shown_open(&plan, request, room);
    shown_fft(&plan, z);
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
}
