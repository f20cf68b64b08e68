- name: Wait for the host after a restart of its network
  wait_for_connection:
    delay: 5
    timeout: 120
