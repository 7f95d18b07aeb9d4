#!/bin/sh
# Prints the path of this package's executable, after building it if need be.
set -eu
cd -P "$(dirname "$0")/.."
. bin/platform.sh

# Finds $2 in the nearest node_modules at or above the folder $1, as an import would.
installed() {
  folder=$1
  until [ -e "$folder/node_modules/$2" ]; do
    [ -n "$folder" ] || { echo "hookcage: The package $2 is missing. Install hookcage again." >&2 && exit 1; }
    folder=${folder%/*}
  done
  readlink -f "$folder/node_modules/$2"
}

# The bun package's install script moves the runtime into it. Where scripts are off, it is still in its own package.
package=$(installed "$PWD" bun)
bun=$package/bin/bun.exe
env -i "$bun" --version >/dev/null 2>&1 || bun=$(installed "$package" "$runtime_package/bin/bun")

# Started in this folder with no other variables, Bun sees nobody's bunfig.toml, .env or BUN_OPTIONS.
exec env -i "$bun" --no-install --no-env-file scripts/provide.ts "${HOME-}"
