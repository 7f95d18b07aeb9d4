#!/bin/bash
# Boots Debian's kernels under QEMU, and runs guest.kernel.ts in each on the executables of `npm run release`.
# Name machines to boot only those: npm run test:kernels -- x64-6.12
# Packages are unpacked once, into $KERNELS_PREFIX if that is set, and never installed.
set -euo pipefail
cd "$(dirname "$0")/../../.."
here=$PWD/tests/e2e/kernels
prefix=${KERNELS_PREFIX:-$PWD/node_modules/.cache/kernels}
# shellcheck source=tests/e2e/kernels/debian.sh
. "$here/debian.sh"

# Nehalem has no AVX, and is the oldest processor that Bun runs on.
#         name       Debian's architecture and suite, and QEMU's processor
machines="x64-6.1    amd64 bookworm Nehalem
          arm64-6.1  arm64 bookworm cortex-a72
          x64-6.12   amd64 trixie   Haswell-v4"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# A disk with the programs, the release's executable and the tests, which that executable runs as Bun.
make_disk() {
  local name=$1 architecture=$2 root=$scratch/root
  rm -rf "$root" "$scratch/disk"
  cp -a "$prefix/root-$architecture" "$root"
  tar -xzf release/hookcage-*-linux-"${name%-*}".tar.gz -C "$root/usr/bin" --strip-components=1 --wildcards '*/hookcage'
  install "$here/init.sh" "$root/init"
  sh scripts/bun.sh build --target=bun --outfile="$root/tests/guest.test.js" "$here/guest.kernel.ts" >/dev/null
  mke2fs -q -t ext4 -O ^has_journal -d "$root" "$scratch/disk" 600M >/dev/null
}

# The guest has no network device, and prints its results on the console.
boot() {
  local name=$1 architecture=$2 processor=$3 qemu options
  case $architecture in
    # With cmpxchg16b, 6.12 can double-fault under QEMU 7.2.
    amd64) qemu=(qemu-system-x86_64 -M q35) options="console=ttyS0 clearcpuid=cx16" ;;
    arm64) qemu=(qemu-system-aarch64 -M virt) options="console=ttyAMA0" ;;
  esac
  timeout 1200 "${qemu[@]}" -cpu "$processor" -accel tcg -m 2048 -nodefaults -nic none -display none -no-reboot \
    -serial stdio -drive "file=$scratch/disk,format=raw,if=virtio,cache=unsafe" \
    -kernel "$prefix/$name/kernel" -initrd "$prefix/$name/initrd" \
    -append "$options quiet panic=-1 mitigations=off cryptomgr.notests KERNEL=${name#*-}" </dev/null 2>&1 |
    tr -d '\r' | grep -v "TCG doesn't support" | tee "$scratch/console"
  grep -qx 'The tests ended with 0' "$scratch/console"
}

fail() { echo "$1" >&2 && exit 1; }
compgen -G 'release/hookcage-*-linux-*.tar.gz' >/dev/null || fail "There is no release to test. Run: npm run release"
for program in qemu-system-x86_64 qemu-system-aarch64 cpio mke2fs xz; do
  command -v "$program" >/dev/null ||
    fail "$program is missing. Run: apt-get install qemu-system-x86 qemu-system-arm cpio e2fsprogs xz-utils"
done

read -rd '' -a all < <(awk '{ print $1 }' <<<"$machines") || true
status=0
for wanted in "${@:-${all[@]}}"; do
  read -r name architecture suite processor < <(awk -v name="$wanted" '$1 == name' <<<"$machines") ||
    fail "There is no machine $wanted. Choose from: ${all[*]}"
  [[ -d $prefix/root-$architecture ]] || unpack_root "$architecture"
  [[ -f $prefix/$name/initrd ]] || unpack_kernel "$name" "$architecture" "$suite"
  make_disk "$name" "$architecture"
  boot "$name" "$architecture" "$processor" || { echo "$name failed" && status=1; }
done
exit $status
