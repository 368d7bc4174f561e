# DESeq2's Wald test on the genes that oncograph tests: those above zero in at least half of the samples.
#
# Rscript deseq2.R COHORT_FOLDER OUTCOME [COVARIATE ...] --out FOLDER
# OUTCOME is COLUMN=POSITIVE_VALUE, or `3y` for death within three years against survival beyond them.
suppressPackageStartupMessages(library(DESeq2))
arguments <- commandArgs(trailingOnly = TRUE)
out <- tail(arguments, 1)
covariates <- head(arguments, -2)[-(1:2)]
counts <- data.table::fread(cmd = paste("gzip -dc", shQuote(file.path(arguments[1], "counts.tsv.gz"))))
counts <- as.matrix(counts, rownames = 1)
clinical <- read.delim(file.path(arguments[1], "clinical.tsv"), stringsAsFactors = TRUE, row.names = 1)
clinical <- clinical[intersect(colnames(counts), rownames(clinical)), ]
if (arguments[2] == "3y") {
  clinical <- clinical[endsWith(rownames(clinical), "-01") & !is.na(clinical$os_days), ]
  early <- clinical$os_days <= 3 * 365.25
  clinical$group <- factor(early)
  clinical <- clinical[which(clinical$os_days > 0 & (!early | clinical$os_event == 1)), ]
} else {
  outcome <- strsplit(arguments[2], "=")[[1]]
  clinical$group <- factor(clinical[[outcome[1]]] == outcome[2])
}
counts <- counts[, rownames(clinical)]
counts <- round(counts[rowMeans(counts > 0) >= 0.5, ])
fit <- DESeq(DESeqDataSetFromMatrix(counts, clinical, reformulate(c(covariates, "group"))), quiet = TRUE)
found <- results(fit, independentFiltering = FALSE)
dir.create(out)
data.table::fwrite(
  data.frame(feature = rownames(found), effect = found$log2FoldChange, statistic = found$stat, p = found$pvalue),
  file.path(out, "differential.tsv"), sep = "\t", na = "NA", quote = FALSE
)
