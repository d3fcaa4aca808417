//! AWS-LC's conventions for errors and ownership.

use core::ffi::c_int;
use core::ptr::NonNull;

use hpke_core::Error;

use crate::{LIBRARY, sys};

/// Turns the status of `operation`, where 1 is success, into a result.
#[inline]
pub(crate) fn check(status: c_int, operation: &'static str) -> Result<(), Error> {
    if status == 1 {
        Ok(())
    } else {
        Err(refused(operation))
    }
}

/// Like [`check`], for a call whose failure is the input's fault.
#[inline]
pub(crate) fn check_or(status: c_int, error: Error) -> Result<(), Error> {
    if status == 1 {
        Ok(())
    } else {
        Err(failed(error))
    }
}

/// The error for an `operation` that failed through no fault of the input.
#[cold]
pub(crate) fn refused(operation: &'static str) -> Error {
    failed(Error::Backend {
        library: LIBRARY,
        operation,
    })
}

#[cold]
fn failed(error: Error) -> Error {
    clear_errors();
    error
}

/// Empties the thread's error queue, where another user of AWS-LC would find our stale entries.
pub(crate) fn clear_errors() {
    // SAFETY: it takes no arguments and touches only this thread's queue.
    unsafe { sys::ERR_clear_error() };
}

/// A type that AWS-LC allocates. Its allocator wipes every block that it frees.
pub(crate) trait Object {
    const FREE: unsafe extern "C" fn(*mut Self);
}

/// One owning reference to an AWS-LC object.
pub(crate) struct Owned<T: Object>(NonNull<T>);

impl<T: Object> Owned<T> {
    /// Takes the result of the constructor `operation`, which is null on failure.
    ///
    /// # Safety
    /// A non-null `pointer` is a live object, and the caller gives up one reference to it.
    #[inline]
    pub(crate) unsafe fn new(pointer: *mut T, operation: &'static str) -> Result<Self, Error> {
        NonNull::new(pointer)
            .map(Self)
            .ok_or_else(|| refused(operation))
    }

    /// The pointer for a call that only reads the object.
    #[inline]
    pub(crate) fn get(&self) -> *const T {
        self.0.as_ptr()
    }

    /// The pointer for a call that changes the object.
    #[inline]
    pub(crate) fn get_mut(&mut self) -> *mut T {
        self.0.as_ptr()
    }
}

impl<T: Object> Drop for Owned<T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: `new`'s caller gave us this reference, and it is released only here.
        unsafe { T::FREE(self.0.as_ptr()) }
    }
}

// SAFETY: no AWS-LC object is tied to the thread that made it.
unsafe impl<T: Object> Send for Owned<T> {}
// SAFETY: `&self` yields only a const pointer, and AWS-LC's API conventions allow concurrent calls
// that take an object as const.
unsafe impl<T: Object> Sync for Owned<T> {}

impl Object for sys::BIGNUM {
    const FREE: unsafe extern "C" fn(*mut Self) = sys::BN_free;
}

impl Object for sys::EC_POINT {
    const FREE: unsafe extern "C" fn(*mut Self) = sys::EC_POINT_free;
}

impl Object for sys::EVP_AEAD_CTX {
    const FREE: unsafe extern "C" fn(*mut Self) = sys::EVP_AEAD_CTX_free;
}

impl Object for sys::EVP_MD_CTX {
    const FREE: unsafe extern "C" fn(*mut Self) = sys::EVP_MD_CTX_free;
}

impl Object for sys::EVP_PKEY {
    const FREE: unsafe extern "C" fn(*mut Self) = sys::EVP_PKEY_free;
}

impl Object for sys::EVP_PKEY_CTX {
    const FREE: unsafe extern "C" fn(*mut Self) = sys::EVP_PKEY_CTX_free;
}
