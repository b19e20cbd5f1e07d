//! Reads the members of JSON objects. Each gives `None` if the member is missing or of another kind.

use serde_json::Value;

pub fn text(value: &Value) -> Option<String> {
    value.as_str().map(String::from)
}

pub fn number(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

pub fn list<T>(value: &Value, item: impl FnMut(&Value) -> Option<T>) -> Option<Vec<T>> {
    value.as_array()?.iter().map(item).collect()
}
