//! Where the generated files go.

use std::path::PathBuf;
use std::{env, fs};

pub fn write(name: &str, contents: impl AsRef<[u8]>) {
    let directory = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(directory.join(name), contents).expect("OUT_DIR is writable");
}
