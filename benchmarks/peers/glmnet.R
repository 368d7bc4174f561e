# One fold of elastic-net Cox regression by cv.glmnet, with age and stage unpenalised.
#
# Usage: Rscript glmnet.R COUNTS CLINICAL --out FOLDER

suppressMessages({
  library(data.table)
  library(glmnet)
})

arguments <- commandArgs(trailingOnly = TRUE)
clinical <- fread(arguments[2])
counts <- as.matrix(fread(arguments[1]), rownames = 1)[, clinical$sample]
quartiles <- apply(counts, 2, function(sample) quantile(sample[sample > 0], 0.75))
genes <- log2(1000 * t(counts[rowMeans(counts == 0) <= 0.5, ]) / quartiles + 1)
x <- cbind(age = clinical$age, stage = clinical$stage, genes)
y <- cbind(time = clinical$os_days, status = clinical$os_event)

set.seed(1)
penalties <- c(0, 0, rep(1, ncol(genes)))
seconds <- system.time(cv.glmnet(x, y, family = "cox", alpha = 0.5, nfolds = 5, penalty.factor = penalties))
dir.create(arguments[4])
writeLines(format(seconds[["elapsed"]]), file.path(arguments[4], "seconds.txt"))
