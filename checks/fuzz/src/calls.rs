//! Any set-up and sequence of calls: every provider and the `hpke` crate stay in step.

use hpke_kit::dynamic::{Enc, Hpke, Receiver, Sender, Suite};
use hpke_kit::{Error, Psk};

use crate::input::{Input, field};
use crate::peer::{self, PEERS, Setup};
use crate::providers::{self, Constant, agreed};

const CALLS: [fn(&mut Session, &mut Input); 6] = [
    Session::seal,
    Session::open,
    Session::open_at,
    Session::export,
    Session::short_buffers,
    Session::batch,
];

pub fn check(data: &[u8]) {
    let mut input = Input(data);
    let peer = input.pick(&PEERS);
    let (randomness, psk, auth) = (input.byte(), input.flag(), input.flag());
    let setup = Setup {
        recipient_ikm: input.field(),
        sender_ikm: auth.then(|| input.field()),
        info: input.field(),
        psk_and_id: psk.then(|| (input.field(), input.field())),
    };

    let suites = providers::each(peer.ids).into_iter();
    let ends: Vec<_> = suites
        .map(|suite| Ends::new(suite, &setup, randomness))
        .collect();
    let encs = ends.iter().map(|ends| ends.as_ref().map(|ends| &ends.enc));
    let Ok(enc) = agreed(encs) else { return };
    let mut session = Session {
        peer: (peer.receiver)(&setup, enc),
        ours: ends.into_iter().flatten().collect(),
        recipient_ikm: setup.recipient_ikm.to_vec(),
        sent: Vec::new(),
        opened: 0,
    };
    // A bound keeps each run short.
    for _ in 0..32 {
        if !input.0.is_empty() {
            input.pick(&CALLS)(&mut session, &mut input);
        }
        for ends in &session.ours {
            assert_eq!(ends.sender.sequence(), session.sent.len() as u64);
            assert_eq!(ends.receiver.sequence(), session.opened as u64);
        }
    }
}

/// Both ends of a context on one provider.
struct Ends {
    hpke: Hpke,
    enc: Enc,
    sender: Sender,
    receiver: Receiver,
}

impl Ends {
    fn new(suite: Suite, setup: &Setup, randomness: u8) -> Result<Self, Error> {
        let (key, rng) = (
            suite.derive_key(setup.recipient_ikm)?,
            &mut Constant(randomness),
        );
        let mut hpke = suite.with_info(setup.info)?;
        if let Some((psk, id)) = setup.psk_and_id {
            hpke = hpke.with_psk(Psk::new(psk, id)?)?;
        }
        let identity = setup.sender_ikm.map(|ikm| suite.derive_key(ikm).unwrap());
        let (enc, sender) = match &identity {
            Some(identity) => hpke.auth_sender_with_rng(key.public_key(), identity, rng)?,
            None => hpke.sender_with_rng(key.public_key(), rng)?,
        };
        let receiver = match &identity {
            Some(identity) => hpke.auth_receiver(&key, &enc, identity.public_key()),
            None => hpke.receiver(&key, &enc),
        };
        Ok(Self {
            hpke,
            enc,
            sender,
            receiver: receiver.unwrap(),
        })
    }
}

#[derive(Clone, Default)]
struct Message {
    aad: Vec<u8>,
    plaintext: Vec<u8>,
    ciphertext: Vec<u8>,
}

struct Session {
    ours: Vec<Ends>,
    peer: Box<dyn peer::Receiver>,
    recipient_ikm: Vec<u8>,
    sent: Vec<Message>,
    opened: usize,
}

impl Session {
    fn seal(&mut self, input: &mut Input) {
        let (form, aad, plaintext) = (input.byte() % 3, input.field(), input.field());
        let ciphertext = agreed(self.ours.iter_mut().map(|Ends { sender, .. }| match form {
            0 => sender.seal(aad, plaintext).unwrap(),
            1 => {
                let mut out = vec![0xaa; plaintext.len() + 20];
                let len = sender.seal_into(aad, plaintext, &mut out).unwrap();
                assert_eq!(out.split_off(len), [0xaa; 4]);
                out
            }
            _ => {
                let mut buffer = plaintext.to_vec();
                let tag = sender.seal_in_place(aad, &mut buffer).unwrap();
                [&buffer[..], &tag].concat()
            }
        }));
        self.sent.push(Message {
            aad: aad.to_vec(),
            plaintext: plaintext.to_vec(),
            ciphertext,
        });
    }

