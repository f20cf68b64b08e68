- name: Copy the peer's settings of the runtime
  copy_runtime_settings: { join: '{{ joining }}' }
