#include "models/strings/network/reconnect.h"

static void sort_by_number(const int64_t *number, Index *links, size_t count) {
  for (size_t k = 1; k < count; k++) {
    Index link = links[k];
    size_t place = k;
    for (; place && number[links[place - 1]] > number[link]; place--)
      links[place] = links[place - 1];
    links[place] = link;
  }
}

// A collapsed loop lies wholly at this site, so it has at most `count` links.
static void flag_if_collapsed(Network *network, Index link, size_t count) {
  Kind *kind = network->kind;
  if (kind[link] & COLLAPSED || !is_cusp(kind[link]))
    return;
  Index i = network->next[link];
  while (i != link && kind[i] == kind[link] && count--)
    i = network->next[i];
  if (i == link)
    for (; !(kind[i] & COLLAPSED); i = network->next[i])
      kind[i] |= COLLAPSED;
}

// Neighbours on a string meet at every cusp. Collapsed loops that fly together never cross.
static bool collide(const Network *network, Index i, Index j) {
  bool together = network->kind[i] & COLLAPSED && network->kind[i] == network->kind[j];
  return !together && network->next[i] != j && network->next[j] != i;
}

// In the order of their numbers, each link swaps successors with the first later one that it
// collides with, and that has not swapped yet.
int strings_reconnect(Network *network, Index *links, size_t count) {
  sort_by_number(network->number, links, count);
  for (size_t k = 0; k < count; k++)
    flag_if_collapsed(network, links[k], count);
  int swaps = 0;
  for (size_t k = 0; k < count; k++)
    for (size_t m = k + 1; m < count; m++)
      if (collide(network, links[k], links[m])) {
        Index i = links[k], j = links[m], after = network->next[i];
        network->next[i] = network->next[j];
        network->next[j] = after;
        for (k++; m > k; m--)
          links[m] = links[m - 1];
        links[k] = j;
        swaps++;
        break;
      }
  for (size_t k = 0; swaps && k < count; k++) {
    network->kind[links[k]] &= ~COLLAPSED;
    network->ahead[links[k]] = network->kind[network->next[links[k]]];
  }
  return swaps;
}
