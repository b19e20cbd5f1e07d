//! The features for boards, as far as the host can try them. `tests/boards/run` has the firmware.

use crate::project::{FFT, ONE_LINE, Project};

#[test]
fn on_the_host_a_board_is_software_or_its_model() {
    let project = Project::new("hosted", ONE_LINE);
    project.features("native,powerquad").works(&[]);
    assert!(
        project
            .output("fft/report.json")
            .contains("native, in software, since")
    );
    project
        .features("powerquad,ffta")
        .fails_with(&["`powerquad` and `ffta` are both on"]);

    project
        .with_real_floats()
        .features("powerquad")
        .with_corpus("real scrambled orders integers", ".fixed_point()")
        .works(&[]);
    assert!(
        project
            .output("fft/report.json")
            .contains("a model of PowerQuad, since")
    );
    let functions = "fft/fft fft/bins_rfft32 fft/bins_irfft32 fft/unlisted_rfft32 scrambled/to_scrambled orders/gray_fft";
    project.assert_on_engine(functions, 256);
    project.assert_on_engine(functions, 1024);
    project.assert_on_engine("integers/pcm_rfft integers/q15_fft integers/q15_rfft", 256);
    let in_doubles = project.output("real/report.json");
    assert!(in_doubles.contains("the engine has no call of its sizes, type and precision"));
    assert!(in_doubles.contains("it computes more accurately than its arrays' type"));
}

#[test]
fn without_an_emulator_only_what_means_the_same_on_the_host_is_replaced() {
    let project = Project::new("no-emulator", ONE_LINE);
    project.features("ffta,model").write(
        ".cargo/config.toml",
        "build.target = 'armv7-unknown-linux-gnueabihf'\n[target.armv7-unknown-linux-gnueabihf]\nlinker = 'arm-linux-gnueabihf-gcc'\n",
    );
    let nowhere = [(
        "CARGO_TARGET_ARMV7_UNKNOWN_LINUX_GNUEABIHF_RUNNER",
        "/nowhere/qemu",
    )];
    project.run(&nowhere);
    project.assert_on_engine("fft/fft", 1024);
    assert!(
        project
            .output("fft/report.json")
            .contains("verified on the host")
    );
    for source in [
        FFT.replace("int half", "long half"),
        format!("#ifdef __arm__\nint on_arm;\n#endif\n{FFT}"),
    ] {
        let log = project.write("vendor/fft.c", source).run(&nowhere).log;
        assert!(
            log.contains(
                "may mean something else on the host, and its experiments need /nowhere/qemu"
            ),
            "{log}"
        );
    }
}
