//! Chooses one spelling of a shape.

use super::shapes::{Definition, Definitions};
use crate::dice::Dice;
use anyhow::{Context, Result, bail, ensure};
use std::collections::HashMap;

type Values = HashMap<String, String>;

/// Spells the texts of one function, which share their variables.
pub struct Speller<'a> {
    definitions: &'a Definitions,
    dice: &'a mut Dice,
    variables: Values,
}

impl<'a> Speller<'a> {
    /// `$entry` will stand for `entry`.
    pub fn new(definitions: &'a Definitions, dice: &'a mut Dice, entry: &str) -> Speller<'a> {
        let variables = Values::from([("entry".into(), entry.into())]);
        Speller {
            definitions,
            dice,
            variables,
        }
    }

    pub fn spell(&mut self, text: &str) -> Result<String> {
        self.expand(text, &Values::new())
    }

    fn expand(&mut self, mut text: &str, arguments: &Values) -> Result<String> {
        let mut spelt = String::new();
        while let Some((before, after)) = text.split_once('$') {
            spelt += before;
            let length = after.find(|it: char| !it.is_ascii_alphabetic());
            let (name, rest) = after.split_at(length.unwrap_or(after.len()));
            text = rest;

            spelt += &match (arguments.get(name), self.definitions.get(name)) {
                _ if name.is_empty() => {
                    let options = take_group(&mut text, '|')?;
                    let option = self.dice.pick(&options);
                    self.expand(option, arguments)?
                }
                (Some(value), _) => value.clone(),
                (
                    None,
                    Some(Definition::Macro {
                        parameters,
                        text: body,
                    }),
                ) => {
                    let given = self.take_arguments(&mut text, parameters, arguments)?;
                    self.expand(body, &given)?
                }
                (None, _) => self.variable(name)?,
            };
        }
        Ok(spelt + text)
    }

    /// A parameter called `body` takes the block that follows the others.
    fn take_arguments(
        &mut self,
        text: &mut &str,
        parameters: &[String],
        outer: &Values,
    ) -> Result<Values> {
        let mut given = take_group(text, ',')?;
        if parameters.last().is_some_and(|last| last == "body") {
            *text = text.trim_start();
            given.extend(take_group(text, '\0')?);
        }
        ensure!(
            given.len() == parameters.len(),
            "{given:?} do not fit {parameters:?}"
        );

        let mut arguments = Values::new();
        for (parameter, argument) in parameters.iter().zip(given) {
            arguments.insert(parameter.clone(), self.expand(argument, outer)?);
        }
        Ok(arguments)
    }

    fn variable(&mut self, name: &str) -> Result<String> {
        if let Some(value) = self.variables.get(name) {
            return Ok(value.clone());
        }
        let Some(Definition::Variables { names, text }) = self.definitions.get(name) else {
            bail!("`${name}` is not defined");
        };

        let spelt = self.spell(text)?;
        for (name, value) in names.iter().zip(spelt.splitn(names.len(), ';')) {
            self.variables.insert(name.clone(), value.trim().into());
        }
        let value = self.variables.get(name).cloned();
        value.with_context(|| format!("`{spelt}` has no part for `${name}`"))
    }
}

/// Takes the brackets that `text` starts with, and splits what is in them. `||` is no separator.
fn take_group<'t>(text: &mut &'t str, separator: char) -> Result<Vec<&'t str>> {
    let whole = *text;
    ensure!(whole.starts_with(['(', '{']), "no bracket starts `{whole}`");

    let (mut parts, mut start, mut depth) = (Vec::new(), 1, 0);
    for (at, character) in whole.char_indices() {
        match character {
            '(' | '{' => depth += 1,
            ')' | '}' => depth -= 1,
            _ => {}
        }
        let is_or = whole[at..].starts_with("||") || whole[..at].ends_with('|');
        if depth == 0 || (depth == 1 && character == separator && !is_or) {
            parts.push(whole[start..at].trim());
            start = at + 1;
        }
        if depth == 0 {
            *text = &whole[start..];
            return Ok(parts);
        }
    }
    bail!("a bracket is not closed in `{whole}`")
}
