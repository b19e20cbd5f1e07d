/* MinGW's headers stand in for Microsoft's. They define their attributes only for a compiler that says it is gcc. */
#define __GNUC__ 4
#define __GNUC_MINOR__ 9
#include_next <_mingw.h>
#undef __GNUC__
#undef __GNUC_MINOR__
#undef __forceinline
#define __MINGW_IMPORT extern __declspec(dllimport)
