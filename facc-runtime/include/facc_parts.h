/* Has the linker take those parts of the runtime that a job can reach, and no others. Part of facc.h.

   Each part is a member of the runtime's archive, and defines one of the symbols below. The rest of the runtime refers
   to the parts only weakly, which takes nothing from an archive, and refuses a job whose part is missing. An adapter's
   job is nearly all constants, so the compiler leaves only the references that it needs. That takes ELF: with other
   formats the runtime's references are ordinary ones, and all of it is linked. */

#define facc_link_everything facc2_link_everything

extern const char facc2_with_rows, facc2_with_real, facc2_with_relatives, facc2_with_integers;

/* The way to rustfft, where it gets only the sizes that a library's tuning gives it. */
extern const char facc2_with_back_end;

/* The sets of codelets. `facc_codelet.h` says what is in each. */
extern const char facc2_with_powers_f32, facc2_with_others_f32, facc2_with_split_f32, facc2_with_reversed_f32,
    facc2_with_real_f32, facc2_with_lines_f32;
extern const char facc2_with_powers_f64, facc2_with_others_f64, facc2_with_split_f64, facc2_with_reversed_f64,
    facc2_with_real_f64, facc2_with_lines_f64;

#if defined __ELF__ && defined __GNUC__
#define FACC_LINK(symbol) __asm__ volatile("" : : "r"(&symbol))
#define FACC_OPTIONAL __attribute__((weak, visibility("hidden")))
#define FACC_IS_LINKED(symbol) (&symbol != NULL)
#else
#define FACC_LINK(symbol) (void)0
#define FACC_OPTIONAL
#define FACC_IS_LINKED(symbol) 1
#endif

#define FACC_LINK_IF(condition, symbol) do { if (condition) FACC_LINK(symbol); } while (0)
#define FACC_LINK_CODELETS_IF(condition, set, scalar) \
    do { \
        FACC_LINK_IF((condition) && (scalar) == FACC_F32, facc2_with_##set##_f32); \
        FACC_LINK_IF((condition) && (scalar) == FACC_F64, facc2_with_##set##_f64); \
    } while (0)

FACC_INLINE int facc_is_float(facc_scalar scalar) { return scalar < 16; }

/* The precision that a job is computed in. */
FACC_INLINE facc_scalar facc_working(const facc_dft *job)
{
    const facc_scalar in = job->input.scalar, out = job->output.scalar;
    if (job->precise)
        return FACC_F64;
    if (job->relative)
        return in;
    if (!facc_is_float(out))
        return in == FACC_I16 && out == FACC_I16 ? FACC_F32 : FACC_F64;
    if (job->packing)
        return job->sign < 0 ? out : in;
    return in == FACC_F64 ? in : out;
}

FACC_INLINE int facc_is_reversal(facc_order order) { return order != FACC_NATURAL && order != FACC_LISTED; }

/* Whether either side of a job is in bit-reversed order, or partly so. */
FACC_INLINE int facc_reverses(const facc_dft *job) { return facc_is_reversal(job->input.order) || facc_is_reversal(job->output.order); }

FACC_INLINE void facc_link_parts(const facc_dft *job)
{
    const facc_scalar scalar = facc_working(job);
    const int is_complex = !job->packing && (!job->relative || job->relative->kin == FACC_DFT);

    FACC_LINK_IF(job->rows, facc2_with_rows);
    FACC_LINK_IF(!is_complex, facc2_with_real);
    FACC_LINK_IF(job->relative, facc2_with_relatives);
    FACC_LINK_IF(job->headroom, facc2_with_integers);

    FACC_LINK_CODELETS_IF(1, powers, scalar);
    FACC_LINK_CODELETS_IF(!job->only_powers_of_two, others, scalar);
    FACC_LINK_CODELETS_IF(is_complex && (job->input.step == 1 || job->output.step == 1), split, scalar);
    FACC_LINK_CODELETS_IF(facc_reverses(job), reversed, scalar);
    FACC_LINK_CODELETS_IF(!is_complex, real, scalar);
    FACC_LINK_CODELETS_IF(job->rows, lines, scalar);
    (void)scalar, (void)is_complex;
}

/* Does nothing when it runs. A program that plans by itself calls it, so that all parts are there. */
void facc_link_everything(void);
