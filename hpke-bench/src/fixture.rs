//! A task's keys and inputs, and the check of its output.
//!
//! The default provider, through `dynamic`, plays the other party. So every provider and peer is
//! shown to speak the same protocol before it is timed.

use std::cell::RefCell;
use std::collections::btree_map::{BTreeMap, Entry};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use hpke_bench_peers::Keys;
use hpke_kit::{Psk, dynamic};

use crate::task::{Framing, Mode, Op, Task};
use crate::workload::{Feed, Work, Workload, pattern, same};

pub(crate) const INFO: &[u8] = b"hpke-kit benchmarks";
pub(crate) const AAD: &[u8] = b"record header";
pub(crate) const EXPORT_CONTEXT: &[u8] = b"exported key";
pub(crate) const EXPORT_LENGTH: usize = 32;
pub(crate) const PSK: &[u8] = &[0xC0; 32];
pub(crate) const PSK_ID: &[u8] = b"psk 1";
pub(crate) const TAG: usize = 16;
/// The length of a stream's chunks, and of the bare records that it is compared with.
pub(crate) const CHUNK: usize = 16 << 10;
/// A longer batch goes through its keys or messages again.
const MAX_PARTIES: usize = 64;
/// Long enough for every KEM.
const SEED: [u8; 66] = [0x5E; 66];

pub(crate) struct Fixture {
    pub(crate) task: Task,
    pub(crate) recipient: Keys,
    /// The sender's static key, for the Auth modes.
    pub(crate) sender: Keys,
    /// Made for `recipient` in the task's mode.
    pub(crate) enc: Vec<u8>,
    pub(crate) message: Vec<u8>,
    suite: dynamic::Suite,
    hpke: dynamic::Hpke,
    /// The context that goes with `enc`.
    context: dynamic::Sender,
    /// Kept, so that the check sees the same ones as the call.
    deliveries: RefCell<Vec<(Vec<u8>, Vec<u8>)>>,
}

impl Fixture {
    pub(crate) fn new(task: Task) -> Result<Self> {
        let suite = dynamic::Suite::from_ids(task.ids.kem, task.ids.kdf, task.ids.aead)?;
        let (recipient, sender) = (party(suite, 0)?, party(suite, MAX_PARTIES)?);
        let mut hpke = suite.with_info(INFO)?;
        if mode(task).has_psk() {
            hpke = hpke.with_psk(Psk::new(PSK, PSK_ID)?)?;
        }
        let (enc, context) = if mode(task).has_auth() {
            hpke.auth_sender(recipient.public_key(), &sender)?
        } else {
            hpke.sender(recipient.public_key())?
        };
        Ok(Self {
            task,
            recipient: bytes(&recipient),
            sender: bytes(&sender),
            enc: enc.as_ref().to_vec(),
            message: pattern(task.length),
            suite,
            hpke,
            context,
            deliveries: RefCell::default(),
        })
    }

    pub(crate) fn mode(&self) -> Mode {
        mode(self.task)
    }

    /// The secret in `enc`.
    pub(crate) fn shared_secret(&self) -> Result<Vec<u8>> {
        self.decap(&self.enc)
    }

    /// The public keys of a batch's recipients.
    pub(crate) fn recipients(&self, count: usize) -> Result<Vec<Vec<u8>>> {
        let keys =
            (0..count.min(MAX_PARTIES)).map(|index| Ok(bytes(&*party(self.suite, index)?).public));
        keys.collect()
    }

    /// `enc` and the ciphertext from each of a batch's senders.
    pub(crate) fn deliveries(&self, count: usize) -> Result<Vec<(Vec<u8>, Vec<u8>)>> {
        let key = self.suite.public_key(&self.recipient.public)?;
        let mut made = self.deliveries.borrow_mut();
        while made.len() < count.min(MAX_PARTIES) {
            let (enc, sealed) = self.hpke.seal(&key, AAD, &self.message)?;
            made.push((enc.as_ref().to_vec(), sealed));
        }
        Ok(made.clone())
    }

    /// Gives `work` its input, and makes a workload of it if its output is right.
    pub(crate) fn check(mut self, work: Work) -> Result<Workload> {
        let input = self.input()?;
        let workload = Workload::of(work, input, &|output| self.judge(output))?;
        Ok(match self.task.op {
            Op::SealMany(many) | Op::OpenMany(many) => workload.handling(many.count),
            Op::ReceiveMany(count) => workload.handling(count),
            Op::OpenRecord(_) => workload.fed_by(self.further_records()),
            _ => workload,
        })
    }

