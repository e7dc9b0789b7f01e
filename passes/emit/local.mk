kitinclude_HEADERS += passes/kit/include/wavesmith/kit/machine.h passes/kit/include/wavesmith/kit/flow.h \
	passes/kit/include/wavesmith/kit/encoded.h
libwavesmith_kit_la_SOURCES += passes/kit/machine/machine.c passes/kit/machine/flow.c \
	passes/kit/machine/encoded.c

passes_LTLIBRARIES += passes/emit.la
passes_emit_la_SOURCES = passes/emit/emit.c
passes_emit_la_LDFLAGS = $(PASS_LDFLAGS)
passes_emit_la_LIBADD = $(PASS_LIBS) $(GLIB_LIBS)
