//! Loads a shared library so that its symbols stay its own, since the FFTWs and MKL all export the same names.

use libloading::os::unix::{self, RTLD_LOCAL, RTLD_NOW};
use std::ffi::{CStr, OsStr, c_void};
use std::mem;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// It stays loaded for ever.
pub struct Library {
    handle: &'static unix::Library,
    /// A path, or a name that the system has looked up.
    name: PathBuf,
}

impl Library {
    pub fn open(name: &Path) -> Result<Library, String> {
        // SAFETY: the peers' initialisers have no preconditions.
        let opened = unsafe { unix::Library::open(Some(name), RTLD_NOW | RTLD_LOCAL) };
        let handle = opened.map_err(|error| error.to_string())?;
        Ok(Library {
            handle: Box::leak(Box::new(handle)),
            name: name.to_owned(),
        })
    }

    /// The address of a symbol, which must lie in this very library and not in another that it uses.
    pub fn address(&self, symbol: &str) -> *mut c_void {
        // SAFETY: the symbol is only taken as an address.
        let found = unsafe { self.handle.get::<*mut c_void>(symbol.as_bytes()) };
        let address = *found.unwrap_or_else(|error| panic!("{error}"));

        let Some(file) = file_at(address) else {
            panic!("{symbol} is in no library");
        };
        assert!(
            file.ends_with(&self.name),
            "{symbol} is from {}, not {}",
            file.display(),
            self.name.display()
        );
        address
    }

    /// # Safety
    /// `F` must be a pointer to a function of the symbol's type.
    pub unsafe fn function<F: Copy>(&self, symbol: &str) -> F {
        // SAFETY: the caller's promise.
        unsafe { mem::transmute_copy(&self.address(symbol)) }
    }
}

/// The loaded file that an address lies in.
fn file_at(address: *mut c_void) -> Option<PathBuf> {
    // SAFETY: `dladdr` only fills the struct, and if it succeeds, the name in it is a C string.
    unsafe {
        let mut info: libc::Dl_info = mem::zeroed();
        if libc::dladdr(address, &mut info) == 0 {
            return None;
        }
        Some(OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()).into())
    }
}
