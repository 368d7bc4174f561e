//! The builds of the human genome, and what coordinates say about them.

use oncograph_core::Choice;
use oncograph_core::prep::{Segments, Span};

oncograph_core::choices! {
    /// A build of the human genome.
    pub enum Genome {
        /// GRCh37.
        Hg19 = "hg19" | "grch37",
        /// GRCh38.
        Hg38 = "hg38" | "grch38",
    }
}

/// Chromosomes 1 to 22, X and Y, in each build.
const LENGTHS: [[u32; 24]; 2] = [
    [
        249250621, 243199373, 198022430, 191154276, 180915260, 171115067, 159138663, 146364022, 141213431,
        135534747, 135006516, 133851895, 115169878, 107349540, 102531392, 90354753, 81195210, 78077248,
        59128983, 63025520, 48129895, 51304566, 155270560, 59373566,
    ],
    [
        248956422, 242193529, 198295559, 190214555, 181538259, 170805979, 159345973, 145138636, 138394717,
        133797422, 135086622, 133275309, 114364328, 107043718, 101991189, 90338345, 83257441, 80373285,
        58617616, 64444167, 46709983, 50818468, 156040895, 57227415,
    ],
];
/// Callers that work in bins round the last segment up, past the chromosome's end.
const ROUND_BIN: u32 = 1000;

impl Genome {
    /// The first segment that runs past the end of its chromosome in this build.
    pub fn misfit(self, segments: &Segments) -> Option<Span> {
        let spans = segments.of_sample.iter().flatten().map(|&(span, _)| span);
        let length = |span: &Span| LENGTHS[self as usize][usize::from(span.chromosome) - 1];
        spans.filter(|span| span.end > length(span) + 1 && span.end % ROUND_BIN != 0).min()
    }

    /// The only build that the segments fit. They must cover the autosomes, or they might fit an older one too.
    pub fn proved_by(segments: &Segments) -> Option<Self> {
        let seen =
            segments.of_sample.iter().flatten().fold(0u32, |seen, (span, _)| seen | 1 << span.chromosome);
        let fitting = Self::ALL.iter().copied().filter(|genome| genome.misfit(segments).is_none());
        only(fitting).filter(|_| (1..=22).all(|chromosome| seen & 1 << chromosome != 0))
    }

    /// The only build that a file's name mentions.
    pub fn named_in(file_name: &str) -> Option<Self> {
        let name = file_name.to_lowercase();
        let is_named = |genome: &Self| {
            name.contains(&genome.to_string()) || name.contains(["grch37", "grch38"][*genome as usize])
        };
        only(Self::ALL.iter().copied().filter(is_named))
    }
}

fn only(mut genomes: impl Iterator<Item = Genome>) -> Option<Genome> {
    genomes.next().filter(|_| genomes.next().is_none())
}

/// The number of `7`, `chr7`, `X` (23) or `Y` (24). Mitochondria and unplaced contigs have none.
pub(crate) fn chromosome(name: &str) -> Option<u8> {
    let prefixed = name.split_at_checked(3).filter(|(prefix, _)| prefix.eq_ignore_ascii_case("chr"));
    match prefixed.map_or(name, |(_, bare)| bare) {
        "X" | "x" => Some(23),
        "Y" | "y" => Some(24),
        number => {
            let number: f64 = number.parse().ok()?;
            (number.fract() == 0.0 && (1.0..=24.0).contains(&number)).then_some(number as u8)
        }
    }
}
