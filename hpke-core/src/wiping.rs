//! Keeps secrets out of freed memory, whatever a program does with the values that it is given.
//!
//! Rust copies a value on every move and drops only the last copy, so a secret that a call returns
//! lives in a [`Boxed`]. Rust also fills a value's unused room, such as most of an `Err`, from
//! whatever lies on the stack, so a call that handles secrets runs in [`scrubbed`].
//!
//! Without `alloc` nothing is ever freed, and both step aside.

use core::fmt;
use core::ops::{Deref, DerefMut};

#[cfg(feature = "alloc")]
pub use heap::{Scratch, scrub_after};

use crate::error::Error;

/// How much dead stack is zeroed after a call. `checks/wiping` shows that this reaches the secrets
/// in the core's frames and in the backends', but for those that a backend clears itself.
pub const CALL_STACK: usize = 12 << 10;

/// The same after a chunk of a batch, which has more frames.
#[cfg(feature = "alloc")]
pub const BATCH_STACK: usize = 24 << 10;

/// A value that stays where it is while its owner moves. Its whole block is zeroed before it is freed.
///
/// It takes two words, and so leaves no unused room in an enum beside one pointer or two.
#[derive(Clone)]
pub struct Boxed<T>(
    #[cfg(feature = "alloc")] alloc::boxed::Box<[T]>,
    #[cfg(not(feature = "alloc"))] [T; 1],
);

impl<T> Boxed<T> {
    /// Moves `value` to its place.
    #[inline]
    pub fn new(value: T) -> Self {
        let one = [value];
        #[cfg(feature = "alloc")]
        let one = alloc::boxed::Box::new(one);
        Self(one)
    }
}

impl<T> fmt::Debug for Boxed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Boxed(..)")
    }
}

#[cfg(feature = "alloc")]
impl<T> Drop for Boxed<T> {
    #[inline]
    fn drop(&mut self) {
        drop(Scratch::from(core::mem::take(&mut self.0).into_vec()));
    }
}

impl<T> Deref for Boxed<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0[0]
    }
}

impl<T> DerefMut for Boxed<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0[0]
    }
}

/// Runs `work`, and then zeroes `DEPTH` bytes of the stack that it used. The result's unused room
/// holds nothing from there.
#[inline]
pub fn scrubbed<const DEPTH: usize, T>(
    work: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    #[cfg(feature = "alloc")]
    {
        // The value and the error travel apart, since in a `Result` each has room for the other.
        let mut blank = Error::Open;
        scrub_after::<DEPTH, _>(|| work().map_err(|error| error.write_over(&mut blank)).ok())
            .ok_or(blank)
    }
    #[cfg(not(feature = "alloc"))]
    work()
}

/// Runs `work` as it is.
#[cfg(not(feature = "alloc"))]
#[inline]
pub fn scrub_after<const DEPTH: usize, T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(feature = "alloc")]
mod heap {
    use alloc::vec::{Drain, Vec};
    use core::mem::MaybeUninit;

    use super::{Deref, DerefMut};

    /// A list that cannot grow, and whose whole block is zeroed before it is freed: the unused room
    /// of its items, and the places of those that were moved out.
    #[derive(Debug)]
    pub struct Scratch<T>(Vec<T>);

    impl<T> Scratch<T> {
        /// Moves the items out.
        #[inline]
        pub fn drain(&mut self) -> Drain<'_, T> {
            self.0.drain(..)
        }
    }

    impl<T> From<Vec<T>> for Scratch<T> {
        #[inline]
        fn from(list: Vec<T>) -> Self {
            Self(list)
        }
    }

    impl<T> Deref for Scratch<T> {
        type Target = [T];

        #[inline]
        fn deref(&self) -> &[T] {
            &self.0
        }
    }

    impl<T> DerefMut for Scratch<T> {
        #[inline]
        fn deref_mut(&mut self) -> &mut [T] {
            &mut self.0
        }
    }

    impl<T> Drop for Scratch<T> {
        fn drop(&mut self) {
            self.0.clear();
            // A list of items without a size has no block, and claims room for `usize::MAX` of them.
            if size_of::<T>() > 0 {
                let block = self.0.spare_capacity_mut();
                block.fill_with(MaybeUninit::zeroed);
                zeroize::optimization_barrier(block);
            }
        }
    }

    /// Runs `work` in frames of its own, and then zeroes `DEPTH` bytes of the stack where they lay.
    #[inline]
    pub fn scrub_after<const DEPTH: usize, T>(work: impl FnOnce() -> T) -> T {
        /// Its drop comes after the result is in place, which saves a copy, and during a panic too.
        struct Scrub<const DEPTH: usize>;

        impl<const DEPTH: usize> Drop for Scrub<DEPTH> {
            #[inline(always)]
            fn drop(&mut self) {
                zeroize::zeroize_stack::<DEPTH>();
            }
        }

        #[inline(never)]
        fn apart<T>(work: impl FnOnce() -> T) -> T {
            work()
        }

        let _scrub = Scrub::<DEPTH>;
        apart(work)
    }
}
