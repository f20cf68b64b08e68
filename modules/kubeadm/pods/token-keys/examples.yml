- name: Read the ids of the service-account keys
  token_keys:
  register: signing_keys
