- name: Mend the control plane's manifests
  mend_manifests:
  register: manifests

- name: Wait until those pods are healthy
  static_pods: { components: '{{ manifests.pods }}' }
