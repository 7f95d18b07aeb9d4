# shellcheck shell=bash disable=SC2154
# Makes a guest's files from Debian's packages. Sourced by run.sh, which sets $prefix and $scratch.

# apt ARCHITECTURE SUITE PROGRAM ARGUMENTS...: with lists and a cache of its own, so that the system's stay as they are.
private_apt() {
  local architecture=$1 suite=$2 program=$3 state=$scratch/apt-$2-$1
  shift 3
  local options=(
    -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state/cache"
    -o "Dir::Etc::sourcelist=$state/sources.list" -o "Dir::Etc::sourceparts=$state/none" -o APT::Sandbox::User=root
    -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture"
  )
  if [[ ! -d $state ]]; then
    # shellcheck disable=SC2016
    local mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
    [[ $mirror ]] || fail "This machine knows no Debian mirror. Set DEBIAN_MIRROR, and install debian-archive-keyring."
    mkdir -p "$state"/{lists/partial,cache/archives/partial,none}
    touch "$state/status"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$state/sources.list"
    apt-get "${options[@]}" -qq update
  fi
  "$program" "${options[@]}" "$@"
}

unpack_root() {
  local architecture=$1 root=$scratch/new-root
  private_apt "$architecture" bookworm apt-get -qq --download-only --no-install-recommends install \
    bash bubblewrap busybox-static coreutils dash grep
  mkdir -p "$root"/{usr/{bin,sbin,lib,lib64},dev,etc,proc,sys,tmp} "$prefix"
  for folder in bin sbin lib lib64; do ln -s "usr/$folder" "$root/$folder"; done
  for package in "$scratch/apt-bookworm-$architecture"/cache/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink --exclude=./usr/share -C "$root"
  done
  printf '%s\n' root:x:0:0::/:/bin/sh tester:x:1000:1000::/:/bin/sh >"$root/etc/passwd"
  chmod 1777 "$root/tmp"
  mv "$root" "$prefix/root-$architecture"
}

# The suite's newest cloud kernel of that version, and an initrd that mounts the disk.
unpack_kernel() {
  local name=$1 architecture=$2 suite=$3 package
  local files=$scratch/files-$name initrd=$scratch/initrd-$name
  package=$(private_apt "$architecture" "$suite" apt-cache search --names-only \
    "^linux-image-${name#*-}\.[-+.0-9deb]+-cloud-$architecture\$" | cut -d' ' -f1 | sort -V | tail -1)
  mkdir -p "$files" "$initrd"/{dev,disk,modules} "$prefix/$name"
  (cd "$files" && private_apt "$architecture" "$suite" apt-get -qq download "$package" && dpkg -x ./*.deb .)
  cp "$files"/boot/vmlinuz* "$prefix/$name/kernel"

  for module in virtio_pci virtio_blk crc32c_generic ext4; do add_module "$module" "$files" "$initrd"; done
  cp "$prefix/root-$architecture/bin/busybox" "$initrd"
  cat >"$initrd/init" <<'INIT'
#!/busybox sh
/busybox mount -t devtmpfs dev /dev
for module in $(/busybox cat /order); do /busybox insmod "/modules/$module"; done
until [ -b /dev/vda ]; do /busybox sleep 1; done
/busybox mount -t ext4 /dev/vda /disk && exec /busybox switch_root /disk /init
INIT
  chmod +x "$initrd/init"
  (cd "$initrd" && find . | cpio --create --format=newc --quiet) >"$prefix/$name/initrd"
}

# Adds a module after those that it needs. One that is built in has no file.
add_module() {
  local module=$1 files=$2 initrd=$3 file needed
  file=$(find "$files" -name "${module//[-_]/[-_]}.ko*" -print -quit)
  [[ $file && ! -e $initrd/modules/$module ]] || return 0
  xz --decompress --stdout --force "$file" >"$initrd/modules/$module"
  for needed in $(tr '\0' '\n' <"$initrd/modules/$module" | sed -n 's/^depends=//p' | tr , ' '); do
    add_module "$needed" "$files" "$initrd"
  done
  echo "$module" >>"$initrd/order"
}
