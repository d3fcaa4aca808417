//! The project's own answers for every suite and mode, which also freeze key bytes and ciphertexts.
//!
//! Each line of the file is a name and some hex values:
//!
//! | Name | Values |
//! |---|---|
//! | A KEM's id | The recipient's private and public keys, `enc`, the shared secret and, if the KEM has Auth, the sender's private key |
//! | A suite's three ids | For each mode in order, four exported bytes, sealed as message 0 unless the suite is export-only |

use hpke_kit::Error;
use hpke_kit::dynamic::{PrivateKey, PublicKey, Receiver, Suite};

use crate::exchange::{self, Counter, Mode, output, pattern};
use crate::provider::{Algorithms, receives, seals};
use crate::report::{Ran, Report};
use crate::verify::{Outcome, same};

pub(crate) const COMMITTED: &str = include_str!("../known-answers-v1.txt");

const KEY_SECTION: &str = "known answers: keys";
const SUITE_SECTION: &str = "known answers: suites and modes";

const RECIPIENT_IKM: u8 = 0x10;
const SENDER_IKM: u8 = 0x60;
const IKM_LEN: usize = 66;
const RANDOMNESS: u8 = 0x20;
const AAD: &[u8] = b"aad";
const EXPORT_CONTEXT: &[u8] = b"context";
const EXPORT_LEN: usize = 4;

/// One KEM's line, as one provider imports it.
struct Stored {
    private: Option<PrivateKey>,
    public: PublicKey,
    enc: Vec<u8>,
    shared_secret: Vec<u8>,
    sender: Option<PrivateKey>,
}

pub(crate) fn run(provider: &Algorithms, file: &str, report: &mut Report) {
    let mut stored = None;
    let lines = file.lines().filter(|line| !line.starts_with('#'));
    for (name, values) in lines.filter_map(|line| line.split_once(' ')) {
        let Ok((ids, values)) = parse(name, values) else {
            report.fail(KEY_SECTION, name, "the line is not hex");
            continue;
        };
        match ids[..] {
            [kem_id] => {
                stored = None;
                report.case(KEY_SECTION, name, || match provider.with_kem(kem_id) {
                    Some(suite) => check_kem(suite, &values, &mut stored),
                    None => Ok(Ran::Lacking),
                });
            }
            [kem_id, kdf_id, aead_id] => {
                let suite = provider.suite(kem_id, kdf_id, aead_id);
                for (mode, answer) in Mode::ALL.into_iter().zip(&values) {
                    report.case(SUITE_SECTION, format_args!("{name} {mode:?}"), || {
                        let Some(suite) = suite else {
                            return Ok(Ran::Lacking);
                        };
                        let stored = stored.as_ref().ok_or("the KEM's keys did not import")?;
                        check_suite(suite, mode, stored, answer)
                    });
                }
            }
            _ => report.fail(KEY_SECTION, name, "the name is neither one id nor three"),
        }
    }
}

fn parse(name: &str, values: &str) -> Outcome<(Vec<u16>, Vec<Vec<u8>>)> {
    let ids = name.split('/').map(|id| u16::from_str_radix(id, 16));
    let values = values.split(' ').map(hex::decode);
    Ok((
        ids.collect::<Result<_, _>>()?,
        values.collect::<Result<_, _>>()?,
    ))
}

fn check_kem(suite: Suite, values: &[Vec<u8>], stored: &mut Option<Stored>) -> Outcome<Ran> {
    let [private, public, enc, shared_secret, sender @ ..] = values else {
        return Err("the line is too short".into());
    };
    let import = |bytes: Option<&Vec<u8>>| {
        let bytes = bytes.filter(|_| receives(suite));
        bytes.map(|bytes| suite.private_key(bytes)).transpose()
    };
    let stored = stored.insert(Stored {
        private: import(Some(private))?,
        public: suite.public_key(public)?,
        enc: enc.clone(),
        shared_secret: shared_secret.clone(),
        sender: import(sender.first())?,
    });
    same("the imported public key", &stored.public, public)?;
    let Some(key) = &stored.private else {
        return Ok(Ran::Partly);
    };
    same("the imported key's public key", key.public_key(), public)?;
    same(
        "decap's shared secret",
        suite.decap(key, enc)?,
        shared_secret,
    )?;
    same(
        "the derived keys, enc and secret",
        kem_values(suite)?.concat(),
        values.concat(),
    )?;
    Ok(Ran::Fully)
}

fn check_suite(suite: Suite, mode: Mode, stored: &Stored, answer: &[u8]) -> Outcome<Ran> {
    let hpke = mode.hpke(suite)?;
    let Some(private) = &stored.private else {
        if mode.has_auth() {
            return Ok(Ran::Lacking);
        }
        check_opens(hpke.receiver_from_secret(&stored.shared_secret)?, answer)?;
        return Ok(Ran::Partly);
    };
    let sender = stored.sender.as_ref().filter(|_| mode.has_auth());
    same(
        "the answer",
        suite_value(suite, mode, &stored.public, sender)?,
        answer,
    )?;
    let sender = sender.map(PrivateKey::public_key);
    check_opens(
        exchange::receiver(&hpke, private, &stored.enc, sender)?,
        answer,
    )?;
    Ok(Ran::Fully)
}

