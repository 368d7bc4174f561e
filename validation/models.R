# Reference values of the gene tests, regressions and metrics, from R and its package survival.
#
# Usage: Rscript validation/models.R > crates/oncograph-core/tests/reference/models.json

library(survival)

json <- function(x) {
  if (!is.list(x)) return(paste0("[", paste(sprintf("%.15g", as.numeric(x)), collapse = ","), "]"))
  paste0("{\n", paste0('"', names(x), '": ', vapply(x, json, ""), collapse = ",\n"), "\n}")
}

set.seed(11)
n <- 70
age <- round(rnorm(n, 60, 9))
stage <- sample(1:4, n, replace = TRUE)
genes <- round(matrix(rnorm(n * 4), n) + outer(age - 60, c(0, 0.08, 0, -0.04)) + 7, 2)
risk <- 0.8 * (genes[, 1] - 7) + 0.3 * stage
# Whole days on a short scale, so that events tie with each other and with censored times.
days <- ceiling(rexp(n, exp(risk) / 15))
event <- rbinom(n, 1, 0.7)
stratum <- sample(0:2, n, replace = TRUE)
two <- as.numeric(risk + rnorm(n) > 0.9)
three <- findInterval(risk + rnorm(n), c(0.2, 1.4))
exact <- coxph.control(eps = 1e-12, toler.chol = 1e-14, iter.max = 100)

each_gene <- function(test) {
  values <- apply(genes, 2, test)
  list(statistic = values[1, ], p = values[2, ])
}
linear <- function(formula) each_gene(function(x) {
  environment(formula) <- environment()
  tail(coef(summary(lm(formula))), 1)[3:4]
})
classes <- function(formula) each_gene(function(x) {
  environment(formula) <- environment()
  unlist(anova(lm(formula))["factor(three)", 4:5])
})
score <- function(groups, adjusted) each_gene(function(x) {
  design <- if (adjusted) cbind(age, stage, x) else cbind(x)
  null <- if (adjusted) coef(coxph(Surv(days, event) ~ age + stage + strata(groups), control = exact))
  fit <- coxph(Surv(days, event) ~ design + strata(groups), init = c(null, 0), iter.max = 0)
  way <- sign(sum(residuals(fit, "martingale") * x))
  c(way * sqrt(fit$score), pchisq(fit$score, 1, lower.tail = FALSE))
})
estimates <- function(fit) list(coefficients = coef(fit), errors = sqrt(diag(vcov(fit))))

gene <- genes[, 1]
rough <- round(gene)
alike <- rep(0, n)
logistic <- glm(two ~ age + stage + gene, binomial, control = list(epsilon = 1e-14))
cox <- coxph(Surv(days, event) ~ age + stage + gene + strata(stratum), control = exact)
p <- c(round(runif(20)^3, 3), 0.02, 0.02, 1)
curve <- survfit(Surv(days, event) ~ 1)
breslow <- coxph(Surv(days, event) ~ gene, ties = "breslow")
log_rank <- function(formula) with(survdiff(formula), c(chisq, pchisq(chisq, 2, lower.tail = FALSE)))
probabilities <- c(0, 0.1, 0.5, 0.75, 1)

writeLines(json(list(
  genes = genes, age = age, stage = stage, days = days, event = event, stratum = stratum, two = two,
  three = three, rough = rough,
  t = each_gene(function(x) unlist(t.test(x[two == 1], x[two == 0], var.equal = TRUE)[c(1, 3)])),
  t_adjusted = linear(x ~ age + stage + two),
  anova = classes(x ~ factor(three)),
  anova_adjusted = classes(x ~ age + stage + factor(three)),
  score = score(alike, FALSE), score_adjusted = score(alike, TRUE),
  score_strata = score(stratum, FALSE), score_strata_adjusted = score(stratum, TRUE),
  cox = estimates(coxph(Surv(days, event) ~ age + stage + gene, control = exact)),
  cox_strata = estimates(cox),
  cox_strata_risks = predict(cox, reference = "sample"),
  logistic = estimates(logistic),
  logistic_probabilities = fitted(logistic),
  concordance = concordance(Surv(days, event) ~ rough, reverse = TRUE)$concordance,
  concordance_strata = concordance(Surv(days, event) ~ rough + strata(stratum), reverse = TRUE)$concordance,
  auc = wilcox.test(rough[two == 1], rough[two == 0], exact = FALSE)$statistic / sum(two) / sum(1 - two),
  curve = list(
    days = curve$time, at_risk = curve$n.risk, survival = curve$surv,
    low = head(curve$lower, -1), high = head(curve$upper, -1)
  ),
  breslow = list(risks = predict(breslow), hazards = basehaz(breslow)$hazard),
  log_rank = log_rank(Surv(days, event) ~ three),
  log_rank_strata = log_rank(Surv(days, event) ~ three + strata(stratum)),
  slope = coef(coxph(Surv(days, event) ~ rough, control = exact)),
  p = p, q = p.adjust(p, "BH"),
  probabilities = probabilities, quantiles = quantile(gene, probabilities)
)))
