//! `compare` on TCGA-LUAD's networks, with outcomes that belong to other patients.

use std::path::PathBuf;

use oncograph::workflow::{NetworkOptions, networks};
use oncograph::{Cohort, Job, Study};
use oncograph_core::Silent;
use oncograph_core::data::{Classes, Outcome, Response, Survival};
use oncograph_core::patient::compare::Comparison;
use oncograph_core::random::Seed;
use oncograph_core::stats::benjamini_hochberg;

#[test]
#[ignore = "needs the shared cohorts"]
fn shuffled_outcomes_seldom_give_a_discovery() {
    let shared = PathBuf::from(std::env::var_os("ONCOGRAPH_SHARED").expect("ONCOGRAPH_SHARED is set"));
    let expression = Some(shared.join("cohorts/tcga-luad/expression_rsem.tsv.gz"));
    let (study, job) = (Study { expression, ..Study::default() }, Job::default());
    let built = networks(&Cohort::load(&study, &job).unwrap(), &NetworkOptions::default(), &job).unwrap();
    let networks = built.networks.unwrap();
    let n = networks.patients().len();
    let labels = (0..n).map(|i| usize::from(i < 15)).collect();
    let small_class = Outcome::Classes(Classes { names: vec!["no".into(), "yes".into()], labels });
    let days = (1..=n).map(|day| day as f64).collect();
    let few_events = Outcome::Survival(Survival::new(days, (0..n).map(|i| i.is_multiple_of(25)).collect()));
    for response in [small_class, few_events].map(Response::new) {
        let mut with_discovery = [0, 0];
        for shuffle in 0..20 {
            let patients = Seed(shuffle).permutation(n);
            let edges = Comparison::new(&networks, &patients, &response).unwrap().edges(&Silent).unwrap();
            let (weights, rewirings) = edges.iter().map(|edge| (edge.weight.p, edge.rewiring.p)).unzip();
            for (count, p) in with_discovery.iter_mut().zip::<[Vec<f64>; 2]>([weights, rewirings]) {
                *count += usize::from(benjamini_hochberg(&p).iter().any(|&q| q <= 0.05));
            }
        }
        // One of 20 is expected, and more than 3 has a chance under 2%.
        assert!(with_discovery.iter().all(|&count| count <= 3), "{with_discovery:?}");
    }
}
