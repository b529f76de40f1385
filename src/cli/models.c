// The models in the program. The Makefile defines NACRE_MODELS as MODEL(NAME) for each folder
// src/models/NAME, which defines nacre_NAME.
#include "nacre/model.h"

#define MODEL(name) extern const NacreModel nacre_##name;
NACRE_MODELS
#undef MODEL

#define MODEL(name) &nacre_##name,
const NacreModel *const nacre_models[] = {NACRE_MODELS NULL};
