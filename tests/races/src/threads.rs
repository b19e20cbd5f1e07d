//! Sixteen threads make their first calls together.

use crate::{check, check_batch, counts, table_fft, table_fill, treacherous_fft};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

const THREADS: usize = 16;
const ROUNDS: usize = 40;

/// Lets the threads start a round together, without ordering their memory as a barrier would.
fn meet(round: usize) {
    static ARRIVED: AtomicUsize = AtomicUsize::new(0);
    ARRIVED.fetch_add(1, Relaxed);
    while ARRIVED.load(Relaxed) < (round + 1) * THREADS {
        thread::yield_now();
    }
}

fn work(thread: usize) {
    for round in 0..ROUNDS {
        let (n, spacing) = (
            64 << ((round + thread % 2) % 8),
            1 + (round + thread / 8) % 4,
        );
        let (size, mut table, mut z) = (n as i32, vec![0.0; n], vec![0.0; 8 * n]);
        meet(round);
        // SAFETY: the table holds n numbers, and the array four times n pairs.
        unsafe {
            table_fill(size, table.as_mut_ptr(), thread.is_multiple_of(3).into());
            check(&mut z, n, 1, |z| table_fft(table.as_ptr(), z, size));
            check(&mut z, n, spacing, |z| {
                treacherous_fft(z, size, spacing as i32)
            });
        }
        check_batch(&mut z, n, spacing);
    }
}

pub fn run() {
    let threads: Vec<_> = (0..THREADS)
        .map(|thread| thread::spawn(move || work(thread)))
        .collect();
    for thread in threads {
        thread.join().expect("every result was right");
    }

    let calls = (3 * ROUNDS * THREADS) as u64;
    assert_eq!(counts(), (calls, 0));
    println!("{calls} calls on {THREADS} threads, all on the back end.");
}
