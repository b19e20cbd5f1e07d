//! The attribute's errors. The cases inherit this package's routes, so they see the corpus.

#[test]
fn errors_point_at_their_cause() {
    trybuild::TestCases::new().compile_fail("ui/*.rs");
}
