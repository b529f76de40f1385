#include "sphere/transform.h"

#include "nacre/base.h"
#include "sphere/stages.h"

#include <stdlib.h>

struct NacreTransform {
  const NacreLayout *layout;
  NacreRing *rings;
  NacreModeTranspose modes;
  NacreRingTranspose entries;
  NacreTraffic traffic;
  const NacrePackStage *pack;
  const NacreLegendreStage *legendre;
  const NacreFourierStage *fourier;
  NacreLegendre *legendre_data;
  NacreFourier *fourier_data;
  NacreTimers *timers;
  int synthesis_time, fourier_time, analysis_time, transpose_time;
};

NacreTransform *nacre_transform_create(MPI_Comm comm, const NacreLayout *layout,
                                       NacreTimers *timers) {
  NacreTransform *t = nacre_alloc(1, sizeof *t);
  bool single = layout->sphere.single;
  t->layout = layout;
  t->rings = nacre_rings_create(layout->rings);
  t->timers = timers;
  t->synthesis_time = nacre_timers_stage(timers, "synthesis");
  t->fourier_time = nacre_timers_stage(timers, "fourier");
  t->analysis_time = nacre_timers_stage(timers, "analysis");
  t->transpose_time = nacre_timers_stage(timers, "transpose");
  MPI_Comm working;
  MPI_Comm_split(comm, layout->idle ? MPI_UNDEFINED : 0, 0, &working);
  if (layout->idle)
    return t;
  t->modes = nacre_mode_transpose_create(working, layout);
  t->entries = nacre_ring_transpose_create(working, layout);
  MPI_Comm_free(&working);
  t->pack = single ? &nacre_pack_single : &nacre_pack_double;
  t->legendre = single ? &nacre_legendre_single : &nacre_legendre_double;
  t->fourier = single ? &nacre_fourier_single : &nacre_fourier_double;
  t->legendre_data = t->legendre->create(layout, t->rings, &t->modes, &t->entries);
  t->fourier_data = t->fourier->create(layout, t->rings, &t->entries);
  return t;
}

void nacre_transform_destroy(NacreTransform *t) {
  if (t->legendre) {
    t->legendre->destroy(t->legendre_data);
    t->fourier->destroy(t->fourier_data);
    nacre_mode_transpose_destroy(&t->modes);
    nacre_ring_transpose_destroy(&t->entries);
  }
  free(t->rings);
  free(t);
}

void nacre_transform_put(NacreTransform *t, const NacrePanel *panel, int rows, int count,
                         const double *const *fields) {
  t->pack->put(&t->modes, panel, rows, count, fields);
}

void nacre_transform_get(NacreTransform *t, const NacrePanel *panel, int count,
                         double *const *fields) {
  t->pack->get(&t->modes, panel, count, fields);
}

void nacre_transform_look_ahead(const NacreTransform *t, const NacrePanel *panel,
                                NacreLookahead *ahead) {
  for (int batch = 0; batch < t->modes.batches; batch++)
    nacre_lookahead_add(ahead, nacre_mode_transpose_panel(&t->modes, panel, batch),
                        panel->modes * t->modes.mode_bytes);
}

static void run_batch(NacreTransform *t, const NacrePass *pass, NacreTimers *timers, int batch,
                      int first, int rows) {
  nacre_timers_begin(timers, t->synthesis_time);
  t->legendre->synthesise(t->legendre_data, pass, batch);
  nacre_timers_end(timers, t->synthesis_time);
  nacre_ring_transpose_run(&t->entries, true, &t->traffic);

  nacre_timers_begin(timers, t->fourier_time);
  t->fourier->run(t->fourier_data, pass, first, rows);
  nacre_timers_end(timers, t->fourier_time);
  if (!pass->product_count)
    return;

  nacre_ring_transpose_run(&t->entries, false, &t->traffic);
  nacre_timers_begin(timers, t->analysis_time);
  t->legendre->analyse(t->legendre_data, pass, batch);
  nacre_timers_end(timers, t->analysis_time);
}

void nacre_transform_run(NacreTransform *t, const NacrePass *pass) {
  const NacreLayout *layout = t->layout;
  int first = nacre_layout_first_row(layout, layout->radial_rank);
  int end = nacre_layout_first_row(layout, layout->radial_rank + 1);
  end = layout->idle ? 0 : end < pass->rows ? end : pass->rows;
  int most_rows = nacre_layout_rows(layout, 0);
  if (most_rows > pass->rows)
    most_rows = pass->rows;

  // A pass that only makes fields is output, and counts towards its caller's stage.
  NacreTimers *timers = pass->product_count ? t->timers : NULL;
  // The other stages nest in this one, which so gets the transposes and the waiting.
  nacre_timers_begin(timers, t->transpose_time);
  if (!layout->idle)
    nacre_mode_transpose_run(&t->modes, true, &t->traffic);
  for (int batch = 0; batch * layout->batch < most_rows; batch++, first += layout->batch) {
    int rows = end - first < layout->batch ? end - first : layout->batch;
    if (rows > 0)
      run_batch(t, pass, timers, batch, first, rows);
    if (pass->batch_done)
      pass->batch_done(pass->context, first, rows > 0 ? rows : 0);
  }
  if (pass->product_count && !layout->idle)
    nacre_mode_transpose_run(&t->modes, false, &t->traffic);
  nacre_timers_end(timers, t->transpose_time);
}

const NacreRing *nacre_transform_rings(const NacreTransform *t) {
  return t->rings;
}

NacreTraffic nacre_transform_traffic(const NacreTransform *t) {
  return t->traffic;
}
