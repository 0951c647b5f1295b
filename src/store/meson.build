store_sources = []
store_verbs = []
