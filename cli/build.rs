//! Links with `layout.ld` where the linker takes it. GNU ld and lld do, gold and mold do not, and which of them runs
//! is up to the user, so a trial link decides.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=cli/layout.ld");
    let argument = format!("-T{}", Path::new(&variable("CARGO_MANIFEST_DIR")).join("cli/layout.ld").display());
    if variable("CARGO_CFG_TARGET_OS") == "linux" && links_with(&argument) {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
}

fn links_with(argument: &str) -> bool {
    let folder = PathBuf::from(variable("OUT_DIR"));
    fs::write(folder.join("trial.rs"), "fn main() {}").expect("Cargo's output folder is writable");
    let trial = Command::new(variable("RUSTC"))
        .arg(folder.join("trial.rs"))
        .args(["--target", &variable("TARGET"), "--out-dir"])
        .arg(&folder)
        .args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")))
        .args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'))
        .arg(format!("-Clink-arg={argument}"))
        .output();
    trial.is_ok_and(|trial| trial.status.success())
}

fn variable(name: &str) -> String {
    env::var(name).expect("Cargo sets it for build scripts")
}
