//! `fetch` of TCGA cohorts, from a hub on loopback that has Xena's files, layouts and numbers of samples.

use std::ops::Range;

use oncograph_core::random::Seed;
use oncograph_io::read;

use crate::fetch::{Site, gzip};
use crate::server::{Reply, Server};
use crate::small_study::small_study;

/// Each cohort's patients, the percentages of them who died and who progressed, and the samples of each of `FILES`.
const HUB: &str = "\
ACC     92  35  52   79    0    0   80    0   90   79    0   92    0
BLCA   412  44  43  426    0    0  434    0  408  429    2  411    0
BRCA  1097  14  13 1218    0    0  888  345 1080  832  333  791    0
CESC   307  23  23  308    0    0  312    0  295  311    0  289    0
CHOL    36  50  56   45    0    0   45    0   36   45    0   36    0
COAD   458  24  29  329  193    0  337  203  451  261  170  290    0
DLBC    48  19  26   48    0    0   48    0   48   47    0   37    0
ESCA   185  42  47  196    0    0  202    0  184  195    0  184    0
GBM    588  80  79  172    0  539  155  288  577    5    0  314    0
HNSC   528  42  38  566    0    0  580    0  522  529   36  507    0
KICH    66  15  18   91    0    0   66    0   66   89    0   66    0
KIRC   536  33  30  606    0    0  480  418  528  311  259  368    0
KIRP   291  15  20  323    0    0  321   21  288  321   16  281    0
LAML   200  66   0  173    0    0  194  194  191    0  188    0  197
LGG    515  24  37  530    0    0  530    0  513  524    0  511    0
LIHC   377  35  49  423    0    0  429    0  370  420    0  363    0
LUAD   519  36  41  576    0    0  492  151  516  495   60  513    0
LUSC   504  43  29  553    0  133  415  160  501  380  131  480    0
MESO    87  85  70   87    0    0   87    0   87   87    0   81    0
OV     584  62  72  308    0  593   10  616  579  485    0   65    0
PAAD   185  52  58  183    0    0  195    0  184  182    0  177    0
PCPG   179   3  12  187    0    0  187    0  162  186    0  179    0
PRAD   498   2  19  550    0    0  549    0  492  544    0  495    0
READ   166  18  22  105   72    0  106   73  165   92   64   90    0
SARC   261  38  53  265    0    0  269    0  257  260    0  236    0
SKCM   470  47  66  474    0    0  476    0  367  452    0  466    0
STAD   443  39  33  450    0    0  398  141  441  428   46  439    0
TGCT   134   3  25  156    0    0  156    0  150  155    0  145    0
THCA   507   3  10  572    0    0  571    0  499  569    0  492    0
THYM   124   7  18  122    0    0  126    0  123  126    0  122    0
UCEC   547  18  25  201  381    0  478  118  539  430  126  447    0
UCS     57  61  65   57    0    0   57    0   56   56    0   57    0
UVM     80  28  37   80    0    0   80    0   80   80    0   80    0";
const FILES: [&str; 10] = [
    "HiSeqV2",
    "GAV2",
    "HT_HG-U133A",
    "HumanMethylation450",
    "HumanMethylation27",
    "Gistic2_CopyNumber_Gistic2_all_data_by_genes",
    "miRNA_HiSeq_gene",
    "miRNA_GA_gene",
    "mc3",
    "mutation_wustl",
];
const GENES: usize = 48;
const ALL_LAYERS: &str = "--layers expression,methylation,cnv,mirna,mutations";
const KNOWLEDGE: &str = "--graph graph.tsv --pathways sets.gmt";

struct Cohort {
    code: &'static str,
    patients: usize,
    /// Percentages of deaths and progressions.
    rates: [usize; 2],
    sizes: Vec<usize>,
}

fn cohorts() -> impl Iterator<Item = Cohort> {
    HUB.lines().map(|line| {
        let numbers: Vec<usize> = line.split_whitespace().skip(1).map(|cell| cell.parse().unwrap()).collect();
        let code = line.split(' ').next().unwrap();
        Cohort { code, patients: numbers[0], rates: [numbers[1], numbers[2]], sizes: numbers[3..].to_vec() }
    })
}

fn site_of(code: &str) -> Site {
    cohorts().find(|cohort| cohort.code == code).unwrap().site()
}

impl Cohort {
    /// Those after the tumours are normals. Melanoma has 103 primary tumours, and then metastases.
    fn sample(&self, number: usize) -> String {
        let kind = match self.code {
            _ if number >= self.patients => "11",
            "LAML" => "03",
            "SKCM" if number >= 103 => "06",
            _ => "01",
        };
        format!("TCGA-ZZ-{:04}-{kind}", number % self.patients)
    }

