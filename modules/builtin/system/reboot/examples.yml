- name: Reboot, and wait until kubelet runs
  reboot:
    reboot_timeout: 900
    test_command: systemctl is-active kubelet
