//! `cargo facc jvm`, on a program without Spark.

use crate::folder::{Folder, denies, succeeds, verdict};
use serde_json::Value;

const SOURCE: &str = include_str!("Transforms.java");

#[test]
fn transforms_are_accelerated_while_the_state_that_they_read_is_the_verified_one() {
    let folder = Folder::new("jvm");
    folder.write("Transforms.java", SOURCE);
    succeeds(folder.command("javac", "-Xlint:all -Werror Transforms.java"));
    succeeds(folder.command("jar", "cf app.jar Transforms.class"));

    let [printed, _] = succeeds(folder.facc("jvm app.jar --out fast --json"));
    let report: Value = serde_json::from_str(&printed).unwrap();
    for line in SOURCE.lines() {
        if let Some((code, reason)) = line.split_once("} // ") {
            let name = code.split([' ', '(']).nth(6).unwrap();
            let said = verdict(&report, &format!("Transforms.{name}(double[], double[])"));
            assert!(said.contains(reason), "{name}: {said}");
        }
    }

    // With a gain of 3 the outer transform runs its original, and that calls the inner one.
    let [plain, _] = succeeds(folder.command("java", "-cp app.jar Transforms"));
    let with_agent = "-javaagent:fast/facc-agent.jar=counts -cp app.jar Transforms";
    let [routed, log] = succeeds(folder.command("java", with_agent));
    assert_eq!(routed, plain);
    assert_eq!(
        log,
        "facc: Transforms.halving(double[], double[]): 2 accelerated, 0 fallback\n\
         facc: Transforms.spectrum(double[], double[]): 2 accelerated, 1 fallback\n"
    );

    let [listing, _] = succeeds(folder.facc("report --jvm fast"));
    assert!(listing.starts_with("accelerated  Transforms."), "{listing}");
    let [explained, _] = succeeds(folder.facc("explain --jvm fast halving"));
    assert!(explained.contains("A complex DFT"), "{explained}");
    assert!(
        denies(folder.facc("explain --jvm fast counted"))
            .contains("Transforms.java:44: it writes to")
    );

    folder.refuses("explain --jvm fast halvin", &["did you mean `halving`"]);
    folder.refuses("report --jvm nowhere", &["facc-report.json"]);
    folder.refuses("jvm Transforms.java", &["Transforms.java", "no jar"]);
    folder.refuses("jvm fast/facc-agent.jar --out fast", &["overwritten"]);
}
