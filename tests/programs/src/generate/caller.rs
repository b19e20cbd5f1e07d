//! The caller: a random legal sequence of calls, written against c/harness.h.

use super::draft::Draft;
use super::text::{self, block};
use super::{files, plan};
use crate::recipe::{Holder, Language, Output, Refusal, Sample, Scratch};
use crate::trap::Trap;

/// How many plans are alive at a time.
const SLOTS: usize = 3;
const RANDOM_STEPS: usize = 30;

struct Caller<'d, 'r> {
    draft: &'d mut Draft<'r>,
    /// The size of the plan in each slot. A library without plans is called with these sizes all the same.
    sizes: [usize; SLOTS],
}

/// The caller's source.
pub fn write(draft: &mut Draft) -> String {
    let calls = Caller {
        draft,
        sizes: [0; SLOTS],
    }
    .sequence();
    let recipe = draft.recipe;
    let layout = [
        "sizeof(sample)".into(),
        u8::from(recipe.is_real).to_string(),
        u8::from(recipe.is_split).to_string(),
        u8::from(recipe.output == Output::InPlace).to_string(),
        u8::from(recipe.output == Output::Allocated).to_string(),
        if recipe.has(Trap::Padding) {
            "16".into()
        } else {
            "1".into()
        },
    ];

    let parts = [
        "#include \"harness.h\"".into(),
        files::interface(draft),
        format!("const struct layout layout = {{{}}};", text::list(&layout)),
        format!("static {}plans[{SLOTS}];", plan::handle_type(recipe)),
        draft.caller_definitions.join("\n\n"),
        format!(
            "void invoke(struct job *job)\n{{\n{}\n}}",
            invocation(draft)
        ),
        format!("void make_calls(void)\n{{\nstruct job *job;\n{calls}\n}}"),
    ];
    text::indent(&parts.join("\n\n"))
}

/// The statement that passes a job to the transform.
fn invocation(draft: &Draft) -> String {
    let recipe = draft.recipe;
    let arguments: Vec<&String> = draft
        .parameters
        .iter()
        .map(|parameter| &parameter.arguments[0])
        .collect();
    let plan = format!("(({})job->plan)", plan::handle_type(recipe));
    let call = draft
        .call("run", &text::list(&arguments))
        .replace("$plan", &plan);

    let statement = if recipe.output == Output::Allocated {
        format!("job->block = {call};")
    } else if draft.returns_status {
        format!("job->status = {call};")
    } else {
        format!("{call};")
    };
    if recipe.refusal == Refusal::Jump {
        let escape = block("if (setjmp(lib_escape))", "job->status = 2000000;\nreturn;");
        return format!("{escape}\n{statement}");
    }
    if recipe.language == Language::C {
        return statement;
    }
    block("try", &statement) + &block(" catch (int thrown)", "job->status = 1000000 + thrown;")
}

impl Caller<'_, '_> {
    fn sequence(&mut self) -> String {
        let mut steps = Vec::new();
        if self.draft.recipe.has(Trap::Fork) {
            steps.push(self.interrupted_work("run_with_forks"));
        } else if self.draft.recipe.has(Trap::Signal) {
            steps.push(self.interrupted_work("run_with_signals"));
        }

        // The first calls are ordinary ones, which FACC should accelerate.
        let usual_size = self.draft.dice.pick(&[128, 256]);
        steps.push(self.create(0, usual_size, false));
        steps.push(self.expand("$transform\n$transform", 0));
        for slot in 1..SLOTS {
            let size = self.size();
            steps.push(self.create(slot, size, true));
        }

        for _ in 0..RANDOM_STEPS {
            steps.push(self.step());
        }
        // Whatever the dice did, each action has its turn.
        for action in self.draft.actions.clone() {
            steps.push(self.expand(&action, 0));
        }
        for slot in 0..SLOTS {
            steps.push(self.expand("$transform", slot));
            steps.push(self.destroy(slot));
        }
        steps.join("\n")
    }

