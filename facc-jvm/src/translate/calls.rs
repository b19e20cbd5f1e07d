//! Finds the method that a call runs.

use super::value::{Kind, Value, unusable};
use super::{Step, Translator, invalid, refuse};
use crate::class::descriptor::{self, Signature};
use crate::class::instruction::Dispatch;
use crate::class::{Lambda, Member, Name};
use crate::classpath::{MethodRef, Resolved, is_jdk};
use crate::shape::{self, NodeId};

/// The class that a value of one of the platform's interfaces usually has. Values of other classes stay on the JVM.
const USUAL_CLASSES: [(&str, &str); 2] = [
    (
        "Lorg/apache/spark/ml/linalg/Vector;",
        "Lorg/apache/spark/ml/linalg/DenseVector;",
    ),
    (
        "Lorg/apache/spark/mllib/linalg/Vector;",
        "Lorg/apache/spark/mllib/linalg/DenseVector;",
    ),
];

impl Translator<'_> {
    pub(super) fn invoke(
        &mut self,
        dispatch: Dispatch,
        member: &Member,
        mut arguments: Vec<Value>,
    ) -> Step<Option<Value>> {
        let parameters = Signature::parse(&member.descriptor)?.parameters;
        let first = usize::from(dispatch != Dispatch::Static);
        if arguments.len() != first + parameters.len() {
            return Err(invalid());
        }
        for (argument, ty) in arguments[first..].iter().zip(&parameters) {
            let given = argument.number().ok().map(|number| number.ty());
            if given != descriptor::element(ty).map(|element| element.loaded()) {
                return Err(invalid());
            }
        }

        if dispatch != Dispatch::Static {
            arguments[0] = self.non_null(&arguments[0])?;
        }
        if let Some(result) = self.call_scala(member, &arguments)? {
            return Ok(result);
        }
        if dispatch == Dispatch::Virtual {
            return self.invoke_virtual(member, arguments);
        }

        match self.resolve(&member.owner, member)? {
            Resolved::InJdk(class) => self.call_jdk(&class, member, &arguments),
            Resolved::Method(method) if method.method().flags.is_static() != (first == 0) => {
                Err(invalid())
            }
            Resolved::Method(method) if dispatch == Dispatch::Static => {
                self.initialise(&method.class.name)?;
                self.call(&method, arguments)
            }
            Resolved::Method(method) => self.call_on(&method, arguments),
        }
    }

    /// A virtual call by its names, for the translator's own use. The method has a result.
    pub(super) fn send(
        &mut self,
        [owner, name, descriptor]: [&str; 3],
        arguments: Vec<Value>,
    ) -> Step<Value> {
        let member = Member::new(owner, name, descriptor);
        let result = self.invoke(Dispatch::Virtual, &member, arguments)?;
        result.ok_or_else(invalid)
    }

    /// `new`, and a call of a constructor.
    pub(super) fn construct(&mut self, constructor: &Member, arguments: &[Value]) -> Step<Value> {
        let object = self.new_object(&constructor.owner)?;
        let arguments = [std::slice::from_ref(&object), arguments].concat();
        self.invoke(Dispatch::Special, constructor, arguments)?;
        Ok(object)
    }

    fn resolve(&self, class: &str, member: &Member) -> Step<Resolved> {
        if is_jdk(class) || class.starts_with('[') {
            return Ok(Resolved::InJdk(class.into()));
        }
        Ok(self.hierarchy.method(class, member)?)
    }

    /// Calls a method whose receiver may be from outside, and so may yet be null.
    fn call_on(&mut self, method: &MethodRef, arguments: Vec<Value>) -> Step<Option<Value>> {
        if let Some(Kind::Outside(node)) = arguments[0].kind()
            && !self.is_scala_module(*node)
        {
            self.require(*node)?;
        }
        if let Some(Kind::Handle(_)) = arguments[0].kind() {
            return Err(unusable());
        }
        self.call(method, arguments)
    }

    fn invoke_virtual(&mut self, member: &Member, arguments: Vec<Value>) -> Step<Option<Value>> {
        let receiver = arguments[0].clone();
        if let Some(Kind::Outside(_)) = receiver.kind() {
            self.cast(receiver.clone(), &descriptor::of_class(&member.owner))?;
            if let Some(result) = self.read_platform_object(member, &receiver)? {
                return Ok(Some(result));
            }
        }

        let named = match self.resolve(&member.owner, member)? {
            Resolved::Method(method) => {
                let flags = method.method().flags;
                if flags.is_static() {
                    return Err(invalid());
                }
                if flags.is_private() || flags.is_final() {
                    return self.call_on(&method, arguments);
                }
                Some(method)
            }
            Resolved::InJdk(class) if &*class == "java/lang/Enum" => {
                return self.call_jdk(&class, member, &arguments);
            }
            Resolved::InJdk(_) => None,
        };

        let ty = match receiver.kind() {
            Some(Kind::Outside(node)) => self.assume_exact(*node, member)?,
            Some(Kind::Handle(_) | Kind::Tag(_)) => return Err(unusable()),
            _ => self.type_of(&receiver)?,
        };
        let class = descriptor::class(&ty).unwrap_or(&ty);
        match (self.resolve(class, member)?, receiver.kind()) {
            (Resolved::Method(method), _) if method.code().is_some() => {
                check_overrides(&method, named.as_ref())?;
                self.call_on(&method, arguments)
            }
            (_, Some(Kind::Lambda(lambda))) if lambda.method_name == member.name => {
                let signature = Signature::parse(&member.descriptor)?;
                self.call_lambda(lambda, receiver.parts(), &signature, &arguments[1..])
            }
            (Resolved::Method(method), _) => self.call_on(&method, arguments),
            (Resolved::InJdk(class), _) => self.call_jdk(&class, member, &arguments),
        }
    }

    /// Picks the class of a value from outside, so that a virtual call on it has one target.
    fn assume_exact(&mut self, node: NodeId, member: &Member) -> Step<Name> {
        let known = self.tree.nodes[node].descriptor.clone();
        if let Some((_, usual)) = USUAL_CLASSES.iter().find(|(ty, _)| *ty == &*known) {
            self.assume(node, usual)?;
        }

        let ty = self.tree.nodes[node].descriptor.clone();
        if !ty.starts_with('[') && !self.has_exact_type(node)? {
            if !self.is_concrete(&ty)? {
                return refuse(format!(
                    "it calls `{member}` on an input whose class its bytecode does not show"
                ));
            }
            self.tree.nodes[node].is_exact = true;
        }
        Ok(ty)
    }

    /// The getters that the agent calls itself, since several classes stand behind them.
    fn read_platform_object(&mut self, member: &Member, object: &Value) -> Step<Option<Value>> {
        let ty = self.type_of(object)?;
        let (name, specialisation) = member.name.split_once('$').unwrap_or((&member.name, ""));
        let step = match (&*ty, name) {
            ("Lscala/Tuple2;", "_1") => shape::Step::PairItem(1),
            ("Lscala/Tuple2;", "_2") => shape::Step::PairItem(2),
            ("Lorg/apache/spark/broadcast/Broadcast;", "value") => shape::Step::BroadcastValue,
            _ => return Ok(None),
        };
        if !specialisation.is_empty() && !specialisation.ends_with("$sp") {
            return Ok(None);
        }
        if step == shape::Step::BroadcastValue
            && self.tree.nodes[super::outside::node_of(object)?].row != shape::SHARED_ROW
        {
            return refuse("it takes a broadcast from a record or an array");
        }

        let item = self.child(object, step, descriptor::OBJECT)?;
        let result = Signature::parse(&member.descriptor)?.result;
        Ok(Some(self.adapt(item, descriptor::OBJECT, &result)?))
    }

    /// Calls a lambda through a method of this signature.
    pub(super) fn call_lambda(
        &mut self,
        lambda: &Lambda,
        captured: &[Value],
        caller: &Signature,
        arguments: &[Value],
    ) -> Step<Option<Value>> {
        let mut target = Signature::parse(&lambda.target.descriptor)?;
        let owner = descriptor::of_class(&lambda.target.owner);
        match lambda.dispatch {
            None => target.result = owner,
            Some(Dispatch::Static) => {}
            Some(_) => target.parameters.insert(0, owner),
        }
        let own = &lambda.signature;
        if own.parameters.len() != arguments.len()
            || captured.len() + arguments.len() != target.parameters.len()
        {
            return Err(invalid());
        }

        let mut all = captured.to_vec();
        for (index, argument) in arguments.iter().enumerate() {
            let ty = &own.parameters[index];
            let value = self.adapt(argument.clone(), &caller.parameters[index], ty)?;
            all.push(self.adapt(value, ty, &target.parameters[all.len()])?);
        }

        let result = match lambda.dispatch {
            Some(dispatch) => self.invoke(dispatch, &lambda.target, all)?,
            None => Some(self.construct(&lambda.target, &all)?),
        };
        match result {
            Some(value) if &*caller.result != "V" && &*own.result != "V" => {
                let value = self.adapt(value, &target.result, &own.result)?;
                Ok(Some(self.adapt(value, &own.result, &caller.result)?))
            }
            _ => Ok(None),
        }
    }
}

/// A method of the same name does not override one that it cannot see. FACC leaves those rare cases to the JVM.
fn check_overrides(found: &MethodRef, named: Option<&MethodRef>) -> Step<()> {
    let package = |method: &MethodRef| {
        let name = &method.class.name;
        name[..name.rfind('/').unwrap_or(0)].to_owned()
    };
    let flags = found.method().flags;
    let is_hidden = named.is_some_and(|named| {
        named.method().flags.is_package_private() && package(named) != package(found)
    });

    if is_hidden || flags.is_private() || flags.is_static() {
        let member = found.member();
        return refuse(format!(
            "it calls `{member}`, which may not override what it seems to"
        ));
    }
    Ok(())
}
