"""exports.py FOLDER [NAME...]: under --gpu, calls NVIDIA's libraries there, and lists the public functions that are refused.

A function is public if a header of its package has its name before a bracket. One of those that is refused as undeclared
fails the check, unless its header needs another system's.
"""

import ctypes
import glob
import re
import subprocess
import sys
from pathlib import Path

# A function that needs no GPU. Each gets pointers to zeros, or the number that follows its name.
CALLS = {
    "cudart": "cudaRuntimeGetVersion",
    "cublas": "cublasGetCudartVersion",
    "cublasLt": "cublasLtGetVersion",
    "cufft": "cufftGetVersion",
    "curand": "curandGetVersion",
    "cusparse": "cusparseGetProperty 0",
    "cusparseLt": "cusparseLtGetProperty 0",
    "cusolver": "cusolverGetVersion",
    "cudnn": "cudnnGetVersion",
    "nccl": "ncclGetVersion",
    "cufile": "cuFileGetVersion",
    "nvJitLink": "nvJitLinkVersion",
    "nppc": "nppGetLibVersion",
    "nppial": "nppiAbs_16s_C1R_Ctx",
    "nvjpeg": "nvjpegGetProperty 0",
    "cupti": "cuptiGetVersion",
}
FOREIGN_HEADERS = re.compile(r"(?i)gl_interop|vdpau|openacc|openmp")

folder = sys.argv[1]
public = set()
for header in glob.glob(f"{folder}/*/include/*.h"):
    if not FOREIGN_HEADERS.search(header):
        text = re.sub(r"/\*.*?\*/|//[^\n]*", "", Path(header).read_text(errors="replace"), flags=re.DOTALL)
        public.update(re.findall(r"\b(\w+)\s*\(", text))

lost = []
for name in sys.argv[2:] or CALLS:
    (path,) = glob.glob(f"{folder}/*/lib/lib{name}.so.*")
    function, *numbers = CALLS[name].split()
    library, room = ctypes.CDLL(path), ctypes.create_string_buffer(64)
    if name == "nppial":
        library[function](None, 0, None, 0, ctypes.c_long(0), room)
    else:
        library[function](*map(int, numbers), room, room)
    twin = re.search(rf"(\S*)/\.crossbox/layers/gpu-[^/]+/lib/lib{name}\.so", Path("/proc/thread-self/maps").read_text())
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", "--without-symbol-versions", path], text=True)
    exported = public & set(re.findall(r" T (\w+)", symbols))
    listed = Path(f"{twin[1]}/.crossbox/gpu/refused/lib{name}")
    lines = listed.read_text().splitlines() if listed.exists() else []
    refused = [line for line in lines if line.partition(":")[0] in exported]
    print(f"{name}: {len(exported) - len(refused)} of {len(exported)} forwarded", *refused, sep="\n  ")
    lost += [line for line in refused if "no public header" in line]
sys.exit(bool(lost))
