//! The parts of an adapter that compare globals, plans and tables with those that were verified.

use super::code::Code;
use super::{code, patterns};
use crate::backend::plan::AdapterPlan;
use crate::operator::Dimension;
use crate::spec::{Place, Role, Root, State, States, Test};
use facc_core::text;

/// The functions that give addresses inside the user's files. Another crate's copy of the same C may be
/// linked in place of the one that defines them.
pub(super) fn declarations(plan: &AdapterPlan) -> String {
    let declare = |address: &crate::backend::plan::Address| match &address.accessor {
        Some(accessor) => format!("__attribute__((weak)) const void *{accessor}(void);\n"),
        None => format!("extern unsigned char {}[];\n", address.name),
    };
    plan.addresses.values().map(declare).collect()
}

impl Code<'_> {
    pub fn globals_function(&self) -> String {
        let (mut text, mut terms, suffix) = (String::new(), Vec::new(), &self.suffix);
        for (index, (global, contents)) in self.spec.guarded.iter().enumerate() {
            let table = &self.plan.addresses[&Root::Global(*global)];
            terms.extend(table.accessor.clone());
            let address = table
                .accessor
                .as_ref()
                .map_or(table.name.clone(), |accessor| format!("{accessor}()"));
            let lines = contents.chunks(22).map(|line| {
                line.iter()
                    .map(|byte| format!("\\x{byte:02x}"))
                    .collect::<String>()
            });
            let lines: String = lines.map(|line| format!("\n    \"{line}\"")).collect();
            text += &format!(
                "/* What `{}` held when the original was verified. */\n",
                text::c_comment(&table.name)
            );
            text += &format!("static const char facc_table{suffix}_{index}[] ={lines};\n\n");
            terms.push(format!(
                "facc_same_bytes({address}, facc_table{suffix}_{index}, {})",
                contents.len()
            ));
        }
        format!(
            "{text}FACC_INLINE int facc_tables_unchanged{suffix}(void)\n{{\n{}}}\n",
            code::chain("    return ", &terms, "&&", ";")
        )
    }

    /// Whether the call itself says its size, or its height.
    fn says(&self, dimension: Dimension) -> bool {
        !self.sizes(dimension).is_empty()
    }

    fn key(&self, states: &States, state: &State) -> usize {
        let height = if self.spec.interface.is_grid() && self.says(Dimension::Rows) {
            state.shape.rows << 20
        } else {
            0
        };
        height
            + if self.says(Dimension::Points) || states.selector.is_some() {
                state.shape.points
            } else {
                0
            }
    }

    /// The definitions of `facc_known`.
    pub fn states_data(&self, states: &States) -> String {
        let (roots, suffix) = (self.spec.roots(), &self.suffix);
        let (mut spans, mut entries, mut count) = (Vec::<(String, usize)>::new(), Vec::new(), 0);
        for state in &states.all {
            let mut pointers: Vec<Place> = roots.iter().copied().map(Place::of).collect();
            let number = |pointers: &[Place], place: &Place| {
                pointers
                    .iter()
                    .position(|known| (known.root, &known.path) == (place.root, &place.path))
                    .unwrap_or(0)
            };
            let mut lines = String::new();
            for span in &state.spans {
                let (test, to, value) = match &span.test {
                    Test::Bytes(value) => ("BYTES", 0, *value),
                    Test::Follow => ("FOLLOW", pointers.len(), 0),
                    Test::Near(place) => ("NEAR", number(&pointers, place), place.offset as u64),
                    Test::AtLeast(port, value) => (
                        "AT_LEAST",
                        number(&pointers, &Place::of(Root::Port(*port))),
                        *value,
                    ),
                    Test::Scratch => ("SCRATCH", 0, 0),
                };
                lines += &format!(
                    "    {{FACC_{test}, {}, {to}, {}, {}, {value:#x}u}},\n",
                    number(&pointers, &span.place),
                    span.place.offset,
                    span.bytes
                );
                pointers.extend((span.test == Test::Follow).then(|| span.place.follow()));
            }
            let first = spans
                .iter()
                .find(|(known, _)| *known == lines)
                .map(|(_, first)| *first)
                .unwrap_or_else(|| {
                    spans.push((lines, count));
                    count += state.spans.len();
                    count - state.spans.len()
                });
            entries.push([
                self.key(states, state),
                state.shape.points,
                state.shape.rows,
                state.mode,
                first,
                state.spans.len(),
                0,
            ]);
        }
        entries.sort_by_key(|entry| entry[0]);
        let entries: Vec<String> = entries
            .iter()
            .map(|entry| {
                format!(
                    "    {{{}}},\n",
                    entry.map(|number| number.to_string()).join(", ")
                )
            })
            .collect();
        format!(
            "static const facc_span facc_spans{suffix}[] = {{\n{}    {{FACC_SCRATCH, 0, 0, 0, 0, 0}}\n}};\n\n\
             static const facc_state facc_state_list{suffix}[] = {{\n{}}};\n\nstatic void *facc_copies{suffix}[{}];\n\
             static facc_states facc_known{suffix} = {{facc_state_list{suffix}, {}, facc_spans{suffix}, facc_copies{suffix}, 0}};\n",
            spans
                .into_iter()
                .map(|(lines, _)| lines)
                .collect::<String>(),
            entries.concat(),
            count + 1,
            entries.len()
        )
    }

    fn root(&self, root: Root) -> String {
        let address = |root: Root| {
            format!(
                "{}()",
                self.plan.addresses[&root]
                    .accessor
                    .as_deref()
                    .unwrap_or_default()
            )
        };
        match root {
            Root::Port(port) if self.spec.interface.ports[port].slot.kind.is_number() => {
                format!("(void *)(size_t){}", self.names[port])
            }
            Root::Port(port) => self.names[port].clone(),
            Root::Entry {
                global,
                port,
                stride,
            } => {
                format!(
                    "(const char *){} + (size_t){} * {stride}",
                    address(Root::Global(global)),
                    self.names[port]
                )
            }
            Root::Global(_) | Root::Code(_) => address(root),
        }
    }

    /// Statements that find `state`, and from it `mode` and `points`, or return 0.
    pub fn matching(&self, states: &States) -> String {
        let (roots, suffix) = (self.spec.roots(), &self.suffix);
        let made = self
            .ports()
            .filter(|(_, port)| port.role == Role::Made && port.slot.kind.pointee().is_some());
        let mut faults: Vec<String> = made
            .map(|(index, _)| format!("!{}", self.names[index]))
            .collect();
        for root in &roots {
            faults.push(match *root {
                Root::Port(_) => continue,
                Root::Global(_) | Root::Code(_) => {
                    format!("!{}", self.root(*root).trim_end_matches("()"))
                }
                Root::Entry {
                    global,
                    port,
                    stride,
                } => {
                    let spans = states
                        .all
                        .iter()
                        .flat_map(|state| &state.spans)
                        .filter(|span| span.place.root == *root && span.place.path.is_empty());
                    let (table, end) = (
                        &self.plan.addresses[&Root::Global(global)],
                        spans
                            .map(|span| span.place.offset + span.bytes as i64)
                            .max(),
                    );
                    let (name, most) = (
                        &self.names[port],
                        (table.bytes as i64 - end.unwrap_or(0)) / stride as i64,
                    );
                    format!(
                        "!{} || {name} < {} || {name} > {most}",
                        table.accessor.as_deref().unwrap_or_default(),
                        states.handles[0].min(states.handles[1])
                    )
                }
            });
        }
        let follows = states.all.iter().map(|state| {
            state
                .spans
                .iter()
                .filter(|span| span.test == Test::Follow)
                .count()
        });
        let follows = follows
            .chain(states.patterns.iter().map(patterns::follows))
            .max();
        let values: Vec<String> = roots.iter().map(|root| self.root(*root)).collect();
        let selected = states.selector.as_ref().map(|(place, encoding)| {
            let root = roots
                .iter()
                .position(|root| *root == place.root)
                .unwrap_or(0);
            code::decode(
                *encoding,
                &format!("FACC_FIELD(int, pointers[{root}], {})", place.offset),
            )
        });
        let mut key = self
            .sizes(Dimension::Points)
            .into_iter()
            .next()
            .or(selected)
            .unwrap_or("0".into());
        if let Some(rows) = self
            .sizes(Dimension::Rows)
            .first()
            .filter(|_| self.spec.interface.is_grid())
        {
            key += &format!(" + ({rows} << 20)");
        }
        let modes = if self.flags().is_empty() {
            "~0u".to_owned()
        } else {
            self.mode_call()
        };
        let mut text = code::refuse(&faults);
        text += &format!(
            "    const void *pointers[{}];\n",
            (roots.len() + follows.unwrap_or(0)).max(1)
        );
        text.extend(
            values
                .iter()
                .enumerate()
                .map(|(index, value)| format!("    pointers[{index}] = {value};\n")),
        );
        let (known, pointers) = (format!("&facc_known{suffix}"), "pointers".to_owned());
        if self.has_patterns() {
            text += &format!(
                "    size_t key = {key};\n    unsigned modes = {modes};\nagain:;\n    \
                 const facc_state *state = facc_match({known}, key, modes, pointers);\n    \
                 if (!state && {}(key) && !facc_verified{suffix}(key))\n        state = facc_learn(&facc_others{suffix}, key, modes, pointers);\n",
                self.size_test()
            );
        } else {
            text += &code::call(
                4,
                "const facc_state *state = facc_match",
                &[known, key, modes, pointers],
                ";",
            );
        }
        text += "    if (!state)\n        return 0;\n    size_t points = state->points;\n";
        if self.groups.len() > 1 {
            let group = |mode: usize| {
                self.groups
                    .iter()
                    .position(|group| group.contains(&mode))
                    .unwrap_or(0)
                    .to_string()
            };
            let groups: Vec<String> = (0..self.spec.modes.len()).map(group).collect();
            text += &format!(
                "    int mode = (const signed char[]){{{}}}[state->mode];\n",
                groups.join(", ")
            );
        }
        text
    }

    /// Statements that return 0 if an array lies in the tables.
    pub fn clearance(&self) -> String {
        let interface = &self.spec.interface;
        let overlaps = |at: String, index: usize| {
            format!(
                "!facc_clear(&facc_known{}, state, pointers, {at}, {})",
                self.suffix,
                self.bytes(index)
            )
        };
        let (pointed, flat): (Vec<usize>, Vec<usize>) = interface
            .passed()
            .map(|(index, _)| index)
            .partition(|index| interface.is_pointed(*index));
        let rows = pointed.into_iter().map(|index| {
            let fault = overlaps(format!("((void **){})[row]", self.array(index)), index);
            format!(
                "    for (size_t row = 0; row < {}; row++)\n        if ({fault})\n            return 0;\n",
                self.rows()
            )
        });
        code::refuse(
            &flat
                .into_iter()
                .map(|index| overlaps(self.array(index).into(), index))
                .collect::<Vec<_>>(),
        ) + &rows.collect::<String>()
    }
}
