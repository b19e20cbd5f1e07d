//! The attribute on a Rust function, in a `dylib` and with each ABI.

use crate::project::{ONE_LINE, Project};
use std::fs;

const LIBRARY: &str = r#"
#![deny(warnings)]
#![allow(clashing_extern_declarations)]
pub use facc::set_enabled;
macro_rules! wrapper {
    ($module:ident, $abi:literal) => {
        pub mod $module {
            #[link(name = "fft", kind = "static")]
            extern $abi {
                pub fn fft(data: &mut [f32; 512], n: i32);
            }
            #[facc::accelerate]
            #[inline(always)]
            pub fn transform(data: &mut [f32; 512]) {
                unsafe { fft(data, data.len() as i32 / 2) }
            }
        }
    };
}
wrapper!(plain, "C");
wrapper!(unwinding, "C-unwind");
wrapper!(system, "system");

pub mod declared {
    #[facc::accelerate]
    #[link(name = "fft", kind = "static")]
    extern "C" {
        fn fft(data: *mut [f32; 2], n: i32);
    }
    #[inline(always)]
    pub fn transform(data: &mut [f32; 512]) {
        unsafe { fft(data.as_mut_ptr().cast(), 256) }
    }
}

/// Rust's own function of that name stays what it is.
pub mod namesake {
    fn fft(data: &mut [f32], n: usize) {
        data[0] = n as f32;
    }
    #[facc::accelerate]
    #[inline(always)]
    pub fn transform(data: &mut [f32; 512]) {
        fft(data, 7)
    }
}
"#;

const PROGRAM: &str = r#"
use shared_inner::*;
fn main() {
    for transform in [plain::transform, unwinding::transform, system::transform, declared::transform, namesake::transform] {
        let [on, off] = [true, false].map(|enabled| {
            let mut data = std::array::from_fn(|at| (at as f32).sin());
            set_enabled(enabled);
            transform(&mut data);
            data
        });
        assert!(on.iter().zip(&off).all(|(a, b)| (a - b).abs() < 1e-3));
        print!("{} ", if on == off { on[0].to_string() } else { "accelerated".into() });
    }
}
"#;

#[test]
fn an_inlined_wrapper_of_any_abi_links_from_a_dylib() {
    let inner = Project::new("shared-inner", ONE_LINE);
    let manifest = fs::read_to_string(inner.folder.join("Cargo.toml")).unwrap();
    inner.write("Cargo.toml", manifest + "[lib]\ncrate-type = ['dylib']\n");
    inner
        .write("src/lib.rs", LIBRARY)
        .write("src/main.rs", "fn main() {}");

    let outer = Project::new("shared-outer", "");
    outer
        .manifest(&format!("shared-inner.path = {:?}", inner.folder), "")
        .write("src/main.rs", PROGRAM);
    // The optimiser must not see through to the symbols either.
    let optimised = "[profile.dev.package.shared-inner]\nopt-level = 3\n[profile.dev.package.shared-outer]\nopt-level = 3\n";
    for profile in ["", optimised] {
        let run = outer.write(".cargo/config.toml", profile).run(&[]);
        assert_eq!(run.printed, "accelerated ".repeat(4) + "7 ", "{}", run.log);
    }
}
