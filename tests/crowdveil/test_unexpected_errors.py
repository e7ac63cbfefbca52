import torch

from crowdveil.unexpected_errors import describe


def test_a_gpu_that_fills_up_during_a_job_is_named_with_the_remedy():
    message = describe(torch.OutOfMemoryError("CUDA out of memory, with a private text"))
    assert "GPU ran out of memory" in message and "CUDA_VISIBLE_DEVICES" in message
    assert "private text" not in message
