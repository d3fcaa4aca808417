// must say: no method named `clone` found
// must say: SenderSecret

fn twice(secret: hpke_kit::SenderSecret<hpke_kit::kem::X25519>) {
    let _ = secret.clone();
}

fn main() {}
