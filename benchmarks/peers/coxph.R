# A loop of survival's coxph.fit over the genes of a matrix, adjusted for age and stage.
#
# Rscript coxph.R MATRIX CLINICAL --out FOLDER
library(survival)
arguments <- commandArgs(trailingOnly = TRUE)
clinical <- read.delim(arguments[2], row.names = 1)
values <- t(as.matrix(data.table::fread(arguments[1]), rownames = 1))[rownames(clinical), ]
outcome <- Surv(clinical$os_days, clinical$os_event)
columns <- cbind(0, clinical$age, clinical$stage)
control <- coxph.control()
found <- vapply(seq_len(ncol(values)), function(gene) {
  columns[, 1] <- values[, gene]
  fit <- coxph.fit(columns, outcome, NULL, NULL, NULL, control, NULL, "efron", NULL, resid = FALSE)
  fit$coefficients[1] / c(1, sqrt(fit$var[1, 1]))
}, numeric(2))
dir.create(arguments[4])
data.table::fwrite(
  data.frame(feature = colnames(values), effect = found[1, ], statistic = found[2, ], p = 2 * pnorm(-abs(found[2, ]))),
  file.path(arguments[4], "differential.tsv"), sep = "\t", na = "NA", quote = FALSE
)
