# Reading -------------------------------------------------------------------------------------

# Everything is read as text, so that the word "NA" and the condition "007" stay as they are.
read_export <- function(file) {
  cells <- read.csv(file.path(data_folder, file), header = FALSE, colClasses = "character",
                    na.strings = character(), encoding = "UTF-8")
  # The export puts an apostrophe before text that a spreadsheet would take for a formula.
  cells[] <- lapply(cells, function(x) trimws(sub("^'('*([\t\r]|\\s*[-=+@]))", "\\1", x, perl = TRUE)))
  names(cells) <- gsub("\\s+", "_", tolower(sub("^\ufeff", "", unlist(cells[1, ]))))
  cells[-1, ]
}

leave_out <- function(runs, chosen, reason) {
  if (any(chosen)) cat("Left out: ", sum(chosen), " (", reason, ")\n", sep = "")
  runs[!chosen, ]
}

first_attempt <- function(trials) {
  if (is.null(trials[["attempt"]])) TRUE else number(trials$attempt) == 1
}

number <- function(x) {
  x <- tolower(chartr(",\u2212", ".-", as.character(x)))
  truths <- c(true = 1, t = 1, false = 0, f = 0)
  numbers <- ifelse(x %in% names(truths), truths[x], suppressWarnings(as.numeric(x)))
  replace(numbers, is.nan(numbers), NA)
}

respelt <- function(x, written, meant) ifelse(x %in% written, meant[match(x, written)], x)

yes_or_no <- function(x) {
  words <- c(yes = 1, y = 1, correct = 1, no = 0, n = 0, incorrect = 0)
  ifelse(tolower(x) %in% names(words), words[tolower(x)], number(x))
}

category <- function(x, levels = NULL) {
  x <- as.character(x)
  droplevels(factor(x, setdiff(c(levels, x), "")))
}

# A factor whose levels have the same order in every locale: a, A, b, B.
alphabetical <- function(x) {
  labels <- unique(as.character(x))
  factor(x, labels[order(tolower(labels), labels, method = "radix", decreasing = c(FALSE, TRUE))])
}

center <- function(x) x - mean(x, na.rm = TRUE)
either <- function(a, b) a | b

matches <- function(rows, wanted) {
  keep <- rep(TRUE, nrow(rows))
  for (name in names(wanted)) {
    values <- if (is.numeric(wanted[[name]])) number(rows[[name]]) else rows[[name]]
    keep <- keep & values %in% wanted[[name]]
  }
  keep
}

# Each row takes the first level that suits it. A table may have the column ready made.
with_column <- function(rows, name, levels) {
  if (name %in% names(rows)) return(rows)
  made <- character(nrow(rows))
  for (index in rev(seq_along(levels))) made[matches(rows, levels[[index]])] <- names(levels)[index]
  rows[[name]] <- made
  rows
}

# Models --------------------------------------------------------------------------------------

# A model for each level of `each`. One that cannot be fitted does not stop the others.
# Incomplete rows stay in the data, because scale() and its like use them before glmer drops them.
analyse <- function(name, formula, rows, variables, each = "", tests = NULL, comparisons = NULL) {
  groups <- if (identical(each, "")) "" else setdiff(each, "")
  do.call(rbind, lapply(groups, function(level) {
    cat("\n==", name, level, "==\n")
    tryCatch({
      data <- variables(rows[each == level, , drop = FALSE])
      used <- complete.cases(model.frame(subbars(formula), data, na.action = na.pass))
      if (!all(used)) cat("Rows left out for a missing value:", sum(!used), "\n")
      written <- unlist(lapply(data, attr, "written"))
      data[] <- lapply(data, coded, used)
      found <- fit_and_test(formula, data, used, tests, comparisons)
      for (x in names(written)) found$term <- gsub(x, written[x], found$term, fixed = TRUE)
      print(found, digits = 4, row.names = FALSE)
      cbind(analysis = name, level = level, found)
    }, error = function(error) cat("Not fitted:", conditionMessage(error), "\n"))
  }))
}

# `written` is how the report's formula spells a factor that the script makes beforehand.
to_code <- function(x, coding, reference, written = NULL) {
  structure(x, coding = coding, reference = reference, written = written)
}

# R's baseline is the first level under treatment coding, and the last under sum coding.
coded <- function(x, used) {
  coding <- attr(x, "coding")
  reference <- attr(x, "reference")
  if (is.null(coding)) return(x)
  present <- levels(droplevels(x[used]))
  stopifnot(reference %in% present)
  others <- setdiff(present, reference)
  x <- factor(x, if (coding == "sum") c(others, reference) else c(reference, others))
  contrasts(x) <- paste0("contr.", coding)
  x
}

