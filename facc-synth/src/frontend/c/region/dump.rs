//! Reads the JSON that `clang -ast-dump=json` prints into a `tree::Function`.

use super::names::{self, Names};
use super::tree::{self, Access, Function, Mention, Node, Storage, Variable, VariableId};
use super::{cpp, pragmas, source};
use serde_json::Value;
use std::collections::HashMap;
use std::ops::Range;

/// The liveness analysis takes twice as long for each level of loops.
const DEEPEST_LOOP: usize = 10;

/// The first of these that a node has is its `Node::detail`.
const DETAIL_KEYS: [&str; 6] = [
    "opcode",
    "castKind",
    "value",
    "targetLabelDeclId",
    "declId",
    "name",
];

/// Reads the function called `name`, or gives `None` if it is not to be searched.
///
/// `dump` has each declaration whose name contains `name`, and `text` is the source file.
pub(super) fn read(dump: &str, name: &str, text: &[u8]) -> Option<Function> {
    let definition = declarations(dump).find(|it| it["name"] == name && has_body(it))?;
    read_definition(&definition, text, false)
}

/// The same for C++, where only its symbol tells a function from others.
pub(super) fn read_cpp(dump: &str, symbol: &str, text: &[u8]) -> Option<Function> {
    for declaration in declarations(dump) {
        let mut names = Names::new();
        if let Some(definition) = names::find(&declaration, symbol, &mut names) {
            names::add_aliases(definition, &mut names);
            let function = read_definition(definition, text, true)?;
            return Some(Function { names, ..function });
        }
    }
    None
}

fn declarations(dump: &str) -> impl Iterator<Item = Value> {
    let stream = serde_json::Deserializer::from_str(dump).into_iter::<Value>();
    stream.map_while(Result::ok)
}

fn read_definition(definition: &Value, text: &[u8], is_cpp: bool) -> Option<Function> {
    let mut reader = Reader {
        text,
        is_cpp,
        variables: Vec::new(),
        known: HashMap::new(),
        scope: Vec::new(),
    };
    // The parameters come before the body, and are read only to declare them.
    let mut last = None;
    for part in definition["inner"].as_array()? {
        if is_body(part) || part["kind"] == "ParmVarDecl" {
            last = Some(reader.node(part, Access::Other));
        }
    }
    let body = last?;

    let bytes = reader.token(&definition["loc"])?.start..body.bytes.end;
    if bytes.is_empty() || body.loop_depth() > DEEPEST_LOOP {
        return None;
    }
    // After a `#define` or the like, a copy at the end of the file could mean something else.
    let groups = source::directives(text, bytes.clone());
    let mut directives = groups.iter().flat_map(|group| &group.directives);
    if !directives.all(|it| is_conditional(it) || pragmas::is_for_loop(it)) {
        return None;
    }
    Some(Function {
        bytes,
        body,
        variables: reader.variables,
        is_cpp,
        names: Names::new(),
    })
}

fn is_body(part: &Value) -> bool {
    part["kind"] == "CompoundStmt"
}

fn has_body(declaration: &Value) -> bool {
    let parts = declaration["inner"].as_array();
    parts.is_some_and(|parts| parts.iter().any(is_body))
}

fn is_conditional(directive: &[u8]) -> bool {
    directive.starts_with(b"if") || directive.starts_with(b"el") || directive.starts_with(b"endif")
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// The spelling of a type, without a typedef at its top.
fn plain_type(of: &Value) -> String {
    string(of.get("desugaredQualType").unwrap_or(&of["qualType"]))
}

fn detail(node: &Value) -> String {
    for key in DETAIL_KEYS {
        if let Some(text) = node[key].as_str() {
            return text.into();
        }
    }
    string(&node["referencedDecl"]["name"])
}

/// What `parent` does with its child at `index`, given what is done with the parent itself.
fn child_access(parent: &Node, index: usize, access: Access) -> Access {
    match (&*parent.kind, &*parent.detail, index) {
        ("ParenExpr", ..) => access,
        ("ImplicitCastExpr", "LValueToRValue", _) => Access::Read,
        ("ImplicitCastExpr", "ArrayToPointerDecay", _) => Access::Decay,
        ("BinaryOperator", "=", 0) => Access::Write,
        ("CompoundAssignOperator", _, 0) | ("UnaryOperator", "++" | "--", _) => Access::Update,
        _ => Access::Other,
    }
}

struct Reader<'t> {
    text: &'t [u8],
    is_cpp: bool,
    variables: Vec<Variable>,
    /// A local variable by clang's identifier, and a global by its name.
    known: HashMap<String, VariableId>,
    /// The local variables that can be named here, the innermost last.
    scope: Vec<VariableId>,
}

