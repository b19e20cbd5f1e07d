/* The server on Windows, which Wine runs. There is no fork, and a new process takes too long. So each sequence gets a thread
   and a heap, and loads the library anew. Afterwards the server's own variables are put back as they were. */
#include "probe.h"

#include <fcntl.h>
#include <io.h>
#include <signal.h>
#include <stdio.h>
#include <windows.h>

#include "facc.h"

enum { STACK_BYTES = 8 << 20, MOST_SECTIONS = 32 };

/* Pages that a sequence has reserved. */
typedef struct reservation { void *start; struct reservation *next; } reservation;

/* What outlasts the putting back of variables. */
static struct {
    HANDLE from_host, to_host, heap;
    HMODULE module;
    const wchar_t *library;
    volatile ULONGLONG deadline;
    reservation *reservations;
    struct { void *start, *copy; size_t bytes; } saved[MOST_SECTIONS];
    size_t saved_count;
} *server;

/* Each write is a request to Wine's own server, so small ones are gathered. */
static char unsent[1 << 16];
static size_t unsent_bytes;

static void write_all(const void *data, size_t bytes)
{
    for (DWORD done; bytes; bytes -= done, data = (const char *)data + done)
        if (!WriteFile(server->to_host, data, (DWORD)bytes, &done, NULL))
            ExitProcess(0);
}

static void flush_told(void)
{
    write_all(unsent, unsent_bytes);
    unsent_bytes = 0;
}

void receive(void *data, size_t bytes)
{
    flush_told();
    for (DWORD done; bytes; bytes -= done, data = (char *)data + done)
        if (!ReadFile(server->from_host, data, (DWORD)bytes, &done, NULL) || !done)
            ExitProcess(0);
}

void tell(const void *data, size_t bytes)
{
    if (bytes > sizeof unsent - unsent_bytes) {
        flush_told();
        write_all(data, bytes);
    } else {
        memcpy(unsent + unsent_bytes, data, bytes);
        unsent_bytes += bytes;
    }
}

void give_up(int why) { ExitThread((DWORD)why); }

void __wrap_exit(void) { give_up(END_EXITS); }
void __wrap__exit(void) { give_up(END_EXITS); }
void __wrap_longjmp(void) { give_up(END_JUMPS); }

static void on_abort(int number)
{
    (void)number;
    give_up(END_EXITS);
}

/* An exception of C++ passes here too. Its code is no error's, and the library's own handler gets it. */
static LONG WINAPI on_exception(EXCEPTION_POINTERS *exception)
{
    if (exception->ExceptionRecord->ExceptionCode >> 30 == 3)
        give_up(END_CRASHES);
    return EXCEPTION_CONTINUE_SEARCH;
}

static LONG WINAPI on_uncaught(EXCEPTION_POINTERS *exception)
{
    (void)exception;
    return EXCEPTION_CONTINUE_EXECUTION; /* which has the library call `std::terminate` */
}

void start_timer(uint64_t seconds) { server->deadline = GetTickCount64() + 1000 * seconds; }

uint64_t printed_bytes(void)
{
    fflush(NULL);
    return (uint64_t)_telli64(1);
}

/* The block's own start lies just before what is given. */
void *allocate_aligned(size_t alignment, size_t bytes)
{
    char *block = HeapAlloc(server->heap, 0, bytes + alignment + sizeof block);
    if (!block)
        return NULL;
    void **start = (void **)(((uintptr_t)block + sizeof block + alignment - 1) & ~(uintptr_t)(alignment - 1));
    start[-1] = block;
    return start;
}

void release_aligned(void *start)
{
    if (start)
        HeapFree(server->heap, 0, ((void **)start)[-1]);
}

size_t page_bytes(void) { return 4096; }

static void *note_reservation(void *start)
{
    reservation *note = allocate_zeros(sizeof *note);
    *note = (reservation){start, server->reservations};
    server->reservations = note;
    return start;
}

void *__real_facc2_map(size_t bytes);

/* The runtime's pages are given back with the sequence too. */
void *__wrap_facc2_map(size_t bytes) { return note_reservation(__real_facc2_map(bytes)); }
void __wrap_facc2_unmap(void *pages, size_t bytes) { retire(pages, bytes); }

unsigned char *map_alone(size_t bytes)
{
    unsigned char *region = note_reservation(VirtualAlloc(NULL, bytes + 2 * GAP, MEM_RESERVE, PAGE_NOACCESS));
    if (!region || !VirtualAlloc(region + GAP, bytes, MEM_COMMIT, PAGE_READWRITE))
        give_up(END_EATS_MEMORY);
    return region + GAP;
}

void retire(unsigned char *start, size_t bytes) { VirtualFree(start, bytes, MEM_DECOMMIT); }

/* What gcc keeps in the library for each of its thread-local variables. */
typedef struct { size_t bytes, alignment; void *address, *first_value; } per_thread;

/* A sequence has one thread, so the variable lies in the library's heap, where the digest of its state finds it. */
void *__wrap___emutls_get_address(per_thread *variable)
{
    if (!variable->address) {
        variable->address = memset(__wrap_memalign(variable->alignment, variable->bytes), 0, variable->bytes);
        if (variable->first_value)
            memcpy(variable->address, variable->first_value, variable->bytes);
    }
    return variable->address;
}

