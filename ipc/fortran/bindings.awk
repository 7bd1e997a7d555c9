# Writes one part of MPI's Fortran bindings from the one list of calls and constants, which is mpi.h as
# `cc -E -P -dD` prints it. The variable `part` is one of:
#
#   calls           C functions, for mpi.c, that take Fortran's arguments and make the C call
#   constants       for mpif.h and `use mpi`         interfaces      for `use mpi`
#   f08_constants   for `use mpi_f08`                f08_interfaces  the same
#   f08_types       its types of handle              f08_operators   and their comparisons

function set_of(words, set,    list, i) {
    for (i = split(words, list); i; i--)
        set[list[i]] = 1
}

function map_of(words, map,    list, i) {
    for (i = split(words, list); i; i -= 2)
        map[list[i - 1]] = list[i]
}

BEGIN {
    set_of("flag periods reorder keep high commutes commute weighted", logical)
    # Their attributes or addresses are default integers, and mpi_f08 lacks them.
    set_of("Address Type_extent Type_lb Type_ub Type_hvector Type_hindexed Type_struct Keyval_create " \
           "Keyval_free Attr_put Attr_get Attr_delete Errhandler_create Errhandler_set Errhandler_get", old)
    by_hand = "^(Address|Type_(extent|lb|ub|hvector|hindexed|struct)|Keyval_create|Attr_(put|get)|Pcontrol|" \
              "Buffer_detach|Grequest_start|(Wait|Test)(any|some)|(Comm|Type|Win)_(create_keyval|[gs]et_attr))$"
    map_of("01 Comm 02 Group 03 Datatype 04 Op 06 Errhandler 07 Info 08 Message", kind_of_top_byte)
    map_of("MPI_Aint MPI_ADDRESS_KIND MPI_Offset MPI_OFFSET_KIND MPI_Count MPI_COUNT_KIND", integer_kind)
    # The standard's names, which a program may use as keywords: for any call, then for CALL:NAME.
    map_of("buffer buf type datatype to dest from source in sendbuf out recvbuf in_count sendcount " \
           "out_count recvcount in_type sendtype out_type recvtype in_counts sendcounts out_counts recvcounts " \
           "in_types sendtypes out_types recvtypes in_places sdispls out_places rdispls counts recvcounts " \
           "send_tag sendtag receive_tag recvtag requests array_of_requests statuses array_of_statuses " \
           "indices array_of_indices done outcount code errorcode handler errhandler assertions assert " \
           "target target_rank place target_disp target_type target_datatype unit disp_unit commutes commute " \
           "file fh mode amode format datarep File_open:name filename File_set_view:place disp " \
           "Bcast:buffer buffer Ibcast:buffer buffer Gatherv:out_places displs Allgatherv:out_places displs " \
           "Scatterv:in_places displs Op_create:function user_fn Cart_create:comm comm_old " \
           "Cart_create:dimensions ndims Cart_create:sizes dims Cart_create:made comm_cart " \
           "Dims_create:nodes nnodes Dims_create:dimensions ndims Dims_create:sizes dims " \
           "Cart_shift:distance disp Cart_shift:from rank_source Cart_shift:to rank_dest " \
           "coordinates coords Cart_coords:most maxdims Cart_get:most maxdims Cart_get:sizes dims " \
           "Get_processor_name:text name Get_processor_name:length resultlen Error_string:text string " \
           "Error_string:length resultlen Type_vector:length blocklength", standard_name)
}

function hexadecimal(text,    i, value) {
    for (i = 3; i <= length(text); i++)
        value = value * 16 + index("0123456789abcdef", substr(text, i, 1)) - 1
    return sprintf("%d", value)
}

