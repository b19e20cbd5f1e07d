/* Shared by the probe's C files. `protocol.rs` is the other end of the protocol. */
#pragma once
#define _GNU_SOURCE
#include <stddef.h>
#include <stdint.h>

typedef union { int64_t integer; double real; void *pointer; } word;

enum { ASK_RUN = 1, ASK_DFT };
enum { TELL_READY = 1, TELL_CALL, TELL_KERNEL, TELL_END };
enum { END_CLEAN, END_HANGS, END_CRASHES, END_EXITS, END_EATS_MEMORY };

void receive(void *data, size_t bytes);
void tell(const void *data, size_t bytes);
void tell_word(uint64_t value);

/* Ends the sequence. */
_Noreturn void give_up(int why);
/* Set while code under test runs, which is the only time that the timer may end a sequence. */
extern volatile int under_test;

/* The size of the live block that starts here, or zero. */
size_t block_bytes(const void *start);
/* Copies BEHIND bytes from where each of the first WORDS words of a block points, if that is in a live block. */
enum { WORDS = 32, BEHIND = 32 };
void follow_pointers(const void *start, size_t bytes, unsigned char behind[WORDS][BEHIND]);
/* A hash of the library's variables and of the heap that they reach, blind to where blocks lie. */
uint64_t state_digest(const char *library);

/* From here on, transforms run on the product's back end and not on the reference. */
void use_real_backend(void);
extern uint64_t adapter_runs;
