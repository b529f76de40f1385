// Profiles are interpolated. Every other axis counts degrees, orders or harmonics from the lowest,
// and is cut short or filled with zeros.
#include "models/shell/diagnostics/regrid_sums.h"

#include "models/shell/diagnostics/measure.h"
#include "models/shell/output/output.h"
#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  MPI_Comm comm;
  const NacreArray *from, *to;
  NacreMatrix interpolation; // From the old radii to the new.
} Change;

// The details' boxes are whole but for their first axis, so they hold runs of the whole array.
static int64_t row_size(const NacreArray *array) {
  int64_t size = 1;
  for (int d = 1; d < array->dimensions; d++)
    size *= array->axes[d].size;
  return size;
}

static double *gather(const Change *change, const double *local) {
  const NacreArray *array = change->from;
  const int64_t row = row_size(array), size = array->axes[0].size * row;
  double *whole = nacre_alloc(size, sizeof *whole);
  for (const NacreBox *box = array->boxes; box < array->boxes + array->box_count; box++) {
    memcpy(whole + box->start[0] * row, local, box->count[0] * row * sizeof *whole);
    local += box->count[0] * row;
  }
  MPI_Allreduce(MPI_IN_PLACE, whole, nacre_int(size), MPI_DOUBLE, MPI_SUM, change->comm);
  return whole;
}

// Along the last axis. Those between it and the first keep their sizes.
static void convert_line(const Change *change, const double *from, double *to) {
  const int last = change->to->dimensions - 1;
  const NacreAxis *old = &change->from->axes[last], *new = &change->to->axes[last];
  if (strcmp(new->name, "r") != 0) {
    memcpy(to, from, nacre_least(old->size, new->size) * sizeof *to);
    return;
  }
  for (int i = 0; i < new->size; i++)
    for (int j = 0; j < old->size; j++)
      to[i] += nacre_matrix_row(change->interpolation, i)[j] * from[j];
}

static void convert(void *context, const double *old_sum, double *new_sum) {
  const Change *change = context;
  const NacreArray *from = change->from, *to = change->to;
  const int64_t old_length = from->axes[from->dimensions - 1].size;
  const int64_t length = to->axes[to->dimensions - 1].size, lines = row_size(to) / length;
  NACRE_SCOPED double *whole = gather(change, old_sum);
  for (const NacreBox *box = to->boxes; box < to->boxes + to->box_count; box++)
    for (int64_t line = box->start[0] * lines; line < (box->start[0] + box->count[0]) * lines;
         line++, new_sum += length)
      if (line < from->axes[0].size * lines)
        convert_line(change, whole + line * old_length, new_sum);
}

void shell_average_details(const Shell *s, const Shell *before) {
  if (!before) {
    for (int k = 0; k < DETAILS; k++)
      nacre_run_average(s->run, shell_detail_array(s, k));
    return;
  }
  const NacreRadial *radial = &s->operators.radial;
  const NacreMatrix interpolation = nacre_radial_derivative(
      &before->operators.radial, &nacre_walls_value, 0, radial->nr, radial->r);
  for (int k = 0; k < DETAILS; k++) {
    Change change = {s->run->comm, shell_detail_array(before, k), shell_detail_array(s, k),
                     interpolation};
    nacre_run_reshape_average(s->run, k, change.to, convert, &change);
  }
  free(interpolation.entry);
  shell_regrid_output(s, before);
}
