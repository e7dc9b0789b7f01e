passes_LTLIBRARIES += passes/tidy-branches.la
passes_tidy_branches_la_SOURCES = passes/late/branches.c
passes_tidy_branches_la_LDFLAGS = $(PASS_LDFLAGS)
passes_tidy_branches_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/tidy-masks.la
passes_tidy_masks_la_SOURCES = passes/late/masks.c
passes_tidy_masks_la_LDFLAGS = $(PASS_LDFLAGS)
passes_tidy_masks_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/shrink.la
passes_shrink_la_SOURCES = passes/late/shrink.c
passes_shrink_la_LDFLAGS = $(PASS_LDFLAGS)
passes_shrink_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/dual-issue.la
passes_dual_issue_la_SOURCES = passes/late/dual.c
passes_dual_issue_la_LDFLAGS = $(PASS_LDFLAGS)
passes_dual_issue_la_LIBADD = $(PASS_LIBS)
