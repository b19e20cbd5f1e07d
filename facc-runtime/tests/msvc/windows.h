/* What the runtime uses of Windows. */
#pragma once
#include <stddef.h>

typedef unsigned long DWORD;
enum { MEM_COMMIT = 0x1000, MEM_RESERVE = 0x2000, MEM_RELEASE = 0x8000, PAGE_READWRITE = 4 };
DWORD GetLastError(void);
void SetLastError(DWORD error);
void *VirtualAlloc(void *address, size_t bytes, DWORD kind, DWORD protection);
int VirtualFree(void *address, size_t bytes, DWORD kind);
