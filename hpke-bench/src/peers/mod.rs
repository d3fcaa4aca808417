//! Other HPKE libraries. Each does only the operations that its own interface offers.

mod aws_lc;
mod hpke;
pub(crate) mod hpke_ng;
mod hpke_rs;
mod rustls;

use crate::contender::Contender;

pub(crate) fn all() -> Vec<Contender> {
    let mut peers = vec![
        aws_lc::contender(),
        rustls::contender(),
        hpke::contender(),
        hpke_ng::contender(),
    ];
    peers.extend(hpke_rs::contenders());
    peers
}
