// Snapshots and means for ParaView: a closed shell, with Cartesian velocity.
#pragma once

#include "nacre/view.h"

// The model's hook.
void shell_view(NacreFile *file, NacreView *view);
