#include <Python.h>

#include <filesystem>
#include <numeric>
#include <sstream>
#include <vector>

#include "scale.h"

/* total(count, factor): the sum of 0 to count - 1, each multiplied on the GPU. */
static PyObject *total(PyObject *, PyObject *arguments)
{
	unsigned count;
	float factor;

	if (!PyArg_ParseTuple(arguments, "If", &count, &factor))
		return nullptr;

	std::vector<float> numbers(count);

	std::iota(numbers.begin(), numbers.end(), 0.0f);
	if (const char *failure = scale_on_gpu(numbers.data(), count, factor))
		return PyErr_Format(PyExc_RuntimeError, "%s", failure);
	return PyFloat_FromDouble(std::accumulate(numbers.begin(), numbers.end(), 0.0));
}

/* describe(path): this needs parts of libstdc++ that are newer than manylinux_2_28's. */
static PyObject *describe(PyObject *, PyObject *name)
{
	const char *text = PyUnicode_AsUTF8(name);
	std::ostringstream out;

	if (!text)
		return nullptr;
	out << std::filesystem::path(text).stem().string() << " of C++" << __cplusplus / 100 % 100;
	return PyUnicode_FromString(out.str().c_str());
}

static PyMethodDef functions[] = {
	{"total", total, METH_VARARGS, nullptr}, {"describe", describe, METH_O, nullptr}, {}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "scale", nullptr, 0, functions};

PyMODINIT_FUNC PyInit_scale()
{
	return PyModule_Create(&module);
}
