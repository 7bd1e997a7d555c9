/* MPI 3.1 for programs that run on t3e. A call that is not declared here fails at link time.
 *
 * Programs are compiled with these values and layouts, so none of them may ever change. A handle is an int
 * whose top byte gives its kind, and every null handle is 0. */
#ifndef T3E_MPI_H
#define T3E_MPI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MPI_VERSION 3
#define MPI_SUBVERSION 1

typedef int MPI_Comm;
typedef int MPI_Datatype;
typedef int MPI_Errhandler;
typedef int MPI_File;
typedef int MPI_Group;
typedef int MPI_Info;
typedef int MPI_Message;
typedef int MPI_Op;
typedef int MPI_Request;
typedef int MPI_Win;
typedef int MPI_Fint;
typedef long MPI_Aint;
__extension__ typedef long long MPI_Count;
__extension__ typedef long long MPI_Offset;

typedef struct MPI_Status {
    int MPI_SOURCE, MPI_TAG, MPI_ERROR;
    int t3e_cancelled;
    MPI_Count t3e_bytes;
} MPI_Status;

/* Null handles */
#define MPI_COMM_NULL 0
#define MPI_DATATYPE_NULL 0
#define MPI_ERRHANDLER_NULL 0
#define MPI_FILE_NULL 0
#define MPI_GROUP_NULL 0
#define MPI_INFO_NULL 0
#define MPI_MESSAGE_NULL 0
#define MPI_OP_NULL 0
#define MPI_REQUEST_NULL 0
#define MPI_WIN_NULL 0

/* Predefined objects */
#define MPI_COMM_WORLD 0x01000000
#define MPI_COMM_SELF 0x01000001
#define MPI_GROUP_EMPTY 0x02000000
#define MPI_ERRORS_ARE_FATAL 0x06000000
#define MPI_ERRORS_RETURN 0x06000001
#define MPI_INFO_ENV 0x07000000
#define MPI_MESSAGE_NO_PROC 0x08000000

/* Datatypes */
#define MPI_CHAR 0x03000000
#define MPI_SIGNED_CHAR 0x03000001
#define MPI_UNSIGNED_CHAR 0x03000002
#define MPI_BYTE 0x03000003
#define MPI_WCHAR 0x03000004
#define MPI_SHORT 0x03000005
#define MPI_UNSIGNED_SHORT 0x03000006
#define MPI_INT 0x03000007
#define MPI_UNSIGNED 0x03000008
#define MPI_LONG 0x03000009
#define MPI_UNSIGNED_LONG 0x0300000a
#define MPI_LONG_LONG_INT 0x0300000b
#define MPI_UNSIGNED_LONG_LONG 0x0300000c
#define MPI_FLOAT 0x0300000d
#define MPI_DOUBLE 0x0300000e
#define MPI_LONG_DOUBLE 0x0300000f
#define MPI_PACKED 0x03000010
#define MPI_LB 0x03000011
#define MPI_UB 0x03000012
#define MPI_C_BOOL 0x03000013
#define MPI_INT8_T 0x03000014
#define MPI_INT16_T 0x03000015
#define MPI_INT32_T 0x03000016
#define MPI_INT64_T 0x03000017
#define MPI_UINT8_T 0x03000018
#define MPI_UINT16_T 0x03000019
#define MPI_UINT32_T 0x0300001a
#define MPI_UINT64_T 0x0300001b
#define MPI_C_FLOAT_COMPLEX 0x0300001c
#define MPI_C_DOUBLE_COMPLEX 0x0300001d
#define MPI_C_LONG_DOUBLE_COMPLEX 0x0300001e
#define MPI_AINT 0x0300001f
#define MPI_OFFSET 0x03000020
#define MPI_COUNT 0x03000021
#define MPI_CXX_BOOL 0x03000022
#define MPI_CXX_FLOAT_COMPLEX 0x03000023
#define MPI_CXX_DOUBLE_COMPLEX 0x03000024
#define MPI_CXX_LONG_DOUBLE_COMPLEX 0x03000025
#define MPI_CHARACTER 0x03000026
#define MPI_LOGICAL 0x03000027
#define MPI_INTEGER 0x03000028
#define MPI_REAL 0x03000029
#define MPI_DOUBLE_PRECISION 0x0300002a
#define MPI_COMPLEX 0x0300002b
#define MPI_DOUBLE_COMPLEX 0x0300002c
#define MPI_INTEGER1 0x0300002d
#define MPI_INTEGER2 0x0300002e
#define MPI_INTEGER4 0x0300002f
#define MPI_INTEGER8 0x03000030
#define MPI_INTEGER16 0x03000031
#define MPI_REAL4 0x03000032
#define MPI_REAL8 0x03000033
#define MPI_REAL16 0x03000034
#define MPI_COMPLEX8 0x03000035
#define MPI_COMPLEX16 0x03000036
#define MPI_COMPLEX32 0x03000037
#define MPI_FLOAT_INT 0x03000038
#define MPI_DOUBLE_INT 0x03000039
#define MPI_LONG_INT 0x0300003a
#define MPI_SHORT_INT 0x0300003b
#define MPI_2INT 0x0300003c
#define MPI_LONG_DOUBLE_INT 0x0300003d
#define MPI_2INTEGER 0x0300003e
#define MPI_2REAL 0x0300003f
#define MPI_2DOUBLE_PRECISION 0x03000040
#define MPI_LONG_LONG MPI_LONG_LONG_INT
#define MPI_C_COMPLEX MPI_C_FLOAT_COMPLEX

/* Operators */
#define MPI_MAX 0x04000000
#define MPI_MIN 0x04000001
#define MPI_SUM 0x04000002
#define MPI_PROD 0x04000003
#define MPI_LAND 0x04000004
#define MPI_BAND 0x04000005
#define MPI_LOR 0x04000006
#define MPI_BOR 0x04000007
#define MPI_LXOR 0x04000008
#define MPI_BXOR 0x04000009
#define MPI_MINLOC 0x0400000a
#define MPI_MAXLOC 0x0400000b
#define MPI_REPLACE 0x0400000c
#define MPI_NO_OP 0x0400000d

/* Keys of predefined attributes */
#define MPI_TAG_UB 0x09000000
#define MPI_HOST 0x09000001
#define MPI_IO 0x09000002
#define MPI_WTIME_IS_GLOBAL 0x09000003
#define MPI_UNIVERSE_SIZE 0x09000004
#define MPI_LASTUSEDCODE 0x09000005
#define MPI_APPNUM 0x09000006
#define MPI_WIN_BASE 0x09000007
#define MPI_WIN_SIZE 0x09000008
#define MPI_WIN_DISP_UNIT 0x09000009
#define MPI_WIN_CREATE_FLAVOR 0x0900000a
#define MPI_WIN_MODEL 0x0900000b
#define MPI_KEYVAL_INVALID 0

/* Error classes */
#define MPI_SUCCESS 0
#define MPI_ERR_BUFFER 1
#define MPI_ERR_COUNT 2
#define MPI_ERR_TYPE 3
#define MPI_ERR_TAG 4
#define MPI_ERR_COMM 5
#define MPI_ERR_RANK 6
#define MPI_ERR_REQUEST 7
#define MPI_ERR_ROOT 8
#define MPI_ERR_GROUP 9
#define MPI_ERR_OP 10
#define MPI_ERR_TOPOLOGY 11
#define MPI_ERR_DIMS 12
#define MPI_ERR_ARG 13
#define MPI_ERR_UNKNOWN 14
#define MPI_ERR_TRUNCATE 15
#define MPI_ERR_OTHER 16
#define MPI_ERR_INTERN 17
#define MPI_ERR_IN_STATUS 18
#define MPI_ERR_PENDING 19
#define MPI_ERR_KEYVAL 20
#define MPI_ERR_NO_MEM 21
#define MPI_ERR_BASE 22
#define MPI_ERR_INFO_KEY 23
#define MPI_ERR_INFO_VALUE 24
#define MPI_ERR_INFO_NOKEY 25
#define MPI_ERR_SPAWN 26
#define MPI_ERR_PORT 27
#define MPI_ERR_SERVICE 28
#define MPI_ERR_NAME 29
#define MPI_ERR_WIN 30
#define MPI_ERR_SIZE 31
#define MPI_ERR_DISP 32
#define MPI_ERR_INFO 33
#define MPI_ERR_LOCKTYPE 34
#define MPI_ERR_ASSERT 35
#define MPI_ERR_RMA_CONFLICT 36
#define MPI_ERR_RMA_SYNC 37
#define MPI_ERR_RMA_RANGE 38
#define MPI_ERR_RMA_ATTACH 39
#define MPI_ERR_RMA_SHARED 40
#define MPI_ERR_RMA_FLAVOR 41
#define MPI_ERR_FILE 42
#define MPI_ERR_NOT_SAME 43
#define MPI_ERR_AMODE 44
#define MPI_ERR_UNSUPPORTED_DATAREP 45
#define MPI_ERR_UNSUPPORTED_OPERATION 46
#define MPI_ERR_NO_SUCH_FILE 47
#define MPI_ERR_FILE_EXISTS 48
#define MPI_ERR_BAD_FILE 49
#define MPI_ERR_ACCESS 50
#define MPI_ERR_NO_SPACE 51
#define MPI_ERR_QUOTA 52
#define MPI_ERR_READ_ONLY 53
#define MPI_ERR_FILE_IN_USE 54
#define MPI_ERR_DUP_DATAREP 55
#define MPI_ERR_CONVERSION 56
#define MPI_ERR_IO 57
#define MPIX_ERR_PROC_FAILED 58
#define MPIX_ERR_PROC_FAILED_PENDING 59
#define MPIX_ERR_REVOKED 60
#define MPI_ERR_LASTCODE 255

