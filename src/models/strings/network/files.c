#include "models/strings/network/files.h"

#include "models/strings/network/sequence.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// A share of the rows of a table.
typedef struct {
  NacreFile *file;
  NacreAxis axis;
  int64_t first, count;
} Rows;

static const NacreAxis COMPONENTS = {"component", 3, NULL, "x, y or z", "1"};

// A column, or one for each place along `across`.
static void write_rows(const Rows *rows, const char *name, const char *long_name, const char *units,
                       const NacreAxis *across, const double *data) {
  NacreBox box = {{rows->first}, {rows->count, across ? across->size : 0}};
  NacreArray array = {name, long_name, units, across ? 2 : 1, {rows->axis}, 1, &box};
  if (across)
    array.axes[1] = *across;
  nacre_file_write(rows->file, &array, data);
}

// Collective. This rank's share of the links, in the order of their numbers.
static Link *links_by_number(const Network *network, const Share *share) {
  Exchange exchange = strings_exchange_open(network->comm);
  for (size_t i = 0; i < network->count; i++)
    if (owns(network, i))
      exchange_count(&exchange, share_owner(share, network->number[i]));
  Link *links = strings_exchange_outbox(&exchange, sizeof *links);
  for (size_t i = 0; i < network->count; i++)
    if (owns(network, i))
      links[exchange_place(&exchange, share_owner(share, network->number[i]))] =
          link_at(network, i);
  links = strings_exchange_send(&exchange, links, sizeof *links);
  if ((int64_t)exchange.received != share->count)
    nacre_abort("bug: the network has lost or gained links");
  strings_exchange_close(&exchange);
  return links;
}

void strings_save_links(const Network *network, NacreFile *checkpoint) {
  Share share = strings_share(network->comm, network->total);
  NACRE_SCOPED Link *links = links_by_number(network, &share);
  Rows rows = {checkpoint, {"link", share.total, NULL, "number", "1"}, share.first, share.count};
  NACRE_SCOPED double *column = nacre_alloc(share.count, sizeof *column);
  double side = network->box.side;
  for (const Link *link = links; link < links + share.count; link++)
    column[link->number - share.first] =
        coordinate(link->end, 0) +
        side * (coordinate(link->end, 1) + side * coordinate(link->end, 2));
  write_rows(&rows, "end", "site of its end, as x + side (y + side z)", "1", NULL, column);
  for (const Link *link = links; link < links + share.count; link++)
    column[link->number - share.first] = (double)link->kind;
  write_rows(&rows, "kind", "a + 8 b, with directions from 0 to 5 for +x, -x, +y, -y, +z, -z", "1",
             NULL, column);
  for (const Link *link = links; link < links + share.count; link++)
    column[link->number - share.first] = (double)link->next;
  write_rows(&rows, "next", "number of the link that follows", "1", NULL, column);
}

void strings_load_links(Network *network, NacreFile *checkpoint) {
  int64_t shape[NACRE_MAX_DIMENSIONS] = {0}, side = network->box.side;
  nacre_file_shape(checkpoint, "end", shape);
  Share share = strings_share(network->comm, shape[0]);
  const char *names[] = {"end", "kind", "next"};
  double *columns[3];
  for (int k = 0; k < 3; k++) {
    columns[k] = nacre_alloc(share.count, sizeof(double));
    NacreBox box = {{share.first}, {share.count}};
    nacre_file_read(checkpoint, &(NacreArray){names[k], .dimensions = 1, .box_count = 1, &box},
                    columns[k]);
  }
  int64_t count = nacre_file_error(checkpoint) ? 0 : share.count;
  Link *links = nacre_alloc(count, sizeof *links);
  for (int64_t i = 0; i < count; i++) {
    int64_t site = (int64_t)columns[0][i];
    int x[3] = {(int)(site % side), (int)(site / side % side), (int)(site / side / side)};
    links[i] = (Link){site_at(x), (Kind)columns[1][i], share.first + i, (int64_t)columns[2][i]};
  }
  for (int k = 0; k < 3; k++)
    free(columns[k]);
  strings_network_fill(network, links, count);
}

