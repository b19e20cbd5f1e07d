use crate::frontend::c::emit::tests::Example;
use crate::operator::dft::{Headroom, Kind, Order, Relative, Scale, Transform};
use crate::spec::Precise;

#[test]
fn a_job_describes_the_arrays_and_the_transform() {
    Example::new(&[4]).assert_has(
        "facc_dft job = { .n = points, .sign = -1, .range = 60, .scale = 1.0, \
         .input = {in, in + 1, 2, FACC_F32, FACC_NATURAL}, \
         .output = {out, out + 1, 2, FACC_F32, FACC_NATURAL}, .only_powers_of_two = 1, }; return job;",
    );
}

#[test]
fn scales_grow_with_the_size() {
    for (factor, half_powers, expected) in [
        (2.0, 0, "2.0"),
        (1.0, -2, "1.0 / (double)points"),
        (1.0, -1, "1.0 / facc_root(points)"),
        (0.5, 2, "0.5 * (double)points"),
    ] {
        let mut example = Example::new(&[4]);
        example.spec.modes[0].dft_mut().scale = Scale {
            factor,
            half_powers,
        };
        example.assert_has(&format!(".scale = {expected},"));
    }
}

#[test]
fn a_second_mode_overwrites_only_what_differs() {
    type Change = fn(&mut Transform);
    let table: [(Change, &[&str]); 5] = [
        (|it| it.sign = 1, &["if (mode == 1) { job.sign = 1; }"]),
        (
            |it| it.conjugated = true,
            &["if (mode == 1 ? 1 : 0) facc_conjugate(&job);"],
        ),
        (
            |it| it.relative = Some(Relative::of(Kind::Dct(2))),
            &[
                "facc_relative facc_relative_1 = {FACC_DCT2, {1.0, 1.0}, {0, 0}, 0};",
                ".relative = NULL, }; if (mode == 1) { job.relative = &facc_relative_1; }",
            ],
        ),
        (
            |it| {
                it.headroom = Some(Headroom {
                    input: 1.0,
                    output: 0.5,
                })
            },
            &["facc_headroom facc_headroom_1 = {1, 0};"],
        ),
        (
            |it| {
                it.output = Order::Listed;
                it.lists = [(2, vec![1, 0]), (4, vec![0, 3, 2, 1])].into();
            },
            &[
                "job.output = (facc_array){out, out + 1, 2, FACC_F32, FACC_LISTED}; \
                 job.list = facc_list_1(points); }",
                "*facc_list_1(size_t points) { static const unsigned short list4[] = { 0, 3, 2, 1, }; \
                 if (points == 4) return list4; return NULL; }",
            ],
        ),
    ];
    for (change, expected) in table {
        let mut example = Example::new(&[4]);
        example.add_flag(&[0, 1]);
        change(example.spec.modes[1].dft_mut());
        for text in expected {
            example.assert_has(text);
        }
    }
}

#[test]
fn an_accurate_original_is_matched_in_double() {
    for (precise, expected) in [
        (Precise::Always, "1"),
        (Precise::BetweenPowers, "!facc_power_of_two(points)"),
    ] {
        let mut example = Example::new(&[4]);
        example.spec.domain.precise = precise;
        example.assert_has(&format!(".precise = {expected},"));
    }
}
