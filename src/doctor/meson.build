sources += files('doctor.c')
