/* The functions of the host's C library that a program may call as they are. None keeps state, tells the
 * time, reaches the host's kernel, or hands out memory that the program would free. The stdio calls are here
 * because a rank's FILEs are its own (streams.c).
 *
 * A name covers its other spellings: NAME64, NAME_unlocked, __NAME and the fortified __NAME_chk. */
#include "pe/loader/symbols.h"

/* clang-format off */

/* These change stacks themselves, or call the program's functions and need nothing of the host's thread. */
SYMBOL_LIST(direct, GATE_DIRECT,
    "setjmp _setjmp sigsetjmp longjmp _longjmp siglongjmp getcontext setcontext makecontext swapcontext "
    "bsearch lfind lsearch tfind twalk twalk_r "
    "_obstack_begin _obstack_begin_1 _obstack_newchunk _obstack_free obstack_free _obstack_allocated_p "
    "_obstack_memory_used cyg_profile_func_enter cyg_profile_func_exit");

SYMBOL_LIST(strings, GATE_PURE,
    "bcmp bcopy bzero explicit_bzero index rindex memccpy memchr memcmpeq memfrob memmem memrchr rawmemchr swab "
    "stpcpy stpncpy strcasecmp strcasecmp_l strcasestr strcat strchr strchrnul strcmp strcoll strcoll_l strcpy "
    "strcspn strlcat strlcpy strlen strncasecmp strncasecmp_l strncat strncmp strncpy strnlen strpbrk strrchr "
    "strsep strsep_g strspn strstr strtok_r strverscmp strxfrm strxfrm_l basename xpg_basename dirname fnmatch "
    "getsubopt glob_pattern_p rpmatch alphasort versionsort "
    "strerror strerror_l strerror_r xpg_strerror_r strerrordesc_np strerrorname_np strsignal sigabbrev_np "
    "sigdescr_np gai_strerror hstrerror");

SYMBOL_LIST(characters, GATE_PURE,
    "ctype_b_loc ctype_tolower_loc ctype_toupper_loc ctype_get_mb_cur_max isctype isascii toascii _tolower _toupper "
    "isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit tolower toupper "
    "isalnum_l isalpha_l isblank_l iscntrl_l isdigit_l isgraph_l islower_l isprint_l ispunct_l isspace_l isupper_l "
    "isxdigit_l tolower_l toupper_l localeconv nl_langinfo nl_langinfo_l");

SYMBOL_LIST(wide_characters, GATE_PURE,
    "iswalnum iswalpha iswblank iswcntrl iswctype iswdigit iswgraph iswlower iswprint iswpunct iswspace iswupper "
    "iswxdigit iswalnum_l iswalpha_l iswblank_l iswcntrl_l iswctype_l iswdigit_l iswgraph_l iswlower_l iswprint_l "
    "iswpunct_l iswspace_l iswupper_l iswxdigit_l towctrans towctrans_l towlower towlower_l towupper towupper_l "
    "wctrans wctrans_l wctype wctype_l wcwidth wcswidth btowc wctob mblen mbrlen mbrtowc mbsinit mbsnrtowcs "
    "mbsrtowcs mbstowcs mbtowc wcrtomb wcsnrtombs wcsrtombs wcstombs wctomb c8rtomb c16rtomb c32rtomb mbrtoc8 "
    "mbrtoc16 mbrtoc32 wcpcpy wcpncpy wcscasecmp wcscasecmp_l wcscat wcschr wcschrnul wcscmp wcscoll wcscoll_l "
    "wcscpy wcscspn wcslcat wcslcpy wcslen wcsncasecmp wcsncasecmp_l wcsncat wcsncmp wcsncpy wcsnlen wcspbrk "
    "wcsrchr wcsspn wcsstr wcstok wcswcs wcsxfrm wcsxfrm_l wmemchr wmemcmp wmemcpy wmemmove wmempcpy wmemset "
    "swprintf vswprintf swscanf vswscanf");

