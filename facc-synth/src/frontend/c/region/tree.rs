//! One function as clang's syntax tree, reduced to what the search for regions needs.

use super::source;
use serde_json::Value;
use std::collections::HashMap;
use std::ops::Range;

/// An index into `Function::variables`.
pub(super) type VariableId = usize;

/// Liveness takes twice as long for each level.
const DEEPEST_LOOP: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Access {
    Read,
    Write,
    Update,
    /// An array, as a pointer to its first element.
    Decay,
    /// Its address, its size or a member.
    Other,
}

#[derive(Debug, Default)]
pub(super) struct Node {
    pub kind: String,
    /// The operator, the kind of cast, the value, the name of a member or function, or what identifies a label.
    pub detail: String,
    /// Without a typedef at its top.
    pub of: String,
    /// The variable that it names, or that it declares: that counts as a write.
    pub names: Option<(VariableId, Access)>,
    /// What a macro gives lies where the macro is used. A statement's semicolon is not included.
    pub bytes: Range<usize>,
    pub is_from_macro: bool,
    pub inner: Vec<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Storage {
    Parameter,
    Automatic,
    Static,
    Global,
}

#[derive(Debug)]
pub(super) struct Variable {
    pub name: String,
    /// Its type as it is written, and without a typedef at its top.
    pub spelling: String,
    pub of: String,
    pub storage: Storage,
    /// Where it is declared. Zero for a global.
    pub at: usize,
    pub has_value: bool,
}

pub(super) struct Function {
    /// From its name to its last brace.
    pub bytes: Range<usize>,
    pub body: Node,
    pub variables: Vec<Variable>,
}

pub(super) fn is_float(of: &str) -> bool {
    of.split(' ').any(|word| matches!(word, "float" | "double")) && !of.contains(['*', '['])
}

pub(super) fn is_integer(of: &str) -> bool {
    of.split(' ').all(|word| {
        "const signed unsigned char short int long _Bool bool"
            .split(' ')
            .any(|known| known == word)
    })
}

impl Variable {
    pub fn is_array(&self) -> bool {
        self.of.contains('[') && !self.of.contains("(*")
    }

    pub fn is_pointer(&self) -> bool {
        self.of.contains('*') && !self.is_array()
    }

    /// Whether it outlives a call.
    pub fn is_shared(&self) -> bool {
        matches!(self.storage, Storage::Static | Storage::Global)
    }

    pub fn is_number(&self) -> bool {
        is_float(&self.of)
            || is_integer(&self.of)
            || self.of.contains("enum ") && !self.of.contains(['*', '['])
    }
}

impl Node {
    pub fn is(&self, kind: &str, detail: &str) -> bool {
        self.kind == kind && self.detail == detail
    }

    pub fn is_loop(&self) -> bool {
        matches!(&*self.kind, "ForStmt" | "WhileStmt" | "DoStmt")
    }

    /// Without parentheses and implicit casts.
    pub fn bare(&self) -> &Node {
        if matches!(&*self.kind, "ParenExpr" | "ImplicitCastExpr") {
            self.inner[0].bare()
        } else {
            self
        }
    }

    pub fn variable(&self) -> Option<VariableId> {
        self.bare().names.map(|(variable, _)| variable)
    }

    /// The name of what it calls, which is empty for a pointer.
    pub fn callee(&self) -> Option<&str> {
        (self.kind == "CallExpr")
            .then(|| self.inner[0].bare().detail.trim_start_matches("__builtin_"))
    }

    /// Itself and all in it.
    pub fn all(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending
                .pop()
                .inspect(|node| pending.extend(node.inner.iter().rev()))
        })
    }

    pub fn mentions(&self) -> impl Iterator<Item = (VariableId, Access)> {
        self.all().filter_map(|node| node.names)
    }

    /// How deeply its loops are nested. A macro's `do … while (0)` is none.
    pub fn depth(&self) -> usize {
        let is_once = self.kind == "DoStmt" && self.inner[1].bare().is("IntegerLiteral", "0");
        usize::from(self.is_loop() && !is_once)
            + self.inner.iter().map(Node::depth).max().unwrap_or(0)
    }
}

struct Reader<'t> {
    text: &'t [u8],
    variables: Vec<Variable>,
    /// By clang's identifier, and for a global by name.
    known: HashMap<String, VariableId>,
    scope: Vec<VariableId>,
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn plain_type(of: &Value) -> String {
    string(of.get("desugaredQualType").unwrap_or(&of["qualType"]))
}

