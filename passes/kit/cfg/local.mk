kitinclude_HEADERS += \
	passes/kit/include/wavesmith/kit/bitset.h \
	passes/kit/include/wavesmith/kit/divergence.h \
	passes/kit/include/wavesmith/kit/dominance.h \
	passes/kit/include/wavesmith/kit/loops.h \
	passes/kit/include/wavesmith/kit/ssa.h \
	passes/kit/include/wavesmith/kit/stages.h \
	passes/kit/include/wavesmith/kit/values.h

libwavesmith_kit_la_SOURCES += \
	passes/kit/cfg/divergence.c \
	passes/kit/cfg/dominance.c \
	passes/kit/cfg/few_sources.h \
	passes/kit/cfg/growing_tree.c \
	passes/kit/cfg/growing_tree.h \
	passes/kit/cfg/leaps.h \
	passes/kit/cfg/loops.c \
	passes/kit/cfg/ssa.c \
	passes/kit/cfg/values.c

check_PROGRAMS += test/unit/cfg/cfg
TESTS += test/unit/cfg/cfg
test_unit_cfg_cfg_SOURCES = test/unit/cfg/dominance.c test/unit/cfg/ssa.c
test_unit_cfg_cfg_LDADD = $(UNIT_LIBS)
