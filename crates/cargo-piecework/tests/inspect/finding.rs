//! Finding a function and its source lines, in a crate that does not use Piecework.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use crate::support::{DOUBLE, Outcome, Package, assert_has, assert_lacks, names};

fn on_binary(package: &Package, args: &str, program: &std::path::Path) -> Outcome {
    Outcome::of(package.command(args).arg("--binary").arg(program)).success()
}

#[test]
fn a_program_without_jobs_says_so_and_still_shows_its_functions() {
    let package = Package::with_main(DOUBLE);
    assert_has(&package.run("list").success().err, "the program has no jobs");
    assert_eq!(names(&package.run("inspect --format json").json()), ["app::double", "app::main"]);
    assert!(names(&package.run("list --functions fmt --format json").json()).len() > 10);
}

#[test]
fn a_function_without_code_says_what_became_of_it() {
    let package = Package::with_main(format!(
        "{}fn twice(x: f32) -> f32 {{ x * 2.0 }}\npub fn unused<T>() {{}}",
        DOUBLE.replace("*= 2.0", "= twice(*value)")
    ));
    assert_has(
        &package.run("inspect twice").trouble(),
        "`app::twice` is inside:\n    app::double\n",
    );
    assert_has(
        &package.run("inspect app::unused").trouble(),
        "if it is generic and nothing instantiates it",
    );
}

#[test]
fn a_function_of_stds_with_a_like_name_is_not_taken_for_the_users() {
    let package = Package::with_main(
        "pub fn scale() {}\nfn main() { std::hint::black_box(&mut [1_u32][..]).sort() }",
    );
    assert_has(&package.run("inspect scale").trouble(), "has no code for a function named");
}

#[test]
fn a_users_loop_is_not_excused_for_working_on_a_type_of_stds() {
    let package = Package::with_main(
        "#[inline(never)]
        fn both<T: Copy + std::ops::Add<Output = T>>(doubled: &mut [T], running: &mut [T]) {
            doubled.iter_mut().for_each(|x| *x = *x + *x);
            (1..running.len()).for_each(|i| running[i] = running[i] + running[i - 1]);
        }
        fn main() {
            both::<std::num::Wrapping<u32>>(std::hint::black_box(&mut []), std::hint::black_box(&mut []));
        }",
    );
    assert_has(&package.run("inspect both").success().out, "scalar: each iteration needs a value");
}

#[test]
fn the_source_shown_is_the_users_and_not_the_iterators() {
    let listing = Package::with_main(DOUBLE).run("inspect double").success().out;
    assert_has(&listing, "main.rs:3  values.iter_mut().for_each(|value| *value *= 2.0);");
    assert_eq!(listing.matches(".rs:").count(), listing.matches("main.rs:").count(), "{listing}");
}

#[test]
fn a_missing_empty_or_newer_source_only_degrades_the_view() {
    let package = Package::with_main(DOUBLE);
    let program = package.program("");

    let source = File::create(package.path("src/main.rs")).unwrap();
    // A file system's clock may not have moved since the build.
    source.set_modified(SystemTime::now() + Duration::from_secs(10)).unwrap();
    drop(source);
    let emptied = on_binary(&package, "inspect double", &program);
    assert_has(&emptied.err, "is newer than the program");
    fs::remove_file(package.path("src/main.rs")).unwrap();
    for outcome in [emptied, on_binary(&package, "inspect double", &program)] {
        assert_has(&outcome.out, "vectorised, 4 × f32");
        assert_has(&outcome.out, "main.rs:3\n");
    }
}

#[test]
#[cfg(not(windows))]
fn without_line_tables_a_remainder_makes_the_verdict_unsure() {
    let package = Package::with_main(DOUBLE);
    package.cargo("build --release");
    let listing = on_binary(&package, "inspect double", &package.path("target/release/app")).out;
    assert_has(&listing, "unsure: it may be the remainder of a vector loop");
    assert_has(&listing, "loop 1: vectorised, 4 × f32");
}

#[test]
fn two_names_of_one_function_are_both_listed() {
    let package = Package::new("[lib]\ncrate-type = ['cdylib']");
    let function = |name| {
        format!("#[unsafe(no_mangle)]\nextern \"C\" fn {name}(x: u32) -> u32 {{ x * x + 7 }}\n")
    };
    package.write("src/lib.rs", function("twin_one") + &function("twin_two"));
    let list = package.run("list twin_").success().out;
    assert_has(&list, "shares its code with twin_two");
    assert_has(&list, "shares its code with twin_one");
}

#[test]
fn odd_symbols_and_source_lines_show_as_text() {
    let source = DOUBLE.replace(
        "#[inline(never)]",
        "#[inline(never)] #[unsafe(export_name = \"<b>粒子\\x1b[2J\")]",
    );
    let package = Package::with_main(&source);
    let program = package.program("");
    package.write(
        "src/main.rs",
        b"\xef\xbb\xbf\r\n\r\na\tb \x1b]0;title\x07 \xff </script> \xe7\xb2\x92\r\n",
    );

    let listing = on_binary(&package, "inspect 粒子", &program).out;
    assert_has(&listing, "<b>粒子\\u{1b}[2J\n");
    assert_has(&listing, "main.rs:3  a    b \\u{1b}]0;title\\u{7} \u{fffd} </script> 粒\n");
    for args in
        ["list 粒子", "inspect main", "inspect 粒子 --format html", "inspect 粒子 --format json"]
    {
        let out = on_binary(&package, args, &program).out;
        assert!(
            !out.contains(|character: char| character.is_control() && character != '\n'),
            "{args}"
        );
    }
    assert_lacks(&on_binary(&package, "inspect 粒子 --format html", &program).out, "<b>");
    assert_eq!(
        names(&on_binary(&package, "list 粒子 --format json", &program).json()),
        ["<b>粒子\x1b[2J"]
    );
}
