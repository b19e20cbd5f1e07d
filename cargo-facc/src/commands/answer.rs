//! What a command that has run gives back.

use anyhow::Result;
use serde::Serialize;

pub struct Answer {
    /// The text for standard output.
    pub text: String,
    pub verdict: Verdict,
}

/// Decides the exit code.
#[derive(Clone, Copy)]
pub enum Verdict {
    Yes,
    /// The function is kept, a tool is missing, or the like.
    No,
}

impl Answer {
    pub fn text(text: String) -> Answer {
        let verdict = Verdict::Yes;
        Answer { text, verdict }
    }

    pub fn json(value: &impl Serialize) -> Result<Answer> {
        // As a `Value` the keys are sorted, as in all of FACC's JSON.
        let value = serde_json::to_value(value)?;
        Ok(Answer::text(format!("{value:#}\n")))
    }

    pub fn yes_if(self, condition: bool) -> Answer {
        let verdict = if condition { Verdict::Yes } else { Verdict::No };
        Answer { verdict, ..self }
    }
}
