kitinclude_HEADERS += \
	passes/kit/include/wavesmith/kit/fold.h \
	passes/kit/include/wavesmith/kit/range.h \
	passes/kit/include/wavesmith/kit/simplify.h

libwavesmith_kit_la_SOURCES += \
	passes/kit/fold/arithmetic.c \
	passes/kit/fold/bits.c \
	passes/kit/fold/blocks.c \
	passes/kit/fold/blocks.h \
	passes/kit/fold/conditions.c \
	passes/kit/fold/evaluate.c \
	passes/kit/fold/floats.c \
	passes/kit/fold/fold.c \
	passes/kit/fold/numbering.c \
	passes/kit/fold/numbering.h \
	passes/kit/fold/pieces.c \
	passes/kit/fold/range.c \
	passes/kit/fold/refold.h \
	passes/kit/fold/rules.h \
	passes/kit/fold/shuffles.c \
	passes/kit/fold/shuffles.h \
	passes/kit/fold/simplify.c
