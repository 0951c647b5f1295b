sources += files('plan.c')
