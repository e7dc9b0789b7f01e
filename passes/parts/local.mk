parts_sources = passes/parts/building.c passes/parts/parts.h passes/parts/state.c

passes_LTLIBRARIES += passes/split-parts.la
passes_split_parts_la_SOURCES = $(parts_sources) $(export_sources) \
	passes/parts/fragment.c \
	passes/parts/split.c
passes_split_parts_la_LDFLAGS = $(PASS_LDFLAGS)
passes_split_parts_la_LIBADD = $(PASS_LIBS) $(GLIB_LIBS)

passes_LTLIBRARIES += passes/fragment-state.la
passes_fragment_state_la_SOURCES = $(parts_sources) passes/parts/fragment_state.c
passes_fragment_state_la_LDFLAGS = $(PASS_LDFLAGS)
passes_fragment_state_la_LIBADD = $(PASS_LIBS) $(GLIB_LIBS)

passes_LTLIBRARIES += passes/split-halves.la
passes_split_halves_la_SOURCES = passes/parts/halves.c passes/parts/parts.h
passes_split_halves_la_LDFLAGS = $(PASS_LDFLAGS)
passes_split_halves_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/add-vertex-prolog.la
passes_add_vertex_prolog_la_SOURCES = $(parts_sources) $(export_sources) \
	passes/export/shifted_inputs.c \
	passes/inputs/inputs.h \
	passes/inputs/lowering.c \
	passes/inputs/vertex.c \
	passes/parts/vertex_prolog.c
passes_add_vertex_prolog_la_LDFLAGS = $(PASS_LDFLAGS)
passes_add_vertex_prolog_la_LIBADD = $(PASS_LIBS) $(GLIB_LIBS)

passes_LTLIBRARIES += passes/place-parts.la
passes_place_parts_la_SOURCES = $(parts_sources) passes/parts/place.c
passes_place_parts_la_LDFLAGS = $(PASS_LDFLAGS)
passes_place_parts_la_LIBADD = $(PASS_LIBS) $(GLIB_LIBS)
