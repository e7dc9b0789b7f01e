passes_LTLIBRARIES += passes/simplify.la
passes_simplify_la_SOURCES = passes/optimize/simplify.c
passes_simplify_la_LDFLAGS = $(PASS_LDFLAGS)
passes_simplify_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/unroll.la
passes_unroll_la_SOURCES = passes/optimize/trips.c passes/optimize/trips.h passes/optimize/unroll.c
passes_unroll_la_LDFLAGS = $(PASS_LDFLAGS)
passes_unroll_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/find-tables.la
passes_find_tables_la_SOURCES = passes/optimize/find_tables.c
passes_find_tables_la_LDFLAGS = $(PASS_LDFLAGS)
passes_find_tables_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/promote-private.la
passes_promote_private_la_SOURCES = passes/optimize/promote_private.c
passes_promote_private_la_LDFLAGS = $(PASS_LDFLAGS)
passes_promote_private_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/gather-inputs.la
passes_gather_inputs_la_SOURCES = passes/optimize/gather_inputs.c
passes_gather_inputs_la_LDFLAGS = $(PASS_LDFLAGS)
passes_gather_inputs_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/flatten.la
passes_flatten_la_SOURCES = passes/optimize/flatten.c passes/optimize/speculation.c
passes_flatten_la_LDFLAGS = $(PASS_LDFLAGS)
passes_flatten_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/find-invariants.la
passes_find_invariants_la_SOURCES = passes/optimize/find_invariants.c
passes_find_invariants_la_LDFLAGS = $(PASS_LDFLAGS)
passes_find_invariants_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/fold-offsets.la
passes_fold_offsets_la_SOURCES = passes/optimize/fold_offsets.c
passes_fold_offsets_la_LDFLAGS = $(PASS_LDFLAGS)
passes_fold_offsets_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/reuse-memory.la
passes_reuse_memory_la_SOURCES = passes/optimize/reuse_memory.c
passes_reuse_memory_la_LDFLAGS = $(PASS_LDFLAGS)
passes_reuse_memory_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/hoist.la
passes_hoist_la_SOURCES = passes/optimize/hoist.c passes/optimize/speculation.c
passes_hoist_la_LDFLAGS = $(PASS_LDFLAGS)
passes_hoist_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/merge-accesses.la
passes_merge_accesses_la_SOURCES = passes/optimize/merge_accesses.c passes/optimize/speculation.c
passes_merge_accesses_la_LDFLAGS = $(PASS_LDFLAGS)
passes_merge_accesses_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/lift-demotes.la
passes_lift_demotes_la_SOURCES = passes/optimize/lift_demotes.c
passes_lift_demotes_la_LDFLAGS = $(PASS_LDFLAGS)
passes_lift_demotes_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/share-factors.la
passes_share_factors_la_SOURCES = passes/optimize/share_factors.c
passes_share_factors_la_LDFLAGS = $(PASS_LDFLAGS)
passes_share_factors_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/chain-products.la
passes_chain_products_la_SOURCES = passes/optimize/chain_products.c
passes_chain_products_la_LDFLAGS = $(PASS_LDFLAGS)
passes_chain_products_la_LIBADD = $(PASS_LIBS)

EXTRA_DIST += passes/optimize/access.h passes/optimize/speculation.h

check_PROGRAMS += test/unit/optimizer
test_unit_optimizer_SOURCES = test/unit/optimize/bench.c test/unit/optimize/bench.h \
	test/unit/optimize/expressions.c test/unit/optimize/operations.c
test_unit_optimizer_LDADD = $(UNIT_LIBS)
TESTS += test/unit/optimizer
