//! Writes the kernel that has one output in each lane.
//!
//! It goes through the outputs in tiles of some vectors by some rows, whose sums stay in registers. At the end of a row the
//! last vector overlaps the one before it, and the last rows repeat, so that no tile is cut short. All of a tile's loads come
//! before its stores, so an output that is computed twice gets the same value twice.

use super::code::{Code, bare, c_type};
use super::vector::held;
use crate::expression::{Id, Op, Type};
use crate::plan::lanes::{self, Layout, Pack};
use crate::plan::{Store, values};

/// The shape of a tile, where the outputs have rows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tile {
    Usual,
    /// One vector wide.
    Narrow,
    /// One row high.
    Flat,
}

struct Tiles<'t, 'c> {
    code: &'t mut Code<'c>,
    lanes: Id,
    rows: Option<Id>,
    tile: Tile,
    /// The counter of the sums whose numbers are packed once for all the rows, if there are such.
    panel: Option<Id>,
}

/// Where a pack lies among the packed numbers.
struct Packed {
    pack: Pack,
    /// The size of a number there.
    bytes: i64,
    /// How many bytes the earlier packs have for one lane and term.
    before: i64,
    /// Whether the lanes' numbers are side by side already, and are only copied.
    is_copy: bool,
}

/// The body of a kernel for the outputs from `first` up to `end`. There must be a vector of them at least.
pub(super) fn kernel(code: &mut Code, stores: &[Store], lanes: Id, rows: Option<Id>, tile: Tile) {
    code.lanes = Some(lanes);
    let roots = values(stores);
    let folds = lanes::folds(code.graph, &roots);
    let innermost = lanes::innermost_folds(code.graph, &roots);
    let counter = code.graph.operand(folds[0], 0);
    let has_one_loop =
        folds == innermost && folds.iter().all(|it| code.graph.operand(*it, 0) == counter);
    let are_independent = folds.iter().all(|it| {
        !code.graph.traits(code.graph.operand(*it, 1)).has_fold
            && !code.graph.traits(code.graph.operand(*it, 2)).has_fold
    });

    let mut tiles = Tiles {
        code,
        lanes,
        rows,
        tile,
        panel: (rows.is_some() && tile == Tile::Usual && has_one_loop && are_independent)
            .then_some(counter),
    };
    tiles.declare(&folds, &innermost);
    tiles.go_through(stores);
}

impl Tiles<'_, '_> {
    fn declare(&mut self, folds: &[Id], innermost: &[Id]) {
        let graph = &*self.code.graph;
        let at_once = |fold: &Id| {
            innermost
                .iter()
                .filter(|it| {
                    graph.operand(**it, 0) == graph.operand(*fold, 0)
                        && !graph.traits(graph.operand(**it, 1)).has_fold
                })
                .count()
        };
        let sums = innermost.iter().map(at_once).max().unwrap_or(1).max(1);
        self.code.line(match self.rows {
            Some(_) if self.tile == Tile::Narrow => {
                format!("enum {{ VECTORS = 1, ROWS = {} }};", 8_usize.div_ceil(sums))
            }
            Some(_) if self.tile == Tile::Usual => format!(
                "enum {{ VECTORS = 2, ROWS = (FACC_REGISTERS / 4 + {}) / {sums} }};",
                sums - 1
            ),
            _ => format!(
                "enum {{ VECTORS = {}, ROWS = 1 }};",
                if sums > 2 { 2 } else { 4 }
            ),
        });
        if let Some(rows) = self.rows {
            let count = self.code.count(rows);
            self.code.line(format!("const facc_long height = {count};"));
        }

        let packs_any = innermost
            .iter()
            .any(|fold| !self.packed(&[*fold]).is_empty());
        if packs_any {
            self.code
                .line("char on_stack[FACC_PACKED_BYTES] __attribute__((aligned(64)));");
        }
        let Some(counter) = self.panel.filter(|_| packs_any) else {
            self.panel = None;
            return;
        };

        let (count, bytes) = (self.code.count(counter), lane_bytes(&self.packed(folds)));
        self.code.line(format!(
            "const facc_long panel_bytes = {count} * ({bytes} * VECTORS * FACC_WIDTH);"
        ));
        self.code.line("char *const panel = panel_bytes > FACC_PACKED_BYTES && height > 2 * ROWS ? facc_claim_panel(panel_bytes) : 0;");
    }

