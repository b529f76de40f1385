#include "models/darcy/sample/draws.h"

#include "nacre/text.h"

#include <string.h>

Draws darcy_draws_create(int chains, int modes, int64_t room, int64_t step) {
  int64_t stride = 1;
  while (step / stride >= room)
    stride *= 2;
  return (Draws){chains, modes,
                 room,   step / stride + 1,
                 stride, nacre_alloc((size_t)chains * room * modes, sizeof(double))};
}

void darcy_draws_record(Draws *d, int64_t step, const double *coefficients) {
  size_t bytes = d->modes * sizeof(double);
  if (step / d->stride >= d->room) {
    d->stride *= 2;
    d->count = (d->count + 1) / 2;
    for (int c = 0; c < d->chains; c++)
      for (int64_t k = 1; k < d->count; k++)
        memcpy(draw_of(d, c, k), draw_of(d, c, 2 * k), bytes);
  }
  if (step % d->stride)
    return;
  d->count = step / d->stride + 1;
  for (int c = 0; c < d->chains; c++)
    memcpy(draw_of(d, c, d->count - 1), coefficients + (size_t)c * d->modes, bytes);
}

NacreAxis darcy_mode_axis(int modes) {
  return (NacreAxis){"mode", modes, NULL, "Number of the mode", "1"};
}

static NacreBox box_of(const Draws *d, const Team *team, int chain) {
  return (NacreBox){{team->first + chain}, {1, d->count, d->modes}};
}

void darcy_draws_write(const Draws *d, const Team *team, const Kriging *kriging, NacreFile *file,
                       const char *name) {
  NACRE_SCOPED double *steps = nacre_alloc(d->count, sizeof *steps);
  NACRE_SCOPED double *values = nacre_alloc(d->count * d->modes, sizeof *values);
  for (int64_t k = 0; k < d->count; k++)
    steps[k] = (double)(k * d->stride);
  NacreAxis axis = {"proposal", d->count, steps, "Proposals made before the draw", "1"};
  for (int c = 0; c < most_chains(team); c++) {
    NacreBox box = box_of(d, team, c);
    NacreArray array = {name,
                        "Coefficients of the prior's modes, and then of any unknown parameters",
                        "1",
                        3,
                        {darcy_team_axis(team), axis, darcy_mode_axis(d->modes)},
                        team->leads && c < d->chains,
                        &box};
    if (array.box_count)
      memcpy(values, draw_of(d, c, 0), d->count * d->modes * sizeof *values);
    for (int64_t k = 0; array.box_count && k < d->count; k++)
      darcy_kriging_apply(kriging, values + k * d->modes);
    nacre_file_write(file, &array, values);
  }
}

void darcy_draws_read(Draws *d, const Team *team, NacreFile *file, const char *name) {
  for (int c = 0; c < most_chains(team); c++) {
    NacreBox box = box_of(d, team, c);
    nacre_file_read(file, &(NacreArray){name, .dimensions = 3, .box_count = c < d->chains, &box},
                    draw_of(d, c < d->chains ? c : 0, 0));
  }
}
