/* Gives the runtime's symbols names that only this folder has, and hides them. */
#define FACC_EMITTED

/* A shared library defines FACC_EXPORT_ROUTES if code outside it includes the folder's header. */
#ifdef FACC_EXPORT_ROUTES
#define FACC_ROUTE __attribute__((visibility("default")))
#else
#define FACC_ROUTE __attribute__((visibility("hidden")))
#endif

/* Every folder's switch has this name, so a library's own calls must not bind to another library's. */
#if defined FACC_EXPORT_ROUTES && defined __ELF__
__attribute__((visibility("protected"))) void facc2_set_enabled(int enabled);
#else
FACC_ROUTE void facc2_set_enabled(int enabled);
#endif