/* Special ranks, tags and addresses */
#define MPI_ANY_SOURCE (-1)
#define MPI_PROC_NULL (-2)
#define MPI_ROOT (-3)
#define MPI_ANY_TAG (-1)
#define MPI_UNDEFINED (-32766)
#define MPI_BOTTOM ((void *)0)
#define MPI_IN_PLACE ((void *)-1)
#define MPI_STATUS_IGNORE ((MPI_Status *)0)
#define MPI_STATUSES_IGNORE ((MPI_Status *)0)
#define MPI_F_STATUS_IGNORE ((MPI_Fint *)0)
#define MPI_F_STATUSES_IGNORE ((MPI_Fint *)0)
#define MPI_UNWEIGHTED ((int *)4)
#define MPI_WEIGHTS_EMPTY ((int *)8)

/* Sizes */
#define MPI_MAX_PROCESSOR_NAME 128
#define MPI_MAX_LIBRARY_VERSION_STRING 256
#define MPI_MAX_ERROR_STRING 512
#define MPI_MAX_OBJECT_NAME 128
#define MPI_MAX_INFO_KEY 255
#define MPI_MAX_INFO_VAL 1024
#define MPI_MAX_DATAREP_STRING 128
#define MPI_BSEND_OVERHEAD 64
#define MPI_F_STATUS_SIZE 6

/* Levels of thread support */
#define MPI_THREAD_SINGLE 0
#define MPI_THREAD_FUNNELED 1
#define MPI_THREAD_SERIALIZED 2
#define MPI_THREAD_MULTIPLE 3

/* Comparisons */
#define MPI_IDENT 0
#define MPI_CONGRUENT 1
#define MPI_SIMILAR 2
#define MPI_UNEQUAL 3

/* Topologies */
#define MPI_GRAPH 1
#define MPI_CART 2
#define MPI_DIST_GRAPH 3

#define MPI_COMM_TYPE_SHARED 1

/* How a datatype was made */
#define MPI_COMBINER_NAMED 1
#define MPI_COMBINER_DUP 2
#define MPI_COMBINER_CONTIGUOUS 3
#define MPI_COMBINER_VECTOR 4
#define MPI_COMBINER_HVECTOR_INTEGER 5
#define MPI_COMBINER_HVECTOR 6
#define MPI_COMBINER_INDEXED 7
#define MPI_COMBINER_HINDEXED_INTEGER 8
#define MPI_COMBINER_HINDEXED 9
#define MPI_COMBINER_INDEXED_BLOCK 10
#define MPI_COMBINER_HINDEXED_BLOCK 11
#define MPI_COMBINER_STRUCT_INTEGER 12
#define MPI_COMBINER_STRUCT 13
#define MPI_COMBINER_SUBARRAY 14
#define MPI_COMBINER_DARRAY 15
#define MPI_COMBINER_F90_REAL 16
#define MPI_COMBINER_F90_COMPLEX 17
#define MPI_COMBINER_F90_INTEGER 18
#define MPI_COMBINER_RESIZED 19

/* Arguments of datatype constructors */
#define MPI_ORDER_C 1
#define MPI_ORDER_FORTRAN 2
#define MPI_DISTRIBUTE_BLOCK 1
#define MPI_DISTRIBUTE_CYCLIC 2
#define MPI_DISTRIBUTE_NONE 3
#define MPI_DISTRIBUTE_DFLT_DARG (-1)
#define MPI_TYPECLASS_REAL 1
#define MPI_TYPECLASS_INTEGER 2
#define MPI_TYPECLASS_COMPLEX 3

/* Windows */
#define MPI_LOCK_EXCLUSIVE 1
#define MPI_LOCK_SHARED 2
#define MPI_MODE_NOCHECK 1024
#define MPI_MODE_NOSTORE 2048
#define MPI_MODE_NOPUT 4096
#define MPI_MODE_NOPRECEDE 8192
#define MPI_MODE_NOSUCCEED 16384
#define MPI_WIN_FLAVOR_CREATE 1
#define MPI_WIN_FLAVOR_ALLOCATE 2
#define MPI_WIN_FLAVOR_DYNAMIC 3
#define MPI_WIN_FLAVOR_SHARED 4
#define MPI_WIN_SEPARATE 1
#define MPI_WIN_UNIFIED 2

/* Files */
#define MPI_MODE_CREATE 1
#define MPI_MODE_RDONLY 2
#define MPI_MODE_WRONLY 4
#define MPI_MODE_RDWR 8
#define MPI_MODE_DELETE_ON_CLOSE 16
#define MPI_MODE_UNIQUE_OPEN 32
#define MPI_MODE_EXCL 64
#define MPI_MODE_APPEND 128
#define MPI_MODE_SEQUENTIAL 256
#define MPI_SEEK_SET 600
#define MPI_SEEK_CUR 602
#define MPI_SEEK_END 604
#define MPI_DISPLACEMENT_CURRENT (-54278278)

/* Callbacks. All handles are ints, so one type serves every kind of object. */
typedef void MPI_User_function(void *in, void *inout, int *count, MPI_Datatype *type);
typedef int MPI_Copy_function(int object, int key, void *extra, void *value, void *copy, int *keep);
typedef int MPI_Delete_function(int object, int key, void *value, void *extra);
typedef void MPI_Handler_function(int *object, int *code, ...);
typedef int MPI_Grequest_query_function(void *extra, MPI_Status *status);
typedef int MPI_Grequest_free_function(void *extra);
typedef int MPI_Grequest_cancel_function(void *extra, int complete);
typedef MPI_Copy_function MPI_Comm_copy_attr_function, MPI_Type_copy_attr_function,
    MPI_Win_copy_attr_function;
typedef MPI_Delete_function MPI_Comm_delete_attr_function, MPI_Type_delete_attr_function,
    MPI_Win_delete_attr_function;
typedef MPI_Handler_function MPI_Comm_errhandler_function, MPI_Comm_errhandler_fn,
    MPI_Win_errhandler_function, MPI_Win_errhandler_fn, MPI_File_errhandler_function, MPI_File_errhandler_fn;
typedef int MPI_Datarep_conversion_function(void *buffer, MPI_Datatype type, int count, void *in_file,
                                            MPI_Offset position, void *extra);
typedef int MPI_Datarep_extent_function(MPI_Datatype type, MPI_Aint *extent, void *extra);
#define MPI_CONVERSION_FN_NULL ((MPI_Datarep_conversion_function *)0)

MPI_Copy_function MPI_NULL_COPY_FN, MPI_DUP_FN;
MPI_Delete_function MPI_NULL_DELETE_FN;
#define MPI_COMM_NULL_COPY_FN MPI_NULL_COPY_FN
#define MPI_COMM_DUP_FN MPI_DUP_FN
#define MPI_COMM_NULL_DELETE_FN MPI_NULL_DELETE_FN
#define MPI_TYPE_NULL_COPY_FN MPI_NULL_COPY_FN
#define MPI_TYPE_DUP_FN MPI_DUP_FN
#define MPI_TYPE_NULL_DELETE_FN MPI_NULL_DELETE_FN
#define MPI_WIN_NULL_COPY_FN MPI_NULL_COPY_FN
#define MPI_WIN_DUP_FN MPI_DUP_FN
#define MPI_WIN_NULL_DELETE_FN MPI_NULL_DELETE_FN

