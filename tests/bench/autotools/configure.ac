AC_INIT([bench], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_CANONICAL_HOST
AC_CHECK_HEADERS([fcntl.h limits.h pthread.h sys/mman.h sys/time.h windows.h])
AC_CHECK_FUNCS([getline memmem mmap posix_spawn qsort_r strlcpy])
AC_SEARCH_LIBS([cos], [m])
AC_CHECK_TYPES([ssize_t, off_t])
AC_C_BIGENDIAN
AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
