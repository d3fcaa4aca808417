//! A stream's memory does not depend on its length, or on what its prefixes claim.

use std::io::{self, Read, Write};

use allocation_counter::{AllocationInfo, measure};
use hpke_kit::dynamic::{Receiver, Sender, Suite};
use hpke_kit::stream::{DEFAULT_CHUNK_LEN, Reader, Writer};

fn contexts() -> (Sender, Receiver) {
    let suite = Suite::from_ids(0x0020, 0x0001, 0x0001).unwrap();
    let (key, hpke) = (suite.generate_key().unwrap(), suite.with_info(b"").unwrap());
    let (enc, sender) = hpke.sender(key.public_key()).unwrap();
    (sender, hpke.receiver(&key, enc.as_ref()).unwrap())
}

/// What writing and then reading `chunks` chunks allocates, in calls of `step` bytes.
fn allocations(chunks: usize, step: usize) -> [AllocationInfo; 2] {
    let (sender, receiver) = contexts();
    let plaintext = vec![7; chunks * DEFAULT_CHUNK_LEN];
    let (mut stream, mut out) = (Vec::with_capacity(2 * plaintext.len()), vec![0; step]);
    let writing = measure(|| {
        let mut writer = Writer::new(sender, &mut stream);
        plaintext
            .chunks(step)
            .for_each(|piece| writer.write_all(piece).unwrap());
        writer.finish().unwrap();
    });
    let reading = measure(|| {
        let mut reader = Reader::new(receiver, &stream[..]);
        let lens = std::iter::repeat_with(|| reader.read(&mut out).unwrap());
        assert_eq!(
            lens.take_while(|&len| len > 0).sum::<usize>(),
            plaintext.len()
        );
    });
    [writing, reading]
}

#[test]
fn fifty_times_the_chunks_take_the_same_allocations() {
    for step in [1000, DEFAULT_CHUNK_LEN, 40_000] {
        let (few, many) = (allocations(4, step), allocations(200, step));
        for (few, many) in few.iter().zip(&many) {
            assert_eq!(
                (few.count_total, few.bytes_max),
                (many.count_total, many.bytes_max)
            );
            assert!(
                (1..6 * DEFAULT_CHUNK_LEN as u64).contains(&many.bytes_max),
                "{many:?}"
            );
        }
    }
}

#[test]
fn a_claimed_length_allocates_nothing_but_the_error() {
    let gibibyte = [0xc0, 0, 0, 0, 0x40, 0, 0, 0];
    // Refused under the first limit, and never delivered under the second.
    for limit in [DEFAULT_CHUNK_LEN, usize::MAX] {
        let mut reader = Reader::with_limit(contexts().1, &gibibyte[..], limit);
        let used = measure(|| {
            assert_eq!(
                reader.read(&mut [0]).unwrap_err().kind(),
                io::ErrorKind::InvalidData
            );
        });
        let allowed = if limit == usize::MAX {
            3 * DEFAULT_CHUNK_LEN
        } else {
            100
        };
        assert!(used.bytes_total < allowed as u64, "{used:?}");
    }
}
