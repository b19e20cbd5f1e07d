//! Restates the sizes and offsets in a frozen adapter so that any target's compiler can work them out.
//!
//! Experiments know only bytes, such as "the pointer at offset 16". Here that becomes `offsetof(struct plan, table)`,
//! which the adapter knows by a macro. Where the types do not tell what lies at an offset, the layout is *pinned*: the
//! adapter keeps the number, and serves only targets that lay everything out as this one does.

mod amount;
mod blocks;
mod sketch;

pub(crate) use amount::Amount;
pub(crate) use sketch::Sketch;

use crate::analysis::sources::Sources;
use crate::ir::{FunctionId, Record, Scalar, Type};
use crate::spec::{Law, Place, Port, RESULT, Root, Span, Test};
use blocks::{Block, Position, Side};
use facc_core::frozen::format::{Measure, Usage};
use facc_core::frozen::measure;
use facc_core::parallel::lock;
use facc_core::text;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The bytes of a pointer, a `long` and a `size_t` where a layout is not pinned from the start.
const WORD: i64 = 8;

/// What one adapter asks of the target. It grows as the adapter is written.
pub(crate) struct Layout<'s> {
    sources: &'s Sources<'s>,
    function: FunctionId,
    /// Whether any offset is restated at all.
    can_move: bool,
    is_pinned: AtomicBool,
    measures: Mutex<BTreeSet<Measure>>,
    /// Set if no float of a table steers the code, so that tables may be rounded otherwise. These are the types of the
    /// floats that it loads.
    pub loaded_floats: Option<Vec<Scalar>>,
    /// The sizes, such as that of a `long`, that make each first call a checked one unless they have these values.
    pub checked_widths: Vec<(Amount, i64)>,
    /// By the indices of a spec, of a state and of a span.
    pub sketches: BTreeMap<[usize; 3], Sketch>,
}

