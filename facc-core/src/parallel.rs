//! Runs independent jobs on a few threads.

use std::sync::Mutex;
use std::thread;

/// Each probe may hold a good deal of memory, so more threads than this are not used.
const MOST_THREADS: usize = 4;

/// Maps `items` in order. Each thread has one `State`, such as a probe, for all its items.
pub fn map_with<T: Send, State, R: Send>(
    jobs: usize,
    items: Vec<T>,
    state: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, T) -> R + Sync,
) -> Vec<R> {
    let threads = jobs.clamp(1, MOST_THREADS).min(items.len());
    let queue = Mutex::new(items.into_iter().enumerate());
    let worker = || {
        let mut state = state();
        let next = || queue.lock().ok()?.next();
        std::iter::from_fn(next)
            .map(|(index, item)| (index, work(&mut state, item)))
            .collect::<Vec<_>>()
    };
    let mut done: Vec<(usize, R)> = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(worker)).collect();
        workers
            .into_iter()
            .flat_map(|worker| {
                worker
                    .join()
                    .unwrap_or_else(|p| std::panic::resume_unwind(p))
            })
            .collect()
    });
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}

/// `first` runs on this thread.
pub fn both<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let second = scope.spawn(second);
        (
            first(),
            second
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        )
    })
}

pub fn map<T: Send, R: Send>(jobs: usize, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    map_with(jobs, items, || (), |(), item| work(item))
}
