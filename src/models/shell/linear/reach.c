#include "models/shell/linear/reach.h"

#include "models/shell/linear/operator.h"
#include "nacre/text.h"

#include <string.h>

static bool is_zero(const Physics *physics, const NacreCoupling *coupling) {
  enum { SAMPLES = 65 };
  bool zero = true;
  for (int i = 0; i < SAMPLES && zero; i++)
    for (int l = 1; l <= 1024; l *= 4)
      zero &= coupling->coefficient(coupling->data, physics, l,
                                    physics->radius[INNER] + i / (SAMPLES - 1.0)) == 0;
  return zero;
}

static bool touches(const Physics *physics, const Boundary *boundary, int field) {
  bool found = false;
  for (int p = 0; p < boundary->probe_count; p++)
    found |= physics->variables[boundary->probes[p].variable].field == field;
  for (const WallUnknown *z = boundary->unknowns; z < boundary->unknowns + boundary->unknown_count;
       z++)
    found |= z->is_offset && physics->variables[z->variable].field == field;
  return found;
}

static bool term_ties(const LinearTerm *term, const Field *from, const Field *to) {
  bool tied = false;
  for (int row = 0; row < shell_parts(to); row++)
    for (int column = 0; column < shell_parts(from); column++)
      for (int l = 2; l <= 4; l++)
        tied |= term->ties(term->data, (Block){to->variable + row, 3},
                           (Block){from->variable + column, l});
  return tied;
}

static bool acts_on(const Physics *physics, int from, int to) {
  if (from == to || !shell_is_linear_field(&physics->fields[to]))
    return false;
  bool acts = false;
  for (int k = 0; k < physics->coupling_count; k++) {
    const NacreCoupling *coupling = &physics->couplings[k].shown;
    acts |= coupling->from == from && coupling->to == to && !is_zero(physics, coupling);
  }
  for (int k = 0; k < physics->linear_count; k++)
    acts |= term_ties(physics->linear_terms[k], &physics->fields[from], &physics->fields[to]);
  for (const Boundary *b = physics->boundaries; b < physics->boundaries + physics->boundary_count;
       b++)
    acts |= touches(physics, b, from) && touches(physics, b, to);
  return acts;
}

static bool matters(const Physics *physics, int field) {
  bool found = physics->fields[field].kind != SCALAR;
  for (int to = 0; to < physics->field_count; to++)
    found |= acts_on(physics, field, to);
  return found;
}

static void activate(const Physics *physics, int field, Field *fields) {
  fields[field].passive = false;
  for (int to = 0; to < physics->field_count; to++)
    if (fields[to].passive && acts_on(physics, field, to) && matters(physics, to))
      activate(physics, to, fields);
}

Physics shell_narrow(const Physics *physics, const bool *forced) {
  Physics narrow = *physics;
  narrow.fields = nacre_alloc(physics->field_count, sizeof(Field));
  memcpy(narrow.fields, physics->fields, physics->field_count * sizeof(Field));
  for (int f = 0; f < physics->field_count; f++)
    narrow.fields[f].passive = true;
  for (int f = 0; f < physics->field_count; f++)
    if (forced[f] && shell_is_linear_field(&physics->fields[f]))
      activate(physics, f, narrow.fields);
  return narrow;
}
