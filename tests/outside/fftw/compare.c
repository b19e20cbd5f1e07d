/* Gives seeded random problems to the layer and to the real FFTW, and compares all of their memory afterwards. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "problem.h"

enum { MOST_POINTS = 6000, HC2R = 1, REDFT00 = 3, R2R_KINDS = 11 };

static unsigned long long state;

static int below(int bound)
{
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    return (int)(state >> 33) % bound;
}

static int any_length(int most)
{
    static const int special[] = {1, 2, 3, 4, 8, 16, 64, 128, 257, 480, 526, 1024, 1031, 4096};
    const int n = below(2) ? special[below(sizeof special / sizeof *special)] : 1 + below(below(2) ? 20 : 300);
    return n <= most ? n : 1 + below(most < 9 ? most : 9);
}

static int holds_bins(const problem *p, const layout *side) { return p->family == (side == &p->in ? C2R : R2C); }
static int width_of(const problem *p, const layout *side) { return p->family <= BACKWARD || holds_bins(p, side) ? 2 : 1; }

static int length_of(const problem *p, const layout *side, int d)
{
    return d == p->rank - 1 && holds_bins(p, side) ? p->n[d] / 2 + 1 : p->n[d];
}

/* The transforms follow each other or are interleaved, with or without gaps. A guru's may run backwards, but only in one
   dimension: in more, FFTW's planner can recurse without end. */
static void lay_out(const problem *p, layout *side)
{
    const int is_basic = p->interface == BASIC, is_interleaved = !is_basic && below(3) == 0;
    const int has_padded_rows = p->is_in_place && (p->family == R2C || p->family == C2R) && !holds_bins(p, side);
    side->has_embedding = !is_basic && below(3) == 0;
    side->stride = is_basic ? 1 : is_interleaved ? p->howmany + (p->howmany == 0) + below(2) : 1 + (below(4) == 0);
    if (p->interface == GURU && p->rank == 1 && below(3) == 0)
        side->stride *= -1;

    int step = side->stride;
    for (int d = p->rank - 1; d >= 0; d--) {
        side->embedding[d] = d == p->rank - 1 && has_padded_rows ? p->n[d] / 2 * 2 + 2 : length_of(p, side, d);
        side->embedding[d] += side->has_embedding ? below(3) : 0;
        side->steps[d] = step;
        step *= side->embedding[d];
    }
    side->distance = is_interleaved ? 1 : step;
}

static problem any_problem(void)
{
    problem p = {.family = (family)below(FAMILIES), .interface = (interface)below(3), .is_double = below(2), .is_in_place = below(2)};
    p.keeps_input = below(4) == 0, p.uses_new_arrays = below(2);
    p.rank = below(2) ? 1 : below(MOST_RANK + 1);
    p.howmany = p.interface == BASIC ? 1 : below(2) ? below(4) : 1 + below(20);

    int room = MOST_POINTS / (p.howmany + (p.howmany == 0));
    for (int d = 0; d < p.rank; d++) {
        p.n[d] = any_length(d < p.rank - 1 && room > 40 ? 40 : room);
        p.kinds[d] = below(R2R_KINDS);
        /* FFTW does not define this kind for one point. */
        p.kinds[d] += p.kinds[d] == REDFT00 && p.n[d] == 1;
        room /= p.n[d];
    }

    /* Most programs lay both arrays out alike. */
    const unsigned long long before = state;
    const int is_alike = below(3) != 0;
    lay_out(&p, &p.in);
    if (is_alike)
        state = before, below(3);
    lay_out(&p, &p.out);
    return p;
}

/* How many numbers an array reaches on either side of its start. */
static size_t reach_of(const problem *p, const layout *side)
{
    size_t reach = 2 + (size_t)p->howmany * (size_t)abs(side->distance);
    for (int d = 0; d < p->rank; d++)
        reach += (size_t)side->embedding[d] * (size_t)abs(side->steps[d]);
    return 2 * reach;
}

static void mark_output(const problem *p, char *marks, int d)
{
    if (d == p->rank) {
        memset(marks, 1, (size_t)width_of(p, &p->out));
        return;
    }
    const int count = d < 0 ? p->howmany : length_of(p, &p->out, d), step = d < 0 ? p->out.distance : p->out.steps[d];
    for (int at = 0; at < count; at++)
        mark_output(p, marks + at * step * width_of(p, &p->out), d + 1);
}

