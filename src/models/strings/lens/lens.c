#include "models/strings/lens/lens.h"

#include "models/strings/lens/cosmology.h"
#include "models/strings/lens/discs.h"
#include "models/strings/lens/picture.h"
#include "nacre/progress.h"
#include "nacre/random.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

enum { DISC_STREAM = 2 };
static const double SLICE_SECONDS = 0.25; // Of work, before ranks meet to see whether to stop.

static Source listed_source(const NacreCase *c, bool disc, int k) {
  const char *list = SOURCE_LISTS[disc];
  return (Source){
      CMPLX(nacre_case_real(c, "%s[%d].x", list, k), nacre_case_real(c, "%s[%d].y", list, k)),
      disc ? nacre_case_real(c, "%s[%d].radius", list, k) : 0};
}

// It holds all the images of the listed sources, which lie within half a deficit angle of them.
double strings_straight_width(const NacreCase *c) {
  double deficit = 8 * M_PI * nacre_case_real(c, "physics.tension") * ARCSECONDS *
                   fmax(1, strings_straight_density(c));
  double width = 5 * deficit;
  for (int disc = 0; disc < 2; disc++)
    for (int k = 0; k < nacre_case_length(c, "%s", SOURCE_LISTS[disc]); k++) {
      Source source = listed_source(c, disc, k);
      width = fmax(width, square_through(source.middle) + 2 * source.radius + deficit);
    }
  return width;
}

// Collective. Also chooses the field's width, unless the case has.
static Curve string_in_field(MPI_Comm comm, NacreCase *c, double *width) {
  *width = nacre_case_real(c, "grid.width");
  if (!nacre_case_has(c, "string.from")) {
    *width = isnan(*width) ? strings_straight_width(c) : *width;
    return strings_straight_curve(c, *width);
  }
  Curve curve = strings_stored_curve(comm, c);
  if (isnan(*width))
    *width = fmin(USUAL_STEPS * nacre_case_real(c, "string.scale"), curve.reach / 2);
  if (!(*width > 0 && *width <= curve.reach))
    nacre_case_refuse(c, "grid.width",
                      "the string would end within the field, as it spans only %g arcsec: lower "
                      "this, raise string.scale or string.extent, or choose another string",
                      curve.reach);
  return curve;
}

static Source source_in_field(NacreCase *c, bool disc, int k, double width) {
  Source source = listed_source(c, disc, k);
  if (square_through(source.middle) > width) {
    NACRE_SCOPED char *entry = nacre_format("%s[%d]", SOURCE_LISTS[disc], k);
    nacre_case_refuse(c, entry,
                      "lies outside the field, which reaches to %g arcsec: raise grid.width",
                      width / 2);
  }
  return source;
}

static void place_sources(NacreCase *c, double width, Picture *picture) {
  int points = nacre_case_length(c, "source.points"), listed = nacre_case_length(c, "source.discs");
  int random = (int)nacre_case_integer(c, "source.random_discs");
  picture->point_count = points;
  picture->disc_count = listed + random;
  picture->points = nacre_alloc(points, sizeof(Source));
  picture->discs = nacre_alloc(listed + random, sizeof(Source));
  for (int k = 0; k < points; k++)
    picture->points[k] = source_in_field(c, false, k, width);
  for (int k = 0; k < listed; k++)
    picture->discs[k] = source_in_field(c, true, k, width);
  uint64_t seed = nacre_case_integer(c, "seed");
  double radius = nacre_case_number_or(c, "source.radius", width / 100);
  for (int k = 0; k < random; k++) {
    double x = nacre_random_uniform(seed, DISC_STREAM, k, 0) - 0.5;
    double y = nacre_random_uniform(seed, DISC_STREAM, k, 1) - 0.5;
    picture->discs[listed + k] = (Source){width * CMPLX(x, y), radius};
  }
}

