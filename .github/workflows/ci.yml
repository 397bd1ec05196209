name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  CARGO_TERM_COLOR: always
  # Expected compiler messages and the list of public items depend on the compiler's version.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo test --workspace --locked --no-fail-fast
      # Only a release build has a copy of each job for each CPU level.
      - run: cargo test --release --locked --examples -p piecework-examples

  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
      - run: cargo fmt --all --check
      - run: cargo clippy --workspace --all-targets --all-features --locked -- -D warnings
      - run: cargo doc --workspace --no-deps --all-features
        env:
          RUSTDOCFLAGS: -D warnings
      - run: scripts/verify interface
      - run: scripts/verify licenses
      - run: scripts/check-packages

  oldest-rust:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    env:
      RUSTUP_TOOLCHAIN: "1.94"
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.94 --profile minimal
      - run: cargo check --locked --all-features -p piecework -p cargo-piecework

  miri:
    strategy:
      fail-fast: false
      matrix:
        # Between them these use each part of the library that has `unsafe`, at sizes that Miri can take.
        tests:
          - -p piecework -p piecework-core -p piecework-temp --lib
          - -p piecework --doc
          - -p piecework --test small
          - -p check-programs --test calls -- --skip a_first_program
    runs-on: ubuntu-latest
    timeout-minutes: 120
    env:
      RUSTUP_TOOLCHAIN: nightly
      # The default pool's threads outlive `main`, and the scheduler reads the clock.
      MIRIFLAGS: -Zmiri-ignore-leaks -Zmiri-disable-isolation -Zmiri-num-cpus=3
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install nightly --profile minimal --component miri,rust-src
      - run: cargo miri test ${{ matrix.tests }}
