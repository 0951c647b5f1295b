trace_sources = files('route.c', 'tracer.c')
