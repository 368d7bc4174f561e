//! Networks and propagation find nothing where there is nothing, and still find what was planted.

use std::ops::Range;

use oncograph::analyses::Networks;
use oncograph::{Analysis, Cohort, Job, Silent, Study};
use oncograph_core::data::{Outcome, Response, Survival};
use oncograph_core::patient::compare::Comparison;
use oncograph_core::random::Seed;
use oncograph_core::stats::{benjamini_hochberg, mean};

use crate::folder::Folder;

const GENES: usize = 600;
const MODULE: usize = 20;
const SAMPLES: usize = 110;
const NETWORKS: &str = "networks --expression patients.tsv --background pairs.tsv --pathways sets.gmt";

/// Normal tissue whose genes correlate in modules, each of which is a pathway and a ring of pairs.
struct Tissue {
    folder: Folder,
    values: Vec<Vec<f64>>,
}

impl Tissue {
    fn new(seed: Seed) -> Self {
        let levels = seed.normals(GENES);
        let row = |gene: usize| {
            let [shared, noise] = [("module", gene / MODULE), ("gene", gene)]
                .map(|(purpose, number)| seed.branch(purpose, number).normals(SAMPLES));
            shared.iter().zip(noise).map(|(a, b)| 9.0 + 1.5 * levels[gene] + 0.4 * a + 0.3 * b).collect()
        };
        let tissue = Self { folder: Folder::new(), values: (0..GENES).map(row).collect() };
        let pair = |gene: usize| format!("G{gene}\tG{}\n", gene / MODULE * MODULE + (gene + 1) % MODULE);
        tissue
            .folder
            .write("pairs.tsv", format!("source\ttarget\n{}", (0..GENES).map(pair).collect::<String>()));
        let members =
            |set: usize| (0..MODULE).map(|k| format!("\tG{}", set * MODULE + k)).collect::<String>();
        let sets = (0..GENES / MODULE).map(|set| format!("P{set}\tSet {set}{}\n", members(set)));
        tissue.folder.write("sets.gmt", sets.collect::<String>());
        tissue.save("reference.tsv", 0..70, |_, _, x| x);
        tissue.save("patients.tsv", 70..SAMPLES, |_, _, x| x);
        tissue
    }

    /// `change` takes the gene, the sample and the value.
    fn save(&self, name: &str, samples: Range<usize>, change: impl Fn(usize, usize, f64) -> f64) {
        let mut text = format!("gene{}\n", samples.clone().map(|k| format!("\tS{k:03}")).collect::<String>());
        for (gene, row) in self.values.iter().enumerate() {
            let cells = samples.clone().map(|k| format!("\t{:.4}", change(gene, k, row[k])));
            text += &format!("G{gene}{}\n", cells.collect::<String>());
        }
        self.folder.write(name, text);
    }

    /// Whether `enrichment.tsv` has a finding, and whether the hypergeometric test alone would.
    fn enriched(&self) -> [usize; 2] {
        let column = |name| self.folder.numbers("out/enrichment.tsv", name);
        [column("q"), benjamini_hochberg(&column("p_random_sets"))].map(|q| usize::from(has_finding(&q)))
    }

    fn assert_only_first_pathway_is_enriched(&self) {
        let q = self.folder.numbers("out/enrichment.tsv", "q");
        assert_eq!(self.folder.column("out/enrichment.tsv", "pathway")[0], "P0");
        assert!(q[0] < 0.01 && q[1] > 0.05, "{q:?}");
    }
}

fn has_finding(q: &[f64]) -> bool {
    q.iter().any(|&q| q <= 0.05)
}

/// Of 20 runs, one is expected to find something, and more than 4 have a chance of 0.3%.
fn assert_holds_where_the_hypergeometric_test_fails(run: impl Fn(Seed) -> [usize; 2]) {
    let found = (0..20).map(|number| run(Seed(number))).fold([0, 0], |a, b| [a[0] + b[0], a[1] + b[1]]);
    assert!(found[0] <= 4 && found[1] >= 10, "{found:?}");
}

