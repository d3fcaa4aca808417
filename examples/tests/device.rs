//! Keys in a device, with the `p256` crate standing in for a key service.

use std::thread;

use anyhow::{Result, anyhow, bail};
use futures::channel::oneshot;
use futures::executor::block_on;
use hpke_kit::dynamic::{Hpke, PublicKey, Suite};
use hpke_kit::{Error, Psk, SecretBytes};
use p256::elliptic_curve::sec1::ToSec1Point;
use recipes::device::{receiver, receiver_async};

fn service_key() -> p256::SecretKey {
    p256::SecretKey::from_slice(&[7; 32]).expect("a scalar in range")
}

fn service(point: PublicKey) -> Result<SecretBytes> {
    let point =
        p256::PublicKey::from_sec1_bytes(point.as_ref()).map_err(|error| anyhow!("{error}"))?;
    let dh = service_key().diffie_hellman(&point);
    Ok(dh.raw_secret_bytes().as_slice().into())
}

async fn remote_service(point: PublicKey) -> Result<SecretBytes> {
    let (reply, answer) = oneshot::channel();
    thread::spawn(move || reply.send(service(point)));
    answer.await?
}

fn setup() -> Result<(Hpke, PublicKey)> {
    let suite = Suite::from_ids(0x0010, 1, 1)?;
    let public = suite.public_key(service_key().public_key().to_sec1_point(false).as_bytes())?;
    Ok((suite.with_info(b"orders v1")?, public))
}

#[test]
fn opens_and_exports_in_the_base_and_psk_modes() -> Result<()> {
    let (base, public) = setup()?;
    for hpke in [base.with_psk(Psk::new(&[9; 32], b"id")?)?, base] {
        let (enc, mut sender) = hpke.sender(&public)?;
        let mut receiver = receiver(&hpke, &public, &enc, service)?;
        assert_eq!(
            receiver.open(b"aad", &sender.seal(b"aad", b"hello")?)?,
            b"hello"
        );
        let (mut sent, mut received) = ([0; 32], [1; 32]);
        sender.export(b"context", &mut sent)?;
        receiver.export(b"context", &mut received)?;
        assert_eq!(sent, received);
    }
    Ok(())
}

#[test]
fn the_future_can_move_between_threads() -> Result<()> {
    let (hpke, public) = setup()?;
    let (enc, ciphertext) = hpke.seal(&public, b"", b"hello")?;
    let pending = receiver_async(&hpke, &public, &enc, remote_service);
    let done = thread::scope(|scope| scope.spawn(|| block_on(pending)).join());
    assert_eq!(done.expect("no panic")?.open(b"", &ciphertext)?, b"hello");
    Ok(())
}

#[test]
fn a_bad_enc_never_reaches_the_device() -> Result<()> {
    let (hpke, public) = setup()?;
    let (enc, _) = hpke.sender(&public)?;
    let parity = enc[64] & 1;
    let off_curve = [&enc[..64], &[enc[64] ^ 1]].concat();
    let compressed = [&[2 + parity], &enc[1..33]].concat();
    let hybrid = [&[6 + parity], &enc[1..]].concat();
    let origin = [&[4], &[0; 64][..]].concat();
    for enc in [off_curve, compressed, hybrid, origin, vec![0], vec![]] {
        let direct = receiver(&hpke, &public, &enc, |_| panic!("the device was asked"));
        let later = receiver_async(&hpke, &public, &enc, |_| async {
            panic!("the device was asked")
        });
        for refusal in [direct.unwrap_err(), block_on(later).unwrap_err()] {
            assert!(matches!(
                refusal.downcast_ref(),
                Some(Error::InvalidPublicKey | Error::Length { .. })
            ));
        }
    }
    Ok(())
}

#[test]
fn a_faulty_device_gives_an_error() -> Result<()> {
    let (hpke, public) = setup()?;
    let (enc, ciphertext) = hpke.seal(&public, b"", b"hello")?;
    let answering = |dh: &[u8]| receiver(&hpke, &public, &enc, |_| Ok(dh.into()));

    let offline = receiver(&hpke, &public, &enc, |_| bail!("offline"));
    assert_eq!(offline.unwrap_err().to_string(), "offline");
    let short = answering(&[1; 31]).unwrap_err();
    assert!(matches!(
        short.downcast_ref(),
        Some(Error::Length { actual: 31, .. })
    ));
    assert_eq!(
        answering(&[1; 32])?.open(b"", &ciphertext),
        Err(Error::Open)
    );
    Ok(())
}
