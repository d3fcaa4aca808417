//! hpke-kit's streams against the `ohttp` crate's, as the bodies of chunked requests.

use std::error::Error;
use std::io::{Read, Write};

use futures::executor::block_on;
use futures::{AsyncReadExt, AsyncWriteExt};
use hpke_kit::dynamic::{Hpke, PrivateKey, Suite};
use hpke_kit::stream::{DEFAULT_CHUNK_LEN as CHUNK, Reader, Writer};
use ohttp::hpke::{Aead, Kdf, Kem};
use ohttp::{ClientRequest, KeyConfig, Server, SymmetricSuite};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const KEY_ID: u8 = 1;
const AEADS: [Aead; 2] = [Aead::Aes128Gcm, Aead::ChaCha20Poly1305];
/// Empty, either side of each change of prefix length, and around whole chunks.
const LENS: [usize; 10] = [
    0,
    1,
    47,
    48,
    CHUNK - 17,
    CHUNK - 16,
    CHUNK - 1,
    CHUNK,
    CHUNK + 1,
    100_000,
];

/// One gateway key, as each library holds it.
struct Gateway {
    config: KeyConfig,
    key: PrivateKey,
    header: Vec<u8>,
    hpke: Hpke,
}

impl Gateway {
    fn new(aead: Aead) -> Result<Self> {
        let (kem, kdf, ikm) = (Kem::X25519Sha256, Kdf::HkdfSha256, [7; 32]);
        let ids: [u16; 3] = [kem.into(), kdf.into(), aead.into()];
        let suite = Suite::from_ids(ids[0], ids[1], ids[2])?;
        let header = [&[KEY_ID], ids.map(u16::to_be_bytes).as_flattened()].concat();
        Ok(Self {
            config: KeyConfig::derive(KEY_ID, kem, vec![SymmetricSuite::new(kdf, aead)], &ikm)?,
            key: suite.derive_key(&ikm)?,
            hpke: suite.with_info(&[b"message/bhttp chunked request\0", &header[..]].concat())?,
            header,
        })
    }
}

fn body(len: usize) -> Vec<u8> {
    (0..251).cycle().take(len).collect()
}

#[test]
fn ohttp_reads_our_streams() -> Result {
    for aead in AEADS {
        let gateway = Gateway::new(aead)?;
        for body in LENS.map(body) {
            // A flush moves the tail from the final chunk to one of its own.
            for flush in [false, true] {
                let (enc, sender) = gateway.hpke.sender(gateway.key.public_key())?;
                let mut writer = Writer::new(sender, [&gateway.header, enc.as_ref()].concat());
                writer.write_all(&body)?;
                if flush {
                    writer.flush()?;
                }
                let request = writer.finish()?;

                let server = Server::new(gateway.config.clone())?;
                let mut opened = Vec::new();
                block_on(
                    server
                        .decapsulate_stream(&request[..])
                        .read_to_end(&mut opened),
                )?;
                assert_eq!(opened, body);
            }
        }
    }
    Ok(())
}

#[test]
fn we_read_ohttps_streams() -> Result {
    for aead in AEADS {
        let gateway = Gateway::new(aead)?;
        for body in LENS.map(body) {
            let mut request = Vec::new();
            let client = ClientRequest::from_encoded_config(&gateway.config.encode()?)?;
            let mut writer = client.encapsulate_stream(&mut request)?;
            block_on(writer.write_all(&body))?;
            block_on(writer.close())?;
            drop(writer);

            let rest = request
                .strip_prefix(&gateway.header[..])
                .ok_or("wrong header")?;
            let (enc, stream) = rest.split_at(32);
            let mut opened = Vec::new();
            Reader::new(gateway.hpke.receiver(&gateway.key, enc)?, stream)
                .read_to_end(&mut opened)?;
            assert_eq!(opened, body);
        }
    }
    Ok(())
}
