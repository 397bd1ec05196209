//! Which program is meant.

use crate::support::{COMMAND, DOUBLE, Outcome, Package, assert_has, command, names};

const LIBRARY: &str = "#[inline(never)]\npub fn double(values: &mut [f32]) { for value in values { *value *= 2.0 } }\n";
const CALLER: &str = "fn main() { app::double(std::hint::black_box(&mut [])) }";

fn workspace() -> Package {
    let root = Package::new("");
    root.write("Cargo.toml", "[workspace]\nmembers = ['client', 'server']\nresolver = '3'");
    for member in ["client", "server"] {
        root.write(
            &format!("{member}/Cargo.toml"),
            format!("[package]\nname = '{member}'\nedition = '2024'"),
        );
        root.write(&format!("{member}/src/main.rs"), DOUBLE);
    }
    root
}

#[test]
fn a_member_is_found_from_its_folder_by_name_or_by_manifest() {
    let root = workspace();
    let from = |folder, args| {
        Outcome::of(&mut command(
            COMMAND,
            &root.path(folder),
            &format!("piecework list double --format json {args}"),
        ))
        .json()
    };
    assert_eq!(names(&from("client/src", "")), ["client::double"]);
    assert_eq!(names(&from("", "-p server")), ["server::double"]);
    assert_eq!(names(&from("client/src", "--bin server")), ["server::double"]);
    assert_eq!(names(&from("", "--manifest-path client/Cargo.toml")), ["client::double"]);
}

#[test]
fn several_programs_or_a_wrong_name_list_choices_ready_to_paste() {
    let root = workspace();
    let choices = "pass one of:\n    -p client --bin client\n    -p server --bin server\n";
    assert_has(&root.run("list").trouble(), &format!("several programs fit; {choices}"));
    assert_has(
        &root.run("list --example demo").trouble(),
        &format!("there is no `--example demo` here; {choices}"),
    );
    assert_has(
        &root.run("list -p sever").trouble(),
        "no package `sever`; pass one of:\n    -p client\n    -p server\n",
    );
}

#[test]
fn list_goes_through_every_program_that_a_flag_asks_for() {
    let root = workspace();
    let listed = |flags| root.run(&format!("list double --format json {flags}")).json();
    for flags in ["--workspace", "--bins", "-p client -p server", "--bin client --bin s*"] {
        assert_eq!(names(&listed(flags)), ["client::double", "server::double"], "{flags}");
    }
    assert_eq!(names(&listed("--workspace --exclude cl*")), ["server::double"]);
    assert_has(&root.run("list double --workspace").out, "\n\n-p server --bin server\nfunction");
}

#[test]
fn default_run_settles_which_binary() {
    let package = Package::new("default-run = 'second'");
    package.write("src/bin/first.rs", DOUBLE);
    package.write("src/bin/second.rs", DOUBLE);
    assert_eq!(package.program("").file_stem().unwrap(), "second");
}

#[test]
fn a_library_is_seen_through_what_links_it() {
    let package = Package::new("");
    package.write(
        "src/lib.rs",
        format!("{LIBRARY}#[test]\nfn runs() {{ double(std::hint::black_box(&mut [])) }}"),
    );
    assert_has(&package.run("list app::double").success().out, "4 × f32");
    assert_has(&package.run("inspect app::double --view ir").success().out, "<4 x float>");

    package.write("examples/demo.rs", CALLER);
    assert_eq!(package.program("").file_stem().unwrap(), "demo");

    package.write("tests/outside.rs", format!("#[test]\n{CALLER}"));
    package.write("benches/speed.rs", format!("#[test]\n{CALLER}"));
    assert_has(
        &package.run("list").trouble(),
        "    --example demo\n    --test outside\n    --bench speed\n",
    );
    for flags in ["--test outside", "--bench speed", "--lib"] {
        assert_has(&package.run(&format!("list app::double {flags}")).success().out, "4 × f32");
    }
}

#[test]
fn a_dynamic_library_is_a_program() {
    let package = Package::new("[lib]\ncrate-type = ['cdylib']");
    package.write("src/lib.rs", "#[unsafe(no_mangle)]\nextern \"C\" fn double(values: &mut [f32; 999]) { for value in values { *value *= 2.0 } }");
    assert_has(&package.run("list double").success().out, "4 × f32");
}

#[test]
fn outside_a_workspace_cargo_says_so() {
    let empty = tempfile::tempdir().unwrap();
    assert_has(
        &Outcome::of(&mut command(COMMAND, empty.path(), "list")).trouble(),
        "could not find `Cargo.toml`",
    );
}

#[test]
fn a_member_has_the_features_that_cargo_would_give_it_from_there() {
    let root = workspace();
    root.write("shared/Cargo.toml", "package.name = 'shared'\nfeatures.wide = []");
    let alias = |cfg, ty| format!("#[cfg({cfg})]\npub type Real = {ty};\n");
    root.write(
        "shared/src/lib.rs",
        alias(r#"feature = "wide""#, "f64") + &alias(r#"not(feature = "wide")"#, "f32"),
    );
    for (member, features) in [("client", ""), ("server", "'wide'")] {
        let shared =
            format!("dependencies.shared = {{ path = '../shared', features = [{features}] }}");
        root.write(
            &format!("{member}/Cargo.toml"),
            format!("package = {{ name = '{member}', edition = '2024' }}\n{shared}"),
        );
        root.write(&format!("{member}/src/main.rs"), DOUBLE.replace("f32", "shared::Real"));
    }
    for (flags, width) in [
        ("--bin client", "2 × f64"),
        ("-p cl?ent", "4 × f32"),
        ("-p client -p serv* --bin client", "2 × f64"),
        ("--workspace --bin client", "2 × f64"),
    ] {
        assert_has(&root.run(&format!("list double {flags}")).success().out, width);
    }
}
