/* One library brings a kernel, and sends a size to the other back end. That changes nothing for any other. */
#include "facc_codelet.h"
#include "support.h"

void facc2_set_enabled(int enabled);
extern int facc2_share;

static int own_calls;

static int own_kernel(const void *state, const void *input, void *output, facc_call *call)
{
    (void)state, (void)input, (void)output, (void)call;
    return ++own_calls;
}

static const facc_preference wishes[] = {
    {FACC_SPECIALISED, 64, FACC_F32, 0, {.method = FACC_WHOLE, .isa = FACC_PLAIN}, own_kernel},
    {FACC_OTHER_BACK_END, 128, FACC_F32, 0, {0}, NULL},
};
static facc_library own = {.preferences = wishes, .count = 2};

/* `facc_run`, as it is in that library's adapters. */
static int run_as_own(float *z, size_t n)
{
    facc_dft job = in_place(z, n, 1);
    job.library = &own;
    return facc_run_quickly(&job, &own) || facc_run_any(&job);
}

static int is_native(const facc_library *library, size_t n) { return facc_plan_for(library, n, FACC_F32)->quick != NULL; }

int main(int count, char **arguments)
{
    static float z[2 * 64];
    REQUIRE(count == 2 && choose_back_end(arguments));
    facc2_share = 1;
    facc_introduce(&own);
    REQUIRE(facc_warm_up(128));

    /* The second round takes the short way. */
    for (int round = 1; round <= 2; round++)
        REQUIRE(run_as_own(z, 64) && own_calls == round && transforms(z, 64) && own_calls == round);

    planner_is_busy = 1;
    REQUIRE(!is_native(&own, 128) && is_native(&facc_common_library, 128));
    REQUIRE(facc_plan_for(&own, 96, FACC_F32) == facc_plan_for(&facc_common_library, 96, FACC_F32));

    /* Beside rustfft, no size needs its planner unless a library asks for that. */
    for (size_t n = 1; n <= 700; n++)
        REQUIRE(is_native(&facc_common_library, n));

    facc2_set_enabled(0);
    REQUIRE(!run_as_own(z, 64) && !transforms(z, 64));
}
