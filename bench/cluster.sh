#!/usr/bin/env bash
# Times one long run on one single-thread worker, and then on two, over loopback.
# It needs two idle cores. Arguments replace the default study; give full paths.
set -euo pipefail
cd "$(dirname "$0")/.."

command=("$@")
if [ $# -eq 0 ]; then
	command=(study "$PWD/examples/pumps.csv" --target state --max-layers 2)
fi

scratch=$(mktemp -d)
children=()
finish() {
	if [ ${#children[@]} -gt 0 ]; then kill "${children[@]}"; fi
	wait
	rm -rf "$scratch"
}
trap finish EXIT

go build -o "$scratch/" ./cmd/mostnet github.com/nats-io/nats-server/v2
cd "$scratch"

# await TEXT FILE waits for a line in a log, and prints it.
await() {
	for _ in $(seq 300); do
		if grep -s "$1" "$2"; then return; fi
		sleep 0.1
	done
	cat "$2" >&2
	return 1
}

./nats-server --jetstream --store_dir store --addr 127.0.0.1 --port -1 2>server.log &
children+=($!)
url=nats://$(await 'Listening for client connections' server.log | sed 's/.* //')

TIMEFORMAT=%R
for workers in 1 2; do
	GOMAXPROCS=1 ./mostnet worker --cluster "$url" --jobs 1 2>"worker$workers.log" &
	children+=($!)
	await 'taking fits' "worker$workers.log" >/dev/null
	{ time ./mostnet "${command[@]}" --cluster "$url" --quiet >"result$workers" 2>&3; } 3>&2 2>"seconds$workers"
	echo "workers: $workers, seconds: $(cat "seconds$workers")"
done
awk '{ seconds[NR] = $1 } END { printf "speed-up: %.2f\n", seconds[1] / seconds[2] }' seconds1 seconds2
if [ $# -eq 0 ]; then cmp result1 result2; fi