    fn input(&mut self) -> Result<Vec<u8>> {
        Ok(match self.task.op {
            Op::Derive => self.seed().to_vec(),
            Op::Import => self.recipient.private.clone(),
            Op::Receiver(_) | Op::Open | Op::OpenFromBytes(_) | Op::OpenRecord(_) => {
                self.context.seal(AAD, &self.message)?
            }
            Op::Read(Framing::Stream | Framing::LentStream) => {
                let mut writer = hpke_kit::stream::Writer::new(&mut self.context, Vec::new());
                std::io::Write::write_all(&mut writer, &self.message)?;
                writer.finish()?
            }
            Op::Read(_) => {
                let records = self
                    .message
                    .chunks(CHUNK)
                    .map(|chunk| self.context.seal(&[], chunk));
                records.collect::<Result<Vec<_>, _>>()?.concat()
            }
            _ => self.message.clone(),
        })
    }

    /// As long as the key, since some peers take no other.
    fn seed(&self) -> &'static [u8] {
        &SEED[..self.recipient.private.len()]
    }

    fn further_records(mut self) -> Feed {
        Box::new(move |inputs| {
            let start = inputs.len();
            inputs.resize(start + self.message.len() + TAG, 0);
            self.context
                .seal_into(AAD, &self.message, &mut inputs[start..])?;
            Ok(())
        })
    }

    fn judge(&self, output: &[u8]) -> Result<()> {
        let split =
            |bytes, at| <[u8]>::split_at_checked(bytes, at).context("the output is too short");
        let sent = || split(output, self.enc.len());
        match self.task.op {
            Op::Generate | Op::Derive => {
                let (private, public) = split(output, self.recipient.private.len())?;
                same(
                    public,
                    self.suite.private_key(private)?.public_key().as_ref(),
                )?;
                // The post-quantum drafts disagree on derivation, and the peers follow different ones.
                if self.task.op == Op::Derive && self.task.ids.kem < 0x0040 {
                    same(
                        public,
                        self.suite.derive_key(self.seed())?.public_key().as_ref(),
                    )?;
                }
                Ok(())
            }
            Op::Import => same(
                output,
                &[&self.recipient.private[..], &self.recipient.public].concat(),
            ),
            Op::Encap => same(sent()?.1, &self.decap(sent()?.0)?),
            Op::Decap => same(output, &self.shared_secret()?),
            Op::Sender(_) | Op::Seal | Op::SealPrepared | Op::SealFromBytes | Op::SealRecord(_) => {
                same(
                    &self.receiver(0, sent()?.0)?.open(AAD, sent()?.1)?,
                    &self.message,
                )
            }
            Op::Receiver(_)
            | Op::Open
            | Op::OpenFromBytes(_)
            | Op::RoundTrip
            | Op::OpenRecord(_)
            | Op::Read(_) => same(output, &self.message),
            Op::Export => {
                let mut expected = vec![0; self.task.length];
                self.context.export(EXPORT_CONTEXT, &mut expected)?;
                same(output, &expected)
            }
            Op::SealMany(many) => {
                let each = self.enc.len() + self.message.len() + TAG;
                ensure!(
                    output.len() == many.count * each,
                    "the batch has the wrong length"
                );
                // Opening thousands would take longer than timing them. 67 visits every lane and key.
                let items = output.chunks(each).enumerate();
                items
                    .filter(|(index, _)| *index < MAX_PARTIES || index % 67 == 0)
                    .try_for_each(|(index, item)| {
                        let (enc, sealed) = item.split_at(self.enc.len());
                        same(
                            &self.receiver(index % MAX_PARTIES, enc)?.open(AAD, sealed)?,
                            &self.message,
                        )
                    })
            }
            Op::OpenMany(many) => same(output, &self.message.repeat(many.count)),
            Op::ReceiveMany(count) => {
                let (mut expected, mut secret) = (Vec::new(), [0; EXPORT_LENGTH]);
                for (enc, _) in self.deliveries(count)?.iter().cycle().take(count) {
                    self.receiver(0, enc)?.export(EXPORT_CONTEXT, &mut secret)?;
                    expected.extend([&self.message[..], &secret].concat());
                }
                same(output, &expected)
            }
            Op::Write(framing) => {
                let (enc, chunks) = sent()?;
                let (mut receiver, mut plain) = (self.receiver(0, enc)?, Vec::new());
                if framing == Framing::Stream {
                    std::io::copy(
                        &mut hpke_kit::stream::Reader::new(receiver, chunks),
                        &mut plain,
                    )?;
                } else {
                    for record in chunks.chunks(CHUNK + TAG) {
                        plain.extend(receiver.open(&[], record)?);
                    }
                }
                same(&plain, &self.message)
            }
        }
    }

    pub(crate) fn decap(&self, enc: &[u8]) -> Result<Vec<u8>> {
        Ok(self
            .suite
            .decap(&*party(self.suite, 0)?, enc)?
            .as_ref()
            .to_vec())
    }

    fn receiver(&self, recipient: usize, enc: &[u8]) -> Result<dynamic::Receiver> {
        let key = party(self.suite, recipient)?;
        Ok(if self.mode().has_auth() {
            self.hpke
                .auth_receiver(&key, enc, &self.suite.public_key(&self.sender.public)?)?
        } else {
            self.hpke.receiver(&key, enc)?
        })
    }
}

