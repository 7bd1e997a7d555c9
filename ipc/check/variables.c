#include "ipc/check/variables.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum { DEEPEST = 32 };

struct variable {
    const char *name;
    int64_t offset, bytes;
    Dwarf_Die type, scope;
};

struct variables {
    Dwarf *dwarf;
    GArray *statics, *locals;
    GHashTable *locals_at; /* a place in the code -> the locals in scope there */
};

static bool type_of(Dwarf_Die *entry, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), type) &&
           !dwarf_peel_type(type, type);
}

/* -1 if the entry has no such attribute, or it is not a constant. */
static int64_t number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) ? -1 : (int64_t)number;
}

/* 0 if it is not known. */
static int64_t bytes_of(Dwarf_Die *type)
{
    Dwarf_Word bytes;
    return dwarf_aggregate_size(type, &bytes) ? 0 : (int64_t)bytes;
}

/* Only one that has a fixed size, and either a fixed address or a fixed place in its frame. */
static void add_variable(struct variables *table, Dwarf_Die *entry, const Dwarf_Die *scope, bool wants_locals)
{
    struct variable variable = {dwarf_diename(entry), .scope = *scope};
    Dwarf_Attribute location;
    Dwarf_Op *steps;
    size_t count;
    if (!dwarf_attr(entry, DW_AT_location, &location) || dwarf_getlocation(&location, &steps, &count) ||
        count != 1 || !variable.name || !type_of(entry, &variable.type))
        return;
    variable.offset = (int64_t)steps->number;
    variable.bytes = bytes_of(&variable.type);
    if (steps->atom == DW_OP_addr && variable.offset)
        g_array_append_val(table->statics, variable);
    if (steps->atom == DW_OP_fbreg && wants_locals)
        g_array_append_val(table->locals, variable);
}

/* Fortran's common blocks are passed over, since each routine may see one differently. */
static void add_scope(struct variables *table, Dwarf_Die *scope, bool wants_locals, int depth)
{
    Dwarf_Die entry;
    for (int over = dwarf_child(scope, &entry); !over && depth < DEEPEST;
         over = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            add_variable(table, &entry, scope, wants_locals);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_module ||
            tag == DW_TAG_namespace)
            add_scope(table, &entry, wants_locals, depth + 1);
    }
}

/* gcc records its options, of which the last -O counts. */
static bool is_unoptimized(Dwarf_Die *unit)
{
    Dwarf_Attribute attribute;
    const char *options = dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &attribute));
    if (!options || !strstr(options, " -g"))
        return false;
    const char *level = g_strrstr(options, " -O");
    return !level || g_str_has_prefix(level, " -O0");
}

struct variables *variables_read(const struct module *module)
{
    struct variables *table = g_new(struct variables, 1);
    *table = (struct variables){dwarf_begin(module->descriptor, DWARF_C_READ),
                                g_array_new(false, false, sizeof(struct variable)),
                                g_array_new(false, false, sizeof(struct variable)),
                                g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    Dwarf_Die unit;
    for (Dwarf_CU *next = NULL; !dwarf_get_units(table->dwarf, next, &next, NULL, NULL, &unit, NULL);)
        add_scope(table, &unit, is_unoptimized(&unit), 0);
    return table;
}

void variables_free(struct variables *table)
{
    g_hash_table_unref(table->locals_at);
    g_array_unref(table->statics);
    g_array_unref(table->locals);
    dwarf_end(table->dwarf);
    g_free(table);
}

/* Goes from an array or a structure to its element or member that is at the offset. */
static bool step_inside(Dwarf_Die *type, int64_t *offset)
{
    Dwarf_Die outer = *type, member;
    int tag = dwarf_tag(&outer);
    int64_t element_bytes = tag == DW_TAG_array_type && type_of(&outer, type) ? bytes_of(type) : 0;
    if (element_bytes) {
        *offset %= element_bytes;
        return true;
    }
    if (tag != DW_TAG_structure_type && tag != DW_TAG_class_type)
        return false;
    for (int over = dwarf_child(&outer, &member); !over; over = dwarf_siblingof(&member, &member)) {
        int64_t start = number_of(&member, DW_AT_data_member_location);
        if (start >= 0 && start <= *offset && !dwarf_hasattr(&member, DW_AT_bit_size) &&
            type_of(&member, type) && *offset - start < bytes_of(type)) {
            *offset -= start;
            return true;
        }
    }
    return false;
}

static void describe_value(Dwarf_Die type, int64_t offset, struct variable_part *part)
{
    for (int depth = 0; dwarf_tag(&type) != DW_TAG_base_type; depth++) {
        if (depth == DEEPEST || !step_inside(&type, &offset))
            return;
    }
    int64_t encoding = number_of(&type, DW_AT_encoding);
    bool is_complex = encoding == DW_ATE_complex_float, is_real = is_complex || encoding == DW_ATE_float;
    if (!is_real && encoding != DW_ATE_signed && encoding != DW_ATE_unsigned)
        return;
    part->type_name = dwarf_diename(&type);
    part->encoding = is_real                     ? ENCODING_REAL
                     : encoding == DW_ATE_signed ? ENCODING_SIGNED
                                                 : ENCODING_UNSIGNED;
    part->value_bytes = bytes_of(&type) / (is_complex ? 2 : 1);
}

static bool find_among(const GArray *variables, int64_t offset, struct variable_part *part)
{
    const struct variable *found = NULL;
    for (unsigned i = 0; i < variables->len; i++) {
        const struct variable *variable = &g_array_index(variables, struct variable, i);
        if (offset < variable->offset || offset - variable->offset >= variable->bytes)
            continue;
        if (found)
            return false;
        found = variable;
    }
    if (!found)
        return false;
    *part = (struct variable_part){found->name, found->offset + found->bytes - offset};
    describe_value(found->type, offset - found->offset, part);
    return true;
}

bool variables_find_static(struct variables *table, size_t offset, struct variable_part *part)
{
    return find_among(table->statics, (int64_t)offset, part);
}

bool variables_find_local(struct variables *table, size_t place, int64_t offset, struct variable_part *part)
{
    GArray *in_scope = g_hash_table_lookup(table->locals_at, GSIZE_TO_POINTER(place));
    if (!in_scope) {
        in_scope = g_array_new(false, false, sizeof(struct variable));
        for (unsigned i = 0; i < table->locals->len; i++) {
            struct variable *local = &g_array_index(table->locals, struct variable, i);
            if (dwarf_haspc(&local->scope, place) > 0)
                g_array_append_val(in_scope, *local);
        }
        g_hash_table_insert(table->locals_at, GSIZE_TO_POINTER(place), in_scope);
    }
    return find_among(in_scope, offset, part);
}
