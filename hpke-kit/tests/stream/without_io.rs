//! `Sealer` and `Opener`.

use hpke_kit::stream::{Opener, Sealer, Step};
use hpke_kit::{Error, Field, StreamError};

use crate::support::*;

const FINISHED: Error = Error::Stream(StreamError::Finished);

#[test]
fn a_sealer_survives_a_short_buffer_and_stops_after_the_final_chunk() {
    let mut sealer = Sealer::new(sender());
    let mut out = [0; 40];
    assert_eq!(sealer.seal(b"", &mut out), Ok(0));
    let short = |min| {
        Err(Error::TooShort {
            field: Field::Output,
            min,
            actual: min - 1,
        })
    };
    assert_eq!(sealer.seal(b"abcd", &mut out[..20]), short(21));
    assert_eq!(sealer.seal(b"abcd", &mut out), Ok(21));
    assert_eq!(sealer.seal_final(b"ef", &mut out[22..]), short(19));
    assert_eq!(sealer.seal_final(b"ef", &mut out[21..]), Ok(19));
    assert_eq!(out[..], seal(b"abcdef", 4));

    assert_eq!(sealer.seal(b"", &mut out), Err(FINISHED));
    assert_eq!(sealer.seal(b"g", &mut out), Err(FINISHED));
    assert_eq!(sealer.seal_final(b"", &mut out), Err(FINISHED));
}

#[test]
fn an_opener_says_what_it_needs() {
    let stream = seal(b"abcdef", 4);
    let mut opener = Opener::with_limit(receiver(), 4);
    let mut out = [0; 6];
    assert_eq!(opener.open(&[], false, &mut out), Ok(Step::NeedInput(1)));
    assert_eq!(
        opener.open(&stream[..20], false, &mut out),
        Ok(Step::NeedInput(21))
    );
    assert_eq!(
        opener.open(&stream, false, &mut out[..3]),
        Ok(Step::NeedOutput(4))
    );
    assert_eq!(
        opener.open(&stream, false, &mut out),
        Ok(Step::Chunk {
            read: 21,
            written: 4
        })
    );
    assert_eq!(
        opener.open(&stream[21..], false, &mut out[4..]),
        Ok(Step::NeedInput(22))
    );
    assert_eq!(
        opener.open(&stream[21..], true, &mut out[4..]),
        Ok(Step::End { written: 2 })
    );
    assert_eq!(&out, b"abcdef");
    assert_eq!(opener.open(&stream, true, &mut out), Err(FINISHED));
}

#[test]
fn an_opener_that_failed_cannot_be_resumed() {
    let stream = seal(b"abcdef", 4);
    let mut changed = stream.clone();
    changed[1] ^= 1;
    let mut opener = Opener::new(receiver());
    assert_eq!(opener.open(&changed, true, &mut [0; 4]), Err(Error::Open));
    assert_eq!(opener.open(&stream, true, &mut [0; 4]), Err(Error::Open));
}
