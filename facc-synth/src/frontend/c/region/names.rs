//! Finds a host of C++ in clang's dump, and declares again the names that only its templates and its class give it.

use serde_json::Value;
use std::collections::BTreeMap;

/// A declaration for each name, which the copy needs if its text has that name.
pub(super) type Names = BTreeMap<String, String>;

/// The definition with this symbol, in a declaration or in what that holds. The parameters of the templates on the way
/// to it are added to `names`.
pub(super) fn find<'v>(
    declaration: &'v Value,
    symbol: &str,
    names: &mut Names,
) -> Option<&'v Value> {
    if children(declaration).any(|part| part["kind"] == "CompoundStmt") {
        return (declaration["mangledName"] == symbol).then_some(declaration);
    }
    for child in children(declaration) {
        if let Some(found) = find(child, symbol, names) {
            add_parameters(declaration, child, names);
            return Some(found);
        }
    }
    None
}

fn children(node: &Value) -> impl Iterator<Item = &Value> {
    node["inner"].as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Gives each parameter of a template the argument that it has in an instance.
fn add_parameters(template: &Value, instance: &Value, names: &mut Names) {
    let parameters = children(template).filter(|it| text(&it["kind"]).contains("Template"));
    let arguments = children(instance).filter(|it| it["kind"] == "TemplateArgument");
    for (parameter, argument) in parameters.zip(arguments) {
        let name = text(&parameter["name"]);
        let declaration = if parameter["kind"] == "TemplateTypeParmDecl" {
            format!("typedef {} {name};", text(&argument["type"]["qualType"]))
        } else {
            let kind = text(&parameter["type"]["qualType"]);
            format!("const {kind} {name} = {};", argument["value"])
        };
        names.insert(name.into(), declaration);
    }
}

/// Adds each alias that a variable is declared with, since it may be the class's.
pub(super) fn add_aliases(node: &Value, names: &mut Names) {
    let declared = &node["type"];
    if node["kind"] == "VarDecl" && declared.get("typeAliasDeclId").is_some() {
        let alias = text(&declared["qualType"]).trim_start_matches("const ");
        let name = alias.rsplit("::").next().unwrap_or_default();
        let meaning = text(&declared["desugaredQualType"]).trim_start_matches("const ");
        names.insert(name.into(), format!("typedef {meaning} {name};"));
    }
    for child in children(node) {
        add_aliases(child, names);
    }
}
