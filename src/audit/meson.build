sources += files('audit.c', 'binary.c', 'closure.c', 'dynamic.c', 'gpu.c', 'input.c', 'linking.c',
  'policy.c', 'print.c', 'report.c', 'shape.c', 'tags.c', 'target.c', 'wheel.c')
