#include "core/input/axes.h"

#include "nacre/text.h"

#include <math.h>
#include <string.h>

#define COLATITUDE "colatitude colat theta"

static const struct {
  const char *axis, *aliases;
} axes[] = {
    {"x", "x easting projection_x_coordinate"},
    {"y", "y northing projection_y_coordinate"},
    {"r", "r radius"},
    {"latitude", "latitude lat lats latitudes lat_deg latitude_deg degrees_north degree_north "
                 "y " COLATITUDE},
    {"longitude", "longitude lon lons longitudes lon_deg longitude_deg degrees_east degree_east "
                  "x long lng phi"}};

const char *nacre_axis_aliases(const char *axis) {
  for (size_t i = 0; i < NACRE_COUNT(axes); i++)
    if (!strcmp(axes[i].axis, axis))
      return axes[i].aliases;
  return axis;
}

bool nacre_names_axis(const char *name, const char *axis) {
  return name && nacre_word_position(nacre_axis_aliases(axis), name) >= 0;
}

bool nacre_names_time(const char *name) {
  return name && nacre_word_position("time times t valid_time date", name) >= 0;
}

void nacre_axis_convert(const char *axis, const char *name, const char *units, double *at,
                        size_t count) {
  bool latitude = !strcmp(axis, "latitude");
  if (!latitude && strcmp(axis, "longitude") != 0)
    return;
  bool from_pole = latitude && nacre_word_position(COLATITUDE, name) >= 0;
  double largest = 0;
  for (size_t i = 0; i < count; i++)
    largest = fmax(largest, fabs(at[i]));
  // Angles must span the sphere, so theta and phi that stay within 2 pi cannot be in degrees.
  bool radians = (from_pole || !strcasecmp(name, "phi")) && largest < 6.3;
  if (units && (strcasestr(units, "rad") || strcasestr(units, "deg")))
    radians = !strcasestr(units, "deg") && !strcasestr(units, "grad");
  for (size_t i = 0; i < count; i++) {
    double degrees = radians ? at[i] * 180 / M_PI : at[i];
    at[i] = from_pole ? 90 - degrees : degrees;
  }
}
