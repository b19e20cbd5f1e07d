//! Subtypes, and which field or method a name means. It notes each class that an answer rests on.
//!
//! The JDK's classes are in no jar. Little is known about them, and what is not known is an error.

use super::ClassPath;
use crate::class::{Class, Code, Flags, Member, Method, Name, descriptor};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

/// The types of the JDK whose supertypes are all known, with those supertypes apart from `Object`.
const KNOWN_JDK_TYPES: [(&str, &[&str]); 8] = [
    ("java/lang/Object", &[]),
    ("java/lang/Record", &[]),
    ("java/lang/Cloneable", &[]),
    ("java/lang/Comparable", &[]),
    ("java/io/Serializable", &[]),
    ("java/util/Comparator", &[]),
    ("java/util/Iterator", &[]),
    ("java/lang/Number", &["java/io/Serializable"]),
];

/// No real class has a longer chain of superclasses.
const MOST_ANCESTORS: usize = 100;

/// The error is a reason to keep the method, in words.
type Answer<T> = Result<T, String>;

pub fn is_jdk(class: &str) -> bool {
    class.starts_with("java/") || class.starts_with("jdk/") || class.starts_with("sun/")
}

#[derive(Clone)]
pub struct MethodRef {
    pub class: Rc<Class>,
    pub index: usize,
}

pub enum Resolved {
    Method(MethodRef),
    /// If there is such a method, it is inherited from this class of the JDK.
    InJdk(Name),
}

impl MethodRef {
    pub fn method(&self) -> &Method {
        &self.class.methods[self.index]
    }

    pub fn member(&self) -> &Member {
        &self.method().member
    }

    pub fn code(&self) -> Option<&Code> {
        self.method().code.as_ref()
    }
}

pub struct Hierarchy<'p> {
    path: &'p ClassPath,
    consulted: RefCell<BTreeMap<Name, Rc<Class>>>,
    supertypes: RefCell<HashMap<Name, Rc<Vec<Name>>>>,
}

