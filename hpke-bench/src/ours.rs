//! hpke-kit's own calls for each task, generic over the suite and so over the provider.
//!
//! They come in groups, so that a study compiles for each suite only what it times.

use std::io::{Read, Write};

use anyhow::Result;
use hpke_kit::aead::SealingAead;
use hpke_kit::kem::AuthKem;
use hpke_kit::stream::{Reader, Writer};
use hpke_kit::{AnySuite, CipherSuite, Psk, PublicKey};

use crate::contender::{Contender, call};
use crate::fixture::{AAD, CHUNK, EXPORT_CONTEXT, EXPORT_LENGTH, Fixture, INFO, PSK, PSK_ID, TAG};
use crate::task::{Buffer, Framing, Halves, Handover, Ids, Mode, Op};
use crate::workload::Call;

impl Contender {
    /// Adds the suite `S`: keys, set-up in Base and PSK mode, single shots, records, export and streams.
    ///
    /// The studies time each KEM with AES-128-GCM and HKDF-SHA256 (P-384, P-521 and X448 with
    /// their own hash), and each AEAD with X25519.
    pub fn suite<S: CipherSuite>(self) -> Self {
        self.single_shots::<S>()
            .add::<S>(sealing_context::<S>)
            .add::<S>(opening_context::<S>)
    }

    /// Adds only the keys, set-up and single shots of `S`.
    pub fn single_shots<S: CipherSuite>(self) -> Self {
        self.add::<S>(sending::<S>).add::<S>(receiving::<S>)
    }

    /// Adds the sender's half of `S`, for a provider that holds no private keys.
    pub fn sender<S: AnySuite<Aead: SealingAead>>(self) -> Self {
        self.add::<S>(sending::<S>).add::<S>(sealing_context::<S>)
    }

    /// Adds set-up in the Auth modes of `S`.
    pub fn auth_modes<S: CipherSuite<Kem: AuthKem>>(self) -> Self {
        self.add::<S>(authenticating::<S>)
    }

    pub(crate) fn batches<S: CipherSuite>(self) -> Self {
        self.add::<S>(batching::<S>)
    }

    pub(crate) fn imports<S: CipherSuite>(self) -> Self {
        self.add::<S>(importing::<S>)
    }

    pub(crate) fn prepared<S: CipherSuite>(self) -> Self {
        self.add::<S>(|fixture| match fixture.task.op {
            Op::SealPrepared => sealing::<S>(S::public_key(&fixture.recipient.public)?.prepared()),
            _ => Ok(None),
        })
    }

    pub(crate) fn receivers<S: CipherSuite>(self) -> Self {
        self.add::<S>(receiving_many::<S>)
    }

    /// Adds every runtime suite of the default provider.
    pub(crate) fn dynamic_by_ids(self) -> Self {
        self.with(None, |fixture| {
            let Ids { kem, kdf, aead } = fixture.task.ids;
            dynamic(hpke_kit::dynamic::Suite::from_ids(kem, kdf, aead)?, fixture)
        })
    }

    /// Adds `S` as a runtime suite.
    pub(crate) fn dynamic<S: CipherSuite>(self) -> Self {
        self.add::<S>(|fixture| dynamic(hpke_kit::dynamic::Suite::of::<S>(), fixture))
    }

    fn add<S: AnySuite>(self, adapter: crate::contender::Adapter) -> Self {
        self.with(Some(ids::<S>()), adapter)
            .crediting(ids::<S>(), S::libraries().to_string())
    }
}

pub(crate) fn ids<S: AnySuite>() -> Ids {
    Ids {
        kem: S::KEM_ID,
        kdf: S::KDF_ID,
        aead: S::AEAD_ID,
    }
}

#[inline]
fn set_up<S: AnySuite>(mode: Mode) -> Result<hpke_kit::Hpke<'static, S>, hpke_kit::Error> {
    if mode.has_psk() {
        S::with_info(info())?.with_psk(Psk::new(PSK, PSK_ID)?)
    } else {
        S::with_info(info())
    }
}

/// Hidden from the optimizer, which could otherwise do part of its hashing at compile time.
#[inline]
fn info() -> &'static [u8] {
    std::hint::black_box(INFO)
}

fn sending<S: AnySuite<Aead: SealingAead>>(fixture: &Fixture) -> Result<Option<Call>> {
    let public = S::public_key(&fixture.recipient.public)?;
    match fixture.task.op {
        Op::Encap => call(move |_, out| {
            let (enc, shared_secret) = S::encap(&public)?;
            out.put(enc);
            out.put(shared_secret);
            Ok(())
        }),
        Op::Sender(mode) if !mode.has_auth() => call(move |message, out| {
            let (enc, mut sender) = set_up::<S>(mode)?.sender(&public)?;
            out.put(enc);
            out.prove(&mut sender, |sender| Ok(sender.seal(AAD, message)?))
        }),
        Op::Seal => sealing::<S>(public),
        _ => Ok(None),
    }
}

