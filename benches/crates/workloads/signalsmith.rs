//! Slows a minute of sound down by a quarter, at the same pitch.

mod common;

fn main() {
    let input = common::sound(48000.0, 60.0);
    let mut output = vec![1f32; input.len() / 4 * 5];
    common::run(|| {
        let mut stretch = subject::Stretch::preset_default(1, 48000);
        for (from, to) in input.chunks(1024).zip(output.chunks_mut(1280)) {
            stretch.process(from, to);
        }
        output.iter().step_by(97).copied().map(f64::from).collect()
    });
}
