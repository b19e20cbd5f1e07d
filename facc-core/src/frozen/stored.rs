//! The parts of an entry that are stored in another shape than they have in memory, for `#[serde(with = …)]`.

/// Each source is the string `"<digest> <name>"`, so that it takes one line.
pub mod sources {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};
    use std::collections::BTreeSet;

    type Sources = BTreeSet<(String, String)>;

    pub fn serialize<S: Serializer>(sources: &Sources, output: S) -> Result<S::Ok, S::Error> {
        output.collect_seq(
            sources
                .iter()
                .map(|(name, digest)| format!("{digest} {name}")),
        )
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Sources, D::Error> {
        let mut sources = Sources::new();
        for line in Vec::<String>::deserialize(input)? {
            let Some((digest, name)) = line.split_once(' ') else {
                return Err(Error::custom("a source lacks its name"));
            };
            sources.insert((name.into(), digest.into()));
        }
        Ok(sources)
    }
}

/// Each inclusion is a string with JSON in it, so that it takes one line.
pub mod inclusions {
    use serde::de::{DeserializeOwned, Error};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use serde_json::json;

    pub fn serialize<T: Serialize, S: Serializer>(
        items: &[T],
        output: S,
    ) -> Result<S::Ok, S::Error> {
        output.collect_seq(items.iter().map(|item| json!(item).to_string()))
    }

    pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(
        input: D,
    ) -> Result<Vec<T>, D::Error> {
        let mut items = Vec::new();
        for line in Vec::<String>::deserialize(input)? {
            items.push(serde_json::from_str(&line).map_err(Error::custom)?);
        }
        Ok(items)
    }
}

/// `facc-kernels` does not depend on serde, since every clean build waits for that crate.
pub mod kernels {
    use facc_kernels::Precision;
    use facc_kernels::special::{Call, Layout};
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    struct StoredCall {
        points: usize,
        precision: String,
        layouts: [String; 2],
        inverse: bool,
        scaled: bool,
    }

    fn name_of(layout: Layout) -> &'static str {
        match layout {
            Layout::Pairs => "pairs",
            Layout::Split => "split",
            Layout::Reversed => "reversed",
        }
    }

    fn layout_named(name: &str) -> Option<Layout> {
        let layouts = [Layout::Pairs, Layout::Split, Layout::Reversed];
        layouts.into_iter().find(|layout| name_of(*layout) == name)
    }

    impl StoredCall {
        fn new(call: &Call) -> StoredCall {
            StoredCall {
                points: call.points,
                precision: call.precision.name().into(),
                layouts: call.layouts.map(name_of).map(String::from),
                inverse: call.inverse,
                scaled: call.scaled,
            }
        }

        fn to_call(&self) -> Option<Call> {
            let [input, output] = &self.layouts;
            Some(Call {
                points: self.points,
                precision: Precision::ALL
                    .into_iter()
                    .find(|known| known.name() == self.precision)?,
                layouts: [layout_named(input)?, layout_named(output)?],
                inverse: self.inverse,
                scaled: self.scaled,
            })
        }
    }

    pub fn serialize<S: Serializer>(calls: &[Call], output: S) -> Result<S::Ok, S::Error> {
        output.collect_seq(calls.iter().map(StoredCall::new))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Call>, D::Error> {
        let stored = Vec::<StoredCall>::deserialize(input)?;
        let calls: Option<Vec<Call>> = stored.iter().map(StoredCall::to_call).collect();
        calls.ok_or(Error::custom("a kernel has an unknown precision or layout"))
    }
}
