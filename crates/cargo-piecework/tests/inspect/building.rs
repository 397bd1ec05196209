//! The program that is shown is the one that ships, whatever cargo's settings.

use std::env::consts::EXE_SUFFIX;
use std::fs;

use cargo_piecework::inspect::binary::Binary;

use crate::support::{DOUBLE, Outcome, Package, assert_has, assert_lacks};

/// Compiles only with the flags that the tests set, and has a build script that must not see ours.
fn needing_flags() -> Package {
    let package = Package::with_main(format!(
        "#[cfg(not(mode = \"a b\"))]\ncompile_error!(\"flag lost\");\n{DOUBLE}"
    ));
    package.write(
        "build.rs",
        "#[cfg(piecework_inspect)]\ncompile_error!(\"flag leaked\");\nfn main() {}",
    );
    package
}

#[test]
fn moved_folders_and_a_configured_target_are_followed() {
    let package = Package::with_main(DOUBLE);
    let version = package.cargo("-vV").out;
    let host = version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
    package.write(
        ".cargo/config.toml",
        format!("[build]\ntarget-dir = 'out'\nbuild-dir = 'work'\ntarget = '{host}'"),
    );

    assert!(package.program("").ends_with(format!("out/piecework/{host}/release/app{EXE_SUFFIX}")));
    assert!(package.path("work/piecework").is_dir() && !package.path("work/release").exists());
    assert!(!package.path("target").exists());
}