fn mode(task: Task) -> Mode {
    match task.op {
        Op::Sender(mode) | Op::Receiver(mode) => mode,
        _ => Mode::Base,
    }
}

/// Keys are fixed, since ML-KEM's cost varies a little with the key. Each is derived once.
fn party(suite: dynamic::Suite, index: usize) -> Result<Rc<dynamic::PrivateKey>> {
    thread_local! {
        static KEYS: RefCell<BTreeMap<(u16, usize), Rc<dynamic::PrivateKey>>> = RefCell::default();
    }
    KEYS.with_borrow_mut(|keys| {
        let key = match keys.entry((suite.kem_id(), index)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(
                suite
                    .derive_key(&[&SEED[..], &index.to_be_bytes()].concat())?
                    .into(),
            ),
        };
        Ok(key.clone())
    })
}

fn bytes(key: &dynamic::PrivateKey) -> Keys {
    Keys {
        private: key.to_bytes().as_ref().to_vec(),
        public: key.public_key().as_ref().to_vec(),
    }
}

#[cfg(test)]
mod tests {
    use hpke_kit::{Suite, aead::Aes128Gcm, kdf::HkdfSha256, kem};

    use super::*;
    use crate::contender::Contender;
    use crate::task::{AES_128, Buffer, Halves, Handover, Many, X25519};
    use crate::workload::{Output, boxed};

    #[test]
    fn one_wrong_bit_fails_the_check() {
        type Main = Suite<kem::X25519, HkdfSha256, Aes128Gcm>;
        let ours = Contender::new("ours")
            .suite::<Main>()
            .auth_modes::<Main>()
            .batches::<Main>()
            .imports::<Main>()
            .prepared::<Main>()
            .receivers::<Main>();
        let many = Many {
            count: 3,
            how: Handover::Batch,
        };
        let keys = [
            Op::Generate,
            Op::Derive,
            Op::Import,
            Op::Encap,
            Op::Decap,
            Op::Sender(Mode::AuthPsk),
            Op::Receiver(Mode::Psk),
        ];
        let messages = [
            Op::Seal,
            Op::Open,
            Op::RoundTrip,
            Op::SealPrepared,
            Op::SealFromBytes,
            Op::OpenFromBytes(Halves::Private),
            Op::OpenFromBytes(Halves::Both),
            Op::ReceiveMany(3),
            Op::SealMany(many),
            Op::OpenMany(many),
            Op::Export,
        ];
        let records = [
            Op::SealRecord(Buffer::InPlace),
            Op::OpenRecord(Buffer::Callers),
            Op::Write(Framing::Stream),
            Op::Read(Framing::Records),
        ];
        for op in [&keys[..], &messages, &records].concat() {
            for flip in [0, 1] {
                let fixture = Fixture::new(Task::new(X25519, AES_128, op, 100)).unwrap();
                let mut call = ours.call(&fixture).unwrap().unwrap();
                let spoiled = boxed(move |input, out| {
                    let mut output = Output::of(|output| call(input, output))?;
                    *output.last_mut().unwrap() ^= flip;
                    out.put(output);
                    Ok(())
                });
                assert_eq!(
                    fixture.check(Work::Call(spoiled)).is_ok(),
                    flip == 0,
                    "{op:?}"
                );
            }
        }
    }
}