/* Declares a call, and its twin for profiling libraries. */
#define T3E_CALL_AS(result, name, parameters) result name parameters, P##name parameters
#define T3E_CALL(name, parameters) int name parameters, P##name parameters

/* Starting and ending */
T3E_CALL(MPI_Init, (int *argc, char ***argv));
T3E_CALL(MPI_Init_thread, (int *argc, char ***argv, int required, int *provided));
T3E_CALL(MPI_Initialized, (int *flag));
T3E_CALL(MPI_Finalized, (int *flag));
T3E_CALL(MPI_Is_thread_main, (int *flag));
T3E_CALL(MPI_Query_thread, (int *provided));
T3E_CALL(MPI_Finalize, (void));
T3E_CALL(MPI_Abort, (MPI_Comm comm, int code));
T3E_CALL(MPI_Get_version, (int *version, int *subversion));
T3E_CALL(MPI_Get_library_version, (char *text, int *length));
T3E_CALL(MPI_Get_processor_name, (char *text, int *length));
T3E_CALL_AS(double, MPI_Wtime, (void));
T3E_CALL_AS(double, MPI_Wtick, (void));
T3E_CALL(MPI_Pcontrol, (int level, ...));
T3E_CALL(MPI_Alloc_mem, (MPI_Aint bytes, MPI_Info info, void *base));
T3E_CALL(MPI_Free_mem, (void *base));

/* Point-to-point messages */
T3E_CALL(MPI_Send, (const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm));
T3E_CALL(MPI_Bsend, (const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm));
T3E_CALL(MPI_Ssend, (const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm));
T3E_CALL(MPI_Rsend, (const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm));
T3E_CALL(MPI_Isend, (const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                     MPI_Request *request));
T3E_CALL(MPI_Ibsend, (const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                      MPI_Request *request));
T3E_CALL(MPI_Issend, (const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                      MPI_Request *request));
T3E_CALL(MPI_Irsend, (const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                      MPI_Request *request));
T3E_CALL(MPI_Send_init, (const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                         MPI_Request *request));
T3E_CALL(MPI_Bsend_init, (const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                          MPI_Request *request));
T3E_CALL(MPI_Ssend_init, (const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                          MPI_Request *request));
T3E_CALL(MPI_Rsend_init, (const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                          MPI_Request *request));
T3E_CALL(MPI_Recv,
         (void *buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Status *status));
T3E_CALL(MPI_Irecv, (void *buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
                     MPI_Request *request));
T3E_CALL(MPI_Recv_init, (void *buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
                         MPI_Request *request));
T3E_CALL(MPI_Sendrecv,
         (const void *in, int in_count, MPI_Datatype in_type, int to, int send_tag, void *out, int out_count,
          MPI_Datatype out_type, int from, int receive_tag, MPI_Comm comm, MPI_Status *status));
T3E_CALL(MPI_Sendrecv_replace, (void *buffer, int count, MPI_Datatype type, int to, int send_tag, int from,
                                int receive_tag, MPI_Comm comm, MPI_Status *status));
T3E_CALL(MPI_Buffer_attach, (void *buffer, int bytes));
T3E_CALL(MPI_Buffer_detach, (void *buffer, int *bytes));
T3E_CALL(MPI_Probe, (int from, int tag, MPI_Comm comm, MPI_Status *status));
T3E_CALL(MPI_Iprobe, (int from, int tag, MPI_Comm comm, int *flag, MPI_Status *status));
T3E_CALL(MPI_Mprobe, (int from, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status));
T3E_CALL(MPI_Improbe,
         (int from, int tag, MPI_Comm comm, int *flag, MPI_Message *message, MPI_Status *status));
T3E_CALL(MPI_Mrecv, (void *buffer, int count, MPI_Datatype type, MPI_Message *message, MPI_Status *status));
T3E_CALL(MPI_Imrecv,
         (void *buffer, int count, MPI_Datatype type, MPI_Message *message, MPI_Request *request));

/* Requests and statuses */
T3E_CALL(MPI_Start, (MPI_Request * request));
T3E_CALL(MPI_Cancel, (MPI_Request * request));
T3E_CALL(MPI_Request_free, (MPI_Request * request));
T3E_CALL(MPI_Startall, (int count, MPI_Request requests[]));
T3E_CALL(MPI_Wait, (MPI_Request * request, MPI_Status *status));
T3E_CALL(MPI_Test, (MPI_Request * request, int *flag, MPI_Status *status));
T3E_CALL(MPI_Waitall, (int count, MPI_Request requests[], MPI_Status *statuses));
T3E_CALL(MPI_Testall, (int count, MPI_Request requests[], int *flag, MPI_Status *statuses));
T3E_CALL(MPI_Waitany, (int count, MPI_Request requests[], int *index, MPI_Status *status));
T3E_CALL(MPI_Testany, (int count, MPI_Request requests[], int *index, int *flag, MPI_Status *status));
T3E_CALL(MPI_Waitsome, (int count, MPI_Request requests[], int *done, int indices[], MPI_Status *statuses));
T3E_CALL(MPI_Testsome, (int count, MPI_Request requests[], int *done, int indices[], MPI_Status *statuses));
T3E_CALL(MPI_Request_get_status, (MPI_Request request, int *flag, MPI_Status *status));
T3E_CALL(MPI_Grequest_start, (MPI_Grequest_query_function * on_query, MPI_Grequest_free_function *on_free,
                              MPI_Grequest_cancel_function *on_cancel, void *extra, MPI_Request *request));
T3E_CALL(MPI_Grequest_complete, (MPI_Request request));
T3E_CALL(MPI_Test_cancelled, (const MPI_Status *status, int *flag));
T3E_CALL(MPI_Get_count, (const MPI_Status *status, MPI_Datatype type, int *count));
T3E_CALL(MPI_Get_elements, (const MPI_Status *status, MPI_Datatype type, int *count));
T3E_CALL(MPI_Get_elements_x, (const MPI_Status *status, MPI_Datatype type, MPI_Count *count));
T3E_CALL(MPI_Status_set_cancelled, (MPI_Status * status, int flag));
T3E_CALL(MPI_Status_set_elements, (MPI_Status * status, MPI_Datatype type, int count));
T3E_CALL(MPI_Status_set_elements_x, (MPI_Status * status, MPI_Datatype type, MPI_Count count));

/* Datatypes */
T3E_CALL(MPI_Type_contiguous, (int count, MPI_Datatype type, MPI_Datatype *made));
T3E_CALL(MPI_Type_vector, (int count, int length, int stride, MPI_Datatype type, MPI_Datatype *made));
T3E_CALL(MPI_Type_create_hvector,
         (int count, int length, MPI_Aint stride, MPI_Datatype type, MPI_Datatype *made));
T3E_CALL(MPI_Type_hvector, (int count, int length, MPI_Aint stride, MPI_Datatype type, MPI_Datatype *made));
T3E_CALL(MPI_Type_indexed,
         (int count, const int lengths[], const int places[], MPI_Datatype type, MPI_Datatype *made));
T3E_CALL(MPI_Type_create_hindexed,
         (int count, const int lengths[], const MPI_Aint places[], MPI_Datatype type, MPI_Datatype *made));
T3E_CALL(MPI_Type_hindexed,
         (int count, const int lengths[], const MPI_Aint places[], MPI_Datatype type, MPI_Datatype *made));
T3E_CALL(MPI_Type_create_indexed_block,
         (int count, int length, const int places[], MPI_Datatype type, MPI_Datatype *made));
T3E_CALL(MPI_Type_create_hindexed_block,
         (int count, int length, const MPI_Aint places[], MPI_Datatype type, MPI_Datatype *made));
T3E_CALL(MPI_Type_create_struct, (int count, const int lengths[], const MPI_Aint places[],
                                  const MPI_Datatype types[], MPI_Datatype *made));
T3E_CALL(MPI_Type_struct, (int count, const int lengths[], const MPI_Aint places[],
                           const MPI_Datatype types[], MPI_Datatype *made));
T3E_CALL(MPI_Type_create_subarray, (int dimensions, const int sizes[], const int subsizes[],
                                    const int starts[], int order, MPI_Datatype type, MPI_Datatype *made));
