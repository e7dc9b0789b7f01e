export_sources = passes/export/export.c passes/export/export.h
stage_sources = $(export_sources) \
	passes/export/guards.c \
	passes/export/guards.h \
	passes/export/memory.c \
	passes/export/memory.h
half_sources = $(stage_sources) passes/export/halves.c passes/export/halves.h
es_sources = $(half_sources) passes/export/es.c passes/export/es.h
vertex_sources = $(stage_sources) \
	passes/export/record.c \
	passes/export/record.h \
	passes/export/vertex.c \
	passes/export/vertex.h
geometry_sources = passes/export/geometry.c passes/export/geometry.h
legacy_sources = $(vertex_sources) passes/export/legacy.c passes/export/legacy.h
legacy_geometry_sources = $(legacy_sources) $(geometry_sources) passes/export/legacy_geometry.c
ngg_sources = $(vertex_sources) $(geometry_sources) \
	passes/export/ngg.c \
	passes/export/ngg.h \
	passes/export/ngg_geometry.c

passes_LTLIBRARIES += passes/export-fragment.la
passes_export_fragment_la_SOURCES = $(export_sources) \
	passes/export/colors.c \
	passes/export/colors.h \
	passes/export/fragment.c
passes_export_fragment_la_LDFLAGS = $(PASS_LDFLAGS)
passes_export_fragment_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/export-patches.la
passes_export_patches_la_SOURCES = $(half_sources) \
	passes/export/factors.c \
	passes/export/offchip.c \
	passes/export/patch_layout.c \
	passes/export/patches.c \
	passes/export/patches.h \
	passes/export/shifted_inputs.c
passes_export_patches_la_LDFLAGS = $(PASS_LDFLAGS)
passes_export_patches_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/export-es-ring.la
passes_export_es_ring_la_SOURCES = $(es_sources) passes/export/es_ring.c
passes_export_es_ring_la_LDFLAGS = $(PASS_LDFLAGS)
passes_export_es_ring_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/export-es-lds.la
passes_export_es_lds_la_SOURCES = $(es_sources) passes/export/es_lds.c
passes_export_es_lds_la_LDFLAGS = $(PASS_LDFLAGS)
passes_export_es_lds_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/export-vertex-legacy.la
passes_export_vertex_legacy_la_SOURCES = $(legacy_sources) passes/export/legacy_vertex_pass.c
passes_export_vertex_legacy_la_LDFLAGS = $(PASS_LDFLAGS)
passes_export_vertex_legacy_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/export-geometry-legacy.la
passes_export_geometry_legacy_la_SOURCES = $(legacy_geometry_sources) \
	passes/export/legacy_geometry_pass.c
passes_export_geometry_legacy_la_LDFLAGS = $(PASS_LDFLAGS)
passes_export_geometry_legacy_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/export-streamout-legacy.la
passes_export_streamout_legacy_la_SOURCES = $(legacy_geometry_sources) \
	passes/export/legacy_streamout_pass.c
passes_export_streamout_legacy_la_LDFLAGS = $(PASS_LDFLAGS)
passes_export_streamout_legacy_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/export-ngg.la
passes_export_ngg_la_SOURCES = $(ngg_sources) passes/export/ngg_exports.c
passes_export_ngg_la_LDFLAGS = $(PASS_LDFLAGS)
passes_export_ngg_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/export-ngg-ring.la
passes_export_ngg_ring_la_SOURCES = $(ngg_sources) passes/export/ngg_ring.c passes/export/ngg_streamout.c
passes_export_ngg_ring_la_LDFLAGS = $(PASS_LDFLAGS)
passes_export_ngg_ring_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/merge-stages.la
passes_merge_stages_la_SOURCES = passes/export/merge.c passes/export/export.h
passes_merge_stages_la_LDFLAGS = $(PASS_LDFLAGS)
passes_merge_stages_la_LIBADD = $(PASS_LIBS)

TESTS += test/cli/edge-flags.test
EXTRA_DIST += test/cli/edge-flags.test

check_PROGRAMS += test/unit/export/pixels
TESTS += test/unit/export/pixels
test_unit_export_pixels_SOURCES = test/unit/export/pixels.c
test_unit_export_pixels_LDADD = libwavesmith-sim.la $(UNIT_LIBS)
EXTRA_DIST += test/bench/compare-exports