    /// The older sequencer has the last patients, and a few more than the newer one leaves it.
    fn samples_of(&self, file: usize) -> Range<usize> {
        let is_at_end = [1, 7].contains(&file) || (self.code == "SKCM" && file == 5);
        let start = if is_at_end { self.patients - self.sizes[file] } else { 0 };
        start..start + self.sizes[file]
    }

    fn matrix(&self, file: usize, risks: &[f64]) -> String {
        let samples = self.samples_of(file);
        let noise = Seed(file as u64 + 10).normals(GENES * samples.end);
        let first = if file == 5 { "Gene Symbol" } else { "sample" };
        let mut text =
            samples.clone().fold(first.to_owned(), |text, number| text + "\t" + &self.sample(number));
        for gene in 0..GENES {
            text += &match file {
                3 | 4 => format!("\ncg{gene:08}"),
                6 | 7 => format!("\nMIMAT{:07}", 62 + gene),
                _ => format!("\nnode{gene}"),
            };
            for number in samples.clone() {
                let signal = if gene < 6 && number < self.patients { risks[number] } else { 0.0 };
                let z = signal + 0.7 * noise[number * GENES + gene];
                let value = match file {
                    3 | 4 => 1.0 / (1.0 + z.exp()),
                    5 => 0.3 * z,
                    // The older sequencer reads some genes much higher.
                    1 | 7 => 8.0 + z + (gene % 3) as f64,
                    _ => 8.0 + z,
                };
                text += &format!("\t{value:.4}");
            }
        }
        text + "\n"
    }

    fn mutations(&self, file: usize) -> String {
        let header = "sample\tchr\tstart\tend\treference\talt\tgene\teffect\tAmino_Acid_Change\tDNA_VAF\n";
        let draws = Seed(3).normals(GENES * self.sizes[file]);
        let variant = |(at, &draw): (usize, &f64)| {
            let effect = if draw > 1.0 { "Missense_Mutation" } else { "Silent" };
            (draw > 0.7).then(|| {
                format!(
                    "{}\t1\t{at}\t{at}\tC\tT\tnode{}\t{effect}\tp.A1T\t0.3\n",
                    self.sample(at / GENES),
                    at % GENES
                )
            })
        };
        header.to_owned() + &draws.iter().enumerate().filter_map(variant).collect::<String>()
    }

    fn site(&self) -> Site {
        let (site, code) = (Site { folder: small_study(), server: Server::start() }, self.code);
        let serve = |file: &str, body: &[u8]| {
            site.server.on(
                &format!("tcga-xena-hub.s3.us-east-1.amazonaws.com/download/{file}"),
                [Reply::file(body)],
            );
        };
        let risks = Seed(1).normals(self.patients);
        for (file, name) in FILES.iter().enumerate().filter(|&(file, _)| self.sizes[file] > 0) {
            let path = match *name {
                "mc3" => format!("mc3%2F{code}_mc3.txt.gz"),
                _ => format!("TCGA.{code}.sampleMap%2F{name}.gz"),
            };
            serve(&path, &gzip(&if file < 8 { self.matrix(file, &risks) } else { self.mutations(file) }));
        }
        let probes: String = (0..GENES).map(|i| format!("cg{i:08}\tnode{i}\tchr1\t{i}\t{i}\t.\n")).collect();
        let probes = format!("#id\tgene\tchrom\tchromStart\tchromEnd\tstrand\n{probes}");
        for map in ["450_hg19_GPL16304", "27K_hg18_gpl8490"] {
            serve(&format!("probeMap%2FilluminaMethyl{map}_TCGAlegacy"), probes.as_bytes());
        }
        let id = if code == "LUSC" { "xena_sample" } else { "sample" };
        let mut outcomes = format!("{id}\t_PATIENT\tOS\tOS.time\tPFI\tPFI.time\tRedaction\n");
        let mut phenotypes =
            "sampleID\t_PATIENT\tage_at_initial_pathologic_diagnosis\tgender\tpathologic_stage\n".to_owned();
        for (number, risk) in risks.iter().enumerate() {
            let (sample, days) = (self.sample(number), (900.0 * (-risk).exp()).ceil());
            let [died, progressed] = self.rates.map(|rate| u8::from(number * rate % 100 < rate));
            outcomes +=
                &format!("{sample}\t{}\t{died}\t{days}\t{progressed}\t{}\t\n", &sample[..12], days - 1.0);
            phenotypes += &format!("{sample}\t{}\t{}\tMALE\tStage II\n", &sample[..12], 40 + number * 7 % 31);
        }
        serve(&format!("survival%2F{code}_survival.txt"), outcomes.as_bytes());
        serve(&format!("TCGA.{code}.sampleMap%2F{code}_clinicalMatrix"), phenotypes.as_bytes());
        site
    }
}

