//! A static for each suite.

use rustls::crypto::hpke::Hpke;

/// A row has the ids of a KEM and a KDF, then the names of their suites with each of the three AEADs.
macro_rules! suites {
    ($(#[$enabled:meta] {
        $(($kem:literal, $kdf:literal) => $aes_128:ident, $aes_256:ident, $chacha:ident;)*
    })*) => {
        /// Every suite that the enabled features give, for `rustls::client::EchConfig::new`.
        ///
        /// Each KEM comes with the KDF of its strength. [`Suite::from_ids`](crate::Suite::from_ids)
        /// makes the other mixtures.
        pub static ALL_SUPPORTED_SUITES: &[&dyn Hpke] = &[
            $($(#[$enabled] $aes_128, #[$enabled] $aes_256, #[$enabled] $chacha,)*)*
        ];

        $($(
            #[doc = concat!("KEM ", stringify!($kem), " with KDF ", $kdf, " and AES-128-GCM.")]
            #[$enabled]
            pub static $aes_128: &crate::Suite = &crate::Suite::from_ids($kem, $kdf, 1);
            #[doc = concat!("KEM ", stringify!($kem), " with KDF ", $kdf, " and AES-256-GCM.")]
            #[$enabled]
            pub static $aes_256: &crate::Suite = &crate::Suite::from_ids($kem, $kdf, 2);
            #[doc = concat!("KEM ", stringify!($kem), " with KDF ", $kdf, " and ChaCha20-Poly1305.")]
            #[$enabled]
            pub static $chacha: &crate::Suite = &crate::Suite::from_ids($kem, $kdf, 3);
        )*)*
    };
}

suites! {
    #[cfg(any(feature = "aws-lc", feature = "ring", feature = "rustcrypto"))] {
        (0x0010, 1) => DH_KEM_P256_HKDF_SHA256_AES_128, DH_KEM_P256_HKDF_SHA256_AES_256,
            DH_KEM_P256_HKDF_SHA256_CHACHA20_POLY1305;
        (0x0011, 2) => DH_KEM_P384_HKDF_SHA384_AES_128, DH_KEM_P384_HKDF_SHA384_AES_256,
            DH_KEM_P384_HKDF_SHA384_CHACHA20_POLY1305;
        (0x0020, 1) => DH_KEM_X25519_HKDF_SHA256_AES_128, DH_KEM_X25519_HKDF_SHA256_AES_256,
            DH_KEM_X25519_HKDF_SHA256_CHACHA20_POLY1305;
    }
    #[cfg(any(feature = "aws-lc", feature = "rustcrypto"))] {
        (0x0012, 3) => DH_KEM_P521_HKDF_SHA512_AES_128, DH_KEM_P521_HKDF_SHA512_AES_256,
            DH_KEM_P521_HKDF_SHA512_CHACHA20_POLY1305;
    }
    #[cfg(feature = "rustcrypto")] {
        (0x0021, 3) => DH_KEM_X448_HKDF_SHA512_AES_128, DH_KEM_X448_HKDF_SHA512_AES_256,
            DH_KEM_X448_HKDF_SHA512_CHACHA20_POLY1305;
    }
    #[cfg(all(feature = "pq", any(feature = "aws-lc", feature = "rustcrypto", all(feature = "libcrux", feature = "ring"))))] {
        (0x0040, 1) => ML_KEM_512_HKDF_SHA256_AES_128, ML_KEM_512_HKDF_SHA256_AES_256,
            ML_KEM_512_HKDF_SHA256_CHACHA20_POLY1305;
        (0x0041, 1) => ML_KEM_768_HKDF_SHA256_AES_128, ML_KEM_768_HKDF_SHA256_AES_256,
            ML_KEM_768_HKDF_SHA256_CHACHA20_POLY1305;
        (0x0042, 2) => ML_KEM_1024_HKDF_SHA384_AES_128, ML_KEM_1024_HKDF_SHA384_AES_256,
            ML_KEM_1024_HKDF_SHA384_CHACHA20_POLY1305;
        (0x0050, 1) => MLKEM768_P256_HKDF_SHA256_AES_128, MLKEM768_P256_HKDF_SHA256_AES_256,
            MLKEM768_P256_HKDF_SHA256_CHACHA20_POLY1305;
        (0x0051, 2) => MLKEM1024_P384_HKDF_SHA384_AES_128, MLKEM1024_P384_HKDF_SHA384_AES_256,
            MLKEM1024_P384_HKDF_SHA384_CHACHA20_POLY1305;
        (0x647a, 1) => MLKEM768_X25519_HKDF_SHA256_AES_128, MLKEM768_X25519_HKDF_SHA256_AES_256,
            MLKEM768_X25519_HKDF_SHA256_CHACHA20_POLY1305;
    }
}
