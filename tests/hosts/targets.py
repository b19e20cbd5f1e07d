"""The targets that `run` builds for, and the tools for each."""

import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
TOOLS = Path(os.environ.get("CARGO_TARGET_DIR", HERE.parents[1] / "target")).resolve() / "hosts"
ZIG = TOOLS.parent / "zig/ziglang"
WASI_LIBRARIES = "/usr/lib/wasm32-wasi"

Variables = dict[str, str]


class Tools(NamedTuple):
    cc: str
    cxx: str
    ar: str
    # Without a linker, the program is only compiled.
    linker: str = ""
    # Without a runner, it is not run. `env` runs it as it is.
    runner: str = ""
    rustflags: str = ""
    flags: str = ""
    variables: Variables | None = None


def script(name: str, body: str) -> str:
    """Writes a shell script, and returns its path."""
    path = TOOLS / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def gcc(prefix: str, runner: str) -> Tools:
    return Tools(f"{prefix}-gcc", f"{prefix}-g++", f"{prefix}-ar", linker=f"{prefix}-gcc", runner=runner)


def mingw() -> Tools:
    prefix = "x86_64-w64-mingw32"
    TOOLS.mkdir(parents=True, exist_ok=True)
    library = TOOLS / "bcryptprimitives.dll"
    subprocess.run([f"{prefix}-gcc", "-shared", HERE / "bcryptprimitives.c", "-ladvapi32", "-o", library], check=True)

    libstdcxx = subprocess.check_output([f"{prefix}-g++", "-print-file-name=libstdc++-6.dll"], text=True)
    variables = {"WINEPREFIX": str(TOOLS / "wine"), "WINEDEBUG": "-all", "WINEPATH": f"{TOOLS};{Path(libstdcxx).parent}"}
    return gcc(prefix, "wine")._replace(variables=variables)


def wasi() -> Tools:
    """clang 14 knows the target only by its older name, and Debian keeps its libraries under that."""
    # Node 20 can crash in a fast call of WASI.
    runner = f"node --no-warnings --no-turbo-fast-api-calls {HERE / 'wasi.mjs'}"
    builtins = subprocess.check_output(["clang", "--target=wasm32-wasi", "-print-libgcc-file-name"], text=True).strip()
    libraries = [f"{WASI_LIBRARIES}/libc++.a", f"{WASI_LIBRARIES}/libc++abi.a", builtins]
    rustflags = "-Ctarget-feature=+simd128" + "".join(f" -Clink-arg={library}" for library in libraries)
    flags = "--target=wasm32-wasi -fno-exceptions"
    return Tools("clang", "clang++", "llvm-ar", "rust-lld", runner, rustflags, flags, {"CXXSTDLIB": ""})


def zig_folder() -> Path:
    """Zig brings the headers of other systems, and can link for some."""
    if not ZIG.is_dir():
        subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--target", ZIG.parent, "ziglang==0.13.0"], check=True)
    return ZIG


def zig(target: str, runner: str = "", rustflags: str = "", flags: str = "") -> Tools:
    """Zig has its own names for targets, brings its own unwinder, and has no iconv, which Rust does not use."""
    program = shlex.quote(str(zig_folder() / "zig"))
    drop = 'for word; do shift; case $word in --target=* | -liconv | -lgcc_s | -nodefaultlibs) ;; *) set -- "$@" "$word" ;; esac; done'
    # It leaves an empty object wherever the `cc` crate asks for its family.
    move = 'case "$*" in *detect_compiler_family*) cd "$(dirname "$0")" ;; esac'
    cc, cxx = (
        script(f"{target}/{name}", f'{drop}\n{move}\nexec {program} {name} -target {target} -fno-sanitize=undefined {flags} "$@"')
        for name in ("cc", "c++")
    )
    return Tools(cc, cxx, "llvm-ar", linker=cxx, runner=runner, rustflags=rustflags, variables={"CXXSTDLIB": "c++"})


