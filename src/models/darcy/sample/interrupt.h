// Work that may take long is given up once the run is told to stop, but not in its first seconds,
// so that short jobs still get on.
#pragma once

#include "nacre/model.h"

typedef struct {
  NacreRun *run; // NULL never gives up.
  double began;
  bool ended;
} Interrupt;

static inline Interrupt interrupt_for(NacreRun *run) {
  return (Interrupt){run, nacre_clock()};
}

// Whether this rank gives up.
static inline bool gives_up(Interrupt *p) {
  const double seconds = 1.5;
  p->ended |= p->run && nacre_clock() > p->began + seconds && nacre_run_stopping_here(p->run);
  return p->ended;
}

// Collective over `comm`, whose ranks then all give up if any has.
static inline bool give_up_together(Interrupt *p, MPI_Comm comm) {
  if (!p->run)
    return false;
  gives_up(p);
  MPI_Allreduce(MPI_IN_PLACE, &p->ended, 1, MPI_C_BOOL, MPI_LOR, comm);
  return p->ended;
}

// Collective over the run, which then stops.
static inline bool all_give_up(Interrupt *p) {
  return p->run && give_up_together(p, p->run->comm) && nacre_run_stopping(p->run);
}
