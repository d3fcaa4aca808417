//! The other HPKE libraries, as rivals in a comparison.

use std::cell::LazyCell;
use std::rc::Rc;

use anyhow::{Context, Result};
use hpke_bench_peers::foreign::{self, Shared};
use hpke_bench_peers::{Case, Keys, Party, Peer, Refusal, Request, Verb};
use hpke_bench_peers::{hpke, hpke_ng, hpke_rs, rustls};

use crate::fixture::{AAD, EXPORT_CONTEXT, Fixture, INFO, PSK, PSK_ID};
use crate::lab::Entry;
use crate::task::{Buffer, Halves, Ids, Mode, Op, Task};
use crate::workload::{Calls, Output, Work, Workload};

/// A peer that is loaded when first needed.
pub(crate) struct Rival {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    peer: LazyCell<Result<Peer>, Box<dyn FnOnce() -> Result<Peer>>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// In this program, on AWS-LC.
    OnAwsLc,
    /// In this program, on crates that ask the CPU for its features and heed no setting.
    OnRustCrates,
    /// In a shared library, which may be missing.
    Shared,
}

pub(crate) fn all() -> Vec<Rc<Rival>> {
    fn linked(kind: Kind, peer: Peer) -> Rc<Rival> {
        Rc::new(Rival {
            name: peer.name,
            kind,
            peer: LazyCell::new(Box::new(|| Ok(peer))),
        })
    }
    fn shared(library: Shared) -> Rc<Rival> {
        Rc::new(Rival {
            name: library.name,
            kind: Kind::Shared,
            peer: LazyCell::new(Box::new(move || library.load())),
        })
    }
    thread_local! {
        static ALL: Vec<Rc<Rival>> = vec![
            linked(Kind::OnAwsLc, foreign::aws_lc()),
            shared(foreign::BORINGSSL),
            shared(foreign::OPENSSL),
            shared(foreign::CIRCL),
            shared(foreign::GO),
            shared(foreign::MLS_RS),
            linked(Kind::OnAwsLc, rustls::timed()),
            linked(Kind::OnRustCrates, hpke::timed()),
            linked(Kind::OnRustCrates, hpke_ng::timed()),
            linked(Kind::OnRustCrates, hpke_rs::libcrux()),
            linked(Kind::OnRustCrates, hpke_rs::rustcrypto()),
        ];
    }
    ALL.with(Vec::clone)
}

/// Every peer at `task`.
pub(crate) fn rivals(task: Task) -> impl Iterator<Item = Entry> {
    all()
        .into_iter()
        .map(move |rival| rival.entry(task).rival())
}

impl Rival {
    /// The peer, or why it cannot run.
    pub(crate) fn peer(&self) -> &Result<Peer> {
        &self.peer
    }

    pub(crate) fn entry(self: Rc<Self>, task: Task) -> Entry {
        Entry::if_able(self.name, move || match self.peer() {
            Ok(peer) => workload(peer, task).or_else(none_if_refused),
            Err(_) => Ok(None),
        })
    }
}

fn none_if_refused<T>(error: anyhow::Error) -> Result<Option<T>> {
    error.downcast::<Refusal>().map(|_| None)
}

/// The studies' constants, with no sender's key.
pub(crate) fn case(ids: Ids, mode: Mode, recipient: Keys) -> Case {
    Case {
        ids,
        mode,
        info: INFO.into(),
        psk: PSK.into(),
        psk_id: PSK_ID.into(),
        recipient,
        sender: Keys::default(),
    }
}

fn workload(peer: &Peer, task: Task) -> Result<Option<Workload>> {
    // A fixture takes longer to make than to do without.
    if peer
        .party(&case(task.ids, Mode::Base, Keys::default()))
        .is_none()
    {
        return Ok(None);
    }
    let fixture = Fixture::new(task)?;
    let mut case = Case {
        sender: fixture.sender.clone(),
        ..case(task.ids, fixture.mode(), fixture.recipient.clone())
    };
    if task.op == Op::OpenFromBytes(Halves::Private) {
        case.recipient.public.clear();
    }
    let Some(party) = peer.party(&case) else {
        return Ok(None);
    };
    let calls = match task.op {
        Op::RoundTrip => round_trips(party, &fixture),
        _ => calls(party, &fixture),
    };
    fixture.check(Work::Calls(calls?)).map(Some)
}

fn calls(mut party: Party, fixture: &Fixture) -> Result<Calls> {
    let op = fixture.task.op;
    let verb = match op {
        Op::Generate => Verb::Generate,
        Op::Derive => Verb::Derive,
        Op::Encap => Verb::Encap,
        Op::Decap => Verb::Decap,
        Op::Sender(_) => Verb::Sender,
        Op::Receiver(_) => Verb::Receiver,
        Op::Seal | Op::SealFromBytes => Verb::Seal,
        Op::Open | Op::OpenFromBytes(_) => Verb::Open,
        Op::SealRecord(buffer) => Verb::SealRecord(buffer),
        Op::OpenRecord(buffer) => Verb::OpenRecord(buffer),
        Op::Export => Verb::Export,
        _ => return Err(Refusal::NotOffered.into()),
    };
    let mut enc = fixture.enc.clone();
    match verb {
        Verb::SealRecord(_) => enc = party.ask(Verb::Sender, &[], &[], &[])?,
        Verb::OpenRecord(_) | Verb::Export => _ = party.ask(Verb::Receiver, &enc, &[], &[])?,
        _ => {}
    }
    // A context shows that it is right by its first message.
    let evidence = match verb {
        Verb::Sender => Some(Verb::SealRecord(Buffer::Allocated)),
        Verb::Receiver => Some(Verb::OpenRecord(Buffer::Allocated)),
        _ => None,
    };
    Ok(Box::new(move |text, times, out| {
        if let Verb::SealRecord(_) = verb {
            out.put(&enc);
        }
        let request = Request {
            verb,
            times,
            from_bytes: matches!(op, Op::SealFromBytes | Op::OpenFromBytes(_)),
            enc: &enc,
            aad: if verb == Verb::Export {
                EXPORT_CONTEXT
            } else {
                AAD
            },
            text,
        };
        party.run(request, out)?;
        if let Some(verb) = evidence.filter(|_| out.is_kept()) {
            out.put(party.ask(verb, &[], AAD, text)?);
        }
        Ok(())
    }))
}

/// All the seals, then as many opens of a message that the peer sealed beforehand.
fn round_trips(mut party: Party, fixture: &Fixture) -> Result<Calls> {
    let mut enc = party.ask(Verb::Seal, &[], AAD, &fixture.message)?;
    let sealed = enc
        .get(fixture.enc.len()..)
        .context("the output is too short");
    let mut sealed = sealed?.to_vec();
    enc.truncate(fixture.enc.len());
    Ok(Box::new(move |message, times, out| {
        let request = |verb, text| Request {
            verb,
            times,
            from_bytes: false,
            enc: &enc,
            aad: AAD,
            text,
        };
        party.run(request(Verb::Seal, message), &mut Output::discarded())?;
        party.run(request(Verb::Open, &mut sealed), out)
    }))
}
