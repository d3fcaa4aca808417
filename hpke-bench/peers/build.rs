//! Compiles the wrapper of `EVP_HPKE` against the AWS-LC that is in the program anyway.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "libraries")]
    {
        // The variable's name holds the version of aws-lc-sys.
        let (_, headers) = std::env::vars_os()
            .find(|(name, _)| {
                let name = name.to_string_lossy();
                name.starts_with("DEP_AWS_LC_") && name.ends_with("_INCLUDE")
            })
            .expect("aws-lc-sys says where its headers are");
        for file in ["evp_hpke.c", "peer.h", "steps.h"] {
            println!("cargo::rerun-if-changed=foreign/{file}");
        }
        cc::Build::new()
            .file("foreign/evp_hpke.c")
            .include(headers)
            .compile("peer_aws_lc");
    }
}
