#include "core/statistics/verdict.h"

#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// The share of a budget's throughput that may still go into storage.
static const double IMBALANCE = 0.01;

static bool decides(const NacrePlan *plan, size_t column) {
  return plan->columns[column].averaged && (plan->columns[column].decides || !plan->names_deciders);
}

// Takes over `reason`. The one that needs longest is kept.
static void object(NacreVerdict *verdict, double longer, char *reason) {
  if (verdict->settled || longer > verdict->longer) {
    free(verdict->reason);
    verdict->reason = reason;
    verdict->longer = longer;
  } else {
    free(reason);
  }
  verdict->settled = false;
}

// The imbalance is read from the change of what is stored, and not from the difference of the
// fluxes, which on a coarse grid never vanishes.
static void check_budget(const NacreHistory *history, const NacreBudget *budget,
                         NacreVerdict *verdict) {
  double from = history->times[verdict->edge], to = nacre_history_end(history), halves[2];
  nacre_history_bins(history, budget->content, from, to, 2, halves);
  double stored = fabs(halves[1] - halves[0]) / ((to - from) / 2);
  double throughput = fabs(nacre_window_mean(history, budget->throughput, verdict->edge));
  if (stored > IMBALANCE * throughput && fabs(halves[1] - halves[0]) > 1e-7 * fabs(halves[0]) &&
      !nacre_settling(history, budget->content, verdict->edge, from).vanished)
    object(verdict, (to - history->times[0]) / 2,
           nacre_format("the %s budget is out of balance by %.2g%%", budget->name,
                        100 * stored / fmax(stored, throughput)));
}

static double *transient_ends(const NacreHistory *history, size_t earliest) {
  double *ends = nacre_alloc(history->plan->column_count, sizeof *ends);
  for (size_t k = 0; k < history->plan->column_count; k++)
    if (decides(history->plan, k))
      ends[k] = nacre_transient_end(history, k, history->times[earliest]);
  return ends;
}

static NacreVerdict judge(const NacreHistory *history, size_t edge, const double *ends) {
  const NacrePlan *plan = history->plan;
  NacreVerdict verdict = {edge, true, .longer = NAN};
  bool judged = false;
  for (size_t k = 0; k < plan->column_count && edge < history->count; k++) {
    if (!decides(plan, k))
      continue;
    NacreSettling s = nacre_settling(history, k, edge, ends[k]);
    if (isnan(s.error))
      continue;
    judged = true;
    verdict.vanished |=
        s.vanished &&
        (!*plan->targets || nacre_word_position(plan->targets, plan->columns[k].name) >= 0);
    if (!s.settled)
      object(&verdict, s.longer,
             nacre_format("%s %s", plan->columns[k].name,
                          s.converging ? "is still converging"
                          : s.drifting ? "is still drifting"
                                       : "has not kept one level for long enough"));
  }
  if (!judged)
    object(&verdict, NAN, nacre_copy("the run is too short to tell"));
  for (size_t k = 0; k < plan->budget_count && judged; k++)
    check_budget(history, &plan->budgets[k], &verdict);
  return verdict;
}

NacreVerdict nacre_verdict_on(const NacreHistory *history, size_t edge) {
  NACRE_SCOPED double *ends = transient_ends(history, 0);
  return judge(history, edge, ends);
}

size_t nacre_verdict_edge(const NacreHistory *history, double time, const double *starts,
                          int count) {
  int k = 0;
  while (k + 1 < count && starts[k] < time)
    k++;
  return nacre_history_edge(history, (NacreMoment){count ? starts[k] : time, INFINITY});
}

// Tries the window after the slowest transient, and then later ones: a converging flow is the
// nearer to its limit the later it is looked at.
NacreVerdict nacre_verdict_find(const NacreHistory *history, size_t earliest, const double *starts,
                                int count) {
  NACRE_SCOPED double *ends = transient_ends(history, earliest);
  const double first = history->times[earliest], length = nacre_history_end(history) - first;
  double slowest = 0;
  for (size_t k = 0; k < history->plan->column_count; k++)
    slowest = fmax(slowest, (ends[k] - first) / length);
  const double LATEST_LEVEL = 0.6, LATEST = 0.72;
  double share = fmin(slowest + 0.03, LATEST_LEVEL);
  NacreVerdict verdict =
      judge(history, nacre_verdict_edge(history, first + share * length, starts, count), ends);
  if (verdict.settled)
    return verdict;
  for (size_t k = 0; k < history->plan->column_count; k++)
    ends[k] = INFINITY; // Fluctuations get no second chance to look level.
  NacreVerdict late =
      judge(history, nacre_verdict_edge(history, first + LATEST * length, starts, count), ends);
  free((late.settled ? verdict : late).reason);
  return late.settled ? late : verdict;
}

NacreHistory nacre_verdict_earlier(const NacreHistory *history) {
  NacreHistory earlier = *history;
  earlier.count -= history->count / 5;
  return earlier;
}

double nacre_verdict_error(const NacreHistory *history, const NacreVerdict *verdict,
                           size_t column) {
  NacreSettling s = nacre_settling(history, column, verdict->edge, 0);
  return s.drifting ? NAN : s.error;
}