T3E_CALL(MPI_Type_create_darray,
         (int size, int rank, int dimensions, const int sizes[], const int distributions[],
          const int arguments[], const int grid[], int order, MPI_Datatype type, MPI_Datatype *made));
T3E_CALL(MPI_Type_create_resized, (MPI_Datatype type, MPI_Aint lb, MPI_Aint extent, MPI_Datatype *made));
T3E_CALL(MPI_Type_dup, (MPI_Datatype type, MPI_Datatype *made));
T3E_CALL(MPI_Type_match_size, (int type_class, int size, MPI_Datatype *type));
T3E_CALL(MPI_Type_create_f90_integer, (int range, MPI_Datatype *made));
T3E_CALL(MPI_Type_create_f90_real, (int digits, int range, MPI_Datatype *made));
T3E_CALL(MPI_Type_create_f90_complex, (int digits, int range, MPI_Datatype *made));
T3E_CALL(MPI_Type_commit, (MPI_Datatype * type));
T3E_CALL(MPI_Type_free, (MPI_Datatype * type));
T3E_CALL(MPI_Type_size, (MPI_Datatype type, int *size));
T3E_CALL(MPI_Type_size_x, (MPI_Datatype type, MPI_Count *size));
T3E_CALL(MPI_Type_get_extent, (MPI_Datatype type, MPI_Aint *lb, MPI_Aint *extent));
T3E_CALL(MPI_Type_get_true_extent, (MPI_Datatype type, MPI_Aint *lb, MPI_Aint *extent));
T3E_CALL(MPI_Type_get_extent_x, (MPI_Datatype type, MPI_Count *lb, MPI_Count *extent));
T3E_CALL(MPI_Type_get_true_extent_x, (MPI_Datatype type, MPI_Count *lb, MPI_Count *extent));
T3E_CALL(MPI_Type_extent, (MPI_Datatype type, MPI_Aint *bytes));
T3E_CALL(MPI_Type_lb, (MPI_Datatype type, MPI_Aint *bytes));
T3E_CALL(MPI_Type_ub, (MPI_Datatype type, MPI_Aint *bytes));
T3E_CALL(MPI_Type_get_envelope,
         (MPI_Datatype type, int *integers, int *addresses, int *types, int *combiner));
T3E_CALL(MPI_Type_get_contents, (MPI_Datatype type, int most_integers, int most_addresses, int most_types,
                                 int integers[], MPI_Aint addresses[], MPI_Datatype types[]));
T3E_CALL(MPI_Get_address, (const void *location, MPI_Aint *address));
T3E_CALL(MPI_Address, (const void *location, MPI_Aint *address));
T3E_CALL_AS(MPI_Aint, MPI_Aint_add, (MPI_Aint a, MPI_Aint b));
T3E_CALL_AS(MPI_Aint, MPI_Aint_diff, (MPI_Aint a, MPI_Aint b));
T3E_CALL(MPI_Pack, (const void *buffer, int count, MPI_Datatype type, void *packed, int bytes, int *position,
                    MPI_Comm comm));
T3E_CALL(MPI_Unpack, (const void *packed, int bytes, int *position, void *buffer, int count,
                      MPI_Datatype type, MPI_Comm comm));
T3E_CALL(MPI_Pack_size, (int count, MPI_Datatype type, MPI_Comm comm, int *bytes));
T3E_CALL(MPI_Pack_external, (const char *format, const void *buffer, int count, MPI_Datatype type,
                             void *packed, MPI_Aint bytes, MPI_Aint *position));
T3E_CALL(MPI_Unpack_external, (const char *format, const void *packed, MPI_Aint bytes, MPI_Aint *position,
                               void *buffer, int count, MPI_Datatype type));
T3E_CALL(MPI_Pack_external_size, (const char *format, int count, MPI_Datatype type, MPI_Aint *bytes));

/* Groups */
T3E_CALL(MPI_Group_size, (MPI_Group group, int *size));
T3E_CALL(MPI_Group_rank, (MPI_Group group, int *rank));
T3E_CALL(MPI_Group_translate_ranks,
         (MPI_Group group, int count, const int ranks[], MPI_Group other, int translated[]));
T3E_CALL(MPI_Group_compare, (MPI_Group a, MPI_Group b, int *result));
T3E_CALL(MPI_Group_union, (MPI_Group a, MPI_Group b, MPI_Group *made));
T3E_CALL(MPI_Group_intersection, (MPI_Group a, MPI_Group b, MPI_Group *made));
T3E_CALL(MPI_Group_difference, (MPI_Group a, MPI_Group b, MPI_Group *made));
T3E_CALL(MPI_Group_incl, (MPI_Group group, int count, const int ranks[], MPI_Group *made));
T3E_CALL(MPI_Group_excl, (MPI_Group group, int count, const int ranks[], MPI_Group *made));
T3E_CALL(MPI_Group_range_incl, (MPI_Group group, int count, int ranges[][3], MPI_Group *made));
T3E_CALL(MPI_Group_range_excl, (MPI_Group group, int count, int ranges[][3], MPI_Group *made));
T3E_CALL(MPI_Group_free, (MPI_Group * group));

/* Communicators */
T3E_CALL(MPI_Comm_size, (MPI_Comm comm, int *size));
T3E_CALL(MPI_Comm_remote_size, (MPI_Comm comm, int *size));
T3E_CALL(MPI_Comm_rank, (MPI_Comm comm, int *rank));
T3E_CALL(MPI_Comm_group, (MPI_Comm comm, MPI_Group *group));
T3E_CALL(MPI_Comm_remote_group, (MPI_Comm comm, MPI_Group *group));
T3E_CALL(MPI_Comm_compare, (MPI_Comm a, MPI_Comm b, int *result));
T3E_CALL(MPI_Comm_test_inter, (MPI_Comm comm, int *flag));
T3E_CALL(MPI_Comm_dup, (MPI_Comm comm, MPI_Comm *made));
T3E_CALL(MPI_Comm_dup_with_info, (MPI_Comm comm, MPI_Info info, MPI_Comm *made));
T3E_CALL(MPI_Comm_idup, (MPI_Comm comm, MPI_Comm *made, MPI_Request *request));
T3E_CALL(MPI_Comm_create, (MPI_Comm comm, MPI_Group group, MPI_Comm *made));
T3E_CALL(MPI_Comm_create_group, (MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made));
T3E_CALL(MPI_Comm_split, (MPI_Comm comm, int color, int key, MPI_Comm *made));
T3E_CALL(MPI_Comm_split_type, (MPI_Comm comm, int kind, int key, MPI_Info info, MPI_Comm *made));
T3E_CALL(MPI_Comm_get_parent, (MPI_Comm * parent));
T3E_CALL(MPI_Comm_free, (MPI_Comm * comm));
T3E_CALL(MPI_Comm_disconnect, (MPI_Comm * comm));
T3E_CALL(MPI_Comm_set_info, (MPI_Comm comm, MPI_Info info));
T3E_CALL(MPI_Comm_get_info, (MPI_Comm comm, MPI_Info *info));
T3E_CALL(MPI_Intercomm_create,
         (MPI_Comm comm, int leader, MPI_Comm bridge, int remote_leader, int tag, MPI_Comm *made));
T3E_CALL(MPI_Intercomm_merge, (MPI_Comm comm, int high, MPI_Comm *made));

/* Topologies */
T3E_CALL(MPI_Topo_test, (MPI_Comm comm, int *kind));
T3E_CALL(MPI_Dims_create, (int nodes, int dimensions, int sizes[]));
T3E_CALL(MPI_Cart_create, (MPI_Comm comm, int dimensions, const int sizes[], const int periods[], int reorder,
                           MPI_Comm *made));
T3E_CALL(MPI_Cart_map, (MPI_Comm comm, int dimensions, const int sizes[], const int periods[], int *rank));
T3E_CALL(MPI_Cart_sub, (MPI_Comm comm, const int keep[], MPI_Comm *made));
T3E_CALL(MPI_Cartdim_get, (MPI_Comm comm, int *dimensions));
T3E_CALL(MPI_Cart_get, (MPI_Comm comm, int most, int sizes[], int periods[], int coordinates[]));
T3E_CALL(MPI_Cart_rank, (MPI_Comm comm, const int coordinates[], int *rank));
T3E_CALL(MPI_Cart_coords, (MPI_Comm comm, int rank, int most, int coordinates[]));
T3E_CALL(MPI_Cart_shift, (MPI_Comm comm, int direction, int distance, int *from, int *to));
T3E_CALL(MPI_Graph_create,
         (MPI_Comm comm, int nodes, const int index[], const int edges[], int reorder, MPI_Comm *made));