impl<'s> Layout<'s> {
    pub fn new(sources: &'s Sources<'s>, function: FunctionId, can_move: bool) -> Layout<'s> {
        Layout {
            sources,
            function,
            can_move,
            is_pinned: AtomicBool::new(!can_move),
            measures: Mutex::default(),
            loaded_floats: None,
            checked_widths: Vec::new(),
            sketches: BTreeMap::new(),
        }
    }

    pub fn pin(&self) {
        self.is_pinned.store(true, Relaxed);
    }

    pub fn is_pinned(&self) -> bool {
        self.is_pinned.load(Relaxed)
    }

    /// All that has been asked for. A measure that must stay the same does not have its value yet.
    pub fn measures(&self) -> BTreeSet<Measure> {
        lock(&self.measures).clone()
    }

    /// The adapter is to serve only targets where the expression has the value that it has here.
    pub fn require(&self, expression: &str) {
        lock(&self.measures).insert(Measure {
            expression: expression.into(),
            ..Measure::default()
        });
    }

    /// A macro for an expression whose value here is `verified`.
    fn number(&self, prefix: &str, expression: &str, verified: i64) -> Amount {
        const NOISE: [&str; 6] = ["sizeof", "__builtin_offsetof", "struct", "const", "0", ""];
        let mut words: Vec<&str> = expression
            .split(|it: char| !it.is_ascii_alphanumeric() && it != '_')
            .collect();
        words.retain(|word| !NOISE.contains(word));

        // Another unit may have another struct of the same name.
        let unit = self.sources.unit_of(self.function);
        let digest = facc_core::digest::of(format!("{unit} {expression}"));
        let name = format!(
            "FACC_{prefix}_{}_{}",
            text::identifier(&words.join("_")),
            &digest[26..]
        );
        lock(&self.measures).insert(Measure {
            expression: expression.into(),
            usage: Usage::Number,
            name: name.clone(),
            verified: verified as u64,
        });
        Amount::named(name)
    }

    /// The size of a type or an expression.
    pub fn size_of(&self, subject: &str, verified: i64) -> Amount {
        if !self.can_move {
            return Amount::of(verified);
        }
        self.number("SIZE", &format!("sizeof({subject})"), verified)
    }

    pub fn pointer_bytes(&self) -> Amount {
        self.size_of("void *", self.sources.program.pointer_bytes as i64)
    }

    /// The size and the alignment of a struct that is passed by value.
    pub fn extent_of(&self, record: &Record) -> [Amount; 2] {
        let spelling = &record.outline.spelling;
        let alignment = match self.can_move {
            true => self.number(
                "ALIGNMENT",
                &format!("__alignof({spelling})"),
                record.align as i64,
            ),
            false => Amount::of(record.align as i64),
        };
        [self.size_of(spelling, record.bytes as i64), alignment]
    }

    /// What a port points to, or is if it is a struct.
    fn block_of_port(&self, ports: &[Port], port: usize) -> Block<'s> {
        let Some(Port { slot, within, .. }) = ports.get(port) else {
            return Block::Unknown;
        };
        let pointee = slot.kind.pointee();
        match *within {
            Some((RESULT, _)) => pointee.map_or(Block::Unknown, |it| self.block(it, "")),
            Some((parent, offset)) if matches!(slot.kind, Type::Array(..)) => {
                self.innermost(self.block_of_port(ports, parent), offset as i64)
            }
            Some((parent, offset)) => self.follow(self.block_of_port(ports, parent), offset as i64),
            None => match (pointee, self.sources.record_of(self.function, port)) {
                (Some(pointee), _) if !pointee.void => {
                    self.block(pointee, &null_pointer(&slot.spelling))
                }
                (_, Some(record)) => self.struct_block(record),
                _ => Block::Unknown,
            },
        }
    }

    /// The block from whose pointer a place's offset is counted.
    fn block_of(&self, ports: &[Port], place: &Place) -> Block<'s> {
        let mut block = match place.root {
            _ if !self.can_move => Block::Unknown,
            Root::Port(port) => self.block_of_port(ports, port),
            // Its size is required to be the same.
            Root::Global(id) if !self.sources.program.globals[id].has_pointers => {
                Block::Numbers(None)
            }
            _ => Block::Unknown,
        };
        for &offset in &place.path {
            block = self.follow(block, offset);
        }
        block
    }

    fn position_or_pin(&self, block: &Block<'s>, law: Law, side: Side) -> Position {
        if law == Law::constant(0) {
            return blocks::as_it_is(law);
        }
        self.position(block, law, side).unwrap_or_else(|| {
            self.pin();
            blocks::as_it_is(law)
        })
    }

    pub fn offset(&self, ports: &[Port], place: &Place) -> Amount {
        let block = self.block_of(ports, place);
        let [.., fixed] = self.position_or_pin(&block, Law::constant(place.offset), Side::Start);
        fixed
    }

    /// The offset and the length of some bytes of the block of `base`.
    pub fn stretch(&self, ports: &[Port], base: &Place, offset: Law, bytes: Law) -> [Position; 2] {
        let block = self.block_of(ports, base);
        let start = self.position_or_pin(&block, offset, Side::Start);
        let end = self.position_or_pin(&block, offset.plus(bytes), Side::End);
        let length = [0, 1, 2].map(|at| end[at].clone().plus(-1, &start[at]));
        [start, length]
    }

    /// Pins the layout unless these bytes are as many on every target.
    pub fn require_fixed(&self, ports: &[Port], place: &Place, bytes: usize) {
        let [_, length] = self.stretch(
            ports,
            place,
            Law::constant(place.offset),
            Law::constant(bytes as i64),
        );
        if !length.iter().all(Amount::is_constant) {
            self.pin();
        }
    }

    /// How far the pointer at `holder` is from the start of the block of `target`.
    pub fn distance(&self, ports: &[Port], holder: &Place, target: &Place, law: Law) -> Position {
        // A block that is shared out among several types has no layout that a type describes.
        let block = self.block_of(ports, target);
        match (
            self.block_of(ports, &holder.follow()),
            self.innermost(block.clone(), law.fixed),
        ) {
            (Block::Numbers(_), Block::Numbers(_)) | (Block::Words(..), Block::Words(..)) => {}
            _ if law == Law::constant(0) => {}
            _ => self.pin(),
        }
        self.position_or_pin(&block, law, Side::Start)
    }

    /// The size of the struct or the number that a port points to.
    pub fn bytes_behind(&self, ports: &[Port], port: usize, verified: usize) -> Amount {
        match self.block_of(ports, &Place::of(Root::Port(port))) {
            Block::Struct(record) if record.bytes == verified => {
                self.size_of(&record.outline.spelling, verified as i64)
            }
            block => {
                let [.., fixed] =
                    self.position_or_pin(&block, Law::constant(verified as i64), Side::End);
                fixed
            }
        }
    }

    /// Gives the integer at a place the width that it has on the target.
    pub fn retype_at(&self, ports: &[Port], place: &Place, kind: &mut Type) {
        if blocks::is_word(kind) {
            match self.word_bytes(self.block_of(ports, place), place.offset) {
                Some(bytes) => mark(kind, &bytes),
                None => self.pin(),
            }
        }
    }

    /// The same for a parameter or a result, whose type the source writes as `spelling`.
    pub fn retype(&self, spelling: &str, kind: &mut Type) {
        if blocks::is_word(kind) && self.can_move {
            mark(kind, &self.size_of(spelling, WORD));
        } else if let Type::Struct(record) = kind
            && let Some(known) = self.sources.record(self.function, &record.name)
        {
            for (offset, member) in &mut record.members {
                if blocks::is_word(&member.kind)
                    && let Some(bytes) = self.word_bytes(self.struct_block(known), *offset as i64)
                {
                    mark(&mut member.kind, &bytes);
                }
            }
        }
    }

    /// A span of bytes in a struct as one for each member, since padding may come between them elsewhere.
    pub fn split(&self, ports: &[Port], span: &Span) -> Vec<Span> {
        let (Block::Struct(record), Test::Bytes(_), None) =
            (self.block_of(ports, &span.place), &span.test, span.step)
        else {
            return vec![span.clone()];
        };

        let (start, end) = (span.place.offset, span.place.offset + span.bytes as i64);
        let mut cuts = BTreeSet::from([start, end]);
        for field in &record.outline.fields {
            cuts.insert(field.offset as i64);
            cuts.insert((field.offset + field.kind.bytes()) as i64);
        }
        let cuts: Vec<i64> = cuts.range(start..=end).copied().collect();

        let mut pieces = Vec::new();
        for pair in cuts.windows(2) {
            if !blocks::is_padding(record, pair[0], pair[1]) {
                pieces.push(Span {
                    place: span.place.plus(pair[0] - start),
                    bytes: (pair[1] - pair[0]) as usize,
                    ..span.clone()
                });
            }
        }
        pieces
    }

    /// Notes how to know the span with these indices where its bytes are not the `verified` ones.
    pub fn sketch(&mut self, ports: &[Port], indices: [usize; 3], span: &Span, verified: &[u8]) {
        let block = self.block_of(ports, &span.place);
        let sketch = match self.word_bytes(block.clone(), span.place.offset) {
            Some(width) => {
                let sketch = Sketch::of_words(verified, width);
                if sketch.is_none() {
                    self.pin();
                }
                // A single word is compared by its value.
                sketch.filter(|_| span.bytes > WORD as usize)
            }
            None => self
                .float_type(block, span)
                .and_then(|scalar| Sketch::of_floats(verified, scalar)),
        };
        self.sketches.extend(sketch.map(|sketch| (indices, sketch)));
    }

    /// The type of a span's floats, if it may have floats that are rounded otherwise.
    fn float_type(&self, block: Block<'s>, span: &Span) -> Option<Scalar> {
        let loaded = self.loaded_floats.as_deref()?;
        match (self.innermost(block, span.place.offset), loaded) {
            (Block::Numbers(Some(scalar)), _) => Some(scalar),
            // What lies after a struct, in the same block, has no type.
            (Block::Struct(record), _) if span.place.offset < record.bytes as i64 => {
                match blocks::field_at(record, span.place.offset)?.kind {
                    Type::Float(scalar) => Some(scalar),
                    _ => None,
                }
            }
            // A lone integer could pass for a float.
            (_, [only]) if span.bytes > WORD as usize => Some(*only),
            _ => None,
        }
    }
}

/// An expression of a parameter's type, as a pointer.
fn null_pointer(spelling: &str) -> String {
    match spelling.split_once('[') {
        Some((element, _)) => format!("(({element} *)0)"),
        None => format!("(({})0)", spelling.replace('&', "*")),
    }
}

/// Has C spell an integer so that a build from the frozen entry can give it another width.
fn mark(kind: &mut Type, bytes: &Amount) {
    if let Type::Integer(integer) = kind {
        let sign = if integer.signed { "" } else { "unsigned " };
        // Only `cargo facc freeze` comes here, for a few names.
        integer.c_name = format!("{sign}{}", measure::integer_of_size(&bytes.to_string())).leak();
    }
}