    fn go_through(&mut self, stores: &[Store]) {
        let code = &mut *self.code;
        code.open("while (first < end)");
        code.line("const facc_long width = facc_tile(end - first, FACC_WIDTH, VECTORS);");
        code.line("facc_long column[VECTORS];");
        code.line("FACC_EACH(v, VECTORS) column[v] = first + facc_least(v * FACC_WIDTH, width - FACC_WIDTH);");
        code.bind_counter(self.lanes, "column[v]");
        if let Some(rows) = self.rows {
            code.open("for (facc_long top = 0; top < height; top += ROWS)");
            code.line("facc_long row[ROWS];");
            code.line("FACC_EACH(r, ROWS) row[r] = facc_least(top + r, height - 1);");
            code.bind_counter(rows, "row[r]");
        }

        self.sum_up(&values(stores));
        self.store(stores);

        if self.rows.is_some() {
            self.code.close();
        }
        self.code.line("first += width;");
        self.code.close();
        if self.panel.is_some() {
            self.code.line("if (panel) facc_release_panel(panel);");
        }
    }

    /// Opens a block that is run for each vector of the tile.
    fn open_each(&mut self) {
        self.code.open("FACC_EACH(r, ROWS) FACC_EACH(v, VECTORS)");
    }

    /// The same for code that is run once for a tile, and is not worth unrolling.
    fn open_each_in_turn(&mut self) {
        self.code
            .open("for (int r = 0; r < ROWS; r++) for (int v = 0; v < VECTORS; v++)");
    }

    fn declare_tile(&mut self, stem: &str, ty: Type) -> String {
        let name = self.code.fresh(stem);
        self.code.line(format!(
            "{} {name}[ROWS][VECTORS];",
            self.code.vector_type(ty)
        ));
        name + "[r][v]"
    }

    /// Computes the sums that these expressions need. Those that can, share a loop.
    fn sum_up(&mut self, roots: &[Id]) {
        let mut waiting = lanes::folds(self.code.graph, roots);
        loop {
            waiting.retain(|it| self.code.name_of((*it, true)).is_none());
            let graph = &*self.code.graph;
            let Some(counter) = waiting.first().map(|it| graph.operand(*it, 0)) else {
                return;
            };
            let mut group = waiting.clone();
            group.retain(|fold| {
                let is_ready = lanes::folds(graph, &[*fold])
                    .iter()
                    .all(|it| it == fold || !waiting.contains(it));
                graph.operand(*fold, 0) == counter && is_ready
            });
            self.sum_together(&group, counter);
        }
    }

    fn sum_together(&mut self, folds: &[Id], counter: Id) {
        let mut sums = Vec::new();
        for fold in folds {
            let sum = self.declare_tile("sum", self.code.graph.ty(*fold));
            self.open_each();
            let start = self.code.vector(self.code.graph.operand(*fold, 1));
            self.code.line(format!("{sum} = {};", bare(&start)));
            self.code.close();
            sums.push((*fold, sum));
        }

        let is_ragged = lanes::is_vector(
            self.code.graph,
            self.code.graph.count_of(counter),
            self.lanes,
        );
        let count = if is_ragged {
            self.shortest(counter)
        } else {
            self.code.count(counter)
        };
        let innermost: Vec<Id> = folds
            .iter()
            .copied()
            .filter(|it| lanes::inner_folds(self.code.graph, *it).is_empty())
            .collect();
        let packed = if innermost.is_empty() {
            Vec::new()
        } else {
            self.packed(&innermost)
        };
        if packed.is_empty() {
            self.code.open_loop(counter, "k", "0", &count);
            self.add_terms(&sums);
            self.code.close();
        } else {
            self.sum_packed(&sums, &packed, &count);
        }

        if is_ragged {
            self.finish_lanes(&sums, &count);
        }
        for (fold, sum) in sums {
            self.code.remember((fold, true), &sum);
        }
    }

