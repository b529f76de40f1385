// The parts of a transform that depend on its precision. Each *_real.c file gives two tables.
#pragma once

#include "sphere/transpose.h"

// Between panels of doubles and the cells of a mode transpose.
typedef struct {
  void (*put)(NacreModeTranspose *transpose, const NacrePanel *panel, int rows, int count,
              const double *const *fields);
  void (*get)(NacreModeTranspose *transpose, const NacrePanel *panel, int count,
              double *const *fields);
} NacrePackStage;

// Between one batch of the mode transpose and the ring transpose's by_order.
typedef struct NacreLegendre NacreLegendre;
typedef struct {
  NacreLegendre *(*create)(const NacreLayout *layout, const NacreRing *rings,
                           const NacreModeTranspose *modes, const NacreRingTranspose *entries);
  void (*destroy)(NacreLegendre *self);
  void (*synthesise)(NacreLegendre *self, const NacrePass *pass, int batch);
  void (*analyse)(NacreLegendre *self, const NacrePass *pass, int batch);
} NacreLegendreStage;

// From the ring transpose's by_ring, through the pass's kernel, and back.
typedef struct NacreFourier NacreFourier;
typedef struct {
  NacreFourier *(*create)(const NacreLayout *layout, const NacreRing *rings,
                          const NacreRingTranspose *entries);
  void (*destroy)(NacreFourier *self);
  void (*run)(NacreFourier *self, const NacrePass *pass, int first_row, int rows);
} NacreFourierStage;

extern const NacrePackStage nacre_pack_double, nacre_pack_single;
extern const NacreLegendreStage nacre_legendre_double, nacre_legendre_single;
extern const NacreFourierStage nacre_fourier_double, nacre_fourier_single;
