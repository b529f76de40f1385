// The keys that belong to no term.
#pragma once

#include "nacre/case.h"

extern const NacreKey shell_geometry_keys[], shell_task_keys[];
