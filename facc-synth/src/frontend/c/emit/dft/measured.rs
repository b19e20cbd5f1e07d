//! The tables that inference has measured at each size: orders that follow no rule, and windows.
//!
//! Each becomes a C function that takes `points` and gives the table for that size.

use super::{constant_name, transforms};
use crate::frontend::c::emit::emitter::Emitter;
use crate::frontend::c::emit::syntax;
use crate::ir::Scalar;
use crate::operator::dft::{Order, Transform};
use std::collections::BTreeMap;

pub(super) fn order_function<'t>(emitter: &Emitter<'t>, transform: &'t Transform) -> String {
    constant_name(emitter, "list", transform, |it| &it.lists)
}

pub(super) fn window_function<'t>(emitter: &Emitter<'t>, transform: &'t Transform) -> String {
    constant_name(emitter, "weights", transform, Transform::window)
}

pub(super) fn orders(emitter: &Emitter) -> String {
    let mut functions = BTreeMap::new();
    for transform in transforms(emitter) {
        if !transform.has_order(Order::Listed) {
            continue;
        }

        let mut cases = String::new();
        for (points, list) in &transform.lists {
            if emitter.spec.domain.sizes.contains(points) {
                let indices: Vec<String> = list.iter().map(|index| format!("{index},")).collect();
                cases += &case("unsigned short", "list", *points, &indices);
            }
        }
        let name = order_function(emitter, transform);
        let definition = lookup_function("unsigned short", &name, &cases);
        functions.insert(name, definition);
    }
    functions.into_values().collect()
}

pub(super) fn windows(emitter: &Emitter) -> String {
    let interface = &emitter.spec.interface;
    let scalar = interface.coarser();

    let mut functions = BTreeMap::new();
    for transform in transforms(emitter) {
        let Some(window) = transform.window() else {
            continue;
        };

        let mut cases = String::new();
        for &points in &emitter.spec.domain.sizes {
            let mut weights = Vec::new();
            for &weight in &window.weights[&interface.size().at(points)] {
                weights.push(weight_item(weight, scalar));
            }
            cases += &case(scalar.c_name(), "at", points, &weights);
        }
        let name = window_function(emitter, transform);
        let definition = lookup_function("void", &name, &cases);
        functions.insert(name, definition);
    }
    functions.into_values().collect()
}

fn weight_item(weight: f64, scalar: Scalar) -> String {
    scalar.pick(format!("{:?}f,", weight as f32), format!("{weight:?},"))
}

/// Statements that define the table for one size, and return it at that size. Each item ends with a comma.
fn case(c_type: &str, stem: &str, points: usize, items: &[String]) -> String {
    let mut text = format!("    static const {c_type} {stem}{points}[] = {{\n");
    text += &format!("        {}\n    }};\n", syntax::wrap(items, "        "));
    text + &format!("    if (points == {points})\n        return {stem}{points};\n")
}

fn lookup_function(c_type: &str, name: &str, cases: &str) -> String {
    format!("static const {c_type} *{name}(size_t points)\n{{\n{cases}    return NULL;\n}}\n")
}
