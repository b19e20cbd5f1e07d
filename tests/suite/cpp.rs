//! C++, and definitions that macros make.

use crate::harness::{assert_close, counts, doubles, floats};
use std::ffi::c_int;

type Made = unsafe extern "C" fn(*const f32, *mut f32, c_int);

unsafe extern "C" {
    fn cpp_vector(z: *mut f64, n: c_int, which: c_int) -> c_int;
    fn cpp_array(z: *mut f32, n: c_int, by_class: c_int);
    fn spilling_call(samples: *mut f32, n: c_int, bins: *mut f32);
    fn resized_call(z: *mut f32, n: c_int, gain: f64);
    fn settings_call(z: *mut f32, n: c_int, skew: f32, is_copied: bool);
    fn enclosed_call(z: *mut f32, n: c_int) -> f32;
    fn aligning_call(z: *mut f32, n: c_int, gain: f32, is_capped: c_int);
    fn unmoved_call(re: *mut f64, im: *mut f64, n: c_int, way: c_int);
    fn owned_call(z: *mut f32, n: c_int, is_edited: c_int);
    fn returned_call(z: *mut f32, count: usize, is_roomy: c_int) -> usize;
    fn copied_call(z: *mut f64, n: usize, spare: usize) -> std::ffi::c_long;
    fn padded_call(x: *const f32, count: usize, z: *mut f64) -> usize;
    fn meter_call(x: *const f64, re: *mut f64, im: *mut f64, size: c_int) -> f64;
    fn spectra_call(narrow: *mut f32, wide: *mut f64, n: usize);
    fn viewed_call(z: *mut f32, count: usize) -> c_int;
    safe static made_pointers: [Made; 2];
}

fn dft(z: &[f64], sign: f64) -> Vec<f64> {
    let n = z.len() / 2;
    let bin = |k: usize| {
        let turns = (0..n).map(|t| {
            (
                t,
                (sign * std::f64::consts::TAU * (k * t % n) as f64 / n as f64).sin_cos(),
            )
        });
        turns.fold([0.0; 2], |[re, im], (t, (s, c))| {
            [
                re + z[2 * t] * c - z[2 * t + 1] * s,
                im + z[2 * t] * s + z[2 * t + 1] * c,
            ]
        })
    };
    (0..n).flat_map(bin).collect()
}

fn wide(z: &[f32]) -> Vec<f64> {
    z.iter().copied().map(f64::from).collect()
}

#[test]
fn vectors_are_transformed_before_and_after_an_exception() {
    for (which, sign, name, calls) in [
        (0, -1.0, "dsp::transform", 1),
        (1, 1.0, "dsp::transform", 2),
        (2, -1.0, "dsp::halving", 1),
    ] {
        let (mut z, mut odd) = (doubles(512), doubles(200));
        // SAFETY: each array has as many pairs as the call says.
        unsafe {
            assert_eq!(
                [
                    cpp_vector(odd.as_mut_ptr(), 100, 0),
                    cpp_vector(z.as_mut_ptr(), 256, which)
                ],
                [1, 0]
            )
        };
        assert_close(&dft(&doubles(512), sign), &z, 1e-12);
        assert_eq!(counts(name).0, calls);
    }
}

#[test]
fn a_template_and_a_private_member_are_replaced() {
    let once = dft(&wide(&floats(512)), -1.0);
    for (by_class, name, wanted) in [
        (0, "dsp::radix2<float, -1>", once.clone()),
        (1, "dsp::Engine::run", dft(&once, -1.0)),
    ] {
        let mut z = floats(512);
        // SAFETY: the array has 256 pairs.
        unsafe { cpp_array(z.as_mut_ptr(), 256, by_class) };
        assert_close(&wanted, &wide(&z), 1e-5);
        assert_eq!(counts(name), (1 + by_class as u64, 0));
    }
}

#[test]
fn scratch_behind_the_samples_is_replaced_only_where_the_original_is_right() {
    for (n, accelerated) in [(400, 1), (64, 1), (256, 1)] {
        let (mut samples, mut bins) = (floats(2 * n), vec![0.0; 6 * n]);
        let pairs: Vec<f64> = samples[..n]
            .iter()
            .flat_map(|sample| [f64::from(*sample), 0.0])
            .collect();
        // SAFETY: the arrays have room for the halves.
        unsafe { spilling_call(samples.as_mut_ptr(), n as c_int, bins.as_mut_ptr()) };
        let is_right = dft(&pairs, -1.0)
            .iter()
            .zip(wide(&bins))
            .all(|(wanted, got)| (wanted - got).abs() < 1e-3);
        assert_eq!((is_right, counts("spilling").0), (n == 400, accelerated));
    }
}

