//! Each thread's working memory. It grows to the largest size used, and is freed with the thread.

use std::{cell::RefCell, ptr};

#[derive(Clone)]
#[repr(C, align(64))]
struct Line([u8; 64]);

thread_local! {
    static SCRATCH: RefCell<Vec<Line>> = const { RefCell::new(Vec::new()) };
}

/// At least `bytes` bytes, aligned to 64. Null if there is no memory, if the thread is ending, or if
/// the scratch would have to move while its first byte says that it is in use.
#[inline]
pub(crate) fn reserve(bytes: usize) -> *mut u8 {
    let reserved = SCRATCH.try_with(|cell| {
        let mut lines = cell.try_borrow_mut().ok()?;
        if lines.len() * size_of::<Line>() < bytes {
            grow(&mut lines, bytes.div_ceil(size_of::<Line>()))?;
        }
        Some(lines.as_mut_ptr().cast())
    });
    reserved.ok().flatten().unwrap_or(ptr::null_mut())
}

#[cold]
fn grow(lines: &mut Vec<Line>, count: usize) -> Option<()> {
    if lines.first().is_some_and(|line| line.0[0] != 0) {
        return None;
    }
    lines.try_reserve_exact(count - lines.len()).ok()?;
    lines.resize(count, Line([0; 64]));
    Some(())
}
