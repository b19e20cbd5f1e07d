/* Vectors for one level of `facc_sums.h`, with one output in each lane. It is included once for each level.

   Define FACC_LEVEL first, and FACC_LANE_BYTES as the size of the widest type that is summed. All the vectors of a level
   then have FACC_WIDTH lanes. A function for the level is marked FACC_TARGET, and named with FACC_NAMED. */

#undef FACC_TARGET
#undef FACC_NAMED
#undef FACC_VECTOR_BYTES
#undef FACC_REGISTERS
#undef FACC_WIDTH
#undef FACC_ALL_LANES
#undef FACC_BACKWARDS

#if FACC_LEVEL == 2
#define FACC_TARGET __attribute__((target("avx2,fma,avx512f,avx512dq,avx512bw,avx512vl")))
#define FACC_NAMED(name) name##_2
#define FACC_VECTOR_BYTES 64
#elif FACC_LEVEL == 1
#define FACC_TARGET __attribute__((target("avx2,fma")))
#define FACC_NAMED(name) name##_1
#define FACC_VECTOR_BYTES 32
#elif defined __wasm__
#define FACC_TARGET __attribute__((target("simd128")))
#define FACC_NAMED(name) name##_0
#define FACC_VECTOR_BYTES 16
#else
#define FACC_TARGET
#define FACC_NAMED(name) name##_0
#define FACC_VECTOR_BYTES 16
#endif

#if FACC_LEVEL == 2 || defined __aarch64__
#define FACC_REGISTERS 32
#else
#define FACC_REGISTERS 16
#endif

#if FACC_VECTOR_BYTES / FACC_LANE_BYTES == 16
#define FACC_WIDTH 16
#define FACC_ALL_LANES(x) x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], x[9], x[10], x[11], x[12], x[13], x[14], x[15]
#define FACC_BACKWARDS(x) x[15], x[14], x[13], x[12], x[11], x[10], x[9], x[8], x[7], x[6], x[5], x[4], x[3], x[2], x[1], x[0]
#elif FACC_VECTOR_BYTES / FACC_LANE_BYTES == 8
#define FACC_WIDTH 8
#define FACC_ALL_LANES(x) x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]
#define FACC_BACKWARDS(x) x[7], x[6], x[5], x[4], x[3], x[2], x[1], x[0]
#elif FACC_VECTOR_BYTES / FACC_LANE_BYTES == 4
#define FACC_WIDTH 4
#define FACC_ALL_LANES(x) x[0], x[1], x[2], x[3]
#define FACC_BACKWARDS(x) x[3], x[2], x[1], x[0]
#else
#define FACC_WIDTH 2
#define FACC_ALL_LANES(x) x[0], x[1]
#define FACC_BACKWARDS(x) x[1], x[0]
#endif

#ifndef FACC_LANES_H
#define FACC_LANES_H

/* The first statement of a function that has vectors. */
#define FACC_VECTOR(name, type) typedef type name __attribute__((vector_size(FACC_WIDTH * sizeof(type)), unused))
#define FACC_VECTOR_TYPES \
    FACC_VECTOR(floats, float); FACC_VECTOR(doubles, double); \
    FACC_VECTOR(int8s, int8_t); FACC_VECTOR(int16s, int16_t); FACC_VECTOR(int32s, int32_t); FACC_VECTOR(int64s, int64_t); \
    FACC_VECTOR(uint8s, uint8_t); FACC_VECTOR(uint16s, uint16_t); FACC_VECTOR(uint32s, uint32_t); FACC_VECTOR(uint64s, uint64_t)

#define FACC_LOAD(type, address) ({ type loaded_; __builtin_memcpy(&loaded_, address, sizeof loaded_); loaded_; })
#define FACC_STORE(type, address, value) do { const type stored_ = (value); __builtin_memcpy(address, &stored_, sizeof stored_); } while (0)

/* The first lane is at the address, and the others lie before it. */
#define FACC_LOAD_BACKWARDS(type, address) \
    ({ const type forwards_ = FACC_LOAD(type, (address) - (sizeof(type) - sizeof(type) / FACC_WIDTH)); (type){FACC_BACKWARDS(forwards_)}; })

/* Subtracting zero changes no number, not even a negative zero, so the compiler only copies it to each lane. */
#define FACC_SPLAT(type, number) ((number) - (type){0})

/* `mask` has integers as wide as the lanes, each with all its bits set or none. */
#define FACC_SELECT(type, mask, yes, no) ((type)(((mask) & (__typeof__(mask))(yes)) | (~(mask) & (__typeof__(mask))(no))))

/* gcc widens a vector in one instruction only if it is told to convert each lane. */
#define FACC_CONVERT(type, vector) __builtin_convertvector(vector, type)
#ifdef __clang__
#define FACC_WIDEN FACC_CONVERT
#else
#define FACC_WIDEN(type, vector) ({ const __auto_type narrow_ = (vector); (type){FACC_ALL_LANES(narrow_)}; })
#endif

/* The sum of a vector's lanes, in no certain order. */
#define FACC_TOTAL(type, vector) \
    ({ \
        typedef type quarter_ __attribute__((vector_size(16))); \
        const __auto_type whole_ = (vector); \
        quarter_ parts_[sizeof whole_ / 16]; \
        __builtin_memcpy(parts_, &whole_, sizeof whole_); \
        FACC_EACH(part_, (int)(sizeof whole_ / 16) - 1) parts_[0] += parts_[part_ + 1]; \
        enum { LAST_ = 16 / sizeof(type) - 1 }; \
        LAST_ == 1 ? parts_[0][0] + parts_[0][1] : (parts_[0][0] + parts_[0][LAST_ - 1]) + (parts_[0][1] + parts_[0][LAST_]); \
    })

#endif
