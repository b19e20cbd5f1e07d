//! Starts a translation with the arguments that the agent will have, and finishes it.

use super::value::{Kind, Origin, Value};
use super::{Purpose, Refusal, Step, Stop, Translation, Translator, refuse};
use crate::class::descriptor::{self, OBJECT, Signature};
use crate::class::instruction::Dispatch;
use crate::class::{Lambda, Member};
use crate::classpath::{ClassPath, MethodRef, is_jdk};
use crate::kernel::{self, Operand, Statement, Type, walk};
use crate::shape::{self, Built, RECORD_ROW};
use std::collections::HashMap;
use std::mem;

/// A function that a program may hand to Spark.
#[derive(Clone, Debug, PartialEq)]
pub enum Function {
    Lambda(Lambda),
    /// An object of the method's class. It counts as the one value that is captured.
    Object(Member),
}

impl Function {
    /// The method by which it is known.
    pub fn member(&self) -> &Member {
        match self {
            Function::Lambda(lambda) => &lambda.target,
            Function::Object(member) => member,
        }
    }

    /// Whether it takes two arguments, as the function of `reduce` does.
    pub fn is_fold(&self) -> bool {
        match self {
            Function::Lambda(lambda) => lambda.signature.parameters.len() == 2,
            Function::Object(member) => Signature::parse(&member.descriptor)
                .is_ok_and(|signature| signature.parameters.len() == 2),
        }
    }
}

/// The kernel of a function of one record.
///
/// A function of two becomes a kernel that has no record. After the captured values it takes a first value and an array
/// of at least one more, and folds them in order.
pub fn function(path: &ClassPath, function: &Function) -> Result<Translation, Refusal> {
    let mut translator = Translator::new(path, Purpose::Records);
    let built = translator.function(function);
    translator.finish(built)
}

/// The kernel of a method that may be a transform. Its arguments start with its receiver.
///
/// If the method returns a new array, the kernel's results are its address and its length.
pub fn transform(path: &ClassPath, method: &MethodRef) -> Result<Translation, Refusal> {
    let mut translator = Translator::new(path, Purpose::Transform);
    let outcome = translator.transform(method);
    translator.finish(outcome.map(|()| Built::Null))
}

