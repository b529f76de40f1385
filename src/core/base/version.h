// Which code, and which layout of files, this is.
#pragma once

// Files carry this number. A release reads every format up to its own.
enum { NACRE_FORMAT_VERSION = 2 };

// As "0.1.0 (1a2b3c4)".
extern const char nacre_version[];
