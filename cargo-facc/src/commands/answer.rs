//! What a command that has run gives back.

use serde_json::Value;

pub struct Answer {
    /// For standard output.
    pub text: String,
    /// False if the function is kept, a tool is missing, or the like. The exit code is then 3.
    pub is_yes: bool,
}

impl Answer {
    pub fn new(as_json: bool, json: Value, text: String, is_yes: bool) -> Answer {
        Answer {
            text: if as_json { format!("{json:#}\n") } else { text },
            is_yes,
        }
    }
}

impl From<String> for Answer {
    fn from(text: String) -> Answer {
        Answer { text, is_yes: true }
    }
}
