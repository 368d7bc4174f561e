# Prints a table from an R package's internal database: Rscript export.R DATABASE msigdb|string
arguments <- commandArgs(trailingOnly = TRUE)
invisible(lazyLoad(arguments[1]))

if (arguments[2] == "string") {
  table <- data.frame(
    a = rep(names(string_adj_list), lengths(string_adj_list)),
    b = unlist(string_adj_list, use.names = FALSE)
  )
} else {
  # Other collections of MSigDB have stricter terms.
  sets <- msigdbr_genesets[msigdbr_genesets$gs_subcat %in% c("CP:WIKIPATHWAYS", "MIR:MIRDB"), ]
  links <- msigdbr_geneset_genes[msigdbr_geneset_genes$gs_id %in% sets$gs_id, ]
  entrez <- msigdbr_genes$human_entrez_gene[match(links$gene_id, msigdbr_genes$gene_id)]
  table <- data.frame(
    collection = sets$gs_subcat,
    id = sets$gs_exact_source,
    description = sets$gs_description,
    entrez = vapply(split(entrez, links$gs_id)[sets$gs_id], paste, "", collapse = " ")
  )
}
writeLines(paste(names(table), collapse = "\t"))
writeLines(enc2utf8(do.call(paste, c(table, sep = "\t"))), useBytes = TRUE)
