//! One Oblivious HTTP exchange, with a post-quantum gateway key.

use anyhow::Result;
use hpke_kit::dynamic::Suite;
use recipes::ohttp::{Client, Gateway};

/// `GET https://example.com/` and `200`, in Binary HTTP.
const REQUEST: &[u8] = b"\x00\x03GET\x05https\x0bexample.com\x01/";
const RESPONSE: &[u8] = b"\x01\x40\xc8";

fn main() -> Result<()> {
    let suite = Suite::from_ids(0x647a, 0x0001, 0x0001)?;
    let gateway = Gateway::new(1, suite.generate_key()?, &[suite])?;
    let client = Client::new(&gateway.key_config()?)?;

    let (sent, client_key) = client.seal_request(REQUEST)?;
    let (request, gateway_key) = gateway.open_request(&sent)?;
    assert_eq!(request, REQUEST);

    let returned = gateway_key.seal(RESPONSE)?;
    assert_eq!(client_key.open(&returned)?, RESPONSE);

    println!("{suite}: {} bytes out, {} back", sent.len(), returned.len());
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}
