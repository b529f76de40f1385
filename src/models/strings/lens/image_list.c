// The images that a search has found: as one list without repeats, and in a run's progress.
#include "models/strings/exchange.h"
#include "models/strings/lens/images.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A total order, so that the ranks' shares do not matter.
static int brightest_first(const void *a, const void *b) {
  const Image *one = a, *other = b;
  double keys[] = {(double)(one->source - other->source),
                   fabs(one->jacobian) - fabs(other->jacobian), creal(one->place - other->place),
                   cimag(one->place - other->place)};
  for (size_t k = 0; k < NACRE_COUNT(keys); k++)
    if (keys[k] != 0)
      return keys[k] > 0 ? 1 : -1;
  return 0;
}

// Discs overlap, so an image may be found more than once. Returns how many differ.
static size_t drop_repeats(Image *images, size_t count, double width) {
  qsort(images, count, sizeof *images, brightest_first);
  size_t kept = 0;
  for (const Image *image = images; image < images + count; image++) {
    // A bright image's place is less sure, by its magnification.
    double same = 100 * IMAGE_TOLERANCE * width * fmax(1, 1 / fabs(image->jacobian));
    bool known = false;
    for (size_t k = kept; k-- && images[k].source == image->source;)
      known |=
          cabs(images[k].place - image->place) <= same && images[k].jacobian * image->jacobian > 0;
    if (!known)
      images[kept++] = *image;
  }
  return kept;
}

Image *strings_list_images(MPI_Comm comm, const ImageQuery *query, const ImageSearch *search,
                           size_t *count) {
  *count = search->count;
  Image *images = strings_gather(comm, search->images, count, sizeof *images);
  *count = drop_repeats(images, *count, query->width);
  return images;
}

enum { IMAGE_NUMBERS = 4 };

void strings_search_save(MPI_Comm comm, const ImageSearch *search, NacreFile *file) {
  size_t count = search->count;
  NACRE_SCOPED Image *images = strings_gather(comm, search->images, &count, sizeof *images);
  NACRE_SCOPED double *table = nacre_alloc(count, IMAGE_NUMBERS * sizeof *table);
  for (size_t k = 0; k < count; k++) {
    double row[IMAGE_NUMBERS] = {(double)images[k].source, creal(images[k].place),
                                 cimag(images[k].place), images[k].jacobian};
    memcpy(table + IMAGE_NUMBERS * k, row, sizeof row);
  }
  nacre_file_write_whole(file,
                         &(NacreArray){"images",
                                       "source, x, y and det A",
                                       "1",
                                       2,
                                       {{"image", (int64_t)count}, {"quantity", IMAGE_NUMBERS}}},
                         table);
  nacre_file_write_whole(
      file,
      &(NacreArray){"done", "share that has been searched", "1", 1, {{"square", SHARED_SQUARES}}},
      search->done);
  nacre_file_set_number(file, "first_point", (double)search->first_point);
}

void strings_search_load(MPI_Comm comm, ImageSearch *search, NacreFile *file) {
  search->first_point = (size_t)nacre_file_number(file, "first_point");
  NacreBox box = {.count = {SHARED_SQUARES}};
  nacre_file_read(file, &(NacreArray){"done", .dimensions = 1, .box_count = 1, &box}, search->done);
  int64_t shape[NACRE_MAX_DIMENSIONS] = {0};
  nacre_file_shape(file, "images", shape);
  NACRE_SCOPED double *table = nacre_file_read_whole(file, "images");
  for (int64_t k = 0; table && !nacre_rank(comm) && k < shape[0]; k++) {
    const double *row = table + IMAGE_NUMBERS * k;
    NACRE_APPEND(search->images, search->count) =
        (Image){(int64_t)row[0], CMPLX(row[1], row[2]), row[3]};
  }
}
