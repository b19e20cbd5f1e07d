/* Compares FACC's own kernels with a plain DFT, on the widest instruction set that is linked in.
   The one argument is the largest size. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "native.h"

enum { MOST = 1 << 18, MARGIN = 64, MARK = 0x5A };

static char pool[64 << 20];
static facc_arena arena;
static const facc_allocator memory = {facc_arena_resize, &arena};
static facc_scalar scalar;
static facc_number signal[MOST], spectrum[MOST], roots[MOST];
static unsigned long checks;

#define REQUIRE(holds, ...) \
    ((holds) ? (void)checks++ : (printf("f%d: %s: ", 8 * scalar, #holds), printf(__VA_ARGS__), puts(""), exit(1)))

static unsigned below(size_t bound)
{
    static uint64_t state = 1;
    return (unsigned)((state = state * 6364136223846793005u + 1442695040888963407u) >> 33) % (unsigned)bound;
}

static facc_wide get(const void *array, ptrdiff_t index)
{
    return scalar == FACC_F32 ? ((const float *)array)[index] : ((const double *)array)[index];
}

/* Marked bytes between two margins, `shift` bytes off their alignment. */
static char *fenced(size_t bytes, size_t shift)
{
    return (char *)memset(facc_take(&memory, bytes + 3 * MARGIN), MARK, bytes + 3 * MARGIN) + MARGIN + shift;
}

static int is_marked(const char *start, size_t bytes) { return !bytes || (*start == MARK && !memcmp(start, start + 1, bytes - 1)); }
static int fence_stands(const char *start, size_t bytes) { return is_marked(start - MARGIN, MARGIN) && is_marked(start + bytes, MARGIN); }

static void transform(facc_number *to, const facc_number *from, size_t n, size_t step)
{
    size_t radix = 2;
    while (radix < n && n % radix)
        radix++;
    if (n == 1) {
        *to = *from;
        return;
    }
    facc_number *parts = malloc(n * sizeof *parts);
    for (size_t j = 0; j < radix; j++)
        transform(parts + j * (n / radix), from + j * step, n / radix, step * radix);
    for (size_t k = 0; k < n; k++) {
        to[k] = (facc_number){0, 0};
        for (size_t j = 0; j < radix; j++) {
            const facc_number x = parts[j * (n / radix) + k % (n / radix)], w = roots[j * k % n * step];
            to[k].re += x.re * w.re - x.im * w.im, to[k].im += x.re * w.im + x.im * w.re;
        }
    }
    free(parts);
}

static void new_signal(size_t n, int is_real)
{
    for (size_t t = 0; t < n; t++) {
        const facc_wide angle = -6.28318530717958647693L * t / n;
        signal[t] = (facc_number){below(2001) / 1024.0 - 1, is_real ? 0 : below(2001) / 1024.0 - 1};
        roots[t] = sizeof angle > sizeof(double) ? (facc_number){cosl(angle), sinl(angle)} : (facc_number){cos(angle), sin(angle)};
    }
    transform(spectrum, signal, n, 1);
}

static double bound(size_t n) { return (scalar == FACC_F32 ? 2e-6 : 6e-15) * sqrt((double)n); }

static size_t place(size_t k, int part, size_t n, facc_layout layout)
{
    size_t reversed = 0;
    for (size_t bit = 1; bit < n; bit *= 2)
        reversed = 2 * reversed + !!(k & bit);
    return layout == FACC_SPLIT ? part * n + k : 2 * (layout == FACC_REVERSED ? reversed : k) + part;
}

static void check_form(const facc_native *plan, facc_fused kernel, unsigned form, const char *what)
{
    const facc_layout from = form & 3, to = form >> 2 & 3;
    const size_t n = plan->n, bytes = 2 * n * scalar;
    const double sign = form & 16 ? 1 : -1, scale = form & 32 ? 0.375 : 1;
    char *const top = arena.next, *input = fenced(bytes, scalar * below(8)), *apart = fenced(bytes, scalar * below(8));
    facc_call call = {.input_im = input + n * scalar, .output_im = apart + n * scalar, .window = facc_window_of(40, scalar), .form = form};
    call.work = fenced(plan->scratch_bytes, 0);
    facc_set_gains(&call, scalar, -sign, scale, -sign * scale);
    for (size_t t = 0; t < n; t++) {
        facc_put(input, place(t, 0, n, from), scalar, signal[t].re);
        facc_put(input, place(t, 1, n, from), scalar, signal[t].im);
    }

    const size_t spoilt = below(2 * n);
    const facc_wide kept = get(input, spoilt), bad[] = {NAN, -NAN, -INFINITY, -1e14, 1.2e12, 1e30};
    facc_put(input, spoilt, scalar, bad[below(sizeof bad / sizeof *bad)]);
    REQUIRE(!kernel(plan, input, apart, &call) && is_marked(apart, bytes), "%s takes a bad number at %zu in form %u", what, spoilt, form);
    facc_put(input, spoilt, scalar, kept);
    call.window.least = call.window.most - 1, call.window.least_energy = call.window.most_energy - 1;
    REQUIRE(!kernel(plan, input, apart, &call) && is_marked(apart, bytes), "%s takes a faint signal in form %u", what, form);
    call.window = facc_window_of(40, scalar);

    char *output = below(2) ? apart : input;
    call.output_im = output + n * scalar;
    REQUIRE(kernel(plan, input, output, &call), "%s in form %u", what, form);
    REQUIRE(fence_stands(output, bytes) && fence_stands(call.work, plan->scratch_bytes), "%s in form %u", what, form);
    for (size_t k = 0; k < n; k++) {
        const facc_number bin = spectrum[sign < 0 ? k : (n - k) % n];
        const double error = hypot(get(output, place(k, 0, n, to)) - scale * bin.re, get(output, place(k, 1, n, to)) - scale * bin.im);
        REQUIRE(error <= bound(n), "%s is %g off at bin %zu in form %u", what, error, k, form);
        REQUIRE(output == input || get(input, place(k, 1, n, from)) == signal[k].im, "%s writes its input", what);
    }
    arena.next = top;
}

