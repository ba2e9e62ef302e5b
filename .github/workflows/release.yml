name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # An old Ubuntu, as a program needs at least the C library that it was built with.
          - { system: ubuntu-22.04, name: linux-x86_64, program: grader }
          - { system: macos-latest, name: macos-aarch64, program: grader }
          - { system: windows-latest, name: windows-x86_64, program: grader.exe }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: cargo build --locked --release -p grader
      - run: target/release/${{ matrix.program }} grade
      - run: |
          cp LICENSE-* target/release
          tar -czf grader-${{ matrix.name }}.tar.gz -C target/release ${{ matrix.program }} LICENSE-APACHE LICENSE-MIT
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: grader-${{ matrix.name }}.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes --repo "$GITHUB_REPOSITORY" grader-*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
