//! The HPKE operations that any library can be asked to do.

use std::fmt;

pub(crate) use hpke_bench_peers::{Buffer, Ids, Mode};

/// An algorithm's code point, and its name in the tables.
pub(crate) type Named = (u16, &'static str);

pub(crate) const X25519: Named = (0x0020, "X25519");
pub(crate) const X448: Named = (0x0021, "X448");
pub(crate) const P256: Named = (0x0010, "P-256");
pub(crate) const P384: Named = (0x0011, "P-384");
pub(crate) const P521: Named = (0x0012, "P-521");
pub(crate) const SECP256K1: Named = (0x0016, "secp256k1");
pub(crate) const ML_KEM_512: Named = (0x0040, "ML-KEM-512");
pub(crate) const ML_KEM_768: Named = (0x0041, "ML-KEM-768");
pub(crate) const ML_KEM_1024: Named = (0x0042, "ML-KEM-1024");
pub(crate) const X_WING: Named = (0x647a, "X-Wing");
pub(crate) const ML_KEM_768_P256: Named = (0x0050, "MLKEM768-P256");
pub(crate) const ML_KEM_1024_P384: Named = (0x0051, "MLKEM1024-P384");

pub(crate) const KEMS: [Named; 12] = [
    X25519,
    X448,
    P256,
    P384,
    P521,
    SECP256K1,
    ML_KEM_512,
    ML_KEM_768,
    ML_KEM_1024,
    X_WING,
    ML_KEM_768_P256,
    ML_KEM_1024_P384,
];

pub(crate) const AES_128: Named = (0x0001, "AES-128-GCM");
pub(crate) const AES_256: Named = (0x0002, "AES-256-GCM");
pub(crate) const CHACHA: Named = (0x0003, "ChaCha20-Poly1305");

/// One call. Each variant says what its input is, and what it must output when checked.
///
/// Keys are parsed beforehand, unless it says otherwise. Hashing `info` and parsing `enc` are part of the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    /// Outputs the private and the public key.
    Generate,
    /// Takes a seed. Outputs the private and the public key.
    Derive,
    /// Takes the private key. Outputs it and the public key.
    Import,
    /// Outputs `enc` and the shared secret.
    Encap,
    /// Outputs the shared secret.
    Decap,
    /// Takes the message, which it seals only when checked. Outputs `enc` and the ciphertext.
    Sender(Mode),
    /// Takes the ciphertext, which it opens only when checked. Outputs the message.
    Receiver(Mode),
    /// Takes the message. Outputs `enc` and the ciphertext.
    Seal,
    /// Takes the ciphertext. Outputs the message.
    Open,
    /// `Seal`, to a key that was prepared beforehand.
    SealPrepared,
    /// `Seal`, with the import of the public key.
    SealFromBytes,
    /// `Open`, with the import of the private key.
    OpenFromBytes(Halves),
    /// Takes the message, seals and opens it, and outputs it.
    RoundTrip,
    /// Takes the message. Outputs its context's `enc` and the ciphertext.
    SealRecord(Buffer),
    /// Takes the next ciphertext of a context. Outputs the message.
    OpenRecord(Buffer),
    /// Takes a buffer. Outputs an export of that length.
    Export,
    /// Takes the message. Outputs `enc` and the ciphertext for each recipient.
    SealMany(Many),
    /// Outputs the message from each sender.
    OpenMany(Many),
    /// Outputs the message and a 32-byte export from each of so many senders' contexts.
    ReceiveMany(usize),
    /// Takes the message. Outputs `enc` and the chunks.
    Write(Framing),
    /// Takes the chunks. Outputs the message.
    Read(Framing),
}

/// What an import is given of a key pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halves {
    Private,
    Both,
}

/// How a long message is cut into chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Framing {
    Stream,
    /// A stream that is read with `zero_copy`.
    LentStream,
    /// Bare records of the stream's chunk length.
    Records,
    /// The same, each first copied out of an `io::Read`, as a stream's are.
    CopiedRecords,
}

/// Several messages, and how they are handed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Many {
    pub(crate) count: usize,
    pub(crate) how: Handover,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Handover {
    OneByOne,
    Batch,
    BatchOnTwoCores,
}

/// An operation, in a suite, on a message of some length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Task {
    pub(crate) ids: Ids,
    pub(crate) op: Op,
    pub(crate) length: usize,
}

impl Task {
    /// The KDF is HKDF-SHA256, except that P-384, P-521 and X448 keep the hash in their own names.
    pub(crate) const fn new(kem: Named, aead: Named, op: Op, length: usize) -> Self {
        let kdf = match kem.0 {
            0x0011 => 0x0002,
            0x0012 | 0x0021 => 0x0003,
            _ => 0x0001,
        };
        Self {
            ids: Ids {
                kem: kem.0,
                kdf,
                aead: aead.0,
            },
            op,
            length,
        }
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = |buffer: &Buffer| match buffer {
            Buffer::Allocated => "",
            Buffer::Callers => " into",
            Buffer::InPlace => " in place",
        };
        match self {
            Self::Generate => write!(f, "generate"),
            Self::Derive => write!(f, "derive"),
            Self::Import => write!(f, "import"),
            Self::Encap => write!(f, "encap"),
            Self::Decap => write!(f, "decap"),
            Self::Sender(mode) => write!(f, "{mode:?} sender"),
            Self::Receiver(mode) => write!(f, "{mode:?} receiver"),
            Self::Seal | Self::SealPrepared | Self::SealFromBytes | Self::SealMany(_) => {
                write!(f, "seal")
            }
            Self::Open | Self::OpenFromBytes(Halves::Private) | Self::OpenMany(_) => {
                write!(f, "open")
            }
            Self::OpenFromBytes(Halves::Both) => write!(f, "open, both halves"),
            Self::ReceiveMany(_) => write!(f, "open and export"),
            Self::RoundTrip => write!(f, "round trip"),
            Self::SealRecord(buffer) => write!(f, "seal{}", place(buffer)),
            Self::OpenRecord(buffer) => write!(f, "open{}", place(buffer)),
            Self::Export => write!(f, "export"),
            Self::Write(_) => write!(f, "write"),
            Self::Read(_) => write!(f, "read"),
        }
    }
}
