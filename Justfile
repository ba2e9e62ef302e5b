# `just X ARGS` is `grader X ARGS`; `just X --help` has the options and examples.
set positional-arguments

# How the commands that reports suggest begin.
export GRADER_LAUNCHER := "just"

grader := quote(justfile_directory() / "scripts/grader")

_recipes:
    @{{ quote(just_executable()) }} --justfile {{ quote(justfile()) }} --list --unsorted

# Build the solutions and judge them: [ID...]
[no-cd, no-exit-message]
@grade *args:
    exec {{ grader }} grade "$@"

# Show all of a failure, and look for its cause: [ID] [CASE]
[no-cd, no-exit-message]
@diff *args:
    exec {{ grader }} diff "$@"

# Run a solution on stdin or a case, with no verdict: [ID] [CASE]
[no-cd, no-exit-message]
@run *args:
    exec {{ grader }} run "$@"

# Show the problems and their last results
[no-cd, no-exit-message]
@list *args:
    exec {{ grader }} list "$@"

# Make the folders of a new problem: ID
[no-cd, no-exit-message]
@new *args:
    exec {{ grader }} new "$@"

# Store a case from files, a pipe or pasted text: ID [NAME]
[no-cd, no-exit-message]
@add *args:
    exec {{ grader }} add "$@"

# Make a problem of a package, or take a download's cases: ID PATH
[no-cd, no-exit-message]
@import *args:
    exec {{ grader }} import "$@"

# Make a new, empty workspace: [DIR]
[no-cd, no-exit-message]
@init *args:
    exec {{ grader }} init "$@"

# Print a shell's completion script: SHELL
[no-cd, no-exit-message]
@completions *args:
    exec {{ grader }} completions "$@"

# Make one file of a solution and its library, grade it, and copy it: [ID]
[no-cd, no-exit-message]
@copy *args:
    exec {{ grader }} copy "$@"

# Look for a failing input: [ID]
[no-cd, no-exit-message]
@stress *args:
    exec {{ grader }} stress "$@"

# Check the problem folders themselves: [ID...]
[no-cd, no-exit-message]
@verify *args:
    exec {{ grader }} verify "$@"

# Take problems from the Competitive Companion extension
[no-cd, no-exit-message]
@listen *args:
    exec {{ grader }} listen "$@"

# Grade again on every save: [ID...]
[no-cd, no-exit-message]
@watch *args:
    exec {{ grader }} watch "$@"

# Run the grader's tests
test *args:
    cargo test -p grader "$@"

# Measure speed and memory: [PART...]
bench *args:
    cargo bench --quiet -p grader --bench speed -- "$@"

# Format all code, the helper programs too
fmt:
    scripts/lint --format

# Check formatting and clippy on all code, the helper programs too
lint:
    scripts/lint
