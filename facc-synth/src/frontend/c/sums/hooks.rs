//! Writes what goes around a loop in the copy of its file. No line moves, and the loop itself stays as the fallback.
//!
//! ```c
//! { if (facc_lib_a1(n, x, y)) { } else for (…) … }
//!
//! { state; int at = 0, block = facc_lib_b2_begin(state, n, x);
//!   for (…) { if (block && ++at == block) at = 0, block = facc_lib_b2_refill(state);
//!     { float r; if (block && facc_lib_b2_take0(state, at, &r)) { sum = r; } else for (…) sum += …; }
//!     y[i] = activation(sum); } }
//! ```

use super::{Place, Texts};
use crate::analysis::sums::{Nest, Part, Source, Spot};
use crate::ir::source::{Class, FunctionSource};
use facc_core::patch::{Insertion, Patch};
use facc_sums::expression::Type;
use facc_sums::plan::Form;
use facc_sums::print;

/// The user's macros and dialect have no say in these, and a variable of any type may be read through them.
const TYPES: &str = "typedef float __attribute__((__may_alias__)) facc_float32;\n\
    typedef double __attribute__((__may_alias__)) facc_float64;\n\
    typedef __INT8_TYPE__ __attribute__((__may_alias__)) facc_int8;\n\
    typedef __INT16_TYPE__ __attribute__((__may_alias__)) facc_int16;\n\
    typedef __INT32_TYPE__ __attribute__((__may_alias__)) facc_int32;\n\
    typedef __INT64_TYPE__ __attribute__((__may_alias__)) facc_int64;\n\
    typedef const volatile void *__attribute__((__may_alias__)) facc_pointer;\n";

const IS_SAME: &str = "template <class, class> struct facc_is_same { enum { value = 0 }; };\n\
    template <class facc_type> struct facc_is_same<facc_type, facc_type> { enum { value = 1 }; };\n";

/// What is added to a unit for one nest.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hooks {
    pub declarations: String,
    pub insertions: Vec<Insertion>,
}

struct Writer<'w> {
    nest: &'w Nest,
    symbol: &'w str,
    /// What makes the names of its variables differ from those of another nest around the same loop.
    number: usize,
    file: &'w str,
    is_cpp: bool,
    hooks: Hooks,
}

/// All that the hooks add to their unit. Where `condition` is false for the preprocessor, they stand aside.
pub(crate) fn patch(all: &[&Hooks], condition: &str, is_cpp: bool) -> Patch {
    let declarations: String = all.iter().map(|it| it.declarations.as_str()).collect();
    let mut before = format!(
        "#if {condition}\nenum {{ facc_sums_fit = 1 }};\n#else\nenum {{ facc_sums_fit = 0 }};\n#endif\n{TYPES}"
    );
    before += &if is_cpp {
        format!("extern \"C\" {{\n{declarations}}}\n{IS_SAME}")
    } else {
        declarations
    };
    Patch {
        before,
        insertions: all.iter().flat_map(|it| it.insertions.clone()).collect(),
        after: String::new(),
    }
}

pub(super) fn type_name(ty: Type) -> String {
    match ty {
        Type::Int(bits) => format!("facc_int{bits}"),
        Type::Float(bits) => format!("facc_float{bits}"),
        _ => "facc_pointer".into(),
    }
}

pub(super) fn address_of(name: &str, is_cpp: bool) -> String {
    if is_cpp {
        format!("__builtin_addressof({name})")
    } else {
        format!("&{name}")
    }
}

impl Hooks {
    /// `conditions` hold only in the nest's own function, if others share its text. `None` if a site cannot be found.
    pub fn new(
        nest: &Nest,
        (texts, function, place): (&Texts, &FunctionSource, &Place),
        (file, is_cpp): (&str, bool),
        (symbol, number): (&str, usize),
        conditions: &[String],
    ) -> Option<Hooks> {
        let mut writer = Writer {
            nest,
            symbol,
            number,
            file,
            is_cpp,
            hooks: Hooks::default(),
        };
        let mut tests = [&["facc_sums_fit".to_owned()], conditions].concat();
        let values: Vec<String> = nest.sources.iter().map(|it| writer.argument(it)).collect();
        tests.extend(print::quick_test(&nest.plan, &values));
        let test = tests.join(" && ");

        let parameters = nest.plan.parameters();
        let types: Vec<String> = parameters
            .iter()
            .map(|it| type_name(nest.plan.inputs[*it].ty))
            .collect();
        let arguments: Vec<String> = parameters.iter().map(|it| values[*it].clone()).collect();
        match &nest.plan.form {
            Form::Whole { .. } => {
                let results = writer.results(&nest.results);
                let call = writer.call("", (types, arguments), &results);
                writer.replace(place, &format!("{test} && {call}"), &nest.results);
            }
            Form::Ahead(ahead) if place.tests_first == nest.tests_first => {
                writer.begin(
                    place,
                    &test,
                    (types, arguments),
                    print::state_words(&nest.plan, ahead),
                );
                for index in 0..nest.sites.len() {
                    let tables = print::tables_of_site(&nest.plan, ahead, index);
                    writer.take(index, tables, texts, function)?;
                }
            }
            Form::Ahead(_) => return None,
        }
        Some(writer.hooks)
    }
}

