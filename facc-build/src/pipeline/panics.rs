//! Keeps a bug in FACC from ending the user's build.

use facc_core::error::Error;
use std::panic::{self, AssertUnwindSafe};

/// Runs `work`, and turns a panic in it into a failure, after which the plain library stays.
pub(super) fn catch<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    let payload = match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => return result,
        Err(payload) => payload,
    };

    let message = match payload.downcast_ref::<String>() {
        Some(message) => message.as_str(),
        None => payload.downcast_ref::<&str>().unwrap_or(&"no message"),
    };
    Err(Error::Failure(format!(
        "FACC met a bug of its own: {message}"
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_failure_and_no_error_of_the_users() {
        let caught = catch::<()>(|| panic!("index {} is out of range", 7));
        assert!(
            matches!(caught, Err(Error::Failure(why)) if why.ends_with("index 7 is out of range"))
        );
    }
}
