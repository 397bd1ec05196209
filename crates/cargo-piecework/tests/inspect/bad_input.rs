//! Files that cannot be read, and output that cannot be written.

use std::fs;
use std::io;
use std::path::Path;

use cargo_piecework::inspect::binary::Binary;
use cargo_piecework::inspect::inspector::Inspector;
use cargo_piecework::inspect::listing::{Listing, Options};

use crate::formats::{TARGETS, X86_ELF};
use crate::support::{
    COMMAND, DOUBLE, Outcome, Package, assert_has, command, fixture, on_sample, sample,
};

const WINDOWS: &str = "x86_64-pc-windows-msvc";

fn bytes_of(target: &str) -> Vec<u8> {
    fs::read(fixture("formats").join(sample(target))).unwrap()
}

fn pdb_of(target: &str) -> Vec<u8> {
    fs::read(fixture("formats").join(sample(target)).with_extension("pdb")).unwrap()
}

fn complaint(folder: &Package, contents: &[u8]) -> String {
    folder.write("program", contents);
    folder.run("inspect --binary program").trouble()
}

#[test]
fn a_foreign_file_gets_its_cause() {
    let folder = Package::new("");
    let patched = |at: usize, byte| {
        let mut elf = bytes_of(X86_ELF);
        elf[at] = byte;
        elf
    };
    for (contents, cause) in [
        (Vec::new(), "the file is empty"),
        (b"#!/bin/sh\necho this is a script\n".to_vec(), "it is not an ELF, Mach-O or PE program"),
        (b"\0asm\x01\0\0\0".to_vec(), "it is WebAssembly"),
        (b"!<arch>\n".to_vec(), "it is a static library"),
        ([&b"\xca\xfe\xba\xbe"[..], &[0; 60]].concat(), "it is a universal binary"),
        (patched(16, 1), "it is an object file"),
        (patched(18, 243), "its code is for Riscv64"),
    ] {
        assert_has(&complaint(&folder, &contents), &format!("cannot inspect `program`: {cause}"));
    }
    assert_has(&folder.run("list --binary .").trouble(), "it is not a file");
    assert_has(&folder.run("list --binary absent").trouble(), "cannot inspect `absent`");
}

#[test]
fn a_cut_off_file_is_called_that() {
    let folder = Package::new("");
    for target in TARGETS {
        let whole = bytes_of(target);
        for length in [20, whole.len() / 3] {
            assert_has(&complaint(&folder, &whole[..length]), "it is cut off or damaged");
        }
    }
}

#[test]
#[cfg(not(windows))]
fn a_stripped_program_is_called_that() {
    let package = Package::new("[profile.release]\nstrip = true");
    package.write("src/main.rs", DOUBLE);
    package.cargo("build --release");
    assert_has(&package.run("check --binary target/release/app").trouble(), "it is stripped");
}

#[test]
fn a_missing_foreign_or_cut_off_pdb_is_named() {
    let folder = Package::new("");
    assert_has(&complaint(&folder, &bytes_of(WINDOWS)), ".pdb`, which is not beside it");
    folder.write("program.pdb", pdb_of("aarch64-pc-windows-msvc"));
    assert_has(&complaint(&folder, &bytes_of(WINDOWS)), "`program.pdb` belongs to another build");
    folder.write("program.pdb", &pdb_of(WINDOWS)[..5000]);
    assert_has(&complaint(&folder, &bytes_of(WINDOWS)), "`program.pdb` is cut off or damaged");
}

#[test]
fn damaged_bytes_anywhere_cause_no_panic() {
    let folder = Package::new("");
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut random = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize
    };
    let mut listed = 0;
    for target in TARGETS {
        folder.write(
            "program.pdb",
            if target.contains("windows") { pdb_of(target) } else { Vec::new() },
        );
        for _ in 0..40 {
            let mut bytes = bytes_of(target);
            let filled: Vec<_> =
                (0..bytes.len().min(20_000)).filter(|&at| bytes[at] != 0).collect();
            (0..12).for_each(|_| bytes[filled[random() % filled.len()]] = random() as u8);
            folder.write("program", bytes);
            if let Ok(binary) = Binary::open(&folder.path("program")) {
                let inspector = Inspector::new(binary, "formats", Path::new(""));
                listed += usize::from(
                    !Listing::of_program(&inspector, Options::default()).rows.is_empty(),
                );
            }
        }
    }
    assert!(listed > 100, "most of the damage should reach the analysis, but {listed} did");
}

#[test]
fn a_closed_pipe_is_quiet_and_does_not_hide_a_failed_check() {
    for (args, code) in [
        ("list", 0),
        ("inspect", 0),
        ("inspect --format json", 0),
        ("inspect --format html", 0),
        ("check --format json", 1),
    ] {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let outcome = Outcome::of(
            command(COMMAND, &fixture("formats"), args)
                .args(["--binary", &sample(X86_ELF)])
                .stdout(writer),
        );
        assert_eq!(outcome.code, code, "{args}: {}", outcome.err);
        assert!(!outcome.err.to_lowercase().contains("pipe"), "{}", outcome.err);
    }
}

#[test]
fn output_goes_to_a_file_in_the_format_of_its_name_but_never_over_the_program() {
    let folder = Package::new("");
    folder.write("program", bytes_of(X86_ELF));
    folder.run("inspect --binary program -o page.HTML").success();
    assert!(fs::read_to_string(folder.path("page.HTML")).unwrap().starts_with("<!doctype html>"));

    assert_has(
        &folder.run("inspect --binary program -o absent/page.html").trouble(),
        "cannot write `absent/page.html`",
    );
    assert_has(
        &folder.run("inspect --binary program -o ./program").trouble(),
        "is the program itself",
    );
    assert_eq!(fs::read(folder.path("program")).unwrap(), bytes_of(X86_ELF));
}

#[test]
fn flags_that_cannot_go_together_say_why() {
    assert_has(&on_sample(X86_ELF, "list --example demo").trouble(), "takes none of cargo's flags");
    assert_has(&on_sample(X86_ELF, "inspect --view ir").trouble(), "need a build by cargo");
    assert_has(
        &on_sample(X86_ELF, "inspect --view ir --format json").trouble(),
        "as text or in the viewer only",
    );
}
