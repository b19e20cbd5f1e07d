/* The switch that sends every call to its original, and the list of the libraries that it must reach. */
#include "../internal.h"

/* Each emitted folder has a runtime of its own, but the folders of one program have one switch. */
#ifdef FACC_EMITTED
#define SHARED __attribute__((weak))
#else
#define SHARED
#endif

SHARED _Atomic int facc_is_off;

int facc_enabled(void) { return !atomic_load(&facc_is_off); }

#ifdef FACC_BARE

void facc_set_enabled(int enabled) { atomic_store(&facc_is_off, !enabled); }

#else

enum { UNLISTED, BEING_LISTED, LISTED };

SHARED _Atomic(facc_library *) facc_libraries;

int facc_enlist(facc_library *library)
{
    atomic_int *listing = (atomic_int *)&library->listing;
    int state = atomic_load(listing);
    if (state != UNLISTED || !atomic_compare_exchange_strong(listing, &state, BEING_LISTED))
        return state == LISTED;

    facc_library *head = atomic_load(&facc_libraries);
    do
        library->next = head;
    while (!atomic_compare_exchange_weak(&facc_libraries, &head, library));
    atomic_store(listing, LISTED);
    return 1;
}

/* The short way does not look at the switch, so it is closed. */
SHARED void facc_set_enabled(int enabled)
{
    atomic_store(&facc_is_off, !enabled);
    if (enabled)
        return;

    for (facc_library *library = atomic_load(&facc_libraries); library; library = library->next)
        for (size_t slot = 0; slot < FACC_QUICK_SLOTS; slot++)
            atomic_store((_Atomic(const facc_quick *) *)&library->quick[slot], NULL);
}

#endif
