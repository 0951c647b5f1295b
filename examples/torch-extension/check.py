import torch  # the extension needs its libraries

# isort: split
import leaky

if torch.cuda.is_available():
    numbers = torch.linspace(-1, 1, 1000, device="cuda")
    assert torch.equal(leaky.leaky(numbers, 0.25), torch.nn.functional.leaky_relu(numbers, 0.25))
    print("GPU: correct")
else:
    print("GPU: none")
