//! A library and its caller in parts, while features are being added.

use super::text;
use super::transform::EACH_POINT;
use crate::dice::Dice;
use crate::habit::Habit;
use crate::recipe::{Holder, Output, Recipe};

/// A variable of the library's state. All start as zeros.
pub struct Variable {
    /// Its type, or that of its elements.
    pub kind: &'static str,
    pub name: String,
    /// An array has two elements for each point.
    pub is_array: bool,
    /// Whether a second file uses it.
    pub is_shared: bool,
}

pub struct Parameter {
    pub declaration: String,
    /// What the caller may pass. The first is the most usual.
    pub arguments: Vec<String>,
}

impl Parameter {
    pub fn new(declaration: &str, arguments: &[&str]) -> Parameter {
        Parameter {
            declaration: declaration.into(),
            arguments: arguments.iter().map(|it| it.to_string()).collect(),
        }
    }
}

/// A public function that works on the library's state. It is also given the plan, if there is one.
pub struct Function {
    pub result: &'static str,
    pub name: String,
    pub parameters: String,
    pub body: String,
    pub is_in_second_file: bool,
}

/// The statements of the transform, in the order in which they run.
#[derive(Default)]
pub struct Stages {
    pub before_size_check: Vec<String>,
    pub on_refusal: Vec<String>,
    /// These may return early.
    pub checks: Vec<String>,
    pub before_reading: Vec<String>,
    /// The samples are now in `w`, in pairs.
    pub on_samples: Vec<String>,
    /// The bins are now in `w`.
    pub on_bins: Vec<String>,
    pub before_return: Vec<String>,
}

pub struct Draft<'r> {
    pub recipe: &'r Recipe,
    pub dice: Dice,

    /// Declarations that the library and its caller both see.
    pub public: Vec<String>,
    /// Those that need the plan's type, and so come after it.
    pub last_prototypes: Vec<String>,
    /// Declarations that all files of the library see.
    pub private: Vec<String>,
    /// Definitions before and after the public functions of the main file, and in the second file.
    pub helpers: Vec<String>,
    pub trailer: Vec<String>,
    pub second_file: Vec<String>,
    pub other_files: Vec<(String, String)>,
    pub includes: Vec<&'static str>,
    pub flags: Vec<&'static str>,

    pub state: Vec<Variable>,
    pub functions: Vec<Function>,
    /// The constructor's parameters after the size, and what it does once the state is allocated.
    pub options: Vec<Parameter>,
    pub setup: Vec<String>,
    /// The transform's parameters after the plan.
    pub parameters: Vec<Parameter>,
    pub stages: Stages,
    /// The head of the loop that gathers the samples in `w`.
    pub gathering_loop: String,
    pub returns_status: bool,

    /// Definitions in the caller's file.
    pub caller_definitions: Vec<String>,
    /// Statements that the caller may run at any time. `$plan` is a live plan for `$n` points, `$job` makes a new `job`
    /// for it, `$transform` also performs that, and `$amount` is a percentage.
    pub actions: Vec<String>,
    /// The values that the caller may give `job->direction`.
    pub directions: Vec<i32>,
}

impl<'r> Draft<'r> {
    pub fn new(recipe: &'r Recipe) -> Draft<'r> {
        let mut dice = Dice::new(!recipe.seed);
        let may_return_status = recipe.output != Output::Allocated && dice.percent(70);
        Draft {
            recipe,
            returns_status: may_return_status || recipe.has_habit(Habit::ReturnsStages),
            dice,
            public: Vec::new(),
            last_prototypes: Vec::new(),
            private: Vec::new(),
            helpers: Vec::new(),
            trailer: Vec::new(),
            second_file: Vec::new(),
            other_files: Vec::new(),
            includes: Vec::new(),
            flags: Vec::new(),
            state: Vec::new(),
            functions: Vec::new(),
            options: Vec::new(),
            setup: Vec::new(),
            parameters: Vec::new(),
            stages: Stages::default(),
            gathering_loop: EACH_POINT.into(),
            caller_definitions: Vec::new(),
            actions: Vec::new(),
            directions: Vec::new(),
        }
    }

    pub fn add_variable(&mut self, kind: &'static str, name: &str) {
        self.state.push(Variable {
            kind,
            name: name.into(),
            is_array: false,
            is_shared: false,
        });
    }

    pub fn add_array(&mut self, kind: &'static str, name: &str) {
        self.state.push(Variable {
            kind,
            name: name.into(),
            is_array: true,
            is_shared: false,
        });
    }

    pub fn add_function(
        &mut self,
        result: &'static str,
        name: &str,
        parameters: &str,
        body: &str,
    ) -> &mut Function {
        let (name, parameters, body) = (name.into(), parameters.into(), body.into());
        self.functions.push(Function {
            result,
            name,
            parameters,
            body,
            is_in_second_file: false,
        });
        self.functions.last_mut().expect("one was just added")
    }

    /// How the caller calls a function of `add_function`.
    pub fn call(&self, name: &str, arguments: &str) -> String {
        match self.recipe.holder {
            Holder::Class => format!("$plan->{name}({arguments})"),
            Holder::Nothing | Holder::CallerTable => format!("lib_{name}({arguments})"),
            _ => format!("lib_{name}({})", text::list(&["$plan", arguments])),
        }
    }

    /// How many points the state's arrays have room for.
    pub fn capacity(&self) -> &'static str {
        if self.recipe.has_plan() {
            "@n"
        } else {
            "LIB_LIMIT"
        }
    }

    /// The statement with which the transform gives up.
    pub fn give_up(&self, status: i32) -> String {
        if self.recipe.output == Output::Allocated {
            "return NULL;".into()
        } else if self.returns_status {
            format!("return {status};")
        } else {
            "return;".into()
        }
    }
}
