//! What an adapter tells the runtime of a transform that is not simply a DFT.

use super::code::{Code, WIDTH};
use crate::operator::dft::{Kind, Relative, Transform};
use facc_core::text;
use std::collections::{BTreeMap, BTreeSet};

fn initialiser(
    Relative {
        kind,
        edges,
        shifts,
        window,
    }: &Relative,
) -> String {
    let kind = match kind {
        Kind::Dct(form) => format!("DCT{form}"),
        Kind::Dst(form) => format!("DST{form}"),
        Kind::Dft => "DFT".into(),
        Kind::Hartley => "HARTLEY".into(),
        Kind::Mdct => "MDCT".into(),
        Kind::Imdct => "IMDCT".into(),
    };
    let side = window.as_ref().map_or(0, |window| window.side);
    format!(
        "{{FACC_{kind}, {{{:?}, {:?}}}, {{{}, {}}}, {side}}}",
        edges[0], edges[1], shifts[0], shifts[1]
    )
}

impl Code<'_> {
    fn weights_function(&self, transform: &Transform) -> String {
        self.constant("weights", transform, |transform| {
            transform.window().cloned()
        })
    }

    /// The members of a job, with the constants that they point to.
    pub fn relative_members(
        &self,
        transform: &Transform,
        constants: &mut BTreeSet<String>,
    ) -> Vec<(&'static str, String)> {
        let relative = transform.relative.as_ref().map(|relative| {
            let name = self.constant("relative", transform, |transform| {
                transform.relative.as_ref().map(initialiser)
            });
            constants.insert(format!(
                "static const facc_relative {name} = {};\n\n",
                initialiser(relative)
            ));
            format!("&{name}")
        });
        let window = transform
            .window()
            .map(|_| format!("{}(points)", self.weights_function(transform)));
        let has_windows = self.modes().any(|mode| mode.dft().window().is_some());
        let members = [("relative", relative)]
            .into_iter()
            .chain(has_windows.then_some(("window", window)));
        members
            .map(|(name, value)| (name, value.unwrap_or("NULL".into())))
            .collect()
    }

    /// The measured windows, as functions of the size.
    pub fn windows_data(&self) -> String {
        let (interface, mut all) = (&self.spec.interface, BTreeMap::new());
        let number = |weight: &f64| {
            interface
                .coarser()
                .pick(format!("{:?}f,", *weight as f32), format!("{weight:?},"))
        };
        for (transform, window) in self
            .transforms()
            .into_iter()
            .filter_map(|it| Some((it, it.window()?)))
        {
            let case = |points: &usize| {
                let numbers = Vec::from_iter(
                    window.weights[&interface.size().at(*points)]
                        .iter()
                        .map(number),
                );
                format!(
                    "    static const {} at{points}[] = {{\n        {}\n    }};\n    if (points == {points})\n        return at{points};\n",
                    interface.coarser().c_name(),
                    text::wrap(numbers.iter().map(String::as_str), WIDTH, "        ")
                )
            };
            let (name, cases) = (
                self.weights_function(transform),
                String::from_iter(self.spec.domain.sizes.iter().map(case)),
            );
            all.insert(
                name.clone(),
                format!(
                    "static const void *{name}(size_t points)\n{{\n{cases}    return NULL;\n}}\n"
                ),
            );
        }
        all.into_values().collect()
    }
}
