/* Lists that allocate nothing for an item. */
#pragma once

#include "pe/base.h"

/* A place in a circular list. The list itself is a link too. */
struct chain {
    struct chain *next, *previous;
};

static inline void list_init(struct chain *list)
{
    list->next = list->previous = list;
}

static inline void list_append(struct chain *list, struct chain *link)
{
    *link = (struct chain){list, list->previous};
    list->previous->next = link;
    list->previous = link;
}

static inline void list_remove(struct chain *link)
{
    link->next->previous = link->previous;
    link->previous->next = link->next;
    link->next = NULL;
}

#define LIST_EACH(list, link) for (struct chain *link = (list)->next; link != (list); link = link->next)

/* Items in the order of their coming, which can be searched by source however many there are. The buckets
 * grow with the items, not with the ranks. */
struct pile {
    struct chain *buckets, first;
    uint32_t mask, count;
};

struct pile_item {
    struct chain link;
    int32_t source;
};

struct mpi_rank;

void pile_init(struct pile *pile);
void pile_grow(struct mpi_rank *mpi, struct pile *pile);

/* Holds all the items of that source, and perhaps others. */
static inline struct chain *pile_bucket(const struct pile *pile, int32_t source)
{
    return &pile->buckets[((uint32_t)source * 0x9e3779b1U >> 12) & pile->mask];
}

static inline void pile_add(struct mpi_rank *mpi, struct pile *pile, struct pile_item *item)
{
    if (G_UNLIKELY(++pile->count > 2 * pile->mask + 16))
        pile_grow(mpi, pile);
    list_append(pile_bucket(pile, item->source), &item->link);
}

static inline void pile_remove(struct pile *pile, struct pile_item *item)
{
    pile->count--;
    list_remove(&item->link);
}
