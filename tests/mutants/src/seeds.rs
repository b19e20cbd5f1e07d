//! The corpus's functions that are mutated, and how to call each without asking FACC.

use Number::{Double, Float};

/// Headers of the corpus that are pasted in where they are included, so that their code is mutated too.
const SHARED_HEADERS: [&str; 3] = ["radix2.h", "tabled.h", "stages.h"];

/// The C type of an array's numbers.
#[derive(Clone, Copy)]
pub enum Number {
    Float,
    Double,
}

pub struct Seed {
    pub function: &'static str,
    /// The files of the corpus that make up the source. They are pasted together.
    files: &'static [&'static str],
    /// Paragraphs of the files that have one of these words are left out.
    without: &'static [&'static str],
    /// Whether the transform is a region of the function. The source is then only that function and the includes.
    pub is_host: bool,
    /// A C expression that calls the function `F` with two arrays `a` and `b`, a size `n` and a `flag`. It gives a `long`.
    pub call: &'static str,
    /// What the arrays `a` and `b` hold.
    pub numbers: [Number; 2],
    /// A C expression, within the function, for its first array as numbers.
    pub samples: &'static str,
    /// A C expression, within the function, for its size.
    pub size: &'static str,
    /// The smallest size whose arrays are long enough for the function.
    pub least_size: usize,
    /// The largest size that is quick enough to try.
    pub most_size: usize,
    /// A size at which the function is a DFT.
    pub usual_size: usize,
}

const PLAIN: Seed = Seed {
    function: "",
    files: &[],
    without: &[],
    is_host: false,
    call: "",
    numbers: [Float; 2],
    samples: "((float *)z)",
    size: "n",
    least_size: 1,
    most_size: 32768,
    usual_size: 64,
};

const HOST: Seed = Seed {
    files: &["regions.c"],
    is_host: true,
    ..PLAIN
};

