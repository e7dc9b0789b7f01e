# One makefile builds everything. Each folder describes itself in a local.mk, which adds to the
# lists that start out empty here.

ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/hw/include -I$(srcdir)/core/include \
	-I$(srcdir)/passes/kit/include $(GLIB_CFLAGS) $(LIBELF_CFLAGS) $(MSGPACK_CFLAGS)
# Constant folding and the simulator need each float operation rounded on its own.
AM_CFLAGS = -std=c11 -fvisibility=hidden -fno-semantic-interposition -fno-plt -ffp-contract=off \
	-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef -Wvla \
	-Wwrite-strings $(WERROR)

# A plugin finds the libraries two folders up once it is installed, and in .libs before.
# With two segments instead of four it loads faster.
MODULE_LDFLAGS = -module -avoid-version -shared -Wl,--no-undefined -Wl,-z,noseparate-code \
	-Wl,-rpath,'$$ORIGIN/../..:$$ORIGIN/../../.libs'
# A pipeline has dozens of passes, and the C++ start-up code would cost each of them a page fault.
PASS_LDFLAGS = $(MODULE_LDFLAGS) -Wc,-nostartfiles -Wl,-z,now $(PASS_SCRIPT)
LIBRARY_LDFLAGS = -Wl,-Bsymbolic-functions -Wl,-z,noseparate-code -Wl,-rpath,'$$ORIGIN'
PASS_LIBS = libwavesmith-kit.la libwavesmith.la
# Passes that only the tests load stay in the build tree, but libtool makes a shared object only of
# a library that says where it would be installed.
TEST_PASS_LDFLAGS = $(MODULE_LDFLAGS) -rpath $(passesdir) -Wl,-rpath,$(abs_builddir)/.libs

# The library finds these folders beside itself, so a prefix can be moved.
passesdir = $(pkglibdir)/passes
pipelinesdir = $(pkglibdir)/pipelines
commandsdir = $(pkglibdir)/commands
frontendsdir = $(pkglibdir)/frontends
checkersdir = $(pkglibdir)/checkers
hwincludedir = $(pkgincludedir)/hw
kitincludedir = $(pkgincludedir)/kit
pkgconfigdir = $(libdir)/pkgconfig

lib_LTLIBRARIES = libwavesmith.la libwavesmith-kit.la
libwavesmith_la_SOURCES =
libwavesmith_la_LIBADD = $(GLIB_LIBS) $(LIBELF_LIBS) $(MSGPACK_LIBS) -lm
libwavesmith_la_LDFLAGS = $(LIBRARY_LDFLAGS)
libwavesmith_kit_la_SOURCES =
libwavesmith_kit_la_LIBADD = libwavesmith.la -lm
libwavesmith_kit_la_LDFLAGS = $(LIBRARY_LDFLAGS)

bin_PROGRAMS =
noinst_LTLIBRARIES =
passes_LTLIBRARIES =
commands_LTLIBRARIES =
frontends_LTLIBRARIES =
checkers_LTLIBRARIES =
dist_pipelines_DATA =
pkginclude_HEADERS =
hwinclude_HEADERS =
kitinclude_HEADERS =
pkgconfig_DATA = wavesmith.pc
check_PROGRAMS =
check_LTLIBRARIES =
TESTS =
EXTRA_DIST = LICENSE README.md doc passes/pass.ld
CLEANFILES =
# configure leaves this behind, since it stops tidying up when it cannot remove `core', our folder.
DISTCLEANFILES = confdefs.h

include hw/isa/local.mk
include hw/target/local.mk
include hw/format/local.mk
include hw/object/local.mk
include hw/rules/local.mk
include hw/timing/local.mk
include hw/sim/local.mk
include hw/sim/draw/local.mk
include core/ir/local.mk
include core/manager/local.mk
include core/command/local.mk
include core/cli/local.mk
include passes/kit/cfg/local.mk
include passes/kit/fold/local.mk
include passes/kit/machine/local.mk
include passes/kit/registers/local.mk
include passes/kit/dependences/local.mk
include passes/kit/needs/local.mk
include passes/pipelines/local.mk
include passes/read/local.mk
include passes/optimize/local.mk
include passes/link/local.mk
include passes/images/local.mk
include passes/inputs/local.mk
include passes/export/local.mk
include passes/parts/local.mk
include passes/legalize/local.mk
include passes/arguments/local.mk
include passes/isel/local.mk
include passes/combine/local.mk
include passes/exec/local.mk
include passes/spill/local.mk
include passes/schedule/local.mk
include passes/regalloc/local.mk
include passes/lower/local.mk
include passes/late/local.mk
include passes/waitcnt/local.mk
include passes/hazards/local.mk
include passes/layout/local.mk
include passes/emit/local.mk
include plugins/passes/local.mk
include plugins/frontends/local.mk
include plugins/checkers/local.mk
include plugins/blame/local.mk
include plugins/script/local.mk
include plugins/workbench/local.mk
include plugins/commands/compare/local.mk
include plugins/commands/describe/local.mk
include plugins/commands/disasm/local.mk
include plugins/commands/fuzz/local.mk
include plugins/commands/inspect/local.mk
include plugins/commands/link/local.mk
include plugins/commands/lint/local.mk
include plugins/commands/new-pass/local.mk
include plugins/commands/reduce/local.mk
include plugins/commands/report/local.mk
include plugins/commands/run/local.mk
include plugins/commands/tune/local.mk
include plugins/commands/verify/local.mk
include doc/local.mk
include test/local.mk
include test/broken/local.mk
include test/compat/local.mk
include test/core/local.mk
include test/parts/local.mk
include test/fuzz/local.mk
include test/passes/local.mk
include test/sanitize/local.mk
include test/workbench/local.mk

# The build tree gets the layout of an installed one, as links beside the library.
all-local:
	$(AM_V_at)$(MKDIR_P) .libs/wavesmith
	$(AM_V_at)for kind in passes commands frontends checkers; do \
		ln -sfn ../../$$kind/.libs .libs/wavesmith/$$kind; \
	done
	$(AM_V_at)ln -sfn $(abs_srcdir)/passes/pipelines .libs/wavesmith/pipelines

# The file tests are listed nowhere. And a folder in EXTRA_DIST brings along what a build has left in
# its namesake.
dist-hook:
	cd $(srcdir) && tar cf - test/passes/*/*.wir | (cd $(abs_builddir)/$(distdir) && tar xf -)
	chmod -R u+w $(distdir)/test
	find $(distdir)/test \( -name .deps -o -name .libs -o -name .dirstamp -o -name '*.o' \
		-o -name '*.log' -o -name '*.trs' \) -prune -exec rm -rf {} +
