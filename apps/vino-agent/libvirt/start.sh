#!/bin/sh
set -eu

# Without cgroups libvirt makes none, so the VMs count as part of this pod, and end with it.
umount --recursive /sys/fs/cgroup

# These are the container's own copies of the devices. The node's keep their owners.
for device in /dev/kvm /dev/vhost-net; do
  if [ -e "$device" ]; then chgrp kvm "$device" && chmod 660 "$device"; fi
done

# Whoever can reach the socket is root on the node.
chmod 700 /run/vino

mkdir -p /var/log/libvirt
virtlogd --daemon
# libvirtd ends first, so that the agent does not take the VMs for switched off. QEMU writes its caches out on SIGTERM.
stop() {
  set +e
  kill -KILL "$libvirtd"
  vms=$(grep --no-filename '' /run/libvirt/qemu/*-[0-9]*.pid 2>/dev/null)
  for vm in $vms; do kill "$vm"; done
  for vm in $vms; do
    while [ -e "/proc/$vm" ]; do sleep 0.1; done
  done
  exit 0
}
trap stop TERM INT

# The VMs outlive a crash of libvirtd, as long as the container does.
while true; do
  libvirtd &
  libvirtd=$!
  wait "$libvirtd" || sleep 1
done
