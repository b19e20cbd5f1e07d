//! Runs independent jobs on a few threads. A panic in a job goes on in the caller.
//!
//! One thread works in the place of the caller, which waits. In a build script, each other needs a token of Cargo's `jobserver`.
//!
//! The threads are started by code that is not generic. Every user's clean build compiles FACC, and the standard
//! library's machinery for threads would otherwise be compiled again for each call.

use crate::jobserver;
use std::panic;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

/// Each probe may hold a good deal of memory, so more threads than this are not used.
const MOST_THREADS: usize = 4;

/// Applies `work` to each item on up to `jobs` threads. The results are in the order of the items.
pub fn map<T: Send, R: Send>(jobs: usize, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    map_with(jobs, items, || (), |(), item| work(item))
}

/// As [`map`], but on all of `jobs` threads, for work that holds little memory.
pub fn map_widely<T: Send, R: Send>(
    jobs: usize,
    items: Vec<T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    share_out(jobs, items, || (), |(), item| work(item))
}

/// As [`map`], but each thread makes one `State`, such as a probe, for all its items.
pub fn map_with<T: Send, State, R: Send>(
    jobs: usize,
    items: Vec<T>,
    state: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, T) -> R + Sync,
) -> Vec<R> {
    share_out(jobs.min(MOST_THREADS), items, state, work)
}

fn share_out<T: Send, State, R: Send>(
    threads: usize,
    items: Vec<T>,
    state: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, T) -> R + Sync,
) -> Vec<R> {
    let count = items.len();
    let mut slots: Vec<Option<R>> = Vec::new();
    for _ in 0..count {
        slots.push(None);
    }
    let slots = Mutex::new(slots);
    let queue = Mutex::new(items.into_iter().enumerate());

    let has_items = || lock(&queue).len() > 0;
    on_threads(threads.max(1).min(count), &has_items, &|| {
        let mut state = state();
        loop {
            // The lock is released at the end of this statement, before the work starts.
            let Some((index, item)) = lock(&queue).next() else {
                break;
            };
            let result = work(&mut state, item);
            lock(&slots)[index] = Some(result);
        }
    });

    let mut results = Vec::new();
    for slot in lock(&slots).iter_mut() {
        results.push(slot.take().expect("every item has had its turn"));
    }
    results
}

/// Runs two jobs at once, or without a token one after the other. `first` runs on this thread.
pub fn both<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    let mut first_result = None;
    let mut second_result = None;
    run_both(
        Box::new(|| first_result = Some(first())),
        Box::new(|| second_result = Some(second())),
    );
    first_result
        .zip(second_result)
        .expect("both jobs have ended")
}

fn run_both(first: Box<dyn FnOnce() + '_>, second: Box<dyn FnOnce() + Send + '_>) {
    let is_first_over = AtomicBool::new(false);
    thread::scope(|scope| {
        let thread = scope.spawn(|| {
            let _token = jobserver::borrow(&|| !is_first_over.load(Ordering::Relaxed));
            second();
        });

        let outcome = panic::catch_unwind(panic::AssertUnwindSafe(first));
        is_first_over.store(true, Ordering::Relaxed);
        go_on_from(outcome.and(thread.join()));
    });
}

/// Runs `worker` once on each of up to `count` new threads, and waits for them all. A thread that still has no token
/// when there is no more work does not run it.
fn on_threads(count: usize, has_work: &(dyn Fn() -> bool + Sync), worker: &(dyn Fn() + Sync)) {
    // After a panic, work may be left that nobody will do.
    let is_first_over = AtomicBool::new(false);
    let with_token = || {
        if let Some(_token) =
            jobserver::borrow(&|| has_work() && !is_first_over.load(Ordering::Relaxed))
        {
            worker();
        }
    };

    thread::scope(|scope| {
        let mut threads = Vec::new();
        for index in 0..count {
            threads.push(scope.spawn(if index == 0 { worker } else { &with_token }));
        }
        for thread in threads {
            let outcome = thread.join();
            is_first_over.store(true, Ordering::Relaxed);
            go_on_from(outcome);
        }
    });
}

fn go_on_from(outcome: thread::Result<()>) {
    if let Err(payload) = outcome {
        panic::resume_unwind(payload);
    }
}

/// Locks a mutex even if a thread has panicked while holding it. FACC catches panics, and carries on.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Barrier;

    #[test]
    fn results_keep_the_order_of_the_items() {
        for jobs in [0, 1, 3, 100] {
            assert_eq!(map(jobs, vec![3, 1, 2, 5, 4], |n| n * n), [9, 1, 4, 25, 16]);
            assert_eq!(map(jobs, Vec::new(), |n: u32| n), [0; 0]);
        }
    }

    #[test]
    fn jobs_run_at_the_same_time() {
        let barrier = Barrier::new(2);
        let meet = |n: u32| {
            barrier.wait();
            n
        };
        assert_eq!(map(2, vec![1, 2], meet), [1, 2]);
        assert_eq!(both(|| meet(1), || meet(2)), (1, 2));
    }

    #[test]
    fn a_panic_reaches_the_caller_with_its_message() {
        let payload = panic::catch_unwind(|| map(2, vec![1, 2], |n| assert!(n < 2, "too large")))
            .unwrap_err();
        assert_eq!(payload.downcast_ref::<&str>(), Some(&"too large"));
    }
}
