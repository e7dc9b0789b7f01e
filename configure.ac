AC_INIT([Wavesmith], [0.1.0], [], [wavesmith])
AC_CONFIG_SRCDIR([core/include/wavesmith/ir.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar no-define -Wall -Wno-portability])
AM_SILENT_RULES([yes])

dnl The compiler is some 3% faster than with the usual -O2.
: ${CFLAGS="-g -O3"}
AC_PROG_CC
AC_PROG_AWK
AC_PROG_LN_S
AM_PROG_AR
LT_INIT([dlopen disable-static])
dnl Libraries and plugins find each other relative to themselves (see Makefile.am). So libtool need
dnl not write folders into them, nor link them again in the build tree while it installs them.
hardcode_into_libs=no
hardcode_automatic=yes

dnl The script only saves time, and gold and mold cannot read it.
AC_MSG_CHECKING([whether the linker takes passes/pass.ld])
given_LDFLAGS=$LDFLAGS
LDFLAGS="$LDFLAGS -Wl,-T,$srcdir/passes/pass.ld"
AC_LINK_IFELSE([AC_LANG_PROGRAM()],
    [AC_SUBST([PASS_SCRIPT], ['-Wl,-T,$(srcdir)/passes/pass.ld']) AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])])
LDFLAGS=$given_LDFLAGS

PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.74])
PKG_CHECK_MODULES([JSON_GLIB], [json-glib-1.0])
PKG_CHECK_MODULES([GRAPHVIZ], [libgvc])
PKG_CHECK_MODULES([LIBELF], [libelf])
PKG_CHECK_MODULES([MSGPACK], [msgpack-c], [], [PKG_CHECK_MODULES([MSGPACK], [msgpack])])
PKG_CHECK_MODULES([LIBPNG], [libpng >= 1.6.22])
PKG_CHECK_MODULES([SPIRV_TOOLS], [SPIRV-Tools])
AC_CHECK_HEADER([spirv/unified1/spirv.h], [], [AC_MSG_ERROR([spirv-headers is missing])])
PKG_CHECK_MODULES([GLSLANG], [glslang spirv])
dnl The Vulkan loader is opened at run time, and only for `--on vulkan' and `fuzz'.
AC_CHECK_HEADER([vulkan/vulkan_core.h], [], [AC_MSG_ERROR([Vulkan's headers are missing])])
AC_SEARCH_LIBS([dlopen], [dl])

dnl Only the tests need Criterion.
PKG_CHECK_MODULES([CRITERION], [criterion], [], [AC_MSG_WARN([no Criterion: `make check' will not build])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "x$enable_werror" = xyes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile wavesmith.pc])
AC_OUTPUT
