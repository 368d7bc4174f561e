# Reference values of the tests of `compare`, and of those behind the enrichment of `networks` and `propagate`.
#
# Usage: Rscript validation/compare.R > crates/oncograph-core/src/patient/compare/values.json

library(survival)

json <- function(x) {
  if (!is.list(x)) return(paste0("[", paste(sprintf("%.12g", as.numeric(x)), collapse = ","), "]"))
  paste0("{\n", paste0('"', names(x), '": ', vapply(x, json, ""), collapse = ",\n"), "\n}")
}

set.seed(5)
n <- 120
two <- rep(0:1, n / 2)
three <- sample(rep(0:2, c(15, 45, 60)))
donor <- factor(rep(seq_len(n / 2), each = 2))
age <- round(rnorm(n, 60, 9))
# Genes 1 and 2 correlate in the first of two classes only, and 3 and 4 in both. All have outliers.
x <- rt(n, 4) + 0.03 * age
z <- rt(n, 4) + two
genes <- round(cbind(x, ifelse(two == 0, x + 0.3 * rnorm(n), rt(n, 4) + 1.8), z, z + rt(n, 4)), 3)
days <- ceiling(rexp(n, exp(2 * two + 0.03 * (age - 60)) / 200))
event <- rbinom(n, 1, 0.8)

standardised <- function(x) as.numeric(scale(x))
cleaned <- function(x, design, groups) {
  for (limit in c(3, 3, 3, Inf)) {
    x <- lm.fit(design, x)$residuals
    x <- pmax(-limit, pmin(limit, x / sqrt(ave(x^2, groups))))
  }
  x
}
concordance <- function(pair, design, groups) {
  x <- cleaned(pair[, 1], design, groups)
  y <- cleaned(pair[, 2], design, groups)
  r <- sum(x * y) / sqrt(sum(x^2) * sum(y^2))
  s <- (x + y)^2 / (2 * (1 + r))
  d <- (x - y)^2 / (2 * (1 - r))
  (s - d) / (4 + s + d)
}
each_edge <- function(test) sapply(list(1:2, 3:4), function(pair) test(genes[, pair]))

# Rao's score test in the linear model, with the residual variance of the model without the classes.
score_p <- function(y, labels, adjusted) {
  without <- glm(y ~ adjusted)
  anova(without, glm(y ~ adjusted + factor(labels)), test = "Rao", dispersion = summary(without)$dispersion)[2, "Pr(>Chi)"]
}
classes <- function(labels, adjusted = rep(1, n), of_genes = adjusted) {
  design <- cbind(model.matrix(~ factor(labels)), of_genes)
  rewiring <- function(pair) {
    pooled <- concordance(pair, design, rep(0, n))
    p <- max(score_p(concordance(pair, design, labels), labels, adjusted), score_p(pooled, labels, adjusted))
    if (p < 0.01) max(p, score_p(rank(pooled), labels, adjusted)) else p
  }
  list(level_p = apply(genes, 2, function(x) score_p(rank(x), labels, adjusted)), rewiring_p = each_edge(rewiring))
}
kruskal <- function(labels) apply(genes, 2, function(x) kruskal.test(x, labels)$p.value)

outcome <- Surv(days, event)
exact <- coxph.control(eps = 1e-12, toler.chol = 1e-14, iter.max = 100)
cox_p <- function(z, terms) 2 * pt(-abs(z) * sqrt(1 - terms / sum(event)), n - terms)
penalised <- function(columns) coxph(outcome ~ ridge(columns, theta = 0.1, scale = FALSE), control = exact)
at <- function(columns, coefficients) coxph(outcome ~ columns, init = coefficients, iter.max = 0)
twice_likelihood <- function(columns) {
  coefficients <- coef(penalised(columns))
  2 * at(columns, coefficients)$loglik[1] - 0.1 * sum(coefficients^2)
}
cox_rewiring <- function(pair) {
  curve <- function(x) scale(cbind(x, (rank(x) - mean(rank(x)))^2, rank(x)))
  others <- cbind(standardised(age), curve(pair[, 1]), curve(pair[, 2]))
  terms <- ncol(others)
  all <- cbind(others, standardised(concordance(pair, cbind(1, age), rep(0, n))))
  null <- at(all, c(coef(penalised(others)), 0))
  information <- solve(null$var)
  rest <- c(-solve(information[1:terms, 1:terms] + 0.1 * diag(terms), information[1:terms, terms + 1]), 1)
  z <- sum(rest * colSums(residuals(null, "score"))) / sqrt(drop(rest %*% information %*% rest))
  ratio <- sqrt(twice_likelihood(all) - twice_likelihood(others))
  c(score = cox_p(z, terms), p = cox_p(if (cox_p(z, terms) < 0.01) min(abs(z), ratio) else z, terms))
}
cox_level <- function(x) {
  cox_p(sqrt(at(cbind(age, rank(x)), c(coef(coxph(outcome ~ age, control = exact)), 0))$score), 1)
}
rewired <- each_edge(cox_rewiring)
# The likelihood ratio must decide the first edge.
stopifnot(rewired["p", 1] > rewired["score", 1])

cat(json(list(
  data = list(genes = genes, two = two, three = three, age = age, days = days, event = event),
  two = list(level_p = kruskal(two), rewiring_p = classes(two)$rewiring_p),
  three = list(level_p = kruskal(three), rewiring_p = classes(three)$rewiring_p),
  adjusted = classes(three, age),
  paired = classes(two, donor, NULL),
  survival = list(level_p = apply(genes, 2, cox_level), rewiring_p = rewired["p", ]),
  poisson = ppois(c(0, 1, 3, 12) - 1, 0.4, lower.tail = FALSE),
  rank_sum = list(p = apply(round(genes), 2, function(x) {
    wilcox.test(x[1:50], x[-(1:50)], "greater", exact = FALSE, correct = FALSE)$p.value
  }))
)), "\n", sep = "")