static Map rows_of_field(NacreRun *run, double width) {
  int points = (int)nacre_case_integer(run->input, "grid.points");
  int rank = nacre_rank(run->comm), ranks = nacre_ranks(run->comm);
  int first = (int)nacre_split(points, ranks, rank);
  Map map = {points, first, (int)nacre_split(points, ranks, rank + 1) - first, width / points};
  for (int k = 0; k < 2; k++) {
    map.angle[k] = nacre_alloc((size_t)map.rows * points, sizeof(double));
    map.shear[k] = nacre_alloc((size_t)map.rows * points, sizeof(double));
  }
  return map;
}

// Collective.
static void report(NacreRun *run, const Picture *picture) {
  const Image *images = picture->images;
  double magnification = 0, area = 0, resolved_area = 0, light = 0;
  size_t first = 0, beyond = 0;
  bool sound = true; // The string has been followed past the bright images of the first source.
  for (size_t k = 0; k < picture->image_count; k++) {
    bool cut_short = square_through(images[k].place) > picture->curve.reach;
    beyond += cut_short;
    if (!images[k].source) {
      magnification += 1 / fabs(images[first++].jacobian);
      sound &= !cut_short || fabs(images[k].jacobian) > 100 * fabs(images[0].jacobian);
    }
  }
  if (picture->point_count)
    nacre_values_set(&run->results, "images", (double)picture->image_count);
  if (picture->point_count && sound)
    nacre_values_set(&run->results, "magnification", magnification);
  if (first > 1 && sound)
    nacre_values_set(&run->results, "image_separation", cabs(images[0].place - images[1].place));
  if (beyond)
    nacre_run_log(run,
                  "warning: %zu images lie past the ends of the string, where its deflection is "
                  "cut short%s: raise string.scale or string.extent",
                  beyond, sound ? "" : ", so there is no magnification or separation");
  // The brightness is in sixteenths, so its sum is exact in any order.
  for (size_t i = 0; i < (size_t)picture->map.rows * picture->map.points; i++)
    light += picture->brightness[i];
  MPI_Allreduce(MPI_IN_PLACE, &light, 1, MPI_DOUBLE, MPI_SUM, run->comm);
  for (size_t k = 0; k < picture->disc_count; k++) {
    double radius = picture->discs[k].radius / picture->map.spacing;
    area += M_PI * radius * radius;
    resolved_area += radius >= 1 ? M_PI * radius * radius : 0;
  }
  if (resolved_area > 0.99 * area)
    nacre_values_set(&run->results, "disc_magnification", light / area);
  else if (area > 0)
    nacre_run_log(run, "there is no disc_magnification, as discs have radii under a pixel: raise "
                       "grid.points, or lower grid.width");
}

// The side of a square that holds every image of the sources in the field.
static double sky_width(const Deflector *deflector, double width, bool stored) {
  if (!stored) // A straight string deflects by at most pi |line|.
    return width + 4 * M_PI * cabs(deflector->pieces->line);
  // At a distance d from both the string and the source, that is at most strength/d.
  double strength = 0;
  for (const Piece *piece = deflector->pieces; piece < deflector->pieces + deflector->count;
       piece++) {
    width = fmax(width, fmax(square_through(piece->from), square_through(piece->to)));
    strength += piece->strength;
  }
  return width + 2 * sqrt(strength);
}

// The work that is worth keeping. The map is quicker to make again than to read.
typedef struct {
  ImageSearch search;
  Drawing drawing;
} Work;

static NacreArray brightness_array(const Map *map, NacreBox *box) {
  *box = (NacreBox){{map->first_row}, {map->rows, map->points}};
  return (NacreArray){
      "brightness", "discs seen here", "1", 2, {{"y", map->points}, {"x", map->points}}, 1, box};
}

// Collective.
static void load_work(NacreRun *run, const Map *map, Work *work) {
  NacreFile *saved = nacre_progress_open(run);
  if (!saved)
    return;
  NacreArray array = brightness_array(map, &(NacreBox){0});
  strings_search_load(run->comm, &work->search, saved);
  if (nacre_file_shape(saved, array.name, NULL) > 0)
    nacre_file_read(saved, &array, work->drawing.brightness);
  nacre_progress_close(run, saved);
}

