#include "core/input/formula_syntax.h"

#include "nacre/scalar.h"
#include "nacre/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Unlike fmin and fmax, these pass a NaN on, so that it cannot hide.
static double least(double a, double b) {
  return a < b || isnan(a) ? a : b;
}

static double most(double a, double b) {
  return a > b || isnan(a) ? a : b;
}

static double sign(double a) {
  return a > 0 ? 1 : a < 0 ? -1 : a;
}

static double choose(double condition, double yes, double no) {
  return isnan(condition) ? condition : condition != 0 ? yes : no;
}

const NacreFunction nacre_formula_functions[] = {{"sin", sin},
                                                 {"cos", cos},
                                                 {"tan", tan},
                                                 {"asin", asin},
                                                 {"acos", acos},
                                                 {"atan", atan},
                                                 {"sinh", sinh},
                                                 {"cosh", cosh},
                                                 {"tanh", tanh},
                                                 {"asinh", asinh},
                                                 {"acosh", acosh},
                                                 {"atanh", atanh},
                                                 {"exp", exp},
                                                 {"log", log},
                                                 {"ln", log},
                                                 {"log10", log10},
                                                 {"log2", log2},
                                                 {"sqrt", sqrt},
                                                 {"abs", fabs},
                                                 {"sign", sign},
                                                 {"floor", floor},
                                                 {"ceil", ceil},
                                                 {"erf", erf},
                                                 {"erfc", erfc},
                                                 {"atan2", .binary = atan2},
                                                 {"pow", .binary = pow},
                                                 {"min", .binary = least},
                                                 {"max", .binary = most},
                                                 {"if", .ternary = choose},
                                                 {0}};

static const char DIGITS[] = "0123456789";

// What is pending inside one pair of brackets.
typedef struct {
  const char *opening;
  const NacreFunction *function; // NULL if the brackets only group.
  int commas, questions;
  bool in_power, in_comparison;
} Level;

typedef struct {
  const char *text, *next, *variables;
  char *output;
  Level *level;
  bool wants_operand;
  char **used, **error;
} Scanner;

NACRE_PRINTF(3) static bool refuse(const Scanner *s, const char *at, const char *format, ...) {
  NACRE_SCOPED char *reason = NACRE_FORMAT_ARGUMENTS(format);
  if (!*at)
    return nacre_set_error(s->error, "at character %td, the end: %s", at - s->text + 1, reason);
  int shown = 0;
  while (shown < 12 && at[shown] && !(at[shown] & 0x80))
    shown++;
  return nacre_set_error(s->error, "at character %td%s%.*s%s: %s", at - s->text + 1,
                         shown ? " (\"" : "", shown, at, shown ? "\")" : "", reason);
}

// Passes over `length` characters, for which muParser gets `token`.
static bool accept(Scanner *s, size_t length, const char *token) {
  nacre_append(&s->output, "%s", token);
  s->next += length;
  return true;
}

static bool scan_number(Scanner *s) {
  const char *end = s->next + strspn(s->next, "0123456789.");
  if (*end && strchr("eEdD", *end)) {
    const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
    end = strspn(exponent, DIGITS) ? exponent + strspn(exponent, DIGITS) : end;
  }
  NACRE_SCOPED char *number = nacre_format("%.*s", (int)(end - s->next), s->next);
  double value;
  if (!nacre_parse_real(number, &value))
    return refuse(s, s->next, "%s is not a number that can be held", number);
  char *fortran = strpbrk(number, "dD");
  if (fortran)
    *fortran = 'e';
  s->wants_operand = false;
  return accept(s, strlen(number), number);
}

static bool refuse_name(const Scanner *s, const char *name, bool called) {
  NACRE_SCOPED char *known = called ? nacre_copy("") : nacre_format("%s pi e", s->variables);
  for (const NacreFunction *f = nacre_formula_functions; called && f->name; f++)
    nacre_append(&known, "%s ", f->name);
  const char *words = known + strspn(known, " ");
  NACRE_SCOPED char *list = nacre_word_list(words);
  NACRE_SCOPED char *likely = strlen(name) > 2 ? nacre_closest_word(words, name) : NULL;
  return refuse(s, s->next, "unknown %s %.40s: %s%s%suse %s", called ? "function" : "name", name,
                likely ? "did you mean " : "", likely ? likely : "", likely ? "? You can " : "",
                list);
}

static bool open_bracket(Scanner *s, const char *bracket, const NacreFunction *function) {
  *++s->level = (Level){bracket, function};
  nacre_append(&s->output, "%s", function ? function->name : "");
  return accept(s, bracket + 1 - s->next, "(");
}

static bool scan_name(Scanner *s) {
  size_t length = 0;
  while (isalnum((unsigned char)s->next[length]) || s->next[length] == '_')
    length++;
  NACRE_SCOPED char *name = nacre_format("%.*s", (int)length, s->next);
  NACRE_SCOPED char *word = nacre_format(" %s ", name);
  NACRE_SCOPED char *operands = nacre_format(" %s pi e ", s->variables);
  const char *after = s->next + length + strspn(s->next + length, " ");
  if (strstr(operands, word)) {
    if (nacre_word_position(s->variables, name) >= 0)
      nacre_append(s->used, "%s ", name);
    s->wants_operand = false;
    return accept(s, length, name);
  }
  for (const NacreFunction *f = nacre_formula_functions; f->name; f++)
    if (!strcmp(f->name, name))
      return *after == '(' ? open_bracket(s, after, f)
                           : refuse(s, s->next, "%s needs brackets, as in %s(...)", name, name);
  return refuse_name(s, name, *after == '(');
}

