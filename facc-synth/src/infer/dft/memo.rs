//! The recognisers pair each possible input with each possible output, and so ask for the same few DFTs many times.

use crate::operator::Oracle;
use crate::operator::samples::Samples;
use facc_core::reason::Reason;
use std::collections::BTreeMap;

/// The sign, the rows, whether the columns are transformed too, and the bytes of the samples.
type Question = (i32, usize, bool, Vec<u8>);

/// An oracle that asks another each question only once.
pub(super) struct Memo<'a> {
    oracle: &'a mut dyn Oracle,
    answers: BTreeMap<Question, Samples>,
}

impl Memo<'_> {
    pub fn new(oracle: &mut dyn Oracle) -> Memo<'_> {
        Memo {
            oracle,
            answers: BTreeMap::new(),
        }
    }
}

impl Oracle for Memo<'_> {
    fn dft(
        &mut self,
        samples: &[f64],
        sign: i32,
        rows: usize,
        across: bool,
    ) -> Result<Samples, Reason> {
        let question = (sign, rows, across, bytemuck::cast_slice(samples).to_vec());
        if let Some(bins) = self.answers.get(&question) {
            return Ok(bins.clone());
        }
        let bins = self.oracle.dft(samples, sign, rows, across)?;
        self.answers.insert(question, bins.clone());
        Ok(bins)
    }
}
