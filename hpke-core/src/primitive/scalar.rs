//! Which byte strings are private keys on a curve.

use subtle::ConstantTimeEq;

use crate::algorithm::kem::Curve;
use crate::entropy::Generator;
use crate::error::Error;
use crate::secret::Secret;

/// A uniformly random private key. A generator that never gives one in range is broken.
pub(crate) fn random_scalar<C: Curve, G: Generator>() -> Result<Secret<C::PrivateKey>, Error> {
    first_valid_scalar::<C>(|_, candidate| G::fill(candidate)).map_err(|_| Error::Entropy)
}

/// Rejection sampling as in `DeriveKeyPair`: the first of 256 candidates that is a private key.
pub(crate) fn first_valid_scalar<C: Curve>(
    mut candidate: impl FnMut(u8, &mut [u8]) -> Result<(), Error>,
) -> Result<Secret<C::PrivateKey>, Error> {
    let mut scalar = Secret::<C::PrivateKey>::zeroed();
    for counter in 0..=u8::MAX {
        candidate(counter, scalar.as_mut())?;
        if let Some(order) = C::ORDER {
            // Drop the bits above the order's highest, which only P-521 has.
            scalar.as_mut()[0] &= u8::MAX >> order.as_ref()[0].leading_zeros();
        }
        // A refused candidate is thrown away, so this branch tells nothing about the key.
        if is_valid_scalar::<C>(scalar.array()) {
            return Ok(scalar);
        }
    }
    Err(Error::DeriveKeyPair)
}

/// Whether `0 < scalar < order`. Only the answer depends on the scalar, not the time.
pub(crate) fn is_valid_scalar<C: Curve>(scalar: &C::PrivateKey) -> bool {
    let Some(order) = C::ORDER else { return true };
    let digits = scalar.as_ref().iter().zip(order.as_ref()).rev();
    let borrow = digits.fold(0, |borrow: u16, (&scalar, &order)| {
        u16::from(scalar)
            .wrapping_sub(u16::from(order))
            .wrapping_sub(borrow)
            >> 15
    });
    (borrow.ct_eq(&1) & !is_zero(scalar.as_ref())).into()
}

pub(crate) fn is_zero(bytes: &[u8]) -> subtle::Choice {
    bytes.iter().fold(0, |bits, byte| bits | byte).ct_eq(&0)
}

#[cfg(test)]
mod tests {
    use hex_literal::hex;

    use super::*;
    use crate::algorithm::kem::{P256, P521};

    #[test]
    fn candidates_from_the_order_up_to_the_prime_are_skipped() {
        let prime_minus_one =
            hex!("ffffffff00000001000000000000000000000000fffffffffffffffffffffffe");
        let mut largest = P256::ORDER.unwrap();
        largest[31] -= 1;
        let candidates = [
            P256::ORDER.unwrap(),
            prime_minus_one,
            [0; 32],
            largest,
            [1; 32],
        ];
        let scalar = first_valid_scalar::<P256>(|counter, out| {
            out.copy_from_slice(&candidates[usize::from(counter)]);
            Ok(())
        });
        assert_eq!(*scalar.unwrap(), largest);
    }

    #[test]
    fn only_one_bit_of_p521s_first_byte_is_kept() {
        let scalar = first_valid_scalar::<P521>(|_, out| {
            out.fill(0xf3);
            Ok(())
        });
        assert_eq!(scalar.unwrap()[..2], [0x01, 0xf3]);
    }
}
