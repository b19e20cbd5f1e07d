/* Bounds and transposes the rows that a kernel's lanes read, so that each of its terms is one load. Nothing else is read. */
#include "../internal.h"

#if defined FACC_GNU && (defined __x86_64__ || defined __aarch64__ || defined __wasm__)
#include "facc_sums.h"

/* A part of the work: so many pieces of 16 bytes from each row, `from_step` bytes apart. The numbers of one piece go to
   lines that are `pitch` apart, and the next piece starts `to_step` further. */
typedef struct {
    facc_long offset, from_step, count;
    facc_long pitch, to_step;
    int bytes;
} pieces;

#define FACC_LANE_BYTES 4
#define FACC_LEVEL 0
#include "facc_lanes.h"
#include "transpose.inc"
#undef FACC_LEVEL

#if FACC_HAS_WIDE_LEVELS
#define FACC_LEVEL 1
#include "facc_lanes.h"
#include "transpose.inc"
#undef FACC_LEVEL
#define FACC_LEVEL 2
#include "facc_lanes.h"
#include "transpose.inc"
#endif

/* The complement of the least number is the greatest of the complements. */
facc_long facc_extreme(const char *table, facc_long count, int wants_most, facc_long start)
{
    typedef int32_t four __attribute__((vector_size(16)));
    const int32_t flip = wants_most ? 0 : -1;
    four parts[4];
    facc_long at = 0, most = start ^ flip;
    if (count >= 16) {
        FACC_EACH(part, 4) parts[part] = FACC_SPLAT(four, INT32_MIN);
        for (; at + 16 <= count; at += 16)
            FACC_EACH(part, 4) {
                const four next = FACC_LOAD(four, table + 4 * at + 16 * part) ^ flip, is_larger = next > parts[part];
                parts[part] = FACC_SELECT(four, is_larger, next, parts[part]);
            }
        FACC_EACH(lane, 16) most = parts[lane / 4][lane % 4] > most ? parts[lane / 4][lane % 4] : most;
    }
    for (; at < count; at++)
        most = (FACC_AT(int32_t, table + 4 * at) ^ flip) > most ? FACC_AT(int32_t, table + 4 * at) ^ flip : most;
    return most ^ flip;
}

static int lane_bytes(int bytes) { return bytes == 8 ? 8 : 4; }

/* Takes the lanes in the widest vectors that they fill. Returns how many it took. */
static int transpose(int level, char *to, char *const *rows, int lanes, const pieces *work)
{
    const int size = lane_bytes(work->bytes);
    int done = 0;
#if FACC_HAS_WIDE_LEVELS
    for (; level >= 2 && (lanes - done) * size >= 64; done += 64 / size)
        transpose_2(to + done * size, rows + done, work);
    for (; level >= 1 && (lanes - done) * size >= 32; done += 32 / size)
        transpose_1(to + done * size, rows + done, work);
#endif
    for (; (lanes - done) * size >= 16; done += 16 / size)
        transpose_0(to + done * size, rows + done, work);
    (void)level;
    return done;
}

/* Packs `terms` runs of `numbers` neighbours. A run that is not a whole number of pieces ends in a piece that overlaps. */
static int pack_runs(int level, char *to, facc_long pitch, const facc_rows_to_pack *from, facc_long offset, facc_long terms, facc_long numbers)
{
    const facc_long per_piece = 16 / from->bytes, last = numbers - per_piece;
    int done = 0;
    if (terms == 1) {
        const pieces whole = {offset, 16, numbers / per_piece, pitch, per_piece * pitch, from->bytes};
        done = transpose(level, to, from->rows, from->lanes, &whole);
        if (numbers % per_piece == 0)
            return done;
    }

    for (facc_long next = terms == 1 ? last : 0; next < numbers; next += per_piece) {
        const facc_long start = facc_least(next, last);
        const pieces column = {offset + start * from->bytes, from->step, terms, pitch, numbers * pitch, from->bytes};
        done = transpose(level, to + start * pitch, from->rows, from->lanes, &column);
    }
    return done;
}

