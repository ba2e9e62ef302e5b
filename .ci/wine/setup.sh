# Sourced by .ci/windows.sh: installs Wine, with Python, g++ and rustc for Windows, and starts it.

bench=$PWD/target/ci-tools/wine
mingw=x86_64-w64-mingw32
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

if ! command -v wine >/dev/null || ! command -v $mingw-gcc >/dev/null; then
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends \
        wine wine64 gcc-mingw-w64-x86-64-posix
fi
rustup target add x86_64-pc-windows-gnu
if [ ! -f "$bench/installed" ]; then
    rm -rf "$bench"
    micromamba create -y -p "$bench" --platform win-64 -c conda-forge \
        python=3.12 m2w64-gcc rust=1.93.1 >"$scratch/log" 2>&1 || { cat "$scratch/log"; exit 1; }
    touch "$bench/installed"
fi

# That rustc links with Microsoft's tools. In their place it gets its own LLD and MinGW's libraries.
mkdir -p "$bench/sdk"
cp "$bench/Library/lib/rustlib/x86_64-pc-windows-msvc/bin/rust-lld.exe" "$bench/Library/bin/link.exe"
for library in advapi32 dbghelp kernel32 ntdll userenv ws2_32; do
    cp "$($mingw-gcc -print-file-name=lib$library.a)" "$bench/sdk/$library.lib"
done
$mingw-gcc -c -o "$scratch/runtime.o" .ci/wine/runtime.c
$mingw-ar x --output "$scratch" "$($mingw-gcc -print-libgcc-file-name)" _chkstk_ms.o
cp "$($mingw-gcc -print-file-name=libucrtbase.a)" "$bench/sdk/msvcrt.lib"
$mingw-ar rs "$bench/sdk/msvcrt.lib" "$scratch/runtime.o" "$scratch/_chkstk_ms.o"

# Rust's standard library takes random bytes from a DLL that Wine 8 lacks. This one passes the call on.
printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$scratch/random.def"
$mingw-gcc -shared -o "$bench/bcryptprimitives.dll" "$scratch/random.def"

export WINEPREFIX=$scratch/prefix WINEDEBUG=-all LC_ALL=C.UTF-8
# Wine's desktop would inherit the linker's pipes, and rustc would wait for their end for ever.
# Its debugger would start in a crashed program's job, and count as that program's memory.
export WINEDLLOVERRIDES='mscoree,mshtml,explorer.exe,winedbg.exe=d'
export WINEPATH="Z:$bench;Z:$bench/Library/bin;Z:$bench/Library/mingw-w64/bin"
export LIB="Z:$bench/sdk"

# Its services stay, and would hold the pipes of the first command if that had started them.
mkdir "$WINEPREFIX"
trap 'wineserver -k; wineserver -w; rm -rf "$scratch"' EXIT
wineserver -p </dev/null &>/dev/null
timeout 600 wine winecfg -v win10 </dev/null &>/dev/null
