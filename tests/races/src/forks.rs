//! The process forks while other threads plan and check. Each child then makes first calls of its own.

use crate::{check_batch, counts, in_child};
use std::thread;

const LEAST_FORKS: usize = 20;

fn plan_sizes(count: usize) {
    for power in 6..=17 {
        check_batch(&mut vec![0.0; (2 << power) * count], 1 << power, count);
    }
}

pub fn run() {
    let planners = [1, 2, 3].map(|count| thread::spawn(move || plan_sizes(count)));
    let mut z = vec![0.0; 2 * 5 * 4096];
    let mut forks = 0;
    while forks < LEAST_FORKS || !planners.iter().all(thread::JoinHandle::is_finished) {
        // The parent never plans the first size, and may be in the middle of the second.
        in_child(|| {
            check_batch(&mut z, 32, 5);
            check_batch(&mut z, 64 << (forks % 7), 5);
            assert_eq!(counts().1, 0);
        });
        forks += 1;
    }

    for planner in planners {
        planner.join().expect("every result was right");
    }
    println!("{forks} children of forks made first calls, all on the back end.");
}
