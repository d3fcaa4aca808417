//! Each library as a [`Peer`](crate::peer::Peer).

mod aws_lc;
mod child;
mod hpke;
mod hpke_ng;
mod hpke_rs;
mod ours;
mod typed;

pub(crate) use self::aws_lc::AwsLc;
pub(crate) use self::child::Child;
pub(crate) use self::hpke::hpke;
pub(crate) use self::hpke_ng::hpke_ng;
pub(crate) use self::hpke_rs::HpkeRs;
pub(crate) use self::ours::Ours;
