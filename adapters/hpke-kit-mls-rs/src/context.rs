//! HPKE contexts, which are hpke-kit's or the wrapped provider's according to the cipher suite.

use hpke_kit::dynamic;
use hpke_kit_mls::exported;
use mls_rs_core::crypto::{HpkeContextR, HpkeContextS};
use zeroize::Zeroizing;

use crate::Error;

#[derive(Debug)]
pub(crate) enum Either<O, W> {
    Ours(O),
    Wrapped(W),
}

/// A sender's context, where `W` is the wrapped provider's.
#[derive(Debug)]
pub struct Sender<W>(pub(crate) Either<dynamic::Sender, W>);

impl<W: HpkeContextS> HpkeContextS for Sender<W> {
    type Error = Error;

    fn seal(&mut self, aad: Option<&[u8]>, data: &[u8]) -> Result<Vec<u8>, Error> {
        match &mut self.0 {
            Either::Ours(sender) => Ok(sender.seal(aad.unwrap_or_default(), data)?),
            Either::Wrapped(sender) => sender.seal(aad, data).map_err(Error::wrapped),
        }
    }

    fn export(&self, context: &[u8], len: usize) -> Result<Zeroizing<Vec<u8>>, Error> {
        match &self.0 {
            Either::Ours(sender) => Ok(exported(len, |out| sender.export(context, out))?.into()),
            Either::Wrapped(sender) => sender.export(context, len).map_err(Error::wrapped),
        }
    }
}

/// A receiver's context, where `W` is the wrapped provider's.
#[derive(Debug)]
pub struct Receiver<W>(pub(crate) Either<dynamic::Receiver, W>);

impl<W: HpkeContextR> HpkeContextR for Receiver<W> {
    type Error = Error;

    fn open(&mut self, aad: Option<&[u8]>, ciphertext: &[u8]) -> Result<Zeroizing<Vec<u8>>, Error> {
        match &mut self.0 {
            Either::Ours(receiver) => {
                Ok(receiver.open(aad.unwrap_or_default(), ciphertext)?.into())
            }
            Either::Wrapped(receiver) => receiver.open(aad, ciphertext).map_err(Error::wrapped),
        }
    }

    fn export(&self, context: &[u8], len: usize) -> Result<Zeroizing<Vec<u8>>, Error> {
        match &self.0 {
            Either::Ours(receiver) => {
                Ok(exported(len, |out| receiver.export(context, out))?.into())
            }
            Either::Wrapped(receiver) => receiver.export(context, len).map_err(Error::wrapped),
        }
    }
}
