# With --limit it stays open, so that the hosts that were left out get it from a later run.
- name: Close the mapping
  save_address_mapping: { mapping: '{{ ip_mapping }}', stage: finished }
  when: ansible_limit is undefined

- name: What to do on your own machine
  own_machine_steps: { mapping: '{{ ip_mapping }}', nodes: '{{ ip_nodes }}' }
  when: not ansible_check_mode
  run_once: true
