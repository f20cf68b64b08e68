- name: Make the lost certificates and kubeconfigs again
  mend_credentials:
  register: credentials

- name: Restart what still runs without them
  static_pods: { components: '{{ credentials.pods }}' }
