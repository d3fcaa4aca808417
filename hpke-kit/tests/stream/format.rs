//! The bytes of a stream.

use std::io::Write;

use hpke_kit::dynamic;
use hpke_kit::stream::{DEFAULT_CHUNK_LEN, Reader, Writer};

use crate::support::*;

/// `enc`, then a stream with prefixes of one, two and four bytes. Every release must read it.
const FROZEN: &[u8] = include_bytes!("../fixtures/stream.bin");
const FROZEN_CHUNKS: [usize; 4] = [5, 100, DEFAULT_CHUNK_LEN, 7];

#[test]
fn the_frozen_stream_is_read_and_written_by_typed_and_dynamic_contexts() {
    fn write(context: impl hpke_kit::stream::Seal, mut plaintext: &[u8]) -> Vec<u8> {
        let mut writer = Writer::new(context, Vec::new());
        for len in FROZEN_CHUNKS {
            writer.flush().unwrap();
            writer
                .write_all(plaintext.split_off(..len).unwrap())
                .unwrap();
        }
        writer.finish().unwrap()
    }
    let plaintext = data(FROZEN_CHUNKS.iter().sum());
    let (enc, stream) = FROZEN.split_at(32);
    assert_eq!(enc, enc_and_sender().0);
    assert_eq!(write(sender(), &plaintext), stream);
    assert_eq!(open(stream), (plaintext.clone(), Ok(())));

    let suite = dynamic::Suite::from_ids(0x0020, 0x0001, 0x0001).unwrap();
    let (key, hpke) = (
        suite.derive_key(IKM).unwrap(),
        suite.with_info(INFO).unwrap(),
    );
    let (_, sender) = hpke
        .sender_with_rng(key.public_key(), &mut Constant)
        .unwrap();
    assert_eq!(write(sender, &plaintext), stream);
    let reader = Reader::new(hpke.receiver(&key, enc).unwrap(), stream);
    assert_eq!(drain(reader), (plaintext, Ok(())));
}

#[test]
fn a_stream_is_the_contexts_own_messages_behind_prefixes() {
    let mut context = sender();
    let expected = [
        vec![20],
        context.seal(b"", b"abcd").unwrap(),
        vec![0],
        context.seal(b"final", b"ef").unwrap(),
    ];
    assert_eq!(seal(b"abcdef", 4), expected.concat());
}

#[test]
fn prefixes_longer_than_they_need_be_are_read() {
    let mut context = sender();
    let stream = [
        vec![0xc0, 0, 0, 0, 0, 0, 0, 20],
        context.seal(b"", b"abcd").unwrap(),
        vec![0x40, 0],
        context.seal(b"final", b"ef").unwrap(),
    ];
    assert_eq!(open(&stream.concat()), (b"abcdef".to_vec(), Ok(())));
}

#[test]
fn a_borrowed_context_carries_on_after_the_stream() {
    let (mut sender, mut receiver) = (sender(), receiver());
    let stream = Writer::new(&mut sender, Vec::new()).finish().unwrap();
    assert_eq!(
        drain(Reader::new(&mut receiver, &stream[..])),
        (vec![], Ok(()))
    );
    let next = sender.seal(b"", b"next").unwrap();
    assert_eq!(receiver.open(b"", &next).unwrap(), b"next");
}
