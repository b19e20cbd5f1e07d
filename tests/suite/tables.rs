//! Plans, tables and globals that others can write. Each call compares them with the verified ones.

use crate::harness::{DOUBLE, Route::Slow, SINGLE, both, compare, counts, doubles, floats};

both! {
    pub fn table_fft(w: *const f32, z: *mut f32, n: i32);
    pub fn lazy_fft(n: i32, z: *mut f32, known: *mut i32, w: *mut f32);
    pub fn sheet_fft(sheet: *const u8, z: *mut f32);
    pub fn saved_fft(n: i32, z: *mut f64, saved: *mut f64, order: *const u16);
    pub fn global_fft(z: *mut f32, n: i32) -> i32;
    pub fn handle_fft(handle: i32, z: *mut f32) -> i32;
}

unsafe extern "C" {
    fn table_fill(n: i32, w: *mut f32, inverse: i32);
    fn sheet_fill(sheet: *mut u8, n: i32) -> usize;
    fn saved_fill(n: i32, saved: *mut f64);
    fn order_fill(order: *mut u16, n: i32);
    fn global_start(most: i32);
    static mut global_roots: [f32; 2048];
    safe fn handle_open(n: i32, sign: i32) -> i32;
    fn handle_close(handle: i32);
}

#[test]
fn a_table_is_trusted_only_while_it_is_the_verified_one() {
    type Edit = fn(&mut [f32]);
    let edits: [(Edit, _); 5] = [
        (|_| {}, SINGLE),
        (|w| w[201] = w[201].next_up(), Slow),
        (|w| w.swap(100, 102), Slow),
        (|w| w[255] = f32::NAN, Slow),
        // The original never reads this far.
        (|w| w[256] = 9.0, SINGLE),
    ];
    for (inverse, (edit, route)) in [0, 1]
        .into_iter()
        .flat_map(|inverse| edits.map(|edit| (inverse, edit)))
    {
        compare!(route, table_fft, {
            let (mut w, mut z) = (vec![0.0; 257], floats(512));
            table_fill(256, w.as_mut_ptr(), inverse);
            edit(&mut w);
            table_fft(w.as_ptr(), z.as_mut_ptr(), 256);
            z
        });
    }
    // A table for another size, and a table that the output runs into.
    for (made, start) in [(512, 512), (256, 128)] {
        compare!(Slow, table_fft, {
            let mut memory = floats(1024);
            table_fill(made, memory.as_mut_ptr(), 0);
            table_fft(memory.as_ptr(), memory.as_mut_ptr().add(start), 256);
            memory
        });
    }
}

#[test]
fn work_arrays_are_filled_by_the_original_and_then_serve_smaller_sizes_too() {
    let mut arrays = [(); 2].map(|()| ([0], vec![0.25; 1024]));
    for (n, is_fast) in [
        (256, false),
        (256, true),
        (64, true),
        (1024, false),
        (256, true),
        (1024, true),
    ] {
        let before = counts("lazy_fft");
        let [wanted, got] = [slow::lazy_fft, fast::lazy_fft].map(|function| {
            let (mut z, (known, w)) = (floats(2 * n), &mut arrays[0]);
            // SAFETY: the table has room for 1024 points.
            unsafe { function(n as i32, z.as_mut_ptr(), known.as_mut_ptr(), w.as_mut_ptr()) };
            arrays.swap(0, 1);
            z.into_iter().map(f64::from).collect::<Vec<_>>()
        });
        crate::harness::assert_close(&wanted, &got, 1e-5);
        assert_eq!(
            (counts("lazy_fft").0 - before.0, &arrays[0]),
            (u64::from(is_fast), &arrays[1]),
            "{n}"
        );
    }
}

#[test]
fn a_workset_may_be_filled_again_for_another_size() {
    let mut memory = vec![0xA5A5_A5A5_A5A5_A5A5_u64; 1024];
    let sheet = memory.as_mut_ptr().cast::<u8>();
    for (made, edited, route) in [
        (1024, 1024, SINGLE),
        (64, 64, SINGLE),
        (256, 128, Slow),
        (100, 100, Slow),
        (256, 256, SINGLE),
    ] {
        compare!(route, sheet_fft, {
            assert!(sheet_fill(sheet, made) <= 8192);
            sheet.cast::<i16>().write(edited);
            let mut z = floats(2048);
            sheet_fft(sheet, z.as_mut_ptr());
            z
        });
    }
}

#[test]
fn two_tables_from_two_makers_and_scratch_beside_one() {
    for (swapped, route) in [(7, DOUBLE), (8, Slow)] {
        compare!(route, saved_fft, {
            let (mut z, mut saved, mut order) = (doubles(256), doubles(384), [0; 128]);
            saved_fill(128, saved.as_mut_ptr());
            order_fill(order.as_mut_ptr(), 128);
            order.swap(7, swapped);
            saved_fft(128, z.as_mut_ptr(), saved.as_mut_ptr(), order.as_ptr());
            z
        });
    }
}

#[test]
fn globals_are_compared_before_and_after_their_setup() {
    for (most, n, spoilt, route) in [
        (0, 64, false, Slow),
        (512, 512, false, SINGLE),
        (512, 128, false, SINGLE),
        (512, 1024, false, Slow),
        (512, 512, true, Slow),
        (64, 64, false, SINGLE),
    ] {
        compare!(route, global_fft, {
            global_start(most);
            (&raw mut global_roots)
                .cast::<f32>()
                .add(300)
                .write(if spoilt { 0.5 } else { global_roots[300] });
            let mut z = floats(2048);
            z[2047] = global_fft(z.as_mut_ptr(), n) as f32 + if n == 1024 { z[2047] } else { 0.0 };
            z
        });
    }
}

#[test]
fn a_handle_that_is_closed_and_opened_again_is_read_anew() {
    let check = |handle: i32, route| {
        compare!(route, handle_fft, {
            let mut z = floats(1025);
            z[1024] = handle_fft(handle, z.as_mut_ptr()) as f32;
            z
        });
    };
    let handles: Vec<i32> = (0..8)
        .map(|index| handle_open(64 << (index % 4), 1 - index % 2 * 2))
        .collect();
    handles.iter().for_each(|handle| check(*handle, SINGLE));
    [0, -1, 9, i32::MAX]
        .into_iter()
        .for_each(|handle| check(handle, Slow));
    // SAFETY: the handle is open.
    unsafe { handle_close(handles[2]) };
    check(handles[2], Slow);
    assert_eq!(handle_open(512, -1), handles[2]);
    check(handles[2], SINGLE);
}