    fn step(&mut self) -> String {
        let recipe = self.draft.recipe;
        let slot = self.draft.dice.between(0..=SLOTS - 1);
        match self.draft.dice.between(1..=20) {
            1..=4 if !self.draft.actions.is_empty() => {
                let action = self.draft.dice.pick(&self.draft.actions);
                self.expand(&action, slot)
            }
            // The first slot keeps its usual size.
            5..=8 => {
                let size = if slot == 0 {
                    self.sizes[0]
                } else {
                    self.size()
                };
                [
                    self.destroy(slot),
                    self.create(slot, size, true),
                    self.expand("$transform", slot),
                ]
                .join("\n")
            }
            9 => self.bad_size(slot),
            10 if recipe.is_reentrant() => self.threads(),
            11 => block(
                "if (BEGIN_CHILD())",
                &format!("{}\nend_child();", self.unusual_call(slot)),
            ),
            12 | 13 if recipe.sample != Sample::Q15 => {
                self.expand("$job\nperform_with_offset(job);", slot)
            }
            _ => self.unusual_call(slot),
        }
    }

    /// A size that the library takes. If it takes any, most are sizes that FACC does not try.
    fn size(&mut self) -> usize {
        let (recipe, dice) = (self.draft.recipe, &mut self.draft.dice);
        if dice.percent(10) {
            recipe.limit
        } else if recipe.core.takes_any_size() && dice.percent(70) {
            dice.between(2..=recipe.limit.min(600))
        } else {
            1 << dice.between(1..=recipe.limit.ilog2().min(11) as usize)
        }
    }

    /// An expression that makes a plan.
    fn construction(&mut self, size: i64, has_any_options: bool) -> String {
        let mut arguments = vec![size.to_string()];
        for option in &self.draft.options {
            let choices = if has_any_options {
                &option.arguments[..]
            } else {
                &option.arguments[..1]
            };
            arguments.push(self.draft.dice.pick(choices));
        }
        let constructor = if self.draft.recipe.holder == Holder::Class {
            "new lib_plan"
        } else {
            "lib_create"
        };
        format!("{constructor}({})", text::list(&arguments))
    }

    fn create(&mut self, slot: usize, size: usize, has_any_options: bool) -> String {
        self.sizes[slot] = size;
        match self.draft.recipe.holder {
            Holder::Nothing => String::new(),
            Holder::CallerTable => {
                let allocation = format!("(number *)__builtin_malloc(2 * {size} * sizeof(number))");
                format!("plans[{slot}] = {allocation};\nlib_fill(plans[{slot}], {size});")
            }
            _ => format!(
                "plans[{slot}] = {};",
                self.construction(size as i64, has_any_options)
            ),
        }
    }

    fn destroy(&self, slot: usize) -> String {
        match self.draft.recipe.holder {
            Holder::Nothing => String::new(),
            Holder::CallerTable => format!("__builtin_free(plans[{slot}]);"),
            Holder::Class => format!("delete plans[{slot}];"),
            _ => format!("lib_destroy(plans[{slot}]);"),
        }
    }

    /// Fills in the placeholders of an action.
    fn expand(&mut self, action: &str, slot: usize) -> String {
        let mut job = "job = NEW_JOB($plan, $n);".to_owned();
        if !self.draft.directions.is_empty() {
            job += &format!(
                "\njob->direction = {};",
                self.draft.dice.pick(&self.draft.directions)
            );
        }
        let amount = self.draft.dice.pick(&[0, 30, 45, 50, 75, 100]);

        action
            .replace("$transform", "$job\nperform(job);")
            .replace("$job", &job)
            .replace("$plan", &format!("plans[{slot}]"))
            .replace("$n", &self.sizes[slot].to_string())
            .replace("$amount", &amount.to_string())
    }

