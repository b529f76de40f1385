#include "models/darcy/predictions.h"

#include "models/darcy/flow/balance.h"
#include "nacre/text.h"

#include <stdlib.h>

char *darcy_prediction_names(const Problem *p) {
  char *names = NULL;
  for (Side side = 0; side < SIDES; side++)
    if (p->site.open[side])
      nacre_append(&names, "flow_%s ", SIDE_NAMES[side]);
  for (size_t k = 0; k < p->points.count; k++)
    nacre_append(&names, "%s_%zu ", p->points.items[k].kind == HEAD ? "head" : "drawdown",
                 p->points.items[k].origin);
  for (size_t k = 0; k < p->paths.count; k++)
    nacre_append(&names, "travel_time_%zu captured_%zu ", k, k);
  return names;
}

int darcy_prediction_count(const Problem *p) {
  int count = (int)(p->points.count + 2 * p->paths.count);
  for (Side side = 0; side < SIDES; side++)
    count += p->site.open[side];
  return count;
}

Predictor darcy_predictor_create(const Problem *p, const Flow *flow) {
  return (Predictor){p, darcy_probe_create(flow, p->points),
                     nacre_alloc(p->paths.count, sizeof(Path))};
}

void darcy_predictor_clear(Predictor *p) {
  darcy_probe_clear(&p->probe);
  free(p->paths);
}

void darcy_predict(Predictor *predictor, double *values) {
  const Problem *p = predictor->problem;
  const Flow *flow = predictor->probe.flow;
  double inflows[SIDES];
  darcy_side_inflows(flow, 0, inflows);
  for (Side side = 0; side < SIDES; side++)
    if (p->site.open[side])
      *values++ = inflows[side];
  darcy_probe_read(&predictor->probe, values);
  values += p->points.count;
  for (size_t k = 0; k < p->paths.count; k++) {
    Path *path = &predictor->paths[k];
    *path = darcy_path_follow(flow, &p->paths.items[k], p->pore_depth);
    *values++ = path->time;
    *values++ = path->captured;
  }
}
