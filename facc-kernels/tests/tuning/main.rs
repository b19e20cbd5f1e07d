//! The tuning file: what it means, that it survives being written, and what is refused.

use facc_kernels::{
    Choice, Isa, Passes, Plan, Precision, Role, Transform, Tuning, Unit, costs, estimate,
};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

const FIXTURE: &str = include_str!("version-1.toml");

#[test]
fn version_1_keeps_its_meaning() {
    let tuning = Tuning::parse(FIXTURE).unwrap();
    let passes = Passes {
        isa: Isa::Avx2,
        radices: vec![8, 8, 4, 4],
        block: 12,
        padded: true,
        tile: 0,
    };
    assert_eq!(tuning.cpu, "AMD EPYC");
    assert_eq!(
        tuning.choice(1024, Precision::F32),
        Some(&Choice::Native(Plan::Passes(passes)))
    );
    assert_eq!(tuning.choice(1024, Precision::F64), None);
    assert_eq!(
        tuning.choice(17, Precision::F32),
        Some(&Choice::BackEnd("rustfft".into()))
    );
    assert_eq!(
        tuning.choices().last(),
        Some((1009, Precision::F64, &Choice::Native(Plan::Bluestein(2048))))
    );
    assert_eq!(tuning.kept("kiss", "kiss_fft"), [8, 12].into());
    assert!(tuning.kept("other", "kiss_fft").is_empty());
    assert_eq!(tuning.to_string(), FIXTURE);
}

#[test]
fn measured_costs_replace_only_their_own_defaults() {
    let tuning = Tuning::parse(FIXTURE).unwrap();
    let unit = Unit {
        isa: Isa::Avx2,
        precision: Precision::F32,
    };
    for (found, default) in tuning.costs(unit).into_iter().zip(costs(unit)) {
        match (found.role, found.radix) {
            (Role::First, 8) => assert_eq!((found.near, found.far), (0.5, 1.0)),
            (Role::Middle, 4) => assert_eq!(
                (found.near, found.far),
                (0.125, 0.125 * default.far / default.near)
            ),
            _ => assert_eq!(found, default),
        }
    }
    let other = Unit {
        precision: Precision::F64,
        ..unit
    };
    assert_eq!(tuning.costs(other), costs(other));
}

#[test]
fn windows_line_ends_and_a_byte_order_mark_change_nothing() {
    assert_eq!(
        Tuning::parse(&format!("\u{feff}{}", FIXTURE.replace('\n', "\r\n"))),
        Tuning::parse(FIXTURE)
    );
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    for length in 0..FIXTURE.trim_end().len() {
        let message = Tuning::parse(&FIXTURE[..length]).unwrap_err().to_string();
        assert!(
            message.contains("cut short") || message.contains("no `version`"),
            "{length}: {message}"
        );
    }
}

#[test]
fn a_refusal_names_the_line_the_cause_and_the_way_out() {
    for (old, new, cause) in [
        (
            "version = 1",
            "version = 2\nnovel = 3",
            "line 2: its version is 2",
        ),
        ("cpu =", "gpu =", "line 3: the key `gpu` is unknown"),
        (
            "[8, 8, 4, 4]",
            "[8, 8, 4, 2]",
            "line 10: the f32 plan for 1024 points cannot run: its radices do not",
        ),
        (
            "[8, 8, 4, 4]",
            "[8, 128]",
            "avx2_f32 has no last codelet of radix 128",
        ),
        (
            "[8, 8, 4, 4]",
            "[8, 8, 4, 260]",
            "`radices` takes whole numbers from 0 to 255",
        ),
        ("tile = 0", "tile = 70", "its tile is over"),
        (
            "\n9 =",
            "\n7 =",
            "line 7: the f32 plan for 7 points cannot run: a dense plan on avx2 is for 8 to 128",
        ),
        ("block = 12, ", "", "line 10: `block` is missing"),
        (
            "padded = true",
            "padded = 1",
            "`padded` must be true or false",
        ),
        (
            "\"avx2\"",
            "\"avx3\"",
            "line 7: the instruction set `avx3` is unknown; known here: plain, sse2",
        ),
        (
            "\"fftw\"",
            "\"mkl\"",
            "line 14: the method `mkl` is unknown",
        ),
        ("127 =", "129 =", "129 is no odd prime"),
        ("127 =", "0 =", "`0` must be a whole number from 1"),
        ("127 =", "017 =", "`017` must be a whole number"),
        (
            "length = 2048",
            "length = 2016",
            "its length is not from 2017",
        ),
        (
            "transforms.f64",
            "transforms.f16",
            "the precision `f16` is unknown",
        ),
        ("middle.4", "second.4", "the role `second` is unknown"),
        ("0.125", "nan", "`64` must be a positive number"),
        (
            "[8, 12]",
            "[8, -12]",
            "line 19: `kiss_fft` takes whole numbers",
        ),
        (
            "[end]",
            "[end]\n64 = { method = \"fftw\" }",
            "the key `64` is unknown",
        ),
        (
            "[end]",
            "<<<<<<< HEAD\n[end]",
            "line 27: it is cut short or is not TOML",
        ),
    ] {
        let message = Tuning::parse(&FIXTURE.replacen(old, new, 1))
            .unwrap_err()
            .to_string();
        assert!(message.contains(cause), "{new}: {message}");
        assert!(
            message.contains("\nhelp: ") && message.contains("cargo facc tune --force"),
            "{message}"
        );
    }
}

