//! Any `enc`, AAD and ciphertext: only a genuine message opens, by every call on every provider.

use hpke_kit::Error;
use hpke_kit::dynamic::{Hpke, PrivateKey, Suite};

use crate::input::{Input, field};
use crate::providers::{self, Constant, agreed};

const AAD: &[u8] = b"aad";
const PLAINTEXT: &[u8] = b"the only message that was ever sealed to this key";

pub fn check(data: &[u8]) {
    let mut input = Input(data);
    let suites = providers::each(providers::pick_ids(&mut input));
    let (enc, aad, ciphertext) = (input.field(), input.field(), input.0);
    let opened = suites
        .iter()
        .map(|&suite| open(suite, enc, aad, ciphertext));
    if let Ok(plaintext) = agreed(opened) {
        assert_eq!((enc, aad, ciphertext), genuine(suites[0]).parts());
        assert_eq!(plaintext, PLAINTEXT);
    }
}

fn open(suite: Suite, enc: &[u8], aad: &[u8], ciphertext: &[u8]) -> Result<Vec<u8>, Error> {
    let (key, hpke) = recipient(suite);
    let opened = hpke.open(&key, enc, aad, ciphertext);
    let batch = hpke.open_batch(&key, [(enc, aad, ciphertext)]);
    assert_eq!(batch, std::slice::from_ref(&opened));

    if let Ok(mut receiver) = hpke.receiver(&key, enc) {
        let mut out = vec![0xaa; ciphertext.len()];
        let len = receiver.open_into(aad, ciphertext, &mut out);
        assert_eq!(len.map(|len| out[..len].to_vec()), opened);
        assert_eq!(receiver.sequence(), u64::from(opened.is_ok()));

        let (body, tag) = ciphertext.split_at(ciphertext.len().saturating_sub(16));
        let mut buffer = body.to_vec();
        let in_place = receiver.open_in_place_at(0, aad, &mut buffer, tag);
        assert_eq!(in_place.map(|()| buffer.clone()), opened);
        if opened == Err(Error::Open) {
            assert!(out.iter().chain(&buffer).all(|&byte| byte == 0));
        }
    }
    opened
}

fn recipient(suite: Suite) -> (PrivateKey, Hpke) {
    (
        suite.derive_key(&[1; 66]).unwrap(),
        suite.with_info(b"info").unwrap(),
    )
}

struct Message {
    enc: Vec<u8>,
    ciphertext: Vec<u8>,
}

impl Message {
    fn parts(&self) -> (&[u8], &[u8], &[u8]) {
        (&self.enc, AAD, &self.ciphertext)
    }
}

fn genuine(suite: Suite) -> Message {
    let (key, hpke) = recipient(suite);
    let (enc, mut sender) = hpke
        .sender_with_rng(key.public_key(), &mut Constant(2))
        .unwrap();
    Message {
        enc: enc.to_vec(),
        // An export-only suite has none.
        ciphertext: sender.seal(AAD, PLAINTEXT).unwrap_or_default(),
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    // Twelve KEMs and seven KDFs have no common factor, so this meets every pair of them.
    let choices = (0..84).map(|index| [index, index, index / 3]);
    choices
        .map(|choice| {
            let suite = providers::each(providers::pick_ids(&mut Input(&choice)))[0];
            let message = genuine(suite);
            let (enc, aad, ciphertext) = message.parts();
            [&choice[..], &field(enc), &field(aad), ciphertext].concat()
        })
        .collect()
}
