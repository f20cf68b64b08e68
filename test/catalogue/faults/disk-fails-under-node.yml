about: A disk has failed, and the kernel has remounted its file system read-only.
facts:
  w1:
    system.kubelet: activating (auto-restart)
    disks.0.devices: [sda1, sda]
    disks.0.readOnly: [kubelet, logs, configuration]
    kernelLog.lines:
      - { age: 7200, text: 'blk_update_request: I/O error, dev sda, sector 2099200 op 0x1:(WRITE) flags 0x800' }
      - { age: 7200, text: 'EXT4-fs (sda1): Remounting filesystem read-only' }
cause: { check: disk-errors, host: w1, says: 'I/O error, dev sda' }
