//! Finds the types, functions and globals in one unit's IR. Bodies and initialisers stay text until the units are
//! linked, since they name symbols that other units may define.

use super::debug_info::{DebugInfo, location_number};
use super::lex::{Cursor, fingerprint, tokens, unquote};
use super::types::{self, Type, Types};
use crate::ir::{Function, Global, Operand, Program, library, sign_masks};
use facc_core::reason::Location;
use std::collections::{BTreeSet, HashMap};

/// The keywords of a global are among this many tokens at the start of its line. Its initialiser may be very long.
const GLOBAL_KEYWORDS: usize = 12;

/// A function or global that a unit defines.
pub(super) struct Definition<'s> {
    pub symbol: Operand,
    /// The tokens of its first line.
    pub header: Vec<&'s str>,
    /// The lines of a function's body.
    pub lines: Vec<&'s str>,
}

/// A function or global that a unit uses and does not define.
pub(super) struct Declaration<'s> {
    pub spelling: &'s str,
    pub is_function: bool,
    pub is_weak: bool,
    pub returns_twice: bool,
}

/// One unit, before linking. A *spelling* is a name as the IR writes it, with its `@` and any quotes.
pub(super) struct Unit<'s> {
    pub index: usize,
    pub types: Types,
    /// What each spelling stands for.
    pub symbols: HashMap<&'s str, Operand>,
    /// The type of each global that it defines or declares, by spelling.
    pub global_types: HashMap<&'s str, Type>,
    pub definitions: Vec<Definition<'s>>,
    pub declarations: Vec<Declaration<'s>>,
    /// The aliases of C++, each with its target. A constructor has two symbols, of which one stands for the other.
    pub aliases: Vec<(&'s str, &'s str)>,
    /// The targets of all other aliases, through which they can be reached in unknown ways.
    pub aliased: Vec<&'s str>,
    /// The attribute groups, such as `#3`, that say `returns_twice`.
    returns_twice: Vec<&'s str>,
}

/// The line that declares or defines a symbol.
struct Header<'s> {
    tokens: Vec<&'s str>,
    /// How many of the tokens may be keywords, such as the linkage.
    keywords: usize,
    spelling: &'s str,
    name: String,
    is_function: bool,
}

impl<'s> Header<'s> {
    /// `None` if the line is about no symbol.
    fn parse(tokens: Vec<&'s str>) -> Option<Header<'s>> {
        let is_function = matches!(*tokens.first()?, "define" | "declare");
        let position = tokens.iter().position(|token| token.starts_with('@'))?;
        let keywords = match position {
            _ if is_function => position,
            0 => tokens.len().min(GLOBAL_KEYWORDS),
            _ => return None,
        };
        Some(Header {
            keywords,
            spelling: tokens[position],
            name: unquote(tokens[position]),
            is_function,
            tokens,
        })
    }

    fn has(&self, keyword: &str) -> bool {
        self.tokens[..self.keywords].contains(&keyword)
    }

    /// Whether it is another name for a symbol, or one that is chosen when the program is loaded.
    fn is_indirect(&self) -> bool {
        self.has("alias") || self.has("ifunc")
    }

    fn is_declaration(&self) -> bool {
        self.has("declare") || self.has("external") || self.has("extern_weak") || self.is_indirect()
    }

    /// See `Function::is_shared`.
    fn is_shared(&self) -> bool {
        self.is_function
            && (self.has("linkonce_odr")
                || self.has("available_externally") && self.name.starts_with("_Z"))
    }

    fn is_public(&self) -> bool {
        !self.has("internal") && !self.has("private") && !self.is_shared()
    }

    /// Whether the linker may choose a definition that differs from this one.
    fn is_replaceable(&self) -> bool {
        // clang calls a weak constant `weak_odr` too, though only for instances of templates do all definitions agree.
        let is_weak_constant =
            !self.is_function && self.has("weak_odr") && !self.tokens.contains(&"comdat");
        self.has("weak") || self.has("linkonce") || self.has("common") || is_weak_constant
    }

    fn alias_target(&self) -> Option<&'s str> {
        if !self.has("alias") {
            return None;
        }
        let mut rest = self.tokens[1..].iter().copied();
        rest.rfind(|token| token.starts_with('@'))
    }
}

/// The type in the line of a global, and the position after it.
fn type_of_global<'t, 's>(header: &'t [&'s str]) -> Option<(Type, Cursor<'t, 's>)> {
    let keyword = header
        .iter()
        .position(|token| matches!(*token, "global" | "constant"))?;
    let mut cursor = Cursor::new(&header[keyword + 1..]);
    Some((types::parse(&mut cursor)?, cursor))
}

/// The names, such as `#3`, of the attribute groups that have this attribute.
fn attribute_groups<'s>(text: &'s str, attribute: &str) -> Vec<&'s str> {
    let mut found = Vec::new();
    for line in text.lines() {
        if let Some(group) = line.strip_prefix("attributes ") {
            let group = tokens(group);
            if group.contains(&attribute) {
                found.push(group[0]);
            }
        }
    }
    found
}