T3E_CALL(MPI_Graph_map, (MPI_Comm comm, int nodes, const int index[], const int edges[], int *rank));
T3E_CALL(MPI_Graphdims_get, (MPI_Comm comm, int *nodes, int *edges));
T3E_CALL(MPI_Graph_get, (MPI_Comm comm, int most_nodes, int most_edges, int index[], int edges[]));
T3E_CALL(MPI_Graph_neighbors_count, (MPI_Comm comm, int rank, int *count));
T3E_CALL(MPI_Graph_neighbors, (MPI_Comm comm, int rank, int most, int neighbors[]));
T3E_CALL(MPI_Dist_graph_create,
         (MPI_Comm comm, int count, const int sources[], const int degrees[], const int destinations[],
          const int *weights, MPI_Info info, int reorder, MPI_Comm *made));
T3E_CALL(MPI_Dist_graph_create_adjacent,
         (MPI_Comm comm, int in, const int sources[], const int *source_weights, int out,
          const int destinations[], const int *destination_weights, MPI_Info info, int reorder,
          MPI_Comm *made));
T3E_CALL(MPI_Dist_graph_neighbors_count, (MPI_Comm comm, int *in, int *out, int *weighted));
T3E_CALL(MPI_Dist_graph_neighbors, (MPI_Comm comm, int most_in, int sources[], int *source_weights,
                                    int most_out, int destinations[], int *destination_weights));

/* Attributes and names */
T3E_CALL(MPI_Comm_create_keyval,
         (MPI_Copy_function * on_copy, MPI_Delete_function *on_delete, int *key, void *extra));
T3E_CALL(MPI_Type_create_keyval,
         (MPI_Copy_function * on_copy, MPI_Delete_function *on_delete, int *key, void *extra));
T3E_CALL(MPI_Win_create_keyval,
         (MPI_Copy_function * on_copy, MPI_Delete_function *on_delete, int *key, void *extra));
T3E_CALL(MPI_Keyval_create,
         (MPI_Copy_function * on_copy, MPI_Delete_function *on_delete, int *key, void *extra));
T3E_CALL(MPI_Comm_free_keyval, (int *key));
T3E_CALL(MPI_Type_free_keyval, (int *key));
T3E_CALL(MPI_Win_free_keyval, (int *key));
T3E_CALL(MPI_Keyval_free, (int *key));
T3E_CALL(MPI_Comm_set_attr, (MPI_Comm comm, int key, void *value));
T3E_CALL(MPI_Attr_put, (MPI_Comm comm, int key, void *value));
T3E_CALL(MPI_Comm_get_attr, (MPI_Comm comm, int key, void *value, int *flag));
T3E_CALL(MPI_Attr_get, (MPI_Comm comm, int key, void *value, int *flag));
T3E_CALL(MPI_Comm_delete_attr, (MPI_Comm comm, int key));
T3E_CALL(MPI_Attr_delete, (MPI_Comm comm, int key));
T3E_CALL(MPI_Type_set_attr, (MPI_Datatype type, int key, void *value));
T3E_CALL(MPI_Type_get_attr, (MPI_Datatype type, int key, void *value, int *flag));
T3E_CALL(MPI_Type_delete_attr, (MPI_Datatype type, int key));
T3E_CALL(MPI_Win_set_attr, (MPI_Win win, int key, void *value));
T3E_CALL(MPI_Win_get_attr, (MPI_Win win, int key, void *value, int *flag));
T3E_CALL(MPI_Win_delete_attr, (MPI_Win win, int key));
T3E_CALL(MPI_Comm_set_name, (MPI_Comm comm, const char *name));
T3E_CALL(MPI_Comm_get_name, (MPI_Comm comm, char *name, int *length));
T3E_CALL(MPI_Type_set_name, (MPI_Datatype type, const char *name));
T3E_CALL(MPI_Type_get_name, (MPI_Datatype type, char *name, int *length));
T3E_CALL(MPI_Win_set_name, (MPI_Win win, const char *name));
T3E_CALL(MPI_Win_get_name, (MPI_Win win, char *name, int *length));

/* Info */
T3E_CALL(MPI_Info_create, (MPI_Info * info));
T3E_CALL(MPI_Info_free, (MPI_Info * info));
T3E_CALL(MPI_Info_dup, (MPI_Info info, MPI_Info *made));
T3E_CALL(MPI_Info_set, (MPI_Info info, const char *key, const char *value));
T3E_CALL(MPI_Info_delete, (MPI_Info info, const char *key));
T3E_CALL(MPI_Info_get, (MPI_Info info, const char *key, int most, char *value, int *flag));
T3E_CALL(MPI_Info_get_valuelen, (MPI_Info info, const char *key, int *length, int *flag));
T3E_CALL(MPI_Info_get_nkeys, (MPI_Info info, int *count));
T3E_CALL(MPI_Info_get_nthkey, (MPI_Info info, int n, char *key));

/* Errors */
T3E_CALL(MPI_Comm_create_errhandler, (MPI_Handler_function * function, MPI_Errhandler *handler));
T3E_CALL(MPI_Win_create_errhandler, (MPI_Handler_function * function, MPI_Errhandler *handler));
T3E_CALL(MPI_Errhandler_create, (MPI_Handler_function * function, MPI_Errhandler *handler));
T3E_CALL(MPI_Comm_set_errhandler, (MPI_Comm comm, MPI_Errhandler handler));
T3E_CALL(MPI_Errhandler_set, (MPI_Comm comm, MPI_Errhandler handler));
T3E_CALL(MPI_Comm_get_errhandler, (MPI_Comm comm, MPI_Errhandler *handler));
T3E_CALL(MPI_Errhandler_get, (MPI_Comm comm, MPI_Errhandler *handler));
T3E_CALL(MPI_Comm_call_errhandler, (MPI_Comm comm, int code));
T3E_CALL(MPI_Win_set_errhandler, (MPI_Win win, MPI_Errhandler handler));
T3E_CALL(MPI_Win_get_errhandler, (MPI_Win win, MPI_Errhandler *handler));
T3E_CALL(MPI_Win_call_errhandler, (MPI_Win win, int code));
T3E_CALL(MPI_Errhandler_free, (MPI_Errhandler * handler));
T3E_CALL(MPI_Error_class, (int code, int *error_class));
T3E_CALL(MPI_Error_string, (int code, char *text, int *length));
T3E_CALL(MPI_Add_error_class, (int *error_class));
T3E_CALL(MPI_Add_error_code, (int error_class, int *code));
T3E_CALL(MPI_Add_error_string, (int code, const char *text));

/* Collectives */
T3E_CALL(MPI_Barrier, (MPI_Comm comm));
T3E_CALL(MPI_Ibarrier, (MPI_Comm comm, MPI_Request *request));
T3E_CALL(MPI_Bcast, (void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm));
T3E_CALL(MPI_Ibcast,
         (void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm, MPI_Request *request));
T3E_CALL(MPI_Gather, (const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count,
                      MPI_Datatype out_type, int root, MPI_Comm comm));
T3E_CALL(MPI_Igather, (const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count,
                       MPI_Datatype out_type, int root, MPI_Comm comm, MPI_Request *request));
T3E_CALL(MPI_Scatter, (const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count,
                       MPI_Datatype out_type, int root, MPI_Comm comm));
T3E_CALL(MPI_Iscatter, (const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count,
                        MPI_Datatype out_type, int root, MPI_Comm comm, MPI_Request *request));
T3E_CALL(MPI_Gatherv, (const void *in, int in_count, MPI_Datatype in_type, void *out, const int out_counts[],
                       const int out_places[], MPI_Datatype out_type, int root, MPI_Comm comm));
T3E_CALL(MPI_Igatherv,
         (const void *in, int in_count, MPI_Datatype in_type, void *out, const int out_counts[],
          const int out_places[], MPI_Datatype out_type, int root, MPI_Comm comm, MPI_Request *request));
T3E_CALL(MPI_Scatterv, (const void *in, const int in_counts[], const int in_places[], MPI_Datatype in_type,
                        void *out, int out_count, MPI_Datatype out_type, int root, MPI_Comm comm));
T3E_CALL(MPI_Iscatterv,
         (const void *in, const int in_counts[], const int in_places[], MPI_Datatype in_type, void *out,
          int out_count, MPI_Datatype out_type, int root, MPI_Comm comm, MPI_Request *request));
