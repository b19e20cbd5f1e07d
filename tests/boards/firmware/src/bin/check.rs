//! Compares each adapter with its original, in range and out of it. Prints a line for each size: the name, the size,
//! the calls of the engine and the error.

#![no_std]
#![no_main]

use firmware::println;
use firmware::runtime::{facc2_engine_begin, facc2_engine_end};
use firmware::subjects::{Number, SUBJECTS, Samples, Subject, model};

struct Bench {
    wanted: Samples,
    got: Samples,
}

impl Bench {
    /// Gives the engine's calls, and the worst difference over the largest bin. `odd` replaces one sample.
    fn compare(
        &mut self,
        subject: &Subject,
        start: usize,
        n: usize,
        odd: Option<f64>,
    ) -> (u32, f64) {
        let before = model(|model| model.runs);
        for (is_fast, samples) in [(false, &mut self.wanted), (true, &mut self.got)] {
            subject.fill(samples, start, n);
            odd.into_iter()
                .for_each(|odd| samples.set(subject.number, start + 3, odd));
            subject.run(is_fast, samples, start, n, || ());
        }
        let (mut worst, mut peak) = (0.0_f64, 0.0_f64);
        for index in 0..start + subject.parts * n + 4 {
            let (wanted, got) = (
                self.wanted.get(subject.number, index),
                self.got.get(subject.number, index),
            );
            (worst, peak) = (worst.max((wanted - got).abs()), peak.max(wanted.abs()));
        }
        // An original in fixed point is itself some steps from the true transform.
        let allowed =
            [1e-5 * peak, 1e-13 * peak, 16.0, 16.0 + 1e-6 * peak][subject.number as usize];
        assert!(
            worst <= allowed,
            "{} at {n} points is off by {worst:e}",
            subject.name
        );
        (model(|model| model.runs) - before, worst / peak)
    }

    /// `is_final` says that no other back end would take the call either.
    fn expect_software(
        &mut self,
        what: &str,
        subject: &Subject,
        n: usize,
        odd: Option<f64>,
        is_final: bool,
    ) {
        assert!(
            self.compare(subject, 0, n, odd).0 == 0,
            "{}: the engine took {what}",
            subject.name
        );
        let is_original = is_final || !cfg!(feature = "native");
        assert!(
            !is_original || self.wanted.is_same(&self.got),
            "{}: {what} did not reach the original",
            subject.name
        );
    }

    fn out_of_range(&mut self, subject: &Subject, n: usize) {
        assert!(
            self.compare(subject, 2, n, None).0 > 0,
            "{}: an array at an odd place was refused",
            subject.name
        );
        self.expect_software(
            "a size at which the original is wrong",
            subject,
            96,
            None,
            true,
        );
        if subject.number == Number::F32 {
            self.expect_software("NaN", subject, n, Some(f64::NAN), true);
            self.expect_software("infinity", subject, n, Some(f64::INFINITY), true);
        }
        // A hint gives up both the look at the samples and the copy that an error needs.
        if subject.name != "Q31-hinted" {
            let loud = [None, None, Some(32767.0), Some(1e8)][subject.number as usize];
            loud.into_iter().for_each(|loud| {
                self.expect_software("a loud sample", subject, n, Some(loud), false)
            });
            model(|model| model.failures = 1);
            self.expect_software("a call that failed", subject, n, None, false);
            assert!(model(|model| model.failures) == 0);
        }
        // SAFETY: this takes the engine as an interrupted call would have, and gives it back.
        unsafe {
            let work = facc2_engine_begin(core::ptr::dangling_mut(), 64);
            self.expect_software("a call while it was busy", subject, n, None, false);
            facc2_engine_end(work, 0);
        }
        facc::set_enabled(false);
        self.expect_software("a call while FACC was off", subject, n, None, true);
        facc::set_enabled(true);
    }
}

firmware::start!(|| {
    let mut bench = Bench {
        wanted: Samples::EMPTY,
        got: Samples::EMPTY,
    };
    for subject in &SUBJECTS {
        let mut usual = None;
        for n in (4..=13).map(|bits| 1 << bits).filter(|n| subject.fits(*n)) {
            let (calls, error) = bench.compare(subject, 0, n, None);
            println!("{} {n} {calls} {error:.1e}", subject.name);
            usual = usual.or((calls > 0 && n >= 256).then_some(n));
        }
        usual
            .into_iter()
            .for_each(|n| bench.out_of_range(subject, n));
    }
    assert!(
        model(|model| model.rejections) == 0,
        "the device would have got a call wrong"
    );
});
