#![no_main]

libfuzzer_sys::fuzz_target!(
    init: hpke_fuzz::write_seeds(hpke_fuzz::values::seeds),
    |data: &[u8]| hpke_fuzz::values::check(data)
);
