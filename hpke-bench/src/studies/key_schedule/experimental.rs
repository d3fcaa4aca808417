//! The eight key schedules of "Benchmarking HPKE with SHA-3". None of the new ones belongs on a wire.

use hkdf::{GenericHkdf, GenericHkdfExtract, HkdfExtract, HmacImpl};
use hmac::{Hmac, SimpleHmac};
use sha2::Sha256;
use sha3::Sha3_256;
use shake::Shake128;
use shake::digest::{ExtendableOutput, Update};

type TurboShake128 = turboshake::CTurboShake128<0x06>;

const VERSION: &[u8] = b"HPKE-v1";

pub(super) struct Inputs<'a> {
    pub(super) suite_id: [u8; 10],
    pub(super) shared_secret: &'a [u8],
    pub(super) info: &'a [u8],
    pub(super) psk: &'a [u8],
    pub(super) psk_id: &'a [u8],
}

/// The key, the base nonce and the exporter secret, in that order.
pub(super) type Keys = [u8; 32 + 12 + 32];

#[derive(Clone, Copy)]
pub(super) struct Variant {
    pub(super) name: &'static str,
    pub(super) kdf_id: u8,
    pub(super) derive: fn(&Inputs<'_>) -> Keys,
    /// The same formula written another way, to check `derive`.
    pub(super) reference: fn(&Inputs<'_>) -> Vec<u8>,
}

pub(super) const VARIANTS: [Variant; 8] = [
    two_stage::<Hmac<Sha256>>("RFC, SHA-256", 1),
    two_stage::<SimpleHmac<Sha3_256>>("RFC, SHA3-256", 4),
    with_label::<Shake128>("label, SHAKE128"),
    with_label::<TurboShake128>("label, TurboSHAKE128"),
    with_label::<HkdfAsXof>("label, HKDF-SHA256*"),
    with_length::<Shake128>("length, SHAKE128"),
    with_length::<TurboShake128>("length, TurboSHAKE128"),
    with_length::<HkdfAsXof>("length, HKDF-SHA256*"),
];

/// Every case has mode byte 0, even the one with a PSK.
const MODE: &[u8] = &[0];

const fn two_stage<H: HmacImpl>(name: &'static str, kdf_id: u8) -> Variant {
    Variant {
        name,
        kdf_id,
        derive: |inputs| {
            let extract = |salt, label: &[u8], ikm: &[u8]| {
                let mut extract = GenericHkdfExtract::<H>::new(salt);
                [VERSION, &inputs.suite_id, label, ikm]
                    .iter()
                    .for_each(|piece| extract.input_ikm(piece));
                extract.finalize()
            };
            let (psk_id_hash, _) = extract(None, b"psk_id_hash", inputs.psk_id);
            let (info_hash, _) = extract(None, b"info_hash", inputs.info);
            let (_, secret) = extract(Some(inputs.shared_secret), b"secret", inputs.psk);
            fill(["key", "base_nonce", "exp"], |label, out| {
                let info = [
                    &length(out),
                    VERSION,
                    &inputs.suite_id,
                    label,
                    MODE,
                    &psk_id_hash,
                    &info_hash,
                ];
                secret
                    .expand_multi_info(&info, out)
                    .expect("the outputs are short");
            })
        },
        reference: |inputs| {
            let labeled = |label: &str| [VERSION, &inputs.suite_id, label.as_bytes()].concat();
            let extract = |salt, label, ikm: &[u8]| {
                GenericHkdf::<H>::extract(Some(salt), &[&labeled(label), ikm].concat())
            };
            let context = [
                MODE,
                &extract(b"", "psk_id_hash", inputs.psk_id).0,
                &extract(b"", "info_hash", inputs.info).0,
            ]
            .concat();
            let secret = extract(inputs.shared_secret, "secret", inputs.psk).1;
            let expand = |(label, length): (&str, u8)| {
                let mut out = vec![0; length.into()];
                let info = [vec![0, length], labeled(label), context.clone()].concat();
                secret
                    .expand(&info, &mut out)
                    .expect("the outputs are short");
                out
            };
            [("key", 32), ("base_nonce", 12), ("exp", 32)]
                .map(expand)
                .concat()
        },
    }
}

/// The inputs are absorbed once, and the state is cloned for each output's label.
const fn with_label<X: Sponge>(name: &'static str) -> Variant {
    Variant {
        name,
        kdf_id: 2,
        derive: |inputs| {
            let state = absorb::<X>(inputs);
            fill(["hpke key", "hpke nonce", "hpke exp"], |label, out| {
                let mut state = state.clone();
                state.absorb(label);
                state.squeeze(out);
            })
        },
        reference: |inputs| {
            let output = |(label, length): (&str, _)| at_once::<X>(inputs, label, length);
            [("hpke key", 32), ("hpke nonce", 12), ("hpke exp", 32)]
                .map(output)
                .concat()
        },
    }
}

/// One output, cut in three.
const fn with_length<X: Sponge>(name: &'static str) -> Variant {
    Variant {
        name,
        kdf_id: 2,
        derive: |inputs| {
            let mut keys = [0; _];
            absorb::<X>(inputs).squeeze(&mut keys);
            keys
        },
        reference: |inputs| at_once::<X>(inputs, "", size_of::<Keys>()),
    }
}

fn fill(labels: [&str; 3], mut derive: impl FnMut(&[u8], &mut [u8])) -> Keys {
    let mut keys = [0; _];
    for (label, range) in labels.into_iter().zip([0..32, 32..44, 44..76]) {
        derive(label.as_bytes(), &mut keys[range]);
    }
    keys
}

fn length(bytes: &[u8]) -> [u8; 2] {
    u16::try_from(bytes.len())
        .expect("the inputs are short")
        .to_be_bytes()
}

fn absorb<X: Sponge>(inputs: &Inputs<'_>) -> X {
    let Inputs {
        suite_id,
        shared_secret,
        info,
        psk,
        psk_id,
    } = inputs;
    let mut state = X::empty();
    let secrets = [&length(psk)[..], psk, &length(shared_secret), shared_secret];
    let context = [
        VERSION,
        MODE,
        suite_id,
        &length(psk_id),
        psk_id,
        &length(info),
        info,
    ];
    secrets
        .iter()
        .chain(&context)
        .for_each(|piece| state.absorb(piece));
    state
}

fn at_once<X: Sponge>(inputs: &Inputs<'_>, label: &str, wanted: usize) -> Vec<u8> {
    let prefixed = |bytes: &[u8]| [&length(bytes), bytes].concat();
    let fixed = [VERSION, MODE, &inputs.suite_id].concat();
    let message = [
        prefixed(inputs.psk),
        prefixed(inputs.shared_secret),
        fixed,
        prefixed(inputs.psk_id),
        prefixed(inputs.info),
        label.into(),
    ];
    let (mut state, mut out) = (X::empty(), vec![0; wanted]);
    state.absorb(&message.concat());
    state.squeeze(&mut out);
    out
}

trait Sponge: Clone {
    fn empty() -> Self;
    fn absorb(&mut self, bytes: &[u8]);
    fn squeeze(self, out: &mut [u8]);
}

impl<X: ExtendableOutput + Update + Default + Clone> Sponge for X {
    fn empty() -> Self {
        Self::default()
    }

    fn absorb(&mut self, bytes: &[u8]) {
        self.update(bytes);
    }

    fn squeeze(self, out: &mut [u8]) {
        self.finalize_xof_into(out);
    }
}

/// "HKDF-SHA256*": extract with no salt, then expand with no info.
#[derive(Clone)]
struct HkdfAsXof(HkdfExtract<Sha256>);

impl Sponge for HkdfAsXof {
    fn empty() -> Self {
        Self(HkdfExtract::new(None))
    }

    fn absorb(&mut self, bytes: &[u8]) {
        self.0.input_ikm(bytes);
    }

    fn squeeze(self, out: &mut [u8]) {
        self.0
            .finalize()
            .1
            .expand(&[], out)
            .expect("the outputs are short");
    }
}

#[cfg(test)]
mod tests {
    use hpke_kit::{Suite, aead::ChaCha20Poly1305, kdf::HkdfSha256, kem::X25519};

    use super::*;

    #[test]
    fn the_first_variant_is_the_standard_schedule() {
        type Standard = Suite<X25519, HkdfSha256, ChaCha20Poly1305>;
        let shared_secret = &[7; 32];
        let inputs = Inputs {
            suite_id: *b"HPKE\0\x20\0\x01\0\x03",
            shared_secret,
            info: b"info",
            psk: &[],
            psk_id: &[],
        };
        let keys = (VARIANTS[0].derive)(&inputs);
        let sealed = Standard::aead_seal(&keys[..32], &keys[32..44], b"", b"hello").unwrap();
        let mut receiver = Standard::with_info(b"info")
            .unwrap()
            .receiver_from_secret(shared_secret)
            .unwrap();
        assert_eq!(receiver.open(b"", &sealed).unwrap(), b"hello");
    }
}
