# A virtual machine on the lab's network, with a kernel, a boot loader and a disk of its own. Part of 'lab'.

VM_PACKAGES=linux-image-cloud-amd64,grub-pc,udev,initramfs-tools,zstd,e2fsprogs,systemd-timesyncd
VM_PACKAGES+=,netplan.io,network-manager,ifupdown,ifenslave,vlan,bridge-utils
SECOND_KERNEL=linux-image-6.12-cloud-amd64
QEMU=(qemu-system-x86_64 -nodefaults -display none -smp 2 -m "${VM_MEMORY:-2048}" -device virtio-rng-pci)
# A nested machine may offer a /dev/kvm on which nothing boots. Its processor then lacks these flags.
if [[ -w /dev/kvm ]] && grep -qwE 'vmx|svm' /proc/cpuinfo; then QEMU+=(-accel kvm -cpu host); else QEMU+=(-accel tcg -cpu Nehalem); fi

is_vm() { [[ -e $RUN/hosts/$1/disk.qcow2 ]]; }
# A second card with only a link-local address, so that 'lab on' gets in whatever a test has done to the first.
side_door() { echo "fe80::5054:ff:fe00:1%m$1"; }

build_disk() {
  local base root; base=vm-base-$(digest <<<"$PACKAGES $VM_PACKAGES $SECOND_KERNEL")
  DISK=$LAB/vm-$K8S-$({ image; declare -f build_disk; digest_files vm; echo "$base"; } | digest).img root=$DISK.root
  [[ -e $DISK ]] && return
  debian "$base" bookworm --variant=apt "--include=$PACKAGES,$VM_PACKAGES" \
    --customize-hook="chroot \"\$1\" sh -c 'cd /opt && apt-get -qq -o APT::Sandbox::User=root download \$(apt-cache depends $SECOND_KERNEL | grep -o \"linux-image-.*+.*\") && mv *.deb second-kernel.deb'"
  rm -rf --one-file-system "$root" "$DISK.part"; cp -a "$LAB/$base" "$root"; furnish "$root"; cp -r "$HERE/vm/." "$root/"
  chroot "$root" systemctl -q enable lab-identity lab-side-door systemd-networkd
  chroot "$root" systemctl -q disable NetworkManager networking systemd-timesyncd
  chroot "$root" systemctl -q mask {apt-daily,apt-daily-upgrade,dpkg-db-backup,e2scrub_all,fstrim}.timer e2scrub_reap
  truncate -s 8G "$DISK.part"; echo 'start=2048, bootable' | sfdisk -q "$DISK.part"
  mkfs.ext4 -q -L root -d "$root" -E offset=1048576 "$DISK.part" 8191M
  "${QEMU[@]}" -no-reboot -serial "file:$DISK.log" -drive "file=$DISK.part,format=raw,if=virtio" -kernel "$root/vmlinuz" -initrd "$root/initrd.img" \
    -append "root=/dev/vda1 rw console=ttyS0 panic=-1 init=/opt/finish-image -- $IMPORT_IMAGES"
  grep -q 'the image is finished' "$DISK.log" || { tail -30 "$DISK.log" >&2; exit 1; }
  mv "$DISK.part" "$DISK"; rm -rf --one-file-system "$root" "$DISK.log"
}

# The files that make it this host reach it as an archive on a second disk, which its first boot unpacks.
create_vm() {
  local name=$1 dir=$RUN/hosts/$1 ip
  ip=$NET.$((251 + $(find "$RUN/hosts" -maxdepth 2 -name disk.qcow2 | wc -l)))
  host_key "$name" "$ip"; echo "$ip" > "$dir/address"; echo "$name" > "$dir/upper/etc/hostname"
  { echo "127.0.0.1 localhost"; echo "$ip $name"; cat "$RUN/etc-hosts" 2>/dev/null || true; } > "$dir/upper/etc/hosts"
  manager_files networkd plain "$ip" "$dir/upper"
  tar -C "$dir/upper" -cf "$dir/identity.tar" etc
  qemu-img create -q -f qcow2 -F raw -b "$DISK" "$dir/disk.qcow2"
  hub ip tuntap add "v$name" mode tap; hub ip link set "v$name" master br0 up
  hub ip tuntap add "m$name" mode tap; hub ip link set "m$name" up
}

power_on() {
  local dir=$RUN/hosts/$1 card; card=$(printf '%02x' "$(cut -d. -f4 "$dir/address")")
  hub "${QEMU[@]}" -daemonize -pidfile "$dir/qemu.pid" -chardev "file,id=log,path=$dir/console.log,append=on" -serial chardev:log \
    -drive "file=$dir/disk.qcow2,if=virtio" -drive "file=$dir/identity.tar,format=raw,if=virtio,readonly=on" \
    -nic "tap,ifname=v$1,script=no,downscript=no,model=virtio-net-pci,mac=52:54:00:00:01:$card" \
    -nic "tap,ifname=m$1,script=no,downscript=no,model=virtio-net-pci,mac=52:54:00:00:00:01"
}

qemu_of() { local pid; pid=$(cat "$RUN/hosts/$1/qemu.pid" 2>/dev/null) && grep -qs "$RUN/hosts/$1/" "/proc/$pid/cmdline" && echo "$pid"; }

# Cuts the power: whatever the machine has not yet sent to its disk is lost.
unplug() {
  local pid
  if pid=$(qemu_of "$1"); then kill -9 "$pid"; tail -s 0.1 --pid "$pid" -f /dev/null; fi
}

join_vm() {
  load_kind "$(<"$RUN/kind")"; prepare "$1"
  logged on "$1" "$(join_command)"
  has_range() { kubectl get node "$1" -o 'jsonpath={.spec.podCIDR}' | grep .; }
  retry 120 has_range "$1"; put_cni_config "$1" "$(has_range "$1")"
  kubectl wait --for=condition=Ready "node/$1" --timeout=300s >/dev/null
}

# vm NAME: makes the machine, or switches on one that was unplugged.
vm() {
  local name=${1:-} is_new= program
  [[ $name =~ ^[a-z][a-z0-9]{0,13}$ ]] || { echo "lab: vm takes a short name, such as vm1" >&2; exit 2; }
  for program in qemu-system-x86_64 qemu-img sfdisk mkfs.ext4; do
    command -v $program >/dev/null || { echo "lab: vm needs $program; install the Debian packages in $HERE/vm-packages.txt" >&2; exit 1; }
  done
  if ! is_vm "$name"; then
    [[ ! -d $RUN/hosts/$name ]] || { echo "lab: $name is a host already; choose another name" >&2; exit 2; }
    build; build_disk
    [[ -e /run/netns/lab-hub ]] || network
    router; create_vm "$name"; is_new=1
  fi
  qemu_of "$name" >/dev/null || power_on "$name"
  retry 120 on "$name" true; on "$name" 'systemctl is-system-running --wait >/dev/null || true'
  [[ $is_new ]] || return 0
  [[ -e $RUN/inventory.ini ]] || login > "$RUN/inventory.ini"
  group vms "$name" >> "$RUN/inventory.ini"
  if [[ -e $RUN/kind ]]; then join_vm "$name"; fi
}
