- name: Name the API endpoint and the registry in /etc/hosts
  blockinfile:
    path: /etc/hosts
    marker: '# {mark} cluster names'
    block: |
      192.0.2.10 api.cluster.example
      192.0.2.50 registry.example
