"""Checks and runs the ONNX exports that NAME.json files in the current directory hold cells for."""

import json
import sys
import time

import numpy
import onnx
import onnxruntime

repeats, names = int(sys.argv[1]), sys.argv[2:]
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
for name in names:
    onnx.checker.check_model(name + ".onnx", full_check=True)
    session = onnxruntime.InferenceSession(name + ".onnx", options)
    with open(name + ".json", encoding="utf-8") as file:
        rows = json.load(file)
    feed = {}
    for i, column in enumerate(session.get_inputs()):
        if column.type == "tensor(string)":
            feed[column.name] = numpy.array([[row[i]] for row in rows], dtype=object)
        else:
            feed[column.name] = numpy.array([[float(row[i])] for row in rows])
    outputs = [output.reshape(len(rows), -1).tolist() for output in session.run(None, feed)]
    times = []
    for _ in range(repeats):
        start = time.perf_counter_ns()
        session.run(None, feed)
        times.append(time.perf_counter_ns() - start)
    print(json.dumps({
        "Nanoseconds": times,
        "Values": [[value for output in outputs for value in output[i]] for i in range(len(rows))],
        "Tensors": [f"{t.name} {t.type} {t.shape}" for t in session.get_inputs() + session.get_outputs()],
        "Metadata": session.get_modelmeta().custom_metadata_map,
    }))
