# limma's voom after filterByExpr, or DESeq2's Wald test on the genes that are above zero in at least half of the samples.
#
# Rscript count_tests.R limma|deseq2 COHORT_FOLDER OUTCOME [COVARIATE ...] --out FOLDER
# OUTCOME is COLUMN=POSITIVE_VALUE, or `3y` for death within three years against survival beyond them.
is_limma <- commandArgs(trailingOnly = TRUE)[1] == "limma"
suppressPackageStartupMessages(if (is_limma) library(edgeR) else library(DESeq2))
arguments <- commandArgs(trailingOnly = TRUE)[-1]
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
clinical <- droplevels(na.omit(clinical[c("group", covariates)]))
counts <- counts[, rownames(clinical)]
model <- reformulate(c(covariates, "group"))
if (is_limma) {
  design <- model.matrix(model, clinical)
  counts <- calcNormFactors(DGEList(counts[filterByExpr(counts, group = clinical$group), ]), method = "upperquartile")
  found <- topTable(eBayes(lmFit(voom(counts, design), design)), ncol(design), n = Inf)
  found <- data.frame(feature = rownames(found), effect = found$logFC, statistic = found$t, p = found$P.Value)
} else {
  counts <- round(counts[rowMeans(counts > 0) >= 0.5, ])
  found <- results(DESeq(DESeqDataSetFromMatrix(counts, clinical, model), quiet = TRUE), independentFiltering = FALSE)
  found <- data.frame(feature = rownames(found), effect = found$log2FoldChange, statistic = found$stat, p = found$pvalue)
}
dir.create(out)
data.table::fwrite(found, file.path(out, "differential.tsv"), sep = "\t", na = "NA", quote = FALSE)