T3E_CALL(MPI_Allgather, (const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count,
                         MPI_Datatype out_type, MPI_Comm comm));
T3E_CALL(MPI_Iallgather, (const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count,
                          MPI_Datatype out_type, MPI_Comm comm, MPI_Request *request));
T3E_CALL(MPI_Alltoall, (const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count,
                        MPI_Datatype out_type, MPI_Comm comm));
T3E_CALL(MPI_Ialltoall, (const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count,
                         MPI_Datatype out_type, MPI_Comm comm, MPI_Request *request));
T3E_CALL(MPI_Neighbor_allgather, (const void *in, int in_count, MPI_Datatype in_type, void *out,
                                  int out_count, MPI_Datatype out_type, MPI_Comm comm));
T3E_CALL(MPI_Ineighbor_allgather,
         (const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count, MPI_Datatype out_type,
          MPI_Comm comm, MPI_Request *request));
T3E_CALL(MPI_Neighbor_alltoall, (const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count,
                                 MPI_Datatype out_type, MPI_Comm comm));
T3E_CALL(MPI_Ineighbor_alltoall, (const void *in, int in_count, MPI_Datatype in_type, void *out,
                                  int out_count, MPI_Datatype out_type, MPI_Comm comm, MPI_Request *request));
T3E_CALL(MPI_Allgatherv,
         (const void *in, int in_count, MPI_Datatype in_type, void *out, const int out_counts[],
          const int out_places[], MPI_Datatype out_type, MPI_Comm comm));
T3E_CALL(MPI_Iallgatherv,
         (const void *in, int in_count, MPI_Datatype in_type, void *out, const int out_counts[],
          const int out_places[], MPI_Datatype out_type, MPI_Comm comm, MPI_Request *request));
T3E_CALL(MPI_Neighbor_allgatherv,
         (const void *in, int in_count, MPI_Datatype in_type, void *out, const int out_counts[],
          const int out_places[], MPI_Datatype out_type, MPI_Comm comm));
T3E_CALL(MPI_Ineighbor_allgatherv,
         (const void *in, int in_count, MPI_Datatype in_type, void *out, const int out_counts[],
          const int out_places[], MPI_Datatype out_type, MPI_Comm comm, MPI_Request *request));
T3E_CALL(MPI_Alltoallv,
         (const void *in, const int in_counts[], const int in_places[], MPI_Datatype in_type, void *out,
          const int out_counts[], const int out_places[], MPI_Datatype out_type, MPI_Comm comm));
T3E_CALL(MPI_Ialltoallv, (const void *in, const int in_counts[], const int in_places[], MPI_Datatype in_type,
                          void *out, const int out_counts[], const int out_places[], MPI_Datatype out_type,
                          MPI_Comm comm, MPI_Request *request));
T3E_CALL(MPI_Neighbor_alltoallv,
         (const void *in, const int in_counts[], const int in_places[], MPI_Datatype in_type, void *out,
          const int out_counts[], const int out_places[], MPI_Datatype out_type, MPI_Comm comm));
T3E_CALL(MPI_Ineighbor_alltoallv,
         (const void *in, const int in_counts[], const int in_places[], MPI_Datatype in_type, void *out,
          const int out_counts[], const int out_places[], MPI_Datatype out_type, MPI_Comm comm,
          MPI_Request *request));
T3E_CALL(MPI_Alltoallw, (const void *in, const int in_counts[], const int in_places[],
                         const MPI_Datatype in_types[], void *out, const int out_counts[],
                         const int out_places[], const MPI_Datatype out_types[], MPI_Comm comm));
T3E_CALL(MPI_Ialltoallw,
         (const void *in, const int in_counts[], const int in_places[], const MPI_Datatype in_types[],
          void *out, const int out_counts[], const int out_places[], const MPI_Datatype out_types[],
          MPI_Comm comm, MPI_Request *request));
T3E_CALL(MPI_Neighbor_alltoallw,
         (const void *in, const int in_counts[], const MPI_Aint in_places[], const MPI_Datatype in_types[],
          void *out, const int out_counts[], const MPI_Aint out_places[], const MPI_Datatype out_types[],
          MPI_Comm comm));
T3E_CALL(MPI_Ineighbor_alltoallw,
         (const void *in, const int in_counts[], const MPI_Aint in_places[], const MPI_Datatype in_types[],
          void *out, const int out_counts[], const MPI_Aint out_places[], const MPI_Datatype out_types[],
          MPI_Comm comm, MPI_Request *request));
T3E_CALL(MPI_Reduce,
         (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm));
T3E_CALL(MPI_Ireduce, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, int root,
                       MPI_Comm comm, MPI_Request *request));
T3E_CALL(MPI_Allreduce, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm));
T3E_CALL(MPI_Iallreduce, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                          MPI_Request *request));
T3E_CALL(MPI_Scan, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm));
T3E_CALL(MPI_Iscan, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                     MPI_Request *request));
T3E_CALL(MPI_Exscan, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm));
T3E_CALL(MPI_Iexscan, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                       MPI_Request *request));
T3E_CALL(MPI_Reduce_scatter_block,
         (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm));
T3E_CALL(MPI_Ireduce_scatter_block, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op,
                                     MPI_Comm comm, MPI_Request *request));
T3E_CALL(MPI_Reduce_scatter,
         (const void *in, void *out, const int counts[], MPI_Datatype type, MPI_Op op, MPI_Comm comm));
T3E_CALL(MPI_Ireduce_scatter, (const void *in, void *out, const int counts[], MPI_Datatype type, MPI_Op op,
                               MPI_Comm comm, MPI_Request *request));
T3E_CALL(MPI_Reduce_local, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op));
T3E_CALL(MPI_Op_create, (MPI_User_function * function, int commutes, MPI_Op *op));
T3E_CALL(MPI_Op_commutative, (MPI_Op op, int *commutes));
T3E_CALL(MPI_Op_free, (MPI_Op * op));

/* Persistent collectives, from MPI 4 */
T3E_CALL(MPI_Barrier_init, (MPI_Comm comm, MPI_Info info, MPI_Request *request));
T3E_CALL(MPI_Bcast_init, (void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm, MPI_Info info,
                          MPI_Request *request));
T3E_CALL(MPI_Gather_init,
         (const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count, MPI_Datatype out_type,
          int root, MPI_Comm comm, MPI_Info info, MPI_Request *request));
T3E_CALL(MPI_Gatherv_init, (const void *in, int in_count, MPI_Datatype in_type, void *out,
                            const int out_counts[], const int out_places[], MPI_Datatype out_type, int root,
                            MPI_Comm comm, MPI_Info info, MPI_Request *request));
T3E_CALL(MPI_Scatter_init,
         (const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count, MPI_Datatype out_type,
          int root, MPI_Comm comm, MPI_Info info, MPI_Request *request));
T3E_CALL(MPI_Scatterv_init, (const void *in, const int in_counts[], const int in_places[],
                             MPI_Datatype in_type, void *out, int out_count, MPI_Datatype out_type, int root,
                             MPI_Comm comm, MPI_Info info, MPI_Request *request));
T3E_CALL(MPI_Allgather_init, (const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count,
                              MPI_Datatype out_type, MPI_Comm comm, MPI_Info info, MPI_Request *request));
T3E_CALL(MPI_Allgatherv_init,
         (const void *in, int in_count, MPI_Datatype in_type, void *out, const int out_counts[],
          const int out_places[], MPI_Datatype out_type, MPI_Comm comm, MPI_Info info, MPI_Request *request));
T3E_CALL(MPI_Alltoall_init, (const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count,
                             MPI_Datatype out_type, MPI_Comm comm, MPI_Info info, MPI_Request *request));
T3E_CALL(MPI_Alltoallv_init, (const void *in, const int in_counts[], const int in_places[],
                              MPI_Datatype in_type, void *out, const int out_counts[], const int out_places[],
                              MPI_Datatype out_type, MPI_Comm comm, MPI_Info info, MPI_Request *request));
T3E_CALL(MPI_Alltoallw_init,
         (const void *in, const int in_counts[], const int in_places[], const MPI_Datatype in_types[],
          void *out, const int out_counts[], const int out_places[], const MPI_Datatype out_types[],
          MPI_Comm comm, MPI_Info info, MPI_Request *request));
T3E_CALL(MPI_Reduce_init, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, int root,
                           MPI_Comm comm, MPI_Info info, MPI_Request *request));