#[test]
fn of_the_functions_that_share_a_text_each_gets_its_own_guard() {
    let (input, mut output) = (floats(84), vec![0.0; 84]);
    // SAFETY: both arrays have 42 pairs.
    let mut call = |which: usize| unsafe {
        (
            made_pointers[which](input.as_ptr(), output.as_mut_ptr(), 42),
            wide(&output),
        )
            .1
    };
    let (single, skewed) = (call(0), call(1));
    assert_close(&dft(&wide(&input), -1.0), &single, 1e-5);
    assert!((single[10] - skewed[10]).abs() > 0.01 && counts("made_single") == (1, 0));
    // The size is a constant in the sources, so the build verified it.
    let folder = std::path::Path::new(env!("OUT_DIR")).join("facc/generated");
    assert!(
        std::fs::read_to_string(folder.join("made_single-0.adapter.c"))
            .unwrap()
            .contains("case 42:")
    );
}

#[test]
fn an_object_that_a_method_sizes_is_replaced_until_a_setter_changes_it() {
    for (gain, calls) in [(1.0, (1, 0)), (3.0, (1, 1))] {
        let mut z = floats(512);
        let mut wanted = dft(&wide(&z), -1.0);
        wanted.iter_mut().for_each(|number| *number *= gain);
        // SAFETY: the array has 256 pairs.
        unsafe { resized_call(z.as_mut_ptr(), 256, gain) };
        assert_close(&wanted, &wide(&z), 1e-5);
        assert_eq!(counts("Resized::run"), calls);
    }
}

#[test]
fn a_size_may_come_in_an_object_of_settings() {
    for (name, is_copied) in [("Copied::run", true), ("Referred::run", false)] {
        let (mut z, mut skewed) = (floats(512), floats(512));
        let wanted = dft(&wide(&z), -1.0);
        // SAFETY: both arrays have 256 pairs.
        unsafe {
            settings_call(z.as_mut_ptr(), 256, 0.0, is_copied);
            settings_call(skewed.as_mut_ptr(), 256, 0.5, is_copied);
        }
        assert_close(&wanted, &wide(&z), 1e-5);
        assert_eq!(counts(name), (1, 1));
    }
}

#[test]
fn a_work_array_goes_unwritten_only_if_nothing_else_can_look_into_it() {
    let mut z = floats(512);
    let wanted = dft(&wide(&z), -1.0);
    // SAFETY: the array has 256 pairs.
    let tripled = unsafe { enclosed_call(z.as_mut_ptr(), 256) };
    assert_close(&wanted, &wide(&z), 1e-5);
    assert_close(&[3.0 * wanted[2]], &[tripled.into()], 1e-4);
    assert_eq!(counts("Enclosed<float>::run"), (1, 0));
}

#[test]
fn a_gain_may_be_passed_on_by_reference_unless_that_changes_it() {
    for (name, is_capped, factor, calls) in [
        ("Aligning<float>::run", 0, 150.0, (1, 0)),
        ("Aligning<float>::run_capped", 1, 100.0, (0, 1)),
    ] {
        let mut z = floats(512);
        let mut wanted = dft(&wide(&z), -1.0);
        wanted.iter_mut().for_each(|number| *number *= factor);
        // SAFETY: the array has 256 pairs.
        unsafe { aligning_call(z.as_mut_ptr(), 256, 150.0, is_capped) };
        assert_close(&wanted, &wide(&z), 1e-5);
        assert_eq!(counts(name), calls);
    }
}

#[test]
fn imaginary_parts_that_the_original_does_not_move_stay_unmoved() {
    for (is_back, sign) in [(0, -1.0), (1, 1.0)] {
        let mut re = doubles(256);
        let mut im: Vec<f64> = re.iter().rev().copied().collect();
        let mut pairs = Vec::new();
        for index in 0..=u8::MAX {
            let place = if is_back == 1 {
                index
            } else {
                index.reverse_bits()
            };
            pairs.extend([re[usize::from(index)], im[usize::from(place)]]);
        }

        // SAFETY: both arrays have 256 numbers.
        unsafe { unmoved_call(re.as_mut_ptr(), im.as_mut_ptr(), 256, is_back) };
        let got: Vec<f64> = re.into_iter().zip(im).flat_map(<[f64; 2]>::from).collect();
        assert_close(&dft(&pairs, sign), &got, 1e-12);
    }

    let (mut re, mut im) = (doubles(256), doubles(256));
    // SAFETY: both arrays have 256 numbers.
    unsafe { unmoved_call(re.as_mut_ptr(), im.as_mut_ptr(), 256, 2) };
    assert_eq!(counts("Unmoved::run"), (2, 1));
}