impl<'s> Unit<'s> {
    /// Reads the next unit, and adds what it defines to `program`, as yet without code or contents. If `wanted` is
    /// given, only the code of those functions will be read.
    pub fn read(
        text: &'s str,
        wanted: Option<&BTreeSet<String>>,
        program: &mut Program,
    ) -> Unit<'s> {
        let mut unit = Unit {
            index: program.places.len(),
            types: Types::of(text),
            symbols: HashMap::new(),
            global_types: HashMap::new(),
            definitions: Vec::new(),
            declarations: Vec::new(),
            aliases: Vec::new(),
            aliased: Vec::new(),
            returns_twice: attribute_groups(text, "returns_twice"),
        };
        program.pointer_bytes = unit.types.pointer_bytes;

        let mut metadata = Vec::new();
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            if line.starts_with('!') {
                metadata.push(line);
                continue;
            }
            let tokens = tokens(line);
            if let [name, _, _, definition @ ..] = &tokens[..]
                && name.starts_with('%')
            {
                unit.types.define(name, definition);
            }
            let Some(header) = Header::parse(tokens) else {
                continue;
            };

            if !header.is_function
                && let Some((of, _)) = type_of_global(&header.tokens)
            {
                unit.global_types.insert(header.spelling, of);
            }
            if header.is_declaration() {
                unit.declare(&header);
            } else if header.is_function {
                let body = lines.by_ref().take_while(|line| *line != "}").collect();
                let symbol = program.add_function(unit.function(&header, wanted));
                unit.define(header, symbol, body);
            } else {
                let symbol = program.add_global(unit.global(&header));
                unit.define(header, symbol, Vec::new());
            }
        }

        let places = unit.places(&metadata, program);
        program.places.push(places);
        unit
    }

    fn may_return_twice(&self, header: &Header) -> bool {
        let mut groups = self.returns_twice.iter();
        library::returns_twice(&header.name) || groups.any(|group| header.tokens.contains(group))
    }

    fn declare(&mut self, header: &Header<'s>) {
        if let Some(target) = header.alias_target() {
            if header.name.starts_with("_Z") {
                self.aliases.push((header.spelling, target));
            } else {
                self.aliased.push(target);
            }
        }
        self.declarations.push(Declaration {
            spelling: header.spelling,
            is_function: header.is_function || header.is_indirect(),
            is_weak: header.has("extern_weak"),
            returns_twice: self.may_return_twice(header),
        });
    }

    fn define(&mut self, header: Header<'s>, symbol: Operand, lines: Vec<&'s str>) {
        self.symbols.insert(header.spelling, symbol);
        self.definitions.push(Definition {
            symbol,
            header: header.tokens,
            lines,
        });
    }

    fn function(&self, header: &Header, wanted: Option<&BTreeSet<String>>) -> Function {
        let inline = header.has("available_externally") && !header.is_shared();
        Function {
            name: header.name.clone(),
            unit: self.index,
            public: header.is_public() && !inline,
            replaceable: header.is_replaceable(),
            differs: None,
            may_be_absent: false,
            returns_twice: self.may_return_twice(header),
            inline,
            is_shared: header.is_shared(),
            is_read: wanted.is_none_or(|wanted| wanted.contains(&header.name)),
            body: None,
        }
    }

    fn global(&self, header: &Header) -> Global {
        Global {
            name: header.name.clone(),
            unit: self.index,
            public: header.is_public(),
            defined: !header.is_replaceable(),
            constant: header.has("constant"),
            per_thread: header.has("thread_local"),
            ..Global::default()
        }
    }

    /// The file and line of each debug location in the code that is read.
    fn places(&self, metadata: &[&str], program: &Program) -> HashMap<u32, Location> {
        let mut debug_info = DebugInfo::new(metadata);
        let mut places = HashMap::new();
        for definition in &self.definitions {
            if !matches!(definition.symbol, Operand::Function(id) if program.functions[id].is_read)
            {
                continue;
            }
            for line in &definition.lines {
                if let Some(number) = location_number(line)
                    && let Some(location) = debug_info.location(number)
                {
                    places.insert(number, location);
                }
            }
        }
        places
    }

    /// Fills in what the type and the initialiser in `header` tell of a global. All symbols must have been resolved.
    pub fn describe(&self, global: &mut Global, header: &[&str]) {
        let Some((of, cursor)) = type_of_global(header) else {
            global.defined = false;
            return;
        };

        global.bytes = self.types.bytes(&of);
        global.has_pointers = self.types.has_pointers(&of);
        if cursor.peek() != "zeroinitializer" {
            global.records = self.types.records(&of);
        }
        if matches!(of, Type::Integer { .. }) {
            global.value = cursor.peek().parse().ok();
        }

        let rest = cursor.rest();
        let end = rest
            .iter()
            .position(|token| *token == "align" || token.starts_with('!'));
        let end = end.unwrap_or(rest.len());
        global.contents = fingerprint(&rest[..end]);
        // The last token of the type tells what a lone number is.
        global.is_sign_mask =
            sign_masks::lanes(&cursor.tokens[cursor.at - 1..cursor.at + end]).is_some();

        for token in &header[2..] {
            if token.starts_with('@') {
                global.refers_to.extend(self.symbols.get(token));
            }
        }
    }
}
