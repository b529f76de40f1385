#include "core/base/version.h"

const char nacre_version[] = NACRE_VERSION " (" NACRE_COMMIT ")";
