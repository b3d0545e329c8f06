# Making a compiled function a built-in method of a Python class.

from cpython.mem cimport PyMem_RawMalloc
from cpython.object cimport PyTypeObject
from libc.string cimport strcpy


cdef extern from "Python.h":
    ctypedef struct PyMethodDef:
        const char* ml_doc
    ctypedef struct PyMethodDescrObject:
        PyMethodDef* d_method
    object PyDescr_NewMethod(PyTypeObject* owner, PyMethodDef* definition)


cdef inline object rebound(object method, object owner, bytes doc):
    """Make a method of an extension type, built with `binding=False`, a method of `owner`.

    The method may use only those fields of its object that `owner` has too. CPython's interpreter
    has a short way to a built-in method, but only on an object whose type is exactly its owner.
    """
    if type(method) is not type(str.join):
        raise TypeError(f"{method!r} is no built-in method")
    # The new method points to its definition and docstring for good, so they are never freed.
    cdef PyMethodDef* definition = <PyMethodDef*>PyMem_RawMalloc(sizeof(PyMethodDef) + len(doc) + 1)
    if definition == NULL:
        raise MemoryError
    definition[0] = (<PyMethodDescrObject*>method).d_method[0]
    definition.ml_doc = strcpy(<char*>(definition + 1), doc)
    return PyDescr_NewMethod(<PyTypeObject*>owner, definition)
