//! Prior knowledge as text: graphs, gene sets, id lists, diseases, probes, GTF and miRNA targets.
#![no_main]

use oncograph_fuzz::{accepted, choose, parts, write};
use oncograph_io::read::{self, GraphOptions};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let path = &write(parts(input, &["first.tsv", "protein.info.txt"]))[0];
    let options = GraphOptions { min_score: choose(input, &[None, Some(0.5)]), ..GraphOptions::default() };
    accepted(read::graph(path, options));
    accepted(read::gene_sets(path));
    accepted(read::id_list(path));
    accepted(read::diseases(path));
    accepted(read::probe_genes(path));
    accepted(read::gtf(path));
    accepted(read::mirna_targets(path));
});
