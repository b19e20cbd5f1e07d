/* Reads the calls of a sequence, lays out their memory, makes them and reports what they did. */
#include "probe.h"

#include <string.h>

#include "facc.h"

enum { MOST = 32 };
enum { PLAIN, AT_BUFFER, AT_SPACE, AT_RESULT };
enum { PEEK_BYTES, PEEK_BLOCK, PEEK_FINGERPRINT };

/* A buffer with filled margins, alone in a wide stretch of unmapped memory. */
typedef struct { unsigned char *region, *data; size_t mapped, bytes; int fill; } buffer;
/* `held` is what lay there before. A poked buffer has no `value`. */
typedef struct { unsigned char *to, *held; size_t bytes; word value; buffer *whole; } poke;

static const word *next;
static struct { word result; unsigned char *spaces[MOST]; } *made;
static buffer buffers[MOST];
static int64_t buffer_count;

static int64_t take(void) { return next++->integer; }

static buffer take_buffer(void)
{
    const size_t bytes = take(), shift = take(), page = page_bytes();
    const int fill = (int)take();
    const size_t mapped = (bytes + shift + 2 * MARGIN + page - 1) / page * page;
    unsigned char *region = map_alone(mapped);
    unsigned char *data = (unsigned char *)((uintptr_t)(region + mapped - MARGIN - bytes - shift) & ~(uintptr_t)63) + shift;
    memset(region, fill, mapped);
    memcpy(data, next, bytes);
    next += (bytes + 7) / 8;
    trace_ignore(region, mapped);
    return (buffer){region, data, mapped, bytes, fill};
}

static int overran(const buffer *b)
{
    int changed = 0;
    for (const unsigned char *p = b->region; p < b->data; p++)
        changed |= *p ^ b->fill;
    for (const unsigned char *p = b->data + b->bytes; p < b->region + b->mapped; p++)
        changed |= *p ^ b->fill;
    return changed != 0;
}

static size_t readable(uintptr_t address)
{
    for (const buffer *b = buffers; b < buffers + buffer_count; b++)
        if (address - (uintptr_t)b->data < b->bytes)
            return (uintptr_t)b->data + b->bytes - address;
    const block *found = block_at(address);
    return found ? (uintptr_t)found->start + found->bytes - address : image_bytes(address);
}

static word take_value(void)
{
    const int64_t kind = take();
    if (kind == PLAIN)
        return *next++;
    const int64_t call = take(), index = take(), offset = take();
    word value = made[call].result;
    if (kind != AT_RESULT)
        value.integer = (uintptr_t)(kind == AT_BUFFER ? buffers[index].data : made[call].spaces[index]);
    int lost = 0;
    for (int64_t steps = take(); steps--;) {
        const uintptr_t at = value.integer + take();
        if (!(lost |= readable(at) < sizeof at))
            __builtin_memcpy(&value, (void *)at, sizeof at);
    }
    return (word){lost ? 0 : value.integer + offset};
}

static poke take_poke(void)
{
    poke p = {take_value().pointer, NULL, take(), {0}, NULL};
    if (p.bytes)
        p.value = take_value();
    else
        p.whole = buffers + take(), p.bytes = p.whole->bytes;
    if (readable((uintptr_t)p.to) < p.bytes)
        give_up(END_CRASHES);
    p.held = memcpy(allocate_zeros(p.bytes + 1), p.to, p.bytes);
    memcpy(p.to, p.whole ? p.whole->data : (void *)&p.value, p.bytes);
    if (p.whole)
        trace_ignore(p.to, p.bytes), facc_probe_trace((uintptr_t)p.to, p.bytes, FORGET);
    return p;
}

/* A trace must know that the table was set, or it would take each gap between two reads for padding. */
static void take_wave(unsigned char **spaces)
{
    unsigned char *table = spaces[take()];
    const int64_t scalar = take(), wave = take(), period = take(), bytes = take();
#ifdef FACC_BARE /* which has no first-call check, and so takes no such table */
    (void)scalar, (void)wave, (void)period;
#else
    facc_fill_wave(table, (facc_scalar)scalar, (facc_wave)wave, period, bytes);
#endif
    facc_probe_trace((uintptr_t)table, bytes, STORE_ANY);
}

