//! Loads a shared library on its own, since the FFTWs and MKL all export the same names.

use libloading::os::unix::{self, RTLD_LOCAL, RTLD_NOW};
use std::ffi::{CStr, OsStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// It stays loaded for ever.
pub struct Library {
    handle: &'static unix::Library,
    /// What was asked for: a path, or a name for the system to look up.
    wanted: PathBuf,
}

impl Library {
    pub fn open(wanted: &Path) -> Result<Library, String> {
        // SAFETY: the peers' initialisers have no preconditions.
        let opened = unsafe { unix::Library::open(Some(wanted), RTLD_NOW | RTLD_LOCAL) };
        let handle = Box::leak(Box::new(opened.map_err(|error| error.to_string())?));
        Ok(Library {
            handle,
            wanted: wanted.to_owned(),
        })
    }

    /// The address of a symbol, which must lie in this very library and not in another that it uses.
    pub fn address(&self, name: &str) -> *mut c_void {
        // SAFETY: the symbol is only taken as an address, `dladdr` only fills the struct, and its name is a C string.
        let (address, file) = unsafe {
            let address: *mut c_void = *self
                .handle
                .get(name.as_bytes())
                .unwrap_or_else(|error| panic!("{error}"));
            let mut found: libc::Dl_info = std::mem::zeroed();
            assert!(
                libc::dladdr(address, &mut found) != 0,
                "{name} is in no library"
            );
            (
                address,
                Path::new(OsStr::from_bytes(
                    CStr::from_ptr(found.dli_fname).to_bytes(),
                )),
            )
        };
        assert!(
            file.ends_with(&self.wanted),
            "{name} is from {}, not {}",
            file.display(),
            self.wanted.display()
        );
        address
    }

    /// # Safety
    /// `F` must be a pointer to a function of the symbol's type.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> F {
        // SAFETY: the caller's promise.
        unsafe { std::mem::transmute_copy(&self.address(name)) }
    }
}
