# Sourced by .ci/run: puts just on the PATH, defines old_rustc, and installs the other languages.

tools=$PWD/target/ci-tools
PATH=$tools/just/bin:$PATH
has() { command -v "$1" >/dev/null; }
from_conda_forge() { [ -d "$tools/$1/bin" ] || micromamba create -qy -p "$tools/$1" -c conda-forge "$2"; }

if has micromamba; then
    has just || from_conda_forge just just
    from_conda_forge rust rust=1.75.0
    old_rustc() { "$tools/rust/bin/rustc" "$@"; }
else
    has just || cargo install --locked --root "$tools/just" just
    rustup toolchain install --profile minimal 1.75.0
    old_rustc() { rustup run 1.75.0 rustc "$@"; }
fi
old_rustc --version | grep -F 'rustc 1.75.0'
just --version

if ! { has gcc && has g++ && has python3 && has script && has git; }; then
    apt-get update
    apt-get install -y gcc g++ python3 bsdutils git
fi
cargo clippy --version && cargo fmt --version || rustup component add clippy rustfmt
