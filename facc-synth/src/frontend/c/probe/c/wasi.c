/* The server's part in a module of WebAssembly, which has the library linked in. `wasi.mjs` is the rest: it makes a new instance
   for each sequence. */
#include "probe.h"

#include <stdio.h>
#include <string.h>

#define IMPORTED(name) __attribute__((import_module("probe"), import_name(#name)))
#define EXPORTED(name) __attribute__((export_name(#name)))

IMPORTED(receive) void receive_from_host(void *data, size_t bytes);
IMPORTED(tell) void tell_host(const void *data, size_t bytes);
IMPORTED(end) _Noreturn void end_sequence(int why);
IMPORTED(printed) double count_printed(void);

void facc_probe_dispatch(long long entry, word *arguments, word *result);
void __wasm_call_ctors(void);
void *__real_aligned_alloc(size_t alignment, size_t bytes);
void __real_free(void *block);

/* The library's variables lie between these, which `link.rs` links before and after it. */
extern unsigned char facc_first_data[], facc_last_data[], facc_first_zeros[], facc_last_zeros[], __global_base[], __data_end[];

void receive(void *data, size_t bytes) { receive_from_host(data, bytes); }
void tell(const void *data, size_t bytes) { tell_host(data, bytes); }
void give_up(int why) { end_sequence(why); }

/* The host stops a sequence that takes too long. */
void start_timer(uint64_t seconds) { (void)seconds; }

uint64_t printed_bytes(void)
{
    fflush(NULL);
    return (uint64_t)count_printed();
}

void *allocate_aligned(size_t alignment, size_t bytes) { return __real_aligned_alloc(alignment, (bytes + alignment) / alignment * alignment); }
void release_aligned(void *start) { __real_free(start); }

size_t page_bytes(void) { return 4096; }

unsigned char *map_alone(size_t bytes)
{
    unsigned char *start = allocate_aligned(page_bytes(), bytes);
    if (!start)
        give_up(END_EATS_MEMORY);
    return memset(start, 0, bytes);
}

/* The runtime's memory is not the library's. */
void *__wrap_facc2_map(size_t bytes)
{
    void *start = allocate_aligned(64, bytes);
    return start ? memset(start, 0, bytes) : NULL;
}

void __wrap_facc2_unmap(void *start, size_t bytes) { (void)bytes, release_aligned(start); }

/* No memory can be made inaccessible. A pointer that was kept finds NaN, for as long as the block is not used again. */
void retire(unsigned char *start, size_t bytes) { release_aligned(memset(start, 0xFF, bytes)); }

void visit_segments(segment_visitor *visit, void *context)
{
    visit(context, (uintptr_t)facc_first_data, (size_t)(facc_last_data - facc_first_data), 1);
    visit(context, (uintptr_t)facc_first_zeros, (size_t)(facc_last_zeros - facc_first_zeros), 1);
    visit(context, (uintptr_t)__global_base, (size_t)(__data_end - __global_base), 0);
}

EXPORTED(start) void facc_probe_start(void)
{
    __wasm_call_ctors();
    dispatch = facc_probe_dispatch;
}

EXPORTED(serve) void facc_probe_serve(int what, size_t bytes)
{
    word *request = allocate_zeros(bytes);
    receive(request, bytes);

    stack_top = (uintptr_t)__builtin_frame_address(0);
    if (what == ASK_RUN) {
        use_real_backend();
        make_calls(request);
    } else {
        reference_dft(request);
    }
    release_aligned(request);
}