fn sealing<S: AnySuite<Aead: SealingAead>>(
    public: PublicKey<S::Kem, S::Provider>,
) -> Result<Option<Call>> {
    call(move |message, out| {
        let (enc, sealed) = S::with_info(info())?.seal(&public, AAD, message)?;
        out.put(enc);
        out.put(sealed);
        Ok(())
    })
}

fn importing<S: CipherSuite>(fixture: &Fixture) -> Result<Option<Call>> {
    let (keys, enc) = (fixture.recipient.clone(), fixture.enc.clone());
    match fixture.task.op {
        Op::SealFromBytes => call(move |message, out| {
            let (enc, sealed) =
                S::with_info(info())?.seal(&S::public_key(&keys.public)?, AAD, message)?;
            out.put(enc);
            out.put(sealed);
            Ok(())
        }),
        Op::OpenFromBytes(halves) => call(move |sealed, out| {
            let key = match halves {
                Halves::Private => S::private_key(&keys.private),
                Halves::Both => S::key_pair(&keys.private, &keys.public),
            }?;
            out.put(S::with_info(info())?.open(&key, &enc, AAD, sealed)?);
            Ok(())
        }),
        _ => Ok(None),
    }
}

fn receiving<S: CipherSuite>(fixture: &Fixture) -> Result<Option<Call>> {
    let (key, enc) = (
        S::private_key(&fixture.recipient.private)?,
        fixture.enc.clone(),
    );
    match fixture.task.op {
        op @ (Op::Generate | Op::Derive) => call(move |seed, out| {
            let mut key = if op == Op::Derive {
                S::derive_key(seed)?
            } else {
                S::generate_key()?
            };
            out.prove(&mut key, |key| {
                Ok([key.to_bytes().as_ref(), key.public_key().as_ref()].concat())
            })
        }),
        Op::Import => call(move |private, out| {
            out.prove(&mut S::private_key(private)?, |key| {
                Ok([key.to_bytes().as_ref(), key.public_key().as_ref()].concat())
            })
        }),
        Op::Decap => call(move |_, out| Ok(S::decap(&key, &enc).map(|secret| out.put(secret))?)),
        Op::Receiver(mode) if !mode.has_auth() => call(move |sealed, out| {
            let mut receiver = set_up::<S>(mode)?.receiver(&key, &enc)?;
            out.prove(&mut receiver, |receiver| Ok(receiver.open(AAD, sealed)?))
        }),
        Op::Open => call(move |sealed, out| {
            out.put(S::with_info(info())?.open(&key, &enc, AAD, sealed)?);
            Ok(())
        }),
        Op::RoundTrip => call(move |message, out| {
            let (enc, sealed) = S::with_info(info())?.seal(key.public_key(), AAD, message)?;
            out.put(S::with_info(info())?.open(&key, enc.as_ref(), AAD, &sealed)?);
            Ok(())
        }),
        _ => Ok(None),
    }
}

fn authenticating<S: CipherSuite<Kem: AuthKem>>(fixture: &Fixture) -> Result<Option<Call>> {
    let (key, enc) = (
        S::private_key(&fixture.recipient.private)?,
        fixture.enc.clone(),
    );
    let sender = S::private_key(&fixture.sender.private)?;
    match fixture.task.op {
        Op::Sender(mode) if mode.has_auth() => call(move |message, out| {
            let (enc, mut context) = set_up::<S>(mode)?.auth_sender(key.public_key(), &sender)?;
            out.put(enc);
            out.prove(&mut context, |context| Ok(context.seal(AAD, message)?))
        }),
        Op::Receiver(mode) if mode.has_auth() => call(move |sealed, out| {
            let mut context = set_up::<S>(mode)?.auth_receiver(&key, &enc, sender.public_key())?;
            out.prove(&mut context, |context| Ok(context.open(AAD, sealed)?))
        }),
        _ => Ok(None),
    }
}