    /// A call with some of: another signal, level, stride, alignment or placement.
    fn unusual_call(&mut self, slot: usize) -> String {
        let (recipe, dice) = (self.draft.recipe, &mut self.draft.dice);
        let mut settings = Vec::new();
        if dice.percent(25) {
            settings.push(format!("signal = {}", dice.pick(&["IMPULSE", "TONE"])));
        }
        if recipe.sample == Sample::Q15 && dice.percent(40) {
            settings.push(format!(
                "level = {}",
                dice.pick(&[0, 3, 100, 12000, 20000, 32767])
            ));
        }
        if recipe.sample != Sample::Q15 && dice.percent(25) {
            settings.push(format!(
                "level = {}",
                dice.pick(&["0", "1e-36", "1e-15", "32768", "1e18", "1e30"])
            ));
        }
        if recipe.sample != Sample::Q15 && dice.percent(10) {
            settings.push(format!(
                "spike = {}",
                dice.pick(&["__builtin_nan(\"\")", "-__builtin_inf()", "1e9"])
            ));
        }
        if recipe.has_stride && dice.percent(70) {
            settings.push(format!("stride = {}", dice.between(2..=7)));
        }
        if dice.percent(20) {
            settings.push(format!("shift = {}", dice.between(1..=9)));
        }
        if recipe.output == Output::Apart && dice.percent(25) {
            settings.push(format!(
                "placement = {}",
                dice.pick(&["ALIASED", "OVERLAPPING", "TOUCHING"])
            ));
        }

        let assignments: String = settings
            .iter()
            .map(|setting| format!("job->{setting};\n"))
            .collect();
        self.expand(&format!("$job\n{assignments}perform(job);"), slot)
    }

    /// The library may exit, so the call has a process of its own.
    fn bad_size(&mut self, slot: usize) -> String {
        let recipe = self.draft.recipe;
        let mut sizes = vec![1, recipe.limit as i64 + 1, 2 * recipe.limit as i64];
        if !recipe.core.takes_any_size() {
            sizes.extend([3, 48, 100, 255]);
        }
        // A class allocates for any size, and zero may stand for a size that the arrays lack.
        if recipe.holder != Holder::Class && !recipe.has(Trap::ZeroLength) {
            sizes.extend([0, -1, -64]);
        }
        let size = self.draft.dice.pick(&sizes);

        let plan = match recipe.holder {
            Holder::Nothing | Holder::CallerTable => format!("plans[{slot}]"),
            Holder::Class => self.construction(size, true),
            _ => return format!("SEE_INTEGER({} == 0);", self.construction(size, true)),
        };
        block(
            "if (BEGIN_CHILD())",
            &format!("perform(NEW_JOB({plan}, {size}));\nend_child();"),
        )
    }

    /// Threads share a plan only if the transform does not write to it.
    fn threads(&mut self) -> String {
        let rounds = if self.draft.recipe.uses_scratch(Scratch::Plan) {
            1
        } else {
            2
        };
        let mut lines = Vec::new();
        for slot in (0..SLOTS).cycle().take(rounds * SLOTS) {
            lines.push(self.expand("$job\nqueue_work(job);", slot));
        }
        lines.push("run_in_threads();".into());
        lines.join("\n")
    }

    /// First calls at large sizes are interrupted by first calls at small ones. Each round has a new process, in which
    /// FACC has planned nothing yet, and another delay.
    fn interrupted_work(&mut self, runner: &str) -> String {
        let mut lines = vec![self.create(0, 256, false), self.expand("$transform", 0)];
        for (queue, sizes) in [
            ("queue_work", [4096, 2048, 1024, 512]),
            ("queue_interruption", [128, 64, 32, 16]),
        ] {
            for size in sizes {
                lines.push(self.create(0, size, false));
                lines.push(self.expand(&format!("$job\n{queue}(job);"), 0));
            }
        }
        lines.push(format!("{runner}(delay);\nend_child();"));
        block(
            "for (int delay = 15; delay < 200; delay += delay / 2)",
            &block("if (BEGIN_CHILD())", &lines.join("\n")),
        )
    }
}
