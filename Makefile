# `make demo [WAV=file.wav]`, `make test`, `make bench [DIR=folder] [FEATURES=fftw] [PROFILE=dev]`, `make races`, `make mutants [COUNT=1000]`,
# `make peers [ONLY="small f32 64-1024"] [ONLY=accuracy] [ONLY=avx2] [ONLY=products] [FEATURES=rustfft] [PLOTS=docs]`, `make ablation [SIZES=960,4096]`,
# `make crates [ONLY="soxr aubio"]`, `make boards [ONLY="--native powerquad"]`, `make hosts [ONLY=wasm32-wasip1]`, `make ranker`, `make package`,
# `make spark [ONLY="ffts local cluster"]`,
# `make programs [COUNT=2000] [FIRST=0] [TRAP=setters] [SANITIZE=1]`, `make loops [LIBRARIES=100] [FIRST=0] [SHAPE=ring] [MUTATE=1] [REORDER=1]`
export WAV DIR ONLY PLOTS SHAPE

mutants: COUNT ?= 1000
programs: COUNT ?= 2000
FIRST ?= 0
LIBRARIES ?= 100
# A run with a COUNT of its own is about transforms, and leaves the loops out.
IS_COUNTED := $(COUNT)
SIZES ?= 480,1024,4096,16384,65536
PROFILE ?= release
# FEATURES names all the back ends that a benchmark is built with.
BACKENDS = $(if $(FEATURES),--no-default-features --features "$(FEATURES)")
WORKSPACE = cargo test --locked --workspace --exclude facc-bench --exclude facc-mutants --exclude 'facc-peers*' --exclude facc-programs --exclude facc-races
OTHER_BACK_END = cargo test --locked --package facc-tests --test corpus --test allocation --test realtime --no-default-features --features

.PHONY: demo test test-rest bench boards crates hosts peers ablation mutants programs loops races ranker package spark tools

demo: tools
	@cargo run --release --locked --package spectrum -- $${WAV:+"$$WAV"}

# The tests that run Cargo mostly use one core, so the rest go beside them.
test:
	@tools/install tests
	$(WORKSPACE) --no-run
	$(MAKE) test-rest & rest=$$!; $(WORKSPACE); own=$$?; wait $$rest && exit $$own

# A dev build runs FACC's own kernels, so a part of the corpus is run again on each other back end.
# rustfft is used only by a runtime that is optimised. FFTW plans for one thread at a time.
test-rest:
	$(OTHER_BACK_END) rustfft --config profile.dev.package.facc-runtime.opt-level=1
	$(OTHER_BACK_END) fftw -- --test-threads=1
	cargo run --locked --package facc-mutants -- 26
	cargo test --locked --package facc-programs
	cargo run --locked --package facc-programs -- --first 100 --count 24
	cargo run --locked --package facc-programs --bin facc-loops -- --count 1
	benches/crates/run --quick world soxr
	tests/boards/run

crates:
	@tools/install tests
	@benches/crates/run $(ONLY)

boards:
	@tools/install tests
	@tests/boards/run $(ONLY)

# Runs frozen adapters on other systems. Then it checks FACC's own crates for those that cannot synthesise, and times real crates under Wine.
hosts:
	@tools/install hosts
	@tests/hosts/run $(ONLY)
	@$(if $(ONLY),true,tools/hosts && tools/install tests && benches/crates/run --wine soxr chromaprint world)

spark:
	@tools/install spark
	@tests/spark/run $(ONLY)

mutants: tools
	cargo run --release --locked --package facc-mutants -- $(COUNT)
	@$(if $(IS_COUNTED),true,$(MAKE) --no-print-directory loops MUTATE=1)

programs: tools
	cargo run --release --locked --package facc-programs -- --count $(COUNT) --first $(FIRST) \
		$(if $(TRAP),--trap $(TRAP)) $(if $(SANITIZE),--sanitize)
	@$(if $(TRAP)$(SANITIZE)$(IS_COUNTED),true,$(MAKE) --no-print-directory loops && $(MAKE) --no-print-directory loops REORDER=1)

loops: tools
	cargo run --release --locked --package facc-programs --bin facc-loops -- --count $(LIBRARIES) --first $(FIRST) \
		--shape "$$SHAPE" $(if $(MUTATE),--mutate) $(if $(REORDER),--reorder)

# Follows the README from the packages alone, with the oldest Rust that they name, and installs the program from Git.
package: tools
	@tools/package

# The scans that label the examples are kept in target/ranker.
ranker: tools
	cargo build --locked --package cargo-facc
	python3 -m venv target/ranker/python
	target/ranker/python/bin/pip install --quiet --requirement tools/ranker/requirements.txt
	target/ranker/python/bin/python tools/ranker/train.py

# Sanitizers are unstable in rustc. With `--target` the flags do not reach build scripts.
races: tools
	RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Zsanitizer=thread -Cunsafe-allow-abi-mismatch=sanitizer" \
		cargo run --release --locked --package facc-races --target "$$(rustc --print host-tuple)"

bench: tools
	@FACC_BENCH="$$(realpath -e "$${DIR:-tests/corpus}")" && export FACC_BENCH && \
		cargo run --profile $(PROFILE) --locked --package facc-bench $(BACKENDS)
	@$(if $(DIR)$(filter-out release,$(PROFILE)),true,$(MAKE) --no-print-directory peers)

peers: export FACC_PEERS = $(or $(CARGO_TARGET_DIR),target)/peers
peers: tools
ifeq ($(filter products,$(ONLY)),)
	@tools/peers "$$FACC_PEERS" && FACC_PLOTS="$$PLOTS" cargo run --release --locked --package facc-peers $(BACKENDS) -- "$$ONLY"
endif
ifeq ($(filter-out products,$(ONLY)),)
	@tools/peers "$$FACC_PEERS" products && cargo run --release --locked --package facc-peers-products
endif

ablation:
	@cargo run --release --locked --package cargo-facc -- facc ablation --precision f32 --sizes "$(SIZES)"

tools:
	@tools/install