fn sealing_context<S: AnySuite<Aead: SealingAead>>(fixture: &Fixture) -> Result<Option<Call>> {
    let (enc, mut sender) =
        S::with_info(INFO)?.sender(&S::public_key(&fixture.recipient.public)?)?;
    let mut buffer = vec![0; fixture.task.length + TAG];
    match fixture.task.op {
        Op::SealRecord(Buffer::Allocated) => call(move |message, out| {
            out.put(&enc);
            out.put(sender.seal(AAD, message)?);
            Ok(())
        }),
        Op::SealRecord(Buffer::Callers) => call(move |message, out| {
            let length = sender.seal_into(AAD, message, &mut buffer)?;
            out.put(&enc);
            out.put(&buffer[..length]);
            Ok(())
        }),
        Op::SealRecord(Buffer::InPlace) => call(move |message, out| {
            let tag = sender.seal_in_place(AAD, message)?;
            out.put(&enc);
            out.put(message);
            out.put(tag);
            Ok(())
        }),
        Op::Write(Framing::Stream) => call(move |message, out| {
            out.put(&enc);
            let mut writer = Writer::new(&mut sender, out);
            writer.write_all(message)?;
            writer.finish()?;
            Ok(())
        }),
        Op::Write(_) => call(move |message, out| {
            out.put(&enc);
            for chunk in message.chunks(CHUNK) {
                let length = sender.seal_into(&[], chunk, &mut buffer)?;
                out.put(&buffer[..length]);
            }
            Ok(())
        }),
        _ => Ok(None),
    }
}

fn opening_context<S: CipherSuite>(fixture: &Fixture) -> Result<Option<Call>> {
    let (hpke, shared_secret) = (S::with_info(INFO)?, fixture.shared_secret()?);
    let mut receiver = hpke.receiver_from_secret(&shared_secret)?;
    let mut buffer = vec![0; fixture.task.length];
    match fixture.task.op {
        Op::OpenRecord(Buffer::Allocated) => {
            call(move |sealed, out| Ok(receiver.open(AAD, sealed).map(|plain| out.put(plain))?))
        }
        Op::OpenRecord(Buffer::Callers) => call(move |sealed, out| {
            let length = receiver.open_into(AAD, sealed, &mut buffer)?;
            out.put(&buffer[..length]);
            Ok(())
        }),
        Op::OpenRecord(Buffer::InPlace) => call(move |sealed, out| {
            let (body, tag) = sealed.split_at_mut(sealed.len() - TAG);
            receiver.open_in_place(AAD, body, tag)?;
            out.put(body);
            Ok(())
        }),
        Op::Export => call(move |secret, out| {
            Ok(receiver
                .export(EXPORT_CONTEXT, secret)
                .map(|()| out.put(secret))?)
        }),
        // The same chunks are read every time, so each call starts a new receiver.
        Op::Read(framing @ (Framing::Stream | Framing::LentStream)) => call(move |chunks, out| {
            let mut reader = Reader::new(hpke.receiver_from_secret(&shared_secret)?, &*chunks);
            if framing == Framing::LentStream {
                reader = reader.zero_copy();
            }
            while let length @ 1.. = reader.read(&mut buffer[..CHUNK])? {
                out.put(&buffer[..length]);
            }
            Ok(())
        }),
        Op::Read(framing) => {
            let mut copy = vec![0; CHUNK + TAG];
            call(move |chunks, out| {
                let mut receiver = hpke.receiver_from_secret(&shared_secret)?;
                for mut record in chunks.chunks(CHUNK + TAG) {
                    if framing == Framing::CopiedRecords {
                        let length = record.read(&mut copy)?;
                        record = &copy[..length];
                    }
                    let length = receiver.open_into(&[], record, &mut buffer)?;
                    out.put(&buffer[..length]);
                }
                Ok(())
            })
        }
        _ => Ok(None),
    }
}

fn batching<S: CipherSuite>(fixture: &Fixture) -> Result<Option<Call>> {
    match fixture.task.op {
        Op::SealMany(many) => {
            let keys = fixture
                .recipients(many.count)?
                .into_iter()
                .map(|bytes| S::public_key(&bytes));
            let (keys, cores) = (keys.collect::<Result<Vec<_>, _>>()?, Cores::new(many.how)?);
            call(move |message, out| {
                let hpke = S::with_info(info())?;
                let items =
                    (0..many.count).map(|index| (&keys[index % keys.len()], AAD, &*message));
                let results = match many.how {
                    Handover::OneByOne => items
                        .map(|(key, aad, message)| hpke.seal(key, aad, message))
                        .collect(),
                    _ => cores.run(|| hpke.seal_batch(items)),
                };
                for result in results {
                    let (enc, sealed) = result?;
                    out.put(enc);
                    out.put(sealed);
                }
                Ok(())
            })
        }
        Op::OpenMany(many) => {
            let key = S::private_key(&fixture.recipient.private)?;
            let (deliveries, cores) = (fixture.deliveries(many.count)?, Cores::new(many.how)?);
            call(move |_, out| {
                let hpke = S::with_info(info())?;
                let items = (0..many.count).map(|index| &deliveries[index % deliveries.len()]);
                let items = items.map(|(enc, sealed)| (enc, AAD, sealed));
                let results = match many.how {
                    Handover::OneByOne => items
                        .map(|(enc, aad, sealed)| hpke.open(&key, enc, aad, sealed))
                        .collect(),
                    _ => cores.run(|| hpke.open_batch(&key, items)),
                };
                results
                    .into_iter()
                    .try_for_each(|plain| Ok(plain.map(|plain| out.put(plain))?))
            })
        }
        _ => Ok(None),
    }
}

