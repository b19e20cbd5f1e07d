//! Runs independent jobs on a few threads. A panic in a job goes on in the caller.
//!
//! The threads are started by code that is not generic. Every user's clean build compiles FACC, and the standard
//! library's machinery for threads would otherwise be compiled again for each call.

use std::panic;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ScopedJoinHandle};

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

    on_threads(threads.max(1).min(count), &|| {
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

/// Runs two jobs at once. `first` runs on this thread.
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
    thread::scope(|scope| {
        let thread = scope.spawn(second);
        first();
        join(thread);
    });
}

/// Runs `worker` once on each of `count` new threads, and waits for them all.
fn on_threads(count: usize, worker: &(dyn Fn() + Sync)) {
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for _ in 0..count {
            threads.push(scope.spawn(worker));
        }
        for thread in threads {
            join(thread);
        }
    });
}

fn join(thread: ScopedJoinHandle<()>) {
    if let Err(payload) = thread.join() {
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