#[test]
fn a_plan_from_a_smart_pointer_is_compared() {
    let (mut z, mut edited) = (floats(512), floats(512));
    let wanted = dft(&wide(&z), -1.0);
    // SAFETY: both arrays have 256 pairs.
    unsafe {
        owned_call(z.as_mut_ptr(), 256, 0);
        owned_call(edited.as_mut_ptr(), 256, 1);
    }
    assert_close(&wanted, &wide(&z), 1e-5);
    assert_eq!(counts("owned_fft"), (1, 1));
}

#[test]
fn a_returned_vector_has_the_size_and_the_capacity_of_the_originals() {
    for (count, is_roomy, capacity) in [(256, 0, 256), (256, 1, 264), (14, 0, 14)] {
        let mut z = floats(count);
        let wanted = dft(&wide(&z), -1.0);
        // SAFETY: the array has as many numbers as the call says.
        let found = unsafe { returned_call(z.as_mut_ptr(), count, is_roomy) };
        assert_close(&wanted, &wide(&z), 1e-5);
        assert_eq!(found, capacity);
    }
    assert_eq!(counts("returned_fft"), (1, 1));
}

#[test]
fn a_view_is_passed_by_value() {
    let mut z = floats(256);
    let wanted = dft(&wide(&z), -1.0);
    // SAFETY: the array has as many numbers as the call says.
    let copies = unsafe { viewed_call(z.as_mut_ptr(), z.len()) };
    assert_close(&wanted, &wide(&z), 1e-5);
    assert_eq!(copies, 1);
    assert_eq!(counts("viewed_fft"), (1, 0));
}

#[test]
fn a_vector_that_is_moved_into_a_transform_keeps_its_block_and_its_room() {
    for spare in [0, 8] {
        let mut z = doubles(512);
        let wanted = dft(&z, -1.0);
        // SAFETY: the array has as many pairs as the call says.
        let room = unsafe { copied_call(z.as_mut_ptr(), 256, spare) };
        assert_close(&wanted, &z, 1e-12);
        assert_eq!(room as usize, spare);
    }
    assert_eq!(counts("moved_fft").0, 1);
}

/// Real numbers as complex ones, followed by zeros up to `n` points.
fn padded(x: &[f64], n: usize) -> Vec<f64> {
    let mut z: Vec<f64> = x.iter().flat_map(|re| [*re, 0.0]).collect();
    z.resize(2 * n, 0.0);
    z
}

#[test]
fn the_loops_of_a_function_that_resizes_its_vector_are_replaced() {
    let (x, mut z) = (floats(200), vec![0.0; 512]);
    // SAFETY: `z` has room for the next power of two.
    let bins = unsafe { padded_call(x.as_ptr(), x.len(), z.as_mut_ptr()) };
    assert_eq!(bins, 256);
    assert_close(&dft(&padded(&wide(&x), 256), -1.0), &z, 1e-12);
    assert_eq!(counts("hosts::padded"), (1, 0));
}

#[test]
fn the_loops_of_a_method_are_replaced() {
    let (x, mut re, mut im) = (doubles(128), vec![0.0; 128], vec![0.0; 128]);
    // SAFETY: each array has as many numbers as the call says.
    let peak = unsafe { meter_call(x.as_ptr(), re.as_mut_ptr(), im.as_mut_ptr(), 128) };

    let z: Vec<f64> = re.iter().zip(&im).flat_map(|(re, im)| [*re, *im]).collect();
    assert_close(&dft(&padded(&x, 128), -1.0), &z, 1e-12);
    let lengths = z.chunks(2).map(|bin| bin[0].hypot(bin[1]));
    assert_close(&[lengths.fold(0.0, f64::max)], &[peak], 1e-12);
    assert_eq!(counts("hosts::Meter::peak"), (1, 0));
}

#[test]
fn each_instance_of_a_template_has_its_own_region() {
    let (mut narrow, mut z) = (floats(256), doubles(256));
    let wanted = [dft(&wide(&narrow), -1.0), dft(&z, -1.0)];
    // SAFETY: each array has as many pairs as the call says.
    unsafe { spectra_call(narrow.as_mut_ptr(), z.as_mut_ptr(), 128) };
    assert_close(&wanted[0], &wide(&narrow), 1e-5);
    assert_close(&wanted[1], &z, 1e-12);
    assert_eq!(counts("hosts::Spectrum<float>::first"), (1, 0));
    assert_eq!(counts("hosts::Spectrum<double>::first"), (1, 0));
}
