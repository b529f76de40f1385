#pragma once

#include "nacre/case.h"

extern const NacreKey strings_keys[];