function constant(name, text,    handle, kind) {
    if (text ~ /MPI_Offset/ || name == "MPI_DISPLACEMENT_CURRENT")
        kind = "(8)"
    gsub(/[() ]|MPI_Offset|L+\)*$/, "", text)
    if (text in spelling)
        text = spelling[text]
    if (text !~ /^-?[0-9][0-9a-fx]*$/ || name ~ /^MPI_F_/)
        return
    spelling[name] = text
    if (text ~ /^0x........$/)
        handle = kind_of_top_byte[substr(text, 3, 2)]
    if (name ~ /_NULL$/ && text == "0")
        handle = substr(name, 5, 1) tolower(substr(name, 6, length(name) - 10))
    if (text ~ /^0x/)
        text = hexadecimal(text)
    if (name ~ /^MPI_MAX_(PROCESSOR|LIBRARY|ERROR|OBJECT|DATAREP)/)
        text-- # C counts the end of the string
    if (part == "f08_constants" && handle)
        printf "type(MPI_%s), parameter :: %s = MPI_%s(%s)\n", handle, name, handle, text
    else if (part ~ /constants/)
        printf "      integer%s %s\n      parameter (%s=%s)\n", kind, name, name, text
}

function handle_type(type,    i, operator) {
    is_handle[type] = 1
    if (part == "f08_types")
        printf "type, bind(C) :: %s\n  integer(c_int) :: MPI_VAL\nend type\n", type
    for (i = split("== /=", operator); i; i--) {
        if (part == "f08_types")
            printf "interface operator(%s)\n  module procedure %s_%d\nend interface\n", operator[i], type, i
        if (part == "f08_operators")
            printf "elemental logical function %s_%d(a, b)\n  type(%s), intent(in) :: a, b\n" \
                   "  %s_%d = a%%MPI_VAL %s b%%MPI_VAL\nend function\n", type, i, type, type, i, operator[i]
    }
}

