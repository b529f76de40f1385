// Messages that say what is wrong with a setting, and where it was written.
#pragma once

#include "core/case/settings.h"
#include "nacre/case.h"

// Sets *error to "ORIGIN: NAME = VALUE: " and the text, and returns false.
bool nacre_setting_refuse(const NacreSetting *setting, char **error, const char *format, ...)
    NACRE_PRINTF(3);

// The same for a name that is not among the space-separated `known`, with the likely slip.
bool nacre_setting_unknown(const NacreSetting *setting, const char *word, const char *known,
                           char **error);

// The same for a value that is not what `key` takes.
bool nacre_setting_misfits(const NacreSetting *setting, const NacreKey *key, char **error);