#[test]
fn random_seeds_enrich_no_pathway_and_those_of_one_pathway_enrich_it() {
    let tissue = Tissue::new(Seed(1));
    let propagate = |seeds: &[usize]| {
        tissue.folder.write("seeds.txt", seeds.iter().map(|gene| format!("G{gene}\n")).collect::<String>());
        let data = "--expression reference.tsv --ppi pairs.tsv --pathways sets.gmt";
        tissue.folder.run(&format!("propagate {data} --seeds seeds.txt -o out"));
        tissue.enriched()
    };
    assert_holds_where_the_hypergeometric_test_fails(|seed| propagate(&seed.permutation(GENES)[..8]));
    propagate(&[0, 3, 6, 9, 12, 15, 100, 300]);
    tissue.assert_only_first_pathway_is_enriched();
}

#[test]
fn normal_tissue_enriches_no_pathway_and_a_changed_one_is_found() {
    let command = format!("{NETWORKS} --reference reference.tsv -o out");
    assert_holds_where_the_hypergeometric_test_fails(|seed| {
        let tissue = Tissue::new(seed);
        tissue.folder.run(&command);
        tissue.enriched()
    });
    let tissue = Tissue::new(Seed(1));
    tissue.save("patients.tsv", 70..SAMPLES, |gene, _, x| x + 2.0 * f64::from(gene < MODULE));
    tissue.folder.run(&command);
    tissue.assert_only_first_pathway_is_enriched();
}

#[test]
fn another_batch_is_refused_however_the_reference_is_named() {
    let (tissue, offsets) = (Tissue::new(Seed(1)), Seed(2).normals(GENES));
    let folder = &tissue.folder;
    folder.run(&format!("{NETWORKS} --reference reference.tsv -o stored"));
    let side = |k: usize| format!("S{k:03}\t{}\n", if k < 70 { "a" } else { "b" });
    folder.write("sides.tsv", format!("sample\tside\n{}", (0..SAMPLES).map(side).collect::<String>()));
    // A gene's standard deviation is 0.5.
    for size in [0.3, 0.75, 1.0] {
        let batch = |gene: usize, sample: usize, x: f64| x + size * offsets[gene] * f64::from(sample >= 70);
        tissue.save("patients.tsv", 70..SAMPLES, batch);
        tissue.save("both.tsv", 0..SAMPLES, batch);
        for command in [
            &format!("{NETWORKS} --reference reference.tsv"),
            "networks --expression patients.tsv --reference stored",
            "networks --expression both.tsv --clinical sides.tsv --reference-where side=a --background pairs.tsv",
            "propagate --expression patients.tsv --reference reference.tsv --background pairs.tsv --ppi pairs.tsv",
            "classify --expression patients.tsv --reference reference.tsv --models expression",
        ] {
            folder.assert_refused(&format!("{command} -o out"), &["another batch", "--same-batch"]);
            folder.run(&format!("{command} --same-batch -o out"));
            std::fs::remove_dir_all(folder.path("out")).unwrap();
        }
    }
}

#[test]
fn an_offset_that_is_too_small_to_refuse_flags_next_to_no_edge() {
    let (tissue, offsets) = (Tissue::new(Seed(1)), Seed(2).normals(GENES));
    tissue.save("patients.tsv", 70..SAMPLES, |gene, _, x| x + 0.15 * offsets[gene]);
    tissue.folder.run(&format!("{NETWORKS} --reference reference.tsv -o out"));
    assert!(tissue.folder.printed("edges out --max-q 0.05").lines().count() < GENES * (SAMPLES - 70) / 1000);
}

#[test]
fn tumours_that_differ_in_purity_are_no_batch() {
    let (tissue, effects, purities) =
        (Tissue::new(Seed(1)), Seed(2).normals(GENES), Seed(3).normals(SAMPLES));
    tissue.save("patients.tsv", 70..SAMPLES, |gene, k, x| {
        x + 0.75 * effects[gene] * (1.0 + 0.25 * purities[k])
    });
    tissue.folder.run(&format!("{NETWORKS} --reference reference.tsv -o out"));
    assert!(tissue.folder.printed("edges out --max-q 0.05").lines().count() > 1000);
}

