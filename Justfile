# `just X ARGS` is `grader X ARGS`; `just X --help` has the options and examples.
set positional-arguments

# How the commands that reports suggest begin.
export GRADER_LAUNCHER := "just"

# A recipe's shell is given its line, its name and its arguments. Windows has no sh: there Cargo
# stands in, and takes the line for the launcher's manifest.
set windows-shell := ["cargo", "run", "--quiet", "--manifest-path"]

launch := if os_family() == "windows" {
    justfile_directory() / "scripts/launcher/alone/Cargo.toml"
} else {
    "exec " + quote(justfile_directory() / "scripts/grader") + ' "$0" "$@"'
}

[unix]
_recipes:
    @{{ quote(just_executable()) }} --justfile {{ quote(justfile()) }} --list --unsorted

[windows]
@_recipes:
    {{ launch }}

# Build the solutions and judge them: [ID...]
[no-cd, no-exit-message]
@grade *args:
    {{ launch }}

# Show all of a failure, and look for its cause: [ID] [CASE]
[no-cd, no-exit-message]
@diff *args:
    {{ launch }}

# Run a solution on stdin or a case, with no verdict: [ID] [CASE]
[no-cd, no-exit-message]
@run *args:
    {{ launch }}

# Show the problems and their last results
[no-cd, no-exit-message]
@list *args:
    {{ launch }}

# Make the folders of a new problem: ID
[no-cd, no-exit-message]
@new *args:
    {{ launch }}

# Store a case from files, a pipe or pasted text: ID [NAME]
[no-cd, no-exit-message]
@add *args:
    {{ launch }}

# Read the samples, limits and input's format from a statement: ID [FILE]
[no-cd, no-exit-message]
@describe *args:
    {{ launch }}

# Make a problem of a package, or take a download's cases: ID PATH
[no-cd, no-exit-message]
@import *args:
    {{ launch }}

# Make a new, empty workspace: [DIR]
[no-cd, no-exit-message]
@init *args:
    {{ launch }}

# Print a shell's completion script: SHELL
[no-cd, no-exit-message]
@completions *args:
    {{ launch }}

# Make one file of a solution and its library, grade it, and copy it: [ID]
[no-cd, no-exit-message]
@copy *args:
    {{ launch }}

# Look for a failing input: [ID]
[no-cd, no-exit-message]
@stress *args:
    {{ launch }}

# Check the problem folders themselves: [ID...]
[no-cd, no-exit-message]
@verify *args:
    {{ launch }}

# Take problems from the Competitive Companion extension
[no-cd, no-exit-message]
@listen *args:
    {{ launch }}

# Grade again on every save: [ID...]
[no-cd, no-exit-message]
@watch *args:
    {{ launch }}

# Run the grader's tests
@test *args:
    {{ launch }}

# Measure speed and memory: [PART...]
@bench *args:
    {{ launch }}

# Format all code, the helper programs too
@fmt:
    {{ launch }}

# Check formatting and clippy on all code, the helper programs too
@lint:
    {{ launch }}
