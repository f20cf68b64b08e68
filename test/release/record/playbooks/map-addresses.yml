- name: The start of a move
  hosts: all
  gather_facts: false
  tasks:
    - node_addresses: { wanted: 192.0.2.50, previous: '{{ previous | default(omit) }}' }
      register: survey
    - address_mapping: { nodes: ['{{ survey.node }}'] }
      register: found
    - save_address_mapping: { mapping: '{{ found.mapping }}', stage: '{{ stage | default(omit) }}' }