#[test]
fn counts_that_lack_genes_get_the_levels_that_all_genes_would_give() {
    let tissue = Tissue::new(Seed(1));
    let (folder, counts) = (&tissue.folder, |_, _, x: f64| x.exp2().round());
    tissue.save("reference.tsv", 0..70, counts);
    tissue.save("old.tsv", 70..100, counts);
    tissue.save("all.tsv", 100..SAMPLES, counts);
    folder.run("networks --counts old.tsv --reference reference.tsv --background pairs.tsv -o stored");
    let keep = |name: &str, levels: Range<f64>| {
        let is_kept = |row: &Vec<String>| {
            row[0][1..].parse().map_or(true, |gene: usize| levels.contains(&mean(&tissue.values[gene])))
        };
        folder.edit("all.tsv", name, |rows| rows.retain(is_kept));
    };
    keep("high.tsv", 8.5..20.0);
    keep("low.tsv", 0.0..9.7);
    let z_scores = |name: &str| {
        folder.run(&format!("networks --counts {name}.tsv --reference stored -o {name}"));
        folder.write("edges.tsv", folder.printed(&format!("edges {name}")));
        folder.numbers("edges.tsv", "z_score_a")
    };
    let errors = z_scores("high").into_iter().zip(z_scores("all")).map(|(some, all)| (some - all).abs());
    let errors: Vec<f64> = errors.filter(|error| !error.is_nan()).collect();
    assert!(errors.len() > 3000 && mean(&errors) < 0.05, "{}", mean(&errors));
    folder.assert_refused(
        "networks --counts low.tsv --reference stored",
        &["upper quartiles", "--reference FILE"],
    );
}

#[test]
fn rewiring_is_found_within_pairs() {
    let (tissue, donors) = (Tissue::new(Seed(1)), Seed(2).normals(SAMPLES * GENES));
    // After treatment, every other gene of the first module runs against the rest.
    tissue.save("patients.tsv", 0..SAMPLES, |gene, k, x| {
        let is_turned = gene < MODULE && gene % 2 == 0 && k % 2 == 1;
        0.2 * donors[gene * SAMPLES + k / 2]
            + if is_turned { 2.0 * mean(&tissue.values[gene]) - x } else { x }
    });
    let row = |k: usize| format!("S{k:03}\tD{}\t{}\n", k / 2, ["before", "treated"][k % 2]);
    let folder = &tissue.folder;
    folder
        .write("clinical.tsv", format!("sample\tdonor\tarm\n{}", (0..SAMPLES).map(row).collect::<String>()));
    folder.run(&format!("{NETWORKS} --method lioness -o n"));
    let messages = folder.run("compare n --clinical clinical.tsv --class arm --covariates donor -o out");
    assert!(!messages.contains("--covariates"), "{messages}");
    let edges = folder
        .column("out/edges.tsv", "gene_a")
        .into_iter()
        .zip(folder.numbers("out/edges.tsv", "rewiring_q"));
    let (planted, others): (Vec<_>, Vec<_>) =
        edges.filter(|edge| edge.1 <= 0.05).partition(|edge| edge.0[1..].parse::<usize>().unwrap() < MODULE);
    assert!(planted.len() >= MODULE - 2 && others.len() <= 3, "{planted:?} {others:?}");
}

#[test]
fn random_survival_seldom_rewires_an_edge_of_the_example() {
    let (study, job) = (
        Study { expression: Some(oncograph::example().expression.into()), ..Study::default() },
        Job::default(),
    );
    let results = Networks::default().run(&Cohort::load(study, &job).unwrap(), &job).unwrap();
    let (built, _) = oncograph_io::store::networks::read(results.networks().unwrap()).unwrap();
    let outcome = Survival::new((1..=200).map(f64::from).collect(), (0..200).map(|k| k % 5 < 3).collect());
    let response = Response::new(Outcome::Survival(outcome));
    let finds = |&run: &u64| {
        let patients = Seed(run).permutation(200);
        let edges = Comparison::new(&built, &patients, &response).unwrap().edges(&Silent).unwrap();
        has_finding(&benjamini_hochberg(&edges.iter().map(|edge| edge.rewiring.p).collect::<Vec<_>>()))
    };
    let found = (0..200).filter(finds).count();
    assert!(found <= 10, "{found} of 200");
}
