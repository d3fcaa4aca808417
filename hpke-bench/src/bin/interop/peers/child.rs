//! A peer in another process: the programs in `hpke-bench/interop`.
//!
//! A request is one line: a verb, then hex fields, each after one space and possibly empty. The
//! reply is `ok` with such fields, or `error` with a message. The child keeps its latest context.
//! `SUITE` is the three ids and the mode byte, and `LEN` has two bytes.
//!
//! | Request | Reply |
//! |---|---|
//! | `supports SUITE` | `01` or `00` |
//! | `derive SUITE IKM` | the private key, the public key |
//! | `sender SUITE INFO PSK PSK_ID RECIPIENT_PUBLIC SENDER_PRIVATE` | `enc` |
//! | `receiver SUITE INFO PSK PSK_ID RECIPIENT_PRIVATE SENDER_PUBLIC ENC` | nothing |
//! | `seal AAD PLAINTEXT`, `open AAD CIPHERTEXT` | the other text |
//! | `export CONTEXT LEN` | the secret |

use std::cell::RefCell;
use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Write};
use std::process::{self, ChildStdout, Command, Stdio};

use anyhow::{Context as _, Result, anyhow, ensure};
use hpke_kit::dynamic::Suite;

use crate::case::{Case, Keys, Mode, ids};
use crate::peer::{Context, Peer, context};

pub(crate) struct Child {
    name: &'static str,
    takes_empty_plaintext: bool,
    process: RefCell<(process::Child, BufReader<ChildStdout>)>,
}

impl Child {
    pub(crate) fn go(program: &OsStr) -> Result<Self> {
        Self::start("Go", program, true)
    }

    /// `OSSL_HPKE_seal` refuses an empty plaintext.
    pub(crate) fn openssl(program: &OsStr) -> Result<Self> {
        Self::start("OpenSSL", program, false)
    }

    fn start(name: &'static str, program: &OsStr, takes_empty_plaintext: bool) -> Result<Self> {
        let process = Command::new(program)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        let mut process = process.with_context(|| format!("cannot start the {name} peer"))?;
        let replies = BufReader::new(process.stdout.take().context("no output pipe")?);
        Ok(Self {
            name,
            takes_empty_plaintext,
            process: RefCell::new((process, replies)),
        })
    }

    fn ask<const N: usize>(&self, verb: &str, fields: &[&[u8]]) -> Result<[Vec<u8>; N]> {
        let (process, replies) = &mut *self.process.borrow_mut();
        let ended = || format!("the {} peer has ended", self.name);
        let request = fields.iter().fold(verb.to_owned(), |line, field| {
            line + " " + &hex::encode(field)
        }) + "\n";
        process
            .stdin
            .as_mut()
            .context("no input pipe")?
            .write_all(request.as_bytes())
            .with_context(ended)?;

        let mut reply = String::new();
        replies.read_line(&mut reply)?;
        let reply = reply.strip_suffix('\n').with_context(ended)?;
        let mut words = reply.split(' ');
        ensure!(words.next() == Some("ok"), "{reply}");
        let fields = words.map(hex::decode).collect::<Result<Vec<_>, _>>()?;
        fields
            .try_into()
            .map_err(|_| anyhow!("`{verb}` got a reply without {N} fields"))
    }

    fn ask_one(&self, verb: &str, fields: &[&[u8]]) -> Result<Vec<u8>> {
        self.ask(verb, fields).map(|[field]| field)
    }
}

impl Peer for Child {
    fn name(&self) -> &str {
        self.name
    }

    fn supports(&self, suite: Suite, mode: Mode) -> Result<bool> {
        Ok(self.ask_one("supports", &[&header(suite, mode)])? == [1])
    }

    fn derive(&self, suite: Suite, ikm: &[u8]) -> Result<Option<Keys>> {
        let [private, public] = self.ask("derive", &[&header(suite, Mode::Base), ikm])?;
        Ok(Some(Keys { private, public }))
    }

    fn sender(&self, case: &Case) -> Result<(Vec<u8>, Context<'_>)> {
        let Case {
            info,
            psk,
            psk_id,
            recipient,
            sender,
            ..
        } = case;
        let header = header(case.suite, case.mode);
        let enc = self.ask_one(
            "sender",
            &[
                &header,
                info,
                psk,
                psk_id,
                &recipient.public,
                &sender.private,
            ],
        )?;
        Ok((
            enc,
            context(
                self,
                |child, aad, text| child.ask_one("seal", &[aad, text]),
                export,
            ),
        ))
    }

    fn receiver(&self, case: &Case, enc: &[u8]) -> Result<Context<'_>> {
        let Case {
            info,
            psk,
            psk_id,
            recipient,
            sender,
            ..
        } = case;
        let header = header(case.suite, case.mode);
        let [] = self.ask(
            "receiver",
            &[
                &header,
                info,
                psk,
                psk_id,
                &recipient.private,
                &sender.public,
                enc,
            ],
        )?;
        Ok(context(
            self,
            |child, aad, text| child.ask_one("open", &[aad, text]),
            export,
        ))
    }

    fn takes_empty_plaintext(&self) -> bool {
        self.takes_empty_plaintext
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // `wait` closes the child's input, which ends it. An early end has failed a request already.
        let _ = self.process.get_mut().0.wait();
    }
}

fn header(suite: Suite, mode: Mode) -> Vec<u8> {
    [
        ids(suite).map(u16::to_be_bytes).as_flattened(),
        &[mode as u8],
    ]
    .concat()
}

fn export(child: &&Child, label: &[u8], len: usize) -> Result<Vec<u8>> {
    child.ask_one("export", &[label, &u16::try_from(len)?.to_be_bytes()])
}
