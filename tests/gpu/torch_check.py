"""torch_check.py [PART...]: prints what torch computes on the GPU, and how fast, to compare with a native run."""

import os
import platform
import statistics
import sys
import tempfile
import time

os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"

import torch
from torch import nn


def train(name, make_model, shape):
    # On the GPU, since the processors' generators round differently.
    torch.manual_seed(1)
    with torch.device("cuda"):
        model, inputs, targets = make_model(), torch.randn(shape), torch.randint(10, shape[:1])
    optimiser, losses = torch.optim.Adam(model.parameters(), 1e-3), []
    for _ in range(30):
        loss = nn.functional.cross_entropy(model(inputs), targets)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    assert losses[-1] < losses[0] / 2
    print(name, *losses[::5], losses[-1])


def convolution():
    def block(inputs, outputs):
        return nn.Conv2d(inputs, outputs, 3, 2, 1), nn.BatchNorm2d(outputs), nn.ReLU()

    def make_model():
        return nn.Sequential(*block(3, 32), *block(32, 64), nn.Flatten(), nn.Linear(4096, 10))

    train("convolution", make_model, (64, 3, 32, 32))


def transformer():
    def make_model():
        layers = [nn.TransformerEncoderLayer(64, 4, 128, batch_first=True) for _ in range(2)]
        return nn.Sequential(*layers, nn.Flatten(), nn.Linear(2048, 10))

    train("transformer", make_model, (64, 32, 64))


def nccl():
    with tempfile.TemporaryDirectory() as folder:
        torch.distributed.init_process_group("nccl", f"file://{folder}/group", rank=0, world_size=1)
        numbers = torch.arange(1000.0, device="cuda")
        torch.distributed.all_reduce(numbers)
        print("nccl", torch.cuda.nccl.version(), numbers.sum().item())
        torch.distributed.destroy_process_group()


def triton_kernel():
    global tl
    import triton
    import triton.language as tl

    @triton.jit
    def add(first, second, result, count, size: tl.constexpr):
        places = tl.program_id(0) * size + tl.arange(0, size)
        mask = places < count
        tl.store(result + places, tl.load(first + places, mask) + tl.load(second + places, mask), mask)

    numbers = torch.arange(5000.0, device="cuda")
    result = torch.empty_like(numbers)
    add[(5,)](numbers, numbers, result, 5000, 1024)
    print("triton", torch.equal(result, 2 * numbers))


def speed():
    def timed(work, count):
        torch.cuda.synchronize()
        began = time.perf_counter()
        for _ in range(count):
            work()
        torch.cuda.synchronize()
        return (time.perf_counter() - began) / count * 1e6

    large, small = torch.randn(8192, 8192, device="cuda"), torch.zeros(8, device="cuda")
    for name, work, count in ("product", lambda: large @ large, 10), ("launch", small.neg_, 2000):
        times = [timed(work, count) for _ in range(8)][1:]
        print(f"# {name}: {statistics.median(times):.1f} us, from {min(times):.1f} to {max(times):.1f}")


torch.use_deterministic_algorithms(True)
print("#", platform.machine(), torch.__version__, torch.cuda.get_device_name(), torch.backends.cudnn.version())
for part in sys.argv[1:] or ("convolution", "transformer", "nccl", "triton_kernel", "speed"):
    globals()[part]()