def zig_with_headers(target: str, folders: list[str], flags: str = "") -> Tools:
    """For a system whose own headers and libraries cannot be had. The nearest headers that Zig has stand in."""
    for folder in folders:
        flags += " -isystem " + shlex.quote(str(zig_folder() / "lib/libc/include" / folder))
    return zig(target, flags=flags)._replace(linker="")


def ios() -> Tools:
    """The `cc` crate asks Xcode for the SDK, unless a folder is named."""
    tools = zig_with_headers("aarch64-ios", ["any-macos-any"])
    return tools._replace(variables={"SDKROOT": str(TOOLS)})


def android() -> Tools:
    """libc++ expects two functions of Android's that musl lacks."""
    flags = " ".join(f"'-D{name}_l(a,b,c,d)={name}(a,b,c)'" for name in ("strtoll", "strtoull"))
    return zig_with_headers("aarch64-linux-android", ["aarch64-linux-musl", "generic-musl"], f"-D_LIBCPP_HAS_MUSL_LIBC {flags}")


def clang_cl() -> Tools:
    """MinGW's headers and libc++ stand in for Microsoft's."""
    headers = f"-imsvc {shlex.quote(str(HERE / 'msvc'))} -imsvc /usr/x86_64-w64-mingw32/include -D_UCRT -w"
    libcxx = "-imsvc /usr/include/wasm32-wasi/c++/v1 -D_LIBCPP_NO_VCRUNTIME -D_strtof_l=_strtod_l -D_strtold_l=_strtod_l"
    cc = script("msvc/c/clang-cl", f'exec clang --driver-mode=cl {headers} "$@"')
    cxx = script("msvc/c++/clang-cl", f'exec clang --driver-mode=cl {libcxx} {headers} "$@"')
    return Tools(cc, cxx, script("msvc/llvm-lib", 'exec lld-link -lib "$@"'))


TARGETS: dict[str, Callable[[], Tools]] = {
    "x86_64-pc-windows-gnu": mingw,
    "wasm32-wasip1": wasi,
    "x86_64-unknown-linux-musl": lambda: zig("x86_64-linux-musl", "env", "-Clink-self-contained=no"),
    "i686-unknown-linux-gnu": lambda: gcc("i686-linux-gnu", "qemu-i386 -L /usr/i686-linux-gnu"),
    "aarch64-unknown-linux-gnu": lambda: gcc("aarch64-linux-gnu", "qemu-aarch64 -L /usr/aarch64-linux-gnu"),
    "x86_64-apple-darwin": lambda: zig("x86_64-macos"),
    "aarch64-apple-darwin": lambda: zig("aarch64-macos"),
    "aarch64-apple-ios": ios,
    "aarch64-linux-android": android,
    "x86_64-pc-windows-msvc": clang_cl,
}


def add_rust_target(target: str) -> None:
    folder = subprocess.check_output(["rustc", "--print", "target-libdir", "--target", target], text=True)
    if not Path(folder.strip()).is_dir():
        subprocess.run(["rustup", "target", "add", target], check=True)


def variables(target: str) -> Variables:
    """What has Cargo, and the `cc` crate, use the target's tools."""
    tools = TARGETS[target]()
    lower = target.replace("-", "_")
    cargo = f"CARGO_TARGET_{lower.upper()}"
    found = {
        f"CC_{lower}": tools.cc,
        f"CXX_{lower}": tools.cxx,
        f"AR_{lower}": tools.ar,
        f"CFLAGS_{lower}": tools.flags,
        f"CXXFLAGS_{lower}": tools.flags,
        f"{cargo}_LINKER": tools.linker,
        f"{cargo}_RUNNER": tools.runner,
        f"{cargo}_RUSTFLAGS": tools.rustflags,
    }
    return {name: value for name, value in found.items() if value} | (tools.variables or {})
