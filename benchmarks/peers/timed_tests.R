# Prints the seconds that TOTAL tests would take, from those of the columns of values.csv, with clinical.csv.
#
# Rscript timed_tests.R limma|cox|rewiring TOTAL
arguments <- commandArgs(trailingOnly = TRUE)
values <- as.matrix(data.table::fread("values.csv"))
clinical <- read.csv("clinical.csv", stringsAsFactors = TRUE)
suppressPackageStartupMessages(if (arguments[1] == "limma") library(edgeR) else library(survival))

if (arguments[1] == "limma") {
  design <- model.matrix(~group, clinical)
  test <- function(n) eBayes(lmFit(voom(calcNormFactors(DGEList(t(values[, 1:n])), method = "upperquartile"), design), design))
} else {
  outcome <- Surv(clinical$os_days, clinical$os_event)
  control <- coxph.control()
  ranks <- apply(values, 2, rank) / nrow(values) - 0.5
  terms <- function(k) {
    if (arguments[1] == "cox") return(values[, k])
    ends <- c(k, k %% ncol(values) + 1)
    cbind(values[, ends], ranks[, ends], ranks[, ends]^2, ranks[, ends[1]] * ranks[, ends[2]])
  }
  test <- function(n) for (k in 1:n) {
    coxph.fit(cbind(terms(k), clinical$age, clinical$stage), outcome, NULL, NULL, NULL, control, NULL, "efron", NULL, resid = FALSE)
  }
}

seconds <- function(n) system.time(suppressWarnings(suppressMessages(test(n))))[["elapsed"]]
# The first call warms up. The second shows the cost that does not grow with the tests, which is not scaled.
sizes <- c(10, 10, ncol(values))
spent <- vapply(sizes, seconds, numeric(1))
each <- max(spent[3] - spent[2], 0) / (sizes[3] - sizes[2])
cat(spent[3] + each * (as.numeric(arguments[2]) - sizes[3]))
