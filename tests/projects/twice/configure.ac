AC_INIT([twice], [1])
AM_INIT_AUTOMAKE([foreign no-dependencies])
LT_INIT([disable-static])
AC_CHECK_PROG([NVCC], [nvcc], [nvcc])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
