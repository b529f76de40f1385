// The XDMF text of a view.
#include "core/files/view.h"
#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>

static char *escape(const char *text) {
  char *escaped = nacre_copy("");
  for (; *text; text++)
    if (strchr("<>&\"'", *text))
      nacre_append(&escaped, "&#%d;", *text);
    else
      nacre_append(&escaped, "%c", *text);
  return escaped;
}

static char *dimensions(const NacreView *view) {
  return nacre_format("%lld %lld %lld", (long long)view->size[0], (long long)view->size[1],
                      (long long)view->size[2]);
}

static void append_item(char **xml, const NacreView *view, const char *name, const char *type,
                        const char *shape) {
  NACRE_SCOPED char *file = escape(view->name), *array = escape(name);
  nacre_append(xml,
               "    <DataItem Format=\"HDF\" NumberType=\"%s\" Precision=\"8\" "
               "Dimensions=\"%s\">%s.%s:/%s</DataItem>\n",
               type, shape, file, view->kind == NACRE_CURVED ? "view" : "h5", array);
}

static void append_array(char **xml, const NacreView *view, const char *name) {
  NACRE_SCOPED char *shape = dimensions(view);
  append_item(xml, view, name, "Float", shape);
}

// The rows of one of the file's arrays, and in `columns` the values in each.
static long long rows_of(const NacreView *view, const char *name, long long *columns) {
  int64_t shape[NACRE_MAX_DIMENSIONS] = {0, 1};
  if (nacre_file_shape(view->shown, name, shape) < 1)
    nacre_abort("bug: %s.h5 has no array %s to show", view->name, name);
  *columns = shape[1];
  return shape[0];
}

static void append_table(NacreView *view, const char *name, const char *type) {
  long long columns, rows = rows_of(view, name, &columns);
  NACRE_SCOPED char *shape = nacre_format(columns > 1 ? "%lld %lld" : "%lld", rows, columns);
  append_item(&view->elements, view, name, type, shape);
}

void nacre_view_set_lines(NacreView *view, const char *points, const char *lines) {
  view->kind = NACRE_LINES;
  nacre_append(&view->elements,
               "  <Topology TopologyType=\"Polyline\" NodesPerElement=\"2\" "
               "NumberOfElements=\"%lld\">\n",
               rows_of(view, lines, &(long long){0}));
  append_table(view, lines, "Int");
  nacre_append(&view->elements, "  </Topology>\n  <Geometry GeometryType=\"XYZ\">\n");
  append_table(view, points, "Float");
  nacre_append(&view->elements, "  </Geometry>\n");
}

void nacre_view_set_box(NacreView *view, const char *const axes[3]) {
  view->kind = NACRE_BOX;
  nacre_append(&view->elements, "  <Geometry GeometryType=\"VXVYVZ\">\n");
  for (int d = 2; d >= 0; d--) {
    view->size[d] = axes[d] ? rows_of(view, axes[d], &(long long){0}) : 1;
    if (axes[d])
      append_table(view, axes[d], "Float");
    else
      nacre_append(&view->elements, "    <DataItem Format=\"XML\" Dimensions=\"1\">0</DataItem>\n");
  }
  nacre_append(&view->elements, "  </Geometry>\n");
}

// The arrays that some formulas name, each once.
typedef struct {
  int count;
  char *names, *items, *variables;
} Operands;

// The formula with each name replaced by `sigil` and the operand's number.
static char *number_operands(const NacreView *view, const char *formula, char sigil,
                             Operands *operands) {
  char *numbered = NULL;
  while (*formula) {
    int length = (int)strcspn(formula, "()+-*/");
    if (!length) {
      nacre_append(&numbered, "%c", *formula++);
      continue;
    }
    NACRE_SCOPED char *name = nacre_format("%.*s", length, formula);
    if (!operands->count || nacre_word_position(operands->names, name) < 0) {
      nacre_append(&operands->names, "%s ", name);
      nacre_append(&operands->variables, "%sV%d", operands->count ? "|" : "", operands->count);
      append_array(&operands->items, view, name);
      operands->count++;
    }
    nacre_append(&numbered, "%c%d", sigil, nacre_word_position(operands->names, name));
    formula += length;
  }
  return numbered;
}

// ParaView has readers for XDMF 2 and 3, and each works out only its own kind of function. So both
// are given: version 3 takes the first, and version 2 skips it. Version 3 also refuses its own kind
// unless that has the ItemType and Function of the other, though it then leaves them unused.
static void append_vector(NacreView *view, const char *const formulas[3]) {
  Operands operands = {0};
  char *two[3], *three[3];
  for (int k = 0; k < 3; k++) {
    two[k] = number_operands(view, formulas[k], '$', &operands);
    three[k] = number_operands(view, formulas[k], 'V', &operands);
  }
  NACRE_SCOPED char *shape = dimensions(view);
  nacre_append(&view->elements,
               "   <Function Expression=\"(%s#%s)#%s\" VariableNames=\"%s\" "
               "ItemType=\"Function\" Function=\"$0\" Dimensions=\"%s 3\">\n%s   </Function>\n",
               three[0], three[1], three[2], operands.variables, shape, operands.items);
  nacre_append(&view->elements,
               "   <DataItem ItemType=\"Function\" Function=\"JOIN(%s, %s, %s)\" "
               "Dimensions=\"%s 3\">\n%s   </DataItem>\n",
               two[0], two[1], two[2], shape, operands.items);
  for (int k = 0; k < 3; k++) {
    free(two[k]);
    free(three[k]);
  }
  free(operands.names);
  free(operands.items);
  free(operands.variables);
}

void nacre_view_set_points(NacreView *view, const char *const formulas[3]) {
  nacre_append(&view->elements, "  <Geometry GeometryType=\"XYZ\">\n");
  append_vector(view, formulas);
  nacre_append(&view->elements, "  </Geometry>\n");
}

static void show(NacreView *view, const char *name, const char *const *formulas) {
  NACRE_SCOPED char *label = escape(name);
  long long columns = formulas ? 3 : 1;
  if (view->kind == NACRE_LINES)
    rows_of(view, name, &columns);
  nacre_append(&view->elements, "  <Attribute Name=\"%s\" AttributeType=\"%s\" Center=\"Node\">\n",
               label, columns == 3 ? "Vector" : "Scalar");
  if (formulas)
    append_vector(view, formulas);
  else if (view->kind == NACRE_LINES)
    append_table(view, name, "Float");
  else
    append_array(&view->elements, view, name);
  nacre_append(&view->elements, "  </Attribute>\n");
}

void nacre_view_show(NacreView *view, const char *name) {
  show(view, name, NULL);
}

void nacre_view_show_vector(NacreView *view, const char *name, const char *const formulas[3]) {
  show(view, name, formulas);
}

char *nacre_view_xdmf(const NacreView *view) {
  NACRE_SCOPED char *shape = dimensions(view);
  NACRE_SCOPED char *mesh = nacre_format("  <Topology TopologyType=\"%s\" Dimensions=\"%s\"/>\n",
                                         view->kind == NACRE_BOX ? "3DRectMesh" : "3DSMesh", shape);
  return nacre_format("<?xml version=\"1.0\"?>\n"
                      "<Xdmf Version=\"2.0\"><Domain>\n"
                      " <Grid Name=\"grid\" GridType=\"Uniform\">\n"
                      "  <Time Value=\"%.17g\"/>\n"
                      "%s%s </Grid>\n"
                      "</Domain></Xdmf>\n",
                      nacre_file_number(view->shown, "time"), view->kind == NACRE_LINES ? "" : mesh,
                      view->elements);
}
