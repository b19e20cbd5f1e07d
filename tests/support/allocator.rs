//! Counts each thread's calls of the C library's allocator, which Rust's allocator calls too.

use std::cell::Cell;
use std::ffi::c_void;

thread_local!(pub static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

/// Stands in for a function of glibc, and counts the calling thread's calls.
macro_rules! counted {
    ($($name:ident = $real:ident($($argument:ident: $kind:ty),*);)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $kind),*) -> *mut c_void {
            unsafe extern "C" {
                fn $real($($argument: $kind),*) -> *mut c_void;
            }
            ALLOCATIONS.set(ALLOCATIONS.get() + 1);
            // SAFETY: the arguments are passed on unchanged.
            unsafe { $real($($argument),*) }
        }
    )*};
}

counted! {
    malloc = __libc_malloc(bytes: usize);
    calloc = __libc_calloc(count: usize, bytes: usize);
    realloc = __libc_realloc(block: *mut c_void, bytes: usize);
    memalign = __libc_memalign(alignment: usize, bytes: usize);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn posix_memalign(
    block: &mut *mut c_void,
    alignment: usize,
    bytes: usize,
) -> i32 {
    // SAFETY: it takes any arguments.
    *block = unsafe { memalign(alignment, bytes) };
    if block.is_null() { 12 } else { 0 }
}
