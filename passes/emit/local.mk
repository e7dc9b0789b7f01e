kitinclude_HEADERS += passes/kit/include/wavesmith/kit/machine.h passes/kit/include/wavesmith/kit/flow.h
libwavesmith_kit_la_SOURCES += passes/kit/machine/machine.c passes/kit/machine/flow.c

passes_LTLIBRARIES += passes/emit.la
passes_emit_la_SOURCES = passes/emit/emit.c
passes_emit_la_LDFLAGS = $(PASS_LDFLAGS)
passes_emit_la_LIBADD = $(PASS_LIBS) $(GLIB_LIBS)
