#!/usr/bin/env bash
# Builds static archives, Python wheels and their checksums in dist/. Usage: scripts/release.sh VERSION [OS/ARCH...]
# Needs Go, tar, python3 with hatchling, and for Windows zip.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${1:-}
if [[ ! $version =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]]; then
  echo "usage: scripts/release.sh VERSION [OS/ARCH...], with a version such as v1.0.0" >&2
  exit 2
fi
platforms=("${@:2}")
((${#platforms[@]})) || platforms=({linux,darwin,windows}/{amd64,arm64})

python3 -c 'import hatchling' 2>/dev/null || { echo "the wheels need hatchling: python3 -m pip install hatchling" >&2; exit 1; }

mkdir -p "${DIST:=dist}"
dist=$(cd "$DIST" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The binary holds other people's code, whose licences ask to travel with it.
licences() {
  { echo "Go $(go env GOROOT)"; go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/mostnet; } |
    sort -u | while read -r module folder; do
    find "$folder" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort | while read -r file; do
      printf '\n===== %s: %s =====\n\n' "$module" "${file##*/}"
      cat "$file"
    done
  done
}

archives=()
for platform in "${platforms[@]}"; do
  export CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/}
  name=mostnet_${version}_${GOOS}_$GOARCH
  mkdir -p "$work/$name/examples"
  go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$work/$name/" ./cmd/mostnet
  cp -R README.md CHANGELOG.md LICENSE docs "$work/$name"
  cp examples/*.csv "$work/$name/examples"
  licences >"$work/$name/THIRD-PARTY-LICENSES"
  MOSTNET_VERSION=$version MOSTNET_RELEASE=$work/$name python3 -m hatchling build -t wheel -d "$work/wheels" >/dev/null
  if [[ $GOOS == windows ]]; then
    archives+=("$name.zip")
    rm -f "$dist/$name.zip"
    (cd "$work" && zip -qr "$dist/$name.zip" "$name")
  else
    archives+=("$name.tar.gz")
    tar -czf "$dist/$name.tar.gz" -C "$work" "$name"
  fi
done

for wheel in "$work"/wheels/*.whl; do
  archives+=("${wheel##*/}")
  mv "$wheel" "$dist"
done

cd "$dist"
checksum=(sha256sum)
command -v sha256sum >/dev/null || checksum=(shasum -a 256)
"${checksum[@]}" "${archives[@]}" | tee "mostnet_${version}_checksums.txt"
