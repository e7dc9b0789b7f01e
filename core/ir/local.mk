pkginclude_HEADERS += \
	core/include/wavesmith/analysis.h \
	core/include/wavesmith/arena.h \
	core/include/wavesmith/builder.h \
	core/include/wavesmith/instr.h \
	core/include/wavesmith/ir.h \
	core/include/wavesmith/operand.h \
	core/include/wavesmith/ops.def \
	core/include/wavesmith/ops.h \
	core/include/wavesmith/verify.h

libwavesmith_la_SOURCES += \
	core/ir/analysis.c \
	core/ir/arena.c \
	core/ir/block.c \
	core/ir/builder.c \
	core/ir/bump.h \
	core/ir/instr.c \
	core/ir/internal.h \
	core/ir/making.h \
	core/ir/ops.c \
	core/ir/unit.c

include core/ir/text/local.mk
include core/ir/verify/local.mk
