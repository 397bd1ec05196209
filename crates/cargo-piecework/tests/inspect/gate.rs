//! `check` cannot pass by accident.

use serde_json::Value;

use crate::support::{Package, assert_has, marked_job, names};

/// The exit code, and the jobs that were checked.
fn check(package: &Package, flags: &str) -> (i32, Vec<String>) {
    let outcome = package.run(&format!("check --format json {flags}"));
    let report: Value = serde_json::from_str(&outcome.out).expect(&outcome.err);
    assert_eq!(report["passed"], outcome.code == 0);
    let own_name = |name: &&str| name.rsplit("::").next().unwrap().to_owned();
    let mut jobs: Vec<_> = names(&report).iter().map(own_name).collect();
    jobs.sort();
    (outcome.code, jobs)
}

fn tested(name: &str, element: &str) -> String {
    format!("{}#[test]\nfn runs() {{ {name}::run() }}\n", marked_job(name, element))
}

fn program(name: &str, element: &str) -> String {
    format!("{}fn main() {{ {name}::run() }}\n", marked_job(name, element))
}

#[test]
fn it_fails_if_it_has_checked_nothing() {
    let package = Package::with_main("fn main() {}");
    assert_eq!(check(&package, ""), (1, vec![]));
    assert_has(&package.run("check").err, "error: nothing was checked");
    assert_has(&package.run("check --examples").trouble(), "cargo linked no program");
}

#[test]
fn a_librarys_job_is_checked_once_whatever_else_the_package_has() {
    let package = Package::new("");
    package.write("src/lib.rs", tested("total", "f32"));
    package.write("tests/smoke.rs", "");
    for flags in ["", "--lib"] {
        assert_eq!(check(&package, flags), (1, vec!["total".into()]));
    }
    assert_has(&package.run("inspect total --lib --view ir").success().out, "fadd");

    package.write("tests/smoke.rs", "#[test]\nfn runs() { app::total::run() }");
    let errors = package.run("check").err;
    assert_eq!(errors.matches("error: job").count(), 1, "{errors}");
    assert_has(&errors, "note: found in `--lib`");
    assert_has(&errors, "1 of 1 job marked");
}

#[test]
fn it_covers_every_program_or_those_that_cargo_would_build() {
    let package = Package::new(
        "[features]\nextra = []\n[[example]]\nname = 'gated'\nrequired-features = ['extra']",
    );
    package.write("src/main.rs", program("bin", "u32") + &tested("unit", "f32"));
    package.write("examples/demo.rs", program("example", "u32"));
    package.write("examples/gated.rs", program("gated", "u32"));
    package.write("tests/outside.rs", tested("outside", "u32"));
    package.write("benches/speed.rs", tested("speed", "u32"));
    for (flags, code, jobs) in [
        ("", 1, "bin example outside speed unit"),
        ("--all-targets", 1, "bin example outside speed unit"),
        ("--bins", 0, "bin"),
        ("--tests", 1, "outside unit"),
        ("--test outside --bench speed", 0, "outside speed"),
        ("--bin app --example d*", 0, "bin example"),
        ("--examples --features extra", 0, "example gated"),
    ] {
        let (actual_code, actual_jobs) = check(&package, flags);
        assert_eq!((actual_code, &*actual_jobs.join(" ")), (code, jobs), "{flags}");
    }
}

#[test]
fn what_ships_is_judged_without_the_features_of_its_tests() {
    let package = Package::new(
        "[dependencies]\nreal.path = 'real'\n\
         [dev-dependencies]\nreal = { path = 'real', features = ['exact'] }",
    );
    package.write("real/Cargo.toml", "package.name = 'real'\nfeatures.exact = []");
    package.write(
        "real/src/lib.rs",
        r#"#[cfg(feature = "exact")] pub type T = u32; #[cfg(not(feature = "exact"))] pub type T = f32;"#,
    );
    package.write("src/main.rs", program("total", "real::T"));
    package.write("tests/smoke.rs", "");
    assert_eq!(check(&package, ""), (1, vec!["total".into()]));
}