    /// One step of each sum.
    fn add_terms(&mut self, sums: &[(Id, String)]) {
        for (fold, sum) in sums {
            let [counter, step] = [0, 2].map(|at| self.code.graph.operand(*fold, at));
            self.code.enter();
            self.code.bind_partial(counter, sum);
            self.sum_up(&[step]);
            self.open_each();
            let value = self.code.vector(step);
            self.code.line(format!("{sum} = {};", bare(&value)));
            self.code.close();
            self.code.leave();
        }
    }

    /// The number of terms that all the outputs of the tile have.
    fn shortest(&mut self, counter: Id) -> String {
        let common = self.code.fresh("common");
        self.code.line(format!("facc_long {common} = INT64_MAX;"));
        self.code.open("for (int v = 0; v < VECTORS; v++)");
        self.code.open_lanes();
        let count = self.code.index(self.code.graph.count_of(counter));
        self.code.line(format!(
            "{common} = facc_least({common}, {});",
            bare(&count)
        ));
        self.code.close();
        self.code.close();
        self.code.line(format!("if ({common} < 0) {common} = 0;"));
        common
    }

    /// Adds each output's further terms, one lane at a time.
    fn finish_lanes(&mut self, sums: &[(Id, String)], common: &str) {
        for (fold, sum) in sums {
            let (ty, counter) = (self.code.graph.ty(*fold), self.code.graph.operand(*fold, 0));
            let (vectors, numbers, one) = (
                self.code.vector_type(ty),
                self.code.fresh("numbers"),
                self.code.fresh("sum"),
            );
            self.code.line(format!(
                "{} {numbers}[VECTORS][FACC_WIDTH];",
                c_type(held(ty))
            ));
            self.code.line(format!("FACC_EACH(r, ROWS) FACC_EACH(v, VECTORS) FACC_STORE({vectors}, {numbers}[v], {sum});"));

            self.code
                .open("for (int v = 0; v * FACC_WIDTH < width; v++)");
            let lane = self.code.open_lanes();
            let count = self.code.count(counter);
            self.code
                .line(format!("{} {one} = {numbers}[v][{lane}];", c_type(ty)));
            self.code.finish_fold(*fold, &one, common, &count);
            self.code.line(format!("{numbers}[v][{lane}] = {one};"));
            self.code.close();
            self.code.close();
            self.code.line(format!(
                "FACC_EACH(r, ROWS) FACC_EACH(v, VECTORS) {sum} = FACC_LOAD({vectors}, {numbers}[facc_least(v, (width - 1) / FACC_WIDTH)]);"
            ));
        }
    }

    /// What these sums read from packed numbers.
    fn packed(&mut self, folds: &[Id]) -> Vec<Packed> {
        let graph = &mut *self.code.graph;
        let scattered =
            lanes::packs(graph, folds, self.lanes).expect("the plan has checked the loads");
        let mut packs: Vec<(Pack, bool)> = scattered.into_iter().map(|it| (it, false)).collect();

        // A panel keeps the columns of a large matrix from crowding each other out of the cache.
        if let (Some(counter), Some(rows)) = (self.panel, self.rows) {
            let steps: Vec<Id> = folds.iter().map(|it| graph.operand(*it, 2)).collect();
            let always = lanes::certain(graph, &steps);
            for load in lanes::vectors(graph, &steps, self.lanes) {
                let ty = graph.ty(load);
                let is_shared = graph.is_load(load)
                    && always.contains(&load)
                    && !graph.varies_with(load, graph.loop_of(rows));
                if is_shared
                    && held(ty) == ty
                    && packs.len() < 4
                    && lanes::layout(graph, graph.operand(load, 0), ty, self.lanes)
                        == Layout::Forwards
                {
                    packs.push((
                        Pack {
                            loads: vec![load],
                            step: counter,
                        },
                        true,
                    ));
                }
            }
        }

        let mut all = Vec::new();
        for (pack, is_copy) in packs {
            let (bytes, before) = (graph.bytes(held(graph.ty(pack.loads[0]))), lane_bytes(&all));
            all.push(Packed {
                pack,
                bytes,
                before,
                is_copy,
            });
        }
        all
    }

