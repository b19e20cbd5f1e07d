//! Signal handlers make first calls while their thread allocates, plans and checks. ThreadSanitizer also objects to
//! any `malloc` or `free` in a handler, and to one that changes `errno`.

use crate::{check, check_batch, counts, table_fft, table_fill};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use std::{ffi::c_int, thread};

const SIGNALS: usize = 60;
const MOST_POINTS: usize = 1024;
const MOST_ROWS: usize = 3 + SIGNALS / 5;

static HANDLED: AtomicUsize = AtomicUsize::new(0);

/// Each time a shape that is new. The first five also meet a size and a table for the first time.
extern "C" fn on_signal(_: c_int) {
    let turn = HANDLED.load(Relaxed);
    let n = MOST_POINTS >> (turn % 5);
    let (mut z, mut table) = ([0.0; 2 * MOST_POINTS * MOST_ROWS], [0.0; MOST_POINTS]);
    check_batch(&mut z, n, 3 + turn / 5);
    // SAFETY: the table holds at least n numbers, and the array n pairs.
    unsafe {
        table_fill(n as i32, table.as_mut_ptr(), 0);
        check(&mut z, n, 1, |z| table_fft(table.as_ptr(), z, n as i32));
    }
    HANDLED.store(turn + 1, Relaxed);
}

fn send_signals(target: libc::pthread_t) {
    for sent in 0..SIGNALS {
        // SAFETY: the target waits for this thread before it ends.
        unsafe { libc::pthread_kill(target, libc::SIGUSR1) };
        while HANDLED.load(Relaxed) == sent {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

pub fn run() {
    // SAFETY: the handler calls only transforms, whose originals are safe in one.
    let target = unsafe {
        libc::signal(
            libc::SIGUSR1,
            on_signal as extern "C" fn(c_int) as libc::sighandler_t,
        );
        libc::pthread_self()
    };
    let sender = thread::spawn(move || send_signals(target));

    let mut calls = 0;
    while HANDLED.load(Relaxed) < SIGNALS {
        let (n, count) = (2048 << (calls % 4), 1 + calls / 4 % 20);
        check_batch(&mut vec![0.0; 2 * n * count], n, count);
        calls += 1;
    }
    sender.join().expect("the sender does not panic");

    assert_eq!(counts(), ((calls + 2 * SIGNALS) as u64, 0));
    println!("{SIGNALS} signal handlers made first calls, all on the back end.");
}