#define GATHER(to_type, from_type) \
    for (int lane = first_lane; lane < from->lanes; lane++) \
        for (int member = 0; member < from->members; member++) { \
            const char *source = from->rows[lane] + offset + member * sizeof(from_type); \
            char *target = to + member * pitch + lane * sizeof(to_type); \
            _Pragma("GCC unroll 4") for (facc_long term = 0; term < terms; term++) \
                FACC_AT(to_type, target + term * line) = FACC_AT(from_type, source + term * step); \
        }

static void gather(char *to, facc_long pitch, const facc_rows_to_pack *from, facc_long offset, facc_long terms, int first_lane)
{
    const facc_long line = from->members * pitch, step = from->step;
    switch (from->bytes) {
    case 1: GATHER(int32_t, int8_t) break;
    case 2: GATHER(int32_t, int16_t) break;
    case 4: GATHER(int32_t, int32_t) break;
    default: GATHER(int64_t, int64_t) break;
    }
}

/* A stride that only a call can tell may turn out to be one. Each 16 bytes of lanes can then be copied as they are. */
static int copy_neighbours(char *to, facc_long pitch, const facc_rows_to_pack *from, facc_long offset, facc_long terms)
{
    if (from->bytes < 4 || from->members != 1)
        return 0;

    const int per_piece = 16 / from->bytes;
    int done = 0;
    for (; done + per_piece <= from->lanes; done += per_piece) {
        for (int lane = 1; lane < per_piece; lane++)
            if (from->rows[done + lane] != from->rows[done] + lane * from->bytes)
                return done;
        for (facc_long term = 0; term < terms; term++)
            memcpy(to + term * pitch + done * from->bytes, from->rows[done] + offset + term * from->step, 16);
    }
    return done;
}

/* In a filter over one of several channels, the next lane starts one term further. So each number is fetched only once,
   into a line, and a term's lanes are a window on that. */
static int copy_windows(char *to, facc_long pitch, const facc_rows_to_pack *from, facc_long offset, facc_long terms)
{
    enum { MOST_LANES = 64, TERMS_AT_ONCE = 128 };
    const int size = lane_bytes(from->bytes), per_piece = 16 / size;
    char line[8 * (MOST_LANES + TERMS_AT_ONCE)];
    int done = 0;
    while (from->members == 1 && done + per_piece <= from->lanes) {
        char *const *rows = from->rows + done;
        const facc_long apart = rows[1] - rows[0];
        int lanes = 2;
        while (lanes < MOST_LANES && done + lanes < from->lanes && rows[lanes] - rows[lanes - 1] == apart)
            lanes++;
        lanes -= lanes % per_piece;
        if (lanes == 0 || (apart != from->step && apart != -from->step))
            break;

        for (facc_long first = 0; first < terms; first += TERMS_AT_ONCE) {
            const facc_long count = facc_least(TERMS_AT_ONCE, terms - first), is_forwards = apart == from->step;
            char *const start = rows[0] + offset + (is_forwards ? first : first + count - 1) * from->step;
            gather(line, size, &(facc_rows_to_pack){&start, 1, from->bytes, 1, apart}, 0, lanes + count - 1, 0);
            for (facc_long term = 0; term < count; term++)
                for (int lane = 0; lane < lanes; lane += per_piece)
                    memcpy(to + (first + term) * pitch + (done + lane) * size, line + ((is_forwards ? term : count - 1 - term) + lane) * size, 16);
        }
        done += lanes;
    }
    return done;
}

void facc_pack(int level, char *to, facc_long pitch, const facc_rows_to_pack *from, facc_long first, facc_long terms)
{
    const facc_long offset = first * from->step, term_bytes = from->members * from->bytes;
    int done;
    if (from->step == term_bytes && terms * term_bytes >= 16)
        done = pack_runs(level, to, pitch, from, offset, 1, terms * from->members);
    else if (term_bytes >= 16)
        done = pack_runs(level, to, pitch, from, offset, terms, from->members);
    else if (!(done = copy_neighbours(to, pitch, from, offset, terms)))
        done = copy_windows(to, pitch, from, offset, terms);

    if (done < from->lanes)
        gather(to, pitch, from, offset, terms, done);
}

#endif
