#include <Python.h>

const char *answer(void);

PyMODINIT_FUNC PyInit_sample(void)
{
	static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "sample", .m_size = -1};
	PyObject *module = PyModule_Create(&definition);

	if (module && PyModule_AddStringConstant(module, "answer", answer()) < 0)
		Py_CLEAR(module);
	return module;
}
