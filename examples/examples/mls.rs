//! An MLS Welcome: each new member gets its own secrets, all bound to one large group info.

use anyhow::Result;
use recipes::mls::{self, WithLabel};

fn main() -> Result<()> {
    let suite = mls::suite(1)?;
    let members = (0..1000)
        .map(|_| suite.generate_key())
        .collect::<Result<Vec<_>, _>>()?;
    let encrypted_group_info = vec![7; 250_000];
    let group_secrets = |member: usize| format!("joiner secret, and path secret {member}");

    let welcome = WithLabel::new(suite, "Welcome", &encrypted_group_info)?;
    let keys = members.iter().map(|member| member.public_key());
    let sealed = welcome.encrypt_each(keys.zip((0..).map(group_secrets)))?;

    let (kem_output, ciphertext) = &sealed[42];
    let opened = welcome.decrypt(&members[42], kem_output, ciphertext)?;
    assert_eq!(opened, group_secrets(42).as_bytes());

    println!("{suite}: welcomed {} members", sealed.len());
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}
