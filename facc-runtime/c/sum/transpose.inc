/* Transposes one vector's rows. `pack.c` includes this once for each level.

   A vector is filled with pieces of 16 bytes from several rows, which takes only loads. What is left is a transposition
   within each piece, which is the cheapest kind of shuffle. */

#undef PATTERN
#if FACC_LEVEL == 2
#define PATTERN(a, b, c, d) AT(0, a, b, c, d), AT(4, a, b, c, d), AT(8, a, b, c, d), AT(12, a, b, c, d)
#elif FACC_LEVEL == 1
#define PATTERN(a, b, c, d) AT(0, a, b, c, d), AT(4, a, b, c, d)
#else
#define PATTERN(a, b, c, d) AT(0, a, b, c, d)

/* Words 0 to 3 are those of a piece of the first vector, and 4 to 7 those of the second. */
#define WORD(start, word) ((start) + (word) % 4 + (word) / 4 * FACC_WIDTH)
#define AT(start, a, b, c, d) WORD(start, a), WORD(start, b), WORD(start, c), WORD(start, d)
#ifdef __clang__
#define SHUFFLE(x, y, a, b, c, d) __builtin_shufflevector(x, y, PATTERN(a, b, c, d))
#else
#define SHUFFLE(x, y, a, b, c, d) __builtin_shuffle(x, y, (int32s){PATTERN(a, b, c, d)})
#endif
#define PIECE(address) (*(const char(*)[16])(address))
#endif

/* The piece at `offset` of every `apart`-th row from `row` on. */
#undef PIECES
#if FACC_LEVEL == 2
#define PIECES(row, apart) \
    ({ \
        int32s all; \
        __asm__("vmovups {%1, %x0|%x0, %1}\n\tvinserti32x4 {$1, %2, %0, %0|%0, %0, %2, 1}\n\t" \
                "vinserti32x4 {$2, %3, %0, %0|%0, %0, %3, 2}\n\tvinserti32x4 {$3, %4, %0, %0|%0, %0, %4, 3}" \
                : "=v"(all) \
                : "m"(PIECE(rows[row] + offset)), "m"(PIECE(rows[row + apart] + offset)), \
                  "m"(PIECE(rows[row + 2 * apart] + offset)), "m"(PIECE(rows[row + 3 * apart] + offset))); \
        all; \
    })
#elif FACC_LEVEL == 1
#define PIECES(row, apart) \
    ({ \
        int32s all; \
        __asm__("vmovups {%1, %x0|%x0, %1}\n\tvinserti128 {$1, %2, %0, %0|%0, %0, %2, 1}" \
                : "=x"(all) \
                : "m"(PIECE(rows[row] + offset)), "m"(PIECE(rows[row + apart] + offset))); \
        all; \
    })
#else
#define PIECES(row, apart) FACC_LOAD(int32s, rows[row] + offset)
#endif

#if FACC_LEVEL == 2
#define EVERY_OTHER_PIECE(first) AT(first, 0, 1, 2, 3), AT(first + 8, 0, 1, 2, 3), AT(first + 16, 0, 1, 2, 3), AT(first + 24, 0, 1, 2, 3)
#ifdef __clang__
#define PICK(x, y, first) __builtin_shufflevector(x, y, EVERY_OTHER_PIECE(first))
#else
#define PICK(x, y, first) __builtin_shuffle(x, y, (int32s){EVERY_OTHER_PIECE(first)})
#endif

/* Two neighbouring pieces of `float`s at once, which takes half the loads. */
FACC_TARGET FACC_INLINE void transpose_pairs(char *restrict to, char *const *restrict rows, facc_long offset, facc_long pitch, facc_long to_step)
{
    FACC_VECTOR_TYPES;
    int32s words[2][4];
    FACC_EACH(half, 2) {
        int32s loaded[4];
        FACC_EACH(row, 4)
            __asm__("vmovups {%1, %t0|%t0, %1}\n\tvinserti64x4 {$1, %2, %0, %0|%0, %0, %2, 1}"
                    : "=v"(loaded[row])
                    : "m"(*(const char(*)[32])(rows[8 * half + row] + offset)), "m"(*(const char(*)[32])(rows[8 * half + row + 4] + offset)));
        const int32s low_ab = SHUFFLE(loaded[0], loaded[1], 0, 4, 1, 5), high_ab = SHUFFLE(loaded[0], loaded[1], 2, 6, 3, 7);
        const int32s low_cd = SHUFFLE(loaded[2], loaded[3], 0, 4, 1, 5), high_cd = SHUFFLE(loaded[2], loaded[3], 2, 6, 3, 7);
        words[half][0] = SHUFFLE(low_ab, low_cd, 0, 1, 4, 5), words[half][1] = SHUFFLE(low_ab, low_cd, 2, 3, 6, 7);
        words[half][2] = SHUFFLE(high_ab, high_cd, 0, 1, 4, 5), words[half][3] = SHUFFLE(high_ab, high_cd, 2, 3, 6, 7);
    }
    FACC_EACH(word, 4) {
        FACC_STORE(int32s, to + word * pitch, PICK(words[0][word], words[1][word], 0));
        FACC_STORE(int32s, to + to_step + word * pitch, PICK(words[0][word], words[1][word], 4));
    }
}
#endif

FACC_TARGET static void FACC_NAMED(transpose)(char *restrict to, char *const *restrict rows, const pieces *work)
{
    FACC_VECTOR_TYPES;
    const facc_long pitch = work->pitch, from_step = work->from_step, to_step = work->to_step;
    const int bytes = work->bytes;
    facc_long offset = work->offset;

    facc_long left = work->count;
#if FACC_LEVEL == 2
    for (; bytes == 4 && from_step == 16 && left >= 2; left -= 2, offset += 32, to += 2 * to_step)
        transpose_pairs(to, rows, offset, pitch, to_step);
#endif
    for (; left > 0; left--, offset += from_step, to += to_step) {
        if (bytes == 8) {
            const int32s even = PIECES(0, 2), odd = PIECES(1, 2);
            FACC_STORE(int32s, to, SHUFFLE(even, odd, 0, 1, 4, 5));
            FACC_STORE(int32s, to + pitch, SHUFFLE(even, odd, 2, 3, 6, 7));
            continue;
        }

        const int32s a = PIECES(0, 4), b = PIECES(1, 4), c = PIECES(2, 4), d = PIECES(3, 4);
        const int32s low_ab = SHUFFLE(a, b, 0, 4, 1, 5), high_ab = SHUFFLE(a, b, 2, 6, 3, 7);
        const int32s low_cd = SHUFFLE(c, d, 0, 4, 1, 5), high_cd = SHUFFLE(c, d, 2, 6, 3, 7);
        const int32s words[4] = {
            SHUFFLE(low_ab, low_cd, 0, 1, 4, 5), SHUFFLE(low_ab, low_cd, 2, 3, 6, 7),
            SHUFFLE(high_ab, high_cd, 0, 1, 4, 5), SHUFFLE(high_ab, high_cd, 2, 3, 6, 7),
        };

        if (bytes == 4) {
            FACC_EACH(word, 4) FACC_STORE(int32s, to + word * pitch, words[word]);
        } else if (bytes == 2) {
            FACC_EACH(half, 8) FACC_STORE(int32s, to + half * pitch, words[half / 2] >> half % 2 * 16);
        } else {
            FACC_EACH(byte, 16) FACC_STORE(int32s, to + byte * pitch, words[byte / 4] >> byte % 4 * 8);
        }
    }
}
