# Simulates small cohorts, and records what DESeq2, limma, survival, lm and anova say of them.
#
# Rscript validation/differential.R > crates/oncograph-core/src/differential/values.json
suppressPackageStartupMessages({library(DESeq2); library(edgeR); library(survival)})
set.seed(1)
json <- function(x) {
  if (is.matrix(x)) x <- split(x, row(x)) |> unname()
  if (!is.list(x)) return(paste0("[", paste(ifelse(is.na(x), "null", signif(as.numeric(x), 8)), collapse = ","), "]"))
  if (is.null(names(x))) return(paste0("[", paste(sapply(x, json), collapse = ","), "]"))
  paste0("{", paste0('"', names(x), '":', sapply(x, json), collapse = ",\n"), "}")
}

counts_case <- function(n, adjusted = FALSE, zeros = FALSE, genes = 200) {
  samples <- data.frame(group = factor(seq_len(n) %% 2), x = round(rnorm(n), 2))
  base <- exp(runif(genes, 1, 7))
  means <- base * exp(outer(rnorm(genes, 0, 0.5), seq_len(n) %% 2) + rep(rnorm(n, 0, 0.3), each = genes))
  counts <- matrix(rnbinom(genes * n, mu = means, size = exp(rnorm(genes, 0, 0.6)) / (0.1 + 3 / base)), genes)
  counts[1:5, 2] <- 100L * (counts[1:5, 2] + 1L)
  if (zeros) counts[cbind(seq_len(genes), sample(n, genes, TRUE))] <- 0L
  data <- DESeqDataSetFromMatrix(counts, samples, if (adjusted) ~ x + group else ~group)
  found <- results(DESeq(data, sfType = if (zeros) "poscounts" else "ratio", quiet = TRUE))
  list(
    values = counts, labels = seq_len(n) %% 2, covariates = if (adjusted) list(samples$x) else list(),
    effect = found$log2FoldChange, statistic = found$stat, p = found$pvalue
  )
}

n <- 40
values <- matrix(round(rnorm(5 * n, 3, 2), 2), 5)
x <- round(rnorm(n), 2)
days <- ceiling(rexp(n, exp(values[1, ] / 3) / 20))
events <- rbinom(n, 1, 0.7)
site <- seq_len(n) %% 2
three <- seq_len(n) %% 3
values_case <- function(test, ...) {
  found <- apply(values, 1, test)
  list(values = values, covariates = list(x), effect = found[1, ], statistic = found[2, ], p = found[3, ], ...)
}
# Counts, or with `logs` their logarithms, in some classes; with pairs, each patient has a sample in every class.
limma_case <- function(labels, adjusted = FALSE, paired = FALSE, logs = FALSE, genes = 150) {
  n <- length(labels)
  patients <- if (paired) ave(labels, labels, FUN = seq_along) else seq_len(n)
  samples <- data.frame(group = factor(labels), x = round(rnorm(n), 2), patient = factor(patients))
  base <- exp(runif(genes, 0, 8))
  effects <- outer(rnorm(genes, 0, 0.4), labels) + matrix(rnorm(genes * n, 0, 0.3), genes)[, patients]
  means <- base * exp(effects + rep(rnorm(n, 0, 0.3), each = genes))
  counts <- matrix(rnbinom(genes * n, mu = means, size = exp(rnorm(genes, 0, 0.6)) / (0.05 + 1 / base)), genes)
  design <- model.matrix(reformulate(c(if (paired) "patient", if (adjusted) "x", "group")), samples)
  values <- if (logs) round(log2(counts + runif(genes * n)), 2) else counts
  kept <- if (logs) rep(TRUE, genes) else filterByExpr(counts, group = samples$group)
  data <- if (logs) values else voom(calcNormFactors(DGEList(counts[kept, ]), method = "upperquartile"), design)
  classes <- grep("^group", colnames(design))
  fit <- eBayes(lmFit(data, design), trend = logs)
  found <- topTable(fit, classes, n = Inf, sort.by = "none")
  each <- function(x) replace(rep(NA, genes), kept, x)
  spread <- apply(cbind(0, fit$coefficients[, classes]), 1, \(x) diff(range(x)))
  covariates <- design[, -c(1, classes), drop = FALSE]
  list(
    values = values, labels = labels, patients = patients, covariates = if (ncol(covariates)) t(covariates) else list(),
    effect = each(if (length(classes) > 1) spread else found$logFC),
    statistic = each(if (length(classes) > 1) found$F else found$t), p = each(found$P.Value)
  )
}

cat(json(list(
  replaced = counts_case(24), flagged = counts_case(10), adjusted = counts_case(16, adjusted = TRUE),
  zeros = counts_case(20, zeros = TRUE), few = counts_case(4),
  cox = values_case(
    \(y) coef(summary(coxph(Surv(days, events) ~ y + x + strata(site))))[1, c(1, 4, 5)],
    days = days, events = events, strata = site
  ),
  t = values_case(\(y) coef(summary(lm(y ~ site + x)))[2, c(1, 3, 4)], labels = site),
  anova = values_case(
    \(y) c(diff(range(tapply(y, three, mean))), unlist(anova(lm(y ~ x + factor(three)))[2, 4:5])),
    labels = three
  ),
  voom_small = limma_case(rep(0:1, 2)), voom_adjusted = limma_case(rep(0:1, c(18, 12)), adjusted = TRUE),
  voom_paired = limma_case(rep(0:1, 6), adjusted = TRUE, paired = TRUE), voom_three = limma_case(rep(0:2, c(3, 4, 6))),
  voom_three_paired = limma_case(rep(0:2, 4), paired = TRUE), voom_few_genes = limma_case(rep(0:1, 4), genes = 40),
  trend = limma_case(rep(0:1, 4), adjusted = TRUE, logs = TRUE), trend_three = limma_case(rep(0:2, 3), logs = TRUE),
  trend_few_genes = limma_case(rep(0:1, 4), logs = TRUE, genes = 12)
)), "\n", sep = "")
