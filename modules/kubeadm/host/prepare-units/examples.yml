- name: Have the runtime and kubelet run, now and after a boot
  prepare_units:
