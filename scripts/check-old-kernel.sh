#!/usr/bin/env bash
# Boots Debian 12's stock kernel under QEMU, with no network, and runs the containment tests there:
# as root and as an ordinary user, and with real cgroup v2 limits. Run it on Debian 12 for x86-64.
#
#   check-old-kernel.sh BUILD_DIRECTORY [PART...]
#
# The build must have its tests. A part is `limits` or a suite's name, and GTEST_FILTER narrows the
# suites. The guest sees this machine's programs, read-only, and copies of those under test.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd -P)
# shellcheck source=scripts/lib/check.sh
. "$checkout/scripts/lib/check.sh"

build=$(realpath -e "${1:?usage: check-old-kernel.sh BUILD_DIRECTORY [PART...]}")
shift
(($# > 0)) || set -- limits sandbox containment landlock doctor
require qemu-system-x86_64:qemu-system-x86 mke2fs:e2fsprogs busybox:busybox-static jq:jq
# In the order of their needs.
modules=(virtio_ring virtio virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci virtio_blk
  crc16 crc32c_generic mbcache jbd2 ext4 netfs fscache 9pnet 9pnet_virtio 9p veth)

kernel=$checkout/.deps/old-kernel
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
umask 022

fetch_kernel() {
  [[ ! -e $kernel/vmlinuz ]] || return 0
  local package name
  package=$(apt-cache depends linux-image-amd64 | grep -om 1 'linux-image-6\.1\..*') ||
    fail "apt knows no 6.1 kernel; this needs Debian 12, after apt-get update"
  (cd "$scratch" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$package")
  dpkg-deb --extract "$scratch"/*.deb "$scratch/unpacked"
  mkdir -p "$kernel"
  for name in "${modules[@]}"; do
    find "$scratch/unpacked" -name "$name.ko" -exec cp {} "$kernel" \;
  done
  cp "$scratch"/unpacked/boot/vmlinuz-* "$kernel/vmlinuz"
}

# A sandbox cannot pivot out of an initramfs, so this one only mounts the real root. /usr itself is
# the guest's own, so that only a sandbox keeps root from writing there. It lacks the trees that
# Cordon may walk at each of root's launches, which is far too slow over 9p.
make_initramfs() {
  install -D -t "$scratch/initramfs" "$(command -v busybox)" "$kernel"/*.ko
  cat >"$scratch/initramfs/init" <<EOF
#!/busybox sh
set -e
for name in ${modules[*]}; do /busybox insmod "/\$name.ko"; done
/busybox mkdir -p /dev /new /host
/busybox mount -t devtmpfs dev /dev
/busybox mount -t ext4 /dev/vda /new
/busybox mount -t 9p -o ro,trans=virtio,cache=loose,msize=524288 usr /host
cd /host
for tree in bin sbin lib* include share; do
  /busybox mkdir "/new/usr/\$tree"
  /busybox mount -o bind "\$tree" "/new/usr/\$tree"
done
/busybox mount --move /dev /new/dev
exec /busybox switch_root /new /init
EOF
  chmod +x "$scratch/initramfs/init"
  (cd "$scratch/initramfs" && find . | busybox cpio -o -H newc >../initramfs.cpio 2>/dev/null)
}

# The test programs know where they were built, so they keep their paths.
make_disk() {
  local root=$scratch/root part
  mkdir -p "$root"/{dev,etc,proc,run,sys,usr/local}
  install -d -m 1777 "$root/tmp" "$root/var/tmp"
  cp -a --parents /bin /lib /lib64 /sbin /etc/alternatives /etc/ld.so.cache "$root"
  echo 'root:x:0:0::/:/bin/sh' >"$root/etc/passwd"
  touch "$root"/etc/{hosts,resolv.conf}
  cp -r --parents "$checkout/scripts" "$build/cordon" "$root"
  for part; do
    [[ $part == limits ]] || cp --parents "$build/tests/${part}_test" "$root"
  done
  printf '#!/bin/bash\nexport GTEST_FILTER=%q\nexec %s\n' "${GTEST_FILTER-*}" \
    "$(printf '%q ' "$checkout/scripts/lib/old-kernel-guest.sh" "$build" "$@")" >"$root/init"
  chmod -R a+rX "$root"
  chmod +x "$root/init"
  install -m 600 /dev/null "$root/etc/shadow"
  PATH=$PATH:/usr/sbin mke2fs -q -t ext4 -O ^has_journal -d "$root" "$scratch/disk" 4G >/dev/null
}

fetch_kernel
make_initramfs
make_disk "$@"
timeout --foreground 2h qemu-system-x86_64 -nodefaults -no-reboot -display none -nic none -serial stdio \
  -accel tcg -m 2G -smp 2 \
  -kernel "$kernel/vmlinuz" -initrd "$scratch/initramfs.cpio" \
  -append 'console=ttyS0 loglevel=1 panic=-1 mitigations=off init_on_alloc=0' -drive "file=$scratch/disk,format=raw,if=virtio,cache=unsafe" \
  -virtfs local,path=/usr,mount_tag=usr,security_model=none,readonly=on,multidevs=remap \
  </dev/null | tee "$scratch/console"
grep -q '^All passed' "$scratch/console" || fail "not everything passed"
