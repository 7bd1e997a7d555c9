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
    list->previous->next = link; /* NOLINT(clang-analyzer-core.NullDereference): a list is never unset */
    list->previous = link;
}

static inline void list_remove(struct chain *link)
{
    link->next->previous = link->previous;
    link->previous->next = link->next;
    link->next = NULL;
}

#define LIST_EACH(list, link) for (struct chain *link = (list)->next; link != (list); link = link->next)
