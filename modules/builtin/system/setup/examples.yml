- name: Gather only the facts about the network
  setup:
    gather_subset: ['!all', '!min', network]