static void visit_sections(HMODULE module, segment_visitor *visit, void *context)
{
    const IMAGE_NT_HEADERS *headers = (const void *)((const char *)module + ((const IMAGE_DOS_HEADER *)module)->e_lfanew);
    const IMAGE_SECTION_HEADER *section = IMAGE_FIRST_SECTION(headers);
    for (int left = headers->FileHeader.NumberOfSections; left--; section++) {
        const int has_variables = !strcmp((const char *)section->Name, ".data") || !strcmp((const char *)section->Name, ".bss");
        visit(context, (uintptr_t)module + section->VirtualAddress, section->Misc.VirtualSize, has_variables);
    }
}

void visit_segments(segment_visitor *visit, void *context) { visit_sections(server->module, visit, context); }

static void save_variables(void *context, uintptr_t start, size_t bytes, int is_writable)
{
    (void)context;
    if (!is_writable)
        return;
    server->saved[server->saved_count].start = (void *)start;
    server->saved[server->saved_count].bytes = bytes;
    server->saved[server->saved_count++].copy = memcpy(HeapAlloc(GetProcessHeap(), 0, bytes), (void *)start, bytes);
}

static int load(void)
{
    server->module = LoadLibraryW(server->library);
    const FARPROC found = server->module ? GetProcAddress(server->module, "facc_probe_dispatch") : NULL;
    memcpy(&dispatch, &found, sizeof dispatch);
    return found != NULL;
}

static DWORD WINAPI make_sequence(void *request)
{
    stack_top = (uintptr_t)__builtin_frame_address(0);
    signal(SIGABRT, on_abort);
    use_real_backend();
    make_calls(request);
    return END_CLEAN;
}

static DWORD wait_for(HANDLE thread)
{
    while (WaitForSingleObject(thread, 1000) == WAIT_TIMEOUT)
        if (under_test && GetTickCount64() > server->deadline)
            TerminateThread(thread, END_HANGS);
    DWORD ending;
    GetExitCodeThread(thread, &ending);
    CloseHandle(thread);
    return ending;
}

static void forget_sequence(void)
{
    /* The library's destructors free blocks that a crash may have damaged. */
    is_forgetting = 1;
    FreeLibrary(server->module);
    for (const reservation *note = server->reservations; note; note = note->next)
        VirtualFree(note->start, 0, MEM_RELEASE);
    server->reservations = NULL;
    HeapDestroy(server->heap);
    server->heap = HeapCreate(0, 0, 0);
    for (size_t i = 0; i < server->saved_count; i++)
        memcpy(server->saved[i].start, server->saved[i].copy, server->saved[i].bytes);
}

static void run_sequence(const word *request)
{
    HANDLE thread = load() ? CreateThread(NULL, STACK_BYTES, make_sequence, (void *)request, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL) : NULL;
    if (!thread)
        ExitProcess(1);
    const DWORD ending = wait_for(thread);
    tell_word(TELL_END);
    tell_word(ending);
    flush_told();
    forget_sequence();
}

static HANDLE duplicate(DWORD stream)
{
    HANDLE copy = NULL, self = GetCurrentProcess();
    DuplicateHandle(self, GetStdHandle(stream), self, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS);
    return copy;
}

/* What the library prints goes to a file that is deleted with the server. */
static int open_console(void)
{
    char name[32];
    sprintf(name, "..\\console%lu", (unsigned long)GetCurrentProcessId());
    const int console = _open(name, _O_RDWR | _O_CREAT | _O_TRUNC | _O_TEMPORARY | _O_BINARY, 0600);
    return console >= 0 && !_dup2(console, 0) && !_dup2(console, 1) && !_dup2(console, 2);
}

int wmain(int count, wchar_t **arguments)
{
    if (count < 2)
        return 0;
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    _set_error_mode(_OUT_TO_STDERR);
    server = HeapAlloc(GetProcessHeap(), HEAP_ZERO_MEMORY, sizeof *server);
    server->from_host = duplicate(STD_INPUT_HANDLE), server->to_host = duplicate(STD_OUTPUT_HANDLE);
    server->library = arguments[1], server->heap = HeapCreate(0, 0, 0);
    AddVectoredExceptionHandler(1, on_exception);
    SetUnhandledExceptionFilter(on_uncaught);
    /* The first use of a thread-local variable takes one of Windows' few slots, which must not happen in every sequence. */
    facc_held = 0;
    visit_sections(GetModuleHandleA(NULL), save_variables, NULL);

    if (!load() || !open_console())
        return 1;
    forget_sequence();
    tell_word(TELL_READY);
    for (;;) {
        uint64_t head[2];
        receive(head, sizeof head);
        word *request = HeapAlloc(GetProcessHeap(), 0, head[1]);
        if (!request)
            return 1;
        receive(request, head[1]);
        head[0] == ASK_RUN ? run_sequence(request) : reference_dft(request);
        HeapFree(GetProcessHeap(), 0, request);
    }
}
