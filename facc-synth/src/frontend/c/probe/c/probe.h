/* Shared by the probe's C files. `protocol.rs` is the other end of the protocol. */
#pragma once
#define _GNU_SOURCE
#define NO_OLDNAMES /* or MinGW would have a `tell` too */
#include <stddef.h>
#include <stdint.h>

/* There the server is linked with the library, so its own calls would be wrapped too. */
#ifdef __wasm__
#define facc2_run __real_facc2_run
#define facc2_engine_end __real_facc2_engine_end
#endif

typedef union { int64_t integer; double real; void *pointer; } word;

enum { ASK_RUN = 1, ASK_DFT };
enum { TELL_READY = 1, TELL_CALL, TELL_KERNEL, TELL_END };
enum { END_CLEAN, END_HANGS, END_CRASHES, END_EXITS, END_EATS_MEMORY, END_JUMPS };

/* Each buffer of a sequence keeps its gaps, so they are narrow where addresses are few. WebAssembly has none, and so wide margins. */
#ifdef __wasm__
enum { MARGIN = 32 << 10 };
#else
enum { GAP = sizeof(void *) == 8 ? 1 << 26 : 1 << 17, MARGIN = 256 };
#endif

/* What depends on the system. `linux.c`, `windows.c` and `wasi.c` each define all of it. */

void receive(void *data, size_t bytes);
void tell(const void *data, size_t bytes);
/* Ends the sequence. */
_Noreturn void give_up(int why);
/* Ends it after so long, if code under test is then running. */
void start_timer(uint64_t seconds);
/* How much the sequence has printed. */
uint64_t printed_bytes(void);
/* Memory that lasts at most as long as the sequence, or NULL. */
void *allocate_aligned(size_t alignment, size_t bytes);
void release_aligned(void *start);
/* Zeroed pages with a gap on either side. Once they are retired, a pointer that was kept is of no use. */
size_t page_bytes(void);
unsigned char *map_alone(size_t bytes);
void retire(unsigned char *start, size_t bytes);
/* Visits each stretch of the library's own image. */
typedef void segment_visitor(void *context, uintptr_t start, size_t bytes, int is_writable);
void visit_segments(segment_visitor *visit, void *context);

/* The rest is alike everywhere. */

void tell_word(uint64_t value);
void *allocate_zeros(size_t bytes);
void reference_dft(word *request);

/* The only way into the library. */
extern void (*dispatch)(long long entry, word *arguments, word *result);
extern uint64_t steps_left, steps_given;
/* Makes the calls of a sequence, and reports each. */
void make_calls(const word *request);
/* Calls into the library under a budget, and gives the steps that it took. */
uint64_t run_counted(int64_t entry, word *arguments, word *result, uint64_t budget, int *sets_errno);

/* Set while code under test runs, which is the only time that the timer may end a sequence. */
extern volatile int under_test;

/* Memory that outlives a call: a block of the library's heap, a space of the caller's, or a variable. */
typedef struct { unsigned char *start; size_t bytes, visit, born; int is_variable; } block;
extern block *blocks;
extern size_t block_count, call_number;
/* While this is set, the library frees nothing. */
extern int is_forgetting;

void *__wrap_memalign(size_t alignment, size_t bytes);
void add_block(void *start, size_t bytes, int is_variable);
/* The block that holds this address, or else the one that ends there. */
block *block_at(uintptr_t address);
/* How many bytes of the library's own image can be read from here on. */
size_t image_bytes(uintptr_t address);
/* A hash of the library's variables and of the heap that they reach, blind to where blocks lie. */
uint64_t state_digest(void);

/* What a traced library reports of each access; `flow/instrument.rs` has the same list. */
enum { LOAD_INTEGER, LOAD_FLOAT, LOAD_POINTER, LOAD_ANY, STORE_INTEGER, STORE_ANY, STORE_POINTER, VARIABLE, FORGET };
void facc_probe_trace(uintptr_t address, size_t bytes, int kind);
/* Starts a call, whose loads matter only if its trace is `wanted`. Accesses to the ranges given to `trace_ignore` are left out of it. */
void trace_begin(int wanted);
void trace_ignore(const void *start, size_t bytes);
void tell_trace(void);
/* Accesses to the stack are left out too. Under an emulator the heap may lie just above it. */
extern uintptr_t stack_top;

/* From here on, transforms run on the product's back end and not on the reference. */
void use_real_backend(void);
/* The lower half counts all that adapters ran, and the upper half those on an engine. */
extern uint64_t adapter_runs;
