"""The training data: the candidates of published C and of the corpus, each labelled by FACC's own experiments."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()


class Project(NamedTuple):
    package: str
    paths: str
    # `{NAME@VERSION}` stands for the folder of another package.
    flags: str = ""
    # Projects that vendor the same FFT are of one family, and never in different folds.
    family: str = ""


class Example(NamedTuple):
    project: str
    family: str
    name: str
    is_transform: bool
    seconds: float
    graph: dict[str, Any]


HEADERS = " ".join(f"-DHAVE_{name}_H" for name in "STDLIB STDIO MATH STRING ERRNO LIMITS STDARG STDINT INTTYPES".split())
PROJECTS = [
    Project("aec-rs-sys@1.0.0", "speexdsp/libspeexdsp", "-Ispeexdsp/include -DFLOATING_POINT -DUSE_KISS_FFT -DEXPORT=", "kiss"),
    Project("aubio-sys@0.2.1", "aubio/src", f"{HEADERS} -DHAVE_MEMCPY_HACKS -DHAVE_C99_VARARGS_MACROS", "ooura"),
    Project("audiopus_sys@0.2.2", "opus/celt opus/silk/float opus/src", "-Iopus/include -Iopus/silk -DOPUS_BUILD -DVAR_ARRAYS -DCUSTOM_MODES", "kiss"),
    Project("faad2-sys@0.1.0", "faad2/libfaad", f"-Ifaad2/include {HEADERS} -DSTDC_HEADERS -DHAVE_MEMCPY -DHAVE_LRINTF", "fftpack"),
    Project("kissfft-sys@0.1.0", "kissfft/kiss_fft.c kissfft/kiss_fftr.c kissfft/kiss_fftnd.c kissfft/kfc.c", "", "kiss"),
    Project("libflac-sys@0.3.4", "flac/src/libFLAC", f"-Iflac/include -Iflac/src/libFLAC/include {HEADERS} -DHAVE_LROUND -DFLAC__HAS_OGG=0"),
    Project("libsamplerate-sys@0.1.12", "libsamplerate/src", "-Ilibsamplerate/include -DHAVE_STDBOOL_H -DENABLE_SINC_FAST_CONVERTER"),
    Project("mp3lame-sys@0.1.11", "lame-3.100/libmp3lame lame-3.100/mpglib", f"-Ilame-3.100/include {HEADERS} -DSTDC_HEADERS -include stdint.h -Dieee754_float32_t=float"),
    Project("pffft_rust@0.1.2", "pffft.c fftpack.c", "", "fftpack"),
    Project("rnnoise-sys@0.1.3", "rnnoise", "", "kiss"),
    Project("rsworld-sys@0.1.0", "World/src", "", "ooura"),
    Project("soxr-sys@0.1.3", "src", "-DSOXR_LIB=0 -std=gnu89", "ooura"),
    Project("speex-sys@0.4.0", "speex/libspeex", "-Ispeex/include -DFLOATING_POINT -DUSE_SMALLFT -DEXPORT=", "fftpack"),
    Project("vorbis-sys@0.1.1", "libvorbis", "-I{ogg-sys@0.0.9}/libogg/include", "fftpack"),
]


def unpacked(package: str) -> Path:
    subprocess.run(["cargo", "info", "--quiet", package], cwd=Path.home(), check=True, stdout=subprocess.DEVNULL)
    registry = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo")) / "registry/src"
    return next(registry.glob("*/" + package.replace("@", "-")))


def scanned(name: str, family: str, folder: Path, arguments: list[str]) -> list[Example]:
    """What an exhaustive scan has run. It is kept under `target/ranker`."""
    file = TARGET / "ranker" / f"{name.replace('/', '-')}.json"
    if not file.exists():
        print(f"scanning {name}", file=sys.stderr)
        command = [str(TARGET / "debug/cargo-facc"), "facc", "scan", "--exhaustive", *arguments]
        subprocess.run(command, cwd=folder, env=os.environ | {"FACC_GRAPHS": str(file)}, check=True, stdout=subprocess.DEVNULL)
    found = json.loads(file.read_text()) if file.exists() else []
    return [Example(name.split("/")[0], family, it["name"], it["transform"], it["seconds"], it["graph"]) for it in found]


def gather() -> list[Example]:
    examples = []
    for package, paths, flags, family in PROJECTS:
        while "{" in flags:
            other = flags[flags.index("{") + 1 : flags.index("}")]
            flags = flags.replace(f"{{{other}}}", str(unpacked(other)))
        examples += scanned(package, family or package, unpacked(package), [*paths.split(), "--", *flags.split()])
    corpus = ROOT / "tests/corpus"
    for case in sorted(it.name for it in corpus.iterdir() if it.suffix != ".h"):
        examples += scanned(f"corpus/{case}", "corpus", corpus, [case])
    return examples
