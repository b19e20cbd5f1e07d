//! Cargo's jobserver, which keeps all the processes of a build together within its `-j`.
//!
//! Each process has one job slot of its own. For each further thread it borrows a *token*: a byte from a pipe, or on Windows
//! a count from a semaphore. The `jobserver` crate is not used, since every program with FACC would have to build it.

#![allow(
    clippy::disallowed_methods,
    reason = "this is the one module that reads the environment"
)]

use std::sync::OnceLock;
use std::time::Duration;
use system::Server;

/// How often a thread that has no token asks for one.
const PATIENCE: Duration = Duration::from_millis(5);

/// The right to run one more thread. It goes back when this is dropped.
pub(crate) struct Token(Option<(&'static Server, u8)>);

impl Drop for Token {
    fn drop(&mut self) {
        if let Some((server, byte)) = self.0 {
            server.give_back(byte);
        }
    }
}

/// Waits for a token for as long as it `is_wanted`. Outside a build script there is no jobserver, and no wait.
pub(crate) fn borrow(is_wanted: &dyn Fn() -> bool) -> Option<Token> {
    static SERVER: OnceLock<Option<Server>> = OnceLock::new();
    let server = SERVER.get_or_init(|| {
        let flags = std::env::var("CARGO_MAKEFLAGS").ok()?;
        let (_, rest) = flags.rsplit_once("--jobserver-auth=")?;
        Server::open(rest.split(' ').next()?)
    });
    let Some(server) = server else {
        return Some(Token(None));
    };

    while is_wanted() {
        if let Some(byte) = server.try_take() {
            return Some(Token(Some((server, byte))));
        }
        std::thread::sleep(PATIENCE);
    }
    None
}

#[cfg(unix)]
mod system {
    use std::ffi::{c_int, c_short, c_ulong};
    use std::fs::File;
    use std::io::{Read, Write};
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::FileTypeExt;

    /// A `struct pollfd`.
    #[repr(C)]
    struct Question {
        descriptor: c_int,
        events: c_short,
        answer: c_short,
    }
    const POLLIN: c_short = 1;

    unsafe extern "C" {
        fn poll(questions: *mut Question, count: c_ulong, milliseconds: c_int) -> c_int;
    }

    pub struct Server {
        reader: File,
        writer: File,
    }

    impl Server {
        /// `address` is `fifo:PATH`, or the descriptors of a pipe's two ends, as in `3,4`.
        pub fn open(address: &str) -> Option<Server> {
            let [from, to] = match address.strip_prefix("fifo:") {
                Some(path) => [path.to_owned(), path.to_owned()],
                None => {
                    <[&str; 2]>::from(address.split_once(',')?).map(|it| format!("/dev/fd/{it}"))
                }
            };

            // A process may have inherited the variable without the descriptors.
            let is_pipe = |path| std::fs::metadata(path).is_ok_and(|it| it.file_type().is_fifo());
            if !is_pipe(&from) || !is_pipe(&to) {
                return None;
            }
            Some(Server {
                reader: File::open(from).ok()?,
                writer: File::options().write(true).open(to).ok()?,
            })
        }

        /// If another process takes the byte that was seen, this waits for the next. Some job always ends and gives one.
        pub fn try_take(&self) -> Option<u8> {
            let mut question = Question {
                descriptor: self.reader.as_raw_fd(),
                events: POLLIN,
                answer: 0,
            };
            // SAFETY: the pointer is to one question, which outlives the call.
            if unsafe { poll(&mut question, 1, 0) } != 1 {
                return None;
            }

            let mut byte = [0];
            (&self.reader).read_exact(&mut byte).ok()?;
            Some(byte[0])
        }

        pub fn give_back(&self, byte: u8) {
            let _ = (&self.writer).write_all(&[byte]);
        }
    }
}

#[cfg(windows)]
mod system {
    use std::ffi::{CString, c_char};

    /// `SYNCHRONIZE | SEMAPHORE_MODIFY_STATE`
    const ACCESS: u32 = 0x0010_0002;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn OpenSemaphoreA(access: u32, is_inherited: i32, name: *const c_char) -> usize;
        fn WaitForSingleObject(handle: usize, milliseconds: u32) -> u32;
        fn ReleaseSemaphore(handle: usize, count: i32, earlier: *mut i32) -> i32;
    }

    /// The handle of a semaphore, which is never closed.
    pub struct Server(usize);

    impl Server {
        pub fn open(name: &str) -> Option<Server> {
            let name = CString::new(name).ok()?;
            // SAFETY: the name ends in NUL, and outlives the call.
            let handle = unsafe { OpenSemaphoreA(ACCESS, 0, name.as_ptr()) };
            (handle != 0).then_some(Server(handle))
        }

        pub fn try_take(&self) -> Option<u8> {
            // SAFETY: the handle is open.
            (unsafe { WaitForSingleObject(self.0, 0) } == 0).then_some(0)
        }

        pub fn give_back(&self, _: u8) {
            // SAFETY: the handle is open, and the earlier count may be left out.
            unsafe { ReleaseSemaphore(self.0, 1, std::ptr::null_mut()) };
        }
    }
}
