#include <Python.h>

static PyObject *twice(PyObject *module, PyObject *number)
{
	return PyNumber_Add(number, number);
}

static PyMethodDef methods[] = {{"twice", twice, METH_O}, {0}};
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "small", NULL, 0, methods};

PyMODINIT_FUNC PyInit_small(void)
{
	return PyModule_Create(&definition);
}