    /// Offers any message, perhaps damaged, as the next.
    fn open(&mut self, input: &mut Input) {
        let form = input.byte() % 3;
        let (message, genuine) = self.pick_message(input);
        let (aad, ciphertext) = (&message.aad, &message.ciphertext);
        let opened = agreed(self.ours.iter_mut().map(|Ends { receiver, .. }| {
            let (body, tag) = ciphertext.split_at(ciphertext.len().saturating_sub(16));
            let mut buffer = body.to_vec();
            match form {
                0 => return receiver.open(aad, ciphertext),
                1 => receiver.open_into(aad, ciphertext, &mut buffer).map(drop)?,
                _ => receiver.open_in_place(aad, &mut buffer, tag)?,
            }
            Ok(buffer)
        }));
        assert_eq!(opened.clone().ok(), self.peer.open(aad, ciphertext));
        let expected = (genuine == Some(self.opened)).then_some(message.plaintext);
        assert_eq!(opened, expected.ok_or(Error::Open));
        self.opened += usize::from(opened.is_ok());
    }

    fn open_at(&mut self, input: &mut Input) {
        let seq = input.byte();
        let (message, genuine) = self.pick_message(input);
        let expected = (genuine == Some(seq.into())).then_some(message.plaintext);
        for Ends { receiver, .. } in &self.ours {
            let opened = receiver.open_at(seq.into(), &message.aad, &message.ciphertext);
            assert_eq!(opened, expected.clone().ok_or(Error::Open));
        }
    }

    fn export(&mut self, input: &mut Input) {
        let (len, context) = (input.number(), input.field());
        let expected = self.peer.export(context, len);
        for ends in &self.ours {
            let (mut sent, mut received) = (vec![0; len], vec![0; len]);
            let exported = ends.sender.export(context, &mut sent);
            assert_eq!(ends.receiver.export(context, &mut received), exported);
            assert_eq!(sent, received);
            assert_eq!(exported.ok().map(|()| sent), expected);
        }
    }

    fn short_buffers(&mut self, input: &mut Input) {
        let bytes = input.field();
        for ends in &mut self.ours {
            let out = &mut vec![0; bytes.len() + 15];
            let sealed = ends.sender.seal_into(b"", bytes, out);
            assert!(matches!(sealed, Err(Error::TooShort { .. })));
            let opened = ends.receiver.open_into(b"", out, &mut []);
            assert!(opened.is_err());
        }
    }

    /// Seals a batch on one provider, replaces an `enc` in it, and opens it on the next.
    fn batch(&mut self, input: &mut Input) {
        let first = usize::from(input.byte());
        let [from, to] = [first, first + 1].map(|at| &self.ours[at % self.ours.len()].hpke);
        let key = to.suite().derive_key(&self.recipient_ikm).unwrap();
        let public = from.suite().public_key(key.public_key().as_ref()).unwrap();

        let len = input.byte() % 10 + 1;
        let sealed = from.seal_batch((0..len).map(|index| (&public, b"", [index])));
        let mut items: Vec<_> = sealed
            .into_iter()
            .map(Result::unwrap)
            .map(|(enc, ciphertext)| (enc.to_vec(), b"", ciphertext))
            .collect();
        let (bad, enc) = (usize::from(input.byte() % len), input.field());
        items[bad].0 = enc.to_vec();

        let mut expected: Vec<_> = (0..len).map(|index| Ok(vec![index])).collect();
        expected[bad] = to.open(&key, enc, b"", &items[bad].2);
        assert_eq!(to.open_batch(&key, items), expected);
    }

    /// A sent message, perhaps damaged, and its number if it is not.
    fn pick_message(&self, input: &mut Input) -> (Message, Option<usize>) {
        let (number, damage, at) = (usize::from(input.byte()), input.byte() % 4, input.number());
        let Some(mut message) = self.sent.get(number).cloned() else {
            return (Message::default(), None);
        };
        let at = at % message.ciphertext.len();
        match damage {
            0 => return (message, Some(number)),
            1 => message.ciphertext[at] ^= 1,
            2 => message.ciphertext.truncate(at),
            _ => message.aad.push(0),
        }
        (message, None)
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut calls = Vec::new();
    for form in 0..3 {
        calls.extend([&[0, form][..], &field(b"aad"), &field(&[form; 70])].concat());
        calls.extend([1, form, form, form + 1, 9, 0]);
        calls.extend([1, form, form, 0, 0, 0]);
    }
    calls.extend([2, 1, 1, 0, 0, 0]);
    calls.extend([&[3, 100, 0][..], &field(b"context")].concat());
    calls.extend([&[4][..], &field(b"short")].concat());
    calls.extend([&[5, 1, 8, 2][..], &field(&[0; 32])].concat());

    let mut seeds = Vec::new();
    for peer in 0..PEERS.len() as u8 {
        for (psk, auth) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let mut fields: Vec<&[u8]> = vec![&[1; 32]];
            fields.extend((auth == 1).then_some(&[2; 32][..]));
            fields.push(b"info");
            if psk == 1 {
                fields.extend([&[3; 32][..], b"id"]);
            }
            let fields: Vec<_> = fields.into_iter().flat_map(field).collect();
            seeds.push([&[peer, 7, psk, auth][..], &fields, &calls].concat());
        }
    }
    seeds
}
