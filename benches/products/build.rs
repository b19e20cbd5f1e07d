//! Builds the same product three times: as it is, with FACC's defaults, and with `.reorder_sums()`.

use facc_build::Build;

fn product(name: &str) -> Build {
    let mut build = Build::new();
    build.file("product.c").define("PRODUCT", name);
    build
}

fn main() {
    product("original").only_transforms().compile("original");
    product("same_bits")
        .require("same_bits")
        .compile("same_bits");
    product("reordered")
        .reorder_sums()
        .require("reordered")
        .compile("reordered");
}
