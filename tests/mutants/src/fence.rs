//! Memory between two pages that cannot be touched. It is never freed, as a process ends after one sequence of calls.
//!
//! FACC never runs the statements around a region, so a mutant may overrun an array there. In the usual heap it would
//! then live or die by who allocates next. Here it dies at the overrun, with and without its adapter.

use std::{ptr, slice};

/// With this flag, the C that is linked allocates here.
pub const LINKER_FLAG: &str = "-Wl,--wrap=malloc,--wrap=calloc,--wrap=free";

/// Zeros that are aligned to 16 bytes, and end as near to the second page as that allows.
#[unsafe(no_mangle)]
extern "C" fn __wrap_malloc(bytes: usize) -> *mut u8 {
    // A multiple of the size of a page, on any machine.
    const PAGE: usize = 1 << 16;
    if bytes > u32::MAX as usize {
        return ptr::null_mut();
    }
    let room = bytes.next_multiple_of(PAGE);
    // SAFETY: the mapping is new, and each offset lies inside it.
    unsafe {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        let mapping = libc::mmap(
            ptr::null_mut(),
            room + 2 * PAGE,
            libc::PROT_NONE,
            flags,
            -1,
            0,
        );
        if mapping == libc::MAP_FAILED
            || libc::mprotect(mapping.add(PAGE), room, libc::PROT_READ | libc::PROT_WRITE) != 0
        {
            return ptr::null_mut();
        }
        mapping.add(PAGE + room - bytes.next_multiple_of(16)).cast()
    }
}

#[unsafe(no_mangle)]
extern "C" fn __wrap_calloc(count: usize, size: usize) -> *mut u8 {
    __wrap_malloc(count.saturating_mul(size))
}

#[unsafe(no_mangle)]
extern "C" fn __wrap_free(_block: *mut u8) {}

/// Copies the numbers to fenced memory.
pub fn copy<T: Copy>(numbers: &[T]) -> &'static mut [T] {
    let block = __wrap_malloc(size_of_val(numbers)).cast::<T>();
    assert!(!block.is_null() && block.is_aligned());
    // SAFETY: the block is new, aligned and long enough, is filled here, and is never freed.
    unsafe {
        block.copy_from_nonoverlapping(numbers.as_ptr(), numbers.len());
        slice::from_raw_parts_mut(block, numbers.len())
    }
}
