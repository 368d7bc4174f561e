# Simulates small cohorts, and records what DESeq2, survival, lm and anova say of them.
#
# Rscript validation/differential.R > crates/oncograph-core/src/stats/differential_values.json
suppressPackageStartupMessages({library(DESeq2); library(survival)})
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
  )
)), "\n", sep = "")
