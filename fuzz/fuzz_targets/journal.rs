#![no_main]

use cfglearn::oracle::readers;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = readers::journal(bytes);
    // A mutation hardly ever keeps a record's checksum right, so the input is read again with right ones.
    let mended = bytes.split_inclusive(|&byte| byte == b'\n').flat_map(|line| match line.split_at_checked(8).filter(|_| !line.starts_with(b"cfglearn")) {
        Some((_, rest @ [b' ', record @ .., b'\n'])) => {
            [format!("{:08x}", crc32fast::hash(record)).as_bytes(), rest].concat()
        }
        _ => line.to_vec(),
    });
    let _ = readers::journal(&mended.collect::<Vec<_>>());
});
