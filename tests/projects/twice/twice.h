#pragma once

#ifdef __cplusplus
extern "C" {
#endif

int twice(int number);
/* As CUDART_VERSION has it. */
int toolkit_version(void);

#ifdef __cplusplus
}
#endif