impl Site {
    /// How many patients the study's analyses of the outcome have.
    fn patients(&self) -> usize {
        self.folder.run(&format!("check out/study.toml {KNOWLEDGE} --out checked"));
        let [roles, used] = ["role", "used"].map(|name| self.folder.column("checked/samples.tsv", name));
        roles.iter().zip(used).filter(|(role, used)| *role == "patient" && used == "true").count()
    }

    fn assert_runs(&self) {
        self.folder.run(&format!("run out/study.toml {KNOWLEDGE} --repeats 1 --skip classify --out results"));
        assert_eq!(self.folder.column("results/pathways/pathways.tsv", "pathway")[0], "P0");
    }
}

#[test]
fn every_cohort_has_its_sequenced_patients_and_every_layer_that_can_be_analysed() {
    assert_eq!(cohorts().count(), 33);
    for cohort in cohorts() {
        let (site, code) = (cohort.site(), cohort.code);
        site.fetch(code, 0);
        assert_eq!(site.patients(), cohort.patients.min(cohort.sizes[0] + cohort.sizes[1]), "{code}");
        assert!(site.folder.column("out/clinical.tsv", "age").iter().all(|age| age != "NA"), "{code}");
        let has_few_deaths = ["PCPG", "PRAD", "TGCT", "THCA", "THYM"].contains(&code);
        assert_eq!(site.folder.read("out/study.toml").contains("PFI.time"), has_few_deaths, "{code}");

        let messages = site.fetch(&format!("tcga-{code} {ALL_LAYERS}"), 0);
        let study = site.folder.read("out/study.toml");
        for layer in ["expression", "methylation", "cnv", "mirna", "mutations"] {
            let is_too_small = [("GBM", "mirna"), ("OV", "mutations")].contains(&(code, layer));
            assert_eq!(study.contains(&format!("\n{layer} = ")), !is_too_small, "{code}: {study}");
            assert!(!is_too_small || messages.contains("warning"), "{messages}");
        }
        assert!(site.patients() >= 36, "{code}");
    }
}

#[test]
fn the_studies_of_unusual_cohorts_run() {
    for code in ["SKCM", "LAML", "GBM", "READ", "TGCT", "DLBC"] {
        let site = site_of(code);
        site.fetch(&format!("{code} {ALL_LAYERS}"), 0);
        site.assert_runs();
    }
}

#[test]
#[ignore = "slow"]
fn the_study_of_every_cohort_runs() {
    for cohort in cohorts() {
        let site = cohort.site();
        for layers in ["", ALL_LAYERS] {
            site.fetch(&format!("{} {layers}", cohort.code), 0);
            site.assert_runs();
        }
    }
}

#[test]
fn two_sequencers_are_joined_without_their_difference() {
    let site = site_of("READ");
    assert!(site.fetch("read", 0).contains("HiSeqV2 (105 samples) and GAV2 (72 samples)"));
    let [joined, newer] = ["expression.tsv", "HiSeqV2.tsv.gz"]
        .map(|file| read::matrix(&site.folder.path(&format!("out/{file}"))).unwrap().value);
    let platforms = site.folder.column("out/clinical.tsv", "expression_platform");
    assert!(platforms[..105].iter().all(|name| name == "HiSeqV2") && platforms[105..] == ["GAV2"; 61]);
    for gene in 0..GENES {
        let (first, second) = joined.row(gene).split_at(105);
        assert_eq!(first, newer.row(gene));
        assert!((first.iter().sum::<f64>() / 105.0 - second.iter().sum::<f64>() / 61.0).abs() < 0.3);
    }
    site.fetch("read --datasets gav2", 0);
    assert_eq!(site.patients(), 72);
}

#[test]
fn other_datasets_are_named_and_can_be_chosen() {
    let site = site_of("GBM");
    assert!(site.fetch("gbm --layers mirna", 2).contains("only miRNA_HiSeq_gene (5 samples)"));
    assert!(site.fetch("gbm --datasets GAV2", 2).contains("HT_HG-U133A"));
    assert!(site.fetch("gbm --datasets HiSeqV2,HT_HG-U133A", 2).contains("cannot be joined"));
    assert!(site.server.calls().is_empty());
    assert!(
        site.fetch("gbm --layers methylation,expression", 0).contains("also has HT_HG-U133A (539 samples)")
    );
    let addresses = site.folder.column("out/downloads.tsv", "url").concat();
    assert!(
        addresses.contains("Methylation27.gz")
            && addresses.contains("Methyl27K")
            && !addresses.contains("450")
    );
    site.fetch("gbm --datasets HT_HG-U133A", 0);
    assert_eq!(site.patients(), 539);
}
