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
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            target
          key: test-1.95.0-${{ hashFiles('Cargo.lock') }}
          restore-keys: test-1.95.0-
      - run: bash .ci/run

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker build --build-arg FEATURES= --tag ec2db .
      - run: docker run --rm --read-only --network none ec2db select --cpu 2 --memory 4