SYMBOL_LIST(numbers, GATE_PURE,
    "abs labs llabs imaxabs div ldiv lldiv imaxdiv ffs ffsl ffsll atof atoi atol atoll a64l "
    "strtod strtof strtold strtol strtoll strtoq strtoul strtoull strtouq strtoimax strtoumax "
    "strtod_l strtof_l strtold_l strtol_l strtoll_l strtoul_l strtoull_l strtof32 strtof32x strtof64 strtof64x "
    "strtof128 strtod_internal strtof_internal strtold_internal strtol_internal strtoll_internal strtoul_internal "
    "strtoull_internal strfromd strfromf strfroml strfromf32 strfromf32x strfromf64 strfromf64x strfromf128 "
    "wcstod wcstof wcstold wcstol wcstoll wcstoq wcstoul wcstoull wcstouq wcstoimax wcstoumax wcstod_l wcstof_l "
    "wcstold_l wcstol_l wcstoll_l wcstoul_l wcstoull_l ecvt_r fcvt_r gcvt qecvt_r qfcvt_r qgcvt strfmon strfmon_l "
    "copysign copysignf copysignl finite finitef finitel frexp frexpf frexpl isinf isinff isinfl isnan isnanf isnanl "
    "isnanf128 ldexp ldexpf ldexpl modf modff modfl scalbn scalbnf scalbnl signbit signbitf signbitl "
    "rand_r random_r srandom_r initstate_r setstate_r drand48_r erand48_r jrand48_r lcong48_r lrand48_r mrand48_r "
    "nrand48_r seed48_r srand48_r htonl htons ntohl ntohs inet_addr inet_aton inet_ntop inet_pton "
    "gnu_dev_major gnu_dev_makedev gnu_dev_minor");

/* The emulator keeps the host's zone at UTC. */
SYMBOL_LIST(dates, GATE_PURE,
    "asctime_r ctime_r difftime dysize gmtime_r localtime_r mktime strftime strftime_l strptime strptime_l timegm "
    "timelocal wcsftime wcsftime_l");

SYMBOL_LIST(stdio, GATE_PURE,
    "sprintf snprintf vsprintf vsnprintf fprintf vfprintf fputc fputs putc putw fwrite fgetc fgets getc getw fread "
    "ungetc overflow uflow underflow clearerr feof ferror fseek fseeko ftell ftello rewind fgetpos fsetpos "
    "flockfile ftrylockfile funlockfile fbufsize flbf fpending fpurge freadable freading fwritable fwriting");

/* What they allocate is the host's, and opaque. */
SYMBOL_LIST(tables, GATE_PURE,
    "regcomp regerror regexec regfree iconv iconv_open iconv_close hcreate_r hsearch_r hdestroy_r insque remque");

/* They only fill in or read what they are given. No other thread can be waiting on it. */
SYMBOL_LIST(attributes, GATE_PURE,
    "sigaddset sigandset sigdelset sigemptyset sigfillset sigisemptyset sigismember sigorset current_sigrtmin "
    "current_sigrtmax sched_cpucount fdelt_chk fdelt_warn cfgetispeed cfgetospeed cfmakeraw cfsetispeed "
    "cfsetospeed cfsetspeed pthread_equal thrd_equal pthread_attr_init pthread_attr_destroy "
    "pthread_attr_getdetachstate pthread_attr_setdetachstate pthread_attr_getguardsize pthread_attr_setguardsize "
    "pthread_attr_getscope pthread_attr_setscope pthread_attr_getstack pthread_attr_getstacksize "
    "pthread_attr_setstacksize pthread_mutex_init pthread_mutexattr_init pthread_mutexattr_destroy "
    "pthread_mutexattr_gettype pthread_mutexattr_settype pthread_mutexattr_setpshared pthread_cond_init "
    "pthread_cond_destroy pthread_cond_signal pthread_cond_broadcast pthread_condattr_init "
    "pthread_condattr_destroy pthread_condattr_setclock pthread_condattr_setpshared pthread_rwlock_init "
    "pthread_rwlock_destroy pthread_rwlockattr_init pthread_rwlockattr_destroy pthread_spin_init "
    "pthread_spin_destroy pthread_spin_trylock pthread_spin_unlock pthread_barrier_init pthread_barrier_destroy "
    "mtx_init mtx_destroy cnd_init cnd_destroy cnd_signal cnd_broadcast sem_init sem_destroy sem_getvalue "
    "sem_post sem_trywait posix_spawnattr_init posix_spawnattr_destroy posix_spawnattr_getflags "
    "posix_spawnattr_setflags posix_spawnattr_getpgroup posix_spawnattr_setpgroup posix_spawnattr_getsigmask "
    "posix_spawnattr_setsigmask posix_spawnattr_getsigdefault posix_spawnattr_setsigdefault");

/* Who runs t3e is an input, like the environment: a rank's files are that user's. */
SYMBOL_LIST(user, GATE_PURE,
    "getuid geteuid getgid getegid getgroups getresuid getresgid getpwuid_r getpwnam_r getgrgid_r getgrnam_r "
    "getpagesize confstr gnu_get_libc_release gnu_get_libc_version");