static void write_links(const Sequence *sequence, int side, NacreFile *file, double *data) {
  const Entry *entries = sequence->entries;
  int64_t first = sequence->share.first, count = sequence->share.count;
  Rows rows = {
      file, {"link", sequence->share.total, NULL, "link, string by string", "1"}, first, count};
  for (int64_t i = 0; i < count; i++)
    for (int axis = 0; axis < 3; axis++)
      data[3 * i + axis] = coordinate(entries[i].end, axis);
  write_rows(&rows, "position", "end of the link", "delta", &COMPONENTS, data);
  for (int64_t i = 0; i < count; i++) {
    bool wraps = false;
    for (int axis = 0; axis < 3; axis++)
      wraps |= (unsigned)(coordinate(entries[i].end, axis) - span(entries[i].kind, axis)) >=
               (unsigned)side;
    data[2 * i] = (double)(first + i + (wraps ? 0 : entries[i].offset ? -1 : entries[i].links - 1));
    data[2 * i + 1] = (double)(first + i);
  }
  write_rows(&rows, "line", "positions to join; the same twice if the link crosses a face", "1",
             &(NacreAxis){"extremity", 2, NULL, "start or end", "1"}, data);
  for (int64_t i = 0; i < count; i++)
    for (int axis = 0; axis < 3; axis++)
      data[3 * i + axis] = 0.5 * (component(backward_mover(entries[i].kind), axis) -
                                  component(forward_mover(entries[i].kind), axis));
  write_rows(&rows, "velocity", "velocity of the link", "c", &COMPONENTS, data);
  for (int64_t i = 0; i < count; i++)
    data[i] = 2 * (double)entries[i].links;
  write_rows(&rows, "string_length", "invariant length of the link's string", "delta", NULL, data);
}

static void write_index(const Sequence *sequence, NacreFile *file, double *data) {
  int64_t count = 0;
  double *sizes = data + sequence->share.count;
  for (int64_t i = 0; i < sequence->share.count; i++)
    if (!sequence->entries[i].offset) {
      data[count] = (double)(sequence->share.first + i);
      sizes[count++] = (double)sequence->entries[i].links;
    }
  Rows rows = {file, {"string", count, NULL, "string", "1"}, count, count};
  strings_sum(sequence->comm, &rows.axis.size, 1);
  strings_sum_before(sequence->comm, &rows.first, 1);
  write_rows(&rows, "first_link", "where the string starts", "1", NULL, data);
  write_rows(&rows, "links", "links in the string", "1", NULL, sizes);
}

void strings_write_strings(const Network *network, int64_t fewest_links, NacreFile *file) {
  Sequence sequence = strings_sequence(network, fewest_links);
  NACRE_SCOPED double *data = nacre_alloc(sequence.share.count, 3 * sizeof *data);
  nacre_file_set_number(file, "side", network->box.side);
  write_links(&sequence, network->box.side, file, data);
  write_index(&sequence, file, data);
  free(sequence.entries);
}

void strings_write_loops(const Census *census, int64_t long_links, NacreFile *file) {
  double from[OCTAVES], loops[OCTAVES], length[OCTAVES];
  int count = 0;
  for (int k = 1; k < OCTAVES && (int64_t)1 << k < long_links; k++, count++) {
    from[count] = ldexp(2, k);
    loops[count] = (double)census->loops[k];
    length[count] = 2 * (double)census->loop_links[k];
  }
  NacreAxis axis = {"loop_size", count, from, "least length in a bin, and half the next's",
                    "delta"};
  nacre_file_write_whole(file, &(NacreArray){"loops", "loops in the bin", "1", 1, {axis}}, loops);
  nacre_file_write_whole(
      file, &(NacreArray){"length_in_loops", "their total length", "delta", 1, {axis}}, length);
}

void strings_write_fractal(const Fractal *fractal, NacreFile *file) {
  NacreAxis axis = {"arc_length", fractal->count, fractal->length,
                    "invariant length between two points on a long string", "delta"};
  nacre_file_write_whole(
      file, &(NacreArray){"distance", "root mean square distance between them", "delta", 1, {axis}},
      fractal->distance);
}
