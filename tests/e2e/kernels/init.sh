#!/bin/sh
# The guest's first process. $KERNEL comes from the kernel's command line.
export PATH=/usr/bin
busybox mount -t proc proc /proc
busybox mount -t sysfs sys /sys
busybox mount -t devtmpfs dev /dev
mkdir -m 1777 /dev/shm
ln -s /proc/self/fd /dev/fd
busybox ip link set lo up

uname -srm
cd /tests && BUN_BE_BUN=1 NO_COLOR=1 hookcage test --timeout 300000 </dev/null
echo "The tests ended with $?"
busybox poweroff -f
