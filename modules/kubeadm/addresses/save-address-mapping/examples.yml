- name: Save the mapping on every host, before the first change
  save_address_mapping:
    mapping: '{{ move.mapping }}'

- name: Record that the move is finished
  save_address_mapping:
    mapping: '{{ move.mapping }}'
    stage: finished
