name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install the tools
        run: |
          rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt
          rustup default 1.95.0
          sudo apt-get update
          sudo apt-get install --yes sqlite3
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            target
          key: test-1.95.0-${{ hashFiles('Cargo.lock') }}
          restore-keys: test-1.95.0-
      - run: bash .ci/run

  # These two jobs have never run: the code is developed and tested on Linux only.
  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install Rust
        run: |
          rustup toolchain install 1.95.0 --profile minimal
          rustup default 1.95.0
      - run: cargo test --locked --no-default-features --lib
      - name: Write a catalog twice, then read it
        run: |
          ec2db() { cargo run --quiet --locked --no-default-features -- "$@" --db ci.sqlite; }
          for price in 0.0001 0.0002; do
            printf 'region,instance_type,price\nus-east-1,m5.large,%s\n' "$price" | ec2db import -
          done
          ec2db verify
          ec2db select --cpu 2 -o csv | grep 'm5.large.*0.0002'
      # The integration tests use Unix tools and permissions.
      - if: runner.os == 'macOS'
        run: cargo test --locked --no-default-features --test it

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker build --build-arg FEATURES= --tag ec2db .
      - run: docker run --rm --read-only --network none ec2db select --cpu 2 --memory 4