static double load(const problem *p, const void *array, size_t at) { return p->is_double ? ((const double *)array)[at] : ((const float *)array)[at]; }

static int may_spoil_input(const problem *p)
{
    int has_hc2r = 0;
    for (int d = 0; d < p->rank; d++)
        has_hc2r |= p->family == R2R && p->kinds[d] == HC2R;
    return p->is_in_place || (!p->keeps_input && (p->family == C2R || has_hc2r));
}

/* The memory has the input in its first half, and unless the transform is in place, the output in its second. */
static int agree(const problem *p, const void *ours, const void *theirs, size_t half)
{
    char *marks = calloc(2 * half, 1);
    mark_output(p, marks + half / 2 + (p->is_in_place ? 0 : half), -1);

    double peak = 0, worst = 0;
    int is_rest_alike = 1;
    for (size_t at = 0; at < 2 * half; at++) {
        const double difference = fabs(load(p, ours, at) - load(p, theirs, at));
        if (marks[at]) {
            peak = fmax(peak, fabs(load(p, theirs, at)));
            worst = difference <= worst ? worst : isnan(difference) ? INFINITY : difference;
        } else if (at >= half || !may_spoil_input(p)) {
            is_rest_alike &= difference == 0;
        }
    }
    free(marks);
    return is_rest_alike && worst <= (p->is_double ? 1e-14 : 4e-6) * fmax(peak, 1);
}

/* Returns whether FFTW has a plan. Ends the program if the layer then does anything else. */
static int try_problem(const problem *p, int seed)
{
    const size_t in_reach = reach_of(p, &p->in), out_reach = reach_of(p, &p->out);
    const size_t half = 2 * (in_reach > out_reach ? in_reach : out_reach), width = p->is_double ? 8 : 4;
    char *memory[3] = {malloc(2 * half * width), malloc(2 * half * width), malloc(2 * half * width)};
    for (size_t at = 0; at < 2 * half; at++) {
        const double noise = below(1 << 20) / 524288.0 - 1;
        p->is_double ? (void)(((double *)memory[0])[at] = noise) : (void)(((float *)memory[0])[at] = (float)noise);
    }
    memcpy(memory[1], memory[0], 2 * half * width);

    const size_t in = half / 2 * width, out = in + (p->is_in_place ? 0 : half * width);
    char *planned = memory[p->uses_new_arrays ? 2 : 0];
    const int layer_has_plan = by_layer(p, planned + in, planned + out, memory[0] + in, memory[0] + out);

    /* FFTW has no plan for some layouts in place, so there it reads a copy. */
    problem reference = *p;
    char *source = memory[1];
    if (p->is_in_place && p->interface != BASIC) {
        reference.in.has_embedding = reference.out.has_embedding = 1;
        reference.keeps_input = 0;
        source = memcpy(memory[2], memory[1], half * width);
    }
    const int has_plan = by_fftw(&reference, source + in, memory[1] + out, source + in, memory[1] + out);

    if (has_plan && !(layer_has_plan && agree(p, memory[0], memory[1], half))) {
        printf("seed %d differs: family %d, rank %d, n[0] = %d, kinds[0] = %d\n", seed, p->family, p->rank, p->n[0], p->kinds[0]);
        exit(1);
    }
    for (int index = 0; index < 3; index++)
        free(memory[index]);
    return has_plan;
}

/* A length that the runtime takes only in parts. */
int compare_long(void)
{
    const problem p = {.family = BACKWARD, .is_in_place = 1, .rank = 1, .n = {3 << 21}};
    float *arrays[2];
    for (int side = 0; side < 2; side++) {
        arrays[side] = calloc(2 * (size_t)p.n[0], sizeof(float));
        arrays[side][2] = 1, arrays[side][24691] = -2;
        (side ? by_fftw : by_layer)(&p, arrays[side], arrays[side], arrays[side], arrays[side]);
    }

    int is_alike = arrays[0][0] != 0;
    for (int at = 0; at < 2 * p.n[0]; at++)
        is_alike &= fabsf(arrays[0][at] - arrays[1][at]) < 1e-5f;
    free(arrays[0]), free(arrays[1]);
    return is_alike;
}

/* Returns how many of so many problems were compared. */
int compare(int first_seed, int count)
{
    int compared = 0;
    for (int seed = first_seed; seed < first_seed + count; seed++) {
        state = (unsigned)seed * 0x9E3779B97F4A7C15ull;
        const problem p = any_problem();
        compared += try_problem(&p, seed);
    }
    return compared;
}
