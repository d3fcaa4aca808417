//! Whether an implementation holds private keys.

use crate::sealed::Sealed;

/// [`SendAndReceive`] or [`SendOnly`].
pub trait Role: Sealed {
    /// Whether it is [`SendAndReceive`].
    const CAN_RECEIVE: bool;
}

/// The role of an implementation that holds private keys.
#[derive(Debug)]
pub enum SendAndReceive {}

impl Sealed for SendAndReceive {}

impl Role for SendAndReceive {
    const CAN_RECEIVE: bool = true;
}

/// The role of an implementation that has only one-use keys.
#[derive(Debug)]
pub enum SendOnly {}

impl Sealed for SendOnly {}

impl Role for SendOnly {
    const CAN_RECEIVE: bool = false;
}

/// The bound on every call that needs a private key.
#[diagnostic::on_unimplemented(
    message = "this provider can only send: it cannot hold a private key",
    note = "ring has only one-use keys; add hpke-kit's `rustcrypto` or `aws-lc` feature and use `DefaultProvider`"
)]
pub trait CanReceive: Role {}

impl CanReceive for SendAndReceive {}