    /// Goes through the terms in as many at a time as there is room to pack.
    fn sum_packed(&mut self, sums: &[(Id, String)], packed: &[Packed], count: &str) {
        let counter = self.code.graph.operand(sums[0].0, 0);
        let on_stack = format!(
            "FACC_PACKED_BYTES / ({} * VECTORS * FACC_WIDTH) & ~3",
            lane_bytes(packed)
        );
        self.code.open(format!("if ({count} > 0)"));
        if self.panel.is_some() {
            self.code
                .line("char *const packed = panel ? panel : on_stack;");
            self.code.line(format!(
                "const facc_long room = panel ? {count} : {on_stack};"
            ));
            self.code
                .line(format!("const int must_pack = top == 0 || {count} > room;"));
        } else {
            self.code.line("char *const packed = on_stack;");
            self.code
                .line(format!("const facc_long room = {on_stack};"));
            self.code.line("const int must_pack = 1;");
        }
        self.code
            .line("const int vectors = (width + FACC_WIDTH - 1) / FACC_WIDTH;");
        let tables: Vec<String> = packed
            .iter()
            .map(|it| self.list_rows(it, counter))
            .collect();

        self.code.open(format!(
            "for (facc_long from = 0; from < {count}; from += room)"
        ));
        self.code.line(format!(
            "const facc_long to = facc_least({count}, from + room);"
        ));
        self.code.open("if (must_pack)");
        for (one, table) in packed.iter().zip(&tables) {
            self.pack(one, table, counter);
        }
        self.code.close();

        let term = self.code.open_loop(counter, "k", "from", "to");
        for one in packed {
            for (member, load) in one.pack.loads.iter().enumerate() {
                let place = one.place(&term, self.runs_backwards(one), member);
                let ty = self.code.vector_type(self.code.graph.ty(*load));
                self.code
                    .remember((*load, true), &format!("FACC_LOAD({ty}, {place})"));
            }
        }
        self.add_terms(sums);
        self.code.close();
        self.code.close();
        self.code.close();
    }

    /// A row that is read from its end to its start is packed the other way round, which takes whole pieces.
    fn runs_backwards(&self, packed: &Packed) -> bool {
        self.code.graph.as_constant(packed.pack.step)
            == Some(-packed.pack.term_bytes(self.code.graph))
    }

    /// Declares the table of the addresses at which the lanes' terms start.
    fn list_rows(&mut self, packed: &Packed, counter: Id) -> String {
        if packed.is_copy {
            return String::new();
        }
        let (table, zero) = (self.code.fresh("rows"), self.code.graph.number(0));
        let start = self.code.graph.replace(
            self.code.graph.operand(packed.pack.loads[0], 0),
            counter,
            zero,
        );

        self.code
            .line(format!("pointer {table}[VECTORS * FACC_WIDTH];"));
        self.code
            .open("for (int v = 0; must_pack && v < vectors; v++)");
        let lane = self.code.open_lanes();
        let address = self.code.scalar(start);
        self.code.line(format!(
            "{table}[v * FACC_WIDTH + {lane}] = {};",
            bare(&address)
        ));
        self.code.close();
        self.code.close();
        table
    }

