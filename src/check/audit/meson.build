audit_sources = []