/// A name with the characters that TOML must quote or escape.
fn random_name(random: &mut Xoshiro256PlusPlus) -> String {
    let letters: Vec<char> = "ab_-.$ \"\\\n\u{7f}é#]".chars().collect();
    let mut name = String::new();
    for _ in 0..random.random_range(0..6) {
        name.push(letters[random.random_range(0..letters.len())]);
    }
    name
}

fn random_time(random: &mut Xoshiro256PlusPlus) -> f32 {
    10_f32.powf(random.random_range(-5.0..12.0))
}

fn random_tuning(random: &mut Xoshiro256PlusPlus) -> Tuning {
    let mut tuning = Tuning {
        cpu: random_name(random),
        ..Tuning::default()
    };
    for _ in 0..random.random_range(0..12) {
        let precision = Precision::ALL[random.random_range(0..2)];
        let unit = Unit {
            isa: Isa::ALL[random.random_range(0..Isa::ALL.len())],
            precision,
        };
        let points = random.random_range(1..999);

        let codelets = costs(unit);
        let choice = match estimate(points, unit, &codelets) {
            Some((plan, _)) => Choice::Native(plan),
            None if random.random() => {
                Choice::Native(Plan::Bluestein((2 * points as u32).next_power_of_two()))
            }
            None => Choice::BackEnd(Tuning::BACK_ENDS[points % 2].into()),
        };
        let times = Tuning::RIVALS[points % 5..]
            .iter()
            .map(|rival| (rival.to_string(), random_time(random)))
            .collect();
        tuning
            .transforms
            .insert((precision, points), Transform { choice, times });

        let codelet = codelets[points % codelets.len()];
        let strides = (0..points % 4)
            .map(|step| (64 << (3 * step), random_time(random)))
            .collect();
        tuning
            .codelets
            .insert((unit, codelet.role, codelet.radix), strides);
        tuning.originals.insert(
            (random_name(random), random_name(random)),
            (1..points % 5).map(|step| step * points).collect(),
        );
    }
    tuning
}

#[test]
fn what_is_written_is_read_back() {
    for seed in 0..200 {
        let tuning = random_tuning(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
        assert_eq!(
            Tuning::parse(&tuning.to_string()).as_ref(),
            Ok(&tuning),
            "seed {seed}:\n{tuning}"
        );
    }
}

#[test]
fn a_damaged_file_is_refused_or_read_as_one_that_can_be_written() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut refused = 0;
    for _ in 0..1000 {
        let mut bytes = FIXTURE.as_bytes().to_vec();
        let from = random.random_range(0..bytes.len());
        let to = random.random_range(0..bytes.len());
        bytes[to] = if random.random() {
            bytes[from]
        } else {
            random.random()
        };
        match Tuning::parse(&String::from_utf8_lossy(&bytes)) {
            Ok(tuning) => assert_eq!(Tuning::parse(&tuning.to_string()), Ok(tuning)),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 400, "{refused}");
}
