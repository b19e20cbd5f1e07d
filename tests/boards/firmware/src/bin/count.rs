//! Makes each call between two of `mark`, so that the emulator's log shows its instructions. Prints the name and size of
//! each pair of calls, of which the original's comes first.

#![no_std]
#![no_main]

use firmware::println;
use firmware::subjects::{SUBJECTS, Samples, model};

#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn mark() {
    core::hint::black_box(0);
}

firmware::start!(|| {
    let mut samples = Samples::EMPTY;
    // The engine is switched on at its first call.
    SUBJECTS[0].run(true, &mut samples, 0, 64, || ());
    model(|model| model.is_idle = 1);
    for (subject, sizes) in SUBJECTS.iter().zip([
        "16 64 256 512 1024 2048",
        "512 1024",
        "512 2048",
        "64",
        "512",
        "512",
        "512",
    ]) {
        for n in sizes.split(' ').flat_map(str::parse) {
            println!("{} {n}", subject.name);
            // The first call of an adapter may make a plan or a table.
            for (is_fast, is_counted) in [(false, true), (true, false), (true, true)] {
                subject.fill(&mut samples, 0, n);
                subject.run(is_fast, &mut samples, 0, n, || {
                    if is_counted {
                        mark()
                    }
                });
            }
        }
    }
});
