use super::cpu::{self, Workload};
use super::device::Device;
use super::select::Selector;
use super::{Arithmetic, Share};
use crate::ir::Scalar;
use crate::spec::example::complex_dft;
use crate::spec::{Precise, Rows, Spec};
use facc_core::target::{Aliasing, Call, Description, Element, Scaling, Spectrum, Target};

/// An engine with one call: a forward complex DFT of 64 or 256 floats.
fn engine() -> Description {
    let call = Call {
        body: String::new(),
        element: Element::F32,
        split: false,
        spectrum: Spectrum::Complex,
        sign: -1,
        scale: Scaling::ByLength,
        shifts: false,
        sizes: vec![64, 256],
        alignment: 4,
        aliasing: Aliasing::Either,
        keeps_input: true,
        may_fail: false,
        bits: 32,
        accuracy: 1e-6,
        cost: Default::default(),
    };
    Description {
        path: "engine.toml".into(),
        name: "engine".into(),
        devices: Vec::new(),
        header: String::new(),
        device: Default::default(),
        model: Default::default(),
        memory: usize::MAX,
        instruction_ns: 1.0,
        calls: vec![call],
    }
}

/// A slow original, which takes 200 more instructions for each point than its arithmetic needs.
fn slow(scalar: Scalar, sizes: &[usize]) -> Spec {
    let mut spec = complex_dft(scalar, sizes);
    for (points, effort) in &mut spec.domain.effort {
        *effort = 200.0 * *points as f64;
    }
    spec
}

fn divide(
    spec: &Spec,
    description: Option<&Description>,
    has_software: bool,
) -> Result<(Vec<usize>, Share), &'static str> {
    let board = Target {
        name: "board".into(),
        engine: None,
        has_software,
        is_bare: true,
        is_small: true,
        has_floats: true,
    };
    let selector = Selector {
        target: &board,
        device: description.map(|description| Device {
            description,
            headroom: None,
            takes_integers: true,
        }),
        memory: description.map_or(usize::MAX, |description| description.memory),
    };
    let (rest, share) = selector.divide(spec)?;
    Ok((rest.domain.sizes, share))
}

#[test]
fn an_engine_takes_its_own_sizes_and_their_multiples_in_parts() {
    let spec = slow(Scalar::F32, &[16, 64, 100, 512]);
    let (sizes, share) = divide(&spec, Some(&engine()), false).unwrap();
    assert_eq!(sizes, [64, 512]);

    let [whole, halved] = &share.engine_calls[..] else {
        panic!("{share:?}")
    };
    assert_eq!((whole.halvings, whole.gain, whole.bytes), (0, 64.0, 512));
    assert_eq!((halved.halvings, halved.gain), (1, 256.0));
    assert_eq!(whole.arithmetic, Arithmetic::F32);
}

#[test]
fn software_takes_the_rest_where_it_beats_the_original() {
    let spec = slow(Scalar::F32, &[4, 16, 64, 100]);
    let (sizes, share) = divide(&spec, Some(&engine()), true).unwrap();
    assert_eq!(sizes, [16, 64, 100]);
    assert_eq!(share.engine_calls.len(), 1);

    let quick = complex_dft(Scalar::F32, &[64]);
    let refusal = divide(&quick, None, true).unwrap_err();
    assert_eq!(refusal, "it is as fast as the back end on this core");
}

#[test]
fn each_refusal_says_why() {
    type Change = fn(&mut Spec, &mut Description);
    let table: [(Change, &str); 6] = [
        (|spec, _| *spec = slow(Scalar::F64, &[64]), "has no call"),
        (|_, engine| engine.calls[0].accuracy = 1e-3, "has no call"),
        (|_, engine| engine.memory = 511, "more memory"),
        (
            |_, engine| engine.calls[0].cost.call = 1e6,
            "would not gain",
        ),
        (|spec, _| spec.interface.rows = Rows::Batch, "it has rows"),
        (
            |spec, _| spec.domain.precise = Precise::Always,
            "more accurately",
        ),
    ];
    for (change, words) in table {
        let (mut spec, mut engine) = (slow(Scalar::F32, &[64]), engine());
        change(&mut spec, &mut engine);
        let refusal = divide(&spec, Some(&engine), false).unwrap_err();
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn with_vectors_only_tiny_or_heavily_guarded_calls_do_not_gain() {
    let spec = complex_dft(Scalar::F32, &[]);
    for (points, guarded_bytes, gains) in [(8, 0, false), (64, 0, true), (64, 1 << 16, false)] {
        let workload = Workload {
            interface: &spec.interface,
            operator: &spec.modes[0].operator,
            points,
            steps: 0,
            lanes: 1,
            computes_roots: false,
            compares_tables: false,
            guarded_bytes,
        };
        assert_eq!(cpu::gains(&workload), gains, "{points}, {guarded_bytes}");
    }
}

#[test]
fn vector_code_gains_only_if_it_does_little_in_a_step() {
    let spec = complex_dft(Scalar::F32, &[]);
    // At 1024 points: radix 2 and radix 4 in four lanes, and radix 2 in eight.
    for (lanes, steps, gains) in [(4, 2560, true), (4, 800, false), (8, 1280, false)] {
        let workload = Workload {
            interface: &spec.interface,
            operator: &spec.modes[0].operator,
            points: 1024,
            steps,
            lanes,
            computes_roots: false,
            compares_tables: true,
            guarded_bytes: 0,
        };
        assert_eq!(cpu::gains(&workload), gains, "{lanes}, {steps}");
    }
}