static void tell_peek(void)
{
    const unsigned char *at = take_value().pointer;
    const int64_t kind = take();
    const block *holder = block_at((uintptr_t)at);
    size_t bytes = take(), room = readable((uintptr_t)at);
    uint64_t fingerprint = kind == PEEK_FINGERPRINT && bytes <= room ? facc_fingerprint(at, bytes) : 0;
    if (kind == PEEK_BYTES)
        bytes = bytes < room ? bytes : room;
    else if (kind == PEEK_BLOCK)
        bytes = holder && holder->start == at && holder->born == call_number ? room : 0;
    else
        bytes = bytes <= room ? sizeof fingerprint : 0;
    tell((uint64_t[]){(uintptr_t)at, holder ? (uintptr_t)holder->start : 0, bytes}, 3 * sizeof(uint64_t));
    tell(kind == PEEK_FINGERPRINT ? (void *)&fingerprint : at, bytes);
}

static void make_call(size_t index)
{
    const int64_t entry = take(), budget = take(), digest = take(), held = take(), traced = take();
    for (int64_t i = 0, count = take(); i < count; i++) {
        size_t bytes = take();
        if (bytes)
            add_block(made[index].spaces[i] = map_alone(bytes), bytes, 0);
    }
    for (int64_t count = take(); count--;)
        take_wave(made[index].spaces);
    call_number++;
    trace_begin((int)traced);
    buffer_count = 0;
    for (int64_t count = take(); buffer_count < count; buffer_count++)
        buffers[buffer_count] = take_buffer();
    const int64_t poke_count = take();
    poke *pokes = allocate_zeros((poke_count + 1) * sizeof *pokes);
    for (int64_t i = 0; i < poke_count; i++)
        pokes[i] = take_poke();
    word arguments[MOST];
    const int64_t argument_count = take();
    for (int64_t i = 0; i < argument_count; i++)
        arguments[i] = take_value();
    for (int64_t count = take(); count--;) {
        const uintptr_t address = take_value().integer;
        facc_probe_trace(address, take(), LOAD_ANY);
    }

    const uint64_t printed = printed_bytes();
    int sets_errno, overrun = 0, repoints = 0;
    adapter_runs = 0, facc_held = held;
    const uint64_t steps = run_counted(entry, arguments, &made[index].result, budget, &sets_errno);
    for (const poke *p = pokes; p < pokes + poke_count; p++)
        repoints |= readable((uintptr_t)p->to) < p->bytes || (!p->whole && memcmp(p->to, &p->value, p->bytes));
    for (int64_t i = 0; i < buffer_count; i++)
        overrun |= overran(&buffers[i]);
    uint64_t report[] = {TELL_CALL, made[index].result.integer, sets_errno, printed_bytes() != printed, overrun,
                         repoints, steps, adapter_runs, digest ? state_digest() : 0};
    tell(report, sizeof report);
    tell(arguments, argument_count * sizeof *arguments);
    if (traced)
        tell_trace();
    for (int64_t count = take(); count--;)
        tell_peek();

    /* A call of nothing is made for the sake of its pokes, so those last. */
    for (poke *p = pokes + poke_count; p-- > pokes; release_aligned(p->held))
        if (entry && readable((uintptr_t)p->to) >= p->bytes) {
            if (p->whole)
                memcpy(p->whole->data, p->to, p->bytes);
            memcpy(p->to, p->held, p->bytes);
        }
    release_aligned(pokes);
    for (const buffer *b = buffers; b < buffers + buffer_count; b++) {
        tell(b->data, b->bytes);
        retire(b->region, b->mapped);
    }
}

void make_calls(const word *request)
{
    next = request;
    const size_t count = take();
    made = allocate_zeros((count + 1) * sizeof *made);
    for (size_t index = 0; index < count; index++)
        make_call(index);
}
