// The generator behind all random numbers.
#pragma once

#include <stdint.h>

typedef struct {
  uint64_t v[4];
} NacreWords;

// Philox4x64-10 (Salmon et al. 2011), word for word as Random123 and NumPy give it. It is written
// out so that a build from modules or conda needs no library for it.
static inline NacreWords nacre_philox(uint64_t seed, uint64_t stream, NacreWords x) {
  for (int round = 0; round < 10; round++) {
    unsigned __int128 a = (unsigned __int128)0xD2E7470EE14C6C93 * x.v[0];
    unsigned __int128 b = (unsigned __int128)0xCA5A826395121157 * x.v[2];
    x = (NacreWords){{(uint64_t)(b >> 64) ^ x.v[1] ^ seed, (uint64_t)b,
                      (uint64_t)(a >> 64) ^ x.v[3] ^ stream, (uint64_t)a}};
    seed += 0x9E3779B97F4A7C15;
    stream += 0xBB67AE8584CAA73B;
  }
  return x;
}