# Fills in count, and for each parameter its type, name and form: "", "*", "[]" or "[][3]".
function read_parameters(text,    list, n, i, words, w) {
    count = 0
    n = split(text, list, ",")
    for (i = 1; i <= n; i++) {
        if (list[i] ~ /^ *(void|\.\.\.) *$|arg[cv]$/)
            continue
        count++
        is_constant[count] = sub(/const /, "", list[i])
        form[count] = list[i] ~ /\[3\]/ ? "[][3]" : list[i] ~ /\[/ ? "[]" : list[i] ~ /\*/ ? "*" : ""
        gsub(/\*|\[.*/, " ", list[i])
        w = split(list[i], words)
        type[count] = words[1]
        name[count] = words[w]
        if (name[count] ~ /weights$|^statuses$/)
            form[count] = "[]"
    }
}

function write_call(result, call, stem,    i, x, parameters, lengths, arguments, before, after, value) {
    arguments = stem ~ /^Init(_thread)?$/ ? ", NULL, NULL" : ""
    for (i = 1; i <= count; i++) {
        value = x = name[i] "_"
        parameters = parameters ", " type[i] " *" x
        if (type[i] == "char") {
            lengths = lengths ", size_t " x "length"
            value = x "text"
            before = before sprintf("    char %s[room_for(%slength)];\n    to_c_text(%s, %s, %slength, %d);\n",
                                    value, x, value, x, x, is_constant[i] && stem ~ /^(Info|File)_/)
            if (!is_constant[i])
                after = after sprintf("    to_fortran_text(%s, %slength, %s);\n", x, x, value)
        } else if (type[i] == "void" || type[i] == "MPI_Status" || name[i] ~ /weights$/)
            value = "address_in_c(" x ")"
        else if (form[i] == "")
            value = "*" x
        else if (form[i] == "[][3]")
            value = "(int(*)[3])" x
        else if (form[i] == "*" && name[i] in logical)
            after = after sprintf("    *%s = *%s != 0;\n", x, x)
        arguments = arguments ", " value
    }
    value = call "(" substr(arguments, 3) ")"
    if (result == "int")
        printf "BINDING(void, %s, (%s))\n{\n%s    finish(ierror, %s);\n%s}\n\n", tolower(call),
               substr(parameters ", int *ierror" lengths, 3), before, value, after
    else
        printf "BINDING(%s, %s, (%s))\n{\n    return %s;\n}\n\n", result, tolower(call),
               count ? substr(parameters, 3) : "void", value
}

function keyword(i, stem) {
    if ((stem ":" name[i]) in standard_name)
        return standard_name[stem ":" name[i]]
    if (name[i] == "made")
        return type[i] == "MPI_Datatype" ? "newtype" : "new" tolower(substr(type[i], 5))
    if (name[i] == "type" && stem ~ /^Type_/ && name[count] == "made")
        return "oldtype"
    if (name[i] ~ /^(in|out)$/ && type[i] != "void")
        return name[i] "degree"
    return name[i] in standard_name ? standard_name[name[i]] : name[i]
}

function declaration(i, stem, x, is_f08,    shape, kind) {
    shape = form[i] == "[]" ? "(*)" : form[i] == "[][3]" ? "(3, *)" : ""
    if (type[i] ~ /_function$|_fn$/)
        return "external :: " x
    if (type[i] == "char")
        return "character(*) :: " x
    if (type[i] == "MPI_Status" && !is_f08)
        return "integer :: " x "(MPI_STATUS_SIZE" (shape ? ", *)" : ")")
    if (type[i] == "void" && name[i] !~ /^(value|extra)$/)
        return "!GCC$ ATTRIBUTES NO_ARG_CHECK :: " x "\n  type(*) :: " x "(*)"
    # Programs give a scalar for an array that the call ignores, or the other way round, and other MPIs allow it.
    if (!is_f08 && name[i] ~ /^(in|out)_(counts|places|types?)$/)
        return "!GCC$ ATTRIBUTES NO_ARG_CHECK :: " x "\n  type(*) :: " x "(*)"
    kind = type[i] == "void" ? "MPI_Aint" : type[i]
    kind = is_f08 && (kind in is_handle || kind == "MPI_Status") ? "type(" kind ")" : \
           name[i] in logical ? "logical" : \
           kind in integer_kind && !(stem in old) ? "integer(" integer_kind[kind] ")" : "integer"
    return kind (form[i] == "" ? ", intent(in)" : "") " :: " x shape
}

function write_interface(call, stem, is_f08,    i, x, names, declarations) {
    for (i = 1; i <= count; i++) {
        x = keyword(i, stem)
        names = names ", " x
        declarations = declarations "  " declaration(i, stem, x, is_f08) "\n"
    }
    if (stem != "Pcontrol") {
        names = names ", ierror"
        declarations = declarations "  integer" (is_f08 ? ", optional" : "") " :: ierror\n"
    }
    printf "interface%s\nsubroutine %s(%s)\n  import\n%send subroutine\nend interface\n",
           is_f08 ? " " call : "", call (is_f08 ? "_f08" : ""), substr(names, 3), declarations
}

function statement(text,    words, call, stem, parameters) {
    split(text, words, /[ (]+/)
    if (words[1] == "typedef" && words[2] == "int" && text !~ /\(|Fint/ && words[3] ~ /^MPI_/)
        handle_type(words[3])
    call = stem = words[2]
    if (!sub(/^MPIX?_/, "", stem) || text !~ /\(/ || words[1] == "typedef" || call in seen)
        return
    if (stem ~ /_(c2f|f2c|FN|FN_NULL)$|^Register_datarep$/)
        return
    seen[call] = 1
    parameters = substr(text, index(text, "(") + 1)
    read_parameters(substr(parameters, 1, index(parameters, ")") - 1))
    if (part == "calls" && stem !~ by_hand)
        write_call(words[1], call, stem)
    if (words[1] == "int" && (part == "interfaces" || (part == "f08_interfaces" && !(stem in old)))) {
        write_interface(call, stem, part != "interfaces")
        write_interface("P" call, stem, part != "interfaces")
    }
}

$1 == "#define" && $2 ~ /^MPIX?_[A-Z0-9_]+$/ { constant($2, substr($0, length($2) + 10)) }

/^#/ { next }

{
    for (pending = pending " " $0; end = index(pending, ";"); pending = substr(pending, end + 1)) {
        text = substr(pending, 1, end - 1)
        sub(/^ +/, "", text)
        statement(text)
    }
}
