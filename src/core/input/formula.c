#include "nacre/formula.h"

#include "core/input/formula_syntax.h"
#include "nacre/text.h"

#include <math.h>
#include <muParserDLL.h>
#include <stdlib.h>
#include <string.h>

struct NacreFormula {
  muParserHandle_t parser;
  char *used; // The variables that appear, between spaces.
  size_t count;
  double *values; // The parser holds their addresses.
};

static void define_names(NacreFormula *formula, const char *variables) {
  muParserHandle_t parser = formula->parser;
  // muParser's own _pi has 13 digits, and its log has had two bases.
  mupClearConst(parser);
  mupClearFun(parser);
  for (const NacreFunction *f = nacre_formula_functions; f->name; f++)
    if (f->unary)
      mupDefineFun1(parser, f->name, f->unary, true);
    else if (f->binary)
      mupDefineFun2(parser, f->name, f->binary, true);
    else
      mupDefineFun3(parser, f->name, f->ternary, true);
  mupDefineConst(parser, "pi", M_PI);
  mupDefineConst(parser, "e", M_E);
  NACRE_SCOPED char *words = nacre_copy(variables);
  formula->values = nacre_alloc(strlen(variables) + 1, sizeof *formula->values);
  for (char *rest = words, *name; (name = strtok_r(rest, " ", &rest));)
    mupDefineVar(parser, name, &formula->values[formula->count++]);
}

NacreFormula *nacre_formula_create(const char *text, const char *variables, char **error) {
  NacreFormula *formula = nacre_alloc(1, sizeof *formula);
  formula->parser = mupCreate(muBASETYPE_FLOAT);
  NACRE_SCOPED char *expression = nacre_formula_translate(text, variables, &formula->used, error);
  if (expression) {
    define_names(formula, variables);
    mupSetExpr(formula->parser, expression);
    mupEval(formula->parser); // The first evaluation compiles it.
    if (!mupError(formula->parser))
      return formula;
    nacre_set_error(error, "%s", mupGetErrorMsg(formula->parser));
  }
  nacre_formula_destroy(formula);
  return NULL;
}

void nacre_formula_destroy(NacreFormula *formula) {
  if (!formula)
    return;
  mupRelease(formula->parser);
  free(formula->used);
  free(formula->values);
  free(formula);
}

double nacre_formula_value(NacreFormula *formula, const double *values) {
  for (size_t i = 0; i < formula->count; i++)
    formula->values[i] = values[i];
  return mupEval(formula->parser);
}

bool nacre_formula_uses(const NacreFormula *formula, const char *variables) {
  NACRE_SCOPED char *words = nacre_copy(variables);
  for (char *rest = words, *name; (name = strtok_r(rest, " ", &rest));)
    if (nacre_word_position(formula->used, name) >= 0)
      return true;
  return false;
}
