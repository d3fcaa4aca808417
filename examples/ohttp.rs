//! Oblivious HTTP with a post-quantum key, and a gateway that opens its requests as a batch.

use anyhow::Result;
use hpke_kit::dynamic::Suite;
use recipes::ohttp::{Client, Gateway};

/// `GET https://example.com/` and `200`, in Binary HTTP.
const REQUEST: &[u8] = b"\x00\x03GET\x05https\x0bexample.com\x01/";
const RESPONSE: &[u8] = b"\x01\x40\xc8";

fn main() -> Result<()> {
    let suite = Suite::from_ids(0x647a, 0x0001, 0x0001)?;
    let gateway = Gateway::new(1, suite.generate_key()?, &[suite])?;
    let client = Client::from_ohttp_keys(&gateway.ohttp_keys()?)?;

    let (sent, client_keys): (Vec<_>, Vec<_>) = (0..16)
        .map(|_| client.seal_request(REQUEST))
        .collect::<Result<_>>()?;

    for (opened, client_key) in gateway.open_requests(&sent).into_iter().zip(client_keys) {
        let (request, gateway_key) = opened?;
        assert_eq!(request, REQUEST);
        let returned = gateway_key.seal(RESPONSE)?;
        assert_eq!(client_key.open(&returned)?, RESPONSE);
    }

    println!(
        "{suite}: answered {} requests of {} bytes",
        sent.len(),
        sent[0].len()
    );
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}
