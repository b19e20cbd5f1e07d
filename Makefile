# `make demo [WAV=file.wav]`, `make test`, `make bench [DIR=folder] [FEATURES=fftw]`, `make mutants [COUNT=1000]`
export WAV
DIR ?= tests/corpus
export DIR

COUNT ?= 1000

.PHONY: demo test bench mutants tools

demo: tools
	@cargo run --release --locked --package spectrum -- $${WAV:+"$$WAV"}

# A dev build runs the portable kernels, so the corpus is run again on each real back end.
test: tools
	cargo test --locked --workspace --exclude facc-bench --exclude facc-mutants
	cargo test --locked --release --package facc-tests --test corpus --test allocation
	cargo test --locked --release --package facc-tests --test corpus --test allocation --features fftw
	$(MAKE) mutants COUNT=40

mutants: tools
	cargo run --release --locked --package facc-mutants -- $(COUNT)

bench: tools
	@FACC_BENCH="$$(realpath -e "$$DIR")" && export FACC_BENCH && \
		cargo run --release --locked --package facc-bench --features "$(FEATURES)"

tools:
	@tools/install
