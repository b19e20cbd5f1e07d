/* Runs the user's example as far as one of its calls. It is linked into the probe's libraries, beside the example.
   `ir/llvm/stops.rs` writes the calls of the first three functions. */
#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ARGUMENTS = 32, ALIGNMENT = 64 };

static uint64_t arguments[MOST_ARGUMENTS];
static int wanted = -1, earlier;
static jmp_buf start;

int facc_example_main(int count, char **words);
/* The plain name leads to the probe, which takes a jump for the end of the experiment. */
_Noreturn void __real__longjmp(jmp_buf to, int value);

/* Memory for a local variable, which stays when the example is left. */
uint64_t facc_example_keep(uint64_t bytes) { return (uintptr_t)aligned_alloc(ALIGNMENT, bytes); }

void facc_example_argument(int index, uint64_t bits)
{
    if (index < MOST_ARGUMENTS)
        arguments[index] = bits;
}

void facc_example_call(int callee)
{
    if (callee == wanted && earlier-- == 0)
        __real__longjmp(start, 1);
}

/* Gives the arguments of the call of `callee` that has so many before it, or null if the example ends first. */
void *facc_example_run(int callee, int calls_before)
{
    static char name[] = "example", *words[] = {name, NULL};
    wanted = callee, earlier = calls_before;
    if (_setjmp(start)) {
        wanted = -1;
        return memcpy(malloc(sizeof arguments), arguments, sizeof arguments);
    }
    facc_example_main(1, words);
    wanted = -1;
    return NULL;
}
