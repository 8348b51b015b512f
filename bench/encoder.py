"""Times ONNX Runtime for `go run ./bench encoder`, a JSON line at a time.

Arguments: a scratch folder and the number of threads.
"""

import importlib
import json
import os
import sys
import time
from typing import Any

os.environ |= {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}

EXPORT = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
scratch, threads = sys.argv[1:]
load = importlib.import_module
runtime, numpy = load("onnxruntime"), load("numpy")
runtime.disable_telemetry_events()


def graphs() -> dict[str, str]:
    """Return the published graphs, and those that the runtime's own tools tune."""
    download = load("huggingface_hub").hf_hub_download
    paths = {
        "published fp32": download(EXPORT, "onnx/model.onnx", revision=REVISION),
        "published int8": download(EXPORT, "onnx/model_quantized.onnx", revision=REVISION),
        "tuned fp32": f"{scratch}/fp32.onnx",
        "tuned int8": f"{scratch}/int8.onnx",
    }
    optimize = load("onnxruntime.transformers.optimizer").optimize_model
    fused = optimize(paths["published fp32"], num_heads=12, hidden_size=384, opt_level=0)
    fused.save_model_to_file(paths["tuned fp32"])
    load("onnxruntime.quantization").quantize_dynamic(
        paths["tuned fp32"],
        paths["tuned int8"],
        per_channel=True,
        reduce_range=True,
        extra_options={"DefaultTensorType": load("onnx").TensorProto.FLOAT},
    )
    return paths


def measure(session: Any, request: dict[str, Any]) -> dict[str, object]:
    """Time the network alone: tokenizing and pooling are left out."""
    ids = numpy.array([request["ids"]], dtype=numpy.int64)
    values = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    feed = {
        i.name: values[i.name].astype(i.type.removeprefix("tensor(").rstrip(")"))
        for i in session.get_inputs()
    }
    clock = time.process_time if request["cpu"] else time.perf_counter
    seconds = []
    for _ in range(request["runs"]):
        began = clock()
        states = session.run(None, feed)[0]
        seconds.append(clock() - began)
    vector = states[0].mean(axis=0)
    return {
        "seconds": min(seconds),
        "vector": (vector / numpy.linalg.norm(vector)).tolist(),
        "version": runtime.__version__,
    }


options = runtime.SessionOptions()
options.intra_op_num_threads = int(threads)
sessions = {name: runtime.InferenceSession(path, options) for name, path in graphs().items()}
for line in sys.stdin:
    asked = json.loads(line)
    print(json.dumps(measure(sessions[asked["graph"]], asked)), flush=True)