fit <- function(formula, data, needs_errors = TRUE) {
  if (is.null(findbars(formula))) return(glm(formula, binomial, data))
  # glmer's default tolerances can stop short in the third decimal. Its rough first stage can
  # disturb the standard errors, so that is used only if the fit fails without it.
  glmer_from <- function(start, first_stage) {
    control <- glmerControl(optimizer = "bobyqa", tolPwrss = 1e-11, calc.derivs = needs_errors,
                            nAGQ0initStep = first_stage, optCtrl = list(maxfun = 2e5))
    suppressMessages(glmer(formula, data, binomial, control, start))
  }
  from <- function(start) tryCatch(glmer_from(start, FALSE), error = function(e) glmer_from(start, TRUE))
  model <- from(NULL)
  theta <- unname(getME(model, "theta"))
  diagonal <- getME(model, "lower") == 0
  column <- cumsum(diagonal)
  stuck <- column %in% column[diagonal & theta < 1e-4]
  if (!any(stuck & !diagonal)) return(model)
  # At a bound, glmer cannot pass to correlations of the other sign. So it also starts from there.
  theta <- ifelse(diagonal, pmax(theta, 0.1), ifelse(stuck, -theta, theta))
  mirrored <- from(list(theta = theta, fixef = fixef(model)))
  if (logLik(mirrored) > logLik(model)) mirrored else model
}

fit_and_test <- function(formula, data, used, tests, comparisons) {
  model <- fit(formula, data)
  fixed <- terms(nobars(formula))
  frame <- model.frame(subbars(formula), data)
  x <- model.matrix(fixed, frame)
  # For the smaller models: the rows that were left out stay out, and the offset stays in.
  place <- match(seq_along(used), which(used))
  data$Offset <- (numeric(nrow(x)) + if (is.null(model.offset(frame))) 0 else c(model.offset(frame)))[place]
  beta <- if (inherits(model, "glm")) coef(model) else fixef(model)
  wald <- function(kind, term, weights) {
    estimate <- sum(weights * beta)
    se <- sqrt(drop(weights %*% as.matrix(vcov(model)) %*% weights))
    result(kind, term, estimate, se, p = 2 * pnorm(-abs(estimate / se)))
  }
  rbind(
    result("log-likelihood", "", as.numeric(logLik(model))),
    do.call(rbind, lapply(names(beta), function(n) wald("coefficient", n, 1 * (names(beta) == n)))),
    do.call(rbind, lapply(comparisons, function(each) {
      row <- function(chosen) mean_row(fixed, frame, each$factor, chosen)
      wald("comparison", each$name, row(each$levels) - row(each$against))
    })),
    likelihood_ratio_tests(model, formula, data, x, place, labels(fixed), tests)
  )
}

result <- function(kind, term, estimate = NA, se = NA, chisq = NA, df = NA, p = NA) {
  data.frame(kind, term, estimate, se, chisq, df, p)
}

# Estimated marginal means: other factors' levels weigh equally, and numbers are at their means.
mean_row <- function(fixed, frame, name, chosen) {
  grid <- expand.grid(lapply(Filter(function(x) length(attr(x, "contrasts")), frame), levels))
  grid <- grid[grid[[name]] %in% chosen, , drop = FALSE]
  rows <- frame[rep(1, nrow(grid)), , drop = FALSE]
  for (each in names(grid)) rows[[each]][] <- grid[[each]]
  for (each in names(Filter(is.numeric, frame))) {
    rows[[each]][] <- rep(colMeans(as.matrix(frame[[each]])), each = nrow(grid))
  }
  colMeans(model.matrix(fixed, structure(rows, terms = terms(frame))))
}

# Terms are taken out as columns of the design, so the others keep their coding and every random
# effect stays. Taking them out of the formula would let R recode an interaction to fill the gap.
likelihood_ratio_tests <- function(model, formula, data, x, place, terms, tests) {
  random <- vapply(findbars(formula), function(bar) paste0("(", deparse1(bar), ")"), "")
  known <- list()
  without <- function(gone) {
    if (!length(gone)) return(logLik(model))
    key <- toString(gone)
    if (is.null(known[[key]])) {
      data$Kept <- x[place, !attr(x, "assign") %in% gone, drop = FALSE]
      right <- c("0", if (ncol(data$Kept)) "Kept", "offset(Offset)", random)
      known[[key]] <<- logLik(fit(reformulate(right, formula[[2]]), data, needs_errors = FALSE))
    }
    known[[key]]
  }
  do.call(rbind, Map(function(kind, term) {
    later <- if (kind == "sequential") which(seq_along(terms) > term) else integer()
    chisq <- 2 * as.numeric(without(later) - without(c(term, later)))
    if (chisq < -1e-3) warning("glmer stopped at a local maximum, so a chi-square is negative.")
    df <- sum(attr(x, "assign") == term)
    result(kind, terms[term], chisq = chisq, df = df, p = pchisq(chisq, df, lower.tail = FALSE))
  }, rep(as.character(tests), each = length(terms)), rep(seq_along(terms), length(tests))))
}
