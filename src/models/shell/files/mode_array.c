#include "models/shell/files/mode_array.h"

#include <stdlib.h>

static int64_t mode_count(const NacreSphere *sphere) {
  return (int64_t)nacre_mode_index(sphere->symmetry, sphere->lmax + 1, 0);
}

void shell_add_row(NacreBox *boxes, size_t *count, NacreBox row) {
  if (*count && boxes[*count - 1].start[0] + boxes[*count - 1].count[0] == row.start[0])
    boxes[*count - 1].count[0]++;
  else
    boxes[(*count)++] = row;
}

NacreArray shell_mode_array(const Shell *s, const char *name, const char *long_name,
                            NacreAxis rows) {
  NacreArray array = {
      name,
      long_name,
      "1",
      3,
      {{"mode", mode_count(&s->layout.sphere), NULL, "harmonic, by degree and then order", "1"},
       rows,
       {"part", 2, NULL, "real and imaginary part", "1"}}};
  NacreBox *boxes = nacre_alloc((size_t)s->layout.panel_count * NACRE_PANEL_MODES, sizeof *boxes);
  FOR_PANELS(panel, s)
    for (int k = 0; k < panel->modes; k++) {
      int64_t mode = (int64_t)nacre_mode_index(s->layout.sphere.symmetry, panel->l, panel->m[k]);
      shell_add_row(boxes, &array.box_count, (NacreBox){{mode}, {1, rows.size, 2}});
    }
  array.boxes = boxes;
  return array;
}

void shell_free_modes(NacreArray *array) {
  free((NacreBox *)array->boxes);
}

void shell_pack_modes(const NacrePanel *panel, int rows, ptrdiff_t row_stride, const double *values,
                      double *data) {
  data += (size_t)panel->first_mode * rows * 2;
  for (int k = 0; k < 2 * panel->modes; k += 2)
    for (int i = 0; i < rows; i++) {
      *data++ = values[i * row_stride + k];
      *data++ = values[i * row_stride + k + 1];
    }
}

void shell_unpack_modes(const NacrePanel *panel, int rows, ptrdiff_t row_stride, const double *data,
                        double *values) {
  data += (size_t)panel->first_mode * rows * 2;
  for (int k = 0; k < 2 * panel->modes; k += 2)
    for (int i = 0; i < rows; i++) {
      values[i * row_stride + k] = *data++;
      values[i * row_stride + k + 1] = *data++;
    }
}
