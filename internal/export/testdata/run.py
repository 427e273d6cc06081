"""Runs the Python exports that NAME.json files in the current directory hold rows for."""

import importlib
import json
import sys
import time

sys.path.insert(0, ".")
repeats, names = int(sys.argv[1]), sys.argv[2:]
for name in names:
    predict = importlib.import_module(name).predict
    with open(name + ".json", encoding="utf-8") as file:
        rows = json.load(file)
    records = []
    for row in rows:
        try:
            records.append(predict(row))
        except ValueError as error:
            records.append({"refused": str(error)})
    times = []
    for _ in range(repeats):
        start = time.process_time_ns()
        for row in rows:
            predict(row)
        times.append(time.process_time_ns() - start)
    print(json.dumps({"Records": records, "Nanoseconds": times}))