impl Reader<'_> {
    /// The bytes of a token, or of the use of the macro that it comes from.
    fn token(&self, location: &Value) -> Option<Range<usize>> {
        let expansion = location.get("expansionLoc");
        let location = expansion.unwrap_or(location);
        let start = location["offset"].as_u64()? as usize;
        let end = start + location["tokLen"].as_u64()? as usize;

        if end > self.text.len() {
            None
        } else if expansion.is_some() {
            Some(start..source::past_arguments(self.text, end))
        } else {
            Some(start..end)
        }
    }

    fn bytes(&self, range: &Value) -> Range<usize> {
        match (self.token(&range["begin"]), self.token(&range["end"])) {
            (Some(first), Some(last)) => first.start..last.end,
            _ => 0..0,
        }
    }

    fn add(&mut self, key: String, declaration: &Value, storage: Storage, at: usize) -> VariableId {
        if let Some(id) = self.known.get(&key) {
            return *id;
        }

        let id = self.variables.len();
        self.known.insert(key, id);
        self.variables.push(Variable {
            name: string(&declaration["name"]),
            spelling: string(&declaration["type"]["qualType"]),
            c_type: plain_type(&declaration["type"]),
            storage,
            declared_at: at,
            has_initialiser: declaration.get("init").is_some() && !is_plain_complex(declaration),
        });
        id
    }

    /// The variable that `value` declares or names, if any. `node` is what has been read of `value`.
    fn mention(&mut self, value: &Value, node: &Node, access: Access) -> Option<Mention> {
        if node.kind.ends_with("VarDecl") {
            let storage = if node.c_type.ends_with('&') {
                Storage::Indirect
            } else if node.kind != "VarDecl" {
                Storage::Parameter
            } else if value["storageClass"] == "static" {
                Storage::Static
            } else {
                Storage::Automatic
            };
            let variable = self.add(string(&value["id"]), value, storage, node.bytes.start);
            self.scope.push(variable);
            let access = Access::Write;
            return Some(Mention { variable, access });
        }

        let referenced = &value["referencedDecl"];
        let variable = if is_own_member(value) {
            let key = string(&value["referencedMemberDecl"]);
            self.add(key, value, Storage::Indirect, 0)
        } else if !string(&referenced["kind"]).ends_with("VarDecl") {
            return None;
        } else if let Some(local) = self.known.get(&string(&referenced["id"])) {
            *local
        } else {
            self.add(node.detail.clone(), referenced, Storage::Global, 0)
        };

        // The declared type may be `auto`, a reference, or a name that only the class knows.
        if self.is_cpp {
            self.variables[variable].spelling = node.c_type.clone();
            self.variables[variable].c_type = node.c_type.clone();
        }
        Some(Mention { variable, access })
    }

    /// Reads of the variables in the lengths of an array type that the node spells. The tree does not show those, so
    /// their names are taken from the type.
    fn length_reads(&self, value: &Value, node: &Node) -> Vec<Node> {
        let spells_own_type = node.kind.ends_with("VarDecl") || node.kind == "CStyleCastExpr";
        let spelled = plain_type(&value[if spells_own_type { "type" } else { "argType" }]);
        let (_, lengths) = spelled.split_once('[').unwrap_or_default();

        let mut reads = Vec::new();
        for word in lengths.split(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
            let mut visible = self.scope.iter().copied();
            if let Some(variable) = visible.rfind(|id| self.variables[*id].name == word) {
                let access = Access::Read;
                reads.push(Node {
                    mention: Some(Mention { variable, access }),
                    bytes: node.bytes.clone(),
                    ..Node::default()
                });
            }
        }
        reads
    }

    /// `access` is what is done with the node, if it is a variable.
    fn node(&mut self, value: &Value, access: Access) -> Node {
        let mut node = Node {
            kind: string(&value["kind"]),
            detail: detail(value),
            c_type: plain_type(&value["type"]),
            mention: None,
            bytes: self.bytes(&value["range"]),
            is_from_macro: value["range"]["begin"].get("expansionLoc").is_some(),
            ..Node::default()
        };

        // A variable is not yet in scope in its own lengths.
        let outer_scope = self.scope.len();
        let length_reads = self.length_reads(value, &node);
        node.mention = self.mention(value, &node, access);

        let children = value.get("inner").or(value.get("array_filler"));
        if let Some(Value::Array(children)) = children {
            for (index, child) in children.iter().enumerate() {
                let child = self.node(child, child_access(&node, index, access));
                node.children.push(child);
            }
        }
        node.children.extend(length_reads);

        if node.is_block() || node.is_loop() {
            self.scope.truncate(outer_scope);
        }
        without_attributes(cpp::as_in_c(node), self.text)
    }
}

/// Whether it declares a `std::complex` and gives it no value. That is zero, but is nearly always set before it is read.
fn is_plain_complex(declaration: &Value) -> bool {
    let call = &declaration["inner"][0];
    let mut arguments = call["inner"].as_array().into_iter().flatten();
    tree::is_complex(&plain_type(&declaration["type"]))
        && call["kind"] == "CXXConstructExpr"
        && arguments.all(|it| it["kind"] == "CXXDefaultArgExpr")
}

/// Whether it names a variable that is a member of `this`.
fn is_own_member(value: &Value) -> bool {
    let mut object = &value["inner"][0];
    while object["kind"] == "ImplicitCastExpr" {
        object = &object["inner"][0];
    }
    value["kind"] == "MemberExpr"
        && value["valueCategory"] == "lvalue"
        && object["kind"] == "CXXThisExpr"
}

/// The loop itself, if a pragma has made clang wrap it in another statement.
fn without_attributes(mut node: Node, text: &[u8]) -> Node {
    let is_wrapper = node.kind == "AttributedStmt";
    let Some(mut inner) = node.children.pop_if(|it| is_wrapper && it.is_loop()) else {
        return node;
    };
    // A `_Pragma` is no directive, so it counts as a part of the loop's text.
    if node.is_from_macro || text[node.bytes.start..].starts_with(b"_Pragma") {
        inner.bytes.start = node.bytes.start;
    }
    inner
}