// Collective. Saves the work if that is due, or if the run must stop. `map` is NULL before drawing.
static bool must_stop(NacreRun *run, const Map *map, const Work *work) {
  bool stopping = nacre_run_stopping(run);
  if (!stopping && !nacre_progress_due(run))
    return false;
  NacreFile *file = nacre_progress_create(run);
  strings_search_save(run->comm, &work->search, file);
  if (map) {
    NacreBox box;
    NacreArray array = brightness_array(map, &box);
    nacre_file_write(file, &array, work->drawing.brightness);
  }
  nacre_progress_publish(run, file);
  return stopping;
}

// Collective. This and the next are false after a stop.
static bool find_images(NacreRun *run, const ImageQuery *query, Work *work, Picture *picture) {
  while (!strings_search_images(run->comm, query, &work->search, nacre_clock() + SLICE_SECONDS))
    if (must_stop(run, NULL, work))
      return false;
  picture->images = strings_list_images(run->comm, query, &work->search, &picture->image_count);
  return true;
}

static bool draw_discs(NacreRun *run, Work *work, const Picture *picture) {
  for (;;) {
    int done = strings_draw_discs(&picture->map, picture->discs, picture->disc_count,
                                  &work->drawing, nacre_clock() + SLICE_SECONDS);
    MPI_Allreduce(MPI_IN_PLACE, &done, 1, MPI_INT, MPI_LAND, run->comm);
    if (done || must_stop(run, &picture->map, work))
      return done;
  }
}

// Collective.
static void observe(NacreRun *run, Picture *picture, double width) {
  const NacreCase *c = run->input;
  Universe universe = strings_universe(nacre_case_real(c, "physics.matter_density"));
  double ratio = strings_distance_ratio(&universe, nacre_case_real(c, "string.redshift"),
                                        nacre_case_real(c, "source.redshift"));
  nacre_values_set(&run->results, "distance_ratio", ratio);
  nacre_values_set(&run->results, "field_width", width);
  int mapping = nacre_timers_stage(run->timers, "deflection");
  int imaging = nacre_timers_stage(run->timers, "images");
  int output = nacre_timers_stage(run->timers, "output");

  picture->factor = 4 * nacre_case_real(c, "physics.tension") * ratio * ARCSECONDS;
  Deflector *deflector = strings_deflector_create(&picture->curve, picture->factor);
  picture->map = rows_of_field(run, width);
  Work work = {.drawing = strings_drawing(&picture->map, picture->disc_count)};
  picture->brightness = work.drawing.brightness;
  load_work(run, &picture->map, &work);

  nacre_timers_begin(run->timers, imaging);
  ImageQuery query = {deflector, picture->points, picture->point_count,
                      sky_width(deflector, width, nacre_case_has(c, "string.from")),
                      nacre_case_real(c, "output.faintest")};
  bool done = find_images(run, &query, &work, picture);
  nacre_timers_end(run->timers, imaging);

  if (done) {
    nacre_timers_begin(run->timers, mapping);
    strings_deflection_map(deflector, &picture->map);
    nacre_timers_end(run->timers, mapping);
    nacre_timers_begin(run->timers, imaging);
    done = draw_discs(run, &work, picture);
    nacre_timers_end(run->timers, imaging);
  }
  if (done) {
    report(run, picture);
    nacre_timers_begin(run->timers, output);
    strings_picture_write(picture, run);
    nacre_timers_end(run->timers, output);
  }
  free(work.search.images);
  strings_deflector_destroy(deflector);
}

void strings_lens_check_inputs(MPI_Comm comm, NacreCase *c) {
  double width;
  Picture picture = {string_in_field(comm, c, &width)};
  place_sources(c, width, &picture);
  strings_picture_clear(&picture);
}

void strings_lens(NacreRun *run) {
  double width;
  Picture picture = {string_in_field(run->comm, run->input, &width)};
  place_sources(run->input, width, &picture);
  if (!nacre_case_refused(run->input))
    observe(run, &picture, width);
  strings_picture_clear(&picture);
}