static bool starts_operand(char letter) {
  return isalnum((unsigned char)letter) || (letter && strchr("_.(", letter));
}

static bool scan_operand(Scanner *s) {
  char letter = *s->next;
  if (letter == '(')
    return open_bracket(s, s->next, NULL);
  if (isdigit((unsigned char)letter) || letter == '.')
    return scan_number(s);
  if (starts_operand(letter))
    return scan_name(s);
  if ((letter == '-' || letter == '+') && starts_operand(s->next[1 + strspn(s->next + 1, " ")]))
    return accept(s, 1, letter == '-' ? "-" : "");
  return refuse(s, s->next, "a number, a name or \"(\" must come here");
}

static int arity(const NacreFunction *function) {
  return !function || function->unary ? 1 : function->binary ? 2 : 3;
}

// At a comma, a closing bracket or the end.
static bool end_argument(Scanner *s) {
  Level *level = s->level;
  const char *at = s->next;
  int wanted = arity(level->function);
  if (level->questions)
    return refuse(s, at, "a \"?\" lacks its \":\"");
  if (!*at)
    return !level->opening || refuse(s, level->opening, "this \"(\" is never closed");
  if (*at == ')' && !level->opening)
    return refuse(s, at, "this \")\" closes nothing");
  level->commas += *at == ',';
  if (level->commas >= wanted && isdigit((unsigned char)at[-1]) && isdigit((unsigned char)at[1]))
    return refuse(s, at, "a number takes no decimal comma or thousands comma: write 0.35 or 1e5");
  if (*at == ',' && !level->function)
    return refuse(s, at, "a comma only separates the arguments of a function");
  if (*at == ',' ? level->commas >= wanted : level->commas + 1 < wanted)
    return refuse(s, at, "%s takes %d argument%s", level->function->name, wanted,
                  wanted > 1 ? "s" : "");
  level->in_power = level->in_comparison = false;
  s->wants_operand = *at == ',';
  s->level -= *at == ')';
  return accept(s, 1, *at == ',' ? "," : ")");
}

static bool scan_operator(Scanner *s) {
  enum Kind { POWER, ARITHMETIC, COMPARISON, LOGIC };
  static const struct {
    const char *text;
    enum Kind kind;
  } operators[] = {{"**", POWER},      {"^", POWER},       {"*", ARITHMETIC},  {"/", ARITHMETIC},
                   {"+", ARITHMETIC},  {"-", ARITHMETIC},  {"<=", COMPARISON}, {">=", COMPARISON},
                   {"==", COMPARISON}, {"!=", COMPARISON}, {"<", COMPARISON},  {">", COMPARISON},
                   {"&&", LOGIC},      {"||", LOGIC},      {"?", LOGIC},       {":", LOGIC}};
  Level *level = s->level;
  const char *at = s->next;
  size_t i = 0;
  while (i < NACRE_COUNT(operators) && !nacre_starts_with(at, operators[i].text))
    i++;
  if (i == NACRE_COUNT(operators))
    return refuse(s, at, "%s",
                  *at == '='            ? "write only the right-hand side, or == to compare"
                  : starts_operand(*at) ? "an operator is missing, such as * to multiply"
                                        : "this is not an operator: use + - * / or ^");
  enum Kind kind = operators[i].kind;
  if (kind == POWER && level->in_power)
    return refuse(s, at, "a^b^c is ambiguous: write (a^b)^c or a^(b^c)");
  if (kind == COMPARISON && level->in_comparison)
    return refuse(s, at, "comparisons do not chain: write a < b && b < c");
  level->questions += (*at == '?') - (*at == ':');
  if (level->questions < 0)
    return refuse(s, at, "this \":\" has no \"?\" before it");
  level->in_power = kind == POWER;
  level->in_comparison = kind == COMPARISON || (level->in_comparison && kind != LOGIC);
  s->wants_operand = true;
  return accept(s, strlen(operators[i].text), kind == POWER ? "^" : operators[i].text);
}

static bool scan(Scanner *s) {
  for (;;) {
    s->next += strspn(s->next, " ");
    char letter = *s->next;
    if (letter & 0x80)
      return refuse(s, s->next,
                    "this character is outside ASCII, as a no-break space, a long dash or a Greek "
                    "letter is: type it again, or spell it out");
    if (!(s->wants_operand                  ? scan_operand(s)
          : !letter || strchr(",)", letter) ? end_argument(s)
                                            : scan_operator(s)))
      return false;
    if (!letter)
      return true;
  }
}

char *nacre_formula_translate(const char *text, const char *variables, char **used, char **error) {
  NACRE_SCOPED Level *levels = nacre_alloc(strlen(text) + 1, sizeof *levels);
  Scanner s = {text, text, variables, NULL, levels, .wants_operand = true, used, error};
  if (scan(&s))
    return s.output;
  free(s.output);
  return NULL;
}