T3E_CALL(MPI_Allreduce_init, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op,
                              MPI_Comm comm, MPI_Info info, MPI_Request *request));
T3E_CALL(MPI_Reduce_scatter_block_init, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op,
                                         MPI_Comm comm, MPI_Info info, MPI_Request *request));
T3E_CALL(MPI_Reduce_scatter_init, (const void *in, void *out, const int counts[], MPI_Datatype type,
                                   MPI_Op op, MPI_Comm comm, MPI_Info info, MPI_Request *request));
T3E_CALL(MPI_Scan_init, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                         MPI_Info info, MPI_Request *request));
T3E_CALL(MPI_Exscan_init, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                           MPI_Info info, MPI_Request *request));
T3E_CALL(MPI_Neighbor_allgather_init,
         (const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count, MPI_Datatype out_type,
          MPI_Comm comm, MPI_Info info, MPI_Request *request));
T3E_CALL(MPI_Neighbor_allgatherv_init,
         (const void *in, int in_count, MPI_Datatype in_type, void *out, const int out_counts[],
          const int out_places[], MPI_Datatype out_type, MPI_Comm comm, MPI_Info info, MPI_Request *request));
T3E_CALL(MPI_Neighbor_alltoall_init,
         (const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count, MPI_Datatype out_type,
          MPI_Comm comm, MPI_Info info, MPI_Request *request));
T3E_CALL(MPI_Neighbor_alltoallv_init,
         (const void *in, const int in_counts[], const int in_places[], MPI_Datatype in_type, void *out,
          const int out_counts[], const int out_places[], MPI_Datatype out_type, MPI_Comm comm, MPI_Info info,
          MPI_Request *request));
T3E_CALL(MPI_Neighbor_alltoallw_init,
         (const void *in, const int in_counts[], const MPI_Aint in_places[], const MPI_Datatype in_types[],
          void *out, const int out_counts[], const MPI_Aint out_places[], const MPI_Datatype out_types[],
          MPI_Comm comm, MPI_Info info, MPI_Request *request));

/* One-sided communication */
T3E_CALL(MPI_Win_create, (void *base, MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, MPI_Win *win));
T3E_CALL(MPI_Win_allocate,
         (MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, void *base, MPI_Win *win));
T3E_CALL(MPI_Win_allocate_shared,
         (MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, void *base, MPI_Win *win));
T3E_CALL(MPI_Win_create_dynamic, (MPI_Info info, MPI_Comm comm, MPI_Win *win));
T3E_CALL(MPI_Win_shared_query, (MPI_Win win, int rank, MPI_Aint *bytes, int *unit, void *base));
T3E_CALL(MPI_Win_attach, (MPI_Win win, void *base, MPI_Aint bytes));
T3E_CALL(MPI_Win_detach, (MPI_Win win, const void *base));
T3E_CALL(MPI_Win_free, (MPI_Win * win));
T3E_CALL(MPI_Win_get_group, (MPI_Win win, MPI_Group *group));
T3E_CALL(MPI_Win_set_info, (MPI_Win win, MPI_Info info));
T3E_CALL(MPI_Win_get_info, (MPI_Win win, MPI_Info *info));
T3E_CALL(MPI_Put, (const void *buffer, int count, MPI_Datatype type, int target, MPI_Aint place,
                   int target_count, MPI_Datatype target_type, MPI_Win win));
T3E_CALL(MPI_Rput, (const void *buffer, int count, MPI_Datatype type, int target, MPI_Aint place,
                    int target_count, MPI_Datatype target_type, MPI_Win win, MPI_Request *request));
T3E_CALL(MPI_Get, (void *buffer, int count, MPI_Datatype type, int target, MPI_Aint place, int target_count,
                   MPI_Datatype target_type, MPI_Win win));
T3E_CALL(MPI_Rget, (void *buffer, int count, MPI_Datatype type, int target, MPI_Aint place, int target_count,
                    MPI_Datatype target_type, MPI_Win win, MPI_Request *request));
T3E_CALL(MPI_Accumulate, (const void *buffer, int count, MPI_Datatype type, int target, MPI_Aint place,
                          int target_count, MPI_Datatype target_type, MPI_Op op, MPI_Win win));
T3E_CALL(MPI_Raccumulate,
         (const void *buffer, int count, MPI_Datatype type, int target, MPI_Aint place, int target_count,
          MPI_Datatype target_type, MPI_Op op, MPI_Win win, MPI_Request *request));
T3E_CALL(MPI_Get_accumulate, (const void *buffer, int count, MPI_Datatype type, void *result,
                              int result_count, MPI_Datatype result_type, int target, MPI_Aint place,
                              int target_count, MPI_Datatype target_type, MPI_Op op, MPI_Win win));
T3E_CALL(MPI_Rget_accumulate,
         (const void *buffer, int count, MPI_Datatype type, void *result, int result_count,
          MPI_Datatype result_type, int target, MPI_Aint place, int target_count, MPI_Datatype target_type,
          MPI_Op op, MPI_Win win, MPI_Request *request));
T3E_CALL(MPI_Fetch_and_op, (const void *buffer, void *result, MPI_Datatype type, int target, MPI_Aint place,
                            MPI_Op op, MPI_Win win));
T3E_CALL(MPI_Compare_and_swap, (const void *buffer, const void *compare, void *result, MPI_Datatype type,
                                int target, MPI_Aint place, MPI_Win win));
T3E_CALL(MPI_Win_fence, (int assertions, MPI_Win win));
T3E_CALL(MPI_Win_lock_all, (int assertions, MPI_Win win));
T3E_CALL(MPI_Win_start, (MPI_Group group, int assertions, MPI_Win win));
T3E_CALL(MPI_Win_post, (MPI_Group group, int assertions, MPI_Win win));
T3E_CALL(MPI_Win_complete, (MPI_Win win));
T3E_CALL(MPI_Win_wait, (MPI_Win win));
T3E_CALL(MPI_Win_unlock_all, (MPI_Win win));
T3E_CALL(MPI_Win_flush_all, (MPI_Win win));
T3E_CALL(MPI_Win_flush_local_all, (MPI_Win win));
T3E_CALL(MPI_Win_sync, (MPI_Win win));
T3E_CALL(MPI_Win_test, (MPI_Win win, int *flag));
T3E_CALL(MPI_Win_lock, (int kind, int rank, int assertions, MPI_Win win));
T3E_CALL(MPI_Win_unlock, (int rank, MPI_Win win));
T3E_CALL(MPI_Win_flush, (int rank, MPI_Win win));
T3E_CALL(MPI_Win_flush_local, (int rank, MPI_Win win));

/* Input and output */
T3E_CALL(MPI_File_open, (MPI_Comm comm, const char *name, int mode, MPI_Info info, MPI_File *file));
T3E_CALL(MPI_File_close, (MPI_File * file));
T3E_CALL(MPI_File_delete, (const char *name, MPI_Info info));
T3E_CALL(MPI_File_set_size, (MPI_File file, MPI_Offset bytes));
T3E_CALL(MPI_File_preallocate, (MPI_File file, MPI_Offset bytes));
T3E_CALL(MPI_File_get_size, (MPI_File file, MPI_Offset *bytes));
T3E_CALL(MPI_File_get_group, (MPI_File file, MPI_Group *group));
T3E_CALL(MPI_File_get_amode, (MPI_File file, int *mode));
T3E_CALL(MPI_File_set_info, (MPI_File file, MPI_Info info));
T3E_CALL(MPI_File_get_info, (MPI_File file, MPI_Info *info));
T3E_CALL(MPI_File_set_view, (MPI_File file, MPI_Offset place, MPI_Datatype etype, MPI_Datatype filetype,
                             const char *format, MPI_Info info));
T3E_CALL(MPI_File_get_view,
         (MPI_File file, MPI_Offset *place, MPI_Datatype *etype, MPI_Datatype *filetype, char *format));
