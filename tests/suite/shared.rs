//! Work arrays that serve several sizes and transforms, and a setting that threads do not share.

use crate::harness::{Route, Route::Slow, SINGLE, both, compare, floats, judge};

both! {
    pub fn shared_fft(n: i32, z: *mut f32, known: *mut i32, w: *mut f32);
    pub fn shared_rfft(n: i32, x: *mut f32, known: *mut i32, w: *mut f32);
    pub fn threaded_fft(z: *mut f32, n: i32);
}

unsafe extern "C" {
    safe fn threaded_invert();
}

#[derive(Clone)]
struct Work {
    known: [i32; 10],
    w: Vec<f32>,
}

impl Work {
    /// Compares one call, which must leave the same integers either way, and goes on from what it has left.
    fn call(&mut self, is_real: bool, n: usize, route: Route) {
        let (name, functions, numbers) = if is_real {
            ("shared_rfft", [slow::shared_rfft, fast::shared_rfft], n)
        } else {
            ("shared_fft", [slow::shared_fft, fast::shared_fft], 2 * n)
        };

        let (before, after) = (&*self, std::cell::RefCell::new(Vec::new()));
        let left = &after;
        let calls = functions.map(|function| {
            move || {
                let (mut work, mut z) = (before.clone(), floats(numbers));
                let (known, w) = (work.known.as_mut_ptr(), work.w.as_mut_ptr());
                // SAFETY: the tables have room for every size in the test.
                unsafe { function(n as i32, z.as_mut_ptr(), known, w) };
                left.borrow_mut().push(work);
                z.into_iter().map(f64::from).collect()
            }
        });
        judge(name, route, calls);

        let mut after = after.into_inner();
        assert_eq!(after[0].known, after[1].known);
        assert_eq!(after[0].w, after[1].w);
        *self = after.remove(1);
    }
}

#[test]
fn only_the_calls_that_fill_a_table_run_the_original() {
    let (real, complex) = (true, false);
    let mut work = Work {
        known: [0; 10],
        w: vec![0.0; 16384],
    };
    for (is_real, n, route) in [
        (complex, 2048, Slow),
        (complex, 128, SINGLE),
        (complex, 2048, SINGLE),
        (real, 1024, Slow),
        (complex, 256, SINGLE),
        (real, 1024, SINGLE),
        (real, 256, SINGLE),
        (complex, 4096, Slow),
        (real, 512, Slow),
        (real, 256, SINGLE),
        (real, 8192, Slow),
        (real, 256, SINGLE),
        (complex, 128, SINGLE),
    ] {
        work.call(is_real, n, route);
    }

    // 128 points read every 32nd root of the table for 4096.
    work.w[2 * 32 * 5 + 8] = 9.0;
    work.call(complex, 128, SINGLE);
    work.w[2 * 32 * 63 + 1] = 9.0;
    work.call(complex, 128, Slow);
}

#[test]
fn the_guard_reads_the_setting_of_the_calling_thread() {
    let call = |route| {
        compare!(route, threaded_fft, {
            let mut z = floats(256);
            threaded_fft(z.as_mut_ptr(), 128);
            z
        })
    };

    call(SINGLE);
    let inverting = std::thread::spawn(move || {
        threaded_invert();
        call(Slow);
    });
    inverting.join().unwrap();
    call(SINGLE);
}