    fn pack(&mut self, packed: &Packed, table: &str, counter: Id) {
        let load = packed.pack.loads[0];
        let ty = self.code.graph.ty(load);
        if packed.is_copy {
            let term = self.code.open_loop(counter, "k", "from", "to");
            self.code.open("FACC_EACH(v, VECTORS)");
            let numbers = self.code.vector(load);
            self.code.line(format!(
                "FACC_STORE({}, {}, {numbers});",
                self.code.vector_type(ty),
                packed.place(&term, false, 0)
            ));
            self.code.close();
            return self.code.close();
        }

        let (mut step, mut first) = (self.code.index(packed.pack.step), "from");
        if self.runs_backwards(packed) {
            (step, first) = (
                packed.pack.term_bytes(self.code.graph).to_string(),
                "1 - to",
            );
        }
        let (bytes, members) = (self.code.graph.bytes(ty), packed.pack.loads.len());
        let rows = format!(
            "&(facc_rows_to_pack){{{table}, vectors * FACC_WIDTH, {bytes}, {members}, {}}}",
            bare(&step)
        );
        self.code.line(format!(
            "facc_pack(level, {}, {} * VECTORS * FACC_WIDTH, {rows}, {first}, to - from);",
            packed.start(),
            packed.bytes
        ));
    }

    fn store(&mut self, stores: &[Store]) {
        // Only arrays that are never indexed by a variable stay in registers.
        let roots = values(stores);
        for fold in lanes::folds(self.code.graph, &roots) {
            let sum = self.code.vector(fold);
            let total = self.declare_tile("total", self.code.graph.ty(fold));
            self.code.line(format!(
                "FACC_EACH(r, ROWS) FACC_EACH(v, VECTORS) {total} = {sum};"
            ));
            self.code.remember((fold, true), &total);
        }

        let graph = &*self.code.graph;
        let mut after_sums = lanes::vectors(graph, &roots, self.lanes);
        after_sums.retain(|it| {
            matches!(graph.op(*it), Op::Load(_)) || lanes::is_lane_by_lane(graph, *it)
        });
        let mut results = Vec::new();
        if !after_sums.is_empty() {
            results = roots
                .iter()
                .map(|it| self.declare_tile("result", self.code.graph.ty(*it)))
                .collect();
            self.open_each_in_turn();
            for (root, result) in roots.iter().zip(&results) {
                let value = self.code.vector(*root);
                self.code.line(format!("{result} = {};", bare(&value)));
            }
            self.code.close();
        }

        self.open_each_in_turn();
        for (index, store) in stores.iter().enumerate() {
            let value = results
                .get(index)
                .cloned()
                .unwrap_or_else(|| self.code.vector(store.value));
            self.code
                .store_vector(store.address, self.code.graph.ty(store.value), &value);
        }
        self.code.close();
    }
}

/// How many bytes some packs have for one lane and term.
fn lane_bytes(packed: &[Packed]) -> i64 {
    packed
        .iter()
        .map(|it| it.bytes * it.pack.loads.len() as i64)
        .sum()
}

impl Packed {
    fn start(&self) -> String {
        match self.before {
            0 => "packed".into(),
            before => format!("packed + room * ({before} * VECTORS * FACC_WIDTH)"),
        }
    }

    /// The address of the vector `v` of one member of a term.
    fn place(&self, term: &str, is_backwards: bool, member: usize) -> String {
        let term = if is_backwards {
            format!("(to - 1 - {term})")
        } else {
            format!("({term} - from)")
        };
        let line = match self.pack.loads.len() {
            1 => term,
            members => format!("({term} * {members} + {member})"),
        };
        let vector = if self.is_copy {
            "v"
        } else {
            "facc_least(v, vectors - 1)"
        };
        format!(
            "{} + ({line} * VECTORS + {vector}) * ({} * FACC_WIDTH)",
            self.start(),
            self.bytes
        )
    }
}