impl Writer<'_> {
    fn insert(&mut self, at: usize, text: String) {
        // Equal insertions would count as one.
        let text = format!("{text}/*{}.{}*/", self.number, self.hooks.insertions.len());
        self.hooks.insertions.push(Insertion {
            file: self.file.into(),
            at,
            text,
        });
    }

    fn declare(&mut self, suffix: &str, types: &[String]) {
        let parameters = if types.is_empty() {
            "void".into()
        } else {
            types.join(", ")
        };
        self.hooks.declarations += &format!(
            "int {}{suffix}({parameters}) __attribute__((__nothrow__));\n",
            self.symbol
        );
    }

    /// A number within a struct or an array.
    fn member(&self, part: &Part) -> String {
        let address = address_of(&part.variable.name, self.is_cpp);
        format!(
            "(*({} *)((char *){address} + {}))",
            type_name(part.ty),
            part.offset
        )
    }

    fn argument(&self, source: &Source) -> String {
        let part = match source {
            Source::Value(part) => part,
            Source::Address(array, _) if array.class == Class::Array => {
                return format!("(facc_pointer){}", array.name);
            }
            _ => return format!("(facc_pointer){}", address_of(source.name(), self.is_cpp)),
        };
        let (ty, name) = (type_name(part.ty), &part.variable.name);
        match part.variable.class {
            Class::Scalar | Class::This => format!("({ty})({name})"),
            Class::Reference => format!("({ty}){}", address_of(name, self.is_cpp)),
            Class::Array | Class::Record => self.member(part),
        }
    }

    /// The variables in which the adapter leaves a loop's results.
    fn results(&self, parts: &[Part]) -> Vec<(String, Type)> {
        let name = |index: usize| format!("facc_result{}_{index}", self.number);
        parts
            .iter()
            .enumerate()
            .map(|(index, it)| (name(index), it.ty))
            .collect()
    }

    /// Declares a function of the adapter, and gives its call.
    fn call(
        &mut self,
        suffix: &str,
        (mut types, mut arguments): (Vec<String>, Vec<String>),
        results: &[(String, Type)],
    ) -> String {
        for (name, _) in results {
            types.push("void *".into());
            arguments.push(format!("&{name}"));
        }
        self.declare(suffix, &types);
        format!("{}{suffix}({})", self.symbol, arguments.join(", "))
    }

    /// Puts an expression that sets the results in front of a loop, which then runs only if that is 0.
    fn replace(&mut self, place: &Place, is_done: &str, parts: &[Part]) {
        let (mut declarations, mut assignments) = (String::new(), String::new());
        for ((result, ty), part) in self.results(parts).into_iter().zip(parts) {
            let name = &part.variable.name;
            declarations += &format!("{} {result}; ", type_name(ty));
            assignments += &match part.variable.class {
                Class::Scalar => format!("{name} = (__typeof__({name})){result}; "),
                _ => format!("{} = {result}; ", self.member(part)),
            };
        }
        self.insert(
            place.bytes.start,
            format!(" {{ {declarations}if ({is_done}) {{ {assignments}}} else "),
        );
        self.insert(place.bytes.end, " } ".into());
    }

    fn begin(
        &mut self,
        place: &Place,
        test: &str,
        (mut types, mut arguments): (Vec<String>, Vec<String>),
        words: i64,
    ) {
        let (symbol, [state, at, block]) = (self.symbol, self.variables());
        types.insert(0, "void *".into());
        arguments.insert(0, state.clone());
        self.declare("_begin", &types);
        self.declare("_refill", &types[..1]);

        let mut declarations = format!("__INT64_TYPE__ {state}[{words}]; ");
        for (index, site) in self.nest.sites.iter().enumerate() {
            if let Spot::Call(_, _, ty) = site.spot {
                declarations += &format!("{} {state}_{index}; ", type_name(ty));
            }
        }
        let call = format!("{symbol}_begin({})", arguments.join(", "));
        self.insert(
            place.bytes.start,
            format!(" {{ {declarations}int {at} = 0, {block} = {test} && {call}; "),
        );

        let (opening, closing) = if place.has_brace {
            ("", "")
        } else {
            (" {", " }")
        };
        self.insert(
            place.body,
            format!("{opening} if ({block} && ++{at} == {block}) {at} = 0, {block} = {symbol}_refill({state}); "),
        );
        self.insert(place.bytes.end, format!("{closing} }} "));
    }

    /// `tables` are the words at which the site's sums lie in the state, if it needs nothing else.
    fn take(
        &mut self,
        index: usize,
        tables: Option<Vec<i64>>,
        texts: &Texts,
        function: &FunctionSource,
    ) -> Option<()> {
        let (site, [state, at, block]) = (&self.nest.sites[index], self.variables());
        let results = match site.spot {
            Spot::Loop(_) => self.results(&site.results),
            Spot::Call(_, _, ty) => vec![(format!("{state}_{index}"), ty)],
        };
        let taken = match tables {
            Some(words) => {
                let copies = results.iter().zip(words).map(|((name, ty), word)| {
                    format!(
                        "{name} = (({} *)({state} + {word}))[{at}], ",
                        type_name(*ty)
                    )
                });
                format!("({}1)", copies.collect::<String>())
            }
            None => {
                let given = (vec!["void *".into(), "int".into()], vec![state, at]);
                self.call(&format!("_take{index}"), given, &results)
            }
        };

        match &site.spot {
            Spot::Loop(extent) => {
                let place = texts.of_loop(function, *extent)?;
                self.replace(&place, &format!("{block} && {taken}"), &site.results);
            }
            Spot::Call(position, name, _) => {
                let bytes = texts.of_call(*position, name)?;
                self.insert(
                    bytes.start,
                    format!("({block} && {taken} ? {} : ", results[0].0),
                );
                self.insert(bytes.end, ")".into());
            }
        }
        Some(())
    }

    /// The adapter's state, the number of the iteration within its block, and the length of that.
    fn variables(&self) -> [String; 3] {
        ["state", "at", "block"].map(|it| format!("facc_{it}{}", self.number))
    }
}