/* Returns whether the recipe makes a plan. */
static int check_recipe(size_t n, const facc_recipe *recipe)
{
    char what[200];
    int length = sprintf(what, "n = %zu by method %d on %d, block %d, padded %d, tile %d, radices", n, recipe->method, recipe->isa,
                         recipe->block, recipe->padded, recipe->tile);
    for (int level = 0; level < recipe->count; level++)
        length += sprintf(what + length, " %d", recipe->radix[level]);
    arena = (facc_arena){pool, pool + sizeof pool};
    const facc_native *plan = facc_native_plan(n, scalar, recipe, &memory);
    for (unsigned from = 0; plan && from < FACC_LAYOUTS; from++)
        for (unsigned to = 0; to < FACC_LAYOUTS; to++)
            if (plan->run[from][to] && (n <= 4096 || from == to))
                check_form(plan, plan->run[from][to], from | to << 2 | below(4) << 4, what);
    return plan != NULL;
}

/* Random passes with this codelet among them, so that every codelet is run. */
static void check_codelet(const facc_unit *unit, facc_isa isa, const facc_cost *codelet, size_t most)
{
    for (int made = 0, tries = 0; made < 3; tries++) {
        facc_recipe recipe = {0, FACC_PASSES, isa, 6 + below(10), below(2), below(4), 2 + below(4), {0}};
        size_t n = 1, has_it = 0;
        for (int level = 0; level < recipe.count; level++) {
            const facc_role role = level == 0 ? FACC_ROLE_FIRST : level + 1 < recipe.count ? FACC_ROLE_MIDDLE : FACC_ROLE_LAST;
            const facc_cost *cost;
            /* The first plan of each is a power of two if it can be, which has more layouts. */
            while ((cost = &unit->costs[below(unit->count)])->role != role || (!made && cost != codelet && !facc_power_of_two(cost->radix))) {
            }
            n *= recipe.radix[level] = cost->radix, has_it |= cost == codelet;
        }
        REQUIRE(tries < 100000, "no plan has radix %d in role %d", codelet->radix, codelet->role);
        if (has_it && n <= most)
            new_signal(n, 0), made += check_recipe(n, &recipe);
    }
}

/* Between the transform of n pairs and the inner bins of their 2n samples, in both directions. */
static void check_tangling(size_t n, int layout, int is_packed)
{
    facc_tangling tangling;
    facc_call call;
    arena = (facc_arena){pool, pool + sizeof pool};
    REQUIRE(facc_plan_tangling(&tangling, n, scalar, &memory), "n = %zu", n);
    if (is_packed && !tangling.packed.table)
        return;
    const facc_pass *pass = is_packed ? &tangling.packed : &tangling.pass;
    new_signal(2 * n, 1);
    const size_t bytes = 2 * (n - 1) * scalar;
    const ptrdiff_t step = layout == FACC_PAIRS ? 2 : 1, im_step = layout == FACC_OPPOSED ? -1 : step;
    char *pairs = fenced(bytes, 2 * scalar), *back = fenced(bytes, 2 * scalar), *re = fenced(bytes, scalar * below(8));
    char *im = re + scalar * (layout == FACC_PAIRS ? 1 : layout == FACC_SPLIT ? n - 1 : 2 * n - 3);
    for (size_t k = 1; k < n; k++) {
        const facc_number a = spectrum[k], b = spectrum[k + n], w = roots[k], d = {(a.re - b.re) / 2, (a.im - b.im) / 2};
        facc_put(pairs, 2 * k - 2, scalar, (a.re + b.re) / 2 - (d.im * w.re - d.re * w.im));
        facc_put(pairs, 2 * k - 1, scalar, (a.im + b.im) / 2 + (d.re * w.re + d.im * w.im));
    }
    facc_set_gains(&call, scalar, -0.5, 2, -1);
    (is_packed ? tangling.set->packed_untangle : tangling.set->untangle[layout])(pass, pairs, re, im, (char *)&call.gains + 2 * scalar);
    facc_set_gains(&call, scalar, 1, 0.5, 1);
    (is_packed ? tangling.set->packed_tangle : tangling.set->tangle[layout])(pass, back, re, im, (char *)&call.gains + 2 * scalar);
    REQUIRE(fence_stands(re, bytes) && fence_stands(back, bytes), "n = %zu in layout %d", n, layout);
    for (size_t k = 1; k < n; k++) {
        const ptrdiff_t at = (ptrdiff_t)k - 1;
        const double there = hypot(get(re, at * step) / 2 - spectrum[k].re, get(im, at * im_step) + spectrum[k].im);
        const double and_back = hypot(get(back, 2 * at) - get(pairs, 2 * at), get(back, 2 * at + 1) + get(pairs, 2 * at + 1));
        REQUIRE(there <= bound(n) && and_back <= bound(n), "n = %zu in layout %d: %g, %g at bin %zu", n, layout, there, and_back, k);
    }
    if (!is_packed)
        return;
    tangling.set->plain_untangle(pass, pairs, re, NULL, NULL);
    for (size_t k = 1; k < n; k++)
        REQUIRE(hypot(get(re, 2 * k - 2) - spectrum[k].re, get(re, 2 * k - 1) - spectrum[k].im) <= bound(n), "n = %zu at bin %zu", n, k);
}

