use std::fmt;

use oncograph_core::patient::subtypes::{LEAST_STABILITY, MAX_P};
use oncograph_core::patient::{Calibration, Class, Method};
use oncograph_core::prep::sample_swaps::FEWEST_SAMPLES;
use oncograph_core::risk::LEAST_WEIGHT;
use oncograph_io::words::{count, list, probability, stated, thousands};
use serde::{Deserialize, Serialize};

use super::{Evidence, Few, Ids, Interval, Learner, Patients, Skip, Source, statements};
use crate::Kind;
use crate::tables::{DEFAULT_MODEL, Test};

statements! {
    /// A sentence of the summary of an analysis.
    Finding for to {
        #[Who] Cohort { patients: Patients } => patients.to_string(),
        #[Who] NoOutcome { samples: usize } => format!("{}, with no outcome.", count(*samples, "patient sample")),
        #[Who] FollowUp { median: f64, longest: f64 } => format!(
            "Median follow-up, by reverse Kaplan–Meier: {}; longest: {longest:.0} days.",
            if median.is_nan() { "not reached".into() } else { format!("{median:.0} days") }),
        ReferenceSize { samples: usize } => format!("The networks use {}.", count(*samples, "reference sample")),
        WithoutData { ids: Ids } => format!("No layer has data for {} ({}).", ids.count("clinical id"), to.ids(ids)),
        LayerOverlap { samples: Vec<(String, usize)> } =>
            format!("Patients' samples: {}.", list(samples.iter().map(|(layers, n)| format!("{} in {layers}", thousands(*n))), 4)),
        Testable { layer: String, usable: usize, all: usize } => format!("{layer}: {} of {} can be tested.", thousands(*usable), count(*all, "feature")),
        Scorable { scored: usize, all: usize, source: Source, coverage: f64 } => format!(
            "{} of {} in {} can be scored; the median one has {:.0}% of its genes measured.", thousands(*scored), count(*all, "pathway"), to.source(source), 100.0 * coverage),
        SwapsUnjudged { layer: String } => format!(
            "Swaps with {layer} cannot be judged: that needs {FEWEST_SAMPLES} patients with both layers, and genes whose expression follows it."),
        SwapsJudged { layer: String, recognised: usize, patients: usize, swaps: usize } => format!(
            "Expression matches their own {layer} best in {} of {}; {}.", thousands(*recognised), count(*patients, "patient"), count(*swaps, "likely swap")),
        #[Aside] Cost { seconds: usize, megabytes: usize } => format!(
            "Expect `run` to take roughly {} s of processor time, which its threads share, and {} MB on two threads.", thousands(*seconds), thousands(*megabytes)),

        #[Who] LayerCohort { layer: String, patients: Patients } => format!("{layer}: {patients}"),
        #[Detail] FeaturesTested { found: Few, tested: usize, test: Test } => format!(
            "{} of {} pass a false discovery rate of 5% (test: {test}).{}", thousands(found.all), count(*tested, "tested feature"),
            when(found.all > 0, format!(" The strongest: {}.", found.first()))),

        #[Who] PathwaysScored { pathways: usize, patients: usize } =>
            format!("{} were scored in {}. There is no outcome, so none was tested.", count(*pathways, "pathway"), count(*patients, "patient")),
        PathwaysTested { found: usize, tested: usize, covariates: Vec<String> } => {
            let (all, beyond) = (count(*tested, "pathway"), when(!covariates.is_empty(), format!(" beyond {}", covariates.join(" and "))));
            match found {
                0 => format!("None of {all} is associated with the outcome{beyond} at a false discovery rate of 5%. The nearest, which may be chance:"),
                _ => format!("{} of {all} are associated with the outcome{beyond} at a false discovery rate of 5%. The strongest:", thousands(*found)),
            }
        },
        #[Detail] Pathway { title: String, q: Evidence, active: usize, measured: usize, has_layers: bool, raised: Option<usize>, class: Option<String> } => format!(
            "{title}: {q}; {active} of {measured} {}{}", if *has_layers { "measurements" } else { "genes" }, match (raised, class) {
                (Some(raised), Some(class)) => format!(", {raised} of them higher in `{class}`"),
                (Some(raised), None) => format!(", {raised} of them higher with an earlier event"),
                (None, _) => String::new(),
            }),
        HeaviestGenes { genes: Few } => format!("Genes that weigh most, by their own test and those of the genes that they regulate: {}.", genes.first()),
        NoEnrichment { source: Source, fewest: usize } => format!(
            "Enrichment was left out: no set of {} has {fewest} of the ranked genes; ⟨pathways⟩ can give sets with their ids.", to.source(source)),
        Enrichment { top: usize, genes: usize, pathways: Vec<(String, Evidence)> } => format!(
            "Pathways enriched in the top {} of {} (q ≤ 0.05): {}.", thousands(*top), count(*genes, "gene"),
            if pathways.is_empty() { "none".into() } else { list(pathways.iter().map(|(name, q)| format!("{name} ({q})")), 3) }),

        Evaluated { is_survival: bool, leaks: bool, scored: usize, folds: usize } => format!(
            "{} {} (0.5 is chance, 1 is perfect), over {}, with its 95% interval:", discrimination(*is_survival),
            if *leaks { "under the PUBLISHED, LEAKING protocol" } else { "in patients that the model has not seen" },
            if scored == folds { count(*folds, "fold") } else { format!("the {scored} of {} that have patients to compare", count(*folds, "fold")) }),
        #[Detail] ModelScore { model: String, width: usize, score: Interval, folds: usize, from: Learner, covariates: Vec<String>, shuffled: Option<f64>, p: Option<f64> } => {
            let score = match folds {
                0 => "no fold has patients to compare".into(),
                1 => format!("{:.3} (no interval: only one fold has patients to compare)", score.mean),
                _ => format!("{score:.3}"),
            };
            let from = match from {
                Learner::Everything => format!("every layer{}", when(!covariates.is_empty(), format!(" with {}", covariates.join(" and ")))),
                Learner::Covariates => covariates.join(" and "),
                Learner::Genes => "single genes".into(),
                Learner::Pathways => "pathways".into(),
                Learner::RandomGraph => "pathways on a random graph".into(),
            };
            let shuffled = shuffled.map(|chance| format!("; {chance:.3} on shuffled outcomes")).unwrap_or_default();
            format!("{model:width$}  {score}  from {from}{shuffled}{}", p.map(|p| format!(", p = {}", probability(p))).unwrap_or_default(), width = (*width).min(200))
        },
        TooFewFolds => "Too few folds could be scored to say whether the omics add anything.",
        Verdict { model: String, is_survival: bool, covariates: Option<Vec<String>>, gain: Interval } => {
            let verdict = match (covariates.as_ref().map(|names| names.join(" and ")), model == DEFAULT_MODEL, gain.low > 0.0) {
                (Some(covariates), true, true) => format!("The omics add to {covariates}"),
                (Some(covariates), true, false) => format!("There is no clear evidence that the omics add anything to {covariates}"),
                (Some(covariates), false, true) => format!("The omics alone predict better than {covariates}"),
                (Some(covariates), false, false) if gain.high < 0.0 => format!("The omics alone predict worse than {covariates}"),
                (Some(covariates), false, false) => format!("The omics alone do not clearly predict better than {covariates}"),
                (None, _, true) => "The omics predict better than chance, though no ⟨covariates⟩ were given to compare with".into(),
                (None, _, false) => "There is no clear evidence that the omics predict better than chance".into(),
            };
            format!("{verdict}: `{model}` changes the {} by {gain:+.3}.", discrimination(*is_survival))
        },
        ResearchOnly => "These predictions are for research, not for clinical decisions.",
        Autoencoders { seeds: f64, shared: f64, top: usize, sizes: f64, variance: f64 } => format!(
            "The autoencoder's rankings from two seeds correlate at {seeds:.2} (Spearman) and share {shared:.1} of their top {top}; from two sizes, at {sizes:.2}; with a pathway's variance, at {variance:.2}."),
        Diseases { model: String, pairs: usize } => format!("The hubs and methylated genes of {model}'s top pathways are in {} with a disease.", count(*pairs, "pair")),
        Mixture { blocks: Vec<(String, String, f64)>, has_covariates: bool } => format!(
            "The model mixes {}; the rest is {}.", list(blocks.iter().map(|(layer, block, weight)| format!("{layer} {block} {:.0}%", 100.0 * weight)), 30),
            if *has_covariates { "the clinical model" } else { "the average patient" }),
        HowToPredict => "Score new patients with `oncograph predict` and model.ogm. `evaluate` says how well it predicts.",
        #[Who] Predicted { samples: usize, model: String, outcome: String, training: usize } =>
            format!("{} scored by the model `{model}`, which was trained on `{outcome}` in {}.", count(*samples, "sample"), count(*training, "sample")),
        #[Who] ActivitiesPredicted { pathways: usize, samples: usize } => format!("{} were scored in {}.", count(*pathways, "pathway"), count(*samples, "sample")),
        ActivitiesUnknown { pathways: usize } =>
            format!("The other {} are NA: the genes that were measured carry under {}% of their weight.", thousands(*pathways), 100.0 * LEAST_WEIGHT),
        NoValidation { refusal: String } => format!("There is no validation: {}.", to.refusal(refusal)),
        ValidationCohort { outcome: String, patients: Patients } => format!("Set against `{outcome}` in {patients}"),
        Validated { is_survival: bool, score: Interval, is_training: bool } => format!(
            "{} {:.3} (95% interval {:.3} to {:.3}), {}.", discrimination(*is_survival), score.mean, score.low, score.high, match is_training {
                true => "which is too high and no validation: the model was trained on these samples",
                false => "which holds only if the model was trained on other patients",
            }),

        #[Who] Classified { tumours: usize, normals: usize, repeats: usize, folds: usize } => format!(
            "{} against {}, in {} of {folds} folds by patient (95% intervals):", count(*tumours, "tumour"), count(*normals, "normal sample"), count(*repeats, "repeat")),
        ClassifierScore { model: String, mcc: Interval, auc: Interval } => format!("{model}: MCC {mcc:.3}, AUC {auc:.3}."),
        ClassifierSkipped { model: String, refusal: String } => format!("{model} was skipped: {}.", to.refusal(refusal)),

        #[Who] Correlated { features: usize, layer: String, samples: usize, pairs: usize, min_r: Option<f64>, least: f64 } => format!(
            "{} of {layer} in {}: {} with |r| {}.", count(*features, "feature"), count(*samples, "sample"), count(*pairs, "pair"),
            min_r.map_or(format!("of at least {least:.3}"), |min_r| format!("above {min_r}"))),
        #[Lead] StrongestPairs { pairs: Vec<([String; 2], f64)> } => format!("Strongest: {}.", list(pairs.iter().map(|([a, b], r)| format!("{a}–{b} ({r:.3})")), 3)),
        MostPartners { genes: Vec<(String, usize)> } => format!("Most partners: {}.", list(genes.iter().map(|(gene, n)| format!("{gene} ({n})")), 5)),
        NoGraphMl { table: String, most: usize } => format!("{table} has over {} edges, so its GraphML is written only with ⟨graphml⟩.", thousands(*most)),
        #[Who] #[Lead] NetworksBuilt { patients: usize, reference: Option<usize>, edges: usize, genes: usize, method: Method, background: Source, listed: Option<usize> } => format!(
            "{} against {}, on {} among {} (method: {}; background: {}).{}", count(*patients, "patient"), match reference {
                Some(size) if method.needs_normals() => count(*size, "normal sample"),
                Some(size) => format!("a stored cohort of {}", thousands(*size)),
                None => "each other".into(),
            },
            count(*edges, "edge"), count(*genes, "gene"), method.title(), to.source(background),
            listed.map(|listed| format!(" The tables of edges hold the strongest {}.", thousands(listed))).unwrap_or_default()),
        #[Lead] LeadingGenes { method: Method, genes: Vec<(String, f64)> } => format!("{}: {}.", match method {
            Method::Delta => "Genes whose correlations grow most when a patient joins the normals (mean change in |r|)",
            _ => "Genes whose edges have the greatest mean weight",
        }, list(genes.iter().map(|(gene, weight)| format!("{gene} ({weight:+.3})")), 5)),
        ConsistentEdges { all: usize, first: Vec<([String; 2], Class, f64)> } => match all {
            0 => "No edge changes in the same way in over 90% of patients.".into(),
            _ => format!("Over 90% of patients change {} in the same way, led by {}.", count(*all, "edge"),
                list(first.iter().map(|([a, b], class, share)| format!("{a}–{b} ({class} in {:.1}%)", 100.0 * share)), 3)),
        },
        EdgeTestChecked { rate: Option<FlaggedEdges> } => match rate {
            Some(rate) => format!("In reference samples that took no part in the calibration, {rate}."),
            None => format!("The p-values could not be checked: that takes {} reference samples.", Calibration::MIN_SAMPLES),
        },
        LionessInstead => "There are fewer than 3 normal samples, so LIONESS compares each patient with the others.",

        #[Lead] StrongestTested { all: usize, tested: usize } =>
            format!("Of {}, the {} strongest are tested, and genes and pathways by those.", count(*all, "pair"), thousands(*tested)),
        #[Lead] Compared => "At a false discovery rate of 5% (a shift in a gene's level changes weights, but is not rewiring):",
        #[Lead] #[Detail] Differences { noun: String, tested: usize, in_weight: Few, rewired: Option<Few> } => {
            let led = |found: &Few| if found.all == 0 { "none".into() } else { format!("{} (led by {})", thousands(found.all), found.first()) };
            format!("Of {}, different in weight: {}; rewired: {}.", count(*tested, noun), led(in_weight), rewired.as_ref().map_or("not tested".into(), led))
        },
        #[Lead] #[Detail] NoPathwayEdges { fewest: usize } => format!("No pathway has {fewest} edges between its genes, so none is tested."),

        #[Who] Clustered { patients: usize, edges: usize, most: usize } =>
            format!("{}, clustered on {} into up to {most} groups.", count(*patients, "patient"), count(*edges, "edge")),
        #[Lead] Subtypes { clusters: usize, stability: f64, by_chance: f64, p: f64, is_stable: bool, is_forced: bool } => {
            let evidence = format!("stability {stability:.2}, against {by_chance:.2} in cohorts without clusters; p = {}", probability(*p));
            match (is_stable, is_forced) {
                (true, _) => format!("{clusters} stable subtypes ({evidence})."),
                (false, true) => format!("{clusters} subtypes, as asked, with no stable structure ({evidence})."),
                (false, false) => format!(
                    "There is no stable structure, so everyone is in subtype 1. The closest is {clusters} groups ({evidence}); stable ones need a stability of {LEAST_STABILITY} and p ≤ {MAX_P}. ⟨clusters⟩ splits anyway."),
            }
        },
        #[Detail] Subtype { subtype: usize, patients: usize, genes: Few } => format!("{subtype}: {}, marked by the edges of {}.", count(*patients, "patient"), genes.first()),
        OutcomeCohort { patients: Patients } => format!("Outcome: {patients}"),
        #[Detail] ClassAgreement { index: f64 } => format!("The subtypes agree with the classes at an adjusted Rand index of {index:.2} (0 is chance, 1 the same)."),
        #[Detail] SubtypeSurvival { p: f64 } => match p.is_nan() {
            true => "There is no log-rank test: no two subtypes were at risk at the same event.".into(),
            false => format!("Log-rank test of the subtypes, without covariates: {}.", stated("p", *p)),
        },

        #[Who] LayerNetwork { edges: usize, layers: Vec<(String, usize, usize)>, sources: Vec<Source> } => format!(
            "The network has {} on {}, with {}.", count(*edges, "edge"),
            list(layers.iter().map(|(layer, nodes, patients)| format!("{layer} ({}, {})", count(*nodes, "node"), count(*patients, "patient"))), usize::MAX),
            sources.iter().map(|source| to.source(source)).collect::<Vec<_>>().join(" and ")),
        #[Lead] Propagated { others: usize, seeds: usize, found: Few } => format!(
            "Of the other {}, {} lie closer to the {} than to random genes of the same degrees (q < 0.05){}.",
            count(*others, "gene"), thousands(found.all), count(*seeds, "seed"), when(found.all > 0, format!(": {found}"))),
        SeedsRecovered { auc: f64, degree: f64, matched: f64 } => format!(
            "Left-out seeds are found again with AUC {auc:.3}; degree alone gives {degree:.3}, and among genes of the same degree it is {matched:.3}. An AUC well above 0.5 means that the seeds lie together, not that they matter in cancer."),
        KnownRecovered { known: usize, score: f64, rank: f64, interactions: f64, matched: f64 } => format!(
            "The score finds the {} with AUC {score:.3} and the rank with {rank:.3}; the number of protein interactions alone gives {interactions:.3}. Among genes with as many interactions, the score has {matched:.3}.",
            count(*known, "known gene")),
        PatientLists { patients: usize, seeds: usize, leaders: usize, commonest: String, lists: usize } => format!(
            "The lists of {}, each from up to {} of their own, begin with {}; {commonest} leads the most ({}).",
            count(*patients, "patient"), count(*seeds, "seed"), count(*leaders, "different gene"), thousands(*lists)),

        Skipped { analysis: Kind, why: Skip } => format!("{analysis} was skipped: {}.", why.reason(to)),
        Kept { analysis: Kind } => format!("The earlier results of {analysis} still hold, and are kept."),
        #[Who] Example => "This was lung adenocarcinoma from the TCGA Research Network (https://www.cancer.gov/tcga), cut down to 6,000 genes.",
        #[Aside] HowToRun => "To analyse your own cohort, copy study.toml from the results, name your files in it, and use `oncograph run`.",
        Shard { number: usize, of: usize, analysis: Kind } => format!("This is shard {number} of {of} of `{analysis}`; when all are done, join them with `oncograph merge`."),
        Fetched { files: usize, bytes: u64, cached: usize } => format!("{}, {:.1} MB; {cached} from the cache.", count(*files, "file"), *bytes as f64 / 1e6),
        #[Aside] Advice { text: String } => text,
    }
}

/// The share of edges with p ≤ 0.01 in left-out reference samples, as its mean and range over some splits.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FlaggedEdges(pub Interval, pub usize);

impl fmt::Display for FlaggedEdges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [share, least, most] = [self.0.mean, self.0.low, self.0.high].map(|share| 100.0 * share);
        write!(f, "p ≤ 0.01 flags {share:.2}% of edges ({least:.2}–{most:.2}% over {} splits)", self.1)
    }
}

fn when(holds: bool, text: String) -> String {
    if holds { text } else { String::new() }
}

fn discrimination(is_survival: bool) -> &'static str {
    if is_survival { "C-index" } else { "AUC" }
}
