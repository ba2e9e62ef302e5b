# Installs the grader from git and from its package, and uses each outside this checkout.
. .ci/expect.sh

# Both reuse most dependencies of this checkout's release build, and leave the grader unoptimised.
mkdir "$scratch/target"
cp -a target/release "$scratch/target"
sed -n '/^\[profile/,$p' Cargo.toml >"$scratch/profiles.toml"
build=(--locked --quiet --target-dir "$scratch/target" --config "$scratch/profiles.toml")
build+=(--config profile.release.package.grader.opt-level=0)
cargo install "${build[@]}" --root "$scratch/git" --git "file://$PWD" grader
cargo package --locked --quiet --allow-dirty --no-verify -p grader --target-dir "$scratch"
tar -xzf "$scratch"/package/grader-*.crate -C "$scratch"
cargo install "${build[@]}" --root "$scratch/crate" --path "$scratch"/grader-*/

for install in git crate; do (
    PATH=$scratch/$install/bin:$PATH
    cd "$scratch/$install"
    expect 0 'made a workspace' grader init first
    git -C first init --quiet
    git -C first add --all
    git -C first -c user.name=ci -c user.email=ci@example.invalid commit --quiet --message start
    git clone --quiet first 'a clone'
    cd 'a clone'
    expect 0 'made solutions/1000/src/main.rs' just new 1000 --title 'A + B'
    expect 0 'stored' just add 1000 --input <(echo 7) --answer <(echo 7)
    expect 0 '1 of 1 problem passed' just grade
    expect 0 '' cargo check --quiet
    expect 0 '_grader' bash -c 'source <(grader completions bash); complete -p grader'
) done