fn receiving_many<S: CipherSuite>(fixture: &Fixture) -> Result<Option<Call>> {
    let Op::ReceiveMany(count) = fixture.task.op else {
        return Ok(None);
    };
    let key = S::private_key(&fixture.recipient.private)?;
    let (deliveries, cores) = (fixture.deliveries(count)?, Cores::new(Handover::Batch)?);
    call(move |_, out| {
        let hpke = S::with_info(info())?;
        let items = (0..count).map(|index| &deliveries[index % deliveries.len()]);
        let encs = items.clone().map(|(enc, _)| enc);
        let mut secret = [0; EXPORT_LENGTH];
        for (receiver, (_, sealed)) in cores
            .run(|| hpke.receiver_batch(&key, encs))
            .into_iter()
            .zip(items)
        {
            let mut receiver = receiver?;
            out.put(receiver.open(AAD, sealed)?);
            receiver.export(EXPORT_CONTEXT, &mut secret)?;
            out.put(secret);
        }
        Ok(())
    })
}

/// The threads that a batch may use.
struct Cores(#[cfg(feature = "batches")] Option<rayon::ThreadPool>);

#[cfg(feature = "batches")]
impl Cores {
    fn new(how: Handover) -> Result<Self> {
        // With one thread in the global pool, a batch stays on the caller's. Only the first call takes effect.
        _ = rayon::ThreadPoolBuilder::new()
            .num_threads(1)
            .build_global();
        anyhow::ensure!(
            rayon::current_num_threads() == 1,
            "rayon's global pool was started elsewhere"
        );
        let two = || rayon::ThreadPoolBuilder::new().num_threads(2).build();
        Ok(Self(
            (how == Handover::BatchOnTwoCores).then(two).transpose()?,
        ))
    }

    fn run<T: Send>(&self, batch: impl FnOnce() -> T + Send) -> T {
        match &self.0 {
            Some(pool) => pool.install(batch),
            None => batch(),
        }
    }
}

#[cfg(not(feature = "batches"))]
impl Cores {
    fn new(_: Handover) -> Result<Self> {
        Ok(Self())
    }

    fn run<T>(&self, batch: impl FnOnce() -> T) -> T {
        batch()
    }
}

fn dynamic(suite: hpke_kit::dynamic::Suite, fixture: &Fixture) -> Result<Option<Call>> {
    let (key, enc) = (
        suite.private_key(&fixture.recipient.private)?,
        fixture.enc.clone(),
    );
    let public = suite.public_key(&fixture.recipient.public)?;
    match fixture.task.op {
        op @ (Op::Generate | Op::Import) => call(move |private, out| {
            let mut key = match op {
                Op::Import => suite.private_key(private),
                _ => suite.generate_key(),
            }?;
            out.prove(&mut key, |key| {
                Ok([key.to_bytes().as_ref(), key.public_key().as_ref()].concat())
            })
        }),
        Op::Seal => call(move |message, out| {
            let (enc, sealed) = suite.with_info(info())?.seal(&public, AAD, message)?;
            out.put(enc);
            out.put(sealed);
            Ok(())
        }),
        Op::Open => call(move |sealed, out| {
            out.put(suite.with_info(info())?.open(&key, &enc, AAD, sealed)?);
            Ok(())
        }),
        Op::SealRecord(Buffer::Callers) => {
            let (enc, mut sender) = suite.with_info(INFO)?.sender(&public)?;
            let mut buffer = vec![0; fixture.task.length + TAG];
            call(move |message, out| {
                let length = sender.seal_into(AAD, message, &mut buffer)?;
                out.put(&enc);
                out.put(&buffer[..length]);
                Ok(())
            })
        }
        Op::Export => {
            let receiver = suite.with_info(INFO)?.receiver(&key, &enc)?;
            call(move |secret, out| {
                Ok(receiver
                    .export(EXPORT_CONTEXT, secret)
                    .map(|()| out.put(secret))?)
            })
        }
        _ => Ok(None),
    }
}