fn check_opens(mut receiver: Receiver, answer: &[u8]) -> Outcome {
    let exported = output(EXPORT_LEN, |out| receiver.export(EXPORT_CONTEXT, out))?;
    if seals(receiver.suite()) {
        same("the opened answer", receiver.open(AAD, answer)?, exported)
    } else {
        same("the recipient's export", exported, answer)
    }
}

fn kem_values(suite: Suite) -> Result<Vec<Vec<u8>>, Error> {
    let key = suite.derive_key(&pattern(RECIPIENT_IKM, IKM_LEN))?;
    let (enc, shared_secret) = suite.encap_with_rng(key.public_key(), &mut Counter(RANDOMNESS))?;
    let values: [&[u8]; 4] = [
        &key.to_bytes(),
        key.public_key().as_ref(),
        &enc,
        &shared_secret,
    ];
    let mut values = values.map(<[u8]>::to_vec).to_vec();

    if suite.kem().supports_auth() {
        values.push(
            suite
                .derive_key(&pattern(SENDER_IKM, IKM_LEN))?
                .to_bytes()
                .to_vec(),
        );
    }
    Ok(values)
}

fn suite_value(
    suite: Suite,
    mode: Mode,
    recipient: &PublicKey,
    sender: Option<&PrivateKey>,
) -> Result<Vec<u8>, Error> {
    let rng = &mut Counter(RANDOMNESS);
    let (_, mut context) = exchange::sender(&mode.hpke(suite)?, recipient, sender, Some(rng))?;
    let exported = output(EXPORT_LEN, |out| context.export(EXPORT_CONTEXT, out))?;
    if seals(suite) {
        context.seal(AAD, &exported)
    } else {
        Ok(exported)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADER: &str = "\
# Known answers, generated by this project. src/known_answers.rs describes the format.
# A changed line means that stored keys or ciphertexts no longer work. To add lines for a new algorithm:
#   HPKE_WRITE_ANSWERS=1 cargo test -p test-vectors --lib
";

    fn generate(provider: &Algorithms) -> Result<String, Error> {
        let line = |name: String, values: &[Vec<u8>]| {
            let values: Vec<_> = values.iter().map(hex::encode).collect();
            format!("{name} {}\n", values.join(" "))
        };
        let mut file = HEADER.to_owned();
        for kem in provider.each_kem() {
            let values = kem_values(kem)?;
            let kem_id = kem.kem_id();
            file += &line(format!("{kem_id:x}"), &values);
            let recipient = kem.public_key(&values[1])?;
            let sender = values.get(4).map(|key| kem.private_key(key)).transpose()?;
            for suite in provider.suites().filter(|suite| suite.kem_id() == kem_id) {
                let answers = Mode::of(suite)
                    .map(|mode| {
                        let sender = sender.as_ref().filter(|_| mode.has_auth());
                        suite_value(suite, mode, &recipient, sender)
                    })
                    .collect::<Result<Vec<_>, _>>()?;
                let name = format!("{kem_id:x}/{:x}/{:x}", suite.kdf_id(), suite.aead_id());
                file += &line(name, &answers);
            }
        }
        Ok(file)
    }

    #[test]
    fn the_committed_file_is_what_the_library_generates() {
        let generated = generate(&crate::provider!(hpke_kit::DefaultProvider)).unwrap();
        if std::env::var_os("HPKE_WRITE_ANSWERS").is_some_and(|value| value == "1") {
            let path = concat!(env!("CARGO_MANIFEST_DIR"), "/known-answers-v1.txt");
            return std::fs::write(path, generated).unwrap();
        }
        for (generated, committed) in generated.lines().zip(COMMITTED.lines()) {
            assert_eq!(generated, committed);
        }
        assert_eq!(generated.lines().count(), COMMITTED.lines().count());
    }

    #[test]
    fn a_change_to_any_value_fails() {
        let provider = crate::provider!(hpke_kit::DefaultProvider);
        // X25519's keys, its three sealing suites with HKDF-SHA256 and the export-only one.
        let lines = COMMITTED.lines().filter(|line| !line.starts_with('#'));
        let file: String = lines.take(5).flat_map(|line| [line, "\n"]).collect();
        let failures = |file: &str| {
            let mut report = Report::new(&provider, &provider);
            run(&provider, file, &mut report);
            report.failures().len()
        };
        assert_eq!(failures(&file), 0);
        assert_eq!(file.matches(' ').count(), 5 + 4 * 4);
        for (space, _) in file.match_indices(' ') {
            let digit = space + 1..space + 2;
            let mut changed = file.clone();
            changed.replace_range(digit.clone(), if &file[digit] == "0" { "1" } else { "0" });
            assert_ne!(failures(&changed), 0, "the value after byte {space}");
        }
    }
}
