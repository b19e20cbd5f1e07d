//! The FFTW that FACC plans with.
//!
//! FFTW has one planner for the whole process. Any other code may plan with it at the same time, give it wisdom or threads,
//! or end it and all its plans with `fftw_cleanup`. So where the loader can, it loads FFTW a second time for FACC alone.

use crate::abi::{F32, Scalar};
use fftw_sys as sys;
use std::ffi::{c_int, c_uint, c_void};
use std::mem;

/// FFTW's functions for one precision. Plans and arrays are untyped, so that this serves for both.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Library {
    pub allocate: unsafe extern "C" fn(bytes: usize) -> *mut c_void,
    pub free: unsafe extern "C" fn(array: *mut c_void),
    pub plan: unsafe extern "C" fn(c_int, *mut c_void, *mut c_void, c_int, c_uint) -> *mut c_void,
    pub execute: unsafe extern "C" fn(plan: *mut c_void, input: *const c_void, output: *mut c_void),
    pub destroy: unsafe extern "C" fn(plan: *mut c_void),
}

/// The addresses of a `Library`'s functions, in its order.
type Addresses = [*const c_void; 5];

fn linked_addresses(scalar: Scalar) -> Addresses {
    if scalar == F32 {
        [
            sys::fftwf_malloc as _,
            sys::fftwf_free as _,
            sys::fftwf_plan_dft_1d as _,
            sys::fftwf_execute_dft as _,
            sys::fftwf_destroy_plan as _,
        ]
    } else {
        [
            sys::fftw_malloc as _,
            sys::fftw_free as _,
            sys::fftw_plan_dft_1d as _,
            sys::fftw_execute_dft as _,
            sys::fftw_destroy_plan as _,
        ]
    }
}

impl Library {
    /// # Safety
    ///
    /// The addresses must be those of FFTW's functions, as `linked_addresses` names them.
    unsafe fn at(addresses: Addresses) -> Library {
        // SAFETY: the struct is five pointers to functions, whose types differ from FFTW's only in what pointers point to.
        unsafe { mem::transmute::<Addresses, Library>(addresses) }
    }

    /// The one that the rest of the program uses too.
    pub fn shared(scalar: Scalar) -> Library {
        // SAFETY: these are the addresses that it asks for.
        unsafe { Library::at(linked_addresses(scalar)) }
    }
}

pub(super) use copy::private;

#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    not(target_feature = "crt-static")
))]
mod copy {
    use super::*;
    use std::ffi::{c_char, c_long};
    use std::ptr;
    use std::sync::OnceLock;

    /// A scalar is the bytes of a number.
    const F64: Scalar = 8;

    const NEW_NAMESPACE: c_long = -1;
    const RTLD_NOW: c_int = 2;
    const RTLD_DI_LMID: c_int = 1;
    /// glibc keeps thread-local storage for so many namespaces beside the program's. More would take other libraries' share.
    const MOST_NAMESPACES: c_long = 3;

    /// A `Dl_info`.
    #[repr(C)]
    struct Place {
        file: *const c_char,
        base: *const c_void,
        symbol: *const c_char,
        address: *const c_void,
    }

    unsafe extern "C" {
        fn dladdr(address: *const c_void, place: *mut Place) -> c_int;
        fn dlmopen(namespace: c_long, file: *const c_char, flags: c_int) -> *mut c_void;
        fn dlinfo(handle: *mut c_void, request: c_int, answer: *mut c_void) -> c_int;
        fn dlsym(handle: *mut c_void, name: *const c_char) -> *const c_void;
        fn dlclose(handle: *mut c_void) -> c_int;
        fn dlerror() -> *const c_char;
    }

    /// One precision, loaded again. Dropping it closes it.
    struct Loaded {
        handle: usize,
        library: Library,
    }

    /// Single precision, and then double. They outlive a plug-in: while glibc unloads that, it unloads no other namespace.
    static COPIES: OnceLock<[Loaded; 2]> = OnceLock::new();

    // The loader takes a lock, and a transform never waits. So this is done when the program starts, or the plug-in is opened.
    // SAFETY: the section holds pointers to C functions, which the loader calls. The number puts this one before the user's.
    #[unsafe(link_section = ".init_array.00101")]
    #[used]
    static CONSTRUCTOR: extern "C" fn() = load_both;

    extern "C" fn load_both() {
        let mut namespace = NEW_NAMESPACE;
        let single = load(F32, &mut namespace);
        let double = single.as_ref().and_then(|_| load(F64, &mut namespace));
        match single.zip(double) {
            Some(copies) => _ = COPIES.set(copies.into()),
            // SAFETY: this only forgets the loader's last error, which is none of the program's business.
            None => _ = unsafe { dlerror() },
        }
    }

    /// Where the loader has found an address.
    fn place_of(address: *const c_void) -> Option<Place> {
        let mut place = Place {
            file: ptr::null(),
            base: ptr::null(),
            symbol: ptr::null(),
            address: ptr::null(),
        };
        // SAFETY: `place` is valid for a write.
        let is_found = unsafe { dladdr(address, &mut place) } != 0;
        (is_found && !place.file.is_null()).then_some(place)
    }

    /// Loads the file that has the linked functions into `namespace`, which is set if it was to be a new one.
    fn load(scalar: Scalar, namespace: &mut c_long) -> Option<Loaded> {
        let mut addresses = linked_addresses(scalar);
        let own_base = place_of(load_both as _)?.base;

        // An FFTW that is linked statically has no file of its own.
        let file = place_of(addresses[0])
            .filter(|it| it.base != own_base)?
            .file;
        // SAFETY: the name is the loader's own string, and it is that of FFTW, which the program has loaded already.
        let handle = unsafe { dlmopen(*namespace, file, RTLD_NOW) };
        if handle.is_null() {
            return None;
        }
        let mut loaded = Loaded {
            handle: handle as usize,
            library: Library::shared(scalar),
        };

        // SAFETY: the handle is open, and the answer to this request is a `long`.
        let has_answered =
            unsafe { dlinfo(handle, RTLD_DI_LMID, ptr::from_mut(namespace).cast()) } == 0;
        if !has_answered || *namespace > MOST_NAMESPACES {
            return None;
        }

        for address in &mut addresses {
            let symbol = place_of(*address).filter(|it| !it.symbol.is_null())?.symbol;
            // SAFETY: the symbol is the loader's own string, and the handle is open.
            *address = unsafe { dlsym(handle, symbol) };
        }
        if addresses.contains(&ptr::null()) {
            return None;
        }
        // SAFETY: each address is that of the function of the same name in the copy.
        loaded.library = unsafe { Library::at(addresses) };
        Some(loaded)
    }

    impl Drop for Loaded {
        fn drop(&mut self) {
            // SAFETY: the handle is open, and a copy that is dropped has never been used.
            unsafe { dlclose(self.handle as _) };
        }
    }

    /// FACC's own copy, if it has one.
    pub fn private(scalar: Scalar) -> Option<Library> {
        Some(COPIES.get()?[usize::from(scalar != F32)].library)
    }
}

#[cfg(not(all(
    target_os = "linux",
    target_env = "gnu",
    not(target_feature = "crt-static")
)))]
mod copy {
    use super::*;

    pub fn private(_: Scalar) -> Option<Library> {
        None
    }
}
