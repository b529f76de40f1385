// Views as core sees them. view.c makes the virtual datasets, and xdmf.c the text.
#pragma once

#include "nacre/model.h"

#include <hdf5.h>

struct NacreView {
  NacreFile *shown;
  char *name; // Of the shown file, without its folder and ending.
  hid_t id;
  int64_t size[3], *picks[3];
  enum { NACRE_CURVED, NACRE_BOX, NACRE_LINES } kind; // Only the first has a file NAME.view.
  char *elements;                                     // The grid's XML so far.
};

// Writes the model's view, if it has one, of the published file `path`, which ends with ".h5".
bool nacre_view_write(const NacreModel *model, const char *path, char **error);

// The whole of NAME.xdmf.
char *nacre_view_xdmf(const NacreView *view);
