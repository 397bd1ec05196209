//! Mistakes that must not compile, and the errors that they give.
//!
//! Each case is a file `AREA_MISTAKE.rs` in this directory. `TRYBUILD=overwrite` rewrites the
//! expected errors, which are then to be read as a new user would.

#[test]
fn mistakes_give_the_expected_errors() {
    trybuild::TestCases::new().compile_fail("tests/compile_fail/*_*.rs");
}
