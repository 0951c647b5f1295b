check_sources = files('doctor.c', 'launch.c', 'verify/compare.c', 'verify/print.c', 'verify/verify.c')
