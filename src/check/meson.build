check_sources = files(
  'copy.c', 'doctor.c', 'launch.c', 'verify/compare.c', 'verify/print.c', 'verify/verify.c',
)