impl Reader<'_> {
    /// The bytes of a token, or of the use of the macro that it comes from.
    fn token(&self, location: &Value) -> Option<Range<usize>> {
        let used = location.get("expansionLoc");
        let number = |key: &str| {
            used.unwrap_or(location)[key]
                .as_u64()
                .map(|number| number as usize)
        };
        let (start, end) = (number("offset")?, number("offset")? + number("tokLen")?);
        self.text.get(..end)?;
        Some(
            start..if used.is_some() {
                source::past_arguments(self.text, end)
            } else {
                end
            },
        )
    }

    fn add(&mut self, key: String, declaration: &Value, storage: Storage, at: usize) -> VariableId {
        *self.known.entry(key).or_insert_with(|| {
            let (name, spelling) = (
                string(&declaration["name"]),
                string(&declaration["type"]["qualType"]),
            );
            let (of, has_value) = (
                plain_type(&declaration["type"]),
                declaration.get("init").is_some(),
            );
            self.variables.push(Variable {
                name,
                spelling,
                of,
                storage,
                at,
                has_value,
            });
            self.variables.len() - 1
        })
    }

    /// The tree does not show the lengths of variable arrays, so their names are taken from the type.
    fn lengths(&self, of: &str, bytes: &Range<usize>) -> Vec<Node> {
        let lengths = of.split_once('[').map_or("", |(_, rest)| rest);
        let words = lengths.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let found = words.filter_map(|word| {
            self.scope
                .iter()
                .rfind(|id| self.variables[**id].name == word)
        });
        let read = |id: &VariableId| Node {
            names: Some((*id, Access::Read)),
            bytes: bytes.clone(),
            ..Node::default()
        };
        found.map(read).collect()
    }

    /// `access` is what is done with it, if it is a variable.
    fn node(&mut self, value: &Value, access: Access) -> Node {
        let (kind, range) = (string(&value["kind"]), &value["range"]);
        let referenced = &value["referencedDecl"];
        let details = [
            "opcode",
            "castKind",
            "value",
            "targetLabelDeclId",
            "declId",
            "name",
        ]
        .map(|key| &value[key]);
        let detail = details
            .into_iter()
            .chain([&referenced["name"]])
            .find(|it| it.is_string());
        let mut node = Node {
            detail: detail.map(string).unwrap_or_default(),
            of: plain_type(&value["type"]),
            bytes: self
                .token(&range["begin"])
                .zip(self.token(&range["end"]))
                .map_or(0..0, |(a, b)| a.start..b.end),
            is_from_macro: range["begin"].get("expansionLoc").is_some(),
            kind,
            ..Node::default()
        };
        let (scope, is_declaration) = (self.scope.len(), node.kind.ends_with("VarDecl"));
        let written = if is_declaration || node.kind == "CStyleCastExpr" {
            &value["type"]
        } else {
            &value["argType"]
        };
        let lengths = self.lengths(&plain_type(written), &node.bytes);
        if is_declaration {
            let automatic = if value["storageClass"] == "static" {
                Storage::Static
            } else {
                Storage::Automatic
            };
            let storage = if node.kind == "VarDecl" {
                automatic
            } else {
                Storage::Parameter
            };
            let id = self.add(string(&value["id"]), value, storage, node.bytes.start);
            self.scope.push(id);
            node.names = Some((id, Access::Write));
        } else if string(&referenced["kind"]).ends_with("VarDecl") {
            let local = self.known.get(&string(&referenced["id"])).copied();
            let id = local
                .unwrap_or_else(|| self.add(node.detail.clone(), referenced, Storage::Global, 0));
            node.names = Some((id, access));
        }
        let inner = value
            .get("inner")
            .or(value.get("array_filler"))
            .and_then(Value::as_array);
        for (index, child) in inner.into_iter().flatten().enumerate() {
            let access = match (&*node.kind, &*node.detail, index) {
                ("ParenExpr", ..) => access,
                ("ImplicitCastExpr", "LValueToRValue", _) => Access::Read,
                ("ImplicitCastExpr", "ArrayToPointerDecay", _) => Access::Decay,
                ("BinaryOperator", "=", 0) => Access::Write,
                ("CompoundAssignOperator", _, 0) | ("UnaryOperator", "++" | "--", _) => {
                    Access::Update
                }
                _ => Access::Other,
            };
            node.inner.push(self.node(child, access));
        }
        node.inner.extend(lengths);
        if matches!(&*node.kind, "CompoundStmt" | "ForStmt") {
            self.scope.truncate(scope);
        }
        node
    }
}

/// `dump` has each declaration whose name contains `name`, and `text` is the file. `None` if the function is not to be searched.
pub(super) fn read(dump: &str, name: &str, text: &[u8]) -> Option<Function> {
    let is_body = |part: &Value| part["kind"] == "CompoundStmt";
    let mut declarations = serde_json::Deserializer::from_str(dump)
        .into_iter::<Value>()
        .map_while(Result::ok);
    let definition = declarations.find(|it| {
        it["name"] == name
            && it["inner"]
                .as_array()
                .is_some_and(|parts| parts.iter().any(is_body))
    })?;
    let mut reader = Reader {
        text,
        variables: Vec::new(),
        known: HashMap::new(),
        scope: Vec::new(),
    };
    let parts = definition["inner"]
        .as_array()?
        .iter()
        .filter(|part| is_body(part) || part["kind"] == "ParmVarDecl");
    let body = Vec::from_iter(parts.map(|part| reader.node(part, Access::Other))).pop()?;

    let is_conditional = |directive: &[u8]| {
        [&b"if"[..], b"el", b"endif"]
            .iter()
            .any(|it| directive.starts_with(it))
    };
    let bytes = reader.token(&definition["loc"])?.start..body.bytes.end;
    let is_plain = !bytes.is_empty()
        && source::directives(text, bytes.clone()).all(is_conditional)
        && body.depth() <= DEEPEST_LOOP;
    is_plain.then_some(Function {
        bytes,
        body,
        variables: reader.variables,
    })
}
