"""The published crates that `run` tries, and the change that each needs."""

from typing import NamedTuple


class Edit(NamedTuple):
    file: str
    old: str
    new: str


class Subject(NamedTuple):
    name: str
    package: str
    version: str
    edits: list[Edit]
    features: list[str] = []
    # Changes that are made with and without FACC, and do not count.
    choices: list[Edit] = []
    # Whether the results are words that must be the same, and not samples.
    is_exact: bool = False
    # Whether the results are so coarse that the last bits of a transform need not show in them.
    is_coarse: bool = False
    # Whether the workload spends much of its time in sums of products. It is then also built with `.reorder_sums()`.
    has_sums: bool = False
    # Whether it calls no transform, so that the default build must give the same bytes.
    keeps_bytes: bool = False


def wrapped(start: str, end: str, calls: str = "") -> list[Edit]:
    """Puts a chain of calls on a `cc::Build`, which ends with `end`, into `from_cc`."""
    return [Edit("build.rs", start, f"facc_build::Build::from_cc({start}"), Edit("build.rs", end, f"{end}).everywhere(){calls}")]


def after_cmake(built: str, config: str, folder: str, library: str, calls: str = "") -> list[Edit]:
    export = f'{config}.define("CMAKE_EXPORT_COMPILE_COMMANDS", "ON");'
    facc = f'facc_build::Build::from_project(&{folder}).everywhere(){calls}.compile("{library}");'
    return [Edit("build.rs", built, f"{export}\n    {built}\n    {facc}")]


def newer_bindgen(old: str) -> Edit:
    return Edit("Cargo.toml", f'version = "{old}"', 'version = "0.72"')


WORLD = """.include(world_src);
        let mut facc = facc_build::Build::from_cc(&build);
        facc.everywhere().hint("ForwardFFT", "scratch(input)").hint("BackwardFFT", "scratch(input)");
        if *file_name == "fft" { facc.compile("fft"); } else { build.compile(file_name); }"""

VORBIS = wrapped("cc::Build::new()", ".include(&ogg_inc)", '.hint("drft_forward", "scratch(l)")')
NO_SYSTEM_VORBIS = Edit("build.rs", "Ok(_) => return,", "Ok(_) => {}")

OPUS = after_cmake("let mut out_dir = cmake.build();", "cmake", "out_dir", "opus")

AUBIO = [Edit("build.rs", "build.compile(LIB_NAME", "facc_build::Build::from_cc(&build).everywhere().compile(LIB_NAME")]

SPEEXDSP = [
    *after_cmake("let build_dir = config.profile(&profile).build();", "config", "build_dir", "speexdsp"),
    Edit("build.rs", "rustc-link-lib=speexdsp", "rustc-link-lib=static=speexdsp"),
]
IN_FLOAT = Edit("build.rs", "Config::new(&lib_dst);", 'Config::new(&lib_dst);\n    config.define("USE_FIXED_POINT", "OFF");')

SUBJECTS = [
    Subject(
        "chromaprint", "chromaprint-sys-next", "1.6.0",
        after_cmake("let chromaprint_dst = cmake_config.build();", "cmake_config", "chromaprint_dst", "chromaprint"),
        features=["static"],
        choices=[Edit("build.rs", "set_fft_library(&mut cmake_config);", 'cmake_config.define("FFT_LIB", "kissfft");')],
        is_exact=True,
    ),
    Subject("soxr", "soxr-sys", "0.1.3", [Edit("build.rs", "build.compile(", "facc_build::Build::from_cc(&build).everywhere().compile(")]),
    Subject("aubio", "aubio-sys", "0.2.1", AUBIO),
    Subject("aubio_mfcc", "aubio-sys", "0.2.1", AUBIO, has_sums=True),
    Subject("world", "rsworld-sys", "0.1.0", [
        Edit("build.rs", "cc::Build::new()", "let mut build = cc::Build::new(); build"),
        Edit("build.rs", '.include(world_src)\n            .compile(&format!("{}", file_name));', WORLD),
    ]),
    Subject("speexdsp", "aec-rs-sys", "1.0.0", SPEEXDSP, choices=[IN_FLOAT]),
    Subject("speex_resample", "aec-rs-sys", "1.0.0", SPEEXDSP, choices=[IN_FLOAT], has_sums=True, keeps_bytes=True),
    Subject(
        "samplerate", "libsamplerate-sys", "0.1.12",
        after_cmake("let mut path = config.build();", "config", "path", "samplerate"),
        has_sums=True, keeps_bytes=True,
    ),
    Subject("rnnoise", "rnnoise-sys", "0.1.3", wrapped("cc::Build::new()", '.include("rnnoise/include")') + [newer_bindgen("0.53")], has_sums=True),
    *(Subject(f"vorbis_{way}", "vorbis-sys", "0.1.1", VORBIS, choices=[NO_SYSTEM_VORBIS]) for way in ("encode", "decode")),
    Subject("opus_encode", "opusic-sys", "0.7.7", OPUS, is_coarse=True),
    Subject("opus_decode", "opusic-sys", "0.7.7", OPUS),
    Subject("signalsmith", "signalsmith-stretch", "0.1.3", wrapped("cc::Build::new()", '.std("c++14")')),
    Subject("pffft", "pffft_rust", "0.1.2", wrapped("cc::Build::new()", '.file("fftpack.c")') + [newer_bindgen("0.54.0")]),
]