impl<'p> Hierarchy<'p> {
    pub fn new(path: &'p ClassPath) -> Hierarchy<'p> {
        Hierarchy {
            path,
            consulted: RefCell::default(),
            supertypes: RefCell::default(),
        }
    }

    /// Every class that has been looked at.
    pub fn consulted(&self) -> Vec<Rc<Class>> {
        self.consulted.borrow().values().cloned().collect()
    }

    pub fn class(&self, name: &str) -> Answer<Rc<Class>> {
        let Some(class) = self.path.class(name) else {
            let why = if is_jdk(name) {
                "which FACC does not translate"
            } else {
                "which is not on the class path"
            };
            return Err(format!("it uses `{}`, {why}", name.replace('/', ".")));
        };

        let mut consulted = self.consulted.borrow_mut();
        consulted.insert(class.name.clone(), class.clone());
        Ok(class)
    }

    /// A class and its superclasses up to the first of the JDK's, whose name comes second.
    pub fn ancestors(&self, name: &str) -> Answer<(Vec<Rc<Class>>, Name)> {
        let mut classes = Vec::new();
        let mut next = Name::from(name);
        while !is_jdk(&next) {
            let class = self.class(&next)?;
            match &class.parent {
                Some(parent) if classes.len() < MOST_ANCESTORS => next = parent.clone(),
                _ => return Err(format!("`{name}` has invalid superclasses")),
            }
            classes.push(class);
        }
        Ok((classes, next))
    }

    /// A class, and all that it extends or implements as far as that is known.
    pub fn supertypes(&self, name: &str) -> Answer<Rc<Vec<Name>>> {
        if let Some(known) = self.supertypes.borrow().get(name) {
            return Ok(known.clone());
        }

        let mut all: Vec<Name> = Vec::new();
        let mut unread = vec![Name::from(name)];
        while let Some(next) = unread.pop() {
            if all.contains(&next) {
                continue;
            }
            if is_jdk(&next) {
                unread.extend(jdk_supertypes(&next).iter().map(|&one| one.into()));
            } else {
                let class = self.class(&next)?;
                unread.extend(class.interfaces.iter().chain(&class.parent).cloned());
            }
            all.push(next);
        }

        let all = Rc::new(all);
        let mut known = self.supertypes.borrow_mut();
        known.insert(name.into(), all.clone());
        Ok(all)
    }

    /// Whether each value of the type `from` is one of the type `to`. Both are descriptors.
    pub fn is_subtype(&self, from: &str, to: &str) -> Answer<bool> {
        if from == to {
            return Ok(true);
        }
        if descriptor::element(from).is_some() || descriptor::element(to).is_some() {
            return Ok(false);
        }
        if to == descriptor::OBJECT {
            return Ok(true);
        }

        match (descriptor::class(from), descriptor::class(to)) {
            (Some(from), Some(to)) => self.is_subclass(from, to),
            (Some(_), None) => Ok(false),
            (None, Some(to)) => Ok(matches!(to, "java/lang/Cloneable" | "java/io/Serializable")),
            (None, None) => match (from.strip_prefix('['), to.strip_prefix('[')) {
                (Some(from), Some(to)) if from.len() < 256 || !from.starts_with('[') => {
                    self.is_subtype(from, to)
                }
                _ => Err("it has an invalid type".into()),
            },
        }
    }

    fn is_subclass(&self, from: &str, to: &str) -> Answer<bool> {
        let supertypes = self.supertypes(from)?;
        if supertypes.iter().any(|one| &**one == to) {
            return Ok(true);
        }

        // Nothing in the JDK extends a class from outside it, or one that is final.
        let is_final = to == "java/lang/String" || descriptor::boxed_in(to).is_some();
        let is_known =
            |one: &Name| !is_jdk(one) || KNOWN_JDK_TYPES.iter().any(|(known, _)| *known == &**one);
        if !is_jdk(to) || is_final || supertypes.iter().all(is_known) {
            return Ok(false);
        }
        let [from, to] = [from, to].map(|name| name.replace('/', "."));
        Err(format!("it asks whether a `{from}` is a `{to}`"))
    }

    /// The field that a name means, and its modifiers.
    pub fn field(&self, wanted: &Member) -> Answer<(Rc<Class>, usize)> {
        let (ancestors, _) = self.ancestors(&wanted.owner)?;
        for ancestor in ancestors {
            let mut candidates = vec![ancestor.clone()];
            for interface in &ancestor.interfaces {
                for name in self
                    .supertypes(interface)?
                    .iter()
                    .filter(|one| !is_jdk(one))
                {
                    candidates.push(self.class(name)?);
                }
            }

            for class in candidates {
                let fields = &class.fields;
                let mut named =
                    (0..fields.len()).filter(|&at| fields[at].member.name == wanted.name);
                match (named.next(), named.next()) {
                    (None, _) => {}
                    (Some(at), None) if fields[at].member.descriptor == wanted.descriptor => {
                        return Ok((class.clone(), at));
                    }
                    _ => return Err(format!("several fields are called `{wanted}`")),
                }
            }
        }
        Err(format!("it uses `{wanted}`, which FACC does not translate"))
    }

    /// The fields of an object, those of its superclasses first.
    pub fn instance_fields(&self, class: &str) -> Answer<Vec<(Member, Flags)>> {
        let mut fields = Vec::new();
        for ancestor in self.ancestors(class)?.0.iter().rev() {
            for field in ancestor.fields.iter().filter(|one| !one.flags.is_static()) {
                fields.push((field.member.clone(), field.flags));
            }
        }
        Ok(fields)
    }

    /// The method that a name means in a class, or that a virtual call runs on an object of it.
    pub fn method(&self, class: &str, wanted: &Member) -> Answer<Resolved> {
        let (ancestors, base) = self.ancestors(class)?;
        for class in ancestors {
            if let Some(index) = class.method_index(&wanted.name, &wanted.descriptor) {
                return Ok(Resolved::Method(MethodRef { class, index }));
            }
        }
        // A method of a superclass goes before any of an interface.
        if !matches!(&*base, "java/lang/Object" | "java/lang/Record") {
            return Ok(Resolved::InJdk(base));
        }

        let mut declared = Vec::new();
        for name in self.supertypes(class)?.iter().filter(|one| !is_jdk(one)) {
            let class = self.class(name)?;
            if let Some(index) = class.method_index(&wanted.name, &wanted.descriptor) {
                let flags = class.methods[index].flags;
                if class.flags.is_interface() && !flags.is_static() && !flags.is_private() {
                    declared.push(MethodRef { class, index });
                }
            }
        }
        Ok(match self.most_specific(&declared)? {
            Some(method) => Resolved::Method(method),
            None => Resolved::InJdk(base),
        })
    }

    /// Of some methods of interfaces, one that no other overrides, and if possible one with code.
    fn most_specific(&self, methods: &[MethodRef]) -> Answer<Option<MethodRef>> {
        let mut left = methods.to_vec();
        for other in methods {
            let overridden = self.supertypes(&other.class.name)?;
            left.retain(|one| {
                one.class.name == other.class.name || !overridden.contains(&one.class.name)
            });
        }

        left.sort_by_key(|one| one.code().is_none());
        match &left[..] {
            [first, second, ..] if second.code().is_some() => {
                Err(format!("it calls `{}`, which is ambiguous", first.member()))
            }
            _ => Ok(left.first().cloned()),
        }
    }
}

/// Those that FACC knows of.
fn jdk_supertypes(class: &str) -> &'static [&'static str] {
    const COMPARABLE: &str = "java/lang/Comparable";
    const SERIALIZABLE: &str = "java/io/Serializable";

    match class {
        "java/lang/String" => &["java/lang/CharSequence", COMPARABLE, SERIALIZABLE],
        "java/lang/Boolean" | "java/lang/Character" | "java/lang/Enum" => {
            &[COMPARABLE, SERIALIZABLE]
        }
        _ if descriptor::boxed_in(class).is_some() => &["java/lang/Number", COMPARABLE],
        _ => {
            let known = KNOWN_JDK_TYPES.iter().find(|(name, _)| *name == class);
            known.map_or(&[], |(_, supertypes)| supertypes)
        }
    }
}
