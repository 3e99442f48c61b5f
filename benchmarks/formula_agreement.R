# What lme4 makes of each formula and table in a JSON file: its matrices, and with `fit` its fit.
#     Rscript benchmarks/formula_agreement.R CASES.json
suppressMessages(library(lme4))
control <- glmerControl(
  optimizer = "bobyqa", tolPwrss = 1e-13, optCtrl = list(maxfun = 1e5, rhoend = 1e-8),
  check.rankX = "ignore", check.scaleX = "ignore", check.nobs.vs.nRE = "ignore"
)
described <- function(x) list(names = I(colnames(x)), values = I(c(x)))

answer <- function(case) {
  options(contrasts = c(paste0("contr.", case$coding), "contr.poly"))
  data <- read.csv(case$data, stringsAsFactors = TRUE, na.strings = c("", "NA"))
  formula <- as.formula(case$formula)
  made <- glFormula(formula, data, binomial, control = control)
  frame <- made$fr
  y <- model.response(frame)
  if (is.factor(y)) y <- y != levels(y)[1]
  if (!all(is.finite(c(made$X, made$reTrms$Zt@x, model.offset(frame))))) stop("infinite values")
  result <- list(
    rows = I(as.integer(rownames(frame)) - 1), x = described(made$X), y = I(as.numeric(y)),
    offset = I(numeric(nrow(frame)) + if (is.null(model.offset(frame))) 0 else c(model.offset(frame))),
    random = lapply(findbars(formula), function(bar) {
      term <- mkReTrms(list(bar), frame)
      z <- model.matrix(as.formula(call("~", bar[[2]])), frame)
      stopifnot(identical(colnames(z), term$cnms[[1]]))
      list(z = described(z), level = I(as.integer(term$flist[[1]])))
    })
  )
  if (!case$fit) return(result)
  back <- diag(ncol(made$X))
  if (isTRUE(case$rescale)) {
    # The same model on orthogonal columns of one size, which glmer's finite differences need,
    # and without the rough first stage that can make its likelihood jump.
    control$nAGQ0initStep <- FALSE
    back <- solve(qr.R(qr(made$X))) * sqrt(nrow(frame))
    place <- match(rownames(data), rownames(frame))
    data$X <- (made$X %*% back)[place, , drop = FALSE]
    data$Offset <- result$offset[place]
    bars <- sprintf("(%s)", vapply(findbars(formula), deparse1, ""))
    formula <- reformulate(c("0", "X", "offset(Offset)", bars), formula[[2]])
  }
  model <- glmer(formula, data, binomial, control = control)
  c(result, list(log_likelihood = c(logLik(model)), estimates = I(c(back %*% fixef(model))),
                 ses = I(unname(sqrt(diag(back %*% as.matrix(vcov(model)) %*% t(back)))))))
}

results <- lapply(jsonlite::read_json(commandArgs(trailingOnly = TRUE)[1]), function(case) {
  tryCatch(suppressMessages(suppressWarnings(answer(case))),
           error = function(error) list(error = conditionMessage(error)))
})
cat(jsonlite::toJSON(results, auto_unbox = TRUE, digits = NA))