pub const SEEDS: [Seed; 26] = [
    Seed {
        function: "counted",
        call: "F(a, n)",
        ..HOST
    },
    Seed {
        function: "quitting",
        call: "F(a, b, n, flag ? 1 : -1)",
        samples: "re",
        most_size: 512,
        ..HOST
    },
    Seed {
        function: "spared",
        call: "F(a, n), 0",
        most_size: 512,
        ..HOST
    },
    Seed {
        function: "filtered",
        call: "F(a, b, n), 0",
        numbers: [Double; 2],
        samples: "z",
        ..HOST
    },
    Seed {
        function: "cosine_sums",
        files: &["relatives.c"],
        without: &[" sine_sums(", "closed_dct(", "open_dst(", "halve(", "cas("],
        call: "F(a, b, n, 2 + flag), 0",
        numbers: [Double; 2],
        samples: "((double *)x)",
        ..PLAIN
    },
    Seed {
        function: "hartley",
        files: &["relatives.c"],
        without: &["sums(", "halve("],
        call: "F(a, b, n), 0",
        samples: "((float *)x)",
        ..PLAIN
    },
    Seed {
        function: "lapped_back",
        files: &["lapped.c"],
        without: &["fold(", "odd_bins_fft(", "hann_rfft("],
        call: "F(a, n), 0",
        samples: "x",
        ..PLAIN
    },
    Seed {
        function: "hann_rfft",
        files: &["lapped.c"],
        without: &["quarter(", "fold(", "odd_bins_fft("],
        call: "F(a, b, n), 0",
        samples: "((float *)x)",
        ..PLAIN
    },
    Seed {
        function: "bins_rfft",
        files: &["real.c"],
        without: &[
            "back(",
            "fftpack_rfft(",
            "mirrored_rfft(",
            "unlisted_rfft(",
            "sparing_rfft(",
        ],
        call: "F(a, b, n), 0",
        samples: "((float *)x)",
        ..PLAIN
    },
    Seed {
        function: "bins_irfft",
        files: &["real.c"],
        without: &["_rfft("],
        call: "F(a, b, n), 0",
        samples: "((float *)bins)",
        ..PLAIN
    },
    Seed {
        function: "table_fft",
        files: &["tables.c"],
        without: &["lazy_fft", "sheet_fft"],
        call: "({ static float w[40000]; table_fill(n, w, flag); F(w, a, n); 0; })",
        ..PLAIN
    },
    Seed {
        function: "lazy_fft",
        files: &["tables.c"],
        without: &["table_fft", "sheet_fft"],
        call: "({ static float w[40000]; static int known; F(n, a, &known, w); known; })",
        ..PLAIN
    },
    Seed {
        function: "global_fft",
        files: &["globals.c"],
        without: &["handle_fft"],
        call: "(global_start(n << flag), F(a, n))",
        most_size: 512,
        ..PLAIN
    },
    Seed {
        function: "nested_rfft",
        files: &["objects.c"],
        without: &["peeked_fft", "chained_fft", "bound_run"],
        call: "({ void *p; nested_new(&p, n, 0); F(p, a, b); nested_free(p); 0; })",
        samples: "((float *)samples)",
        size: "((struct nested *)plan)->whole->n",
        ..PLAIN
    },
    Seed {
        function: "strided_fft",
        files: &["shapes.c"],
        without: &[
            "batch_fft",
            "channels_fft",
            "square_fft",
            "image_fft",
            "treacherous_fft",
        ],
        call: "F(a, b, n, 1 + 2 * flag), 0",
        samples: "re",
        ..PLAIN
    },
    Seed {
        function: "batch_fft",
        files: &["shapes.c"],
        without: &[
            "strided_fft",
            "channels_fft",
            "square_fft",
            "image_fft",
            "treacherous_fft",
        ],
        call: "F(a, n / 2, 2 + flag, n / 2 + 1), 0",
        ..PLAIN
    },
    Seed {
        function: "pairs_fft",
        files: &["interleaved.c"],
        call: "F(a, n, flag)",
        samples: "data",
        ..PLAIN
    },
    Seed {
        function: "split_fft",
        files: &["split.c"],
        call: "n & (n - 1) ? 0 : (F(__builtin_ctz(n), a, b, flag ? 7 : 3), 0)",
        numbers: [Double; 2],
        samples: "re",
        size: "(1 << bits)",
        ..PLAIN
    },
    Seed {
        function: "tagged_fft",
        files: &["structs.c"],
        call: "F(b, a, n), 0",
        samples: "((float *)from)",
        ..PLAIN
    },
    Seed {
        function: "fresh_fft",
        files: &["allocated.c"],
        call: "({ void *y = F(a, n); if (y) __builtin_memcpy(b, y, 16 * n); __builtin_free(y); !y; })",
        numbers: [Double; 2],
        samples: "((double *)x)",
        most_size: 4096,
        ..PLAIN
    },
    Seed {
        function: "halves_dft",
        files: &["quadratic.c"],
        call: "F(a, b, n)",
        numbers: [Float, Double],
        samples: "((float *)in)",
        most_size: 512,
        ..PLAIN
    },
    Seed {
        function: "fortran_fft",
        files: &["one_based.c"],
        call: "F(a, 2 * n, flag ? 1 : -1) == a",
        samples: "job",
        size: "count / 2",
        ..PLAIN
    },
    Seed {
        function: "to_scrambled",
        files: &["scrambled.c"],
        call: "F(a, n), 0",
        ..PLAIN
    },
    Seed {
        function: "frame_dft",
        files: &["fixed.c"],
        call: "F(a, flag), 0",
        numbers: [Double; 2],
        samples: "frame[0]",
        size: "N",
        least_size: 60,
        most_size: 60,
        usual_size: 60,
        ..PLAIN
    },
    Seed {
        function: "cached_fft",
        files: &["cached.c"],
        call: "F(n, a, b), 0",
        samples: "((float *)x)",
        ..PLAIN
    },
    Seed {
        function: "planned_fft",
        files: &[
            "planned/planned.h",
            "planned/setup.h",
            "planned/setup.c",
            "planned/run.c",
        ],
        call: "({ setup *s = setup_new(n, flag); if (s) F(s, a, b); !s; })",
        samples: "((float *)in)",
        size: "s->points",
        ..PLAIN
    },
];

impl Seed {
    /// The function and what it needs, as one file.
    pub fn source(&self) -> String {
        let mut text = String::new();
        for file in self.files {
            let contents = read_corpus(file);
            let mut paragraphs: Vec<&str> = contents.split("\n\n").collect();
            paragraphs.retain(|paragraph| self.needs(paragraph));
            text += &paragraphs.join("\n\n");
            text.push('\n');
        }
        for header in SHARED_HEADERS {
            text = text.replace(&format!("#include \"{header}\""), &read_corpus(header));
        }

        let mut source = String::new();
        for line in text.lines() {
            if !line.starts_with("//") && !line.starts_with("#include \"") {
                source += &line.replace("SAMPLE", "float");
                source.push('\n');
            }
        }
        source
    }

    fn needs(&self, paragraph: &str) -> bool {
        if self.is_host {
            paragraph.contains("#include") || paragraph.contains(&format!(" {}(", self.function))
        } else {
            !self.without.iter().any(|word| paragraph.contains(word))
        }
    }
}

fn read_corpus(file: &str) -> String {
    std::fs::read_to_string(format!("{}/../corpus/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
