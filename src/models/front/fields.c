#include "models/front/fields.h"

#include <stdlib.h>

static NacreAxis y_axis(const Medium *medium) {
  return nacre_even_axis("y", "distance across the channel", 0, medium->columns, medium->dy);
}

static void clear_axes(const NacreAxis axes[2]) {
  free((void *)axes[0].values);
  free((void *)axes[1].values);
}

void front_write_field(NacreFile *file, const char *name, const char *long_name,
                       const Medium *medium, const NacreLattice *lattice, int64_t first_row,
                       const double *field) {
  NacreAxis axes[2] = {nacre_even_axis("x", "distance along the channel", first_row,
                                       lattice->partition.shape.size[0], medium->dx),
                       y_axis(medium)};
  NacreArray array = nacre_lattice_array(lattice, name, long_name, "1", axes);
  nacre_lattice_write(lattice, file, &array, field);
  clear_axes(axes);
}

void front_write_flow(NacreFile *file, const Medium *medium) {
  NacreAxis x =
      nacre_even_axis("period_x", "distance within a period", 0, medium->rows, medium->dx);
  NacreArray array = {"density", "density", "1", 2, {x, y_axis(medium)}};
  nacre_file_write_whole(file, &array, medium->density);
  array.name = "flux_x", array.long_name = "mass flux along x";
  nacre_file_write_whole(file, &array, medium->flux_x);
  array.name = "flux_y", array.long_name = "mass flux along y";
  nacre_file_write_whole(file, &array, medium->flux_y);
  clear_axes(array.axes);
}

void front_view(NacreFile *file, NacreView *view) {
  nacre_lattice_view(file, view, 0, (const char *[]){"theta", "mode", NULL});
}
