# Sourced by the end-to-end scripts: a scratch folder, and a way to state what a command must do.

set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# expect CODE WORDS COMMAND...: the command exits with CODE, and prints WORDS. Sets $printed.
expect() {
    local code=$1 words=$2 got=0
    shift 2
    printed=$("$@" 2>&1) || got=$?
    if [[ $got != "$code" || $printed != *"$words"* ]]; then
        printf '%s\n\n%s: exit %s; expected %s and "%s"\n' "$printed" "$*" "$got" "$code" "$words"
        exit 1
    fi
    echo "ok $*"
}
