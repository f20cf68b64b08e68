- name: Raise the memory limit of CoreDNS, and wait for the rollout
  k8s:
    state: patched
    api_version: apps/v1
    kind: Deployment
    namespace: kube-system
    name: coredns
    definition:
      spec:
        template:
          spec:
            containers:
              - name: coredns
                resources: { limits: { memory: 300Mi } }
    wait: true
  run_once: true

- name: Create or update all that a file defines
  k8s:
    src: metrics-server.yaml
  run_once: true

- name: Delete the pods that have failed
  k8s:
    state: absent
    kind: Pod
    namespace: shop
    field_selectors: [status.phase=Failed]
  run_once: true
