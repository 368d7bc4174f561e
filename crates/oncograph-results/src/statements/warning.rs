use oncograph_core::patient::compare::FEWEST_FOR_REWIRING;
use oncograph_io::words::{count, thousands};

use super::{Few, FlaggedEdges, Ids, Source, statements};
use crate::Kind;

const KEEP: &str = "⟨keep_samples⟩ uses them all the same";

statements! {
    /// What a reader should know before trusting the results.
    Warning for to {
        DatesForGenes { file: Source, dates: Few } => format!(
            "{}: spreadsheet damage: gene symbols have become dates ({} in all: {}); they are kept as written and match no gene, so restore them from the original file",
            to.source(file), dates.all, dates.first()),
        ReferenceLacksGenes { reference: Source, shared: usize, genes: usize, file: Source } =>
            format!("{}: has {shared} of the {genes} genes of {}", to.source(reference), to.source(file)),
        NoSegments { file: Source } => format!("{} has no segments, so ⟨genome⟩ and ⟨gtf⟩ change nothing", to.source(file)),
        OtherSampleTypes { others: usize, patients: usize, types: Vec<String> } => format!(
            "{others} of {} have only a metastasis or a recurrence, which is analysed for them, as with ⟨sample_types⟩ {}; give that flag to choose otherwise",
            count(*patients, "patient"), types.join(",")),
        FailedSamples { layer: String, samples: Ids } =>
            format!("{layer}: left out as failed, {}: {}; {KEEP}", samples.count("sample"), to.ids(samples)),
        Duplicates { pairs: Ids } => format!(
            "not counted, for having the same or nearly the same values as another, {}: {}; {KEEP}", pairs.count("sample"), to.ids(pairs)),
        Swaps { layer: String, pairs: Ids } =>
            format!("{} between expression and {layer}: {}; see swaps.tsv", pairs.count("likely swap"), to.ids(pairs)),
        HalfAnOutcome { doubt: String } => format!("no outcome was taken, since {doubt}; give ⟨time⟩ and ⟨event⟩, or ⟨no_outcome⟩"),
        EventContradicted { event: String, column: String, are_dead: bool, patients: Ids } => {
            let (shown, whom) = if *are_dead { ("no event", "dead") } else { ("an event", "alive") };
            format!("`{event}` contradicts `{column}`: it has {shown} for {} shown there as {whom} ({})", patients.count("patient"), to.ids(patients))
        },
        BeyondALifetime { unit: String, column: String, patients: Ids } => format!(
            "in {unit}, `{column}` gives {} over 100 years of follow-up ({}); write NA for a time that is unknown", patients.count("patient"), to.ids(patients)),
        UnitInDoubt { unit: String, column: String } => format!(
            "in {unit}, `{column}` follows nobody for a year; tests do not depend on the unit, but axes of time do, so give it with ⟨time_unit⟩"),
        SmallCohort { size: usize, are_events: bool } => format!(
            "with only {}, only strong effects can be found, and accuracy is very uncertain",
            if *are_events { count(*size, "event") } else { count(*size, "patient") + " in one class" }),
        NoPathways { refusal: String } => format!("pathways cannot be analysed: {}", to.refusal(refusal)),
        InSample => "these activities saw each patient's own outcome, so they seem to predict it even when nothing does",
        Leaks => "the published protocol lets the test patients choose the genes and pathways, so its scores do not hold for new patients; compare each with its score on shuffled outcomes",
        UnsteadyAutoencoder => "the autoencoder's ranking changes greatly with the seed, so do not read the pathways that idrw-da chose as findings",
        Withheld { what: String, samples: usize, reason: String } => format!("{what} are withheld for {} ({reason})", count(*samples, "sample")),
        SmallReference { samples: usize, measured: Option<(f64, FlaggedEdges)> } => format!(
            "the reference has only {}: {}", count(*samples, "sample"), match measured {
                Some((error, rate)) => format!("an edge's correlation has a standard error of {error:.2}, which makes its class uncertain, and in left-out samples {rate}"),
                None => "its correlations say next to nothing, and it cannot be split to measure that".into(),
            }),
        NoEdge { gene: String, background: Option<String> } => match background {
            Some(background) => format!("{gene} was measured, but has no edge in the background `{}`", to.or(background, "…")),
            None => format!("{gene} was measured, but has no edge since it was left out; see features.tsv"),
        },
        ManyRows { rows: usize, gigabytes: usize, is_most: bool } => format!(
            "this will print {}{} (about {} GB); ⟨sample⟩, ⟨gene⟩ and ⟨max_q⟩ narrow it", if *is_most { "up to " } else { "" }, count(*rows, "row"), thousands(*gigabytes)),
        RewiringUntested { is_survival: bool } => format!("rewiring was not tested: it needs {FEWEST_FOR_REWIRING} {}", match is_survival {
            true => "events, and one more for each covariate",
            false => "patients in each class; merge small classes, or set one against the rest with ⟨positive⟩",
        }),
        UnstableSubtypes { clusters: usize } => format!("the {clusters} subtypes of ⟨clusters⟩ are no stable structure"),
        AbsentGenes { noun: String, genes: Few } => format!("the network lacks {}, listed in absent_genes: {genes}", count(genes.all, noun)),
        MirnasSaturated { share: f64 } => format!(
            "{:.0}% of the miRNAs are seeds through their targets, which raises the score of any gene with many miRNAs (p and rank allow for that); give fewer seeds, or leave out ⟨mirna⟩", 100.0 * share),
        NoGeneList { patients: Ids } => format!(
            "there is no gene list for {}, with no changed edge or with seeds that reach no gene: {}", patients.count("patient"), to.ids(patients)),
        EarlierResultsRemoved { analysis: Kind } => format!("the earlier results of {analysis} are not of this run, and were removed"),
        NoPhenotypes { refusal: String } => format!("clinical.tsv lacks age, sex and stage: {}", to.refusal(refusal)),
        LayerTooSmall { problem: String } => problem,
        LayerLeftOut { file: String, layer: String, samples: usize } => format!(
            "study.toml leaves out {file}, whose {} would shrink every analysis of all layers; to use it, add ⟨{layer}⟩ with that file", count(*samples, "sample")),
        NoDiagrams { pathways: Few } => format!("KEGG has no KGML file for {pathways}"),
    }
}