static void check_default(size_t n, facc_isa isa)
{
    facc_recipe recipe;
    new_signal(n, 0);
    REQUIRE(facc_native_estimate(n, scalar, &recipe) > 0 && check_recipe(n, &recipe), "n = %zu has no default plan", n);
    if (n > 150)
        return;
    check_recipe(n, &(facc_recipe){.method = FACC_WHOLE, .isa = isa});
    check_recipe(n, &(facc_recipe){.method = FACC_DENSE, .isa = isa});
    REQUIRE(check_recipe(n, &(facc_recipe){.method = FACC_RADER}) == (n > 2 && facc_is_prime(n)), "n = %zu", n);
    REQUIRE(check_recipe(n, &(facc_recipe){.method = FACC_BLUESTEIN, .length = 2 * n - 1 + below(n)}), "n = %zu", n);
    /* A plan that runs out of memory at any point is no plan. */
    arena = (facc_arena){pool, pool + sizeof pool};
    facc_native_plan(n, scalar, &recipe, &memory);
    arena = (facc_arena){pool, pool + below(arena.next - pool - 64)};
    REQUIRE(!facc_native_plan(n, scalar, &recipe, &memory), "n = %zu", n);
}

static const facc_preference *wishes;
static size_t wish_count;

void facc_introduce(facc_library *library) { wishes = library->preferences, wish_count = library->count; }

/* Returns how many of the specialised kernels were for this machine. */
static int check_wishes(void)
{
    int count = 0;
    for (const facc_preference *wish = wishes; wish < wishes + wish_count; wish++) {
        if (wish->scalar != scalar || !facc_native_has(wish->recipe.isa))
            continue;
        arena = (facc_arena){pool, pool + sizeof pool};
        const facc_native whole = {.n = wish->n}, *plan = wish->recipe.method == FACC_WHOLE ? &whole : facc_native_plan(wish->n, scalar, &wish->recipe, &memory);
        REQUIRE(plan, "the recipe of a kernel for n = %u makes no plan", wish->n);
        REQUIRE(plan == &whole || facc_plan_natural_lanes((facc_native *)plan, &memory), "n = %u", wish->n);
        new_signal(wish->n, 0);
        check_form(plan, wish->kernel, wish->form, "a specialised kernel"), count++;
    }
    return count;
}

int main(int count, char **arguments)
{
    static const size_t sizes[] = {256, 257, 320, 400, 441, 480, 512, 960, 1000, 1009, 1024, 1155, 2048, 2520, 4096, 4106, 8192, 9973, 16384, 44100, MOST};
    const size_t most = count > 1 ? (size_t)atol(arguments[1]) : MOST;
    facc_isa isa = FACC_ISAS;
    while (!facc_units[--isa][0]) {
    }
    if (!facc_native_has(isa))
        return puts("absent"), 0;
    facc_set_widest_vectors(512);
    int specialised = 0;
    for (scalar = FACC_F32; scalar <= FACC_F64; scalar += FACC_F32) {
        const facc_unit *unit = facc_units[isa][scalar == FACC_F64];
        for (size_t n = 1; n <= 150; n++)
            check_default(n, isa);
        for (size_t index = 0; index < sizeof sizes / sizeof *sizes && sizes[index] <= most; index++)
            check_default(sizes[index], isa);
        for (size_t index = 0; index < unit->count - unit->wholes; index++)
            check_codelet(unit, isa, &unit->costs[index], most < 8192 ? most : 8192);
        for (size_t n = 2; n <= 100; n++) {
            for (int layout = 0; layout < FACC_LAYOUTS; layout++)
                check_tangling(n, layout, 0);
            check_tangling(n, FACC_PAIRS, 1);
        }
        specialised += check_wishes();
    }
    printf("%lu checks, and %d specialised kernels\n", checks, specialised);
}
