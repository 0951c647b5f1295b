compat_sources = []