#[test]
fn rustflags_are_kept_wherever_they_are_set_and_can_be_printed() {
    let package = needing_flags();
    let flags = r#"rustflags = ['--cfg', 'mode="a b"']"#;
    for config in [
        format!("[build]\n{flags}"),
        format!("[build]\nrustflags = ['--cfg=overruled']\n[target.'cfg(all())']\n{flags}"),
    ] {
        package.write(".cargo/config.toml", config);
        let printed = package.run("list double --verbose").success().err;
        assert_has(&printed, r#"rustflags: ["--cfg", "mode=\"a b\"", "-Cdebuginfo"#);
    }

    package.write(".cargo/config.toml", "[build]\nrustflags = ['--no-such-flag']");
    Outcome::of(
        package.command("list double").env("CARGO_ENCODED_RUSTFLAGS", "--cfg\x1fmode=\"a b\""),
    )
    .success();
    Outcome::of(package.command("list double").env("RUSTFLAGS", r#"--cfg mode="a\x20b""#))
        .success();
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_target_cpu_in_the_users_flags_shows_in_the_code() {
    let package = Package::with_main(DOUBLE);
    assert_has(
        &Outcome::of(package.command("list double").env("RUSTFLAGS", "-Ctarget-cpu=x86-64-v3")).out,
        "8 × f32",
    );
}

#[test]
fn every_profile_shows_the_bytes_that_ship() {
    // The loop can be vectorised only once `twice` is inlined, which takes link-time optimisation.
    let profiles = [
        ("thin", "lto = 'thin'\nstrip = true", true),
        ("fat", "lto = true\npanic = 'abort'\ncodegen-units = 1", true),
        ("single", "codegen-units = 1\nstrip = 'debuginfo'", false),
        ("many", "codegen-units = 256", false),
    ];
    let tables: String = profiles
        .iter()
        .map(|(name, keys, _)| format!("[profile.{name}]\ninherits = 'release'\n{keys}\n"))
        .collect();
    let package = Package::new(&tables);
    package.write(
        "src/lib.rs",
        "pub fn twice(x: f32) -> f32 { inner(x) }\nfn inner(x: f32) -> f32 { x * 2.0 }",
    );
    package.write("src/main.rs", DOUBLE.replace("*value *= 2.0", "*value = app::twice(*value)"));
    package.write(".cargo/config.toml", "[build]\nincremental = false");

    for (profile, _, has_lto) in profiles {
        let report =
            package.run(&format!("inspect double --format json --profile {profile}")).json();
        let entry = &report["items"][0]["levels"][0];
        assert!(
            !has_lto || entry["verdict"]["kind"] == "vectorized",
            "{profile}: {}",
            entry["verdict"]
        );

        package.cargo(&format!("build --profile {profile}"));
        let shipped = fs::read(package.path(&format!("target/{profile}/app{EXE_SUFFIX}"))).unwrap();
        let binary = Binary::open(report["program"].as_str().unwrap().as_ref()).unwrap();
        let code = binary.code(binary.function_at(entry["address"].as_u64().unwrap()).unwrap());
        assert!(memchr::memmem::find(&shipped, code).is_some(), "{profile}");
    }
}

#[test]
fn a_second_look_builds_nothing_and_the_normal_build_stays_fresh() {
    let package = Package::with_main(DOUBLE);
    package.cargo("build --release");
    assert_has(&package.run("inspect double").success().err, "Compiling");
    package.run("inspect double --view ir").success();

    assert_lacks(&package.run("inspect double").success().err, "Compiling");
    assert_lacks(&package.cargo("build --release").err, "Compiling");
}

#[test]
fn changed_sources_are_built_first() {
    let package = Package::with_main(DOUBLE);
    assert_has(&package.run("inspect double").out, "vectorised, 4 × f32");
    package.write("src/main.rs", DOUBLE.replace("f32", "f64"));
    assert_has(&package.run("inspect double").out, "vectorised, 2 × f64");
}

#[test]
fn a_crate_that_does_not_compile_gives_the_compilers_errors() {
    let message = Package::with_main("fn main() { let _: u8 = \"\"; }").run("list").trouble();
    assert_has(&message, "error[E0308]: mismatched types");
    assert_has(&message, "cargo could not build `app`");
}

#[test]
fn features_reach_cargo_and_an_unoptimised_profile_gets_a_warning() {
    let package = Package::new("[features]\ndefault = ['off']\noff = []\non = []");
    package.write(
        "src/main.rs",
        format!(
            "#[cfg(any(feature = \"off\", not(feature = \"on\")))]\ncompile_error!(\"\");\n{DOUBLE}"
        ),
    );
    let outcome =
        package.run("list double --no-default-features --features on --profile dev").success();
    assert_has(&outcome.err, "profile `dev` has opt-level 0");
}

#[test]
fn ir_and_remarks_belong_to_the_function_with_one_codegen_unit_or_many() {
    let package = Package::new("[profile.single]\ninherits = 'release'\ncodegen-units = 1");
    package.write(
        "src/lib.rs",
        "#[inline(never)]\npub fn total(values: &[f32]) -> f32 {\n    values.iter().sum()\n}",
    );
    package.write(
        "src/main.rs",
        DOUBLE.replace(
            "fn main() {",
            "fn main() {\n    std::hint::black_box(app::total(std::hint::black_box(&[])));",
        ),
    );

    for profile in ["release", "single"] {
        let view = |function, view| {
            package
                .run(&format!("inspect {function} --view {view} --profile {profile}"))
                .success()
                .out
        };
        let ir = view("double", "ir");
        assert_has(&ir, "@\"app::double\"(");
        assert_has(&ir, "<4 x float>");
        assert_lacks(&ir, "!dbg");

        let remarks = view("double", "remarks");
        assert_has(&remarks, "main.rs:3  values.iter_mut()");
        assert_has(&remarks, "vectorized loop (vectorization width: 4");
        assert_lacks(&remarks, "floating-point");
        if cfg!(target_arch = "x86_64") {
            assert_has(&view("total", "remarks"), "reorder floating-point operations");
        }
    }
}

#[test]
fn flags_count_however_cargo_comes_by_them() {
    let needs = |name| format!("#[cfg(not({name}))]\ncompile_error!(\"{name} lost\");\n");
    let package =
        Package::with_main(["included", "variable", "argument"].map(needs).concat() + DOUBLE);
    package.write(".cargo/config.toml", "include = ['team.toml']");
    package
        .write(".cargo/team.toml", "build.rustflags = ['--cfg=included', '-Cno-vectorize-loops']");
    let mut command = package.command("list double --config build.rustflags=['--cfg=argument']");
    let listed = Outcome::of(command.env("CARGO_BUILD_RUSTFLAGS", "--cfg=variable")).success();
    assert_lacks(&listed.out, "× f32");
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux", target_env = "gnu"))]
fn flags_that_depend_on_others_apply_and_the_linker_strips_nothing() {
    let package = needing_flags();
    package.write(
        ".cargo/config.toml",
        r#"target.x86_64-unknown-linux-gnu.rustflags = ['-Ctarget-feature=+avx2', '-C', 'link-arg=-s']
        target.'cfg(target_feature = "avx2")'.rustflags = ['--cfg', 'mode="a b"']"#,
    );
    assert_has(&package.run("list double").success().out, "8 × f32");
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn a_fill_passes_with_the_c_library_linked_in() {
    let package = Package::with_main(DOUBLE.replace("*= 2.0", "= 0.0"));
    let mut list = package.command("list double --format json");
    let report = Outcome::of(list.env("RUSTFLAGS", "-Ctarget-feature=+crt-static")).json();
    assert_eq!(report["items"][0]["levels"][0]["verdict"]["kind"], "replaced");
}

#[test]
fn a_folder_may_have_braces_in_its_name_and_the_target_folder_can_be_given() {
    let package = Package::new("");
    package.write("{a}/Cargo.toml", "[package]\nname = 'inner'\nedition = '2024'\n[workspace]");
    package.write("{a}/src/main.rs", DOUBLE);
    let run = |args| Outcome::of(package.command(args).current_dir(package.path("{a}/src")));
    assert_has(&run("list double").success().out, "4 × f32");
    assert_eq!(run("list double -q -j 1 --frozen --target-dir out").success().err, "");
    assert!(package.path("{a}/src/out/piecework/release").is_dir());
}