T3E_CALL(MPI_File_seek, (MPI_File file, MPI_Offset offset, int whence));
T3E_CALL(MPI_File_seek_shared, (MPI_File file, MPI_Offset offset, int whence));
T3E_CALL(MPI_File_get_position, (MPI_File file, MPI_Offset *offset));
T3E_CALL(MPI_File_get_position_shared, (MPI_File file, MPI_Offset *offset));
T3E_CALL(MPI_File_get_byte_offset, (MPI_File file, MPI_Offset offset, MPI_Offset *place));
T3E_CALL(MPI_File_get_type_extent, (MPI_File file, MPI_Datatype type, MPI_Aint *extent));
T3E_CALL(MPI_File_set_atomicity, (MPI_File file, int flag));
T3E_CALL(MPI_File_get_atomicity, (MPI_File file, int *flag));
T3E_CALL(MPI_File_sync, (MPI_File file));
T3E_CALL(MPI_File_create_errhandler, (MPI_Handler_function * function, MPI_Errhandler *handler));
T3E_CALL(MPI_File_set_errhandler, (MPI_File file, MPI_Errhandler handler));
T3E_CALL(MPI_File_get_errhandler, (MPI_File file, MPI_Errhandler *handler));
T3E_CALL(MPI_File_call_errhandler, (MPI_File file, int code));
T3E_CALL(MPI_File_read_at,
         (MPI_File file, MPI_Offset offset, void *buffer, int count, MPI_Datatype type, MPI_Status *status));
T3E_CALL(MPI_File_iread_at, (MPI_File file, MPI_Offset offset, void *buffer, int count, MPI_Datatype type,
                             MPI_Request *request));
T3E_CALL(MPI_File_read_at_all,
         (MPI_File file, MPI_Offset offset, void *buffer, int count, MPI_Datatype type, MPI_Status *status));
T3E_CALL(MPI_File_iread_at_all, (MPI_File file, MPI_Offset offset, void *buffer, int count, MPI_Datatype type,
                                 MPI_Request *request));
T3E_CALL(MPI_File_read_at_all_begin,
         (MPI_File file, MPI_Offset offset, void *buffer, int count, MPI_Datatype type));
T3E_CALL(MPI_File_read_at_all_end, (MPI_File file, void *buffer, MPI_Status *status));
T3E_CALL(MPI_File_read, (MPI_File file, void *buffer, int count, MPI_Datatype type, MPI_Status *status));
T3E_CALL(MPI_File_iread, (MPI_File file, void *buffer, int count, MPI_Datatype type, MPI_Request *request));
T3E_CALL(MPI_File_read_all, (MPI_File file, void *buffer, int count, MPI_Datatype type, MPI_Status *status));
T3E_CALL(MPI_File_iread_all,
         (MPI_File file, void *buffer, int count, MPI_Datatype type, MPI_Request *request));
T3E_CALL(MPI_File_read_all_begin, (MPI_File file, void *buffer, int count, MPI_Datatype type));
T3E_CALL(MPI_File_read_all_end, (MPI_File file, void *buffer, MPI_Status *status));
T3E_CALL(MPI_File_read_shared,
         (MPI_File file, void *buffer, int count, MPI_Datatype type, MPI_Status *status));
T3E_CALL(MPI_File_iread_shared,
         (MPI_File file, void *buffer, int count, MPI_Datatype type, MPI_Request *request));
T3E_CALL(MPI_File_read_ordered,
         (MPI_File file, void *buffer, int count, MPI_Datatype type, MPI_Status *status));
T3E_CALL(MPI_File_read_ordered_begin, (MPI_File file, void *buffer, int count, MPI_Datatype type));
T3E_CALL(MPI_File_read_ordered_end, (MPI_File file, void *buffer, MPI_Status *status));
T3E_CALL(MPI_File_write_at, (MPI_File file, MPI_Offset offset, const void *buffer, int count,
                             MPI_Datatype type, MPI_Status *status));
T3E_CALL(MPI_File_iwrite_at, (MPI_File file, MPI_Offset offset, const void *buffer, int count,
                              MPI_Datatype type, MPI_Request *request));
T3E_CALL(MPI_File_write_at_all, (MPI_File file, MPI_Offset offset, const void *buffer, int count,
                                 MPI_Datatype type, MPI_Status *status));
T3E_CALL(MPI_File_iwrite_at_all, (MPI_File file, MPI_Offset offset, const void *buffer, int count,
                                  MPI_Datatype type, MPI_Request *request));
T3E_CALL(MPI_File_write_at_all_begin,
         (MPI_File file, MPI_Offset offset, const void *buffer, int count, MPI_Datatype type));
T3E_CALL(MPI_File_write_at_all_end, (MPI_File file, const void *buffer, MPI_Status *status));
T3E_CALL(MPI_File_write,
         (MPI_File file, const void *buffer, int count, MPI_Datatype type, MPI_Status *status));
T3E_CALL(MPI_File_iwrite,
         (MPI_File file, const void *buffer, int count, MPI_Datatype type, MPI_Request *request));
T3E_CALL(MPI_File_write_all,
         (MPI_File file, const void *buffer, int count, MPI_Datatype type, MPI_Status *status));
T3E_CALL(MPI_File_iwrite_all,
         (MPI_File file, const void *buffer, int count, MPI_Datatype type, MPI_Request *request));
T3E_CALL(MPI_File_write_all_begin, (MPI_File file, const void *buffer, int count, MPI_Datatype type));
T3E_CALL(MPI_File_write_all_end, (MPI_File file, const void *buffer, MPI_Status *status));
T3E_CALL(MPI_File_write_shared,
         (MPI_File file, const void *buffer, int count, MPI_Datatype type, MPI_Status *status));
T3E_CALL(MPI_File_iwrite_shared,
         (MPI_File file, const void *buffer, int count, MPI_Datatype type, MPI_Request *request));
T3E_CALL(MPI_File_write_ordered,
         (MPI_File file, const void *buffer, int count, MPI_Datatype type, MPI_Status *status));
T3E_CALL(MPI_File_write_ordered_begin, (MPI_File file, const void *buffer, int count, MPI_Datatype type));
T3E_CALL(MPI_File_write_ordered_end, (MPI_File file, const void *buffer, MPI_Status *status));
T3E_CALL(MPI_Register_datarep,
         (const char *format, MPI_Datarep_conversion_function *on_read,
          MPI_Datarep_conversion_function *on_write, MPI_Datarep_extent_function *on_extent, void *extra));

/* Conversions to and from Fortran's handles */
T3E_CALL(MPI_Status_c2f, (const MPI_Status *status, MPI_Fint *converted));
T3E_CALL(MPI_Status_f2c, (const MPI_Fint *status, MPI_Status *converted));
T3E_CALL(MPI_Comm_c2f, (int handle));
T3E_CALL(MPI_Comm_f2c, (int handle));
T3E_CALL(MPI_Errhandler_c2f, (int handle));
T3E_CALL(MPI_Errhandler_f2c, (int handle));
T3E_CALL(MPI_File_c2f, (int handle));
T3E_CALL(MPI_File_f2c, (int handle));
T3E_CALL(MPI_Group_c2f, (int handle));
T3E_CALL(MPI_Group_f2c, (int handle));
T3E_CALL(MPI_Info_c2f, (int handle));
T3E_CALL(MPI_Info_f2c, (int handle));
T3E_CALL(MPI_Message_c2f, (int handle));
T3E_CALL(MPI_Message_f2c, (int handle));
T3E_CALL(MPI_Op_c2f, (int handle));
T3E_CALL(MPI_Op_f2c, (int handle));
T3E_CALL(MPI_Request_c2f, (int handle));
T3E_CALL(MPI_Request_f2c, (int handle));
T3E_CALL(MPI_Type_c2f, (int handle));
T3E_CALL(MPI_Type_f2c, (int handle));
T3E_CALL(MPI_Win_c2f, (int handle));
T3E_CALL(MPI_Win_f2c, (int handle));

/* User-Level Failure Mitigation (ULFM), for mpprun --survive. */
T3E_CALL(MPIX_Comm_revoke, (MPI_Comm comm));
T3E_CALL(MPIX_Comm_is_revoked, (MPI_Comm comm, int *flag));
T3E_CALL(MPIX_Comm_shrink, (MPI_Comm comm, MPI_Comm *made));
T3E_CALL(MPIX_Comm_agree, (MPI_Comm comm, int *flag));
T3E_CALL(MPIX_Comm_iagree, (MPI_Comm comm, int *flag, MPI_Request *request));
T3E_CALL(MPIX_Comm_failure_ack, (MPI_Comm comm));
T3E_CALL(MPIX_Comm_failure_get_acked, (MPI_Comm comm, MPI_Group *group));
T3E_CALL(MPIX_Comm_get_failed, (MPI_Comm comm, MPI_Group *group));
T3E_CALL(MPIX_Comm_ack_failed, (MPI_Comm comm, int count, int *acknowledged));

#undef T3E_CALL
#undef T3E_CALL_AS

#ifdef __cplusplus
}
#endif

#endif
