passes_LTLIBRARIES += passes/lower-images.la
passes_lower_images_la_SOURCES = \
	passes/images/accesses.c \
	passes/images/addresses.c \
	passes/images/images.c \
	passes/images/images.h \
	passes/images/queries.c
passes_lower_images_la_LDFLAGS = $(PASS_LDFLAGS)
passes_lower_images_la_LIBADD = $(PASS_LIBS)
