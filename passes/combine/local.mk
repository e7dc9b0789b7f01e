passes_LTLIBRARIES += passes/combine.la
passes_combine_la_SOURCES = \
	passes/combine/addresses.c \
	passes/combine/combine.c \
	passes/combine/combine.h \
	passes/combine/conditions.c \
	passes/combine/modifiers.c \
	passes/combine/multiply_add.c \
	passes/combine/pairs.c \
	passes/combine/selections.c
passes_combine_la_LDFLAGS = $(PASS_LDFLAGS)
passes_combine_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/scalar-stores.la
passes_scalar_stores_la_SOURCES = passes/combine/scalar_stores.c
passes_scalar_stores_la_LDFLAGS = $(PASS_LDFLAGS)
passes_scalar_stores_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/pack-halves.la
passes_pack_halves_la_SOURCES = passes/combine/halves.c passes/combine/halves.h \
	passes/combine/pack_halves.c
passes_pack_halves_la_LDFLAGS = $(PASS_LDFLAGS)
passes_pack_halves_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/pair-shared.la
passes_pair_shared_la_SOURCES = passes/combine/pair_shared.c
passes_pair_shared_la_LDFLAGS = $(PASS_LDFLAGS)
passes_pair_shared_la_LIBADD = $(PASS_LIBS)
