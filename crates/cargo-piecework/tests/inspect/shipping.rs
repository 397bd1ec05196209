//! Every function that is shown equals one of the user's own `cargo build`, and the other way round.
#![cfg(all(target_arch = "x86_64", target_os = "linux", target_env = "gnu"))]

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use cargo_piecework::inspect::binary::Binary;
use iced_x86::{Decoder, DecoderOptions};
use serde_json::Value;

use crate::support::{COMMAND, Outcome, Package, command};

/// Each function's bytes, with zeros for the addresses of whatever is outside it, and its name.
fn functions(program: &Value) -> Functions {
    let binary = Binary::open(program.as_str().unwrap().as_ref()).unwrap();
    let relocatable = |id: usize| {
        let (addresses, mut code) = (&binary.functions[id].addresses, binary.code(id).to_vec());
        let mut decoder =
            Decoder::with_ip(64, binary.code(id), addresses.start, DecoderOptions::NONE);
        while decoder.can_decode() {
            let (start, instruction) = (decoder.position(), decoder.decode());
            let offsets = decoder.get_constant_offsets(&instruction);
            let target = instruction.near_branch_target();
            if instruction.is_ip_rel_memory_operand() {
                code[start + offsets.displacement_offset()..][..4].fill(0);
            } else if target != 0 && !addresses.contains(&target) {
                code[start + offsets.immediate_offset()..][..offsets.immediate_size()].fill(0);
            }
        }
        (code, binary.functions[id].name().to_owned())
    };
    // With debug information, the `main` that rustc writes for C's runtime reads a byte for gdb.
    (0..binary.functions.len()).map(relocatable).filter(|(_, name)| name != "main").collect()
}

type Functions = HashMap<Vec<u8>, String>;

/// `run` makes the command for a program and its arguments.
fn shipped(flags: &str, run: impl Fn(&str, &str) -> Command) -> Functions {
    let build = format!("build --message-format json {flags}");
    let messages = Outcome::of(&mut run(env!("CARGO"), &build)).success().out;
    let mut messages = messages.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    functions(&messages.rfind(|it| it["executable"].is_string()).unwrap()["executable"])
}

fn shown(flags: &str, run: impl Fn(&str, &str) -> Command) -> Functions {
    let list = format!("list --format json {flags}");
    let shown = functions(&Outcome::of(&mut run(COMMAND, &list)).json()["program"]);
    assert!(shown.len() > 100, "{flags}");
    shown
}

/// Compares the functions whose names `matter`.
#[track_caller]
fn assert_same_code(case: &str, shown: &Functions, shipped: &Functions, matter: fn(&str) -> bool) {
    let only_in = |a: &Functions, b: &Functions| -> Vec<_> {
        assert!(a.values().any(|name| matter(name)), "{case}");
        let differing = a.iter().filter(|(code, name)| matter(name) && !b.contains_key(*code));
        differing.map(|(_, name)| name.clone()).collect()
    };
    assert_eq!((only_in(shown, shipped), only_in(shipped, shown)), (vec![], vec![]), "{case}");
}

#[test]
fn however_cargo_is_configured() {
    let package = Package::new("[dependencies]\nloops.path = 'loops'");
    package.write("loops/Cargo.toml", "package = { name = 'loops', edition = '2024' }");
    package.write(
        "loops/src/lib.rs",
        "pub fn halve(x: f32) -> f32 { step(x) }
        fn step(x: f32) -> f32 { x * 0.5 }
        pub fn total(all: &[u32]) -> u32 { all.iter().map(|x| x * x).sum() }
        pub fn apply<T: Copy>(all: &mut [T], f: impl Fn(T) -> T) { for x in all { *x = f(*x) } }",
    );
    package.write(
        "src/main.rs",
        r#"use std::hint::black_box;
        fn main() {
            loops::apply(black_box(&mut [][..]), loops::halve);
            loops::apply(black_box(&mut [][..]), |x: u32| x + x / 3);
            println!("{}", loops::total(black_box(&[])));
        }"#,
    );
    package.write(".cargo/team.toml", "build.rustflags = ['-Cno-vectorize-loops']");
    let host = "x86_64-unknown-linux-gnu";
    let by_feature = format!(
        "target.{host}.rustflags = ['-Ctarget-feature=+avx2']
        target.'cfg(target_feature = \"avx2\")'.rustflags = ['-Coverflow-checks']"
    );
    for (config, variable, flags) in [
        ("", None, "--release"),
        ("include = ['team.toml']", None, "--release"),
        (
            "build.rustflags = ['-Ctarget-cpu=x86-64-v4']",
            Some(("CARGO_BUILD_RUSTFLAGS", "-Cforce-frame-pointers")),
            "--release",
        ),
        (&by_feature, None, "--release"),
        (
            &by_feature,
            Some(("RUSTFLAGS", "-Ctarget-cpu=x86-64-v2")),
            &format!("-r --target {host}"),
        ),
        (
            "profile.release.package.loops.opt-level = 1",
            None,
            "-r --config profile.release.panic='abort'",
        ),
        (
            "profile.release.codegen-units = 1",
            Some(("CARGO_PROFILE_RELEASE_LTO", "fat")),
            "--release",
        ),
        (
            "profile.quick = { inherits = 'dev', opt-level = 2, incremental = false }",
            None,
            "--profile quick",
        ),
    ] {
        package.write(".cargo/config.toml", config);
        let run = |program: &str, args: &str| {
            let mut command = command(program, &package.path(""), args);
            command.envs(variable);
            command
        };
        let case = format!("{config} {variable:?} {flags}");
        assert_same_code(&case, &shown(flags, run), &shipped(flags, run), |_| true);
    }
}

/// LLVM meets functions in the order of their symbols. So in a program of this size the other style
/// of names changes a few choices, though none in a job's loop, and moves the thread-locals.
#[test]
#[ignore = "builds Piecework twice more"]
fn with_real_jobs() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    for name in ["copies", "faults"] {
        let flags = format!("--release -p check-inspected --bin {name}");
        let run = |program: &str, args: &str| command(program, folder, args);
        let run_with_same_names = |program: &str, args: &str| {
            let mut command = run(program, args);
            command.env("RUSTFLAGS", "-Csymbol-mangling-version=v0");
            command
        };
        let is_loop = |name: &str| name.contains("__piecework_") && name.contains("_entry");
        let shown = shown(&flags, run);
        assert_same_code(name, &shown, &shipped(&flags, run), is_loop);
        assert_same_code(name, &shown, &shipped(&flags, run_with_same_names), |_| true);
    }
}
