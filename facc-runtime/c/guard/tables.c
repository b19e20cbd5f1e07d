/* Compares a caller's tables with those that were verified. A table is recognised once by its
   fingerprint and copied; from then on it is compared with the copy, byte for byte. */
#include <stdatomic.h>
#include <string.h>

#include "tables.h"

static uint64_t mix(uint64_t value)
{
    value = (value ^ value >> 31) * 0x9E3779B97F4A7C15u;
    value = (value ^ value >> 29) * 0xD6E8FEB86659FD93u;
    return value ^ value >> 32;
}

FACC_INLINE uint64_t few_bytes(const unsigned char *data, size_t bytes)
{
    uint64_t word = 0;
    uint32_t half;
    if (bytes == 4)
        return memcpy(&half, data, 4), half;
    if (bytes == 8)
        return memcpy(&word, data, 8), word;
    while (bytes--)
        word = word << 8 | data[bytes];
    return word;
}

unsigned long long facc_fingerprint(const void *data, size_t bytes)
{
    if (bytes <= 8)
        return few_bytes(data, bytes);
    const unsigned char *at = data, *end = at + bytes;
    uint64_t lanes[4] = {1, 2, 3, 4}, hash = bytes;
    for (; end - at >= 32; at += 32)
        for (int i = 0; i < 4; i++)
            lanes[i] = mix(lanes[i] + few_bytes(at + 8 * i, 8)) + 1;
    for (int i = 0; i < 4; i++)
        hash = mix(hash + lanes[i]);
    for (; at < end; at += 8)
        hash = mix(hash + few_bytes(at, end - at < 8 ? (size_t)(end - at) : 8)) + 1;
    return hash;
}

FACC_INLINE int is_alike(const facc_states *known, const facc_span *span, const void *data)
{
#ifdef FACC_BARE
    return (void)known, (void)span, (void)data, 0;
#else
    return known->sketches && facc_fits_sketch(known->sketches + (span - known->spans), data, span->bytes);
#endif
}

/* While the copy is being made, `slot` points to itself. */
FACC_OUTLINE int recognise(const facc_states *known, const facc_span *span, const void *data, _Atomic(void *) *slot)
{
    if (facc_fingerprint(data, span->bytes) != span->value && !is_alike(known, span, data))
        return 0;
#ifndef FACC_BARE /* which may have no heap, and goes by the fingerprint each time */
    /* Of threads that meet the table together, one copies it. The others go by the fingerprint meanwhile. */
    void *none = NULL;
    if (atomic_compare_exchange_strong(slot, &none, slot)) {
        void *copy = facc_keep(span->bytes);
        atomic_store_explicit(slot, copy ? memcpy(copy, data, span->bytes) : NULL, memory_order_release);
    }
#endif
    return (void)slot, 1;
}

static int entries_agree(const facc_span *span, const unsigned char *data, const unsigned char *copy)
{
    uint64_t differences = 0;
    size_t at = 0;
    for (; at + FACC_ENTRY_BYTES <= span->bytes; at += (size_t)1 << span->to)
        for (size_t word = at; word < at + FACC_ENTRY_BYTES; word += 8)
            differences |= few_bytes(data + word, 8) ^ few_bytes(copy + word, 8);
    return !differences && (at >= span->bytes || memcmp(data + at, copy + at, span->bytes - at) == 0);
}

/* Whether a store leaves the rest of the tables alone, as it did in the experiments. Stores come after all pointers. */
FACC_OUTLINE int stands_alone(const facc_states *known, const facc_state *state, const facc_span *store, const void **pointers)
{
    const char *at = (const char *)pointers[store->from] + store->offset;
    for (const facc_span *span = known->spans + state->first, *end = span + state->count; span < end; span++)
        if (span != store && !facc_apart(at, store->bytes, (const char *)pointers[span->from] + span->offset, span->bytes))
            return 0;
    return 1;
}

/* The spans are in the order in which the original reads them, so nothing is looked at that it would not reach. */
int facc_matches(const facc_states *known, const facc_state *state, const void **pointers)
{
    for (unsigned index = state->first; index < state->first + state->count; index++) {
        const facc_span *span = known->spans + index;
        const unsigned char *at = (const unsigned char *)pointers[span->from] + span->offset;
        const char *pointer;
        int agrees = 1;
        if (span->test == FACC_BYTES && span->bytes <= 8) {
            agrees = few_bytes(at, span->bytes) == span->value || is_alike(known, span, at);
        } else if (span->test == FACC_BYTES || span->test == FACC_SPACED) {
            _Atomic(void *) *slot = (_Atomic(void *) *)&known->copies[index];
            const void *copy = atomic_load_explicit(slot, memory_order_acquire);
            if (!copy || copy == slot)
                agrees = recognise(known, span, at, slot);
            else
                agrees = span->test == FACC_SPACED ? entries_agree(span, at, copy) : memcmp(at, copy, span->bytes) == 0;
        } else if (span->test == FACC_AT_LEAST) {
            const uint64_t count = few_bytes(at, span->bytes);
            agrees = count >= (size_t)pointers[span->to] + span->value && count >> (8 * span->bytes - 1) == 0;
        } else if (span->test == FACC_STORE) {
            agrees = stands_alone(known, state, span, pointers);
        } else if (span->test != FACC_SCRATCH) {
            memcpy(&pointer, at, sizeof pointer);
            if (span->test == FACC_FOLLOW)
                pointers[span->to] = pointer;
            agrees = pointer && (size_t)pointer == (size_t)pointers[span->to] + (size_t)span->value;
        }
        if (!agrees)
            return 0;
    }
    return 1;
}

const facc_state *facc_match(facc_states *known, size_t key, unsigned modes, const void **pointers)
{
    atomic_uint *last = (atomic_uint *)&known->last;
    const facc_state *likely = known->states + atomic_load_explicit(last, memory_order_relaxed);
    if (likely->key == key && modes >> likely->mode & 1 && facc_matches(known, likely, pointers))
        return likely;
    /* The states are sorted by key. */
    const facc_state *state = known->states, *end = state + known->count;
    for (unsigned hop = known->count / 2; hop > 4; hop /= 2)
        if (hop < (size_t)(end - state) && state[hop].key < key)
            state += hop;
    for (; state < end && state->key <= key; state++)
        if (state->key == key && state != likely && modes >> state->mode & 1 && facc_matches(known, state, pointers)) {
            atomic_store_explicit(last, (unsigned)(state - known->states), memory_order_relaxed);
            return state;
        }
    return NULL;
}

void facc_store_spans(const facc_states *known, const facc_state *state, const void **pointers)
{
    if (state->serial)
        return;
    for (unsigned index = state->first; index < state->first + state->count; index++) {
        const facc_span *span = known->spans + index;
        char *at = (char *)pointers[span->from] + span->offset;
        if (span->test == FACC_STORE && memcmp(at, known->copies[index], span->bytes) != 0)
            memcpy(at, known->copies[index], span->bytes);
    }
}

int facc_clear(const facc_states *known, const facc_state *state, const void **pointers, const void *array, size_t bytes)
{
    if (state->serial)
        known = &((const facc_learnt *)state)->own;
    for (const facc_span *span = known->spans + state->first, *end = span + state->count; span < end; span++) {
        if (!facc_apart((const char *)pointers[span->from] + span->offset, span->bytes, array, bytes))
            return 0;
        /* The original may compare a pointer that it does not follow with the array. */
        if (span->test == FACC_FOLLOW && !facc_apart(pointers[span->to], 1, array, bytes))
            return 0;
    }
    return 1;
}
