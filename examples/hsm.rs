//! Opens messages to a P-256 key that cannot leave its PKCS#11 token, directly and from async code.
//!
//! `hsm MODULE TOKEN_LABEL`, with the user's PIN in `PKCS11_PIN`. The key lasts for this session only.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::{env, thread};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cryptoki::context::{CInitializeArgs, CInitializeFlags, Pkcs11};
use cryptoki::mechanism::Mechanism;
use cryptoki::mechanism::elliptic_curve::{EcKdf, Ecdh1DeriveParams};
use cryptoki::object::{Attribute, AttributeType, KeyType, ObjectClass, ObjectHandle};
use cryptoki::session::{Session, UserType};
use cryptoki::types::AuthPin;
use futures::channel::oneshot;
use futures::executor::block_on;
use hpke_kit::SecretBytes;
use hpke_kit::dynamic::{PublicKey, Suite};
use recipes::device;
use zeroize::Zeroizing;

/// The curve's object identifier, 1.2.840.10045.3.1.7, in DER.
const P256: &[u8] = b"\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07";

fn main() -> Result<()> {
    let flags = xflags::parse_or_exit! {
        /// The PKCS#11 library.
        required module: PathBuf
        /// The token's label. Its user's PIN is read from PKCS11_PIN.
        required label: String
    };
    let suite = Suite::from_ids(0x0010, 0x0001, 0x0001)?;
    let key = Arc::new(TokenKey::generate(
        log_in(&flags.module, &flags.label)?,
        suite,
    )?);
    let hpke = suite.with_info(b"orders v1")?;

    let (enc, ciphertext) = hpke.seal(&key.public, b"aad", b"hello")?;
    let mut receiver = device::receiver(&hpke, &key.public, &enc, |point| key.dh(&point))?;
    assert_eq!(receiver.open(b"aad", &ciphertext)?, b"hello");
    println!("opened a message with the token's key");

    let (enc, ciphertext) = hpke.seal(&key.public, b"aad", b"later")?;
    let pending = device::receiver_async(&hpke, &key.public, &enc, |point| key.dh_async(point));
    assert_eq!(block_on(pending)?.open(b"aad", &ciphertext)?, b"later");
    println!("opened another from an async function");

    let mut off_curve = enc.to_vec();
    off_curve[64] ^= 1;
    assert!(device::receiver(&hpke, &key.public, &off_curve, |point| key.dh(&point)).is_err());
    assert_eq!(key.uses.load(Relaxed), 2);
    println!("refused an off-curve enc without asking the token");
    Ok(())
}

fn log_in(module: &Path, label: &str) -> Result<Session> {
    let pin = AuthPin::new(
        env::var("PKCS11_PIN")
            .context("PKCS11_PIN is not set")?
            .into(),
    );
    let library =
        Pkcs11::new(module).with_context(|| format!("cannot load {}", module.display()))?;
    library.initialize(CInitializeArgs::new(CInitializeFlags::OS_LOCKING_OK))?;
    for slot in library.get_slots_with_initialized_token()? {
        if library.get_token_info(slot)?.label() == label {
            let session = library.open_rw_session(slot)?;
            session.login(UserType::User, Some(&pin))?;
            return Ok(session);
        }
    }
    bail!("no token has the label `{label}`")
}

struct TokenKey {
    session: Mutex<Session>,
    private: ObjectHandle,
    public: PublicKey,
    uses: AtomicUsize,
}

impl TokenKey {
    fn generate(session: Session, suite: Suite) -> Result<Self> {
        let (public, private) = session.generate_key_pair(
            &Mechanism::EccKeyPairGen,
            &[Attribute::Token(false), Attribute::EcParams(P256.to_vec())],
            &[
                Attribute::Token(false),
                Attribute::Sensitive(true),
                Attribute::Extractable(false),
                Attribute::Derive(true),
            ],
        )?;
        let revealed = session.get_attributes(private, &[AttributeType::Value])?;
        ensure!(revealed.is_empty(), "the token revealed its private key");

        let attributes = session.get_attributes(public, &[AttributeType::EcPoint])?;
        let [Attribute::EcPoint(point)] = &attributes[..] else {
            bail!("the token gave no public key");
        };
        // PKCS#11 wraps the point in a DER octet string, though some tokens leave it bare.
        let public =
            suite.public_key(&point[point.len().saturating_sub(suite.public_key_len())..])?;
        Ok(Self {
            session: Mutex::new(session),
            private,
            public,
            uses: AtomicUsize::new(0),
        })
    }

    fn dh(&self, point: &PublicKey) -> Result<SecretBytes> {
        self.uses.fetch_add(1, Relaxed);
        let session = self
            .session
            .lock()
            .map_err(|_| anyhow!("the session is poisoned"))?;
        let derived = session.derive_key(
            &Mechanism::Ecdh1Derive(Ecdh1DeriveParams::new(EcKdf::null(), point.as_ref())),
            self.private,
            &[
                Attribute::Class(ObjectClass::SECRET_KEY),
                Attribute::KeyType(KeyType::GENERIC_SECRET),
                Attribute::ValueLen(32.into()),
                Attribute::Token(false),
                Attribute::Sensitive(false),
                Attribute::Extractable(true),
            ],
        )?;
        let attributes = session.get_attributes(derived, &[AttributeType::Value]);
        session.destroy_object(derived)?;
        match attributes?.pop() {
            Some(Attribute::Value(dh)) => Ok(Zeroizing::new(dh).as_slice().into()),
            _ => bail!("the token withheld the DH result"),
        }
    }

    /// PKCS#11 blocks, so the call leaves the executor. With tokio this is `spawn_blocking`.
    async fn dh_async(self: &Arc<Self>, point: PublicKey) -> Result<SecretBytes> {
        let (key, (reply, answer)) = (Arc::clone(self), oneshot::channel());
        thread::spawn(move || reply.send(key.dh(&point)));
        answer.await?
    }
}