impl Translator<'_> {
    /// The agent has each argument as an object, and a primitive in its box.
    fn argument(&mut self, index: usize, ty: &str) -> Step<Value> {
        let step = shape::Step::Argument(index);
        let Some(element) = descriptor::element(ty) else {
            return self.root(step, ty);
        };
        let boxed = self.root(step, OBJECT)?;
        Ok(Value::Number(self.unbox(boxed, element)?))
    }

    fn function(&mut self, function: &Function) -> Step<Built> {
        let owner = &function.member().owner;
        if !is_jdk(owner) {
            self.hierarchy.class(owner)?;
        }

        let mut captured = Vec::new();
        match function {
            Function::Object(_) => captured.push(self.argument(0, &descriptor::of_class(owner))?),
            Function::Lambda(lambda) => {
                for (index, ty) in lambda.captured.iter().enumerate() {
                    captured.push(self.argument(index, ty)?);
                }
            }
        }

        let result = if function.is_fold() {
            self.fold(function, &captured)?
        } else {
            let record = self.root(shape::Step::Record, OBJECT)?;
            self.apply(function, &captured, &[record])?
        };
        self.finish_result(&result)
    }

    fn apply(&mut self, function: &Function, captured: &[Value], given: &[Value]) -> Step<Value> {
        let result = match function {
            Function::Lambda(lambda) => {
                let erased = Signature {
                    parameters: vec![OBJECT.into(); given.len()],
                    result: OBJECT.into(),
                };
                self.call_lambda(lambda, captured, &erased, given)?
            }
            Function::Object(member) => {
                let ty = Signature::parse(&member.descriptor)?.result;
                match self.invoke(Dispatch::Virtual, member, [captured, given].concat())? {
                    Some(value) => Some(self.adapt(value, &ty, OBJECT)?),
                    None => None,
                }
            }
        };
        result.map_or_else(|| refuse("it has no result"), Ok)
    }

    /// The first step is apart from the loop, since only there is the first argument from outside.
    fn fold(&mut self, function: &Function, captured: &[Value]) -> Step<Value> {
        let first = self.argument(captured.len(), OBJECT)?;
        let records = self.argument(captured.len() + 1, "[Ljava/lang/Object;")?;
        let record = self.load_element(&records, Operand::int(0))?;
        let so_far = self.apply(function, captured, &[first, record])?;

        let range = [Operand::int(1), self.length(&records)?];
        let mut last = self.count(range, vec![so_far], &mut |this, index, mut values| {
            values.push(this.load_element(&records, index)?);
            Ok(vec![this.apply(function, captured, &values)?])
        })?;
        Ok(last.remove(0))
    }

    fn transform(&mut self, method: &MethodRef) -> Step<()> {
        self.hierarchy.class(&method.class.name)?;
        let mut types = Signature::parse(&method.member().descriptor)?.parameters;
        if !method.method().flags.is_static() {
            types.insert(0, descriptor::of_class(&method.class.name));
        }

        let mut arguments = Vec::new();
        for (index, ty) in types.iter().enumerate() {
            arguments.push(self.argument(index, ty)?);
        }
        // The agent's trial calls the method by reflection, which would run one that overrides it.
        if !method.method().flags.is_static() {
            let receiver = super::outside::node_of(&arguments[0])?;
            self.tree.nodes[receiver].is_exact = true;
            self.require(receiver)?;
        }

        if let Some(result) = self.run_method(method, arguments)? {
            let array = self.non_null(&result)?;
            if array.kind() != Some(&Kind::Array(Origin::Own)) {
                return refuse("it returns something else than a new array of numbers");
            }
            self.kernel.main.results = vec![array.part(0), array.part(1)];
        }
        Ok(())
    }

    fn finish(mut self, outcome: Step<Built>) -> Result<Translation, Refusal> {
        let result = match outcome.and_then(|built| self.close_main().map(|()| built)) {
            Ok(built) => built,
            Err(Stop::Ended) => {
                return Err(self.first_gap.take().unwrap_or(self.refusal(Stop::Ended)));
            }
            Err(stop) => return Err(self.refusal(stop)),
        };

        self.fill_in_widths();
        match self.purpose {
            Purpose::Records => kernel::optimise(&mut self.kernel),
            Purpose::Transform => kernel::tidy(&mut self.kernel),
        }
        self.find_used_cells();
        self.kernel.record = self.tree.layout(RECORD_ROW);

        Ok(Translation {
            classes: self.hierarchy.consulted(),
            methods: self.graphs.into_keys().collect(),
            kernel: self.kernel,
            tree: self.tree,
            result,
            first_gap: self.first_gap,
        })
    }

    /// Puts the checks that the whole kernel rests on before all else.
    fn close_main(&mut self) -> Step<()> {
        let rest: Vec<Statement> = mem::take(&mut self.body);
        for node in mem::take(&mut self.always_required) {
            self.require(node)?;
        }
        self.kernel.main.body = mem::take(&mut self.body);
        self.kernel.main.body.extend(rest);
        Ok(())
    }

    fn fill_in_widths(&mut self) {
        let mut widths = HashMap::new();
        for (row, stand_in) in &self.row_widths {
            widths.insert(Operand::from(*stand_in), self.tree.width(*row) as usize);
        }
        for table in &self.tables {
            let cells = table.template.as_ref().map_or(1, |one| one.leaves().len());
            widths.insert(table.width.into(), cells);
        }

        walk::substitute(&mut self.kernel, &|operand| match widths.get(&operand) {
            Some(width) => Operand::constant(Type::Int, *width as i64),
            None => operand,
        });
    }
}
