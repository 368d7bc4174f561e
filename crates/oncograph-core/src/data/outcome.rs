use super::pick;

/// Right-censored survival of each sample.
#[derive(Debug, Clone, PartialEq)]
pub struct Survival {
    /// Days to the event or to the end of follow-up.
    pub days: Vec<f64>,
    /// Whether the event was seen.
    pub events: Vec<bool>,
    /// Cox models compare samples only within a stratum.
    pub strata: Vec<usize>,
}

impl Survival {
    /// The number of events.
    pub fn observed(&self) -> usize {
        self.events.iter().filter(|&&seen| seen).count()
    }

    /// Survival with one stratum.
    pub fn new(days: Vec<f64>, events: Vec<bool>) -> Self {
        Self { strata: vec![0; days.len()], days, events }
    }

    /// That of the given samples, in that order.
    pub fn subset(&self, samples: &[usize]) -> Self {
        Self {
            days: pick(&self.days, samples),
            events: pick(&self.events, samples),
            strata: pick(&self.strata, samples),
        }
    }
}

/// The class of each sample. Of two classes, the second is the positive one.
#[derive(Debug, Clone, PartialEq)]
pub struct Classes {
    /// The name of each class.
    pub names: Vec<String>,
    /// For each sample, a position in `names`.
    pub labels: Vec<usize>,
}

impl Classes {
    /// The classes that are set against the rest: the positive one of two, else each.
    pub fn contrasts(&self) -> std::ops::Range<usize> {
        usize::from(self.names.len() == 2)..self.names.len()
    }

    /// Whether each sample is in `class`.
    pub fn members(&self, class: usize) -> Vec<bool> {
        self.labels.iter().map(|&label| label == class).collect()
    }

    /// The number of samples in each class.
    pub fn sizes(&self) -> Vec<usize> {
        (0..self.names.len())
            .map(|class| self.labels.iter().filter(|&&label| label == class).count())
            .collect()
    }
}

/// What is to be explained or predicted.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    /// Two or more groups.
    Classes(Classes),
    /// Time to an event.
    Survival(Survival),
}

impl Outcome {
    /// The outcome of the given samples, in that order.
    pub fn subset(&self, samples: &[usize]) -> Self {
        match self {
            Self::Classes(classes) => Self::Classes(Classes {
                names: classes.names.clone(),
                labels: pick(&classes.labels, samples),
            }),
            Self::Survival(survival) => Self::Survival(survival.subset(samples)),
        }
    }

    /// The number of samples.
    pub fn samples(&self) -> usize {
        match self {
            Self::Classes(classes) => classes.labels.len(),
            Self::Survival(survival) => survival.days.len(),
        }
    }

    /// The number of scores that a gene or a model needs: one, or one for each of three or more classes.
    pub fn contrasts(&self) -> usize {
        match self {
            Self::Classes(classes) => classes.contrasts().len(),
            Self::Survival(_) => 1,
        }
    }

    /// The group that folds keep in balance: the class, or whether the event was seen.
    pub fn balance_group(&self, sample: usize) -> usize {
        match self {
            Self::Classes(classes) => classes.labels[sample],
            Self::Survival(survival) => usize::from(survival.events[sample]),
        }
    }
}

/// How a clinical column becomes numbers, so that new patients' can in the same way.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Encoding {
    /// As it is.
    Numeric,
    /// `Stage IIB` is 2.
    Stage,
    /// An indicator for each of these levels but the first.
    Categories(Vec<String>),
}

impl Encoding {
    /// The number of columns that it makes.
    pub fn columns(&self) -> usize {
        if let Self::Categories(levels) = self { levels.len().saturating_sub(1) } else { 1 }
    }
}

/// Clinical covariates as numbers: a category has an indicator for each level but its first.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Covariates {
    /// The name of each column.
    pub names: Vec<String>,
    /// One value for each sample; NaN is missing.
    pub columns: Vec<Vec<f64>>,
}

/// The outcome of some samples, with their covariates and the patients that they came from.
#[derive(Debug, Clone, PartialEq)]
pub struct Response {
    /// The outcome.
    pub outcome: Outcome,
    /// What tests and models adjust for.
    pub covariates: Covariates,
    /// For each sample, a number that only samples of the same patient share.
    pub patients: Vec<usize>,
}

impl Response {
    /// An outcome with one sample for each patient and no covariates.
    pub fn new(outcome: Outcome) -> Self {
        Self { patients: (0..outcome.samples()).collect(), covariates: Covariates::default(), outcome }
    }

    /// The response of the given samples, in that order.
    pub fn subset(&self, samples: &[usize]) -> Self {
        let columns = self.covariates.columns.iter().map(|column| pick(column, samples)).collect();
        Self {
            outcome: self.outcome.subset(samples),
            covariates: Covariates { names: self.covariates.names.clone(), columns },
            patients: pick(&self.patients, samples),
        }
    }

    /// The same outcome with nothing to adjust for.
    pub fn unadjusted(&self) -> Self {
        Self { covariates: Covariates::default(), ..self.clone() }
    }

    /// The positions of all samples.
    pub fn everyone(&self) -> Vec<usize> {
        (0..self.patients.len()).collect()
    }

    /// The samples of each patient.
    pub fn by_patient(&self) -> Vec<Vec<usize>> {
        let mut samples = self.everyone();
        samples.sort_by_key(|&sample| self.patients[sample]);
        samples.chunk_by(|&a, &b| self.patients[a] == self.patients[b]).map(<[usize]>::to_vec).collect()
    }
}
