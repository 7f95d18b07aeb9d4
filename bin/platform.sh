# shellcheck shell=sh
# Sourced. Stops where hooks cannot be confined, and otherwise names the npm package with Bun's runtime.

unsupported() {
  echo "hookcage: There is no sandbox backend for $1. hookcage needs Linux with glibc, on x64 or arm64." >&2
  exit 1
}

case $(uname -s) in
  Linux) getconf GNU_LIBC_VERSION >/dev/null 2>&1 || unsupported "Linux without glibc (musl, as on Alpine)" ;;
  Darwin) unsupported macOS ;;
  MINGW* | MSYS* | CYGWIN*) unsupported Windows ;;
  *) unsupported "$(uname -s)" ;;
esac

# shellcheck disable=SC2034
case $(uname -m) in
  x86_64) runtime_package=@oven/bun-linux-x64 ;;
  aarch64) runtime_package=@oven/bun-linux-aarch64 ;;
  *) unsupported "$(uname -m) processors" ;;
esac
